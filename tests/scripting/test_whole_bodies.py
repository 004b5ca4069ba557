"""A ragdoll and a broken body read as one thing, and bodies that come and go can be swept and captioned."""

import numpy as np
import pytest
from pytest import approx

import ballast
from app.experiments.watch import columns_of
from app.video.explaining.bodies import arrows_of, marked_bodies
from app.video.playback import Playback, shot_of
from app.video.take import Take


def test_a_ragdoll_has_only_the_forces_from_outside_it():
    world = ballast.World()
    world.add(ballast.Dummy(shapes=[ballast.Plane()]))
    doll = world.add(ballast.Ragdoll(position=(0, 0.1, 0), velocity=(2, 0, 0), show=["forces"]))
    world.step(20)
    before = doll.momentum
    world.step()
    forces, sim = doll.forces, world._simulation
    assert sum(forces.values()) == approx((doll.momentum - before) * 60, abs=0.01)
    assert forces["weight"] == approx([0, -9.81 * doll.mass, 0]) and not forces["joints"].any()
    arrows = arrows_of(sim, sim.frame(), marked_bodies(sim, sim.frame(), {}))
    assert {"weight", "normal"} <= {arrow.name for arrow in arrows} <= {"weight", "normal", "friction"}
    world.add(ballast.BallJoint(a=doll.bones[0], anchor=doll.bones[0].position))
    world.step()
    assert doll.forces["joints"].any()


def test_a_thrown_ragdoll_keeps_its_angular_momentum():
    world = ballast.World()
    doll = world.add(ballast.Ragdoll(name="doll"))
    head = world["doll/head"]
    expected = np.cross(head.position - doll.center_of_mass, (10, 0, 0))
    head.add_impulse((10, 0, 0), at=head.position)
    assert doll.angular_momentum == approx(expected)
    world.step(10)
    assert doll.angular_momentum == approx(expected, abs=0.02 * np.linalg.norm(expected))


def test_a_broken_body_reads_as_its_pieces():
    world = ballast.World()
    vase = world.add(ballast.Fracture(name="vase", mass=2, position=(0, 5, 0), velocity=(3, 0, 0), piece_count=4))

    def smash(world):
        if not vase.broken and world.time > 0.1:
            vase.break_at(vase.position, (0, 0, 1))

    run = ballast.trace(world, 0.5, "time", "vase.energy", "vase.velocity.y", "vase.momentum.x", on_step=smash)
    assert vase.broken and run["vase.velocity.y"] == approx(-9.81 * run["time"], abs=1e-4)
    assert run["vase.energy"] == approx(9 + 98.1, rel=1e-3) and run["vase.momentum.x"] == approx(6)
    assert columns_of("vase.forces", vase.forces)["vase.forces.weight.y"] == approx(-19.62)
    for piece in vase.pieces:
        world.remove(piece)
    assert vase.energy == vase.speed == 0 and not vase.acceleration.any() and not vase.angular_momentum.any()


def test_a_later_scene_keeps_its_cut_on_the_same_moments():
    titles = [{"to": 0.2, "text": "over"}, {"from": 1, "to": 2, "text": "to come"}]
    cut = {"slow_motion": [{"from": 1, "to": 1.5}], "titles": titles, "clip": {"from": 0.25, "to": 3}}
    world = ballast.World(ballast.from_dict(cut))
    world.step(30)
    later = world.to_scene()
    times = [time for each in (*later.slow_motion, *later.titles) for time in (each.start, each.end)]
    assert times == approx([0.5, 1, 0.5, 1.5]) and (later.clip.start, later.clip.end) == (None, approx(2.5))


def test_a_sweep_reads_what_its_controller_adds():
    def swap(world):
        if "old" in world:
            world.remove("old")
            world.add(ballast.Rigid(name="new"))

    scene, vary = ballast.Scene(bodies=[ballast.Rigid(name="old")]), {"world.gravity.y": [-1, -2]}
    runs = ballast.sweep(scene, 1, "new.velocity", "old.speed", vary=vary, on_step=swap)
    assert runs["new.velocity"][:, 1] == approx([-1, -2]) and np.isnan(runs["old.speed"]).all()
    with pytest.raises(ballast.SceneError, match="nothing is named"):
        ballast.sweep(scene, 0.1, "nwe.speed", vary=vary, on_step=swap)
    with pytest.raises(ballast.SceneError, match="all runs share one look"):
        ballast.sweep(scene, 0.1, vary={"look.preset": ["day", "night"]})


def test_a_caption_has_a_dash_for_a_body_that_is_yet_to_come():
    caption = {"text": "{ball.mass} {vase/1.speed} {other.mass}", "style": "caption"}
    event = ballast.Event(time=0.5, add=ballast.Rigid(name="ball", mass=2))
    scene = ballast.World(ballast.Scene(bodies=[ballast.Fracture(name="vase")], events=[event], titles=[caption]))
    shot = shot_of(Take(scene.to_scene(), 0, 1))
    playback = Playback(shot.runs[0], titles=shot.titles)
    for time, expected in ((0.1, "– – {other.mass}"), (0.9, "2 – {other.mass}")):
        playback.seek(time)
        assert playback.texts()[1] == expected

"""Ropes, cloths and pins as they are edited, pushed, cut, saved and refused."""

import numpy as np
import pytest
from engine.bench_top import WEIGHTLESS, G, box, dummy, floor, gate, joint, make, norm, rigid, run, sphere, trace
from pytest import approx
from soft.soft_rigs import cloth, corners, hanging, hem, length_of, rope

import physics
import scenes
from physics.model.events import Event
from physics.soft.view import SoftView

LINE = [(0, 0, 0), (1, 0, 0)]


def apply(world, **keys):
    world._simulation.apply(Event(**keys))


def test_its_length_is_a_winch():
    world = hanging(100, (0, -4, 0))
    apply(world, set="rope.length", to=1, over=2)
    assert abs(trace(world, 2.5, lambda: world["load"].position[1] + world["rope"].length)).max() < 0.03
    world["rope"].length = 0.5
    assert trace(world, 1.5, lambda: world["load"].position[1]).max() == approx(-0.5, abs=0.03)


def test_keys_act_live_and_wake_it():
    world = run(hanging(10, body={"drag": 5}), 1)
    assert world["rope"].frozen and world["load"].frozen
    world["rope"].stiffness = 1000
    assert length_of(run(world, 4)["rope"]) == approx(2 + 2 * 10.05 * G / 1000, abs=0.006)
    world["rope"].stiffness, world["rope"].segments, world["rope"].mass = None, 7, 2
    assert run(world, 2)["rope"].particles[[0, -1]] == approx(np.array([[0, 0, 0], world["load"].position]), abs=1e-3)
    assert len(world["rope"].particles) == 8 and world["top"].force[1] == approx(12 * G, rel=0.01)


def test_it_is_moved_turned_and_thrown_as_a_whole():
    sheet = make(cloth(2, 3, (1, 2, 3)))["cloth"]
    sheet.position, sheet.rotation, sheet.velocity = (0, 5, 0), (90, 0, 0), (1, 0, 0)
    assert sheet.particles[0] == approx([-1, 6, 0]) and sheet.position == approx([0, 5, 0])
    assert sheet.kinetic_energy == approx(0.5)


def test_a_frozen_cloth_wakes_for_what_concerns_it_only():
    world = run(make(dummy("table", box(2)), cloth(1, 6, (0, 1.01, 0))), 1)
    world.add(physics.Rigid(name="far", position=(9, 0, 0)))
    assert run(world, 0.1)["cloth"].frozen
    world.add(physics.Rigid(name="near", position=(0, 2, 0)))
    assert run(world, 1.5)["near"].position[1] == approx(1.51, abs=0.002)
    world.remove("near"), run(world, 1), world.remove("table")
    assert run(world, 0.5)["cloth"].velocity[1] == approx(-G / 2, rel=0.01)


def test_layers_and_pins_turn_collisions_off():
    world = run(make(floor(), cloth(1, 4, (0, 0.1, 0), collides_with=["other"]), rope(LINE, position=[0, 0.1, 0])), 1)
    assert world["cloth"].position[1] < -4 and world["rope"].particles[:, 1] == approx(0.01, abs=1e-4)
    world["rope"].collides_with = ["other"]
    assert run(world, 1)["rope"].position[1] < -4
    for collide in (False, True):
        tied = make(floor(-0.1), rope(LINE), joints=[joint("pin", "rope", "floor", collide=collide)])
        assert (run(tied, 0.6)["rope"].particles[:, 1].min() > -0.1) == collide


def test_one_soft_of_many_is_removed_renamed_and_turned_off():
    pins = [joint("pin", "cloth", name="a"), joint("pin", "rope", name="b", anchor=(3, 0, 0))]
    line = rope(LINE, position=[3, 0, 0], bend_stiffness=1e-3)
    world, alone = run(make(cloth(1, 5), line, joints=pins), 0.2), make(line, joints=pins[1:])
    world["cloth"].enabled = False
    assert not world["a"].force.any() and not world._simulation.frame().view(SoftView).pins.keys() - {3}
    world["rope"].name = "cord"
    world.remove("cloth")
    assert "a" not in world and world["b"].a == "cord"
    assert run(world, 0.3)["cord"].particles == approx(run(alone, 0.5)["rope"].particles)


@pytest.mark.parametrize(("strength", "broken"), [(90, True), (110, False)])
def test_a_pin_breaks_at_its_strength(strength, broken):
    world = hanging(10)
    world["hook"].break_force = strength
    assert run(world, 1)["hook"].broken == broken == (world["load"].position[1] < -5)


def test_a_bone_can_hang_on_it():
    figure = {"type": "ragdoll", "name": "man", "position": [0, -3.65, 0], "drag": 2}
    pins = [joint("pin", "rope", name="top"), joint("pin", "rope", "man/head", (0, -2, 0))]
    world = run(make(figure, rope([(0, 0, 0), (0, -2, 0)]), joints=pins), 2)
    assert trace(world, 0.5, lambda: world["top"].force[1]).mean() == approx(70.5 * G, rel=0.03)


def test_pushes_and_blasts_give_it_their_momentum():
    world = make(cloth(1, 11, mass=2), gravity=WEIGHTLESS)
    world["cloth"].add_impulse([0, 0.2, 0], at=[0.5, 0, 0.5])
    world["cloth"].add_force([60, 0, 0])
    assert run(world, 0.5)["cloth"].velocity == approx([0.5, 0.1, 0], abs=1e-3)
    apply(world, explode=(0, -1000, 0), radius=2000, strength=4)
    assert world["cloth"].velocity[1] == approx(1.1, abs=1e-3)


def test_a_grab_leads_the_nearest_particle_and_lifts_its_load():
    world = hanging(20, body={"drag": 3})
    world.remove("top")
    apply(world, grab="rope", at=(0.02, 0, 0), to=(1, 1, 0))
    assert run(world, 5)["rope"].particles[0] == approx([1, 1, 0], abs=1e-3)
    assert world["load"].position == approx([1, -1, 0], abs=0.02)
    apply(world, release="rope")
    assert run(world, 1)["load"].position[1] < -2


def test_a_blade_cuts_only_what_it_crosses():
    world = make(rope(LINE), cloth(1, 10, (0, 0, 5)), joints=[joint("pin", "rope"), hem(1) | {"anchor": (0, 0, 4.5)}])
    apply(world, cut="rope", blade=((0.51, 1, -1), (0.51, 1, 1), (0.51, 2, 0)))
    assert not world["rope"].broken
    apply(world, cut="rope", blade=((0.51, 1, -1), (0.51, 1, 1), (0.51, -1, 0)))
    for x in np.arange(-0.7, 0.7, 0.05).tolist():
        apply(world, cut="cloth", blade=((0, 3, 5.02), (2 * x, -3, 5.02), (2 * x + 0.1, -3, 5.02)))
    run(world, 1.5)
    assert (world["rope"].particles[:, 1] > -1).tolist() == [True] * 21 + [False] * 20
    assert 0.4 < (world["cloth"].particles[world["cloth"].triangles][:, 0, 1] < -5).mean() < 0.6


def test_rays_gates_and_rows_know_them():
    world = make(
        rope([(-1, 1, 0), (1, 1, 0)], radius=0.05),
        rigid("a", box(1), (9, 0, 0)),
        cloth(1, 4),
        fields=[gate("g", (3, 0.1, 3), (0, -2.055, 0))],
    )
    hit = world.raycast([0.2, 5, 0], [0, -1, 0])
    assert (hit.body, hit.distance, *hit.normal) == ("rope", approx(3.95), approx(0), approx(1), approx(0))
    hit = world.raycast([0.2, -2, 0.1], [0, 1, 0])
    assert (hit.body, hit.distance, hit.normal[1]) == ("cloth", approx(2), approx(-1))
    assert world.raycast([2, 5, 0], [0, -1, 0]) is None
    names, rows = world._simulation.moving()
    assert names == ("rope", "a", "cloth") and rows[0, :3] == approx([0, 1, 0]) and len(world.poses()) == 1
    assert run(world, 1)["g"].entered["cloth"] == approx(np.sqrt(4 / G), abs=0.002)


def torn():
    shot = rigid("shot", sphere(0.2), (0, 1, 0), mass=300)
    line = rope([(3, 0, 0), (4, 0, 0)], break_force=3, drag=2)
    sheet = cloth(2, 11, stiffness=2000, tear_strain=0.2, drag=2)
    return make(floor(-3), sheet, shot, line, joints=[*corners(2), joint("pin", "rope", anchor=(3, 0, 0))])


def test_a_step_in_which_a_table_grows_finds_the_same_bodies_near_a_rope():
    near = rigid("near", box(0.1), (0, 0, 0.08), velocity=(0, 40, 0))
    swift = rigid("swift", box(3, 0.1, 0.1), (0, 0, -0.25), velocity=(0, 90, 0))
    world = make(rope([(-2, 0, 0), (2, 0, 0)], segments=40), near, swift, rigid("far", box(0.1), (0, 0, 0.5)))
    saved, found = world.snapshot(), []
    for _ in range(2):
        world.step()
        [span] = world._simulation._store["softs"]["coupled_bodies"]
        found.append(span["last"] - span["first"])
        world.restore(saved)
    assert found == [2, 2]


def test_a_snapshot_replays_a_tear_and_a_snap_to_the_byte():
    world = run(torn(), 0.3)
    saved, ends = world.snapshot(), []
    for _ in range(2):
        run(world, 1.2)
        assert world["cloth"].broken and world["rope"].broken
        ends.append((world["cloth"].particles.tobytes(), world["rope"].particles.tobytes(), world.poses().tobytes()))
        world.restore(saved)
        assert len(world["cloth"].particles) == 121
    assert ends[0] == ends[1]


def test_a_saved_world_goes_on_as_it_stands(tmp_path):
    world = torn()
    assert world.to_scene().bodies[1].pose is None
    scenes.save(run(world, 1.5).to_scene(), tmp_path / "torn.json")
    again = physics.World(scenes.load(tmp_path / "torn.json"))
    assert (again["cloth"].triangles == world["cloth"].triangles).all() and again["rope"].broken
    for name in ("cloth", "rope"):
        assert again[name].particles == approx(world[name].particles, abs=1e-6)
    run(world, 0.05), run(again, 0.05)
    assert norm(again["cloth"].particles - world["cloth"].particles).mean() < 0.005
    again["cloth"].resolution = (5, 5)
    assert not again["cloth"].broken and len(run(again, 0.1)["cloth"].particles) == 25


@pytest.mark.parametrize(
    ("bodies", "joints", "message"),
    [
        ([rope([(1, 1, 1), (1, 1, 1)])], [], "rope.points: they give the rope no length"),
        ([rope(LINE, length=0)], [], "rope.length"),
        ([rope(LINE, segments=1001)], [], "rope.segments.*1000"),
        ([rope([*LINE, LINE[0]], segments=1)], [], "rope.segments: 1 are too few"),
        ([cloth(1, 1)], [], "cloth.resolution"),
        ([cloth(1, 257)], [], "cloth.resolution.*256"),
        ([cloth(1, 2, file="none.obj")], [], "none.obj"),
        ([cloth(1, 2, pose={"particles": [[0] * 6]})], [], "cloth.pose"),
        ([rigid("crate", box(1))], [joint("pin", "crate")], '"crate" is neither a rope nor a cloth'),
        ([rope(LINE)], [joint("hinge", "rope")], "only a pin can hold it"),
        ([rope(LINE), cloth(1, 2)], [joint("pin", "rope", "cloth")], '"cloth" is a cloth'),
        ([rope(LINE)], [joint("pin", "rope", particles=[41])], "numbered from 0 to 40"),
    ],
)
def test_a_bad_one_is_refused(bodies, joints, message):
    with pytest.raises(physics.SceneError, match=message):
        make(*bodies, joints=joints)


def test_tethers_and_a_wire_replay_to_the_byte_after_their_rows_have_moved():
    wire = rope([(-0.4, 0.2, 0), (0.4, 0.3, 0.1)], bend_stiffness=1)
    world = make(cloth(1, 5, (5, 0, 0), name="first"), cloth(1, 12), wire, joints=corners(1))
    run(world, 0.2).remove("first")
    saved = world.snapshot()
    ends = [run(world, 0.3)[name].particles.tobytes() for name in ("cloth", "rope")]
    world.remove("0.5 0.5")
    run(world, 0.1).restore(saved)
    assert [run(world, 0.3)[name].particles.tobytes() for name in ("cloth", "rope")] == ends
    assert world["cloth"].particles[:, 1].min() > -0.1

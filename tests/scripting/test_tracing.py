"""`trace` gives what handles do, and energy, momentum and acceleration read alike everywhere."""

import numpy as np
import pytest
from command_calls import ballast as command
from pytest import approx

import ballast
from app.video.live_text import LiveTexts
from app.window.analysis.series import Series, keys_for
from physics.forces import columns

TOTALS = ("kinetic_energy", "potential_energy", "energy", "momentum")


def busy_world(**settings):
    lopsided = [ballast.Box(size=(0.2, 0.5, 0.9), position=(0.3, 0, 0)), ballast.Sphere(radius=0.2)]
    bodies = [
        ballast.Dummy(name="floor", shapes=[ballast.Plane()]),
        ballast.Rigid(name="a.b", shapes=lopsided, position=(0, 0.8, 0), angular_velocity=(1, 5, 2), gravity_scale=2),
        ballast.Rigid(name="ball", shapes=[ballast.Sphere()], position=(3, 2, 0), velocity=(1, 0, 0)),
        ballast.Ragdoll(name="doll", position=(-4, 0.5, 0)),
        ballast.Rope(name="rope", points=[(0, 0, 0), (1, 0, 0)], position=(6, 3, 0), segments=4),
    ]
    spring = ballast.DistanceJoint(a="ball", anchor=(3, 2, 0), anchor_b=(3, 4, 0), spring_stiffness=900)
    return ballast.World(ballast.Scene(bodies=bodies, joints=[spring], world=settings))


@pytest.mark.parametrize("settings", [{}, {"mutual_gravity": 1e-3}])
def test_a_trace_holds_what_is_read_step_by_step(settings, monkeypatch):
    monkeypatch.setattr(columns, "_BLOCK_BYTES", 50_000)
    paths = [f"{name}.{key}" for name in ("a.b", "ball", "doll/head") for key in (*columns.COLUMNS, "velocity.y")]
    paths += ["floor.position", "ball.frozen", "rope.particles", *(f"world.{key}" for key in (*TOTALS, "momentum.x"))]
    read = {path: [] for path in paths}

    def note(world):
        for path in paths:
            read[path].append(world._simulation.read(path))
        if world._simulation.steps == 10:
            world.settings.gravity = (1, -5, 0)
        if world._simulation.steps == 20:
            world.add(ballast.Rigid(position=(0, 9, 0)))

    got = ballast.trace(world := busy_world(**settings), 0.5, *paths, on_step=note)
    note(world)
    assert got["time"] == approx(np.arange(31) / 60) and got["ball.frozen"].dtype == bool
    for path in paths:
        assert got[path].astype(float) == approx(np.array(read[path], float), rel=1e-6, abs=1e-6), path


def test_a_body_has_nan_while_it_is_not_there():
    ball = ballast.Rigid(name="late", velocity=(2, 0, 0))
    world = ballast.World(ballast.Scene(events=[ballast.Event(time=0.1, add=ball, over=0.2)]))
    got = ballast.trace(world, 0.5, "late.velocity", "late.drag")
    there = np.isfinite(got["late.drag"])
    assert np.flatnonzero(there).tolist() == list(range(7, 19))
    assert (got["late.velocity"][there, 0] == 2).all() and np.isnan(got["late.velocity"][~there]).all()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [((1, "ball.sped"), '"speed"'), ((1, "bal.speed"), '"ball"'), ((-1,), "seconds"), ((1, ["ball.speed"]), "is text")],
)
def test_a_bad_trace_is_refused_before_any_step(arguments, words):
    with pytest.raises(ballast.SceneError, match=words):
        ballast.trace(world := busy_world(), *arguments)
    assert world.time == 0


def test_on_step_may_not_step():
    with pytest.raises(ballast.SceneError, match="on_step"):
        ballast.trace(busy_world(), 1, on_step=lambda world: world.step())


@pytest.mark.parametrize("name", ["world", "ball", "doll", "rope", "drop"])
def test_a_fall_reads_alike_in_python_watch_labels_and_plots(name, tmp_path):
    bodies = {
        "ball": ballast.Rigid(name="ball", mass=3),
        "doll": ballast.Ragdoll(name="doll", mass=3),
        "rope": ballast.Rope(name="rope", points=[(0, 0, 0), (1, 0, 0)], mass=3),
        "drop": ballast.Liquid(name="drop", size=(0.1, 0.1, 0.3), spacing=0.025),
    }
    keys = [*TOTALS, *["acceleration"] * (name in ("ball", "doll"))]
    label = ballast.Dummy(name="sign", label=" ".join(f"{{{name}.{key}}}" for key in keys))
    ballast.save(scene := ballast.Scene(bodies=[bodies.get(name, bodies["ball"]), label]), tmp_path / "fall.json")
    got = ballast.trace(world := ballast.World(scene), 0.2, *(f"{name}.{key}" for key in keys))
    end = {key: got[f"{name}.{key}"][-1] for key in keys}
    assert end["momentum"] == approx([0, -3 * 9.81 * 0.2, 0], abs=0.01)
    assert end["kinetic_energy"] == approx(1.5 * (9.81 * 0.2) ** 2, rel=0.01)
    assert end["energy"] == approx(got[f"{name}.energy"][0], abs=0.1 * end["kinetic_energy"])
    assert end.get("acceleration", [0, -9.81, 0]) == approx([0, -9.81, 0], abs=0.01)

    sim, texts = world._simulation, LiveTexts()
    watches = [word for key in keys for word in ("--watch", f"{name}.{key}")]
    row = command("run", tmp_path / "fall.json", "--seconds", "0.2", "--csv", "-", *watches)[0].split()[-1]
    assert list(map(float, row.split(",")[1:])) == approx(np.hstack(list(end.values())), rel=1e-6, abs=1e-6)
    (text,) = texts.filled(sim.frame(), texts.read(sim, sim.frame()), sim.time)[0].values()
    assert text.split()[:3] == [f"{end[key]:z.2f}" for key in TOTALS[:3]]
    assert set(keys) <= set(offered := keys_for(sim, name)) and len(offered) == len(set(offered))
    for key, value in end.items():
        assert Series(name, key).read(sim) == approx(np.linalg.norm(value) if np.ndim(value) else value)

"""Whatever state a world gets into, it can be copied, saved and played on."""

import copy

import numpy as np
import pytest
from bench_top import WEIGHTLESS, box, dummy, floor, joint, make, rigid, run, sphere, water
from pytest import approx

import physics
import scenes
from scenes import gallery


def saved_and_opened(world, folder):
    scenes.save(world.to_scene(), folder / "saved.json")
    return physics.World(scenes.load(folder / "saved.json"))


def test_a_deep_copy_goes_its_own_way_and_plays_the_same():
    world = run(physics.World(gallery.scene("everything")), 0.5)
    before, twin = world.poses(), copy.deepcopy(world)
    twin.step(20)
    assert world.time == approx(0.5) and (world.poses() == before).all()
    world.step(20)
    assert world.poses().tobytes() == twin.poses().tobytes() != before.tobytes()


def test_handles_and_snapshots_that_are_copied_with_a_world_belong_to_the_copy():
    world = make(rigid("ball", sphere(0.5)))
    twin, ball, start = copy.deepcopy((world, world["ball"], world.snapshot()))
    ball.position = (1, 2, 3)
    assert twin["ball"].position == approx([1, 2, 3]) and world["ball"].position == approx([0, 0, 0])
    twin.restore(start)
    assert ball.position == approx([0, 0, 0])


@pytest.mark.parametrize("path, end", [("hinge.axis", [0, -1, 0]), ("water.waves.0.direction", [-1, 0])])
def test_an_ease_passes_a_refused_value_with_one_warning_and_arrives(caplog, path, end):
    waves = [{"amplitude": 0.1, "length": 2, "direction": [1, 0]}]
    hinge = joint("hinge", "door", name="hinge", axis=[0, 1, 0])
    ease = {"time": 0, "set": path, "to": end, "over": 1}
    world = make(rigid("door", box(1)), water(waves=waves), joints=[hinge], events=[ease], gravity=WEIGHTLESS)
    assert run(world, 1.5)._simulation.read(path) == approx(end)
    assert len(caplog.records) == 1 and path in caplog.text


def test_an_ease_whose_end_has_become_impossible_says_so(caplog):
    events = [{"time": 0, "set": "a.shapes.0.radius", "to": 1, "over": 1}]
    world = run(make(rigid("a", sphere(0.5)), events=events), 0.5)
    world["a"].shapes = [physics.Box()]
    run(world, 1)
    assert "fell short" in caplog.records[-1].message and len(caplog.records) == 2


def test_an_ease_ends_quietly_with_its_body(caplog):
    events = [{"time": 0, "set": "a.drag", "to": 1, "over": 1}, {"time": 0.5, "remove": "a"}]
    assert not run(make(rigid("a", sphere(0.5)), events=events), 0.6).to_scene().events and not caplog.records


@pytest.mark.parametrize(
    "shapes, mass",
    [([box(1)], 1e-6), ([box(0.01)], 1e6), ([box(1, density=100), box(1, density=900, position=[1, 0, 0])], 1e-7)],
    ids=["thinner than any density", "denser than any", "of two densities"],
)
def test_pieces_are_saved_and_edited_whatever_their_density(tmp_path, shapes, mass):
    world = make(rigid("a", shapes, type="fracture", mass=mass, piece_count=5, min_piece_volume=0))
    world["a"].break_at((0, 0, 0), (1, 0, 0))
    world["a/1"].friction = 0.1
    again = saved_and_opened(world, tmp_path)
    assert sum(piece.mass for piece in again.bodies) == approx(mass, rel=1e-4)
    for piece in world["a"].pieces:
        assert again[piece.name].inertia == approx(piece.inertia, rel=1e-3, abs=1e-4 * piece.inertia.max())


def test_what_has_gone_beyond_the_range_of_positions_is_saved_at_its_end(tmp_path):
    world = run(make(dummy("far", [], (0, 7, 0), velocity=[1e9, 0, 0])), 1.5)
    assert saved_and_opened(world, tmp_path)["far"].position == approx([1e9, 7, 0])


def test_a_parked_cloth_is_saved_at_rest(tmp_path):
    sheet = {"type": "cloth", "name": "sheet", "resolution": [4, 4], "position": [99990, 0, 0], "velocity": [400, 0, 0]}
    assert saved_and_opened(run(make(sheet), 0.5), tmp_path)["sheet"].velocity == approx([0, 0, 0])


def test_no_part_of_a_rope_outruns_the_world_s_speed_limit():
    rope = {"type": "rope", "name": "rope", "points": [[-1, 0, 0], [1, 0, 0]]}
    world = run(make(rope, fields=[{"type": "force", "push": 1e15}], max_speed=100), 0.1)
    assert 3 < np.abs(world["rope"].particles).max() <= 1 + 100 * 0.1 + 1e-6


def test_layers_that_nothing_uses_are_free_again_and_the_rest_keep_their_meaning():
    world = make(floor(collides_with=["solid"]), rigid("stays", sphere(0.5), (0, 0.5, 0), layers=["solid"]))
    for number in range(200):
        world.remove(world.add(physics.Rigid(layers=[f"shot {number}"])).name)
    ghost = world.add(physics.Rigid(position=(3, 0.5, 0), layers=["ghost"]))
    run(world, 1)
    assert world["stays"].position[1] == approx(0.5, abs=0.01) and ghost.position[1] < -3


def test_the_last_layer_can_be_swapped_but_no_more_added():
    world = make(*(rigid(str(number), sphere(0.1), (number, 0, 0), layers=[str(number)]) for number in range(63)))
    world["0"].layers = ["new"]
    with pytest.raises(physics.SceneError, match=r"1\.layers: .* at most 63"):
        world["1"].layers = ["1", "one more"]


@pytest.mark.parametrize("x", [np.nan, np.inf, None, "here", [1, 2]])
def test_the_height_of_water_needs_a_place(x):
    with pytest.raises(physics.SceneError, match=r"water\.height: it must be two finite numbers"):
        make(water())["water"].height(x, 0)


@pytest.mark.parametrize(
    "node, place",
    [
        ({"type": "rigid", "shapes": [{"type": "mesh", "file": "gone.obj"}]}, "shapes.0.file"),
        ({"type": "cloth", "file": "gone.obj"}, "file"),
        ({"type": "ragdoll", "file": "gone.glb"}, "file"),
        ({"type": "hinge", "a": "gone"}, "a"),
    ],
)
def test_a_fault_in_a_nameless_addition_is_placed_by_its_event(node, place):
    with pytest.raises(physics.SceneError) as refusal:
        make(events=[{"time": 1, "add": node}])
    assert str(refusal.value).startswith(f"events.0.add.{place}: ")


def test_a_nameless_addition_is_not_taken_for_the_body_of_an_event():
    world = make(events=[{"time": 0, "add": {"type": "dummy"}}, {"time": 0, "caption": "A dummy"}])
    assert [body.type for body in run(world, 0.1).bodies] == ["dummy"]

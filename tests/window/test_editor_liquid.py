"""Free liquid, taps and vessels in the editor."""

import math
import threading

import numpy as np
import pytest
from editing_helpers import FLOOR, TANK, bytes_of, click, editor_of, ray, spot, step, told

import scenes
from app.window.common.nodes import pose_of
from app.window.controller import arranging, edits, pouring
from app.window.controller import editor as editor_module
from app.window.controller.gesture import Gesture, gizmo_of
from app.window.document import contents
from app.window.document.clips import clips_of
from app.window.inspector.outliner import Outliner
from app.window.inspector.readouts import readings_of, state_of
from app.window.types.table import PALETTE_ENTRIES
from physics.compiling import compile_kernels
from physics.model.checking import plain_data
from physics.model.fracture import Fracture
from physics.model.liquid import Liquid
from physics.model.settings import Camera
from physics.model.water import Water
from physics.simulation import Simulation
from scenes.machines import vessels

# The cup's inside is a frustum with twenty sides.
CUP_VOLUME = 10 * math.sin(math.tau / 20) * 0.66 * (0.3023**2 + 0.3023 * 0.34 + 0.34**2) / 3
WATER = "fresh water in cup"


@pytest.fixture(scope="module", autouse=True)
def _compiled():
    compile_kernels(nodes=[Liquid(), Water(), Fracture()])


def cup(**keys):
    shapes = [plain_data(shape) for shape in vessels.cup().shapes]
    return {"type": "rigid", "name": "cup", "density": 2300, "position": [0, 0.35, 0], "shapes": shapes} | keys


def dummy_cup(**keys):
    return {key: value for key, value in cup(type="dummy", **keys).items() if key != "density"}


def paused(*bodies):
    editor = editor_of(FLOOR, *bodies)
    editor.pause()
    return editor


def filled(body):
    editor = paused(body)
    editor.selected = "cup"
    pouring.fill_selected(editor, "Fresh water")
    return editor


def play(editor, steps):
    with editor.stepping():
        editor.session.playhead.step(steps)


def drop(editor, tile, on, origin=None):
    edits.add_from_palette(editor, PALETTE_ENTRIES[tile], ray(origin or np.add(on, (0, 5, 0)), on))


def share_in(editor, vessel, liquid):
    return contents.held_by(editor.session.sim, vessel).get(liquid, np.zeros(1)).mean()


@pytest.mark.parametrize("body", [cup(), dummy_cup()], ids=["rigid", "dummy"])
def test_a_cup_is_filled_to_four_fifths_and_holds_it(body):
    editor = filled(body)
    sim = editor.session.sim
    assert sim.get(WATER, "volume") == pytest.approx(0.8 * CUP_VOLUME, rel=0.03)
    assert readings_of(sim, WATER, sim.nodes[WATER])["volume"].endswith(" L")
    play(editor, 30)
    assert share_in(editor, "cup", WATER) == 1

    pouring.fill_selected(editor, "Syrup")
    assert list(sim.nodes) == ["floor", "cup", "syrup in cup"] and sim.nodes["syrup in cup"].viscosity == 50
    editor.undo()
    assert [node.name for node in editor.session.opening.nodes] == ["floor", "cup", WATER]


def test_a_tilted_cup_takes_less_and_one_that_is_upside_down_refuses():
    editor = filled(dummy_cup(rotation=[0, 0, 30], position=[0, 1, 0]))
    # A cylinder loses the wedge πr³·tan 30°.
    level = CUP_VOLUME - math.pi * 0.335**3 * math.tan(math.radians(30))
    assert editor.session.sim.get(WATER, "volume") == pytest.approx(0.8 * level, rel=0.06)
    editor = filled(dummy_cup(rotation=[180, 0, 0]))
    assert "would hold nothing as it lies" in told(editor) and not editor.session.playhead.history.done


def test_a_fill_leaves_room_for_what_is_in_the_cup_and_is_not_offered_for_a_box():
    editor = paused(
        cup(),
        {"type": "dummy", "name": "stone", "position": [0, 0.2, 0], "shapes": [{"type": "box", "size": [0.3] * 3}]},
    )
    editor.select(["cup", "stone", "floor"])
    assert pouring.fillable(editor) == ["cup"]
    pouring.fill_selected(editor, "Fresh water")
    assert (abs(editor.session.sim.get(WATER, "particles") - (0, 0.2, 0)).max(axis=1) > 0.15).all()


@pytest.mark.parametrize("steps", [0, 10])
@pytest.mark.parametrize("body", [cup(), dummy_cup()], ids=["rigid", "dummy"])
def test_a_moved_cup_takes_its_liquid_along_now_and_at_the_start(body, steps):
    editor = filled(body)
    step(editor, steps)
    edits.set_key(editor, "cup", ("position", "x"), 3.0)
    editor.session.place({"cup": {"position": (3, 2, 1), "rotation": (0, 40, 20)}})
    assert share_in(editor, "cup", WATER) > 0.99
    editor.reset()
    assert editor.session.sim.get("cup", "position")[0] == pytest.approx(3, abs=0.01)
    assert share_in(editor, "cup", WATER) > 0.99


def test_a_cup_that_was_filled_after_its_fall_is_still_full_after_a_change_before_that():
    editor = paused(cup(position=[0, 2, 0]))
    play(editor, 60)
    editor.selected = "cup"
    pouring.fill_selected(editor, "Fresh water")
    play(editor, 2)
    editor.session.playhead.seek(20)
    edits.set_key(editor, "floor", ("friction",), 0.3)
    assert share_in(editor, "cup", WATER) == 1


def test_a_moved_cup_takes_only_its_own_part_of_a_liquid():
    editor = paused(
        dummy_cup(),
        {"type": "liquid", "name": "flood", "position": [0.3, 0.3, 0], "size": [2, 0.4, 1], "spacing": 0.05},
    )
    play(editor, 2)
    sim = editor.session.sim
    volume, share = sim.get("flood", "volume"), share_in(editor, "cup", "flood")
    edits.set_key(editor, "cup", ("position", "y"), 3.0)
    assert sim.get("flood in cup", "volume") == pytest.approx(share * volume) and share > 0.1
    assert sim.get("flood", "volume") == pytest.approx((1 - share) * volume)
    assert share_in(editor, "cup", "flood in cup") == 1 and sim.get("flood", "particles")[:, 1].max() < 1


@pytest.mark.parametrize("make", [edits.duplicate, lambda editor: arranging.mirror(editor, 0)], ids=["copy", "mirror"])
def test_the_copy_of_a_full_cup_is_full(make):
    editor = filled(dummy_cup(rotation=[0, 0, 20], position=[0, 1, 0]))
    make(editor)
    assert share_in(editor, "cup 2", f"{WATER} 2") > 0.99 and share_in(editor, "cup", f"{WATER} 2") == 0


def test_a_block_lands_in_a_cup_and_elsewhere_as_it_is():
    editor = paused(cup())
    drop(editor, "liquid", (0.3, 0.3, 0), origin=(5, 1, 0))
    assert share_in(editor, "cup", "liquid in cup") == 1
    drop(editor, "liquid", (3, 0, 0))
    assert editor.selected == "liquid" and editor.session.sim.get("liquid", "volume") == pytest.approx(0.512)


def test_liquid_is_picked_and_moved_where_its_particles_are_now():
    editor = paused({"type": "liquid", "name": "blob", "position": [0, 4, 0], "size": [0.5] * 3, "spacing": 0.05})
    play(editor, 40)
    middle = editor.session.sim.get("blob", "center_of_mass")
    click(editor, (0, 4, 0))
    assert editor.selection == ()
    click(editor, middle)
    editor.use("move")
    assert editor.selection == ("blob",) and gizmo_of(editor).center == pytest.approx(middle)


def test_a_click_takes_the_liquid_through_a_cups_mouth_and_the_cup_by_its_side():
    editor = filled(cup())
    editor.select(())
    editor.camera = Camera(position=(0, 4, 2), target=(0, 0.5, 0))
    click(editor, (0, 0.55, 0))
    assert editor.selection == (WATER,)
    click(editor, (0, 0.2, 0.36))
    assert editor.selection == ("cup",)


def test_a_tap_fills_the_cup_that_it_is_dropped_on_and_its_keys_act_live():
    editor = paused(cup())
    drop(editor, "tap", (0.3, 0.3, 0), origin=(5, 1, 0))
    sim, tap = editor.session.sim, editor.session.sim.nodes["tap"]
    play(editor, 40)
    assert state_of(sim, "tap", tap) == "Running" and readings_of(sim, "tap", tap) == {"flow": "30.5 L/s"}
    edits.set_key(editor, "tap", ("speed",), 0.0)
    play(editor, 40)
    assert state_of(sim, "tap", sim.nodes["tap"]) == "Shut" and share_in(editor, "cup", "tap water") > 0.9
    editor.select(())
    click(editor, np.add(tap.position, (0, 0.2, 0)))
    assert editor.selection == ("tap",)


def test_a_tap_rides_on_a_side_is_copied_to_another_scene_and_takes_its_empty_liquid_when_it_goes():
    editor = paused({"type": "rigid", "name": "crate", "position": [0, 0.5, 0]})
    drop(editor, "tap", (0.5, 0.6, 0), origin=(5, 0.6, 0))
    sim = editor.session.sim
    assert sim.nodes["tap"].on == "crate" and sim.nodes["tap"].direction == (1, 0, 0)
    edits.remove_selected(editor)
    assert list(sim.nodes) == ["floor", "crate"]

    drop(editor, "tap", (3, 0, 0))
    text = edits.copy_selection(editor)
    edits.duplicate(editor)
    edits.paste(editor, text, ray((-2, 5, 0), (-2, 0, 0)))
    taps = [sim.nodes[name] for name in ("tap", "tap 2", "tap 3")]
    assert {tap.liquid for tap in taps} == {"tap water"} and len({tap.position for tap in taps}) == 3
    assert taps[2].position == pytest.approx((-2, taps[0].position[1], 0))
    other = paused()
    edits.paste(other, text)
    play(other, 5)
    assert other.session.sim.get("tap water", "volume") > 0 and not told(other)


def test_too_many_particles_are_refused_with_the_spacing_that_fits():
    editor = paused({"type": "liquid", "name": "blob", "position": [0, 1, 0], "spacing": 0.2})
    edits.set_key(editor, "blob", ("spacing",), 0.002)
    assert "A spacing of 0.013 m would fit" in told(editor)


def test_the_break_tool_spills_a_tank_and_time_goes_back_and_forth_over_that():
    editor = paused(TANK | {"size": [2, 1, 2], "position": [0, 1.05, 0]})
    editor.use("break")
    click(editor, (0, 0.6, 1))
    sim = editor.session.sim
    assert {"tank spilt", "tank tank"} <= set(Outliner().rows(sim)) and sim.get("tank pane", "broken")
    assert sim.nodes["tank pane"].position[2] > 1
    play(editor, 3)
    after = bytes_of(sim)
    editor.session.playhead.seek(1)
    editor.session.playhead.seek(3)
    assert bytes_of(sim) == after
    editor.keep_state()
    assert editor.session.sim.get("tank spilt", "volume") == pytest.approx(4, rel=0.02)
    editor.undo()
    editor.undo()
    assert list(editor.session.sim.nodes) == ["floor", "tank"] and editor.session.sim.nodes["tank"].enabled


def lifting(editor):
    """Take the cup in the tank by its side, and lift it clear with one jerk of the pointer."""
    gesture = Gesture(editor, spot(editor, (0.1, 0.6, 0.36)), "left", shift=False)
    play(editor, 1)
    gesture.move(spot(editor, (0.1, 3.2, 0.36)), 0.0)
    play(editor, 200)
    return gesture


def test_a_cup_comes_up_full_and_upright_pours_when_turned_and_replays_the_same(tmp_path):
    editor = editor_of(FLOOR, TANK, cup(position=[0, 0.5, 0], rotation=[0, 0, 60]))
    editor.recorder.start(editor.session)
    gesture, sim, playhead = lifting(editor), editor.session.sim, editor.session.playhead
    assert pose_of(sim, "cup").turn[1, 1] > 0.995
    assert share_in(editor, "cup", "tank scooped") * sim.get("tank scooped", "volume") > 0.7 * CUP_VOLUME
    assert gesture.turn(120)
    play(editor, 110)
    assert pose_of(sim, "cup").turn[1, 1] == pytest.approx(-0.5, abs=0.05)
    assert sim.get("tank scooped", "volume") < 0.1 * CUP_VOLUME
    gesture.finish()
    play(editor, 1)
    after, end = bytes_of(sim), sim.steps
    assert playhead.steering is None and len(playhead.timeline.checkpoints) > 10
    editor.recorder.stop()
    editor.recorder.cancel()
    scenes.save(take := editor.recorder.kept[-1].as_scene(), tmp_path / "take.json")
    replay = Simulation(scenes.load(tmp_path / "take.json"))
    replay.step(end)
    assert bytes_of(replay)[3]["drops"] == after[3]["drops"] and np.array_equal(replay.moving()[1], sim.moving()[1])
    assert len(clips_of(take.events)) <= 2  # The grab, and perhaps a throw.
    playhead.seek(5)
    assert "tank scooped" not in sim.nodes
    play(editor, end - 5)
    assert bytes_of(sim) == after
    editor.reset()
    assert list(editor.session.sim.nodes) == ["floor", "tank", "cup"]


def test_a_held_dummy_turns():
    editor = editor_of(FLOOR, dummy_cup(position=[0, 1, 0]))
    editor.selected = "cup"
    gesture = Gesture(editor, spot(editor, (0, 1, 0.36)), "left", shift=False)
    gesture.move(spot(editor, (0.3, 1, 0.36)), 0.0)
    gesture.turn(90)
    play(editor, 40)
    assert pose_of(editor.session.sim, "cup").turn[:, 1] == pytest.approx((-1, 0, 0), abs=0.01)


def test_a_scene_that_may_scoop_stands_still_while_the_liquids_kernels_compile(monkeypatch):
    editor, compiled = editor_of(FLOOR, TANK, cup(position=[0, 0.6, 0])), threading.Event()
    play(editor, 1)
    monkeypatch.setattr(editor_module, "missing_kernels", lambda nodes: not compiled.is_set())
    monkeypatch.setattr(editor_module, "compile_kernels", lambda nodes: compiled.wait())
    for _ in range(3):
        editor.update(0.1)
        editor.jobs.poll()
    assert editor.session.sim.steps == 1 and [job.label for job in editor.jobs.waiting] == [editor_module.COMPILING]
    compiled.set()
    editor.jobs.waiting[0].future.result()
    editor.jobs.poll()
    editor.update(0.1)
    assert editor.session.sim.steps > 1

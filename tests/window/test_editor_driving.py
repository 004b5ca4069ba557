"""Keys that are bound and pressed in the editor, its events, and the takes that they make."""

import numpy as np
import pytest
from building_helpers import drop, yard
from editing_helpers import BALL, bytes_of, click, told

import scenes
from app.window.controller import driving, edits, solid_types
from app.window.controller.event_edits import EventEdits
from app.window.document import new_events
from app.window.document.event_words import ACTION_WORDS
from app.window.inspector import rows
from physics.simulation import Simulation


def play(editor, frames):
    playhead = editor.session.playhead
    playhead.playing, end = True, playhead.sim.steps + frames
    while playhead.sim.steps < end:
        editor.update(0.25 / 60)


def drive(editor, *plan):
    """Each item is the keys that are held, and for how many steps."""
    driver = driving.Driver(editor)
    editor.session.playhead.playing = True
    for keys, frames in plan:
        for key in keys:
            assert driver.press(key)
        play(editor, frames)
        for key in keys:
            driver.lift(key)
    play(editor, 1)


def bind(editor, name, key, pressed):
    driver = driving.Driver(editor)
    driver.ask_to_bind([name], (key,), key)
    driver.press(pressed)


def test_a_drive_is_rewound_replayed_and_recorded_to_the_same_bytes(tmp_path):
    editor = yard()
    drop(editor, "car", (0, 0, 0))
    opening = editor.session.opening
    editor.toggle_recording()
    driving.toggle_chase(editor)
    drive(editor, ("W", 40), ("WA", 30), ("", 5), ("S", 1), ("D", 20))
    editor.toggle_recording()
    sim = editor.session.sim
    end, poses = bytes_of(sim), sim.moving()[1].copy()
    assert editor.session.opening is opening and sim.get("car", "position")[0] > 1

    scenes.save(editor.recorder.kept[-1].as_scene(), tmp_path / "take.json")
    replay = Simulation(scenes.load(tmp_path / "take.json"))
    replay.step(sim.steps)
    assert np.array_equal(replay.moving()[1], poses)
    assert replay.camera.keyframes[-1].target == pytest.approx(sim.center_of("car"), abs=0.2)

    editor.seek(0.3)
    play(editor, end[0] - sim.steps)
    assert bytes_of(sim) == end


def test_a_key_in_the_past_begins_a_new_future_and_a_pause_lets_go():
    editor = yard()
    drop(editor, "rocket", (0, 0, 0))
    drive(editor, ("W", 60))
    editor.seek(0.5)
    assert list(editor.session.sim.keys_down) == ["W"]
    driver = driving.Driver(editor)
    assert not driver.press("A")  # In a pause it is a shortcut.
    editor.toggle_playing()
    driver.press("A")
    play(editor, 2)
    assert list(editor.session.sim.keys_down) == ["A"] and editor.session.playhead.timeline.course.end_step == 32
    editor.pause()
    assert not editor.session.sim.keys_down


def test_a_change_in_a_pause_keeps_the_future_though_a_key_was_down():
    editor = yard()
    drop(editor, "rocket", (0, 0, 0))
    drive(editor, ("W", 60))
    editor.seek(0.5)
    edits.set_key(editor, "rocket", ("drag",), 0.5)
    editor.pause()
    editor.update(0.1)
    assert editor.session.playhead.rewound and list(editor.session.sim.keys_down) == ["W"]
    editor.step()
    assert not editor.session.sim.keys_down


def test_a_second_key_runs_a_motor_back_and_undo_unbinds_it():
    editor = yard(BALL | {"position": [0, 2, 0]}, joints=[{"type": "hinge", "name": "axle", "a": "ball"}])
    bind(editor, "axle", "motor_speed", "Q")
    bind(editor, "axle", "motor_speed", "E")
    spins = []
    for key in "QE":
        drive(editor, (key, 40))
        spins.append(editor.session.sim.get("ball", "angular_velocity")[1])
    assert spins[0] > 4 and spins[1] < -4
    editor.undo()
    assert list(driving.Driver(editor).legend) == ["Q"] and editor.session.sim.steps > 80


def test_a_key_on_limits_locks_the_joint_and_is_listed_beside_a_machine_s_own_words():
    hinge = {"type": "hinge", "name": "axle", "a": "ball"}
    editor = yard(BALL | {"position": [3, 2, 0], "angular_velocity": [0, 3, 0]}, joints=[hinge])
    drop(editor, "spring", (0, 0, 0))
    bind(editor, "axle", "limits", "Q")
    assert driving.Driver(editor).legend == {"Q": "Spring, axle: limits to (0, 0)"}
    drive(editor, ("Q", 30))
    assert editor.session.sim.get("ball", "angular_velocity") == pytest.approx([0, 0, 0], abs=1e-3)


def test_a_key_on_a_body_s_force_lifts_it():
    editor = yard(BALL)
    bind(editor, "ball", "force", "Up")
    drive(editor, (["Up"], 30))
    assert editor.session.sim.get("ball", "velocity")[1] > 2


@pytest.mark.parametrize("trigger", ["time", "when", "key"])
def test_every_action_works_as_it_is_first_offered(trigger, caplog):
    editor = yard(BALL | {"position": [0, 1.5, 0]}, fields=[{"type": "gate", "name": "gate", "size": [1, 1.9, 1]}])
    for tile, x in (("pane", 4), ("water", -5), ("cloth", 9)):
        drop(editor, tile, (x, 0, 0))
    events = EventEdits(editor)
    editor.select(["ball"])
    events.add(trigger, 0.1 if trigger == "time" else None)
    for action in (action for action in ACTION_WORDS if action != "release"):
        events.set_action(0, action)
        [event] = editor.session.opening.events
        assert event.action == action and getattr(event, trigger) is not None, told(editor)
        drive(editor, ([event.key] * (trigger == "key"), 8))
        editor.reset()
    assert not told(editor) and not caplog.records


def test_a_type_that_an_event_could_not_act_on_is_refused():
    editor = yard(BALL, events=[{"key": "K", "impulse": [0, 9, 0], "on": "ball"}])
    solid_types.set_scenery(editor, ["ball"], True)
    assert '"Kick ball"' in told(editor) and not editor.session.unsaved


def test_the_world_has_mutual_gravity_and_a_bone_goes_limp_on_a_key():
    editor = yard()
    drop(editor, "ragdoll", (0, 0, 0))
    session = editor.session
    figure = editor.selected
    bone = session.sim.bones_of(figure)[-1]
    shown = {name: rows.groups_of(session, name, session.spec_of(name)) for name in ("world", bone)}
    keys = {name: [key.name for group in groups.values() for key in group] for name, groups in shown.items()}
    assert "mutual_gravity" in keys["world"] and "limp" in keys[bone]
    edits.set_key(editor, figure, ("limp",), False)
    bind(editor, bone, "limp", "L")
    driver = driving.Driver(editor)
    editor.toggle_playing()
    for is_limp in (True, False):
        (driver.press if is_limp else driver.lift)("L")
        play(editor, 2)
        assert new_events.bindings.resting_value(session, bone, ("limp",)) == is_limp


def test_undo_speaks_in_the_words_of_the_rows():
    editor = yard(BALL)
    edits.set_key(editor, "ball", ("center_of_mass",), (0, 0.1, 0))
    edits.set_key(editor, "ball", ("shapes", "0", "position", "2"), 0.1)
    edits.set_key(editor, "world", ("mutual_gravity",), 0.1)
    assert [step.label for step in editor.session.playhead.history.done] == [
        'Set centre of mass of "ball"',
        'Set shape 1 offset Z of "ball"',
        "Set mutual gravity of the world",
    ]


def test_the_break_tool_breaks_a_body_that_once_had_no_generations():
    editor = yard(BALL | {"type": "fracture", "generations": 0})
    solid_types.set_breakable(editor, ["ball"], False)
    editor.use("break")
    click(editor, (0, 0.5, 0))
    assert editor.session.sim.get("ball", "broken")


def test_a_take_plays_the_same_though_its_events_and_keys_were_changed_as_it_ran(tmp_path):
    editor = yard(BALL | {"position": [0, 0.5, 4]})
    drop(editor, "rocket", (0, 0, 0))
    events = EventEdits(editor)
    editor.toggle_recording()
    drive(editor, ("W", 20))
    events.set(0, to=2500.0)
    drop(editor, "spawner", (-5, 0, 0))
    bind(editor, "ball", "force", "W")
    drive(editor, ("W", 50), ("A", 10))
    events.remove([index for index, event in enumerate(editor.session.opening.events) if event.every])
    drive(editor, ("WD", 80))
    editor.toggle_recording()

    scenes.save(editor.recorder.kept[-1].as_scene(), tmp_path / "take.json")
    sim, replay = editor.session.sim, Simulation(scenes.load(tmp_path / "take.json"))
    replay.step(sim.steps)
    assert "ball 2" in sim.nodes and sim.get("ball", "position")[1] > 1
    assert list(replay.nodes) == list(sim.nodes) and np.array_equal(replay.moving()[1], sim.moving()[1])

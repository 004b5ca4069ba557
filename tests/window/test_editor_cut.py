"""The cut of a clip in the editor, and what a finished video offers."""

import os
import subprocess
from pathlib import PurePosixPath, PureWindowsPath
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from editing_helpers import BALL, FLOOR, editor_of, settle, step, told
from pytest import approx

from app.video.playback import Playback, shot_of
from app.window.controller import cut_edits, edits
from app.window.controller.documents import Documents
from app.window.document.cutting import CutMark
from app.window.panels.commands import Commands
from app.window.platforms import launcher
from app.window.settings.video_choices import VideoChoices
from physics.errors import SceneError
from physics.model.settings import Camera


def spans(items):
    return [(item.start, item.end) for item in items]


def play(editor, seconds):
    editor.session.playhead.clock.step_cost = 1e-7
    for _ in range(round(60 * seconds)):
        editor.update(1 / 60)
        editor.session.playhead.clock.step_cost = 1e-7  # So that a busy computer drops no time.


@pytest.mark.parametrize(
    "cut",
    [
        cut_edits.add_title,
        cut_edits.add_slow_motion,
        cut_edits.add_keyframe,
        cut_edits.set_in_point,
        cut_edits.set_out_point,
    ],
)
def test_a_cut_and_its_undo_leave_the_run_and_its_future_alone(cut):
    editor = editor_of(FLOOR, BALL)
    session = editor.session
    step(editor, 20)
    session.set("ball", ("velocity",), [3, 0, 0])
    step(editor, 10)
    editor.seek(0.1)
    course, before = session.playhead.timeline.course, session.opening
    cut(editor, 0.1)
    after = session.opening
    assert after != before and session.unsaved
    editor.undo()
    assert session.opening is before
    editor.redo()
    assert session.opening is after and session.playhead.timeline.course is course and session.sim.time == approx(0.1)
    step(editor, 24)
    assert session.sim.get("ball", "position")[0] > 0.3


def test_a_saved_clip_has_the_runs_edits_and_the_camera_keys_that_came_later():
    editor = editor_of(FLOOR, BALL)
    step(editor, 20)
    editor.session.set("ball", ("velocity",), [3, 0, 0])
    step(editor, 10)
    editor.seek(0.2)
    editor.camera = Camera(position=(5, 5, 5))
    for cut, time in ((cut_edits.add_keyframe, 0.2), (cut_edits.set_in_point, 0.2), (cut_edits.set_out_point, 2)):
        cut(editor, time)
    cut_edits.add_slow_motion(editor, 1)
    cut_edits.set_key(editor, editor.active_mark, ("ease",), 0)
    editor.save_clip()
    take = editor.recorder.kept[-1]
    playback = Playback(shot_of(take).runs[0])
    playback.seek(1)
    assert take.seconds() == approx(1.2 + 0.6 * 4) and playback.moment().camera.position == approx((5, 5, 5))
    assert playback.run.sim.get("ball", "position")[0] > 1


def test_a_camera_key_outlasts_reset():
    editor = editor_of(BALL)
    editor.camera = Camera(position=(5, 5, 5))
    cut_edits.add_keyframe(editor, 0)
    editor.reset()
    assert editor.session.camera.keyframes[0].position == editor.camera.position == (5, 5, 5)


def test_framing_the_action_gives_keys_that_keep_up_with_a_ball():
    editor = editor_of(FLOOR, BALL | {"velocity": [9, 0, 0]}, clip={"to": 8})
    cut_edits.frame_the_action(editor)
    settle(Documents(editor))
    editor.pause()
    step(editor, 300)
    assert editor.camera.target[0] == approx(editor.session.sim.get("ball", "position")[0], abs=4)
    editor.undo()
    assert not editor.session.camera.keyframes


def test_a_stretch_stops_at_its_neighbours_and_a_typed_overlap_is_refused():
    editor = editor_of(BALL, slow_motion=[{"from": 1, "to": 2}, {"from": 3, "to": 4}])
    first = CutMark("slow_motion", 0)
    for shift, ends, wanted in ((9, (True, True), (2, 3)), (-9, (True, True), (0, 1)), (9, (True, False), (1.99, 2))):
        cut_edits.move(editor, first, (1, 2), shift, ends)
        assert spans(editor.session.opening.slow_motion) == [wanted, (3, 4)]
    cut_edits.set_key(editor, first, ("end",), 3.5)
    assert "cannot overlap" in told(editor) and editor.session.opening.slow_motion[0].end == 2
    editor.active_mark = first
    edits.remove_selected(editor)
    assert spans(editor.session.opening.slow_motion) == [(3, 4)]


def test_the_preview_winds_to_the_in_point_and_lasts_as_long_as_the_video():
    editor = editor_of(FLOOR, BALL, clip={"from": 1, "to": 2}, slow_motion=[{"from": 1.25, "to": 1.75}])
    editor.toggle_preview()
    play(editor, 1.5)
    assert editor.previewing and editor.session.sim.time == approx(1.25 + 1.25 / 4, abs=0.04)
    play(editor, 1.2)
    assert not editor.session.playhead.playing and editor.session.sim.time == approx(2, abs=0.02)


def test_a_change_of_speed_while_recording_makes_a_stretch():
    editor = editor_of(FLOOR, BALL, slow_motion=[{"from": 0.6, "to": 3, "speed": 0.5}])
    editor.toggle_recording()
    for speed in (1, 0.25, 1):
        editor.session.playhead.speed = speed
        play(editor, 0.5 if speed == 1 else 1)
    editor.toggle_recording()
    editor.recorder.waiting.clear()
    editor.update(0)
    recorded, older = stretches = editor.recorder.kept[-1].scene.slow_motion
    assert (recorded.start, recorded.end, recorded.speed) == approx((0.5, 0.75, 0.25), abs=0.02)
    assert (older.start, older.end) == (recorded.end, 3) and editor.session.opening.slow_motion == stretches


def test_keeping_a_state_keeps_the_cut_at_the_same_moments():
    titles = [{"to": 0.2, "text": "Gone"}, {"from": 1, "to": 2, "text": "Kept"}]
    editor = editor_of(FLOOR, BALL, titles=titles, clip={"from": 0.1, "to": 3})
    cut_edits.add_keyframe(editor, 0)
    step(editor, 30)
    editor.keep_state()
    scene = editor.session.opening
    assert spans([*scene.titles, scene.clip]) == [approx((0.5, 1.5)), (None, approx(2.5))]
    assert len(scene.camera.keyframes) == 1


@pytest.mark.parametrize(
    ("name", "file"),
    [("Big drop", "Big drop.mp4"), ("../a/b: 50%04d?", "a-b- 50-04d.mp4"), ("NUL", "ballast-NUL.mp4")],
)
def test_a_takes_name_makes_a_safe_file_name(tmp_path, name, file):
    assert VideoChoices(folder=str(tmp_path)).fresh_path(".mp4", name) == tmp_path / file


WINDOWS, POSIX = PureWindowsPath(r"C:\My videos\a,b.mp4"), PurePosixPath("/My videos/a,b.mp4")


@pytest.mark.parametrize(
    ("platform", "path", "wanted"),
    [
        ("win32", WINDOWS, [WINDOWS, r'explorer /select,"C:\My videos\a,b.mp4"']),
        ("darwin", POSIX, [["open", "/My videos/a,b.mp4"], ["open", "-R", "/My videos/a,b.mp4"]]),
        ("linux", POSIX, [["xdg-open", "/My videos/a,b.mp4"], ["xdg-open", "/My videos"]]),
    ],
)
def test_each_system_is_asked_to_play_and_to_show_a_file_in_its_own_way(monkeypatch, platform, path, wanted):
    asked = []
    monkeypatch.setattr(launcher, "_check_there", lambda _: None)
    monkeypatch.setattr(os, "startfile", asked.append, raising=False)
    monkeypatch.setattr(subprocess, "Popen", lambda command, **_: asked.append(command) or SimpleNamespace(wait=int))
    launcher.open_file(path, platform)
    launcher.show_in_folder(path, platform)
    assert asked == wanted


def test_a_missing_file_or_program_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SceneError, match=r"a\.mp4 is no longer there"):
        launcher.open_file(tmp_path / "a.mp4", "linux")
    with pytest.raises(SceneError, match="xdg-open could not be started"):
        launcher.show_in_folder(tmp_path, "linux")


def test_no_two_commands_share_a_shortcut():
    dialogs = Mock()
    Commands(Documents(editor_of()), dialogs, print, print).help.run()
    (groups,) = dialogs.show_help.call_args.args
    shortcuts = [keys for group in groups.values() for keys in group.values()]
    assert "Preview the clip" in groups["Clips"] and len(set(shortcuts)) == len(shortcuts)

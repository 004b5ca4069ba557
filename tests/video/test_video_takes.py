"""Takes made in an editor that has no window."""

import json
import time

import av
import numpy as np
import pytest
from pytest import approx

import scenes
from app.commands.vary import Varied
from app.video.playback import Playback, shot_of
from app.video.take import Take
from app.window.controller import edits
from app.window.controller.documents import Documents
from app.window.controller.editor import Editor
from app.window.document.session import Session
from app.window.settings import preferences, video_choices
from app.window.settings.video_choices import VideoChoices
from app.window.tools import orbit
from app.window.types.table import PALETTE_ENTRIES
from physics.model.events import Event

FLOOR = {"type": "dummy", "name": "floor", "shapes": [{"type": "plane"}]}
BALL = {"type": "rigid", "name": "ball", "position": [0, 4, 0], "restitution": 0.5, "shapes": [{"type": "sphere"}]}
HEAP = [{"type": "rigid", "position": [0.3 * n, 0.6 + 1.1 * n, 2], "rotation": [7 * n, 0, 9]} for n in range(4)]
VIEW = {"position": [0, 3, 10], "target": [0, 1, 0]}


@pytest.fixture
def editor(tmp_path):
    events = [{"time": 1, "explode": [0, 0, 2], "radius": 4, "strength": 900}]
    scene = scenes.from_dict({"bodies": [FLOOR, BALL, *HEAP], "camera": VIEW, "events": events})
    made = Editor(Session(scene), (64, 36), 10)
    made.preferences.video = VideoChoices(folder=str(tmp_path))
    made.pause()
    yield made
    made.recorder.close()
    made.lab.close()


def step(editor, count):
    for _ in range(count):
        editor.step()


def told(editor):
    return " | ".join(notice.text for notice in editor.notices.shown)


def finish(recorder):
    while recorder.busy:
        recorder.poll()
        time.sleep(0.01)


def state_at_end(take):
    (run,) = shot_of(take).runs
    run.skip_to(take.end)
    return run.sim.moving()[1].tobytes()


def saved_again(editor, folder):
    editor.recorder.save_take(editor.recorder.kept[-1])
    (file,) = folder.glob("*.json")
    scene = scenes.load(file)
    return Take(scene, scene.camera.start, scene.duration)


def views(take, times):
    playback = Playback(shot_of(take).runs[0])
    for moment in times:
        playback.seek(moment)
        yield playback.moment().camera


def meddle(editor):
    edits.add_from_palette(editor, PALETTE_ENTRIES["box"])
    step(editor, 5)
    edits.set_key(editor, editor.selected, ("name",), f"crate at {editor.session.sim.steps}")
    for frame in range(15):
        editor.session.act(Event(grab="ball", to=(0.1 * frame, 1, 0.1 * frame)))
        step(editor, 1)
    editor.session.act(Event(release="ball"))
    edits.set_key(editor, "ball", ("drag",), editor.session.sim.time)
    step(editor, 20)


def test_a_take_and_its_saved_scene_play_again_to_the_byte(editor, tmp_path):
    meddle(editor)
    edits.set_key(editor, "world", ("timestep",), 0.01)
    step(editor, 7)
    start = editor.session.sim.time
    editor.toggle_recording()
    meddle(editor)
    meddle(editor)
    editor.toggle_recording()
    live = editor.session.sim
    for take in (editor.recorder.kept[-1], saved_again(editor, tmp_path)):
        assert (take.start, take.end) == (start, live.time) and state_at_end(take) == live.moving()[1].tobytes()


def test_the_last_ten_seconds_lead_up_to_the_cursor_in_the_run_that_stands(editor, tmp_path):
    edits.set_key(editor, "world", ("timestep",), 0.05)
    step(editor, 200)
    meddle(editor)
    editor.seek(10.5)
    edits.set_key(editor, "ball", ("velocity",), (0, 5, 0))
    step(editor, 40)
    editor.seek(11.5)
    editor.recorder.save_last(editor.session)
    for take in (editor.recorder.kept[-1], saved_again(editor, tmp_path)):
        assert (take.start, take.end) == approx((1.5, 11.5))
        assert state_at_end(take) == editor.session.sim.moving()[1].tobytes()


def test_a_take_keeps_the_views_moves_and_cuts_over_a_pause(editor, tmp_path):
    editor.toggle_recording()
    seen = {}
    for frame in range(30):
        if 10 <= frame < 20:
            editor.camera = orbit.orbited(editor.camera, 0.02, 0)
        editor.session.playhead.clock.step_cost = 1e-6  # However busy the computer is.
        editor.update(0.025)
        seen[editor.session.sim.time - (1 - editor.session.playhead.clock.blend) / 60] = editor.camera
    editor.pause()
    editor.update(0.025)
    before, paused_at = editor.camera, editor.session.sim.time
    editor.camera = after = orbit.zoomed(before, 5)
    editor.update(0.025)
    step(editor, 6)
    editor.toggle_recording()
    seen |= {paused_at - 1e-4: before, paused_at + 1e-4: after}
    take, times = saved_again(editor, tmp_path), sorted(seen)
    assert np.array([view.position for view in views(take, times)]) == approx(
        np.array([seen[moment].position for moment in times]), abs=1e-6
    )
    assert len(take.scene.camera.keyframes) < 20


def test_the_view_follows_the_scenes_camera_and_a_take_then_keeps_that_camera(editor, tmp_path):
    step(editor, 30)
    editor.viewfinder.set(editor.camera, orbit=90)
    editor.update(0)
    assert editor.camera.position == approx((0, 3, 10))
    editor.toggle_recording()
    step(editor, 60)
    editor.toggle_recording()
    assert editor.camera.position == approx((10, 3, 0), abs=1e-6)
    take = saved_again(editor, tmp_path)
    assert not take.scene.camera.keyframes and next(views(take, [1.5])).position == approx((10, 3, 0), abs=1e-6)


def test_the_user_can_turn_a_following_view_and_it_goes_on_following(editor):
    editor.viewfinder.set(editor.camera, follow="ball")
    step(editor, 2)
    editor.camera = orbit.orbited(editor.camera, -np.pi / 2, 0)
    step(editor, 50)
    assert np.subtract(editor.camera.position, editor.camera.target) == approx([10, 2, 0], abs=1e-6)
    assert editor.camera.target == approx(editor.session.sim.get("ball", "position"), abs=0.5)


def test_a_following_view_waits_while_its_body_is_in_the_hand(editor):
    editor.viewfinder.set(editor.camera, follow="ball")
    step(editor, 2)
    editor.session.playhead.step_once()
    assert editor.viewfinder.update(editor.camera, held="ball") == editor.camera
    assert editor.viewfinder.update(editor.camera, held="box") != editor.camera


def test_keyframes_are_laid_out_in_a_pause_saved_and_undone(editor, tmp_path):
    finder, near = editor.viewfinder, orbit.zoomed(editor.camera, 5)
    for moment, view in ((0, editor.camera), (0.5, near)):
        finder.set_keyframe(view, moment)
        editor.update(0)
    step(editor, 30)
    assert editor.camera.position == approx(near.position)
    Documents(editor).save(tmp_path / "a.json")
    assert [key["time"] for key in json.loads((tmp_path / "a.json").read_text())["camera"]["keyframes"]] == [0, 0.5]
    editor.undo()
    assert len(finder.keyframes) == 1


def test_a_take_opens_as_a_scene_whose_events_are_its_edits(editor):
    step(editor, 3)
    edits.set_key(editor, "ball", ("drag",), 2)
    step(editor, 3)
    editor.recorder.save_last(editor.session)
    (documents := Documents(editor)).open_take(editor.recorder.kept[-1])
    while not documents.held_back:
        documents.update()
    documents.go_ahead()
    assert editor.session.opening.events[0] == Event(time=0.05, set="ball.drag", to=2)


def test_a_split_take_gives_an_added_body_its_values_and_keeps_them(editor):
    editor.toggle_recording()
    edits.add_from_palette(editor, PALETTE_ENTRIES["box"])
    step(editor, 3)
    edits.set_key(editor, name := editor.selected, ("drag",), 9)
    edits.set_key(editor, name, ("friction",), 0.1)
    step(editor, 3)
    editor.toggle_recording()
    for run, drag in zip(
        shot_of(editor.recorder.kept[-1], [Varied(f"{name}.drag", ("1", "2"))]).runs, (1, 2), strict=True
    ):
        run.skip_to(0.1)
        assert (run.sim.get(name, "drag"), run.sim.get(name, "friction")) == (drag, 0.1)


def test_reset_and_opening_a_scene_each_keep_the_recording_so_far(editor):
    editor.toggle_recording()
    editor.reset()
    step(editor, 6)
    editor.reset()
    step(editor, 3)
    editor.adopt(Session(scenes.from_dict({})))
    assert [order.take.end for order in editor.recorder.waiting] == approx([0.1, 0.05])
    assert editor.recorder.take is None


def test_a_take_outlives_a_failure_and_a_cancel_and_is_filmed_with_the_latest_choices(editor, tmp_path):
    folder, documents, recorder = tmp_path / "gone", Documents(editor), editor.recorder
    editor.preferences.video = VideoChoices(folder=str(folder), format="PNG frames")
    editor.toggle_recording()
    step(editor, 6)
    documents.quit()
    finish(recorder)
    assert "no folder" in told(editor) and not documents.may_close
    folder.mkdir()
    recorder.retry()
    recorder.poll()
    assert recorder.saving and not documents.may_close
    recorder.cancel()
    recorder.poll()
    assert documents.may_close and "take is kept" in told(editor) and not list(folder.iterdir())

    editor.preferences.video = VideoChoices(folder=str(folder), format="WebM", size="33x51", speed=0.25, sound=True)
    recorder.render(recorder.kept[-1])
    finish(recorder)
    with av.open(str(next(folder.iterdir()))) as video:
        assert len(video.streams.audio) == 1
        assert [(frame.width, frame.height) for frame in video.decode(video=0)] == [(33, 51)] * 4


def test_videos_get_fresh_names_and_fall_back_to_home(tmp_path, monkeypatch):
    monkeypatch.setattr(video_choices.platformdirs, "user_videos_path", lambda: tmp_path / "missing")
    monkeypatch.setattr(video_choices.Path, "home", lambda: tmp_path)
    for _ in range(3):
        VideoChoices().fresh_path(".mp4").touch(exist_ok=False)
    assert len(list(tmp_path.glob("ballast-*.mp4"))) == 3


def test_choices_are_remembered_unless_they_are_damaged(tmp_path, monkeypatch):
    monkeypatch.setattr(preferences, "_path", lambda: tmp_path / "editor.json")
    preferences.Preferences(video=VideoChoices(size="640x480")).save()
    assert preferences.Preferences.load().video.size == "640x480"
    (tmp_path / "editor.json").write_text('{"video": {"size": "640x0"}}')
    assert preferences.Preferences.load().video.size is None

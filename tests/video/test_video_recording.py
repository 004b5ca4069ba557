"""Scenes and takes, filmed and read back."""

import itertools
import subprocess
import sys
import time

import av
import moderngl
import msgspec
import numpy as np
import pytest
from PIL import Image
from pytest import approx

import scenes
from app.cli import main
from app.commands.record import record
from app.commands.vary import Varied
from app.video.export import VideoExport
from app.video.format import Style, checked_format
from app.video.playback import Playback, Run
from app.video.take import Take
from physics.errors import SceneError
from physics.model.bodies import Rigid
from physics.model.events import Event
from physics.model.scene import Scene
from physics.model.settings import Camera, Keyframe, Settings
from physics.model.shapes import Sphere
from physics.simulation import Simulation

SIZE = (240, 120)
# A metre is 40 pixels.
CAMERA = Camera(position=(0, 0, 50), target=(0, 0, 0), fov=float(np.degrees(2 * np.arctan(0.03))))


def crossing(camera=CAMERA, events=()):
    ball = Rigid(name="ball", shapes=(Sphere(),), position=(-2, 0, 0), velocity=(2, 0, 0), color="#ff00ff")
    return Scene(bodies=(ball,), camera=camera, events=events, world=Settings(gravity=(0, 0, 0), timestep=0.05))


def ball_places(path):
    """Metres right of the middle, in each frame."""
    with av.open(str(path)) as container:
        pictures = [frame.to_ndarray(format="rgb24").astype(int) for frame in container.decode(video=0)]
    columns = [np.nonzero(picture[..., 0] > picture[..., 1] + 50)[1] for picture in pictures]
    return np.array([(xs.mean() + 0.5 - SIZE[0] / 2) / 40 for xs in columns])


def long_export(path):
    return VideoExport(Take(crossing(), 0, 3600), checked_format(path, 3600, SIZE, 10))


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("fps", [7, 30])
def test_motion_is_even_at_any_rate(tmp_path, capsys, fps):
    record(crossing(), tmp_path / "[red] a.mp4", 1, SIZE, fps)
    assert ball_places(tmp_path / "[red] a.mp4") == approx(-2 + 2 * np.arange(fps) / fps, abs=0.02)
    out, err = capsys.readouterr()
    assert not out and f"{fps}/{fps}" in err and "[red] a.mp4" in err


@pytest.mark.parametrize(("seconds", "place"), [(0, -2), (1, -0.2)])
def test_a_png_is_the_last_frame(tmp_path, seconds, place):
    record(crossing(), tmp_path / "a.png", seconds, SIZE, 10)
    assert ball_places(tmp_path / "a.png") == approx([place], abs=0.02)


def test_a_scene_without_a_camera_is_framed(tmp_path):
    record(crossing(camera=None), tmp_path / "a.png", 0, SIZE, 10)
    assert ball_places(tmp_path / "a.png") == approx([0], abs=0.2)


def test_a_scene_may_ask_for_the_freezing_tint(tmp_path):
    record(msgspec.structs.replace(crossing(), tint_frozen=True), tmp_path / "a.png", 0, SIZE, 10)
    with Image.open(tmp_path / "a.png") as picture:
        red, _, blue = picture.getpixel((44, 55))
    assert red > blue + 80


def test_the_scenes_camera_cuts_cleanly_and_eases_between_steps():
    events = Event(time=0.2, set="camera.fov", to=20), Event(time=0.5, set="camera.fov", to=60, over=1)
    playback, fovs = Playback(Run(Simulation(crossing(Camera(fov=10), events)))), []
    for moment in np.arange(160) / 100:
        playback.seek(moment)
        fovs.append(playback.moment().camera.fov)
    assert fovs[:45] == [10] * 20 + [20] * 25
    assert (np.diff(fovs[65:140]) > 0).all() and fovs[-1] == 60


def test_without_opengl_the_message_says_what_to_do(tmp_path, monkeypatch):
    def missing(**_):
        raise OSError("libEGL.so not found")

    monkeypatch.setattr(moderngl, "create_context", missing)
    with pytest.raises(SceneError, match=r"OpenGL 3\.3.*libEGL\.so not found"):
        record(crossing(), tmp_path / "a.mp4", 1, SIZE, 10)
    assert not list(tmp_path.iterdir())


def test_an_export_replays_edits_and_camera_moves(tmp_path):
    sim = Simulation(crossing())
    sim.step(10)
    keyframes = Keyframe(time=1), Keyframe(time=1.5, position=(1, 0, 50), target=(1, 0, 0))
    edits = (Event(time=1, set="ball.velocity", to=(0, 0, 0)),)
    take = Take(crossing(), 0.5, 1.5, edits, msgspec.structs.replace(CAMERA, keyframes=keyframes), (sim.snapshot(), 0))
    export = VideoExport(take, checked_format(tmp_path / "a.mp4", 1, SIZE, 10))
    assert export.wait(120) and (export.error, export.cancelled, export.progress) == (None, False, 1)
    assert ball_places(tmp_path / "a.mp4") == approx(
        [-1, -0.8, -0.6, -0.4, -0.2, 0, -0.104, -0.352, -0.648, -0.896], abs=0.02
    )


def test_a_failed_export_says_why_and_leaves_the_old_file(tmp_path):
    (tmp_path / "a.mp4").write_bytes(b"precious")
    video = checked_format(tmp_path / "a.mp4", 1, SIZE, 10)
    export = VideoExport(Take(crossing(), 0, 1), video, [Varied("ghost.drag", ("1",))])
    assert export.wait(120) and "ghost" in export.error
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"precious"]


def test_a_cancelled_export_leaves_the_old_file(tmp_path):
    (tmp_path / "a.gif").write_bytes(b"precious")
    export = long_export(tmp_path / "a.gif")
    wait_for(lambda: export.done or len(list(tmp_path.iterdir())) == 2)
    export.cancel()
    assert (export.done, export.cancelled, export.error) == (True, True, None)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"precious"]


def test_an_export_ends_when_its_parent_dies(tmp_path):
    script = (
        f"import sys; sys.path[:] = {sys.path!r}; import pathlib, test_video_recording as here; "
        "export = here.long_export(pathlib.Path(sys.argv[1])); "
        "here.wait_for(lambda: export.progress or export.done); print(flush=True); export.wait()"
    )
    with subprocess.Popen([sys.executable, "-c", script, tmp_path / "a.gif"], stdout=subprocess.PIPE) as parent:
        try:
            parent.stdout.readline()
            wait_for(lambda: list(tmp_path.iterdir()))
        finally:
            parent.kill()
    wait_for(lambda: not list(tmp_path.iterdir()))
    assert parent.returncode != 0


def pixels(path):
    with Image.open(path) as picture:
        return np.asarray(picture).astype(int)


def test_slow_motion_takes_the_whole_scene_from_the_cameras_start(tmp_path):
    scene = msgspec.structs.replace(crossing(msgspec.structs.replace(CAMERA, start=0.52)), duration=1.02)
    scenes.save(scene, tmp_path / "a.json")
    flags = "--size 240x120 --fps 5 --speed 0.25"
    assert main(["record", str(tmp_path / "a.json"), "-o", str(tmp_path / "a.mp4"), *flags.split()]) == 0
    assert ball_places(tmp_path / "a.mp4") == approx(-0.96 + 0.1 * np.arange(10), abs=0.02)


def test_a_sequence_has_a_file_for_each_frame(tmp_path):
    record(crossing(), tmp_path / "a-%03d.png", 0.75, SIZE, 4)
    files = sorted(tmp_path.iterdir())
    assert [file.name for file in files] == ["a-000.png", "a-001.png", "a-002.png"]
    assert np.concatenate([ball_places(file) for file in files]) == approx([-2, -1.5, -1], abs=0.02)


def test_blur_draws_a_mover_out_by_half_a_frames_travel_and_leaves_the_rest(tmp_path):
    for name, blur in (("sharp.png", False), ("blurred.png", True)):
        record(crossing(), tmp_path / name, 2, SIZE, 1, Style(blur=blur))
    sharp, blurred = pixels(tmp_path / "sharp.png"), pixels(tmp_path / "blurred.png")
    columns = np.flatnonzero((abs(sharp - blurred) > 1).any(axis=(0, 2)))
    # The ball is a metre wide, and moves a metre while the shutter is open.
    assert (columns[0], columns[-1]) == approx((120 - 40, 120 + 40), abs=3)


def test_a_split_screen_has_a_titled_panel_for_each_pair_of_values(tmp_path):
    vary = ["ball.position.y=-0.5,-0.25", "ball.velocity.x=1:3"]
    record(crossing(), tmp_path / "a.png", 2, (720, 240), 1, vary=vary)
    panels = [panel for row in np.vsplit(pixels(tmp_path / "a.png"), 2) for panel in np.hsplit(row, 3)]
    found = [np.mean(np.nonzero(panel[..., 0] > panel[..., 1] + 50), axis=1) for panel in panels]
    expected = [(60 - 40 * y, 120 + 40 * x) for y in (-0.5, -0.25) for x in (-1, 0, 1)]
    assert np.array(found) == approx(np.array(expected), abs=2)
    titles = [panel[4:50, 4:] for panel in panels]
    assert all((abs(one - other) > 100).any() for one, other in itertools.combinations(titles, 2))


def test_a_narrow_panel_still_takes_in_the_scene(tmp_path):
    record(crossing(), tmp_path / "a.png", 0, SIZE, 1, vary=["ball.drag=0,1,2"])
    for panel in np.hsplit(pixels(tmp_path / "a.png"), 3):
        rows, columns = np.nonzero(panel[..., 0] > panel[..., 1] + 50)
        assert np.ptp(columns) == approx(np.ptp(rows), abs=2) and len(rows) > 100


def test_live_labels_and_changes_reach_the_picture(tmp_path):
    def picture(label, **style):
        scene = crossing(events=(Event(time=0, set="ball.label", to=label), Event(time=0, set="ball.mass", to=7)))
        record(scene, tmp_path / "a.png", 2, SIZE, 1, Style(**style))
        return pixels(tmp_path / "a.png")

    plain = picture("7 at 1.00")
    assert (picture("{mass} at {time}") == plain).all()
    rows, _ = np.nonzero((picture("7 at 1.00", show_changes=True) != plain).any(axis=2))
    assert len(rows) > 500 and rows.max() < 40

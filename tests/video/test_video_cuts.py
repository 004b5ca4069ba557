"""Slow motion, in and out points, titles and the shaping of text."""

import json

import av
import numpy as np
import pytest
from pytest import approx

import scenes
from app.cli import main
from app.video.pace import Pace
from app.video.playback import Playback, Run
from app.video.title_cards import draw_on
from physics.errors import SceneError
from physics.model.cuts import SlowMotion, Title
from physics.simulation import Simulation
from render.passes.glyphs import GlyphAtlas
from render.shaping import shaped

BALL = {"type": "rigid", "name": "ball", "position": [-2, 0, 0], "velocity": [2, 0, 0], "color": "#ff00ff"}
# A metre is 40 pixels.
CAMERA = {"position": [0, 0, 50], "target": [0, 0, 0], "fov": float(np.degrees(2 * np.arctan(0.03)))}
CROSSING = {"camera": CAMERA, "world": {"gravity": [0, 0, 0]}, "bodies": [BALL | {"shapes": [{"type": "sphere"}]}]}


@pytest.mark.parametrize("flags", [[], ["--blur"]])
def test_a_clip_runs_from_its_in_point_through_a_slow_stretch_to_its_out_point(tmp_path, flags):
    cut = {"duration": 9, "clip": {"from": 0.5, "to": 1.6}, "slow_motion": [{"from": 1, "to": 1.1, "speed": 0.1}]}
    (scene := tmp_path / "a.json").write_text(json.dumps(CROSSING | cut))
    assert not main(["record", str(scene), "-o", str(tmp_path / "a.mp4"), "--size", "240x120", "--fps", "4", *flags])
    with av.open(str(tmp_path / "a.mp4")) as container:
        pictures = [frame.to_ndarray(format="rgb24").astype(int) for frame in container.decode(video=0)]
    places = [(np.nonzero(each[..., 0] > each[..., 1] + 50)[1].mean() - 119.5) / 40 for each in pictures]
    assert places == approx([-1, -0.5, 0, 0.05, 0.1, 0.15, 0.2, 0.7], abs=0.03)


def test_an_ease_changes_the_speed_smoothly_within_its_stretch():
    pace = Pace([SlowMotion(start=1, end=2, speed=0.1, ease=0.25)], speed=2)
    video = np.linspace(0, pace.video_time(3), 2000)
    scene = np.array([pace.scene_time(time) for time in video])
    speeds = np.diff(scene) / np.diff(video)
    assert [pace.video_time(time) for time in scene] == approx(video)
    assert speeds[(scene[1:] < 1) | (scene[:-1] > 2)] == approx(2)
    assert speeds[(scene[:-1] > 1.25) & (scene[1:] < 1.75)] == approx(0.2)
    assert abs(np.diff(np.log(speeds))).max() < 0.05


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"slow_motion": [{"from": 2, "to": 1}]}, r'slow_motion\.0\.to: must be later than "from"'),
        ({"slow_motion": [{"from": 2, "to": 4}, {"from": 1, "to": 3}]}, r"slow_motion\.0\.from: .* cannot overlap"),
        ({"slow_motion": [{"to": 1}]}, r"slow_motion\.0\.from: is missing"),
        ({"slow_motion": [{"start": 0, "to": 1}]}, r"slow_motion\.0\.start: unknown key"),
        ({"clip": {"from": "soon"}}, r"clip\.from: must be a number"),
        ({"titles": [{"from": 3, "text": "Hi"}]}, r"titles\.0\.to: must be later"),
    ],
)
def test_a_bad_cut_is_refused_by_the_names_in_the_file(keys, message):
    with pytest.raises(SceneError, match=message):
        scenes.from_dict(keys)


def titled(time, size=(180, 320), **keys):
    picture = np.full((size[1], size[0], 3), 128, "u1")
    draw_on(picture, [Title(**{"start": 1, "end": 3, "text": "Hello"} | keys)], Pace(), time)
    return picture[..., 0]


def test_a_title_fades_in_and_out_unless_it_opens_the_video():
    brightest = [int(titled(time).max()) for time in (0.9, 1.15, 2, 2.85, 3)]
    assert brightest == approx([128, 191, 255, 191, 128], abs=2) and titled(0, start=0).max() == 255


@pytest.mark.parametrize("text", ["Why does a steel ship float while a nail sinks? " * 3, "W" * 25, "浮力" * 20])
def test_a_long_title_stays_within_a_portrait_picture(text):
    rows, columns = np.nonzero(titled(2, (360, 640), text=text, subtitle="Archimedes") > 200)
    assert 20 < columns.min() < columns.max() < 340 and 40 < rows.min() < rows.max() < 320


def test_a_caption_shows_live_values_for_its_time():
    caption = Title(start=0.505, end=1, text="{ball.speed:.1f} m/s", style="caption")
    playback, seen = Playback(Run(Simulation(scenes.from_dict(CROSSING))), titles=[caption]), []
    for time in (0.502, 0.506, 1):
        playback.seek(time)
        seen.append(playback.texts()[1])
    assert seen == ["", "2.0 m/s", ""]


def test_text_is_kerned_joined_and_falls_back_on_another_font():
    assert shaped("AVAVAV", 60).width < shaped("AAAVVV", 60).width - 5
    beh = "\u0628"  # Between two others, this letter is a third as wide as alone.
    assert shaped(beh * 8, 40).width < 4 * shaped(beh, 40).width
    atlas = GlyphAtlas(40)
    assert atlas.block(beh * 8, 1000).width < 40 + 4 * shaped(beh, 40).width
    assert len({shaped(sign, 20).ink.tobytes() for sign in "→←∇∝"}) == 4


def test_a_label_that_runs_leftward_has_its_number_on_the_left_in_its_own_order():
    atlas, word = GlyphAtlas(20), "\u05de\u05e1\u05d4"
    drawn = [tuple(quad[4:]) for quad in atlas.block(f"{word} 12", 500).quads[1:]]
    assert drawn == [atlas.glyphs[unit][1][4:] for unit in ("1", "2", " ", word)]


def test_a_cut_is_saved_under_the_names_that_files_use(tmp_path):
    cut = {
        "clip": {"from": 0.5, "to": 4},
        "slow_motion": [{"from": 1, "to": 2, "speed": 0.1}],
        "titles": [{"from": 0.5, "to": 1, "text": "Go"}],
    }
    scenes.save(scenes.from_dict(cut), tmp_path / "a.json")
    assert cut.items() <= json.loads((tmp_path / "a.json").read_text()).items()
    assert scenes.load(tmp_path / "a.json").slow_motion == scenes.from_dict(cut).slow_motion

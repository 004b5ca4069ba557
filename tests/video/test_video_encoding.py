"""Formats and files, on pictures made here."""

import math
import tracemalloc

import av
import numpy as np
import pytest
from pytest import approx

from app.video.encoder import write_video
from app.video.format import checked_format
from physics.errors import SceneError

COLORS = [(255, 0, 0), (30, 200, 60), (20, 40, 230), (240, 190, 60)]


def plain(video, colors):
    return (np.full((video.size[1], video.size[0], 3), color, "u1") for color in colors)


def decoded(path):
    with av.open(str(path)) as container:
        return [(frame.time, frame.to_ndarray(format="rgb24").astype(int)) for frame in container.decode(video=0)]


@pytest.mark.parametrize("name", ["a.mp4", "a.webm", "a.gif", "50% é [b] %d.MP4"])
def test_colours_times_and_odd_sizes_survive(tmp_path, name):
    video = checked_format(tmp_path / name, 1, (65, 33), 25)
    write_video(plain(video, COLORS), video)
    times, pictures = zip(*decoded(tmp_path / name), strict=True)
    assert times == approx(np.arange(4) / 25)
    assert pictures[0].shape[:2] == approx((33, 65), abs=1)
    assert np.array([picture.mean(axis=(0, 1)) for picture in pictures]) == approx(np.array(COLORS), abs=4)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_an_mp4_is_what_phones_play(tmp_path):
    video = checked_format(tmp_path / "a.mp4", 1, (64, 32), 29.97)
    write_video(plain(video, COLORS), video)
    with av.open(str(video.path)) as container:
        stream = container.streams.video[0]
        codec = stream.codec_context
        assert (codec.name, codec.pix_fmt, codec.colorspace, codec.color_primaries) == ("h264", "yuv420p", 1, 1)
        assert float(stream.average_rate) == approx(29.97, abs=0.001)
    data = video.path.read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")


@pytest.mark.parametrize("fps", [0.01, 1000])
@pytest.mark.parametrize("name", ["a.mp4", "a.webm", "a.gif"])
def test_the_limits_of_rate_and_size_can_be_encoded(tmp_path, name, fps):
    video = checked_format(tmp_path / name, 1, (16, 16), fps)
    write_video(plain(video, COLORS), video)
    assert [time for time, _ in decoded(video.path)] == approx(np.arange(4) / video.fps)


def test_a_gif_keeps_a_small_bright_thing_and_a_smooth_sky(tmp_path):
    sky = np.linspace((90, 140, 230), (225, 228, 235), 120)[:, None].repeat(160, axis=1).astype("u1")
    with_ball = sky.copy()
    with_ball[50:58, 70:78] = (240, 30, 160)
    video = checked_format(tmp_path / "a.gif", 1, (160, 120), 60)
    write_video([sky, with_ball, sky], video)
    assert video.fps == 50
    for (_, picture), original in zip(decoded(video.path), (sky, with_ball, sky), strict=True):
        assert abs(picture - original).max() < 10


def test_a_gif_stores_only_what_changes_after_a_cut_too(tmp_path):
    first, second = np.random.default_rng(0).integers(0, 128, (2, 120, 160, 3), "u1")
    sizes = []
    for held in (1, 10):
        video = checked_format(tmp_path / "a.gif", 1, (160, 120), 30)
        write_video([first, *[second + 128] * held], video)
        sizes.append(video.path.stat().st_size)
    times, pictures = zip(*decoded(video.path), strict=True)
    assert sizes[1] < 1.3 * sizes[0] and (pictures[-1] == pictures[1]).all()
    assert times == approx(np.arange(11) / 30, abs=0.005)


@pytest.mark.parametrize(
    ("name", "seconds", "size", "fps", "word"),
    [
        ("a.doc", 1, (64, 64), 30, "mp4"),
        ("a", 1, (64, 64), 30, "mp4"),
        ("lost/a.mp4", 1, (64, 64), 30, "no folder"),
        ("folder.mp4", 1, (64, 64), 30, "a folder"),
        ("x" * 300 + ".mp4", 1, (64, 64), 30, "too long"),
        ("a.mp4", 1, (0, 64), 30, "size"),
        ("a.mp4", 1, (8192, 8192), 30, "size"),
        ("a.mp4", 1, (64, 64), 0, "fps"),
        ("a.mp4", 1, (64, 64), math.nan, "fps"),
        ("a.mp4", 0, (64, 64), 30, "seconds"),
        ("a.png", -1, (64, 64), 30, "seconds"),
        ("a.mp4", math.inf, (64, 64), 30, "seconds"),
    ],
)
def test_what_cannot_be_written_is_refused(tmp_path, name, seconds, size, fps, word):
    (tmp_path / "folder.mp4").mkdir()
    with pytest.raises(SceneError, match=word):
        checked_format(tmp_path / name, seconds, size, fps)


@pytest.mark.parametrize("name", ["a.mp4", "a.gif", "a.png", "a%02d.png"])
def test_an_interrupted_video_leaves_the_old_file_and_nothing_else(tmp_path, name):
    def interrupted():
        yield from plain(video, COLORS * 20)
        raise KeyboardInterrupt

    (tmp_path / name.replace("%02d", "00")).write_bytes(b"precious")
    video = checked_format(tmp_path / name, 1, (64, 32), 25)
    with pytest.raises(KeyboardInterrupt):
        write_video(interrupted(), video)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"precious"]


def test_a_folder_that_goes_away_is_reported(tmp_path):
    (tmp_path / "out").mkdir()
    video = checked_format(tmp_path / "out/a.mp4", 1, (64, 32), 25)
    (tmp_path / "out").rmdir()
    with pytest.raises(SceneError, match=r"a\.mp4: it could not be written"):
        write_video(plain(video, COLORS), video)


@pytest.mark.parametrize("name", ["a.mp4", "a.gif"])
def test_pictures_are_not_kept(tmp_path, name):
    video = checked_format(tmp_path / name, 1, (160, 120), 25)
    tracemalloc.start()
    write_video(plain(video, COLORS[:1] * 200), video)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 50 * 160 * 120 * 3

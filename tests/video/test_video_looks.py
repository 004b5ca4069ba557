"""The look, depth of field and a transparent background, through `ballast record`."""

import json

import av
import numpy as np
import pytest
from PIL import Image
from sky_samples import sunny_sky, write_sky

from app.cli import main

SCENE = {
    "camera": {"position": [0, 3, 6], "target": [0, 0.5, 0]},
    "bodies": [
        {"type": "dummy", "name": "floor", "shapes": [{"type": "plane"}]},
        {"type": "rigid", "name": "crate", "position": [0, 0.5, 0], "color": "#ff00ff"},
    ],
}


def record(folder, name, *flags, **keys):
    (folder / "s.json").write_text(json.dumps(SCENE | keys))
    words = "record", folder / "s.json", "-o", folder / name, "--size", "320x180", "--seconds", 0.1, *flags
    return main(list(map(str, words)))


def pixels_of(path):
    if path.suffix == ".png":
        return np.asarray(Image.open(path)).astype(int)
    decoder = av.CodecContext.create("libvpx-vp9", "r")  # FFmpeg's own decoder drops the alpha.
    with av.open(str(path)) as container:
        return decoder.decode(next(container.demux(video=0)))[0].to_ndarray(format="rgba").astype(int)


@pytest.mark.parametrize(
    ("name", "flags"), [("a.png", []), ("a.webm", []), ("a.png", ["--blur", "--depth-of-field", 1, "--seconds", 0])]
)
def test_a_transparent_video_keeps_bodies_and_their_shadows(tmp_path, name, flags):
    assert not record(tmp_path, name, "--transparent", *flags)
    image = pixels_of(tmp_path / name)
    assert image[:40, :, 3].max() <= 2 and image[130:, :, 3].max() <= 2
    assert image[90, 160, 3] >= 253 and image[90, 160, 0] > 150
    shadow = image[(image[..., 3] > 60) & (image[..., 3] < 160)]
    assert len(shadow) > 100 and np.median(shadow[:, :3]) < 15


def test_text_over_a_transparent_video_is_opaque(tmp_path):
    assert not record(tmp_path, "a.png", "--transparent", "--vary", "crate.friction=0.1,0.2")
    assert (pixels_of(tmp_path / "a.png")[:40] > 230).all(axis=2).sum() > 100


def test_the_look_is_set_and_a_sky_is_dropped_from_the_command_line(tmp_path):
    assert not record(tmp_path, "dark.png", "--set", "look.preset=dark", "--set", "look.exposure=-1")
    assert pixels_of(tmp_path / "dark.png").mean() < 50
    assert not record(tmp_path, "a.png", "--drop", write_sky(tmp_path / "a.hdr", sunny_sky()), bodies=[])
    assert pixels_of(tmp_path / "a.png")[90, 160].argmax() == 0


@pytest.mark.parametrize(
    ("name", "flags", "reason"),
    [
        ("a.mp4", ["--transparent"], "use .webm or .png"),
        ("a.png", ["--depth-of-field", 9], "from 0 to 3"),
        ("a.png", ["--set", "look.preset=noon"], "look.preset"),
        ("a.png", ["--drop", "lost.hdr"], "lost.hdr: there is no such file"),
    ],
)
def test_what_cannot_be_done_is_refused(tmp_path, capsys, name, flags, reason):
    assert record(tmp_path, name, *flags) and reason in capsys.readouterr().err and not (tmp_path / name).exists()

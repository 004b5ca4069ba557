"""Reads an HDR image of the whole sky, and finds the light in it: a sun, and a smooth remainder."""

import functools
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from physics.errors import SceneError
from physics.geometry.arrays import Floats, unit
from physics.model.look import SKY_SUFFIXES
from render.colors import LUMA

MOST_PIXELS: Final = 8192 * 4096
WIDTH: Final = 2048  # At most, as it is drawn.
SURVEY_SIZE: Final = (256, 128)  # As its light is measured.
SUN_COSINE: Final = math.cos(math.radians(20))  # What is bright within this of the brightest place is the sun.
SUN_CONTRAST: Final = 4.0  # Bright is so many times the mean.


@dataclass(frozen=True, eq=False)
class Panorama:
    """An equirectangular image with −Z in its middle, scaled so that it sheds a light of 1 on a level face."""

    pixels: NDArray[np.float16]  # Linear RGB, top row first.
    sun: Floats  # The direction towards the brightest part of the sky.
    sunlight: Floats  # What that sheds on a face that is square to it.
    ambient: Floats  # The rest sheds this, plus a face's normal times `ambient_slope`.
    ambient_slope: Floats
    zenith: Floats  # The mean colours overhead and at the horizon, without the sun.
    horizon: Floats


def load_panorama(path: Path) -> Panorama:
    """Read a Radiance or OpenEXR file, or raise SceneError with the reason why not. The last few are kept."""
    try:
        if path.suffix.lower() not in SKY_SUFFIXES:
            raise ValueError(f"an image of the sky ends in {' or '.join(SKY_SUFFIXES)}")
        if not path.is_file():
            raise ValueError("there is no such file")
        facts = path.stat()
        return _read(path, (facts.st_mtime_ns, facts.st_size))
    except (OSError, ValueError) as error:
        raise SceneError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


@functools.lru_cache(maxsize=2)
def _read(path: Path, _version: tuple[int, int]) -> Panorama:
    planes = _planes_of(path)
    height, width = planes[0].shape
    if not 1.8 < width / height < 2.2:
        raise ValueError(f"it is {width}x{height}, and an equirectangular image is twice as wide as it is high")
    images = [Image.fromarray(np.nan_to_num(plane.astype("f4"), copy=False).clip(0, 1e12)) for plane in planes]
    drawn, survey = (
        np.stack([np.asarray(image.resize(size, Image.Resampling.BOX)) for image in images], axis=-1)
        for size in ((min(width, WIDTH), min(height, WIDTH // 2)), SURVEY_SIZE)
    )
    return _measured(drawn, survey.astype(float))


def _planes_of(path: Path) -> list[NDArray[np.floating]]:
    """Decode an image's red, green and blue with FFmpeg."""
    import av  # It is slow to load, and few scenes need it here.

    kind = path.suffix.lower()[1:]
    try:
        decoder = av.CodecContext.create(kind, "r")
        decoder.options = {"max_pixels": str(MOST_PIXELS)}
        frame = decoder.decode(av.Packet(path.read_bytes()))[0]
    except (av.FFmpegError, IndexError):
        name = "a Radiance" if kind == "hdr" else "an OpenEXR"
        raise ValueError(f"it is not {name} image, or is damaged, or is larger than 8192x4096") from None
    assert isinstance(frame, av.VideoFrame)
    if not frame.format.name.startswith(("gbrpf", "gbrapf")):
        raise ValueError("it has no red, green and blue in floating point")
    number = np.dtype(f"f{frame.format.components[0].bits // 8}")
    planes: Any = frame.planes[:3]  # They are buffers, though their stubs do not say so.
    rows = (np.frombuffer(plane, number).reshape(frame.height, -1) for plane in planes)
    green, blue, red = (own[:, : frame.width] for own in rows)
    return [red, green, blue]


def _measured(drawn: NDArray[np.float32], survey: Floats) -> Panorama:
    """Split an image's light into a sun and the first two bands of spherical harmonics (Ramamoorthi, 2001)."""
    columns, rows = SURVEY_SIZE
    around, down = np.meshgrid((np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows)
    around, down = 2 * math.pi * (around.ravel() - 0.5), math.pi * down.ravel()
    ways = np.column_stack([np.sin(down) * np.sin(around), np.cos(down), -np.sin(down) * np.cos(around)])
    light, shares = survey.reshape(-1, 3), np.sin(down) / np.sin(down).sum()  # Of the sphere.
    brightness, heights = light @ LUMA, ways[:, 1]
    if not (brightness @ shares) > 1e-12:
        raise ValueError("it is all black")
    brightest = ways[np.argmax(brightness * (heights > 0))]
    excess = np.maximum(1 - SUN_CONTRAST * (brightness @ shares) / (brightness + 1e-30), 0)
    of_sun = light * (excess * (ways @ brightest > SUN_COSINE))[:, None]
    sun, rest = unit((shares * (of_sun @ LUMA)) @ ways + 1e-20 * brightest), light - of_sun
    sunlight, ambient, slope = 4 * shares @ of_sun, shares @ rest, 2 * (ways.T * shares) @ rest
    # A low sun is exposed for the faces that it strikes, and light from below for what it sheds on the whole.
    scale = 1 / max((ambient + slope[1] + sunlight * max(sun[1], 0.6)) @ LUMA, ambient @ LUMA)
    zenith, horizon = (scale * rest[band].mean(axis=0) for band in (heights > 0.6, abs(heights - 0.05) < 0.05))
    pixels = np.minimum(scale * drawn, 1000).astype(np.float16)
    return Panorama(pixels, sun, scale * sunlight, scale * ambient, scale * slope, zenith, horizon)

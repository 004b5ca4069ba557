"""Decodes the pictures of mesh files, and converts colours between sRGB and linear light."""

from collections.abc import Sequence
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from physics.geometry.arrays import Floats, read_only

KTX2_START: Final = b"\xabKTX 20\xbb"
PICTURE_ERRORS: Final = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)
DAMAGED: Final = "a texture is damaged, so it is drawn without that"

# Every OpenGL driver in use takes a texture of this size.
_LARGEST_TEXTURE: Final = 4096
_LARGEST_KTX2: Final = 16_384


def pixels_of(picture: Any) -> NDArray[np.uint8]:
    """Return a Pillow image as RGBA, shrunk to a size that every driver takes."""
    pixels = picture.convert("RGBA")
    pixels.thumbnail((_LARGEST_TEXTURE, _LARGEST_TEXTURE))
    return read_only(np.asarray(pixels), np.uint8)


def transcode_ktx2(files: Sequence[bytes]) -> list[NDArray[np.uint8] | str]:
    """Return the pixels of each KTX2 texture, or else why it has none. Call it in a child process: it is native."""
    import opengl_basisu

    def transcoded(data: bytes) -> NDArray[np.uint8] | str:
        if max(int.from_bytes(data[at : at + 4], "little") for at in (20, 24)) > _LARGEST_KTX2:
            return f"is over the limit of {_LARGEST_KTX2:,} pixels on a side"
        try:
            texture = opengl_basisu.open(data)
            small = (level for level in range(texture.levels) if max(texture.level_size(level)) <= _LARGEST_TEXTURE)
            return pixels_of(Image.fromarray(texture.transcode(opengl_basisu.Target.RGBA8, next(small, 0)).data))
        except opengl_basisu.UnsupportedError:
            return "is neither ETC1S nor UASTC"
        except ValueError:
            return "is damaged"

    return [transcoded(data) for data in files]


def srgb_of(colors: Floats) -> Floats:
    """Encode linear colours with alpha, from 0 to 1, as sRGB."""
    encoded = np.where(colors <= 0.0031308, 12.92 * colors, 1.055 * colors ** (1 / 2.4) - 0.055)
    encoded[..., 3] = colors[..., 3]
    return encoded


def linear_of(colors: Floats) -> Floats:
    """Decode sRGB colours with alpha, from 0 to 1, into linear light."""
    light = np.where(colors <= 0.04045, colors / 12.92, ((colors + 0.055) / 1.055) ** 2.4)
    light[..., 3] = colors[..., 3]
    return light

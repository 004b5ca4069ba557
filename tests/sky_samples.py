"""HDR images of a sky with a known sun, and files of them."""

import av
import numpy as np

WAY_TO_SUN = np.array([0.6, 0.64, 0.48])


def sunny_sky(width=256):
    """Return a sky of radiance 1, red towards −Z and blue towards +Z, with a sun that sheds 3 on a face."""
    rows, columns = (np.mgrid[: width // 2, :width] + 0.5) * 2 * np.pi / width
    ways = np.stack([-np.sin(rows) * np.sin(columns), np.cos(rows), np.sin(rows) * np.cos(columns)], axis=-1)
    pixels = 1 + ways[..., 2:] * (-0.9, 0, 0.9)
    disc = ways @ WAY_TO_SUN > np.cos(0.06)
    pixels[disc] += 3 * np.pi / (np.sin(rows[disc]).sum() * (2 * np.pi / width) ** 2)
    return pixels


def write_sky(path, pixels, half=False):
    """Write a Radiance file, or else an OpenEXR one."""
    height, width, _ = pixels.shape
    if path.suffix == ".hdr":
        exponents = np.frexp(pixels.max(axis=2, keepdims=True))[1]
        body = np.concatenate([np.ldexp(pixels, 8 - exponents), exponents + 128], axis=2).astype("u1")
        path.write_bytes(f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n".encode() + body.tobytes())
        return path
    encoder = av.CodecContext.create("exr", "w")
    encoder.width, encoder.height, encoder.pix_fmt = width, height, "gbrpf32le"
    encoder.options = {"format": "half" if half else "float", "compression": "zip16"}
    frame = av.VideoFrame.from_ndarray(pixels.astype("f4"), "gbrpf32le")
    path.write_bytes(bytes([*encoder.encode(frame), *encoder.encode()][0]))
    return path

"""From pictures to a file. An existing file is replaced only by a finished one."""

import shutil
from collections.abc import Iterable
from fractions import Fraction
from typing import Final

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace
from PIL import Image

from app.video.format import VideoFormat
from app.video.palettes import Palettes, Pixels
from physics.errors import SceneError

# For each suffix: the codec, its options, and the container's.
CODECS: Final[dict[str, tuple[str, dict[str, str], dict[str, str]]]] = {
    ".mp4": ("libx264", {"crf": "17", "preset": "faster"}, {"movflags": "+faststart"}),
    ".webm": ("libvpx-vp9", {"crf": "24", "b": "0", "deadline": "realtime", "cpu-used": "6", "row-mt": "1"}, {}),
    ".gif": ("gif", {}, {}),
}
BT709: Final = 1


def write(pictures: Iterable[Pixels], video: VideoFormat) -> None:
    """Takes RGB pictures, top row first, one at a time. A PNG holds the last."""
    try:
        if video.suffix == ".png":
            for picture in pictures:
                Image.fromarray(picture).save(video.partial, "PNG")
        else:
            _encode(pictures, video)
        if video.path.exists():
            shutil.copymode(video.path, video.partial)
        video.partial.replace(video.path)
    except (OSError, av.FFmpegError) as error:
        raise SceneError(f"{video.path}: it could not be written: {error.strerror or error}") from None
    finally:
        video.partial.unlink(missing_ok=True)


def _encode(pictures: Iterable[Pixels], video: VideoFormat) -> None:
    codec, options, container_options = CODECS[video.suffix]
    with av.open(str(video.partial), "w", format=video.suffix[1:], options=container_options) as container:
        stream = container.add_stream(codec, Fraction(video.fps).limit_denominator(1001), options)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height = video.size
        palettes = Palettes() if codec == "gif" else None
        stream.pix_fmt = "pal8" if palettes else "yuv420p"
        if not palettes:
            # Colours shift unless the conversion and the tags agree.
            context = stream.codec_context
            context.colorspace = context.color_primaries = context.color_trc = BT709
            context.color_range = ColorRange.MPEG
        for number, picture in enumerate(pictures):
            if palettes:
                frame = av.VideoFrame.from_ndarray(palettes.indexed(picture), "pal8")  # type: ignore[arg-type]
            else:
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24").reformat(
                    format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
                )
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())

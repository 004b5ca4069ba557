"""Encodes pictures and sound as a file. An existing file is replaced only by a finished one."""

import os
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Final

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace
from PIL import Image

from app.video.audio import RATE, Samples
from app.video.format import Pixels, VideoFormat
from app.video.gif import write_gif
from physics.errors import SceneError
from scenes.atomic_files import KeptElsewhereError, put_in_place

# For each suffix: the codec, its options, and the container's.
CODECS: Final[dict[str, tuple[str, dict[str, str], dict[str, str]]]] = {
    ".mp4": ("libx264", {"crf": "17", "preset": "faster"}, {"movflags": "+faststart"}),
    ".webm": ("libvpx-vp9", {"crf": "24", "b": "0", "deadline": "realtime", "cpu-used": "6", "row-mt": "1"}, {}),
}
SOUND_CODECS: Final = {".mp4": "aac", ".webm": "libopus"}
SOUND_BIT_RATE: Final = 192_000
BT709: Final = 1

# Gives the left and right samples from where it last stopped to a time in the video.
SoundSource = Callable[[float], Samples]


def write_video(pictures: Iterable[Pixels], video: VideoFormat, sound: SoundSource | None = None) -> None:
    """Write RGB pictures, top row first, one at a time as they come. A still holds the last."""
    try:
        if video.is_sequence:
            _write_sequence(pictures, video)
            return
        if video.is_still:
            for picture in pictures:
                Image.fromarray(picture).save(video.partial, "PNG")
        elif video.suffix == ".gif":
            with video.partial.open("wb") as file:
                write_gif(pictures, file, video.fps)
        else:
            _encode(pictures, video, sound)
        put_in_place(video.partial, video.path)
    except (OSError, av.FFmpegError) as error:
        raise SceneError(f"{video.path}: it could not be written: {error.strerror or error}") from None
    finally:
        video.discard_partial()


def _write_sequence(pictures: Iterable[Pixels], video: VideoFormat) -> None:
    """Write numbered PNGs into a draft folder, and put them in place once all are there."""
    video.partial.mkdir()
    count = 0
    for picture in pictures:
        path = video.path.with_name(video.frame_name(count))
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise SceneError(
                f"{path}: it is in the way, and is {'read-only' if path.is_file() else 'not a plain file'}"
            )
        Image.fromarray(picture).save(video.partial / path.name, "PNG", compress_level=3)
        count += 1
    failures = []
    for name in map(video.frame_name, range(count)):
        try:
            put_in_place(video.partial / name, path := video.path.with_name(name))
        except KeptElsewhereError as error:  # The later frames must not be lost with it.
            failures.append(f"{path}: it could not be written: {error.strerror}")
    if failures:
        raise SceneError(failures[0] + f", and likewise for {len(failures) - 1} more" * (len(failures) > 1))


class _SoundWriter:
    """Encodes a container's audio stream, in step with its pictures."""

    def __init__(self, container: OutputContainer, codec: str, source: SoundSource) -> None:
        stream = container.add_stream(codec, RATE, layout="stereo", bit_rate=SOUND_BIT_RATE)
        assert isinstance(stream, av.AudioStream)
        self._container, self._stream, self._source, self._written = container, stream, source, 0

    def write_until(self, time: float) -> None:
        if (samples := self._source(time)).size:
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples), "fltp", "stereo")
            frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), self._written
            self._written += frame.samples
            self._container.mux(self._stream.encode(frame))

    def finish(self, time: float) -> None:
        self.write_until(time)
        self._container.mux(self._stream.encode())


def _encode(pictures: Iterable[Pixels], video: VideoFormat, sound: SoundSource | None) -> None:
    codec, options, container_options = CODECS[video.suffix]
    with av.open(str(video.partial), "w", format=video.suffix[1:], options=container_options) as container:
        stream = container.add_stream(codec, Fraction(video.fps).limit_denominator(1001), options)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height = video.size
        stream.pix_fmt = "yuv420p"
        # Colours shift unless the conversion and the tags agree.
        context = stream.codec_context
        context.colorspace = context.color_primaries = context.color_trc = BT709
        context.color_range = ColorRange.MPEG
        speaker = _SoundWriter(container, SOUND_CODECS[video.suffix], sound) if sound else None
        number = 0
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24").reformat(
                format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
            )
            frame.pts = number
            container.mux(stream.encode(frame))
            if speaker:
                speaker.write_until(number / video.fps)
        container.mux(stream.encode())
        if speaker:
            speaker.finish((number + 1) / video.fps)

"""Encodes pictures and sound as a file. An existing file is replaced only by a finished one."""

import heapq
import itertools
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any, Final

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace
from PIL import Image

from app.video.audio import RATE, Samples
from app.video.format import Pixels, VideoFormat
from app.video.gif import write_gif
from app.video.loudness import Recording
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
    """Write RGB or RGBA pictures, top row first, one at a time as they come. A still holds the last."""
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
        elif sound:
            _encode_with_sound(pictures, video, sound)
        else:
            _encode(pictures, video, _draft_of(video))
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


def _encode_with_sound(pictures: Iterable[Pixels], video: VideoFormat, sound: SoundSource) -> None:
    """Encode the pictures alone, and then copy them in beside the sound, whose loudness is known only at the end."""
    folder, kind = video.partial.parent, video.suffix[1:]
    with tempfile.TemporaryFile(dir=folder) as silent, tempfile.TemporaryFile(dir=folder) as samples:
        recording = Recording(samples)

        def listening() -> Iterator[Pixels]:
            number = 0
            for number, picture in enumerate(pictures):
                recording.add(sound(number / video.fps))
                yield picture
            recording.add(sound((number + 1) / video.fps))

        _encode(listening(), video, av.open(silent, "w", format=kind))
        silent.seek(0)
        with av.open(silent, "r") as source, _draft_of(video) as container:
            copy = container.add_stream_from_template(source.streams.video[0], opaque=True)
            voice = container.add_stream(SOUND_CODECS[video.suffix], RATE, layout="stereo", bit_rate=SOUND_BIT_RATE)
            assert isinstance(voice, av.AudioStream)
            seen: Iterator[av.Packet[Any]] = (packet for packet in source.demux() if packet.size)
            heard = (each for frame in itertools.chain(recording.levelled(), [None]) for each in voice.encode(frame))
            for packet in heapq.merge(seen, heard, key=lambda packet: (packet.dts or 0) * (packet.time_base or 0)):
                if isinstance(packet.stream, av.VideoStream):
                    packet.stream = copy
                container.mux(packet)


def _draft_of(video: VideoFormat) -> OutputContainer:
    return av.open(str(video.partial), "w", format=video.suffix[1:], options=CODECS[video.suffix][2])


def _encode(pictures: Iterable[Pixels], video: VideoFormat, container: OutputContainer) -> None:
    """Encode pictures into a container, and close it."""
    codec, options, _ = CODECS[video.suffix]
    with container:
        stream = container.add_stream(codec, Fraction(video.fps).limit_denominator(1001), options)
        assert isinstance(stream, av.VideoStream)
        context = stream.codec_context
        context.width, context.height = video.size
        given, stored = ("rgba", "yuva420p") if video.style.transparent else ("rgb24", "yuv420p")
        context.pix_fmt = stored
        # Colours shift unless the conversion and the tags agree.
        context.colorspace = context.color_primaries = context.color_trc = BT709
        context.color_range = ColorRange.MPEG
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), given).reformat(
                format=stored, dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
            )
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())

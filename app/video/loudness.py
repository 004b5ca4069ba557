"""Brings a soundtrack to the loudness that video sites expect, with FFmpeg's meter (EBU R 128) and limiter."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import IO, Final, cast

import av
import numpy as np
from av.filter import Graph

from app.video.audio import RATE, Samples

TARGET: Final = -14.0  # LUFS
TOLERANCE: Final = 0.3
SILENCE: Final = -70.0  # What the meter reads when no block passes its gate.
CEILING: Final = -2.5  # dB true peak, which leaves a codec room to stay under -1.
# The peaks are pressed down by no more than this (dB), or a hard knock would sound like a soft one.
MOST_LIMITING: Final = 12.0
MOST_GAIN: Final = 40.0
ROUNDS: Final = 5
OVERSAMPLING: Final = 4  # So that the limiter sees the peaks between samples.
_BYTES_A_SECOND: Final = 2 * 4 * RATE


class Recording:
    """A whole soundtrack, kept in a file: its loudness is known only at its end, and memory must not grow."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._peak = file, 0.0

    def add(self, samples: Samples) -> None:
        self._file.write(samples.T.astype("f4").tobytes())
        self._peak = max(self._peak, float(abs(samples).max(initial=0)))

    def levelled(self) -> Iterator[av.AudioFrame]:
        """Return it at the target loudness, or as near as the limits allow."""
        if self._peak == 0:
            return self._frames()
        free = CEILING - 20 * float(np.log10(self._peak))  # The gain at which limiting begins.
        most = min(free + MOST_LIMITING, MOST_GAIN)
        gain = min(free, most)
        # The limiter takes back some of each gain, so it is found in rounds.
        for _ in range(ROUNDS):
            measured = loudness_of(self._amplified(gain))
            if measured <= SILENCE or abs(TARGET - measured) < TOLERANCE:
                break
            if (gain := min(gain + TARGET - measured, most)) == most:
                break
        return self._amplified(gain)

    def _amplified(self, gain: float) -> Iterator[av.AudioFrame]:
        return _filtered(
            self._frames(),
            ("volume", f"{gain:.3f}dB"),
            ("aresample", str(OVERSAMPLING * RATE)),
            ("alimiter", f"limit={10 ** (CEILING / 20):.4f}:attack=2:release=25:level=false:latency=true"),
            ("aresample", str(RATE)),
        )

    def _frames(self) -> Iterator[av.AudioFrame]:
        self._file.seek(0)
        for second, data in enumerate(iter(lambda: self._file.read(_BYTES_A_SECOND), b"")):
            frame = av.AudioFrame.from_ndarray(np.frombuffer(data, "f4")[None], "flt", "stereo")
            frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), second * RATE
            yield frame


def loudness_of(frames: Iterable[av.AudioFrame]) -> float:
    """Return the integrated loudness of some sound, in LUFS."""
    reading = SILENCE
    for frame in _filtered(frames, ("ebur128", "metadata=1")):
        reading = float(frame.metadata.get("lavfi.r128.I", reading))
    return reading


def _filtered(frames: Iterable[av.AudioFrame], *filters: tuple[str, str]) -> Iterator[av.AudioFrame]:
    graph = Graph()
    source = graph.add_abuffer(sample_rate=RATE, format="flt", layout="stereo", time_base=Fraction(1, RATE))
    chain = [graph.add(*each) for each in (*filters, ("aformat", "sample_fmts=flt:channel_layouts=stereo"))]
    graph.link_nodes(source, *chain, graph.add("abuffersink")).configure()
    for frame in itertools.chain(frames, [None]):
        graph.push(frame)
        with contextlib.suppress(BlockingIOError, EOFError):
            while True:
                yield cast(av.AudioFrame, graph.pull())

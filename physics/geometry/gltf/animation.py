"""The animations of a glTF: keyframes for the translation, rotation and scale (TRS) of its nodes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Final

import numpy as np

from physics.geometry.arrays import Floats, dots, unit
from physics.geometry.mesh_formats import Json

if TYPE_CHECKING:
    from physics.geometry.gltf.document import Gltf

_SAMPLE_RATE: Final = 60
IDENTITY_TRS: Final = {"translation": (0.0, 0.0, 0.0), "rotation": (0.0, 0.0, 0.0, 1.0), "scale": (1.0, 1.0, 1.0)}


@dataclass(frozen=True, eq=False)
class AnimationChannel:
    """The keyframes of one node's translation, rotation or scale."""

    times: Floats
    values: Floats  # By key: one value or, for a spline, the tangent in, the value and the tangent out.
    interpolation: str

    def at(self, times: Floats) -> Floats:
        """Interpolate the value at each time. Rotations are slerped, and the ends are held."""
        last = len(self.times) - 1
        # Key times are rounded to float32, so a sample that is meant to be on a key may fall just short of it.
        before = (np.searchsorted(self.times, times + 1e-6, "right") - 1).clip(0, last)
        after = np.minimum(before + 1, last)
        span = (self.times[after] - self.times[before])[:, None]
        t = ((times - self.times[before])[:, None] / np.where(span > 0, span, np.inf)).clip(0, 1)
        if self.interpolation == "CUBICSPLINE":
            (_, start, leaving), (arriving, end, _) = (self.values[keys].swapaxes(0, 1) for keys in (before, after))
            bow = span * t * (1 - t) * ((1 - t) * leaving - t * arriving)
            return np.asarray(start + t * t * (3 - 2 * t) * (end - start) + bow)
        start, end = self.values[before, 0], self.values[after, 0]
        if self.interpolation == "STEP":
            return np.asarray(start)
        if start.shape[1] == 3:
            return np.asarray(start + t * (end - start))
        cosine = dots(unit(start), unit(end))[:, None]
        angle = np.arccos(abs(cosine).clip(0, 1 - 1e-12))
        return unit(np.sin((1 - t) * angle) * start + np.sin(t * angle) * np.where(cosine < 0, -end, end))


@dataclass(frozen=True, eq=False)
class Animation:
    """A named set of channels that play together. Times are in seconds."""

    name: str
    start: float
    duration: float
    channels: Mapping[tuple[int, str], AnimationChannel]  # By node and by what it moves.

    def times(self, most: int) -> Floats:
        """Return even times from its start to its end: 60 a second, but in no more than `most` intervals."""
        count = min(max(math.ceil(self.duration * _SAMPLE_RATE - 1e-3), 1), most)
        return np.linspace(self.start, self.start + self.duration, count + 1)


def read_animations(gltf: "Gltf") -> tuple[Animation, ...]:
    """Read all of a file's animations, and give each a name of its own."""
    animations: list[Animation] = []
    for index, animation in enumerate(gltf.tree.get("animations", [])):
        name = str(animation.get("name") or f"animation {index}")
        while any(name == other.name for other in animations):
            name += f" {index}"
        animations.append(_read_animation(gltf, animation, name))
    return tuple(animations)


def _read_animation(gltf: "Gltf", animation: Json, name: str) -> Animation:
    channels = {}
    for channel in animation["channels"]:
        target, sampler = channel["target"], animation["samplers"][channel["sampler"]]
        if "node" in target and target["path"] in IDENTITY_TRS and len(times := gltf.array(sampler["input"])[:, 0]):
            interpolation = sampler.get("interpolation", "LINEAR")
            shape = len(times), 3 if interpolation == "CUBICSPLINE" else 1, len(IDENTITY_TRS[target["path"]])
            values = gltf.array(sampler["output"]).reshape(shape)
            channels[target["node"], target["path"]] = AnimationChannel(
                np.maximum.accumulate(times), values, interpolation
            )
    start = min((float(channel.times[0]) for channel in channels.values()), default=0.0)
    end = max((float(channel.times[-1]) for channel in channels.values()), default=0.0)
    return Animation(name, start, max(end - start, 1 / _SAMPLE_RATE), channels)

"""The nodes of a glTF, at rest and through its animations."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Final

import numpy as np

from physics.geometry.arrays import Floats, dots, unit
from physics.geometry.mesh_formats import FormatError
from physics.geometry.rotations import matrix_of

if TYPE_CHECKING:
    from physics.geometry.gltf.document import Gltf, Json

_SAMPLE_RATE: Final = 60
_STILL: Final = {"translation": (0.0, 0.0, 0.0), "rotation": (0.0, 0.0, 0.0, 1.0), "scale": (1.0, 1.0, 1.0)}


@dataclass(frozen=True, eq=False)
class AnimationChannel:
    times: Floats
    values: Floats  # By key: one value or, for a spline, the tangent in, the value and the tangent out.
    interpolation: str

    def at(self, times: Floats) -> Floats:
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
    name: str
    start: float
    duration: float
    tracks: Mapping[tuple[int, str], AnimationChannel]  # By node and by what it moves.

    def times(self, most: int) -> Floats:
        count = min(max(math.ceil(self.duration * _SAMPLE_RATE - 1e-3), 1), most)
        return np.linspace(self.start, self.start + self.duration, count + 1)


class Skeleton:
    def __init__(self, gltf: "Gltf") -> None:
        self._nodes: list[Json] = gltf.tree["nodes"]
        self.names = [str(node.get("name") or "") for node in self._nodes]
        self.parents = [-1] * len(self._nodes)
        for index, node in enumerate(self._nodes):
            for child in node.get("children", []):
                self.parents[child] = index
        self.rest = self.matrices(range(len(self._nodes)), None, np.zeros(1))[0]
        if not np.isfinite(self.rest).all():
            raise FormatError("some of its nodes' places are not numbers")
        animations: list[Animation] = []
        for index, animation in enumerate(gltf.tree.get("animations", [])):
            name = str(animation.get("name") or f"animation {index}")
            while any(name == other.name for other in animations):
                name += f" {index}"
            animations.append(_animation(gltf, animation, name))
        self.animations = tuple(animations)

    def lineage(self, node: int) -> list[int]:
        """The node, its parent, and so on up."""
        found = [node]
        while (node := self.parents[node]) >= 0:
            found.append(node)
            if len(found) > len(self.parents):
                raise FormatError("one of its nodes is its own parent")
        return found

    def matrices(self, nodes: Sequence[int], animation: Animation | None, times: Floats) -> Floats:
        """From each node's frame to the file's, by time and by node."""
        known = {-1: np.broadcast_to(np.eye(4), (len(times), 4, 4))}
        for node in nodes:
            for link in reversed(self.lineage(node)):
                if link not in known:
                    known[link] = known[self.parents[link]] @ self._local(link, animation, times)
        return np.stack([known[node] for node in nodes], axis=1)

    def _local(self, index: int, animation: Animation | None, times: Floats) -> Floats:
        node = self._nodes[index]
        tracks = {key: track for key in _STILL if animation and (track := animation.tracks.get((index, key)))}
        if "matrix" in node and not tracks:
            return np.array(node["matrix"], float).reshape(4, 4).T
        still = _parts_of(np.array(node["matrix"], float).reshape(4, 4).T) if "matrix" in node else _STILL | node
        shift, turn, scale = (
            tracks[key].at(times) if key in tracks else np.array([still[key]], float) for key in _STILL
        )
        matrices = np.tile(np.eye(4), (len(times), 1, 1))
        matrices[:, :3, :3], matrices[:, :3, 3] = matrix_of(unit(turn)) * scale[:, None], shift
        return matrices


def _parts_of(matrix: Floats) -> "Json":
    from scipy.spatial.transform import Rotation

    turn = nearest_turns(matrix[:3, :3])
    scale = np.diag(turn.T @ matrix[:3, :3])
    return {"translation": matrix[:3, 3], "rotation": Rotation.from_matrix(turn).as_quat(), "scale": scale}


def nearest_turns(matrices: Floats) -> Floats:
    """The rotation in each 3×3 matrix, without its stretch."""
    left, _, right = np.linalg.svd(matrices)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    return np.asarray(left @ right)


def _animation(gltf: "Gltf", animation: "Json", name: str) -> Animation:
    tracks = {}
    for channel in animation["channels"]:
        target, sampler = channel["target"], animation["samplers"][channel["sampler"]]
        if "node" in target and target["path"] in _STILL and len(times := gltf.array(sampler["input"])[:, 0]):
            interpolation = sampler.get("interpolation", "LINEAR")
            shape = len(times), 3 if interpolation == "CUBICSPLINE" else 1, len(_STILL[target["path"]])
            values = gltf.array(sampler["output"]).reshape(shape)
            tracks[target["node"], target["path"]] = AnimationChannel(
                np.maximum.accumulate(times), values, interpolation
            )
    start = min((float(track.times[0]) for track in tracks.values()), default=0.0)
    end = max((float(track.times[-1]) for track in tracks.values()), default=0.0)
    return Animation(name, start, max(end - start, 1 / _SAMPLE_RATE), tracks)

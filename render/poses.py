"""Where each body is at the moment drawn, and the texture that tells the shaders."""

from dataclasses import dataclass
from typing import Final

import moderngl
import numpy as np

from physics.frame import Floats, Frame
from physics.geometry.rotations import rotate
from render import looks
from render.options import DrawOptions
from render.programs import TEXTURE_UNITS

SLOTS_PER_ROW: Final = 256  # As in shaders/pose.glsl.


@dataclass(frozen=True, eq=False)
class Poses:
    """A row per slot."""

    time: float
    origins: Floats
    centers: Floats
    orientations: Floats
    rises: Floats


def blended(previous: Frame, current: Frame, blend: float) -> Poses:
    """The poses `blend` of the way from one frame to the next. What is new, or was moved by an edit, does not glide."""
    blend = min(max(blend, 0.0), 1.0)
    centers, orientations, rises = current.centers.copy(), current.orientations.copy(), current.rises.copy()
    shared = min(len(previous.generations), len(current.generations))
    if blend < 1 and previous is not current:
        same = np.flatnonzero(previous.generations[:shared] == current.generations[:shared])
        centers[same] += (1 - blend) * (previous.centers[same] - centers[same])
        rises[same] += (1 - blend) * (previous.rises[same] - rises[same])
        orientations[same] = _slerp(previous.orientations[same], orientations[same], blend)
    time = previous.time + blend * (current.time - previous.time)
    return Poses(time, centers - rotate(orientations, current.offsets), centers, orientations, rises)


def _slerp(a: Floats, b: Floats, share: float) -> Floats:
    cosines = np.einsum("ij,ij->i", a, b)[:, None]
    angles = np.maximum(np.arccos(np.minimum(abs(cosines), 1)), 1e-6)
    mixed = np.sin((1 - share) * angles) * a + np.copysign(np.sin(share * angles), cosines) * b
    return np.asarray(mixed / np.sin(angles))


def tints(frame: Frame, options: DrawOptions) -> Floats:
    """For each slot, a colour and how far it replaces the body's own."""
    colors = np.zeros((len(frame.movable), 4))
    if options.islands:
        colors[:, :3] = looks.island_colors(frame.islands)
    elif options.tint_frozen:
        frozen, awake = looks.linear([looks.srgb(looks.FROZEN), looks.srgb(looks.AWAKE)])
        colors[:, :3] = np.where(frame.frozen[:, None], frozen, awake)
    colors[:, 3] = frame.movable & (options.islands or options.tint_frozen)
    return colors


class PoseTexture:
    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._texture: moderngl.Texture | None = None

    def use(self, poses: Poses, colors: Floats, eye: Floats) -> None:
        count = len(poses.origins)
        height = count // SLOTS_PER_ROW + 1
        table = np.zeros((height * SLOTS_PER_ROW, 12), "f4")
        # The subtraction is in float64, so a scene far from the origin is as steady as one at it.
        table[:count] = np.column_stack([poses.origins - eye, poses.rises, poses.orientations, colors])
        if self._texture is None or self._texture.height != height:
            self.release()
            self._texture = self._ctx.texture((3 * SLOTS_PER_ROW, height), 4, dtype="f4")
            self._texture.filter = moderngl.NEAREST, moderngl.NEAREST
        self._texture.write(table)
        self._texture.use(TEXTURE_UNITS["poses"])

    def release(self) -> None:
        if self._texture is not None:
            self._texture.release()
            self._texture = None

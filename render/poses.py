"""Where each body is at the moment drawn, and the texture that tells the shaders."""

from dataclasses import dataclass
from typing import Final

import moderngl
import numpy as np
from numpy.typing import NDArray

from physics.frame import Frame
from physics.geometry.arrays import Floats, dots, unit
from physics.geometry.rotations import rotate
from render.colors import AWAKE, FROZEN, island_colors, linear, srgb
from render.geometry.layout import IDENTITY
from render.gpu.programs import TEXTURE_UNITS
from render.options import DrawOptions

SLOTS_PER_ROW: Final = 256  # As in shaders/pose.glsl.
# The cosine of half of a turn so small that a straight blend is within 1e-5 rad of a slerp.
SMALL_TURN: Final = 0.998


@dataclass(frozen=True, eq=False)
class Poses:
    """Where every node is at a moment between two frames. Arrays have a row per slot."""

    previous: Frame
    current: Frame
    blend: float  # From 0 at the previous frame to 1 at the current one.
    time: float
    origins: Floats
    centers: Floats
    orientations: Floats
    particles: dict[int, Floats]  # By slot, for nodes that are made of points: those points, in the world.

    def glides(self, slot: int) -> bool:
        """Return whether a node is to be blended. It is not if it is new, or was moved by an edit."""
        before = self.previous.generations
        return bool(self.blend < 1 and slot < len(before) and before[slot] == self.current.generations[slot])

    def set_particles(self, slot: int, points: Floats) -> None:
        """Place a node by its points in the world, which then give it bounds and a place for its label.

        Its origin becomes the middle of their bounds, and its axes those of the world.
        """
        if len(points):
            self.particles[slot] = points
            self.origins[slot], self.orientations[slot] = (points.min(axis=0) + points.max(axis=0)) / 2, IDENTITY

    def to_world(self, slot: int, points: Floats, eye: Floats | float = 0.0) -> Floats:
        """Turn points in a node's own frame to the world's axes, measured from `eye`."""
        return np.asarray(self.origins[slot] - eye + rotate(self.orientations[slot], points))


def blend_poses(previous: Frame, current: Frame, blend: float) -> Poses:
    """Return the rigid poses `blend` of the way from one frame to the next, before `Drawer.place` has added to them."""
    blend = min(max(blend, 0.0), 1.0)
    centers, orientations = current.centers, current.orientations.copy()
    if blend < 1 and previous is not current:
        shared = min(len(previous.generations), len(current.generations))
        moved = np.flatnonzero(previous.generations[:shared] != current.generations[:shared])

        def earlier(before: Floats, now: Floats) -> Floats:
            rows = np.concatenate([before[:shared], now[shared:]])
            rows[moved] = now[moved]
            return rows

        centers = centers + (1 - blend) * (earlier(previous.centers, centers) - centers)
        orientations = _slerp(earlier(previous.orientations, orientations), orientations, blend)
    time = previous.time + blend * (current.time - previous.time)
    origins = offset_by(centers, orientations, -current.offsets)
    return Poses(previous, current, blend, time, origins, centers, orientations, {})


def offset_by(points: Floats, orientations: Floats, offsets: Floats) -> Floats:
    """Return each point moved by an offset in its own frame. Offsets that are zero, as most are, cost nothing."""
    points, some = points.copy(), np.flatnonzero(dots(offsets, offsets))
    if len(some):
        points[some] += rotate(orientations[some], offsets[some])
    return points


def _slerp(a: Floats, b: Floats, share: float) -> Floats:
    """Interpolate unit quaternions along the shorter arc. For small turns, a normalised straight blend stands in."""
    mixed, cosines = a + share * (b - a), dots(a, b)
    if len(far := np.flatnonzero(cosines < SMALL_TURN)):
        angles = np.maximum(np.arccos(np.minimum(abs(cosines[far, None]), 1)), 1e-6)
        mixed[far] = (
            np.sin((1 - share) * angles) * a[far] + np.copysign(np.sin(share * angles), cosines[far, None]) * b[far]
        )
    return unit(mixed)


def tints(frame: Frame, owners: NDArray[np.int64], options: DrawOptions) -> Floats:
    """Return, for each slot: a linear colour, how far it replaces the body's own, and 1 if it is highlighted.

    A node is highlighted if it or its owner is selected.
    """
    colors = np.zeros((len(frame.movable), 5))
    if options.islands:
        colors[:, :3] = island_colors(frame.islands)
    elif options.tint_frozen:
        frozen, awake = linear([srgb(FROZEN), srgb(AWAKE)])
        colors[:, :3] = np.where(frame.frozen[:, None], frozen, awake)
    colors[:, 3] = frame.movable & (options.islands or options.tint_frozen)
    if selected := list(options.outlined):
        colors[: len(owners), 4] = np.isin(owners, selected) | np.isin(np.arange(len(owners)), selected)
    return colors


class PoseTexture:
    """Holds every slot's pose and tint, for shaders/pose.glsl."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._texture: moderngl.Texture | None = None

    def use(self, poses: Poses, colors: Floats, eye: Floats) -> None:
        """Upload the poses, measured from `eye`, with the `colors` that `tints` gave, and bind the texture."""
        count = len(poses.origins)
        height = count // SLOTS_PER_ROW + 1
        table = np.zeros((height * SLOTS_PER_ROW, 12), "f4")
        # The subtraction is in float64, so a scene far from the origin is as steady as one at it.
        for axis in range(3):
            table[:count, axis] = poses.origins[:, axis] - eye[axis]
        table[:count, 3], table[:count, 4:8], table[:count, 8:] = colors[:, 4], poses.orientations, colors[:, :4]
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

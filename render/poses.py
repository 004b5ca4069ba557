"""Where each body is at the moment drawn, and the texture that tells the shaders."""

from dataclasses import dataclass
from typing import Final

import moderngl
import numpy as np
from numpy.typing import ArrayLike, NDArray

from physics.frame import Frame
from physics.geometry.arrays import Floats, dots, unit
from physics.geometry.rotations import rotate
from physics.joints.view import JointView
from physics.model.bodies import Path
from physics.soft.view import SoftView
from physics.water.view import WaterView
from render.colors import AWAKE, FROZEN, island_colors, linear, srgb
from render.options import DrawOptions
from render.gpu.programs import TEXTURE_UNITS

SLOTS_PER_ROW: Final = 256  # As in shaders/pose.glsl.
IDENTITY: Final = (0.0, 0.0, 0.0, 1.0)
SMALL_TURN: Final = 0.998  # The cosine of half of it. A straight blend is then within 1e-5 rad of the even one.


@dataclass(frozen=True, eq=False)
class Poses:
    """Four arrays have a row per slot, then three have one per joint that holds. A joint's origin is its anchor."""

    time: float
    origins: Floats
    centers: Floats
    orientations: Floats
    rises: Floats
    anchors: Floats  # On a and on b, in the world.
    axes: Floats
    riding: NDArray[np.bool_]  # Path joints, whose anchors are both the one on a.
    particles: dict[int, Floats]  # Of each rope and cloth, by slot. Its origin is the middle of their bounds.


def blend_poses(previous: Frame, current: Frame, blend: float, paths: ArrayLike = ()) -> Poses:
    """The poses `blend` of the way from one frame to the next. What is new, or was moved by an edit, does not glide.

    `paths` are the slots of `path_slots`.
    """
    blend = min(max(blend, 0.0), 1.0)
    centers, orientations, rises = current.centers, current.orientations.copy(), current.view(WaterView).rises
    if blend < 1 and previous is not current:
        shared = min(len(previous.generations), len(current.generations))
        moved = np.flatnonzero(previous.generations[:shared] != current.generations[:shared])

        def earlier(before: Floats, now: Floats) -> Floats:
            rows = np.concatenate([before[:shared], now[shared:]])
            rows[moved] = now[moved]
            return rows

        centers = centers + (1 - blend) * (earlier(previous.centers, centers) - centers)
        rises = rises + (1 - blend) * (earlier(previous.view(WaterView).rises, rises) - rises)
        orientations = _slerp(earlier(previous.orientations, orientations), orientations, blend)
    time = previous.time + blend * (current.time - previous.time)
    origins, ties = offset_by(centers, orientations, -current.offsets), current.view(JointView)
    on_world = ties.ends[..., None] < 0
    turns = np.where(on_world, IDENTITY, orientations[ties.ends])
    anchors = np.where(on_world, 0, centers[ties.ends]) + rotate(turns, ties.anchors)
    riding = np.isin(ties.ends[:, 1], paths)
    anchors[riding, 1] = anchors[riding, 0]
    origins[ties.slots], orientations[ties.slots] = anchors[:, 0], IDENTITY
    particles = {slot: _particles(slot, previous, current, blend) for slot in current.view(SoftView).shapes}
    for slot, points in particles.items():
        origins[slot], orientations[slot] = (points.min(axis=0) + points.max(axis=0)) / 2, IDENTITY
    for slot, pin in current.view(SoftView).pins.items():
        origins[slot], orientations[slot] = particles[pin.soft][pin.particles].mean(axis=0), IDENTITY
    axes = unit(rotate(turns[:, 1], ties.axes))
    return Poses(time, origins, centers, orientations, rises, anchors, axes, riding, particles)


def _particles(slot: int, previous: Frame, current: Frame, blend: float) -> Floats:
    now, before = current.view(SoftView).shapes[slot], previous.view(SoftView).shapes.get(slot)
    if blend == 1 or before is None or previous.generations[slot] != current.generations[slot]:
        return now.particles
    # One that a tear has just made moves as the one that it was split from.
    sources = np.arange(len(now.particles))
    sources[len(before.particles) :] = now.origins[len(before.particles) :]
    return np.asarray(now.particles + (1 - blend) * (before.particles[sources] - now.particles[sources]))


def path_slots(frame: Frame) -> NDArray[np.int64]:
    return np.array([slot for slot, node in frame.nodes.items() if isinstance(node, Path)], int)


def offset_by(points: Floats, orientations: Floats, offsets: Floats) -> Floats:
    """Most offsets are zero, and are not worth turning."""
    points, some = points.copy(), np.flatnonzero(dots(offsets, offsets))
    if len(some):
        points[some] += rotate(orientations[some], offsets[some])
    return points


def _slerp(a: Floats, b: Floats, share: float) -> Floats:
    mixed, cosines = a + share * (b - a), dots(a, b)
    if len(far := np.flatnonzero(cosines < SMALL_TURN)):
        angles = np.maximum(np.arccos(np.minimum(abs(cosines[far, None]), 1)), 1e-6)
        mixed[far] = (
            np.sin((1 - share) * angles) * a[far] + np.copysign(np.sin(share * angles), cosines[far, None]) * b[far]
        )
    return unit(mixed)


def tints(frame: Frame, owners: NDArray[np.int64], options: DrawOptions) -> Floats:
    """For each slot, a colour, how far it replaces the body's own, and 1 if it is selected or a selected ragdoll's."""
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
    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._texture: moderngl.Texture | None = None

    def use(self, poses: Poses, colors: Floats, eye: Floats) -> None:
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

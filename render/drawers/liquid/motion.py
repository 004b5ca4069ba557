"""Where a liquid's particles are between two steps. No OpenGL."""

import dataclasses
from typing import Final

import numpy as np

from physics.frame import Frame
from physics.geometry.arrays import Floats, unit
from physics.geometry.rotations import matrix_of, rotate
from physics.liquid.view import Drops, LiquidView
from physics.model.liquid import TapField
from physics.model.water import Water
from physics.water.view import WaterView
from render.poses import Poses

AT_START: Final = 1e-3  # A blend under this is the earlier frame itself.


def drops_at(slot: int, poses: Poses) -> Drops:
    """Return a liquid's particles at the moment drawn. They cannot be paired between frames, so each is taken back."""
    now, before = poses.current.view(LiquidView).drops[slot], poses.previous.view(LiquidView).drops.get(slot)
    if before is None or before is now or not poses.glides(slot) or (now.is_frozen and before.is_frozen):
        return now
    if poses.blend < AT_START:
        return before
    offsets, travels = now.offsets - now.travels * np.float32(1 - poses.blend), now.travels
    for tap, spout in poses.current.view(LiquidView).taps.items():
        if spout.liquid == slot and spout.speed > 0 and isinstance(node := poses.current.nodes.get(tap), TapField):
            offsets, travels = _without_unborn(offsets, travels, now, node, tap, poses)
    # Those that a pool took within the step are in the earlier frame alone. Without them a stream would stop short.
    heights = heights_over_pools(poses.current, before)
    if (taken := (heights > 0) & (heights < -before.travels[:, 1])).any():
        late = before.offsets[taken] + before.travels[taken] * poses.blend + (before.origin - now.origin)
        offsets, travels = np.vstack([offsets, late], dtype="f4"), np.vstack([travels, before.travels[taken]])
    return dataclasses.replace(now, offsets=offsets, travels=travels)


def heights_over_pools(frame: Frame, drops: Drops) -> Floats:
    """Return how far each particle is over the level of a body of water. It is infinite beside or beneath all."""
    least, water = np.full(len(drops.offsets), np.inf), frame.view(WaterView)
    for slot in water.surfaces:
        if isinstance(pool := frame.nodes.get(slot), Water):
            middle = frame.centers[slot] + (0, water.rises[slot], 0) - drops.origin
            (x, y, z), (width, depth, length) = (
                ((drops.offsets - middle) @ matrix_of(frame.orientations[slot])).T,
                pool.size,
            )
            least = np.where((2 * abs(x) < width) & (2 * abs(z) < length) & (y > -depth), np.minimum(y, least), least)
    return least


def _without_unborn(
    offsets: np.ndarray, travels: np.ndarray, now: Drops, node: TapField, tap: int, poses: Poses
) -> tuple[np.ndarray, np.ndarray]:
    """Take the particles that a tap gave within the step back at its speed. Leave out those still in it."""
    frame, spout = poses.current, poses.current.view(LiquidView).taps[tap]
    mouth, way = np.array(node.position), unit(np.array(node.direction))
    if spout.carrier is not None:
        turn = frame.orientations[spout.carrier]
        mouth = frame.centers[spout.carrier] + rotate(turn, mouth - frame.offsets[spout.carrier])
        way = rotate(turn, way)
    step = spout.speed * (frame.time - poses.previous.time)
    ends = offsets + travels * (1 - poses.blend) - (mouth - now.origin)
    along = ends @ way
    aside = np.einsum("ij,ij->i", ends, ends) - along**2
    is_new = (along > 0) & (along < step) & (aside < (node.radius + now.spacing) ** 2) & (travels @ way > along / 2)
    back = step * (1 - poses.blend)
    offsets[is_new] = ends[is_new] - way * back + poses.origins[tap] - now.origin
    kept = ~is_new | (along > back)
    return offsets[kept], travels[kept]

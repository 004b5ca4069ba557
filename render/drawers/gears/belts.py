"""Belts, round wheels that are apart on parallel axes. One is crossed if its wheels turn opposite ways."""

import math
from collections.abc import Mapping
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats, dots, lengths
from physics.geometry.rotations import conjugate, product, quaternion_about, rotate
from physics.model.joints import PrismaticJoint
from render.drawer import Picture
from render.drawers.gears.shafts import PARALLEL, Shafts, spokes_of, wheels_on
from render.drawers.joints.bars import Slots, capsule_rows, square_to, with_flat_ends
from render.geometry.layout import HALF_SIZE, OFFSET, ROTATION, SCALE, Instances, instance_rows
from render.geometry.wireframes import UP

MOST_SKEW: Final = 0.2  # How far its wheels may be out of line, over the distance between them.
THICKNESS: Final = (0.04, 0.7)  # Half of it: as a share of the smaller wheel's radius, and in nominal pixels.
ARC_PIECES: Final = 20
MOST_CLEATS: Final = 32


class Belts:
    """The belts of some gears, whose `ratios` are given by their rows among the shafts."""

    def __init__(self, picture: Picture, shafts: Shafts, ratios: Mapping[int, float]) -> None:
        found = {row: _find_wheels(picture, shafts, row, ratio) for row, ratio in ratios.items()}
        fitted = {row: wheels for row, wheels in found.items() if wheels is not None}
        self._rows, self._ratios = np.array(list(fitted), int), np.array([ratios[row] for row in fitted])
        self._wheels = np.reshape(list(fitted.values()), (-1, 2, 4))

    def instances(self, picture: Picture, shafts: Shafts, colors: Floats) -> Instances:
        """Return the bands, the cleats that show them run, and a wheel for each body that has none."""
        cosines = dots(shafts.axes[self._rows, 0], shafts.axes[self._rows, 1])
        if not (shown := abs(cosines) > PARALLEL).any():
            return {}
        poses, belts = picture.poses, self._rows[shown]
        slots, axes = shafts.slots[belts], shafts.axes[belts, 0]
        radii, heights, widths, missing = np.moveaxis(self._wheels[shown], -1, 0)
        middles = shafts.anchors[belts] + axes[:, None] * heights[..., None] - poses.origins[slots, None]
        pixels = picture.view.pixel_sizes(poses.origins[slots] - picture.view.eye)
        thick = np.maximum(THICKNESS[0] * radii.min(axis=1), THICKNESS[1] * pixels)
        wide = np.minimum(0.7 * widths.min(axis=1), 0.6 * radii.min(axis=1))
        senses = np.column_stack([np.ones(len(belts)), np.sign(cosines * self._ratios)[shown]])
        loop = _Loop(middles, (radii + thick[:, None]) * senses, axes)

        knots = loop.points(loop.knots())
        band = loop.boxes(slots, knots[:, :-1], knots[:, 1:], thick, wide, colors)
        # A whole number of cleats fit round the first wheel, so they do not jump as its angle wraps.
        spoke = spokes_of(poses.orientations[shafts.bodies[belts, 0]], axes)
        run = loop.radii[:, 0] * np.arctan2(dots(spoke, loop.across), dots(spoke, loop.along))
        rim = math.tau * loop.radii[:, 0]
        pitches = rim / np.clip(np.floor(rim * MOST_CLEATS / loop.length), 1, 8)
        places = (run % pitches)[:, None] + pitches[:, None] * np.arange(MOST_CLEATS)
        fronts, backs = (loop.points(places + side * 1.5 * thick[:, None]) for side in (-1, 1))
        cleats = loop.boxes(slots, fronts, backs, 1.5 * thick, 1.06 * wide, 0.6 * colors + 0.4)

        tips, centers = (axes * 1.2 * wide[:, None]).repeat(2, axis=0), middles.reshape(-1, 3)
        wheels = capsule_rows(slots.repeat(2), centers - tips, centers + tips, radii.ravel(), 0.7 * colors + 0.2)
        return {
            "box": np.concatenate([band, cleats[(places < loop.length[:, None]).ravel()]]),
            "cylinder": with_flat_ends(wheels[missing.ravel() > 0]),
        }


def _find_wheels(picture: Picture, shafts: Shafts, row: int, ratio: float) -> Floats | None:
    """Return a belt's wheels: of the cylinders on its two shafts, the pair that best fits its ratio.

    Each is a radius, a place along the first axis, half a width, and 1 if it is made up as its body has no cylinder.
    """
    axis, anchors, ratio = shafts.axes[row, 0], shafts.anchors[row], abs(ratio)
    offset = float((anchors[1] - anchors[0]) @ axis)
    span = float(np.linalg.norm(anchors[1] - anchors[0] - offset * axis))
    if not ratio or span < 1e-9 or any(isinstance(picture.frame.nodes[j], PrismaticJoint) for j in shafts.joints[row]):
        return None

    def wheels(end: int) -> Floats:
        body = shafts.bodies[row, end]
        rows = wheels_on(picture, body, anchors[end], shafts.axes[row, end])
        heights = (picture.poses.to_world(body, rows[:, OFFSET]) - anchors[end]) @ shafts.axes[row, end]
        radii, widths, _ = rows[:, HALF_SIZE].T
        return np.column_stack([radii, heights * np.sign(shafts.axes[row, end] @ axis), widths, np.zeros(len(rows))])

    first, second = wheels(0), wheels(1)
    if not len(first) and not len(second):
        first = np.array([(0.3 * span * ratio / (1 + ratio), 0, 0.06 * span, 1)])
    if not len(first):
        first = second * (ratio, 1, 1, 0) + (0, offset, 0, 1)
    elif not len(second):
        second = first * (1 / ratio, 1, 1, 0) + (0, -offset, 0, 1)
    skews = abs(first[:, None, 1] - second[:, 1] - offset) / span
    misfits = abs(np.log(first[:, None, 0] / second[:, 0] / ratio)) + 3 * skews
    a, b = np.unravel_index(misfits.argmin(), misfits.shape)
    fits = skews[a, b] < MOST_SKEW and first[a, 0] + second[b, 0] < 1.001 * span
    return np.array([first[a], second[b]]) if fits else None


class _Loop:
    """The paths of belts, a row each. They run the way that a positive turn about `axes` goes.

    A crossed one's second radius is negative.
    """

    def __init__(self, middles: Floats, radii: Floats, axes: Floats) -> None:
        self.middles, self.radii, self.axes = middles, radii, axes
        self.along = square_to(axes, middles[:, 1] - middles[:, 0])
        self.across = np.cross(axes, self.along)
        spans = np.maximum(dots(middles[:, 1] - middles[:, 0], self.along), 1e-12)
        # The angle from `along` at which it meets the first wheel, and leaves the second.
        self._meets = np.arccos(np.clip((radii[:, 0] - radii[:, 1]) / spans, -0.999, 0.999))
        straight = spans * np.sin(self._meets)
        self._wraps = 2 * self._meets - math.tau * (radii[:, 1] < 0)  # The angle that it turns through on the second.
        # Round the first wheel, over to the second, round that, and back.
        self._legs = np.column_stack(
            [radii[:, 0] * (math.tau - 2 * self._meets), straight, radii[:, 1] * self._wraps, straight]
        )
        self._starts, self.length = self._legs.cumsum(axis=1) - self._legs, self._legs.sum(axis=1)

    def knots(self) -> Floats:
        """Return the distances along each belt between which it is drawn straight."""
        shares = np.linspace(0, 1, ARC_PIECES + 1)
        arcs = (self._starts[:, leg, None] + self._legs[:, leg, None] * shares for leg in (0, 2))
        return np.hstack([*arcs, self.length[:, None]])

    def points(self, distances: Floats) -> Floats:
        """Return the point at each of some distances along each belt."""
        shares = np.clip((distances[..., None] - self._starts[:, None]) / self._legs[:, None], 0, 1)
        meets = self._meets[:, None]
        angles = (meets + shares[..., 0] * (math.tau - 2 * meets) + shares[..., 2] * self._wraps[:, None])[..., None]
        spokes = np.cos(angles) * self.along[:, None] + np.sin(angles) * self.across[:, None]
        first, second = (self.middles[:, None, end] + self.radii[:, end, None, None] * spokes for end in (0, 1))
        return np.asarray(first + (shares[..., 1] - shares[..., 3])[..., None] * (second - first))

    def boxes(self, slots: Slots, starts: Floats, ends: Floats, thick: Floats, wide: Floats, colors: Floats) -> Floats:
        """Return a flat piece of belt from each start to its end."""
        count = starts.shape[1]
        slots, thick, wide = slots.repeat(count), thick.repeat(count), wide.repeat(count)
        starts, ends, axes = starts.reshape(-1, 3), ends.reshape(-1, 3), self.axes.repeat(count, axis=0)
        turns = capsule_rows(slots, starts, ends, thick, colors)[:, ROTATION]
        local = rotate(conjugate(turns), axes)
        flat = product(turns, quaternion_about(UP, np.arctan2(local[:, 0], local[:, 2])))
        rows = instance_rows(slots, (starts + ends) / 2, 1, colors[slots], flat)
        rows[:, SCALE] = np.column_stack([thick, lengths(ends - starts) / 2 + 0.3 * thick, wide])
        return rows

"""Teeth, on the cylinders and bars of geared bodies that meet, and would roll on each other at the gear's ratio."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats, dots, lengths, unit
from physics.geometry.rotations import conjugate, matrix_of, product, quaternion_about, quaternion_from_matrix, rotate
from physics.model.joints import PrismaticJoint
from render.drawer import Picture
from render.drawers.gears.shafts import Shafts, spokes_of, wheels_on
from render.drawers.joints.bars import Slots, square_to
from render.geometry.layout import COLOR, COLUMNS, HALF_SIZE, OFFSET, ROTATION, SCALE, SLOT, instance_rows
from render.poses import Poses

MOST_GAP: Final = 0.4  # Between two rims, over the smaller radius.
MOST_SLIP: Final = 0.3  # Between the speeds of two rims, over either.
FEWEST_TEETH: Final = range(12, 20)  # What the smallest wheel of a train may have.
MOST_TEETH: Final = 400  # On one wheel or bar.
# A tooth's size, over the pitch.
ROOT: Final = 0.15  # Within the rim.
HEIGHT: Final = 0.3  # The least, beyond the rim.
THICKNESS: Final = 0.21  # Half of it.
SHADE: Final = 0.72  # Of its wheel's colour.


@dataclass(eq=False)
class _Cog:
    """A wheel or a bar with teeth, in its body's frame. A bar's `axis` is the way that it slides."""

    body: int
    middle: Floats  # A bar's is on its toothed face.
    axis: Floats
    out: Floats  # Across a wheel, or out of a bar's face.
    radius: float  # A bar has 0.
    halves: tuple[float, float]  # Of its width, and of a bar's length.
    color: Floats
    slot: int  # Of a gear that it is drawn for.
    gap: float = 0.0  # The widest, to a cog that it meets.


@dataclass(frozen=True, eq=False)
class _Mesh:
    """Two cogs that meet. The second is the bar, if either is."""

    first: _Cog
    second: _Cog
    ratio: float


class Teeth:
    """The teeth of those gears that have any, whose `ratios` are given by their rows among the shafts.

    A train's first wheel carries its teeth round. Each other cog's are set between those of one that it meets.
    """

    def __init__(self, picture: Picture, shafts: Shafts, ratios: Mapping[int, float]) -> None:
        cogs: dict[tuple[object, ...], _Cog] = {}
        meshes: list[_Mesh] = []
        self.gears: set[int] = set()
        for row, ratio in ratios.items():
            if ratio and (found := min(_meetings(picture, shafts, row, ratio), key=lambda m: m[0], default=None)):
                _, gap, mesh = found
                pair = [cogs.setdefault(_identity(cog), cog) for cog in (mesh.first, mesh.second)]
                # Another joint may have given the cog the opposite axis.
                signs = [
                    np.sign(kept.axis @ cog.axis) for kept, cog in zip(pair, (mesh.first, mesh.second), strict=True)
                ]
                pair[0].gap, pair[1].gap = max(pair[0].gap, gap), max(pair[1].gap, gap)
                meshes.append(_Mesh(pair[0], pair[1], float(mesh.ratio * signs[0] * signs[1])))
                self.gears.add(row)
        self._lay_out([link for train in _trains(meshes) for link in _counted(train)])

    def _lay_out(self, links: list["_Link"]) -> None:
        """Make the tables: a row for each cog, and the cog and number of each tooth."""
        cogs = [link.cog for link in links]
        self._bodies, self._slots = (np.array([getattr(cog, key) for cog in cogs], int) for key in ("body", "slot"))
        self._middles = np.reshape([cog.middle for cog in cogs], (-1, 3))
        self._colors = np.reshape([SHADE * cog.color for cog in cogs], (-1, 3))
        self._halves = np.reshape([cog.halves for cog in cogs], (-1, 2))
        # Its X is `out`, and its Z its axis.
        frames = [np.column_stack([cog.out, np.cross(cog.axis, cog.out), cog.axis]) for cog in cogs]
        self._frames = np.reshape([quaternion_from_matrix(frame) for frame in frames], (-1, 4))
        self._radii, self._gaps = np.array([cog.radius for cog in cogs]), np.array([cog.gap for cog in cogs])
        self._pitches, self._senses = np.array([k.pitch for k in links]), np.array([k.sense for k in links])
        self._counts = np.array([link.count for link in links], int)
        self._parents = np.array([cogs.index(link.parent or link.cog) for link in links], int)
        depths = np.array([link.depth for link in links], int)
        self._levels = [np.flatnonzero(depths == depth) for depth in range(1, depths.max(initial=0) + 1)]
        self._cogs = np.arange(len(cogs)).repeat(self._counts)
        self._numbers = np.arange(len(self._cogs)) - (self._counts.cumsum() - self._counts)[self._cogs]

    def boxes(self, poses: Poses) -> Floats:
        """Return the teeth for one picture."""
        if not len(self._cogs):
            return np.empty((0, COLUMNS))
        turns = poses.orientations[self._bodies]
        middles, frames = poses.origins[self._bodies] + rotate(turns, self._middles), product(turns, self._frames)
        own, steps = self._cogs, self._phases(middles, frames)[self._cogs] % 1 + self._numbers
        pitches, radii, bars = self._pitches[own], self._radii[own], self._radii[own] == 0
        heights = np.maximum(0.92 * self._gaps[own], HEIGHT * pitches)
        along = np.where(bars, steps * pitches - self._halves[own, 1], 0)
        turns = product(
            frames[own], quaternion_about((0, 0, 1), np.where(bars, 0, math.tau * steps / self._counts[own]))
        )
        places = np.column_stack([radii + (heights - ROOT * pitches) / 2, np.zeros(len(own)), along])
        slots = self._slots[own]
        places = middles[own] - poses.origins[slots] + rotate(turns, places)
        rows = instance_rows(slots, places, 1, self._colors[own], turns)
        # They stand a little proud of the faces, so that they show where rims touch too.
        thick, wide = THICKNESS * pitches, self._halves[own, 0] + 0.03 * pitches
        rows[:, SCALE] = np.column_stack(
            [(heights + ROOT * pitches) / 2, np.where(bars, wide, thick), np.where(bars, thick, wide)]
        )
        return np.asarray(rows[~bars | (abs(along) < self._halves[own, 1] - thick)])

    def _phases(self, middles: Floats, frames: Floats) -> Floats:
        """Return where each cog's first tooth is, in pitches: round a wheel from its X, or along a bar from its end."""

        def places(cogs: Slots, others: Slots) -> Floats:
            """Return where each of some cogs meets another, in the same measure."""
            axes = matrix_of(frames[others])
            spans = np.where(self._radii[others, None] == 0, -axes[..., 0], middles[others] - middles[cogs])
            x, y, z = rotate(conjugate(frames[cogs]), spans).T
            on_bar = (z + self._halves[cogs, 1]) / self._pitches[cogs]
            on_wheel = np.arctan2(y, x) / math.tau * self._counts[cogs]
            return np.asarray(np.where(self._radii[cogs] == 0, on_bar, on_wheel))

        phases = np.zeros(len(middles))
        for level in self._levels:
            parents = self._parents[level]
            past = phases[parents] - places(parents, level)
            phases[level] = places(level, parents) + self._senses[level] * past + 0.5
        return phases


@dataclass(frozen=True, eq=False)
class _Link:
    """A cog, and how its teeth follow those of its parent."""

    cog: _Cog
    parent: _Cog | None
    depth: int
    sense: float  # 1 if the two go the same way about or along their axes, or else -1.
    count: int
    pitch: float


def _identity(cog: _Cog) -> tuple[object, ...]:
    return cog.body, cog.radius, *cog.middle.round(6).tolist()


def _trains(meshes: list[_Mesh]) -> Iterator[dict[_Cog, tuple[_Cog | None, float]]]:
    """Yield each set of cogs that meet, from one wheel outward: with its parent, and its travel over that one's."""
    met: dict[_Cog, list[tuple[_Cog, float]]] = {}
    for mesh in meshes:
        met.setdefault(mesh.first, []).append((mesh.second, mesh.ratio))
        met.setdefault(mesh.second, []).append((mesh.first, 1 / mesh.ratio))
    seen: set[_Cog] = set()
    for root in (mesh.first for mesh in meshes if mesh.first not in seen):
        train: dict[_Cog, tuple[_Cog | None, float]] = {root: (None, 1.0)}
        for cog in (waiting := [root]):
            for other, ratio in met[cog]:
                if other not in train:
                    train[other] = cog, ratio
                    waiting.append(other)
        seen |= train.keys()
        yield train


def _counted(train: Mapping[_Cog, tuple[_Cog | None, float]]) -> Iterator[_Link]:
    """Give a train's cogs the numbers of teeth that come nearest to its ratios."""
    travels: dict[_Cog | None, float] = {None: 1.0}  # Over the first wheel's.
    depths: dict[_Cog | None, int] = {None: -1}
    for cog, (parent, ratio) in train.items():
        travels[cog], depths[cog] = travels[parent] * abs(ratio), depths[parent] + 1
    turns = np.array([travels[cog] for cog in train if cog.radius])
    choices = np.outer(FEWEST_TEETH, turns.max() / turns)
    # The teeth that pass as the first wheel turns a radian.
    rate = FEWEST_TEETH[int(abs(choices - choices.round()).max(axis=1).round(6).argmin())] * turns.max() / math.tau
    for cog, (parent, ratio) in train.items():
        if cog.radius:
            count = min(round(math.tau * rate / travels[cog]), MOST_TEETH)
            pitch = math.tau * (cog.radius + cog.gap / 2) / count
        else:
            pitch = travels[cog] / rate
            count = min(math.ceil(2 * cog.halves[1] / pitch), MOST_TEETH)
        yield _Link(cog, parent, depths[cog], math.copysign(1, ratio), count, pitch)


def _meetings(picture: Picture, shafts: Shafts, row: int, ratio: float) -> Iterator[tuple[float, float, _Mesh]]:
    """Yield each pair of a gear's shapes that could mesh, after how ill it fits and the gap between the two."""
    slides = [isinstance(picture.frame.nodes[slot], PrismaticJoint) for slot in shafts.joints[row]]
    if all(slides):
        return
    ends, ratio = ((1, 0), 1 / ratio) if slides[0] else ((0, 1), ratio)
    poses, slot = picture.poses, int(shafts.slots[row])
    axis, other_axis = shafts.axes[row, list(ends)]
    wheels, others = (_wheels(picture, shafts, row, end) for end in ends)
    if any(slides):
        toward = unit(np.cross(other_axis, axis)) * np.sign(ratio)
        others = list(_bars(picture, int(shafts.bodies[row, ends[1]]), other_axis, -toward, slot)) * bool(toward.any())
    for wheel, other in itertools.product(wheels, others):
        span = poses.to_world(other.body, other.middle) - poses.to_world(wheel.body, wheel.middle)
        if any(slides):
            span, back = span - other_axis * (span @ other_axis), -toward
            speed = ratio * other_axis
        else:
            toward, back = square_to(np.array([axis, other_axis]), np.array([span, -span]))
            speed = ratio * other.radius * np.cross(other_axis, back)
        miss, smaller = span + other.radius * back - wheel.radius * toward, min(wheel.radius, other.radius or math.inf)
        aside = max(abs(miss @ axis) - wheel.halves[0] - other.halves[0], 0)
        apart = float(lengths(miss - axis * (miss @ axis)) + aside) / smaller
        slip = float(lengths(speed - wheel.radius * np.cross(axis, toward))) / wheel.radius
        if apart < MOST_GAP and slip < MOST_SLIP:
            yield apart + slip, max(float(dots(miss, toward)), 0.0), _Mesh(wheel, other, ratio)


def _wheels(picture: Picture, shafts: Shafts, row: int, end: int) -> list[_Cog]:
    body, axis = int(shafts.bodies[row, end]), shafts.axes[row, end]
    own = rotate(conjugate(picture.poses.orientations[body]), axis)
    spoke = spokes_of(np.array([0.0, 0, 0, 1]), own)
    return [
        _Cog(body, part[OFFSET], own, spoke, radius, (width, 0.0), part[COLOR], int(shafts.slots[row]))
        for part in wheels_on(picture, body, shafts.anchors[row, end], axis)
        for radius, width, _ in [part[HALF_SIZE].tolist()]
    ]


def _bars(picture: Picture, body: int, axis: Floats, out: Floats, slot: int) -> Iterator[_Cog]:
    """Yield each of a body's boxes and cylinders as a bar that slides along `axis`, with teeth towards `out`."""
    axis, out = rotate(conjugate(picture.poses.orientations[body]), np.array([axis, out]))
    parts = np.concatenate([picture.layout.group(kind) for kind in ("box", "slab", "cylinder")])
    for part in parts[parts[:, SLOT] == body]:
        high, wide, long = abs(np.array([out, np.cross(axis, out), axis]) @ matrix_of(part[ROTATION])) @ part[HALF_SIZE]
        yield _Cog(body, part[OFFSET] + high * out, axis, out, 0.0, (wide, long), part[COLOR], slot)

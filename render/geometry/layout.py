"""The table of what there is to draw: each node as parts, a row each, grouped by model.

A part is placed in its node's own frame, so nothing here changes as bodies move.
"""

import copy
import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final, Generic, Literal, TypeVar, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from physics.geometry.arrays import Floats
from physics.geometry.mesh_pieces import MeshPiece
from physics.geometry.rotations import matrix_of
from physics.model.bodies import Material
from physics.model.nodes import Node
from physics.model.per_node import Listing, PerNode, objects
from physics.ragdoll.figure import SkinPiece
from render.colors import linear

T = TypeVar("T")
# The built-in models. A slab is a dummy's box, which is ruled like the ground. Glass, a gate and an aura (a force
# field's ball) are see-through. A shadow is a box that only casts one. Bounds are not drawn, and only give extents.
Kind = Literal[
    "sphere",
    "capsule",
    "cylinder",
    "box",
    "slab",
    "coil",
    "plane",
    "glass",
    "gate",
    "aura",
    "shadow",
    "bounds",
]


@dataclass(frozen=True, slots=True)
class Merged:
    """A group of parts that are shaded alike, but have triangles of their own: hulls, pieces and fresh faces."""

    of: Kind | Literal["hull", "fresh"] | MeshPiece


Group = Kind | MeshPiece | SkinPiece | Merged

# The columns of a part's row. Those of `ROW_LAYOUT` go to shaders/part.glsl.
ROW_LAYOUT: Final = (
    "1f 3f 4f 3f 1f 3f 1f 3f",
    "slot",
    "offset",
    "rotation",
    "scale",
    "stretch",
    "color",
    "style",
    "pattern",
)
SLOT: Final = 0  # Of the node whose frame it is in.
OFFSET: Final = slice(1, 4)
ROTATION: Final = slice(4, 8)
SCALE: Final = slice(8, 11)
STRETCH: Final = 11  # Half of a capsule's straight part, or the radius of a coil's wire.
COLOR: Final = slice(12, 15)
STYLE: Final = 15  # 1 paints over a mesh's own colours, draws a slab's edges, or leaves a round shape unstriped.
PATTERN: Final = slice(16, 19)  # Of its material: a seed from 0 to 1, a size in metres, and the axis of the grain.
DRAWN: Final = slice(0, 19)  # The columns that are uploaded.
CENTER: Final = slice(19, 22)  # Of its bounds, in its own frame.
HALF_SIZE: Final = slice(22, 25)
RADIUS: Final = 25  # Of its bounding sphere. With 0, it does not count towards extents.
MATERIAL: Final = 26  # Among `MATERIALS`.
COLUMNS: Final = 27
MATERIALS: Final[tuple[Material | None, ...]] = (None, *get_args(Material))
ICE: Final = MATERIALS.index("ice")
STEEL: Final = MATERIALS.index("steel")
GLASS: Final = MATERIALS.index("glass")
IDENTITY: Final = (0.0, 0.0, 0.0, 1.0)
_stamps: Final = itertools.count(1)


def made_by_type(make: Callable[[Sequence[Node]], Iterable[T]], nodes: Sequence[Node]) -> list[T]:
    """Return a value for each spec. `make` is given all those of one type at once, and returns a value for each."""
    by_type, made = defaultdict[type, list[Node]](list), dict[int, T]()
    for node in nodes:
        by_type[type(node)].append(node)
    for specs in by_type.values():
        made.update(zip(map(id, specs), make(specs), strict=True))
    return [made[id(node)] for node in nodes]


class SpecCache(PerNode, Generic[T]):
    """Keeps a value for each spec, as `made_by_type` makes them. Specs never change, so only new ones cost anything."""

    def __init__(self, make: Callable[[Sequence[Node]], Iterable[T]]) -> None:
        super().__init__(make)

    def _derive_all(self, nodes: Sequence[Node]) -> list[T]:
        return made_by_type(self._derive, nodes)

    def by_slot(self, nodes: Mapping[int, Node]) -> dict[int, T]:
        """Return the value for each slot, and forget the specs that are not among these."""
        return dict(zip(nodes, self.of(Listing(nodes)).tolist(), strict=True))


@dataclass(frozen=True, slots=True)
class Part:
    """One model, placed and coloured in its node's frame."""

    group: Group
    row: bytes  # All but the slot, as float64: joining bytes is the quickest way to a table. Its colour is sRGB.
    # A merged part's vertices, one for each corner of its triangles; or a skin's skeleton, as in shaders/part.glsl.
    data: NDArray[np.floating] | None = None

    def copy_row(self) -> Floats:
        """Return its row with all of the columns, to be changed. `row[1:].tobytes()` makes it a part's again."""
        return np.append(0.0, np.frombuffer(self.row))


Parts = tuple[Part, ...]
Instances = Mapping[Kind, Floats]  # Rows of built-in models.


def instance_rows(
    slots: ArrayLike, offsets: Floats, sizes: ArrayLike, colors: ArrayLike, rotations: ArrayLike = IDENTITY
) -> Floats:
    """Return a row for each offset, for a plain model. The other arguments give one value for all, or one for each.

    Offsets and rotations are in the frame of the slot's node. Sizes are radii or half sides, and colours are linear.
    """
    rows = np.zeros((len(offsets), COLUMNS))
    rows[:, SLOT], rows[:, OFFSET], rows[:, ROTATION] = slots, offsets, rotations
    rows[:, SCALE], rows[:, COLOR], rows[:, STYLE] = np.reshape(sizes, (-1, 1)), colors, 1
    return rows


@dataclass(frozen=True, eq=False)
class Extents:
    """The bounding box and sphere of each node, in its own frame, a row per slot. Planes are left out."""

    middles: Floats
    halves: Floats
    radii: Floats  # About the middle.

    def around(self, particles: Mapping[int, Floats]) -> "Extents":
        """Return these extents with those of the bodies of particles, as they lie now."""
        if not particles:
            return self
        halves, radii = self.halves.copy(), self.radii.copy()
        for slot, points in particles.items():
            halves[slot] = np.ptp(points, axis=0) / 2
            radii[slot] = np.linalg.norm(halves[slot])
        return Extents(self.middles, halves, radii)


def resized(by_slot: NDArray[Any], count: int) -> NDArray[Any]:
    """Return a copy of a table that has a row per slot, cut to a number of slots or filled up with zeros."""
    table = np.zeros((count, *by_slot.shape[1:]), by_slot.dtype)
    table[: len(by_slot)] = by_slot[:count]
    return table


class Layout:
    """The parts of some nodes, as one table in the order of their slots, and by group. It never changes."""

    def __init__(self, parts: Mapping[int, Parts]) -> None:
        self.slot_count = max(parts, default=-1) + 1
        self.members: Mapping[int, Sequence[int]] = {}  # See `Drawer.members`.
        self.owners = np.arange(self.slot_count)  # For each slot, that of the node that it is a member of; or itself.
        self.markers = np.zeros(self.slot_count, bool)  # See `Drawer.is_marker`.
        # By slot. Where two layouts have the same stamp, they have the same parts.
        self.stamps = np.full(self.slot_count, next(_stamps))
        slots = sorted(parts)
        flat = [part for slot in slots for part in parts[slot]]
        self.slots = np.array(slots, int).repeat(np.array([len(parts[slot]) for slot in slots], int))  # Of each row.
        self.rows = np.empty((len(flat), COLUMNS))
        self.rows[:, SLOT] = self.slots
        self.rows[:, 1:] = np.frombuffer(b"".join([part.row for part in flat])).reshape(-1, COLUMNS - 1)
        self.rows[:, COLOR] = linear(self.rows[:, COLOR])
        self._data = objects([part.data for part in flat])
        self._numbers: dict[Group, int] = {}  # A code for each group that has any rows.
        self._codes = np.array([self._numbers.setdefault(part.group, len(self._numbers)) for part in flat], int)
        self.groups: dict[Group, Floats] = {}
        self.data: dict[Group, NDArray[np.object_]] = {}  # Of the merged groups and the skins: each row's `Part.data`.
        self._regroup(np.ones(len(self._numbers), bool))

    def revised(
        self, parts: Mapping[int, Parts], slot_count: int, members: Mapping[int, Sequence[int]], markers: Iterable[int]
    ) -> "Layout":
        """Return a layout in which some slots have other parts. Groups that have none of those are the same arrays."""
        patch, new, changed = Layout(parts), copy.copy(self), np.fromiter(parts, int, len(parts))
        new.slot_count, new.members = slot_count, members
        new.owners, new.markers = np.arange(slot_count), np.zeros(slot_count, bool)
        for slot, own in members.items():
            new.owners[list(own)] = slot
        new.markers[list(markers)] = True
        present = changed[changed < slot_count]

        def patched(ours: NDArray[Any], theirs: NDArray[Any]) -> NDArray[Any]:
            table = resized(ours, slot_count)
            table[present] = theirs[present]
            return table

        new.stamps = patched(self.stamps, patch.stamps)
        new.extents = Extents(*map(patched, vars(self.extents).values(), vars(patch.extents).values()))
        if parts:
            new._splice(patch, np.isin(self.slots, changed, kind="table"))
        return new

    def _splice(self, patch: "Layout", gone: NDArray[np.bool_]) -> None:
        """Take another layout's rows in place of some."""
        kept, numbers = np.flatnonzero(~gone), dict(self._numbers)
        places = self.slots[kept].searchsorted(patch.slots)
        sources, new = np.insert(kept, places, 0), places + np.arange(len(places))

        def spliced(ours: NDArray[Any], theirs: NDArray[Any]) -> NDArray[Any]:
            if not len(kept):
                return theirs
            table = ours.take(sources, axis=0)
            table[new] = theirs
            return table

        free = itertools.filterfalse(set(numbers.values()).__contains__, itertools.count())
        numbers |= {group: next(free) for group in patch._numbers if group not in numbers}
        codes = np.array([numbers[group] for group in patch._numbers], int)[patch._codes]
        touched = np.zeros(max(numbers.values(), default=0) + 1, bool)
        touched[self._codes[gone]] = touched[codes] = True
        self.slots, self.rows = spliced(self.slots, patch.slots), spliced(self.rows, patch.rows)
        self._data, self._codes = spliced(self._data, patch._data), spliced(self._codes, codes)
        self._numbers = numbers
        self._regroup(touched)

    def _regroup(self, touched: NDArray[np.bool_]) -> None:
        """Gather anew the rows of some groups, by code, and forget those that have none left."""
        chosen = np.flatnonzero(touched[self._codes])
        counts = np.bincount(self._codes[chosen], minlength=len(touched))
        runs = np.split(chosen[self._codes[chosen].argsort(kind="stable")], counts.cumsum()[:-1])
        groups, data = {}, dict[Group, NDArray[np.object_]]()
        for group, code in self._numbers.items():
            if counts[code] or not touched[code]:
                groups[group] = self.rows.take(runs[code], axis=0) if touched[code] else self.groups[group]
                if isinstance(group, Merged | SkinPiece):
                    data[group] = self._data[runs[code]] if touched[code] else self.data[group]
        self.groups, self.data = dict(sorted(groups.items(), key=lambda item: item[1][0, SLOT])), data
        self._numbers = {group: self._numbers[group] for group in groups}

    def kinds_of(self, rows: NDArray[np.int64]) -> NDArray[np.str_]:
        """Return the kind of model of some rows. All that is not built in is a "mesh", a hull too."""
        kinds = np.zeros(max(self._numbers.values(), default=0) + 1, "U8")
        kinds[list(self._numbers.values())] = [group if isinstance(group, str) else "mesh" for group in self._numbers]
        return np.asarray(kinds[self._codes[rows]])

    def group(self, kind: Kind) -> Floats:
        """Return the rows of one built-in model, which may be none."""
        return self.groups.get(kind, self.rows[:0])

    @functools.cached_property
    def extents(self) -> Extents:
        """The bounds of each node's parts."""
        rows = self.rows[self.rows[:, RADIUS] > 0]
        slots, turns = rows[:, SLOT].astype(int), matrix_of(rows[:, ROTATION])
        centers = rows[:, OFFSET] + np.einsum("nij,nj->ni", turns, rows[:, CENTER])
        reaches = np.minimum(np.einsum("nij,nj->ni", abs(turns), rows[:, HALF_SIZE]), rows[:, RADIUS, None])
        lows, highs = np.zeros((2, self.slot_count, 3))
        lows[slots], highs[slots] = np.inf, -np.inf
        for axis in range(3):  # `at` is many times quicker on one dimension.
            np.minimum.at(lows[:, axis], slots, centers[:, axis] - reaches[:, axis])
            np.maximum.at(highs[:, axis], slots, centers[:, axis] + reaches[:, axis])
        middles, radii = (lows + highs) / 2, np.zeros(self.slot_count)
        np.maximum.at(radii, slots, np.linalg.norm(centers - middles[slots], axis=1) + rows[:, RADIUS])
        return Extents(middles, (highs - lows) / 2, radii)

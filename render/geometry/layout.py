"""The table of what there is to draw: each node as parts, a row each, grouped by model.

A part is placed in its node's own frame, so nothing here changes as bodies move.
"""

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Final, Generic, Literal, TypeVar, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from physics.geometry.arrays import Floats
from physics.geometry.mesh_pieces import MeshPiece
from physics.geometry.rotations import matrix_of
from physics.model.bodies import Material
from physics.model.nodes import Node
from physics.model.per_node import changed_runs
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


class SpecCache(Generic[T]):
    """Keeps a value for each spec. Specs never change, so only new ones cost anything.

    `make` is given all the new specs of one type at once, and returns a value for each.
    """

    def __init__(self, make: Callable[[Sequence[Node]], Iterable[T]]) -> None:
        self._make = make
        self._nodes: list[Node] = []
        self._values: list[T] = []

    def of(self, nodes: Mapping[int, Node]) -> dict[int, T]:
        """Return the value for each slot, and forget the specs that are not among these."""
        listed, new = list(nodes.values()), defaultdict[type, list[Node]](list)
        gone, come = changed_runs(self._nodes, listed)
        kept = dict(zip(map(id, self._nodes[gone]), self._values[gone], strict=True))
        for node in listed[come]:
            if id(node) not in kept:
                new[type(node)].append(node)
        for specs in new.values():
            kept.update(zip(map(id, specs), self._make(specs), strict=True))
        self._nodes, self._values[gone] = listed, [kept[id(node)] for node in listed[come]]
        return dict(zip(nodes, self._values, strict=True))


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


class Layout:
    """The parts of some nodes, as one table and by group. See also `Drawer.members` and `Drawer.is_marker`."""

    def __init__(
        self,
        parts: Mapping[int, Parts],
        members: Mapping[int, Sequence[int]] | None = None,
        markers: Sequence[int] = (),
    ) -> None:
        self.slot_count = max(parts, default=-1) + 1
        self.members = members or {}
        self.owners = np.arange(self.slot_count)  # For each slot, that of the node that it is a member of; or itself.
        for slot, own in self.members.items():
            self.owners[list(own)] = slot
        self.markers = np.zeros(self.slot_count, bool)
        self.markers[list(markers)] = True
        flat = list(itertools.chain.from_iterable(parts.values()))
        self.rows = np.empty((len(flat), COLUMNS))
        self.rows[:, SLOT] = np.fromiter(parts, int).repeat(np.fromiter(map(len, parts.values()), int))
        self.rows[:, 1:] = np.frombuffer(b"".join([part.row for part in flat])).reshape(-1, COLUMNS - 1)
        self.rows[:, COLOR] = linear(self.rows[:, COLOR])
        groups = [part.group for part in flat]
        numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
        codes = np.fromiter(map(numbers.__getitem__, groups), int, len(flat))
        runs = np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum()[:-1])
        indices = dict(zip(numbers, runs, strict=False))
        self.groups: dict[Group, Floats] = {group: self.rows[rows] for group, rows in indices.items()}
        # A hull is a mesh too.
        self.kinds = np.array([group if isinstance(group, str) else "mesh" for group in numbers], "U8")[codes]
        self.data: dict[Group, list[NDArray[np.floating]]] = {
            group: [data for row in rows.tolist() if (data := flat[row].data) is not None]
            for group, rows in indices.items()
            if isinstance(group, Merged | SkinPiece)
        }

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

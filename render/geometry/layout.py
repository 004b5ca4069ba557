"""What there is to draw: each node as parts, grouped by model. No OpenGL, and nothing that changes as bodies move."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Final, Generic, Literal, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray

from physics.geometry.arrays import Floats
from physics.geometry.mesh_pieces import MeshPiece
from physics.geometry.rotations import matrix_of
from physics.model.bodies import Material
from physics.model.nodes import Node
from physics.ragdoll.figure import Figure, SkinPiece
from render.colors import linear

T = TypeVar("T")
# A slab is a dummy's box, which is ruled like the ground. An aura is a force field. A shade only casts a shadow,
# and what is unseen has only its bounds.
Kind = Literal[
    "sphere",
    "capsule",
    "cylinder",
    "box",
    "slab",
    "coil",
    "plane",
    "liquid",
    "glass",
    "gate",
    "aura",
    "shade",
    "unseen",
]


@dataclass(frozen=True, slots=True)
class Merged:
    """Parts that are shaded alike but have triangles of their own: hulls, pieces, and the pieces' fresh faces."""

    of: Kind | Literal["hull", "fresh"] | MeshPiece


Group = Kind | MeshPiece | SkinPiece | Merged
Figures = Mapping[int, tuple[Figure, tuple[int, ...]]]

# The columns of a part's row. Those of `ROW_LAYOUT` go to shaders/part.glsl.
ROW_LAYOUT: Final = (
    "1f 3f 4f 3f 1f 3f 1f 3f",
    "slot",
    "offset",
    "turn",
    "scale",
    "stretch",
    "color",
    "style",
    "pattern",
)
SLOT: Final = 0
OFFSET: Final = slice(1, 4)
ROTATION: Final = slice(4, 8)
SCALE: Final = slice(8, 11)
STRETCH: Final = 11
COLOR: Final = slice(12, 15)
STYLE: Final = 15
PATTERN: Final = slice(16, 19)  # Of its material: a seed from 0 to 1, a size in metres, and the axis of the grain.
DRAWN: Final = slice(0, 19)
CENTER: Final = slice(19, 22)  # Of its bounds, in its own frame.
HALF_SIZE: Final = slice(22, 25)
RADIUS: Final = 25
MATERIAL: Final = 26  # Among `MATERIALS`.
COLUMNS: Final = 27
MATERIALS: Final[tuple[Material | None, ...]] = (None, *get_args(Material))
ICE: Final = MATERIALS.index("ice")
GLASS: Final = MATERIALS.index("glass")


class SpecCache(Generic[T]):
    """Keeps what `make` gives for each node. Specs never change, so only new ones cost anything."""

    def __init__(self, make: Callable[[Node], T]) -> None:
        self._make = make
        self._kept: dict[int, tuple[Node, T]] = {}

    def new_among(self, nodes: Mapping[int, Node]) -> list[Node]:
        return [node for node in nodes.values() if id(node) not in self._kept]

    def keep(self, nodes: Iterable[Node], values: Iterable[T]) -> None:
        """For values that are quicker to make together."""
        self._kept |= {id(node): (node, value) for node, value in zip(nodes, values, strict=True)}

    def of(self, nodes: Mapping[int, Node]) -> dict[int, T]:
        """The value for each slot. Nodes that are not among these are forgotten."""
        kept = self._kept
        self._kept = {id(node): kept.get(id(node)) or (node, self._make(node)) for node in nodes.values()}
        return {slot: self._kept[id(node)][1] for slot, node in nodes.items()}


@dataclass(frozen=True, slots=True)
class Part:
    group: Group
    row: bytes  # All but the slot, as float64: joining bytes is the quickest way to a table.
    corners: NDArray[np.floating] | None = None  # If it is merged: a vertex for each corner of its triangles.


@dataclass(frozen=True, eq=False)
class Extents:
    """Bounds in each node's own frame, a row per slot. Planes count for nothing."""

    middles: Floats
    halves: Floats
    radii: Floats  # About the middle.

    def around(self, particles: Mapping[int, Floats]) -> "Extents":
        """With those of ropes and cloth, as they lie now."""
        if not particles:
            return self
        halves, radii = self.halves.copy(), self.radii.copy()
        for slot, points in particles.items():
            halves[slot] = np.ptp(points, axis=0) / 2
            radii[slot] = np.linalg.norm(halves[slot])
        return Extents(self.middles, halves, radii)


class Layout:
    def __init__(self, parts: Mapping[int, tuple[Part, ...]], figures: Figures | None = None) -> None:
        self.slot_count = max(parts, default=-1) + 1
        self.figures = figures or {}
        self.owners = np.arange(self.slot_count)  # For each slot, its ragdoll's; or its own, if it is no bone.
        for slot, (_, bones) in self.figures.items():
            self.owners[list(bones)] = slot
        flat = [part for own in parts.values() for part in own]
        self.rows = np.empty((len(flat), COLUMNS))
        self.rows[:, SLOT] = np.repeat(list(parts), np.array([len(own) for own in parts.values()], int))
        self.rows[:, 1:] = np.frombuffer(b"".join([part.row for part in flat])).reshape(-1, COLUMNS - 1)
        self.rows[:, COLOR] = linear(self.rows[:, COLOR])
        members = defaultdict(list)
        for index, part in enumerate(flat):
            members[part.group].append(index)
        self.groups: dict[Group, Floats] = {group: self.rows[rows] for group, rows in members.items()}
        self.kinds = np.empty(len(flat), "U8")
        for group, rows in members.items():
            self.kinds[rows] = group if isinstance(group, str) else "mesh"  # Hulls too.
        self.corners = {
            group: [corners for row in rows if (corners := flat[row].corners) is not None]
            for group, rows in members.items()
            if isinstance(group, Merged)
        }

    @classmethod
    def of_rows(cls, groups: dict[Group, Floats]) -> "Layout":
        """Only to be drawn: it has no extents."""
        layout = cls({})
        layout.groups = groups
        return layout

    def group(self, kind: Kind) -> Floats:
        return self.groups.get(kind, self.rows[:0])

    @functools.cached_property
    def extents(self) -> Extents:
        rows = self.rows[self.rows[:, RADIUS] > 0]
        slots, turns = rows[:, SLOT].astype(int), matrix_of(rows[:, ROTATION])
        centers = rows[:, OFFSET] + np.einsum("nij,nj->ni", turns, rows[:, CENTER])
        reaches = np.minimum(np.einsum("nij,nj->ni", abs(turns), rows[:, HALF_SIZE]), rows[:, RADIUS, None])
        lows, highs = np.zeros((2, self.slot_count, 3))
        lows[slots], highs[slots] = np.inf, -np.inf
        np.minimum.at(lows, slots, centers - reaches)
        np.maximum.at(highs, slots, centers + reaches)
        middles, radii = (lows + highs) / 2, np.zeros(self.slot_count)
        np.maximum.at(radii, slots, np.linalg.norm(centers - middles[slots], axis=1) + rows[:, RADIUS])
        return Extents(middles, (highs - lows) / 2, radii)

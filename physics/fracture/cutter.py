"""Runs the carving kernel, and hands over what it made."""

import functools
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from physics.fracture.scratch import NOTHING, CuttingScratch
from physics.fracture.source_geometry import SourceGeometry, set_spans, tetrahedra_of
from physics.fracture.voronoi_cut import carve
from physics.geometry.arrays import Flags, Floats, Integers, lengths
from physics.jit.plan import Plan
from physics.jit.store import Store
from physics.model.fracture import Piece

# In shares of the body's size.
TOLERANCE: Final = 1e-8
SEAM: Final = 1e-5
WELD: Final = 0.004  # Convex parts of a mesh leave hairline gaps.
THINNEST_CHUNK: Final = 1e-5  # What is thinner has mass, but nothing to collide with.
# The workshop starts with room for a hundred pieces: a table that fills has the whole carving start again.
_ROOM: Final = {"chunks": 256, "lumps": 256, "vertices": 8192, "sides": 4096, "corners": 16384, "planes": 4096}
_ROOM_FOR_TILES: Final = 8192
_POLYHEDRA: Final = 4  # The solids that are being cut at one time.


@dataclass(frozen=True, eq=False)
class Carving:
    """Pieces, in the frame of the body's shapes. The `lump` of a chunk or a tile is the index of its piece."""

    cells: Integers  # Each piece's.
    volumes: Floats
    masses: Floats
    centers: Floats
    inertias: Floats
    reaches: Floats
    planes: Floats  # Rows of a normal and a level,
    plane_spans: Integers  # and the first and last of each piece's.
    chunks: Any  # In order of piece.
    tiles: Any  # Likewise.
    vertices: Floats  # What the chunks' spans point into.
    sides: Any
    corners: Integers

    @functools.cached_property
    def solid_chunks(self) -> Any:
        is_solid = self.chunks["inner_radius"] > 0
        return self.chunks if is_solid.all() else self.chunks[is_solid]

    @property
    def first_rows(self) -> tuple[int, int, int]:
        """Those of `vertices`, `sides` and `corners` that pieces use. The earlier ones are the stock's."""
        side = int(self.chunks["sides"]["first"].min())
        vertex = min(int(self.chunks["vertices"]["first"].min()), int(self.tiles["corners"].min()))
        return vertex, side, int(self.sides["corners"]["first"][side])

    def tetrahedra(self) -> Floats:
        return tetrahedra_of(self.chunks, self.vertices, self.sides, self.corners)

    def only(self, chosen: Integers) -> "Carving":
        """These pieces, in this order."""
        numbers = np.full(len(self.cells), NOTHING)
        numbers[chosen] = range(len(chosen))
        return Carving(
            self.cells[chosen],
            self.volumes[chosen],
            self.masses[chosen],
            self.centers[chosen],
            self.inertias[chosen],
            self.reaches[chosen],
            self.planes,
            self.plane_spans[chosen],
            _renumbered(self.chunks, numbers),
            _renumbered(self.tiles, numbers),
            self.vertices,
            self.sides,
            self.corners,
        )


def _taken(rows: Any, indices: Integers) -> Any:
    """As whole rows of bytes: NumPy would copy records field by field."""
    return rows.view((np.void, rows.itemsize)).take(indices).view(rows.dtype)


def _renumbered(rows: Any, numbers: Integers) -> Any:
    pieces = np.append(numbers, NOTHING)[rows["lump"]]
    order = np.argsort(pieces, kind="stable")[np.count_nonzero(pieces == NOTHING) :]
    rows = _taken(rows, order)
    rows["lump"] = pieces[order]
    return rows


class Cutter(threading.local):
    """Each thread has a workshop of its own."""

    def __init__(self) -> None:
        self._shop = Store(CuttingScratch)
        for table, count in (_ROOM | {"tiles": _ROOM_FOR_TILES}).items():
            self._shop.resize(table, count)
        self._carve = Plan(self._shop, carve)

    def around(
        self, source: SourceGeometry, seeds: Floats, within: Floats, wanted: Flags, least_volume: float
    ) -> Carving:
        """By the cells of some seeds, within some planes. Lumps with none of the `wanted` parts are left out."""
        cells = self._load(source, len(seeds), within, least_volume)
        cells["seed"], cells["given"]["last"], self._shop["chunks"]["wanted"][1:] = seeds, len(within), wanted
        squares = sum((axis[:, None] - axis) ** 2 for axis in seeds.T)
        self._fill("neighbors", np.argsort(squares, axis=1).ravel())
        return self._run(source)

    def as_given(self, source: SourceGeometry, pieces: Sequence[Piece], least_volume: float) -> tuple[Carving, Flags]:
        """The pieces that exist, and which those are."""
        planes = np.array([plane for piece in pieces for plane in piece.planes]).reshape(-1, 4)
        cells = self._load(source, len(pieces), planes / lengths(planes[:, :3])[:, None], least_volume)
        set_spans(cells["given"], [len(piece.planes) for piece in pieces])
        self._shop["chunks"]["wanted"] = True
        carving = self._run(source)
        misses = lengths(carving.centers - np.array([piece.origin for piece in pieces])[carving.cells])
        order = np.lexsort((misses, carving.cells))
        found, firsts = np.unique(carving.cells[order], return_index=True)
        return carving.only(order[firsts]), np.isin(np.arange(len(pieces)), found)

    def _fill(self, table: str, rows: Any) -> None:
        self._shop.resize(table, len(rows))
        self._shop[table].view(np.uint8)[:] = np.ascontiguousarray(rows, self._shop[table].dtype).view(np.uint8)

    def _load(self, source: SourceGeometry, cell_count: int, planes: Floats, least_volume: float) -> Any:
        shop = self._shop
        for table, rows in source.tables.items():
            self._fill(table, rows)
        shop["tolerance"], shop["weld"], shop["least_volume"] = (
            TOLERANCE * source.size,
            WELD * source.size,
            least_volume,
        )
        shop["seam"] = SEAM * source.size
        shop["part_count"], shop["given_count"], shop["is_convex"] = len(shop["chunks"]), len(planes), source.is_convex
        for table, count in (("polyhedra", _POLYHEDRA), ("neighbors", 0), ("planes", len(planes))):
            shop.resize(table, count)
        shop["planes"]["normal"], shop["planes"]["level"] = planes[:, :3], planes[:, 3]
        return shop.reset("cells", cell_count)

    def _run(self, source: SourceGeometry) -> Carving:
        self._carve()
        shop = self._shop
        lumps, chunks = shop["lumps"], shop["chunks"][len(source.parts) + 1 :]
        chunks["inner_radius"][chunks["inner_radius"] < THINNEST_CHUNK * source.size] = 0.0
        is_piece = (lumps["parent"] == np.arange(len(lumps))) & (lumps["mass"] > 0)
        is_piece &= np.bincount(chunks["lump"] + 1, chunks["inner_radius"], len(lumps) + 1)[1:] > 0
        numbers = np.where(is_piece, is_piece.cumsum() - 1, NOTHING)
        lumps = _taken(lumps, np.flatnonzero(is_piece))
        shifts, spans = lumps["moment"] / lumps["mass"][:, None], shop["cells"]["planes"][lumps["cell"]]
        spreads = lumps["spread"][:, [[0, 5, 4], [5, 1, 3], [4, 3, 2]]] - shifts[:, None] * lumps["moment"][..., None]
        return Carving(
            lumps["cell"],
            lumps["volume"],
            lumps["mass"],
            lumps["apex"] + shifts,
            np.trace(spreads, axis1=1, axis2=2)[:, None, None] * np.eye(3) - spreads,
            np.sqrt(lumps["reach"]) + lengths(shifts),
            np.column_stack([shop["planes"]["normal"], shop["planes"]["level"]]),
            np.column_stack([spans["first"], spans["last"]]),
            _renumbered(chunks, numbers),
            _renumbered(shop["tiles"], numbers),
            shop["vertices"].copy(),
            np.frombuffer(shop["sides"].tobytes(), shop["sides"].dtype),
            shop["corners"].copy(),
        )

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
INSET: Final = 1e-5
WELD: Final = 0.004  # Convex parts of a mesh leave hairline gaps.
THINNEST_CHUNK: Final = 1e-5  # What is thinner has mass, but nothing to collide with.
# The tables start with room for a hundred pieces: a table that fills has the whole carving start again.
_ROOM: Final = {"chunks": 256, "fragments": 256, "vertices": 8192, "sides": 4096, "corners": 16384, "planes": 4096}
_ROOM_FOR_TRIANGLES: Final = 8192
_POLYHEDRA: Final = 4  # The solids that are being cut at one time.


@dataclass(frozen=True, eq=False)
class Carving:
    """Pieces, in the frame of the body's shapes. The `fragment` of a chunk or a triangle is the index of its piece."""

    cells: Integers  # Each piece's.
    volumes: Floats
    masses: Floats
    centers: Floats
    inertias: Floats
    reaches: Floats
    planes: Floats  # Rows of a normal and a level,
    plane_spans: Integers  # and the first and last of each piece's.
    chunks: Any  # In order of piece.
    triangles: Any  # Likewise.
    vertices: Floats  # What the chunks' spans point into.
    sides: Any
    corners: Integers

    @functools.cached_property
    def solid_chunks(self) -> Any:
        """The chunks that are thick enough to collide with."""
        is_solid = self.chunks["inner_radius"] > 0
        return self.chunks if is_solid.all() else self.chunks[is_solid]

    @property
    def first_rows(self) -> tuple[int, int, int]:
        """The first rows of `vertices`, `sides` and `corners` that pieces use. The earlier are the source's."""
        side = int(self.chunks["sides"]["first"].min())
        vertex = min(int(self.chunks["vertices"]["first"].min()), int(self.triangles["corners"].min()))
        return vertex, side, int(self.sides["corners"]["first"][side])

    def tetrahedra(self) -> Floats:
        """Return tetrahedra that fill the pieces: (n, 4, 3)."""
        return tetrahedra_of(self.chunks, self.vertices, self.sides, self.corners)

    def only(self, chosen: Integers) -> "Carving":
        """Return only these pieces, in this order."""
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
            _renumbered(self.triangles, numbers),
            self.vertices,
            self.sides,
            self.corners,
        )


def _taken(rows: Any, indices: Integers) -> Any:
    """Return a copy of some rows, taken as bytes: NumPy would copy records field by field."""
    return rows.view((np.void, rows.itemsize)).take(indices).view(rows.dtype)


def _renumbered(rows: Any, numbers: Integers) -> Any:
    pieces = np.append(numbers, NOTHING)[rows["fragment"]]
    order = np.argsort(pieces, kind="stable")[np.count_nonzero(pieces == NOTHING) :]
    rows = _taken(rows, order)
    rows["fragment"] = pieces[order]
    return rows


class Cutter(threading.local):
    """Runs the carving kernel, with scratch tables of its own for each thread."""

    def __init__(self) -> None:
        self._work = Store(CuttingScratch)
        for table, count in (_ROOM | {"triangles": _ROOM_FOR_TRIANGLES}).items():
            self._work.resize(table, count)
        self._carve = Plan(self._work, carve)

    def around(
        self, source: SourceGeometry, seeds: Floats, within: Floats, wanted: Flags, least_volume: float
    ) -> Carving:
        """Carve by the Voronoi cells of seeds, within some planes. Fragments with no `wanted` part are left out."""
        cells = self._load(source, len(seeds), within, least_volume)
        cells["seed"], cells["given"]["last"], self._work["chunks"]["wanted"][1:] = seeds, len(within), wanted
        squares = sum((axis[:, None] - axis) ** 2 for axis in seeds.T)
        self._fill("neighbors", np.argsort(squares, axis=1).ravel())
        return self._run(source)

    def as_given(self, source: SourceGeometry, pieces: Sequence[Piece], least_volume: float) -> tuple[Carving, Flags]:
        """Carve pieces by their own planes. Return those that exist, and which those are."""
        planes = np.array([plane for piece in pieces for plane in piece.planes]).reshape(-1, 4)
        cells = self._load(source, len(pieces), planes / lengths(planes[:, :3])[:, None], least_volume)
        set_spans(cells["given"], [len(piece.planes) for piece in pieces])
        self._work["chunks"]["wanted"] = True
        carving = self._run(source)
        misses = lengths(carving.centers - np.array([piece.origin for piece in pieces])[carving.cells])
        order = np.lexsort((misses, carving.cells))
        found, firsts = np.unique(carving.cells[order], return_index=True)
        return carving.only(order[firsts]), np.isin(np.arange(len(pieces)), found)

    def _fill(self, table: str, rows: Any) -> None:
        self._work.resize(table, len(rows))
        self._work[table].view(np.uint8)[:] = np.ascontiguousarray(rows, self._work[table].dtype).view(np.uint8)

    def _load(self, source: SourceGeometry, cell_count: int, planes: Floats, least_volume: float) -> Any:
        work = self._work
        for table, rows in source.tables.items():
            self._fill(table, rows)
        work["tolerance"] = TOLERANCE * source.size
        work["weld"] = WELD * source.size
        work["least_volume"] = least_volume
        work["inset"] = INSET * source.size
        work["part_count"], work["given_count"], work["is_convex"] = len(work["chunks"]), len(planes), source.is_convex
        for table, count in (("polyhedra", _POLYHEDRA), ("neighbors", 0), ("planes", len(planes))):
            work.resize(table, count)
        work["planes"]["normal"], work["planes"]["level"] = planes[:, :3], planes[:, 3]
        return work.reset("cells", cell_count)

    def _run(self, source: SourceGeometry) -> Carving:
        self._carve()
        work = self._work
        fragments, chunks = work["fragments"], work["chunks"][len(source.parts) + 1 :]
        chunks["inner_radius"][chunks["inner_radius"] < THINNEST_CHUNK * source.size] = 0.0
        is_piece = (fragments["parent"] == np.arange(len(fragments))) & (fragments["mass"] > 0)
        is_piece &= np.bincount(chunks["fragment"] + 1, chunks["inner_radius"], len(fragments) + 1)[1:] > 0
        numbers = np.where(is_piece, is_piece.cumsum() - 1, NOTHING)
        fragments = _taken(fragments, np.flatnonzero(is_piece))
        shifts, spans = fragments["moment"] / fragments["mass"][:, None], work["cells"]["planes"][fragments["cell"]]
        spreads = (
            fragments["spread"][:, [[0, 5, 4], [5, 1, 3], [4, 3, 2]]] - shifts[:, None] * fragments["moment"][..., None]
        )
        return Carving(
            fragments["cell"],
            fragments["volume"],
            fragments["mass"],
            fragments["apex"] + shifts,
            np.trace(spreads, axis1=1, axis2=2)[:, None, None] * np.eye(3) - spreads,
            np.sqrt(fragments["reach"]) + lengths(shifts),
            np.column_stack([work["planes"]["normal"], work["planes"]["level"]]),
            np.column_stack([spans["first"], spans["last"]]),
            _renumbered(chunks, numbers),
            _renumbered(work["triangles"], numbers),
            work["vertices"].copy(),
            np.frombuffer(work["sides"].tobytes(), work["sides"].dtype),
            work["corners"].copy(),
        )

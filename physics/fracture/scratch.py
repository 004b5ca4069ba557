"""The rows in which a body is carved into pieces. They are apart from any world, and all in the frame of its shapes."""

from typing import Annotated, Final

from physics.algebra import Symmetric
from physics.jit.rows import Array, Row, ScratchTable, Span
from physics.jit.values import Vec3

MOST_FACES: Final = 1024
MOST_VERTICES: Final = 4 * MOST_FACES
MOST_CORNERS: Final = 16 * MOST_FACES
NOTHING: Final = -1  # In place of an index.


class CuttingPlane(Row):
    """It keeps the points whose dot product with the normal is at most the level."""

    normal: Vec3
    level: float


class Side(CuttingPlane):
    """A face of a convex solid."""

    corners: Span  # Anticlockwise from outside.
    is_cut: bool


class Polyhedron(Row):
    """A convex solid while it is being cut."""

    vertex_count: int
    side_count: int
    vertices: Annotated[Array[Vec3], MOST_VERTICES]
    sides: Annotated[Array[Side], MOST_FACES]
    corners: Annotated[Array[int], MOST_CORNERS]
    heights: Annotated[Array[float], MOST_VERTICES]
    renumbered: Annotated[Array[int], MOST_VERTICES]


class Chunk(Row):
    """A convex part of the body or, after those, what one cell holds of such a part."""

    vertices: Span
    sides: Span
    part: int
    density: float  # 0 where a soup carries the shape's mass.
    wanted: bool  # Lumps with no wanted chunk belong to another piece.
    low: Vec3
    high: Vec3
    heart: Vec3
    inner_radius: float
    lump: int


class Soup(Row):
    """Triangles that need not be convex."""

    clusters: Span
    density: float  # 0 if it is only to be drawn.
    shown: bool  # Its own triangles go into the pieces.
    solid: bool  # It is closed, and cuts through it get faces.


class Cluster(Row):
    """A run of triangles, and a ball around them."""

    tiles: Span
    middle: Vec3
    radius: float


class SourceTile(Row):
    a: Vec3
    b: Vec3
    c: Vec3


class Tile(Row):
    """A triangle of a piece."""

    density: float
    corners: Annotated[Array[int], 3]  # Rows of `vertices`.
    soup: int
    source: int  # The row of `source_tiles` that it is a part of; NOTHING on a cut.
    lump: int


class Cell(Row):
    seed: Vec3
    given: Span  # Of `planes`: those that bound it before any other seed does.
    planes: Span  # Those that turn out to be its sides.


class Lump(Row):
    """A connected part of what a cell holds."""

    cell: int
    parent: int  # The lump that it has joined, itself, or NOTHING if it is left out.
    wanted: bool
    volume: float
    mass: float
    apex: Vec3
    moment: Vec3  # ∫ ρ·r dV, from the apex.
    spread: Symmetric[float]  # ∫ ρ·r·rᵀ dV
    opening: Vec3  # The sum of its area vectors, which is 0 for a closed surface.
    area: float
    reach: float


class Edge(Row):
    """Where a triangle crosses a cut, in the cut's own axes. It runs upward."""

    x0: float
    y0: float
    x1: float
    y1: float
    winding: int
    is_near: bool
    middle: float


class SectionPolygon(Row):
    count: int
    points: Annotated[Array[Vec3], MOST_FACES]


class CuttingScratch(Row):
    tolerance: float
    weld: float  # Chunks nearer than this hold together.
    seam: float  # How far inside its piece a chunk ends.
    least_volume: float
    part_count: int
    is_convex: bool  # It is one part and no soup, so cells are cut straight from that.
    given_count: int

    chunks: ScratchTable[Chunk]
    vertices: ScratchTable[Vec3]
    sides: ScratchTable[Side]
    corners: ScratchTable[int]
    soups: ScratchTable[Soup]
    clusters: ScratchTable[Cluster]
    source_tiles: ScratchTable[SourceTile]
    cells: ScratchTable[Cell]
    neighbors: ScratchTable[int]  # For each cell, all cells from the nearest seed to the farthest. Empty with no seeds.
    planes: ScratchTable[CuttingPlane]

    tiles: ScratchTable[Tile]
    lumps: ScratchTable[Lump]
    polyhedra: ScratchTable[Polyhedron]
    edges: ScratchTable[Edge]
    crossing: ScratchTable[int]

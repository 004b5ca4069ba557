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
    """A half-space: the points whose dot product with the normal is at most the level."""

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
    density: float  # 0 where a mesh carries the shape's mass.
    wanted: bool  # Fragments with no wanted chunk belong to another piece.
    low: Vec3
    high: Vec3
    inner_center: Vec3  # Its centroid.
    inner_radius: float
    fragment: int


class SourceMesh(Row):
    """A triangle mesh of the body, which need not be convex."""

    clusters: Span
    density: float  # 0 if it is only to be drawn.
    shown: bool  # Its own triangles go into the pieces.
    solid: bool  # It is closed, and cuts through it get faces.


class Cluster(Row):
    """A run of triangles, and their bounding sphere."""

    triangles: Span
    middle: Vec3
    radius: float


class SourceTriangle(Row):
    """A triangle of a `SourceMesh`."""

    a: Vec3
    b: Vec3
    c: Vec3


class PieceTriangle(Row):
    """A triangle of a piece."""

    density: float
    corners: Annotated[Array[int], 3]  # Rows of `vertices`.
    mesh: int
    source: int  # The row of `source_triangles` that it is a part of; NOTHING on a cut.
    fragment: int


class Cell(Row):
    """A Voronoi cell, or the region that a piece's own planes bound."""

    seed: Vec3
    given: Span  # Of `planes`: those that bound it before any other seed does.
    planes: Span  # Those that turn out to be its sides.


class Fragment(Row):
    """A connected part of what a cell holds."""

    cell: int
    parent: int  # The fragment that it has joined, itself, or NOTHING if it is left out.
    wanted: bool
    volume: float
    mass: float
    apex: Vec3  # The common corner of the tetrahedra that it is summed from.
    moment: Vec3  # ∫ ρ·r dV, from the apex.
    spread: Symmetric[float]  # ∫ ρ·r·rᵀ dV
    opening: Vec3  # The sum of its area vectors, which is 0 for a closed surface.
    area: float
    reach: float  # The square of its bounding radius about the apex.


class Edge(Row):
    """Where a triangle crosses a cut, in the cut's own axes. It runs upward."""

    x0: float
    y0: float
    x1: float
    y1: float
    winding: int
    is_near: bool  # It is not wholly to the left of the face.
    middle: float  # Its X halfway up the trapezoid that is being made.


class SectionPolygon(Row):
    """A triangle or a trapezoid while it is clipped to a cell."""

    count: int
    points: Annotated[Array[Vec3], MOST_FACES]


class CuttingScratch(Row):
    """The root row of the carving kernel: its input, its working space and its output."""

    tolerance: float  # A vertex this near to a plane is on it.
    weld: float  # Chunks nearer than this hold together.
    inset: float  # How far inside its piece a chunk ends.
    least_volume: float
    part_count: int  # Of the chunks that are input.
    is_convex: bool  # It is one part and no mesh, so cells are cut straight from that.
    given_count: int  # Of the planes that are input.

    chunks: ScratchTable[Chunk]
    vertices: ScratchTable[Vec3]
    sides: ScratchTable[Side]
    corners: ScratchTable[int]
    meshes: ScratchTable[SourceMesh]
    clusters: ScratchTable[Cluster]
    source_triangles: ScratchTable[SourceTriangle]
    cells: ScratchTable[Cell]
    neighbors: ScratchTable[int]  # For each cell, all cells from the nearest seed to the farthest. Empty with no seeds.
    planes: ScratchTable[CuttingPlane]

    triangles: ScratchTable[PieceTriangle]
    fragments: ScratchTable[Fragment]
    polyhedra: ScratchTable[Polyhedron]
    edges: ScratchTable[Edge]
    crossing: ScratchTable[int]

"""The rows with which a liquid's surface is found. Lengths are in spacings."""

from typing import Annotated, Final

from physics.algebra import Quat, Symmetric
from physics.jit.kernels import inline
from physics.jit.rows import Array, Float32, Float32Vec3, Int64, Row, ScratchTable, Span, Table
from physics.jit.values import Lanes, Vec3, WideVec3

ABSENT: Final = -1
REACH: Final = 5.0  # How far a particle looks for others. It is also the side of a cell.
LEVEL: Final = 0.5  # Of the field, at the surface.
MOST_MIRRORS: Final = 3
KEY_RANGE: Final = 1 << 20  # Cells and blocks are numbered from minus this to this.
# The lanes of a `Point`: a position, a normal, how frothy it is, and 1 unless it lies against a wall.
POSITION, NORMAL, FROTH, FREE = 0, 3, 6, 7


class Particle(Row):
    """A particle as it is given."""

    position: Float32Vec3
    travel: Float32Vec3  # In a step.
    cell: int


class Mirror(Row):
    """A wall near a particle. A point is normal·point − level in front of it."""

    normal: Float32Vec3
    level: float


class Blob(Row):
    """What a particle adds to the field: weight·(1 − dᵀ·metric·d)³, at an offset d from its centre."""

    center: Vec3
    metric: Symmetric[float]
    half_size: Float32Vec3
    weight: Float32
    sparseness: Float32  # From 0 in the bulk to 1 in a sheet, a thread or spray.
    film: Float32  # How far it counts as part of a film on its first mirror.
    droplet: Float32  # The radius of the droplet that shows it where the field does not.
    mirror_count: int
    mirrors: Annotated[Array[Mirror], MOST_MIRRORS]  # The nearest is first.


class Bucket(Row):
    """An entry of a hash table of cells or of blocks."""

    key: Int64
    row: int


class Cell(Row):
    """A cube of side `REACH` that has particles."""

    corner: Vec3
    count: int
    packs: Span
    near: Annotated[Array[int], 27]  # The cells around it that exist, and first itself.
    near_count: int
    listing: int  # The first of its walls, or ABSENT.


class Pack(Row):
    """Eight particles of a cell, from its corner. Spare lanes are far away."""

    offset: WideVec3


class Facet(Row):
    """A triangle of a solid, in that solid's frame and in metres."""

    a: Float32Vec3
    b: Float32Vec3
    c: Float32Vec3


class Placement(Row):
    """Where a solid is."""

    position: Vec3
    orientation: Quat
    facets: Span


class Wall(Row):
    """A triangle near the liquid. It has two sides."""

    normal: Vec3
    level: float
    inward: Annotated[Array[Mirror], 3]  # The planes through its edges.


class Listing(Row):
    """A link in the list of a cell's walls."""

    wall: int
    following: int


class FieldRow(Row):
    """Eight nodes along X."""

    value: Lanes
    strongest: Lanes  # The most that any one blob gave,
    owner: Lanes  # and its number.


class Block(Row):
    """Eight by eight by eight nodes, and the cubes that have them for their lowest corners. Block 0 is empty."""

    rows: Annotated[Array[FieldRow], 64]  # By Z, then Y.
    vertices: Annotated[Array[int], 512]  # Only those of cubes that the surface crosses mean anything.
    near: Annotated[Array[int], 27]
    x: int
    y: int
    z: int


class Vertex(Row):
    """How a point of the mesh is joined to the field and to other points."""

    block: int
    cube: int
    inside: int  # A bit for each corner of its cube.
    owner: int  # A particle near it.
    into: Float32Vec3  # The direction into the wall that it lies on, or zero,
    sunk: float  # and how far behind that it was found.
    is_waterline: bool  # It lies on a wall, beside a vertex that does not.
    links: Annotated[Array[int], 6]  # The vertex in the next cube each way, or itself.


class Point(Row):
    """A vertex as it is drawn."""

    value: Lanes


class Triangle(Row):
    """Three points, anticlockwise from outside."""

    a: int
    b: int
    c: int


class SurfaceWork(Row):
    """All that goes into one mesh, and the mesh."""

    pitch: float  # Between nodes.
    scale: float  # Spacings in a metre.
    lane_numbers: Lanes
    particles: ScratchTable[Particle]
    facets: ScratchTable[Facet]
    placements: ScratchTable[Placement]
    droplet_corners: ScratchTable[Float32Vec3]
    droplet_triangles: ScratchTable[Triangle]

    buckets: ScratchTable[Bucket]
    cells: ScratchTable[Cell]
    packs: ScratchTable[Pack]
    low: Vec3  # An AABB around the cells.
    high: Vec3
    walls: ScratchTable[Wall]
    listings: ScratchTable[Listing]
    blobs: ScratchTable[Blob]  # Beside `particles`.
    blocks: ScratchTable[Block]
    vertices: ScratchTable[Vertex]
    rates: ScratchTable[Point]  # These three lie beside `vertices`. The points of droplets follow.
    spare_points: ScratchTable[Point]
    points: ScratchTable[Point]
    triangles: ScratchTable[Triangle]


@inline
def bucket_of(buckets: Table[Bucket], x: int, y: int, z: int) -> Bucket:
    """Return the entry for a place, whose row is ABSENT if it is new. The table's count is a power of two."""
    key = ((z + KEY_RANGE) << 42) | ((y + KEY_RANGE) << 21) | (x + KEY_RANGE)
    index = (x * 73856093 ^ y * 19349663 ^ z * 83492791) & (buckets.count - 1)
    while buckets[index].row != ABSENT and buckets[index].key != key:
        index = (index + 1) & (buckets.count - 1)
    buckets[index].key = key
    return buckets[index]


@inline
def ramp(value: float, start: float, end: float) -> float:
    """Return 0 at `start` and 1 at `end`, with a smooth step between."""
    share = min(max((value - start) / (end - start), 0.0), 1.0)
    return share * share * (3 - 2 * share)

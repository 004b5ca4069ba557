"""Boolean unions of the shapes of one body, so that where they overlap counts once."""

import contextlib
import functools
import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Final, TypeVar, cast

import numpy as np
from manifold3d import Manifold, ManifoldError, Mesh64, OpType
from msgspec.structs import replace

from physics.geometry.arrays import Flags, Floats, read_only
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.geometry.solids import SolidGeometry
from physics.geometry.surfaces import Surface
from physics.host.subprocess_call import call_apart
from physics.model.shapes import Box, Capsule, Cylinder, Mesh, Shape, Sphere

# Round shapes are cut as polyhedra of their own volume, with this many sides.
CYLINDER_SIDES: Final = 64
SPHERE_SIDES: Final = 32
_TOUCHING: Final = 1e-7  # Shapes that share less of their length, or of their volume, only touch.
_WIDEST_SEAM: Final = 2e-5  # Of the body's length. Shapes that are nearer are welded.
MOST_PIECES: Final = 512  # Of one body. More would take minutes to cut, so each counts whole.
_KEPT: Final = 1024
_WORTH_A_CHILD: Final = 1.0  # Seconds of cutting. Starting a process takes about half of that.

T = TypeVar("T")
# A shape, with its geometry if it is a hull or a mesh.
ShapeWithGeometry = tuple[Shape, SolidGeometry | None]


@dataclass(frozen=True, eq=False)
class ShapeUnion:
    """The union of a body's shapes and each one's share of it, in the body's frame."""

    # For each piece, the part of it that is in no earlier one: None if that is all of it, and no triangles if none.
    remainders: tuple[Surface | None, ...]
    surface: Surface | None  # Around all of them. None if nothing overlaps.


def cache_key_of(pieces: Sequence[ShapeWithGeometry]) -> tuple[ShapeWithGeometry, ...]:
    """Return the shapes without the keys that have no bearing on their form, so that they can key a cache."""
    unset = dict.fromkeys(("extras", "density", "mass", "friction", "static_friction", "restitution"))
    return tuple((replace(shape, **unset), geometry) for shape, geometry in pieces)


def union_of(pieces: Sequence[ShapeWithGeometry]) -> ShapeUnion:
    """Return the union of some shapes, which is cached. Where they overlap, the earliest keeps what they share."""
    return _union(cache_key_of(pieces)) if 1 < len(pieces) <= MOST_PIECES else ShapeUnion((None,) * len(pieces), None)


def cutting_seconds(shapes: Sequence[Shape], file_triangles: int) -> float:
    """Estimate how long a slow computer takes over the union of some shapes, if they all overlap."""
    if not 1 < len(shapes) <= MOST_PIECES:
        return 0.0
    return sum(0.035 if isinstance(shape, Sphere | Capsule) else 0.008 for shape in shapes) + 1e-5 * file_triangles


def _without_stalling(work: Callable[..., T], cut: Sequence[ShapeWithGeometry], *arguments: object) -> T:
    """Call `work`, in a child process if it is long and for another thread, as Manifold holds the GIL."""
    triangles = sum(len(geometry.surface.triangles) for _, geometry in cut if geometry)
    is_long = cutting_seconds([shape for shape, _ in cut], triangles) > _WORTH_A_CHILD
    if is_long and threading.current_thread() is not threading.main_thread():
        with contextlib.suppress(ChildProcessError):
            return cast(T, call_apart(f"{__name__}:{work.__name__}", *arguments))
    return work(*arguments)


@functools.lru_cache(_KEPT)
def _union(pieces: tuple[ShapeWithGeometry, ...]) -> ShapeUnion:
    low, high = _bounds(pieces)
    margin = _TOUCHING * (high - low).max(axis=1, keepdims=True)
    shared = np.minimum(high[:, None], high) - np.maximum(low[:, None], low)
    overlaps = np.tril((shared > margin[:, None]).all(axis=2), -1)
    cut = [pieces[index] for index in np.flatnonzero((overlaps | overlaps.T).any(axis=1))]
    return _without_stalling(_cut, cut, pieces, overlaps)


def _cut(pieces: tuple[ShapeWithGeometry, ...], overlaps: Flags) -> ShapeUnion:
    """Subtract from each piece the earlier ones that may reach into it, which its row of `overlaps` marks."""
    solid = functools.cache(lambda index: _solid(pieces[index]))
    remainders: list[Surface | None] = [None] * len(pieces)
    for index, row in enumerate(overlaps):
        if earlier := np.flatnonzero(row).tolist():
            rest, whole = (
                Manifold.batch_boolean([*map(solid, [index, *earlier])], OpType.Subtract),
                solid(index).volume(),
            )
            if rest.volume() < (1 - _TOUCHING) * whole:
                remainders[index] = _surface(rest if rest.volume() > _TOUCHING * whole else Manifold())
    if not any(remainders):
        return ShapeUnion(tuple(remainders), None)
    return ShapeUnion(
        tuple(remainders), _surface(Manifold.batch_boolean([*map(solid, range(len(pieces)))], OpType.Add))
    )


def _seam(low: Floats, high: Floats) -> float:
    return _WIDEST_SEAM * float((high.max(axis=0) - low.min(axis=0)).max())


def three_may_meet(pieces: Sequence[ShapeWithGeometry]) -> bool:
    """Return whether some three shapes may each touch the other two, as a floor and two walls do."""
    low, high = _bounds(pieces)
    near = (low[:, None] <= high + 2 * _seam(low, high)).all(axis=2)
    touch = (near & near.T).astype(np.float32) - np.eye(len(pieces), dtype=np.float32)
    return bool((touch @ touch * touch).any())


def welded_surface(pieces: tuple[ShapeWithGeometry, ...]) -> Surface:
    """Return one surface around all the shapes, without the seams between those that only touch."""
    return _without_stalling(_weld, pieces, pieces)


def _weld(pieces: tuple[ShapeWithGeometry, ...]) -> Surface:
    seam = _seam(*_bounds(pieces))
    return _surface(Manifold.batch_boolean([_solid(piece, seam) for piece in pieces], OpType.Add))


def _surface(solid: Manifold) -> Surface:
    mesh = solid.to_mesh64()
    return Surface(read_only(mesh.vert_properties[:, :3], np.float64), read_only(mesh.tri_verts, np.int32))


def _own_box(piece: ShapeWithGeometry) -> tuple[Floats, Floats]:
    """Return the middle and half lengths of a shape's bounding box, in its own frame."""
    shape, geometry = piece
    match shape:
        case Sphere(radius=r):
            return np.zeros(3), np.full(3, r)
        case Box(size=size):
            return np.zeros(3), np.array(size) / 2
        case Cylinder(radius=r, height=h):
            return np.zeros(3), np.array([r, h / 2, r])
        case Capsule(radius=r, height=h):
            return np.zeros(3), np.array([r, h / 2 + r, r])
    assert geometry is not None
    vertices = geometry.surface.vertices * (shape.scales if isinstance(shape, Mesh) else 1)
    return (vertices.max(axis=0) + vertices.min(axis=0)) / 2, np.ptp(vertices, axis=0) / 2


def _bounds(pieces: Sequence[ShapeWithGeometry]) -> tuple[Floats, Floats]:
    """Return the lowest and highest corners of each shape's AABB, in the body's frame."""
    turns = matrix_of([quaternion_of(shape.rotation) for shape, _ in pieces])
    middles, halves = np.array([_own_box(piece) for piece in pieces]).transpose(1, 0, 2)[..., None]
    middles, halves = (turns @ middles)[..., 0] + [shape.position for shape, _ in pieces], (abs(turns) @ halves)[..., 0]
    return middles - halves, middles + halves


@functools.cache
def _unit_ball() -> Manifold:
    ball = Manifold.sphere(1.0, SPHERE_SIDES)
    return ball.scale(((4 / 3 * math.pi / ball.volume()) ** (1 / 3),) * 3)


def _widened(solid: Manifold, volume: float) -> Manifold:
    """Scale a solid along X and Z to a volume."""
    factor = math.sqrt(volume / solid.volume())
    return solid.scale((factor, 1.0, factor))


@functools.lru_cache(_KEPT)
def _file_solid(geometry: SolidGeometry) -> Manifold:
    """Make a Manifold of a hull or mesh. One that is watertight but no manifold is cut as its convex parts."""
    surface = geometry.surface
    try:
        return Manifold(Mesh64(surface.vertices, surface.triangles.astype(np.uint64)).merge())
    except ManifoldError:
        corners = [part.vertices for part in geometry.parts] or [surface.vertices]
        return Manifold.batch_boolean([Manifold.hull_points(np.array(points)) for points in corners], OpType.Add)


def _own_solid(piece: ShapeWithGeometry) -> Manifold:
    shape, geometry = piece
    match shape:
        case Sphere(radius=r):
            return _unit_ball().scale((r, r, r))
        case Box(size=size):
            return Manifold.cube(size, True)
        case Cylinder(radius=r, height=h):
            rod = Manifold.cylinder(h, r, r, CYLINDER_SIDES, True).rotate((90, 0, 0))
            return _widened(rod, math.pi * r * r * h)
        case Capsule(radius=r, height=h):
            ends = [_unit_ball().scale((r, r, r)).translate((0, y, 0)) for y in (-h / 2, h / 2)]
            return _widened(Manifold.batch_hull(ends), math.pi * r * r * (h + 4 / 3 * r))
    assert geometry is not None
    return _file_solid(geometry).scale(shape.scales if isinstance(shape, Mesh) else (1, 1, 1))


def _solid(piece: ShapeWithGeometry, growth: float = 0.0) -> Manifold:
    """Make a Manifold of a shape, in the body's frame, and larger on each side by `growth` metres."""
    shape, (middle, half) = piece[0], _own_box(piece)
    turn, stretch = matrix_of(quaternion_of(shape.rotation)), 1 + growth / half
    return _own_solid(piece).transform(
        np.column_stack([turn * stretch, shape.position + turn @ (middle * (1 - stretch))])
    )

"""A body's shapes as what is carved: convex parts to collide with and, where those are not the true solid, meshes."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Final

import numpy as np

from physics.fracture.scratch import Chunk, Cluster, Side, SourceMesh, SourceTriangle
from physics.geometry.arrays import Floats, Integers, lengths, unit
from physics.geometry.mass import Geometries, body_union, source_of
from physics.geometry.moments import moments_of
from physics.geometry.polytopes import MOST_VERTICES, Polytope, hull_of, polytope_of
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.jit.rows import layout_of
from physics.model.bodies import DEFAULT_DENSITY, Rigid
from physics.model.shapes import Box, Capsule, Cylinder, Mesh, Polyhedron, Shape, Sphere

# Round shapes break as polytopes of the same volume.
BALL_SIDES: Final = 24
CYLINDER_SIDES: Final = 48
CLUSTER_TRIANGLES: Final = 32
_CUBE: Final = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])


@dataclass(frozen=True, eq=False)
class Triangles:
    """A triangle mesh to be carved. Its other fields are those of `SourceMesh`."""

    corners: Floats  # (n, 3, 3)
    density: float = 0.0
    shown: bool = True
    solid: bool = True


@dataclass(frozen=True, eq=False)
class SourceGeometry:
    """What a body and all of its pieces are carved from."""

    parts: tuple[Polytope, ...]
    shapes: tuple[int, ...]  # The index of each part's.
    densities: tuple[float, ...]  # By shape, before the body's `mass` scales them.
    meshes: tuple[Triangles, ...]
    meshed_shapes: frozenset[int]  # The shapes whose mass comes from a mesh.
    bounds: Floats  # Around all that may be drawn too.
    is_convex: bool  # It is one part, and nothing is drawn beyond that.

    @functools.cached_property
    def size(self) -> float:
        return float(lengths(np.ptp(np.concatenate([part.vertices for part in self.parts]), axis=0)))

    @functools.cached_property
    def tables(self) -> dict[str, Any]:
        """The rows that `CuttingScratch` starts with. The first chunk is the box from which cells are cut."""
        low, high = self.bounds
        solids = [_placed(_cube(), high - low + 0.02 * self.size, np.eye(3), (low + high) / 2), *self.parts]
        chunks = np.zeros(len(solids), layout_of(Chunk).dtype)
        sides = np.zeros(sum(len(solid.normals) for solid in solids), layout_of(Side).dtype)
        set_spans(chunks["vertices"], [len(solid.vertices) for solid in solids])
        set_spans(chunks["sides"], [len(solid.normals) for solid in solids])
        set_spans(sides["corners"], np.concatenate([np.diff(solid.face_starts) for solid in solids]))
        chunks["part"][1:] = range(len(self.parts))
        chunks["density"][1:] = [0.0 if shape in self.meshed_shapes else self.densities[shape] for shape in self.shapes]
        sides["normal"] = np.concatenate([solid.normals for solid in solids])
        sides["level"] = np.concatenate([solid.offsets for solid in solids])
        return {
            "chunks": chunks,
            "vertices": np.concatenate([solid.vertices for solid in solids]),
            "sides": sides,
            "corners": np.concatenate(
                [solid.face_vertices + first for solid, first in zip(solids, chunks["vertices"]["first"], strict=True)]
            ),
            **_mesh_tables(self.meshes),
        }

    @functools.cached_property
    def tetrahedra(self) -> Floats:
        tables = self.tables
        chunks = tables["chunks"][1:].copy()
        chunks["inner_center"] = [part.center for part in self.parts]
        return tetrahedra_of(chunks, tables["vertices"], tables["sides"], tables["corners"])

    def with_meshes(self, meshes: Sequence[Triangles]) -> "SourceGeometry":
        """Return a copy with further meshes to carve."""
        return replace(self, meshes=(*self.meshes, *meshes), is_convex=False)


def set_spans(spans: Any, counts: Any, start: int = 0) -> None:
    """Fill `spans` with runs of these lengths, one after another from `start`."""
    spans["last"] = start + np.cumsum(counts, dtype=np.int64)
    spans["first"] = spans["last"] - counts


def _indices_in(spans: Any) -> Integers:
    """Return the indices of each span in turn."""
    counts = spans["last"] - spans["first"]
    return np.asarray(np.repeat(spans["last"] - counts.cumsum(), counts) + np.arange(counts.sum()))


def tetrahedra_of(chunks: Any, vertices: Floats, sides: Any, corners: Integers) -> Floats:
    """Return tetrahedra from the inner centre of each chunk to a fan on each of its sides: (n, 4, 3)."""
    spans = sides["corners"][_indices_in(chunks["sides"])]
    owners = np.repeat(np.arange(len(chunks)), chunks["sides"]["last"] - chunks["sides"]["first"])
    spans["last"] -= 2
    places, fans = _indices_in(spans), spans["last"] - spans["first"]
    owners = np.repeat(owners, fans)
    picked = corners[np.column_stack([np.repeat(spans["first"], fans), places + 1, places + 2])]
    return np.hstack([chunks["inner_center"][owners, None], vertices[picked]])


def _mesh_tables(meshes: Sequence[Triangles]) -> dict[str, Any]:
    corners = np.concatenate([np.empty((0, 3, 3)), *(mesh.corners for mesh in meshes)])
    runs = [np.diff([*range(0, len(mesh.corners), CLUSTER_TRIANGLES), len(mesh.corners)]) for mesh in meshes]
    rows = np.zeros(len(meshes), layout_of(SourceMesh).dtype)
    triangles = np.zeros(len(corners), layout_of(SourceTriangle).dtype)
    clusters = np.zeros(sum(map(len, runs)), layout_of(Cluster).dtype)
    if len(corners):
        set_spans(rows["clusters"], [len(own) for own in runs])
        set_spans(clusters["triangles"], np.concatenate(runs))
        for key in ("density", "shown", "solid"):
            rows[key] = [getattr(mesh, key) for mesh in meshes]
        triangles["a"], triangles["b"], triangles["c"] = corners.swapaxes(0, 1)
        low = np.minimum.reduceat(corners.min(axis=1), clusters["triangles"]["first"])
        high = np.maximum.reduceat(corners.max(axis=1), clusters["triangles"]["first"])
        clusters["middle"], clusters["radius"] = (low + high) / 2, 0.5001 * lengths(high - low)
    return {"meshes": rows, "clusters": clusters, "source_triangles": triangles}


@functools.cache
def _cube() -> Polytope:
    return polytope_of(_CUBE)


def _placed(part: Polytope, scale: Any, turn: Floats, position: Any) -> Polytope:
    return replace(
        part,
        vertices=part.vertices * scale @ turn.T + position,
        normals=unit(part.normals / scale) @ turn.T,
        center=turn @ (part.center * scale) + position,
        inner_radius=part.inner_radius * float(np.min(scale)),
    )


@functools.lru_cache(64)
def _round(half_height: float, is_cylinder: bool) -> Polytope:
    """Return a polytope with the volume of a sphere, a capsule or a cylinder of radius 1."""
    if is_cylinder:
        sides, profile, volume = CYLINDER_SIDES, np.array([(1.0, 0.0)]), 2 * math.pi * half_height
    else:
        rises = np.linspace(0, math.pi / 2, BALL_SIDES // 4 + 1)
        sides, profile = BALL_SIDES, np.column_stack([np.cos(rises), np.sin(rises)])
        volume = math.pi * (4 / 3 + 2 * half_height)
    angles, (radii, heights) = np.arange(sides) * math.tau / sides, profile.T[:, :, None]
    half = np.stack(np.broadcast_arrays(radii * np.cos(angles), heights + half_height, radii * np.sin(angles)), -1)
    points = np.unique(np.concatenate([half, half * (1, -1, 1)]).reshape(-1, 3).round(12), axis=0)
    widening = math.sqrt(volume / moments_of(*hull_of(points)).volume)
    return polytope_of(points * (widening, 1, widening), len(points))


def _own_parts(shape: Shape, geometries: Geometries) -> tuple[Sequence[Polytope], Any, float]:
    """Return a shape's convex parts, the scale that they need, and its volume."""
    match shape:
        case Box(size=size):
            return [_cube()], np.array(size), math.prod(size)
        case Sphere(radius=r):
            return [_round(0.0, False)], r, 4 / 3 * math.pi * r**3
        case Capsule(radius=r, height=h):
            return [_round(h / 2 / r, False)], r, math.pi * r * r * (h + 4 / 3 * r)
        case Cylinder(radius=r, height=h):
            return [_round(1.0, True)], np.array([r, h / 2, r]), math.pi * r * r * h
    assert isinstance(shape, Polyhedron | Mesh)
    geometry, scale = geometries[source_of(shape)], np.array(shape.scales if isinstance(shape, Mesh) else 1.0)
    return geometry.parts, scale, geometry.moments.scaled(np.broadcast_to(scale, 3)).volume


def source_geometry_of(body: Rigid, geometries: Geometries, drawn_vertices: Floats | None = None) -> SourceGeometry:
    """Return what a body is carved from. Its bounds also hold `drawn_vertices`."""
    parts: list[Polytope] = []
    shapes, densities, meshes, remainders = [], [], {}, body_union(body, geometries).remainders
    for index, shape in enumerate(body.shapes):
        turn, (own, scale, volume) = matrix_of(quaternion_of(shape.rotation)), _own_parts(shape, geometries)
        parts += [_placed(part, scale, turn, shape.position) for part in own]
        shapes += [index] * len(own)
        densities.append(shape.mass / volume if shape.mass else shape.density or body.density or DEFAULT_DENSITY)
        if (rest := remainders[index]) is not None:
            meshes[index] = Triangles(rest.vertices[rest.triangles], densities[-1])
        elif isinstance(shape, Mesh) or (isinstance(shape, Polyhedron) and len(shape.points) > MOST_VERTICES):
            surface = geometries[source_of(shape)].surface
            corners = (surface.vertices * scale @ turn.T + shape.position)[surface.triangles]
            meshes[index] = Triangles(corners, densities[-1])
    points = np.concatenate(
        [
            *(part.vertices for part in parts),
            *(mesh.corners.reshape(-1, 3) for mesh in meshes.values()),
            *([] if drawn_vertices is None else [drawn_vertices]),
        ]
    )
    bounds = np.array([points.min(axis=0), points.max(axis=0)])
    is_convex = len(parts) == 1 and not meshes and drawn_vertices is None
    return SourceGeometry(
        tuple(parts), tuple(shapes), tuple(densities), tuple(meshes.values()), frozenset(meshes), bounds, is_convex
    )

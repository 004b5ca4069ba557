"""The blueprints of pieces, made for all of a break at once."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from physics.core.blueprints import COLLIDER, BodyColumns, bulks_of
from physics.core.colliders import surface_of, tolerances
from physics.core.geometry_pool import GeometryPool
from physics.errors import SceneError
from physics.fracture.breaking import carve_pieces, source_geometry_for
from physics.fracture.cutter import Carving
from physics.fracture.source_geometry import SourceGeometry, set_spans
from physics.geometry.arrays import Floats, lengths
from physics.geometry.mass import LEAST_MASS, MOST_MASS, Geometries, MassProperties, geometries_of
from physics.jit.rows import Span, layout_of
from physics.model.fracture import Fracture
from physics.state import HULL


def _digest(carving: Carving) -> bytes:
    vertices = carving.vertices[carving.first_rows[0] :]
    return hashlib.sha256(vertices.tobytes() + carving.triangles["corners"].tobytes()).digest()


def _add_geometry(pool: GeometryPool, carving: Carving) -> tuple[int, int]:
    """Add the pieces' hulls and surfaces to the pool. Return their first rows of `polytopes` and of `triangles`."""
    chunks, (vertex, side, corner) = carving.solid_chunks, carving.first_rows
    vertices, sides = carving.vertices[vertex:], carving.sides[side:]
    vertex -= pool.add_rows("vertices", vertices)[0]
    corner -= pool.add_rows("corners", carving.corners[corner:] - vertex)[0]
    face, faces = pool.store.extend("faces", len(sides))
    first, polytopes = pool.store.extend("polytopes", len(chunks))
    triangle, triangles = pool.store.extend("triangles", len(carving.triangles))
    faces["normal"] = sides["normal"]
    for end in ("first", "last"):
        faces["corners"][end] = sides["corners"][end] - corner
        polytopes["vertices"][end] = chunks["vertices"][end] - vertex
        polytopes["faces"][end] = chunks["sides"][end] - side + face
    pool.add_hull_blocks(polytopes)
    triangles["a"], triangles["b"], triangles["c"] = carving.triangles["corners"].T - vertex
    return first, triangle


def _colliders(
    body: Fracture, source: SourceGeometry, carving: Carving, centers: Floats, places: tuple[int, int]
) -> Any:
    """Return the pieces' collider rows.

    Their geometry stays in the frame of the whole body's shapes, and is only offset.
    """
    chunks = carving.solid_chunks
    rows, shapes = np.zeros(len(chunks), COLLIDER), np.array(source.shapes)[chunks["part"]]
    offsets = -centers[chunks["fragment"]]
    middles = (chunks["low"] + chunks["high"]) / 2
    halves = chunks["high"] - chunks["low"]
    halves /= 2
    sizes, inner_radii = lengths(halves), chunks["inner_radius"]
    rows["kind"], rows["geometry"], rows["size"] = HULL, places[0] + np.arange(len(chunks)), 1.0
    rows["offset"], rows["orientation"], rows["middle"], rows["half"] = offsets, (0, 0, 0, 1), middles, halves
    rows["inner_center"], rows["inner_radius"] = chunks["inner_center"], inner_radii
    rows["lever"], rows["rolling"] = lengths(offsets + middles) + sizes, body.rolling_resistance * inner_radii
    rows["slop"], rows["margin"], rows["max_penetration"] = tolerances(sizes, inner_radii)
    materials = [surface_of(shape, body) for shape in body.shapes]
    for key in materials[0]:
        rows[key] = np.array([material[key] for material in materials])[shapes]
    surfaces = np.zeros(len(centers), rows["surface"].dtype)
    set_spans(surfaces, np.bincount(carving.triangles["fragment"], minlength=len(centers)), places[1])
    rows["surface"][np.searchsorted(chunks["fragment"], np.arange(len(centers)))] = surfaces
    return rows


@dataclass(frozen=True, eq=False)
class PieceBatch:
    """The body columns and inertias of all the pieces of one carving."""

    geometries: Geometries
    columns: BodyColumns
    inertias: Floats

    def weight(self, index: int) -> MassProperties:
        """Return the mass properties of one piece."""
        columns = self.columns.fields
        volume, mass = float(columns["volume"][index]), float(columns["mass"][index])
        return MassProperties(volume, mass, np.asarray(columns["offset"][index]), self.inertias[index])


class PieceBlueprint(msgspec.Struct, frozen=True, eq=False):
    """Stands for a `Blueprint`, of which a break would otherwise have to make hundreds within one step."""

    pieces: PieceBatch
    index: int

    @property
    def geometries(self) -> Geometries:
        return self.pieces.geometries

    @property
    def weight(self) -> MassProperties:
        return self.pieces.weight(self.index)

    def columns(self, batch: Sequence["PieceBlueprint"]) -> BodyColumns:
        """Return the columns of its whole carving. A piece that is not new from a break is carved, and comes, alone."""
        return self.pieces.columns


def piece_batch_of(
    body: Fracture,
    geometries: Geometries,
    carving: Carving,
    pool: GeometryPool,
    scale: float,
    origins: Floats | None = None,
) -> PieceBatch:
    """Return the columns of a carving's pieces, and add their geometry to the pool.

    `body` gives what they share, and `scale` multiplies their masses. Those of a break have no `origins` yet.
    """
    centers, inertias = carving.centers, carving.inertias * scale
    key = pool.fresh_key() if origins is None else _digest(carving)
    places = pool.once(("carving", key), lambda: _add_geometry(pool, carving))
    origins = centers if origins is None else origins
    moments, axes = np.linalg.eigh(inertias)
    bulks = bulks_of(
        (moments.sum(axis=1, keepdims=True) / 2 - moments) / (carving.masses * scale)[:, None], axes.swapaxes(1, 2)
    )
    if body.center_of_mass is not None:
        centers = origins + body.center_of_mass
    if body.inertia is not None:
        inertias = np.array([body.inertia if isinstance(body.inertia[0], tuple) else np.diag(np.array(body.inertia))])
        moments, axes = np.linalg.eigh(inertias)
    columns = {
        "mass": carving.masses * scale,
        "volume": carving.volumes,
        "offset": centers - origins,
        "moments": np.maximum(moments, 1e-12 * moments[:, 2:]),
        "principal": axes.swapaxes(1, 2).reshape(-1, 9),
        "reach": 1.1 * (carving.reaches + lengths(centers - carving.centers)),
        "bulk": bulks,
        "bulk_center": carving.centers - centers,
        "solid_center": carving.centers - centers,
        "solid_volume": carving.volumes,
        "skin": np.zeros(len(centers), layout_of(Span).dtype),
    }
    colliders = _colliders(body, source_geometry_for(body, geometries), carving, centers, places)
    return PieceBatch(
        geometries,
        BodyColumns(columns, np.bincount(carving.solid_chunks["fragment"]), colliders.tobytes(), {}),
        inertias,
    )


def blueprint_of_piece(body: Fracture, pool: GeometryPool, known: Geometries | None) -> PieceBlueprint:
    """Carve one piece from its spec. Raise SceneError if nothing is left of it, or its mass is out of range."""
    assert body.piece is not None
    geometries = geometries_of(body.shapes, False, body.name, known)
    carving = carve_pieces(source_geometry_for(body, geometries), [body])
    if not LEAST_MASS <= (mass := body.mass or float(carving.masses[0])) <= MOST_MASS:
        raise SceneError(f"{body.name}.mass: its size and density give {mass:.3g} kg, which cannot be simulated")
    origins = np.array([body.piece.origin])
    return PieceBlueprint(piece_batch_of(body, geometries, carving, pool, mass / carving.masses[0], origins), 0)

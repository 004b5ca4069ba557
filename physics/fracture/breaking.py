"""Chooses the pieces of a break, and finds a piece again from its spec. It knows no world."""

import functools
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Final

import numpy as np
from msgspec.structs import replace

from physics.errors import SceneError
from physics.fracture import patterns
from physics.fracture.cutter import Carving, Cutter
from physics.fracture.source_geometry import SourceGeometry, source_geometry_of
from physics.geometry.arrays import Floats, Integers, lengths
from physics.geometry.mass import LEAST_MASS, Geometries
from physics.geometry.mesh_files import mesh_of
from physics.geometry.rotations import quaternion_of, rotate
from physics.model.fracture import MOST_PIECES_AT_ONCE, Fracture, Piece
from physics.model.shapes import Mesh

_KEPT_SOURCES: Final = 256
_cutter = functools.cache(Cutter)


@dataclass(frozen=True)
class _Recipe:
    """A cache key that carries along what is needed to make its value."""

    key: Hashable
    body: Fracture = field(compare=False)
    geometries: Geometries = field(compare=False)


def visual_of(body: Fracture) -> Mesh | None:
    """Return the mesh that a body is drawn with in place of its shapes, if it has one."""
    return Mesh(file=body.visual) if isinstance(body.visual, str) else body.visual


def source_geometry_for(body: Fracture, geometries: Geometries) -> SourceGeometry:
    """Return what a body is carved from.

    It is cached, as all its pieces have the same. The first call loads the kernel.
    """
    _cutter()
    visual = visual_of(body)
    shapes = tuple(replace(shape, extras=None) for shape in (*body.shapes, *([visual] if visual else [])))
    keys = tuple(geometry.key for geometry in geometries.values())
    return _cached_source(_Recipe((shapes, visual is None, body.density, keys), body, geometries))


@functools.lru_cache(_KEPT_SOURCES)
def _cached_source(recipe: _Recipe) -> SourceGeometry:
    drawn = None
    if visual := visual_of(recipe.body):
        drawn = rotate(quaternion_of(visual.rotation), mesh_of(visual).vertices * visual.scales) + visual.position
    return source_geometry_of(recipe.body, recipe.geometries, drawn)


def carve_pieces(source: SourceGeometry, pieces: Sequence[Fracture]) -> Carving:
    """Carve pieces of one body, as their specs give them."""
    carving, found = _cutter().as_given(source, [spec.piece or Piece() for spec in pieces], pieces[0].min_piece_volume)
    if not found.all():
        raise SceneError(f"{pieces[int(found.argmin())].name}.piece: its planes leave nothing of its shapes")
    return carving


def carve_break(
    body: Fracture, source: SourceGeometry, volume: float, density: float, point: Floats, direction: Floats, most: int
) -> Carving | None:
    """Carve a body into at most about `most` pieces; None if there cannot be two.

    The hit is in the frame of the shapes.
    """
    least = max(body.min_piece_volume, 100 * LEAST_MASS / density, 1e-9 * volume)
    count = min(2 if body.pattern == "slice" else body.piece_count, most, int(volume / least))
    if count < 2:
        return None
    within, wanted, tetrahedra = np.empty((0, 4)), np.ones(len(source.parts), bool), source.tetrahedra
    if body.piece is not None:
        whole = carve_pieces(source, [body])
        within, wanted = whole.planes[slice(*whole.plane_spans[0])], np.isin(range(len(wanted)), whole.chunks["part"])
        tetrahedra = whole.tetrahedra()
    corners = tetrahedra.reshape(-1, 3)
    point = np.clip(point, corners.min(axis=0), corners.max(axis=0))
    site = patterns.ImpactSite(
        tetrahedra, point, direction / lengths(direction), np.random.default_rng(body.seed % 2**64)
    )
    if body.pattern == "crack" and not source.is_convex:
        # Seeds that fall in a hole make no piece, so a trial tells how many more are needed.
        made = len(_cutter().around(source, patterns.crack(site, count), within, wanted, least).cells)
        count = min(round(count * count / max(made, count / 4)), MOST_PIECES_AT_ONCE) if made < count else count
    if body.pattern == "slice":
        attempts = [functools.partial(patterns.cleave, site, drawn_in) for drawn_in in (0.0, 0.5, 1.0)]
    else:
        attempts = [functools.partial(patterns.crack if body.pattern == "crack" else patterns.shatter, site, count)]
    for attempt in attempts:
        seeds = attempt()
        while len(seeds) > 1:
            carving = _cutter().around(source, seeds, within, wanted, least)
            dropped = _unfit(carving, len(seeds), least, most)
            if not len(dropped):
                return carving
            seeds = np.delete(seeds, dropped, axis=0)
    return None


def _unfit(carving: Carving, cell_count: int, least: float, most: int) -> Integers:
    """Return the cells to do without. Their neighbours grow by it, so only the worse of those that are too small go."""
    smallest = np.full(cell_count, np.inf)
    np.minimum.at(smallest, carving.cells, carving.volumes)
    order, empty = np.argsort(smallest, kind="stable"), np.flatnonzero(np.isinf(smallest))
    small = np.count_nonzero(smallest < least)
    excess = min(len(carving.cells) - most, cell_count // 2)
    return np.concatenate([order[: max((small + 1) // 2, excess)], empty])

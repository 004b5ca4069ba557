"""Makes a closed, outward surface of whatever triangles a file holds, so that it has a volume."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from physics.geometry.arrays import (
    Flags,
    Floats,
    Indices,
    Integers,
    connected_components,
    dots,
    extent_of,
    lengths,
    read_only,
    sums_by,
    unit,
)
from physics.geometry.polytopes import hull_of, pad_thin_axes
from physics.geometry.triangles import (
    area_vectors,
    drop_unused_vertices,
    edges_of,
    winding_numbers,
    without_collapsed,
    without_repeats,
)

# The thickness given to a sheet, as a share of the whole mesh's length.
SHEET_THICKNESS: Final = 0.01
# A shell whose openings are above this share of its area is a sheet, such as a bowl (0.5 or more), not a solid with
# holes, such as a cube that lacks a face (0.2).
_WIDEST_HOLES: Final = 0.3
# Open edges nearer than this share of the mesh's length are a seam that an exporter left unjoined.
_WIDEST_CRACK: Final = 1e-4
# Each test for a cavity reads the whole mesh. Smaller inward shells than these count as solids.
_MOST_CAVITIES: Final = 200
_CAVITY_PROBES: Final = 5


@dataclass(frozen=True, eq=False)
class Surface:
    """A triangle mesh that is closed and faces outward."""

    vertices: Floats
    triangles: Indices


@dataclass(frozen=True, eq=False)
class Repair:
    """A repaired surface, and whether holes were capped or sheets thickened to make it."""

    surface: Surface
    capped: bool
    thickened: bool


def surface_of(vertices: Floats, triangles: Integers) -> Surface:
    """Make a surface of triangles that are closed and outward already."""
    vertices, triangles = drop_unused_vertices(vertices, triangles)
    return Surface(read_only(vertices, np.float64), read_only(triangles, np.int32))


def repair_surface(vertices: Floats, triangles: Integers) -> Repair:
    """Make a surface of a welded mesh: make its winding agree, cap its holes and thicken its sheets."""
    size = extent_of(vertices)
    thickness = SHEET_THICKNESS * size
    triangles = _without_inner_walls(_with_cracks_closed(vertices, triangles, _WIDEST_CRACK * size))
    triangles, shells = _unify_winding(vertices, triangles)
    shells = _with_open_shells_joined(triangles, shells, len(vertices))
    count = int(shells.max()) + 1

    rims, rim_shells = _rims(triangles, shells)
    points, caps, holes = _caps(vertices, rims, rim_shells)
    hole_areas = lengths(sums_by(holes, area_vectors(points, caps), len(points) - len(vertices)))
    openings = np.bincount(rim_shells, (hole_areas / np.maximum(np.bincount(holes), 1))[holes], count)
    areas = np.bincount(shells, lengths(area_vectors(vertices, triangles)), count)
    closed, closed_shells = np.concatenate([triangles, caps]), np.concatenate([shells, rim_shells])
    volumes = np.bincount(closed_shells, _cone_volumes(points, closed), count)
    # A wall inside a solid leaves a rim too, but no edge with only one face.
    is_open = np.bincount(np.repeat(shells, 3), edges_of(triangles).uses == 1, count) > 0
    is_sheet = is_open & ((openings > _WIDEST_HOLES * areas) | (abs(volumes) < 1e-3 * thickness * areas))

    in_solid = ~is_sheet[closed_shells]
    solids = _facing_out(points, closed[in_solid], closed_shells[in_solid], np.where(is_sheet, 0, volumes))
    sheet_points, sheets = _thickened(vertices, triangles[is_sheet[shells]], rims[is_sheet[rim_shells]], thickness)
    points, closed = np.concatenate([points, sheet_points]), np.concatenate([solids, sheets + len(points)])
    if _cone_volumes(points, closed).sum() <= 1e-6 * size * areas.sum():
        # Two faces laid back to back close up, yet hold nothing.
        return Repair(surface_of(*hull_of(pad_thin_axes(vertices, thickness))), capped=False, thickened=True)
    return Repair(surface_of(points, closed), bool((is_open & ~is_sheet).any()), bool(is_sheet.any()))


def _cone_volumes(vertices: Floats, triangles: Integers) -> Floats:
    """Return the signed volume of the tetrahedron from the mean vertex to each triangle."""
    return dots(area_vectors(vertices, triangles), vertices[triangles[:, 0]] - vertices.mean(axis=0)) / 3


def _with_cracks_closed(vertices: Floats, triangles: Integers, width: float) -> Integers:
    """Weld the vertices of open edges that are within `width` of each other."""
    edges = edges_of(triangles)
    loose = np.unique(edges.starts[edges.uses == 1])
    if not len(loose):
        return triangles
    from scipy.spatial import KDTree

    distances, nearest = KDTree(vertices[loose]).query(vertices[loose], k=6, distance_upper_bound=width)
    rows, columns = np.nonzero(np.isfinite(distances))
    seams = connected_components(len(loose), rows, nearest[rows, columns])
    renumbered = np.arange(len(vertices))
    renumbered[loose] = loose[np.unique(seams, return_index=True)[1]][seams]
    joined = without_collapsed(renumbered[triangles])
    return joined if len(joined) else triangles


def _without_inner_walls(triangles: Integers) -> Integers:
    """Drop the walls between two solids: faces that look both ways, meet the outside and have no free edge."""
    triangles, two_faced = without_repeats(triangles)
    if not two_faced.any():
        return triangles
    edges = edges_of(triangles)
    sides = np.flatnonzero(np.repeat(two_faced, 3))
    walls = connected_components(len(triangles) + len(edges.ids), sides // 3, len(triangles) + edges.ids[sides])
    meets_outside = np.isin(edges.ids[sides], np.delete(edges.ids, sides))
    inner = np.setdiff1d(walls[sides[meets_outside] // 3], walls[sides[edges.uses[sides] == 1] // 3])
    return triangles[~np.isin(walls[: len(triangles)], inner)]


def _unify_winding(vertices: Floats, triangles: Integers) -> tuple[Integers, Integers]:
    """Turn each triangle to agree with most of its shell, and return the shell of each too."""
    count, edges = len(triangles), edges_of(triangles)
    # Node t is triangle t as it is, and node count + t is the same turned over. Link the states that agree.
    a, b = edges.first // 3, edges.second // 3
    clash = count * (edges.starts[edges.first] == edges.starts[edges.second])
    states = connected_components(
        2 * count, np.concatenate([a, a + count]), np.concatenate([b + clash, b + count - clash])
    )
    kept, turned = states[:count], states[count:]
    support = np.bincount(kept, lengths(area_vectors(vertices, triangles)), 2 * count)
    flips = (support[turned] > support[kept]) | ((support[turned] == support[kept]) & (turned < kept))
    return _flipped(triangles, flips), np.unique(np.minimum(kept, turned), return_inverse=True)[1]


def _flipped(triangles: Integers, flips: Flags) -> Integers:
    return np.where(flips[:, None], triangles[:, ::-1], triangles)


def _with_open_shells_joined(triangles: Integers, shells: Integers, vertex_count: int) -> Integers:
    """Merge open shells whose rims touch: they are one surface, parted by T-junctions or by edges with many faces."""
    rims, rim_shells = _rims(triangles, shells)
    count = int(shells.max()) + 1
    joined = connected_components(count + vertex_count, rim_shells, count + rims[:, 0])[:count]
    return np.unique(joined, return_inverse=True)[1][shells]


def _rims(triangles: Integers, shells: Integers) -> tuple[Integers, Integers]:
    """Return the sides (start, end) that no opposite side in their shell cancels, and the shell of each."""
    edges, side_shells = edges_of(triangles), np.repeat(shells, 3)
    _, chosen, ids = np.unique(side_shells.astype(np.int64) << 32 | edges.ids, True, True)
    surplus: Integers = np.bincount(ids, np.sign(edges.ends - edges.starts)).astype(np.int64)
    sides, forward = np.repeat(chosen, abs(surplus)), np.repeat(surplus > 0, abs(surplus))
    ascending = np.sort(np.stack([edges.starts[sides], edges.ends[sides]], axis=1), axis=1)
    return np.where(forward[:, None], ascending, ascending[:, ::-1]), side_shells[sides]


def _caps(vertices: Floats, rims: Integers, rim_shells: Integers) -> tuple[Floats, Integers, Integers]:
    """Fan each hole to its middle. Return the vertices with those middles, a triangle for each rim, and its hole."""
    _, ends = np.unique((rim_shells.astype(np.int64)[:, None] << 32 | rims).ravel(), return_inverse=True)
    holes = np.unique(connected_components(len(ends), ends[::2], ends[1::2])[ends[::2]], return_inverse=True)[1]
    sizes = np.bincount(holes)
    middles = sums_by(holes, vertices[rims[:, 0]], len(sizes)) / sizes[:, None]
    return np.concatenate([vertices, middles]), np.column_stack([rims[:, ::-1], len(vertices) + holes]), holes


def _facing_out(vertices: Floats, triangles: Integers, shells: Integers, volumes: Floats) -> Integers:
    """Turn inward shells outward, but for those that line a cavity in another."""
    if volumes[abs(volumes).argmax()] < 0:
        triangles, volumes = triangles[:, ::-1], -volumes
    turn = volumes < 0
    suspects = np.argsort(volumes, kind="stable")[: min(turn.sum(), _MOST_CAVITIES)]
    if len(suspects):
        members = [np.flatnonzero(shells == shell) for shell in suspects]
        probes = np.concatenate([found[np.linspace(0, len(found) - 1, _CAVITY_PROBES, dtype=int)] for found in members])
        inside = winding_numbers(vertices[triangles[probes]].mean(axis=1), vertices[triangles[~turn[shells]]]) > 0
        turn[suspects] = inside.reshape(len(suspects), -1).mean(axis=1) < 0.5
    return _flipped(triangles, turn[shells])


def _thickened(vertices: Floats, triangles: Integers, rims: Integers, thickness: float) -> tuple[Floats, Integers]:
    """Make a solid of a sheet: a front, a back, and a wall along the rim."""
    normals = np.repeat(unit(area_vectors(vertices, triangles)), 3, axis=0)
    lift = unit(sums_by(triangles.ravel(), normals, len(vertices))) * thickness / 2
    back = len(vertices)
    start, end = rims.T
    walls = [np.column_stack([end, start, start + back]), np.column_stack([end, start + back, end + back])]
    return (
        np.concatenate([vertices + lift, vertices - lift]),
        np.concatenate([triangles, triangles[:, ::-1] + back, *walls]),
    )

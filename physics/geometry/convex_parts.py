"""The convex decomposition of a concave solid: found in a child process, and cached on disk."""

import contextlib
import hashlib
from typing import Final

import numpy as np

from physics.cache_folder import cache_folder, read_cached, write_cached
from physics.geometry.arrays import Floats, connected_components, dots, extent_of
from physics.geometry.polytopes import Polytope, hull_of, pad_thin_axes, polytope_of
from physics.geometry.surfaces import Surface
from physics.geometry.triangles import area_vectors, drop_unused_vertices
from physics.host.subprocess_call import call_apart

# Every part costs time in a heap, so only a solid with close fits to keep has more than the usual number.
USUAL_PARTS: Final = 32
MOST_PARTS: Final = 64
# No part is thinner than this share of the whole solid's length.
THINNEST_PART: Final = 1e-4
# A solid that fills this share of its hull is nearly convex; one that fills the second has no dent at all.
_NEARLY_CONVEX: Final = 0.97
_CONVEX: Final = 0.9999
# The hull of a huge mesh is taken on this many corners. The whole of it would hold up the window for a second.
_DETAIL: Final = 4000
# Raise this when the method changes, so that parts on disk are made again.
_METHOD: Final = 3


def convex_parts(surface: Surface, keep_dents: bool) -> tuple[Polytope, ...]:
    """Split a solid into convex parts, or raise ChildProcessError.

    Unless `keep_dents`, a shell that is nearly convex, and has no hole right through, becomes its hull.
    """
    corners = _convex_shells(surface, _CONVEX if keep_dents else _NEARLY_CONVEX) or _decomposed(surface)
    return tuple(polytope_of(points) for points in corners)


def _convex_shells(surface: Surface, least_fill: float) -> list[Floats]:
    """Return the hull of each shell, if the solid is a few convex ones already. One with a cavity is not."""
    vertices, triangles = surface.vertices, surface.triangles
    shells = connected_components(len(vertices), triangles[:, :2].ravel(), triangles[:, 1:].ravel())
    if shells.max() >= USUAL_PARTS:
        return []
    found, thinnest = [], THINNEST_PART * extent_of(vertices)
    for shell in range(int(shells.max()) + 1):
        points, faces = drop_unused_vertices(vertices, triangles[shells[triangles[:, 0]] == shell])
        points_of_hull, faces_of_hull = hull_of(
            pad_thin_axes(points, thinnest), _DETAIL if len(points) > 5 * _DETAIL else None
        )
        volume, room = (
            dots(area_vectors(p, f), p[f[:, 0]] - points[0]).sum()
            for p, f in ((points, faces), (points_of_hull, faces_of_hull))
        )
        # Euler's formula. A bolt hole takes little from a plate's volume, and is what the plate is for.
        is_pierced = 2 * len(points) - len(faces) < 4
        if volume < (_CONVEX if is_pierced else least_fill) * room:
            return []
        found.append(points_of_hull)
    return found


def _decomposed(surface: Surface) -> list[Floats]:
    """Return the corners of each part, from the disk cache if they are there."""
    digest = hashlib.sha256(surface.vertices.tobytes() + surface.triangles.tobytes()).hexdigest()[:32]
    kept = cache_folder() / "parts" / f"{digest}-{_METHOD}.rows"
    if stored := read_cached(kept):
        return _split_rows(np.frombuffer(stored).reshape(-1, 4))
    parts = call_apart("physics.geometry.decomposition:decompose", surface.vertices, surface.triangles)
    rows = np.concatenate([np.column_stack([part, np.full(len(part), number)]) for number, part in enumerate(parts)])
    # The cache only saves time, so one that cannot be written is no fault.
    with contextlib.suppress(OSError):
        write_cached(kept, rows.astype(float).tobytes())
    return _split_rows(rows)


def _split_rows(rows: Floats) -> list[Floats]:
    """Return each part's corners, from rows that each hold a corner and the number of its part."""
    return [rows[rows[:, 3] == part, :3] for part in range(int(rows[-1, 3]) + 1)]

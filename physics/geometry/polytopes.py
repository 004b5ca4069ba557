"""Convex hulls, with whole faces in place of triangles, so that a hull rests on a face as a box does."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from physics.geometry.arrays import Flags, Floats, Indices, Integers, dots, extent_of, lengths, read_only, unit
from physics.geometry.moments import moments_of
from physics.geometry.triangles import area_vectors, drop_unused_vertices

MOST_VERTICES: Final = 128
# Points thinner than this share of their length are flat.
FLATTEST: Final = 1e-6
# Triangles within this share of the hull's length of one plane are one face. Files often keep only six digits.
_COPLANAR: Final = 2e-5
_MOST_REBUILDS: Final = 4


@dataclass(frozen=True, eq=False)
class Polytope:
    """A convex polyhedron, whose faces are polygons."""

    vertices: Floats
    normals: Floats  # Unit, outward; one for each face.
    face_starts: Indices  # Face f has the corners face_vertices[face_starts[f]:face_starts[f + 1]].
    face_vertices: Indices  # Counter-clockwise, seen from outside.
    center: Floats  # The centroid.
    inner_radius: float  # Of the largest ball about `center` that fits inside.

    @property
    def offsets(self) -> Floats:
        """The distance of each face's plane from the origin: face f lies where normals[f] · x = offsets[f]."""
        return dots(self.normals, self.vertices[self.face_vertices[self.face_starts[:-1]]])


def principal_frame(points: Floats) -> tuple[Floats, Floats]:
    """Return the principal axes of some points as rows, the thinnest first, and their width along each."""
    centered = points - points.mean(axis=0)
    axes = np.linalg.eigh(centered.T @ centered)[1].T
    return axes, np.ptp(centered @ axes.T, axis=0)


def is_flat(points: Floats) -> bool:
    """Return whether points lie in one plane, to within `FLATTEST` of their length."""
    widths = principal_frame(points)[1]
    return bool(widths.min() <= FLATTEST * widths.max())


def pad_thin_axes(points: Floats, least_width: float) -> Floats:
    """Double the points along each principal axis in which they are thinner than `least_width`."""
    for axis, width in zip(*principal_frame(points), strict=True):
        if width < least_width:
            step = axis * (least_width - width) / 2
            points = np.concatenate([points - step, points + step])
    return points


def hull_of(points: Floats, most_vertices: int | None = None) -> tuple[Floats, Integers]:
    """Return the corners and outward triangles of the convex hull of points that are not flat.

    With `most_vertices`, the hull grows by its farthest point until it has that many.
    """
    from scipy.spatial import ConvexHull, QhullError

    # Qhull's tolerances suit points around the origin, at a size of about 1.
    centered = (points - points.mean(axis=0)) / extent_of(points)
    limit = f" Q9 TA{most_vertices - 4}" if most_vertices and len(points) > most_vertices else ""
    try:
        hull = ConvexHull(centered, qhull_options="Qt" + limit)
    except QhullError:
        hull = ConvexHull(centered, qhull_options="QJ" + limit)
    return drop_unused_vertices(points, _facing_out(centered, hull.simplices, hull.neighbors))


def _facing_out(points: Floats, triangles: Integers, neighbors: Integers) -> Integers:
    """Wind Qhull's triangles outward. Slivers have no normal to go by, so each follows its neighbour."""
    corners, across = triangles.tolist(), neighbors.tolist()
    flipped, queue = {0: False}, [0]
    for index in queue:
        for corner, other in enumerate(across[index]):
            if other not in flipped:
                start, end = corners[index][corner - 2], corners[index][corner - 1]
                runs_alike = corners[other][corners[other].index(end) - 1] == start
                flipped[other] = flipped[index] != runs_alike
                queue.append(other)
    flips = np.array([flipped[index] for index in range(len(corners))])
    triangles = np.where(flips[:, None], triangles[:, ::-1], triangles)
    return triangles if dots(area_vectors(points, triangles), points[triangles[:, 0]]).sum() > 0 else triangles[:, ::-1]


def polytope_of(points: Floats, most_vertices: int = MOST_VERTICES) -> Polytope:
    """Return the hull of points that are not flat, on the `most_vertices` that matter most, with whole faces."""
    vertices, triangles = hull_of(points, most_vertices)
    axes, widths = principal_frame(vertices)
    tolerance = min(_COPLANAR * widths.max(), 0.01 * widths.min())
    for _ in range(_MOST_REBUILDS):
        faces = _merged_faces(vertices, triangles, tolerance)
        is_corner = np.bincount(np.concatenate(faces)) >= 3
        if is_corner.all() and _is_sound(vertices, faces, 4 * tolerance):
            return _with_faces(vertices, triangles, faces)
        if is_corner.all():
            is_corner = ~_on_edges(vertices, _COPLANAR * widths.min())
        if is_corner.all() or is_corner.sum() < 4 or is_flat(vertices[is_corner]):
            # Faces that nearly line up have merged into one that is not convex.
            tolerance /= 30
        else:
            vertices, triangles = hull_of(vertices[is_corner])
    # Shaken a little, no three points line up, so each triangle has a true normal and can be a face.
    shakes = np.random.default_rng(0).uniform(-_COPLANAR, _COPLANAR, vertices.shape) * widths @ axes
    vertices, triangles = hull_of(vertices + shakes)
    return _with_faces(vertices, triangles, triangles.tolist())


def _on_edges(vertices: Floats, tolerance: float) -> Flags:
    """Mark the vertices that lie well between two others, within `tolerance` of the line."""
    found = np.zeros(len(vertices), bool)
    for start in vertices:
        spokes = vertices - start
        along = unit(spokes) @ spokes.T
        between = (along > 10 * tolerance) & (along < lengths(spokes)[:, None] - 10 * tolerance)
        found |= (between & (lengths(np.cross(unit(spokes)[:, None], spokes)) <= tolerance)).any(axis=0)
    return found


def _merged_faces(vertices: Floats, triangles: Integers, tolerance: float) -> list[list[int]]:
    """Merge coplanar triangles into polygons. Each, the largest first, takes in those that lie in its plane."""
    areas = area_vectors(vertices, triangles)
    normals = unit(areas)
    heights = vertices @ normals.T - dots(normals, vertices[triangles[:, 0]])
    in_plane = tolerance >= abs(heights)[triangles].max(axis=1).T
    free = np.ones(len(triangles), bool)
    faces = []
    for seed in np.argsort(-lengths(areas), kind="stable"):
        if not free[seed]:
            continue
        free[seed] = False
        members = in_plane[seed] & free
        if not members.any():
            faces.append(triangles[seed].tolist())
            continue
        free &= ~members
        corners = np.union1d(triangles[members], triangles[seed])
        spokes = vertices[corners] - vertices[corners].mean(axis=0)
        across = vertices[triangles[seed, 1]] - vertices[triangles[seed, 0]]
        angles = np.arctan2(spokes @ np.cross(normals[seed], across), spokes @ across)
        faces.append(corners[np.argsort(angles)].tolist())
    return faces


def _is_sound(vertices: Floats, faces: list[list[int]], tolerance: float) -> bool:
    """Return whether the faces close up, two to an edge, with no vertex above any of them."""
    sides = [(face[index - 1], corner) for face in faces for index, corner in enumerate(face)]
    if sorted(sides) != sorted({(end, start) for start, end in sides}):
        return False
    if len(vertices) - len(sides) // 2 + len(faces) != 2:
        return False
    normals = _face_normals(vertices, faces)
    heights = vertices @ normals.T - dots(normals, vertices[[face[0] for face in faces]])
    return bool(heights.max() <= tolerance and lengths(normals).min() > 0.5)


def _face_normals(vertices: Floats, faces: list[list[int]]) -> Floats:
    fans = np.array([(face[0], face[index - 1], face[index]) for face in faces for index in range(2, len(face))])
    starts = np.cumsum([0, *(len(face) - 2 for face in faces[:-1])])
    return unit(np.add.reduceat(area_vectors(vertices, fans), starts))


def _with_faces(vertices: Floats, triangles: Integers, faces: list[list[int]]) -> Polytope:
    center, normals = moments_of(vertices, triangles).center, _face_normals(vertices, faces)
    inner_radius = dots(normals, vertices[[face[0] for face in faces]] - center).min()
    return Polytope(
        read_only(vertices, np.float64),
        read_only(normals, np.float64),
        read_only(np.cumsum([0, *map(len, faces)]), np.int32),
        read_only(np.concatenate(faces), np.int32),
        center,
        float(inner_radius),
    )

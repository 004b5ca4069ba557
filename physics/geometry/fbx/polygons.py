"""Splits polygons into triangles."""

import manifold3d
import numpy as np

from physics.geometry.arrays import Floats, Integers, dots, unit


def triangulate(corners: Floats, starts: Integers, sizes: Integers) -> tuple[Integers, Integers]:
    """Split polygons, each a run of `corners`. Return triangles of indices into those, and each one's polygon."""
    triangles, owners = [np.zeros((0, 3), int)], [np.zeros(0, int)]
    for size in np.unique(sizes[sizes >= 3]).tolist():
        polygons = np.flatnonzero(sizes == size)
        rings = starts[polygons, None] + np.arange(size)
        fan = np.column_stack([np.zeros(size - 2, int), np.arange(1, size - 1), np.arange(2, size)])
        split = rings[:, fan]
        if size > 3:
            spokes = corners[rings] - corners[rings[:, :1]]
            areas = np.cross(spokes[:, 1:-1], spokes[:, 2:])
            normals = unit(areas.sum(axis=1))
            # A fan from the first corner will do unless one of its triangles faces backwards.
            folded = np.flatnonzero((dots(areas, normals[:, None]) < 0).any(axis=1))
            if size == 4:
                split[folded] = np.roll(rings[folded], 1, axis=1)[:, fan]
            else:
                for index in folded:
                    ears = manifold3d.triangulate([_flattened(spokes[index], normals[index])])
                    if len(ears) == size - 2:
                        split[index] = rings[index][ears]
        triangles.append(split.reshape(-1, 3))
        owners.append(polygons.repeat(size - 2))
    return np.concatenate(triangles), np.concatenate(owners)


def _flattened(points: Floats, normal: Floats) -> Floats:
    """Return a polygon's corners in its own plane, counter-clockwise."""
    across = unit(np.cross(normal, np.eye(3)[abs(normal).argmin()]))
    return np.column_stack([points @ across, points @ np.cross(normal, across)])

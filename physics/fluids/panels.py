"""Cuts a convex surface into the few panels on which fluids act."""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats, dots, lengths, sums_by, unit
from physics.geometry.moments import Moments

SLENDER: Final = 3.0  # A box with one side so many times the next is cut into four along it, not two.
CYLINDER_SIDES: Final = 8
SAMPLES: Final = 6  # Along each edge of a hull's triangle.
# Faces are sorted by the nearest of these normals: a cube's faces, edges and corners.
_DIRECTIONS: Final = unit(np.array([way for way in itertools.product((-1.0, 0.0, 1.0), repeat=3) if any(way)]))


@dataclass(frozen=True, eq=False)
class Patches:
    """Patches of a surface, a row each. Those of several like bodies have one more dimension in front."""

    centers: Floats
    # Farther out than the centres, so that sums over them have a face's true second moments: Gauss points.
    points: Floats
    areas: Floats  # Vectors along the normals.
    edges: Floats  # Two vectors each, from the centre to the sides.
    bulges: Floats
    # For true curves only, whose drag is then the same from every side: the mean cosine of the outline, and for the
    # side of a cylinder its axis.
    mean_cosines: Floats
    axes: Floats

    def placed(self, turn: Floats, position: Floats) -> "Patches":
        """Return them turned by a matrix, and then moved."""
        back = turn.swapaxes(-1, -2)
        return replace(
            self,
            centers=self.centers @ back + position,
            points=self.points @ back + position,
            areas=self.areas @ back,
            edges=self.edges @ back[..., None, :, :],
            axes=self.axes @ back,
        )


def _flat(centers: Floats, points: Floats, areas: Floats, edges: Floats) -> Patches:
    none = np.zeros(centers.shape[:-1])
    return Patches(centers, points, areas, edges, none, none, np.zeros_like(centers))


def _joined(*sets: Patches) -> Patches:
    return Patches(*map(np.concatenate, zip(*(vars(each).values() for each in sets), strict=True)))


def stacked(sets: Sequence[Patches]) -> Patches:
    """Return the patches of several members that have as many, with one more dimension in front."""
    return Patches(*map(np.stack, zip(*(vars(each).values() for each in sets), strict=True)))


def _gauss_stretch(count: int) -> float:
    return count / math.sqrt(count * count - 1)


@functools.cache
def _unit_box(cuts: tuple[int, ...]) -> Patches:
    rows, eye = [], np.eye(3)
    for axis, side in itertools.product(range(3), (1, -1)):
        a, b = (axis + 1) % 3, (axis + 2) % 3
        for i, j in itertools.product(range(cuts[a]), range(cuts[b])):
            u, v = eye[a] * ((2 * i + 1) / cuts[a] - 1), eye[b] * ((2 * j + 1) / cuts[b] - 1)
            normal, stretched = eye[axis] * side, u * _gauss_stretch(cuts[a]) + v * _gauss_stretch(cuts[b])
            edges = eye[a] / cuts[a], eye[b] / cuts[b]
            rows.append((normal + u + v, normal + stretched, normal * 4 / (cuts[a] * cuts[b]), edges))
    return _flat(*map(np.array, zip(*rows, strict=True)))


def box_patches(halves: Floats) -> Patches:
    """Return the patches of a box with these half sides; or, for rows of them, of each of several."""
    is_slender = halves.ndim == 1 and halves.max() > SLENDER * np.median(halves)
    box = _unit_box(tuple(4 if is_slender and axis == halves.argmax() else 2 for axis in range(3)))
    scale = halves[..., None, :]
    areas = box.areas * scale.prod(axis=-1, keepdims=True) / scale
    return _flat(box.centers * scale, box.points * scale, areas, box.edges * scale[..., None, :])


def sphere_patches(radius: float) -> Patches:
    """Return the 24 patches of a ball. They are all alike, so it has no grain."""
    box = _unit_box((2, 2, 2))
    normals, count = unit(box.centers), len(box.centers)
    area = 4 * math.pi * radius**2 / count
    across = unit(np.cross(normals, box.areas))
    edges = np.stack([across, np.cross(normals, across)], axis=1) * math.sqrt(area) / 2
    sagitta, ones = area / (2 * math.pi * radius), np.ones(count)
    centers = normals * radius
    return Patches(centers, centers, normals * area, edges, ones * sagitta / 2, ones * 2 / 3, 0 * normals)


def _tube_patches(radius: float, height: float) -> Patches:
    cuts, step = 4 if height > SLENDER * 2 * radius else 2, math.tau / CYLINDER_SIDES
    angles = np.repeat((np.arange(CYLINDER_SIDES) + 0.5) * step, cuts)
    normals, ones = np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)]), np.ones(len(angles))
    up = np.outer(ones, (0.0, 1.0, 0.0))
    heights = up * np.tile((np.arange(cuts) + 0.5) / cuts - 0.5, CYLINDER_SIDES)[:, None] * height
    return Patches(
        normals * radius + heights,
        normals * radius + heights * _gauss_stretch(cuts),
        normals * (radius * step * height / cuts),
        np.stack([up * height / cuts / 2, np.cross(normals, up) * radius * step / 2], axis=1),
        ones * radius * (1 - math.cos(step / 2)) / 2,
        ones * math.pi / 4,
        up,
    )


def cylinder_patches(radius: float, height: float) -> Patches:
    """Return the patches of a cylinder along Y."""
    box, side = _unit_box((2, 2, 2)), radius * math.sqrt(math.pi) / 2  # Of a square with an end's area.
    ends, scale = box.areas[:, 1] != 0, np.array([side, height / 2, side])
    caps = _flat(
        box.centers[ends] * scale, box.points[ends] * scale, box.areas[ends] * side**2, box.edges[ends] * scale
    )
    return _joined(_tube_patches(radius, height), caps)


def capsule_patches(radius: float, height: float) -> Patches:
    """Return the patches of a capsule along Y, whose straight part is `height` long."""
    ball = sphere_patches(radius)
    centers = ball.centers + np.sign(ball.centers) * (0, height / 2, 0)
    ends = replace(ball, centers=centers, points=centers)
    return _joined(_tube_patches(radius, height), ends) if height > 1e-6 * radius else ball


@functools.cache
def _sample_weights() -> Floats:
    """Return the barycentric centres of the equal triangles into which `SAMPLES` cuts one."""
    cells = [(i + part, j + part) for part in (1 / 3, 2 / 3) for i in range(SAMPLES) for j in range(SAMPLES)]
    return np.divide([(u, v, SAMPLES - u - v) for u, v in cells if u + v < SAMPLES], SAMPLES)


def hull_patches(corners: Floats, moments: Moments) -> Patches:
    """Return the patches of a convex hull's triangles, which are gathered by how they face and by their octant."""
    frame, weights = np.linalg.eigh(moments.spread)[1], _sample_weights()
    faces = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2
    samples = (weights @ corners).reshape(-1, 3)
    vectors = np.repeat(faces / len(weights), len(weights), axis=0)
    facing = np.unique((vectors @ frame @ _DIRECTIONS.T).argmax(axis=1), return_inverse=True)[1]
    octants = ((samples - moments.center) @ frame > 0) @ (1, 2, 4)
    _, first, labels = np.unique(facing * 8 + octants, return_index=True, return_inverse=True)
    sizes, count = lengths(vectors)[:, None] + 1e-300, len(first)
    totals = np.bincount(labels, sizes[:, 0])[:, None]
    centers, areas = sums_by(labels, samples * sizes, count) / totals, sums_by(labels, vectors, count)
    normals = unit(areas)

    offsets = samples - centers[labels]
    heights = dots(offsets, normals[labels])
    offsets -= normals[labels] * heights[:, None]
    spreads = np.stack([sums_by(labels, offsets * offsets[:, [axis]] * sizes, count) for axis in range(3)], axis=1)
    variances, axes = np.linalg.eigh(spreads / totals[..., None])
    edges = (axes * np.sqrt(3 * abs(variances))[:, None]).swapaxes(1, 2)[:, 1:]
    bulges = np.sqrt(3 * np.bincount(labels, heights**2 * sizes[:, 0]) / totals[:, 0])

    face_of = facing[first]
    middles = sums_by(face_of, centers * totals, facing.max() + 1) / np.bincount(face_of, totals[:, 0])[:, None]
    outward = centers - middles[face_of]
    outward -= normals * dots(outward, normals)[:, None]
    return replace(_flat(centers, centers + outward * (_gauss_stretch(2) - 1), areas, edges), bulges=bulges)

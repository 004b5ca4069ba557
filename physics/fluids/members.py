"""Sorts a body's convex parts into members: the convex pieces that a fluid flows round.

Parts that leave little room between them are one member, which is their hull: the logs of a raft, or the plates of a
boat with its hollow. A wing or a fin stays a member of its own.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Final, TypeVar

import numpy as np

from physics.core.geometry_pool import unit_surface
from physics.fluids.panels import (
    Patches,
    box_patches,
    capsule_patches,
    cylinder_patches,
    hull_patches,
    sphere_patches,
)
from physics.geometry.arrays import Floats, Integers, dots, extent_of, lengths, unit
from physics.geometry.hollows import Hollow
from physics.geometry.moments import Moments, moments_of
from physics.geometry.polytopes import hull_of, is_flat, principal_frame
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.geometry.triangles import area_vectors
from physics.geometry.unions import ShapeWithGeometry
from physics.model.shapes import Box, Capsule, Cylinder, Mesh, Shape, Sphere
from physics.state import BOX, CYLINDER, SPHERE

MOST_VOID: Final = 0.6  # Two members join if their hull adds no more than this share of the smaller one.
MOST_CORNERS: Final = 256
NEAR: Final = 0.1  # Of the smaller one's size. Members that are farther apart are not tried.
_WAYS: Final = np.array([way for way in itertools.product(range(-2, 3), repeat=3) if math.gcd(*way) == 1], float)


@dataclass(frozen=True, eq=False)
class Member:
    """A convex piece of a body, in the body's frame."""

    vertices: Floats
    triangles: Integers
    own_patches: Patches | None = None  # Of a primitive shape.
    is_smooth: bool = True  # It is one part, and not the hull of several.

    @cached_property
    def moments(self) -> Moments:
        return moments_of(self.vertices, self.triangles)

    @cached_property
    def faces(self) -> Floats:
        """Each triangle's normal, as long as its area."""
        return area_vectors(self.vertices, self.triangles)

    @cached_property
    def bounds(self) -> Floats:
        return np.array([self.vertices.min(axis=0), self.vertices.max(axis=0)])

    @cached_property
    def patches(self) -> Patches:
        return self.own_patches or hull_patches(self.vertices[self.triangles], self.moments)

    @cached_property
    def planes(self) -> tuple[Floats, Floats]:
        """Each face's normal, and how far along that it lies."""
        sound = lengths(self.faces) > 1e-9 * lengths(self.faces).max()
        normals = unit(self.faces[sound])
        return normals, dots(normals, self.vertices[self.triangles[sound, 0]])

    def holds(self, points: Floats) -> Floats:
        """Return 1 for each point that is inside, and 0 for each other."""
        (normals, levels), inside = self.planes, np.zeros(points.shape[:-1])
        near = ((points >= self.bounds[0]) & (points <= self.bounds[1])).all(axis=-1)
        inside[near] = (points[near] @ normals.T <= levels).all(axis=-1)
        return inside


@dataclass(frozen=True, eq=False)
class _Group:
    """Parts that are to be one member. Its few corners stand for its hull while others are tried beside it."""

    parts: tuple[Member, ...]
    corners: Floats
    volume: float
    bounds: Floats


Bounded = TypeVar("Bounded", Member, _Group)


def _group_of(parts: tuple[Member, ...], points: Floats) -> _Group:
    from scipy.spatial import ConvexHull

    # The farthest points each way, as if the group were as thick as it is long.
    axes, widths = principal_frame(points)
    local = (points - points[0]) @ axes.T / widths
    kept = np.unique((local @ _WAYS.T).argmax(axis=0))
    volume = ConvexHull(local[kept], qhull_options="QJ").volume * widths.prod()
    return _Group(parts, points[kept], float(volume), np.array([points.min(axis=0), points.max(axis=0)]))


def members_of(pieces: Sequence[ShapeWithGeometry], hollows: Sequence[Hollow]) -> list[Member]:
    """Return the members of a body with these shapes and hollows."""
    parts = [part for piece in pieces for part in _parts_of(piece)]
    spaces = [hollow.corners.reshape(-1, 3) for hollow in hollows]
    parts += [Member(*hull_of(points, MOST_CORNERS)) for points in spaces if not is_flat(points)]
    if len(parts) == 1:
        return parts
    waiting = sorted((_group_of((part,), part.vertices) for part in parts), key=lambda group: group.volume)
    groups: list[_Group] = []
    while waiting:
        group = waiting.pop()
        for other in _near(group, groups):
            joined = _group_of((*other.parts, *group.parts), np.concatenate([other.corners, group.corners]))
            if joined.volume - other.volume - group.volume <= MOST_VOID * min(other.volume, group.volume):
                groups.remove(other)
                waiting.append(joined)  # It may now take in more.
                break
        else:
            groups.append(group)
    return [_member_of(group.parts) for group in groups]


def _member_of(parts: Sequence[Member]) -> Member:
    """Return the hull of some parts: the largest itself, if the others are inside it."""
    largest = max(parts, key=lambda part: part.moments.volume)
    if all(part is largest or largest.holds(part.vertices).all() for part in parts):
        return largest
    return Member(*hull_of(np.concatenate([part.vertices for part in parts]), MOST_CORNERS), is_smooth=False)


def exposures_of(member: Member, members: Sequence[Member]) -> Floats:
    """Return the share of each of a member's patches that no other member buries."""
    patches, steps = member.patches, np.array([(u, v) for u in (-2, 0, 2) for v in (-2, 0, 2)]) / 3
    lift = unit(patches.areas) * (1e-4 * extent_of(member.vertices))
    samples = (patches.centers + lift)[:, None] + steps @ patches.edges
    exposed = np.ones(samples.shape[:2])
    for other in _near(member, [other for other in members if other is not member]):
        exposed *= 1 - other.holds(samples)
    return np.asarray(exposed.mean(axis=1))


def _near(member: Bounded, others: Sequence[Bounded]) -> list[Bounded]:
    if not others:
        return []
    (low, high), (lows, highs) = member.bounds, np.array([other.bounds for other in others]).swapaxes(0, 1)
    gaps, sizes = np.maximum(lows - high, low - highs).max(axis=1), np.minimum(highs - lows, high - low).max(axis=1)
    return [others[index] for index in np.flatnonzero(gaps < NEAR * sizes).tolist()]


def _parts_of(piece: ShapeWithGeometry) -> Iterator[Member]:
    shape, geometry = piece
    turn, position = matrix_of(quaternion_of(shape.rotation)), np.array(shape.position, float)
    if geometry is None:
        vertices, triangles, patches = _primitive(shape)
        yield Member(vertices @ turn.T + position, triangles, patches.placed(turn, position))
        return
    scale = shape.scales if isinstance(shape, Mesh) else (1, 1, 1)
    for part in geometry.parts:
        yield Member(*hull_of(part.vertices * scale @ turn.T + position))


def _primitive(shape: Shape) -> tuple[Floats, Integers, Patches]:
    """Return the vertices, triangles and patches of a shape that is no hull or mesh, in its own frame."""
    match shape:
        case Box(size=size):
            box, halves = unit_surface(BOX), np.array(size) / 2
            return box.vertices * halves, box.triangles, box_patches(halves)
        case Cylinder(radius=r, height=h):
            prism = unit_surface(CYLINDER)
            return prism.vertices * (r, h / 2, r), prism.triangles, cylinder_patches(r, h)
        case Capsule(radius=r, height=h):
            ball = unit_surface(SPHERE)
            return ball.vertices * r + np.sign(ball.vertices) * (0, h / 2, 0), ball.triangles, capsule_patches(r, h)
        case _:
            assert isinstance(shape, Sphere)
            ball = unit_surface(SPHERE)
            return ball.vertices * shape.radius, ball.triangles, sphere_patches(shape.radius)

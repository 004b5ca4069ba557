"""Sorts a body's convex parts into members: the convex pieces that a fluid flows round.

Parts that leave little room between them are one member, which is their hull: the logs of a raft, or the plates of a
boat with its hollow. A wing or a fin stays a member of its own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Final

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
from physics.geometry.polytopes import hull_of, is_flat
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.geometry.triangles import area_vectors
from physics.geometry.unions import ShapeWithGeometry
from physics.model.shapes import Box, Capsule, Cylinder, Mesh, Shape, Sphere
from physics.state import BOX, CYLINDER, SPHERE

MOST_VOID: Final = 0.6  # Two members join if their hull adds no more than this share of the smaller one.
MOST_CORNERS: Final = 256
NEAR: Final = 0.1  # Of the smaller one's size. Members that are farther apart are not tried.


@dataclass(frozen=True, eq=False)
class Member:
    """A convex piece of a body, in the body's frame."""

    vertices: Floats
    triangles: Integers
    own_patches: Patches | None = None  # Of a primitive shape.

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

    def holds(self, points: Floats) -> Floats:
        """Return 1 for each point that is inside, and 0 for each other."""
        sound = lengths(self.faces) > 1e-9 * lengths(self.faces).max()
        normals = unit(self.faces[sound])
        levels = dots(normals, self.vertices[self.triangles[sound, 0]])
        return np.asarray((points @ normals.T <= levels).all(axis=-1), float)


def members_of(pieces: Sequence[ShapeWithGeometry], hollows: Sequence[Hollow]) -> list[Member]:
    """Return the members of a body with these shapes and hollows."""
    parts = [part for piece in pieces for part in _parts_of(piece)]
    spaces = [hollow.corners.reshape(-1, 3) for hollow in hollows]
    parts += [Member(*hull_of(points, MOST_CORNERS)) for points in spaces if not is_flat(points)]
    waiting, members = sorted(parts, key=lambda part: part.moments.volume), list[Member]()
    while waiting:
        member = waiting.pop()
        for other in _near(member, members):
            if joined := _joined(other, member):
                members.remove(other)
                waiting.append(joined)  # It may now take in more.
                break
        else:
            members.append(member)
    return members


def exposures_of(member: Member, members: Sequence[Member]) -> Floats:
    """Return the share of each of a member's patches that no other member buries."""
    patches, steps = member.patches, np.array([(u, v) for u in (-2, 0, 2) for v in (-2, 0, 2)]) / 3
    lift = unit(patches.areas) * (1e-4 * extent_of(member.vertices))
    samples = (patches.centers + lift)[:, None] + steps @ patches.edges
    exposed = np.ones(samples.shape[:2])
    for other in _near(member, [other for other in members if other is not member]):
        exposed *= 1 - other.holds(samples)
    return np.asarray(exposed.mean(axis=1))


def _near(member: Member, others: Sequence[Member]) -> list[Member]:
    if not others:
        return []
    (low, high), (lows, highs) = member.bounds, np.array([other.bounds for other in others]).swapaxes(0, 1)
    gaps, sizes = np.maximum(lows - high, low - highs).max(axis=1), np.minimum(highs - lows, high - low).max(axis=1)
    return [others[index] for index in np.flatnonzero(gaps < NEAR * sizes).tolist()]


def _joined(first: Member, second: Member) -> Member | None:
    """Return the one member that two make, if they leave little room between them."""
    small, large = sorted((first, second), key=lambda member: member.moments.volume)
    hull = Member(*hull_of(np.concatenate([first.vertices, second.vertices]), MOST_CORNERS))
    growth = hull.moments.volume - large.moments.volume
    if growth > (1 + MOST_VOID) * small.moments.volume:
        return None
    return large if large.own_patches and large.holds(small.vertices).all() else hull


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

"""Volume, centre of mass and inertia, from a body's shapes."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.geometry.moments import Moments, moments_of
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.geometry.solids import SolidGeometry, geometry_of
from physics.geometry.surfaces import Surface
from physics.geometry.unions import ShapeUnion, ShapeWithGeometry, union_of
from physics.model.bodies import DEFAULT_DENSITY, Rigid
from physics.model.shapes import Box, Capsule, Cylinder, Mesh, Polyhedron, Shape, Sphere

LEAST_MASS: Final = 1e-13
MOST_MASS: Final = 1e16

Geometries = Mapping[Hashable, SolidGeometry]


@dataclass(frozen=True, eq=False)
class MassProperties:
    """A body's volume, mass, centre of mass and inertia tensor."""

    volume: float
    mass: float
    center: Floats  # In the body's frame.
    inertia: Floats  # About the centre, in the body's frame.
    solid: Moments | None = None  # Of its volume. Without it, the density is even and the rest tells.


def source_of(shape: Polyhedron | Mesh) -> Hashable:
    """Return what a shape's geometry is made from, as its key in `Geometries`."""
    return shape.points if isinstance(shape, Polyhedron) else (shape.file, shape.collision, shape.signs)


def geometries_of(shapes: Sequence[Shape], dummy: bool, place: str, known: Geometries | None = None) -> Geometries:
    """Return the geometry of each hull and mesh among some shapes.

    Errors start with `place`. A body keeps what it has `known`, so that its file may be moved meanwhile.
    """
    found = {}
    for index, shape in enumerate(shapes):
        if isinstance(shape, Polyhedron | Mesh):
            try:
                found[source_of(shape)] = (known or {}).get(source_of(shape)) or geometry_of(shape, dummy)
            except SceneError as error:
                raise SceneError(
                    f"{place}.shapes.{index}{'.' if isinstance(shape, Polyhedron) else '.file: '}{error}"
                ) from None
    return found


def _moments(shape: Shape, geometries: Geometries) -> Moments:
    """Return the moments of a shape, in its own frame."""
    match shape:
        case Sphere(radius=r):
            volume = 4 / 3 * math.pi * r**3
            spread = [volume * r * r / 5] * 3
        case Box(size=size):
            volume = math.prod(size)
            spread = [volume * side * side / 12 for side in size]
        case Cylinder(radius=r, height=h):
            volume = math.pi * r * r * h
            spread = [volume * r * r / 4, volume * h * h / 12, volume * r * r / 4]
        case Capsule(radius=r, height=h):
            rod, ends = math.pi * r * r * h, 4 / 3 * math.pi * r**3
            volume, across = rod + ends, (rod / 4 + ends / 5) * r * r
            spread = [across, rod * h * h / 12 + ends * (r * r / 5 + 3 * r * h / 8 + h * h / 4), across]
        case _:
            assert isinstance(shape, Polyhedron | Mesh)
            moments = geometries[source_of(shape)].moments
            return moments.scaled(shape.scales) if isinstance(shape, Mesh) else moments
    return Moments(volume, np.zeros(3), np.diag(spread))


def pieces_of(shapes: Sequence[Shape], geometries: Geometries) -> list[ShapeWithGeometry]:
    """Pair each shape with its geometry, if it has one."""
    return [(shape, geometries[source_of(shape)] if isinstance(shape, Polyhedron | Mesh) else None) for shape in shapes]


def body_union(body: Rigid, geometries: Geometries) -> ShapeUnion:
    """Return the union of a body's shapes.

    What they share belongs to one with a `mass` of its own, or else to the densest, or else to the earliest.
    """
    if len(body.shapes) == 1:
        return ShapeUnion((None,), None)
    claims = [math.inf if shape.mass else shape.density or body.density or DEFAULT_DENSITY for shape in body.shapes]
    order = sorted(range(len(claims)), key=lambda index: -claims[index])
    union = union_of(pieces_of([body.shapes[index] for index in order], geometries))
    return ShapeUnion(tuple(union.remainders[place] for place in np.argsort(order)), union.surface)


def placed_moments(shape: Shape, remainder: Surface | None, geometries: Geometries) -> Moments:
    """Return the moments of a shape's own part of its body, in the body's frame.

    One that is all hidden has no volume.
    """
    if remainder is not None and len(remainder.triangles):
        return moments_of(remainder.vertices, remainder.triangles)
    own, turn = _moments(shape, geometries), matrix_of(quaternion_of(shape.rotation))
    share = float(remainder is None)
    return Moments(own.volume * share, shape.position + turn @ own.center, turn @ own.spread @ turn.T * share)


def combine_moments(parts: Sequence[Moments], weights: Floats | None = None) -> Moments:
    """Sum moments by the parallel axis theorem. Given densities as weights, the result's volume is a mass."""
    weights = np.ones(len(parts)) if weights is None else weights
    if len(parts) == 1:
        return Moments(parts[0].volume * weights[0], parts[0].center, parts[0].spread * weights[0])
    amounts, centers = weights * [part.volume for part in parts], np.array([part.center for part in parts])
    center = amounts @ centers / amounts.sum()
    own = np.einsum("n,nij->ij", weights, np.array([part.spread for part in parts]))
    return Moments(float(amounts.sum()), center, own + (centers - center).T * amounts @ (centers - center))


def mass_properties(body: Rigid, geometries: Geometries) -> MassProperties:
    """Work out a body's mass properties from its shapes and keys. Refuse a mass that cannot be simulated."""
    remainders = body_union(body, geometries).remainders
    parts = [placed_moments(shape, rest, geometries) for shape, rest in zip(body.shapes, remainders, strict=True)]
    # A shape with a mass of its own keeps all of it, wherever it lies.
    weighed = [
        placed_moments(shape, None, geometries) if shape.mass and rest else part
        for shape, rest, part in zip(body.shapes, remainders, parts, strict=True)
    ]
    densities = [
        shape.mass / part.volume if shape.mass else shape.density or body.density or DEFAULT_DENSITY
        for shape, part in zip(body.shapes, weighed, strict=True)
    ]
    whole = combine_moments(weighed, np.array(densities))
    mass = body.mass or math.fsum(
        shape.mass or density * part.volume for shape, density, part in zip(body.shapes, densities, parts, strict=True)
    )
    if not LEAST_MASS <= mass <= MOST_MASS:
        raise SceneError(
            f"{body.name}.mass: its size and density give {mass:.3g} kg, "
            f"outside the {LEAST_MASS:g} to {MOST_MASS:g} kg that can be simulated"
        )
    if body.inertia is None:
        inertia = (np.trace(whole.spread) * np.eye(3) - whole.spread) * (mass / whole.volume)
    else:
        inertia = np.array(body.inertia) if isinstance(body.inertia[0], tuple) else np.diag(np.array(body.inertia))
    solid = combine_moments(parts)
    center = whole.center if body.center_of_mass is None else np.array(body.center_of_mass)
    return MassProperties(float(solid.volume), mass, center, inertia, solid)

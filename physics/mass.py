"""Volume, centre of mass and inertia, from a body's shapes."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from physics.errors import SceneError
from physics.frame import Floats
from physics.geometry.moments import Moments
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.geometry.solids import SolidGeometry, geometry_of
from physics.model.bodies import DEFAULT_DENSITY, Rigid
from physics.model.shapes import Box, Capsule, Cylinder, Hull, Mesh, Shape, Sphere

LEAST_MASS: Final = 1e-13
MOST_MASS: Final = 1e16

Geometries = Mapping[Hashable, SolidGeometry]


@dataclass(frozen=True, eq=False)
class MassProperties:
    volume: float
    mass: float
    center: Floats  # In the body's frame.
    inertia: Floats  # About the centre, in the body's frame.


def source_of(shape: Hull | Mesh) -> Hashable:
    """What a shape's geometry is made from."""
    return shape.points if isinstance(shape, Hull) else (shape.file, shape.collision)


def geometries_of(shapes: Sequence[Shape], dummy: bool, place: str, known: Geometries | None = None) -> Geometries:
    """Those of the hulls and meshes. A body keeps what it has `known`, so that its file may be moved meanwhile."""
    found = {}
    for index, shape in enumerate(shapes):
        if isinstance(shape, Hull | Mesh):
            try:
                found[source_of(shape)] = (known or {}).get(source_of(shape)) or geometry_of(shape, dummy)
            except SceneError as error:
                raise SceneError(
                    f"{place}.shapes.{index}{'.' if isinstance(shape, Hull) else '.file: '}{error}"
                ) from None
    return found


def _moments(shape: Shape, geometries: Geometries) -> Moments:
    """In the shape's own frame."""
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
            assert isinstance(shape, Hull | Mesh)
            moments = geometries[source_of(shape)].moments
            return moments.scaled(shape.scales) if isinstance(shape, Mesh) else moments
    return Moments(volume, np.zeros(3), np.diag(spread))


def mass_properties(body: Rigid, geometries: Geometries) -> MassProperties:
    parts = [_moments(shape, geometries) for shape in body.shapes]
    volumes = np.array([part.volume for part in parts])
    masses = np.array(
        [
            shape.mass or (shape.density or body.density or DEFAULT_DENSITY) * part.volume
            for shape, part in zip(body.shapes, parts, strict=True)
        ]
    )
    mass = body.mass or float(masses.sum())
    if not LEAST_MASS <= mass <= MOST_MASS:
        raise SceneError(
            f"{body.name}.mass: its size and density give {mass:.3g} kg, "
            f"outside the {LEAST_MASS:g} to {MOST_MASS:g} kg that can be simulated"
        )
    masses *= mass / masses.sum()
    turns = matrix_of([quaternion_of(shape.rotation) for shape in body.shapes])
    centers = np.array(
        [shape.position + turn @ part.center for shape, turn, part in zip(body.shapes, turns, parts, strict=True)]
    )
    center = masses @ centers / mass if len(parts) > 1 else centers[0]
    if body.inertia is None:
        own = turns @ np.array([part.spread for part in parts]) @ turns.transpose(0, 2, 1)
        spread = np.einsum("n,nij->ij", masses / volumes, own) + (centers - center).T * masses @ (centers - center)
        inertia = np.trace(spread) * np.eye(3) - spread
    else:
        inertia = np.array(body.inertia) if isinstance(body.inertia[0], tuple) else np.diag(np.array(body.inertia))
    return MassProperties(
        float(volumes.sum()), mass, center if body.center_of_mass is None else np.array(body.center_of_mass), inertia
    )

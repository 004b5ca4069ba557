"""Turns shapes into rows of colliders."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from physics.core.blueprints import COLLIDER, WEIGHTLESS, Blueprint
from physics.core.geometry_pool import GeometryPool, unit_surface
from physics.geometry.arrays import Floats
from physics.geometry.mass import Geometries, MassProperties, source_of
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.model.bodies import Solid
from physics.model.keys import ZERO
from physics.model.shapes import Box, Capsule, Cylinder, Mesh, Plane, Polyhedron, Shape, Sphere
from physics.state import BOX, CAPSULE, CYLINDER, HULL, MESH, PLANE, SPHERE

# Tolerances follow a collider's size, from its middle to a corner, up to a limit in metres: 20 mm is more than a die.
# Slop is how far apart things may be and count as touching; contacts are made within the margin; and sag is how far a
# resting contact may give way before it is stiffened.
SLOP_SHARE, MOST_SLOP = 0.02, 0.005
MARGIN_SHARE, MOST_MARGIN = 0.08, 0.02
SAG_SHARE, LEAST_SAG, MOST_SAG = 0.0015, 5e-5, 0.002
# A sheet's are held within these shares of half its thickness, or a deck of cards would sink into itself.
THIN_MARGIN_SHARE, THIN_SAG_SHARE = 1.5, 0.06
PLANE_SIZE: Final = 1e3  # Stands for a plane's size where one is needed.


@dataclass(frozen=True)
class ShapeDefaults:
    """What a body gives to those of its shapes that do not say."""

    friction: float
    restitution: float = 0.0
    rolling_resistance: float = 0.0
    displaces: bool = False
    static_friction: float | None = None


GLASS: Final = ShapeDefaults(friction=0.4)


def blueprint_of_shapes(
    pool: GeometryPool,
    shapes: Sequence[Shape],
    defaults: ShapeDefaults = GLASS,
    weight: MassProperties = WEIGHTLESS,
    geometries: Geometries | None = None,
) -> Blueprint:
    """Return the blueprint of a body with these shapes. Any hulls and meshes must be among the `geometries`."""
    geometries = geometries or {}
    moments, axes = np.linalg.eigh(weight.inertia)
    # Moments that differ only by rounding are made equal: such a body then takes the cheap and exact way of turning.
    moments = np.maximum(
        np.where(abs(moments - moments[1]) < 1e-9 * moments[1], moments[1], moments), 1e-12 * moments[2]
    )
    made = [_colliders(defaults, shape, weight.center, geometries, pool) for shape in shapes]
    reach = max((own for _, own in made), default=0.0)
    return Blueprint(geometries, weight, moments, axes.T, reach, b"".join(rows for rows, _ in made))


def surface_of(shape: Shape, body: ShapeDefaults | Solid) -> dict[str, float]:
    """Return the friction, static friction and restitution in force for a shape of a body.

    A shape with a friction of its own is another material, so it does not take the body's static friction.
    """
    owner = body if shape.friction is None else shape
    friction, static = owner.friction or 0.0, (owner if shape.static_friction is None else shape).static_friction or 0.0
    restitution = body.restitution if shape.restitution is None else shape.restitution
    return {"friction": friction, "static_friction": max(static, friction), "restitution": restitution}


def displaces(shape: Shape, geometries: Geometries) -> bool:
    """Return whether a shape displaces fluid. A plane does not, nor a dummy's triangles, which may have no inside."""
    return not (isinstance(shape, Plane) or (isinstance(shape, Mesh) and geometries[source_of(shape)].triangle_mesh))


def _parts(shape: Shape, geometries: Geometries, pool: GeometryPool) -> Iterator[dict[str, Any]]:
    """Yield, for each of a shape's colliders, the fields that lie in the shape's own frame."""
    match shape:
        case Sphere(radius=r):
            yield {"kind": SPHERE, "half": ZERO, "radius": r, "inner_radius": r}
        case Capsule(radius=r, height=h):
            yield {"kind": CAPSULE, "size": (0, h / 2, 0), "half": (0, h / 2, 0), "radius": r, "inner_radius": r}
        case Cylinder(radius=r, height=h):
            yield {"kind": CYLINDER, "size": (r, h / 2, r), "half": (r, h / 2, r), "inner_radius": min(r, h / 2)}
        case Box(size=size):
            half = [side / 2 for side in size]
            yield {"kind": BOX, "size": half, "half": half, "inner_radius": min(half)}
        case Plane():
            yield {"kind": PLANE, "half": (PLANE_SIZE, 0, PLANE_SIZE), "inner_radius": PLANE_SIZE}
        case _:
            geometry, scale = geometries[source_of(shape)], shape.scales if isinstance(shape, Mesh) else (1, 1, 1)
            if geometry.triangle_mesh is not None:
                yield {
                    "kind": MESH,
                    "geometry": pool.triangle_mesh(geometry.key, geometry.triangle_mesh),
                    "inner_radius": PLANE_SIZE,
                    "size": scale,
                    **_bounds(geometry.triangle_mesh.vertices * scale),
                }
            for number, part in enumerate(geometry.parts):
                yield {
                    "kind": HULL,
                    "geometry": pool.polytope((geometry.key, number), part),
                    "inner_center": part.center * scale,
                    "inner_radius": part.inner_radius * min(scale),
                    "size": scale,
                    **_bounds(part.vertices * scale),
                }


def _bounds(vertices: Floats) -> dict[str, Floats]:
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    return {"middle": (low + high) / 2, "half": (high - low) / 2}


def tolerances(sizes: Any, inner_radii: Any) -> tuple[Any, Any, Any]:
    """Return the linear slop, speculative margin and allowed penetration of a collider, or arrays of them."""
    slop = np.minimum(np.minimum(SLOP_SHARE * sizes, MOST_SLOP), inner_radii / 2)
    sag = np.minimum(np.minimum(np.maximum(SAG_SHARE * sizes, LEAST_SAG), MOST_SAG), SLOP_SHARE * sizes)
    margin = np.minimum(np.minimum(MARGIN_SHARE * sizes, MOST_MARGIN), THIN_MARGIN_SHARE * inner_radii)
    return slop, margin, np.minimum(sag, THIN_SAG_SHARE * inner_radii)


def _colliders(
    defaults: ShapeDefaults, shape: Shape, center: Floats, geometries: Geometries, pool: GeometryPool
) -> tuple[bytes, float]:
    """Return a shape's rows, and how far it reaches from the centre of mass."""
    orientation, offset = quaternion_of(shape.rotation), shape.position - center
    turn, parts, reach = matrix_of(orientation), list(_parts(shape, geometries, pool)), 0.0
    rows = np.zeros(len(parts), COLLIDER)
    for row, part in zip(rows, parts, strict=True):
        corner, radius = math.hypot(*part["half"]), part.get("radius", 0.0)
        size, lever = corner + radius, math.hypot(*offset + turn @ part.get("middle", ZERO)) + corner
        slop, margin, sag = tolerances(size, part["inner_radius"])
        rolling_radius = shape.radius if isinstance(shape, Cylinder) else part["inner_radius"]
        part |= {
            "offset": offset,
            "orientation": orientation,
            "lever": lever,
            "slop": slop,
            "margin": margin,
            "max_penetration": sag,
            **surface_of(shape, defaults),
            "rolling": defaults.rolling_resistance * rolling_radius,
        }
        for field, value in part.items():
            row[field] = value
        reach = max(reach, lever + radius)
    is_solid = defaults.displaces and displaces(shape, geometries)
    if is_solid and isinstance(shape, Polyhedron | Mesh):
        geometry = geometries[source_of(shape)]
        rows["surface"][0] = pool.surface(geometry.key, geometry.surface)
    elif is_solid:
        kind = SPHERE if isinstance(shape, Capsule) else parts[0]["kind"]
        rows["surface"][0] = pool.surface(kind, unit_surface(kind))
    # Convex parts only approximate the surface, which may stand out a little.
    return rows.view(np.uint8).tobytes(), 1.1 * reach

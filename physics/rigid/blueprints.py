"""Works out the blueprint of a rigid body or a dummy: its mass, its colliders, and the volume that it displaces."""

import dataclasses
import functools
import hashlib
import operator
from collections.abc import Callable, Hashable, Sequence
from typing import Final

from physics.core.blueprints import WEIGHTLESS, Blueprint, Displacement, Hollows, Triangles
from physics.core.colliders import ShapeDefaults, blueprint_of_shapes, displaces
from physics.core.geometry_pool import GeometryPool
from physics.geometry.hollows import Hollow, hollows_of
from physics.geometry.mass import (
    Geometries,
    MassProperties,
    body_union,
    combine_moments,
    geometries_of,
    mass_properties,
    pieces_of,
    placed_moments,
)
from physics.geometry.surfaces import Surface
from physics.geometry.unions import union_of
from physics.model.bodies import Dummy, Rigid, Solid
from physics.model.keys import Effect, keys_with

MOST_DUMMY_SHAPES: Final = 64  # A dummy with more is a level, whose overlaps would take long to find.


def blueprint_key(spec: Solid) -> Hashable:
    """Return the values that a blueprint is made from: those of the keys that rebuild a body."""
    for shape in spec.shapes:
        if shape.extras is not None:  # They may have no hash.
            return id(spec)
    return type(spec), _rebuilding_values(type(spec))(spec)


@functools.cache
def _rebuilding_values(kind: type[Solid]) -> Callable[[Solid], Hashable]:
    return operator.attrgetter(*keys_with(kind, Effect.REBUILD))


def blueprint_of(spec: Solid, pool: GeometryPool, known: Geometries | None) -> Blueprint:
    """Return a solid's blueprint. It keeps the geometry that it has `known`, so its files may have moved."""
    geometries = geometries_of(spec.shapes, isinstance(spec, Dummy), spec.name, known)
    weight = mass_properties(spec, geometries) if isinstance(spec, Rigid) else WEIGHTLESS
    defaults = ShapeDefaults(
        spec.friction, spec.restitution, getattr(spec, "rolling_resistance", 0.0), True, spec.static_friction
    )
    blueprint = blueprint_of_shapes(pool, spec.shapes, defaults, weight, geometries)
    return dataclasses.replace(blueprint, displacement=_displacement_of(spec, weight, geometries, pool))


def _displacement_of(
    node: Solid, weight: MassProperties, geometries: Geometries, pool: GeometryPool
) -> Displacement | None:
    shapes, solid = [shape for shape in node.shapes if displaces(shape, geometries)], weight.solid
    pieces = pieces_of(shapes, geometries)
    if isinstance(node, Rigid):
        skin, hollows = body_union(node, geometries).surface, hollows_of(pieces)
    elif shapes:
        union = union_of(pieces if len(pieces) <= MOST_DUMMY_SHAPES else [])
        rests = union.remainders or [None] * len(shapes)
        solid = combine_moments(
            [placed_moments(shape, rest, geometries) for shape, rest in zip(shapes, rests, strict=True)]
        )
        skin, hollows = union.surface, ()
    if solid is None:
        return None
    return Displacement(
        solid,
        combine_moments([solid, *(hollow.moments for hollow in hollows)]) if hollows else solid,
        (0, 0) if skin is None else _span_of(skin, pool),
        pooled(hollows, pool),
    )


def pooled(hollows: Sequence[Hollow], pool: GeometryPool) -> Hollows:
    """Return hollows with the rows of their linings and lids."""
    return tuple((hollow, _span_of(hollow.lining, pool), _span_of(hollow.lid, pool)) for hollow in hollows)


def _span_of(surface: Surface, pool: GeometryPool) -> Triangles:
    return pool.surface(hashlib.sha256(surface.vertices.tobytes() + surface.triangles.tobytes()).digest(), surface)

"""What a node's shapes and materials come to: its mass properties, its colliders, and the volume that it displaces."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final, Protocol

import numpy as np

from physics.geometry.arrays import Floats, Integers
from physics.geometry.hollows import Hollow
from physics.geometry.mass import Geometries, MassProperties
from physics.geometry.moments import Moments
from physics.jit.rows import Span, layout_of
from physics.state import Collider

COLLIDER: Final = layout_of(Collider).dtype
WEIGHTLESS: Final = MassProperties(0.0, 1.0, np.zeros(3), np.eye(3))  # For what physics does not move.
Triangles = tuple[int, int]  # A span of the table of triangles.
Hollows = tuple[tuple[Hollow, Triangles, Triangles], ...]  # Each with its lining and its lid.


@dataclass(frozen=True, eq=False)
class Displacement:
    """What a body displaces, beyond the surfaces of its colliders."""

    solid: Moments
    bulk: Moments  # With its hollows.
    skin: Triangles = (0, 0)  # Around all of its shapes, if they overlap.
    hollows: Hollows = ()


@dataclass(frozen=True, eq=False)
class BodyColumns:
    """The blueprints of many bodies as columns, ready to be written to their rows."""

    fields: Mapping[str, Floats | Integers]  # By the field of `Body` that each is for.
    collider_counts: Integers
    colliders: bytes
    hollows: Mapping[int, Hollows]  # By index, for those that have any.


class AnyBlueprint(Protocol):
    """What the core needs of a blueprint."""

    @property
    def geometries(self) -> Geometries: ...

    @property
    def weight(self) -> MassProperties: ...

    def columns(self, batch: Sequence[Any]) -> BodyColumns:
        """Return the columns for a batch of bodies, of which this is the first one's blueprint."""


@dataclass(frozen=True, eq=False)
class Blueprint:
    """The mass properties and colliders of a body, which all that are alike share."""

    geometries: Geometries
    weight: MassProperties
    moments: Floats  # Ascending.
    principal: Floats  # An axis in each row.
    reach: float
    colliders: bytes
    displacement: Displacement | None = None  # Without it, its weight tells.

    def columns(self, batch: Sequence["Blueprint"]) -> BodyColumns:
        return _columns_of(batch)


NO_SHAPES: Final = Blueprint({}, WEIGHTLESS, np.ones(3), np.eye(3), 0.0, b"")


def bulks_of(variances: Floats, axes: Floats) -> Floats:
    """Return the half sides, as rows, of boxes whose volumes have these variances along axes that are rows too."""
    return np.asarray(
        axes * np.sqrt(3 * np.maximum(variances, 1e-12 * variances.max(axis=1, keepdims=True)))[..., None]
    )


def _displacement(blueprint: Blueprint) -> Displacement:
    weight = blueprint.weight
    solid = weight.solid or Moments(weight.volume, weight.center, np.zeros((3, 3)))
    return blueprint.displacement or Displacement(solid, solid)


def _columns_of(blueprints: Sequence[Blueprint]) -> BodyColumns:
    numbers = {blueprint: number for number, blueprint in enumerate(dict.fromkeys(blueprints))}
    distinct, which = list(numbers), np.array([numbers[blueprint] for blueprint in blueprints])
    displacements, offsets = (
        list(map(_displacement, distinct)),
        np.array([blueprint.weight.center for blueprint in distinct]),
    )
    variances, axes = np.linalg.eigh([each.bulk.spread / (each.bulk.volume or 1.0) for each in displacements])
    columns = {
        "mass": [blueprint.weight.mass for blueprint in distinct],
        "volume": [blueprint.weight.volume for blueprint in distinct],
        "offset": offsets,
        "moments": [blueprint.moments for blueprint in distinct],
        "principal": [blueprint.principal.ravel() for blueprint in distinct],
        "reach": [blueprint.reach for blueprint in distinct],
        "bulk": bulks_of(variances, axes.swapaxes(1, 2)),
        "bulk_center": [each.bulk.center for each in displacements] - offsets,
        "solid_center": [each.solid.center for each in displacements] - offsets,
        "solid_volume": [each.solid.volume for each in displacements],
        "skin": np.array([each.skin for each in displacements], layout_of(Span).dtype),
    }
    has_hollows = np.array([bool(each.hollows) for each in displacements])[which]
    return BodyColumns(
        {field: np.asarray(column)[which] for field, column in columns.items()},
        np.array([len(blueprint.colliders) // COLLIDER.itemsize for blueprint in distinct])[which],
        b"".join([blueprint.colliders for blueprint in blueprints]),
        {index: displacements[which[index]].hollows for index in np.flatnonzero(has_hollows).tolist()},
    )

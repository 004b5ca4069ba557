"""Mounted fields: nozzles that are placed in the frame of the body that carries them."""

import numpy as np
from msgspec.structs import replace

from physics.core import bodies
from physics.core.registry import Entry
from physics.core.tables import Tables
from physics.geometry.arrays import Floats, unit
from physics.geometry.rotations import conjugate, rotate
from physics.model.fields import MountedField
from physics.model.nodes import Mounted


def nozzle_of(tables: Tables, spec: MountedField) -> tuple[Floats, Floats]:
    """Return where a mounted field is in the world, and its direction there."""
    point, direction = np.array(spec.position), unit(np.array(spec.direction))
    if spec.on is None:
        return point, direction
    slot = tables.registry[spec.on].slot
    turn = bodies.motion(tables.store, slot, "orientation")
    return bodies.positions(tables.store, slot) + rotate(turn, point), rotate(turn, direction)


def remounted(tables: Tables, spec: Mounted, carrier: Entry, point: Floats, direction: Floats) -> Mounted:
    """Return a mounted field on another body, at a point and along a direction in the world."""
    back = conjugate(bodies.motion(tables.store, carrier.slot, "orientation"))
    position = rotate(back, point - bodies.positions(tables.store, carrier.slot))
    return replace(
        spec, on=carrier.spec.name, position=tuple(position.tolist()), direction=tuple(rotate(back, direction).tolist())
    )

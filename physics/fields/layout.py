"""The rows of winds, force fields and gates."""

from physics.jit.rows import Int64, LastingTable, Row
from physics.jit.values import Vec3


class WindRow(Row):
    """A box of moving air, with the keys of a `WindField`."""

    body: int
    size: Vec3
    velocity: Vec3
    density: float
    turbulence: float


class ForceFieldRow(Row):
    """A sphere that pushes and swirls, with the keys of a `ForceField`."""

    body: int
    radius: float
    push: float
    swirl: float
    falloff: float


class SensorOverlap(Row):
    """A body's first way through a gate, which is a sensor. Times are FAR until they have come."""

    entered: float
    left: float
    last_exit: float  # The latest time at which any of its colliders was inside.
    last_inside: Int64  # The latest step at whose end it was inside.


class FieldState(Row):
    """What fields add to the state."""

    gate_count: int
    winds: LastingTable[WindRow]
    force_fields: LastingTable[ForceFieldRow]
    sensor_overlaps: LastingTable[SensorOverlap]  # Row slot·gate_count + gate.
    first_entries: LastingTable[float]  # By gate.

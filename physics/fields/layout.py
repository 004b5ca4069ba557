"""The rows of winds, force fields and gates."""

from physics.jit.rows import Int64, LastingTable, Row
from physics.jit.values import Vec3


class WindRow(Row):
    body: int
    size: Vec3
    velocity: Vec3
    density: float
    turbulence: float


class ForceFieldRow(Row):
    """A force field."""

    body: int
    radius: float
    push: float
    swirl: float
    falloff: float


class SensorOverlap(Row):
    """A body's first way through a gate. Times are FAR until they have come."""

    entered: float
    left: float
    last_exit: float
    last_inside: Int64  # The latest step at whose end it was inside.


class FieldState(Row):
    """What fields add to the state."""

    gate_count: int
    winds: LastingTable[WindRow]
    force_fields: LastingTable[ForceFieldRow]
    sensor_overlaps: LastingTable[SensorOverlap]  # Row slot·gate_count + gate.
    first_entries: LastingTable[float]  # By gate.

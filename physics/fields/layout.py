"""The rows of winds, force fields and gates."""

from physics.jit.rows import LastingTable, Long, Row
from physics.jit.values import Vec3


class Wind(Row):
    body: int
    size: Vec3
    velocity: Vec3
    density: float
    turbulence: float


class Pusher(Row):
    """A force field."""

    body: int
    radius: float
    push: float
    swirl: float
    falloff: float


class Passage(Row):
    """A body's first way through a gate. Times are FAR until they have come."""

    entered: float
    left: float
    last_exit: float
    last_inside: Long  # The latest step at whose end it was inside.


class FieldState(Row):
    """What fields add to the state."""

    gate_count: int
    winds: LastingTable[Wind]
    pushers: LastingTable[Pusher]
    passages: LastingTable[Passage]  # Row slot·gate_count + gate.
    first_entries: LastingTable[float]  # By gate.

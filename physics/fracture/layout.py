"""What breaking adds to the state."""

from physics.jit.rows import LastingTable, Row, ScratchTable
from physics.jit.values import Vec3


class Breakable(Row):
    """What it takes to break the body in the same slot, and what it has taken. Impulses are in N·s."""

    breaks: bool
    is_piece: bool
    strength: float
    fresh_until: float  # A time, on a new piece.
    steady_load: float  # The steady part of its hardest contact's impulse, in the last step.
    recent: float  # The impact of the last step. A slow hit can begin in one step and end in the next.
    hit_by: int  # The slot of the body that gave it.


class Hit(Row):
    """The impacts of one step on the body in the same slot and, if it is an island's root, on that island."""

    direct: float  # From what came at it.
    pressure: float  # Its hardest contact's whole impulse.
    hardest: float  # The claim of the contact that `point` is on.
    point: Vec3  # From its centre of mass, in its own frame.
    direction: Vec3  # In its own frame.
    hit_by: int
    island: int
    share: float  # Of the impact, which it can bear.
    island_impact: float  # The island's hardest impact,
    island_share: float  # and the least `share` of its bodies.
    broke: bool


class FractureState(Row):
    """What breakable bodies add to the state."""

    breakables: LastingTable[Breakable]  # By slot, up to the last that can break.
    hits: ScratchTable[Hit]  # By slot.
    break_count: int

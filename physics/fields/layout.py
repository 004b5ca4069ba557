"""The rows of winds, force fields, thrusters, gates and mutual gravity."""

from physics.algebra import Symmetric
from physics.collision.layout import TreeNode
from physics.jit.rows import Int64, LastingTable, Row, ScratchTable, Span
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


class ThrusterRow(Row):
    """A force that is fixed on a body."""

    slot: int
    body: int
    point: Vec3  # From the body's origin, in its frame.
    thrust: Vec3  # In N, in its frame; zero while it is disabled.


class Attractor(Row):
    """A rigid body as mutual gravity sees it."""

    body: int
    center: Vec3  # Of mass, at the start of the step.
    velocity: Vec3
    mass: float
    radius: float


class BodyLoad(Row):
    """What other nodes put on a body over one step."""

    force: Vec3  # These two are means over the step, in the world.
    torque: Vec3
    thrust: Vec3  # These two are its thrusters' part, in its frame.
    thrust_torque: Vec3
    pull: Vec3  # Mutual gravity's part.
    pull_rate: Vec3  # In N/s. Only a supported body has it.
    # What it must move with it of a free liquid. The moments are about its principal axes.
    mass: Symmetric[float]
    moments: Vec3


class SensorOverlap(Row):
    """A body's first way through a gate, which is a sensor. It has a row from when it enters."""

    body: int
    gate: int  # Its slot.
    earlier: int  # The row of the gate that this body entered before, or NONE.
    entered: float
    left: float  # FAR until it has.
    last_exit: float  # The latest time at which any of its colliders was inside.
    last_inside: Int64  # The latest step at whose end it was inside.


class FieldState(Row):
    """What fields add to the state."""

    stale_field_trees: Span  # Not empty while the two trees are only lists, as an edit leaves them.
    has_loads: bool  # In this step.
    thrusters: LastingTable[ThrusterRow]
    winds: LastingTable[WindRow]
    force_fields: LastingTable[ForceFieldRow]
    wind_tree: LastingTable[TreeNode]
    force_field_tree: LastingTable[TreeNode]
    sensor_overlaps: LastingTable[SensorOverlap]
    last_overlaps: LastingTable[int]  # By slot, if there are gates: the body's latest row of those, or NONE.
    open_overlaps: LastingTable[int]  # The rows whose bodies have not left.
    first_entries: LastingTable[float]  # By gate.
    loads: ScratchTable[BodyLoad]  # By body, if there are any.
    attractors: ScratchTable[Attractor]

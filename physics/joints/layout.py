"""The rows of joints and rails, and of the equations that they become within a step."""

from typing import Annotated, Final

from physics.algebra import Quat
from physics.jit.rows import Array, LastingTable, Row, ScratchTable, Span
from physics.jit.values import Vec3

# Joint.guide: what the anchor of `a` is measured against.
POINT, LINE, DISTANCE, RAIL = range(4)
# A joint's coordinates. Each kind of joint locks some, drives others and ignores the rest.
TRAVEL, ACROSS_Y, ACROSS_Z, TURN_X, TURN_Y, TURN_Z, ANGLE, SWING = range(8)
COORDINATES: Final = 8
# ConstraintRow.kind
LOCK, LOW_LIMIT, HIGH_LIMIT, MOTOR, SPRING, FRICTION, PULL = range(7)


class Drive(Row):
    """In metres or radians. Without limits they are infinite; with both the same, it is locked."""

    low: float
    high: float
    speed: float
    force: float
    stiffness: float
    damping: float
    target: float


class Coordinate(Row):
    """Its rate is linear·(va − vb) + angular_a·ωa − angular_b·ωb."""

    value: float
    linear: Vec3
    angular_a: Vec3
    angular_b: Vec3


class JointCoordinates(Row):
    """A joint as measured at one pose."""

    arm_a: Vec3
    arm_b: Vec3
    station: int
    coordinates: Annotated[Array[Coordinate], COORDINATES]


class Joint(Row):
    slot: int
    a: int
    b: int  # NONE: the world.
    guide: int
    enabled: bool
    broken: bool
    collide: bool
    next_of_a: int  # Each body's joints form a list.
    next_of_b: int
    # In the frames of the bodies. Anchors are from their origins, and a frame's X is the joint's axis.
    anchor_a: Vec3
    anchor_b: Vec3
    frame_a: Quat
    frame_b: Quat
    unsteered: Quat  # frame_b, before a wheel's steering.
    slide: Quat  # On b.
    start_travel: float
    start_angle: float
    locked: int  # A bit per coordinate.
    damped: int  # The coordinates that `damping` and `friction` act on.
    damping: float
    friction: float
    along: Drive
    about: Drive
    swing_limit: float
    break_force: float
    break_torque: float

    angle: float  # It counts whole turns.
    travel: float
    ridden: float  # Along a rail since the start, laps and all; `travel` is its place on the rail.
    station: int  # On a rail: the one that it has last passed.
    force: Vec3  # On a, over the last step.
    torque: Vec3
    wanted_hertz: float
    fastest: float  # The greatest speed in its mechanism.


class JointConstraint(Row):
    """A joint within one step."""

    joint: int
    a: int  # Rows of movers.
    b: int
    constraint_rows: Span
    first_neighbor: int  # The earliest tie that shares a movable body with it.
    first_free: int
    impulse: Vec3  # In this substep.
    force: float  # In the last substep.
    torque: float  # Over the last step.
    mending_pull: Vec3
    straightening: float
    needed_hertz: float
    measured: JointCoordinates


class Mechanism(Row):
    """Ties that are joined through movable bodies, and solved together."""

    group: int
    mass: float
    softening: float  # Times the usual compliance.
    joint_constraints: Span
    constraint_rows: Span
    free_count: int
    factors: int  # Where its matrix starts in `factors`.
    factored: bool
    rigid: bool  # For the length of a bounce.


class ConstraintRow(Row):
    """rate + compliance·impulse = goal, unless the impulse is at one of its bounds."""

    tie: int
    kind: int
    coordinate: int  # For a PULL, a world axis.
    grab: int
    a: int
    b: int
    free: bool
    linear: Vec3
    angular_a: Vec3
    angular_b: Vec3
    # What a unit impulse does to the velocities.
    move_a: Vec3
    move_b: Vec3
    turn_a: Vec3
    turn_b: Vec3
    lowest: float
    highest: float
    compliance: float
    goal: float
    error: float  # Of a lock.
    spring_force: float
    curvature: float  # How much faster its coordinate changes over a substep than its rate says.
    impulse: float


class Pivot(Row):
    """A row of a mechanism's matrix, kept from its first cell that is not zero."""

    equation: int
    first: int
    start: int  # The cell in column j is `factors[start + j]`.
    inverse: float
    solution: float


class Station(Row):
    distance: float
    position: Vec3
    frame: Quat


class JointState(Row):
    """What joints and paths add to the state."""

    joint_graph_stale: bool
    joints: LastingTable[Joint]
    stations: LastingTable[Station]

    awake_joints: ScratchTable[int]  # The joints that take part in this step.
    joint_constraints: ScratchTable[JointConstraint]
    mechanisms: ScratchTable[Mechanism]
    constraint_rows: ScratchTable[ConstraintRow]
    pivots: ScratchTable[Pivot]
    factors: ScratchTable[float]

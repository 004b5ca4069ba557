"""The rows of joints and paths, and the constraints that they become within a step."""

from typing import Annotated, Final

from physics.algebra import Quat
from physics.jit.rows import Array, Float32, Float32Vec3, LastingTable, Row, ScratchTable, Span
from physics.jit.values import Vec3

# Joint.guide: what the anchor of `a` is measured against. From DISTANCE on, a joint has no angle. From PULLEY on it
# is a coupling, which ties two coordinates together: see `couplings.py`.
POINT, LINE, RAIL, DISTANCE, PULLEY, GEAR = range(6)
# A joint's coordinates. Each kind of joint locks some, drives others and ignores the rest.
TRAVEL, ACROSS_Y, ACROSS_Z, TURN_X, TURN_Y, TURN_Z, ANGLE, SWING = range(8)
COORDINATES: Final = 8
# A coupling has three in their place: that of each side, and their weighted sum less its `phase`.
SIDE_A, SIDE_B, SUM = TRAVEL, ACROSS_Y, TURN_X
# ConstraintRow.kind
LOCK, LOW_LIMIT, HIGH_LIMIT, MOTOR, SPRING, FRICTION, GRAB, CONTACT, GRIP = range(
    9
)  # FRICTION is a joint's, and GRIP a contact's.


class Drive(Row):
    """The limits, motor and spring of one coordinate, in metres or radians.

    Without limits they are infinite; with both the same, it is locked.
    """

    low: float
    high: float
    speed: float
    force: float  # The motor's greatest.
    stiffness: float
    damping: float
    target: float


class Coordinate(Row):
    """One degree of freedom of a joint, and its Jacobian.

    Its rate is linear·(va − vb) + angular_a·ωa − angular_b·ωb.
    """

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


class DriveForces(Row):
    """What the parts of a drive applied."""

    limit: Float32
    motor: Float32
    spring: Float32


class WarmStart(Row):
    """An iterated joint's forces on `a` in the last substep. They are zero while it is solved directly."""

    force: Float32Vec3  # Of its locks,
    torque: Float32Vec3  # as is this.
    friction: Float32Vec3
    swing: Float32
    along: DriveForces
    about: DriveForces
    yielded: Float32  # See `WideJoint`.


class Joint(Row):
    """A joint between two bodies. Every kind has this row, and differs in its guide, locks and drives."""

    slot: int
    a: int
    b: int  # NONE: the world.
    guide: int
    enabled: bool
    broken: bool
    collide: bool
    next_of_a: int  # Each body's joints form a list.
    next_of_b: int
    next_in_island: int  # And so do those of a small machine.
    # In the frames of the bodies. Anchors are from their origins, and a frame's X is the joint's axis.
    anchor_a: Vec3
    anchor_b: Vec3
    frame_a: Quat
    frame_b: Quat
    unsteered: Quat  # frame_b, before a wheel's steering.
    slide: Quat  # On b: its X is the line along which a slides.
    start_travel: float
    start_angle: float
    locked: int  # A bit per coordinate.
    damped: int  # The coordinates that `damping` and `friction` act on.
    damping: float
    friction: float
    along: Drive  # Of TRAVEL,
    about: Drive  # and of ANGLE.
    swing_limit: float
    break_force: float
    break_torque: float
    # Of a coupling.
    weight_a: float
    weight_b: float
    phase: float  # A cord's whole length; what keeps a gear's teeth where they meshed.
    meshed: bool  # A gear's phase is set.
    wheel_a: Vec3  # A pulley's, in the world.
    wheel_b: Vec3
    joint_a: int  # The slots of a gear's joints.
    joint_b: int

    angle: float  # It counts whole turns.
    travel: float
    ridden: float  # Along a rail since the start, laps and all; `travel` is its place on the rail.
    station: int  # On a rail: the one that it has last passed.
    force: Vec3  # On a, over the last step.
    torque: Vec3
    wanted_hertz: float  # The stiffness that its island's substeps must be able to follow.
    fastest: float  # The greatest speed in its mechanism.
    warm: WarmStart


class GearLink(Row):
    """A gear. Whether its joint's row is enabled, and which bodies that links, follow from its two joints."""

    slot: int
    enabled: bool


class JointConstraint(Row):
    """A joint within one step."""

    joint: int
    a: int  # Solver bodies.
    b: int
    ends: Annotated[Array[int], 4]  # Of a coupling: the solver bodies a and b of each of its sides.
    constraint_rows: Span
    first_neighbor: int  # The earliest joint constraint that shares a dynamic body with it.
    first_free: int  # Its first row of `pivots`.
    impulse: Vec3  # In this substep.
    force: float  # In the last substep.
    torque: float  # Over the last step.
    correction_impulse: Vec3  # Of the position correction.
    geometric_stiffness: float  # ω² per N of tension.
    needed_hertz: float
    measured: JointCoordinates


class Mechanism(Row):
    """Joints that are connected through dynamic bodies, and solved together."""

    group: int
    mass: float
    load: float  # The greatest force with which a contact pressed on it in the last step.
    softening: float  # Times the usual compliance.
    joint_constraints: Span
    constraint_rows: Span
    contact_rows: Span  # They follow its other rows, and are listed anew for each solve.
    contact_room: int  # The most that there can be.
    first_contact: int  # The head of its list of `mechanism_contacts`, or NONE.
    free_count: int
    factors: int  # Where its matrix starts in `factors`.
    factored: bool
    joints_factored: bool  # The rows before its contact rows are, at least.
    rigid: bool  # For the length of a bounce.
    is_linked: bool  # It solves a contact with a dynamic body that another may move too.


class MechanismContact(Row):
    """A contact whose normal impulses a mechanism solves together with its joints."""

    constraint: int  # Its row of `contact_constraints`,
    lane: int  # and its lane in that.
    first_neighbor: int  # The earliest joint constraint that shares a body with it.
    grips: bool  # Its friction is solved there too.
    next: int  # Of the same mechanism, or NONE.


class ConstraintRow(Row):
    """One scalar constraint: rate + compliance·impulse = target_rate, unless the impulse is at one of its bounds."""

    constraint: int  # Its row of `joint_constraints`. For a contact's, the earliest that shares a body with it.
    kind: int
    coordinate: int  # For a GRAB, a world axis; for a CONTACT, the number of its point.
    source: int  # Its row of `grabs` or of `mechanism_contacts`.
    a: int
    b: int
    partner: int  # For a coupling's SUM, the row of `partner_rows` with the rest of its Jacobian; else NONE.
    free: bool  # Its impulse is not held at a bound.
    linear: Vec3  # The Jacobian, as in `Coordinate`.
    angular_a: Vec3
    angular_b: Vec3
    # What a unit impulse does to the velocities.
    move_a: Vec3
    move_b: Vec3
    turn_a: Vec3
    turn_b: Vec3
    min_impulse: float
    max_impulse: float
    compliance: float
    target_rate: float
    error: float  # Of a lock.
    spring_force: float
    direction: Vec3  # Of a GRIP, as in its contact's `friction_impulse`.
    curvature: float  # How much faster its coordinate changes over a substep than its rate says.
    impulse: float


class Pivot(Row):
    """A row of a mechanism's matrix, kept from its first cell that is not zero."""

    row: int  # Of `constraint_rows`.
    first: int
    start: int  # The cell in column j is `factors[start + j]`.
    inverse: float  # Of its cell of D.
    solution: float


class Station(Row):
    """A sample of a path, in the path's own frame. The X of its `frame` is the tangent."""

    distance: float
    position: Vec3
    frame: Quat


class JointState(Row):
    """What joints and paths add to the state."""

    joint_graph_stale: bool
    # Of `mechanism_order`: the group's mechanisms, and of those the ones that are linked and the others.
    group_mechanisms: Span
    group_linked: Span
    group_lone: Span
    joints: LastingTable[Joint]
    gears: LastingTable[GearLink]
    stations: LastingTable[Station]

    awake_joints: ScratchTable[int]  # The joints that take part in this step, less those that are iterated.
    joint_constraints: ScratchTable[JointConstraint]
    mechanisms: ScratchTable[Mechanism]
    mechanism_order: ScratchTable[int]
    driven_lanes: ScratchTable[int]  # Of the contacts that mechanisms solve, counted through `contact_constraints`.
    mechanism_contacts: ScratchTable[MechanismContact]
    constraint_rows: ScratchTable[ConstraintRow]
    partner_rows: ScratchTable[ConstraintRow]  # Beside `joint_constraints`.
    pivots: ScratchTable[Pivot]
    factors: ScratchTable[float]

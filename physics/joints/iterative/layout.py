"""The rows that the iterative joint solver works on. They last for one step."""

from typing import Annotated

from physics.algebra import Symmetric
from physics.jit.gather_scatter import SpatialVector
from physics.jit.rows import Array, Int64, Row, ScratchTable, Span
from physics.jit.values import WIDTH, Lanes, WideVec3

# JointCluster.kind: see the table in `choice.py`.
DIRECT, DENSE, LOOSE, TETHERED = range(4)


class JointCluster(Row):
    """Joints that are connected through dynamic bodies."""

    joints: Span  # Of `iterated_joints`, once it is chosen.
    body: int  # The slot of one of its dynamic bodies.
    kind: int
    is_handled: bool  # It is grabbed, or near a rope or a cloth.


class IteratedJoint(Row):
    """A joint that is iterated in this step."""

    joint: int
    lane: int  # Counted through `wide_joints`. Until that is known, its bin.


class JointRegion(Row):
    """Whole clusters of one group. Regions share no body, so threads take one each."""

    clusters: Span  # Those of other groups are passed over.
    group: int
    joints: Span  # Of `wide_joints`.
    bodies: Span  # Of `wide_bodies`.


class WideBody(Row):
    """Eight solver bodies that have iterated joints, as they turn through the step."""

    rows: Annotated[Array[int], WIDTH]
    turned: WideVec3  # The part of its shift's turn that it has made,
    xyz: WideVec3  # and that rotation, as a quaternion.
    w: Lanes
    tumbles: Lanes  # 1 or 0.
    moments: WideVec3
    inverse_moments: WideVec3
    count: Int64
    has_tumbling: bool
    padding: Annotated[Array[Int64], 2]


class WideDrive(Row):
    """The limits, motor and spring of one coordinate of eight joints. Values count from the start of the step."""

    axis: WideVec3
    value: Lanes
    response: Lanes  # The rate that a unit impulse gives it.
    mass: Lanes  # One over that; 0 where the drive does not act.
    acts: Lanes  # 1 or 0.
    low: Lanes
    high: Lanes
    limit_impulse: Lanes
    speed: Lanes
    most: Lanes  # The motor's greatest impulse.
    motor_impulse: Lanes
    stiffness: Lanes
    damping: Lanes
    target: Lanes
    push: Lanes  # The spring's impulse in this substep, were the bodies at rest.
    resistance: Lanes  # What it loses for each unit of rate.
    spring_impulse: Lanes
    has_limits: bool
    has_motor: bool
    has_spring: bool
    padding: Annotated[Array[Int64], 3]


class WideJoint(Row):
    """Eight joints that share no dynamic body, one to a lane. What a plain ball joint needs comes first.

    Impulses are those on `a`. A vector in a body's frame is in the axes that `body_frames` has for it.
    """

    joints: Annotated[Array[int], WIDTH]
    a: Annotated[Array[int], WIDTH]  # Solver bodies.
    b: Annotated[Array[int], WIDTH]
    count: Int64
    has_travel: bool  # One of them slides, or keeps a distance.
    has_turns: bool  # One of them acts on its bodies' rotations.
    has_turn_locks: bool
    has_friction: bool
    is_breakable: bool
    padding: Annotated[Array[Int64], 2]
    holds: Lanes  # 1; or 0 if the lane is unused, or its joint has broken.
    centers: WideVec3  # From b's centre of mass to a's, at the start of the step.
    anchor_a: WideVec3  # In the bodies' frames.
    anchor_b: WideVec3
    inverse_mass_a: Symmetric[Lanes]
    inverse_mass_b: Symmetric[Lanes]
    inverse_inertia_a: Symmetric[Lanes]
    inverse_inertia_b: Symmetric[Lanes]
    arm_a: WideVec3
    arm_b: WideVec3
    gap: WideVec3  # From b's anchor to a's, along the axes that are locked.
    anchor_mass: Symmetric[Lanes]
    anchor_impulse: WideVec3
    total_impulse: WideVec3  # Over the step.
    total_couple: WideVec3
    break_impulse: Lanes  # The most in a substep,
    break_couple: Lanes
    yielded: Lanes  # and for how many seconds in a row it has been at that.

    # Its X and Y axes, in the frame of each body. X is the joint's axis.
    axis_a: WideVec3
    across_a: WideVec3
    axis_b: WideVec3
    across_b: WideVec3
    cosine: Lanes  # Of its twist.
    sine: Lanes
    # 1 or 0: whether it locks the turns across its axis, and that about it; whether friction acts on every turn.
    locks_swing: Lanes
    locks_twist: Lanes
    rubs: Lanes
    damping: Lanes
    friction: Lanes
    # What follows is for bodies whose anchors stay together.
    turn_response: Symmetric[Lanes]
    turn_error: WideVec3
    turn_mass: Symmetric[Lanes]
    turn_impulse: WideVec3
    friction_mass: Symmetric[Lanes]
    slide_mass: Lanes  # One number in place of `friction_mass`, while it slips.
    most_friction: Lanes
    friction_impulse: WideVec3
    about: WideDrive
    swing: WideDrive

    slides: Lanes  # 1 or 0, as is
    keeps_distance: Lanes
    slide: WideVec3  # In b's frame.
    start_travel: Lanes  # What `along` measures at the start of the step.
    along: WideDrive


class IterativeJointState(Row):
    """What the iterative joint solver adds to the state."""

    group_joint_regions: Span

    joint_clusters: ScratchTable[JointCluster]
    iterated_joints: ScratchTable[IteratedJoint]
    joint_regions: ScratchTable[JointRegion]
    wide_joints: ScratchTable[WideJoint]
    wide_bodies: ScratchTable[WideBody]
    # By solver body: the X and Y of its frame, less the world's, so that a row of zeros is the world's own frame.
    body_frames: ScratchTable[SpatialVector]

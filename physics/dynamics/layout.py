"""The rows that the solver works on. They last for one step."""

from typing import Annotated, Final

from physics.algebra import Quat, Symmetric
from physics.jit.rows import Array, Float32, Float32Vec3, Int8, Int64, Row, Span
from physics.jit.values import WIDTH, Lanes, Vec3, WideVec3

MANIFOLD_POINTS: Final = 4
SUBSTEPS_PER_PERIOD: Final = 8  # A soft contact with fewer is unstable.
# ContactSummary.count. The boxes of a parted pair no longer overlap; an unknown count must be read from the contact.
PARTED, UNKNOWN = -2, -1


class ContactSummary(Row):
    """What the stages that run on one thread need of a contact. Unlike the contacts, these fit in the cache."""

    contact: int
    body_a: int
    body_b: int
    count: Int8  # Of points; or PARTED, or UNKNOWN.
    motion_type_b: Int8
    tumbles: bool  # One of its bodies does.
    tracked: bool
    hertz: Float32
    support_load: Float32  # On a whole face; negative if b is on top.


class IslandNode(Row):
    """An awake body's part in one step. Totals for an island are kept in the row of its root."""

    parent: int
    solver_index: int
    group: int
    support: int  # The contact on which it chiefly rests, if that is a whole face; or NONE.
    support_load: Float32
    manifolds: int
    region: int
    colors: Int64
    hertz: Float32  # That it would like,
    least_hertz: Float32  # and that its joints need.
    engaged: bool  # It goes through the solver.
    in_fluid: bool
    tracked: bool  # One of its contacts is.
    grabbed: bool
    held: bool  # A contact pressed on it.
    struck: bool
    grounded: bool
    restless: bool
    adrift: bool  # In a current.
    in_mechanism: bool  # Into a mechanism.
    first_joint_constraint: int
    net_force: Vec3
    tolerated_force: float


class SolverBody(Row):
    """A body within the substeps. Its velocity and displacement are the same row of `velocities` and `shifts`."""

    body: int  # NONE for the stand-in of a platform.
    tumbles: bool
    in_fluid: bool
    jointed: bool
    tracked: bool
    mechanism: int
    keep: float
    kick: Vec3
    spin_keep: float
    spin_kick: Vec3
    gained: Vec3  # Velocity, from smooth forces.
    max_speed: float
    max_angular_speed: float
    turned: Vec3  # The part of its shift's turn that `orientation` has made.
    orientation: Quat
    lead: Vec3  # Added to its velocity for the length of the step.
    nudge: Vec3  # The move and the turn that would mend its joints.
    twist: Vec3
    # The last round of impacts that it took part in, and their moment and restitution.
    struck_round: Int64
    struck_delay: float
    struck_restitution: float


class SolverMass(Row):
    """What contacts need of a mover's body. All zero for what they cannot move."""

    inverse_mass: Float32Vec3
    gain: Float32Vec3  # The velocity that it would gain in free flight.
    falls: Float32  # 1 if nothing supports it.
    tumbles: Float32


class TrackedRotation(Row):
    """A tracked mover's turn since the start of the step, as a quaternion."""

    xyz: Float32Vec3
    w: Float32


class SubstepGroup(Row):
    """The islands that take the same number of substeps."""

    substeps: int
    manifolds: int
    numbered: int  # Those so far, while they are given regions.
    solver_bodies: Span
    contact_constraints: Span
    # Of `regions`. The border is one or none, and holds the manifolds between the others.
    border: Span
    regions: Span


class WidePoint(Row):
    lever_a: WideVec3  # arm × normal
    lever_b: WideVec3
    separation: Lanes
    mass: Lanes
    impulse: Lanes
    total: Lanes


class WideContactConstraint(Row):
    """Eight manifolds that share no movable body. What a pass of the solver reads lies together, at the end."""

    restitution: Lanes
    strike_speed: Lanes
    closing_acceleration: Lanes
    slop: Lanes
    struck: Lanes
    braced_a: Lanes  # 1 where an impact cannot move it.
    braced_b: Lanes
    rolling: Lanes
    rolling_mass: Lanes
    # Friction acts at one point. Its impulse along the normal stands for twist, over the patch's radius.
    friction_mass: Symmetric[Lanes]
    slide_mass: Lanes
    friction: Lanes
    rolling_impulse: WideVec3
    friction_impulse: WideVec3
    center_a: WideVec3
    center_b: WideVec3
    patch: Lanes
    contacts: Annotated[Array[int], WIDTH]
    a: Annotated[Array[int], WIDTH]
    b: Annotated[Array[int], WIDTH]
    count: Int64
    point_count: Int64
    tumbles: bool
    rolls: bool
    may_strike: bool
    braced: bool
    tracks: bool
    padding: Int64  # Aligns the lanes.
    normal: WideVec3
    inverse_mass_a: WideVec3
    inverse_mass_b: WideVec3
    inverse_inertia_a: Symmetric[Lanes]
    inverse_inertia_b: Symmetric[Lanes]
    linear_response: Lanes  # Their inverse masses together, along the normal.
    bias_rate: Lanes
    mass_scale: Lanes
    pressed: Lanes
    points: Annotated[Array[WidePoint], MANIFOLD_POINTS]


class WideAnchor(Row):
    arm_a: WideVec3
    arm_b: WideVec3
    pivot: WideVec3
    separation: Lanes
    weight: Lanes  # Its share in where friction acts.


class WideAnchors(Row):
    """A bundle's points as they were at the start of the step. It is kept only for one that `tracks`."""

    tracked: Lanes  # 1 or 0.
    points: Annotated[Array[WideAnchor], MANIFOLD_POINTS]


class ImpactBatch(Row):
    """The impacts of one bundle in one round."""

    # A copy, whose impulses are the impacts' own and whose points have no mass unless they take part.
    constraint: WideContactConstraint
    delay: Lanes  # From the start of the substep.
    source: int
    lane: int  # Of a bounce that joints take part in, which has a blow to itself; else NONE.
    padding: Annotated[Array[int], 6]

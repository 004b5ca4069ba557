"""The rows that the solver works on. They last for one step."""

from typing import Annotated, Final

from physics.algebra import Quat, Symmetric
from physics.jit.gather_scatter import SpatialVector
from physics.jit.rows import Array, Float32, Float32Vec3, Int8, Int64, Row, Span
from physics.jit.values import WIDTH, Lanes, Vec3, WideVec3

MANIFOLD_POINTS: Final = 4
SUBSTEPS_PER_PERIOD: Final = 8  # A soft contact with fewer is unstable.
# Radians: the turn in a step from which a pair is swift, and the turn between two of its manifolds.
SWIFT_TURN: Final = 0.1
REFRESH_TURN: Final = 0.05
SWIFT_REFRESHES: Final = SWIFT_TURN / REFRESH_TURN
MOST_REFRESHED_CONTACTS: Final = 1000  # An island with more, which is a pile, finds them once in a step.
PARTING_TIME: Final = 2.0  # Seconds for which a pile moves apart bodies that were put inside each other.
# What the narrow phase found of a pair. One that is unknown must be read from its contact; the AABBs of one that has
# parted no longer overlap. The odd ones may have points.
APART, TOUCHING, PARTED, UNKNOWN = range(4)


class ContactSummary(Row):
    """What the stages that run on one thread need of a contact. Unlike the contacts, these fit in the cache."""

    contact: int
    body_a: int
    body_b: int
    count: Int8  # Of points, and at least 1 if it may get some within the step.
    motion_type_b: Int8
    tumbles: bool  # One of its bodies does.
    tracked: bool
    overlaps: bool
    is_idle: bool  # It joins its bodies' islands, but the solver can leave it out.
    is_thin: bool  # Both sides are sheets, such as cards.
    is_loaded: bool  # It is known only for those that are thin or ask to be refreshed.
    refreshes: Float32
    hertz: Float32  # Its `wanted_hertz`.
    support_load: Float32  # On a whole face; negative if b is on top.


class IslandNode(Row):
    """An awake body's node in the union-find of one step. Totals for an island are kept in the row of its root."""

    parent: int
    solver_index: int
    group: int  # Its row of `groups`.
    support: int  # The contact on which it chiefly rests, if that is a whole face; or NONE.
    support_load: Float32
    manifolds: int  # The island's cost to solve, joints included.
    contacts: int
    moving_contacts: int  # Those that ask to be refreshed,
    swift_contacts: int  # those of them that are swift,
    rolls: bool  # One of those is loaded, as that of a spinning coin is and that of a chip in flight is not.
    refreshes: Float32  # The most often that any does. It becomes 0 if the island goes without.
    thin_contacts: int
    thin_hertz: Float32  # The most that any of them asks for before its load is known.
    drive_force: Float32  # The greatest with which a motor or a spring can push.
    driven_contacts: int  # Of this body alone: those that its mechanism solves.
    region: int
    colors: Int64  # A bit for the colour of each of its contacts, or later of its iterated joints.
    spare_colors: Int64
    hertz: Float32  # The stiffness that its contacts would like,
    least_hertz: Float32  # that its mechanisms need,
    iterated_hertz: Float32  # and that its iterated joints would like.
    joint_proxies: int  # Of this body alone: its iterated joints to kinematic bodies.
    needs_solver: bool
    in_fluid: bool
    tracked: bool  # One of its contacts is.
    refreshed: bool  # Likewise.
    grabbed: bool
    constrained: bool  # A contact, a joint or a soft body acted on it.
    impacted: bool  # It had an impact.
    grounded: bool  # It touches, or is jointed to, something that is not dynamic.
    in_puddle: bool  # Free liquid bears it, whose forces are never quite still.
    keeps_awake: bool
    in_current: bool
    jointed: bool  # It has joints that are solved directly,
    has_joints: bool  # or the island has.
    iterated: bool  # The same for those that are iterated.
    has_iterated: bool
    traced: bool  # A mark, for the stages that walk through iterated joints.
    near_soft: bool  # A rope or a cloth may act on it. It is known only where there are many joints.
    is_joined: bool  # The island has more than one body.
    in_mechanism: bool
    first_joint_constraint: int
    first_joint: int  # Of a small machine: the head of its list of joints, and then its mechanism.
    net_force: Vec3
    tolerated_force: float  # The net force with which it may sleep unsupported.


class SolverBody(Row):
    """A body within the substeps. Its velocity and displacement are the same row of `velocities` and `shifts`."""

    body: int  # NONE for the proxy of a kinematic body.
    tumbles: bool
    in_fluid: bool
    jointed: bool
    tracked: bool
    mechanism: int
    fluid_stride: int  # The substeps from one look at the fluid that it is in to the next.
    least_tumble: float  # Radians. A lesser turn changes no inertia that matters, and is saved up.
    max_speed: float
    max_angular_speed: float
    turned: Vec3  # The part of its shift's turn that `orientation` has made.
    orientation: Quat
    tension: float  # The sum of force times arm over its iterated joints.
    lead: Vec3  # Added to its velocity for the length of the step.
    linear_correction: Vec3  # The position correction that its joints ask for.
    angular_correction: Vec3
    # The last round of impacts that it took part in, and their time and restitution.
    impact_round: Int64
    impact_delay: float
    impact_restitution: float


class SubstepMotion(Row):
    """What each substep does to a solver body's velocity: it becomes velocity·(1 − loss) + delta."""

    loss: SpatialVector
    delta: SpatialVector
    gained: SpatialVector  # So far, from smooth forces.
    calm_squares: SpatialVector  # While no part's square is greater, it needs no limiting and no new inertia.


class SolverMass(Row):
    """What contacts need of a solver body's mass. It is all zero for a static or kinematic body."""

    inverse_mass: Float32Vec3
    gain: Float32Vec3  # The velocity that it would gain in free flight.
    falls: Float32  # 1 if nothing supports it.
    tumbles: Float32


class TrackedRotation(Row):
    """A tracked solver body's rotation since the start of the step, as a quaternion."""

    xyz: Float32Vec3
    w: Float32


class SubstepGroup(Row):
    """The islands that take the same number of substeps."""

    substeps: int
    manifolds: int
    numbered: int  # Those so far, while they are given regions.
    solver_bodies: Span
    contact_constraints: Span
    refreshed_constraints: Span
    has_overlap: bool
    # Of `regions`. The border is one or none, and holds the manifolds between the others.
    border: Span
    regions: Span
    linked_mechanisms: Span  # Of `mechanism_order`. The lone ones follow.
    lone_mechanisms: Span
    joint_regions: Span


class WidePoint(Row):
    """One manifold point of each of eight contacts."""

    lever_a: WideVec3  # The angular Jacobian: anchor × normal.
    lever_b: WideVec3
    separation: Lanes
    mass: Lanes  # The effective mass along the normal.
    impulse: Lanes  # Accumulated in this substep,
    total_impulse: Lanes  # and over the step.


class WideContactConstraint(Row):
    """Eight manifolds that share no dynamic body, one to a lane. What a solver pass reads lies together, at the end."""

    oblique_a: WideVec3  # With `has_added_mass`: the cells of each inverse mass that are off the diagonal.
    oblique_b: WideVec3
    restitution: Lanes
    impact_threshold: Lanes  # The least closing speed that is solved as an impact.
    closing_acceleration: Lanes
    slop: Lanes
    impact_impulse: Lanes
    braced_a: Lanes  # 1 where an impact cannot move it.
    braced_b: Lanes
    twist_arm_ratio: Lanes
    min_patch_radius: Lanes
    static_friction: Lanes
    kinetic_friction: Lanes
    slip_speed: Lanes  # In the last substep,
    slip_growth: Lanes  # and in how many in a row it has grown.
    rolling: Lanes
    rolling_mass: Lanes
    # Friction acts at one point. Its impulse along the normal stands for twist, over the patch's radius.
    friction_mass: Symmetric[Lanes]
    slide_mass: Lanes  # One number in place of `friction_mass`, while it slides.
    friction: Lanes  # The coefficient that is in force.
    rolling_impulse: WideVec3
    friction_impulse: WideVec3
    center_a: WideVec3
    center_b: WideVec3
    patch_radius: Lanes
    contacts: Annotated[Array[int], WIDTH]
    a: Annotated[Array[int], WIDTH]  # Solver bodies.
    b: Annotated[Array[int], WIDTH]
    count: Int64  # Of the lanes in use.
    point_count: Int64
    tumbles: bool
    has_rolling: bool
    may_impact: bool
    braced: bool
    has_tracked: bool
    has_static_friction: bool
    has_added_mass: bool
    refreshed: bool  # All of its lanes are, or none.
    is_diagonal: bool  # All of its inertias are, as those of balls and cubes.
    padding: Annotated[Array[bool], 7]  # Aligns the lanes.
    normal: WideVec3
    inverse_mass_a: WideVec3
    inverse_mass_b: WideVec3
    inverse_inertia_a: Symmetric[Lanes]
    inverse_inertia_b: Symmetric[Lanes]
    linear_response: Lanes  # Their inverse masses together, along the normal.
    bias_rate: Lanes  # The softness, as in Box2D.
    mass_scale: Lanes
    total_impulse: Lanes  # The sum over all passes. It is 0 if the bodies never pressed.
    points: Annotated[Array[WidePoint], MANIFOLD_POINTS]


class WideAnchor(Row):
    """One point of each of eight manifolds, as it was at the start of the step."""

    arm_a: WideVec3
    arm_b: WideVec3
    pivot: WideVec3
    separation: Lanes
    weight: Lanes  # Its share in where friction acts.


class WideAnchors(Row):
    """A wide constraint's points at the start of the step. They are kept only for one that `has_tracked`."""

    tracked: Lanes  # 1 or 0.
    points: Annotated[Array[WideAnchor], MANIFOLD_POINTS]


class ImpactBatch(Row):
    """The impacts of one wide constraint in one round."""

    # A copy, whose impulses are the impacts' own and whose points have no mass unless they take part.
    constraint: WideContactConstraint
    delay: Lanes  # The time of impact, from the start of the substep.
    closing_speed: Lanes  # Of the fastest point that arrives in this substep.
    source: int  # The row of `contact_constraints` that it is a copy of.
    lane: int  # Of a bounce that joints take part in, which has a batch to itself; else NONE.
    padding: Annotated[Array[int], 6]

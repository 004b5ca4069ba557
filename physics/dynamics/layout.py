"""The rows that the solver works on. They last for one step."""

from typing import Annotated, Final

from physics.algebra import Quat, Symmetric
from physics.jit.rows import Array, Long, Row, Short, Span
from physics.jit.values import WIDTH, Lanes, Vec3, WideVec3

MANIFOLD_POINTS: Final = 4
SUBSTEPS_PER_PERIOD: Final = 8  # A soft contact with fewer is unstable.


class Member(Row):
    """An awake body's part in one step. Totals for an island are kept in the row of its root."""

    parent: int
    mover: int
    group: int
    support: int  # The contact on which it chiefly rests, if that is a whole face; or NONE.
    support_load: Short
    manifolds: int
    colors: Long
    hertz: Short  # That it would like,
    least_hertz: Short  # and that its joints need.
    engaged: bool  # It goes through the solver.
    grabbed: bool
    held: bool  # A contact pressed on it.
    struck: bool
    grounded: bool
    restless: bool
    adrift: bool  # In a current.
    gathered: bool  # Into a mechanism.
    first_tie: int
    net_force: Vec3
    tolerated_force: float


class Mover(Row):
    """A body within the substeps. Its velocity and displacement are the same row of `velocities` and `shifts`."""

    body: int  # NONE for the stand-in of a platform.
    tumbles: bool
    in_fluid: bool
    jointed: bool
    mechanism: int
    keep: float
    kick: Vec3
    spin_keep: float
    spin_kick: Vec3
    max_speed: float
    max_angular_speed: float
    nudge: Vec3  # The move and the turn that would mend its joints.
    twist: Vec3
    lead: Vec3  # Added to its velocity for the length of the step.
    gained: Vec3  # Velocity, from smooth forces.
    orientation: Quat
    # The last round of impacts that it took part in, and their moment and restitution.
    struck_round: Long
    struck_delay: float
    struck_restitution: float
    turned: Vec3  # The part of its shift's turn that `orientation` has made.


class Group(Row):
    """The islands that take the same number of substeps."""

    substeps: int
    movers: Span
    bundles: Span


class WidePoint(Row):
    lever_a: WideVec3  # arm × normal
    lever_b: WideVec3
    gap: Lanes
    mass: Lanes
    impulse: Lanes
    total: Lanes


class Bundle(Row):
    """Eight manifolds that share no movable body."""

    a: Annotated[Array[int], WIDTH]
    b: Annotated[Array[int], WIDTH]
    contacts: Annotated[Array[int], WIDTH]
    count: int
    point_count: int
    tumbles: bool
    rolls: bool
    may_strike: bool
    weighed: bool
    braced: bool
    tracks: bool
    padding: Annotated[Array[int], 4]  # Aligns the lanes.
    normal: WideVec3
    inverse_mass_a: WideVec3
    inverse_mass_b: WideVec3
    inverse_inertia_a: Symmetric[Lanes]
    inverse_inertia_b: Symmetric[Lanes]
    bias_rate: Lanes
    mass_scale: Lanes
    pressed: Lanes
    points: Annotated[Array[WidePoint], MANIFOLD_POINTS]
    # Friction acts at one point. Its impulse along the normal stands for twist, over the patch's radius.
    center_a: WideVec3
    center_b: WideVec3
    patch: Lanes
    friction: Lanes
    grip: WideVec3
    grip_mass: Symmetric[Lanes]
    slide_mass: Lanes
    rolling: Lanes
    brake: WideVec3
    brake_mass: Lanes
    restitution: Lanes
    strike_speed: Lanes
    closing_acceleration: Lanes
    slop: Lanes
    struck: Lanes
    braced_a: Lanes  # 1 where an impact cannot move it.
    braced_b: Lanes


class Blow(Row):
    """The impacts of one bundle in one round."""

    bundle: Bundle  # A copy, whose impulses are the impacts' own and whose points have no mass unless they take part.
    delay: Lanes  # From the start of the substep.
    source: int
    lane: int  # Of a bounce that joints take part in, which has a blow to itself; else NONE.
    padding: Annotated[Array[int], 6]

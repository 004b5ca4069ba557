"""Everything that a world's kernels read and write. Units are SI; axes are the world's unless noted."""

from typing import Annotated, Final

from physics.algebra import Axes, Quat, Symmetric
from physics.jit.gathering import Sextet
from physics.jit.rows import Array, Long, Row, Short, ShortVec3, Span, Table
from physics.jit.values import WIDTH, Lanes, Vec3, WideVec3

NONE: Final = -1  # In place of an index.
FAR: Final = 1e30

# Body.mode. An absent body is a free slot, or is disabled or parked.
ABSENT, FIXED, PLATFORM, MOVABLE = range(4)
# Collider.kind. Round kinds come first: they are a point or a segment, grown by a radius.
SPHERE, CAPSULE, CYLINDER, BOX, HULL, TRIANGLE, PLANE, SOUP = range(8)
# Contact.role. A pair with a triangle soup has a HEAD and some FOLLOWERs, for the directions in which it may touch.
FREE, HEAD, FOLLOWER, SENSOR = range(4)
MANIFOLD_POINTS: Final = 4
SUBSTEPS_PER_PERIOD: Final = 8  # A soft contact with fewer is unstable.
SOUP_MANIFOLDS: Final = 8  # The directions in which one collider may touch one triangle soup at once.


class Rules(Row):
    """The keys of `Settings`, with choices as their index."""

    gravity: Vec3
    air_density: float
    drag: float
    angular_drag: float
    drag_model: int
    friction_combine: int
    restitution_combine: int
    bounce_threshold: float
    timestep: float
    substeps: int
    freezing: bool
    freeze_speed: float
    freeze_angular_speed: float
    freeze_frames: int
    max_speed: float
    max_angular_speed: float


class Body(Row):
    """A slot for a body or a field."""

    center: Vec3  # Of mass.
    orientation: Quat
    mode: int
    frozen: bool
    supported: bool  # It pressed on something in the last step, so it is not expected to fall.
    tumbles: bool  # Its moments differ and no turn is locked, so its spin changes as it turns.
    changed: bool  # An edit has voided its contacts.
    # What the coming step holds if nothing gets in the way.
    travel: Vec3
    turn: Vec3
    end_velocity: Vec3
    end_spin: Vec3
    acceleration: Vec3  # From every force but drag and contacts.
    angular_acceleration: Vec3

    velocity: Vec3
    spin: Vec3
    start_center: Vec3  # Before the last step.
    start_orientation: Quat
    step_force: Vec3  # Cleared by each step.
    step_torque: Vec3

    mass: float
    inverse_mass: Vec3  # 0 along a locked axis.
    free_turns: Vec3  # 0 about a locked axis, else 1.
    moments: Vec3  # Ascending.
    principal: Axes  # In the body's frame.
    offset: Vec3  # From its origin to its centre of mass, in its own frame.
    volume: float
    reach: float  # From the centre of mass to its farthest point.

    force: Vec3
    torque: Vec3
    gravity_scale: float
    drag: float
    angular_drag: float
    drag_model: int  # NONE: the world's.
    drag_coefficient: float
    max_speed: float
    max_angular_speed: float
    freeze_speed: float
    freeze_angular_speed: float
    freezable: bool
    layers: Long  # A bit per layer.
    meets: Long
    colliders: Span

    generation: Long
    island: int  # The slot of one of its members.
    called: bool  # The frozen island with this slot's number is to wake.
    relieved: bool  # The island with this slot's number has lost a great load.
    parked: bool
    calm: int  # Steps in a row at rest.
    liquid: int  # The slot of the tank in which it displaces `displaced`.
    displaced: float
    rise: float  # A tank's level, over its position.
    settled_rise: float  # The level at which its floats were last woken.
    gate: int  # A gate's number, or NONE.


class Collider(Row):
    """A convex part of a body, a plane or a triangle soup."""

    body: int  # NONE: a free row.
    kind: int
    geometry: int  # Its row of `polytopes` or `soups`.
    leaf: int
    # The broad phase's box, which has room to move in, and the box for which its pairs were last found.
    low: Vec3
    high: Vec3
    paired_low: Vec3
    paired_high: Vec3
    moved: bool
    offset: Vec3  # From the centre of mass, in the body's frame.
    orientation: Quat  # In the body's frame.
    size: Vec3  # Half lengths; for a hull or a soup, its scale.
    radius: float  # Of a sphere or a capsule, around its `size`.
    # In its own frame: a box around it, without the radius, and a ball within it.
    middle: Vec3
    half: Vec3
    heart: Vec3
    inner_radius: float
    lever: float  # How far a turn of one radian about the centre of mass can move its surface.
    slop: float
    margin: float
    sag: float
    friction: float
    restitution: float
    rolling: float  # Resistance × radius.
    # One collider of each shape carries the closed surface that displaces fluid.
    surface: Span


class Point(Row):
    arm_a: ShortVec3
    arm_b: ShortVec3
    gap: Short
    built_gap: Short
    pivot: ShortVec3  # Of a `tracked` contact: the point of body a that carries it along.
    weight: Short  # Its share in where friction acts.
    force: Short  # In the last substep: where the next starts from.
    mean_force: Short  # Over the last step.


class Contact(Row):
    """Two colliders whose boxes overlap. Body `a` is always movable."""

    role: int
    count: int
    a: int
    b: int
    body_a: int
    body_b: int
    head: int
    follower: int
    reusable: bool
    rebuilt: bool  # In this step.
    tracked: bool
    on_face: bool  # The normal is that of one of b's faces.
    # How things stood when the manifold was built.
    built_offset: Vec3
    built_a: Quat
    built_b: Quat
    clearance: Short  # With no points: the least distance then.
    normal: Vec3  # From a to b.
    points: Annotated[Array[Point], MANIFOLD_POINTS]
    # Forces on b, kept to start the next step from.
    grip: ShortVec3
    twist: Short
    brake: ShortVec3
    friction: Short
    restitution: Short
    rolling: Short
    spread: Short  # The mean arm of twist friction, over that of the points.
    least_patch: Short
    slop: Short
    sag: Short
    wanted_hertz: Short
    hertz: Short
    grounds: Span  # The rows of `grounds` that may hide a seam from it.


class Ground(Row):
    """The plane of a fixed face that a collider is about to touch."""

    normal: Vec3  # Into the face.
    level: float
    contact: int


class TreeNode(Row):
    """Nodes lie in depth-first order: a subtree with n leaves fills the 2n − 1 rows from its root."""

    low: Vec3
    high: Vec3
    leaves: int
    item: int
    parent: int


class Polytope(Row):
    vertices: Span
    faces: Span


class Face(Row):
    normal: Vec3
    corners: Span  # Anticlockwise from outside.


class Triangle(Row):
    a: int
    b: int
    c: int
    inner_edges: int  # As in TriangleSoup.


class Liquid(Row):
    body: int
    size: Vec3
    flow: Vec3
    density: float
    viscosity: float
    drag: float
    angular_drag: float
    rim: float  # A tank's, over the still surface; 0 for open water.


class Immersion(Row):
    """What water and air do to a body."""

    in_fluid: bool
    tank: int
    displaced: float  # In that tank.
    submerged: float  # m³
    lift: Vec3
    lift_torque: Vec3
    flow: Vec3
    # Drag is (linear + quadratic·speed)·velocity, in N and N·m.
    linear: float
    quadratic: float
    angular_linear: float
    angular_quadratic: float
    stiffness: Symmetric[float]  # Against heave, and turns about X and Z.
    damping_time: float  # Damping over stiffness.


class Grab(Row):
    body: int
    anchor: Vec3  # From the body's origin, in its frame.
    target: Vec3


class Passage(Row):
    """A body's first way through a gate. Times are FAR until they have come."""

    entered: float
    left: float
    last_exit: float
    last_inside: Long  # The latest step at whose end it was inside.


class Member(Row):
    """An awake body's part in one step. Totals for an island are kept in the row of its root."""

    parent: int
    mover: int
    group: int
    support: int  # The contact on which it chiefly rests, if that is a whole face; or NONE.
    support_load: Short
    manifolds: int
    colors: Long
    hertz: Short
    engaged: bool  # It goes through the solver.
    grabbed: bool
    held: bool  # A contact pressed on it.
    struck: bool
    grounded: bool
    restless: bool
    net_force: Vec3
    tolerated_force: float


class Mover(Row):
    """A body within the substeps. Its velocity and displacement are the same row of `velocities` and `shifts`."""

    body: int  # NONE for the stand-in of a platform.
    tumbles: bool
    in_fluid: bool
    keep: float
    kick: Vec3
    spin_keep: float
    spin_kick: Vec3
    max_speed: float
    max_angular_speed: float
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
    padding: Annotated[Array[int], 7]


class Query(Row):
    """A question from Python, and its answer."""

    index: int
    through_glass: bool
    origin: Vec3
    direction: Vec3
    distance: float
    immersion: Immersion
    drag_force: Vec3


class State(Row):
    rules: Rules
    steps: Long
    time: float  # At the start of the step.
    epoch: float  # When the timestep last changed.
    epoch_steps: Long
    edited: bool
    roster_stale: bool
    tree_stale: bool
    gate_count: int
    moves_since_build: Long
    paired: int  # How many of `moved` have had their pairs found.

    # The plan's flags and spans.
    unsettled: Long
    seams: Span
    smoothing: bool
    groups_left: Long
    substeps_left: Long
    substep: float
    impact_rounds: Long
    group_movers: Span
    group_bundles: Span
    fluid_movers: Span

    bodies: Table[Body]
    colliders: Table[Collider]
    contacts: Table[Contact]
    free_contacts: Table[int]
    awake: Table[int]  # Platforms too.
    active: Table[int]  # The contacts of awake bodies.
    tree: Table[TreeNode]
    liquids: Table[Liquid]
    grabs: Table[Grab]
    passages: Table[Passage]  # Row slot·gate_count + gate.
    first_entries: Table[float]  # By gate.

    vertices: Table[Vec3]
    faces: Table[Face]
    corners: Table[int]
    triangles: Table[Triangle]
    polytopes: Table[Polytope]
    soups: Table[Span]  # Of `soup_nodes`, whose items are triangles.
    soup_nodes: Table[TreeNode]

    moved: Table[int]
    found: Table[int]
    leaves: Table[TreeNode]
    grounds: Table[Ground]
    immersions: Table[Immersion]
    members: Table[Member]
    touching: Table[int]
    bins: Table[int]
    groups: Table[Group]
    movers: Table[Mover]
    velocities: Table[Sextet]
    shifts: Table[Sextet]
    inverse_inertias: Table[Sextet]
    bundles: Table[Bundle]
    blows: Table[Blow]
    queries: Table[Query]


# What the next step reads, and so what a snapshot holds. Geometry only grows, so snapshots share it.
# The other tables are written before they are read in each step.
LASTING_TABLES: Final = (
    "bodies",
    "colliders",
    "contacts",
    "free_contacts",
    "awake",
    "active",
    "tree",
    "liquids",
    "grabs",
    "passages",
    "first_entries",
)
GEOMETRY_TABLES: Final = ("vertices", "faces", "corners", "triangles", "polytopes", "soups", "soup_nodes")

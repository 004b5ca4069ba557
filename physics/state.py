"""Everything that a world's kernels read and write. Units are SI; axes are the world's unless noted."""

from typing import Annotated, Final

from physics.algebra import Axes, Quat
from physics.dynamics.layout import (
    MANIFOLD_POINTS,
    ContactSummary,
    ImpactBatch,
    IslandNode,
    SolverBody,
    SolverMass,
    SubstepGroup,
    TrackedRotation,
    WideAnchors,
    WideContactConstraint,
)
from physics.fields.layout import FieldState
from physics.fracture.layout import FractureState
from physics.jit.gather_scatter import SpatialVector
from physics.jit.rows import Array, Float32, Float32Vec3, Int64, LastingTable, Row, ScratchTable, SharedTable, Span
from physics.jit.values import Vec3
from physics.joints.layout import JointState
from physics.ragdoll.layout import RagdollState
from physics.soft.layout import SoftState
from physics.water.layout import BuoyantBody, BuoyantCollider, Immersion, WaterState

NONE: Final = -1  # In place of an index.
FAR: Final = 1e30

# Body.mode. An absent body is a free slot, or is disabled or parked.
ABSENT, STATIC, KINEMATIC, DYNAMIC = range(4)
# Collider.kind. Round kinds come first: they are a point or a segment, grown by a radius.
SPHERE, CAPSULE, CYLINDER, BOX, HULL, TRIANGLE, PLANE, MESH = range(8)
# Contact.role. A pair with a triangle soup has a HEAD and some FOLLOWERs, for the directions in which it may touch.
FREE, HEAD, FOLLOWER, SENSOR = range(4)
MESH_MANIFOLDS: Final = 8  # The directions in which one collider may touch one triangle soup at once.
MOST_CANDIDATES: Final = 7


class RestartStepError(Exception):
    """Raised by a stage that needs an edit first. Its system makes that in `on_restart`, and the step begins again."""


class WorldSettings(Row):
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


class Body(BuoyantBody):
    """A slot for a body, a field or a joint."""

    center: Vec3  # Of mass.
    orientation: Quat
    motion_type: int
    frozen: bool
    supported: bool  # It pressed on something in the last step, so it is not expected to fall.
    tumbles: bool  # Its moments differ and no turn is locked, so its spin changes as it turns.
    changed: bool  # An edit has voided its contacts.
    # The order of the fields keeps those that contacts read in a few cache lines.
    velocity: Vec3
    spin: Vec3
    inverse_mass: Vec3  # 0 along a locked axis.
    motion_bound: float  # At least how far any point of it has ever moved.
    aabbs_valid_until: float  # The odometer up to which its colliders stay in their boxes.
    # What the coming step holds if nothing gets in the way.
    end_velocity: Vec3
    travel: Vec3
    turn: Vec3
    leeway: float  # How far its joints may whip it off that course.
    end_spin: Vec3
    acceleration: Vec3  # From every force but drag and contacts.
    angular_acceleration: Vec3

    start_center: Vec3  # Before the last step.
    start_orientation: Quat
    step_force: Vec3  # Cleared by each step.
    step_torque: Vec3

    mass: float
    free_turns: Vec3  # 0 about a locked axis, else 1.
    moments: Vec3  # Ascending.
    principal: Axes  # In the body's frame.
    offset: Vec3  # From its origin to its centre of mass, in its own frame.
    volume: float  # What it displaces.
    displacement: float  # That over the volume of its shapes: 1, but for a ragdoll's bone.
    reach: float  # From the centre of mass to its farthest point.
    min_extent: float  # The least `inner_radius` of its colliders.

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
    layers: Int64  # A bit per layer.
    collision_mask: Int64
    colliders: Span

    generation: Int64
    island: int  # The slot of one of its members.
    wake_requested: bool  # The frozen island with this slot's number is to wake.
    load_removed: bool  # The island with this slot's number has lost a great load.
    parked: bool
    sleep_counter: int  # Steps in a row at rest.
    smoothed_velocity: Vec3  # Of a bone.
    smoothed_spin: Vec3
    motion: float  # speed² + spin², after the last step.
    speedup_counter: int  # Steps in a row in which that has grown.
    gate: int  # A gate's number, or NONE.
    joint: int  # A joint's row.
    first_joint: int
    owner: int  # A bone's ragdoll, or NONE.
    share: float  # Of a force field or a blast: 1, or a bone's part of its figure's mass.
    bone_bit: Int64
    ignored_bones: Int64
    stations: Span  # Of a path.
    closed: bool
    cornered: bool


class Collider(BuoyantCollider):
    """A convex part of a body, a plane or a triangle soup."""

    body: int  # NONE: a free row.
    kind: int
    geometry: int  # Its row of `polytopes` or `meshes`.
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
    inner_center: Vec3
    inner_radius: float
    lever: float  # How far a turn of one radian about the centre of mass can move its surface.
    slop: float
    margin: float
    max_penetration: float
    friction: float
    restitution: float
    rolling: float  # Resistance × radius.


class ManifoldPoint(Row):
    arm_a: Float32Vec3
    arm_b: Float32Vec3
    separation: Float32
    built_separation: Float32
    pivot: Float32Vec3  # Of a `tracked` contact: the point of body a that carries it along.
    force: Float32  # In the last substep: where the next starts from.
    mean_force: Float32  # Over the last step.


class Contact(Row):
    """Two colliders whose boxes overlap. Body `a` is movable, unless `b` is a gate."""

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
    flat: bool
    b_moves: bool  # It is movable.
    padding: Int64  # Fills the last cache line.
    normal: Vec3  # From a to b.
    # Forces on b, kept to start the next step from.
    friction_force: Float32Vec3
    twist: Float32
    rolling_torque: Float32Vec3
    friction: Float32
    restitution: Float32
    rolling: Float32
    spread: Float32  # The mean arm of twist friction, over that of the points.
    least_patch: Float32
    slop: Float32
    max_penetration: Float32
    wanted_hertz: Float32
    hertz: Float32
    points: Annotated[Array[ManifoldPoint], MANIFOLD_POINTS]
    # How things stood when the manifold was built.
    clearance: Float32  # With no points: the least distance then.
    built_offset: Vec3
    built_a: Quat
    built_b: Quat
    # The rows of `support_planes` that may hide a seam from it.
    first_support_plane: int
    last_support_plane: int


class ActivePair(Row):
    """A contact of an awake body. Most are far apart, and this is all that a step reads of them."""

    contact: int
    body_a: int
    body_b: int
    clear_until: float  # The sum of their odometers, up to which they cannot come near.


class SupportPlane(Row):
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


class PairCandidates(Row):
    """The leaves with which a collider makes new pairs. If it is full, there may be more."""

    count: int
    leaves: Annotated[Array[int], MOST_CANDIDATES]


class PolytopeRow(Row):
    vertices: Span
    faces: Span


class Face(Row):
    normal: Vec3
    corners: Span  # Anticlockwise from outside.


class Triangle(Row):
    a: int
    b: int
    c: int
    inner_edges: int  # As in TriangleMesh.


class Grab(Row):
    body: int
    anchor: Vec3  # From the body's origin, in its frame.
    target: Vec3


class Query(Row):
    """A question from Python, and its answer."""

    index: int
    through_glass: bool
    origin: Vec3
    direction: Vec3
    distance: float
    immersion: Immersion
    drag_force: Vec3


class State(WaterState, FractureState, SoftState, JointState, FieldState, RagdollState):
    """The root row: the rigid pipeline's tables, and by inheritance those of each feature."""

    settings: WorldSettings
    steps: Int64
    time: float  # At the start of the step.
    epoch: float  # When the timestep last changed.
    epoch_steps: Int64
    edited: bool
    awake_set_stale: bool
    any_frozen: bool
    tree_stale: bool
    moves_since_build: Int64
    unsorted: Int64  # Contacts added to `active` since it was put in order.
    paired: int  # How many of `moved` have had their pairs found.

    # The plan's flags and spans.
    unsettled: Int64
    internal_edge_pairs: Span
    smoothing: bool
    groups_left: Int64
    substeps_left: Int64
    substep: float
    impact_rounds: Int64
    group_bodies: Span
    group_contacts: Span
    group_border: Span
    group_regions: Span
    fluid_bodies: Span

    bodies: LastingTable[Body]
    colliders: LastingTable[Collider]
    contacts: LastingTable[Contact]
    free_contacts: LastingTable[int]
    awake: LastingTable[int]  # Platforms too.
    active: LastingTable[ActivePair]
    end_motion_bounds: LastingTable[float]  # By body, after the coming step; FAR if one of its boxes has just moved.
    tree: LastingTable[TreeNode]
    grabs: LastingTable[Grab]

    vertices: SharedTable[Vec3]
    faces: SharedTable[Face]
    corners: SharedTable[int]
    triangles: SharedTable[Triangle]
    polytopes: SharedTable[PolytopeRow]
    meshes: SharedTable[Span]  # Of `mesh_nodes`, whose items are triangles.
    mesh_nodes: SharedTable[TreeNode]

    moved: ScratchTable[int]
    pair_candidates: ScratchTable[PairCandidates]  # Beside `moved`.
    unsorted_pairs: ScratchTable[ActivePair]
    found: ScratchTable[int]
    leaves: ScratchTable[TreeNode]
    support_planes: ScratchTable[SupportPlane]
    island_nodes: ScratchTable[IslandNode]
    flagged: ScratchTable[bool]  # Beside `awake`: threads pick out the few that a stage on one thread must look at.
    contact_summaries: ScratchTable[ContactSummary]  # Beside `active`.
    touching: ScratchTable[ContactSummary]  # Those with points.
    regions: ScratchTable[Span]  # Of `contact_constraints`.
    turned_at: ScratchTable[int]  # By mover: the last substep in which its inertia was renewed.
    bins: ScratchTable[int]
    groups: ScratchTable[SubstepGroup]
    solver_bodies: ScratchTable[SolverBody]
    velocities: ScratchTable[SpatialVector]
    shifts: ScratchTable[SpatialVector]
    inverse_inertias: ScratchTable[SpatialVector]
    solver_masses: ScratchTable[SolverMass]
    tracked_rotations: ScratchTable[TrackedRotation]
    contact_constraints: ScratchTable[WideContactConstraint]
    tracked_anchors: ScratchTable[WideAnchors]
    impact_batches: ScratchTable[ImpactBatch]
    queries: ScratchTable[Query]

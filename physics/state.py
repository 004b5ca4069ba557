"""Everything that a world's kernels read and write. Units are SI; axes are the world's unless noted."""

from typing import Annotated, Final

from physics.algebra import Axes, Quat
from physics.collision.layout import SweptSphere, TreeNode
from physics.dynamics.layout import (
    MANIFOLD_POINTS,
    ContactSummary,
    ImpactBatch,
    IslandNode,
    SolverBody,
    SolverMass,
    SubstepGroup,
    SubstepMotion,
    TrackedRotation,
    WideAnchors,
    WideContactConstraint,
)
from physics.fields.layout import FieldState
from physics.fluids.layout import FluidState, ImmersedBody
from physics.fracture.layout import FractureState
from physics.jit.gather_scatter import SpatialVector
from physics.jit.rows import (
    Array,
    Float32,
    Float32Vec3,
    Int8,
    Int64,
    LastingTable,
    Row,
    ScratchTable,
    SharedTable,
    Span,
)
from physics.jit.values import Vec3, WideVec3
from physics.joints.iterative.layout import IterativeJointState
from physics.joints.layout import JointState
from physics.liquid.layout import FreeLiquidState
from physics.ragdoll.layout import RagdollState
from physics.soft.layout import SoftState
from physics.water.layout import BuoyantBody, BuoyantCollider, WaterState

NONE: Final = -1  # In place of an index.
FAR: Final = 1e30

# Body.motion_type. An absent body is a free slot, or is disabled or parked.
ABSENT, STATIC, KINEMATIC, DYNAMIC = range(4)
# Collider.kind. Round kinds come first: they are a point or a segment, grown by a radius.
SPHERE, CAPSULE, CYLINDER, BOX, HULL, TRIANGLE, PLANE, MESH = range(8)
KIND_PAIRS: Final = (MESH + 1) ** 2
# Contact.role. A pair with a triangle mesh has a HEAD and some FOLLOWERs: a manifold for each normal.
FREE, HEAD, FOLLOWER, SENSOR = range(4)
MESH_MANIFOLDS: Final = 8  # The most manifolds between one collider and one triangle mesh.
MOST_CANDIDATES: Final = 7  # New pairs that the parallel query keeps for one collider.


class RestartStepError(Exception):
    """Raised by a stage that needs an edit first. Its system makes that in `on_restart`, and the step begins again."""


class WorldSettings(Row):
    """The keys of `Settings`, with each choice as its index. Freezing is what other engines call sleep."""

    gravity: Vec3
    air_density: float
    air_viscosity: float
    mutual_gravity: float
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


class Body(BuoyantBody, ImmersedBody):
    """A rigid body's row. Every other node has one too, so a row's index is the node's slot."""

    center: Vec3  # Of mass.
    orientation: Quat
    motion_type: int
    frozen: bool  # Asleep.
    supported: bool  # It pressed on something in the last step, so it is not expected to fall.
    tumbles: bool  # It has gyroscopic motion: its moments differ, and no rotation is locked.
    in_pile: bool  # Its island was too large to be refreshed in the last step.
    changed: bool  # An edit has invalidated its contacts.
    # The order of the fields keeps those that contacts read in a few cache lines.
    velocity: Vec3
    # The predicted motion: what the coming step holds if nothing gets in the way. `turn` is a rotation vector.
    travel: Vec3
    turn: Vec3
    joint_margin: float  # How far its joints may whip it off that course. It widens the speculative distance.
    motion_bound: float  # At least how far any point of it has ever moved.
    spin: Vec3  # Angular velocity, in rad/s.
    inverse_mass: Vec3  # 0 along a locked axis.
    aabbs_valid_until: float  # The least `valid_until` of its colliders.
    end_velocity: Vec3
    end_spin: Vec3
    acceleration: Vec3  # From every force but drag and contacts.
    angular_acceleration: Vec3

    start_center: Vec3  # Before the last step.
    start_orientation: Quat
    step_force: Vec3  # Cleared by each step.
    step_torque: Vec3
    # Over its last step, for read-outs: its mean acceleration, and the force of its keys, pushes, fields and load.
    last_acceleration: Float32Vec3
    last_push: Float32Vec3

    mass: float
    free_turns: Vec3  # 0 about a locked axis, else 1.
    moments: Vec3  # The principal moments of inertia, ascending but for what a fluid adds.
    principal: Axes  # Their axes, in the body's frame.
    offset: Vec3  # From its origin to its centre of mass, in its own frame.
    volume: float  # What it displaces.
    displacement: float  # That over the volume of its shapes: 1, but for a ragdoll's bone.
    reach: float  # Its bounding radius, about the centre of mass.
    min_extent: float  # The least `inner_radius` of its colliders.

    force: Vec3
    torque: Vec3
    gravity_scale: float
    drag: float
    angular_drag: float
    drag_model: int  # NONE: the world's.
    drag_coefficient: float  # FAR: by its shape.
    max_speed: float
    max_angular_speed: float
    freeze_speed: float
    freeze_angular_speed: float
    freezable: bool
    attracts: bool  # It is a rigid body, so its mass counts in mutual gravity.
    layers: Int64  # A bit per layer.
    collision_mask: Int64
    colliders: Span

    edited_at: float  # The time at which it was last `changed`.
    generation: Int64  # Goes up when an edit makes it jump, or its slot is used anew.
    island: int  # The slot of one of its members.
    wake_requested: bool  # The sleeping island with this slot's number is to wake.
    load_removed: bool  # The island with this slot's number has lost a great load.
    parked: bool  # It has flown past `WORLD_EDGE`, and is absent until an edit brings it back.
    sleep_counter: int  # Steps in a row at rest.
    smoothed_velocity: Vec3  # Of a bone.
    smoothed_spin: Vec3
    motion: float  # speed² + spin², after the last step.
    speedup_counter: int  # Steps in a row in which that has grown.
    swallowed_speed: float  # Of its latest hit with restitution, if that was too slow to bounce; else 0.
    gate: int  # A gate's number, or NONE.
    joint: int  # A joint's row.
    first_joint: int  # The head of its list of joints, or NONE.
    owner: int  # A bone's ragdoll, or NONE.
    share: float  # Of a force field or a blast: 1, or a bone's part of its ragdoll's mass.
    bone_bit: Int64
    ignored_bones: Int64  # The `bone_bit` of each bone of its ragdoll that it does not collide with.
    stations: Span  # Of a path.
    closed: bool  # The path is a loop.
    cornered: bool  # The path is a polyline.


class Collider(BuoyantCollider):
    """A convex part of a body, a plane or a triangle mesh."""

    body: int  # NONE: a free row.
    kind: int
    geometry: int  # Its row of `polytopes` or `meshes`.
    leaf: int  # Its node of the broad phase's `tree`.
    # Its fat AABB, and the AABB for which its pairs were last found.
    low: Vec3
    high: Vec3
    paired_low: Vec3
    paired_high: Vec3
    valid_until: float  # The `motion_bound` of its body up to which it stays in its AABB.
    moved: bool  # It is listed in `moved`.
    crowd: int  # While it is buried in other colliders, how many its AABB overlaps; or else 0. See `crowds.py`.
    offset: Vec3  # From the centre of mass, in the body's frame.
    orientation: Quat  # In the body's frame.
    size: Vec3  # Half extents; for a hull or a mesh, its scale.
    radius: float  # Of a sphere or a capsule, around its `size`.
    # In its own frame: an AABB around it, without the radius, and a sphere within it.
    middle: Vec3
    half: Vec3
    inner_center: Vec3
    inner_radius: float
    outer_center: Vec3  # A sphere around it, in the body's frame.
    outer_radius: float
    lever: float  # How far a turn of one radian about the centre of mass can move its surface.
    slop: float  # The linear slop: lengths below it count as none.
    margin: float  # The speculative distance.
    max_penetration: float  # How far its contacts may sink in under load.
    friction: float
    static_friction: float
    restitution: float
    rolling: float  # Resistance × radius.


class ManifoldPoint(Row):
    """One point of a contact's manifold."""

    arm_a: Float32Vec3  # The anchors, from each body's centre of mass.
    arm_b: Float32Vec3
    separation: Float32  # Negative for a penetration.
    built_separation: Float32  # When the manifold was built; through refreshes, the least at the start of the step.
    pivot: Float32Vec3  # Of a `tracked` contact: the point of body a that carries it along.
    force: Float32  # Along the normal, in the last substep. It warm starts the next.
    mean_force: Float32  # Over the last step.


class Contact(Row):
    """A pair of colliders whose AABBs overlap, and their manifold. Body `a` is dynamic, unless `b` is a gate."""

    role: int
    count: int  # Of `points`.
    a: int  # Colliders.
    b: int
    body_a: int
    body_b: int
    head: int  # The first contact of its pair of colliders,
    follower: int  # and the next, or NONE.
    reusable: bool  # A small move leaves the manifold good.
    rebuilt: bool  # In this step.
    tracked: bool  # Its anchors follow body a through the substeps: see `anchor_tracking`.
    on_face: bool  # The normal is that of one of b's faces.
    flat: bool  # Both sides are faces.
    kinds: Int8  # Its colliders', as one number below KIND_PAIRS.
    b_is_dynamic: bool
    in_pile: bool  # It is between two dynamic bodies of one.
    is_thin: bool  # Both sides are sheets, such as cards.
    refreshed: bool  # Its manifold was last built within a step.
    apart: bool  # A refresh found no points. Those that it has are only a record of the step's forces.
    refreshes: Float32  # How often its manifold should be rebuilt in this step; 0 if once is enough.
    overlap: Float32  # The depth that it began with, which no force undoes: see `depenetration`.
    normal: Vec3  # From a to b.
    # Forces on b, kept to warm start the next step.
    friction_force: Float32Vec3
    twist_force: Float32  # Twist friction's torque, over the patch's radius.
    rolling_torque: Float32Vec3
    friction: Float32
    static_friction: Float32
    restitution: Float32
    rolling: Float32
    twist_arm_ratio: Float32  # The mean arm of twist friction, over that of the points.
    min_patch_radius: Float32
    slop: Float32
    max_penetration: Float32
    wanted_hertz: Float32  # The stiffness that its load needs,
    hertz: Float32  # and that which it has.
    points: Annotated[Array[ManifoldPoint], MANIFOLD_POINTS]
    # How things stood when the manifold was built.
    clearance: Float32  # With no points: the least distance then.
    margin: Float32  # The lesser of its colliders',
    lever_a: Float32  # and their levers.
    lever_b: Float32
    built_offset: Vec3  # From a's centre of mass to b's.
    built_a: Quat  # Orientations.
    built_b: Quat
    # The rows of `support_planes` that may hide an internal edge from it.
    first_support_plane: int
    last_support_plane: int


class ActivePair(Row):
    """A contact of an awake body. Most are far apart, and this is all that a step reads of them."""

    contact: int
    body_a: int
    body_b: int
    a: int  # Colliders.
    b: int
    is_compound: bool  # Both bodies have several colliders.
    may_cull: bool  # They have, and its contact has no points and asks for no refreshes.
    clear_until: float  # The sum of their motion bounds, up to which they cannot come near.


class SupportPlane(Row):
    """The plane of a static or kinematic face that a collider is about to touch."""

    normal: Vec3  # Into the face.
    level: float  # Its offset along the normal.
    contact: int


class PairCandidates(Row):
    """The leaves with which a collider makes new pairs. If it is full, there may be more."""

    count: int
    leaves: Annotated[Array[int], MOST_CANDIDATES]


class PolytopeRow(Row):
    """A convex hull, as its rows of `vertices` and `faces`."""

    vertices: Span
    faces: Span
    # The first rows of `hull_blocks` with its vertices, from its `middle`, and with the normals of its faces.
    vertex_blocks: int
    normal_blocks: int
    middle: Vec3


class Face(Row):
    """A face of a convex hull."""

    normal: Vec3
    corners: Span  # Anticlockwise from outside.


class Triangle(Row):
    """A triangle of a mesh, as three rows of `vertices`."""

    a: int
    b: int
    c: int
    inner_edges: int  # As in TriangleMesh.


class Grab(Row):
    """A mouse joint: a spring that pulls a point of a body to a target."""

    body: int
    anchor: Vec3  # From the body's origin, in its frame.
    target: Vec3


class Query(Row):
    """A raycast or a read-out of damping that Python asks for, and its answer."""

    index: int  # A body's slot, or NONE.
    through_glass: bool  # The ray ignores the walls of tanks.
    origin: Vec3
    direction: Vec3
    distance: float
    drag_force: Vec3


class State(
    WaterState,
    FluidState,
    FractureState,
    SoftState,
    JointState,
    IterativeJointState,
    FieldState,
    RagdollState,
    FreeLiquidState,
):
    """The root row: the rigid pipeline's tables, and by inheritance those of each feature."""

    settings: WorldSettings
    steps: Int64
    time: float  # At the start of the step.
    epoch: float  # When the timestep last changed.
    epoch_steps: Int64  # And `steps` at that time.
    edited: bool  # Some body is `changed`.
    awake_set_stale: bool
    any_frozen: bool  # Some body is asleep.
    other_work: Int64  # What the coming step holds besides awake bodies, counted in bodies. Threads go by the sum.
    tree_stale: bool
    any_crowded: bool  # Some collider has a `crowd`.
    parting_until: float  # The time up to which piles, too, move overlapping bodies apart.
    moves_since_build: Int64
    unsorted: Int64  # Contacts added to `active` since it was put in order.
    paired: int  # How many of `moved` have had their pairs found.

    # The flags that the `While` loops of `STEP` test, and the spans that its stages run `Over`.
    needs_wake_pass: Int64  # An island was woken, so collision detection must run again.
    internal_edge_pairs: Span
    in_edge_pass: bool  # The narrow phase is on its second pass, for internal edges.
    groups_left: Int64  # Also the index of the group that is being solved.
    substeps_left: Int64
    substep: float  # Its length in that group, in seconds.
    impact_rounds: Int64
    group_bodies: Span
    group_contacts: Span
    group_border: Span
    group_regions: Span
    group_refreshed: Span  # Of `refreshed_constraints`.
    group_overlaps: Span  # Its `group_contacts` if any has an overlap, or else empty.

    bodies: LastingTable[Body]
    colliders: LastingTable[Collider]
    contacts: LastingTable[Contact]
    free_contacts: LastingTable[int]
    awake: LastingTable[int]  # Slots, in order. Kinematic bodies are listed too.
    active: LastingTable[ActivePair]
    end_motion_bounds: LastingTable[float]  # By body, after the coming step.
    swept_spheres: LastingTable[SweptSphere]  # By collider. All are endless but those of awake compound bodies.
    tree: LastingTable[TreeNode]  # The broad phase's BVH.
    grabs: LastingTable[Grab]

    vertices: SharedTable[Vec3]
    faces: SharedTable[Face]
    corners: SharedTable[int]
    triangles: SharedTable[Triangle]
    polytopes: SharedTable[PolytopeRow]
    hull_blocks: SharedTable[WideVec3]
    meshes: SharedTable[Span]  # Of `mesh_nodes`, whose items are triangles.
    mesh_nodes: SharedTable[TreeNode]

    moved: ScratchTable[int]  # The colliders that have new AABBs.
    has_moved: ScratchTable[bool]  # By collider: `update_aabbs` has just listed it there.
    pair_candidates: ScratchTable[PairCandidates]  # Beside `moved`.
    unsorted_pairs: ScratchTable[ActivePair]
    found: ScratchTable[int]  # Working space for any one stage, as are `bins`.
    leaves: ScratchTable[TreeNode]  # What a tree is built from.
    support_planes: ScratchTable[SupportPlane]
    island_nodes: ScratchTable[IslandNode]
    flagged: ScratchTable[bool]  # Beside `awake`: threads pick out the few that a stage on one thread must look at.
    pair_outcomes: ScratchTable[Int8]  # Beside `active`.
    contact_summaries: ScratchTable[ContactSummary]  # Likewise, but only those that are TOUCHING are written.
    touching: ScratchTable[ContactSummary]  # Those with points.
    regions: ScratchTable[Span]  # Of `contact_constraints`.
    inertia_updated_at: ScratchTable[int]  # By solver body: the last substep in which its inertia was updated.
    bins: ScratchTable[int]
    groups: ScratchTable[SubstepGroup]
    solver_bodies: ScratchTable[SolverBody]
    substep_motions: ScratchTable[SubstepMotion]
    velocities: ScratchTable[SpatialVector]
    shifts: ScratchTable[SpatialVector]  # Each solver body's translation and rotation since the start of the step.
    inverse_inertias: ScratchTable[SpatialVector]  # In world axes: the diagonal, then the other three cells.
    solver_masses: ScratchTable[SolverMass]
    tracked_rotations: ScratchTable[TrackedRotation]
    contact_constraints: ScratchTable[WideContactConstraint]
    tracked_anchors: ScratchTable[WideAnchors]
    refreshed_constraints: ScratchTable[int]  # The wide constraints whose manifolds are rebuilt in each substep.
    impact_batches: ScratchTable[ImpactBatch]
    pushes: ScratchTable[SpatialVector]  # By solver body: the move that takes it out of its overlaps.
    queries: ScratchTable[Query]

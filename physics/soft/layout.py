"""The rows of ropes, cloths and pins. Both kinds of body are particles that links and bends hold together."""

from typing import Annotated, Final

from physics.algebra import Axes, Quat, Symmetric
from physics.collision.layout import TreeNode
from physics.jit.gather_scatter import SpatialVector
from physics.jit.rows import Array, Int64, LastingTable, Row, ScratchTable, Span
from physics.jit.values import WIDTH, Lanes, Vec3, WideVec3

PATCH_SIZE: Final = 16  # Elements in a row that share a bounding sphere.
OWNS_EDGE: Final = 8  # Element.owns has a bit for each corner and then, from this one, for the edge that leaves each.


class Soft(Row):
    """A rope or a cloth. Its slot in `bodies` has no colliders, and follows its centre of mass."""

    body: int
    is_rope: bool
    self_collides: bool
    is_whole_cloth: bool  # A cloth in one piece, however torn.
    was_pinched: bool  # Its particles may have a `pinch_load`.
    parted: bool  # Some link gave all that it could in the last step.
    particles: Span
    elements: Span
    links: Span
    bends: Span
    pins: Span
    tethers: Span
    sheet_count: int
    radius: float  # Half a cloth's thickness.
    friction: float
    size: float  # Its length, or the root of its area, as laid out.
    spacing: float  # The mean length of its links, as laid out.
    longest: float  # Of its links, as they lie.
    stiffness: float  # 0: it does not stretch.
    bend_stiffness: float  # Of a wire. A cloth has its own in `bends`.
    scale: float  # A rope's length over that which was laid out.
    wanted_scale: float
    # What decides how many small steps, the substeps of XPBD, it takes in a second.
    stretch_hertz: float  # That its stiffness needs.
    least_hertz: float  # That its bends need.
    strain_factor: float  # The strain of a link as the solver sees it, over its tension and the small step squared.
    load: float  # The tension that it has lately borne.
    tension: float  # The greatest, over the last step.
    hertz: float  # Its small steps in a second, in the last step.
    blow_hertz: float  # That the bodies which strike it need.
    drag_hertz: float  # That its drag has lately needed.
    strain_energy: float  # What its links held in the last step, by their softness in the solver.
    wanted_hertz: float  # Of the contacts of its island, so of its substeps.
    fastest: float  # The greatest speed of its particles and of what moved them.
    paused_until: float  # The time up to which it collides with no soft, itself included: see `search_budget.py`.
    is_searching: bool  # The search for its candidates has begun, and may have to begin again once a table has grown.
    fastest_before: float  # `fastest` as that search found it.
    low: Vec3  # Its AABB.
    high: Vec3
    neighbors: Int64  # A bit for the slot, modulo 63, of each body that it was last near.
    disturbers: Int64  # The same for bodies that were edited while it slept.
    grabbed: int  # A particle, counted from its first; or NONE.
    target: Vec3

    # The rest lasts for one step.
    has_spheres: bool  # Its bounding spheres are up to date.
    in_fluid: bool  # Or in a force field.
    in_current: bool  # In a current or a wind.
    may_be_pinched: bool  # The softs of its island may touch two bodies, and one of those is dynamic.
    is_jerked: bool  # A link was strained past `JERK_STRAIN` in the last small step.
    is_taut: bool  # A rope that is stiffer than its small steps can show.
    sheets: Span
    patch_spheres: Span
    collider_candidates: Span
    coupled_bodies: Span
    coupled_softs: Span
    patch_searches: Span
    needs_spheres: bool  # For the search for feature pairs.
    drift: Vec3  # The velocity of its island, if nothing else could stop that; or else zero.
    static_contacts: Span
    soft_contacts: Span
    pinches: Span
    wraps: Span
    spare_motion: int  # The row of `motions` to which its unused lanes write.
    float_hertz: float  # That its bobbing needs.
    first_in_island: int  # The softs of an island form a list, and take their small steps together.
    next_in_island: int
    small_steps: int  # In each substep.
    damping: float  # The share of its velocity that a small step keeps.
    acceleration: Vec3
    reeling: float  # The change of `scale` in a second.
    grab_force: float
    grab_velocity: Vec3  # The velocity at which the grabbed particle is led.


class Particle(Row):
    """A point mass of a rope or a cloth."""

    position: Vec3
    velocity: Vec3
    rest: Vec3  # Where it is when the body lies flat or straight.
    mass: float
    extent: float  # Its share of the length or the area.
    sheet: int  # Its number among the sheets of its cloth, from 1; or 0.
    pinch_load: float  # Its share of the force that a pinch hands on to the next substep.


class Element(Row):
    """A triangle, or a segment, whose third corner repeats its second."""

    corners: Annotated[Array[int], 3]
    owns: int  # Each particle and each edge belongs to one element.
    flipped: bool  # It is wound against the rest of its sheet.
    lane: int  # Of a segment's link, counted from the body's first; NONE once it has parted. 0 for a triangle.
    search_room: int  # Of a patch's first: the `room` of its next `PatchSearch`.


class Links(Row):
    """Eight distance constraints, along segments or edges that share no particle."""

    a: Annotated[Array[int], WIDTH]
    b: Annotated[Array[int], WIDTH]
    inverse_mass_a: Lanes
    inverse_mass_b: Lanes
    stiffness: Lanes  # The impulse of a small step, over the stretch.
    damping: Lanes  # The same over the difference of its ends' velocities.
    rest: Lanes
    strength: Lanes  # N
    buckling: Lanes  # The most that it can push with, in N.
    offset: WideVec3  # From a to b, at the start of the substep.
    total_impulse: Lanes  # The impulse of its tension, so far in this step.
    start_impulse: Lanes  # That at the start of the substep.
    compliance: Lanes  # m/N


class BendCorner(Row):
    """One of the four particles of each of eight bends."""

    particles: Annotated[Array[int], WIDTH]
    weight: Lanes
    inverse_mass: Lanes


class Bends(Row):
    """Eight bending constraints that share no particle.

    The weighted sum of one's corners is as long as it is curved.
    """

    corners: Annotated[Array[BendCorner], 4]
    rest: Lanes
    compliance: Lanes
    offset: WideVec3  # That sum at the start of the substep.


class Pin(Row):
    """A joint that holds some particles of a soft to a body."""

    slot: int
    b: int  # NONE: the world.
    enabled: bool
    broken: bool
    collide: bool
    attachments: Span
    break_force: float
    force: Vec3  # On the soft, over the last step.


class Attachment(Row):
    """A particle that a pin holds."""

    particle: int
    anchor: Vec3  # From the origin of the pin's body, in its frame.
    # Within a substep.
    arm: Vec3
    bias: Vec3  # The velocity that takes the particle back to its place.
    mass: Symmetric[float]
    body_inverse_mass: float  # No less than the speed that a unit impulse, in any direction, gives the body there.


class Tethers(Row):
    """Eight long-range attachments: particles of a cloth that can be no farther than `reach` from one attachment."""

    particles: Annotated[Array[int], WIDTH]
    reach: Lanes
    inverse_mass: Lanes
    offset: WideVec3  # From the attachment, at the start of the substep.
    pin: int
    attachment: int
    padding: Annotated[Array[int], WIDTH - 2]


class SolverParticle(Row):
    """A particle within one step. Its shift in a substep and its velocity are the same row of `motions`."""

    inverse_mass: float
    pin: int  # One that holds it, or NONE.
    attachment: int
    ground: int  # The lane of its nearest static contact, or NONE.
    wrap: int  # That of the segment which leaves it, or NONE.
    # How it stands to the shape that was last measured against it.
    measured: int  # The first candidate of that shape's run.
    separation: float
    normal: Vec3
    start: Vec3  # Its position before the step.


class FluidForces(Row):
    """What fluids and fields do to a particle."""

    acceleration: Vec3  # From gravity and fields.
    buoyancy: Vec3  # The acceleration by buoyancy, when it is all under.
    level: float  # Of the liquid's surface.
    flow: Vec3
    wind: Vec3
    # Drag over mass: linear·u, and (viscous + quadratic·|u|)·u for the part of u that goes across the body.
    linear: float
    viscous: float
    air_viscous: float
    skin: float  # The same as `viscous`, for the part that goes along it.
    air_skin: float
    quadratic: float
    air_quadratic: float
    bobbing: float  # Damping while it is partly under, in 1/s.
    sheet: int  # Its row of `sheets`.
    # For one substep.
    axis: Vec3  # A rope's tangent, or a cloth's normal.
    facing: float  # The cosine between that and its sheet's axis.
    aft: float  # How far it is downstream of its sheet's centre.
    # For one small step.
    share: float  # That is submerged.
    relative: Vec3  # Its velocity through the fluid, u.
    rate: float  # quadratic·|u|, of the liquid and the air together.


class SheetSums(Row):
    """Sums over a sheet's particles in one small step, each weighted by its drag."""

    weight: float
    mouth: float  # Of `facing`.
    facing_squared: float
    along: float  # Of the speed along the sheet's axis.
    swept: float  # Of the speed along the particle's normal.
    swept_facing: float
    swept_aft: float


class Sheet(Row):
    """A piece of a cloth that has two sides, as a flow sees it in one substep."""

    area: float
    center: Vec3
    axis: Vec3  # Its mean normal.
    across: Vec3  # Square to that and to the flow.
    aft: Vec3
    left: float  # Its ends, along `across`.
    right: float
    # Sums over its particles, each weighted by its drag.
    weight: float
    normals: Vec3
    motion: Vec3
    speed: float
    volume: float  # Of arm·normal. It is positive if the axis points out of its crown.
    layers: float  # Of |facing|.
    chord_moment: float  # Of aft².
    # What follows from them.
    share: float  # How far it acts as a whole, from 0 to 1.
    gain: float  # Its pressure, over that which its particles' own drag would give a flat sheet.
    lead: float  # How fast the pressure rises towards its front, in 1/m.
    stiffness: float  # The fastest rate at which that changes a speed, over the `rate` of a particle.
    # For one small step, as speeds: times a particle's `rate`, each is an acceleration.
    sums: SheetSums
    pressure: float
    pressure_slope: float  # For each metre aft.
    shelter: float  # The speed along the axis that its particles do not feel on their own.
    reaction: float  # Along the axis. It takes out the net force of what they do feel.


class BoundingSphere(Row):
    """A sphere that holds an element, or a patch of them, all through the step if it moves by `travel`."""

    center: Vec3
    travel: Vec3
    radius: float
    margin: float  # The part of the radius that lies beyond an element's corners.
    rest: Vec3  # Its middle when the soft lies flat.
    normal: Vec3
    bend: float  # The farthest that a normal in a patch, or around an element, is from the mean.


class ColliderCandidate(Row):
    """An element that may touch a collider in this step; or a particle, where those are enough to keep it out."""

    element: int  # Or NONE.
    particle: int
    collider: int
    triangle: int  # Of a mesh, or NONE.


class FeaturePair(Row):
    """A particle and a triangle, or two edges, that may touch in this step."""

    particles: Annotated[Array[int], 4]
    of_edges: bool
    has_rope: bool
    scale: float  # The first soft's.
    distance: float  # That they keep.
    friction: float


class PatchSearch(Row):
    """The search for one patch's feature pairs, with later elements of its soft and with later softs."""

    soft: int
    patch: int
    is_pending: bool
    first_pair: int
    room: int  # Its rows of `feature_pairs`, and the most effort that it may spend.
    pairs: int
    effort: float  # In units of what one pair costs to find.
    first_place: int  # Of its pairs among all of them.
    contacts: Span  # Of `soft_contacts`, in this substep.


class WideStaticContacts(Row):
    """The commonest contacts of a substep: of eight different particles with static or kinematic bodies."""

    particles: Annotated[Array[int], WIDTH]
    normal: WideVec3
    surface_velocity: WideVec3  # Of the ground.
    separation: Lanes
    push_speed: Lanes  # The speed at which a penetration is undone.
    friction: Lanes
    stuck: Lanes  # 1 if friction held when it was last solved.
    candidates: Annotated[Array[int], WIDTH]  # One with the shape that it touches.


class SoftContact(Row):
    """Any other contact for one substep: of a point on a soft with a body, or with a point on a soft."""

    count: int
    particles: Annotated[Array[int], 4]
    weights: Annotated[Array[float], 4]  # Negative for the other soft's.
    proxy: int
    candidate: int  # One with the shape that it touches.
    normal: Vec3  # Towards the soft.
    arm: Vec3
    separation: float
    push_speed: float  # The speed at which a penetration is undone.
    friction: float
    inverse_mass: float  # Of the particles together.
    thickness: float  # Between softs: the distance that they keep.
    allowance: float  # Its separation less the true gap. An element is thinned, and a plane may be from further on.


class Backing(Row):
    """A body behind a point of a soft, which it touches or which other layers of rope or cloth lie on."""

    proxy: int  # Or NONE.
    candidate: int  # One with its shape.
    base: int  # The particle that has the contact with it.
    normal: Vec3  # Out of the body.
    origin: Vec3  # Where `base` would be if it touched.
    gap: float  # All the gaps on the way, added up.
    thickness: float  # Of the layers between.
    friction: float
    layer_friction: float


class PinchParticle(Row):
    """What may pinch a particle."""

    # Of `soft_contacts`, or NONE: the nearest of its elements', and the nearest that opposes that.
    contacts: Annotated[Array[int], 2]
    backings: Annotated[Array[Backing], 2]  # The nearest on either side.
    carried: bool  # It has been moved along with the bodies that pinch it.


class PinchSide(Row):
    """One of the two bodies of a pinch."""

    proxy: int
    arm: Vec3
    friction: float
    inverse_mass: float  # The greatest, along the surface.
    stuck: bool  # Friction held in the last small step.
    slide: Vec3  # How far the soft has slid over it in this substep. Any other way between them is to be undone.
    travel: Vec3  # Of this point over the substep, as the small steps saw it.


class Pinch(Row):
    """A point of a soft that lies between two bodies, for one substep. It is a contact between those two."""

    contact: int  # The soft's contact with `a`.
    patch: int
    base: int  # If other layers lie between it and b: a particle of the last. Or else NONE.
    layer_friction: float
    a: PinchSide
    b: PinchSide
    lies_flat: bool  # It is a cloth, and lies on b.
    normal: Vec3  # From b to a.
    gap: float  # What is left beside the soft's thickness.
    mass: float  # Of the two bodies, along the normal.
    impulse: float  # Accumulated in this substep.
    friction_impulse: Vec3  # On a, in an impact.
    share: float  # Of its patch's load.
    load: float  # The force that its friction goes by.


class PinchPatch(Row):
    """The totals of all the pinches of one soft between the same two bodies."""

    low: int  # Proxies.
    high: int
    is_jointed: bool  # One of the bodies is.
    count: int  # Of the pinches that touch.
    least_gap: float
    impulse: float
    inherited: float  # The impulse that the last substep handed on.


class Wrap(Row):
    """A segment of a rope that may bend round a cylinder, for one substep."""

    particle: int  # The segment's first.
    lane: int  # Of its link, counted from the start of the table.
    proxy: int
    is_early: bool  # Its link is solved before those next to it.
    axis: Vec3  # The rope runs anticlockwise about it.
    arm: Vec3  # To a point of the axis.
    offset_a: Vec3  # From there to its ends, at the start of the substep.
    offset_b: Vec3
    radius: float  # Of the rope's middle.
    friction: float
    stiffness: float  # Its link's.
    overlap: float  # Length that it lacks from being laid through the shape, and takes up slowly.
    # As it was last solved.
    span: float
    leaving: Vec3  # Its directions at its two ends.
    arriving: Vec3
    normal_a: Vec3  # Out of the shape, where it meets and leaves that.
    normal_b: Vec3
    grip_a: float  # The greatest impulse of friction at each end.
    grip_b: float


class ProxyMotor(Row):
    """The motor that drives a held proxy against what is not dynamic."""

    force: float  # The greatest, or 0 if there is none.
    linear: Vec3  # Its Jacobian.
    angular: Vec3
    speed: float  # Of the proxy along that.
    time: float  # Into the substep, up to which it has been solved.


class RigidProxy(Row):
    """A rigid body as softs see it in one substep. By the time t into that, it has moved by shift + velocity·t."""

    is_dynamic: bool
    pushed: bool  # It has taken an impulse.
    touched: bool  # It has taken one from a contact.
    pinches: bool  # It is a side of a pinch that bears a load.
    attachments: int  # How many of one rope's particles it holds.
    center: Vec3
    origin: Vec3  # From its centre of mass, in its own frame.
    orientation: Quat
    velocity: Vec3
    spin: Vec3
    shift: Vec3
    turn: Vec3
    inverse_mass: Symmetric[float]
    inverse_inertia: Symmetric[float]
    start_velocity: Vec3  # Before the soft acted on it.
    # Its solver body's, when it was filled.
    start_shift: Vec3
    start_turn: Vec3
    # While joints hold it: the blocks of its inverse mass matrix, and how it would move without them.
    is_held: bool
    held_inverse_mass: Symmetric[float]
    held_inverse_inertia: Symmetric[float]
    held_coupling: Axes  # The velocity that a unit angular impulse about each axis gives it.
    free_velocity: Vec3
    free_spin: Vec3
    motor: ProxyMotor


class TridiagonalRow(Row):
    """A particle of a rope and the segment that leaves it, while all its tensions are solved at once."""

    taut: bool
    direction: Vec3
    arriving: Vec3  # Its direction at the next particle, which differs if it is wrapped.
    give: float  # The inverse mass of what it is wrapped round.
    mobility: Symmetric[float]  # The particle's inverse mass matrix.
    tension: float
    slack: float  # The impulse that the segment could give back,
    spare: float  # and that which it can still bear.
    stretching: float  # m/s
    ratio: float  # The Thomas algorithm's modified superdiagonal.
    impulse: float


class BendingRow(Row):
    """The change of a wire's direction at a particle, in one substep."""

    is_pinned: bool
    inverse_mass: float
    # The weights of the particles on its two sides. They are 0 at an end.
    before: float
    after: float
    offset: Vec3  # What it is at the start.
    # Its row of L, for the two rows before it, and of the inverse of D.
    near: float
    far: float
    inverse_pivot: float
    impulse: Vec3


class Coloring(Row):
    """A constraint that is to be coloured. One with fewer than four particles repeats its last."""

    particles: Annotated[Array[int], 4]
    color: int


class SoftState(Row):
    """What ropes, cloths and pins add to the state."""

    softs_parted: bool  # Some soft is `parted`, so Python has a tear to make.
    cushioning: Span  # Of `softs`: all while one may lie in the way of an impact, or else none.
    cushioned_searches: Span  # The same of `patch_searches`.
    group_searches: Span  # Of `patch_searches`: all.
    search_goes_on: Int64  # Some search is pending.
    search_stride: int  # The substeps from one search for feature pairs to the next.
    first_self_contact: int  # The `soft_contacts` from here on are between softs, and have gaps among them.
    feature_pair_count: int
    soft_work: Int64  # What threads could share of the last step, counted in bodies.
    softs: LastingTable[Soft]
    particles: LastingTable[Particle]
    elements: LastingTable[Element]
    links: LastingTable[Links]
    bends: LastingTable[Bends]
    pins: LastingTable[Pin]
    attachments: LastingTable[Attachment]
    tethers: LastingTable[Tethers]

    solver_particles: ScratchTable[SolverParticle]
    motions: ScratchTable[SpatialVector]  # By particle: its shift in the substep, then its velocity.
    fluid_forces: ScratchTable[FluidForces]
    sheets: ScratchTable[Sheet]
    element_spheres: ScratchTable[BoundingSphere]
    patch_spheres: ScratchTable[BoundingSphere]
    collider_candidates: ScratchTable[ColliderCandidate]
    coupled_bodies: ScratchTable[int]  # The slots of the bodies that each soft is near, or pinned to.
    coupled_softs: ScratchTable[int]  # The later softs among those, by their rows.
    soft_tree: ScratchTable[TreeNode]
    patch_searches: ScratchTable[PatchSearch]
    feature_pairs: ScratchTable[FeaturePair]
    static_contacts: ScratchTable[WideStaticContacts]
    static_contact_lanes: int  # How many are in use, or passed over.
    soft_contacts: ScratchTable[SoftContact]
    pinch_particles: ScratchTable[PinchParticle]  # By particle.
    pinches: ScratchTable[Pinch]
    pinch_patches: ScratchTable[PinchPatch]
    wraps: ScratchTable[Wrap]
    proxies: ScratchTable[RigidProxy]  # Row slot + 1, so the world has the first.
    tridiagonal_rows: ScratchTable[TridiagonalRow]  # By particle, as are `bending_rows`.
    bending_rows: ScratchTable[BendingRow]
    color_marks: ScratchTable[Int64]
    colorings: ScratchTable[Coloring]

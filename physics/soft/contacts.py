"""The narrow phase of softs, in each substep: contact planes that keep particles and elements out of colliders.

Particles make the contacts wherever they can. An element gets one of its own where a corner, an edge or a small body
would come through between them.
"""

import math
from typing import Final

from physics.algebra import to_world, unit, zero
from physics.collision.broad_phase import combine_materials
from physics.collision.convex import Convex, Polygon, face_normal, on_outer_edge, support, support_feature
from physics.jit.gather_scatter import LOOK_AHEAD, prefetch
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import CACHE_LINE, clear, scratch
from physics.jit.store import resize
from physics.jit.values import WIDTH, Vec3, cross, dot, larger, largest, length, smaller, vec3
from physics.soft.closest_points import closest_on_triangle, element_distance, place_part, point_distance
from physics.soft.coupling import (
    DEPENETRATION_SPEED,
    ELEMENT_SHARE,
    PLAY,
    in_group,
    load_dynamic_proxies,
    place_fixed_proxies,
    request_substeps_for_kink,
    static_contact_at,
    velocity_at,
)
from physics.soft.layout import Element, RigidProxy, Soft, SoftContact
from physics.soft.wraps import CORE_SHARE, add_wrap, can_wrap, closest_to_axis
from physics.state import (
    CAPSULE,
    CYLINDER,
    DYNAMIC,
    FAR,
    HULL,
    KINEMATIC,
    NONE,
    PLANE,
    SPHERE,
    TRIANGLE,
    Collider,
    State,
)

GRAZE: Final = 0.75  # Of its skin: what passes a shape no nearer than this is not stopped.
# Of its radius: how much nearer than its corners an element may be to what pinches it, and have no contact of its own.
PINCHED_BULGE: Final = 0.05
MOST_ADVANCES: Final = 4
STRAY: Final = 0.5  # How far any part may stray in a substep, as a share of the travel of the fastest.
APPROACH: Final = 1.5  # A contact is made this many substeps before it would close.


@inline
def _resting_margin(soft: Soft) -> float:
    """Return the gap up to which a soft at rest has contacts. In a pinch it must keep both, wherever it lies."""
    return soft.radius * (0.25 + PLAY * soft.may_be_pinched)


@inline
def _margin(state: State, soft: Soft, velocity: Vec3, normal: Vec3) -> float:
    return (
        _resting_margin(soft) + (STRAY * soft.fastest + APPROACH * larger(-dot(velocity, normal), 0.0)) * state.substep
    )


@inline
def _time_of_impact(state: State, gap: float, skin: float, opening: float, time: float) -> float:
    """Return when a point would be well inside a plane's skin; or else `time`, at which that plane was taken.

    The plane is then taken again from there. That of where it starts would stop it though it was only passing by.
    """
    if gap <= skin or gap - GRAZE * skin >= -opening * state.substep:
        return time
    later = (gap - GRAZE * skin) / -opening
    return later if later > time + 0.02 * state.substep else time


@inline
def _is_internal_edge(state: State, shape: Convex, point: Vec3, normal: Vec3) -> bool:
    """Return whether a point of a mesh's triangle is on an edge that its neighbour hides."""
    if shape.kind != TRIANGLE:
        return False
    facing = face_normal(state, shape, normal)
    return dot(facing, normal) < 0.99 and not on_outer_edge(state, shape, point, facing, 1e-6)


@inline
def _push_speed(state: State, gap: float) -> float:
    return smaller(larger(-gap, 0.0) * (1 / state.substep), DEPENETRATION_SPEED)


@inline
def _flag_support(state: State, soft: Soft, collider: Collider, gap: float) -> None:
    if gap < soft.radius / 2:
        node, motion_type = state.island_nodes[soft.body], state.bodies[collider.body].motion_type
        node.grounded |= motion_type != DYNAMIC
        node.keeps_awake |= motion_type == KINEMATIC


@inline
def _approach_velocity(shape: Convex, proxy: RigidProxy, point: Vec3, velocity: Vec3) -> Vec3:
    """Return a point's velocity past a shape. A round shape's spin about its own axis moves no surface."""
    idle = proxy.spin if shape.kind == SPHERE else zero()
    if shape.kind == CAPSULE or shape.kind == CYLINDER:
        idle = shape.axes.y * dot(proxy.spin, shape.axes.y)
    return velocity - velocity_at(proxy, point - proxy.center) + cross(idle, point - shape.position)


@inline
def _add_contact(state: State, soft: Soft, collider: Collider, point: Vec3, normal: Vec3, gap: float) -> SoftContact:
    resize(state.soft_contacts, state.soft_contacts.count + 1)
    contact = state.soft_contacts[state.soft_contacts.count - 1]
    contact.proxy = collider.body + 1
    contact.normal = normal
    contact.separation = gap
    contact.push_speed = _push_speed(state, gap)
    contact.arm = point - normal * soft.radius - state.proxies[contact.proxy].center
    _flag_support(state, soft, collider, gap)
    return contact


@inline
def _add_static_contact(
    state: State, index: int, normal: Vec3, surface_velocity: Vec3, gap: float, friction: float
) -> None:
    """Give a particle a lane of `static_contacts`, and make that its `ground` if it is the nearest."""
    solver_particle, lane = state.solver_particles[index], state.static_contact_lanes
    for earlier in range(lane % WIDTH if solver_particle.ground != NONE else 0):
        if state.static_contacts[state.static_contacts.count - 1].particles[earlier] == index:
            lane = state.static_contacts.count * WIDTH
    if lane % WIDTH == 0:
        resize(state.static_contacts, state.static_contacts.count + 1)
        clear(state.static_contacts[lane // WIDTH])
    state.static_contacts[lane // WIDTH].particles[lane % WIDTH], state.static_contact_lanes = index, lane + 1
    contact = static_contact_at(state, lane)
    contact.normal, contact.surface_velocity, contact.friction = normal, surface_velocity, friction
    contact.separation, contact.push_speed = gap, _push_speed(state, gap)
    if solver_particle.ground == NONE or gap < static_contact_at(state, solver_particle.ground).separation:
        solver_particle.ground = lane


@inline
def _collide_particle(state: State, soft: Soft, collider: Collider, shape: Convex, index: int, friction: float) -> None:
    particle = state.particles[index]
    solver_particle = state.solver_particles[index]
    proxy = state.proxies[collider.body + 1]
    gap, normal = solver_particle.separation, solver_particle.normal = point_distance(state, shape, particle.position)
    point, velocity = particle.position, _approach_velocity(shape, proxy, particle.position, particle.velocity)
    if gap - soft.radius > _margin(state, soft, velocity, normal) or solver_particle.pin != NONE:
        return
    if _is_internal_edge(state, shape, particle.position - normal * gap, normal):
        return
    time = 0.0
    for _ in range(MOST_ADVANCES if shape.kind != PLANE else 0):
        later = _time_of_impact(state, gap, soft.radius, dot(velocity, normal), time)
        if later == time:
            break
        gap, normal = point_distance(state, shape, particle.position + velocity * later)
        gap, time, point = gap - dot(velocity, normal) * later, later, particle.position + velocity * later
    slide = (velocity - normal * dot(velocity, normal)) * (state.substep / 2)
    if time == 0 and dot(slide, slide) > (0.02 * soft.radius) ** 2 and shape.kind != PLANE and shape.kind != TRIANGLE:
        # On a curve, the plane of where it is would be a ramp. That of halfway along its slide does no work.
        gap_ahead, ahead = point_distance(state, shape, particle.position + slide)
        if dot(ahead, normal) > 0.95:
            gap, normal, point = gap_ahead - dot(ahead, slide), ahead, particle.position + slide
    if not proxy.is_dynamic:
        surface_velocity = velocity_at(proxy, point - normal * soft.radius - proxy.center)
        _add_static_contact(state, index, normal, surface_velocity, gap - soft.radius, friction)
        _flag_support(state, soft, collider, gap - soft.radius)
        return
    contact = _add_contact(state, soft, collider, point, normal, gap - soft.radius)
    contact.count, contact.allowance = 1, gap - solver_particle.separation
    contact.particles[0] = index
    contact.weights[0] = 1.0
    contact.inverse_mass = solver_particle.inverse_mass


@helper
def _point_on(state: State, element: Element, weights: Vec3) -> Vec3:
    particles, corners = state.particles, element.corners
    a, b, c = particles[corners[0]].position, particles[corners[1]].position, particles[corners[2]].position
    return a * weights.x + b * weights.y + c * weights.z


@helper
def _distance_if_moved(
    state: State, shape: Convex, element: Element, way: Vec3, seed: Vec3, slop: float
) -> tuple[float, Vec3, Vec3]:
    """Find an element's closest point as if it were moved.

    Return its separation as it is, the normal and its weights.
    """
    particles, corners = state.particles, element.corners
    a = particles[corners[0]].position + way
    b = particles[corners[1]].position + way
    c = particles[corners[2]].position + way
    if shape.kind == SPHERE:
        weights = closest_on_triangle(a, b, c, shape.position)
        gap, normal = point_distance(state, shape, _point_on(state, element, weights) + way)
    else:
        gap, normal, point = element_distance(state, shape, a, b, c, seed, slop)
        weights = closest_on_triangle(a, b, c, point)
    return gap - dot(way, normal), normal, weights


@helper
def _add_element_contact(
    state: State, soft: Soft, collider: Collider, element: Element, weights: Vec3, normal: Vec3, gap: float
) -> None:
    contact = _add_contact(
        state, soft, collider, _point_on(state, element, weights), normal, gap - ELEMENT_SHARE * soft.radius
    )
    if soft.is_rope:
        weights = vec3(weights.x, weights.y + weights.z, 0.0)
    contact.count, contact.inverse_mass, contact.allowance = 0, 0.0, (1 - ELEMENT_SHARE) * soft.radius
    for corner, weight in ((0, weights.x), (1, weights.y), (2, weights.z)):
        if weight > 0:
            contact.particles[contact.count], contact.weights[contact.count] = element.corners[corner], weight
            contact.inverse_mass += weight * weight * state.solver_particles[element.corners[corner]].inverse_mass
            contact.count += 1


@helper
def _collide_corners(
    state: State, soft: Soft, collider: Collider, shape: Convex, element: Element, normal: Vec3, nearest: Vec3
) -> None:
    """Add contacts for the other corners of a body that lies within one triangle, beside that at the weights `nearest`.

    On one alone it would rock through.
    """
    face, particles, corners = scratch(Polygon), state.particles, element.corners
    a, b, c = particles[corners[0]].position, particles[corners[1]].position, particles[corners[2]].position
    support_feature(state, shape, normal, collider.slop, face)
    for number in range(face.count):
        weights = closest_on_triangle(a, b, c, face.points[number])
        gap = dot(_point_on(state, element, weights) - face.points[number], normal) - shape.radius
        if min(weights.x, weights.y, weights.z) > 0 and length(weights - nearest) > 1e-3:
            _add_element_contact(state, soft, collider, element, weights, normal, gap)


@inline
def _separation_bound(state: State, soft: Soft, element: Element) -> float:
    """Return a lower bound on an element's separation, or FAR if its corners are enough to keep it out.

    The shape lies behind the plane of each corner.
    """
    solver_particles, particles, corners = state.solver_particles, state.particles, element.corners
    a, b, c = particles[corners[0]].position, particles[corners[1]].position, particles[corners[2]].position
    of_a = solver_particles[corners[0]]
    of_b = solver_particles[corners[1]]
    of_c = solver_particles[corners[2]]
    ab = b - a
    bc = c - b
    ca = a - c
    gaps = vec3(of_a.separation, of_b.separation, of_c.separation)
    ahead = vec3(dot(ab, of_a.normal), dot(bc, of_b.normal), dot(ca, of_c.normal))
    behind = vec3(dot(ca, of_a.normal), dot(ab, of_b.normal), dot(bc, of_c.normal))
    bound, nearest = largest(gaps + smaller(smaller(ahead, -behind), 0.0)), -largest(-gaps)
    bulge = PINCHED_BULGE if soft.may_be_pinched else 1 - ELEMENT_SHARE
    return FAR if min(nearest, nearest - bound - bulge * soft.radius) < 0 else bound


@helper
def _collide_element(
    state: State, soft: Soft, collider: Collider, shape: Convex, element: Element, bound: float
) -> None:
    corners, proxy = element.corners, state.proxies[collider.body + 1]
    a, b, c = state.particles[corners[0]], state.particles[corners[1]], state.particles[corners[2]]
    seed = (
        state.solver_particles[corners[0]].normal
        + state.solver_particles[corners[1]].normal
        + state.solver_particles[corners[2]].normal
    )
    velocity = _approach_velocity(shape, proxy, a.position, (a.velocity + b.velocity + c.velocity) / 3)
    # It is no nearer to the shape than that comes to the element's own plane.
    facing, skin = cross(b.position - a.position, c.position - a.position), ELEMENT_SHARE * soft.radius
    if dot(facing, facing) > 0:
        facing = unit(facing if dot(facing, seed) > 0 else -facing)
        bound = max(bound, dot(a.position - support(state, shape, facing), facing) - shape.radius)
    reach = soft.radius if soft.may_be_pinched else skin
    if bound - reach > _margin(state, soft, velocity, -unit(velocity)):
        return
    time, later, gap, normal, weights = -1.0, 0.0, 0.0, unit(seed), zero()
    for _ in range(MOST_ADVANCES):
        if later != time:
            gap, normal, weights = _distance_if_moved(state, shape, element, velocity * later, normal, skin)
            time, later = later, _time_of_impact(state, gap, skin, dot(velocity, normal), later)
    if largest(weights if corners[1] != corners[2] else vec3(weights.x, 1 - weights.x, 0.0)) > 0.999:
        return
    if gap - reach > _margin(state, soft, velocity, normal):
        return
    if gap < -soft.spacing / 2 or _is_internal_edge(
        state, shape, _point_on(state, element, weights) - normal * gap, normal
    ):
        return
    _add_element_contact(state, soft, collider, element, weights, normal, gap)
    if gap < soft.radius:
        request_substeps_for_kink(state, soft)
    if proxy.is_dynamic and shape.kind != SPHERE and dot(facing, normal) > 0.99:
        _collide_corners(state, soft, collider, shape, element, normal, weights)


@helper
def _wrap_element(state: State, soft: Soft, collider: Collider, shape: Convex, index: int, friction: float) -> bool:
    """Let a rope's segment bend round a cylinder. Return False if it does not lie across that one's side.

    Its chord may then cut through the shape, and a contact keeps that from passing the axis.
    """
    element = state.elements[index]
    a, b = state.particles[element.corners[0]], state.particles[element.corners[1]]
    is_across, along, offset = closest_to_axis(shape, a.position, b.position)
    if not is_across or state.solver_particles[element.corners[0]].wrap != NONE:
        return False
    proxy, gap = state.proxies[collider.body + 1], length(offset) - shape.size.x - shape.radius
    velocity = _approach_velocity(shape, proxy, a.position, a.velocity * (1 - along) + b.velocity * along)
    if gap - soft.radius < _margin(state, soft, velocity, unit(offset)):
        add_wrap(state, soft, collider, shape, index, friction)
        if 0 < along < 1:
            _add_element_contact(state, soft, collider, element, vec3(1 - along, along, 0.0), unit(offset), gap)
            contact = state.soft_contacts[state.soft_contacts.count - 1]
            room = (1 - CORE_SHARE) * (shape.size.x + shape.radius)
            contact.separation, contact.allowance = contact.separation + room, contact.allowance + room
            contact.push_speed = _push_speed(state, contact.separation)
    return True


@helper
def _collide_particles(state: State, soft: Soft, shape: Convex, first: int, friction: float) -> int:
    """Collide a run of candidates that are particles, and return its end."""
    candidates, last, index = state.collider_candidates, first, state.collider_candidates[first].collider
    while last < soft.collider_candidates.last and candidates[last].collider == index:
        coming = state.particles[max(candidates[min(last + LOOK_AHEAD, soft.collider_candidates.last - 1)].particle, 0)]
        prefetch(coming, 0)
        prefetch(coming, CACHE_LINE)
        _collide_particle(state, soft, state.colliders[index], shape, candidates[last].particle, friction)
        last += 1
    return last


@helper
def _bounding_sphere(collider: Collider, shape: Convex) -> tuple[Vec3, float]:
    """Return the centre and the radius of a sphere around a hull, or around one triangle of a mesh."""
    if shape.kind == HULL:
        return shape.position + to_world(shape.axes, collider.middle), length(collider.half) + shape.radius
    a, b, c = shape.axes
    return shape.position, math.sqrt(max(dot(a, a), dot(b, b), dot(c, c)))


@inline
def _is_beyond(state: State, element: Element, center: Vec3, reach: float) -> bool:
    """Return whether an element is farther from a point than `reach` and the margin that its own speed gives it."""
    particles, corners = state.particles, element.corners
    a, b, c = particles[corners[0]], particles[corners[1]], particles[corners[2]]
    way = a.position - center
    nearest = min(dot(way, way), dot(way, b.position - center), dot(way, c.position - center))
    speed = math.sqrt(max(dot(a.velocity, a.velocity), dot(b.velocity, b.velocity), dot(c.velocity, c.velocity)))
    return nearest > (reach + APPROACH * speed * state.substep) * length(way)


@helper
def _collide_elements(state: State, soft: Soft, shape: Convex, first: int, friction: float) -> int:
    """Collide a run of candidates that are elements, and return its end. Each shared corner is measured once."""
    candidates, last, candidate = state.collider_candidates, first, state.collider_candidates[first]
    collider = state.colliders[candidate.collider]
    proxy = state.proxies[collider.body + 1]
    own_speed = length(proxy.velocity) + length(proxy.spin) * (collider.lever + collider.radius)
    speed, wraps = soft.fastest + own_speed, can_wrap(soft, shape)
    # These are dear to measure, and a fast soft's candidates are those of the whole step.
    is_culled = shape.kind == HULL or shape.kind == TRIANGLE
    center, reach = _bounding_sphere(collider, shape) if is_culled else (zero(), FAR)
    reach += soft.radius + _resting_margin(soft) + (STRAY * soft.fastest + APPROACH * own_speed) * state.substep
    while (
        last < soft.collider_candidates.last
        and candidates[last].collider == candidate.collider
        and candidates[last].triangle == candidate.triangle
    ):
        element, last = state.elements[candidates[last].element], last + 1
        if is_culled and _is_beyond(state, element, center, reach):
            continue
        for corner in range(3):
            if state.solver_particles[element.corners[corner]].measured != first:
                state.solver_particles[element.corners[corner]].measured = first
                _collide_particle(state, soft, collider, shape, element.corners[corner], friction)
        if element.lane == NONE or (
            wraps and _wrap_element(state, soft, collider, shape, candidates[last - 1].element, friction)
        ):
            continue
        bound = _separation_bound(state, soft, element)
        if bound < soft.radius + _resting_margin(soft) * soft.may_be_pinched + 2 * speed * state.substep:
            _collide_element(state, soft, collider, shape, element, bound)
    return last


@helper
def _collide_candidates(state: State, soft: Soft) -> None:
    shape, place = scratch(Convex), soft.collider_candidates.first
    while place < soft.collider_candidates.last:
        candidate, before = state.collider_candidates[place], state.soft_contacts.count
        collider = state.colliders[candidate.collider]
        proxy = state.proxies[collider.body + 1]
        place_part(state, shape, collider, candidate.triangle, proxy.center, proxy.orientation)
        friction = combine_materials(state.settings.friction_combine, soft.friction, collider.friction)
        first, first_lane = place, state.static_contact_lanes
        if candidate.element == NONE:
            place = _collide_particles(state, soft, shape, place, friction)
        else:
            place = _collide_elements(state, soft, shape, place, friction)
        for index in range(before, state.soft_contacts.count):
            state.soft_contacts[index].friction, state.soft_contacts[index].candidate = friction, first
        for lane in range(first_lane, state.static_contact_lanes):
            state.static_contacts[lane // WIDTH].candidates[lane % WIDTH] = first


@kernel
def find_soft_contacts(state: State, first: int, last: int) -> None:
    """Find this substep's contacts of softs with colliders, and the wraps of ropes. Leave room for self contacts."""
    state.soft_contacts.count = state.static_contacts.count = state.wraps.count = 0
    for index in range(first, last):
        soft = state.softs[index]
        if not in_group(state, soft):
            continue
        place_fixed_proxies(state, soft)
        load_dynamic_proxies(state, soft)
        for particle in range(soft.particles.first, soft.particles.last):
            solver_particle = state.solver_particles[particle]
            solver_particle.measured = solver_particle.ground = solver_particle.wrap = NONE
        soft.soft_contacts.first, soft.static_contacts.first = state.soft_contacts.count, state.static_contacts.count
        soft.wraps.first, state.static_contact_lanes = state.wraps.count, state.static_contacts.count * WIDTH
        _collide_candidates(state, soft)
        soft.soft_contacts.last, soft.static_contacts.last = state.soft_contacts.count, state.static_contacts.count
        soft.wraps.last = state.wraps.count
    state.first_self_contact = state.soft_contacts.count
    resize(state.soft_contacts, state.soft_contacts.count + state.feature_pair_count)

"""Each substep: the planes that keep a soft's particles and elements out of the colliders that they are near.

Particles carry it wherever they can. An element gets a touch of its own where a corner, an edge or a small body would
come through between them.
"""

from typing import Final

from physics.algebra import unit, zero
from physics.collision.broad_phase import combine
from physics.collision.convex import Convex, Polygon, face_normal, feature, on_outer_edge, support
from physics.jit.gather_scatter import LOOK_AHEAD, prefetch
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import CACHE_LINE, clear, scratch
from physics.jit.store import resize
from physics.jit.values import WIDTH, Vec3, cross, dot, larger, largest, length, smaller, vec3
from physics.soft.closest_points import from_element, from_shape, on_triangle, place_part
from physics.soft.coupling import (
    ELEMENT_SHARE,
    OPPOSED,
    in_group,
    mind_kink,
    prepare_proxies,
    static_contact_at,
    velocity_at,
)
from physics.soft.layout import Element, Soft, SoftContact
from physics.state import DYNAMIC, FAR, KINEMATIC, NONE, PLANE, SPHERE, TRIANGLE, Collider, State

PARTING_SPEED: Final = 0.5  # m/s: the fastest that an overlap is undone.
PINCHED_PARTING_SPEED: Final = 0.05
GRAZE: Final = 0.75  # Of its skin: what passes a shape no nearer than this is not stopped.
MOST_ADVANCES: Final = 4
STRAY: Final = 0.5  # How far any part may stray in a substep, as a share of the travel of the fastest.


@inline
def _margin(state: State, soft: Soft, velocity: Vec3, normal: Vec3) -> float:
    return soft.radius / 4 + (STRAY * soft.fastest + 1.5 * larger(-dot(velocity, normal), 0.0)) * state.substep


@inline
def _blocked_until(state: State, gap: float, skin: float, opening: float, time: float) -> float:
    """When a point would be well inside a plane's skin; or else `time`, at which that plane was taken.

    The plane is then taken again from there. That of where it starts would stop it though it was only passing by.
    """
    if gap <= skin or gap - GRAZE * skin >= -opening * state.substep:
        return time
    later = (gap - GRAZE * skin) / -opening
    return later if later > time + 0.02 * state.substep else time


@inline
def _is_seam(state: State, shape: Convex, point: Vec3, normal: Vec3) -> bool:
    """Whether a point of a soup's triangle is on an edge that its neighbour hides."""
    if shape.kind != TRIANGLE:
        return False
    facing = face_normal(state, shape, normal)
    return dot(facing, normal) < 0.99 and not on_outer_edge(state, shape, point, facing, 1e-6)


@inline
def _parting(state: State, gap: float) -> float:
    return smaller(larger(-gap, 0.0) * (1 / state.substep), PARTING_SPEED)


@inline
def _note_support(state: State, soft: Soft, collider: Collider, gap: float) -> None:
    if gap < soft.radius / 2:
        island_node, mode = state.island_nodes[soft.body], state.bodies[collider.body].motion_type
        island_node.grounded |= mode != DYNAMIC
        island_node.restless |= mode == KINEMATIC


@inline
def _add(state: State, soft: Soft, collider: Collider, point: Vec3, normal: Vec3, gap: float) -> SoftContact:
    resize(state.soft_contacts, state.soft_contacts.count + 1)
    contact = state.soft_contacts[state.soft_contacts.count - 1]
    contact.proxy, contact.normal, contact.separation, contact.parting = (
        collider.body + 1,
        normal,
        gap,
        _parting(state, gap),
    )
    contact.borne, contact.arm = 0.0, point - normal * soft.radius - state.proxies[contact.proxy].center
    _note_support(state, soft, collider, gap)
    return contact


@inline
def _add_footing(state: State, index: int, normal: Vec3, carried: Vec3, gap: float, friction: float) -> None:
    solver_particle, lane = state.solver_particles[index], state.static_contact_lanes
    for earlier in range(lane % WIDTH if solver_particle.ground != NONE else 0):
        if state.static_contacts[state.static_contacts.count - 1].particles[earlier] == index:
            lane = state.static_contacts.count * WIDTH
    if lane % WIDTH == 0:
        resize(state.static_contacts, state.static_contacts.count + 1)
        clear(state.static_contacts[lane // WIDTH])
    state.static_contacts[lane // WIDTH].particles[lane % WIDTH], state.static_contact_lanes = index, lane + 1
    static_contact = static_contact_at(state, lane)
    static_contact.normal, static_contact.carried, static_contact.friction = normal, carried, friction
    static_contact.separation, static_contact.parting = gap, _parting(state, gap)
    if solver_particle.ground != NONE:
        if gap >= static_contact_at(state, solver_particle.ground).separation:
            return
        static_contact_at(state, solver_particle.ground).pressed = 0.0
    solver_particle.ground, static_contact.pressed = (
        lane,
        larger(state.particles[index].pressed, 0.0) * solver_particle.inverse_mass,
    )


@helper
def _flatten_if_pinched(state: State, soft: Soft, contact: SoftContact) -> None:
    """A cloth on the ground is flat. Its particles must not be wedges that throw a dish up as they slide under it."""
    normal = contact.normal
    for number in range(contact.count):
        index = state.solver_particles[contact.particles[number]].ground
        if index == NONE:
            return
        ground = static_contact_at(state, index)
        if ground.separation > soft.radius or dot(ground.normal, contact.normal) > OPPOSED:
            return
        normal = -ground.normal
    contact.normal, contact.parting = normal, min(contact.parting, PINCHED_PARTING_SPEED)


@inline
def _touch_particle(state: State, soft: Soft, collider: Collider, shape: Convex, index: int, friction: float) -> None:
    particle, solver_particle, proxy = (
        state.particles[index],
        state.solver_particles[index],
        state.proxies[collider.body + 1],
    )
    gap, normal = solver_particle.separation, solver_particle.normal = from_shape(state, shape, particle.position)
    velocity = particle.velocity - velocity_at(proxy, particle.position - proxy.center)
    if gap - soft.radius > _margin(state, soft, velocity, normal) or solver_particle.pin != NONE:
        return
    if _is_seam(state, shape, particle.position - normal * gap, normal):
        return
    time = 0.0
    for _ in range(MOST_ADVANCES if shape.kind != PLANE else 0):
        later = _blocked_until(state, gap, soft.radius, dot(velocity, normal), time)
        if later == time:
            break
        gap, normal = from_shape(state, shape, particle.position + velocity * later)
        gap, time = gap - dot(velocity, normal) * later, later
    slide = (velocity - normal * dot(velocity, normal)) * (state.substep / 2)
    if time == 0 and dot(slide, slide) > (0.02 * soft.radius) ** 2 and shape.kind != PLANE and shape.kind != TRIANGLE:
        # On a curve, the plane of where it is would be a ramp. That of halfway along its slide does no work.
        gap_ahead, ahead = from_shape(state, shape, particle.position + slide)
        if dot(ahead, normal) > 0.95:
            gap, normal = gap_ahead - dot(ahead, slide), ahead
    if not proxy.movable:
        carried = velocity_at(proxy, particle.position - normal * soft.radius - proxy.center)
        _add_footing(state, index, normal, carried, gap - soft.radius, friction)
        _note_support(state, soft, collider, gap - soft.radius)
        return
    contact = _add(state, soft, collider, particle.position, normal, gap - soft.radius)
    contact.count, contact.particles[0], contact.weights[0], contact.inverse_mass = (
        1,
        index,
        1.0,
        solver_particle.inverse_mass,
    )
    if not soft.is_rope:
        _flatten_if_pinched(state, soft, contact)


@helper
def _point_on(state: State, element: Element, weights: Vec3) -> Vec3:
    particles, corners = state.particles, element.corners
    a, b, c = particles[corners[0]].position, particles[corners[1]].position, particles[corners[2]].position
    return a * weights.x + b * weights.y + c * weights.z


@helper
def _from_moved(
    state: State, shape: Convex, element: Element, way: Vec3, seed: Vec3, slop: float
) -> tuple[float, Vec3, Vec3]:
    """The normal and the weights of an element's nearest point if it were moved, and that point's gap as it is."""
    particles, corners = state.particles, element.corners
    a, b, c = (
        particles[corners[0]].position + way,
        particles[corners[1]].position + way,
        particles[corners[2]].position + way,
    )
    if shape.kind == SPHERE:
        weights = on_triangle(a, b, c, shape.position)
        gap, normal = from_shape(state, shape, _point_on(state, element, weights) + way)
    else:
        gap, normal, point = from_element(state, shape, a, b, c, seed, slop)
        weights = on_triangle(a, b, c, point)
    return gap - dot(way, normal), normal, weights


@helper
def _add_on_element(
    state: State, soft: Soft, collider: Collider, element: Element, weights: Vec3, normal: Vec3, gap: float
) -> None:
    contact = _add(state, soft, collider, _point_on(state, element, weights), normal, gap - ELEMENT_SHARE * soft.radius)
    if soft.is_rope:
        weights = vec3(weights.x, weights.y + weights.z, 0.0)
    contact.count, contact.inverse_mass = 0, 0.0
    for corner, weight in ((0, weights.x), (1, weights.y), (2, weights.z)):
        if weight > 0:
            contact.particles[contact.count], contact.weights[contact.count] = element.corners[corner], weight
            contact.inverse_mass += weight * weight * state.solver_particles[element.corners[corner]].inverse_mass
            contact.count += 1
    if state.proxies[contact.proxy].movable and not soft.is_rope:
        _flatten_if_pinched(state, soft, contact)


@helper
def _touch_corners(
    state: State, soft: Soft, collider: Collider, shape: Convex, element: Element, normal: Vec3, least: float
) -> None:
    """The other corners of a body that lies within one triangle. On one alone it would rock its way through."""
    face, particles, corners = scratch(Polygon), state.particles, element.corners
    a, b, c = particles[corners[0]].position, particles[corners[1]].position, particles[corners[2]].position
    feature(state, shape, normal, collider.slop, face)
    for number in range(face.count):
        weights = on_triangle(a, b, c, face.points[number])
        gap = dot(_point_on(state, element, weights) - face.points[number], normal) - shape.radius
        if min(weights.x, weights.y, weights.z) > 0 and gap > least + 1e-7:
            _add_on_element(state, soft, collider, element, weights, normal, gap)


@inline
def _bound(state: State, soft: Soft, element: Element) -> float:
    """A gap that none of an element is within; FAR if its corners are enough to keep it out.

    The shape lies behind the plane of each corner.
    """
    solver_particles, particles, corners = state.solver_particles, state.particles, element.corners
    a, b, c = particles[corners[0]].position, particles[corners[1]].position, particles[corners[2]].position
    of_a, of_b, of_c, ab, bc, ca = (
        solver_particles[corners[0]],
        solver_particles[corners[1]],
        solver_particles[corners[2]],
        b - a,
        c - b,
        a - c,
    )
    gaps = vec3(of_a.separation, of_b.separation, of_c.separation)
    ahead = vec3(dot(ab, of_a.normal), dot(bc, of_b.normal), dot(ca, of_c.normal))
    behind = vec3(dot(ca, of_a.normal), dot(ab, of_b.normal), dot(bc, of_c.normal))
    bound, nearest = largest(gaps + smaller(smaller(ahead, -behind), 0.0)), -largest(-gaps)
    return FAR if min(nearest, nearest - bound - (1 - ELEMENT_SHARE) * soft.radius) < 0 else bound


@helper
def _touch_element(state: State, soft: Soft, collider: Collider, shape: Convex, element: Element, bound: float) -> None:
    corners, proxy = element.corners, state.proxies[collider.body + 1]
    a, b, c = state.particles[corners[0]], state.particles[corners[1]], state.particles[corners[2]]
    seed = (
        state.solver_particles[corners[0]].normal
        + state.solver_particles[corners[1]].normal
        + state.solver_particles[corners[2]].normal
    )
    velocity = (a.velocity + b.velocity + c.velocity) / 3 - velocity_at(proxy, a.position - proxy.center)
    # It is no nearer to the shape than that comes to the element's own plane.
    facing, skin = cross(b.position - a.position, c.position - a.position), ELEMENT_SHARE * soft.radius
    if dot(facing, facing) > 0:
        facing = unit(facing if dot(facing, seed) > 0 else -facing)
        bound = max(bound, dot(a.position - support(state, shape, facing), facing) - shape.radius)
    if bound - skin > _margin(state, soft, velocity, -unit(velocity)):
        return
    time, later, gap, normal, weights = -1.0, 0.0, 0.0, unit(seed), zero()
    for _ in range(MOST_ADVANCES):
        if later != time:
            gap, normal, weights = _from_moved(state, shape, element, velocity * later, normal, skin)
            time, later = later, _blocked_until(state, gap, skin, dot(velocity, normal), later)
    if largest(weights if corners[1] != corners[2] else vec3(weights.x, 1 - weights.x, 0.0)) > 0.999:
        return
    if gap - skin > _margin(state, soft, velocity, normal):
        return
    if gap < -soft.spacing / 2 or _is_seam(state, shape, _point_on(state, element, weights) - normal * gap, normal):
        return
    _add_on_element(state, soft, collider, element, weights, normal, gap)
    if gap < soft.radius:
        mind_kink(state, soft)
    if proxy.movable and shape.kind != SPHERE and dot(facing, normal) > 0.99:
        _touch_corners(state, soft, collider, shape, element, normal, gap)


@helper
def _touch_particles(state: State, soft: Soft, shape: Convex, first: int, friction: float) -> int:
    """Takes a run of nears that are particles, and returns its end."""
    collider_candidates, last, index = state.collider_candidates, first, state.collider_candidates[first].collider
    while last < soft.collider_candidates.last and collider_candidates[last].collider == index:
        coming = state.particles[
            max(collider_candidates[min(last + LOOK_AHEAD, soft.collider_candidates.last - 1)].particle, 0)
        ]
        prefetch(coming, 0)
        prefetch(coming, CACHE_LINE)
        _touch_particle(state, soft, state.colliders[index], shape, collider_candidates[last].particle, friction)
        last += 1
    return last


@helper
def _touch_elements(state: State, soft: Soft, shape: Convex, first: int, friction: float) -> int:
    """The same for elements. They share corners, each of which is measured once."""
    collider_candidates, last, near = state.collider_candidates, first, state.collider_candidates[first]
    collider = state.colliders[near.collider]
    proxy = state.proxies[collider.body + 1]
    speed = soft.fastest + length(proxy.velocity) + length(proxy.spin) * (collider.lever + collider.radius)
    while (
        last < soft.collider_candidates.last
        and collider_candidates[last].collider == near.collider
        and collider_candidates[last].triangle == near.triangle
    ):
        element, last = state.elements[collider_candidates[last].element], last + 1
        for corner in range(3):
            if state.solver_particles[element.corners[corner]].measured != first:
                state.solver_particles[element.corners[corner]].measured = first
                _touch_particle(state, soft, collider, shape, element.corners[corner], friction)
        bound = _bound(state, soft, element)
        if bound < soft.radius + 2 * speed * state.substep and element.lane != NONE:
            _touch_element(state, soft, collider, shape, element, bound)
    return last


@helper
def _touch_nears(state: State, soft: Soft, movable: bool) -> None:
    shape, place = scratch(Convex), soft.collider_candidates.first
    while place < soft.collider_candidates.last:
        near, before = state.collider_candidates[place], state.soft_contacts.count
        collider = state.colliders[near.collider]
        proxy = state.proxies[collider.body + 1]
        if proxy.movable != movable:
            place += 1
            continue
        place_part(state, shape, collider, near.triangle, proxy.center, proxy.orientation)
        friction = combine(state.settings.friction_combine, soft.friction, collider.friction)
        if near.element == NONE:
            place = _touch_particles(state, soft, shape, place, friction)
        else:
            place = _touch_elements(state, soft, shape, place, friction)
        for index in range(before, state.soft_contacts.count):
            state.soft_contacts[index].friction = friction


@kernel
def find_soft_contacts(state: State, first: int, last: int) -> None:
    """Those with what cannot move come first: a body that presses a particle onto the ground must know of that."""
    state.soft_contacts.count = state.static_contacts.count = 0
    for index in range(first, last):
        soft = state.softs[index]
        if not in_group(state, soft):
            continue
        prepare_proxies(state, soft)
        for particle in range(soft.particles.first, soft.particles.last):
            state.solver_particles[particle].measured = state.solver_particles[particle].ground = NONE
        soft.soft_contacts.first, soft.static_contacts.first = state.soft_contacts.count, state.static_contacts.count
        state.static_contact_lanes = state.static_contacts.count * WIDTH
        _touch_nears(state, soft, False)
        for place in range(soft.coupled_bodies.first, soft.coupled_bodies.last):
            if state.proxies[state.coupled_bodies[place] + 1].movable:
                _touch_nears(state, soft, True)
                break
        soft.soft_contacts.last, soft.static_contacts.last = state.soft_contacts.count, state.static_contacts.count

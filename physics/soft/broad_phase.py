"""The broad phase of softs, once a step: which elements may touch which colliders and softs, and what must wake."""

import math
from typing import Final

from physics.algebra import to_local, zero
from physics.collision.aabb_tree import aabbs_overlap, build_tree, next_in_aabb, next_on_path
from physics.collision.convex import Convex
from physics.dynamics.awake_set import is_awake, wake_island
from physics.dynamics.islands import unite_islands
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import scratch
from physics.jit.store import append, resize
from physics.jit.values import Vec3, cross, dot, larger, largest, length, vec3
from physics.soft.bounding_spheres import patch_count, patches_overlap, update_spheres
from physics.soft.closest_points import place_part, point_distance
from physics.soft.coupling import ELEMENT_SHARE, layers_collide, pin_holds, request_substeps
from physics.soft.fluid_forces import wake_if_stirred
from physics.soft.layout import PATCH_SIZE, Soft
from physics.state import ABSENT, DYNAMIC, FAR, MESH, NONE, PLANE, TRIANGLE, Collider, State

WHIP: Final = 0.3  # How far any part may stray from its course, as a share of the travel of the fastest.
PASSING: Final = 0.5  # How far a shape may move past a soft in a substep: in links, or in its own widths.


@inline
def _bit(slot: int) -> int:
    return 1 << slot % 63


@kernel
def wake_disturbed_softs(state: State, first: int, last: int) -> None:
    """Wake each sleeping soft whose neighbour was edited or whose liquid moves.

    Other edits are noted in `disturbers`.
    """
    edited = 0
    for slot in range(state.bodies.count if state.edited else 0):
        edited |= _bit(slot) if state.bodies[slot].changed else 0
    for index in range(first, last):
        soft = state.softs[index]
        soft.disturbers = edited
        if soft.neighbors & edited != 0:
            wake_island(state, soft.body)
        wake_if_stirred(state, soft)


@helper
def _stray_distance(state: State, soft: Soft) -> float:
    """Return how far a particle may end the step from where its velocity would take it."""
    time = state.settings.timestep
    fall = length(state.settings.gravity * state.bodies[soft.body].gravity_scale) * time
    return soft.radius + (WHIP * soft.fastest + fall) * time


@helper
def _swept_aabb(state: State, soft: Soft) -> tuple[Vec3, Vec3]:
    room = soft.radius + _stray_distance(state, soft) + soft.fastest * state.settings.timestep
    return soft.low - room, soft.high + room


@helper
def _update_spheres_once(state: State, soft: Soft) -> None:
    if not soft.has_spheres:
        update_spheres(state, soft, state.settings.timestep, _stray_distance(state, soft), 0.0)
        soft.has_spheres = True


@helper
def _couple_body(state: State, soft: Soft, slot: int) -> None:
    """List a body among a soft's coupled bodies, and wake both."""
    for place in range(soft.coupled_bodies.first, state.coupled_bodies.count):
        if state.coupled_bodies[place] == slot:
            return
    append(state.coupled_bodies, slot)
    wake_island(state, slot)
    wake_island(state, soft.body)


@helper
def _couple_pinned_bodies(state: State, soft: Soft) -> None:
    own = state.bodies[soft.body]
    for index in range(soft.pins.first, soft.pins.last):
        pin = state.pins[index]
        if pin_holds(state, pin) and pin.b != NONE and (is_awake(own) or is_awake(state.bodies[pin.b])):
            _couple_body(state, soft, pin.b)
            soft.fastest = max(soft.fastest, length(state.bodies[pin.b].end_velocity))
    if soft.grabbed != NONE:
        way = soft.target - state.particles[soft.particles.first + soft.grabbed].position
        soft.fastest = max(soft.fastest, min(length(way), length(soft.high - soft.low)) * 10)


@helper
def _should_collide(state: State, soft: Soft, slot: int) -> bool:
    own, other = state.bodies[soft.body], state.bodies[slot]
    allowed = layers_collide(own, other) and (is_awake(own) or is_awake(other) or soft.disturbers & _bit(slot) != 0)
    for index in range(soft.pins.first, soft.pins.last):
        pin = state.pins[index]
        allowed &= pin.b != slot or pin.collide or not pin_holds(state, pin)
    return allowed and other.gate == NONE


@inline
def _reaches(state: State, shape: Convex, point: Vec3, travel: Vec3, room: float) -> bool:
    """Return whether a shape may come within `room` of a point. `travel` is the shape's, as the point sees it."""
    gap, normal = point_distance(state, shape, point)
    return gap < room + larger(dot(travel, normal), 0.0)


@helper
def _misses(state: State, triangle: Convex, element: int, travel: Vec3, sweep: float) -> bool:
    """Return whether a mesh's triangle surely misses an element, by its sphere and by the element's own plane."""
    sphere, corners, particles = state.element_spheres[element], state.elements[element].corners, state.particles
    offset, room, (a, b, c) = triangle.position - sphere.center, length(sphere.travel - travel) + sweep, triangle.axes
    if length(offset) > sphere.radius + room + math.sqrt(max(dot(a, a), dot(b, b), dot(c, c))):
        return True
    facing = cross(particles[corners[1]].position - sphere.center, particles[corners[2]].position - sphere.center)
    heights = to_local(triangle.axes, facing) + dot(offset, facing)
    return max(-largest(heights), -largest(-heights)) > (sphere.margin + room) * length(facing)


@inline
def _add_candidate(state: State, element: int, particle: int, collider: int, triangle: int) -> None:
    resize(state.collider_candidates, state.collider_candidates.count + 1)
    candidate = state.collider_candidates[state.collider_candidates.count - 1]
    candidate.element = element
    candidate.particle = particle
    candidate.collider = collider
    candidate.triangle = triangle


@inline
def _flat_span(soft: Soft, collider: Collider) -> float:
    """Return the length of side below which an element is kept out by its corners alone.

    A round shape bulges by side² / (6 × its radius).
    """
    return FAR if collider.kind == PLANE else math.sqrt(6 * collider.radius * (1 - ELEMENT_SHARE) * soft.radius)


@inline
def _rotation_sweep(state: State, collider: Collider) -> float:
    body = state.bodies[collider.body]
    return min(length(body.turn), 2.0) * collider.lever + body.joint_margin


@inline
def _request_substeps_for_passing(state: State, soft: Soft, collider: Collider, passing: Vec3, feature: float) -> None:
    """Ask for substeps in which a shape passes little of a `feature`, since a contact keeps its plane for a substep."""
    if collider.kind != PLANE:
        feature = min(feature, 2 * (collider.inner_radius + soft.radius))
        request_substeps(soft, largest(passing) / (feature * state.settings.timestep * PASSING))


@helper
def _query_patch(state: State, soft: Soft, patch: int, shape: Convex, index: int, triangle: int) -> None:
    collider = state.colliders[index]
    body = state.bodies[collider.body]
    sweep = _rotation_sweep(state, collider)
    sphere = state.patch_spheres[soft.patch_spheres.first + patch]
    if not _reaches(state, shape, sphere.center, body.travel - sphere.travel, sphere.radius + sweep):
        return
    first, passing = soft.elements.first + patch * PATCH_SIZE, zero()
    for element in range(first, min(first + PATCH_SIZE, soft.elements.last)):
        if shape.kind == TRIANGLE and _misses(state, shape, element, body.travel, sweep):
            continue
        sphere = state.element_spheres[element]
        if _reaches(state, shape, sphere.center, body.travel - sphere.travel, sphere.radius + sweep):
            _add_candidate(state, element, NONE, index, triangle)
            passing = larger(passing, abs(body.travel - sphere.travel))
    _request_substeps_for_passing(state, soft, collider, passing, soft.spacing * soft.scale)


@helper
def _query_particles(state: State, soft: Soft, shape: Convex, index: int) -> None:
    collider, time = state.colliders[index], state.settings.timestep
    body = state.bodies[collider.body]
    room, passing = soft.radius + _stray_distance(state, soft) + _rotation_sweep(state, collider), zero()
    for particle in range(soft.particles.first, soft.particles.last):
        travel = body.travel - state.particles[particle].velocity * time
        if _reaches(state, shape, state.particles[particle].position, travel, room):
            _add_candidate(state, NONE, particle, index, NONE)
            passing = larger(passing, abs(travel))
    _request_substeps_for_passing(state, soft, collider, passing, _flat_span(soft, collider))


@helper
def _query_collider(state: State, soft: Soft, index: int) -> None:
    collider, shape, part = state.colliders[index], scratch(Convex), scratch(Convex)
    body = state.bodies[collider.body]
    place_part(state, shape, collider, NONE, body.center, body.orientation)
    if soft.longest < _flat_span(soft, collider):
        _query_particles(state, soft, shape, index)
        return
    _update_spheres_once(state, soft)
    for patch in range(patch_count(soft)):
        sphere = state.patch_spheres[soft.patch_spheres.first + patch]
        room = sphere.radius + length(sphere.travel)
        if not aabbs_overlap(sphere.center - room, sphere.center + room, collider.low, collider.high):
            continue
        if collider.kind != MESH:
            _query_patch(state, soft, patch, shape, index, NONE)
            continue
        nodes = state.meshes[collider.geometry]
        start = to_local(shape.axes, sphere.center - shape.position) / shape.size
        half = vec3(1.0, 1.0, 1.0) * (room + length(body.travel) + length(body.turn) * collider.lever) / shape.size
        node = next_on_path(state.mesh_nodes, nodes.first, nodes.last, start, zero(), half)
        while node < nodes.last:
            place_part(state, part, collider, state.mesh_nodes[node].item, body.center, body.orientation)
            _query_patch(state, soft, patch, part, index, state.mesh_nodes[node].item)
            node = next_on_path(state.mesh_nodes, node + 1, nodes.last, start, zero(), half)


@helper
def _query_colliders(state: State, soft: Soft) -> None:
    tree, (low, high) = state.tree, _swept_aabb(state, soft)
    node = next_in_aabb(tree, 0, tree.count, low, high)
    while node < tree.count:
        slot, before = state.colliders[tree[node].item].body, state.collider_candidates.count
        if _should_collide(state, soft, slot):
            _query_collider(state, soft, tree[node].item)
        if state.collider_candidates.count > before:
            _couple_body(state, soft, slot)
        node = next_in_aabb(tree, node + 1, tree.count, low, high)


@helper
def _query_colliders_and_blows(state: State, soft: Soft) -> None:
    """Find a soft's candidates. If a body is about to set it moving, find them again for that speed."""
    for _ in range(2):
        state.collider_candidates.count, speed = soft.collider_candidates.first, 0.0
        _query_colliders(state, soft)
        for place in range(soft.coupled_bodies.first, state.coupled_bodies.count):
            speed = max(speed, length(state.bodies[state.coupled_bodies[place]].velocity))
        if WHIP * (speed - soft.fastest) * state.settings.timestep < soft.radius:
            break
        soft.fastest, soft.has_spheres = speed, False


@helper
def _build_soft_tree(state: State) -> None:
    leaves, count = state.leaves, 0
    resize(leaves, state.softs.count)
    for index in range(state.softs.count):
        if state.bodies[state.softs[index].body].motion_type == DYNAMIC:
            leaves[count].low, leaves[count].high = _swept_aabb(state, state.softs[index])
            leaves[count].item, count = index, count + 1
    leaves.count = count
    resize(state.soft_tree, max(2 * count - 1, 0))
    if count > 0:
        build_tree(state.soft_tree, 0, leaves)


@helper
def _query_softs(state: State, index: int) -> None:
    """Couple a soft to each later one that it may touch."""
    soft, tree = state.softs[index], state.soft_tree
    own, (low, high) = state.bodies[soft.body], _swept_aabb(state, soft)
    node = next_in_aabb(tree, 0, tree.count, low, high)
    while node < tree.count:
        number, node = tree[node].item, next_in_aabb(tree, node + 1, tree.count, low, high)
        other = state.softs[number]
        theirs = state.bodies[other.body]
        if number > index and not (own.frozen and theirs.frozen) and layers_collide(own, theirs):
            _update_spheres_once(state, soft)
            _update_spheres_once(state, other)
            if patches_overlap(state, soft, other):
                _couple_body(state, soft, other.body)
                append(state.coupled_softs, number)


@kernel
def find_collider_candidates(state: State, first: int, last: int) -> None:
    """List, for each soft, the elements that may touch colliders and the bodies that it is coupled to."""
    resize(state.element_spheres, state.elements.count)
    sphere_count = 0
    for index in range(first, last):
        soft = state.softs[index]
        if soft.is_searching:
            soft.fastest = soft.fastest_before
        soft.is_searching, soft.fastest_before = True, soft.fastest
        soft.has_spheres, soft.patch_spheres.first = False, sphere_count
        soft.patch_spheres.last = sphere_count = sphere_count + patch_count(soft)
    resize(state.patch_spheres, sphere_count)
    _build_soft_tree(state)
    state.collider_candidates.count = state.coupled_bodies.count = state.coupled_softs.count = 0
    for index in range(first, last):
        soft = state.softs[index]
        soft.collider_candidates.first = state.collider_candidates.count
        soft.coupled_bodies.first, soft.coupled_softs.first = state.coupled_bodies.count, state.coupled_softs.count
        if state.bodies[soft.body].motion_type != ABSENT:
            _couple_pinned_bodies(state, soft)
            _query_colliders_and_blows(state, soft)
            _query_softs(state, index)
        soft.coupled_softs.last = state.coupled_softs.count
        soft.collider_candidates.last = state.collider_candidates.count
        soft.coupled_bodies.last = state.coupled_bodies.count
        if is_awake(state.bodies[soft.body]):
            soft.neighbors = 0
            for place in range(soft.coupled_bodies.first, soft.coupled_bodies.last):
                soft.neighbors |= _bit(state.coupled_bodies[place])
    for index in range(first, last):
        state.softs[index].is_searching = False


@kernel
def join_by_softs(state: State, first: int, last: int) -> None:
    """Put each rope and cloth in one island with all that it is pinned to, or may touch."""
    for index in range(first, last):
        soft = state.softs[index]
        if is_awake(state.bodies[soft.body]):
            state.island_nodes[soft.body].needs_solver, state.island_nodes[soft.body].hertz = True, soft.wanted_hertz
            for place in range(soft.coupled_bodies.first, soft.coupled_bodies.last):
                if state.bodies[state.coupled_bodies[place]].motion_type == DYNAMIC:
                    unite_islands(state.island_nodes, soft.body, state.coupled_bodies[place])

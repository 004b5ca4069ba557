"""Once a step: which elements of each soft may meet which colliders, which softs may meet, and what must wake."""

import math
from typing import Final

from physics.algebra import to_local, zero
from physics.collision.aabb_tree import next_in_aabb, next_on_path, overlap
from physics.collision.convex import Convex
from physics.dynamics.awake_set import is_awake, wake_island
from physics.dynamics.islands import unite
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import scratch
from physics.jit.store import append, resize
from physics.jit.values import Vec3, cross, dot, larger, largest, length, vec3
from physics.soft.bounding_spheres import patch_count, patches_meet, survey
from physics.soft.closest_points import from_shape, place_part
from physics.soft.coupling import ELEMENT_SHARE, holds, layers_meet, want_substeps
from physics.soft.fluid_forces import notice_waves
from physics.soft.layout import PATCH_SIZE, Soft
from physics.state import ABSENT, DYNAMIC, FAR, MESH, NONE, PLANE, TRIANGLE, Collider, State

WHIP: Final = 0.3  # How far any part may stray from its course, as a share of the travel of the fastest.
PASSING: Final = 0.5  # How far a shape may move past a soft in a substep: in links, or in its own widths.


@inline
def _bit(slot: int) -> int:
    return 1 << slot % 63


@kernel
def wake_disturbed_softs(state: State, first: int, last: int) -> None:
    """A frozen soft wakes if an edit took away what it was near, and looks again at whatever else was edited."""
    edited = 0
    for slot in range(state.bodies.count if state.edited else 0):
        edited |= _bit(slot) if state.bodies[slot].changed else 0
    for index in range(first, last):
        soft = state.softs[index]
        soft.disturbers = edited
        if soft.neighbors & edited != 0:
            wake_island(state, soft.body)
        notice_waves(state, soft)


@helper
def _doubt(state: State, soft: Soft) -> float:
    time = state.settings.timestep
    fall = length(state.settings.gravity * state.bodies[soft.body].gravity_scale) * time
    return soft.radius + (WHIP * soft.fastest + fall) * time


@helper
def _reach(state: State, soft: Soft) -> tuple[Vec3, Vec3]:
    room = soft.radius + _doubt(state, soft) + soft.fastest * state.settings.timestep
    return soft.low - room, soft.high + room


@helper
def _survey_once(state: State, soft: Soft) -> None:
    if not soft.surveyed:
        survey(state, soft, state.settings.timestep, _doubt(state, soft), 0.0)
        soft.surveyed = True


@helper
def _bond(state: State, soft: Soft, slot: int) -> None:
    for place in range(soft.coupled_bodies.first, state.coupled_bodies.count):
        if state.coupled_bodies[place] == slot:
            return
    append(state.coupled_bodies, slot)
    wake_island(state, slot)
    wake_island(state, soft.body)


@helper
def _follow_pins(state: State, soft: Soft) -> None:
    own = state.bodies[soft.body]
    for index in range(soft.pins.first, soft.pins.last):
        pin = state.pins[index]
        if holds(state, pin) and pin.b != NONE and (is_awake(own) or is_awake(state.bodies[pin.b])):
            _bond(state, soft, pin.b)
            soft.fastest = max(soft.fastest, length(state.bodies[pin.b].end_velocity))
    if soft.grabbed != NONE:
        way = soft.target - state.particles[soft.particles.first + soft.grabbed].position
        soft.fastest = max(soft.fastest, min(length(way), length(soft.high - soft.low)) * 10)


@helper
def _may_meet(state: State, soft: Soft, slot: int) -> bool:
    own, other = state.bodies[soft.body], state.bodies[slot]
    allowed = layers_meet(own, other) and (is_awake(own) or is_awake(other) or soft.disturbers & _bit(slot) != 0)
    for index in range(soft.pins.first, soft.pins.last):
        pin = state.pins[index]
        allowed &= pin.b != slot or pin.collide or not holds(state, pin)
    return allowed and other.gate == NONE


@inline
def _reaches(state: State, shape: Convex, point: Vec3, travel: Vec3, room: float) -> bool:
    """`travel` is the shape's, as the point sees it."""
    gap, normal = from_shape(state, shape, point)
    return gap < room + larger(dot(travel, normal), 0.0)


@helper
def _misses(state: State, triangle: Convex, element: int, travel: Vec3, sweep: float) -> bool:
    """A quick test for a soup's many triangles: by a ball around one, and by the element's own plane."""
    ball, corners, particles = state.element_spheres[element], state.elements[element].corners, state.particles
    offset, room, (a, b, c) = triangle.position - ball.center, length(ball.travel - travel) + sweep, triangle.axes
    if length(offset) > ball.radius + room + math.sqrt(max(dot(a, a), dot(b, b), dot(c, c))):
        return True
    facing = cross(particles[corners[1]].position - ball.center, particles[corners[2]].position - ball.center)
    heights = to_local(triangle.axes, facing) + dot(offset, facing)
    return max(-largest(heights), -largest(-heights)) > (ball.margin + room) * length(facing)


@inline
def _add_near(state: State, element: int, particle: int, collider: int, triangle: int) -> None:
    resize(state.collider_candidates, state.collider_candidates.count + 1)
    near = state.collider_candidates[state.collider_candidates.count - 1]
    near.element, near.particle, near.collider, near.triangle = element, particle, collider, triangle


@inline
def _flat_span(soft: Soft, collider: Collider) -> float:
    """An element with shorter sides is kept out by its corners: a round shape bulges by side² / (6 × its radius)."""
    return FAR if collider.kind == PLANE else math.sqrt(6 * collider.radius * (1 - ELEMENT_SHARE) * soft.radius)


@inline
def _sweep(state: State, collider: Collider) -> float:
    body = state.bodies[collider.body]
    return min(length(body.turn), 2.0) * collider.lever + body.leeway


@inline
def _mind_passing(state: State, soft: Soft, collider: Collider, passing: Vec3, feature: float) -> None:
    """A touch keeps its plane for a substep, which holds only while the shape passes little of a `feature`."""
    if collider.kind != PLANE:
        feature = min(feature, 2 * (collider.inner_radius + soft.radius))
        want_substeps(soft, largest(passing) / (feature * state.settings.timestep * PASSING))


@helper
def _meet_patch(state: State, soft: Soft, patch: int, shape: Convex, index: int, triangle: int) -> None:
    collider = state.colliders[index]
    body = state.bodies[collider.body]
    sweep = _sweep(state, collider)
    ball = state.patch_spheres[soft.patch_spheres.first + patch]
    if not _reaches(state, shape, ball.center, body.travel - ball.travel, ball.radius + sweep):
        return
    first, passing = soft.elements.first + patch * PATCH_SIZE, zero()
    for element in range(first, min(first + PATCH_SIZE, soft.elements.last)):
        if shape.kind == TRIANGLE and _misses(state, shape, element, body.travel, sweep):
            continue
        ball = state.element_spheres[element]
        if _reaches(state, shape, ball.center, body.travel - ball.travel, ball.radius + sweep):
            _add_near(state, element, NONE, index, triangle)
            passing = larger(passing, abs(body.travel - ball.travel))
    _mind_passing(state, soft, collider, passing, soft.spacing * soft.scale)


@helper
def _meet_particles(state: State, soft: Soft, shape: Convex, index: int) -> None:
    collider, time = state.colliders[index], state.settings.timestep
    body = state.bodies[collider.body]
    room, passing = soft.radius + _doubt(state, soft) + _sweep(state, collider), zero()
    for particle in range(soft.particles.first, soft.particles.last):
        travel = body.travel - state.particles[particle].velocity * time
        if _reaches(state, shape, state.particles[particle].position, travel, room):
            _add_near(state, NONE, particle, index, NONE)
            passing = larger(passing, abs(travel))
    _mind_passing(state, soft, collider, passing, _flat_span(soft, collider))


@helper
def _meet_collider(state: State, soft: Soft, index: int) -> None:
    collider, shape, part = state.colliders[index], scratch(Convex), scratch(Convex)
    body = state.bodies[collider.body]
    place_part(state, shape, collider, NONE, body.center, body.orientation)
    if soft.longest < _flat_span(soft, collider):
        _meet_particles(state, soft, shape, index)
        return
    _survey_once(state, soft)
    for patch in range(patch_count(soft)):
        ball = state.patch_spheres[soft.patch_spheres.first + patch]
        room = ball.radius + length(ball.travel)
        if not overlap(ball.center - room, ball.center + room, collider.low, collider.high):
            continue
        if collider.kind != MESH:
            _meet_patch(state, soft, patch, shape, index, NONE)
            continue
        nodes, start = state.meshes[collider.geometry], to_local(shape.axes, ball.center - shape.position) / shape.size
        half = vec3(1.0, 1.0, 1.0) * (room + length(body.travel) + length(body.turn) * collider.lever) / shape.size
        node = next_on_path(state.mesh_nodes, nodes.first, nodes.last, start, zero(), half)
        while node < nodes.last:
            place_part(state, part, collider, state.mesh_nodes[node].item, body.center, body.orientation)
            _meet_patch(state, soft, patch, part, index, state.mesh_nodes[node].item)
            node = next_on_path(state.mesh_nodes, node + 1, nodes.last, start, zero(), half)


@helper
def _meet_colliders(state: State, soft: Soft) -> None:
    tree, (low, high) = state.tree, _reach(state, soft)
    node = next_in_aabb(tree, 0, tree.count, low, high)
    while node < tree.count:
        slot, before = state.colliders[tree[node].item].body, state.collider_candidates.count
        if _may_meet(state, soft, slot):
            _meet_collider(state, soft, tree[node].item)
        if state.collider_candidates.count > before:
            _bond(state, soft, slot)
        node = next_in_aabb(tree, node + 1, tree.count, low, high)


@helper
def _meet_soft(state: State, soft: Soft, other: Soft) -> None:
    own, theirs = state.bodies[soft.body], state.bodies[other.body]
    if theirs.motion_type != DYNAMIC or (own.frozen and theirs.frozen) or not layers_meet(own, theirs):
        return
    (low, high), (other_low, other_high) = _reach(state, soft), _reach(state, other)
    if overlap(low, high, other_low, other_high):
        _survey_once(state, soft)
        _survey_once(state, other)
        if patches_meet(state, soft, other):
            _bond(state, soft, other.body)


@kernel
def find_collider_candidates(state: State, first: int, last: int) -> None:
    resize(state.element_spheres, state.elements.count)
    patch_spheres = 0
    for index in range(first, last):
        soft = state.softs[index]
        soft.surveyed, soft.patch_spheres.first = False, patch_spheres
        soft.patch_spheres.last = patch_spheres = patch_spheres + patch_count(soft)
    resize(state.patch_spheres, patch_spheres)
    state.collider_candidates.count = state.coupled_bodies.count = 0
    for index in range(first, last):
        soft = state.softs[index]
        soft.collider_candidates.first, soft.coupled_bodies.first = (
            state.collider_candidates.count,
            state.coupled_bodies.count,
        )
        if state.bodies[soft.body].motion_type != ABSENT:
            _follow_pins(state, soft)
            _meet_colliders(state, soft)
            for other in range(index + 1, last):
                _meet_soft(state, soft, state.softs[other])
        soft.collider_candidates.last, soft.coupled_bodies.last = (
            state.collider_candidates.count,
            state.coupled_bodies.count,
        )
        if is_awake(state.bodies[soft.body]):
            soft.neighbors = 0
            for place in range(soft.coupled_bodies.first, soft.coupled_bodies.last):
                soft.neighbors |= _bit(state.coupled_bodies[place])


@kernel
def join_by_softs(state: State, first: int, last: int) -> None:
    """Put each rope and cloth in one island with all that it is pinned to, or may touch."""
    for index in range(first, last):
        soft = state.softs[index]
        if is_awake(state.bodies[soft.body]):
            state.island_nodes[soft.body].engaged, state.island_nodes[soft.body].hertz = True, soft.wanted_hertz
            for place in range(soft.coupled_bodies.first, soft.coupled_bodies.last):
                if state.bodies[state.coupled_bodies[place]].motion_type == DYNAMIC:
                    unite(state.island_nodes, soft.body, state.coupled_bodies[place])

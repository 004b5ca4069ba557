"""The narrow phase in lanes: the manifolds of a pile's spheres and capsules, with each other and with boxes.

It is `speculative_contacts` cut down to what a pile needs: one move to the time of impact, and anchors that do not
swing. Lengths are float32, from the round shape's centre of mass. Cores that meet are left to the scalar code.
"""

from typing import Annotated, Final

from physics.algebra import axes_of, compose, rotate, zero
from physics.collision.manifolds import Manifold, add_point
from physics.collision.speculative_contacts import HORIZON, TRIAL_TURN
from physics.collision.wide_distance import Nearness, WideCore, near_boxes, near_segments
from physics.jit.kernels import helper, inline
from physics.jit.lane_views import lane_view
from physics.jit.rows import Array, Row, lane_of
from physics.jit.values import (
    WIDTH,
    Lanes,
    WideVec3,
    any_positive,
    cross,
    dot,
    if_positive,
    larger,
    length,
    positive_bits,
    smaller,
    wide,
)
from physics.state import BOX, CAPSULE, MESH, Contact, State

NOT_WIDE, WITH_ROUND, WITH_BOX = range(3)
LEAST_DISTANCE: Final = 0.05  # Between two cores, in radii. Below it the normal is not to be trusted.


class WideManifoldPoint(Row):
    """One point of each of eight manifolds."""

    own_arm: WideVec3
    other_arm: WideVec3
    separation: Lanes


class WideManifold(Row):
    """Eight pairs and their manifolds. A pair's own shape is a round one, whether that is its `a` or its `b`."""

    contacts: Annotated[Array[int], WIDTH]
    own_colliders: Annotated[Array[int], WIDTH]
    other_colliders: Annotated[Array[int], WIDTH]
    own_bodies: Annotated[Array[int], WIDTH]
    other_bodies: Annotated[Array[int], WIDTH]
    offset: WideVec3  # From the own body's centre of mass to the other's.
    normal: WideVec3  # From the own shape.
    separation: Lanes
    count: Lanes
    moves: Lanes  # How far their surfaces move past each other in the step, at most.
    points: Annotated[Array[WideManifoldPoint], 2]


@inline
def wide_class_of(state: State, contact: Contact) -> int:
    """Return which code in lanes can rebuild a pile's contact between dynamic bodies, if any."""
    a, b = contact.kinds // (MESH + 1), contact.kinds % (MESH + 1)
    turn_a, turn_b = state.bodies[contact.body_a].turn, state.bodies[contact.body_b].turn
    turn = max(dot(turn_a, turn_a) * (contact.lever_a > 0), dot(turn_b, turn_b) * (contact.lever_b > 0))
    fits = (min(a, b) <= CAPSULE) & (turn < TRIAL_TURN**2)
    return fits * (WITH_ROUND * (max(a, b) <= CAPSULE) + WITH_BOX * (max(a, b) == BOX))


@inline
def set_lane(state: State, wide_manifold: WideManifold, lane: int, index: int) -> None:
    """Put a contact in a lane."""
    contact = state.contacts[index]
    own, other = (contact.b, contact.a) if contact.kinds // (MESH + 1) == BOX else (contact.a, contact.b)
    own_body, other_body = (contact.body_a, contact.body_b) if own == contact.a else (contact.body_b, contact.body_a)
    wide_manifold.contacts[lane], wide_manifold.own_colliders[lane] = index, own
    wide_manifold.other_colliders[lane], wide_manifold.own_bodies[lane] = other, own_body
    wide_manifold.other_bodies[lane] = other_body
    lane_of(wide_manifold, lane).offset = state.bodies[other_body].center - state.bodies[own_body].center


@inline
def _place_cores(state: State, colliders: Array[int], bodies: Array[int], center: WideVec3) -> WideCore:
    collider, orientation = lane_view(state.colliders, colliders), lane_view(state.bodies, bodies).orientation
    axes = axes_of(compose(orientation, collider.orientation))
    return WideCore(center + rotate(orientation, collider.offset), axes, collider.size)


@inline
def _expected_travel(state: State, bodies: Array[int]) -> WideVec3:
    body = lane_view(state.bodies, bodies)
    travel: WideVec3 = if_positive(body.supported, body.velocity * state.settings.timestep, body.travel)
    return travel


@inline
def _choose_points(near: Nearness, slop: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes, Lanes]:
    """Return the count of points, and the place and distance of each: the deepest, and the stretch's far end."""
    is_line, is_start_near = near.end - near.start - slop, near.start + near.end - 2 * near.place
    place, distance = (
        if_positive(is_start_near, near.start, near.end),
        if_positive(is_start_near, near.start_distance, near.end_distance),
    )
    # A segment that lies level is closest anywhere, and must be held at both ends.
    is_level = smaller(is_line, near.distance + 0.02 * slop - distance)
    return (
        if_positive(is_line, wide(2.0), 1.0),
        if_positive(is_level, place, near.place),
        if_positive(is_level, distance, near.distance),
        if_positive(is_start_near, near.end, near.start),
        if_positive(is_start_near, near.end_distance, near.start_distance),
    )


@helper
def collide_wide(state: State, pairs: WideManifold, wide_class: int) -> int:
    """Build the manifolds of eight pairs of one class. Return a bit for each lane whose manifold is good."""
    own = _place_cores(state, pairs.own_colliders, pairs.own_bodies, pairs.offset * 0.0)
    other = _place_cores(state, pairs.other_colliders, pairs.other_bodies, pairs.offset)
    contact, radius = lane_view(state.contacts, pairs.contacts), lane_view(state.colliders, pairs.own_colliders).radius
    radii, slop = radius + lane_view(state.colliders, pairs.other_colliders).radius, contact.slop
    approach, share = _expected_travel(state, pairs.own_bodies) - _expected_travel(state, pairs.other_bodies), wide(0.0)
    has_moved = False
    while True:
        moved = WideCore(own.position + approach * share, own.axes, own.half)
        near = near_boxes(moved, other) if wide_class == WITH_BOX else near_segments(moved, other)
        gap, closing = near.distance - radii, dot(approach, near.normal)
        hits = smaller(gap - slop, HORIZON * closing - gap)
        if has_moved or not any_positive(hits):
            break
        share, has_moved = if_positive(hits, gap / closing, 0.0), True
    a, b = lane_view(state.bodies, pairs.own_bodies), lane_view(state.bodies, pairs.other_bodies)
    normal, own_turn, other_turn, advanced = near.normal, a.turn, b.turn, share * larger(closing, 0.0)
    reach = contact.margin + larger(dot(a.travel, normal), 0.0) + larger(-dot(b.travel, normal), 0.0)
    count, place, distance, second_place, second_distance = _choose_points(near, slop)
    is_near = wide(-1.0)
    for number in range(2):
        point = pairs.points[number]
        point.own_arm = own.position + own.axes.y * place + normal * radius
        point.other_arm = point.own_arm + approach * share + normal * (distance - radii) - pairs.offset
        point.separation = distance - radii + advanced
        swing = larger(dot(cross(own_turn, point.own_arm), normal), 0.0)
        swing += larger(-dot(cross(other_turn, point.other_arm), normal), 0.0)
        is_near = larger(is_near, if_positive(count - number, reach + swing - point.separation, -1.0))
        place, distance = second_place, second_distance
    pairs.normal, pairs.separation, pairs.count = normal, gap + advanced, if_positive(is_near, count, 0.0)
    own_lever = lane_view(state.colliders, pairs.own_colliders).lever
    other_lever = lane_view(state.colliders, pairs.other_colliders).lever
    pairs.moves = length(approach) + length(own_turn) * own_lever + length(other_turn) * other_lever
    return positive_bits(near.distance - LEAST_DISTANCE * radii)


@inline
def read_lane(pairs: WideManifold, lane: int, contact: Contact, manifold: Manifold) -> None:
    """Copy one lane's manifold out, as seen from its contact's shape a."""
    found, is_own = lane_of(pairs, lane), pairs.own_colliders[lane] == contact.a
    manifold.normal, manifold.separation = found.normal if is_own else -found.normal, found.separation
    manifold.count, manifold.flat, manifold.on_face, manifold.from_hull = 0, False, False, False
    for number in range(int(found.count)):
        point = found.points[number]
        arm_a, arm_b = (point.own_arm, point.other_arm) if is_own else (point.other_arm, point.own_arm)
        add_point(manifold, arm_a, arm_b, point.separation, zero(), contact.slop)

"""Decides how often the manifold of a pair must be rebuilt within a step.

A manifold stands for two flat surfaces that do not turn. So each motion that spoils that is put as the angle by which
it turns the contact in a step. A calm pair, as nearly all are, keeps one manifold for the step. A swift one asks its
island for substeps in which it turns little, and `contact_refresh` rebuilds it in each. A gentle one, between those,
is treated as swift while the world has few.
"""

from typing import Final

from physics.algebra import unit
from physics.collision.broad_phase import deflection_margin
from physics.collision.convex import Convex, support
from physics.collision.manifolds import Manifold
from physics.collision.speculative_contacts import SweptBody, SweptPair, is_face_normal
from physics.dynamics.layout import REFRESH_TURN, SWIFT_TURN
from physics.jit.kernels import helper, inline
from physics.jit.values import Vec3, cross, dot, length
from physics.state import CAPSULE, CYLINDER, FAR, NONE, PLANE, Body, Collider, Contact, State

GENTLE_SPIN: Final = 0.3  # rad/s. A pair that turns more slowly is calm.
# The share of that down to which a refreshed pair stays so. Each change of substeps costs a rocking body some energy.
HYSTERESIS: Final = 0.01
# The turn that a slide past a curve or an edge counts as, for each radius of the sliding shape.
PASSING_TURN: Final = 0.2
WHIP_TURN: Final = 0.5  # The same for a jointed body's `joint_margin`, over its reach.
WOBBLE: Final = 50.0  # A round shape that is off the axis of spin by one part in this counts with all of the spin.
AXIAL_TURN: Final = 0.1  # What a roller's own spin counts as. It moves no surface, but any wobble goes round with it.
LEAST_TILT: Final = 0.02  # Of a disc. Its contact runs round the rim ever faster as it settles, with no bound.


@inline
def calm_turn(state: State, contact: Contact) -> float:
    """Return the turn up to which a pair is calm in this step. Ask before its manifold is rebuilt."""
    if state.bodies[contact.body_a].in_pile:
        return FAR
    return GENTLE_SPIN * state.settings.timestep * (HYSTERESIS if contact.refreshed else 1.0)


@inline
def _size_of(collider: Collider) -> float:
    """Return the radius of a collider's curves or, for a thin one, a part of its length."""
    return max(collider.inner_radius, length(collider.half) / 4)


@helper
def _surface_turn(body: SweptBody, collider: Collider, shape: Convex, normal: Vec3) -> float:
    """Return how far a body's rotation turns its side of a contact. A ball's about its own centre does not."""
    if shape.kind > CYLINDER:
        return length(body.turn)
    offset = shape.position - body.center
    swing = min(
        WOBBLE * length(cross(body.turn, offset)) / max(length(offset), collider.inner_radius), length(body.turn)
    )
    if shape.kind < CAPSULE:
        return swing
    tipping = length(cross(body.turn, shape.axes.y))
    if shape.kind == CYLINDER:
        tipping /= max(length(cross(normal, shape.axes.y)), LEAST_TILT)
    return max(swing, tipping, AXIAL_TURN * length(body.turn))


@inline
def _whip_turn(body: Body) -> float:
    return WHIP_TURN * body.joint_margin / (body.reach + 1e-30)


@helper
def _stays_on_face(state: State, sweep: SweptPair, normal: Vec3, slide: Vec3) -> bool:
    """Return whether a slides on a flat face of b, and is not near its end."""
    b, way = sweep.b, unit(slide)
    return is_face_normal(state, b, normal) and dot(
        support(state, b, way) - support(state, sweep.a, way), way
    ) > length(slide)


@helper
def _rise(state: State, body: SweptBody, collider: Collider, shape: Convex, direction: Vec3) -> float:
    """Return how far a body's rotation can bring a collider on in a direction."""
    if shape.kind >= PLANE:
        return length(body.turn) * collider.lever
    now = dot(support(state, shape, direction) - body.center, direction)
    return min(length(cross(body.turn, direction)) * collider.lever, collider.lever - now)


@inline
def _turn_of_bodies(state: State, contact: Contact, sweep: SweptPair, normal: Vec3) -> float:
    return max(
        _surface_turn(sweep.body_a, state.colliders[contact.a], sweep.a, normal),
        _surface_turn(sweep.body_b, state.colliders[contact.b], sweep.b, normal),
        abs(dot(sweep.body_b.turn, normal)) if sweep.b.kind == CYLINDER else 0.0,  # A turntable carries it round.
        _whip_turn(state.bodies[contact.body_a]),
        _whip_turn(state.bodies[contact.body_b]),
    )


@inline
def _turn_after_hit(collider: Collider, sweep: SweptPair, closing: float) -> float:
    """Return the turn that a hit off its centre may give a body in the rest of the step."""
    return 0.0 if sweep.is_loaded or collider.lever == 0 else closing / (collider.lever + collider.radius)


@helper
def _may_touch(state: State, contact: Contact, sweep: SweptPair, manifold: Manifold) -> bool:
    """Return whether a pair that has no points on its straight paths may get some on its true ones."""
    a, b, normal = state.bodies[contact.body_a], state.bodies[contact.body_b], manifold.normal
    room = manifold.separation - sweep.slop - max(dot(sweep.approach, normal), 0.0) - a.joint_margin - b.joint_margin
    room -= 0.0 if contact.b_is_dynamic else deflection_margin(a)
    return room < sweep.rotation_sweep and room < (
        _rise(state, sweep.body_a, state.colliders[contact.a], sweep.a, normal)
        + _rise(state, sweep.body_b, state.colliders[contact.b], sweep.b, -normal)
    )


@helper
def refreshes_for(state: State, contact: Contact, sweep: SweptPair, manifold: Manifold, least: float) -> float:
    """Return how often a convex pair should be rebuilt in the step: 0 if it is calm, or cannot touch."""
    if least == FAR:
        return 0.0
    a, b, normal = state.colliders[contact.a], state.colliders[contact.b], manifold.normal
    closing, turn = dot(sweep.approach, normal), _turn_of_bodies(state, contact, sweep, normal)
    if manifold.count > 0:
        turn = max(turn, _turn_after_hit(a, sweep, closing))
    slide = sweep.approach - normal * closing
    passing = PASSING_TURN * length(slide) / (_size_of(a) + b.radius)
    if passing > (least if turn <= least else max(turn, SWIFT_TURN)):
        turn = (
            turn if b.kind == PLANE or (manifold.count > 0 and _stays_on_face(state, sweep, normal, slide)) else passing
        )
    if not turn > least:
        return 0.0
    if manifold.count == 0 and not _may_touch(state, contact, sweep, manifold):
        return 0.0
    return turn / REFRESH_TURN


@helper
def choose_mesh_refreshes(state: State, head: Contact, sweep: SweptPair, least: float) -> None:
    """Set `refreshes` alike for all the contacts of a collider with a triangle mesh."""
    a, normal, is_near, index = state.colliders[head.a], unit(sweep.approach), False, head.head
    while index != NONE:
        if state.contacts[index].count > 0:
            normal, is_near = state.contacts[index].normal, True
        index = state.contacts[index].follower
    turn = max(
        _surface_turn(sweep.body_a, a, sweep.a, normal),
        length(sweep.body_b.turn),
        _whip_turn(state.bodies[head.body_a]),
        _turn_after_hit(a, sweep, dot(sweep.approach, normal)),
        PASSING_TURN * length(cross(sweep.approach, normal)) / _size_of(a),
    )
    index = head.head
    while index != NONE:
        state.contacts[index].refreshes = turn / REFRESH_TURN if is_near and turn > least else 0.0
        index = state.contacts[index].follower

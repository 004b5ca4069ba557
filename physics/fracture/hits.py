"""Finds the bodies that a step's blows break.

The solver has treated them as whole, and so has stopped what hit them. But a body gives way once it has taken its
strength, so the island keeps only that share of the step's change of velocity. A blend of two states with the same
momentum has that momentum too, and no more energy than the greater. What hit it then meets the pieces.
"""

import math
from typing import Final

from physics.algebra import conjugate, rotate, zero
from physics.dynamics.shock_propagation import is_braced
from physics.fracture.layout import Hit
from physics.jit.kernels import helper, kernel
from physics.jit.rows import clear
from physics.jit.store import resize
from physics.jit.values import Vec3, cross, dot, length
from physics.state import DYNAMIC, NONE, Body, Contact, State

LEAST_BLOW_SPEED: Final = 0.2  # m/s: a drop of 2 mm. Anything slower only settles.
FASTEST_SAG: Final = 0.4  # m/s
# When the weakest body gives way, another breaks with it only if it has by then taken this much of its own strength.
NEARLY: Final = 0.7


@helper
def _free_velocity(body: Body) -> Vec3:
    return body.velocity if body.supported else body.end_velocity


@helper
def _note(hit: Hit, body: Body, island: int, blow: float, whole: float, arm: Vec3, direction: Vec3) -> None:
    hit.direct, hit.pressure = hit.direct + blow, max(hit.pressure, whole)
    claim = blow + 1e-3 * whole
    if claim > hit.hardest:
        back = conjugate(body.orientation)
        hit.hardest, hit.island, hit.point, hit.direction = claim, island, rotate(back, arm), rotate(back, direction)


@helper
def _was_hit(state: State, slot: int, other: int) -> bool:
    return slot < state.brittles.count and state.brittles[slot].recent > 0 and state.brittles[slot].hitter == other


@helper
def _pass_down(state: State, slot: int, island: int, blow: float, point: Vec3, direction: Vec3) -> None:
    """The solver sends a blow on a braced body straight into the ground, but all that is beneath has to bear it."""
    if state.bodies[slot].motion_type != DYNAMIC or not is_braced(state, slot, point, direction, 0.0):
        return
    while state.bodies[slot].motion_type == DYNAMIC:
        support = state.contacts[state.island_nodes[slot].support]
        surface = state.bodies[support.body_a].center + support.points[0].arm_a
        point += direction * (dot(surface - point, support.normal) / dot(direction, support.normal))
        slot = support.body_b if support.body_a == slot else support.body_a
        _note(state.hits[slot], state.bodies[slot], island, blow, blow, point - state.bodies[slot].center, direction)


@helper
def _weigh(state: State, contact: Contact) -> None:
    a, b, h = state.bodies[contact.body_a], state.bodies[contact.body_b], state.settings.timestep
    whole, blow, arm_a, arm_b, normal = 0.0, 0.0, zero(), zero(), contact.normal
    # A mass that falls at v and lands at √(v² + 2·g·gap) takes m·(v + g·h) over the step. The rest is its weight.
    closing = dot(_free_velocity(a) - a.velocity - _free_velocity(b) + b.velocity, normal)
    fall = max(closing, h * abs(dot(a.acceleration - b.acceleration, normal)))
    goes_on = _was_hit(state, contact.body_a, contact.body_b) or _was_hit(state, contact.body_b, contact.body_a)
    for number in range(contact.count):
        point = contact.points[number]
        impulse = point.mean_force * h
        speed = dot(a.velocity + cross(a.spin, point.arm_a) - b.velocity - cross(b.spin, point.arm_b), normal)
        landing = math.sqrt(max(speed, 0.0) ** 2 + 2 * fall / h * max(point.separation, 0.0))
        # A point that touches already is only sagging under its load, unless it is fast or its hit is under way.
        arrives = point.separation > (-0.1 if speed > FASTEST_SAG else 0.01) * contact.slop
        if (goes_on and speed > LEAST_BLOW_SPEED / 4) or (arrives and landing > LEAST_BLOW_SPEED):
            blow += impulse * landing / max(speed + fall, landing)
        whole, arm_a, arm_b = whole + impulse, arm_a + point.arm_a * impulse, arm_b + point.arm_b * impulse
    if whole > 0:
        island = state.island_nodes[contact.body_a].parent
        state.hits[island].island_blow = max(state.hits[island].island_blow, blow)
        for own, other in ((contact.body_a, contact.body_b), (contact.body_b, contact.body_a)):
            if blow > state.hits[own].hardest:
                state.hits[own].hitter = other
        _note(state.hits[contact.body_a], a, island, blow, whole, arm_a / whole, -normal)
        _note(state.hits[contact.body_b], b, island, blow, whole, arm_b / whole, normal)
        if blow > 0:
            _pass_down(state, contact.body_a, island, blow, a.center + arm_a / whole, -normal)
            _pass_down(state, contact.body_b, island, blow, b.center + arm_b / whole, normal)


@helper
def _give_back(state: State, slot: int) -> None:
    body, island_node = state.bodies[slot], state.island_nodes[slot]
    share = state.hits[island_node.parent].island_share
    if island_node.engaged and share < 1:
        velocity, free = (
            state.velocities[island_node.solver_index],
            _free_velocity(body) + state.solver_bodies[island_node.solver_index].lead,
        )
        velocity.linear = free + (velocity.linear - free) * share
        velocity.angular = body.spin + (velocity.angular - body.spin) * share


@helper
def _is_fresh(state: State, slot: int) -> bool:
    return slot < state.brittles.count and state.time < state.brittles[slot].fresh_until


@kernel
def remove_fresh_restitution(state: State) -> None:
    """What has just broken a body does not bounce off its pieces: it is still the same hit."""
    for place in range(state.touching.count if state.brittles.count > 0 else 0):
        contact = state.contacts[state.touching[place].contact]
        is_fresh = _is_fresh(state, contact.body_a) or _is_fresh(state, contact.body_b)
        if is_fresh and state.bodies[contact.body_b].motion_type == DYNAMIC:
            contact.restitution = 0.0


@kernel
def find_breaks(state: State) -> None:
    brittles, hits = state.brittles, state.hits
    state.break_count = 0
    if brittles.count == 0 or state.awake.count == 0:
        return
    resize(hits, state.bodies.count)
    for slot in range(hits.count):
        clear(hits[slot])
        hits[slot].share, hits[slot].island_share, hits[slot].hitter = 1.0, 1.0, NONE
    for place in range(state.touching.count):
        _weigh(state, state.contacts[state.touching[place].contact])
    for slot in range(brittles.count):
        brittle, hit = brittles[slot], hits[slot]
        if not brittle.breaks or state.bodies[slot].frozen:
            continue
        # A blow also comes through what rests on it, as a jump in the load while something in the island is hit.
        blow = max(hit.direct, min(hit.pressure - brittle.borne, hits[hit.island].island_blow))
        if blow > 0 and blow + brittle.recent > brittle.strength and length(hit.direction) > 0:
            hit.share, hit.broke = max(brittle.strength - brittle.recent, 0.0) / blow, True
            hits[hit.island].island_share = min(hits[hit.island].island_share, hit.share)
        brittle.borne = max(hit.pressure - blow, 0.0)
        # A hit goes on for one more step at most.
        brittle.recent, brittle.hitter = 0.0 if hit.broke or brittle.recent > 0 else blow, hit.hitter
    for slot in range(brittles.count):
        hit = hits[slot]
        hit.broke &= NEARLY * hit.share <= hits[hit.island].island_share
        state.break_count += hit.broke
    for place in range(state.awake.count if state.break_count > 0 else 0):
        _give_back(state, state.awake[place])

"""Finds the bodies that a step's impacts break.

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

LEAST_IMPACT_SPEED: Final = 0.2  # m/s: a drop of 2 mm. Anything slower only settles.
FASTEST_SETTLING: Final = 0.4  # m/s
# When the weakest body gives way, another breaks with it only if it has by then taken this much of its own strength.
NEARLY: Final = 0.7


@helper
def _free_velocity(body: Body) -> Vec3:
    """Return the velocity that a body was expected to end the step with."""
    return body.velocity if body.supported else body.end_velocity


@helper
def _record_hit(hit: Hit, body: Body, island: int, impact: float, whole: float, arm: Vec3, direction: Vec3) -> None:
    """Add an impact's impulse to a body's hit, and move the hit's point there if it is the hardest so far."""
    hit.direct, hit.pressure = hit.direct + impact, max(hit.pressure, whole)
    claim = impact + 1e-3 * whole
    if claim > hit.hardest:
        back = conjugate(body.orientation)
        hit.hardest, hit.island, hit.point, hit.direction = claim, island, rotate(back, arm), rotate(back, direction)


@helper
def _was_hit(state: State, slot: int, other: int) -> bool:
    return (
        slot < state.breakables.count and state.breakables[slot].recent > 0 and state.breakables[slot].hit_by == other
    )


@helper
def _pass_down(state: State, slot: int, island: int, impact: float, point: Vec3, direction: Vec3) -> None:
    """Record an impact on all that is beneath a braced body. The solver sends it straight into the ground."""
    if state.bodies[slot].motion_type != DYNAMIC or not is_braced(state, slot, point, direction, 0.0):
        return
    while state.bodies[slot].motion_type == DYNAMIC:
        support = state.contacts[state.island_nodes[slot].support]
        surface = state.bodies[support.body_a].center + support.points[0].arm_a
        point += direction * (dot(surface - point, support.normal) / dot(direction, support.normal))
        slot = support.body_b if support.body_a == slot else support.body_a
        _record_hit(
            state.hits[slot], state.bodies[slot], island, impact, impact, point - state.bodies[slot].center, direction
        )


@helper
def _measure_contact(state: State, contact: Contact) -> None:
    """Split a contact's impulse into impact and steady load, and record it on both bodies."""
    a, b, h = state.bodies[contact.body_a], state.bodies[contact.body_b], state.settings.timestep
    whole, impact, arm_a, arm_b, normal = 0.0, 0.0, zero(), zero(), contact.normal
    # A mass that falls at v and lands at √(v² + 2·g·gap) takes m·(v + g·h) over the step. The rest is its weight.
    closing = dot(_free_velocity(a) - a.velocity - _free_velocity(b) + b.velocity, normal)
    fall = max(closing, h * abs(dot(a.acceleration - b.acceleration, normal)))
    goes_on = _was_hit(state, contact.body_a, contact.body_b) or _was_hit(state, contact.body_b, contact.body_a)
    for number in range(contact.count):
        point = contact.points[number]
        impulse, gap = point.mean_force * h, point.built_separation if contact.refreshes > 0 else point.separation
        speed = dot(a.velocity + cross(a.spin, point.arm_a) - b.velocity - cross(b.spin, point.arm_b), normal)
        landing = math.sqrt(max(speed, 0.0) ** 2 + 2 * fall / h * max(gap, 0.0))
        # A point that touches already is only settling under its load, unless it is fast or its hit is under way.
        arrives = gap > (-0.1 if speed > FASTEST_SETTLING else 0.01) * contact.slop
        if (goes_on and speed > LEAST_IMPACT_SPEED / 4) or (arrives and landing > LEAST_IMPACT_SPEED):
            impact += impulse * landing / max(speed + fall, landing)
        whole, arm_a, arm_b = whole + impulse, arm_a + point.arm_a * impulse, arm_b + point.arm_b * impulse
    if whole > 0:
        island = state.island_nodes[contact.body_a].parent
        state.hits[island].island_impact = max(state.hits[island].island_impact, impact)
        for own, other in ((contact.body_a, contact.body_b), (contact.body_b, contact.body_a)):
            if impact > state.hits[own].hardest:
                state.hits[own].hit_by = other
        _record_hit(state.hits[contact.body_a], a, island, impact, whole, arm_a / whole, -normal)
        _record_hit(state.hits[contact.body_b], b, island, impact, whole, arm_b / whole, normal)
        if impact > 0:
            _pass_down(state, contact.body_a, island, impact, a.center + arm_a / whole, -normal)
            _pass_down(state, contact.body_b, island, impact, b.center + arm_b / whole, normal)


@helper
def _restore_velocity(state: State, slot: int) -> None:
    """Undo the share of the step's change of velocity that a body's island did not bear before it broke."""
    body, node = state.bodies[slot], state.island_nodes[slot]
    share = state.hits[node.parent].island_share
    if node.needs_solver and share < 1:
        velocity = state.velocities[node.solver_index]
        free = _free_velocity(body) + state.solver_bodies[node.solver_index].lead
        velocity.linear = free + (velocity.linear - free) * share
        velocity.angular = body.spin + (velocity.angular - body.spin) * share


@helper
def _is_fresh(state: State, slot: int) -> bool:
    return slot < state.breakables.count and state.time < state.breakables[slot].fresh_until


@kernel
def remove_fresh_restitution(state: State) -> None:
    """Take the restitution from contacts with new pieces. What has just broken a body is still in the same hit."""
    for place in range(state.touching.count if state.breakables.count > 0 else 0):
        contact = state.contacts[state.touching[place].contact]
        is_fresh = _is_fresh(state, contact.body_a) or _is_fresh(state, contact.body_b)
        if is_fresh and state.bodies[contact.body_b].motion_type == DYNAMIC:
            contact.restitution = 0.0


@kernel
def find_breaks(state: State) -> None:
    """Mark the bodies whose impacts in this step were over their strength, for Python to break."""
    breakables, hits = state.breakables, state.hits
    state.break_count = 0
    if breakables.count == 0 or state.awake.count == 0:
        return
    resize(hits, state.bodies.count)
    for slot in range(hits.count):
        clear(hits[slot])
        hits[slot].share, hits[slot].island_share, hits[slot].hit_by = 1.0, 1.0, NONE
    for place in range(state.touching.count):
        _measure_contact(state, state.contacts[state.touching[place].contact])
    for slot in range(breakables.count):
        breakable, hit = breakables[slot], hits[slot]
        if not breakable.breaks or state.bodies[slot].frozen:
            continue
        # An impact also comes through what rests on it, as a jump in the load while something in the island is hit.
        impact = max(hit.direct, min(hit.pressure - breakable.steady_load, hits[hit.island].island_impact))
        if impact > 0 and impact + breakable.recent > breakable.strength and length(hit.direction) > 0:
            hit.share, hit.broke = max(breakable.strength - breakable.recent, 0.0) / impact, True
            hits[hit.island].island_share = min(hits[hit.island].island_share, hit.share)
        breakable.steady_load = max(hit.pressure - impact, 0.0)
        # A hit goes on for one more step at most.
        breakable.recent, breakable.hit_by = 0.0 if hit.broke or breakable.recent > 0 else impact, hit.hit_by
    for slot in range(breakables.count):
        hit = hits[slot]
        hit.broke &= NEARLY * hit.share <= hits[hit.island].island_share
        state.break_count += hit.broke
    for place in range(state.awake.count if state.break_count > 0 else 0):
        _restore_velocity(state, state.awake[place])

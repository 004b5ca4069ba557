"""Lets a soft that lies between two bodies take their impact.

Impacts are solved first in a substep, and would take the bodies right up to each other, through the soft. So where one
is likely, pinches are found and solved before that too.
"""

from typing import Final

from physics.algebra import longest_axis, unit, zero
from physics.jit.kernels import helper, kernel
from physics.jit.values import Vec3, cross, dot, length
from physics.soft.coupling import inverse_mass_along, is_pinchable
from physics.soft.layout import Pinch
from physics.soft.pinch_solver import closing_speed, prepare_pinch_friction, solve_pinch_normals, store_pinch_velocities
from physics.state import DYNAMIC, State

SQUARE: Final = 0.98  # The cosine between an impact and the normal of a support that can bear it.
ALL_QUADRANTS: Final = 0b1111


@kernel
def expect_impacts(state: State, first: int, last: int) -> None:
    """Set `cushioning` if a body near a soft may strike another in this substep."""
    for index in range(first, last):
        soft = state.softs[index]
        for place in range(soft.coupled_bodies.first, soft.coupled_bodies.last if is_pinchable(state, soft) else 0):
            body, node = state.bodies[state.coupled_bodies[place]], state.island_nodes[state.coupled_bodies[place]]
            if body.motion_type == DYNAMIC and node.colors != 0:
                velocity = state.velocities[node.solver_index]
                if length(velocity.linear) + length(velocity.angular) * body.reach > state.settings.bounce_threshold:
                    state.cushioning.first, state.cushioning.last = first, last
                    state.cushioned_searches.last = state.group_searches.last


@helper
def _stands_under(state: State, slot: int, arm: Vec3, direction: Vec3) -> bool:
    """Return whether a body stands on the ground at points all around the line of an impact, as a table does."""
    u, quadrants = unit(cross(direction, longest_axis(-abs(direction) + 2.0))), 0
    for place in range(state.touching.count):
        summary = state.touching[place]
        if summary.body_a != slot or summary.motion_type_b == DYNAMIC:
            continue
        contact = state.contacts[summary.contact]
        for number in range(contact.count if dot(contact.normal, direction) > SQUARE else 0):
            offset = contact.points[number].arm_a - arm
            if contact.points[number].separation < contact.slop:
                quadrants |= 1 << int(dot(offset, u) > 0) + 2 * int(dot(offset, cross(direction, u)) > 0)
    return quadrants == ALL_QUADRANTS


@helper
def _make_ground(state: State, pinch: Pinch, proxy: int) -> None:
    """Put the world in the place of one of a pinch's bodies."""
    own, other = (pinch.a, pinch.b) if pinch.a.proxy == proxy else (pinch.b, pinch.a)
    inverse_mass = inverse_mass_along(state.proxies[other.proxy], other.arm, pinch.normal)
    own.proxy, pinch.mass = 0, 1 / inverse_mass if inverse_mass > 1e-20 else 0.0


@helper
def _brace(state: State, patch: int, proxy: int) -> bool:
    """Give a patch's body infinite mass if the impact goes straight through it into the ground, and say so.

    A light table would otherwise rattle between the floor and a heavy crate, and throw that back up.
    """
    arm, direction, total = zero(), zero(), 0.0
    if length(state.proxies[proxy].velocity) > state.settings.bounce_threshold:
        return False
    for index in range(state.pinches.count):
        pinch = state.pinches[index]
        if pinch.patch == patch:
            weight, is_a = max(closing_speed(state, pinch, 0.0), 0.0), pinch.a.proxy == proxy
            arm, total = arm + (pinch.a.arm if is_a else pinch.b.arm) * weight, total + weight
            direction += pinch.normal * (weight if is_a else -weight)
    if total == 0 or not _stands_under(state, proxy - 1, arm / total, unit(direction)):
        return False
    for index in range(state.pinches.count):
        if state.pinches[index].patch == patch:
            _make_ground(state, state.pinches[index], proxy)
    return True


@kernel
def cushion_impacts(state: State, first: int, last: int) -> None:
    """Stop bodies on the softs between them, with friction and with no bounce."""
    state.cushioning.first = state.cushioning.last = state.cushioned_searches.last = 0
    if state.pinches.count == 0:
        return
    for index in range(state.pinch_patches.count):
        low, high = state.pinch_patches[index].low, state.pinch_patches[index].high
        if state.proxies[low].is_dynamic and state.proxies[high].is_dynamic and not _brace(state, index, low):
            _brace(state, index, high)
    prepare_pinch_friction(state, 0, state.pinches.count)
    solve_pinch_normals(state, 0.0, True)
    store_pinch_velocities(state, first, last)

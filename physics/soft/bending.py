"""Bends a wire, by solving all its bending constraints at once in each small step.

One at a time would need steps that shrink with the square of the segments' length. A bend is linear in the positions,
so the implicit step is one banded system, L·D·Lᵀ, that serves the three axes and the whole substep.
"""

from typing import Final

from physics.algebra import zero
from physics.jit.kernels import helper
from physics.jit.values import Vec3
from physics.soft.coupling import apply_proxy_impulse, is_pinned, shift_at
from physics.soft.layout import Soft
from physics.state import NONE, State

LEAST_COMPLIANCE: Final = 1e-11  # Over what a free particle gives. Between firm pins, a bend has no other.


@helper
def prepare_bending(state: State, soft: Soft, h: float) -> None:
    """Build and factor a wire's bending system. A pinned particle stands for its share of the body that holds it."""
    rows, particles, first, last = state.bending_rows, state.particles, soft.particles.first, soft.particles.last
    for index in range(first, last):
        row, solver_particle = rows[index], state.solver_particles[index]
        row.is_pinned, row.inverse_mass = is_pinned(state, index), solver_particle.inverse_mass
        if row.is_pinned:
            row.inverse_mass = (
                state.attachments[solver_particle.attachment].body_inverse_mass
                * state.proxies[state.pins[solver_particle.pin].b + 1].attachments
            )
        row.before = row.after = row.near = row.far = row.inverse_pivot = 0.0
        row.offset = zero()
    for index in range(first + 1, last - 1):
        element = soft.elements.first + index - first
        if state.elements[element - 1].lane == NONE or state.elements[element].lane == NONE:
            continue
        a, b, c = particles[index - 1], particles[index], particles[index + 1]
        second, previous, row = rows[max(index - 2, first)], rows[index - 1], rows[index]
        before, after = row.before, row.after = 1 / (b.rest.x - a.rest.x), 1 / (c.rest.x - b.rest.x)
        row.offset = (a.position - b.position) * before + (c.position - b.position) * after
        middle, compliance = -before - after, (c.rest.x - a.rest.x) / 2 * soft.scale**3 / soft.bend_stiffness
        own = before**2 * previous.inverse_mass + middle**2 * row.inverse_mass + after**2 * rows[index + 1].inverse_mass
        own = own * h + max(compliance / h, LEAST_COMPLIANCE * middle**2 * h / b.mass)
        far = second.after * before * previous.inverse_mass * h
        near = (
            previous.after * middle * row.inverse_mass
            - (previous.before + previous.after) * before * previous.inverse_mass
        )
        near = near * h - far * previous.near
        row.near, row.far = near * previous.inverse_pivot, far * second.inverse_pivot
        row.inverse_pivot = 1 / (own - near * row.near - far * row.far)


@helper
def _shift_of(state: State, index: int, time: float) -> Vec3:
    if not state.bending_rows[index].is_pinned:
        return state.motions[index].linear
    solver_particle = state.solver_particles[index]
    attachment = state.attachments[solver_particle.attachment]
    return shift_at(state.proxies[state.pins[solver_particle.pin].b + 1], attachment.arm, time) + attachment.bias * time


@helper
def _apply_impulse(state: State, index: int, impulse: Vec3, time: float, h: float) -> None:
    row, motion = state.bending_rows[index], state.motions[index]
    if row.is_pinned:
        pin = state.pins[state.solver_particles[index].pin]
        apply_proxy_impulse(
            state.proxies[pin.b + 1], state.attachments[state.solver_particles[index].attachment].arm, impulse, time - h
        )
        pin.force -= impulse
    else:
        change = impulse * row.inverse_mass
        motion.linear, motion.angular = motion.linear + change * h, motion.angular + change


@helper
def solve_bending(state: State, soft: Soft, time: float, h: float) -> None:
    """Solve a wire's bending for one small step, and apply the impulses."""
    rows, first, last = state.bending_rows, soft.particles.first, soft.particles.last
    a, b, previous, second = zero(), _shift_of(state, first, time), zero(), zero()
    for index in range(first, last):
        row, c = rows[index], _shift_of(state, min(index + 1, last - 1), time)
        curve = row.offset + (a - b) * row.before + (c - b) * row.after
        row.impulse = curve - second * row.far - previous * row.near
        a, b, previous, second = b, c, row.impulse, previous
    # Back along the wire, each bend's moment is passed on as a shear in the segments on its two sides.
    following, passed, shear = zero(), zero(), zero()
    for index in range(last - 2, first - 1, -1):
        row, ahead = rows[index], rows[index + 1]
        moment = row.impulse * row.inverse_pivot - passed - following * ahead.near
        own = moment * row.after - following * ahead.before
        _apply_impulse(state, index + 1, shear - own, time, h)
        following, passed, shear = moment, following * ahead.far, own
    _apply_impulse(state, first, shear, time, h)

"""Bends a wire, by solving all its kinks at once in each small step.

One kink at a time would need steps that shrink with the square of the segments' length. A kink is linear in the
positions, so the implicit step is one banded system, L·D·Lᵀ, that serves the three axes and the whole substep.
"""

from typing import Final

from physics.algebra import zero
from physics.jit.kernels import helper
from physics.jit.values import Vec3
from physics.soft.coupling import apply_proxy_impulse, is_pinned, shift_at
from physics.soft.layout import Soft
from physics.state import NONE, State

LEAST_COMPLIANCE: Final = 1e-11  # Over what a free particle gives. Between firm pins, a kink has no other.


@helper
def prepare_bending(state: State, soft: Soft, h: float) -> None:
    """A pinned particle stands for its share of the body that holds it."""
    bending_rows, particles, first, last = (
        state.bending_rows,
        state.particles,
        soft.particles.first,
        soft.particles.last,
    )
    for index in range(first, last):
        kink, solver_particle = bending_rows[index], state.solver_particles[index]
        kink.is_pinned, kink.inverse_mass = is_pinned(state, index), solver_particle.inverse_mass
        if kink.is_pinned:
            kink.inverse_mass = (
                state.attachments[solver_particle.attachment].ease
                * state.proxies[state.pins[solver_particle.pin].b + 1].attachments
            )
        kink.before = kink.after = kink.near = kink.far = kink.firmness = 0.0
        kink.offset = zero()
    for index in range(first + 1, last - 1):
        element = soft.elements.first + index - first
        if state.elements[element - 1].lane == NONE or state.elements[element].lane == NONE:
            continue
        a, b, c = particles[index - 1], particles[index], particles[index + 1]
        second, previous, kink = bending_rows[max(index - 2, first)], bending_rows[index - 1], bending_rows[index]
        before, after = kink.before, kink.after = 1 / (b.rest.x - a.rest.x), 1 / (c.rest.x - b.rest.x)
        kink.offset = (a.position - b.position) * before + (c.position - b.position) * after
        middle, compliance = -before - after, (c.rest.x - a.rest.x) / 2 * soft.scale**3 / soft.bend_stiffness
        own = (
            before**2 * previous.inverse_mass
            + middle**2 * kink.inverse_mass
            + after**2 * bending_rows[index + 1].inverse_mass
        )
        own = own * h + max(compliance / h, LEAST_COMPLIANCE * middle**2 * h / b.mass)
        far = second.after * before * previous.inverse_mass * h
        near = (
            previous.after * middle * kink.inverse_mass
            - (previous.before + previous.after) * before * previous.inverse_mass
        )
        near = near * h - far * previous.near
        kink.near, kink.far = near * previous.firmness, far * second.firmness
        kink.firmness = 1 / (own - near * kink.near - far * kink.far)


@helper
def _shift(state: State, index: int, time: float) -> Vec3:
    if not state.bending_rows[index].is_pinned:
        return state.motions[index].linear
    solver_particle = state.solver_particles[index]
    attachment = state.attachments[solver_particle.attachment]
    return (
        shift_at(state.proxies[state.pins[solver_particle.pin].b + 1], attachment.arm, time) + attachment.mending * time
    )


@helper
def _push(state: State, index: int, impulse: Vec3, time: float, h: float) -> None:
    kink, motion = state.bending_rows[index], state.motions[index]
    if kink.is_pinned:
        pin = state.pins[state.solver_particles[index].pin]
        apply_proxy_impulse(
            state.proxies[pin.b + 1], state.attachments[state.solver_particles[index].attachment].arm, impulse, time - h
        )
        pin.force -= impulse
    else:
        change = impulse * kink.inverse_mass
        motion.linear, motion.angular = motion.linear + change * h, motion.angular + change


@helper
def solve_bending(state: State, soft: Soft, time: float, h: float) -> None:
    bending_rows, first, last = state.bending_rows, soft.particles.first, soft.particles.last
    a, b, previous, second = zero(), _shift(state, first, time), zero(), zero()
    for index in range(first, last):
        kink, c = bending_rows[index], _shift(state, min(index + 1, last - 1), time)
        curve = kink.offset + (a - b) * kink.before + (c - b) * kink.after
        kink.impulse = curve - second * kink.far - previous * kink.near
        a, b, previous, second = b, c, kink.impulse, previous
    # Back along the wire, each kink's moment is passed on as a shear in the segments on its two sides.
    following, passed, shear = zero(), zero(), zero()
    for index in range(last - 2, first - 1, -1):
        kink, ahead = bending_rows[index], bending_rows[index + 1]
        moment = kink.impulse * kink.firmness - passed - following * ahead.near
        own = moment * kink.after - following * ahead.before
        _push(state, index + 1, shear - own, time, h)
        following, passed, shear = moment, following * ahead.far, own
    _push(state, first, shear, time, h)

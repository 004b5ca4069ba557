"""Solves pinches: along the normal as contacts between their two bodies, and across it as friction on the soft.

The normal impulses are solved before the small steps, which need their load, and again beside the rigid contacts. A
motor's force builds up over many substeps, so the pinches of jointed bodies are warm started. Pinches come and go, and
what they hand on is therefore kept in their particles.
"""

import math
from typing import Final

from physics.algebra import clamp_length, longest_axis, unit, zero
from physics.jit.kernels import helper, inline, kernel
from physics.jit.values import Vec3, cross, dot, length
from physics.soft.coupling import (
    DEPENETRATION_SPEED,
    PLAY,
    apply_contact_impulse,
    apply_particle_impulse,
    apply_proxy_impulse,
    contact_shift,
    contact_velocity,
    in_group,
    inverse_mass_along,
    is_jointed,
    is_pinchable,
    refresh_proxies,
    request_substeps,
    shift_at,
    store_proxy_velocities,
    velocity_at,
)
from physics.soft.layout import Pinch, PinchSide, Soft, SoftContact
from physics.state import FAR, NONE, State

PUSH_SHARE: Final = 0.2  # Of a penetration, undone in each substep.
TOUCHING: Final = 0.1  # Of the soft's radius: pinches whose gaps differ by less share their load.
# A few pinches get as many passes as they need. Many of them say the same thing, and need few.
LEAST_PASSES: Final = 4
PASS_BUDGET: Final = 256  # Passes × pinches.
SETTLED: Final = 1e-5  # m/s


@inline
def _side_velocity(state: State, side: PinchSide) -> Vec3:
    return velocity_at(state.proxies[side.proxy], side.arm)


@inline
def _side_shift(state: State, side: PinchSide, time: float) -> Vec3:
    return shift_at(state.proxies[side.proxy], side.arm, time)


@inline
def _gap_at(state: State, pinch: Pinch, time: float) -> float:
    return pinch.gap + dot(_side_shift(state, pinch.a, time) - _side_shift(state, pinch.b, time), pinch.normal)


@inline
def _across(pinch: Pinch, vector: Vec3) -> Vec3:
    return vector - pinch.normal * dot(vector, pinch.normal)


@inline
def _push_apart(state: State, pinch: Pinch, impulse: Vec3) -> None:
    apply_proxy_impulse(state.proxies[pinch.a.proxy], pinch.a.arm, impulse, 0.0)
    apply_proxy_impulse(state.proxies[pinch.b.proxy], pinch.b.arm, -impulse, 0.0)


@helper
def _measure_side(state: State, side: PinchSide, normal: Vec3) -> None:
    """Set a side's inverse mass to the greater eigenvalue of its matrix in the plane of the surface."""
    proxy, u = state.proxies[side.proxy], unit(cross(normal, longest_axis(-abs(normal) + 2.0)))
    if proxy.is_dynamic:
        v = cross(normal, u)
        along_u, along_v = inverse_mass_along(proxy, side.arm, u), inverse_mass_along(proxy, side.arm, v)
        mean = (along_u + along_v) / 2
        between = inverse_mass_along(proxy, side.arm, u + v) / 2 - mean
        side.inverse_mass = mean + math.sqrt((along_u - mean) ** 2 + between**2)


@helper
def prepare_pinch_friction(state: State, first: int, last: int) -> None:
    """Find the inverse masses that the friction of some pinches acts on, as their proxies are now."""
    for index in range(first, last):
        pinch = state.pinches[index]
        _measure_side(state, pinch.a, pinch.normal)
        _measure_side(state, pinch.b, pinch.normal)


@helper
def _solve_body_friction(state: State, pinch: Pinch) -> float:
    """Brake a pinch's bodies against each other, as if the soft were a part of one. Return the change of speed."""
    slip = _across(pinch, _side_velocity(state, pinch.a) - _side_velocity(state, pinch.b))
    inverse_mass, old = pinch.a.inverse_mass + pinch.b.inverse_mass + 1e-20, pinch.friction_impulse
    new = clamp_length(old - slip / inverse_mass, min(pinch.a.friction, pinch.b.friction) * pinch.impulse)
    _push_apart(state, pinch, new - old)
    pinch.friction_impulse = new
    return length(new - old) * inverse_mass


@inline
def closing_speed(state: State, pinch: Pinch, push_share: float) -> float:
    """Return how much faster a pinch's bodies close than they may, if this share of a penetration is to be undone."""
    # Bodies that have only just met keep their speed until the next substep, where it is solved as an impact.
    allowed = max(_gap_at(state, pinch, 0.0), pinch.gap if pinch.gap > 0 else -FAR) / state.substep
    allowed = allowed if allowed > 0 else max(allowed * push_share, -DEPENETRATION_SPEED)
    return dot(_side_velocity(state, pinch.b) - _side_velocity(state, pinch.a), pinch.normal) - allowed


@helper
def solve_pinch_normals(state: State, push_share: float, has_friction: bool) -> None:
    """Solve the normal impulses of all pinches, on the proxies.

    They are taken in strides of the golden section: neighbours are so alike that in order they would converge slowly.
    """
    count, index = state.pinches.count, 0
    stride = int(0.618 * count) + 1
    while math.gcd(stride, count) > 1:
        stride += 1
    for _ in range(LEAST_PASSES + PASS_BUDGET // count):
        change = 0.0
        for _ in range(count):
            pinch, index = state.pinches[index], (index + stride) % count
            added = max(pinch.mass * closing_speed(state, pinch, push_share), -pinch.impulse)
            if added != 0:
                _push_apart(state, pinch, pinch.normal * added)
                pinch.impulse, change = pinch.impulse + added, max(change, abs(added) / (pinch.mass + 1e-30))
            if has_friction:
                change = max(change, _solve_body_friction(state, pinch))
        if change < SETTLED:
            break


@helper
def _refresh(state: State, first: int, last: int, elapsed: float) -> None:
    for index in range(first, last):
        if is_pinchable(state, state.softs[index]):
            refresh_proxies(state, state.softs[index], elapsed)


@helper
def store_pinch_velocities(state: State, first: int, last: int) -> None:
    """Give the bodies that may pinch these softs the velocities of their proxies."""
    for index in range(first, last):
        if is_pinchable(state, state.softs[index]):
            store_proxy_velocities(state, state.softs[index])


@helper
def _share_loads(state: State, soft: Soft) -> None:
    """Spread each patch's load evenly over those of its pinches that touch.

    The solver leaves it on whichever it met first, and friction there alone would stretch the soft.
    """
    h = state.substep
    for index in range(soft.pinches.first, soft.pinches.last):
        pinch = state.pinches[index]
        patch, contact = state.pinch_patches[pinch.patch], state.soft_contacts[pinch.contact]
        patch.least_gap = min(patch.least_gap, max(_gap_at(state, pinch, h), 0.0))
        patch.impulse += pinch.impulse
        for number in range(contact.count):
            particle = state.particles[contact.particles[number]]
            patch.inherited, particle.pinch_load = patch.inherited + particle.pinch_load * h, 0.0
    for index in range(soft.pinches.first, soft.pinches.last):
        pinch = state.pinches[index]
        patch = state.pinch_patches[pinch.patch]
        if _gap_at(state, pinch, h) < patch.least_gap + TOUCHING * soft.radius:
            pinch.share, patch.count = 1.0, patch.count + 1
    for index in range(soft.pinches.first, soft.pinches.last):
        pinch = state.pinches[index]
        patch = state.pinch_patches[pinch.patch]
        pinch.share /= max(patch.count, 1)
        total = max(patch.impulse, patch.inherited) if patch.is_jointed else patch.impulse + patch.inherited
        pinch.load = pinch.share * total / h if patch.least_gap < soft.radius else 0.0
        for side in (pinch.a, pinch.b):
            state.proxies[side.proxy].pinches |= pinch.load > 0
            state.proxies[side.proxy].touched |= pinch.load > 0


@helper
def _yield_to_pinch(state: State, soft: Soft, pinch: Pinch) -> None:
    """Change the soft's own contact at a pinch, so that its two sides do not fight over the particles.

    A cloth on the ground is flat. Its particles must not be wedges that throw a dish up as they slide under it.
    """
    contact = state.soft_contacts[pinch.contact]
    if pinch.lies_flat:
        contact.normal, contact.arm = -pinch.normal, pinch.a.arm
        contact.separation -= min(contact.allowance, 0.0)
    contact.separation += max(PLAY * soft.radius - pinch.gap - max(contact.allowance, 0.0), 0.0)
    contact.push_speed = min(contact.push_speed, max(-contact.separation, 0.0) / state.substep)


@helper
def _request_substeps_for_rocking(state: State, soft: Soft, pinch: Pinch) -> None:
    """Ask for substeps in which a pinched element rocks little about its contact, or the rest of it would sink in."""
    contact = state.soft_contacts[pinch.contact]
    for number in range(contact.count if pinch.load > 0 and contact.count > 1 else 0):
        velocity = state.particles[contact.particles[number]].velocity - _side_velocity(state, pinch.b)
        request_substeps(soft, abs(dot(velocity, pinch.normal)) / soft.radius)


@kernel
def prepare_pinches(state: State, first: int, last: int) -> None:
    """Stop each pinch's bodies from closing on the soft, and find the load that its friction goes by."""
    if state.pinches.count > 0:
        solve_pinch_normals(state, 0.0, False)
    for index in range(first, last):
        soft = state.softs[index]
        _share_loads(state, soft)
        for place in range(soft.pinches.first, soft.pinches.last):
            _request_substeps_for_rocking(state, soft, state.pinches[place])
            _yield_to_pinch(state, soft, state.pinches[place])
        if soft.was_pinched and in_group(state, soft):
            for place in range(soft.particles.first, soft.particles.last):
                state.particles[place].pinch_load = 0.0
            soft.was_pinched = False


@helper
def _join_layers(state: State, pinch: Pinch, contact: SoftContact, h: float) -> float:
    """Brake the two outer layers of a pinch against each other, and return the first one's share of their mass."""
    base_inverse_mass = state.solver_particles[pinch.base].inverse_mass
    slip = _across(pinch, contact_velocity(state, contact) - state.motions[pinch.base].angular)
    impulse = clamp_length(slip / (contact.inverse_mass + base_inverse_mass), pinch.layer_friction * pinch.load * h)
    apply_particle_impulse(state, pinch.base, impulse, h)
    apply_contact_impulse(state, contact, -impulse, h)
    return base_inverse_mass / (contact.inverse_mass + base_inverse_mass)


@helper
def solve_pinch_friction(state: State, soft: Soft, time: float, h: float) -> None:
    """Solve the friction on both sides of each pinch at once, for a small step.

    One side at a time, the bodies would hold each other no harder than the particles' own inertia lets them.
    """
    for index in range(soft.pinches.first, soft.pinches.last):
        pinch = state.pinches[index]
        if pinch.load == 0:
            continue
        contact, a, b = state.soft_contacts[pinch.contact], pinch.a, pinch.b
        # Layers count as one, between the two bodies.
        share = 1.0 if pinch.base == NONE else _join_layers(state, pinch, contact, h)
        shift, own = contact_shift(state, contact) * share, contact.inverse_mass * share
        if pinch.base != NONE:
            shift += state.motions[pinch.base].linear * (1 - share)
        slip_a = _across(pinch, shift - _side_shift(state, a, time) - a.slide) / h
        slip_b = _across(pinch, shift - _side_shift(state, b, time) - b.slide) / h
        most_a, most_b = a.friction * pinch.load * h, b.friction * pinch.load * h
        determinant = own * (a.inverse_mass + b.inverse_mass) + a.inverse_mass * b.inverse_mass + 1e-20
        from_a, from_b = ((slip_b - slip_a) * own - slip_a * b.inverse_mass) / determinant, zero()
        for _ in range(2):
            from_b = clamp_length(-(slip_b + clamp_length(from_a, most_a) * own) / (own + b.inverse_mass), most_b)
            from_a = -(slip_a + from_b * own) / (own + a.inverse_mass)
        a.stuck, b.stuck = length(from_a) <= most_a, length(from_b) < 0.999 * most_b
        from_a = clamp_length(from_a, most_a)
        for side, slip, impulse in ((a, slip_a, from_a), (b, slip_b, from_b)):
            apply_proxy_impulse(state.proxies[side.proxy], side.arm, -impulse, time - h)
            if not side.stuck:
                side.slide += (slip + (from_a + from_b) * own + impulse * side.inverse_mass) * h
        apply_contact_impulse(state, contact, (from_a + from_b) * share, h)
        if pinch.base != NONE:
            apply_particle_impulse(state, pinch.base, (from_a + from_b) * (1 - share), h)


@helper
def note_pinch_travel(state: State, soft: Soft) -> None:
    """Note how far each side of a soft's pinches has moved in the small steps."""
    for index in range(soft.pinches.first, soft.pinches.last):
        pinch = state.pinches[index]
        for side in (pinch.a, pinch.b):
            side.travel = _side_shift(state, side, state.substep)


@helper
def warm_start_pinches(state: State, soft: Soft) -> None:
    """Bring a soft's pinches between jointed bodies up to their load of the last substep."""
    for index in range(soft.pinches.first, soft.pinches.last):
        pinch = state.pinches[index]
        patch = state.pinch_patches[pinch.patch]
        if patch.is_jointed and pinch.load > 0:
            added = pinch.share * max(patch.inherited - patch.impulse, 0.0)
            _push_apart(state, pinch, pinch.normal * added)
            pinch.impulse += added


@kernel
def solve_pinches(state: State, first: int, last: int) -> None:
    """Solve the pinches for what the joints have done, and push their bodies out of the soft."""
    if state.pinches.count > 0:
        _refresh(state, first, last, 0.0)
        solve_pinch_normals(state, PUSH_SHARE, False)
        store_pinch_velocities(state, first, last)


@helper
def _carry_stuck_particles(state: State, pinch: Pinch) -> None:
    """Move a pinch's particles to where the jointed bodies that hold them have truly gone.

    The small steps saw those bodies fall and give way, as if they were free, and the soft would creep out by as much.
    """
    error, count, contact = zero(), 0, state.soft_contacts[pinch.contact]
    for side in (pinch.a, pinch.b):
        if side.stuck and not is_jointed(state, side.proxy):
            return
        if side.stuck:
            error, count = error + _side_shift(state, side, 0.0) - side.travel, count + 1
    for number in range(contact.count if count > 0 else 0):
        index = contact.particles[number]
        if not state.pinch_particles[index].carried and state.solver_particles[index].pin == NONE:
            state.pinch_particles[index].carried = True
            state.particles[index].position += _across(pinch, error) / count


@helper
def _hand_on_loads(state: State) -> None:
    """Leave in the particles the load of a jointed patch, or that of any other which friction has not yet had."""
    for index in range(state.pinch_patches.count):
        patch = state.pinch_patches[index]
        patch.impulse = 0.0 if patch.is_jointed else -patch.impulse
    for index in range(state.pinches.count):
        state.pinch_patches[state.pinches[index].patch].impulse += state.pinches[index].impulse
    for index in range(state.pinches.count):
        pinch = state.pinches[index]
        contact = state.soft_contacts[pinch.contact]
        load = pinch.share * max(state.pinch_patches[pinch.patch].impulse, 0.0) / state.substep
        for number in range(contact.count):
            state.particles[contact.particles[number]].pinch_load += load * contact.weights[number]


@kernel
def relax_pinches(state: State, first: int, last: int) -> None:
    """Solve the pinches again after the bodies have moved, so that pushing out adds no energy."""
    if state.pinches.count == 0:
        return
    _refresh(state, first, last, state.substep)
    solve_pinch_normals(state, 0.0, False)
    store_pinch_velocities(state, first, last)
    _hand_on_loads(state)
    for index in range(state.pinches.count):
        _carry_stuck_particles(state, state.pinches[index])
    for index in range(first, last):
        state.softs[index].was_pinched |= state.softs[index].pinches.last > state.softs[index].pinches.first

"""The contact solver: soft step (Catto, Solver2D), warm started, eight manifolds at a time and without branches.

Each substep pushes overlaps apart with a soft spring, moves the bodies, then relaxes: it solves again without the
spring, so that pushing out adds no energy. Normals and arms stay fixed for the step; gaps follow the bodies' shifts.
"""

from typing import Final

from physics.algebra import Symmetric, inverse, times
from physics.dynamics.responses import Motion, capped, next_grip, opening, pressed, pushed, read, rubbed, slip, write
from physics.jit.gathering import gather
from physics.jit.kernels import inline, kernel
from physics.jit.values import Lanes, cross, dot, if_positive, larger, root, vec3, wide
from physics.state import State

PUSH_OUT_SPEED: Final = 3.0  # m/s
# Added to the friction matrix, over its trace: a ball's twist or a locked axis would make it singular.
REGULARITY: Final = 2e-3


@inline
def _safe_mass(response: Symmetric[Lanes]) -> Lanes:
    """One over a bound on the largest eigenvalue: an impulse of this times a velocity never overshoots."""
    trace = response.diagonal.x + response.diagonal.y + response.diagonal.z
    scale = if_positive(trace - 1e-30, 1 / trace, 0.0)
    diagonal, off = response.diagonal * scale, response.off * scale
    return scale / larger(root(dot(diagonal, diagonal) + 2 * dot(off, off)), 0.5)


@kernel
def weigh(state: State, first: int, last: int) -> None:
    """Effective masses. They are refreshed for tumbling bodies: with stale inertia, a thin rod would gain energy."""
    for place in range(first, last):
        bundle = state.bundles[place]
        if bundle.weighed and not bundle.tumbles:
            continue
        of_a, of_b = gather(state.inverse_inertias, bundle.a), gather(state.inverse_inertias, bundle.b)
        a, b = Symmetric(of_a[0], of_a[1]), Symmetric(of_b[0], of_b[1])
        bundle.inverse_inertia_a, bundle.inverse_inertia_b, bundle.weighed = a, b, True
        linear = dot((bundle.inverse_mass_a + bundle.inverse_mass_b) * bundle.normal, bundle.normal)
        for number in range(bundle.point_count):
            point = bundle.points[number]
            response = (
                linear + dot(times(a, point.lever_a), point.lever_a) + dot(times(b, point.lever_b), point.lever_b)
            )
            point.mass = if_positive(response - 1e-30, 1 / response, 0.0)
        none, one = wide(0.0), wide(1.0)
        still = vec3(none, none, none)
        rest = Motion(still, still, still, still)
        x = slip(bundle, rubbed(bundle, rest, vec3(one, none, none)))
        y = slip(bundle, rubbed(bundle, rest, vec3(none, one, none)))
        z = slip(bundle, rubbed(bundle, rest, vec3(none, none, one)))
        response_to_grip = Symmetric(vec3(x.x, y.y, z.z) + REGULARITY * (x.x + y.y + z.z), vec3(y.z, z.x, x.y))
        bundle.grip_mass, bundle.slide_mass = inverse(response_to_grip), _safe_mass(response_to_grip)
        if bundle.rolls:
            bundle.brake_mass = _safe_mass(Symmetric(a.diagonal + b.diagonal, a.off + b.off))


@kernel
def warm_start(state: State, first: int, last: int) -> None:
    for place in range(first, last):
        bundle = state.bundles[place]
        along = bundle.normal * dot(bundle.grip, bundle.normal)
        impulse, couple = bundle.grip - along, along * bundle.patch + bundle.brake
        moment_a, moment_b = cross(bundle.center_a, impulse) + couple, cross(bundle.center_b, impulse) + couple
        for number in range(bundle.point_count):
            point = bundle.points[number]
            impulse += bundle.normal * point.impulse
            moment_a += point.lever_a * point.impulse
            moment_b += point.lever_b * point.impulse
        write(state.velocities, bundle, pushed(bundle, read(state.velocities, bundle), impulse, moment_a, moment_b))


@kernel
def push(state: State, first: int, last: int) -> None:
    rate = 1 / state.substep
    for place in range(first, last):
        bundle = state.bundles[place]
        motion, shifts = read(state.velocities, bundle), read(state.shifts, bundle)
        for number in range(bundle.point_count):
            point = bundle.points[number]
            gap, old = point.gap + opening(bundle, shifts, point), point.impulse
            bias = if_positive(gap, gap * rate, larger(gap * bundle.bias_rate, -PUSH_OUT_SPEED))
            scale = if_positive(gap, wide(1.0), bundle.mass_scale)
            new = larger(scale * (old - point.mass * (opening(bundle, motion, point) + bias)), 0.0)
            point.impulse = new
            bundle.pressed += new
            motion = pressed(bundle, motion, point, new - old)
        write(state.velocities, bundle, motion)


@kernel
def relax(state: State, first: int, last: int) -> None:
    rate = 1 / state.substep
    for place in range(first, last):
        bundle = state.bundles[place]
        motion, shifts, pressure = read(state.velocities, bundle), read(state.shifts, bundle), wide(0.0)
        for number in range(bundle.point_count):
            point = bundle.points[number]
            gap, old = point.gap + opening(bundle, shifts, point), point.impulse
            new = larger(old - point.mass * (opening(bundle, motion, point) + larger(gap, 0.0) * rate), 0.0)
            # Braking for a gap that is still open would eat the speed that a bounce needs.
            new = if_positive(gap, if_positive(old, new, 0.0), new)
            point.impulse = new
            point.total += new
            pressure += new
            motion = pressed(bundle, motion, point, new - old)
        bundle.pressed += pressure
        if bundle.rolls:
            brake = capped(
                bundle.brake - (motion.angular_b - motion.angular_a) * bundle.brake_mass, bundle.rolling * pressure
            )
            change = brake - bundle.brake
            motion, bundle.brake = pushed(bundle, motion, change * 0.0, change, change), brake
        grip = next_grip(bundle, motion, bundle.grip, pressure)
        write(state.velocities, bundle, rubbed(bundle, motion, grip - bundle.grip))
        bundle.grip = grip

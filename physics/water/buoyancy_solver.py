"""Fluids within a substep. A light float is far stiffer than a step can follow, so everything here is implicit."""

from typing import Final

from physics.algebra import Symmetric, times, unit, zero
from physics.dynamics.drag import dragged, slowed
from physics.jit.kernels import helper, kernel
from physics.jit.store import resize
from physics.jit.values import cross, dot, if_positive, vec3
from physics.state import State
from physics.water.layout import BuoyancyConstraint

# Moving along the surface and turning on it make short waves too: this share of what bobbing loses.
SURGE_DAMPING: Final = 0.1
SURGE_FROUDE: Final = 0.12  # That fades above this Froude number, where form drag and the wake take over.


@helper
def _prepare(state: State, index: int, buoy: BuoyancyConstraint) -> None:
    """The step's lift is that of its start. The `gain` adds how it has changed since, in heave and turns about X and Z.

    The impulse p = −h·K·(shift + (h + τ)·u') is solved together with the new velocity u' = u + W·p.
    """
    h, solver_body = state.substep, state.solver_bodies[index]
    body, immersion = state.bodies[solver_body.body], state.immersions[solver_body.body]
    inertia = Symmetric(state.inverse_inertias[index].linear, state.inverse_inertias[index].angular)
    stiffness, lag = immersion.stiffness, h + immersion.damping_time
    first = vec3(1.0, 0.0, 0.0) + times(stiffness, vec3(body.inverse_mass.y, 0.0, 0.0)) * (h * lag)
    second = vec3(0.0, 1.0, 0.0) + times(stiffness, vec3(0.0, inertia.diagonal.x, inertia.off.y)) * (h * lag)
    third = vec3(0.0, 0.0, 1.0) + times(stiffness, vec3(0.0, inertia.off.y, inertia.diagonal.z)) * (h * lag)
    scale = -h / dot(first, cross(second, third))
    x, y, z = (
        times(stiffness, cross(second, third)),
        times(stiffness, cross(third, first)),
        times(stiffness, cross(first, second)),
    )
    buoy.gain = Symmetric(vec3(x.x, y.y, z.z) * scale, vec3(y.z, z.x, x.y) * scale)
    buoy.inertia, buoy.inverse_mass, buoy.lag, buoy.spin = inertia, body.inverse_mass, lag, body.spin

    damping = vec3(stiffness.diagonal.x, stiffness.diagonal.y + stiffness.diagonal.z, stiffness.diagonal.x)
    drift = body.velocity - immersion.flow
    haste = (drift.x**2 + drift.z**2) / (SURGE_FROUDE**2 * abs(state.settings.gravity.y) * body.reach + 1e-30)
    damping *= h * SURGE_DAMPING * immersion.damping_time / (1 + haste * haste)
    buoy.surge = damping / (damping * vec3(body.inverse_mass.x, inertia.diagonal.y, body.inverse_mass.z) + 1.0)
    axis = unit(body.spin if dot(body.spin, body.spin) > 0 else body.angular_acceleration)
    spin_ease = h * dot(times(inertia, axis), axis)
    buoy.ease, buoy.spin_keep = h / body.mass, 1 / (1 + spin_ease * immersion.angular_linear)
    buoy.spin_ease = spin_ease * buoy.spin_keep
    rate = h * immersion.form_rate
    inertial = max(rate, 1.0) if solver_body.jointed else 1 + rate
    buoy.form_kick, buoy.form_share = times(inertia, immersion.form_torque) * (h / inertial), rate / inertial


@kernel
def solve_buoyancy(state: State, first: int, last: int) -> None:
    resize(state.buoyancy_constraints, state.solver_bodies.count)
    elapsed = state.settings.timestep - state.substeps_left * state.substep
    for index in range(first, last if elapsed < state.substep / 2 else first):
        if state.solver_bodies[index].in_fluid:
            _prepare(state, index, state.buoyancy_constraints[index])
    for index in range(first, last):
        solver_body, velocity, shift, buoy = (
            state.solver_bodies[index],
            state.velocities[index],
            state.shifts[index],
            state.buoyancy_constraints[index],
        )
        if not solver_body.in_fluid:
            continue
        immersion, before, spin = state.immersions[solver_body.body], velocity.linear, velocity.angular
        rate = immersion.surface_rate
        ahead = vec3(shift.linear.y + immersion.gap, shift.angular.x, shift.angular.z) - rate * elapsed
        bob = times(buoy.gain, ahead + (vec3(before.y, spin.x, spin.z) - rate) * buoy.lag)
        if immersion.gap > 0 and (ahead.x + (before.y - rate.x) * state.substep > 0 or bob.x < 0):
            bob = zero()
        surge = vec3(immersion.flow.x - before.x, -spin.y, immersion.flow.z - before.z) * buoy.surge
        linear = before + vec3(surge.x, bob.x, surge.z) * buoy.inverse_mass
        spin += times(buoy.inertia, vec3(bob.y, surge.y, bob.z))
        linear = if_positive(buoy.inverse_mass, dragged(immersion, linear, buoy.ease, solver_body.jointed), 0.0)
        spin += buoy.form_kick - (spin - buoy.spin) * buoy.form_share
        velocity.linear = linear
        velocity.angular = spin * buoy.spin_keep
        if immersion.angular_quadratic > 0:
            velocity.angular = slowed(velocity.angular, buoy.spin_ease * immersion.angular_quadratic)
        solver_body.gained += linear - before

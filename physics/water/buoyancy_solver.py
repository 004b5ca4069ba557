"""Buoyancy and drag within a substep. A light float is far stiffer than a step can follow, so all here is implicit."""

from typing import Final

from physics.algebra import Symmetric, times, unit, zero
from physics.dynamics.drag import apply_fluid_drag, apply_quadratic_drag
from physics.jit.kernels import helper, kernel
from physics.jit.store import resize
from physics.jit.values import cross, dot, if_positive, vec3
from physics.state import State
from physics.water.layout import BuoyancyConstraint

# Moving along the surface and turning on it make short waves too: this share of what bobbing loses.
SURGE_DAMPING: Final = 0.1
SURGE_FROUDE: Final = 0.12  # That fades above this Froude number, where form drag and the wake take over.


@helper
def _prepare_constraint(state: State, index: int, constraint: BuoyancyConstraint) -> None:
    """Turn a body's immersion into the coefficients that each substep applies.

    The step's buoyancy is that of its start. The `gain` adds how it has changed since, in heave and turns about X and
    Z. The impulse p = −h·K·(shift + (h + τ)·u') is solved together with the new velocity u' = u + W·p.
    """
    h, solver_body = state.substep, state.solver_bodies[index]
    body, immersion = state.bodies[solver_body.body], state.immersions[solver_body.body]
    inertia = Symmetric(state.inverse_inertias[index].linear, state.inverse_inertias[index].angular)
    stiffness, lag = immersion.stiffness, h + immersion.damping_time
    first = vec3(1.0, 0.0, 0.0) + times(stiffness, vec3(body.inverse_mass.y, 0.0, 0.0)) * (h * lag)
    second = vec3(0.0, 1.0, 0.0) + times(stiffness, vec3(0.0, inertia.diagonal.x, inertia.off.y)) * (h * lag)
    third = vec3(0.0, 0.0, 1.0) + times(stiffness, vec3(0.0, inertia.off.y, inertia.diagonal.z)) * (h * lag)
    scale = -h / dot(first, cross(second, third))
    x = times(stiffness, cross(second, third))
    y = times(stiffness, cross(third, first))
    z = times(stiffness, cross(first, second))
    constraint.gain = Symmetric(vec3(x.x, y.y, z.z) * scale, vec3(y.z, z.x, x.y) * scale)
    constraint.inertia = inertia
    constraint.inverse_mass = body.inverse_mass
    constraint.lag = lag
    constraint.spin = body.spin

    damping = vec3(stiffness.diagonal.x, stiffness.diagonal.y + stiffness.diagonal.z, stiffness.diagonal.x)
    drift = body.velocity - immersion.flow
    froude_ratio = (drift.x**2 + drift.z**2) / (SURGE_FROUDE**2 * abs(state.settings.gravity.y) * body.reach + 1e-30)
    damping *= h * SURGE_DAMPING * immersion.damping_time / (1 + froude_ratio * froude_ratio)
    constraint.surge = damping / (damping * vec3(body.inverse_mass.x, inertia.diagonal.y, body.inverse_mass.z) + 1.0)
    axis = unit(body.spin if dot(body.spin, body.spin) > 0 else body.angular_acceleration)
    h_per_moment = h * dot(times(inertia, axis), axis)
    constraint.h_per_mass, constraint.angular_damping = h / body.mass, 1 / (1 + h_per_moment * immersion.angular_linear)
    constraint.h_per_moment = h_per_moment * constraint.angular_damping
    rate = h * immersion.form_rate
    inertial = max(rate, 1.0) if solver_body.jointed else 1 + rate
    constraint.form_delta = times(inertia, immersion.form_torque) * (h / inertial)
    constraint.form_share = rate / inertial


@kernel
def solve_buoyancy(state: State, first: int, last: int) -> None:
    """Apply one substep of hydrostatic stiffness, wave damping and drag to each solver body in a fluid."""
    resize(state.buoyancy_constraints, state.solver_bodies.count)
    elapsed = state.settings.timestep - state.substeps_left * state.substep
    for index in range(first, last if elapsed < state.substep / 2 else first):
        if state.solver_bodies[index].in_fluid:
            _prepare_constraint(state, index, state.buoyancy_constraints[index])
    for index in range(first, last):
        solver_body = state.solver_bodies[index]
        velocity = state.velocities[index]
        shift = state.shifts[index]
        constraint = state.buoyancy_constraints[index]
        if not solver_body.in_fluid:
            continue
        immersion, before, spin = state.immersions[solver_body.body], velocity.linear, velocity.angular
        rate = immersion.surface_rate
        ahead = vec3(shift.linear.y + immersion.gap, shift.angular.x, shift.angular.z) - rate * elapsed
        bob = times(constraint.gain, ahead + (vec3(before.y, spin.x, spin.z) - rate) * constraint.lag)
        if immersion.gap > 0 and (ahead.x + (before.y - rate.x) * state.substep > 0 or bob.x < 0):
            bob = zero()
        surge = vec3(immersion.flow.x - before.x, -spin.y, immersion.flow.z - before.z) * constraint.surge
        linear = before + vec3(surge.x, bob.x, surge.z) * constraint.inverse_mass
        spin += times(constraint.inertia, vec3(bob.y, surge.y, bob.z))
        linear = if_positive(
            constraint.inverse_mass,
            apply_fluid_drag(immersion, linear, constraint.h_per_mass, solver_body.jointed),
            0.0,
        )
        spin += constraint.form_delta - (spin - constraint.spin) * constraint.form_share
        velocity.linear = linear
        velocity.angular = spin * constraint.angular_damping
        if immersion.angular_quadratic > 0:
            velocity.angular = apply_quadratic_drag(
                velocity.angular, constraint.h_per_moment * immersion.angular_quadratic
            )
        solver_body.gained += linear - before

"""How a float's buoyancy changes within a step: a spring on its heave and its turns about X and Z."""

from physics.algebra import Symmetric, times
from physics.jit.gather_scatter import SpatialVector
from physics.jit.kernels import helper, inline, kernel
from physics.jit.store import resize
from physics.jit.values import Vec3, cross, dot, vec3
from physics.state import State


@inline
def _heave_and_tilts(motion: SpatialVector) -> Vec3:
    return vec3(motion.linear.y, motion.angular.x, motion.angular.z)


@inline
def _emergence(state: State, index: int, rate: Vec3) -> Vec3:
    """Return how far a solver body has moved so far in the step, against a surface that moves at `rate`."""
    elapsed = state.settings.timestep - state.substeps_left * state.substep
    return _heave_and_tilts(state.shifts[index]) - rate * elapsed


@helper
def prepare_waterline(state: State, index: int) -> None:
    """Work out the gain of a solver body's spring, about where it now is.

    The impulse p = −h·K·(shift + lag·u') is solved together with the new velocity u' = u + W·p.
    """
    h, constraint = state.substep, state.buoyancy_constraints[index]
    immersion, inertia = state.immersions[state.solver_bodies[index].body], state.inverse_inertias[index]
    stiffness, heave = immersion.stiffness, immersion.inverse_mass.diagonal.y
    constraint.is_sprung = dot(stiffness.diagonal, stiffness.diagonal) > 0
    if not constraint.is_sprung:
        return
    # A spring that is too stiff for the substep needs a lag of that substep. A soft one would be damped by it.
    quickness = h * h * dot(stiffness.diagonal, vec3(heave, inertia.linear.x, inertia.linear.z))
    lag = max(immersion.damping_time, h * quickness / (1 + quickness))
    first = vec3(1.0, 0.0, 0.0) + times(stiffness, vec3(heave, 0.0, 0.0)) * (h * lag)
    second = vec3(0.0, 1.0, 0.0) + times(stiffness, vec3(0.0, inertia.linear.x, inertia.angular.y)) * (h * lag)
    third = vec3(0.0, 0.0, 1.0) + times(stiffness, vec3(0.0, inertia.angular.y, inertia.linear.z)) * (h * lag)
    scale = -h / dot(first, cross(second, third))
    x = times(stiffness, cross(second, third))
    y = times(stiffness, cross(third, first))
    z = times(stiffness, cross(first, second))
    constraint.gain = Symmetric(vec3(x.x, y.y, z.z) * scale, vec3(y.z, z.x, x.y) * scale)
    constraint.lag, constraint.rate, constraint.is_landing = lag, immersion.surface_rate, immersion.gap > 0
    constraint.origin = _emergence(state, index, constraint.rate) - vec3(immersion.gap, 0.0, 0.0)
    constraint.response = vec3(immersion.inverse_mass.off.z, heave, immersion.inverse_mass.off.x)


@kernel
def solve_buoyancy(state: State, first: int, last: int) -> None:
    """Apply one substep of hydrostatic stiffness and wave damping to each solver body in a fluid."""
    resize(state.buoyancy_constraints, state.solver_bodies.count)
    is_first = state.substeps_left == state.groups[state.groups_left].substeps
    for index in range(first, last if is_first else first):
        state.buoyancy_constraints[index].is_sprung = False
        if state.solver_bodies[index].in_fluid:
            prepare_waterline(state, index)
    for index in range(first, last):
        constraint, velocity, inertia = (
            state.buoyancy_constraints[index],
            state.velocities[index],
            state.inverse_inertias[index],
        )
        if not constraint.is_sprung:
            continue
        ahead = _emergence(state, index, constraint.rate) - constraint.origin
        moving = _heave_and_tilts(velocity) - constraint.rate
        bob = times(constraint.gain, ahead + moving * constraint.lag)
        if constraint.is_landing and (ahead.x + moving.x * state.substep > 0 or bob.x < 0):
            continue
        velocity.linear += constraint.response * bob.x
        velocity.angular += times(Symmetric(inertia.linear, inertia.angular), vec3(bob.y, 0.0, bob.z))
        state.substep_motions[index].gained.linear += constraint.response * bob.x

"""Turns a body's immersion into its mass and its acceleration, for the time until that is next worked out.

The fluid that a body carries along is part of its mass, for contacts and joints too, so a balloon is as stable as a
stone. So is its drag's rate times that time, which makes the drag implicit: it cannot overshoot, and it has its true
value on a body that something holds.
"""

import math
from typing import Final

from physics.algebra import Symmetric, inverse_of_free, times, to_local, to_world, trace, zero
from physics.dynamics.drag import DragRule, drag_rule_of, rule_drags
from physics.dynamics.inertia import inverse_inertia_about, principal_axes
from physics.fluids.layout import Immersion
from physics.jit.kernels import helper, inline
from physics.jit.values import Vec3, dot, if_positive, larger, largest, length, vec3
from physics.state import Body, State

# What may pass between two looks at the fluid: a share of a body's speed, radians of its swing into the flow, and a
# share of half its height through a surface.
SPEED_LOSS, SWING, PLUNGE = 0.2, 0.2, 0.15
MOST_FOR_DRAG, MOST_FOR_SWING = 8.0, 16.0
MOST_STEERING: Final = 100.0
# Drag that goes with the square of speed falls off at twice its rate. Where it outweighs inertia, it needs a margin.
STIFF_GAIN: Final = 1.5
SOFT: Final = 0.03  # Drag that takes a smaller share of the speed in that time needs none.


@inline
def _linear_lag(loss: Vec3, masses: Vec3) -> Vec3:
    """Return the mass that makes a linear drag decay exponentially, given its rate times the time."""
    return loss * (loss + masses * 3) / (loss + masses * 6)


@inline
def _coming_drag(immersion: Immersion, force: Vec3, mass: float, time: float) -> float:
    """Return the mass that stands for the drag which a light body, pushed hard from rest, has yet to meet.

    Without it the body would shoot far past its final speed.
    """
    reach = immersion.bluffness * time * time
    if dot(force, force) * reach * reach < 1e-5 * mass**4:
        return 0.0
    coming = reach * length(force)
    return math.sqrt(coming) * coming / (coming + mass * mass)


@helper
def wanted_refreshes(state: State, body: Body, immersion: Immersion) -> float:
    """Return how often in a step a body's immersion should be worked out."""
    h, moments = state.settings.timestep, body.own_moments + immersion.added_moments
    resistance = immersion.form_resistance.diagonal + immersion.viscous_resistance.diagonal
    slowing = largest(resistance / (immersion.added_mass.diagonal + body.mass))
    turning = largest(immersion.form_angular_resistance / moments) * largest(body.free_turns)
    # As a light body turns, the fluid that it carries swings its velocity round many times as fast.
    steering = dot(body.spin, body.spin) * min(trace(immersion.added_mass) / body.mass, MOST_STEERING)
    return max(
        min(max(slowing, turning) * (h / SPEED_LOSS), MOST_FOR_DRAG),
        min(math.sqrt(max(turning * immersion.pitch_rate, steering)) * (h / SWING), MOST_FOR_SWING),
        immersion.crossing * (1 / PLUNGE),
    )


@inline
def refresh_stride(immersion: Immersion, substeps: int) -> int:
    """Return the substeps from one look at the fluid to the next."""
    return max(int(substeps / math.ceil(max(immersion.refreshes, 1.0))), 1)


@inline
def _slam(state: State, body: Body, immersion: Immersion, spin: Vec3) -> tuple[Vec3, Vec3]:
    """Return the impulse and the angular impulse that it takes to set newly added mass moving (von Kármán, 1929).

    What a body no longer carries is left behind with its momentum, which is how a ball leaps out of the water. The
    `spin` and the angular impulse are about its principal axes.
    """
    if body.placed_at == state.steps and not body.in_fluid:
        return zero(), zero()
    now, before, velocity = immersion.added_mass, body.added_mass, body.velocity - immersion.carried_flow
    impulse = times(Symmetric(before.diagonal - now.diagonal, before.off - now.off), velocity)
    work, moment = -dot(impulse, velocity), -spin * larger(immersion.added_moments - body.added_moments, 0.0)
    if work <= 0:
        return zero(), moment
    # Mass may come one way and go another. No more is given than leaves the body the least energy.
    return impulse * min(work / (dot(times(immersion.inverse_mass, impulse), impulse) + 1e-300), 1.0), moment


@inline
def _undoing(rule: DragRule) -> float:
    """Return the acceleration per unit of velocity that undoes a drag rule, or less if that all but stops a body."""
    return rule.keep * (1 - rule.keep) / rule.gain if rule.gain > 0 else 0.0


@inline
def _implicit_inertia(body: Body, immersion: Immersion, force: Vec3, time: float) -> tuple[Symmetric[float], Vec3]:
    """Return a body's mass and moments with the fluid's, and with what makes its drag implicit over a time."""
    form, borne = immersion.form_resistance, immersion.borne_mass
    added = Symmetric(immersion.added_mass.diagonal + borne.diagonal, immersion.added_mass.off + borne.off)
    masses, moments = added.diagonal + body.mass, body.own_moments + immersion.added_moments + immersion.borne_moments
    form_time, viscous = time, immersion.viscous_resistance.diagonal * time
    turning, rubbing = immersion.form_angular_resistance * time, immersion.viscous_angular_resistance * time
    if largest(larger(form.diagonal * time + viscous - masses * SOFT, turning + rubbing - moments * SOFT)) < 0:
        viscous, rubbing = viscous * 0.5, rubbing * 0.5
    else:
        most = 3 * time * trace(form)
        form_time *= 1 + STIFF_GAIN * most / (most + trace(added) + 3 * body.mass)
        viscous, rubbing = _linear_lag(viscous, masses), _linear_lag(rubbing, moments)
        turning *= turning / (turning + moments) * STIFF_GAIN + 1
    floor = _coming_drag(immersion, force, masses.y, time)
    masses += form.diagonal * form_time + viscous + vec3(floor, floor + immersion.tuning_mass, floor)
    return Symmetric(masses, added.off + form.off * form_time), moments + turning + rubbing


@helper
def apply_immersion(state: State, body: Body, immersion: Immersion, force: Vec3, torque: Vec3, time: float) -> None:
    """Find a body's inverse mass, moments and accelerations for the coming `time`, under loads that lack drag."""
    drag, angular_drag = rule_drags(state, body, True)
    if drag + angular_drag > 0:
        # A game engine's rule slows all of its momentum, but should slow only its own. And one that all but stops a
        # body gives it a whole step's acceleration in each substep.
        linear, angular = drag_rule_of(state, body, drag), drag_rule_of(state, body, angular_drag)
        drag, angular_drag = _undoing(linear), _undoing(angular)
        time = max(time, linear.gain * (1 - linear.keep), angular.gain * (1 - angular.keep))
    mass, body.moments = _implicit_inertia(body, immersion, force, time)
    immersion.inverse_mass = inverse_of_free(mass, if_positive(body.inverse_mass, 1.0, 0.0))

    axes = principal_axes(body, body.orientation)
    spin = to_local(axes, body.spin)
    impulse, moment = _slam(state, body, immersion, spin)
    force += immersion.drag + immersion.wave_force + impulse * (1 / time)
    immersion.acceleration = times(immersion.inverse_mass, force - body.velocity * (drag * body.mass))
    immersion.acceleration += body.velocity * drag
    torque += to_world(axes, moment * (1 / time) + spin * (body.moments - body.own_moments) * angular_drag)
    immersion.inverse_inertia = inverse_inertia_about(axes, body.moments, body.free_turns)
    immersion.angular_acceleration = times(
        immersion.inverse_inertia, torque + immersion.drag_torque + immersion.wave_torque
    )


@inline
def carry_fluid(body: Body, immersion: Immersion) -> None:
    """Note the added mass that a body has now set moving."""
    body.added_mass, body.added_moments, body.in_fluid = immersion.added_mass, immersion.added_moments, True


@inline
def leave_fluid(body: Body) -> None:
    """Give a body that no fluid acts on its own inertia back."""
    body.moments, body.in_fluid, body.is_swift = body.own_moments, False, False
    body.added_mass, body.added_moments = Symmetric(zero(), zero()), zero()


@inline
def inverse_mass_of(state: State, solver_index: int, own: Vec3) -> Symmetric[float]:
    """Return a solver body's inverse mass: its `own`, unless it carries a fluid along."""
    solver_body = state.solver_bodies[solver_index]
    return state.immersions[solver_body.body].inverse_mass if solver_body.in_fluid else Symmetric(own, zero())

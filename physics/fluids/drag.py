"""Adds to a body's immersion the drag, lift and added mass of one fluid, be it a liquid, a wind or the air."""

import math
from typing import Final

from physics.algebra import (
    Axes,
    Quat,
    Symmetric,
    axes_of,
    diagonal_about,
    times,
    to_local,
    to_world,
    trace,
    turned,
    unit,
    zero,
)
from physics.dynamics.drag import EXPONENTIAL, drag_model_of
from physics.dynamics.inertia import scale_by_axes
from physics.fluids.layout import Immersion, Medium
from physics.fluids.panel_sums import BALL_DRAG, PanelSums, sum_panels
from physics.jit.blocks import total, totals
from physics.jit.kernels import helper, inline
from physics.jit.rows import scratch
from physics.jit.values import Lanes, Vec3, dot, length, vec3
from physics.state import FAR, Body, State

SLOWEST: Final = 1e-9  # m/s
SLIGHT: Final = 0.01  # Of a body's speed or spin, lost in a step.
SLOWEST_SHARE: Final = 1e-5  # Of the speed of its spin. A slower flow would be lost in rounding.


@inline
def prepare_medium(state: State, body: Body, orientation: Quat, flow: Vec3, medium: Medium) -> None:
    """Fill in a body's motion through a boundless fluid. One at rest is taken to be starting to fall."""
    least = SLOWEST + SLOWEST_SHARE * length(body.spin) * body.reach
    velocity = body.velocity - flow + unit(state.settings.gravity + vec3(0.0, -1e-9, 0.0)) * least
    medium.axes, medium.share, medium.keel, medium.bound_count = axes_of(orientation), 1.0, 0.0, 0
    medium.velocity, medium.spin = to_local(medium.axes, velocity), to_local(medium.axes, body.spin)


@inline
def add_bound(medium: Medium, up: Vec3, level: float) -> None:
    """End a fluid where up·r = level, for r from the centre of mass in the world's axes."""
    bound = medium.bounds[medium.bound_count]
    bound.up, bound.level = to_local(medium.axes, up), level
    medium.bound_count += 1


@inline
def add_sides(medium: Medium, axis: Vec3, middle: float, size: float, reach: float) -> None:
    """End a fluid at two opposite faces of its box, if they are within a body's reach."""
    for side in (1.0, -1.0):
        if side * middle + size / 2 < reach:
            add_bound(medium, axis * side, side * middle + size / 2)


@inline
def add_linear_drag(immersion: Immersion, rates: Vec3, velocity: Vec3) -> None:
    """Add a drag in proportion to a velocity, with a rate in N·s/m along each of the world's axes."""
    immersion.drag -= rates * velocity
    resistance = immersion.viscous_resistance
    immersion.viscous_resistance = Symmetric(resistance.diagonal + rates, resistance.off)


@inline
def add_angular_drag(immersion: Immersion, body: Body, medium: Medium, rates: Vec3) -> None:
    """Add a drag in proportion to a body's spin, with a rate in N·m·s about each of its principal axes."""
    immersion.drag_torque -= to_world(
        medium.axes, to_world(body.principal, rates * to_local(body.principal, medium.spin))
    )
    immersion.viscous_angular_resistance += rates


@inline
def _summed(lanes: Symmetric[Lanes], factor: float) -> Symmetric[float]:
    return Symmetric(totals(lanes.diagonal) * factor, totals(lanes.off) * factor)


@inline
def _square_radii(body: Body) -> Vec3:
    """Return the mean square distance of a body's surface from each principal axis. It is exact for a ball."""
    spread = zero()
    for index in range(3):
        side = to_local(body.principal, body.bulk[index])
        spread += side * side
    return (-spread + (spread.x + spread.y + spread.z)) * (5 / 9)


@inline
def _given_coefficient(body: Body, medium: Medium, speed: float) -> float:
    """Return a set Cd, raised at low Reynolds numbers as a ball's is (Schiller and Naumann); or −1 if none is set."""
    given = body.drag_coefficient
    if given >= FAR:
        return -1.0
    size = math.pow(6 / math.pi * body.solid_volume, 1 / 3)
    reynolds = speed * size * medium.density / (medium.viscosity + 1e-300)
    return given + min(given / BALL_DRAG, 1.0) * max(
        3.6 * math.pow(reynolds + 0.01, -0.319) - max(given, BALL_DRAG), 0.0
    )


@inline
def _add_resistance(
    state: State, body: Body, axes: Axes, sums: PanelSums, rate: float, radii: Vec3, immersion: Immersion
) -> None:
    """Add how fast form drag falls off as a body gives way. Where it is slight, its mean does for every direction."""
    linear, angular = sums.resistance.diagonal, sums.angular_resistance.diagonal
    traces = (
        totals(vec3(linear.x + linear.y + linear.z, angular.x + angular.y + angular.z, sums.plain_resistance)) * rate
    )
    slight, before = SLIGHT / state.settings.timestep, immersion.form_resistance
    own, turning = Symmetric(zero() + traces.x / 3, zero()), zero() + traces.y / 3
    if traces.x > slight * body.mass:
        own = turned(axes, _summed(sums.resistance, rate))
    if traces.y > slight * body.own_moments.x:
        turning = diagonal_about(body.principal, _summed(sums.angular_resistance, rate))
    immersion.form_resistance = Symmetric(before.diagonal + own.diagonal + traces.z, before.off + own.off)
    immersion.form_angular_resistance += turning + radii * traces.z


@helper
def add_fluid(
    state: State, body: Body, medium: Medium, flow: Vec3, immersed: float, acceleration: Vec3, immersion: Immersion
) -> None:
    """Add the drag, lift and added mass of a fluid. `immersed` is the share of the body's volume that is in it."""
    sums, axes, speed = scratch(PanelSums), medium.axes, length(medium.velocity)
    scale, density = speed + length(medium.spin) * body.reach, medium.density * medium.share
    given, medium.is_whole = _given_coefficient(body, medium, scale), immersed > 0.999
    sum_panels(state, body, medium, scale, given, sums)
    rate, area, facing, radii = density / 2 * scale, total(sums.area), total(sums.facing), _square_radii(body)
    force = totals(sums.force) * (rate * scale)
    immersion.drag += to_world(axes, force)
    immersion.drag_torque += to_world(axes, totals(sums.torque) * (rate * scale))
    _add_resistance(state, body, axes, sums, rate, radii, immersion)
    immersion.bluffness += density * area / 8 * (1.0 if given < 0 else given)
    immersion.pitch_rate = max(immersion.pitch_rate, speed / body.reach)

    added, before = turned(axes, _summed(sums.added_volume, density)), immersion.added_mass
    immersion.added_mass = Symmetric(before.diagonal + added.diagonal, before.off + added.off)
    immersion.added_moments += diagonal_about(body.principal, _summed(sums.added_moments, density))
    if dot(flow - immersion.carried_flow, flow - immersion.carried_flow) > 0:
        immersion.carried_flow += (flow - immersion.carried_flow) * (
            trace(added) / (trace(immersion.added_mass) + 1e-300)
        )
    if dot(acceleration, acceleration) > 0:
        immersion.wave_force += times(added, acceleration)

    # Stokes' drag, by the balls with the same outline and the same surface (Leith, 1987).
    diameter = (math.sqrt(facing) + math.sqrt(area)) * (2 / 3 / math.sqrt(math.pi))
    viscous = 3 * math.pi * medium.viscosity * medium.share * diameter * math.sqrt(immersed)
    add_linear_drag(immersion, zero() + viscous, body.velocity - flow)
    add_angular_drag(immersion, body, medium, radii * (2 * viscous))

    pressure_force = density / 2 * speed * speed * facing
    if state.reads_out_flow and pressure_force > immersion.pressure_force:
        immersion.pressure_force = pressure_force
        immersion.drag_coefficient = (viscous * speed - dot(force, medium.velocity) / speed) / pressure_force
        immersion.reynolds_number = (
            speed * math.sqrt(4 / math.pi * facing) * medium.density / (medium.viscosity + 1e-300)
        )


@inline
def add_own_drag(state: State, body: Body, immersion: Immersion) -> None:
    """Add the drag of a body's keys and of the world's, if it is exponential. It acts on the body's own mass."""
    drag, angular_drag = body.drag + state.settings.drag, body.angular_drag + state.settings.angular_drag
    if drag + angular_drag > 0 and drag_model_of(state, body) == EXPONENTIAL:
        add_linear_drag(immersion, zero() + drag * body.mass, body.velocity)
        immersion.drag_torque -= scale_by_axes(body, body.orientation, body.spin, body.own_moments * angular_drag)
        immersion.viscous_angular_resistance += body.own_moments * angular_drag

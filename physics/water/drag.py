"""The drag of liquids: viscous, and by form, with the sideways force and the torque that a body's faces give it."""

import math
from typing import Final

from physics.algebra import Axes, to_local, to_world
from physics.jit.kernels import inline
from physics.jit.rows import Row
from physics.jit.values import Vec3, cross, dot, larger, length, vec3
from physics.state import Body, State
from physics.water.displacement import relative_velocity, speed_scale
from physics.water.face_integrals import WettedSums
from physics.water.layout import Immersion, LiquidRow

SKIN_FRICTION: Final = 0.01  # Beside a pressure drag coefficient near 1. It slows what pressure does not, as a ball.
BEST_GLIDE: Final = 4.0  # The most sideways force per unit of drag. A flat plate has it near its stall, at 14°.
# How far ahead of a plate's middle the pressure acts as it meets the flow edge on, in half chords (Rayleigh, 1876).
PRESSURE_LEAD: Final = 0.375


class FormDrag(Row):
    """A body's form drag, summed over the liquids that it is in."""

    force: Vec3
    resistance: float  # N·s/m
    bluffest: float  # The quadratic coefficient that it could have, if it moved another way.


@inline
def _spread(bulk: Axes) -> float:
    return dot(bulk.x, bulk.x) + dot(bulk.y, bulk.y) + dot(bulk.z, bulk.z)


@inline
def mean_square_radius(bulk: Axes, axis: Vec3) -> float:
    """Return the mean square of the distance of a body's surface from an axis. It is exact for a ball."""
    along, square = to_local(bulk, axis), dot(axis, axis)
    return 5 / 9 * larger(_spread(bulk) - (dot(along, along) / square if square > 1e-100 else _spread(bulk) / 3), 0.0)


@inline
def skin_friction_torque(wetted: WettedSums, square_radius: float) -> float:
    """Return the torque of skin friction at unit spin, over ½ρ·Cd. The factor makes it exact for a ball."""
    return 1.082 * SKIN_FRICTION * max(wetted.area, 0.0) * square_radius * math.sqrt(square_radius)


@inline
def _pressure_center(bulk: Axes, heading: Vec3) -> Vec3:
    """Return the centre of pressure, from the middle. It turns a plate or a rod broadside, but not a ball or a cube."""
    halves = vec3(length(bulk.x), length(bulk.y), length(bulk.z))
    excess = (halves - min(halves.x, halves.y, halves.z)) / (halves * halves)
    return to_world(bulk, to_local(bulk, heading) * excess) * PRESSURE_LEAD


@inline
def add_drag(
    state: State,
    liquid: LiquidRow,
    body: Body,
    bulk: Axes,
    flow: Vec3,
    share: float,
    wetted: WettedSums,
    form: FormDrag,
    immersion: Immersion,
) -> None:
    """Add one liquid's viscous and form drag on a body. `share` is how much of the body is in it."""
    velocity, pressure = relative_velocity(state, body, flow), liquid.density / 2 * body.drag_coefficient
    spin_squared = dot(body.spin, body.spin)
    speed, scale, square_radius = length(velocity), speed_scale(body, velocity), mean_square_radius(bulk, body.spin)
    facing, area = max(wetted.front, wetted.back, 0.0), max(wetted.area, 0.0)
    # Stokes' drag, by the balls with the same outline and the same surface (Leith, 1987).
    diameter = (math.sqrt(facing) + math.sqrt(area)) * (2 / 3 / math.sqrt(math.pi))
    viscous = 3 * math.pi * liquid.viscosity * diameter * math.sqrt(share)
    immersion.linear += viscous + share * liquid.drag * body.mass
    immersion.angular_linear += viscous * 2 * square_radius + share * liquid.angular_drag * body.moments.y
    paddle = -dot(wetted.torque, body.spin) * scale * scale / (spin_squared * math.sqrt(spin_squared) + 1e-100)
    immersion.angular_quadratic += pressure * max(skin_friction_torque(wetted, square_radius) - max(paddle, 0.0), 0.0)

    # The pressure is scaled to give the drag of the area that faces the flow. Plain drag makes up any rest.
    sliding = speed * speed / (speed * speed + spin_squared * square_radius)
    bluntness = max(wetted.bluntness, 1e-9 * area, 1e-300)
    gain = 1 + (min(facing / bluntness, BEST_GLIDE) - 1) * sliding
    plain, faces = pressure * max(facing - gain * bluntness, 0.0) * speed, pressure * gain * scale
    force = wetted.force * (faces * scale)
    form.force += force - velocity * plain
    form.resistance += max(wetted.resistance, 0.0) * faces + plain
    form.bluffest += pressure * area / 2
    lead = _pressure_center(bulk, velocity) * (sliding * share * share / speed)
    immersion.form_torque += wetted.torque * (faces * scale) + cross(lead, force)


@inline
def _stiff_share(rate: float) -> float:
    return rate / (1 + rate)


@inline
def make_implicit(state: State, body: Body, bulk: Axes, form: FormDrag, immersion: Immersion) -> None:
    """Recast the force and the torque as drags that equal them now, and that cannot overshoot within the step."""
    h, velocity, size = state.settings.timestep, relative_velocity(state, body, immersion.flow), length(form.force)
    immersion.glide = immersion.flow
    if form.resistance <= 0:
        return
    against = form.force * (-1 / (size + 1e-300))
    # Drag along one line would let a light body shoot off along another.
    push = length(
        immersion.buoyancy + body.force + body.step_force + state.settings.gravity * (body.mass * body.gravity_scale)
    )
    least = form.bluffest * _stiff_share(form.bluffest * push * (h / body.mass) ** 2)
    excess = max(dot(against, velocity), size / form.resistance, 1e-100)
    immersion.quadratic = min(max(size / (excess * excess), least), BEST_GLIDE * form.bluffest)
    immersion.glide += velocity - against * math.sqrt(size / max(immersion.quadratic, 1e-300))
    spread = _spread(bulk) + dot(body.bulk_center, body.bulk_center)
    fastest = form.resistance * spread / body.moments.y
    immersion.form_rate = fastest * _stiff_share(fastest * h)

"""The ripples that bodies make: each pours into the surface the volume that its hull has swept through the liquid."""

import math
from typing import Final

from physics.algebra import chord_rotation, conjugate, rotate, zero
from physics.jit.kernels import helper, kernel
from physics.jit.values import Vec3, cross, dot, vec3
from physics.state import DYNAMIC, NONE, Body, State
from physics.water.footprints import add_ripples, ripple_column
from physics.water.layout import LiquidOverlap, LiquidRow

PLUNGE: Final = 0.25  # Of half its height. A body that moves farther in a step has no one waterline meanwhile.
SPLASH: Final = 0.5  # The share of a falling body's drag that strikes the surface and leaves a crater.
SPLASH_DRAG: Final = 0.47  # The most Cd that counts for that. A blunter body throws more spray.
HARDEST_SPLASH: Final = 3.0  # A Froude number. A faster impact makes spray, not a deeper crater.
FAINTEST: Final = 1e-8  # Metres in a step. Less starts no ripples.


@helper
def _weighted_volume(body: Body, overlap: LiquidOverlap, depth: float) -> float:
    """Return how much of a body's bulk is submerged, each part counted by the share of the ripples that reaches it."""
    top, bottom = depth - overlap.thickness, depth + overlap.thickness
    column = ripple_column(overlap.footprint, bottom) - ripple_column(overlap.footprint, top)
    room = max(body.solid_volume * body.displacement, overlap.volume)
    return room * column / (2 * overlap.thickness)


@helper
def _plunge_volume(state: State, liquid: LiquidRow, body: Body, overlap: LiquidOverlap, fall: float) -> float:
    """Return the volume that a body pushes aside as it falls fast through the surface."""
    volume = _weighted_volume(body, overlap, overlap.depth + fall) - _weighted_volume(body, overlap, overlap.depth)
    if body.motion_type != DYNAMIC:
        return volume
    # A light body goes in for a step before the liquid can stop it. Its ripples get no more energy than it has.
    weight = max(-liquid.density_contrast * state.settings.gravity.y, 1e-30) * overlap.footprint.sharpness
    most = abs(fall) / state.settings.timestep * math.sqrt(body.mass / weight) / 2
    return min(max(volume, -most), most)


@helper
def _splash_impulse(state: State, liquid: LiquidRow, body: Body, overlap: LiquidOverlap, fall: float) -> float:
    """Return the impulse of a body's drag on the surface, as its underside goes down through the ripples' range."""
    footprint, speed, bottom = overlap.footprint, fall / state.settings.timestep, overlap.depth + overlap.thickness
    way = ripple_column(footprint, bottom + fall) - ripple_column(footprint, bottom)
    counted = min(speed, HARDEST_SPLASH * math.sqrt(abs(state.settings.gravity.y) * footprint.range))
    area = body.solid_volume / (2 * overlap.thickness)
    impulse = (
        SPLASH
        * liquid.density
        / 2
        * (min(body.drag_coefficient, SPLASH_DRAG) if body.motion_type == DYNAMIC else 1.0)
        * area
        * counted
        * way
    )
    return min(impulse, body.mass * speed / 4) if body.motion_type == DYNAMIC else impulse


@helper
def _swept_volume(overlap: LiquidOverlap, shift: Vec3, turn: Vec3) -> tuple[float, Vec3]:
    """Return the volume that a small move adds under the surface, and its first moment about the middle of the bulk."""
    first, second = overlap.waterline, overlap.waterline_spread
    volume = turn.x * first.z - turn.z * first.y - shift.y * first.x
    moment = vec3(
        turn.x * second.z - turn.z * second.x - shift.y * first.y,
        0.0,
        turn.x * second.y - turn.z * second.z - shift.y * first.z,
    )
    carried = (shift + cross(turn, overlap.buoyancy_center)) * overlap.volume
    share = overlap.radiation
    return (volume + carried.y * overlap.fade_rate) * share, (
        moment - overlap.middle * volume
    ) * share + carried * overlap.fade


@kernel
def make_ripples(state: State, first: int, last: int) -> None:
    """Add to the ripples the volume that each body swept through a surface in this step, and its splash."""
    h = state.settings.timestep
    for index in range(first, last):
        overlap = state.liquid_overlaps[index]
        if overlap.liquid == NONE:
            continue
        body, liquid, rate = state.bodies[overlap.body], state.liquids[overlap.liquid], overlap.surface_rate * h
        # What only rides the waves and the flow makes none.
        shift = body.center - body.start_center - vec3(overlap.flow.x * h, rate.x, overlap.flow.z * h)
        turn = chord_rotation(body.start_orientation, body.orientation) - vec3(rate.y, 0.0, rate.z)
        volume, moment = _swept_volume(overlap, shift, turn) if overlap.volume > 0 else (0.0, zero())
        fall, impulse = -shift.y - cross(turn, overlap.middle).y, 0.0
        if abs(fall) > PLUNGE * overlap.thickness:
            volume = _plunge_volume(state, liquid, body, overlap, fall)
            impulse = _splash_impulse(state, liquid, body, overlap, fall) if fall > 0 else 0.0
        footprint, strength = overlap.footprint, liquid.interaction
        moment = rotate(conjugate(state.bodies[liquid.body].orientation), moment) * vec3(strength, 0.0, strength)
        size = (volume * strength) ** 2 + dot(moment, moment) * footprint.sharpness
        if size * footprint.sharpness**2 > FAINTEST**2 or impulse > 0:
            add_ripples(state, liquid, footprint, volume * strength, moment, impulse * min(strength, 2.0))

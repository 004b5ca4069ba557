"""A liquid at one point, at the start of the step."""

import math
from typing import Final

from physics.algebra import conjugate, rotate, zero
from physics.jit.kernels import helper, inline
from physics.jit.rows import lane_of
from physics.jit.values import WIDTH, Vec3, dot, length, vec3
from physics.state import State
from physics.water.layout import Liquid

# Metres by which a liquid must move to keep a body awake, and to wake one.
RESTLESS_STIR: Final = 4e-4
WAKING_STIR: Final = 8e-4
RIPPLE_CELLS: Final = 6.0  # The depth, in cells, to which a point feels the motion of ripples.


@inline
def in_axes_of(state: State, liquid: Liquid, point: Vec3) -> Vec3:
    """A world point, from the middle of the liquid's surface in its own axes."""
    pool = state.bodies[liquid.body]
    return rotate(conjugate(pool.orientation), point - pool.center) - vec3(0.0, pool.rise, 0.0)


@helper
def _ripple_at(state: State, liquid: Liquid, point: Vec3) -> Vec3:
    """The surface's velocity along the liquid's X and Z, and its height in place of Y."""
    if not liquid.rippling:
        return zero()
    cell, columns = liquid.cell, liquid.octets * WIDTH
    place = (in_axes_of(state, liquid, point) + liquid.size / 2) / cell - 0.5
    x, z = min(place.x, columns - 1.0) if place.x > 0 else 0.0, min(place.z, liquid.rows - 1.0) if place.z > 0 else 0.0
    column, row, result = min(int(x), columns - 2), min(int(z), liquid.rows - 2), zero()
    for i, j in ((0, 0), (0, 1), (1, 0), (1, 1)):
        index = (row + j) * columns + column + i
        corner = lane_of(state.cells[liquid.first_cells + index // WIDTH], index % WIDTH)
        u, v = abs(1 - i - (x - column)), abs(1 - j - (z - row))
        result += vec3((2 * i - 1) * v * corner.potential, u * v * corner.height, (2 * j - 1) * u * corner.potential)
    return result / cell


@helper
def orbit_of(k: float, sounding: float, top: float, bottom: float) -> tuple[float, float]:
    """The half width and half height of the orbits under a wave of unit amplitude: their means between two depths."""
    top, bottom = min(max(top, 0.0), sounding), min(max(bottom, 0.0), sounding)
    span = k * (bottom - top)
    mean = (-math.expm1(-span) / span if span > 1e-9 else 1.0) / -math.expm1(-2 * k * sounding)
    direct, mirrored = math.exp(-k * top), math.exp(-k * (2 * sounding - bottom))
    return (direct + mirrored) * mean, (direct - mirrored) * mean


@helper
def level_at(state: State, liquid: Liquid, point: Vec3) -> float:
    """The world height of the surface over a point."""
    pool = state.bodies[liquid.body]
    level = pool.center.y + pool.rise + _ripple_at(state, liquid, point).y
    for index in range(liquid.waves.first, liquid.waves.last):
        wave_row = state.waves[index]
        level += wave_row.amplitude * math.cos(dot(wave_row.wavevector, point - pool.center) + wave_row.phase)
    return level


@helper
def _ripple_fade(liquid: Liquid, depth: float) -> float:
    return min(max(1 - depth / (RIPPLE_CELLS * max(liquid.cell.x, liquid.cell.z)), 0.0), 1.0) ** 2


@helper
def flow_at(state: State, liquid: Liquid, point: Vec3) -> Vec3:
    flow = liquid.flow
    if not liquid.rippling and liquid.waves.last == liquid.waves.first:
        return flow
    pool, depth = state.bodies[liquid.body], level_at(state, liquid, point) - point.y
    for index in range(liquid.waves.first, liquid.waves.last):
        wave_row = state.waves[index]
        k, angle = length(wave_row.wavevector), dot(wave_row.wavevector, point - pool.center) + wave_row.phase
        across, up = orbit_of(k, liquid.sounding, depth, depth)
        orbit = wave_row.wavevector * (across * math.cos(angle) / k) + vec3(0.0, up * math.sin(angle), 0.0)
        flow += orbit * (wave_row.amplitude * wave_row.frequency)
    fade = _ripple_fade(liquid, depth)
    if fade > 0:
        flow += rotate(pool.orientation, _ripple_at(state, liquid, point) * vec3(fade, 0.0, fade))
    return flow


@helper
def is_stirred(state: State, liquid: Liquid, point: Vec3) -> bool:
    """Whether the liquid moves enough here to keep what floats awake."""
    depth = -in_axes_of(state, liquid, point).y
    # The highest ripple stands in for those here, which are zero twice in each period.
    stir = liquid.peak * _ripple_fade(liquid, depth)
    for index in range(liquid.waves.first, liquid.waves.last):
        wave_row = state.waves[index]
        stir += wave_row.amplitude * orbit_of(length(wave_row.wavevector), liquid.sounding, depth, depth)[0]
    return stir > WAKING_STIR

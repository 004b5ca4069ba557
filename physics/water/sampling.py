"""Samples a liquid's level and flow at one point, as they are at the start of the step."""

import math
from typing import Final

from physics.algebra import conjugate, rotate, zero
from physics.jit.kernels import helper, inline
from physics.jit.rows import lane_of, scratch
from physics.jit.values import WIDTH, Vec3, dot, length, vec3
from physics.state import NONE, State
from physics.water.layout import LiquidRow, WaveRow
from physics.water.local_waves import LocalWaves, amplitude_at, split_wave
from physics.water.wall_cells import Stencil, find_stencil

# Metres by which a liquid must move to keep a body awake, and to wake one.
AWAKE_AMPLITUDE: Final = 4e-4
WAKING_AMPLITUDE: Final = 8e-4
RIPPLE_CELLS: Final = 6.0  # The depth, in cells, to which a point feels the motion of ripples.


@inline
def to_liquid_frame(state: State, liquid: LiquidRow, point: Vec3) -> Vec3:
    """Return a world point from the middle of a liquid's surface, in the liquid's own axes."""
    pool = state.bodies[liquid.body]
    return rotate(conjugate(pool.orientation), point - pool.center) - vec3(0.0, pool.rise, 0.0)


@helper
def _ripple_among_walls(state: State, liquid: LiquidRow, point: Vec3) -> Vec3:
    stencil, result = scratch(Stencil), zero()
    find_stencil(state, liquid, to_liquid_frame(state, liquid, point), 0.0, stencil)
    x, z = min(max(stencil.x, 0.0), 1.0), min(max(stencil.z, 0.0), 1.0)
    for number in range(4 if stencil.home != NONE else 0):
        index, i, j = stencil.cells[number], number % 2, number // 2
        corner = lane_of(state.cells[liquid.first_cells + index // WIDTH], index % WIDTH)
        u, v = abs(1 - i - x), abs(1 - j - z)
        result += vec3((2 * i - 1) * v * corner.potential, u * v * corner.height, (2 * j - 1) * u * corner.potential)
    return result / liquid.cell


@helper
def _ripple_at(state: State, liquid: LiquidRow, point: Vec3) -> Vec3:
    """Return the surface's velocity along the liquid's X and Z, with its height in place of Y."""
    if not liquid.rippling:
        return zero()
    if liquid.basins > 0:
        return _ripple_among_walls(state, liquid, point)
    cell, columns = liquid.cell, liquid.wide_columns * WIDTH
    place = (to_liquid_frame(state, liquid, point) + liquid.size / 2) / cell - 0.5
    x, z = min(place.x, columns - 1.0) if place.x > 0 else 0.0, min(place.z, liquid.rows - 1.0) if place.z > 0 else 0.0
    column, row, result = min(int(x), columns - 2), min(int(z), liquid.rows - 2), zero()
    for i, j in ((0, 0), (0, 1), (1, 0), (1, 1)):
        index = (row + j) * columns + column + i
        corner = lane_of(state.cells[liquid.first_cells + index // WIDTH], index % WIDTH)
        u, v = abs(1 - i - (x - column)), abs(1 - j - (z - row))
        result += vec3((2 * i - 1) * v * corner.potential, u * v * corner.height, (2 * j - 1) * u * corner.potential)
    return result / cell


@helper
def orbit_of(k: float, wave_depth: float, top: float, bottom: float) -> tuple[float, float]:
    """Return the half width and half height of a unit wave's orbits, averaged between two depths."""
    top, bottom = min(max(top, 0.0), wave_depth), min(max(bottom, 0.0), wave_depth)
    span = k * (bottom - top)
    mean = (-math.expm1(-span) / span if span > 1e-9 else 1.0) / -math.expm1(-2 * k * wave_depth)
    direct, mirrored = math.exp(-k * top), math.exp(-k * (2 * wave_depth - bottom))
    return (direct + mirrored) * mean, (direct - mirrored) * mean


@helper
def _waves_among_walls(state: State, liquid: LiquidRow, point: Vec3) -> tuple[float, float]:
    """Return the height of the waves over a point, and the half width of their orbits at its depth."""
    if liquid.waves.last == liquid.waves.first:
        return 0.0, 0.0
    stencil, place, height, orbit = scratch(Stencil), to_liquid_frame(state, liquid, point), 0.0, 0.0
    find_stencil(state, liquid, place, 0.0, stencil)
    for index in range(liquid.waves.first, liquid.waves.last):
        wave = state.waves[index]
        k, (value, along_x, along_z) = length(wave.wavevector), amplitude_at(state, liquid, wave, stencil)
        # Under the node of a standing wave the liquid moves the most.
        size = max(abs(value), math.hypot(abs(along_x), abs(along_z)) / k)
        height, orbit = height + value.real, orbit + size * orbit_of(k, liquid.wave_depth, -place.y, -place.y)[0]
    return height, orbit


@helper
def level_at(state: State, liquid: LiquidRow, point: Vec3) -> float:
    """Return the world height of the surface over a point."""
    pool = state.bodies[liquid.body]
    level = pool.center.y + pool.rise + _ripple_at(state, liquid, point).y
    if liquid.basins > 0:
        return level + _waves_among_walls(state, liquid, point)[0]
    for index in range(liquid.waves.first, liquid.waves.last):
        wave = state.waves[index]
        level += wave.amplitude * math.cos(dot(wave.wavevector, point - pool.center) + wave.phase)
    return level


@helper
def _ripple_fade(liquid: LiquidRow, depth: float) -> float:
    return min(max(1 - depth / (RIPPLE_CELLS * max(liquid.cell.x, liquid.cell.z)), 0.0), 1.0) ** 2


@inline
def _orbital_velocity(liquid: LiquidRow, wave: WaveRow, place: Vec3, depth: float) -> Vec3:
    k, angle = length(wave.wavevector), dot(wave.wavevector, place) + wave.phase
    across, up = orbit_of(k, liquid.wave_depth, depth, depth)
    orbit = wave.wavevector * (across * math.cos(angle) / k) + vec3(0.0, up * math.sin(angle), 0.0)
    return orbit * (wave.amplitude * wave.frequency)


@helper
def flow_at(state: State, liquid: LiquidRow, point: Vec3) -> Vec3:
    """Return a liquid's velocity at a point, from its current, waves and ripples."""
    flow = liquid.flow
    if not liquid.rippling and liquid.waves.last == liquid.waves.first:
        return flow
    pool, depth = state.bodies[liquid.body], level_at(state, liquid, point) - point.y
    stencil, local = scratch(Stencil), scratch(LocalWaves)
    if liquid.basins > 0:
        find_stencil(state, liquid, to_liquid_frame(state, liquid, point), 0.0, stencil)
    for index in range(liquid.waves.first, liquid.waves.last):
        wave = state.waves[index]
        if liquid.basins == 0:
            flow += _orbital_velocity(liquid, wave, point - pool.center, depth)
            continue
        split_wave(state, liquid, wave, stencil, local)
        for part in range(local.count):
            flow += _orbital_velocity(liquid, local.parts[part], zero(), depth)
    fade = _ripple_fade(liquid, depth)
    if fade > 0:
        flow += rotate(pool.orientation, _ripple_at(state, liquid, point) * vec3(fade, 0.0, fade))
    return flow


@helper
def is_stirred(state: State, liquid: LiquidRow, point: Vec3) -> bool:
    """Return whether a liquid moves enough at a point to keep what floats there awake."""
    depth = -to_liquid_frame(state, liquid, point).y
    # The highest ripple stands in for those here, which are zero twice in each period.
    amplitude = liquid.peak * _ripple_fade(liquid, depth)
    if liquid.basins > 0:
        return amplitude + _waves_among_walls(state, liquid, point)[1] > WAKING_AMPLITUDE
    for index in range(liquid.waves.first, liquid.waves.last):
        wave = state.waves[index]
        amplitude += wave.amplitude * orbit_of(length(wave.wavevector), liquid.wave_depth, depth, depth)[0]
    return amplitude > WAKING_AMPLITUDE


@inline
def shift_waves(state: State, time: float) -> None:
    """Move all waves on to a time within the step. `restore_waves` must follow."""
    for index in range(state.liquids.count):
        liquid = state.liquids[index]
        for place in range(liquid.waves.first, liquid.waves.last):
            wave = state.waves[place]
            wave.step_phase = wave.phase
            wave.phase -= (wave.frequency + dot(wave.wavevector, liquid.flow)) * time


@inline
def restore_waves(state: State) -> None:
    """Put all waves back to the start of the step."""
    for index in range(state.waves.count):
        state.waves[index].phase, state.waves[index].step_phase = state.waves[index].step_phase, 0.0

"""The surface and the motion of a liquid, averaged over a body's bulk: the box with the same second moments.

The mean of a wave over a box is a product of sinc functions, which is why a long hull bridges short waves.
"""

import math
from typing import Final

from physics.algebra import Axes, axes_of, conjugate, rotate, to_local, to_world, zero
from physics.jit.kernels import helper, inline
from physics.jit.rows import scratch
from physics.jit.values import Vec3, dot, length, vec3
from physics.state import Body, State
from physics.water.footprints import fit_footprint, read_ripples, ripple_column, ripple_share
from physics.water.layout import LiquidOverlap, LiquidRow, WaveRow
from physics.water.local_waves import LocalWaves, split_wave
from physics.water.sampling import orbit_of, to_liquid_frame
from physics.water.wall_cells import Stencil, find_stencil

LEAST_ORBIT: Final = 1e-6  # Metres of orbit.


@inline
def bulk_of(body: Body, axes: Axes) -> Axes:
    """Return the vectors from the middle of a body's bulk to three of its faces, given the body's axes."""
    return Axes(to_world(axes, body.bulk[0]), to_world(axes, body.bulk[1]), to_world(axes, body.bulk[2]))


@inline
def _variance(bulk: Axes, x: Vec3, z: Vec3) -> Vec3:
    """Return the bulk's mean x², z² and xz, for two level axes."""
    along_x, along_z = to_local(bulk, x), to_local(bulk, z)
    return vec3(dot(along_x, along_x), dot(along_z, along_z), dot(along_x, along_z)) * (1 / 3)


@helper
def _sinc(x: float) -> tuple[float, float]:
    """Return sin(x) / x, and its derivative."""
    if abs(x) < 0.03:
        return 1 - x * x / 6, x * (x * x / 30 - 1 / 3)
    sinc = math.sin(x) / x
    return sinc, (math.cos(x) - sinc) / x


@inline
def _submerged_depths(overlap: LiquidOverlap) -> tuple[float, float]:
    """Return the depths between which the bulk is under the surface."""
    top = max(overlap.depth - overlap.thickness, 0.0)
    return top, max(overlap.depth + overlap.thickness, top + 1e-3 * overlap.thickness)


@inline
def _mean_height(wave: WaveRow, place: Vec3, bulk: Axes) -> float:
    angles = to_local(bulk, wave.wavevector)
    height = _sinc(angles.x)[0] * _sinc(angles.y)[0] * _sinc(angles.z)[0] * wave.amplitude
    return height * math.cos(dot(wave.wavevector, place) + wave.phase)


@helper
def _add_wave(
    liquid: LiquidRow, wave: WaveRow, place: Vec3, bulk: Axes, encounter_rate: float, overlap: LiquidOverlap
) -> None:
    """Add a plane wave's slope and motion, over a bulk at `place` that its crests pass at `encounter_rate`."""
    variance = _variance(bulk, vec3(1.0, 0.0, 0.0), vec3(0.0, 0.0, 1.0))
    k, angles = length(wave.wavevector), to_local(bulk, wave.wavevector)
    (a, da), (b, db), (c, dc) = _sinc(angles.x), _sinc(angles.y), _sinc(angles.z)
    # Over the bulk, the wave's mean is height·cos(angle), and its first moment is moment·sin(angle).
    height = a * b * c * wave.amplitude
    moment = to_world(bulk, vec3(da * b * c, a * db * c, a * b * dc)) * wave.amplitude
    tilt = vec3(variance.y * moment.x - variance.z * moment.z, 0.0, variance.x * moment.z - variance.z * moment.x)
    tilt /= variance.x * variance.y * (1 + 1e-12) - variance.z**2
    angle = dot(wave.wavevector, place) + wave.phase
    sine, cosine = math.sin(angle), math.cos(angle)
    overlap.slope += tilt * sine
    overlap.surface_rate += (
        vec3(height * sine + dot(tilt, overlap.middle) * cosine, tilt.z * cosine, -tilt.x * cosine) * encounter_rate
    )
    top, bottom = _submerged_depths(overlap)
    across, up = orbit_of(k, liquid.wave_depth, top, bottom)
    if wave.amplitude * across > LEAST_ORBIT:
        ahead, rate = wave.wavevector * (across / k), wave.frequency
        overlap.flow += (ahead * cosine + vec3(0.0, up * sine, 0.0)) * (height * rate)
        overlap.acceleration += (ahead * sine - vec3(0.0, up * cosine, 0.0)) * (height * rate * rate)
        overlap.twist += vec3(moment.z, 0.0, -moment.x) * (up * sine * rate * rate)
        overlap.wave_amplitude += wave.amplitude * across


@helper
def _average_waves_among_walls(state: State, liquid: LiquidRow, body: Body, bulk: Axes, overlap: LiquidOverlap) -> None:
    stencil, local = scratch(Stencil), scratch(LocalWaves)
    find_stencil(state, liquid, to_liquid_frame(state, liquid, body.center + overlap.middle), body.reach, stencil)
    for index in range(liquid.waves.first, liquid.waves.last):
        split_wave(state, liquid, state.waves[index], stencil, local)
        for part in range(local.count):
            overlap.depth += _mean_height(local.parts[part], zero(), bulk)
    for index in range(liquid.waves.first, liquid.waves.last):
        wave = state.waves[index]
        split_wave(state, liquid, wave, stencil, local)
        for part in range(local.count):
            plane = local.parts[part]
            rate = wave.frequency + dot(wave.wavevector, liquid.flow) - dot(plane.wavevector, body.velocity)
            _add_wave(liquid, plane, zero(), bulk, rate, overlap)


@helper
def _average_waves(state: State, liquid: LiquidRow, body: Body, bulk: Axes, overlap: LiquidOverlap) -> None:
    if liquid.basins > 0:
        _average_waves_among_walls(state, liquid, body, bulk, overlap)
        return
    place = body.center + overlap.middle - state.bodies[liquid.body].center
    # Orbits fade from the moving surface, not from the still one (Wheeler, 1970).
    for index in range(liquid.waves.first, liquid.waves.last):
        overlap.depth += _mean_height(state.waves[index], place, bulk)
    for index in range(liquid.waves.first, liquid.waves.last):
        wave = state.waves[index]
        _add_wave(
            liquid, wave, place, bulk, wave.frequency + dot(wave.wavevector, liquid.flow - body.velocity), overlap
        )


@inline
def _average_ripples(state: State, liquid: LiquidRow, body: Body, bulk: Axes, overlap: LiquidOverlap) -> None:
    pool, footprint = axes_of(state.bodies[liquid.body].orientation), overlap.footprint
    center = to_liquid_frame(state, liquid, body.center + overlap.middle)
    fit_footprint(liquid, center, _variance(bulk, pool.x, pool.z), footprint)
    travel = max(body.velocity.y, 0.0) * state.settings.timestep
    overlap.in_ripples = overlap.depth - overlap.thickness - travel < footprint.range
    if not overlap.in_ripples:
        return
    level, slope = read_ripples(state, liquid, footprint)
    slope, (top, bottom) = to_world(pool, slope), _submerged_depths(overlap)
    overlap.fade = (ripple_column(footprint, bottom) - ripple_column(footprint, top)) / (bottom - top)
    overlap.fade_rate = (ripple_share(footprint, top) - ripple_share(footprint, bottom)) / (bottom - top)
    overlap.depth, overlap.slope = overlap.depth + level, overlap.slope + slope
    overlap.wave_amplitude += (abs(level) + length(slope) * footprint.range / 4) * ripple_share(footprint, top)
    weight = -state.settings.gravity.y * liquid.density_contrast / liquid.density
    overlap.acceleration -= (slope * overlap.fade + vec3(0.0, level * overlap.fade_rate, 0.0)) * weight


@inline
def fall_of(state: State, body: Body) -> float:
    """Return how far a body would go down in the step, at most."""
    h = state.settings.timestep
    return -(body.velocity.y + state.settings.gravity.y * body.gravity_scale * h) * h


@inline
def is_over(state: State, liquid: LiquidRow, body: Body, margin: float) -> bool:
    """Return whether a body's centre is within a margin of a liquid's sides, and their layers meet."""
    pool = state.bodies[liquid.body]
    beyond = abs(rotate(conjugate(pool.orientation), body.center - pool.center)) - liquid.size / 2
    return (
        max(beyond.x, beyond.z) <= margin
        and body.layers & pool.collision_mask != 0
        and pool.layers & body.collision_mask != 0
    )


@helper
def average_liquid(state: State, liquid: LiquidRow, body: Body, overlap: LiquidOverlap) -> bool:
    """Fill in all of `overlap` but what the body displaces.

    Return whether it may be at or under the surface in this step.
    """
    pool, axes = state.bodies[liquid.body], axes_of(body.orientation)
    still, crest = pool.center.y + pool.rise - body.center.y, liquid.peak
    for index in range(liquid.waves.first, liquid.waves.last):
        crest += state.waves[index].amplitude
    overlap.level, overlap.slope, overlap.surface_rate = still, zero(), zero()
    if still + crest + body.reach < -max(fall_of(state, body), 0.0):
        return False
    bulk = bulk_of(body, axes)
    overlap.middle, overlap.thickness = to_world(axes, body.bulk_center), length(vec3(bulk.x.y, bulk.y.y, bulk.z.y))
    overlap.depth, overlap.flow, overlap.wave_amplitude = still - overlap.middle.y, liquid.flow, 0.0
    overlap.acceleration, overlap.twist, overlap.in_ripples = zero(), zero(), False
    if liquid.waves.last > liquid.waves.first:
        _average_waves(state, liquid, body, bulk, overlap)
        # Linear theory leaves out that an orbit runs along a slope, and would tug at what only rides it.
        overlap.flow += vec3(0.0, dot(overlap.flow - liquid.flow, overlap.slope), 0.0)
    overlap.wave_acceleration = overlap.acceleration
    if liquid.rippling or liquid.interaction > 0:
        _average_ripples(state, liquid, body, bulk, overlap)
    overlap.level = overlap.depth + overlap.middle.y - dot(overlap.slope, overlap.middle)
    return True

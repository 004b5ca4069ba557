"""Moves each liquid's ripples on by a step.

The surface's height h and velocity potential φ obey linear wave theory: φ̇ = −g·h, and ḣ = k·tanh(k·depth)·φ for each
cosine mode k. Cosines reflect at the edges. The step is a leapfrog in which each mode's factor is adjusted to give it
its true frequency, so there is no stability limit. Among walls the modes are no cosines, and `walled_ripples` applies
the same factors.
"""

import math
from typing import Any, Final

from physics.algebra import conjugate, rotate
from physics.jit.blocks import total
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import clear, lane_of, scratch
from physics.jit.store import append, resize
from physics.jit.values import WIDTH, Lanes, any_positive, dot, larger, root, smaller, wide
from physics.state import State
from physics.water.dct import advect, dct, inverse_dct, transpose
from physics.water.layout import Cells, LiquidRow, RippleSpace
from physics.water.walled_ripples import (
    advect_among_walls,
    apply_series,
    level_basins,
    load_openings,
)

# Beside viscosity, ripples decay by all that a real pool loses by breaking, to a film on its surface, and at its walls.
# Every ripple loses SLOSH_DECAY, in 1/s. On top comes a rate that goes with the square of its frequency, and for a
# short ripple is DECAY + WALL_DECAY / √(the liquid's width).
SLOSH_DECAY: Final = 0.02
DECAY: Final = 0.15
WALL_DECAY: Final = 0.25
SHORT_CELLS: Final = 8  # That ripple is this many cells long,
SHORT_SHARE: Final = 1 / 12  # or this share of the longer side if that is less.
MOST_DAMPING: Final = 0.25  # The share of its potential that any ripple may lose so in a step. More is unstable.
HIGHEST: Final = 0.5  # Of the depth. Higher ripples break.
BEACH: Final = 0.2  # The share of the width and of the length in which each absorbing edge takes ripples up.
BEACH_DAMPING: Final = 6.0  # At the very edge, per time that a wave takes to cross the beach.
# Ripples that have been lower than this for so many seconds are gone, and cost nothing more.
FLAT: Final = 2e-5
FLAT_TIME: Final = 2.0
THIN: Final = 3e-6  # m²/s. A liquid with less viscosity over density, as water has, loses next to nothing by it.
DEEP: Final = 3.6  # Wavenumber × depth, from which the bed is not felt.
QUICKEST: Final = (math.pi / 4) ** 2  # (Ω·step / 2)² for a period of four steps. Shorter ripples are slowed to that.
MOST_BATCHES: Final = 8
CELLS_PER_BODY: Final = 1000  # As many are worth a thread as much as a rigid body is.


@inline
def _tanh(x: Lanes) -> Lanes:
    """Return Padé's approximant to tanh, which is good to 0.1%."""
    x = smaller(x, DEEP)
    square = x * x
    return x * (945 + square * (105 + square)) / (945 + square * (420 + square * 15))


@inline
def _axis_sample(state: State, first: int, index: int) -> Any:
    return lane_of(state.axis_samples[first + index // WIDTH], index % WIDTH)


@inline
def _gravity(state: State, liquid: LiquidRow) -> float:
    return max(-state.settings.gravity.y, 0.0) * liquid.gravity_share


@helper
def _scale_modes(state: State, space: RippleSpace, liquid: LiquidRow, viscous: bool) -> None:
    h, blocks, viscosity = state.settings.timestep, liquid.rows // WIDTH, min(liquid.viscosity / liquid.density, 1e6)
    depth, quickness = wide(liquid.wave_depth), wide(_gravity(state, liquid) * h * h / 4)
    deepest = _tanh(wide(DEEP))
    for column in range(liquid.wide_columns * WIDTH):
        across = _axis_sample(state, liquid.first_axis_samples, column)
        across_square, across_weight = wide(across.wavenumber**2), wide(across.weight * h)
        for block in range(blocks):
            along = state.axis_samples[liquid.first_axis_samples + liquid.wide_columns + block]
            square = along.wavenumber * along.wavenumber + across_square
            k = root(square)
            deepness = deepest if across.wavenumber * liquid.wave_depth > DEEP else _tanh(k * depth)
            half = k * deepness * quickness  # (Ω·h / 2)²
            if viscous:
                # In the bulk, and in the layer on the bed (Lamb, Hydrodynamics).
                bed = k * root(root(half) * (viscosity / h)) * (1 - deepness * deepness) / larger(deepness, 1e-9)
                rate = square * (4 * viscosity) + bed
                factor = rate / (1 + rate * h)
            else:
                # A leapfrog has the true frequency if its factor is less by sinc²(Ω·h / 2).
                capped = smaller(half, QUICKEST)
                sinc = 1 - capped * (1 / 3 - capped * (2 / 45 - capped * (1 / 315)))
                factor = k * deepness * sinc
                if any_positive(half - QUICKEST):
                    factor *= QUICKEST / larger(half, QUICKEST)
            space.transposed_modes[column * blocks + block] *= factor * along.weight * across_weight


@helper
def _filter(state: State, space: RippleSpace, liquid: LiquidRow, viscous: bool) -> None:
    """Replace the potential in `modes` by what viscosity takes from it in a step, or by the rise that it causes."""
    rows, wide_columns = liquid.rows, liquid.wide_columns
    if liquid.basins > 0:
        apply_series(state, space, liquid, liquid.viscous_series if viscous else liquid.rise_series)
        return
    dct(state.butterflies, liquid.along_z, space.modes, wide_columns)
    transpose(space.modes, space.transposed_modes, rows, wide_columns)
    dct(state.butterflies, liquid.along_x, space.transposed_modes, rows // WIDTH)
    _scale_modes(state, space, liquid, viscous)
    inverse_dct(state.butterflies, liquid.along_x, space.transposed_modes, rows // WIDTH)
    transpose(space.transposed_modes, space.modes, wide_columns * WIDTH, rows // WIDTH)
    inverse_dct(state.butterflies, liquid.along_z, space.modes, wide_columns)


@helper
def _advect_ripples(state: State, space: RippleSpace, liquid: LiquidRow) -> None:
    travel = (
        rotate(conjugate(state.bodies[liquid.body].orientation), liquid.flow) * state.settings.timestep / liquid.cell
    )
    rows, wide_columns = liquid.rows, liquid.wide_columns
    if liquid.basins > 0:
        advect_among_walls(state, space, liquid, travel)
        return
    # What flows in is flat and at rest. A step in the potential would be a jet, and would feed the ripples.
    for is_height in (True, False):
        for index in range(rows * wide_columns):
            cells = state.cells[liquid.first_cells + index]
            space.modes[index] = cells.height if is_height else cells.potential
        advect(space.modes, space.transposed_modes, rows, wide_columns, travel.z, not is_height)
        transpose(space.transposed_modes, space.modes, rows, wide_columns)
        advect(space.modes, space.transposed_modes, wide_columns * WIDTH, rows // WIDTH, travel.x, not is_height)
        transpose(space.transposed_modes, space.modes, wide_columns * WIDTH, rows // WIDTH)
        for index in range(rows * wide_columns):
            cells, moved = state.cells[liquid.first_cells + index], space.modes[index]
            cells.height, cells.potential = (moved, cells.potential) if is_height else (cells.height, moved)


@inline
def _beach(place: Lanes, size: float, g: float, depth: float) -> Lanes:
    """Return the rate at which an absorbing edge damps. It grows smoothly, since a sudden change would reflect."""
    width = BEACH * size
    into = larger((larger(place, -place) - (size / 2 - width)) * (1 / width), 0.0)
    return into * into * (BEACH_DAMPING * math.sqrt(g * min(depth, width / 2)) / width)


@helper
def _absorb_at_edges(state: State, space: RippleSpace, liquid: LiquidRow) -> None:
    h, g = state.settings.timestep, _gravity(state, liquid)
    for wide_column in range(liquid.wide_columns):
        rate = _beach(
            state.axis_samples[liquid.first_axis_samples + wide_column].place, liquid.size.x, g, liquid.wave_depth
        )
        space.modes[wide_column] = 1 / (1 + rate * h)
    for row in range(liquid.rows):
        place = wide(_axis_sample(state, liquid.first_axis_samples + liquid.wide_columns, row).place)
        keep = 1 / (1 + _beach(place, liquid.size.z, g, liquid.wave_depth) * h)
        for wide_column in range(liquid.wide_columns):
            cells = state.cells[liquid.first_cells + row * liquid.wide_columns + wide_column]
            kept = keep * space.modes[wide_column]
            cells.height, cells.potential = cells.height * kept, cells.potential * kept


@inline
def _short_decay(liquid: LiquidRow) -> float:
    return float(DECAY + WALL_DECAY / (liquid.size.x * liquid.size.z) ** 0.25)


@inline
def _damping(state: State, liquid: LiquidRow) -> float:
    """Return the potential that a cell loses per metre that it rises. A mode decays at k·tanh(k·depth) / 2 of it."""
    cell, depth = liquid.cell, liquid.wave_depth
    short = math.tau / min(SHORT_CELLS * max(cell.x, cell.z), SHORT_SHARE * max(liquid.size.x, liquid.size.z))
    finest = math.pi * math.hypot(1 / cell.x, 1 / cell.z)
    most = MOST_DAMPING / (finest * math.tanh(finest * depth) * state.settings.timestep)
    return min(2 * _short_decay(liquid) / (short * math.tanh(short * depth)), most)


@helper
def _leapfrog(state: State, space: RippleSpace, liquid: LiquidRow) -> None:
    h, first, count = state.settings.timestep, liquid.first_cells, liquid.rows * liquid.wide_columns
    pull, heights, peak = wide(_gravity(state, liquid) * h / 2), wide(0.0), wide(0.0)
    for index in range(count):
        heights += state.cells[first + index].height
    mean = total(heights) / (count * WIDTH)
    # A tank's level holds what is displaced already. In open water, that runs off as short ripples decay.
    run_off = -math.expm1(-_short_decay(liquid) * h)
    level, drop = wide(mean), wide(mean if liquid.rim > 0 else mean * run_off)
    if liquid.basins > 0:
        level_basins(state, space, liquid, _gravity(state, liquid) * h, run_off)
        level, drop = wide(0.0), wide(0.0)
    for index in range(count):
        cells = state.cells[first + index]
        space.modes[index] = cells.potential = cells.potential - (cells.height - level) * pull
    if liquid.viscosity > THIN * liquid.density:
        _filter(state, space, liquid, True)
        for index in range(count):
            cells = state.cells[first + index]
            space.modes[index] = cells.potential = cells.potential - space.modes[index]
    _filter(state, space, liquid, False)
    # Under another liquid, the two rub on each other all along the surface, and no ripple lasts.
    keep = wide(math.exp(-(SLOSH_DECAY + (1 - liquid.gravity_share) * _short_decay(liquid)) * h))
    limit, damping = wide(HIGHEST * liquid.size.y), wide(_damping(state, liquid))
    for index in range(count):
        cells, rise = state.cells[first + index], space.modes[index]
        height = larger(smaller(cells.height + rise - drop, limit), -limit)
        cells.height = height * keep
        cells.potential = (cells.potential - (height + drop - level) * pull - rise * damping) * keep
        peak = larger(peak, larger(height, -height))
    peaks = scratch(Cells)
    peaks.height, liquid.peak = peak, 0.0
    for lane in range(WIDTH):
        liquid.peak = max(liquid.peak, lane_of(peaks, lane).height)


@helper
def _advance_liquid(state: State, space: RippleSpace, liquid: LiquidRow) -> None:
    if liquid.basins > 0:
        load_openings(state, space, liquid)
    if liquid.flow.x != 0 or liquid.flow.z != 0:
        _advect_ripples(state, space, liquid)
    if liquid.absorb_edges:
        _absorb_at_edges(state, space, liquid)
    _leapfrog(state, space, liquid)
    liquid.quiet_time = liquid.quiet_time + state.settings.timestep if liquid.peak < FLAT else 0.0
    if liquid.quiet_time > FLAT_TIME:
        liquid.rippling, liquid.peak, liquid.quiet_time = False, 0.0, 0.0
        for index in range(liquid.rows * liquid.wide_columns):
            clear(state.cells[liquid.first_cells + index])


@kernel
def measure_kinetic_energies(state: State, first: int, last: int) -> None:
    """Fill `kinetic_energies`, with the sum of each liquid's potential times the rise that it causes."""
    resize(state.ripple_spaces, 1)
    resize(state.kinetic_energies, last)
    space = state.ripple_spaces[0]
    for number in range(first, last):
        liquid, energy = state.liquids[number], 0.0
        count = liquid.rows * liquid.wide_columns
        if liquid.rippling:
            if liquid.basins > 0:
                load_openings(state, space, liquid)
            for index in range(count):
                space.modes[index] = state.cells[liquid.first_cells + index].potential
            _filter(state, space, liquid, False)
            for index in range(count):
                energy += total(space.modes[index] * state.cells[liquid.first_cells + index].potential)
        state.kinetic_energies[number] = energy


@kernel
def advance_waves(state: State, first: int, last: int) -> None:
    """Move the phases of each liquid's waves on by a step, and deal the liquids that have ripples into batches."""
    cells, state.rippling_liquids.count = 0, 0
    for index in range(first, last):
        if state.liquids[index].rippling:
            append(state.rippling_liquids, index)
            cells += state.liquids[index].rows * state.liquids[index].wide_columns * WIDTH
    state.ripple_batches.last = min(state.rippling_liquids.count, MOST_BATCHES)
    state.ripple_work = cells // CELLS_PER_BODY if state.rippling_liquids.count > 1 else 0
    resize(state.ripple_spaces, state.ripple_batches.last)
    for index in range(first, last):
        liquid = state.liquids[index]
        for place in range(liquid.waves.first, liquid.waves.last):
            # The phase is summed, so that no edit makes a wave jump.
            wave = state.waves[place]
            turn = (wave.frequency + dot(wave.wavevector, liquid.flow)) * state.settings.timestep
            wave.phase = (wave.phase - turn) % math.tau


@kernel
def advance_ripples(state: State, first: int, last: int) -> None:
    """Move the ripples of some batches of liquids on by a step."""
    count, batches = state.rippling_liquids.count, state.ripple_batches.last
    for place in range(count * first // batches, count * last // batches):
        _advance_liquid(state, state.ripple_spaces[first], state.liquids[state.rippling_liquids[place]])

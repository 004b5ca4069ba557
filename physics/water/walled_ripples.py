"""The parts of the ripples' step that walls change.

L, the negative Laplacian with no flow through walls, has the basins' own modes, and k² as each one's eigenvalue. So a
polynomial in L scales every mode by a function of its wavenumber, without the modes being known. It is symmetric, and
passes nothing through a wall. `wall_series` fits the polynomials.
"""

import math
from typing import Annotated

from physics.jit.blocks import next_lanes, previous_lanes, total
from physics.jit.kernels import helper, inline
from physics.jit.rows import Array, Row, Span, clear, lane_of, scratch
from physics.jit.values import WIDTH, Lanes, Vec3, vec3, wide
from physics.state import State
from physics.water.layout import MOST_ALONG, LiquidRow, RippleSpace
from physics.water.wall_cells import wall_cell


class _Run(Row):
    """The height and the potential of cells in a line, with those beyond its ends that interpolation reads."""

    cells: Annotated[Array[Vec3], MOST_ALONG + 3]


@helper
def load_openings(state: State, space: RippleSpace, liquid: LiquidRow) -> None:
    """Fill `openings`, after one row that is shut. They are scaled so that the greatest eigenvalue of L is 4."""
    columns, cell = liquid.wide_columns * WIDTH, liquid.cell
    share_x = cell.z**2 / (cell.x**2 + cell.z**2)
    for index in range(liquid.wide_columns):
        clear(space.openings[index])
    for index in range(liquid.rows * columns):
        walls = wall_cell(state, liquid, index)
        opening = lane_of(space.openings[liquid.wide_columns + index // WIDTH], index % WIDTH)
        opening.x = share_x if walls.gaps_x[1] == 0 else 0.0
        opening.z = 1 - share_x if walls.gaps_z[1] == 0 else 0.0


@inline
def _inflow(space: RippleSpace, first: int, index: int, width: int, flux_before: Lanes) -> tuple[Lanes, Lanes]:
    """Return −L of the grid at `first` in `series_terms` for eight cells, and what flows in from their right."""
    terms, opening, place = space.series_terms, space.openings[width + index], first + index
    here = terms[place]
    flux = (next_lanes(here, terms[place + 1]) - here) * opening.x
    along_z = (terms[place + width] - here) * opening.z + (terms[place - width] - here) * space.openings[index].z
    return flux - previous_lanes(flux_before, flux) + along_z, flux


@helper
def apply_series(state: State, space: RippleSpace, liquid: LiquidRow, series: Span) -> None:
    """Replace `modes` by Σ cₙ·Tₙ(1 − L/2)·L of it, by Clenshaw's recurrence."""
    width, count, terms = liquid.wide_columns, liquid.rows * liquid.wide_columns, space.series_terms
    # The two grids have a row of zeros before, between and after them.
    newer, older, flux = width, 2 * width + count, wide(0.0)
    for index in range(3 * width + 2 * count):
        terms[index] = wide(0.0)
    for index in range(count):
        terms[newer + index] = space.modes[index]
    # L comes first. After the series it would magnify that one's rounding errors.
    for index in range(count):
        inflow, flux = _inflow(space, newer, index, width, flux)
        space.modes[index] = -inflow
    for index in range(count):
        terms[newer + index] = wide(0.0)
    for term in range(series.last - 1, series.first, -1):
        coefficient = wide(state.wall_series[term])
        for index in range(count):
            inflow, flux = _inflow(space, newer, index, width, flux)
            here = terms[newer + index]
            terms[older + index] = (here - terms[older + index]) + (inflow + space.modes[index] * coefficient) + here
        newer, older = older, newer
    for index in range(count):
        inflow, flux = _inflow(space, newer, index, width, flux)
        change = inflow * 0.5 + space.modes[index] * state.wall_series[series.first]
        space.modes[index] = (terms[newer + index] - terms[older + index]) + change


@helper
def level_basins(state: State, space: RippleSpace, liquid: LiquidRow, pull: float, run_off: float) -> None:
    """Let a share of each basin's mean height run off, and take back the `pull` that it will have on the potential."""
    count, sums, cells, height = liquid.rows * liquid.wide_columns * WIDTH, space.basin_sums, 0.0, 0.0
    for basin in range(liquid.basins):
        clear(sums[basin])
    for index in range(count):
        number = wall_cell(state, liquid, index).basin
        if number >= 0:
            sums[number].cells += 1
            sums[number].height += lane_of(state.cells[liquid.first_cells + index // WIDTH], index % WIDTH).height
    for basin in range(liquid.basins):
        cells, height = cells + sums[basin].cells, height + sums[basin].height
    # A tank's level holds what is displaced already.
    counted = height / cells if liquid.rim > 0 else 0.0
    for basin in range(liquid.basins):
        sums[basin].height = sums[basin].height / sums[basin].cells - counted
    for index in range(count):
        own = wall_cell(state, liquid, index).basin
        if own >= 0:
            cell = lane_of(state.cells[liquid.first_cells + index // WIDTH], index % WIDTH)
            cell.height -= counted + sums[own].height * run_off
            cell.potential += sums[own].height * (1 - run_off) * pull


@helper
def _advect_run(state: State, liquid: LiquidRow, start: int, stride: int, count: int, distance: float) -> None:
    """Move a run of cells between two walls along, as `advect` moves a grid between its edges."""
    whole = math.floor(-min(max(distance, -2.0 * count), 2.0 * count))
    t = min(max(-distance - whole, 0.0), 1.0)
    a, b = -t * (t - 1) * (t - 2) / 6, (t + 1) * (t - 1) * (t - 2) / 2
    c, d = -(t + 1) * t * (t - 2) / 2, (t + 1) * t * (t - 1) / 6
    run = scratch(_Run)
    for place in range(count + 3):
        origin = min(max(place + whole - 1, 0), count - 1)
        index = start + origin * stride
        cell = lane_of(state.cells[liquid.first_cells + index // WIDTH], index % WIDTH)
        run.cells[place] = vec3(cell.height if origin == place + whole - 1 else 0.0, cell.potential, 0.0)
    for place in range(count):
        index = start + place * stride
        cell = lane_of(state.cells[liquid.first_cells + index // WIDTH], index % WIDTH)
        moved = run.cells[place] * a + run.cells[place + 1] * b + run.cells[place + 2] * c + run.cells[place + 3] * d
        cell.height, cell.potential = moved.x, moved.y


@helper
def _advect_line(state: State, liquid: LiquidRow, line: int, along_x: bool, distance: float) -> None:
    columns, begun = liquid.wide_columns * WIDTH, 0
    start, stride, count = (line * columns, 1, columns) if along_x else (line, columns, liquid.rows)
    for place in range(count):
        cell = wall_cell(state, liquid, start + place * stride)
        if (cell.gaps_x[1] if along_x else cell.gaps_z[1]) != 0:
            if cell.basin >= 0:
                _advect_run(state, liquid, start + begun * stride, stride, place + 1 - begun, distance)
            begun = place + 1


@helper
def advect_among_walls(state: State, space: RippleSpace, liquid: LiquidRow, travel: Vec3) -> None:
    """Move the ripples on by a distance in cells. Those that it carries into a wall are lost."""
    first, count = liquid.first_cells, liquid.rows * liquid.wide_columns
    for index in range(count):
        space.transposed_modes[index] = state.cells[first + index].potential
    for column in range(liquid.wide_columns * WIDTH if travel.z != 0 else 0):
        _advect_line(state, liquid, column, False, travel.z)
    for row in range(liquid.rows if travel.x != 0 else 0):
        _advect_line(state, liquid, row, True, travel.x)
    # Beside a wall the potential is sheared, which could feed the ripples. For the rise G, the ratio of φ·G(φ + φ′) to
    # φ′·G(φ + φ′) is a scale for the new φ′ that leaves it no more kinetic energy than φ had.
    for index in range(count):
        space.modes[index] = space.transposed_modes[index] + state.cells[first + index].potential
    apply_series(state, space, liquid, liquid.rise_series)
    before, after = 0.0, 0.0
    for index in range(count):
        before += total(space.modes[index] * space.transposed_modes[index])
        after += total(space.modes[index] * state.cells[first + index].potential)
    for index in range(count if after > max(before, 0.0) else 0):
        state.cells[first + index].potential *= max(before, 0.0) / after

"""Reads and writes ripples under a body.

Both use the same weights, (1 − q)² within an ellipse q < 1. So the work that ripples do on a body is just what its
motion takes out of them, and the two cannot gain energy from each other. Cells behind a wall have no weight.
"""

import math
from typing import Final

from physics.algebra import broadcast
from physics.jit.blocks import totals
from physics.jit.kernels import helper, inline
from physics.jit.rows import lane_of, scratch
from physics.jit.values import WIDTH, Lanes, Vec3, WideVec3, dot, larger, smaller, vec3, wide
from physics.state import State
from physics.water.layout import Footprint, LiquidRow
from physics.water.wall_cells import CellMask, mark_reached, meets_walls

LEAST_RADIUS: Final = 2.2  # Cells. A narrower footprint would flicker as it crossed them.
SPREAD: Final = 8.0  # The square of the ellipse's radius, over the variance of its weights.
RANGE: Final = 2.0  # Times that radius.


@inline
def fit_footprint(liquid: LiquidRow, center: Vec3, variance: Vec3, footprint: Footprint) -> None:
    """Fit a footprint to a body whose mean x², z² and xz about `center` are `variance`."""
    cell, half = liquid.cell, liquid.size / 2
    xx = SPREAD * variance.x + (LEAST_RADIUS * cell.x) ** 2
    zz = SPREAD * variance.y + (LEAST_RADIUS * cell.z) ** 2
    xz = SPREAD * variance.z
    determinant = xx * zz - xz * xz
    center = larger(smaller(center, half), -half)
    footprint.center, footprint.form = center, vec3(zz, xx, -xz) * (1 / determinant)
    footprint.range = RANGE * math.sqrt(math.sqrt(determinant))
    extent, per_cell = vec3(math.sqrt(xx), 0.0, math.sqrt(zz)), vec3(1 / cell.x, 0.0, 1 / cell.z)
    low, high = larger((center + half - extent) * per_cell + 0.5, 0.0), (center + half + extent) * per_cell + 0.5
    footprint.wide_columns.first = int(low.x / WIDTH)
    footprint.wide_columns.last = (int(min(high.x, liquid.wide_columns * WIDTH)) + WIDTH - 1) // WIDTH
    footprint.rows.first, footprint.rows.last = int(low.z), int(min(high.z, liquid.rows))


@inline
def _weights(form: WideVec3, x: Lanes, z: Lanes) -> Lanes:
    inside = larger((1 - x * x * form.x) - z * (z * form.y + 2 * x * form.z), 0.0)
    return inside * inside


@inline
def _tilted(footprint: Footprint, moment: Vec3) -> Vec3:
    """Return a first moment over the weights' variance."""
    form = footprint.form
    return vec3(form.x * moment.x + form.z * moment.z, 0.0, form.z * moment.x + form.y * moment.z) * SPREAD


@inline
def _loop_setup(liquid: LiquidRow, footprint: Footprint) -> tuple[WideVec3, Lanes, Lanes, int, int]:
    """Return a footprint's form, the Z of its first row and from row to row, its first cells and its row count."""
    step, rows, form = liquid.cell.z, footprint.rows, footprint.form
    return (
        broadcast(form),
        wide((rows.first + 0.5) * step - liquid.size.z / 2 - footprint.center.z),
        wide(step),
        liquid.first_cells + rows.first * liquid.wide_columns,
        rows.last - rows.first,
    )


@inline
def _weight_at(liquid: LiquidRow, footprint: Footprint, column: int, row: int) -> tuple[float, Vec3]:
    """Return a cell's weight, and its (x, 1, z) from the footprint's centre."""
    x = (column + 0.5) * liquid.cell.x - liquid.size.x / 2 - footprint.center.x
    z = (row + 0.5) * liquid.cell.z - liquid.size.z / 2 - footprint.center.z
    form = footprint.form
    return max(1 - x * x * form.x - z * (z * form.y + 2 * x * form.z), 0.0) ** 2, vec3(x, 1.0, z)


@helper
def _read_among_walls(state: State, liquid: LiquidRow, footprint: Footprint) -> tuple[float, Vec3]:
    reached, columns = scratch(CellMask), liquid.wide_columns * WIDTH
    weights, heights, squares = vec3(0.0, 0.0, 0.0), vec3(0.0, 0.0, 0.0), 0.0
    mark_reached(state, liquid, footprint, reached)
    for row in range(footprint.rows.first, footprint.rows.last):
        for column in range(reached.columns.first, reached.columns.last):
            if reached.cells[row * columns + column]:
                weight, place = _weight_at(liquid, footprint, column, row)
                cell = lane_of(state.cells[liquid.first_cells + (row * columns + column) // WIDTH], column % WIDTH)
                weights, heights = weights + place * weight, heights + place * (weight * cell.height)
                squares += weight * weight
    # On land it may reach next to nothing, and must not pour all that it sweeps into that.
    per_weight, area = 1 / max(weights.y, 1.0), liquid.cell.x * liquid.cell.z
    footprint.scale, footprint.skew = per_weight / area, weights * per_weight
    footprint.sharpness = max(squares * per_weight, 0.6) * footprint.scale
    mean = heights * per_weight
    return mean.y, _tilted(footprint, mean - footprint.skew * mean.y)


@helper
def _add_among_walls(state: State, liquid: LiquidRow, footprint: Footprint, heap: Vec3, kick: float) -> None:
    reached, columns = scratch(CellMask), liquid.wide_columns * WIDTH
    mark_reached(state, liquid, footprint, reached)
    for row in range(footprint.rows.first, footprint.rows.last):
        for column in range(reached.columns.first, reached.columns.last):
            if reached.cells[row * columns + column]:
                weight, place = _weight_at(liquid, footprint, column, row)
                cell = lane_of(state.cells[liquid.first_cells + (row * columns + column) // WIDTH], column % WIDTH)
                cell.height += weight * dot(place, heap)
                cell.potential -= weight * kick


@inline
def read_ripples(state: State, liquid: LiquidRow, footprint: Footprint) -> tuple[float, Vec3]:
    """Return the ripples' level and slope under a footprint, in the liquid's axes.

    It also normalises the footprint's weights, which `add_ripples` needs.
    """
    if liquid.basins > 0 and meets_walls(state, liquid, footprint):
        return _read_among_walls(state, liquid, footprint)
    (form, first_z, step, first, rows), nothing, width = _loop_setup(liquid, footprint), wide(0.0), liquid.wide_columns
    weights, heights = vec3(nothing, nothing, nothing), vec3(nothing, nothing, nothing)  # Times (x, 1, z).
    for wide_column in range(footprint.wide_columns.first, footprint.wide_columns.last):
        x, z = state.axis_samples[liquid.first_axis_samples + wide_column].place - footprint.center.x, first_z
        for row in range(rows):
            weight = _weights(form, x, z)
            moments = vec3(weight * x, weight, weight * z)
            weights += moments
            heights += moments * state.cells[first + row * width + wide_column].height
            z += step
    weight_sums = totals(weights)
    per_weight = 1 / weight_sums.y
    footprint.scale = per_weight / (liquid.cell.x * liquid.cell.z)
    footprint.skew, footprint.sharpness = weight_sums * per_weight, 0.6 * footprint.scale
    mean = totals(heights) * per_weight
    return mean.y, _tilted(footprint, mean - footprint.skew * mean.y)


@inline
def add_ripples(
    state: State, liquid: LiquidRow, footprint: Footprint, volume: float, moment: Vec3, impulse: float
) -> None:
    """Pour in a volume that has a first moment, and strike the surface with a downward impulse."""
    (form, first_z, step, first, rows), width = _loop_setup(liquid, footprint), liquid.wide_columns
    tilt, kick = _tilted(footprint, moment) * footprint.scale, impulse * footprint.scale / liquid.density
    base = volume * footprint.scale - tilt.x * footprint.skew.x - tilt.z * footprint.skew.z
    liquid.rippling = True
    if liquid.basins > 0 and meets_walls(state, liquid, footprint):
        _add_among_walls(state, liquid, footprint, vec3(tilt.x, base, tilt.z), kick)
        return
    for wide_column in range(footprint.wide_columns.first, footprint.wide_columns.last):
        x, z = state.axis_samples[liquid.first_axis_samples + wide_column].place - footprint.center.x, first_z
        for row in range(rows):
            cells, weight = state.cells[first + row * width + wide_column], _weights(form, x, z)
            cells.height += weight * (x * tilt.x + base + z * tilt.z)
            cells.potential -= weight * kick
            z += step


@inline
def _left(footprint: Footprint, depth: float) -> float:
    return smaller(larger(1 - depth * (1 / footprint.range), 0.0), 1.0)


@inline
def ripple_share(footprint: Footprint, depth: float) -> float:
    """Return the share of the ripples' pressure that reaches a depth.

    It stands for e^(−k·depth), but comes to an end.
    """
    return _left(footprint, depth) ** 2


@inline
def ripple_column(footprint: Footprint, depth: float) -> float:
    """Return the integral of `ripple_share`, from the surface to a depth."""
    return footprint.range * (1 / 3) * (1 - _left(footprint, depth) ** 3)

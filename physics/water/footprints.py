"""Reads and writes ripples under a body.

Both use the same weights, (1 − q)² within an ellipse q < 1. So the work that ripples do on a body is just what its
motion takes out of them, and the two cannot gain energy from each other.
"""

import math
from typing import Final

from physics.algebra import broadcast
from physics.jit.blocks import totals
from physics.jit.kernels import inline
from physics.jit.values import WIDTH, Lanes, Vec3, WideVec3, larger, smaller, vec3, wide
from physics.state import State
from physics.water.layout import Footprint, LiquidRow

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
def read_ripples(state: State, liquid: LiquidRow, footprint: Footprint) -> tuple[float, Vec3]:
    """Return the ripples' level and slope under a footprint, in the liquid's axes.

    It also normalises the footprint's weights, which `add_ripples` needs.
    """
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
    tilt, kick = _tilted(footprint, moment) * footprint.scale, wide(impulse * footprint.scale / liquid.density)
    base = volume * footprint.scale - tilt.x * footprint.skew.x - tilt.z * footprint.skew.z
    for wide_column in range(footprint.wide_columns.first, footprint.wide_columns.last):
        x, z = state.axis_samples[liquid.first_axis_samples + wide_column].place - footprint.center.x, first_z
        for row in range(rows):
            cells, weight = state.cells[first + row * width + wide_column], _weights(form, x, z)
            cells.height += weight * (x * tilt.x + base + z * tilt.z)
            cells.potential -= weight * kick
            z += step
    liquid.rippling = True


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

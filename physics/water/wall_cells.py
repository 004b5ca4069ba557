"""Finds the cells of a liquid's grid that lie on the same side of its walls as a point or a body."""

import math
from typing import Annotated, Final

from physics.jit.kernels import helper, inline
from physics.jit.rows import Array, Row, Span, scratch
from physics.jit.values import WIDTH, Vec3
from physics.state import FAR, NONE, State
from physics.water.layout import GAP_UNITS, MOST_CELLS, Footprint, LiquidRow, WallCell

SHORE_CELLS: Final = 2.0  # How far the surface reaches into what is dry, so that no gap shows at a wall.


class Stencil(Row):
    """The four cells between which the surface at a point is interpolated."""

    home: int  # The cell on the point's side of any wall; NONE on dry land.
    # By Z, then X. One that is behind a wall is replaced by its mirror image, so the surface meets the wall level.
    cells: Annotated[Array[int], 4]
    x: float  # From the first towards the next, in cells. It is outside 0 to 1 only at the liquid's edges.
    z: float
    place: Vec3  # In the liquid's frame.


class CellMask(Row):
    """A flag for each cell of a grid. Only those in `columns`, and in a footprint's rows, are written."""

    columns: Span
    cells: Annotated[Array[bool], MOST_CELLS]


@inline
def wall_cell(state: State, liquid: LiquidRow, index: int) -> WallCell:
    return state.wall_cells[liquid.first_wall_cell + index]


@helper
def _locate(liquid: LiquidRow, place: Vec3, stencil: Stencil) -> None:
    """Fill in all of a stencil but its home, as if there were no walls."""
    columns, at = liquid.wide_columns * WIDTH, (place + liquid.size / 2) / liquid.cell
    x, z = (min(at.x, columns) if at.x > 0 else 0.0) - 0.5, (min(at.z, liquid.rows) if at.z > 0 else 0.0) - 0.5
    column, row = min(int(x), columns - 2), min(int(z), liquid.rows - 2)
    stencil.x, stencil.z, stencil.place = x - column, z - row, place
    for number in range(4):
        stencil.cells[number] = (row + number // 2) * columns + column + number % 2


@inline
def _way_to_wall(way: float, gap: int, gap_beside: int, aside: float) -> float:
    """Return a way from a cell's middle, over that to the wall. One that cuts the next row runs straight there."""
    if gap == 0:
        return 0.0
    return way * GAP_UNITS / (gap + (gap_beside - gap) * min(max(aside, 0.0), 1.0) if gap_beside > 0 else gap)


@helper
def _home_corner(state: State, liquid: LiquidRow, stencil: Stencil) -> int:
    """Return which of a stencil's cells is wet and on the point's side of the walls, or NONE if all are dry."""
    best, least = NONE, FAR
    for number in range(4):
        cell, i, j = wall_cell(state, liquid, stencil.cells[number]), number % 2, number // 2
        if cell.basin < 0:
            continue
        u, v = 1 - stencil.x if i else stencil.x, 1 - stencil.z if j else stencil.z
        gap_x, gap_z = cell.gaps_x[1 - i], cell.gaps_z[1 - j]
        beside_x = wall_cell(state, liquid, stencil.cells[number ^ 2]).gaps_x[1 - i] if gap_z == 0 else 0
        beside_z = wall_cell(state, liquid, stencil.cells[number ^ 1]).gaps_z[1 - j] if gap_x == 0 else 0
        way = _way_to_wall(u, gap_x, beside_x, v) + _way_to_wall(v, gap_z, beside_z, u)
        # Of those that see the point, the most hemmed in knows best where the wall is.
        cost = 10 + way if way > 1 else u + v - 3 * (int(gap_x > 0) + int(gap_z > 0))
        if cost < least:
            best, least = number, cost
    return best


@helper
def find_stencil(state: State, liquid: LiquidRow, place: Vec3, reach: float, stencil: Stencil) -> None:
    """Fill a stencil for a place in the liquid's frame. On land it moves to the nearest liquid, if that is in reach."""
    _locate(liquid, place, stencil)
    if wall_cell(state, liquid, stencil.cells[0]).clearance > 1:
        stencil.home = stencil.cells[int(stencil.x > 0.5) + 2 * int(stencil.z > 0.5)]
        return
    corner, columns = _home_corner(state, liquid, stencil), liquid.wide_columns * WIDTH
    if corner == NONE:
        wet = -1 - wall_cell(state, liquid, stencil.cells[int(stencil.x > 0.5) + 2 * int(stencil.z > 0.5)]).basin
        x, z = wet % columns - stencil.cells[0] % columns, wet // columns - stencil.cells[0] // columns
        distance = math.hypot((x - stencil.x) * liquid.cell.x, (z - stencil.z) * liquid.cell.z)
        stencil.home = wet if distance <= max(reach, SHORE_CELLS * max(liquid.cell.x, liquid.cell.z)) else NONE
        for number in range(4):
            stencil.cells[number] = wet
        return
    i, j = corner % 2, corner // 2
    home, along_x, along_z = stencil.cells[corner], stencil.cells[corner ^ 1], stencil.cells[corner ^ 2]
    open_x = wall_cell(state, liquid, home).gaps_x[1 - i] == 0
    open_z = wall_cell(state, liquid, home).gaps_z[1 - j] == 0
    stencil.home = home
    stencil.cells[corner ^ 1], stencil.cells[corner ^ 2] = along_x if open_x else home, along_z if open_z else home
    if not (
        (open_x and wall_cell(state, liquid, along_x).gaps_z[1 - j] == 0)
        or (open_z and wall_cell(state, liquid, along_z).gaps_x[1 - i] == 0)
    ):
        stencil.cells[corner ^ 3] = along_x if open_x else along_z if open_z else home


@inline
def _columns_of(liquid: LiquidRow, footprint: Footprint) -> tuple[int, int]:
    form = footprint.form
    extent = math.sqrt(form.y / (form.x * form.y - form.z * form.z)) / liquid.cell.x
    middle = (footprint.center.x + liquid.size.x / 2) / liquid.cell.x
    return int(max(middle - extent + 0.5, 0.0)), int(min(middle + extent + 0.5, liquid.wide_columns * WIDTH))


@helper
def meets_walls(state: State, liquid: LiquidRow, footprint: Footprint) -> bool:
    """Return whether there may be a wall within a footprint."""
    (left, right), rows = _columns_of(liquid, footprint), footprint.rows
    if not (0 <= left < right and 0 <= rows.first < rows.last):
        return True
    middle = (rows.first + rows.last) // 2 * liquid.wide_columns * WIDTH + (left + right) // 2
    return wall_cell(state, liquid, middle).clearance <= max(right - left, rows.last - rows.first) // 2


@helper
def mark_reached(state: State, liquid: LiquidRow, footprint: Footprint, mask: CellMask) -> None:
    """Flag the cells in a footprint's box to which there is a way from its centre that never turns back."""
    stencil, columns, rows = scratch(Stencil), liquid.wide_columns * WIDTH, footprint.rows
    left, right = _columns_of(liquid, footprint)
    find_stencil(state, liquid, footprint.center, FAR, stencil)
    home_column, home_row = stencil.home % columns, stencil.home // columns
    is_in_box = left <= home_column < right and rows.first <= home_row < rows.last
    mask.columns.first, mask.columns.last = left, right if is_in_box else left
    for quarter in range(4 if is_in_box else 0):
        i, j = quarter % 2, quarter // 2
        step_x, step_z = 2 * i - 1, 2 * j - 1
        for row in range(home_row, rows.last if j else rows.first - 1, step_z):
            for column in range(home_column, right if i else left - 1, step_x):
                index = row * columns + column
                cell = wall_cell(state, liquid, index)
                mask.cells[index] = (
                    index == stencil.home
                    or (column != home_column and cell.gaps_x[1 - i] == 0 and mask.cells[index - step_x])
                    or (row != home_row and cell.gaps_z[1 - j] == 0 and mask.cells[index - step_z * columns])
                )

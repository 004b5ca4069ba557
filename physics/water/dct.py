"""The discrete cosine transform (DCT) of a grid, and its transpose and advection. A grid's row is `width` Lanes."""

import math

from physics.jit.blocks import transpose_block
from physics.jit.kernels import helper
from physics.jit.rows import Array, Span, Table
from physics.jit.values import WIDTH, Lanes, wide
from physics.water.layout import Butterfly


@helper
def dct(butterflies: Table[Butterfly], steps: Span, grid: Array[Lanes], width: int) -> None:
    """Take the cosine transform down each column, in place (B. G. Lee's, 1984). It leaves the modes out of order."""
    for index in range(steps.first, steps.last):
        step = butterflies[index]
        first, second, factor = step.a * width, step.b * width, wide(step.factor)
        if step.factor == 0:
            for column in range(width):
                grid[first + column] += grid[second + column]
        else:
            for column in range(width):
                a, b = grid[first + column], grid[second + column]
                grid[first + column], grid[second + column] = a + b, (a - b) * factor


@helper
def inverse_dct(butterflies: Table[Butterfly], steps: Span, grid: Array[Lanes], width: int) -> None:
    """Apply the transpose of `dct`, which is its inverse but for each mode's weight."""
    for index in range(steps.last - 1, steps.first - 1, -1):
        step = butterflies[index]
        first, second, factor = step.a * width, step.b * width, wide(step.factor)
        if step.factor == 0:
            for column in range(width):
                grid[second + column] += grid[first + column]
        else:
            for column in range(width):
                a, b = grid[first + column], grid[second + column] * factor
                grid[first + column], grid[second + column] = a + b, a - b


@helper
def transpose(source: Array[Lanes], target: Array[Lanes], rows: int, width: int) -> None:
    """Copy a grid so that its rows become columns."""
    blocks = rows // WIDTH
    for block in range(blocks):
        for wide_column in range(width):
            transpose_block(
                source, block * WIDTH * width + wide_column, width, target, wide_column * WIDTH * blocks + block, blocks
            )


@helper
def advect(source: Array[Lanes], target: Array[Lanes], rows: int, width: int, distance: float, level: bool) -> None:
    """Move a grid on by a distance in rows, by cubic interpolation. What comes in is zero, or `level` with the edge."""
    whole = math.floor(-min(max(distance, -2.0 * rows), 2.0 * rows))
    t = min(max(-distance - whole, 0.0), 1.0)
    for index in range(rows * width):
        target[index] = wide(0.0)
    for shift, weight in (
        (whole - 1, -t * (t - 1) * (t - 2) / 6),
        (whole, (t + 1) * (t - 1) * (t - 2) / 2),
        (whole + 1, -(t + 1) * t * (t - 2) / 2),
        (whole + 2, (t + 1) * t * (t - 1) / 6),
    ):
        for row in range(rows):
            origin = min(max(row + shift, 0), rows - 1)
            for column in range(width if level or origin == row + shift else 0):
                target[row * width + column] += source[origin * width + column] * weight

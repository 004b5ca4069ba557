"""Solves linear systems in which each cell of a grid is tied to its four neighbours.

They are kernels of their own, since a library's solver runs on BLAS, whose threads can make it a hundred times slower
on a busy machine, and whose rounding differs from one processor to the next.
"""

from typing import Annotated, Final

from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import Array, Row, ScratchTable
from physics.jit.store import resize

NONE: Final = -1
SETTLED: Final = 1e-6  # The change in a sweep at which relaxation ends.
MOST_SWEEPS: Final = 2000


class Complex(Row):
    """A complex number."""

    real: float
    imaginary: float


class Equation(Row):
    """own·x − Σ weights·(x of the neighbours) = value. The solution replaces `value`."""

    own: Complex
    value: Complex
    weights: Annotated[Array[Complex], 4]
    neighbours: Annotated[Array[int], 4]  # Rows, or NONE.


class Column(Row):
    """A column of L, in the factors L·D·Lᵀ."""

    parent: int  # In the elimination tree.
    visited: int  # The last row whose entries were found to include it.
    first: int  # Of `entries`.
    last: int
    pending: Complex  # Its part of the row that is being eliminated.


class FactorEntry(Row):
    """A number in a column of L."""

    value: Complex
    row: int


class GridSystem(Row):
    """The root row of one system."""

    equations: ScratchTable[Equation]
    columns: ScratchTable[Column]
    entries: ScratchTable[FactorEntry]
    stack: ScratchTable[int]


@inline
def _get(number: Complex) -> complex:
    return complex(number.real, number.imaginary)


@inline
def _set(number: Complex, value: complex) -> None:
    number.real, number.imaginary = value.real, value.imag


@kernel
def relax(system: GridSystem) -> None:
    """Solve a real system whose `own` outweighs its weights, by Gauss–Seidel. Information should flow down its rows."""
    equations = system.equations
    for _ in range(MOST_SWEEPS):
        change = 0.0
        for row in range(equations.count):
            equation = equations[row]
            # The unknown is kept in the imaginary part meanwhile.
            total = equation.value.real
            for side in range(4):
                if equation.neighbours[side] != NONE:
                    total += equation.weights[side].real * equations[equation.neighbours[side]].value.imaginary
            total /= equation.own.real
            change, equation.value.imaginary = max(change, abs(total - equation.value.imaginary)), total
        if change < SETTLED:
            break
    for row in range(equations.count):
        _set(equations[row].value, complex(equations[row].value.imaginary, 0.0))


@helper
def _list_entries(system: GridSystem, row: int) -> int:
    """End `stack` with the columns in which a row of L has entries, children first. Return where they start."""
    columns, stack, start = system.columns, system.stack, system.stack.count
    columns[row].visited = row
    for side in range(4):
        column, found = system.equations[row].neighbours[side], 0
        while NONE < column < row and columns[column].visited != row:
            stack[found], columns[column].visited, found = column, row, found + 1
            if columns[column].parent == NONE:
                columns[column].parent = row
            column = columns[column].parent
        for place in range(found - 1, -1, -1):
            start -= 1
            stack[start] = stack[place]
    return start


@helper
def _lay_out(system: GridSystem) -> None:
    """Give each column of L its room in `entries`."""
    count, columns, total = system.equations.count, system.columns, 0
    resize(columns, count)
    resize(system.stack, count)
    for row in range(count):
        columns[row].parent, columns[row].last = NONE, 0
        for place in range(_list_entries(system, row), count):
            columns[system.stack[place]].last += 1
    for row in range(count):
        column = columns[row]
        column.first, column.last, total = total, total, total + column.last
        _set(column.pending, 0j)
    resize(system.entries, total)


@helper
def _factor(system: GridSystem) -> None:
    """Work out L row by row, and replace each `own` by one over its pivot."""
    columns, entries, equations = system.columns, system.entries, system.equations
    for row in range(equations.count):
        equation = equations[row]
        pivot = _get(equation.own)
        for side in range(4):
            if NONE < equation.neighbours[side] < row:
                _set(columns[equation.neighbours[side]].pending, -_get(equation.weights[side]))
        for place in range(_list_entries(system, row), equations.count):
            column = columns[system.stack[place]]
            part = _get(column.pending)
            _set(column.pending, 0j)
            for index in range(column.first, column.last):
                pending = columns[entries[index].row].pending
                _set(pending, _get(pending) - _get(entries[index].value) * part)
            value = part * _get(equations[system.stack[place]].own)
            pivot -= value * part
            _set(entries[column.last].value, value)
            entries[column.last].row, column.last = row, column.last + 1
        _set(equation.own, pivot.conjugate() * (1 / (pivot.real**2 + pivot.imag**2)))


@kernel
def solve_symmetric(system: GridSystem) -> None:
    """Solve a complex symmetric system by sparse L·D·Lᵀ, in the order of its rows and with no pivoting."""
    _lay_out(system)
    _factor(system)
    columns, entries, equations = system.columns, system.entries, system.equations
    for row in range(equations.count):
        for index in range(columns[row].first, columns[row].last):
            later = equations[entries[index].row].value
            _set(later, _get(later) - _get(entries[index].value) * _get(equations[row].value))
    for row in range(equations.count - 1, -1, -1):
        value = _get(equations[row].value) * _get(equations[row].own)
        for index in range(columns[row].first, columns[row].last):
            value -= _get(entries[index].value) * _get(equations[entries[index].row].value)
        _set(equations[row].value, value)

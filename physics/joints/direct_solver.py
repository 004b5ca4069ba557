"""Solves all the equations of a mechanism at once, so a chain holds a great load as well as a single link would.

The matrix J·M⁻¹·Jᵀ is factored as L·D·Lᵀ, each row kept only from its first cell that is not zero. Loops need no
special care. Limits and motors are an active set: one whose impulse passes a bound is held there and taken out, and is
put back when it would rather move inward.
"""

from typing import Final

from physics.jit.gather_scatter import STATIC_ROW
from physics.jit.kernels import helper
from physics.jit.values import cross, dot
from physics.joints.layout import PULL, ConstraintRow, Mechanism
from physics.state import State

MOST_SOLVES: Final = 12
SOLVES_THAT_FREE: Final = 4  # Later ones only take equations out, so the set cannot cycle.


@helper
def rate_of(state: State, equation: ConstraintRow) -> float:
    a, b = state.velocities[equation.a], state.velocities[equation.b]
    return (
        dot(equation.linear, a.linear - b.linear)
        + dot(equation.angular_a, a.angular)
        - dot(equation.angular_b, b.angular)
    )


@helper
def apply(state: State, equation: ConstraintRow, impulse: float) -> None:
    if equation.a != STATIC_ROW:
        state.velocities[equation.a].linear += equation.move_a * impulse
        state.velocities[equation.a].angular += equation.turn_a * impulse
    if equation.b != STATIC_ROW:
        state.velocities[equation.b].linear -= equation.move_b * impulse
        state.velocities[equation.b].angular -= equation.turn_b * impulse
    equation.impulse += impulse
    if equation.kind == PULL:
        return
    tie = state.joint_constraints[equation.tie]
    tie.impulse += equation.linear * impulse
    state.joints[tie.joint].torque += (equation.angular_a - cross(tie.measured.arm_a, equation.linear)) * impulse


@helper
def coupling(row: ConstraintRow, column: ConstraintRow) -> float:
    """How a unit impulse on one equation changes the rate of another. What cannot move answers with zeros."""
    cell = 0.0
    if row.a == column.a:
        cell += dot(row.linear, column.move_a) + dot(row.angular_a, column.turn_a)
    elif row.a == column.b:
        cell -= dot(row.linear, column.move_b) + dot(row.angular_a, column.turn_b)
    if row.b == column.b:
        cell += dot(row.linear, column.move_b) + dot(row.angular_b, column.turn_b)
    elif row.b == column.a:
        cell -= dot(row.linear, column.move_a) + dot(row.angular_b, column.turn_a)
    return cell


@helper
def _list_free(state: State, mechanism: Mechanism) -> None:
    row, cells = mechanism.constraint_rows.first, mechanism.factors
    for index in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
        tie = state.joint_constraints[index]
        tie.first_free = row
        for equation in range(tie.constraint_rows.first, tie.constraint_rows.last):
            if state.constraint_rows[equation].free:
                pivot = state.pivots[row]
                pivot.equation, pivot.first = equation, state.joint_constraints[tie.first_neighbor].first_free
                pivot.start, cells, row = cells - pivot.first, cells + row - pivot.first, row + 1
    mechanism.free_count = row - mechanism.constraint_rows.first


@helper
def _factor(state: State, mechanism: Mechanism) -> None:
    _list_free(state, mechanism)
    cells, pivots, first = state.factors, state.pivots, mechanism.constraint_rows.first
    for i in range(first, first + mechanism.free_count):
        row = pivots[i]
        equation, start, earliest = state.constraint_rows[row.equation], row.start, row.first
        for j in range(earliest, i):
            above = pivots[j].start
            cell = coupling(equation, state.constraint_rows[pivots[j].equation])
            for k in range(max(earliest, pivots[j].first), j):
                cell -= cells[start + k] * cells[above + k]
            cells[start + j] = cell
        own = coupling(equation, equation)
        diagonal = own + equation.compliance
        for j in range(earliest, i):
            cell = cells[start + j]
            cells[start + j] = cell * pivots[j].inverse
            diagonal -= cell * cell * pivots[j].inverse
        # One that only repeats earlier equations, to within rounding, is left to them.
        row.inverse = 1 / diagonal if diagonal > 1e-13 * own and own > 0 else 0.0
    mechanism.factored = True


@helper
def _shortfall(state: State, equation: ConstraintRow) -> float:
    return equation.goal - rate_of(state, equation) - equation.compliance * equation.impulse


@helper
def substitute(state: State, mechanism: Mechanism, mends: bool) -> None:
    """Leave in each pivot the impulse that meets the goals or, if it `mends`, the push that undoes the errors."""
    if not mechanism.factored:
        _factor(state, mechanism)
    cells, pivots, first = state.factors, state.pivots, mechanism.constraint_rows.first
    last = first + mechanism.free_count
    for i in range(first, last):
        row = pivots[i]
        value = (
            -state.constraint_rows[row.equation].error
            if mends
            else _shortfall(state, state.constraint_rows[row.equation])
        )
        for j in range(row.first, i):
            value -= cells[row.start + j] * pivots[j].solution
        row.solution = value
    for i in range(first, last):
        pivots[i].solution *= pivots[i].inverse
    for i in range(last - 1, first - 1, -1):
        row = pivots[i]
        for j in range(row.first, i):
            pivots[j].solution -= cells[row.start + j] * row.solution


@helper
def _advance(state: State, mechanism: Mechanism) -> bool:
    """Go towards the solution as far as the first bound, which never adds energy. Returns whether it got there."""
    first, share, blocker = mechanism.constraint_rows.first, 1.0, -1
    for i in range(first, first + mechanism.free_count):
        equation, change = state.constraint_rows[state.pivots[i].equation], state.pivots[i].solution
        room = (equation.highest if change > 0 else equation.lowest) - equation.impulse
        if abs(room) < share * abs(change):
            share, blocker = abs(room / change), i
    for i in range(first, first + mechanism.free_count):
        equation, change = state.constraint_rows[state.pivots[i].equation], state.pivots[i].solution
        bound = equation.highest if change > 0 else equation.lowest
        stops = blocker >= 0 and abs(bound - equation.impulse) <= 1.0001 * share * abs(change) and change != 0
        apply(state, equation, bound - equation.impulse if stops else share * change)
        if stops:
            equation.free, equation.impulse, mechanism.factored = False, bound, False
    return blocker < 0


@helper
def _free_some(state: State, mechanism: Mechanism) -> bool:
    freed = False
    for index in range(mechanism.constraint_rows.first, mechanism.constraint_rows.last):
        equation = state.constraint_rows[index]
        to_local = 1.0 if equation.impulse <= equation.lowest else -1.0
        if not equation.free and equation.lowest < equation.highest and _shortfall(state, equation) * to_local > 1e-5:
            equation.free = freed = True
            mechanism.factored = False
    return freed


@helper
def solve(state: State, mechanism: Mechanism) -> None:
    for attempt in range(MOST_SOLVES + mechanism.joint_constraints.last - mechanism.joint_constraints.first):
        substitute(state, mechanism, False)
        if _advance(state, mechanism) and not (attempt < SOLVES_THAT_FREE and _free_some(state, mechanism)):
            break

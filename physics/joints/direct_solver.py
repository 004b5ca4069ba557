"""The direct solver: all the rows of a mechanism at once, so a chain holds a great load as well as one link would.

The matrix J·M⁻¹·Jᵀ is factored as L·D·Lᵀ, each row kept only from its first cell that is not zero. Loops need no
special care. Limits, motors and contacts are an active set: one whose impulse passes a bound is held there and taken
out, and is put back when it would rather move inward. Contacts come last, so only they are factored again for that.
"""

from typing import Final

from physics.jit.gather_scatter import STATIC_ROW
from physics.jit.kernels import helper, inline
from physics.jit.values import cross, dot
from physics.joints.layout import CONTACT, GRAB, ConstraintRow, Mechanism
from physics.state import NONE, State

MOST_SOLVES: Final = 12
SOLVES_THAT_FREE: Final = 4  # Later ones only take rows out, so the set cannot cycle.


@inline
def _rate_of_pair(state: State, row: ConstraintRow) -> float:
    a, b = state.velocities[row.a], state.velocities[row.b]
    return dot(row.linear, a.linear - b.linear) + dot(row.angular_a, a.angular) - dot(row.angular_b, b.angular)


@helper
def rate_of(state: State, row: ConstraintRow) -> float:
    """Return J·v: how fast a row's coordinate is changing."""
    rate = _rate_of_pair(state, row)
    return rate if row.partner == NONE else rate + _rate_of_pair(state, state.partner_rows[row.partner])


@inline
def _push_pair(state: State, row: ConstraintRow, impulse: float) -> None:
    if row.a != STATIC_ROW:
        state.velocities[row.a].linear += row.move_a * impulse
        state.velocities[row.a].angular += row.turn_a * impulse
    if row.b != STATIC_ROW:
        state.velocities[row.b].linear -= row.move_b * impulse
        state.velocities[row.b].angular -= row.turn_b * impulse


@helper
def apply_row_impulse(state: State, row: ConstraintRow, impulse: float) -> None:
    """Apply an impulse along a row to its bodies, and add it to the totals of the row and its joint."""
    _push_pair(state, row, impulse)
    if row.partner != NONE:
        _push_pair(state, state.partner_rows[row.partner], impulse)
    row.impulse += impulse
    constraint = state.joint_constraints[row.constraint]
    if row.kind >= GRAB or row.a != constraint.a:  # The totals are of the force on a.
        return
    constraint.impulse += row.linear * impulse
    state.joints[constraint.joint].torque += (row.angular_a - cross(constraint.measured.arm_a, row.linear)) * impulse


@helper
def coupling(row: ConstraintRow, column: ConstraintRow) -> float:
    """Return a cell of J·M⁻¹·Jᵀ: how a unit impulse on one row changes the rate of another.

    A body that is not dynamic responds with zeros.
    """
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
def _partners_coupling(state: State, row: ConstraintRow, column: ConstraintRow) -> float:
    cell = 0.0 if column.partner == NONE else coupling(row, state.partner_rows[column.partner])
    if row.partner != NONE:
        partner = state.partner_rows[row.partner]
        cell += coupling(partner, column)
        cell += 0.0 if column.partner == NONE else coupling(partner, state.partner_rows[column.partner])
    return cell


@inline
def matrix_cell(state: State, row: ConstraintRow, column: ConstraintRow) -> float:
    """Return the `coupling` of two rows, with that of any partners that they have."""
    cell = coupling(row, column)
    return cell if max(row.partner, column.partner) == NONE else cell + _partners_coupling(state, row, column)


@inline
def _add_pivot(state: State, place: int, row: int, first: int, cells: int) -> int:
    """Fill in a row of the matrix, and return where its cells end."""
    pivot = state.pivots[place]
    pivot.row, pivot.first, pivot.start = row, first, cells - first
    return cells + place - first


@helper
def _list_free_rows(state: State, mechanism: Mechanism) -> int:
    """Give each free row a pivot, and return the first that is a contact's."""
    place, cells = mechanism.constraint_rows.first, mechanism.factors
    for index in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
        constraint = state.joint_constraints[index]
        constraint.first_free = place
        for row_index in range(constraint.constraint_rows.first, constraint.constraint_rows.last):
            if state.constraint_rows[row_index].free:
                first = state.joint_constraints[constraint.first_neighbor].first_free
                cells, place = _add_pivot(state, place, row_index, first, cells), place + 1
    first_contact = place
    for row_index in range(mechanism.contact_rows.first, mechanism.contact_rows.last):
        if state.constraint_rows[row_index].free:
            first = state.joint_constraints[state.constraint_rows[row_index].constraint].first_free
            cells, place = _add_pivot(state, place, row_index, first, cells), place + 1
    mechanism.free_count = place - mechanism.constraint_rows.first
    return first_contact


@inline
def _set_free(mechanism: Mechanism, row: ConstraintRow, free: bool) -> None:
    row.free, mechanism.factored = free, False
    mechanism.joints_factored &= row.kind >= CONTACT


@helper
def _factor(state: State, mechanism: Mechanism) -> None:
    first_contact = _list_free_rows(state, mechanism)
    cells, pivots, first = state.factors, state.pivots, mechanism.constraint_rows.first
    for i in range(first_contact if mechanism.joints_factored else first, first + mechanism.free_count):
        pivot = pivots[i]
        row, start, earliest = state.constraint_rows[pivot.row], pivot.start, pivot.first
        for j in range(earliest, i):
            above = pivots[j].start
            cell = matrix_cell(state, row, state.constraint_rows[pivots[j].row])
            for k in range(max(earliest, pivots[j].first), j):
                cell -= cells[start + k] * cells[above + k]
            cells[start + j] = cell
        own = matrix_cell(state, row, row)
        diagonal = own + row.compliance
        for j in range(earliest, i):
            cell = cells[start + j]
            cells[start + j] = cell * pivots[j].inverse
            diagonal -= cell * cell * pivots[j].inverse
        # One that only repeats earlier rows, to within rounding, is left to them.
        pivot.inverse = 1 / diagonal if diagonal > 1e-13 * own and own > 0 else 0.0
    mechanism.factored = mechanism.joints_factored = True


@helper
def _residual(state: State, row: ConstraintRow) -> float:
    return row.target_rate - rate_of(state, row) - row.compliance * row.impulse


@helper
def substitute(state: State, mechanism: Mechanism, for_positions: bool) -> None:
    """Leave in each pivot the impulse that meets the target rates or, with `for_positions`, undoes the errors."""
    if not mechanism.factored:
        _factor(state, mechanism)
    cells, pivots, first = state.factors, state.pivots, mechanism.constraint_rows.first
    last = first + mechanism.free_count
    for i in range(first, last):
        pivot = pivots[i]
        value = (
            -state.constraint_rows[pivot.row].error
            if for_positions
            else _residual(state, state.constraint_rows[pivot.row])
        )
        for j in range(pivot.first, i):
            value -= cells[pivot.start + j] * pivots[j].solution
        pivot.solution = value
    for i in range(first, last):
        pivots[i].solution *= pivots[i].inverse
    for i in range(last - 1, first - 1, -1):
        pivot = pivots[i]
        for j in range(pivot.first, i):
            pivots[j].solution -= cells[pivot.start + j] * pivot.solution


@helper
def _step_to_solution(state: State, mechanism: Mechanism) -> bool:
    """Go towards the solution as far as the first bound, which never adds energy. Return whether it got there."""
    first, share, blocker = mechanism.constraint_rows.first, 1.0, -1
    for i in range(first, first + mechanism.free_count):
        row, change = state.constraint_rows[state.pivots[i].row], state.pivots[i].solution
        room = (row.max_impulse if change > 0 else row.min_impulse) - row.impulse
        if abs(room) < share * abs(change):
            share, blocker = abs(room / change), i
    for i in range(first, first + mechanism.free_count):
        row, change = state.constraint_rows[state.pivots[i].row], state.pivots[i].solution
        bound = row.max_impulse if change > 0 else row.min_impulse
        stops = blocker >= 0 and abs(bound - row.impulse) <= 1.0001 * share * abs(change) and change != 0
        apply_row_impulse(state, row, bound - row.impulse if stops else share * change)
        if stops:
            row.impulse = bound
            _set_free(mechanism, row, False)
    return blocker < 0


@helper
def _free_rows(state: State, mechanism: Mechanism) -> bool:
    """Put back each row that is at a bound and would rather move inward. Return whether there was one."""
    freed = False
    for index in range(mechanism.constraint_rows.first, mechanism.contact_rows.last):
        row = state.constraint_rows[index]
        inward = 1.0 if row.impulse <= row.min_impulse else -1.0
        if not row.free and row.min_impulse < row.max_impulse and _residual(state, row) * inward > 1e-5:
            _set_free(mechanism, row, True)
            freed = True
    return freed


@helper
def solve_mechanism(state: State, mechanism: Mechanism) -> None:
    """Solve a mechanism's rows for their target rates, within their bounds."""
    joints, contacts = mechanism.joint_constraints, mechanism.contact_rows
    freeing = SOLVES_THAT_FREE + contacts.last - contacts.first
    for attempt in range(MOST_SOLVES + joints.last - joints.first + 2 * (contacts.last - contacts.first)):
        substitute(state, mechanism, False)
        if _step_to_solution(state, mechanism) and not (attempt < freeing and _free_rows(state, mechanism)):
            break

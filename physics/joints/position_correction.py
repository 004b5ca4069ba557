"""Position correction: closes the gaps that contacts and edits open in joints, without giving bodies speed.

Speed that is lent for this cannot always be taken back: a chain that has hauled in its load just goes slack.
"""

from typing import Final

from physics.algebra import zero
from physics.jit.gather_scatter import STATIC_ROW
from physics.jit.kernels import helper
from physics.jit.values import length
from physics.joints.direct_solver import substitute
from physics.joints.layout import CONTACT, ConstraintRow, Mechanism
from physics.state import NONE, State

CORRECTION_SHARE: Final = 0.3  # The share of an error that each substep corrects.
# The most that it moves or turns a body, per second and per substep.
MOST_CORRECTION_SPEED: Final = 10.0
MOST_CORRECTION_TURN: Final = 0.05


@helper
def _correct_pair(state: State, row: ConstraintRow, push: float) -> None:
    a, b = state.solver_bodies[row.a], state.solver_bodies[row.b]
    if row.a != STATIC_ROW:
        a.linear_correction += row.move_a * push
        a.angular_correction += row.turn_a * push
    if row.b != STATIC_ROW:
        b.linear_correction -= row.move_b * push
        b.angular_correction -= row.turn_b * push


@helper
def correct_positions(state: State, mechanism: Mechanism) -> None:
    """Move a mechanism's bodies by a share of what would undo its joints' errors."""
    substitute(state, mechanism, True)
    joint_constraints, solver_bodies = mechanism.joint_constraints, state.solver_bodies
    for index in range(joint_constraints.first, joint_constraints.last):
        state.joint_constraints[index].correction_impulse = zero()
    for index in range(mechanism.constraint_rows.first, mechanism.contact_rows.last):
        a, b = solver_bodies[state.constraint_rows[index].a], solver_bodies[state.constraint_rows[index].b]
        a.linear_correction = a.angular_correction = b.linear_correction = b.angular_correction = zero()
    for place in range(mechanism.constraint_rows.first, mechanism.constraint_rows.first + mechanism.free_count):
        row, push = state.constraint_rows[state.pivots[place].row], state.pivots[place].solution
        _correct_pair(state, row, push)
        if row.partner != NONE:
            _correct_pair(state, state.partner_rows[row.partner], push)
        if row.kind < CONTACT:
            state.joint_constraints[row.constraint].correction_impulse += row.linear * push
    # Straight-line moves hold only while they are small, and while the pull would not snap a chain past straight.
    excess = 1 / CORRECTION_SHARE
    for index in range(joint_constraints.first, joint_constraints.last):
        constraint = state.joint_constraints[index]
        excess = max(excess, length(constraint.correction_impulse) * constraint.geometric_stiffness)
        for place in (constraint.a, constraint.b):
            excess = max(
                excess,
                length(solver_bodies[place].linear_correction) / (MOST_CORRECTION_SPEED * state.substep),
                length(solver_bodies[place].angular_correction) / MOST_CORRECTION_TURN,
            )
    for index in range(mechanism.constraint_rows.first, mechanism.contact_rows.last):
        for place in (state.constraint_rows[index].a, state.constraint_rows[index].b):
            if place != STATIC_ROW:
                state.shifts[place].linear += solver_bodies[place].linear_correction / excess
                state.shifts[place].angular += solver_bodies[place].angular_correction / excess
                solver_bodies[place].linear_correction = solver_bodies[place].angular_correction = zero()

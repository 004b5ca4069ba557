"""Closes the gaps that contacts and edits open in joints, by moving bodies without giving them speed.

Speed that is lent for this cannot always be taken back: a chain that has hauled in its load just goes slack.
"""

from typing import Final

from physics.algebra import zero
from physics.jit.gather_scatter import STATIC_ROW
from physics.jit.kernels import helper
from physics.jit.values import length
from physics.joints.direct_solver import substitute
from physics.joints.layout import Mechanism
from physics.state import State

MENDING: Final = 0.3  # The share of an error that each substep mends.
# The most that it moves or turns a body, per second and per substep.
MENDING_SPEED: Final = 10.0
MENDING_TURN: Final = 0.05


@helper
def mend(state: State, mechanism: Mechanism) -> None:
    substitute(state, mechanism, True)
    joint_constraints, solver_bodies = mechanism.joint_constraints, state.solver_bodies
    for index in range(joint_constraints.first, joint_constraints.last):
        tie = state.joint_constraints[index]
        tie.mending_pull = solver_bodies[tie.a].nudge = solver_bodies[tie.a].twist = solver_bodies[
            tie.b
        ].nudge = solver_bodies[tie.b].twist = zero()
    for row in range(mechanism.constraint_rows.first, mechanism.constraint_rows.first + mechanism.free_count):
        equation, push = state.constraint_rows[state.pivots[row].equation], state.pivots[row].solution
        solver_bodies[equation.a].nudge += equation.move_a * push
        solver_bodies[equation.a].twist += equation.turn_a * push
        solver_bodies[equation.b].nudge -= equation.move_b * push
        solver_bodies[equation.b].twist -= equation.turn_b * push
        state.joint_constraints[equation.tie].mending_pull += equation.linear * push
    # Straight-line moves hold only while they are small, and while the pull would not snap a chain past straight.
    excess = 1 / MENDING
    for index in range(joint_constraints.first, joint_constraints.last):
        tie = state.joint_constraints[index]
        excess = max(excess, length(tie.mending_pull) * tie.straightening)
        for row in (tie.a, tie.b):
            excess = max(
                excess,
                length(solver_bodies[row].nudge) / (MENDING_SPEED * state.substep),
                length(solver_bodies[row].twist) / MENDING_TURN,
            )
    for index in range(joint_constraints.first, joint_constraints.last):
        for row in (state.joint_constraints[index].a, state.joint_constraints[index].b):
            if row != STATIC_ROW:
                state.shifts[row].linear += solver_bodies[row].nudge / excess
                state.shifts[row].angular += solver_bodies[row].twist / excess
                solver_bodies[row].nudge = solver_bodies[row].twist = zero()

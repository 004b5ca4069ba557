"""Joints during a bounce: an impact on one body is passed at once to its whole mechanism."""

from typing import Final

from physics.algebra import zero
from physics.jit.kernels import helper
from physics.joints.constraint_rows import prepare_rows, set_target_rate
from physics.joints.direct_solver import solve_mechanism
from physics.joints.layout import Mechanism
from physics.state import State

RIGIDITY: Final = 1e-4  # Of the usual compliance. A joint that gave way would swallow the bounce.


@helper
def propagate_impact(state: State, solver_index: int) -> None:
    """Make the velocities of a solver body's mechanism, if it has one, agree with its joints again."""
    if not state.solver_bodies[solver_index].jointed:
        return
    mechanism = state.mechanisms[state.solver_bodies[solver_index].mechanism]
    if not mechanism.rigid:
        mechanism.rigid, mechanism.softening = True, RIGIDITY
        prepare_rows(state, mechanism)
        for index in range(mechanism.constraint_rows.first, mechanism.constraint_rows.last):
            set_target_rate(state, mechanism, state.constraint_rows[index], False)
    solve_mechanism(state, mechanism)


@helper
def end_impact(state: State, mechanism: Mechanism) -> None:
    """Give a mechanism its usual compliance again, and add the bounce's impulses to its joints' totals."""
    mechanism.rigid, mechanism.softening = False, 1.0
    prepare_rows(state, mechanism)
    for index in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
        constraint = state.joint_constraints[index]
        state.joints[constraint.joint].force += constraint.impulse
        constraint.impulse = zero()

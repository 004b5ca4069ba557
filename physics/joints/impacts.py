"""Joints during a bounce: a blow on one body is passed at once to all that it is tied to."""

from typing import Final

from physics.algebra import zero
from physics.jit.kernels import helper
from physics.joints.constraint_rows import aim, weigh_all
from physics.joints.direct_solver import solve
from physics.joints.layout import Mechanism
from physics.state import State

RIGIDITY: Final = 1e-4  # Of the usual compliance. A joint that gave way would swallow the bounce.


@helper
def pass_on(state: State, row: int) -> None:
    """Make the velocities of a mover's mechanism, if it has one, agree with its joints again."""
    if not state.solver_bodies[row].jointed:
        return
    mechanism = state.mechanisms[state.solver_bodies[row].mechanism]
    if not mechanism.rigid:
        mechanism.rigid, mechanism.softening = True, RIGIDITY
        weigh_all(state, mechanism)
        for index in range(mechanism.constraint_rows.first, mechanism.constraint_rows.last):
            aim(state, mechanism, state.constraint_rows[index], False)
    solve(state, mechanism)


@helper
def end_jolt(state: State, mechanism: Mechanism) -> None:
    mechanism.rigid, mechanism.softening = False, 1.0
    weigh_all(state, mechanism)
    for index in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
        tie = state.joint_constraints[index]
        state.joints[tie.joint].force += tie.impulse
        tie.impulse = zero()

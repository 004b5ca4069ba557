"""Closes the gaps that contacts and edits open in joints, by moving bodies without giving them speed.

Speed that is lent for this cannot always be taken back: a chain that has hauled in its load just goes slack.
"""

from typing import Final

from physics.algebra import zero
from physics.jit.gathering import STILL_ROW
from physics.jit.kernels import helper
from physics.jit.values import length
from physics.joints.direct import substitute
from physics.joints.layout import Mechanism
from physics.state import State

MENDING: Final = 0.3  # The share of an error that each substep mends.
# The most that it moves or turns a body, per second and per substep.
MENDING_SPEED: Final = 10.0
MENDING_TURN: Final = 0.05


@helper
def mend(state: State, mechanism: Mechanism) -> None:
    substitute(state, mechanism, True)
    ties, movers = mechanism.ties, state.movers
    for index in range(ties.first, ties.last):
        tie = state.ties[index]
        tie.mending_pull = movers[tie.a].nudge = movers[tie.a].twist = movers[tie.b].nudge = movers[tie.b].twist = (
            zero()
        )
    for row in range(mechanism.equations.first, mechanism.equations.first + mechanism.free_count):
        equation, push = state.equations[state.pivots[row].equation], state.pivots[row].solution
        movers[equation.a].nudge += equation.move_a * push
        movers[equation.a].twist += equation.turn_a * push
        movers[equation.b].nudge -= equation.move_b * push
        movers[equation.b].twist -= equation.turn_b * push
        state.ties[equation.tie].mending_pull += equation.linear * push
    # Straight-line moves hold only while they are small, and while the pull would not snap a chain past straight.
    excess = 1 / MENDING
    for index in range(ties.first, ties.last):
        tie = state.ties[index]
        excess = max(excess, length(tie.mending_pull) * tie.straightening)
        for row in (tie.a, tie.b):
            excess = max(
                excess,
                length(movers[row].nudge) / (MENDING_SPEED * state.substep),
                length(movers[row].twist) / MENDING_TURN,
            )
    for index in range(ties.first, ties.last):
        for row in (state.ties[index].a, state.ties[index].b):
            if row != STILL_ROW:
                state.shifts[row].linear += movers[row].nudge / excess
                state.shifts[row].angular += movers[row].twist / excess
                movers[row].nudge = movers[row].twist = zero()

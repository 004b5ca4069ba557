"""Colours links and bends, so that those of one colour share no particle and can be solved eight at a time."""

from typing import Final

from physics.jit.kernels import kernel
from physics.jit.values import lowest_bit
from physics.state import State

LAST_COLOR: Final = 62  # For what fits no other. These are solved one at a time.


@kernel
def color_constraints(state: State) -> None:
    """Give each row of `colorings` the lowest colour that its particles do not have yet.

    Python has filled that table, and cleared a mark for each particle.
    """
    marks = state.color_marks
    for index in range(state.colorings.count):
        row, taken = state.colorings[index], 0
        for corner in range(4):
            taken |= marks[row.particles[corner]]
        row.color = min(lowest_bit(~taken), LAST_COLOR)
        for corner in range(4):
            marks[row.particles[corner]] |= 1 << row.color

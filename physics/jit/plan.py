"""Runs a list of stages in one call.

Calling by address keeps each kernel compiled apart, yet the GIL is given up only once. That matters: each return from
a kernel can wait a whole switch interval, 5 ms, for a thread that is busy in Python.
"""

import functools
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Final, cast

from physics.jit.atomics import atomic_load, row_at, ticks
from physics.jit.kernels import kernel, loaded
from physics.jit.rows import Int64, LastingTable, Row
from physics.jit.store import Store, TableFullError
from physics.jit.thread_pool import THREAD_POOL, ParallelJob, call, parallel_for

UNLOADED: Final = -1  # In place of the address of a kernel that is loaded only once it has work.


@dataclass(frozen=True)
class Over:
    """A stage `(state, first, last)`, over the rows of the root's table, or the root's Span, of this name.

    With a `grain`, the fewest rows that are worth a thread, threads may share it: it must add no rows to a table, and
    no row may write what another reads.
    """

    stage: Callable[[Any, int, int], None]
    rows: str
    grain: int = 0


class While:
    """Stages that are run for as long as the root's `Int64` of this name is not 0."""

    def __init__(self, flag: str, *stages: "Stage") -> None:
        self.flag, self.stages = flag, stages


Stage = Callable[[Any], None] | Over | While


class Instruction(Row):
    """One step of a program: a call of a stage, or a jump."""

    stage: Int64  # The kernel's address; 0 for a jump.
    operand: Int64  # The address of a stage's span or of a jump's flag, or 0.
    target: int  # Where to jump: if the flag is 0, or always if there is none.
    grain: int
    ticks: Int64


class Program(Row):
    """A plan, assembled for `run_program`."""

    instructions: LastingTable[Instruction]
    state: Int64
    position: int
    job: Int64  # The address of the thread pool's job, or 0 to work alone.
    timed: bool


@kernel
def run_program(program: Program) -> None:
    """Run instructions from `position` on, until the last or one whose kernel is not loaded yet."""
    while program.position < program.instructions.count:
        instruction = program.instructions[program.position]
        operand, following = instruction.operand, program.position + 1
        started = ticks() if program.timed else 0
        if instruction.stage == 0:
            if operand == 0 or atomic_load(operand) == 0:
                following = instruction.target
        elif operand == 0:
            call(instruction.stage, program.state)
        elif atomic_load(operand) < atomic_load(operand + 8):
            first, last = atomic_load(operand), atomic_load(operand + 8)
            if instruction.stage == UNLOADED:
                return
            if program.job == 0 or instruction.grain == 0:
                call(instruction.stage, program.state, first, last)
            else:
                parallel_for(
                    row_at(ParallelJob, program.job), instruction.stage, program.state, first, last, instruction.grain
                )
        else:
            started = 0
        if started != 0:
            instruction.ticks += ticks() - started
        program.position = following


_loading = threading.Lock()


@functools.cache
def _address_of(stage: Any) -> int:
    with _loading:
        return loaded(stage)


class Plan:
    """Stages bound to one store. Call it to run them.

    An `Over` stage whose module's name `is_lazy` is loaded only once it has rows to work on.
    """

    def __init__(self, store: Store, *stages: Stage, is_lazy: Callable[[str], bool] = lambda _: False) -> None:
        self._store, self._program, self._is_lazy = store, Store(Program), is_lazy
        self._kernels: dict[int, Any] = {}
        instructions = self._assemble(stages, 0)
        self._program.resize("instructions", len(instructions))
        self._program["instructions"] = instructions
        self._program["state"] = store.address
        self._position = self._program["position"]
        self._length = len(instructions)
        _address_of(run_program)

    def _assemble(self, stages: tuple[Stage, ...], start: int) -> list[tuple[int, ...]]:
        instructions: list[tuple[int, ...]] = []
        address_of = self._store.address_of
        for stage in stages:
            here = start + len(instructions)
            if isinstance(stage, While):
                body = self._assemble(stage.stages, here + 1)
                leave, back = (0, address_of(stage.flag), here + len(body) + 2, 0, 0), (0, 0, here, 0, 0)
                instructions += [leave, *body, back]
            elif isinstance(stage, Over):
                self._kernels[here] = stage.stage
                address = UNLOADED if self._is_lazy(stage.stage.__module__) else _address_of(stage.stage)
                instructions.append((address, address_of(stage.rows), 0, stage.grain, 0))
            else:
                self._kernels[here] = stage
                instructions.append((_address_of(stage), 0, 0, 0, 0))
        return instructions

    def __call__(self) -> None:
        self._position[...] = 0
        while True:
            try:
                run_program(cast(Program, self._program))
            except TableFullError:
                self._store.grow_full_tables()
                continue
            if (position := int(self._position)) == self._length:
                return
            self._program["instructions"]["stage"][position] = _address_of(self._kernels[position])

    def run_threaded(self) -> None:
        """Run the stages on as many threads as are free."""
        if not THREAD_POOL.acquire():
            return self()
        try:
            self._program["job"] = THREAD_POOL.job.address
            return self()
        finally:
            self._program["job"] = 0
            THREAD_POOL.release()

    def take_ticks(self) -> dict[Any, int]:
        """Return the processor's ticks in each kernel since this was last called.

        The first call starts the counting.
        """
        self._program["timed"], ticks = True, self._program["instructions"]["ticks"]
        totals: dict[Any, int] = {}
        for position, stage in self._kernels.items():
            totals[stage] = totals.get(stage, 0) + int(ticks[position])
        ticks[:] = 0
        return totals

"""Time the whole step of Ballast and of its peers on the same rigs, in one run."""

import argparse
import contextlib
import functools
import os
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from benchmarks import report
from benchmarks.engines import SPEED_PEERS
from benchmarks.engines.ballast import Ballast
from benchmarks.engines.base import Engine, State
from benchmarks.rigs import RIGS, TABLE, Rig
from benchmarks.setups import Setup
from physics.compiling import compile_kernels
from physics.jit.thread_pool import threads_limited_to

# Turns are short enough that a change in the machine's load meets every engine, and long enough to keep caches warm.
TURNS: Final = 20

# Windows counts CPU time in ticks of 16 ms, longer than a turn of a small rig.
CLOCK, CLOCK_NAME = (
    (time.perf_counter, "wall time (`time.perf_counter`)")
    if os.name == "nt"
    else (time.process_time, "the process's CPU time (`time.process_time`)")
)


@dataclass(frozen=True)
class Timing:
    engine: str
    seconds_per_step: float
    quality: str


def measure(rig: Rig, engines: Sequence[type[Engine]]) -> list[Timing]:
    setup, clock = rig.build(rig.size), CLOCK if rig.cores == 1 else time.perf_counter
    with pinned_to(rig.cores):
        worlds = [engine(setup) for engine in engines]
        for world in worlds:
            world.step()  # Loads code and builds the broad phase.
        spent = dict.fromkeys(worlds, 0.0)
        for turn, steps in enumerate(np.diff(np.linspace(0, rig.steps, TURNS + 1, dtype=int))):
            for world in reversed(worlds) if turn % 2 else worlds:
                for _ in range(steps):
                    world.keep_awake()
                    start = clock()
                    world.step()
                    spent[world] += clock() - start
    judge = _stack_quality if rig.at_rest else _pile_quality
    return [Timing(world.title, spent[world] / rig.steps, judge(setup, world.state())) for world in worlds]


def _stack_quality(setup: Setup, end: State) -> str:
    moved = end.position - [body.position for body in setup.moving]
    sag, drift = -moved[:, 1].min(), np.hypot(moved[:, 0], moved[:, 2]).max()
    verdict = "stands" if sag < 0.5 and drift < 0.5 else "FALLS"  # Half a cube.
    return f"{verdict}; sag {1000 * sag:,.1f} mm, drift {1000 * drift:,.1f} mm"


def _pile_quality(setup: Setup, end: State) -> str:
    heights, speeds = end.position[:, 1], np.linalg.norm(end.velocity, axis=1)
    return (
        f"mean height {heights.mean():.3f} m, mean speed {1000 * speeds.mean():,.1f} mm/s, "
        f"{np.count_nonzero(heights < 0)} of {len(setup.moving)} in the ground"
    )


def results(rigs: Sequence[Rig], engines: Sequence[type[Engine]]) -> str:
    """A table, then the rigs on which the first engine is slower than another."""
    rows, losses = [], []
    for rig in rigs:
        own, *peers = measure(rig, engines)
        rows.append([rig.title, str(rig.cores), own.engine, f"{1000 * own.seconds_per_step:.3g}", "", own.quality])
        for peer in peers:
            ratio = own.seconds_per_step / peer.seconds_per_step if peer.seconds_per_step else np.nan
            rows.append(["", "", peer.engine, f"{1000 * peer.seconds_per_step:.3g}", f"{ratio:.2f}", peer.quality])
            if ratio > 1:
                where = rig.title + f" with {rig.cores} cores" * (rig.cores > 1)
                losses.append(f"- Ballast is slower on {where}: it takes {ratio:.2f} times {peer.engine}'s time.")
    header = ["Rig", "Cores", "Engine", "ms per step", "Ballast ÷ peer", "At the end"]
    return f"{report.table(header, rows)}\n\n" + ("\n".join(losses) or "Ballast is slower on none of these rigs.")


@contextlib.contextmanager
def pinned_to(cores: int) -> Iterator[bool]:
    """Pin this thread, and those that it starts, where the system allows it. Yields whether it did."""
    with contextlib.ExitStack() as undo:
        pinned = False
        if sys.platform == "linux":
            with contextlib.suppress(OSError):
                allowed = os.sched_getaffinity(0)
                os.sched_setaffinity(0, sorted(allowed)[-cores:])
                undo.callback(os.sched_setaffinity, 0, allowed)
                pinned = True
        undo.enter_context(threads_limited_to(cores))
        yield pinned


one_core = functools.partial(pinned_to, 1)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _rig(text: str) -> Rig:
    name, sized, size = text.partition("=")
    if name not in RIGS:
        raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(RIGS)}")
    return replace(RIGS[name], size=_count(size)) if sized else RIGS[name]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument(
        "rigs", nargs="*", type=_rig, metavar="RIG[=SIZE]", help=f"{', '.join(RIGS)} (default: the table's)"
    )
    parser.add_argument("--steps", type=_count, help="steps to time, in place of each rig's own number")
    parser.add_argument("--cores", type=_count, help="cores for every engine, in place of each rig's own number")
    parser.add_argument("--write", action="store_true", help="rewrite the results in docs/performance.md")
    options = parser.parse_args(arguments)
    if options.write and (options.rigs or options.steps or options.cores):
        parser.error("--write takes no rigs, --steps or --cores: the page holds the whole run")
    engines: list[type[Engine]] = [Ballast, *report.installed(SPEED_PEERS)]
    compile_kernels(nodes=())  # On every core, before the pinning.
    rigs = [
        replace(rig, steps=options.steps or rig.steps, cores=options.cores or rig.cores)
        for rig in options.rigs or TABLE
    ]
    measured = results(rigs, engines)
    command = report.command_line(parser.prog, arguments)
    report.publish(
        f"{measured}\n\n{report.provenance(command, engines)}\n- Clock: on one core, {CLOCK_NAME}; on more, wall time",
        report.DOCS / "performance.md" if options.write else None,
    )


if __name__ == "__main__":
    main()

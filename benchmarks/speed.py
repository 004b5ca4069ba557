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
from benchmarks.engines.base import Engine, Unsupported
from benchmarks.outcomes import Outcome
from benchmarks.rigs import RIGS, TABLE, Rig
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


# What a peer that ends badly is tried with, in turn. The first differs from its defaults only in its joints.
EFFORTS: Final = (1, 2, 4, 8, 16)


@dataclass(frozen=True)
class Timing:
    engine: type[Engine]
    seconds_per_step: float
    slowest_turn: float  # Its mean step.
    outcome: Outcome


def measure(rig: Rig, engines: Sequence[type[Engine]], effort: int | None = None) -> list[Timing]:
    """Time the engines that can run a rig. All but the first get the `effort`."""
    setup, clock = rig.build(rig.size), CLOCK if rig.cores == 1 else time.perf_counter
    with pinned_to(rig.cores):
        worlds = [engines[0](setup)]
        for engine in engines[1:]:
            if engine.has_threads or rig.cores == 1:
                with contextlib.suppress(Unsupported):
                    worlds.append(engine(setup, effort))
        for world in worlds:
            world.step()  # Loads code and builds the broad phase.
        turns = np.diff(np.linspace(0, rig.steps, min(TURNS, rig.steps) + 1, dtype=int))
        spent = {world: np.zeros(len(turns)) for world in worlds}
        for turn, steps in enumerate(turns):
            for world in reversed(worlds) if turn % 2 else worlds:
                for _ in range(steps):
                    world.keep_awake()
                    start = clock()
                    world.step()
                    spent[world][turn] += clock() - start
    return [
        Timing(type(world), own.sum() / rig.steps, (own / turns).max(), rig.judge(setup, world.state()))
        for world, own in spent.items()
    ]


def _cells(own: Timing, peer: Timing) -> list[str]:
    """Return a peer's time, the ratio to it and its outcome. There is no ratio if either run fell."""
    is_fair = peer.seconds_per_step > 0 and not (peer.outcome.fell or own.outcome.fell)
    ratio = f"{own.seconds_per_step / peer.seconds_per_step:.2f}" if is_fair else "–"
    return [f"{1000 * peer.seconds_per_step:.3g}", ratio, peer.outcome.text]


def _ended_badly(timings: Sequence[Timing]) -> list[type[Engine]]:
    return [timing.engine for timing in timings if timing.outcome.fell or timing.outcome.is_loose]


def _tuned_cells(rig: Rig, own: type[Engine], peers: list[type[Engine]]) -> dict[type[Engine], list[str]]:
    """Return, for each peer, the cells of its first run that ends well, or else of its last."""
    cells: dict[type[Engine], list[str]] = {}
    for effort in EFFORTS[0 if rig.build(rig.size).joints else 1 :]:
        if peers:
            ours, *theirs = measure(rig, [own, *peers], effort)
            cells |= {peer.engine: [f"{effort}×", *_cells(ours, peer)] for peer in theirs}
            peers = _ended_badly(theirs)
    return cells


def results(rigs: Sequence[Rig], engines: Sequence[type[Engine]]) -> str:
    """Return the table: the first engine on each rig, and under it each peer by default and tuned."""
    rows = []
    for rig in rigs:
        own, *peers = measure(rig, engines)
        took = f"{1000 * own.seconds_per_step:.3g} ({1000 * own.slowest_turn:.3g})"
        rows.append([rig.title, str(rig.cores), own.engine.title, took, "", own.outcome.text, *[""] * 4])
        tuned = _tuned_cells(rig, own.engine, _ended_badly(peers))
        rows += [["", "", peer.engine.title, *_cells(own, peer), *tuned.get(peer.engine, [""] * 4)] for peer in peers]
    header = ["Rig", "Cores", "Engine", "ms per step", "Ratio", "At the end", "Tuned", "ms", "Ratio", "At the end"]
    return report.table(header, rows)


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

"""Time liquid that pours: a dam break beside SPlisHSPlasH's, a flood with crates at three sizes, and liquid at rest."""

import argparse
import itertools
import math
import os
import time
from collections.abc import Callable, Sequence
from typing import Final

import physics
from benchmarks import dam_break, report
from benchmarks.dam_break import LiquidSolver
from benchmarks.engines.ballast_liquid import BallastLiquid, tank_world
from benchmarks.engines.splishsplash import Dfsph
from benchmarks.speed import CLOCK, CLOCK_NAME, one_core, pinned_to
from physics.compiling import compile_kernels
from physics.host.subprocess_call import call_apart

SOLVERS: Final[tuple[type[LiquidSolver], ...]] = (BallastLiquid, Dfsph)
FLOOD_SPACING: Final = 0.02
FLOOD_COLUMN: Final = (0.8, 0.6, 0.5)
FLOOD_TANK: Final = (2.0, 1.6, 0.5)
CRATES: Final = ((1.05, 300), (1.3, 500), (1.55, 800), (1.8, 2000))  # Where each stands, and its density.
SETTLING_SECONDS: Final = 60


def dam_break_table(solvers: Sequence[type[LiquidSolver]], across: int, seconds: float, runs: int) -> str:
    """Break the dam in each solver by turns, each time in a new process, and keep each one's cheapest run."""
    done: dict[type[LiquidSolver], list[dam_break.Run]] = {solver: [] for solver in solvers}
    with one_core():
        for _, solver in itertools.product(range(runs), solvers):
            done[solver].append(call_apart("benchmarks.dam_break:run", solver, across, seconds, CLOCK.__name__))
    best = [min(own, key=lambda run: run.cost) for own in done.values()]
    rows = [
        [
            solver.title,
            f"{run.particles:,}",
            f"{run.steps:,}",
            f"{1000 * run.cost:,.0f}",
            f"{run.cost / (best[0].cost or math.nan):.1f}",
            ", ".join(f"{100 * error:+.0f}" for error in run.front_errors),
            str(run.escaped),
        ]
        for solver, run in zip(solvers, best, strict=True)
    ]
    header = ["Solver", "Particles", "Steps", "ms per simulated second", "÷ Ballast", "Front's error, %", "Escaped"]
    return report.table(header, rows)


def flood(spacing: float, lanes: int = 1) -> physics.World:
    """Return a column of water about to fall on four crates. Each further lane widens it all, and adds four more."""
    side, width = 0.16, FLOOD_TANK[2]
    crates = [
        {
            "type": "rigid",
            "position": [x, side / 2, (lane + 0.35 + 0.3 * (number % 2)) * width],
            "rotation": [0, 20 * number, 0],
            "shapes": [{"type": "box", "size": [side] * 3}],
            "density": density,
        }
        for lane in range(lanes)
        for number, (x, density) in enumerate(CRATES)
    ]
    return tank_world((*FLOOD_TANK[:2], lanes * width), (*FLOOD_COLUMN[:2], lanes * width), spacing, *crates)


def cost_of(world: physics.World, seconds: float, clock: Callable[[], float]) -> float:
    """Return the seconds of a clock that each simulated second takes."""
    world.step()  # Loads code and lays out the liquid.
    start, began = world.time, clock()
    while world.time < start + seconds - 1e-9:
        world.step()
    return (clock() - began) / (world.time - start)


def flood_table(spacing: float, seconds: float, runs: int) -> str:
    """Time the flood, the same with ten times the particles in two ways, and its water once that has frozen."""
    rigs: dict[str, tuple[int, Callable[[], physics.World]]] = {
        "Flood": (1, lambda: flood(spacing)),
        "Flood on two cores": (2, lambda: flood(spacing)),
        "Ten times as wide": (1, lambda: flood(spacing, lanes=10)),
        "Ten times as fine": (1, lambda: flood(spacing / math.cbrt(10))),
        "Frozen": (1, lambda: _frozen(spacing)),
    }
    costs, counts = dict.fromkeys(rigs, math.inf), {}
    for _, (title, (cores, build)) in itertools.product(range(runs), rigs.items()):
        with pinned_to(cores):
            world = build()
            costs[title] = min(costs[title], cost_of(world, seconds, CLOCK if cores == 1 else time.perf_counter))
        counts[title] = len(world["liquid"].particles)
    rows = [
        [
            title,
            f"{counts[title]:,}",
            f"{1000 * cost:,.{int(cost < 0.1)}f}",
            f"{cost / (costs['Flood'] or math.nan):.3g}",
        ]
        for title, cost in costs.items()
    ]
    return report.table(["Rig", "Particles", "ms per simulated second", "÷ flood"], rows)


def _frozen(spacing: float) -> physics.World:
    length, _, width = FLOOD_TANK
    world = tank_world(FLOOD_TANK, (length, math.prod(FLOOD_COLUMN) / (length * width), width), spacing)
    while not world["liquid"].frozen:
        if world.time > SETTLING_SECONDS:
            raise SystemExit(f"The still water has not frozen in {SETTLING_SECONDS} s.")
        world.step()
    return world


def _load() -> str:
    return f"{os.getloadavg()[0]:.1f}" if hasattr(os, "getloadavg") else "unknown"


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pouring", description=__doc__)
    parser.add_argument("--across", type=int, default=16, help="particles across the dam break's column (16)")
    parser.add_argument("--spacing", type=float, default=FLOOD_SPACING, help="of the flood's particles (0.02 m)")
    parser.add_argument("--seconds", type=float, default=2, help="simulated seconds to time (2)")
    parser.add_argument("--runs", type=int, default=3, help="runs of each, of which the best counts (3)")
    parser.add_argument("--write", action="store_true", help="rewrite the results in docs/performance.md")
    options = parser.parse_args(arguments)
    if not all(0 < value < math.inf for value in (options.across, options.spacing, options.seconds, options.runs)):
        parser.error("--across, --spacing, --seconds and --runs are numbers above 0")
    solvers, load = report.installed(SOLVERS), _load()
    compile_kernels(None)  # On every core, before the pinning.
    try:
        tables = [
            dam_break_table(solvers, options.across, options.seconds, options.runs),
            flood_table(options.spacing, options.seconds, options.runs),
        ]
    except (physics.SceneError, ChildProcessError) as error:
        raise SystemExit(f"The benchmark stopped: {error}") from None
    notes = (
        f"{report.provenance(report.command_line(parser.prog, arguments), solvers)}\n"
        f"- Clock: on one core, {CLOCK_NAME}; on two, wall time\n"
        f"- Load average: {load} before, and {_load()} at the end"
    )
    report.publish("\n\n".join([*tables, notes]), report.DOCS / "performance.md" if options.write else None, "liquid")


if __name__ == "__main__":
    main()

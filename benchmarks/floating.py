"""Time boxes that float and make ripples against the same boxes resting awake on the ground, in one run."""

import argparse
import math
import random
import time
from collections.abc import Callable, Sequence
from typing import Any, Final

import numpy as np

import physics
import scenes
from benchmarks import report
from benchmarks.engines.ballast import Ballast
from benchmarks.speed import CLOCK, CLOCK_NAME, TURNS, one_core
from physics.compiling import compile_kernels

SPACING: Final = 2.0  # Metres between the middles of unit cubes.


def boxes(count: int, afloat: bool) -> physics.World:
    """Cubes of many densities. Afloat, they start on the surface, so they plunge, roll over and rock each other."""
    chance, side = random.Random(1), math.ceil(math.sqrt(count))
    bodies: list[dict[str, Any]] = [
        {
            "type": "rigid",
            "position": [(number // side - (side - 1) / 2) * SPACING, 0.5, (number % side - (side - 1) / 2) * SPACING],
            "rotation": [0, chance.uniform(0, 90), 0],
            "density": chance.uniform(100, 900),
        }
        for number in range(count)
    ]
    width = (side + 2) * SPACING
    water = {"type": "water", "name": "water", "size": [width, 5, width]}
    ground = {"type": "dummy", "shapes": [{"type": "plane"}]}
    return physics.World(
        scenes.from_dict({"world": {"freezing": False}, "bodies": [*bodies, water if afloat else ground]})
    )


def rows_of(count: int, steps: int, cores: str, clock: Callable[[], float]) -> list[list[str]]:
    resting, floating = worlds = boxes(count, False), boxes(count, True)
    spent, ripples = [0.0, 0.0], []
    for world in worlds:
        world.step()  # Loads code and builds the broad phase.
    for turn, share in enumerate(np.diff(np.linspace(0, steps, TURNS + 1, dtype=int))):
        for index in (1, 0) if turn % 2 else (0, 1):
            start = clock()
            worlds[index].step(share)
            spent[index] += clock() - start
        ripples.append(np.std([floating["water"].height(x, x / 2) for x in np.linspace(-1, 1, 50) * math.sqrt(count)]))
    notes = [
        f"{len(resting.contacts)} contact points",
        f"Ripples have fallen from {1000 * max(ripples):.0f} to {1000 * ripples[-1]:.0f} mm RMS",
    ]
    return [
        [f"{count} boxes {title}", cores, f"{1000 * own / steps:.3g}", f"{own / (spent[0] or np.nan):.2f}", note]
        for title, own, note in zip(("resting", "floating"), spent, notes, strict=True)
    ]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.floating", description=__doc__)
    parser.add_argument("--boxes", type=int, default=500, help="how many boxes (500)")
    parser.add_argument("--steps", type=int, default=600, help="steps to time (600)")
    parser.add_argument("--write", action="store_true", help="rewrite the results in docs/water.md")
    options = parser.parse_args(arguments)
    if min(options.boxes, options.steps) < 1:
        parser.error("--boxes and --steps are whole numbers above 0")
    compile_kernels(None)  # On every core, before the pinning.
    with one_core() as pinned:
        rows = rows_of(options.boxes, options.steps, "1", CLOCK)
    rows += rows_of(options.boxes, options.steps, "all", time.perf_counter)
    measured = report.table(["Rig", "Cores", "ms per step", "÷ resting", "At the end"], rows)
    command = report.command_line(parser.prog, arguments)
    report.publish(
        f"{measured}\n\n{report.provenance(command, [Ballast])}\n"
        f"- Clock: {CLOCK_NAME}, {'pinned to one core' if pinned else 'not pinned to a core'}; on all, wall time",
        report.DOCS / "water.md" if options.write else None,
    )


if __name__ == "__main__":
    main()

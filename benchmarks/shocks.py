"""The slowest step and the peak memory of scenes that meet a shock: a blast, or many bodies made in one place."""

import argparse
import functools
import subprocess
import sys
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any, Final

import physics
import scenes
from benchmarks import report
from benchmarks.engines.ballast import Ballast
from benchmarks.multitudes import GROUND, Data
from benchmarks.scaling import resident_megabytes
from benchmarks.speed import CLOCK, CLOCK_NAME, one_core
from physics.compiling import compile_kernels

STEPS: Final = 180
_BLAST: Final[Data] = {"time": 0.5, "explode": [0.1, 0.0, 0.05], "radius": 3, "strength": 300}


def _cloth(height: float, **keys: Any) -> Data:
    return {"type": "cloth", "position": [0, height, 0], "size": [2, 2], "resolution": [40, 40], **keys}


def cloth_in_blast(layers: int) -> Data:
    table = {"type": "dummy", "position": [0, 0.25, 0], "shapes": [{"type": "box", "size": [1, 0.5, 1]}]}
    return {"bodies": [GROUND, table, *(_cloth(0.55 + 0.05 * layer) for layer in range(layers))], "events": [_BLAST]}


def ropes_in_blast() -> Data:
    ropes = [
        {
            "type": "rope",
            "position": [0, 0.05 + 0.05 * n, 0],
            "rotation": [0, 37 * n, 0],
            "points": [[-1, 0, 0.2], [1, 0, 0.2]],
            "segments": 100,
        }
        for n in range(10)
    ]
    return {"bodies": [GROUND, *ropes], "events": [_BLAST]}


def in_one_place(shape: Data) -> Data:
    return {"bodies": [GROUND, *[{"type": "rigid", "position": [0, 2, 0], "shapes": [shape]}] * 1000]}


SHOCKS: Final[dict[str, Callable[[], Data]]] = {
    "A blast under a 40×40 cloth": functools.partial(cloth_in_blast, 1),
    "A blast under two such cloths": functools.partial(cloth_in_blast, 2),
    "A blast under ten ropes of 100 segments": ropes_in_blast,
    "1,000 balls made in one place": functools.partial(in_one_place, {"type": "sphere", "radius": 0.25}),
    "1,000 boxes made in one place": functools.partial(in_one_place, {"type": "box", "size": [0.5, 0.5, 0.5]}),
}


def _print_costs(name: str) -> None:
    world, times = physics.World(scenes.from_dict(SHOCKS[name]())), []
    physics.World(scenes.from_dict(SHOCKS[name]())).step()  # It loads the kernels.
    for _ in range(STEPS):
        start = CLOCK()
        world.step()
        times.append(1000 * (CLOCK() - start))
    print(median(times), max(times), resident_megabytes())


def _row(name: str) -> list[str]:
    """Run a scene in a process of its own, so that its peak memory is its own."""
    usual, slowest, memory = map(float, subprocess.check_output([sys.executable, "-m", __spec__.name, name]).split())
    return [name, f"{usual:.1f}", f"{slowest:.0f}", f"{memory:.0f}"]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.shocks", description=__doc__)
    parser.add_argument("scene", nargs="?", choices=SHOCKS, help=argparse.SUPPRESS)
    parser.add_argument("--write", action="store_true", help="rewrite the results in docs/scaling.md")
    options = parser.parse_args(arguments)
    compile_kernels(None)
    with one_core():
        if options.scene:
            _print_costs(options.scene)
            return
        table = report.table(["Scene", "Median step, ms", "Slowest, ms", "Peak memory, MB"], map(_row, SHOCKS))
    report.publish(
        f"{table}\n\n{report.provenance(parser.prog, [Ballast])}\n"
        f"- Clock: {CLOCK_NAME}, on one core, over {STEPS} steps",
        report.DOCS / "scaling.md" if options.write else None,
        "shocks",
    )


if __name__ == "__main__":
    main()

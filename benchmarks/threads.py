"""What a second thread saves on ropes, cloth and water. It needs two idle cores."""

import argparse
import time
from collections.abc import Sequence
from statistics import median
from typing import Final

import physics
import scenes
from benchmarks import report
from benchmarks.engines.ballast import Ballast
from benchmarks.multitudes import Data, pinned_cloths, pinned_ropes, waters
from physics.compiling import compile_kernels
from physics.jit.thread_pool import threads_limited_to

STEPS: Final = 100
_DRAPE: Final[Data] = {
    "bodies": [
        {"type": "dummy", "shapes": [{"type": "sphere", "radius": 0.5}]},
        {"type": "cloth", "position": [0, 0.6, 0], "size": [2, 2], "resolution": [64, 64]},
    ]
}
RIGS: Final[dict[str, Data]] = {
    "A 64×64 cloth falls on a ball": _DRAPE,
    "60 cloths of 8×8 hang": pinned_cloths(60),
    "60 ropes swing": pinned_ropes(60),
    "60 tanks, each with a ball": waters(60),
}


def _row(name: str) -> list[str]:
    """Step two worlds by turns, so that a change in the machine's load meets both."""
    worlds = {count: physics.World(scenes.from_dict(RIGS[name])) for count in (1, 2)}
    times: dict[int, list[float]] = {count: [] for count in worlds}
    for _ in range(STEPS // 10):
        for count, world in worlds.items():
            with threads_limited_to(count):
                for _ in range(10):
                    start = time.perf_counter()
                    world.step()
                    times[count].append(1000 * (time.perf_counter() - start))
    one, two = map(median, times.values())
    return [name, f"{one:.3g}", f"{two:.3g}", f"{1 - two / one:.0%}"]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.threads", description=__doc__)
    parser.add_argument("--write", action="store_true", help="rewrite the results in docs/scaling.md")
    options = parser.parse_args(arguments)
    compile_kernels(None)
    report.publish(
        f"{report.table(['Scene', 'One thread, ms', 'Two, ms', 'Saved'], map(_row, RIGS))}\n\n"
        f"{report.provenance(parser.prog, [Ballast])}\n- Clock: wall time, the median of the first {STEPS} steps",
        report.DOCS / "scaling.md" if options.write else None,
        "threads",
    )


if __name__ == "__main__":
    main()

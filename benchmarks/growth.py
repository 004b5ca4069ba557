"""What ten times as many of one kind of thing cost: to open, to add one by one, and to step."""

import argparse
import gc
from collections.abc import Callable, Sequence
from typing import Final

from msgspec.structs import replace

import physics
import scenes
from benchmarks import report
from benchmarks.engines.ballast import Ballast
from benchmarks.multitudes import MULTITUDES, Data
from benchmarks.speed import CLOCK, CLOCK_NAME, one_core
from physics.compiling import compile_kernels

TRIES: Final = 2  # The quickest counts.
SETTLING_STEPS: Final = 3  # In which all events act.
STEPS: Final = 5


def _least(work: Callable[[], object]) -> float:
    """Return the least time that some work takes, in ms."""
    times = []
    for _ in range(TRIES):
        gc.collect()
        start = CLOCK()
        work()
        times.append(1000 * (CLOCK() - start))
    return min(times)


def _opened(data: Data) -> physics.World:
    world = physics.World(scenes.from_dict(data))
    world.step(SETTLING_STEPS if "events" in data else 0)
    return world


def _time_adding(data: Data) -> float:
    scene = scenes.from_dict(data)
    given = {node.get("name") for key in ("bodies", "fields", "joints") for node in data.get(key, ())}
    nodes = [node if node.name in given else replace(node, name="") for node in scene.nodes]

    def add() -> None:
        world = physics.World()
        for node in nodes:
            world.add(node)
        world.poses()  # The last rows are written only once something needs them.

    return _least(add)


def _times(data: Data) -> list[float | None]:
    opening, world = _least(lambda: _opened(data)), _opened(data)
    if "events" in data:
        return [opening, None, None]
    world.step(SETTLING_STEPS)
    return [opening, _time_adding(data), _least(lambda: world.step(STEPS)) / STEPS]


def _row(name: str, shrink: int) -> list[str]:
    build, count = MULTITUDES[name][0], max(MULTITUDES[name][1] // shrink, 10)
    few, many = _times(build(count // 10)), _times(build(count))
    cells = (
        (f"{large:,.{int(large < 10)}f}", f"{large / small:.1f}") if large and small else ("", "")
        for small, large in zip(few, many, strict=True)
    )
    return [f"{count:,} {name}", *(cell for pair in cells for cell in pair)]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.growth", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="ten of each, to see that it runs")
    parser.add_argument("--write", action="store_true", help="rewrite the results in docs/scaling.md")
    options = parser.parse_args(arguments)
    if options.write and options.quick:
        parser.error("--write takes no --quick: the page holds the whole run")
    compile_kernels(None)
    with one_core():
        rows = [_row(name, 1000 if options.quick else 1) for name in MULTITUDES]
    header = ["Scene", "Opening, ms", "Times", "`world.add`, ms", "Times", "A step, ms", "Times"]
    report.publish(
        f"{report.table(header, rows)}\n\n"
        f"{report.provenance(parser.prog, [Ballast])}\n- Clock: {CLOCK_NAME}, on one core",
        report.DOCS / "scaling.md" if options.write else None,
        "growth",
    )


if __name__ == "__main__":
    main()

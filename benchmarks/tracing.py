"""What `ballast.trace` costs beside stepping alone, and beside reading handles, for 100 bodies."""

import argparse
import time
from collections.abc import Callable
from typing import Final

import ballast

BODIES: Final = 100
NAMES: Final = [f"ball {number}" for number in range(BODIES)]
TRACED: Final = {
    "each position": [f"{name}.position" for name in NAMES],
    "each position and velocity": [f"{name}.{key}" for name in NAMES for key in ("position", "velocity")],
    "each energy": [f"{name}.energy" for name in NAMES],
    "the world's energy and momentum": ["world.energy", "world.momentum"],
}


def _world(bouncing: bool) -> ballast.World:
    """Return spinning balls that fall freely, which is the cheapest step, or that bounce on a floor."""
    balls = [
        ballast.Rigid(
            name=name,
            shapes=[ballast.Sphere()],
            position=(2 * (number % 10), 1 + number / 50, 2 * (number // 10)),
            angular_velocity=(0, 1, 0),
            restitution=0.9,
        )
        for number, name in enumerate(NAMES)
    ]
    return ballast.World(ballast.Scene(bodies=[*balls, *[ballast.Dummy(shapes=[ballast.Plane()])] * bouncing]))


def _least_time(work: Callable[[ballast.World], object], bouncing: bool, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        world, start = _world(bouncing), time.process_time()
        work(world)
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=600)
    parser.add_argument("--repeats", type=int, default=9, help="the least CPU time of so many runs counts")
    options = parser.parse_args()

    def read_handles(world: ballast.World) -> None:
        balls = [world[name] for name in NAMES]
        for _ in range(options.steps):
            world.step()
            [ball.position for ball in balls]

    def tracing(paths: list[str]) -> Callable[[ballast.World], object]:
        return lambda world: ballast.trace(world, options.steps / 60, *paths)

    works = {f"`trace` of {text}": tracing(paths) for text, paths in TRACED.items()}
    works["Each position, from handles"] = read_handles
    alone = [_least_time(lambda world: world.step(options.steps), each, options.repeats) for each in (False, True)]
    print("| | Falling | Bouncing |\n|---|---|---|")
    print("| A step alone | " + " | ".join(f"{1e6 * each / options.steps:.0f} µs" for each in alone) + " |")
    for text, work in works.items():
        ratios = (_least_time(work, each, options.repeats) / alone[each] for each in (False, True))
        print(f"| {text} | " + " | ".join(f"{ratio:.1f}×" for ratio in ratios) + " |")


if __name__ == "__main__":
    main()

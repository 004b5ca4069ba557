"""How the cost of stepping, loading and drawing grows with the number of bodies. Each row is a ratio within one run."""

import argparse
import subprocess
import sys
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any, Final

import moderngl

import physics
import scenes
from benchmarks import report
from benchmarks.engines.ballast import Ballast
from benchmarks.engines.rapier import Rapier
from benchmarks.rigs import pile
from benchmarks.speed import CLOCK, CLOCK_NAME, one_core
from physics.compiling import compile_kernels
from physics.model.settings import Camera
from physics.simulation import Simulation
from render.context import windowless_context
from render.renderer import DrawOptions, Renderer

PILE_STEPS: Final = 300
CROWD: Final = 10_000
Row = tuple[str, float, float, str]  # What is compared, two figures, and their unit.


def _timed(work: Callable[[], object], repeats: int = 1) -> float:
    """In ms."""
    start = CLOCK()
    for _ in range(repeats):
        work()
    return 1000 * (CLOCK() - start) / repeats


def _cubes(count: int, **settings: Any) -> scenes.Scene:
    side = round(count**0.5 + 0.5)
    cubes = [
        {"type": "rigid", "name": str(n), "position": (1.5 * (n % side), 0.5, 1.5 * (n // side))} for n in range(count)
    ]
    return scenes.from_dict({"world": settings, "bodies": [{"type": "dummy", "shapes": [{"type": "plane"}]}, *cubes]})


def resident_megabytes() -> float:
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def _print_cost_of_pile(count: int) -> None:
    Ballast(pile(10)).step()
    before, world = resident_megabytes(), Ballast(pile(count))
    print(_timed(world.step, PILE_STEPS), resident_megabytes() - before)


def piles() -> list[Row]:
    """Each in a process of its own, so that its peak memory is its own."""
    large, small = (
        [*map(float, subprocess.check_output([sys.executable, "-m", __spec__.name, "--pile", str(count)]).split())]
        for count in (20_000, 2000)
    )
    return [
        ("A step of pile(20000), against pile(2000)", large[0], small[0], "ms"),
        ("The memory that they add", large[1], small[1], "MB"),
    ]


def crowd() -> list[Row]:
    world = physics.World(_cubes(CROWD))
    world.add(physics.Rigid(position=(-5, 0.5, 0), freezable=False))
    world.step(5)
    awake = _timed(world.step, 20)
    world.step(60)
    frozen = _timed(world.step, 200)
    adding = median(_timed(lambda: world.add(physics.Rigid(position=(-8 - 2 * n, 0.5, 0)))) for n in range(9))  # noqa: B023
    return [
        ("A step with 10,000 frozen bodies and one awake, against all awake", frozen, awake, "ms"),
        ("Adding one more, against a step with all awake", adding, awake, "ms"),
    ]


def loading() -> list[Row]:
    """Each engine is handed its own plain description, and takes its first step."""
    import rapier3d as rapier

    def in_ballast() -> None:
        ground = physics.Dummy(shapes=(physics.Plane(),))
        physics.World(scenes.Scene(bodies=(ground, *(physics.Rigid(position=place) for place in places)))).step()

    def in_rapier() -> None:
        world = rapier.PhysicsWorld(gravity=(0, -9.81, 0))
        world.add_body(rapier.RigidBody.fixed(), [rapier.Collider.halfspace((0, 1, 0))])
        for place in places:
            world.add_body(rapier.RigidBody.dynamic().translation(place), [rapier.Collider.cuboid(0.5, 0.5, 0.5)])
        world.step()

    places = [(1.5 * (n % 100), 0.5, 1.5 * (n // 100)) for n in range(CROWD)]
    own, peer = map(median, zip(*((_timed(in_ballast), _timed(in_rapier)) for _ in range(5)), strict=True))
    return [("Loading 10,000 bodies and the first step, against Rapier", own, peer, "ms")]


def _frame_cost(ctx: moderngl.Context, count: int) -> tuple[float, int]:
    """Draws are skipped, so that a software renderer's work does not count as Python's."""
    simulation, renderer = Simulation(_cubes(count, freezing=False)), Renderer(ctx)
    previous, camera = simulation.frame(), Camera(position=(-20, 30, -20), target=(20, 0, 20))
    simulation.step()

    def draw() -> None:
        renderer.draw(previous, simulation.frame(), 0.5, camera, (64, 36), DrawOptions(quality="low"))

    render = moderngl.VertexArray.render
    moderngl.VertexArray.render = lambda *_, **__: None  # type: ignore[method-assign]
    try:
        draw()
        return median(_timed(draw, 5) for _ in range(9)), renderer.draw_calls
    finally:
        moderngl.VertexArray.render = render  # type: ignore[method-assign]
        renderer.release()


def frames() -> list[Row]:
    ctx = windowless_context()
    many, few = _frame_cost(ctx, 5000), _frame_cost(ctx, 50)
    ctx.release()
    return [
        ("Python's share of a frame with 5,000 bodies, against 50", many[0], few[0], "ms"),
        ("Its draw calls", many[1], few[1], ""),
    ]


def main(arguments: Sequence[str] | None = None) -> None:
    parts = {part.__name__: part for part in (piles, crowd, loading, frames)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scaling", description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="measure only this; may be repeated")
    parser.add_argument("--write", action="store_true", help="rewrite the results in docs/scaling.md")
    parser.add_argument("--pile", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args(arguments)
    if options.write and options.only:
        parser.error("--write needs the whole table, so leave out --only")
    if options.pile:
        _print_cost_of_pile(options.pile)
        return
    report.require([Rapier])
    compile_kernels(nodes=())
    with one_core():
        found = [row for name in options.only or parts for row in parts[name]()]
    rows = [[text, f"{a:.3g} {unit}", f"{b:.3g} {unit}", f"{a / b:.3g}"] for text, a, b, unit in found]
    report.publish(
        f"{report.table(['Measure', 'First', 'Second', 'Ratio'], rows)}\n\n"
        f"{report.provenance(parser.prog, [Ballast, Rapier])}\n- Clock: {CLOCK_NAME}, on one core",
        report.DOCS / "scaling.md" if options.write else None,
    )


if __name__ == "__main__":
    main()

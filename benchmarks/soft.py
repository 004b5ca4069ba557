"""Time a cloth in Ballast and in Rapier in one run, and see how far their ropes stretch."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

import physics
from benchmarks import report
from benchmarks.engines.ballast import Ballast
from benchmarks.engines.rapier import Rapier
from benchmarks.speed import CLOCK, CLOCK_NAME, TURNS, one_core
from physics.compiling import compile_kernels
from physics.geometry.arrays import Floats, lengths

SIDE, HEIGHT, BALL = 2.0, 0.6, 0.5  # A 1 kg sheet falls 0.1 m onto a ball.
ROPE_LENGTH, ROPE_MASS, ROPE_SEGMENTS, ROPE_DRAG = 2.0, 0.1, 20, 2.0
ROPE_STEPS: Final = 600
STIFF_HERTZ: Final = 1e6
# Rapier's links are springs by default. Stiffened, they are not; the number is that of its added iterations.
RAPIER_SETTINGS: Final = {"Rapier": None, "Rapier, stiffened": 0, "Rapier, stiffened, 16 more iterations": 16}
TITLES: Final = ("Ballast", *RAPIER_SETTINGS)


@dataclass(frozen=True)
class Trial:
    step: Callable[[], object]
    particles: Callable[[], Floats]


def _ours(*nodes: Any) -> Trial:
    world = physics.World()
    world.settings.freezing = False
    for node in nodes:
        world.add(node)
    return Trial(world.step, lambda: world["soft"].particles)


def _theirs(make: Callable[[Any], Any], with_ball: bool) -> list[Trial]:
    """Return a trial in Rapier for each of `RAPIER_SETTINGS`."""
    return [_in_rapier(make, with_ball, passes) for passes in RAPIER_SETTINGS.values()]


def _in_rapier(make: Callable[[Any], Any], with_ball: bool, passes: int | None) -> Trial:
    import rapier3d

    world = rapier3d.PhysicsWorld(gravity=(0, -9.81, 0))
    world.set_num_threads(1)
    if with_ball:
        world.add_body(rapier3d.RigidBody.fixed(), [rapier3d.Collider.ball(BALL)])
    built = make(rapier3d.SoftBody).can_sleep(False)
    if passes is not None:
        built = built.softness(rapier3d.SpringCoefficients(STIFF_HERTZ, 1.0)).additional_solver_iterations(passes)
    handle = world.add_soft_body(built)
    return Trial(world.step, lambda: np.asarray(world.soft_bodies[handle].particle_positions, float))


def drapes(count: int, self_collision: bool) -> tuple[Trial, ...]:
    cell, corner = SIDE / (count - 1), (-SIDE / 2, HEIGHT, -SIDE / 2)
    sheet = physics.Cloth(
        name="soft",
        position=(0, HEIGHT, 0),
        size=(SIDE, SIDE),
        resolution=(count, count),
        self_collision=self_collision,
    )
    return _ours(physics.Dummy(shapes=(physics.Sphere(radius=BALL),)), sheet), *_theirs(
        lambda kinds: (
            kinds.cloth(corner, (cell, 0, 0), (0, 0, cell), count, count).mass(1).self_contacts(self_collision)
        ),
        True,
    )


def hangings(load: float) -> tuple[Trial, ...]:
    end, masses = (0, -ROPE_LENGTH, 0), [ROPE_MASS / ROPE_SEGMENTS] * ROPE_SEGMENTS
    return _ours(
        physics.Rope(name="soft", points=((0, 0, 0), end), segments=ROPE_SEGMENTS, mass=ROPE_MASS, drag=ROPE_DRAG),
        physics.Rigid(name="load", position=end, mass=load, drag=ROPE_DRAG),
        physics.PinJoint(a="soft"),
        physics.PinJoint(a="soft", b="load", anchor=end),
    ), *_theirs(
        lambda kinds: (
            kinds.rope((0, 0, 0), end, ROPE_SEGMENTS + 1)
            .masses([*masses, masses[0] + load])
            .pinned_particles([0])
            .linear_damping(ROPE_DRAG)
        ),
        False,
    )


def _drape_rows(count: int, steps: int, self_collision: bool) -> list[list[str]]:
    trials = drapes(count, self_collision)
    spent = dict.fromkeys(trials, 0.0)
    for trial in trials:
        trial.step()
    for turn, share in enumerate(np.diff(np.linspace(0, steps, TURNS + 1, dtype=int))):
        for trial in reversed(trials) if turn % 2 else trials:
            start = CLOCK()
            for _ in range(share):
                trial.step()
            spent[trial] += CLOCK() - start
    rows = []
    for title, (trial, seconds) in zip(TITLES, spent.items(), strict=True):
        grid = trial.particles().reshape(count, count, 3)
        links = np.concatenate([lengths(np.diff(grid, axis=axis)).ravel() for axis in (0, 1)])
        ratio, strain = spent[trials[0]] / max(seconds, 1e-9), np.percentile(links, 99) * (count - 1) / SIDE - 1
        rows.append(
            ["On" if self_collision else "Off", title, f"{1000 * seconds / steps:.3g}", f"{ratio:.2g}", f"{strain:.1%}"]
        )
    return rows


def _hanging_row(times: int) -> list[str]:
    row = [f"{times} times"]
    for trial in hangings(times * ROPE_MASS):
        for _ in range(ROPE_STEPS):
            trial.step()
        row.append(f"{lengths(np.diff(trial.particles(), axis=0)).sum() / ROPE_LENGTH - 1:.2%}")
    return row


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soft", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small cloth and few steps, to see that it runs")
    parser.add_argument("--write", action="store_true", help="rewrite the results in docs/rope-and-cloth.md")
    options = parser.parse_args(arguments)
    if options.write and options.quick:
        parser.error("--write takes no --quick: the page holds the whole run")
    report.require([Rapier])
    compile_kernels(None)
    count, steps = (12, 20) if options.quick else (40, 120)
    header = ["Self-collision", "Engine", "ms per step", "Ballast ÷ this", "Strain"]
    with one_core() as pinned:
        cloth = report.table(header, [row for on in (False, True) for row in _drape_rows(count, steps, on)])
    rope = report.table(["Load over the rope's mass", *TITLES], map(_hanging_row, (2, 200)))
    command = report.command_line(parser.prog, arguments)
    report.publish(
        f"A {count}×{count} cloth falls on a ball. Times are for one step, over the first {steps}. "
        f"The strain is that which 1% of its threads' links exceed at the end.\n\n{cloth}\n\n"
        f"How much longer a rope of {ROPE_SEGMENTS} segments is with a load at rest on its end:\n\n{rope}\n\n"
        f"{report.provenance(command, [Ballast, Rapier])}\n"
        f"- Clock: {CLOCK_NAME}, {'pinned to one core' if pinned else 'not pinned to a core'}",
        report.DOCS / "rope-and-cloth.md" if options.write else None,
    )


if __name__ == "__main__":
    main()

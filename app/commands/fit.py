"""`ballast fit`: finds the values of keys that explain a measured motion."""

import argparse
import json
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from app.commands.flags import declare_changes, declare_scene
from app.commands.outputs import output_to, plot_target
from app.commands.scene_setup import compile_for, prepared_scene, split_setting
from app.commands.terminal import print_table, progress, report
from app.experiments.plots import plot_fit
from app.experiments.traces import MeasuredTrace, read_trace
from physics.errors import SceneError, suggestion
from physics.model.scene import Scene

if TYPE_CHECKING:
    from app.experiments.parameter_fit import Fit, Problem


def declare(parser: argparse.ArgumentParser) -> None:
    declare_scene(parser)
    parser.add_argument(
        "--vary",
        action="append",
        required=True,
        metavar="KEY",
        help="a key to find, such as ball.drag; KEY=LOW:HIGH keeps it in a range; may be repeated",
    )
    parser.add_argument("--to", type=Path, required=True, metavar="TRACE", help="a CSV of time and position")
    parser.add_argument("--body", metavar="NAME", help="the body that was measured (default: the one that is varied)")
    parser.add_argument("--json", action="store_true", help="print the values, drag_model and residual as JSON")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the fit in a .png, .svg or .pdf file")
    declare_changes(parser)


def execute(options: argparse.Namespace) -> None:
    scene = prepared_scene(options.scene, options.drop, options.set)
    with output_to(plot_target(options.plot, [options.scene, options.to, *options.drop])) as picture:
        keys = dict(_key_and_bounds(text, scene) for text in options.vary)
        problem = problem_of(scene, keys, lambda body: read_trace(options.to, body), options.body)
        from app.experiments.parameter_fit import solve_fit

        with progress("Fitting") as update:
            fit = solve_fit(problem, update)
        if picture:
            plot_fit(picture, options.plot.suffix, fit)
        # Within the block, so that the values are shown even if the plot cannot replace its file.
        for notice in (*(f"{options.to}: {notice}" for notice in problem.trace.notices), *fit.notices):
            report(notice)
        if options.json:
            print(json.dumps({"values": fit.values, "drag_model": fit.drag_model, "residual": fit.residual}))
        else:
            _print_fit(fit, problem)


def _key_and_bounds(text: str, scene: Scene) -> tuple[str, tuple[float, float] | None]:
    key, listed = split_setting(text, [node.name for node in scene.nodes])
    if listed is None:
        return key, None
    try:
        low, high = sorted(map(float, listed.split(":")))
    except ValueError:
        low = high = math.nan
    if not math.isfinite(high - low):
        raise SceneError(f'--vary: "{text}" must be KEY or KEY=LOW:HIGH, such as ball.drag or ball.drag=0:5')
    return key, (low, high)


def problem_of(
    scene: Scene,
    keys: dict[str, tuple[float, float] | None],
    read: Callable[[str | None], MeasuredTrace],
    body: str | None,
) -> "Problem":
    """Set up the fit, and settle which body was measured: by --body, the varied keys, the scene or the trace."""
    compile_for(scene)
    from app.experiments.parameter_fit import Problem
    from app.experiments.unknowns import unknown_of
    from physics.simulation import Simulation

    simulation = Simulation(scene)
    try:
        unknowns = [unknown_of(simulation, key, bounds) for key, bounds in keys.items()]
    except SceneError as error:
        raise SceneError(f"--vary {error}") from None
    moving = simulation.moving()[0]
    if body is not None and body not in moving and body not in simulation.parts:
        raise SceneError(f'--body: nothing that moves is named "{body}".{suggestion(body, moving)}')
    body = body or _only([unknown.name for unknown in unknowns if unknown.name in moving]) or _only(moving)
    trace = read(body)
    if (body := body or trace.body) is None or body not in simulation:
        raise SceneError(
            f"say which body was measured, with --body.{suggestion('', moving)}"
            if moving
            else "no body moves in this scene"
        )
    return Problem(scene, body, unknowns, trace)


def _only(names: Sequence[str]) -> str | None:
    return names[0] if len(set(names)) == 1 else None


def _print_fit(fit: "Fit", problem: "Problem") -> None:
    print(f'The best fit of "{fit.body}" to {len(fit.times)} points along {", ".join(fit.axes)}:\n')
    found = [
        (each.key, f"{fit.values[each.key]:.6g} ± {fit.errors[each.key]:.2g} {each.unit}") for each in problem.unknowns
    ]
    print_table([*found, ("drag model", fit.drag_model), ("residual", f"{fit.residual:.3g} m (RMS)")])
    if fit.models:
        print()
        rows = [
            [each.drag_model, *(f"{value:.6g}" for value in each.values.values()), f"{each.residual:.3g}"]
            for each in fit.models
        ]
        if fit.rival:
            rows.append(["quadratic", *[""] * len(fit.values), f"{fit.rival.residual:.3g}"])
        print_table([["drag model", *fit.values, "residual (m)"], *rows], right_from=1)

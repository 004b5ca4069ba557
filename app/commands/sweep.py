"""`ballast sweep`: runs a scene under each combination of some values, and makes a row of each run."""

import argparse
import contextlib
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Final

from app.commands.csv_rows import display_text, row_of, text_cell, value_cell
from app.commands.flags import declare_changes, declare_scene, declare_seconds, seconds_for
from app.commands.outputs import csv_target, outputs_to, plot_target
from app.commands.scene_setup import compile_for, prepared_scene
from app.commands.terminal import print_table, progress, report
from app.commands.vary import Varied, combinations, varied_keys, with_values
from app.experiments.plots import plot_sweep
from app.experiments.watch import Watch
from app.video.explaining.units import unit_of_path
from physics.errors import SceneError
from physics.model.fields import GateField
from physics.model.limits import MOST_RUNS, MOST_SWEEP_CELLS
from physics.model.scene import Scene

if TYPE_CHECKING:
    from app.experiments.outcomes import Outcome

# With more gates times bodies than this, only the pairs that met get a column.
_MOST_EMPTY_GATE_COLUMNS: Final = 1000


def declare(parser: argparse.ArgumentParser) -> None:
    declare_scene(parser)
    parser.add_argument(
        "--vary",
        action="append",
        required=True,
        metavar="KEY=A,B,C",
        help="the values of a key: a list, or a range FROM:TO:STEP; repeat it for a grid",
    )
    declare_seconds(parser)
    parser.add_argument("--csv", metavar="OUT", help="write a row for each run; - is standard output")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the results in a .png, .svg or .pdf file")
    parser.add_argument(
        "--watch",
        action="append",
        default=[],
        metavar="KEY",
        help="report this value at the end, in place of the bodies; may be repeated",
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, not on this machine's cores")
    declare_changes(parser)


def execute(options: argparse.Namespace) -> None:
    scene = prepared_scene(options.scene, options.drop, options.set)
    varied = varied_keys(options.vary, scene, MOST_RUNS)
    _check_size(varied, len(options.watch) or 6 * len(scene.bodies))
    inputs = [options.scene, *options.drop]
    csv, plot = csv_target(options.csv, inputs), plot_target(options.plot, inputs, options.csv)
    grid, keys = list(combinations(varied)), [each.key for each in varied]
    with outputs_to(csv, plot) as (table, picture):
        outcomes, gates = _outcomes(scene, grid, options)
        # A varied key, such as a position, may be an end state too.
        ends = [
            {f"{key} at end" if key in keys else key: value for key, value in each.states.items()} for each in outcomes
        ]
        states = _columns(ends)
        gates = _columns([gates, *(outcome.gates for outcome in outcomes)])
        rows = [
            {**end, **outcome.gates, **values, "warning": outcome.warning, "error": outcome.error}
            for values, end, outcome in zip(grid, ends, outcomes, strict=True)
        ]
        remarks = ["warning"] * any(outcome.warning for outcome in outcomes) + ["error"]
        header = _columns([keys, states, gates, remarks])
        if table:
            table.write(row_of([text_cell(column) for column in header]).encode(errors="replace"))
            for row in rows:
                table.write(row_of([_cell(row.get(column)) for column in header]).encode(errors="replace"))
        else:
            print_table([header, *([display_text(row.get(column), 6) for column in header] for row in rows)])
        if picture:
            times = dict.fromkeys(sorted(gates, key=lambda column: ".left." in column), "s")
            units = {column: unit_of_path(column) for column in sorted(states, key=unit_of_path)}
            plot_sweep(picture, options.plot.suffix, keys, units | times if options.watch else times | units, rows)
    if failed := sum(bool(outcome.error) for outcome in outcomes):
        report(f"{failed} of {len(outcomes)} runs failed; their rows say why")


def _check_size(varied: Sequence[Varied], columns: int) -> None:
    if (cells := math.prod(len(each.values) for each in varied) * columns) > MOST_SWEEP_CELLS:
        raise SceneError(
            f"--vary: the table would hold {cells:,} values, and the limit is {MOST_SWEEP_CELLS:,}; "
            "choose its columns with --watch"
        )


def _outcomes(
    scene: Scene, grid: Sequence[dict[str, str]], options: argparse.Namespace
) -> tuple[list["Outcome"], list[str]]:
    """Run the grid, and return its outcomes, and the gate columns that are wanted even if no run fills them.

    If every run fails, that is bad input.
    """
    runs, refusals = {}, {}
    for number, values in enumerate(grid):
        try:
            runs[number] = with_values(scene, values)
        except SceneError as error:
            refusals[number] = error
    if not runs:
        raise refusals[0]
    # A mesh that one run lacks is that run's error, but the kernels are compiled once, before any worker starts.
    first = next(iter(runs.values()))
    with contextlib.suppress(SceneError):
        compile_for(first)
    from app.experiments.cluster import cluster_outcomes
    from app.experiments.outcomes import Outcome
    from app.experiments.workers import local_outcomes

    gates = _gate_columns(first, options.watch)
    done = {number: Outcome.failure(error) for number, error in refusals.items()}
    work = runs, seconds_for(scene, options.seconds), options.watch
    results = local_outcomes(*work) if options.scheduler is None else cluster_outcomes(options.scheduler, *work)
    with progress(f"Sweeping {len(grid)} runs") as update, contextlib.closing(results):
        update(len(done), len(grid))
        for number, outcome in results:
            done[number] = outcome
            update(len(done), len(grid))
    if all(outcome.error for outcome in done.values()):
        raise SceneError(f"every run failed; the first: {done[0].error}")
    return [done[number] for number in range(len(grid))], gates


def _gate_columns(scene: Scene, watched: Sequence[str]) -> list[str]:
    """Return the columns for each gate and moving body. On the way, refuse a bad --watch before the long wait."""
    from physics.simulation import Simulation

    try:
        simulation = Simulation(scene)
    except SceneError:
        return []
    Watch(scene, watched, simulation)
    gates, bodies = [node.name for node in scene.fields if isinstance(node, GateField)], simulation.moving()[0]
    if len(gates) * len(bodies) > _MOST_EMPTY_GATE_COLUMNS:
        return []
    return [f"{gate}.{key}.{body}" for gate in gates for body in bodies for key in ("entered", "left")]


def _columns(groups: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(column for group in groups for column in group))


def _cell(value: object) -> str:
    """Return a CSV cell.

    A varied number is text as it was typed, and a negative one must not be marked as a formula.
    """
    with contextlib.suppress(ValueError):
        if isinstance(value, str) and math.isfinite(float(value)):
            return value
    return value_cell(value)

"""Sweeps and fits, as functions."""

import contextlib
import itertools
import logging
import os
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from app.commands.fit import problem_of
from app.commands.outputs import output_to, plot_target
from app.commands.terminal import progress
from app.commands.vary import check_shared_look, combinations, with_values
from app.experiments.cluster import cluster_outcomes
from app.experiments.outcomes import Outcome, outcome_of
from app.experiments.parameter_fit import solve_fit
from app.experiments.plots import plot_fit, plot_sweep
from app.experiments.traces import MeasuredTrace, read_trace, trace_of
from app.experiments.watch import Stepper, Watch, step_until
from app.experiments.workers import local_outcomes
from app.video.explaining.units import unit_of_path
from ballast.arguments import Vary, flags_as_arguments, varied_of, without_flags
from ballast.stepping import (
    OnStep,
    Source,
    check_callback,
    check_key_paths,
    checked_number,
    names_node,
    steps_until,
    world_of,
)
from physics.errors import SceneError
from physics.handles import Handle, name_of
from physics.model.limits import MOST_RUNS
from physics.model.scene import Scene
from physics.simulation import Simulation
from physics.tracing import array_of
from physics.world import World

File = str | os.PathLike[str]
log = logging.getLogger("ballast")


def sweep(
    world: Source,
    seconds: float,
    *key_paths: str,
    vary: Vary,
    on_step: OnStep | None = None,
    plot: File | None = None,
    scheduler: str | None = None,
) -> dict[str, NDArray[Any]]:
    """Run a world from where it stands under each combination of some values, and return a row for each run.

    There is an array for each varied key, for each key path at the end, for each gate's times, and for "error".
    Without key paths, it has each body's position and velocity. The world stays as it is.
    """
    world, seconds = world_of(world), checked_number(seconds, "seconds")
    check_callback(on_step)
    check_key_paths(key_paths)
    if not (varied := varied_of(vary, MOST_RUNS)):
        raise SceneError('vary: name a key and its values, such as {"ball.drag": [0, 1, 2]}')
    check_shared_look(keys := [each.key for each in varied], scene := _scene_of(world), "vary")
    grid = list(combinations(varied))
    with flags_as_arguments(), output_to(plot_target(Path(plot) if plot else None, [])) as picture:
        # A controller may yet add the body of a key path.
        awaited = [path for path in key_paths if on_step and not names_node(world._simulation, path)]
        watch = Watch(scene, [path for path in key_paths if path not in awaited], world._simulation)
        outcomes = _outcomes(world, scene, grid, seconds, key_paths, on_step, scheduler)
        ends = [each.states | each.gates for each in outcomes]
        columns = dict.fromkeys(itertools.chain(watch.columns, *ends))
        unread = [path for path in awaited if not any(f"{column}.".startswith(f"{path}.") for column in columns)]
        columns |= dict.fromkeys(Watch(scene, unread, world._simulation).columns)
        table = {column: array_of([end.get(column) for end in ends]) for column in columns}
        if picture and plot:
            drawn = _named_apart(table, keys)
            rows = [{column: own[row] for column, own in drawn.items()} | values for row, values in enumerate(grid)]
            plot_sweep(picture, Path(plot).suffix, keys, {column: unit_of_path(column) for column in drawn}, rows)
    given = zip(*itertools.product(*(each.given for each in varied)), strict=True)
    return {
        **dict(zip(keys, map(array_of, given), strict=True)),
        **_named_apart(table | _vectors_in(table), keys),
        "error": np.array([without_flags(outcome.error) for outcome in outcomes]),
    }


def _named_apart(table: Mapping[str, NDArray[Any]], varied: Sequence[str]) -> dict[str, NDArray[Any]]:
    return {f"{column} at end" if column in varied else column: values for column, values in table.items()}


def _scene_of(world: World) -> Scene:
    journal = world._journal
    return journal.scene if journal.scene and journal.is_untouched else world.to_scene()


def _vectors_in(table: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """Return an array of vectors for each set of columns that are a vector's parts."""
    stems = (column[:-2] for column in table if column.endswith(".x") and f"{column[:-2]}.z" in table)
    return {
        stem: np.column_stack([table[f"{stem}.{axis}"] for axis in "xyzw" if f"{stem}.{axis}" in table])
        for stem in stems
    }


def _outcomes(
    world: World,
    scene: Scene,
    grid: Sequence[dict[str, str]],
    seconds: float,
    watched: Sequence[str],
    on_step: OnStep | None,
    scheduler: str | None,
) -> list[Outcome]:
    runs, done = dict[int, Scene](), dict[int, Outcome]()
    for number, values in enumerate(grid):
        try:
            runs[number] = with_values(scene, values)
        except SceneError as error:
            done[number] = Outcome.failure(error)
    if on_step or world._laws:
        if scheduler:
            raise SceneError("scheduler: on_step and force laws run in this process, and cannot go to a cluster")
        results = _outcomes_here(runs, seconds, watched, _stepper(world, on_step))
    elif scheduler:
        results = cluster_outcomes(scheduler, runs, seconds, watched)
    else:
        results = local_outcomes(runs, seconds, watched)
    with progress(f"Sweeping {len(grid)} runs") as update, contextlib.closing(results):
        for number, outcome in results:
            done[number] = outcome
            update(len(done), len(grid))
    failed = [done[number].error for number in sorted(done) if done[number].error]
    if len(failed) == len(grid):
        raise SceneError(f"every run failed; the first: {failed[0]}")
    if failed:
        log.warning("%d of %d runs failed; the first: %s", len(failed), len(grid), without_flags(failed[0]))
    if warnings := [outcome.warning for outcome in done.values() if outcome.warning]:
        log.warning("%d of %d runs gave a warning, such as: %s", len(warnings), len(grid), warnings[0])
    return [done[number] for number in range(len(grid))]


def _outcomes_here(
    runs: Mapping[int, Scene], seconds: float, watched: Sequence[str], stepper: Stepper
) -> Generator[tuple[int, Outcome], None, None]:
    """Yield each run's number and outcome. A fault in the script's own code is raised, and is no run's error."""
    faults: list[Exception] = []

    def noting(simulation: Simulation, until: float) -> Iterator[None]:
        try:
            yield from stepper(simulation, until)
        except Exception as error:
            faults.extend([error] * (not isinstance(error, SceneError)))
            raise

    for number, scene in runs.items():
        outcome = outcome_of(scene, seconds, watched, noting)
        if faults:
            raise faults[0]
        yield number, outcome


def _stepper(world: World, on_step: OnStep | None) -> Stepper:
    """Return what steps another simulation under a world's force laws and a controller, which may hold its handles."""

    def steps(simulation: Simulation, until: float) -> Iterator[None]:
        yield
        with world._journal.lent_to(simulation):
            yield from steps_until(world, until, on_step)

    return steps if on_step or world._laws else step_until


@dataclass(frozen=True, eq=False)
class Fit:
    """The values that best explain a measured motion."""

    values: dict[str, float]
    errors: dict[str, float]  # Standard errors; infinite for a key that the motion does not settle.
    drag_model: str
    residual: float  # RMS, m.
    notices: tuple[str, ...]  # What was assumed, and what to beware of.
    # The measured times and positions as they lie in the scene, and the body at those times, along `axes`.
    axes: tuple[str, ...] = field(repr=False)
    times: NDArray[np.float64] = field(repr=False)
    measured: NDArray[np.float64] = field(repr=False)
    simulated: NDArray[np.float64] = field(repr=False)


def fit(
    world: Source,
    vary: str | Sequence[str] | Mapping[str, tuple[float, float] | None],
    to: File | Mapping[str, ArrayLike],
    *,
    body: str | Handle | None = None,
    on_step: OnStep | None = None,
    plot: File | None = None,
) -> Fit:
    """Find the values of some keys for which a body best follows a measured motion. The world stays as it is.

    `vary` is one or more key paths, or a dict of those and their ranges. `to` is a CSV file, or a dict of columns such
    as "time" and "y", or what `trace` gives for a position.
    """
    world = world_of(world)
    check_callback(on_step)
    with flags_as_arguments(), output_to(plot_target(Path(plot) if plot else None, [])) as picture:
        problem = problem_of(_scene_of(world), _ranges_of(vary), lambda name: _measured(to, name), name_of(body))
        problem.stepper = _stepper(world, on_step)
        with progress("Fitting") as update:
            best = solve_fit(problem, update)
        if picture and plot:
            plot_fit(picture, Path(plot).suffix, best)
    notices = tuple(map(without_flags, (*problem.trace.notices, *best.notices)))
    for notice in notices:
        log.warning("%s", notice)
    curves = best.axes, best.times, best.measured, best.simulated
    return Fit(best.values, best.errors, best.drag_model, best.residual, notices, *curves)


def _ranges_of(vary: Any) -> dict[str, tuple[float, float] | None]:
    try:
        given = vary if isinstance(vary, Mapping) else dict.fromkeys([vary] if isinstance(vary, str) else vary)
        ends = {key: None if span is None else np.array(span, float).reshape(2) for key, span in given.items()}
    except (TypeError, ValueError):
        ends = {}
    if not ends or not all(
        isinstance(key, str) and (own is None or np.isfinite(own).all()) for key, own in ends.items()
    ):
        raise SceneError(f'vary: must be key paths, or a dict such as {{"ball.drag": (0, 5)}}, not {vary!r}')
    return {key: None if own is None else (float(own.min()), float(own.max())) for key, own in ends.items()}


def _measured(to: File | Mapping[str, ArrayLike], body: str | None) -> MeasuredTrace:
    """Read a file, or some columns as if they were one, so that both are checked and understood alike."""
    if isinstance(to, str | os.PathLike):
        return read_trace(Path(to), body)
    try:
        columns = dict(_columns_in(to, body))
        table = np.column_stack(list(columns.values()))
    except (AttributeError, TypeError, ValueError):
        raise SceneError('to: must be a file, or a dict of columns of one length, such as "time" and "y"') from None
    lines = [",".join(columns), *(",".join(map(repr, row)) for row in table.tolist())]
    try:
        return trace_of("\n".join(lines).encode(), body)
    except SceneError as error:
        raise SceneError(f"to: {error}") from None


def _columns_in(to: Mapping[str, ArrayLike], body: str | None) -> Iterator[tuple[str, NDArray[np.float64]]]:
    for key, given in to.items():
        owner, found, axis = key.rpartition(".position")
        if "." in key and not (found and body in (None, owner)):
            continue
        values = np.asarray(given, float)
        if values.ndim == 2 and (found or key == "position"):
            yield from zip("xyz", values.T, strict=False)
        elif values.ndim == 1:
            yield axis.removeprefix(".") if found else key, values

"""Finds the values of keys for which a body best follows a trace, by least squares."""

import contextlib
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Final, get_args

import numpy as np
from scipy.interpolate import Akima1DInterpolator
from scipy.optimize import least_squares
from scipy.stats import qmc

from app.experiments.engine_presets import drag_for, lag_of
from app.experiments.fit_notices import clock_notices, drag_notices, is_vacuum, mirror_signs, no_effect, value_notices
from app.experiments.headings import ANY_AXIS
from app.experiments.outcomes import capture_warnings
from app.experiments.traces import MeasuredTrace
from app.experiments.unknowns import Unknown, unknown_of
from app.experiments.watch import Stepper, step_until
from physics.editing import edited
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.model.bodies import Rigid, Solid
from physics.model.events import Event
from physics.model.limits import LONGEST_FIT
from physics.model.scene import Scene
from physics.model.settings import DragModel
from physics.simulation import Simulation
from physics.systems import live_keys

_STARTS: Final = 3  # How many of the best trials are refined.
_SCATTERED_TRIALS: Final = 64  # With several keys.
_MOST_ROUNDS: Final = 25
_NUDGE: Final = 1e-4  # For slopes. Contacts are solved in float32, which a smaller one would not stir.
_EXACT: Final = 1e-7  # m. Residuals below this are equally good.
# Another drag model wins if the likelihood is e⁴ times greater, which noise does less than once in 200 times.
_EVIDENCE: Final = 8.0
# A trace is moved or mirrored only if that leaves less than this share of the residual.
_GAIN: Final = 0.5
_LATEST_START: Final = 30.0  # s. A trace whose clock starts later does not count from the scene's start.
_AIR: Final = 1.2  # kg/m³
_RIVAL_TRIALS: Final = np.geomspace(0.01, 1000, 11)  # Of a drag, or of a drag coefficient.

Trajectory = Callable[[Floats], Floats]  # From times to positions.


@dataclass(frozen=True)
class Alignment:
    """The way in which a trace's clock and axes lie in the scene. A video has its own."""

    delay: float = 0.0  # The trace's time at the scene's start.
    moved: bool = False  # Its origin and the directions of its axes are free.


@dataclass(frozen=True)
class Rival:
    """The best fit under the other law of drag: quadratic where a linear one was sought, and the reverse."""

    is_quadratic: bool
    settings: str  # The keys that give it, as KEY=VALUE.
    residual: float


@dataclass(frozen=True, eq=False)
class Fit:
    """The values that a search found, and how well they explain the trace."""

    body: str
    values: dict[str, float]
    errors: dict[str, float]  # Standard errors; infinite for a key that the trace does not settle.
    drag_model: DragModel
    residual: float  # RMS, m.
    alignment: Alignment
    # The trace as it lies in the scene, and the body at those times.
    times: Floats
    axes: tuple[str, ...]
    measured: Floats
    simulated: Floats
    notices: tuple[str, ...] = ()
    models: tuple["Fit", ...] = ()  # The best under each drag model, if they were compared.
    rival: Rival | None = None


class Problem:
    """What is to be fitted: a scene, the body that was measured, its trace, and the keys to find."""

    def __init__(self, scene: Scene, body: str, unknowns: Sequence[Unknown], trace: MeasuredTrace) -> None:
        self.scene, self.body, self.unknowns, self.trace = scene, body, tuple(unknowns), trace
        self.on_trial: Callable[[], None] = lambda: None
        self.stepper: Stepper = step_until
        first, last = trace.times[0], trace.times[-1]
        delays = dict.fromkeys(
            [0.0, float(first)] if -(last - first) < first < _LATEST_START and last > 0 else [float(first)]
        )
        # The plainest first. A trace that has its own origin is more likely than not to have its own clock.
        self.alignments = [*map(Alignment, delays), *(Alignment(delay, True) for delay in reversed(delays))]
        self.seconds = last - min(delays)
        if self.seconds / scene.world.timestep > LONGEST_FIT:
            raise SceneError(
                f"the trace lasts {self.seconds:g} s, which is over the limit of {LONGEST_FIT:,} steps; "
                'if its times are not seconds, say so in its header, as in "time (ms)"'
            )
        spec = next((node for node in scene.bodies if node.name == body), None)
        self.own_model: DragModel = getattr(spec, "drag_model", None) or scene.world.drag_model
        compares = hasattr(spec, "drag_model") and any(
            unknown.is_drag and unknown.name in (body, "world") for unknown in unknowns
        )
        self.other_models: list[DragModel] = [own for own in get_args(DragModel) if compares and own != self.own_model]
        self.axes = trace.axes
        if trace.axes == (ANY_AXIS,):
            path = self.path([unknown.start for unknown in unknowns], self.own_model)
            reach = np.ptp(path(np.linspace(0, self.seconds, 50)), axis=0) + np.array([0, _EXACT, 0])
            self.axes = ("xyz"[int(reach.argmax())],)

    def is_better(self, residual: float, other: float) -> bool:
        """Return whether one residual is lower than another by more than noise would make it."""
        count = int(np.isfinite(self.trace.positions).sum())
        return 2 * count * math.log(math.hypot(other, _EXACT) / math.hypot(residual, _EXACT)) >= _EVIDENCE

    def edits(self, values: Sequence[float], model: DragModel) -> list[Event]:
        """Return the edits that put some values and a drag model into the scene."""
        edits = [Event(set=unknown.key, to=float(value)) for unknown, value in zip(self.unknowns, values, strict=True)]
        return edits + [Event(set=f"{self.body}.drag_model", to=model)] * (model != self.own_model)

    def path(self, values: Sequence[float], model: DragModel) -> Trajectory:
        """Simulate, and return the body's position as a function of time. Once removed, it stays where it last was."""
        self.on_trial()
        scene = self.scene
        for edit in self.edits(values, model):
            scene = edited(scene, edit)
        simulation, times, places = Simulation(scene), [], list[Floats]()
        with capture_warnings():
            # The spline needs two steps beyond the last time.
            for _ in self.stepper(simulation, self.seconds + 3 * scene.world.timestep):
                times.append(simulation.time)
                places.append(_measured_point(simulation, self.body) if self.body in simulation else places[-1])
        # Akima's spline is exact on a parabola, and does not ring at a bounce.
        spline = Akima1DInterpolator(times, np.array(places))
        return lambda at: np.asarray(spline(np.clip(at, 0, times[-1])))

    def compared(self, path: Trajectory, alignment: Alignment) -> tuple[Floats, Floats]:
        """Return the measured and the simulated positions, in the scene's axes."""
        measured = self.trace.positions
        simulated = path(self.trace.times - alignment.delay)[:, ["xyz".index(axis) for axis in self.axes]]
        if not alignment.moved:
            return measured, simulated
        middle = np.nanmean(np.where(np.isnan(measured), np.nan, simulated), axis=0)
        measured = measured - np.nanmean(measured, axis=0)
        return middle + measured * np.where(np.nansum(measured * (simulated - middle), axis=0) < 0, -1, 1), simulated

    def misses(self, path: Trajectory, alignment: Alignment) -> Floats:
        """Return the residuals, scaled so that their length is the RMS distance."""
        measured, simulated = self.compared(path, alignment)
        return np.asarray((simulated - measured)[np.isfinite(measured)] / math.sqrt(len(measured)))


def _measured_point(simulation: Simulation, name: str) -> Floats:
    """Return a body's position as a CSV gives it: the origin of a solid, and the centre of mass of any other."""
    spec = simulation.spec_of(name)
    key = "position" if isinstance(spec, Solid) else "center_of_mass"
    return np.asarray(simulation.get(name, key)) if key in live_keys(spec) else simulation.center_of(name).copy()


def solve_fit(problem: Problem, progress: Callable[[int, int], None] = lambda done, total: None) -> Fit:
    """Search coarsely for the best values, refine them, and compare drag models where a drag is sought.

    `progress` is called before each simulation, and may raise to stop the search.
    """
    trials = _trials(problem.unknowns)
    models = problem.other_models
    expected = len(trials) + 10 * (len(problem.unknowns) + 1) * (2 * _STARTS + 3 * len(models))
    counter = itertools.count()
    problem.on_trial = lambda: progress(min(next(counter), expected - 1), expected)

    scores = _scores(problem, trials)
    rows = []
    for column in _promising(scores, problem.alignments):
        alignment, starts = problem.alignments[column], trials[scores[:, column].argsort(kind="stable")[:_STARTS]]
        own = min((_refine(problem, start, problem.own_model, alignment) for start in starts), key=_residual)
        own = _unmirrored(problem, own)
        rows.append([own, *(_refine(problem, _start_under(problem, own, model), model, alignment) for model in models)])
    row, twin = _chosen_row(problem, rows)
    equals = [fit for fit in row if not problem.is_better(min(each.residual for each in row), fit.residual)]
    best = equals[0]
    idle = [unknown for unknown in problem.unknowns if _is_idle(problem, best, unknown)]
    best = replace(best, values=best.values | {unknown.key: unknown.start for unknown in idle})
    best = replace(best, models=tuple(row) if models else (), rival=_rival(problem, best, idle))
    notices = *clock_notices(problem, best, twin), *value_notices(problem, best, idle)
    return replace(best, notices=(*notices, *drag_notices(problem, best, equals)))


def _unmirrored(problem: Problem, fit: Fit) -> Fit:
    """Turn round what was found along a mirrored axis, if that fits as well."""
    for axis, sign in zip(fit.axes, mirror_signs(problem, fit), strict=True):
        flips = np.array([-1 if unknown.key.endswith(f".{axis}") else 1 for unknown in problem.unknowns])
        if sign < 0 and flips.min() < 0:
            other = _refine(problem, flips * list(fit.values.values()), fit.drag_model, fit.alignment)
            fit = fit if problem.is_better(fit.residual, other.residual) else other
    return fit


def _chosen_row(problem: Problem, rows: Sequence[list[Fit]]) -> tuple[list[Fit], Fit | None]:
    """Return the fits under the plainest alignment that is about as good as any.

    With a free origin and a free launch, a trace that starts late fits by either clock. The other's fit comes second.
    """
    bests = [min(row, key=_residual) for row in rows]
    place = next(place for place, fit in enumerate(bests) if _GAIN * _residual(fit) <= min(map(_residual, bests)))
    best, last = bests[place], bests[-1]
    if best is last or not best.alignment.moved or problem.is_better(best.residual, last.residual):
        return rows[place], None
    return (rows[-1], None) if problem.is_better(last.residual, best.residual) else (rows[place], last)


def _is_idle(problem: Problem, fit: Fit, unknown: Unknown) -> bool:
    """Return whether the motion is the same across a key's range, with the others as they were found."""
    if math.isfinite(fit.errors[unknown.key]):
        return False
    for value in np.quantile(unknown.trials(), (0, 0.25, 0.5, 0.75, 1)):
        with contextlib.suppress(SceneError):
            path = problem.path(list((fit.values | {unknown.key: value}).values()), fit.drag_model)
            if abs(problem.compared(path, fit.alignment)[1] - fit.simulated).max() > _EXACT:
                return False
    return True


def _rival(problem: Problem, fit: Fit, idle: Sequence[Unknown]) -> Rival | None:
    """Where a linear drag or a drag coefficient is sought, fit the other in its place."""
    body, square = problem.body, f"{problem.body}.drag_coefficient"
    drags = f"{body}.drag", "world.drag", square
    sought = [each for each in problem.unknowns if each.key in drags and each not in idle]
    spec = next((node for node in problem.scene.bodies if node.name == body), None)
    if len(sought) != 1 or not isinstance(spec, Rigid):
        return None
    settings: dict[str, float | str] = {sought[0].key: 0}
    if (is_quadratic := sought[0].is_drag) and is_vacuum(problem.scene):
        # A game's body may be lighter than air. It gets air so thin that it does not float.
        density = Simulation(problem.scene).get(body, "density")
        settings["world.air_density"] = _AIR if density > 20 * _AIR else float(f"{density / 500:.2g}")
    scene = problem.scene
    for key, value in (fit.values | settings).items():
        scene = edited(scene, Event(set=key, to=value))
    found = unknown_of(Simulation(scene), square if is_quadratic else f"{body}.drag")
    other = Problem(
        scene, body, [found, *(each for each in problem.unknowns if each not in (*sought, *idle))], problem.trace
    )
    other.on_trial, other.stepper, other.axes = problem.on_trial, problem.stepper, problem.axes
    rest = [fit.values[each.key] for each in other.unknowns[1:]]
    starts = (np.array([value, *rest]) for value in _RIVAL_TRIALS)
    start = min(
        starts, key=lambda row: np.linalg.norm(other.misses(other.path(row.tolist(), other.own_model), fit.alignment))
    )
    fits = [_refine(other, start, other.own_model, fit.alignment)]
    fits += [_refine(other, _start_under(other, fits[0], model), model, fit.alignment) for model in other.other_models]
    best = next(each for each in fits if not other.is_better(min(own.residual for own in fits), each.residual))
    settings |= {key: f"{value:.6g}" for key, value in best.values.items()}
    settings |= {f"{body}.drag_model": best.drag_model} if best.drag_model != other.own_model else {}
    return Rival(is_quadratic, ", ".join(f"{key}={value}" for key, value in settings.items()), best.residual)


def _residual(fit: Fit) -> float:
    return math.hypot(fit.residual, _EXACT)


def _trials(unknowns: Sequence[Unknown]) -> Floats:
    """Return rows of values to try: the scene's own, then each key across its range alone, then all scattered."""
    start = np.array([unknown.start for unknown in unknowns])
    rows = [start]
    for column, unknown in enumerate(unknowns):
        rows += [np.where(np.arange(len(start)) == column, value, start) for value in unknown.trials()]
    if len(unknowns) > 1:
        shares = qmc.Halton(len(unknowns), scramble=False).random(_SCATTERED_TRIALS * (len(unknowns) - 1))
        rows += list(
            np.column_stack([np.quantile(each.trials(), share) for each, share in zip(unknowns, shares.T, strict=True)])
        )
    return np.array(rows)


def _scores(problem: Problem, trials: Floats) -> Floats:
    """Return the residual of each trial under each alignment."""
    scores, refusal = np.full((len(trials), len(problem.alignments)), np.inf), None
    for row, values in zip(scores, trials, strict=True):
        try:
            path = problem.path(values, problem.own_model)
        except SceneError as error:  # Such as a low limit above the high one.
            refusal = refusal or error
            continue
        row[:] = [np.linalg.norm(problem.misses(path, alignment)) for alignment in problem.alignments]
    if refusal and np.isinf(scores).all():
        raise refusal
    known = scores[np.isfinite(scores).all(axis=1)]
    if np.ptp(known, axis=0).max() < _EXACT:
        raise SceneError(no_effect(problem, problem.unknowns))
    return scores


def _promising(scores: Floats, alignments: Sequence[Alignment]) -> list[int]:
    """Return the alignments that are worth refining, the plainest first.

    A coarse trial says little, so only the hopeless go.
    """
    best = scores.min(axis=0)
    return [column for column in range(len(alignments)) if column == 0 or best[column] < 30 * best.min() + _EXACT]


def _start_under(problem: Problem, fit: Fit, model: DragModel) -> Floats:
    """Return a fit's values, with each drag converted to give the same terminal speed under another model."""
    timestep = problem.scene.world.timestep
    return np.array(
        [
            drag_for(lag_of(value, fit.drag_model, timestep), model, timestep) if unknown.is_drag else value
            for unknown, value in zip(problem.unknowns, fit.values.values(), strict=True)
        ]
    )


def _refine(problem: Problem, start: Floats, model: DragModel, alignment: Alignment) -> Fit:
    """Refine values by least squares. It works on asinh(value / scale), so that large values move by ratios."""
    unknowns = problem.unknowns
    scales, lows = np.array([each.scale for each in unknowns]), np.array([each.low for each in unknowns])
    # Bullet's drag is the share lost in a second, so more than 1 changes nothing.
    highs = np.array(
        [1 if model == "bullet" and each.is_drag and each.low < 1 < each.high else each.high for each in unknowns]
    )
    bounds = np.arcsinh(lows / scales), np.arcsinh(highs / scales)
    count = int(np.isfinite(problem.trace.positions).sum())
    kept: dict[bytes, Floats] = {}

    def values_at(point: Floats) -> Floats:
        return np.asarray((scales * np.sinh(point)).clip(lows, highs))

    def misses(point: Floats) -> Floats:
        if point.tobytes() not in kept:
            try:
                kept[point.tobytes()] = problem.misses(problem.path(values_at(point).tolist(), model), alignment)
            except SceneError:
                kept[point.tobytes()] = np.full(count, 1e12)
        return kept[point.tobytes()]

    def slopes(point: Floats) -> Floats:
        nudges = np.diag(np.where(point + _NUDGE < bounds[1], _NUDGE, -_NUDGE))
        return np.column_stack([(misses(point + nudge) - misses(point)) / nudge.sum() for nudge in nudges])

    # The solver's first stride is as long as its start is far from zero, so it is given offsets from 1.
    origin = np.arcsinh(start.clip(lows, highs) / scales) - 1
    with np.errstate(all="ignore"):
        found = least_squares(
            lambda shift: misses(origin + shift),
            np.ones(len(start)).clip(bounds[0] - origin, bounds[1] - origin),
            lambda shift: slopes(origin + shift),
            (bounds[0] - origin, bounds[1] - origin),
            "dogbox",
            ftol=1e-6,
            xtol=1e-9,
            gtol=1e-14,
            max_nfev=_MOST_ROUNDS,
        )
    point = origin + found.x
    values, residual = values_at(point), float(np.linalg.norm(found.fun))
    errors = _standard_errors(found.jac, residual) * scales * np.cosh(point)
    keys = [unknown.key for unknown in unknowns]
    return Fit(
        problem.body,
        dict(zip(keys, values.tolist(), strict=True)),
        dict(zip(keys, errors.tolist(), strict=True)),
        model,
        residual,
        alignment,
        problem.trace.times - alignment.delay,
        problem.axes,
        *problem.compared(problem.path(values.tolist(), model), alignment),
    )


def _standard_errors(slopes: Floats, residual: float) -> Floats:
    """Return standard errors from the curvature of the sum of squares, infinite along any direction that is flat."""
    _, sizes, directions = np.linalg.svd(slopes, full_matrices=False)
    flat = sizes < max(1e-6 * sizes.max(), _EXACT)
    spread = np.linalg.norm(directions[~flat] / sizes[~flat, None], axis=0)
    errors = spread * residual / math.sqrt(max(len(slopes) - slopes.shape[1], 1))
    return np.where((abs(directions[flat]) > 0.01).any(axis=0), np.inf, errors)

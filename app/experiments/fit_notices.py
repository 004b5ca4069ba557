"""What the user should know of a fit: what was assumed, and what the trace does not settle."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Final

import numpy as np

from app.experiments.headings import ANY_AXIS
from app.experiments.unknowns import Unknown
from physics.geometry.arrays import Floats
from physics.model.fields import WindField
from physics.model.liquid import Liquid
from physics.model.scene import Scene
from physics.model.water import Water

if TYPE_CHECKING:
    from app.experiments.parameter_fit import Fit, Problem

_SURFACE_KEYS: Final = ("friction", "static_friction", "restitution", "rolling_resistance")


def is_vacuum(scene: Scene) -> bool:
    """Return whether a scene has no air, wind or liquid, to drag by the square of a speed."""
    fluids = (node for node in scene.all_nodes if isinstance(node, Water | Liquid | WindField))
    return not scene.world.air_density and not any(fluids)


def no_effect(problem: "Problem", unknowns: Sequence[Unknown]) -> str:
    """Return the words that say that some keys do not change the motion, and why where that is known."""
    keys = " or ".join(unknown.key for unknown in unknowns)
    reasons = dict.fromkeys(filter(None, (_reason(problem.scene, unknown) for unknown in unknowns)))
    words = f'how "{problem.body}" moves along {", ".join(problem.axes)} does not depend on {keys}'
    return "; ".join([f"{words}, which can have no effect here", *reasons])


def _reason(scene: Scene, unknown: Unknown) -> str | None:
    key = unknown.key.rpartition(".")[2]
    if key in ("drag_coefficient", "air_viscosity") and is_vacuum(scene):
        return "the scene is a vacuum, so set world.air_density=1.2 for air"
    if key in ("mass", "density") and is_vacuum(scene):
        return "gravity and drag slow or speed every mass alike"
    if key in _SURFACE_KEYS:
        return "a surface matters only where it touches another within the trace's time"
    return None


def mirror_signs(problem: "Problem", fit: "Fit") -> Floats:
    """Return -1 for each axis along which a fit mirrored the trace, and 1 for the others."""
    given = problem.trace.positions
    return np.where(np.nansum((given - np.nanmean(given, axis=0)) * fit.measured, axis=0) < 0, -1.0, 1.0)


def clock_notices(problem: "Problem", fit: "Fit", twin: "Fit | None") -> Iterator[str]:
    """Say how the trace was laid in the scene. `twin` fits as well, by the trace's own clock."""
    trace, first = problem.trace, problem.trace.times[0]
    if trace.axes == (ANY_AXIS,):
        yield f"the trace names no axis, so it is taken as {fit.axes[0]}, along which the body moves most"
    if fit.alignment.delay:
        yield f"the trace's clock starts at {first:.10g} s, which is taken as the scene's start"
    elif first > 1.5 * np.median(np.diff(trace.times)):
        yield f"the trace's clock starts late, at {first:.10g} s; the values are those at its 0, before the first row"
    if twin:
        values = ", ".join(f"{key} = {value:.4g}" for key, value in twin.values.items())
        yield f"if the motion began at the trace's 0 instead, {values} would fit as well"
    if fit.alignment.moved:
        signs = mirror_signs(problem, fit)
        shifts = np.nanmean(fit.measured - signs * trace.positions, axis=0)
        for axis, sign, shift in zip(fit.axes, signs, shifts, strict=True):
            change = "mirrored and moved" if sign < 0 else "moved"
            yield f"the trace has its own origin: its {axis} is {change} by {round(shift, 6) + 0:.4g} m"


def value_notices(problem: "Problem", fit: "Fit", idle: Collection[Unknown]) -> Iterator[str]:
    """Say which values are not to be trusted. The `idle` keys do not change the motion."""
    for unknown in problem.unknowns:
        if unknown in idle:
            yield no_effect(problem, [unknown])
        elif math.isinf(fit.errors[unknown.key]):
            yield f"the trace does not settle {unknown.key}: other values fit as well"
        elif fit.values[unknown.key] in (unknown.low, unknown.high) and fit.values[unknown.key]:
            yield f"{unknown.key} is at the end of its range"
    if fit.residual > 0.1 * np.linalg.norm(np.nanstd(fit.measured, axis=0)):
        yield "this is a poor fit: check the trace's units, and that the scene starts as the trace does"


def drag_notices(problem: "Problem", fit: "Fit", equals: Sequence["Fit"]) -> Iterator[str]:
    """Say how the laws of drag compare. `equals` are the drag models that fit as well as any."""
    if len(equals) > 1:
        yield f"the trace cannot tell these drag models apart: {', '.join(each.drag_model for each in equals)}"
    intervals, timestep = np.diff(problem.trace.times), problem.scene.world.timestep
    if fit.drag_model != "exponential" and np.ptp(intervals) < 1e-6 < abs(intervals[0] - timestep):
        yield (
            f"the {fit.drag_model} model depends on the timestep, which is {timestep:.4g} s here; "
            f"if the trace has a row for each step, set world.timestep to {intervals[0]:.6g}"
        )
    if rival := fit.rival:
        own, other = ("linear", "quadratic") if rival.is_quadratic else ("quadratic", "linear")
        residuals = f"its residual is {rival.residual:.3g} m against {fit.residual:.3g}"
        if problem.is_better(rival.residual, fit.residual):
            yield f"{other} drag fits better than {own}: {residuals}, with {rival.settings}"
        elif problem.is_better(fit.residual, rival.residual):
            yield f"{other} drag fits worse than {own}: {residuals}"
        else:
            yield f"the trace cannot tell {own} drag from {other}, which fits as well with {rival.settings}"

"""The four drag models, each as the same four numbers."""

import math
from typing import NamedTuple

from physics.jit.kernels import helper, inline
from physics.jit.values import Vec3, length
from physics.state import NONE, Body, State
from physics.water.layout import Immersion

EXPONENTIAL, UNITY, GODOT, BULLET = range(4)  # In the order of `DragModel`.


class Rule(NamedTuple):
    """Over a step, v becomes keep·v + gain·a, and the body travels coast·v + fall·a."""

    keep: float
    gain: float
    coast: float
    fall: float


@helper
def model_of(state: State, body: Body) -> int:
    return state.settings.drag_model if body.drag_model == NONE else body.drag_model


@helper
def rule_of(state: State, body: Body, k: float) -> Rule:
    model, h = model_of(state, body), state.settings.timestep
    if model == EXPONENTIAL:
        x = k * h
        if x < 1e-3:
            # The closed form divides one small difference by another.
            fall = h * h * (1 / 2 - x * (1 / 6 - x * (1 / 24 - x * (1 / 120))))
            return Rule(1 - k * (h - k * fall), h - k * fall, h - k * fall, fall)
        gain = -math.expm1(-x) / k
        return Rule(math.exp(-x), gain, gain, (h - gain) / k)
    keep = math.pow(1 - min(k, 1.0), h) if model == BULLET else max(1 - k * h, 0.0)
    gain = keep * h if model == UNITY else h
    return Rule(keep, gain, keep * h, gain * h)


@helper
def share_of(rule: Rule, substeps: int) -> tuple[float, float]:
    """The keep and gain that make the whole rule when applied once in each substep."""
    if rule.keep > 1 - 1e-12:
        return 1.0, rule.gain / substeps
    keep = math.pow(rule.keep, 1 / substeps)
    return keep, rule.gain * (1 - keep) / (1 - rule.keep)


@inline
def slowed(velocity: Vec3, quadratic: float) -> Vec3:
    """Solves u·(1 + quadratic·|u|) = velocity: implicit drag, which never overshoots."""
    x = quadratic * length(velocity)
    # The series is good to 1e-9, and far quicker.
    return velocity * (1 - x * (1 - x * (2 - x * (5 - 14 * x))) if x < 0.007 else 1 / (0.5 + math.sqrt(0.25 + x)))


@inline
def _kept_if_held(loss: float) -> float:
    """A body that joints hold does not give way as implicit drag expects, so its drag is explicit while it can be."""
    return 1 - loss if loss < 0.5 else 0.25 / loss


@inline
def _resisted(velocity: Vec3, quadratic: float, held: bool) -> Vec3:
    return velocity * _kept_if_held(quadratic * length(velocity)) if held else slowed(velocity, quadratic)


@inline
def dragged(immersion: Immersion, velocity: Vec3, ease: float, held: bool) -> Vec3:
    """A velocity after the drag of air, then of liquid. `ease` is the time over the mass."""
    if immersion.air_quadratic > 0:
        velocity = immersion.wind + _resisted(velocity - immersion.wind, ease * immersion.air_quadratic, held)
    loss = ease * immersion.linear
    keep = _kept_if_held(loss) if held else 1 / (1 + loss)
    slip = immersion.flow + (velocity - immersion.flow) * keep - immersion.glide
    return immersion.glide + _resisted(slip, ease * immersion.quadratic * keep, held)

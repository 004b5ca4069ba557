"""Damping: the four drag models, each as the same four numbers, and the implicit drag of fluids."""

import math
from typing import NamedTuple

from physics.jit.kernels import helper, inline
from physics.jit.values import Vec3, length
from physics.state import NONE, Body, State
from physics.water.layout import Immersion

EXPONENTIAL, UNITY, GODOT, BULLET = range(4)  # In the order of `DragModel`.


class DragRule(NamedTuple):
    """A drag model over one step: v becomes keep·v + gain·a, and the body travels coast·v + fall·a."""

    keep: float
    gain: float
    coast: float
    fall: float


@helper
def drag_model_of(state: State, body: Body) -> int:
    return state.settings.drag_model if body.drag_model == NONE else body.drag_model


@helper
def drag_rule_of(state: State, body: Body, k: float) -> DragRule:
    """Return the rule of a body's drag model, for the drag coefficient `k`."""
    model, h = drag_model_of(state, body), state.settings.timestep
    if model == EXPONENTIAL:
        x = k * h
        if x < 1e-3:
            # The closed form divides one small difference by another.
            fall = h * h * (1 / 2 - x * (1 / 6 - x * (1 / 24 - x * (1 / 120))))
            return DragRule(1 - k * (h - k * fall), h - k * fall, h - k * fall, fall)
        gain = -math.expm1(-x) / k
        return DragRule(math.exp(-x), gain, gain, (h - gain) / k)
    keep = math.pow(1 - min(k, 1.0), h) if model == BULLET else max(1 - k * h, 0.0)
    gain = keep * h if model == UNITY else h
    return DragRule(keep, gain, keep * h, gain * h)


@helper
def substep_share_of(rule: DragRule, substeps: int) -> tuple[float, float]:
    """Return the keep and gain that make the whole rule when applied once in each substep."""
    if rule.keep > 1 - 1e-12:
        return 1.0, rule.gain / substeps
    keep = math.pow(rule.keep, 1 / substeps)
    return keep, rule.gain * (1 - keep) / (1 - rule.keep)


@inline
def apply_quadratic_drag(velocity: Vec3, quadratic: float) -> Vec3:
    """Return the u that solves u·(1 + quadratic·|u|) = velocity: implicit drag, which never overshoots."""
    x = quadratic * length(velocity)
    # The series is good to 1e-9, and far quicker.
    return velocity * (1 - x * (1 - x * (2 - x * (5 - 14 * x))) if x < 0.007 else 1 / (0.5 + math.sqrt(0.25 + x)))


@inline
def _explicit_keep(loss: float) -> float:
    """Return the share of its velocity that a jointed body keeps.

    It does not give way as implicit drag expects, so its drag is explicit while that is stable.
    """
    return 1 - loss if loss < 0.5 else 0.25 / loss


@inline
def _apply_form_drag(velocity: Vec3, quadratic: float, jointed: bool) -> Vec3:
    return (
        velocity * _explicit_keep(quadratic * length(velocity))
        if jointed
        else apply_quadratic_drag(velocity, quadratic)
    )


@inline
def apply_fluid_drag(immersion: Immersion, velocity: Vec3, h_per_mass: float, jointed: bool) -> Vec3:
    """Return a velocity after the drag of air, then of liquid."""
    if immersion.air_quadratic > 0:
        velocity = immersion.wind + _apply_form_drag(
            velocity - immersion.wind, h_per_mass * immersion.air_quadratic, jointed
        )
    loss = h_per_mass * immersion.linear
    keep = _explicit_keep(loss) if jointed else 1 / (1 + loss)
    slip = immersion.flow + (velocity - immersion.flow) * keep - immersion.glide
    return immersion.glide + _apply_form_drag(slip, h_per_mass * immersion.quadratic * keep, jointed)

"""Damping: the four drag models, each as the same four numbers."""

import math
from typing import NamedTuple

from physics.jit.kernels import helper, inline, kernel
from physics.state import NONE, Body, State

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


@kernel
def read_out_damping(state: State) -> None:
    """Answer the query with the force that a body's drag rule amounts to. Its `Immersion` must be up to date."""
    query, h = state.queries[0], state.settings.timestep
    body, buoyancy = state.bodies[query.index], state.immersions[query.index].buoyancy
    k = body.drag + state.settings.drag
    slowing = body.velocity * -k
    if drag_model_of(state, body) != EXPONENTIAL:
        # A game engine's rule is no force, but over a step it acts as one.
        rule = drag_rule_of(state, body, k)
        a = state.settings.gravity * body.gravity_scale + (body.force + buoyancy) / body.mass
        slowing = (body.velocity * (rule.keep - 1) + a * (rule.gain - h)) / h
    query.drag_force = slowing * body.mass


@inline
def rule_drags(state: State, body: Body, in_fluid: bool) -> tuple[float, float]:
    """Return the drag and the angular drag that a body's rule applies.

    Exponential drag is a force like any other, so in a fluid it is left to the body's immersion.
    """
    if in_fluid and drag_model_of(state, body) == EXPONENTIAL:
        return 0.0, 0.0
    return body.drag + state.settings.drag, body.angular_drag + state.settings.angular_drag

"""Game engines' defaults as world settings, and drag carried from one rule to another."""

import math
from typing import Any, Final

from physics.model.settings import DragModel, Settings

_NO_CAP: Final = 1e6

# docs/engines.md gives the sources.
PRESETS: Final[dict[str, dict[str, Any]]] = {
    "Unity": {
        "timestep": 0.02,
        "drag_model": "unity",
        "drag": 0.0,
        "angular_drag": 0.0,
        "friction_combine": "average",
        "restitution_combine": "average",
        "bounce_threshold": 2.0,
        "max_speed": _NO_CAP,
        "max_angular_speed": 50.0,
    },
    "Godot": {  # With Jolt, as new projects have it.
        "timestep": 1 / 60,
        "drag_model": "godot",
        "drag": 0.1,
        "angular_drag": 0.1,
        "friction_combine": "min",
        "restitution_combine": "sum",
        "bounce_threshold": 1.0,
        "max_speed": 500.0,
        "max_angular_speed": math.radians(2700),
    },
    "Bullet": {
        "timestep": 1 / 60,
        "drag_model": "bullet",
        "drag": 0.0,
        "angular_drag": 0.0,
        "friction_combine": "multiply",
        "restitution_combine": "multiply",
        "bounce_threshold": 0.2,
        "max_speed": _NO_CAP,
        "max_angular_speed": _NO_CAP,
    },
}
PRESETS["Ballast"] = {key: getattr(Settings(), key) for key in PRESETS["Unity"]}


def lag_of(drag: float, model: DragModel, timestep: float) -> float:
    """Return a drag's time constant: the terminal speed over the acceleration that drives it, in seconds."""
    lost = min(drag * timestep, 1)  # The share of the velocity, in a step.
    if model == "bullet":
        lost = 1.0 if drag >= 1 else -math.expm1(timestep * math.log1p(-drag))
    if not lost:
        return math.inf
    return 1 / drag if model == "exponential" else timestep / lost - timestep * (model == "unity")


def drag_for(lag: float, model: DragModel, timestep: float) -> float:
    """Return the drag that has some `lag_of`.

    Godot's and Bullet's rules cannot lag less than a step, and give their most.
    """
    if model == "unity":
        return 1 / (lag + timestep)
    if model == "exponential":
        return 1 / max(lag, 1e-9)
    if model == "godot":
        return 1 / max(lag, timestep)
    return 1.0 if lag <= timestep else 0.0 - math.expm1(math.log1p(-timestep / lag) / timestep)

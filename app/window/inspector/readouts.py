"""The live read-outs of the selection, as text."""

import math
from typing import Any

import numpy as np

from app.window.analysis.series import Series, derived_for, title_of
from app.window.common.values import short
from app.window.document.joint_graph import is_dynamic
from physics.model.bodies import Rigid
from physics.model.joints import DistanceJoint
from physics.model.keys import Spec, keys_of
from physics.model.nodes import Joint, Node
from physics.model.ragdolls import Ragdoll
from physics.model.soft import Cloth
from physics.simulation import Simulation
from physics.systems import live_keys


def state_of(sim: Simulation, name: str, spec: Spec) -> str:
    if not isinstance(spec, Node):
        return ""
    live = live_keys(spec)
    if not spec.enabled:
        return "Disabled"
    if "broken" in live and sim.get(name, "broken"):
        return "Torn" if isinstance(spec, Cloth) else "Broken"
    if isinstance(spec, Ragdoll) and not sim.get(name, "limp"):
        return "Animated" if sim.get(name, "animations") else "Posed"
    if getattr(spec, "immovable", False):
        return "Immovable"
    if "parked" in live and sim.get(name, "parked"):
        return "Parked"
    if "frozen" in live:
        return "Frozen" if sim.get(name, "frozen") else "Limp" if isinstance(spec, Ragdoll) else "Awake"
    return "Holding" if isinstance(spec, Joint) else ""


def tile_title(key: str, spec: Spec) -> str:
    """A ragdoll's height is a key, and means how tall it is."""
    return "Altitude" if key == "height" and key in keys_of(type(spec)) else title_of(key)


def readings_of(sim: Simulation, name: str, spec: Any, wet: bool = False) -> dict[str, str]:
    """By the keys that plot them. `wet` says that the scene has water."""
    wanted: list[str] = []
    if isinstance(spec, Joint):
        wanted = ["force", "angle", "travel"] + ["torque"] * (not isinstance(spec, DistanceJoint))
    elif is_dynamic(spec):
        wanted = ["height", "speed", "spin", "energy", "tension"] + ["submerged", "buoyant_force"] * wet
    known = [*derived_for(spec), *live_keys(spec)] if wanted else []
    return {key: _reading(sim, name, key) for key in wanted if key in known}


def note_on(sim: Simulation, name: str, spec: Any, key: str) -> tuple[str, bool] | None:
    """Words to go under a key's row, and whether they are a warning."""
    if key == "drag" and isinstance(spec, Rigid | Ragdoll):
        return drag_note(sim, name, spec)
    if key == "motor_force" and spec.motor_speed and not spec.motor_force:
        return "The motor is off until it is given some force.", True
    if key == "break_impulse" and not spec.immovable and (pull := math.hypot(*sim.settings.gravity)):
        speed = spec.break_impulse / sim.get(name, "mass") / (1 + spec.restitution)
        return f"As in a flat fall from {short(speed**2 / (2 * pull), 2)} m", False
    return None


def drag_note(sim: Simulation, name: str, spec: Rigid | Ragdoll) -> tuple[str, bool] | None:
    """What a body's drag does to its fall, and whether that is a warning. The rules are those of the drag models."""
    world = sim.settings
    drag, step, model = spec.drag + world.drag, world.timestep, spec.drag_model or world.drag_model
    if drag == 0:
        return None
    pull = np.array(world.gravity)
    if isinstance(spec, Rigid):
        pull = pull * spec.gravity_scale + np.array(spec.force) / sim.get(name, "mass")
    limit = 1.0 if model == "bullet" else 1 / step
    if model != "exponential" and drag >= limit * (1 - 1e-12):
        effect = "stops it dead" if model == "unity" else "takes all its speed in every step"
        return f"From a drag of {short(limit)}, {model.capitalize()}'s rule {effect}.", True
    if model == "bullet":
        seconds = step / -math.expm1(step * math.log1p(-drag))
    else:
        seconds = 1 / drag - step * (model == "unity")
    speed = short(float(np.linalg.norm(pull)) * seconds, 3)
    return f"Terminal speed {speed} m/s" + ", before the air's drag" * (world.air_density > 0), False


def _reading(sim: Simulation, name: str, key: str) -> str:
    series = Series(name, key)
    value, unit = series.read(sim), series.unit
    if key == "submerged":
        return f"{value:.0%}"
    if unit == "°":
        return f"{value:z.1f}°"
    if unit not in ("J", "N", "N·m"):
        return f"{value:z.{2 if abs(value) < 100 else 0}f} {unit}"
    for prefix, size in (("M", 1e6), ("k", 1e3)):
        if abs(value) >= size:
            return f"{short(value / size, 3)} {prefix}{unit}"
    return f"{short(round(value, 3), 3)} {unit}"

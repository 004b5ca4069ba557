"""The live read-outs of the selection, as text."""

from typing import Any

from app.window.analysis.series import Series, derived_for, title_of
from app.window.common.values import short
from app.window.types.table import editor_type_of
from physics.model.keys import Spec, keys_of
from physics.model.nodes import Joint, Node
from physics.simulation import Simulation
from physics.systems import live_keys


def state_of(sim: Simulation, name: str, spec: Spec) -> str:
    """Return a word for how a node is doing, such as "Awake" or "Broken", or "" if there is none."""
    if not isinstance(spec, Node):
        return ""
    live, kind = live_keys(spec), editor_type_of(spec)
    if not spec.enabled:
        return "Disabled"
    if "broken" in live and sim.get(name, "broken"):
        return kind.broken_status
    if status := kind.status(sim, spec):
        return status
    if "parked" in live and sim.get(name, "parked"):
        return "Parked"
    if "frozen" in live:
        return "Frozen" if sim.get(name, "frozen") else kind.awake_status
    return "Holding" if isinstance(spec, Joint) else ""


def tile_title(key: str, spec: Spec) -> str:
    """Return the title of a read-out's tile. A ragdoll's `height` is a key, so its read-out is called Altitude."""
    return "Altitude" if key == "height" and key in keys_of(type(spec)) else title_of(key)


def readings_of(sim: Simulation, name: str, spec: Any, wet: bool = False) -> dict[str, str]:
    """Return the text of a node's tiles, by the keys that plot them. `wet` says that the scene has water."""
    wanted = [key for key in editor_type_of(spec).readouts if wet or key not in ("submerged", "buoyant_force")]
    known = [*derived_for(spec), *live_keys(spec)] if wanted else []
    return {key: _reading(sim, name, key) for key in wanted if key in known}


def _reading(sim: Simulation, name: str, key: str) -> str:
    series = Series(name, key)
    value, unit = series.read(sim), series.unit
    if key == "submerged":
        return f"{value:.0%}"
    if unit.startswith("m³"):
        name, size = ("m³", 1.0) if abs(value) >= 1 else ("mL", 1e-6) if 0 < abs(value) < 1e-3 else ("L", 1e-3)
        return f"{short(round(value / size, 3), 3)} {name}{unit.removeprefix('m³')}"
    if unit == "°":
        return f"{value:z.1f}°"
    if unit == "kg" and 0 < value < 1:
        return f"{short(value * 1e3, 3)} g"
    if unit not in ("J", "N", "N·m"):
        return f"{value:z.{2 if abs(value) < 100 else 0}f} {unit}"
    for prefix, size in (("M", 1e6), ("k", 1e3)):
        if abs(value) >= size:
            return f"{short(value / size, 3)} {prefix}{unit}"
    return f"{short(round(value, 3), 3)} {unit}"

"""The units of read-outs."""

from typing import Final

UNITS: Final = {
    "m": ("height", "position", "travel", "anchor", "anchor_b", "center_of_mass", "nozzle", "slack", "particles"),
    "m/s": ("speed", "velocity"),
    "m/s²": ("acceleration",),
    "rad/s": ("spin", "angular_velocity"),
    "J": ("energy", "kinetic_energy", "potential_energy"),
    "N": ("force", "forces", "tension", "buoyant_force", "drag_force", "thrust"),
    "N·m": ("torque",),
    "kg·m/s": ("momentum",),
    "kg·m²/s": ("angular_momentum",),
    "°": ("angle", "rotation"),
    "kg": ("mass",),
    "kg/m³": ("density",),
    "m³": ("volume", "poured"),
    "m³/s": ("flow",),
    "s": ("entered", "left"),
}


def unit_of_readout(key: str) -> str:
    """Return the unit of a read-out, or of a part of one such as "velocity.x"; "" if it has none."""
    return next((unit for unit, keys in UNITS.items() if key.partition(".")[0] in keys), "")


def unit_of_path(path: str) -> str:
    """Return the unit of the read-out that a key path ends in, or in a part of; "" if it has none."""
    keys = path.removesuffix(" at end").split(".")[1:]
    return next(filter(None, map(unit_of_readout, reversed(keys[-3:]))), "")

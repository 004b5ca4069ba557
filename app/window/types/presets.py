"""Named sets of values, for the Physics tab and the palette."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Final

from app.experiments import engine_presets
from physics.model.bodies import Dummy
from physics.model.keys import Spec, keys_of
from physics.model.soft import Cloth
from physics.simulation import Simulation
from physics.soft.mesh import soft_mesh_of


@dataclass(frozen=True, eq=False)
class Presets:
    """One row of presets: named choices, each of which sets several keys. A type lists the rows that suit it."""

    title: str
    suits: str  # What it is for, in words.
    help: str
    choices: Mapping[str, Mapping[str, Any]]
    # From a node and the values of a choice: those of them that have to be fitted to the node.
    fitted: Callable[[Any, Mapping[str, Any]], dict[str, Any]] = lambda spec, values: {}
    # From the simulation, a node's name and a choice: keys that depend on what the choice's own values did.
    derived: Callable[[Simulation, str, str], dict[str, Any]] = lambda sim, name, choice: {}

    def values_for(self, choice: str, spec: Spec) -> dict[str, Any]:
        """Return the keys that a choice sets on a node, less those that it does not have, such as a dummy's density."""
        values = {key: value for key, value in self.choices[choice].items() if key in keys_of(type(spec))}
        return values | self.fitted(spec, values)

    def choice_of(self, spec: Spec) -> str | None:
        """Return the choice whose values a node has, whatever its colour, or None."""
        for choice in self.choices:
            if all(key == "color" or getattr(spec, key) == to for key, to in self.values_for(choice, spec).items()):
                return choice
        return None


def _table(keys: tuple[str, ...], rows: Mapping[str, tuple[Any, ...]], **shared: Any) -> dict[str, dict[str, Any]]:
    return {name: dict(zip(keys, row, strict=True)) | shared for name, row in rows.items()}


def _mass_by_area(cloth: Cloth, values: Mapping[str, Any]) -> dict[str, Any]:
    """Turn a fabric's mass, which is that of a square metre, into the cloth's."""
    return {"mass": float(f"{values['mass'] * soft_mesh_of(cloth).sizes.sum():.3g}")}


def _strength_by_mass(sim: Simulation, name: str, choice: str) -> dict[str, Any]:
    """Return the `break_impulse` that suits a body's mass."""
    share = FIXED_SHARE if sim.get(name, "immovable") else 1
    return {"break_impulse": float(f"{sim.get(name, 'mass') * BREAKING_SPEEDS[choice] * share:.2g}")}


def _density_set_aside(sim: Simulation, name: str, choice: str) -> dict[str, Any]:
    """Return what makes a dummy as dense as its material, should it become a rigid or a breakable body."""
    if not isinstance(dummy := sim.nodes[name], Dummy):
        return {}
    aside = {key: value for key, value in (dummy.set_aside or {}).items() if key != "mass"}
    return {"set_aside": aside | {"density": MATERIALS.choices[choice]["density"]}}


MATERIALS: Final[Presets] = Presets(
    "Material",
    "a rigid body or a dummy",
    "Sets density, friction, restitution and look together.",
    _table(
        ("material", "density", "friction", "restitution"),
        {
            "Wood": ("wood", 600.0, 0.5, 0.3),
            "Steel": ("steel", 7850.0, 0.45, 0.25),
            "Rubber": ("rubber", 1100.0, 1.1, 0.8),
            "Ice": ("ice", 917.0, 0.03, 0.1),
            "Foam": ("foam", 50.0, 0.8, 0.15),
            "Glass": ("glass", 2500.0, 0.4, 0.4),
            "Concrete": ("concrete", 2400.0, 0.8, 0.05),
        },
        static_friction=None,
        color=None,
    ),
    derived=_density_set_aside,
)
LIQUIDS: Final = Presets(
    "Liquid",
    "water or a liquid",
    "Sets density, viscosity and look together, as at 20 °C.",
    _table(
        ("density", "viscosity"),
        {
            "Fresh water": (1000.0, 0.001),
            "Sea water": (1025.0, 0.0011),
            "Oil": (920.0, 0.08),
            "Glycerol": (1260.0, 1.41),
            "Honey": (1420.0, 10.0),
            "Syrup": (1430.0, 50.0),
            "Mercury": (13534.0, 0.0015),
        },
        color=None,
    ),
)
FABRICS: Final = Presets(
    "Fabric",
    "a cloth",
    "Sets mass, stretch, bending and friction together.",
    _table(
        ("mass", "stiffness", "bend_stiffness", "friction"),
        {
            "Silk": (0.06, None, 0.0, 0.25),
            "Cotton": (0.2, None, 2e-5, 0.6),
            "Canvas": (0.5, None, 2e-3, 0.7),
            "Rubber": (1.1, 1000.0, 2e-4, 1.1),
        },
    ),
    fitted=_mass_by_area,
)
GRAVITIES: Final = Presets(
    "Gravity of",
    "the world",
    "Sets the gravity to that at the surface.",
    {
        place: {"gravity": (0.0, 0.0 - pull, 0.0)}
        for place, pull in {"Earth": 9.81, "Moon": 1.62, "Mars": 3.72, "Jupiter": 24.79, "Space": 0.0}.items()
    },
)
AIRS: Final = Presets(
    "Air",
    "the world",
    "Sets the air's density and viscosity to those at the surface.",
    _table(
        ("air_density", "air_viscosity"),
        # A wind has the world's viscosity, so a vacuum keeps that of ordinary air.
        {"Vacuum": (0.0, 1.8e-5), "Earth": (1.2, 1.8e-5), "Mars": (0.02, 1.1e-5)},
    ),
)
ENGINES: Final = Presets(
    "Steps like",
    "the world",
    "Sets the timestep, drag, combine rules and caps to that engine's defaults.",
    engine_presets.PRESETS,
)
BRITTLE: Final = Presets(
    "Breaks like",
    "a breakable body",
    "Sets its material and how it breaks. How hard a hit it takes goes with its mass.",
    _table(
        ("pattern", "piece_count", "generations", "material", "density", "friction", "restitution"),
        {
            "Glass": ("crack", 48, 1, "glass", 2500.0, 0.4, 0.1),
            "Ceramic": ("shatter", 24, 2, None, 2300.0, 0.6, 0.1),
            "Ice": ("shatter", 16, 2, "ice", 917.0, 0.03, 0.1),
            "Stone": ("shatter", 10, 1, "concrete", 2600.0, 0.8, 0.05),
        },
        static_friction=None,
    ),
    derived=_strength_by_mass,
)
# A body breaks if it is stopped dead from this speed (m/s).
BREAKING_SPEEDS: Final = {"Glass": 1.0, "Ceramic": 2.0, "Ice": 1.5, "Stone": 4.0}
# One that is fixed never falls, and is there to be broken by something lighter.
FIXED_SHARE: Final = 0.2

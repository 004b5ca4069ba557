"""Named sets of values, for the Physics tab and the palette."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Final

from app.experiments import engine_presets
from physics.model.bodies import Solid
from physics.model.fracture import Fracture
from physics.model.keys import Spec, keys_of
from physics.model.settings import Settings
from physics.model.soft import Cloth
from physics.model.water import Water
from physics.soft.mesh import soft_mesh_of


@dataclass(frozen=True, eq=False)
class Presets:
    title: str
    kind: type[Spec]
    suits: str  # That kind, in words.
    help: str
    choices: Mapping[str, Mapping[str, Any]]

    def values_for(self, choice: str, spec: Spec) -> dict[str, Any]:
        """A dummy has no density, and a fabric's mass is that of a square metre."""
        values = {key: value for key, value in self.choices[choice].items() if key in keys_of(type(spec))}
        if isinstance(spec, Cloth):
            values["mass"] = float(f"{values['mass'] * soft_mesh_of(spec).sizes.sum():.3g}")
        return values

    def choice_of(self, spec: Spec) -> str | None:
        """The one that it has, whatever its colour."""
        for choice in self.choices:
            if all(key == "color" or getattr(spec, key) == to for key, to in self.values_for(choice, spec).items()):
                return choice
        return None


def _table(keys: tuple[str, ...], rows: Mapping[str, tuple[Any, ...]], **shared: Any) -> dict[str, dict[str, Any]]:
    return {name: dict(zip(keys, row, strict=True)) | shared for name, row in rows.items()}


MATERIALS: Final = Presets(
    "Material",
    Solid,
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
        color=None,
    ),
)
LIQUIDS: Final = Presets(
    "Liquid",
    Water,
    "water",
    "Sets density, viscosity and look together, as at 20 °C.",
    _table(
        ("density", "viscosity"),
        {
            "Fresh water": (1000.0, 0.001),
            "Sea water": (1025.0, 0.0011),
            "Oil": (920.0, 0.08),
            "Glycerol": (1260.0, 1.41),
            "Honey": (1420.0, 10.0),
            "Mercury": (13534.0, 0.0015),
        },
        color=None,
    ),
)
FABRICS: Final = Presets(
    "Fabric",
    Cloth,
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
)
GRAVITIES: Final = Presets(
    "Gravity of",
    Settings,
    "the world",
    "Sets the gravity to that at the surface.",
    {
        place: {"gravity": (0.0, 0.0 - pull, 0.0)}
        for place, pull in {"Earth": 9.81, "Moon": 1.62, "Mars": 3.72, "Jupiter": 24.79, "Space": 0.0}.items()
    },
)
ENGINES: Final = Presets(
    "Steps like",
    Settings,
    "the world",
    "Sets the timestep, drag, combine rules and caps to that engine's defaults.",
    engine_presets.PRESETS,
)
BRITTLE: Final = Presets(
    "Breaks like",
    Fracture,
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
    ),
)
# A body breaks if it is stopped dead from this speed (m/s).
BREAKING_SPEEDS: Final = {"Glass": 1.0, "Ceramic": 2.0, "Ice": 1.5, "Stone": 4.0}
# One that is fixed never falls, and is there to be broken by something lighter.
FIXED_SHARE: Final = 0.2
PRESETS: Final = (MATERIALS, LIQUIDS, FABRICS, GRAVITIES, ENGINES, BRITTLE)


def break_impulse_of(mass: float, immovable: bool, choice: str) -> float:
    return float(f"{mass * BREAKING_SPEEDS[choice] * (FIXED_SHARE if immovable else 1):.2g}")

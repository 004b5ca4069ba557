"""Gates, wind and force fields in the editor."""

import math
from typing import Final

from app.window.types.editor_type import (
    EditorType,
    PaletteEntry,
)
from app.window.types.icons import Icon, Picture, arc, block, stroke
from physics.model.fields import ForceField, GateField, WindField

_GATE: Final[Picture] = [
    (0, block(-0.28, 0.28, -1, -0.8)),
    (0, arc(0, 0.15, 0.8, 0.8)),
    (-0.85, arc(0, 0.15, 0.6, 0.6)),
    (0.4, [(0, 0.15), *arc(0, 0.15, 0.48, 0.48, -90, 30)]),
]
_WIND: Final[Picture] = [
    *stroke([(-0.95, -0.3), *arc(0.15, -0.58, 0.28, 0.28, 90, -180)], 0.08, 0.3),
    *stroke([(-0.7, 0.08), *arc(0.7, -0.14, 0.22, 0.22, 90, -130)], 0.08),
    *stroke([(-0.95, 0.45), *arc(0.3, 0.68, 0.23, 0.23, -90, 160)], 0.08, 0.3),
]
_FORCE: Final[Picture] = [
    *stroke([(n / 42 * math.cos(n / 3), n / 42 * math.sin(n / 3)) for n in range(4, 41)], 0.09, 0.2),
    (0.55, arc(0, 0, 0.18, 0.18)),
]

GATE: Final = EditorType(
    icon=Icon(_GATE, "#63d9a0"),
    palette=(
        PaletteEntry(
            GateField(name="gate", size=(2.0, 2.0, 0.2)), (1.0, 1.0, 0.1), "A stopwatch: it notes when bodies pass."
        ),
    ),
)

WIND: Final = EditorType(
    animated=True,  # By its streaks.
    icon=Icon(_WIND, "#4cc3e8"),
    # The palette's bodies weigh some 200 kg, which ordinary air would not shift.
    palette=(
        PaletteEntry(
            WindField(name="wind", size=(5.0, 3.0, 4.0), velocity=(25.0, 0.0, 0.0), density=20.0, turbulence=0.2),
            (2.5, 1.5, 2.0),
            "A gale of thick air, which blows things along.",
        ),
    ),
    first_groups=("Wind", "Placement"),
    starting_keys=("velocity",),
)

FORCE: Final = EditorType(
    icon=Icon(_FORCE, "#b197fc"),
    title=lambda field: "Force field",
    palette=(
        PaletteEntry(
            ForceField(name="force", radius=2.5, push=-3000.0, swirl=1500.0),
            (2.5, 1.2, 2.5),
            "A vortex, which pulls things in and swirls them round.",
        ),
    ),
    first_groups=("Force", "Placement"),
)

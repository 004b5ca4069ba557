"""Free liquid and taps in the editor."""

from typing import Final

from app.window.types import presets
from app.window.types.editor_type import EditorType

LIQUID: Final = EditorType(
    presets=(presets.LIQUIDS,), readouts=("volume", "mass", "speed"), first_groups=("Liquid", "Placement")
)
TAP: Final = EditorType(volume=None, first_groups=("Tap", "Placement"))

"""The tools that the pointer can be, and their settings."""

from dataclasses import dataclass
from typing import Annotated, Final, Literal

from msgspec import Meta

Positive = Annotated[float, Meta(ge=1e-3, le=1e3)]
Tool = Literal[
    "grab", "move", "rotate", "scale", "throw", "shoot", "explode", "cut", "break", "pin", "balance", "ruler"
]

# Each one's key, and what to do with it.
TOOLS: Final[dict[Tool, tuple[str, str]]] = {
    "grab": ("1", "Click to select. Drag a body to pull it about or, in a pause, to move it."),
    "move": ("2", "Select something, then drag an arrow, or the square to slide it level."),
    "rotate": ("3", "Select something, then drag a ring."),
    "scale": ("4", "Select something, then drag the end of an axis, or the middle for all three."),
    "throw": ("5", "Drag an arrow out of a body. In a pause, that is its starting velocity."),
    "shoot": ("6", "Click to fire a steel ball there."),
    "explode": ("7", "Click to set off a blast there."),
    "cut": ("8", "Drag across a rope or a cloth."),
    "break": ("9", "Click a body or a tank to break it there."),
    "pin": ("P", "Click a rope or a cloth to pin it there, or a pin to pull it out."),
    "balance": ("B", "Select a body, then drag the mark of its centre of mass."),
    "ruler": ("0", "Drag from one point to another. Ends on bodies go with them."),
}
SNAP_LENGTHS: Final = (0.01, 0.05, 0.1, 0.25, 0.5, 1.0)
SNAP_DEGREES: Final = 15.0
SNAP_FACTOR: Final = 0.1


@dataclass
class ToolSettings:
    """The settings of the gizmos, the shot and the blast."""

    snap: bool = False
    snap_faces: bool = True
    snap_length: Positive = 0.25
    shot_speed: Positive = 25.0
    blast_speed: Positive = 10.0  # What a blast gives a typical body at its centre.

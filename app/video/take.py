"""A stretch of play, as what is needed to play it again."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from physics.model.events import Event
from physics.model.settings import Camera

if TYPE_CHECKING:
    from physics.simulation import Snapshot


@dataclass
class Take:
    """Times and step numbers are the simulation's own, in order."""

    start: Snapshot
    edits: list[tuple[int, Event]] = field(default_factory=list)  # Each acts before the step of its number.
    # The view moves evenly from each to the next. With none, it is the scene's camera.
    cameras: list[tuple[float, Camera]] = field(default_factory=list)
    end_time: float = 0.0
    tint_frozen: bool = False

"""What a right-click was on."""

from dataclasses import dataclass

from app.window.common.geometry import Ray


@dataclass(frozen=True, eq=False)
class Clicked:
    """The place that a menu was asked for. A node that was clicked is in the selection by then."""

    name: str | None = None  # A node or a bone. None is the ground, the sky or the world.
    ray: Ray | None = None  # If it was in the viewport.

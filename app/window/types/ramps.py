"""A ramp's length and angle, which are another way to give the size of its wedge."""

import math
from typing import Final

from msgspec.structs import replace

from app.window.common.geometry import pose_from_spec, rounded
from physics.errors import SceneError
from physics.model.bodies import Dummy
from physics.model.shapes import Wedge

ANGLES: Final = (0.1, 89.0)
LENGTHS: Final = (0.01, 1000.0)


def wedge_of(node: object) -> Wedge | None:
    """Return the shape of a ramp, which is a dummy that is one wedge. Any other node gives None."""
    shapes = node.shapes if isinstance(node, Dummy) else ()
    return shapes[0] if len(shapes) == 1 and isinstance(shapes[0], Wedge) else None


def slope_of(wedge: Wedge) -> tuple[float, float]:
    """Return the length of a wedge's slope, and its angle in degrees."""
    run, rise, _ = wedge.size
    return math.hypot(run, rise), math.degrees(math.atan2(rise, run))


def with_slope(wedge: Wedge, length: float, angle: float) -> Wedge:
    """Return a wedge with another slope, whose foot and underside are where they were."""
    for title, value, (low, high), unit in (("Length", length, LENGTHS, " m"), ("Angle", angle, ANGLES, "°")):
        if not low <= value <= high:
            raise SceneError(f"{title}: a ramp's must be from {low:g} to {high:g}{unit}.")
    run, rise = length * math.cos(math.radians(angle)), length * math.sin(math.radians(angle))
    middle = pose_from_spec(wedge).point(((wedge.size[0] - run) / 2, (rise - wedge.size[1]) / 2, 0))
    return replace(wedge, size=rounded((run, rise, wedge.size[2])), position=rounded(middle))

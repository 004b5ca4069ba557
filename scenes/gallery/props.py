"""The gallery's palette, and short ways to write what its scenes share."""

from collections.abc import Sequence
from typing import Any, Final

import numpy as np

Data = dict[str, Any]

AMBER, CORAL, ROSE, VIOLET, BLUE, TEAL = "#f7bd3f", "#f2765c", "#d9578f", "#8b6bd9", "#4d8fe0", "#35b597"
CHALK, SAND, WOOD, STONE, SLATE = "#f6f3ec", "#e2d6c1", "#b27a4b", "#aab2bd", "#525c6b"
GRASS: Final = "#77b566"
# From little to much of whatever a scene compares.
_RAMP: Final = (AMBER, CORAL, ROSE, VIOLET, BLUE)


def shades(count: int) -> list[str]:
    """Return two or more colours, evenly spaced along the palette's ramp."""
    colors = []
    for index in range(count):
        place = index / (count - 1) * (len(_RAMP) - 1)
        stop = min(int(place), len(_RAMP) - 2)
        low, high = (bytes.fromhex(color[1:]) for color in _RAMP[stop : stop + 2])
        colors.append("#" + bytes(round(a + (b - a) * (place - stop)) for a, b in zip(low, high, strict=True)).hex())
    return colors


def sphere(radius: float, **keys: Any) -> Data:
    return {"type": "sphere", "radius": radius, **keys}


def box(x: float, y: float, z: float, **keys: Any) -> Data:
    return {"type": "box", "size": [x, y, z], **keys}


def cylinder(radius: float, height: float, **keys: Any) -> Data:
    return {"type": "cylinder", "radius": radius, "height": height, **keys}


def wedge(x: float, y: float, z: float, **keys: Any) -> Data:
    return {"type": "wedge", "size": [x, y, z], **keys}


def hull(points: Any, **keys: Any) -> Data:
    return {"type": "hull", "points": np.round(points, 6).tolist(), **keys}


def water(name: str, position: Sequence[float], size: Sequence[float], **keys: Any) -> Data:
    return {"type": "water", "name": name, "position": position, "size": size, **keys}


def liquid(name: str, position: Sequence[float], size: Sequence[float] | None, spacing: float, **keys: Any) -> Data:
    return {"type": "liquid", "name": name, "position": position, "size": size, "spacing": spacing, **keys}


def rigid(name: str, position: Sequence[float], *shapes: Data, **keys: Any) -> Data:
    return {"type": "rigid", "name": name, "position": position, "shapes": shapes, **keys}


def fracture(name: str, position: Sequence[float], *shapes: Data, **keys: Any) -> Data:
    return {"type": "fracture", "name": name, "position": position, "shapes": shapes, **keys}


def dummy(name: str, position: Sequence[float], *shapes: Data, **keys: Any) -> Data:
    return {"type": "dummy", "name": name, "position": position, "shapes": shapes, **keys}


def ground(height: float = 0, **keys: Any) -> Data:
    return dummy("ground", (0, height, 0), {"type": "plane"}, **keys)


def gate(name: str, position: Sequence[float], size: Sequence[float], **keys: Any) -> Data:
    return {"type": "gate", "name": name, "position": position, "size": size, **keys}


def joint(kind: str, name: str, a: str, b: str | None, **keys: Any) -> Data:
    return {"type": kind, "name": name, "a": a, "b": b, **keys}


def thruster(name: str, on: str, position: Sequence[float], **keys: Any) -> Data:
    return {"type": "thruster", "name": name, "on": on, "position": position, **keys}


def tap(name: str, liquid: str, position: Sequence[float], **keys: Any) -> Data:
    return {"type": "tap", "name": name, "liquid": liquid, "position": position, **keys}


def camera(position: Sequence[float], target: Sequence[float], fov: float = 35) -> Data:
    return {"position": position, "target": target, "fov": fov}


def cone(radius: float, height: float, tip: float = 0, sides: int = 12, **keys: Any) -> Data:
    """Return a hull that stands on its base. With a `tip`, it is cut off where it has that radius."""
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    base = np.column_stack([np.cos(angles), np.zeros(sides), np.sin(angles)])
    return hull(np.vstack([radius * base, (tip * base + (0, height, 0))[: sides if tip else 1]]), **keys)


def frame(width: float, length: float, thickness: float, bottom: float, top: float) -> list[Data]:
    """Return four boxes around an opening."""
    height, middle = top - bottom, (top + bottom) / 2
    return [
        wall
        for side in (-0.5, 0.5)
        for wall in (
            box(thickness, height, length + 2 * thickness, position=(side * (width + thickness), middle, 0)),
            box(width, height, thickness, position=(0, middle, side * (length + thickness))),
        )
    ]

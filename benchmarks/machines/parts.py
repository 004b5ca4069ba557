"""What the machines are built from and measured with."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
from numpy.typing import ArrayLike

import physics
import scenes
from physics.geometry.rotations import matrix_of

Keys = dict[str, Any]
G: Final = 9.81
X, Y, Z = (1, 0, 0), (0, 1, 0), (0, 0, 1)
ALONG_Z: Final = (90, 0, 0)  # The rotation that lays a cylinder's axis along Z.
WEIGHTLESS: Final = (0, 0, 0)


@dataclass(frozen=True)
class Machine:
    """A scene, and the figure that is read from it."""

    title: str
    figure: str  # What is measured, with its unit.
    run: Callable[[float], float]  # Takes the steps in a second.


def sphere(radius: float, **keys: Any) -> Keys:
    return {"type": "sphere", "radius": radius, **keys}


def box(x: float, y: float, z: float, **keys: Any) -> Keys:
    return {"type": "box", "size": [x, y, z], **keys}


def capsule(radius: float, height: float, **keys: Any) -> Keys:
    return {"type": "capsule", "radius": radius, "height": height, **keys}


def cylinder(radius: float, height: float, **keys: Any) -> Keys:
    return {"type": "cylinder", "radius": radius, "height": height, **keys}


def prism(outline: ArrayLike, depth: float) -> Keys:
    """Return the hull of an outline in X and Y, drawn out along Z."""
    return {"type": "hull", "points": [[x, y, z / 2] for x, y in np.asarray(outline).tolist() for z in (depth, -depth)]}


def polar(radius: float, angle: float) -> tuple[float, float, float]:
    return radius * math.cos(angle), radius * math.sin(angle), 0.0


def rigid(name: str, shapes: Keys | list[Keys], position: Sequence[float] = (0, 0, 0), **keys: Any) -> Keys:
    listed = shapes if isinstance(shapes, list) else [shapes]
    return {"type": "rigid", "name": name, "shapes": listed, "position": list(position), **keys}


def dummy(name: str, shapes: Keys | list[Keys], position: Sequence[float] = (0, 0, 0), **keys: Any) -> Keys:
    return rigid(name, shapes, position, **keys) | {"type": "dummy"}


def floor(height: float = 0.0, **keys: Any) -> Keys:
    return dummy("floor", {"type": "plane"}, (0, height, 0), **keys)


def joint(kind: str, a: str, b: str | None = None, anchor: Sequence[float] = (0, 0, 0), **keys: Any) -> Keys:
    return {"type": kind, "name": f"{a} joint", "a": a, "b": b, "anchor": list(anchor), **keys}


def slope(degrees: float) -> tuple[float, float, float]:
    """Return gravity as it is on a slope that falls towards +X, so that the floor can stay level."""
    return G * math.sin(math.radians(degrees)), -G * math.cos(math.radians(degrees)), 0.0


def world_of(hertz: float, *bodies: Keys, joints: Sequence[Keys] = (), **settings: Any) -> physics.World:
    """Return a world with the default settings. Freezing is off, since it counts in steps."""
    settings |= {"timestep": 1 / hertz, "freezing": False}
    return physics.World(scenes.from_dict({"world": settings, "bodies": bodies, "joints": joints}))


def after(world: physics.World, seconds: float) -> physics.World:
    world.step(round(seconds / world.settings.timestep))
    return world


def samples(world: physics.World, seconds: float, read: Callable[[], float]) -> list[float]:
    """Return what `read` gives after each twentieth of a second, which is a whole number of steps at either rate."""
    return [(after(world, 0.05), read())[1] for _ in range(round(20 * seconds))]


def time_until(world: physics.World, read: Callable[[], float], most: float) -> float:
    """Return when `read` first rises through 0, between two steps; or NaN if it has not in `most` seconds."""
    before = read()
    while world.time < most:
        world.step()
        if (now := read()) > 0:
            return float(world.time - world.settings.timestep * now / (now - before))
        before = now
    return math.nan


def tilt(body: Any) -> float:
    """Return the degrees between a body's Y axis and up."""
    return math.degrees(math.acos(min(max(matrix_of(body.orientation)[1, 1], -1.0), 1.0)))

"""Ballast's engine. What `__all__` names is public; everything else may change."""

from typing import TYPE_CHECKING, Any

from physics.errors import SceneError
from physics.model.bodies import Dummy, Rigid, Water
from physics.model.fields import GateField
from physics.model.shapes import Box, Capsule, Cylinder, Hull, Mesh, Plane, Sphere

if TYPE_CHECKING:
    from physics.world import World

__all__ = [
    "Box",
    "Capsule",
    "Cylinder",
    "Dummy",
    "GateField",
    "Hull",
    "Mesh",
    "Plane",
    "Rigid",
    "SceneError",
    "Sphere",
    "Water",
    "World",
]


def __getattr__(name: str) -> Any:
    # World brings in Numba, which takes half a second that `ballast list` and the window's first frame need not wait.
    if name == "World":
        from physics.world import World

        return World
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

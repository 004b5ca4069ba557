"""Ballast's engine. What `__all__` names is public; everything else may change."""

from typing import TYPE_CHECKING, Any

from physics.errors import SceneError
from physics.model.bodies import Dummy, Path, Rigid
from physics.model.fields import ForceField, GateField, ThrusterField, WindField
from physics.model.fracture import Fracture
from physics.model.joints import (
    BallJoint,
    CylindricalJoint,
    DistanceJoint,
    FixedJoint,
    GearJoint,
    HingeJoint,
    PathJoint,
    PrismaticJoint,
    PulleyJoint,
    WheelJoint,
)
from physics.model.liquid import Liquid, TapField
from physics.model.ragdolls import Ragdoll
from physics.model.shapes import Box, Capsule, Cylinder, Hull, Mesh, Plane, Sphere, Wedge
from physics.model.soft import Cloth, PinJoint, Rope
from physics.model.water import Water, Wave

if TYPE_CHECKING:
    from physics.world import World

__all__ = [
    "BallJoint",
    "Box",
    "Capsule",
    "Cloth",
    "Cylinder",
    "CylindricalJoint",
    "DistanceJoint",
    "Dummy",
    "FixedJoint",
    "ForceField",
    "Fracture",
    "GateField",
    "GearJoint",
    "HingeJoint",
    "Hull",
    "Liquid",
    "Mesh",
    "Path",
    "PathJoint",
    "PinJoint",
    "Plane",
    "PrismaticJoint",
    "PulleyJoint",
    "Ragdoll",
    "Rigid",
    "Rope",
    "SceneError",
    "Sphere",
    "TapField",
    "ThrusterField",
    "Water",
    "Wave",
    "Wedge",
    "WheelJoint",
    "WindField",
    "World",
]

if not TYPE_CHECKING:  # Or a type checker would let any name pass.

    def __getattr__(name: str) -> Any:
        # World brings in Numba, whose half second `ballast list` and the window's first frame need not wait.
        if name == "World":
            from physics.world import World

            return World
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

"""Which system serves each type of node."""

from collections.abc import Mapping
from typing import Any, Final

from physics.core.queries import WORLD_READOUTS
from physics.core.system import Reader, System
from physics.fields.gates import GateSystem
from physics.fields.system import FieldSystem
from physics.fields.thrusters import ThrusterSystem
from physics.fracture.system import FractureSystem
from physics.joints.gears import GearSystem
from physics.joints.system import JointSystem, PathSystem
from physics.liquid.system import LiquidSystem, TapSystem
from physics.model.keys import keys_of
from physics.model.nodes import Node
from physics.ragdoll.system import RagdollSystem
from physics.rigid.system import RigidSystem
from physics.soft.system import PinSystem, SoftSystem
from physics.water.system import WaterSystem

# The order is that in which they hear of what concerns all. What tore in a step parts before anything breaks; and a
# blast makes ragdolls limp and breaks bodies before it pushes the rigid bodies that they have become.
_IN_ORDER: Final[tuple[System[Any], ...]] = (
    SoftSystem(),  # Rope, Cloth
    RagdollSystem(),
    FractureSystem(),
    RigidSystem(),  # Rigid, Dummy
    WaterSystem(),
    LiquidSystem(),
    PathSystem(),
    FieldSystem(),  # WindField, ForceField
    GateSystem(),
    ThrusterSystem(),
    TapSystem(),
    JointSystem(),
    GearSystem(),
    PinSystem(),
)
# A system serves the types that it has read-outs for.
SYSTEMS: Final[Mapping[type[Node], System[Any]]] = {kind: system for system in _IN_ORDER for kind in system.readouts}
WORLD_TOTALS: Final = tuple(WORLD_READOUTS)


def live_keys(spec: Node) -> Mapping[str, Reader]:
    """Return the read-outs of a node's type: the values that the engine keeps current."""
    return SYSTEMS[type(spec)].readouts[type(spec)]


def readable_keys(spec: Node) -> list[str]:
    """Return a node's keys, and then its other read-outs."""
    return list(dict.fromkeys([*keys_of(type(spec)), *live_keys(spec)]))

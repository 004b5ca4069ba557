"""Which drawer serves each type of node."""

from collections.abc import Mapping
from itertools import compress, repeat
from operator import is_
from typing import Any, Final, get_args

from physics.model.bodies import Dummy, Path, Rigid
from physics.model.fields import ForceField, GateField, ThrusterField, WindField
from physics.model.fracture import Fracture
from physics.model.joints import GearJoint
from physics.model.liquid import Liquid, TapField
from physics.model.nodes import Node, RigidJoint
from physics.model.ragdolls import Ragdoll
from physics.model.soft import Cloth, PinJoint, Rope
from physics.model.water import Water
from render.drawer import Drawer
from render.drawers.fields import FieldDrawer
from render.drawers.fracture import FractureDrawer
from render.drawers.gears.drawer import GearDrawer
from render.drawers.joints.drawer import JointDrawer
from render.drawers.liquid.drawer import LiquidDrawer
from render.drawers.liquid.taps import TapDrawer
from render.drawers.paths import PathDrawer
from render.drawers.ragdolls import RagdollDrawer
from render.drawers.soft.drawer import SoftDrawer
from render.drawers.soft.pins import PinDrawer
from render.drawers.solids import DummyDrawer, RigidDrawer
from render.drawers.thrusters.drawer import ThrusterDrawer
from render.drawers.water.drawer import WaterDrawer

DrawerClass = type[Drawer[Any]]

# Drawers take their turns in this order. Pins are placed after the ropes and cloths that they hold, and the marks of
# joints and pins lie under those of a selected body. Thrusters are sized to their bodies' parts, so they come last.
DRAWERS: Final[Mapping[type[Node], DrawerClass]] = {
    Rope: SoftDrawer,
    Cloth: SoftDrawer,
    **dict.fromkeys(get_args(RigidJoint), JointDrawer),
    PinJoint: PinDrawer,
    Rigid: RigidDrawer,
    Fracture: FractureDrawer,
    Dummy: DummyDrawer,
    Ragdoll: RagdollDrawer,
    Path: PathDrawer,
    Water: WaterDrawer,
    Liquid: LiquidDrawer,
    TapField: TapDrawer,
    GateField: FieldDrawer,
    WindField: FieldDrawer,
    ForceField: FieldDrawer,
    GearJoint: GearDrawer,
    ThrusterField: ThrusterDrawer,
}


def color_of(node: Node) -> str:
    """Return the colour that a node is drawn in: its own, or one picked by its type, name or material."""
    return DRAWERS[type(node)].color(node)


def group_by_drawer(nodes: Mapping[int, Node]) -> dict[DrawerClass, dict[int, Node]]:
    """Return the nodes of each drawer that has any, by slot. The drawers are in the order of `DRAWERS`."""
    drawers = list(map(DRAWERS.__getitem__, map(type, nodes.values())))
    present = filter(set(drawers).__contains__, dict.fromkeys(DRAWERS.values()))
    return {drawer: dict(compress(nodes.items(), map(is_, drawers, repeat(drawer)))) for drawer in present}

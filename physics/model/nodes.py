"""The kinds of named thing that a scene may hold, and how they refer to each other."""

from collections.abc import Mapping
from functools import cache
from typing import Final, get_args

from physics.errors import SceneError, suggestion
from physics.model.bodies import Dummy, Path, Rigid
from physics.model.fields import ForceField, GateField, MountedField, ThrusterField, WindField
from physics.model.fracture import Fracture, wholes_of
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
from physics.model.keys import keys_of, type_name
from physics.model.liquid import Liquid, TapField
from physics.model.ragdolls import BONE_MARK, Ragdoll
from physics.model.soft import Cloth, PinJoint, Rope
from physics.model.water import Water

Body = Rigid | Fracture | Dummy | Water | Path | Ragdoll | Rope | Cloth | Liquid
Field = GateField | WindField | ForceField | ThrusterField | TapField
Mounted = ThrusterField | TapField  # The fields that a body carries.
RigidJoint = (
    FixedJoint
    | HingeJoint
    | PrismaticJoint
    | CylindricalJoint
    | BallJoint
    | DistanceJoint
    | WheelJoint
    | PathJoint
    | PulleyJoint
)
Joint = RigidJoint | PinJoint | GearJoint
Gearable = HingeJoint | WheelJoint | PrismaticJoint
Node = Body | Field | Joint
_HOLD_SOLIDS: Final = frozenset(get_args(RigidJoint)) - {PathJoint}


def stem_of(node: Node) -> str:
    """Return what a made-up name for a node starts with."""
    return "path joint" if isinstance(node, PathJoint) else type_name(node)


def figure_of_bone(name: str, nodes: Mapping[str, object]) -> str | None:
    """Return the ragdoll that a name such as "figure/head" would belong to, whether or not it has that bone."""
    figure, _, bone = name.rpartition(BONE_MARK)
    return figure if name not in nodes and "." not in bone and isinstance(nodes.get(figure), Ragdoll) else None


def whole_of_piece(name: str, nodes: Mapping[str, object]) -> str | None:
    """Return the body that a name such as "vase/3" would be a piece of, once that has broken."""
    return next((whole for whole in reversed(wholes_of(name)) if isinstance(nodes.get(whole), Rigid)), None)


@cache
def _keys_naming(kind: type[Node]) -> tuple[str, ...]:
    return tuple(key.name for key in keys_of(kind).values() if key.ties == "body")


def ends_of(node: Node) -> dict[str, str]:
    """Return the names of the nodes that this one cannot be without, by its key: a joint's bodies, a thruster's."""
    return {key: name for key in _keys_naming(type(node)) if (name := getattr(node, key)) is not None}


def check_ends(joint: Node, nodes: Mapping[str, Node]) -> None:
    """Refuse a joint or a mounted field whose ends are missing, or of a kind that it cannot hold."""
    for key in _keys_naming(type(joint)):
        name = getattr(joint, key)
        if type(joint) in _HOLD_SOLIDS and (name is None or type(nodes.get(name)) in (Rigid, Dummy)):
            continue  # By far the commonest case, which the tests below would take long to pass.
        place, node = f"{joint.name}.{key}", nodes.get(name or "")
        if name is not None and node is None and figure_of_bone(name, nodes) is None:
            may_be_null = keys_of(type(joint))[key].default is None
            hint = " For the world, give null." if name == "world" and may_be_null else suggestion(name, nodes)
            raise SceneError(f'{place}: nothing is named "{name}".{hint}')
        if isinstance(joint, GearJoint):
            if not isinstance(node, Gearable):
                raise SceneError(
                    f'{place}: "{name}" is not a hinge, wheel or prismatic joint, which is what a gear ties'
                )
        elif key == "liquid":
            if not isinstance(node, Liquid):
                raise SceneError(f'{place}: "{name}" is not of the type "liquid", which is what a tap adds to')
        elif key == "b" and isinstance(joint, PathJoint):
            if not isinstance(node, Path):
                raise SceneError(f"{place}: a path joint needs the name of a path body here")
        elif key == "a" and isinstance(joint, PinJoint):
            if not isinstance(node, Rope | Cloth):
                raise SceneError(f'{place}: "{name}" is neither a rope nor a cloth, so a pin cannot hold it')
        elif key == "a" and isinstance(node, Rope | Cloth):
            raise SceneError(f'{place}: "{name}" is a {type_name(node)}; only a pin can hold it')
        elif isinstance(node, Ragdoll):
            raise SceneError(f'{place}: name one of the bones of "{name}", as in "{name}{BONE_MARK}head"')
        elif node is not None and not isinstance(node, Rigid | Dummy):
            holds = f"a {type_name(joint)} goes on" if isinstance(joint, MountedField) else "a joint holds"
            raise SceneError(f'{place}: "{name}" is a {type_name(node)}; {holds} rigid bodies, bones and dummies')

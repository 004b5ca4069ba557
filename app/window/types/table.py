"""Which `EditorType` serves each type of node, and the lists that follow from that."""

from collections.abc import Mapping
from typing import Final

from app.window.types import fields, joints, paths, presets, ragdolls, soft, solids, thrusters, transmissions, water
from app.window.types.editor_type import EditorType, JointRecipe, PaletteEntry
from app.window.types.icons import Icon, Picture, arc
from app.window.types.liquid import LIQUID, TAP
from physics.model.bodies import Dummy, Named, Path, Rigid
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
from physics.model.keys import Effect, Spec, keys_with
from physics.model.liquid import Liquid, TapField
from physics.model.nodes import Joint, Node
from physics.model.ragdolls import Ragdoll
from physics.model.soft import Cloth, PinJoint, Rope
from physics.model.water import Water

# The palette has this order. So does picking, where the pointer is close to several thin things.
EDITOR_TYPES: Final[Mapping[type[Node], EditorType]] = {
    Rigid: solids.RIGID,
    Fracture: solids.FRACTURE,
    Ragdoll: ragdolls.RAGDOLL,
    Cloth: soft.CLOTH,
    Dummy: solids.DUMMY,
    Water: water.WATER,
    Liquid: LIQUID,
    TapField: TAP,
    GateField: fields.GATE,
    Path: paths.PATH,
    Rope: soft.ROPE,
    WindField: fields.WIND,
    ForceField: fields.FORCE,
    FixedJoint: joints.FIXED,
    HingeJoint: joints.HINGE,
    BallJoint: joints.BALL,
    DistanceJoint: joints.DISTANCE,
    PrismaticJoint: joints.PRISMATIC,
    CylindricalJoint: joints.CYLINDRICAL,
    WheelJoint: joints.WHEEL,
    PathJoint: joints.PATH,
    PinJoint: joints.PIN,
    PulleyJoint: transmissions.PULLEY,
    GearJoint: transmissions.GEAR,
    ThrusterField: thrusters.THRUSTER,
}

_GLOBE: Final[Picture] = [
    (-0.15, arc(0, 0, 0.9, 0.9)),
    (0.55, arc(-0.3, -0.3, 0.36, 0.3)),
    (0.55, arc(0.3, 0.33, 0.28, 0.36)),
]
# The world's settings are listed and edited as a node is.
_WORLD: Final = EditorType(
    icon=Icon(_GLOBE, "#4cc3e8"),
    title=lambda settings: "What holds for every body",
    tag=lambda settings: "settings",
    volume=None,
    presets=(presets.GRAVITIES, presets.AIRS, presets.ENGINES),
)


def editor_type_for(kind: type) -> EditorType:
    """Return the entry for a class of node. Any other class gets the world's, which can do nothing in the scene."""
    if kind in EDITOR_TYPES:
        return EDITOR_TYPES[kind]
    if issubclass(kind, Named):
        raise LookupError(f"{kind.__name__} has no line in EDITOR_TYPES, in {__name__}")
    return _WORLD


def editor_type_of(spec: object) -> EditorType:
    """Return the entry for a node, a bone or the world's settings."""
    return editor_type_for(type(spec))


def is_dynamic(spec: object) -> bool:
    """Return whether physics moves nodes of this one's type."""
    return editor_type_of(spec).dynamic


def takes_impulses(spec: object) -> bool:
    """Return whether physics moves nodes of this one's type, and each as one body."""
    return is_dynamic(spec) and not editor_type_of(spec).flows


def starting_keys(spec: Spec, effects: Effect = Effect.POSE | Effect.MOTION) -> tuple[str, ...]:
    """Return the keys that a node moves on from as it runs: those with some effects, and those that its type adds."""
    return *keys_with(type(spec), effects), *editor_type_of(spec).starting_keys


def _palette() -> dict[str, PaletteEntry]:
    entries = [entry for kind in EDITOR_TYPES.values() for entry in kind.palette]
    for entry in [entry for entry in entries if entry.follows]:
        entries.remove(entry)
        entries.insert([other.node.name for other in entries].index(entry.follows) + 1, entry)
    return {entry.node.name: entry for entry in entries}


PALETTE_ENTRIES: Final = _palette()
PRESETS: Final = tuple(dict.fromkeys(table for kind in (*EDITOR_TYPES.values(), _WORLD) for table in kind.presets))
RECIPES: Final[Mapping[type[Joint], JointRecipe]] = {
    spec: kind.recipe for spec, kind in EDITOR_TYPES.items() if issubclass(spec, Joint) and kind.recipe
}

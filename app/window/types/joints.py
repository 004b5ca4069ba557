"""Joints in the editor."""

import math
from dataclasses import replace
from functools import partial
from typing import Any, Final

from app.window.common.geometry import rounded
from app.window.common.nodes import is_soft
from app.window.types import joint_plans as plans
from app.window.types.editor_type import (
    EditorType,
    JointRecipe,
    Note,
    RowOverride,
    ShownValue,
)
from app.window.types.icons import Icon, Picture, arc, bar, block, stroke
from physics.model.bodies import Path, Solid
from physics.model.joints import (
    CylindricalJoint,
    PrismaticJoint,
)
from physics.model.keys import Key, type_name
from physics.model.nodes import Joint
from physics.model.ragdolls import Ragdoll
from physics.simulation import Simulation

# In their pictures, the part that holds is dark and the part that moves is lit.
BASE: Final = -0.35
HOLE: Final = -0.9
_COIL: Final = [
    (-0.55, 0.55),
    *((-0.42 + 0.14 * n + 0.17 * (-1) ** n, 0.42 - 0.14 * n + 0.17 * (-1) ** n) for n in range(7)),
    (0.55, -0.55),
]
_DIP: Final = [(x / 5, 0.6 - 1.1 * (x / 5) ** 2) for x in range(-5, 6)]
_FIXED: Final[Picture] = [
    (BASE, block(-0.95, 0.3, 0.0, 0.8)),
    (0, block(-0.3, 0.95, -0.8, 0.3)),
    (HOLE, arc(0, 0.02, 0.17, 0.17)),
    (HOLE, arc(0, -0.45, 0.17, 0.17)),
]
_HINGE: Final[Picture] = [
    (BASE, bar((-0.55, 0.55), (1, 0.55), 0.24)),
    (0, bar((-0.55, 0.55), (0.35, -0.8), 0.24)),
    (0.3, arc(-0.55, 0.55, 0.42, 0.42)),
    (HOLE, arc(-0.55, 0.55, 0.17, 0.17)),
    *stroke([(-0.55 + 1.3 * math.cos(turn / 10), 0.55 - 1.3 * math.sin(turn / 10)) for turn in (3, 5, 7)], 0.06, 0.4),
]
_BALL: Final[Picture] = [
    (BASE, arc(0, 0.2, 0.8, 0.75, 0, 180)),
    (0, bar((0, 0.15), (0.6, -0.9), 0.16)),
    (0, arc(0, 0.15, 0.52, 0.52)),
    (0.55, arc(-0.17, 0, 0.15, 0.15)),
]
_DISTANCE: Final[Picture] = [
    *stroke(_COIL, 0.06, 0.4),
    (BASE, arc(0.68, -0.68, 0.3, 0.3)),
    (0, arc(-0.65, 0.65, 0.35, 0.35)),
]
_PRISMATIC: Final[Picture] = [
    (BASE, block(-1, 1, 0.15, 0.55)),
    (0, block(-0.42, 0.42, -0.1, 0.8)),
    (0.4, block(-0.45, 0.45, -0.62, -0.48)),
    (0.4, [(-0.85, -0.55), (-0.45, -0.83), (-0.45, -0.27)]),
    (0.4, [(0.85, -0.55), (0.45, -0.27), (0.45, -0.83)]),
]
_CYLINDRICAL: Final[Picture] = [
    (BASE, block(-1, 0, -0.17, 0.17)),
    (0, [*arc(-0.35, 0, 0.24, 0.62, 90, 270), (0.35, -0.62), (0.35, 0.62)]),
    (0.4, arc(0.35, 0, 0.24, 0.62)),
    (BASE, [*arc(0.35, 0, 0.08, 0.17, 90, 270), (1, -0.17), (1, 0.17)]),
]
_WHEEL: Final[Picture] = [
    (0, arc(0, 0.35, 0.65, 0.65)),
    (HOLE, arc(0, 0.35, 0.4, 0.4)),
    (0.4, block(-0.08, 0.08, -0.7, 0.35)),
    (0.4, arc(0, 0.35, 0.19, 0.19)),
    (BASE, block(-0.9, 0.9, -0.95, -0.6)),
]
_PATH: Final[Picture] = [*stroke(_DIP, 0.08, BASE), (0, bar((0.1, 0.58), (0.75, -0.05), 0.3))]
_PIN: Final[Picture] = [(0.5, bar((-0.75, 0.75), (0.2, -0.2), 0.07)), (0, arc(0.35, -0.35, 0.5, 0.5))]


def holdable_names(sim: Simulation, other_end: str | None) -> list[str | None]:
    """Return the solids and bones that a joint could hold, but for the one at its other end."""
    names: list[str] = []
    for name, node in sim.nodes.items():
        names += sim.bones_of(name) if isinstance(node, Ragdoll) else [name] * isinstance(node, Solid)
    return [name for name in names if name != other_end]


def _placement_now(sim: Simulation, joint: Joint, key: Key) -> ShownValue | None:
    if key.group == "Notes":
        return None
    now = rounded(sim.get(joint.name, key.name).round(4))
    return ShownValue(now, remark="As it is now. A change ties the joint anew.")


def _motor_note(sim: Simulation, joint: Any) -> Note | None:
    is_off = joint.motor_speed and not joint.motor_force
    return ("The motor is off until it is given some force.", True) if is_off else None


NO_DEFAULT: Final = RowOverride(default=lambda sim, joint, shown: None)
_PLACEMENT: Final = replace(NO_DEFAULT, shown=_placement_now)
_BODY_A: Final = replace(
    NO_DEFAULT, names=lambda sim, joint: holdable_names(sim, joint.b), null_name=lambda joint: "the world"
)
_BODY_B: Final = replace(
    _BODY_A,
    shown=lambda sim, joint, key: ShownValue(joint.b),
    names=lambda sim, joint: [None, *holdable_names(sim, joint.a)],
)
_READOUTS: Final = ("force", "angle", "travel", "torque")


def joint_type(
    picture: Picture,
    recipe: JointRecipe | None,
    rows: dict[str, RowOverride] | None = None,
    *,
    anchors_ride: bool = False,
    readouts: tuple[str, ...] = _READOUTS,
) -> EditorType:
    """Return a joint's type: what all joints share, and what this one has of its own."""
    shared = {"a": _BODY_A, "b": _BODY_B, "anchor": _PLACEMENT, "anchor_b": _PLACEMENT, "axis": _PLACEMENT}
    return EditorType(
        icon=Icon(picture, "#ffc83d"),
        title=lambda joint: f"{type_name(joint).capitalize()} joint",
        tag=lambda joint: "joint",
        framed_with=lambda sim, joint: [end for end in (joint.a, joint.b) if end is not None],
        volume=None,
        recipe=recipe,
        anchors_ride=anchors_ride,
        readouts=readouts,
        first_groups=("Bodies", "Motor", "Limits", "Spring", "Placement", "Strength"),
        rows=shared | {"motor_force": RowOverride(note=_motor_note)} | (rows or {}),
    )


_SWINGING: Final = "the body that swings", "its pivot: on a body, or in empty space"
_SLIDING: Final = "the body that slides", "a body or a point to slide towards"

FIXED: Final = joint_type(
    _FIXED,
    JointRecipe(
        "Welds two bodies together.", "the body to weld", "a body, or empty space for the world", plans.plan_weld
    ),
)
HINGE: Final = joint_type(_HINGE, JointRecipe("Turns about one axis.", *_SWINGING, plans.plan_hinge, nailed=True))
BALL: Final = joint_type(_BALL, JointRecipe("Turns every way about a point.", *_SWINGING, plans.plan_ball))
DISTANCE: Final = joint_type(
    _DISTANCE,
    JointRecipe(
        "A rod. With limits it is a rope; it can be a spring too.",
        "a body, where the rod starts",
        "where it ends: on a body, or in empty space",
        plans.plan_rod,
    ),
    {"limits": RowOverride(first_limits=lambda sim, rod: (0.0, round(float(sim.get(rod.name, "travel")), 3)))},
    anchors_ride=True,
    readouts=("force", "angle", "travel"),
)
PRISMATIC: Final = joint_type(
    _PRISMATIC, JointRecipe("Slides along one axis.", *_SLIDING, partial(plans.plan_slide, PrismaticJoint))
)
CYLINDRICAL: Final = joint_type(
    _CYLINDRICAL,
    JointRecipe("Slides along one axis, and turns about it.", *_SLIDING, partial(plans.plan_slide, CylindricalJoint)),
)
WHEEL: Final = joint_type(
    _WHEEL,
    JointRecipe(
        "An axle, with a motor, a suspension and steering.",
        "the wheel",
        "the body that it carries, where the wheel goes",
        plans.plan_wheel,
        swaps=plans.is_wheel_second,
    ),
    anchors_ride=True,
)
PATH: Final = joint_type(
    _PATH,
    JointRecipe(
        "Puts a body on a path, to ride along it.",
        "the body that rides",
        "the rail, where it starts",
        plans.plan_ride,
        on_rail=True,
    ),
    {
        "b": replace(
            _BODY_B, names=lambda sim, joint: [name for name, node in sim.nodes.items() if isinstance(node, Path)]
        )
    },
    anchors_ride=True,
)
# It has no recipe, because the Pin and Rope tools make it.
PIN: Final = joint_type(
    _PIN,
    None,
    {"a": replace(_BODY_A, names=lambda sim, pin: [name for name, node in sim.nodes.items() if is_soft(node)])},
)

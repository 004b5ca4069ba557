"""Gears, belts, racks and pulleys in the editor."""

import math
from dataclasses import replace
from typing import Any, Final

import numpy as np

from app.dropping import half_extents
from app.window.common.geometry import UP, rounded
from app.window.common.nodes import bodies_of
from app.window.common.values import short
from app.window.types.editor_type import JointClicks, JointEnd, JointPlan, JointRecipe, Note, RowOverride
from app.window.types.icons import Picture, arc, bar, block
from app.window.types.joint_plans import disc_axis
from app.window.types.joints import BASE, HOLE, NO_DEFAULT, joint_type
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.model.bodies import Rigid
from physics.model.joints import GearJoint, HingeJoint, PrismaticJoint, PulleyJoint
from physics.model.nodes import Gearable
from physics.model.scene import free_name
from physics.simulation import Simulation

# Wheels whose middles are no further apart than this many times their two radii mesh. Others get a belt.
MESHING: Final = 1.25
PARALLEL: Final = 0.98
HEADROOM: Final = 4.0  # From the higher of its bodies up to a new pulley's wheels, in that body's half heights.


def _cog(x: float, y: float, radius: float, teeth: int, light: float) -> Picture:
    ways = [(math.cos(math.tau * tooth / teeth), math.sin(math.tau * tooth / teeth)) for tooth in range(teeth)]
    return [
        *((light, bar((x, y), (x + radius * right, y + radius * down), 0.1)) for right, down in ways),
        (light, arc(x, y, radius - 0.16, radius - 0.16)),
        (HOLE, arc(x, y, radius / 4, radius / 4)),
    ]


_GEARS: Final[Picture] = [*_cog(0.52, -0.52, 0.47, 6, BASE), *_cog(-0.3, 0.3, 0.7, 9, 0)]
_PULLEY: Final[Picture] = [
    (0.4, block(-0.55, -0.45, -0.5, 0.4)),
    (0.4, block(0.45, 0.55, -0.5, 0.1)),
    (BASE, arc(0, -0.48, 0.52, 0.52)),
    (HOLE, arc(0, -0.48, 0.14, 0.14)),
    (0, block(-0.85, -0.15, 0.35, 1)),
    (0, block(0.25, 0.75, 0.1, 0.58)),
]


def plan_gear(clicks: JointClicks) -> JointPlan:
    """Plan a gear between two bodies' joints, with the ratio at which their rims run together.

    A body that has no such joint gets one to the world: a hinge if it is round, and else a slide, as a rack.
    """
    sim, ends, taken = clicks.sim, (clicks.a, clicks.b), set(clicks.sim.nodes)
    if not isinstance(clicks.b.spec, Rigid):
        raise SceneError(f'Physics does not move "{clicks.b.name}": click a wheel or a rack.')
    joints = [_axle_of(sim, end, taken) for end in ends]
    if all(isinstance(joint, PrismaticJoint) and joint.name not in sim.nodes for joint in joints):
        raise SceneError("Neither is round or has a hinge. Give one of them a hinge first, or click a wheel.")
    axes = [np.array(joint.axis) / math.hypot(*joint.axis) for joint in joints]
    (first, radius), (second, radius_b) = (_rim_of(ends, joints, axes, own) for own in (0, 1))
    sign = 1.0 if first @ second > 1e-6 else -1.0
    gap = np.linalg.norm(np.cross(np.subtract(joints[1].anchor, joints[0].anchor), axes[0]))
    slides = any(isinstance(joint, PrismaticJoint) for joint in joints)
    is_belt = not slides and abs(axes[0] @ axes[1]) > PARALLEL and gap > MESHING * (radius + radius_b)
    ratio = float(f"{(-sign if is_belt else sign) * radius / radius_b:.4g}")
    gear = GearJoint(name="belt" if is_belt else "gear", a=joints[0].name, b=joints[1].name, ratio=ratio)
    return JointPlan(gear, axles=tuple(joint for joint in joints if joint.name not in sim.nodes))


def _axle_of(sim: Simulation, end: JointEnd, taken: set[str]) -> Any:
    """Return the joint that a body turns or slides on, as it is now, or else a new one, whose name is then taken."""
    for joint in sim.nodes.values():
        if isinstance(joint, Gearable) and joint.a == end.name:
            return sim.current_spec(joint.name)
    if any(end.name in bodies_of(sim, joint) for joint in sim.nodes.values()) or end.name not in sim.nodes:
        raise SceneError(f'"{end.name}" is held by no hinge, wheel or prismatic joint of its own, so it takes no gear.')
    axis = disc_axis(end)
    kind = PrismaticJoint if axis is None else HingeJoint
    taken.add(name := free_name(f"{end.name} {'slide' if axis is None else 'axle'}", taken))
    axis = end.pose.turn[:, half_extents(end.spec).argmax()] if axis is None else axis
    return kind(name=name, a=end.spec.name, anchor=rounded(end.center), axis=rounded(axis))


def _rim_of(ends: tuple[JointEnd, JointEnd], joints: list[Any], axes: list[Floats], own: int) -> tuple[Floats, float]:
    """Return which way one of two bodies moves where it faces the other, and how far for a unit of its travel."""
    if isinstance(joints[own], PrismaticJoint):
        return axes[own], 1.0
    toward = ends[1 - own].center - joints[own].anchor
    if isinstance(joints[1 - own], PrismaticJoint):
        toward -= axes[1 - own] * (toward @ axes[1 - own])
    across = np.sqrt(np.maximum(1 - (axes[own] @ ends[own].pose.turn) ** 2, 0))
    return np.cross(axes[own], toward), float((half_extents(ends[own].spec) * across).max())


def plan_pulley(clicks: JointClicks) -> JointPlan:
    """Plan a cord from the top of each body, over a wheel straight above it."""
    ends = clicks.a, clicks.b
    heights = [float(abs(end.pose.turn[1]) @ half_extents(end.spec)) if end.name else 0.0 for end in ends]
    a, b = (
        end.center + UP * height if isinstance(end.spec, Rigid) else end.point
        for end, height in zip(ends, heights, strict=True)
    )
    room = max(HEADROOM * heights[0], math.dist(a[::2], b[::2]) / 2)
    wheel, wheel_b = (rounded((end[0], max(a[1], b[1]) + room, end[2])) for end in (a, b))
    points: dict[str, Any] = {"anchor": rounded(a), "anchor_b": rounded(b), "wheel": wheel, "wheel_b": wheel_b}
    return JointPlan(PulleyJoint(name="pulley", a=clicks.a.spec.name, b=clicks.b.name, **points))


def _gearable_names(sim: Simulation, other: str) -> list[str | None]:
    return [name for name, node in sim.nodes.items() if isinstance(node, Gearable) and name != other]


def _ratio_note(sim: Simulation, gear: GearJoint) -> Note | None:
    first, second = (isinstance(sim.nodes.get(end), PrismaticJoint) for end in (gear.a, gear.b))
    size = abs(gear.ratio) * (1 if first else math.tau) / (1 if second else math.tau)
    unit = "m" if second else "turn" if size == 1 else "turns"
    return f"For each {'metre' if first else 'turn'} of A, B makes {short(size, 3)} {unit}.", False


def _cord_of(sim: Simulation, pulley: PulleyJoint) -> tuple[Floats, float]:
    ends = sim.get(pulley.name, "anchor"), sim.get(pulley.name, "anchor_b")
    return np.array([ends[0], pulley.wheel, pulley.wheel_b, ends[1]]), 0.0


GEAR: Final = replace(
    joint_type(
        _GEARS,
        JointRecipe(
            "Gears two wheels that touch, puts a belt round two that are apart, or drives a rack.",
            "a wheel",
            "another wheel, or a rack",
            plan_gear,
            needs_body=True,
        ),
        readouts=("torque", "force"),
    ),
    title=lambda gear: "Gear, belt or rack",
    framed_with=lambda sim, gear: [sim.get(end, "a") for end in (gear.a, gear.b)],
    line=lambda sim, gear: (np.array([sim.get(end, "anchor") for end in (gear.a, gear.b)]), 0.0),
    first_groups=("Joints", "Strength"),
    rows={
        "a": replace(NO_DEFAULT, names=lambda sim, gear: _gearable_names(sim, gear.b)),
        "b": replace(NO_DEFAULT, names=lambda sim, gear: _gearable_names(sim, gear.a)),
        "ratio": RowOverride(note=_ratio_note),
    },
)
PULLEY: Final = replace(
    joint_type(
        _PULLEY,
        JointRecipe(
            "A cord over two wheels, which you can then drag.", "a body to hang", "its counterweight", plan_pulley
        ),
        anchors_ride=True,
        readouts=("force", "travel", "slack"),
    ),
    title=lambda pulley: "Pulley",
    line=_cord_of,
    fixed_points=("wheel", "wheel_b"),
    first_groups=("Bodies", "Cord", "Placement", "Strength"),
)

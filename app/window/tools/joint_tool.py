"""Makes a joint of two clicks: the body to hold, then what holds it and where."""

from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from app.dropping import half_extents
from app.window.document.joint_graph import JointGraph, Transform, is_soft, pose_of, rounded, spec_of
from app.window.tools.picker import UP, Pick, Picker, Ray, is_ground, square_on
from app.window.tools.rail_points import seat_on
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.geometry.rotations import matrix_of, quaternion_of, rotate, turn_between
from physics.model.bodies import Path, Rigid
from physics.model.joints import (
    BallJoint,
    CylindricalJoint,
    DistanceJoint,
    FixedJoint,
    HingeJoint,
    PathJoint,
    PrismaticJoint,
    WheelJoint,
)
from physics.model.keys import type_name
from physics.model.nodes import Joint
from physics.model.shapes import Cylinder, Sphere
from physics.simulation import Simulation

# A slide this nearly along one of the world's axes (the cosine) is meant to be along it.
SNAP: Final = 0.98
# An axis this nearly along a hinge's arm (the cosine) would not let it swing.
ALONG_ARM: Final = 0.7
WHEEL_GAP: Final = 0.03


@dataclass(frozen=True)
class JointRecipe:
    help: str
    first: str  # What to click first, and then.
    second: str


_SLIDING: Final = "the body that slides", "a body or a point to slide towards"
RECIPES: Final[dict[type[Joint], JointRecipe]] = {
    FixedJoint: JointRecipe("Welds two bodies together.", "the body to weld", "a body, or empty space for the world"),
    HingeJoint: JointRecipe("Turns about one axis.", "the body that swings", "its pivot: on a body, or in empty space"),
    BallJoint: JointRecipe(
        "Turns every way about a point.", "the body that swings", "its pivot: on a body, or in empty space"
    ),
    DistanceJoint: JointRecipe(
        "A rod. With limits it is a rope; it can be a spring too.",
        "a body, where the rod starts",
        "where it ends: on a body, or in empty space",
    ),
    PrismaticJoint: JointRecipe("Slides along one axis.", *_SLIDING),
    CylindricalJoint: JointRecipe("Slides along one axis, and turns about it.", *_SLIDING),
    WheelJoint: JointRecipe(
        "An axle, with a motor, a suspension and steering.",
        "the wheel",
        "the body that it carries, where the wheel goes",
    ),
    PathJoint: JointRecipe(
        "Puts a body on a path, to ride along it.", "the body that rides", "the rail, where it starts"
    ),
}


@dataclass(frozen=True)
class JointPlan:
    joint: Joint
    pose: Transform | None = None  # Where its first body has to go.


@dataclass(frozen=True, eq=False)
class JointEnd:
    """One click, on a body as it is now or on the world."""

    name: str | None
    spec: Any
    point: Floats
    center: Floats
    pose: Transform
    normal: Floats | None  # Of the surface clicked.


class JointTool:
    def __init__(self, kind: type[Joint]) -> None:
        self.kind = kind
        self.first: Pick | None = None

    @property
    def title(self) -> str:
        return f"{type_name(self.kind).capitalize()} joint"

    def first_point(self, sim: Simulation) -> Floats | None:
        return pose_of(sim, self.first.name).point(self.first.local) if self.first else None

    def hint(self, sim: Simulation) -> str:
        recipe = RECIPES[self.kind]
        if self.first is None:
            return f"Click {recipe.first}"
        return f"Now click {recipe.second if isinstance(spec_of(sim, self.first.name), Rigid) else recipe.first}"

    @property
    def can_pin(self) -> bool:
        return self.first is not None and self.kind not in (PathJoint, DistanceJoint)

    def aim(self, sim: Simulation, picker: Picker, ray: Ray, back: Floats) -> JointEnd | None:
        """What a click would take. Before the first, that is only a body."""
        pick = picker.body(sim, ray, rails=self.kind is PathJoint)
        if pick is not None and not is_ground(spec_of(sim, pick.name)):
            return end_at(sim, pick)
        if self.first is None:
            return None
        first = end_at(sim, self.first)
        # In the plane of the body's middle, so that it swings true. A rod starts where it was clicked.
        distance = ray.distance_to_plane(first.point if self.kind is DistanceJoint else first.center, square_on(back))
        if pick is not None and (distance is None or ray.depth_of(pick.point) < distance):
            return world_at(pick.point, pick.normal)
        return world_at(ray.at(distance or ray.depth_of(first.point)))

    def click(self, sim: Simulation, picker: Picker, ray: Ray | None, back: Floats) -> JointPlan | None:
        """No ray means the world, at the first click. A refused click raises SceneError, and may be made again."""
        if self.first is not None:
            first = end_at(sim, self.first)
            second = self.aim(sim, picker, ray, back) if ray else world_at(self._pin_of(first, back))
            assert second is not None
            return plan_of(sim, self.kind, first, second, back)
        pick = picker.body(sim, ray, rails=self.kind is PathJoint) if ray else None
        if pick is None or is_ground(spec_of(sim, pick.name)):
            raise SceneError(f"A joint starts on a body: click {RECIPES[self.kind].first}.")
        _refuse_soft(spec_of(sim, pick.name))
        self.first = pick
        return None

    def _pin_of(self, first: JointEnd, back: Floats) -> Floats:
        """Like a nail, a hinge's pin goes through to the body's middle."""
        axis = square_on(back) if self.kind is HingeJoint else np.zeros(3)
        return np.asarray(first.point + axis * float((first.center - first.point) @ axis))


def plan_of(sim: Simulation, kind: type[Joint], a: JointEnd, b: JointEnd, back: Floats) -> JointPlan:
    _refuse_soft(b.spec)
    if a.name == b.name:
        raise SceneError(f'A joint cannot join "{a.name}" to itself: click another body, or empty space for the world.')
    if isinstance(b.spec, Rigid) and (
        not isinstance(a.spec, Rigid) or (kind is WheelJoint and _is_round(b) > _is_round(a))
    ):
        a, b = b, a
    if not isinstance(a.spec, Rigid):
        raise SceneError(f'Physics does not move "{a.name}", so the second click must be on a body that it does move.')
    keys: dict[str, Any] = {"anchor": b.point}
    if kind is PathJoint:
        return _ride(sim, a, b)
    if kind is WheelJoint:
        return _mount(sim, a, b, back)
    if kind is HingeJoint:
        keys["axis"] = _hinge_axis(a, b, back)
    elif kind is BallJoint:
        keys["axis"] = _unit(a.center - b.point, UP)
    elif kind is DistanceJoint:
        keys = {"anchor": a.point, "anchor_b": b.point}
    elif kind is not FixedJoint:
        keys = {"anchor": a.center, "axis": _slide_axis(a, b, back)}
    placement: dict[str, Any] = {key: rounded(value) for key, value in keys.items()}
    return JointPlan(kind(name=f"{type_name(kind)} joint", a=a.spec.name, b=b.name, **placement))


def _refuse_soft(spec: object) -> None:
    if is_soft(spec):
        raise SceneError(f'Only a pin can hold "{spec.name}": use the Pin tool (P).')


def _ride(sim: Simulation, rider: JointEnd, rail: JointEnd) -> JointPlan:
    """A loose body is put on the rail, along it. One that is part of more is left for the joint to pull there."""
    if not isinstance(rail.spec, Path):
        raise SceneError("A path joint needs a rail: click a path. The palette has one, under World.")
    loose = _is_loose(sim, rider)
    anchor = rail.point if loose else rider.center
    joint = PathJoint(name="path joint", a=rider.spec.name, b=rail.name, anchor=rounded(anchor))
    turn = seat_on(sim, rail.spec.name, anchor).turn
    return JointPlan(joint, Transform(anchor - turn @ rider.pose.local(rider.center), turn) if loose else None)


def _mount(sim: Simulation, wheel: JointEnd, chassis: JointEnd, back: Floats) -> JointPlan:
    """A wheel that is in place stays there. A loose one from elsewhere goes on the side nearest to the second click."""
    disc, center, pose = _disc_axis(wheel), wheel.center, None
    sides = chassis.pose.turn.T
    up = _nearest(sides, UP)
    if isinstance(chassis.spec, Rigid) and _is_loose(sim, wheel) and not _is_in_place(wheel, chassis, up):
        axle = _across(chassis, chassis.point, up)
        turn = (
            wheel.pose.turn
            if disc is None
            else matrix_of(turn_between(_nearest(disc[None], axle), axle)) @ wheel.pose.turn
        )
        reach = abs(sides @ axle) @ half_extents(chassis.spec) + abs(axle @ turn) @ half_extents(wheel.spec) + WHEEL_GAP
        offset, along = chassis.point - chassis.pose.position, np.cross(up, axle)
        center = chassis.pose.position + along * (offset @ along) + axle * np.copysign(reach, offset @ axle)
        pose = Transform(center - turn @ wheel.pose.local(wheel.center), turn)
    elif disc is not None and abs(disc @ up) < ALONG_ARM:
        # A wheel that has settled a little askew still runs straight.
        axle = straight if (straight := _nearest(sides, disc)) @ disc > SNAP else disc
    else:
        axle = _across(chassis, center, up) if isinstance(chassis.spec, Rigid) else _nearest(np.eye(3)[::2], back)
    # Axles all point one way, so that motors of one speed pull together.
    keys = {"anchor": center, "axis": _positive(axle), "suspension_axis": up}
    placement: dict[str, Any] = {key: rounded(value) for key, value in keys.items()}
    return JointPlan(WheelJoint(name="wheel joint", a=wheel.spec.name, b=chassis.name, **placement), pose)


def _is_in_place(wheel: JointEnd, chassis: JointEnd, up: Floats) -> bool:
    """Beside the chassis or under it, but not lying on top."""
    outside = abs(chassis.pose.local(wheel.center)) - half_extents(chassis.spec)
    on_top = (wheel.center - chassis.center) @ up > 0 and (outside * (abs(up @ chassis.pose.turn) < 0.5)).max() <= 0
    return bool(outside.max() < 1.5 * half_extents(wheel.spec).max() and not on_top)


def _across(chassis: JointEnd, towards: Floats, up: Floats) -> Floats:
    """Along its narrower side or, if it is square, towards a point."""
    halves, sides = half_extents(chassis.spec), chassis.pose.turn.T
    narrow, wide = sorted(np.argsort(abs(sides @ up))[:2], key=lambda side: halves[side])
    return _nearest(
        sides[[narrow] if halves[narrow] < 0.9 * halves[wide] else [narrow, wide]], towards - chassis.center
    )


def _disc_axis(wheel: JointEnd) -> Floats | None:
    shape = wheel.spec.shapes[0]
    return wheel.pose.turn @ rotate(quaternion_of(shape.rotation), UP) if isinstance(shape, Cylinder) else None


def _is_loose(sim: Simulation, end: JointEnd) -> bool:
    return end.name in sim.nodes and not JointGraph(sim).joints_on(end.spec.name)


def _hinge_axis(a: JointEnd, b: JointEnd, back: Floats) -> Floats:
    """Like a nail, it goes into the face that was clicked, or else into the picture; but never along its arm."""
    arm = _unit(a.center - b.point, np.zeros(3))
    nail = [_nearest(b.pose.turn.T, b.normal)] if b.name is not None and b.normal is not None else []
    for axis in (*nail, square_on(back)):
        if abs(axis @ arm) < ALONG_ARM:
            return _positive(axis)
    return _positive(_unit(np.cross(UP, arm), np.array([0.0, 0.0, 1.0])))


def _slide_axis(a: JointEnd, b: JointEnd, back: Floats) -> Floats:
    way = (b.center if isinstance(b.spec, Rigid) else b.point) - a.center
    if b.name is None and b.normal is not None:  # Along the ground, not into it.
        way = way - b.normal * float(way @ b.normal)
    way = _unit(way, _unit(np.cross(UP, square_on(back)), UP))
    straight = _nearest(np.eye(3), way)
    return straight if straight @ way > SNAP else way


def end_at(sim: Simulation, pick: Pick) -> JointEnd:
    spec, pose = spec_of(sim, pick.name), pose_of(sim, pick.name)
    center = pose.point(sim.get(pick.name, "center_of_mass")) if isinstance(spec, Rigid) else pose.position
    return JointEnd(pick.name, spec, pose.point(pick.local), center, pose, pick.normal)


def world_at(point: Floats, normal: Floats | None = None) -> JointEnd:
    return JointEnd(None, None, point, point, Transform(np.zeros(3), np.eye(3)), normal)


def _is_round(end: JointEnd) -> bool:
    return isinstance(end.spec.shapes[0], Sphere | Cylinder)


def _nearest(axes: Floats, direction: Floats) -> Floats:
    """Of these rows and their opposites, the one that is most nearly along `direction`."""
    cosines = axes @ direction
    best = int(abs(cosines).argmax())
    return np.asarray(axes[best] * (-1 if cosines[best] < 0 else 1))


def _positive(axis: Floats) -> Floats:
    return axis if axis[abs(axis).argmax()] > 0 else -axis


def _unit(vector: Floats, otherwise: Floats) -> Floats:
    return vector / length if (length := float(np.linalg.norm(vector))) > 1e-4 else otherwise

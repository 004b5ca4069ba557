"""Makes a joint of two clicks: the body to hold, then what holds it and where."""

from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from app.dropping import half_extents
from app.window.machines import Machines, Pose, pose_of, rounded, spec_of
from app.window.tools.picking import UP, Pick, Picker, Ray, is_ground, upright
from app.window.tools.rail_points import seat_on
from physics.errors import SceneError
from physics.frame import Floats
from physics.geometry.rotations import quaternion_of, rotate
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


@dataclass(frozen=True)
class Recipe:
    help: str
    first: str  # What to click first, and then.
    second: str


_SLIDING: Final = "the body that slides", "a body or a point to slide towards"
RECIPES: Final[dict[type[Joint], Recipe]] = {
    FixedJoint: Recipe("Welds two bodies together.", "the body to weld", "a body, or empty space for the world"),
    HingeJoint: Recipe("Turns about one axis.", "the body that swings", "its pivot: on a body, or in empty space"),
    BallJoint: Recipe(
        "Turns every way about a point.", "the body that swings", "its pivot: on a body, or in empty space"
    ),
    DistanceJoint: Recipe(
        "A rod. With limits it is a rope; it can be a spring too.",
        "a body, where the rod starts",
        "where it ends: on a body, or in empty space",
    ),
    PrismaticJoint: Recipe("Slides along one axis.", *_SLIDING),
    CylindricalJoint: Recipe("Slides along one axis, and turns about it.", *_SLIDING),
    WheelJoint: Recipe("An axle, with a motor, a suspension and steering.", "the wheel", "the body that it carries"),
    PathJoint: Recipe("Puts a body on a path, to ride along it.", "the body that rides", "the rail, where it starts"),
}


@dataclass(frozen=True)
class Plan:
    joint: Joint
    pose: Pose | None = None  # Where its first body has to go.


@dataclass(frozen=True, eq=False)
class End:
    """One click, on a body as it is now or on the world."""

    name: str | None
    spec: Any
    point: Floats
    center: Floats
    pose: Pose
    normal: Floats | None  # Of the surface clicked.


class Joining:
    def __init__(self, kind: type[Joint]) -> None:
        self.kind = kind
        self.first: Pick | None = None

    def hint(self, sim: Simulation) -> str:
        recipe = RECIPES[self.kind]
        if self.first is None:
            return f"Click {recipe.first}"
        return f"Now click {recipe.second if isinstance(spec_of(sim, self.first.name), Rigid) else recipe.first}"

    @property
    def can_pin(self) -> bool:
        return self.first is not None and self.kind not in (PathJoint, DistanceJoint)

    def aim(self, sim: Simulation, picker: Picker, ray: Ray, back: Floats) -> End | None:
        """What a click would take. Before the first, that is only a body."""
        pick = picker.body(sim, ray, rails=self.kind is PathJoint)
        if pick is not None and not is_ground(spec_of(sim, pick.name)):
            return _end_at(sim, pick)
        if self.first is None:
            return None
        first = _end_at(sim, self.first)
        # In the plane of the body's middle, so that it swings true. A rod starts where it was clicked.
        distance = ray.distance_to_plane(first.point if self.kind is DistanceJoint else first.center, upright(back))
        if pick is not None and (distance is None or ray.depth_of(pick.point) < distance):
            return _world_at(pick.point, pick.normal)
        return _world_at(ray.at(distance or ray.depth_of(first.point)))

    def click(self, sim: Simulation, picker: Picker, ray: Ray | None, back: Floats) -> Plan | None:
        """No ray means the world, at the first click. A refused click raises SceneError, and may be made again."""
        if self.first is not None:
            first = _end_at(sim, self.first)
            second = self.aim(sim, picker, ray, back) if ray else _world_at(self._pin_of(first, back))
            assert second is not None
            return plan_of(sim, self.kind, first, second, back)
        pick = picker.body(sim, ray, rails=self.kind is PathJoint) if ray else None
        if pick is None or is_ground(spec_of(sim, pick.name)):
            raise SceneError(f"A joint starts on a body: click {RECIPES[self.kind].first}.")
        self.first = pick
        return None

    def _pin_of(self, first: End, back: Floats) -> Floats:
        """Like a nail, a hinge's pin goes through to the body's middle."""
        axis = _view_axis(back) if self.kind is HingeJoint else np.zeros(3)
        return np.asarray(first.point + axis * float((first.center - first.point) @ axis))


def plan_of(sim: Simulation, kind: type[Joint], a: End, b: End, back: Floats) -> Plan:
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
    if kind is HingeJoint:
        keys["axis"] = _hinge_axis(a, b, back)
    elif kind is BallJoint:
        keys["axis"] = _unit(a.center - b.point, UP)
    elif kind is DistanceJoint:
        keys = {"anchor": a.point, "anchor_b": b.point}
    elif kind is WheelJoint:
        keys = {"anchor": a.center, "axis": _axle(a, b, back)}
    elif kind is not FixedJoint:
        keys = {"anchor": a.center, "axis": _slide_axis(a, b, back)}
    placement: dict[str, Any] = {key: rounded(value) for key, value in keys.items()}
    return Plan(kind(name=f"{type_name(kind)} joint", a=a.spec.name, b=b.name, **placement))


def _ride(sim: Simulation, rider: End, rail: End) -> Plan:
    """A loose body is put on the rail, along it. One that is part of more is left for the joint to pull there."""
    if not isinstance(rail.spec, Path):
        raise SceneError("A path joint needs a rail: click a path. The palette has one, under World.")
    loose = rider.name in sim.nodes and not Machines(sim).joints_on(rider.spec.name)
    anchor = rail.point if loose else rider.center
    joint = PathJoint(name="path joint", a=rider.spec.name, b=rail.name, anchor=rounded(anchor))
    turn = seat_on(sim, rail.spec.name, anchor).turn
    return Plan(joint, Pose(anchor - turn @ rider.pose.local(rider.center), turn) if loose else None)


def _hinge_axis(a: End, b: End, back: Floats) -> Floats:
    """Like a nail, it goes into the face that was clicked, or else into the picture; but never along its arm."""
    arm = _unit(a.center - b.point, np.zeros(3))
    nail = [_nearest(b.pose.turn.T, b.normal)] if b.name is not None and b.normal is not None else []
    for axis in (*nail, _view_axis(back)):
        if abs(axis @ arm) < ALONG_ARM:
            return _positive(axis)
    return _positive(_unit(np.cross(UP, arm), np.array([0.0, 0.0, 1.0])))


def _slide_axis(a: End, b: End, back: Floats) -> Floats:
    way = (b.center if isinstance(b.spec, Rigid) else b.point) - a.center
    if b.name is None and b.normal is not None:  # Along the ground, not into it.
        way = way - b.normal * float(way @ b.normal)
    way = _unit(way, _unit(np.cross(UP, _view_axis(back)), UP))
    straight = _nearest(np.eye(3), way)
    return straight if straight @ way > SNAP else way


def _axle(wheel: End, chassis: End, back: Floats) -> Floats:
    """A disc's own axis; else across the chassis. Axles all point one way, so like motors pull together."""
    shape = wheel.spec.shapes[0]
    if isinstance(shape, Cylinder):
        axis = wheel.pose.turn @ rotate(quaternion_of(shape.rotation), UP)
        if abs(axis @ UP) < ALONG_ARM:
            # A wheel that has settled a little askew still runs straight.
            straight = _nearest(chassis.pose.turn.T, axis)
            return _positive(straight if straight @ axis > SNAP else axis)
    if isinstance(chassis.spec, Rigid):
        halves, axes = half_extents(chassis.spec), chassis.pose.turn.T
        narrow, wide = sorted(np.argsort(abs(axes @ UP))[:2], key=lambda side: halves[side])
        if halves[narrow] < 0.9 * halves[wide]:
            return _positive(axes[narrow])
        return _positive(_nearest(axes[[narrow, wide]], wheel.center - chassis.center))
    return _positive(_nearest(np.eye(3)[::2], back))


def _end_at(sim: Simulation, pick: Pick) -> End:
    spec, pose = spec_of(sim, pick.name), pose_of(sim, pick.name)
    center = pose.point(sim.get(pick.name, "center_of_mass")) if isinstance(spec, Rigid) else pose.position
    return End(pick.name, spec, pose.point(pick.local), center, pose, pick.normal)


def _world_at(point: Floats, normal: Floats | None = None) -> End:
    return End(None, None, point, point, Pose(np.zeros(3), np.eye(3)), normal)


def _is_round(end: End) -> bool:
    return isinstance(end.spec.shapes[0], Sphere | Cylinder)


def _view_axis(back: Floats) -> Floats:
    return _nearest(np.eye(3), back)


def _nearest(axes: Floats, direction: Floats) -> Floats:
    """Of these rows and their opposites, the one that is most nearly along `direction`."""
    cosines = axes @ direction
    best = int(abs(cosines).argmax())
    return np.asarray(axes[best] * (-1 if cosines[best] < 0 else 1))


def _positive(axis: Floats) -> Floats:
    return axis if axis[abs(axis).argmax()] > 0 else -axis


def _unit(vector: Floats, otherwise: Floats) -> Floats:
    return vector / length if (length := float(np.linalg.norm(vector))) > 1e-4 else otherwise

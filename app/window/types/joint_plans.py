"""Where each type of joint goes, and along which axis, for two clicks of the joint tool."""

from typing import Any, Final

import numpy as np

from app.dropping import half_extents
from app.window.common.geometry import UP, Isometry, rounded, view_axis
from app.window.types.editor_type import JointClicks, JointEnd, JointPlan
from app.window.types.paths import seat_on
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.geometry.rotations import matrix_of, quaternion_of, rotate, turn_between
from physics.model.bodies import Path, Rigid
from physics.model.joints import BallJoint, DistanceJoint, FixedJoint, HingeJoint, PathJoint, WheelJoint
from physics.model.keys import type_name
from physics.model.nodes import RigidJoint
from physics.model.shapes import Cylinder, Sphere

# A slide this nearly along one of the world's axes (the cosine) is meant to be along it.
SNAP: Final = 0.98
# An axis this nearly along a hinge's arm (the cosine) would not let it swing.
ALONG_ARM: Final = 0.7
WHEEL_GAP: Final = 0.03


def _plan(kind: type[RigidJoint], clicks: JointClicks, pose: Isometry | None = None, **vectors: Floats) -> JointPlan:
    placement: dict[str, Any] = {key: rounded(value) for key, value in vectors.items()}
    return JointPlan(kind(name=f"{type_name(kind)} joint", a=clicks.a.spec.name, b=clicks.b.name, **placement), pose)


def plan_weld(clicks: JointClicks) -> JointPlan:
    """Plan a fixed joint at the second click."""
    return _plan(FixedJoint, clicks, anchor=clicks.b.point)


def plan_hinge(clicks: JointClicks) -> JointPlan:
    """Plan a hinge at the second click, about an axis that lets the body swing."""
    return _plan(HingeJoint, clicks, anchor=clicks.b.point, axis=_hinge_axis(clicks.a, clicks.b, clicks.back))


def plan_ball(clicks: JointClicks) -> JointPlan:
    """Plan a ball joint at the second click, with its axis towards the body."""
    return _plan(BallJoint, clicks, anchor=clicks.b.point, axis=_unit(clicks.a.center - clicks.b.point, UP))


def plan_rod(clicks: JointClicks) -> JointPlan:
    """Plan a distance joint from one click to the other."""
    return _plan(DistanceJoint, clicks, anchor=clicks.a.point, anchor_b=clicks.b.point)


def plan_slide(kind: type[RigidJoint], clicks: JointClicks) -> JointPlan:
    """Plan a joint that slides the body's centre towards the second click."""
    return _plan(kind, clicks, anchor=clicks.a.center, axis=_slide_axis(clicks.a, clicks.b, clicks.back))


def is_wheel_second(a: JointEnd, b: JointEnd) -> bool:
    """Return whether only the second of two bodies is round, so that it must be the wheel."""
    return _is_round(b) > _is_round(a)


def plan_ride(clicks: JointClicks) -> JointPlan:
    """Plan a path joint. A loose body is put on the rail, along it; any other is left for the joint to pull there."""
    sim, rider, rail, loose = clicks.sim, clicks.a, clicks.b, clicks.loose
    if not isinstance(rail.spec, Path):
        raise SceneError("A path joint needs a rail: click a path. The palette has one, under World.")
    anchor = rail.point if loose else rider.center
    turn = seat_on(sim, rail.spec.name, anchor).turn
    pose = Isometry(anchor - turn @ rider.pose.local(rider.center), turn) if loose else None
    return _plan(PathJoint, clicks, pose, anchor=anchor)


def plan_wheel(clicks: JointClicks) -> JointPlan:
    """Plan a wheel joint. A wheel that is in place stays; a loose one goes on the side nearest to the second click."""
    wheel, chassis, back = clicks.a, clicks.b, clicks.back
    disc, center, pose = disc_axis(wheel), wheel.center, None
    sides = chassis.pose.turn.T
    up = _nearest(sides, UP)
    if isinstance(chassis.spec, Rigid) and clicks.loose and not _is_in_place(wheel, chassis, up):
        axle = _across(chassis, chassis.point, up)
        turn = (
            wheel.pose.turn
            if disc is None
            else matrix_of(turn_between(_nearest(disc[None], axle), axle)) @ wheel.pose.turn
        )
        reach = abs(sides @ axle) @ half_extents(chassis.spec) + abs(axle @ turn) @ half_extents(wheel.spec) + WHEEL_GAP
        offset, along = chassis.point - chassis.pose.position, np.cross(up, axle)
        center = chassis.pose.position + along * (offset @ along) + axle * np.copysign(reach, offset @ axle)
        pose = Isometry(center - turn @ wheel.pose.local(wheel.center), turn)
    elif disc is not None and abs(disc @ up) < ALONG_ARM:
        # A wheel that has settled a little askew still runs straight.
        axle = straight if (straight := _nearest(sides, disc)) @ disc > SNAP else disc
    else:
        axle = _across(chassis, center, up) if isinstance(chassis.spec, Rigid) else _nearest(np.eye(3)[::2], back)
    # Axles all point one way, so that motors of one speed pull together.
    return _plan(WheelJoint, clicks, pose, anchor=center, axis=_positive(axle), suspension_axis=up)


def _is_in_place(wheel: JointEnd, chassis: JointEnd, up: Floats) -> bool:
    """Return whether a wheel is beside the chassis or under it, but not lying on top."""
    outside = abs(chassis.pose.local(wheel.center)) - half_extents(chassis.spec)
    on_top = (wheel.center - chassis.center) @ up > 0 and (outside * (abs(up @ chassis.pose.turn) < 0.5)).max() <= 0
    return bool(outside.max() < 1.5 * half_extents(wheel.spec).max() and not on_top)


def _across(chassis: JointEnd, towards: Floats, up: Floats) -> Floats:
    """Return the direction along a chassis's narrower side or, if it is square, the side towards a point."""
    halves, sides = half_extents(chassis.spec), chassis.pose.turn.T
    narrow, wide = sorted(np.argsort(abs(sides @ up))[:2], key=lambda side: halves[side])
    return _nearest(
        sides[[narrow] if halves[narrow] < 0.9 * halves[wide] else [narrow, wide]], towards - chassis.center
    )


def disc_axis(wheel: JointEnd) -> Floats | None:
    """Return a body's axis in the world, if it is a cylinder."""
    shape = wheel.spec.shapes[0]
    return wheel.pose.turn @ rotate(quaternion_of(shape.rotation), UP) if isinstance(shape, Cylinder) else None


def _hinge_axis(a: JointEnd, b: JointEnd, back: Floats) -> Floats:
    """Return an axis that goes into the face that was clicked, or else into the picture; but never along the arm."""
    arm = _unit(a.center - b.point, np.zeros(3))
    nail = [_nearest(b.pose.turn.T, b.normal)] if b.name is not None and b.normal is not None else []
    for axis in (*nail, view_axis(back)):
        if abs(axis @ arm) < ALONG_ARM:
            return _positive(axis)
    return _positive(_unit(np.cross(UP, arm), np.array([0.0, 0.0, 1.0])))


def _slide_axis(a: JointEnd, b: JointEnd, back: Floats) -> Floats:
    way = (b.center if isinstance(b.spec, Rigid) else b.point) - a.center
    if b.name is None and b.normal is not None:  # Along the ground, not into it.
        way = way - b.normal * float(way @ b.normal)
    way = _unit(way, _unit(np.cross(UP, view_axis(back)), UP))
    straight = _nearest(np.eye(3), way)
    return straight if straight @ way > SNAP else way


def _is_round(end: JointEnd) -> bool:
    return isinstance(end.spec.shapes[0], Sphere | Cylinder)


def _nearest(axes: Floats, direction: Floats) -> Floats:
    """Return the one of these rows and their opposites that is most nearly along `direction`."""
    cosines = axes @ direction
    best = int(abs(cosines).argmax())
    return np.asarray(axes[best] * (-1 if cosines[best] < 0 else 1))


def _positive(axis: Floats) -> Floats:
    return axis if axis[abs(axis).argmax()] > 0 else -axis


def _unit(vector: Floats, otherwise: Floats) -> Floats:
    return vector / length if (length := float(np.linalg.norm(vector))) > 1e-4 else otherwise

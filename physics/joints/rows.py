"""Writes joint specs into the table of joints, and reads them back as they stand."""

import math
from typing import Any, Final

import numpy as np

from physics.core.bodies import void_contacts, wake
from physics.geometry.arrays import Floats
from physics.geometry.rotations import conjugate, product, rotate, turn_between
from physics.jit.store import Store
from physics.joints.layout import (
    ACROSS_Y,
    ACROSS_Z,
    ANGLE,
    DISTANCE,
    LINE,
    POINT,
    PULLEY,
    RAIL,
    TRAVEL,
    TURN_X,
    TURN_Y,
    TURN_Z,
)
from physics.model.joints import (
    BallJoint,
    BaseJoint,
    CylindricalJoint,
    DistanceJoint,
    FixedJoint,
    HingeJoint,
    PathJoint,
    PrismaticJoint,
    PulleyJoint,
    WheelJoint,
)
from physics.model.keys import keys_of
from physics.model.nodes import RigidJoint
from physics.state import DYNAMIC, FAR, NONE

# A new joint's load is not known, so its first steps get the substeps that this frequency needs.
STARTING_HERTZ: Final = 59.0
WHEEL_SHARE: Final = 0.025  # A pulley's wheels have this radius, over the length of the cord that hangs from them.
X_AXIS: Final = (1.0, 0.0, 0.0)

_ACROSS: Final = 1 << ACROSS_Y | 1 << ACROSS_Z
_AT_POINT: Final = 1 << TRAVEL | _ACROSS
_ALIGNED: Final = 1 << TURN_Y | 1 << TURN_Z
_NO_TURN: Final = 1 << TURN_X | _ALIGNED
# For each kind: its guide, the coordinates that it locks, and the free ones that no drive damps.
_KINDS: Final[dict[type, tuple[int, int, int]]] = {
    FixedJoint: (POINT, _AT_POINT | _NO_TURN, 0),
    HingeJoint: (POINT, _AT_POINT | _ALIGNED, 1 << ANGLE),
    BallJoint: (POINT, _AT_POINT, _NO_TURN),
    PrismaticJoint: (LINE, _ACROSS | _NO_TURN, 0),
    CylindricalJoint: (LINE, _ACROSS | _ALIGNED, 1 << ANGLE),
    WheelJoint: (LINE, _ACROSS | _ALIGNED, 1 << ANGLE),
    DistanceJoint: (DISTANCE, 0, _ACROSS),
    PathJoint: (RAIL, _ACROSS, _NO_TURN),
    PulleyJoint: (PULLEY, 0, 0),
}


def row_of(store: Store, slot: int) -> Any:
    """Return the row of the joint in a slot."""
    return store["joints"][store["bodies"]["joint"][slot]]


def attach(store: Store, slot: int) -> None:
    """Add a row for the joint in a slot. It holds nothing until it is placed."""
    store["bodies"]["joint"][slot], rows = store.extend("joints", 1)
    rows["slot"], rows["a"], rows["b"] = slot, slot, NONE


def detach(store: Store, slot: int) -> None:
    """Remove a joint's row, and move the last into its place."""
    disturb(store, row_of(store, slot), True)
    table, index = store["joints"], store["bodies"]["joint"][slot]
    table[index : index + 1].view(np.uint8)[:] = table[-1:].view(np.uint8)
    store["bodies"]["joint"][table["slot"][index]] = index
    store.resize("joints", len(table) - 1)


def disturb(store: Store, row: Any, relinks: bool) -> None:
    """Wake a joint's bodies. If it `relinks`, whether they collide may have changed."""
    ends = [slot for slot in (int(row["a"]), int(row["b"])) if slot != NONE]
    for slot in ends:
        wake(store, slot)
    store["joint_graph_stale"] |= relinks
    if relinks and len(ends) == 2:
        void_contacts(store, ends[0] if store["bodies"]["motion_type"][ends[0]] == DYNAMIC else ends[1])


def pose_of(store: Store, slot: int) -> tuple[Floats, Floats]:
    """Return the origin and orientation of a body, or of the world for NONE."""
    if slot == NONE:
        return np.zeros(3), np.array([0.0, 0.0, 0.0, 1.0])
    body = store["bodies"][slot]
    return body["center"] - rotate(body["orientation"], body["offset"]), body["orientation"]


def place_anchors(store: Store, row: Any, spec: RigidJoint, a: int, b: int) -> None:
    """Fix the anchors and axes on the bodies, where they are now."""
    disturb(store, row, True)
    (origin_a, turn_a), (origin_b, turn_b) = pose_of(store, a), pose_of(store, b)
    on_a = on_b = origin_a if spec.anchor is None else np.array(spec.anchor)
    if isinstance(spec, DistanceJoint | PulleyJoint | PathJoint):
        on_b = origin_b if getattr(spec, "anchor_b", None) is None else np.array(getattr(spec, "anchor_b", None))
    frame = turn_between(X_AXIS, spec.axis)
    row["a"], row["b"], row["guide"], row["wanted_hertz"] = a, b, _KINDS[type(spec)][0], STARTING_HERTZ
    row["anchor_a"] = rotate(conjugate(turn_a), on_a - origin_a)
    row["anchor_b"] = rotate(conjugate(turn_b), on_b - origin_b)
    row["frame_a"] = product(conjugate(turn_a), frame)
    row["unsteered"] = product(
        conjugate(turn_b), product(turn_between(spec.axis, getattr(spec, "axis_b", None) or spec.axis), frame)
    )
    row["slide"] = product(conjugate(turn_b), turn_between(X_AXIS, getattr(spec, "suspension_axis", spec.axis)))
    turns = isinstance(spec, HingeJoint | BallJoint)
    row["angle"] = row["start_angle"] = math.radians(getattr(spec, "start" if turns else "twist_start", 0.0))
    row["travel"] = row["start_travel"] = 0.0 if turns else getattr(spec, "start", np.linalg.norm(on_a - on_b))
    if isinstance(spec, PathJoint):
        row["ridden"] = spec.start
        row["frame_a"] = product(conjugate(turn_a), product(turn_b, find_on_rail(store, row)))
    elif isinstance(spec, PulleyJoint):
        row["wheel_a"], row["wheel_b"], row["weight_a"], row["weight_b"] = spec.wheel, spec.wheel_b, 1.0, spec.ratio
        lengths = _cord_lengths(store, row)
        row["travel"] = row["start_travel"] = lengths[0]
        row["phase"] = lengths @ (1.0, spec.ratio) + spec.slack
        row["along"]["low"], row["about"]["low"] = np.minimum(lengths, WHEEL_SHARE * lengths.sum())
    disturb(store, row, True)


def _cord_lengths(store: Store, row: Any) -> Floats:
    """Return the distance from each of a pulley's anchors to its wheel."""
    poses = {end: pose_of(store, row[end]) for end in "ab"}
    cords = [origin + rotate(turn, row[f"anchor_{end}"]) - row[f"wheel_{end}"] for end, (origin, turn) in poses.items()]
    return np.asarray(np.linalg.norm(cords, axis=1))


def slack_of(store: Store, row: Any) -> float:
    """Return how far a pulley's first body could fall before its cord is taut."""
    return max(round(float(row["phase"] - _cord_lengths(store, row) @ (1.0, row["weight_b"])), 9), 0.0)


def find_on_rail(store: Store, row: Any) -> Floats:
    """Put a rider at its path's nearest point. Return the rail's frame there."""
    (origin_a, turn_a), (origin_b, turn_b) = pose_of(store, row["a"]), pose_of(store, row["b"])
    point = rotate(conjugate(turn_b), origin_a + rotate(turn_a, row["anchor_a"]) - origin_b)
    first, last = store["bodies"]["stations"][row["b"]].tolist()
    stations = store["stations"][first:last]
    starts = stations["position"][:-1]
    chords = np.diff(stations["position"], axis=0)
    spans = np.diff(stations["distance"])
    shares = (((point - starts) * chords).sum(axis=1) / np.maximum((chords * chords).sum(axis=1), 1e-300)).clip(0, 1)
    piece = int(np.where(spans > 0, np.linalg.norm(starts + chords * shares[:, None] - point, axis=1), np.inf).argmin())
    row["station"], row["travel"] = first + piece, stations["distance"][piece] + shares[piece] * spans[piece]
    before, after = stations["frame"][piece : piece + 2]
    frame = before + (after * np.sign(before @ after) - before) * shares[piece]
    return np.asarray(frame / np.linalg.norm(frame))


def _limits(limits: tuple[float, float] | None, unit: float = 1.0) -> tuple[float, float]:
    return (-FAR, FAR) if limits is None else (limits[0] * unit, limits[1] * unit)


def _drives(store: Store, row: Any, spec: RigidJoint) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Return the fields of the `Drive` along the axis, and of that about it."""
    degree, idle, no_spring = math.pi / 180, (-FAR, FAR, 0.0, 0.0), (0.0, 0.0, 0.0)
    if isinstance(spec, FixedJoint | BallJoint):
        return (*idle, *no_spring), (*_limits(getattr(spec, "twist_limits", None), degree), 0.0, 0.0, *no_spring)
    if isinstance(spec, PulleyJoint):  # The low limits are where its bodies stop at its wheels.
        along, about = (float(row[drive]["low"]) for drive in ("along", "about"))
        return (along, FAR, 0.0, 0.0, 0.0, spec.damping, 0.0), (about, 0.0, 0.0, 0.0, *no_spring)
    motor = spec.motor_speed, spec.motor_force
    if isinstance(spec, HingeJoint):
        spring = spec.spring_stiffness, spec.spring_damping, spec.spring_target * degree
        return (*idle, *no_spring), (*_limits(spec.limits, degree), *motor, *spring)
    if isinstance(spec, PathJoint):
        path = store["bodies"][row["b"]]
        ends = None if path["closed"] else (0.0, store["stations"]["distance"][path["stations"]["last"] - 1])
        return (*_limits(ends), *motor, 0.0, spec.damping, 0.0), (*idle, *no_spring)
    start, limits = float(row["start_travel"]), spec.limits
    spring = (
        spec.spring_stiffness,
        spec.spring_damping + spec.damping,
        start if spec.spring_target is None else spec.spring_target,
    )
    undriven = limits is None and spec.spring_stiffness == 0 and spec.spring_damping == 0
    if isinstance(spec, WheelJoint):
        return (*_limits((start, start) if undriven else limits), 0.0, 0.0, *spring), (-FAR, FAR, *motor, *no_spring)
    if isinstance(spec, DistanceJoint) and undriven and spec.motor_force == 0:
        limits = start, start
    if isinstance(spec, CylindricalJoint):
        return (*_limits(limits), *motor, *spring), (
            *_limits(spec.twist_limits, degree),
            spec.twist_speed,
            spec.twist_force,
            *no_spring,
        )
    return (*_limits(limits), *motor, *spring), (*idle, *no_spring)


def write_strength(row: Any, spec: BaseJoint) -> None:
    """Write what breaks a joint, and whether its bodies collide."""
    row["collide"] = spec.collide
    for key in ("break_force", "break_torque"):
        row[key] = FAR if getattr(spec, key) is None else getattr(spec, key)


def write_keys(store: Store, row: Any, spec: RigidJoint) -> None:
    """Write all of a joint's keys but those that place it."""
    _, locked, damped = _KINDS[type(spec)]
    swing = getattr(spec, "swing_limit", None)
    if isinstance(spec, PathJoint) and spec.align:
        locked, damped = locked | _NO_TURN, 0
    elif swing is not None and swing < 0.1:
        # So narrow a cone has no direction to push in: it is a hinge.
        locked, damped, swing = locked | _ALIGNED, 1 << ANGLE, None
    row["locked"], row["damped"], row["damping"] = locked, damped, spec.damping
    row["along"], row["about"] = _drives(store, row, spec)
    row["swing_limit"] = FAR if swing is None or swing >= 180 else math.radians(swing)
    row["enabled"] = spec.enabled
    write_strength(row, spec)
    steer = math.radians(getattr(spec, "steer", 0.0)) / 2
    row["frame_b"] = product([*rotate(row["slide"], X_AXIS) * math.sin(steer), math.cos(steer)], row["unsteered"])
    disturb(store, row, False)


def travel_of(row: Any) -> float:
    """Return a joint's travel. On a path it counts whole laps."""
    return float(row["ridden" if row["guide"] == RAIL else "travel"])


def placing_now(store: Store, row: Any, spec: RigidJoint) -> dict[str, Any]:
    """Return the keys that would place the joint as it stands, in a scene that starts now."""
    (origin_a, turn_a), (origin_b, turn_b) = pose_of(store, row["a"]), pose_of(store, row["b"])
    axis, axis_b = rotate(product(turn_a, row["frame_a"]), X_AXIS), rotate(product(turn_b, row["unsteered"]), X_AXIS)
    angle, slide = math.degrees(row["angle"]), rotate(product(turn_b, row["slide"]), X_AXIS)
    now = {
        "anchor": origin_a + rotate(turn_a, row["anchor_a"]),
        "anchor_b": origin_b + rotate(turn_b, row["anchor_b"]),
        "axis": axis
        if isinstance(spec, BallJoint | WheelJoint)
        else spec.axis
        if isinstance(spec, PathJoint | PulleyJoint)
        else axis_b,
        "axis_b": axis_b if np.linalg.norm(axis - axis_b) > 1e-9 else None,
        "suspension_axis": slide,
        "start": angle if isinstance(spec, HingeJoint | BallJoint) else travel_of(row),
        "twist_start": angle,
        "slack": slack_of(store, row) if isinstance(spec, PulleyJoint) else 0.0,
    }
    return {
        key: value if isinstance(value, float | None) else tuple((np.round(value, 12) + 0.0).tolist())
        for key, value in now.items()
        if key in keys_of(type(spec))
    }

"""Writes joint specs into the table of joints, and reads them back as they stand."""

import math
from collections.abc import Sequence
from typing import Any, Final

import numpy as np

from physics.core.bodies import void_contacts, wake
from physics.geometry.arrays import Floats, Integers, lengths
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


def attach(store: Store, slots: Sequence[int]) -> None:
    """Add a row for the joint in each of some slots. It holds nothing until it is placed."""
    first, rows = store.extend("joints", len(slots))
    store["bodies"]["joint"][slots] = np.arange(first, first + len(slots))
    rows["slot"], rows["a"], rows["b"] = slots, slots, NONE


def detach(store: Store, slot: int) -> None:
    """Remove a joint's row, and move the last into its place."""
    disturb(store, row_of(store, slot), True)
    table, index = store["joints"], store["bodies"]["joint"][slot]
    table[index : index + 1].view(np.uint8)[:] = table[-1:].view(np.uint8)
    store["bodies"]["joint"][table["slot"][index]] = index
    store.resize("joints", len(table) - 1)


def disturb(store: Store, rows: Any, relinks: bool) -> None:
    """Wake the bodies of a joint, or of several. If it `relinks`, whether they collide may have changed."""
    a, b = np.atleast_1d(rows["a"], rows["b"])
    a_of_two, b = a[b != NONE], b[b != NONE]
    wake(store, np.concatenate([a, b]))
    store["joint_graph_stale"] |= relinks
    if relinks and len(b):
        void_contacts(store, np.where(store["bodies"]["motion_type"][a_of_two] == DYNAMIC, a_of_two, b))


def pose_of(store: Store, slot: int) -> tuple[Floats, Floats]:
    """Return the origin and orientation of a body, or of the world for NONE."""
    if slot == NONE:
        return np.zeros(3), np.array([0.0, 0.0, 0.0, 1.0])
    body = store["bodies"][slot]
    return body["center"] - rotate(body["orientation"], body["offset"]), body["orientation"]


def _poses_of(store: Store, slots: Integers) -> tuple[Floats, Floats]:
    """Return what `pose_of` does, with a row for each slot."""
    bodies, is_world = store["bodies"], (slots == NONE)[:, None]
    turns = np.where(is_world, (0.0, 0.0, 0.0, 1.0), bodies["orientation"][slots])
    return np.where(is_world, 0.0, bodies["center"][slots] - rotate(turns, bodies["offset"][slots])), turns


def _vectors(specs: Sequence[RigidJoint], key: str, defaults: Floats) -> Floats:
    """Return a row for each joint: its vector of this key, or its default if it has none."""
    vectors, given = defaults.copy(), [getattr(spec, key, None) for spec in specs]
    if places := [place for place, vector in enumerate(given) if vector is not None]:
        vectors[places] = [given[place] for place in places]
    return vectors


def place(store: Store, slots: Sequence[int], specs: Sequence[RigidJoint], ends: Sequence[tuple[int, int]]) -> None:
    """Fix joints' anchors and axes on their bodies, where those are now, and write all their keys."""
    table, at, (a, b) = store["joints"], store["bodies"]["joint"][slots], np.array(ends).T
    disturb(store, {end: table[end][at] for end in "ab"}, True)
    (origin_a, turn_a), (origin_b, turn_b) = _poses_of(store, a), _poses_of(store, b)
    back_a, back_b, on_a = conjugate(turn_a), conjugate(turn_b), _vectors(specs, "anchor", origin_a)
    spans = np.array([isinstance(spec, DistanceJoint | PulleyJoint | PathJoint) for spec in specs])
    on_b = np.where(spans[:, None], _vectors(specs, "anchor_b", origin_b), on_a)
    axes = np.array([spec.axis for spec in specs], float)
    frames = turn_between(X_AXIS, axes)
    angles, travels = np.array(list(map(_start_of, specs, lengths(on_a - on_b).tolist()))).T
    columns = {
        "a": a,
        "b": b,
        "guide": [_KINDS[type(spec)][0] for spec in specs],
        "wanted_hertz": STARTING_HERTZ,
        "anchor_a": rotate(back_a, on_a - origin_a),
        "anchor_b": rotate(back_b, on_b - origin_b),
        "frame_a": product(back_a, frames),
        "unsteered": product(back_b, product(turn_between(axes, _vectors(specs, "axis_b", axes)), frames)),
        "slide": product(back_b, turn_between(X_AXIS, _vectors(specs, "suspension_axis", axes))),
        "angle": angles,
        "start_angle": angles,
        "travel": travels,
        "start_travel": travels,
    }
    for field, column in columns.items():
        table[field][at] = column
    for number, spec in enumerate(specs):
        if isinstance(spec, PathJoint):
            row = table[at[number]]
            row["ridden"] = spec.start
            row["frame_a"] = product(back_a[number], product(turn_b[number], find_on_rail(store, row)))
        elif isinstance(spec, PulleyJoint):
            _hang_cord(store, table[at[number]], spec)
    disturb(store, columns, True)
    write_keys(store, slots, specs)


def _start_of(spec: RigidJoint, distance: float) -> tuple[float, float]:
    """Return the angle and the travel at which a joint starts, with its anchors this far apart."""
    if isinstance(spec, HingeJoint | BallJoint):
        return math.radians(spec.start), 0.0
    return math.radians(getattr(spec, "twist_start", 0.0)), getattr(spec, "start", distance)


def _hang_cord(store: Store, row: Any, spec: PulleyJoint) -> None:
    row["wheel_a"], row["wheel_b"], row["weight_a"], row["weight_b"] = spec.wheel, spec.wheel_b, 1.0, spec.ratio
    cords = _cord_lengths(store, row)
    row["travel"] = row["start_travel"] = cords[0]
    row["phase"] = cords @ (1.0, spec.ratio) + spec.slack
    row["along"]["low"], row["about"]["low"] = np.minimum(cords, WHEEL_SHARE * cords.sum())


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


def write_strength(store: Store, slots: Sequence[int], specs: Sequence[BaseJoint]) -> None:
    """Write what breaks some joints, and whether their bodies collide."""
    table, at = store["joints"], store["bodies"]["joint"][slots]
    table["collide"][at] = [spec.collide for spec in specs]
    for key in ("break_force", "break_torque"):
        table[key][at] = [FAR if (most := getattr(spec, key)) is None else most for spec in specs]


def _freedom_of(spec: RigidJoint) -> tuple[int, int, float]:
    """Return the coordinates that a joint locks, those that it damps, and its limit of swing."""
    _, locked, damped = _KINDS[type(spec)]
    swing = getattr(spec, "swing_limit", None)
    if isinstance(spec, PathJoint) and spec.align:
        locked, damped = locked | _NO_TURN, 0
    elif swing is not None and swing < 0.1:
        # So narrow a cone has no direction to push in: it is a hinge.
        locked, damped, swing = locked | _ALIGNED, 1 << ANGLE, None
    return locked, damped, FAR if swing is None or swing >= 180 else math.radians(swing)


def write_keys(store: Store, slots: Sequence[int], specs: Sequence[RigidJoint]) -> None:
    """Write all of some joints' keys but those that place them."""
    table, at = store["joints"], store["bodies"]["joint"][slots]
    table["locked"][at], table["damped"][at], table["swing_limit"][at] = zip(*map(_freedom_of, specs), strict=True)
    drives = [_drives(store, table[index], spec) for index, spec in zip(at.tolist(), specs, strict=True)]
    table["along"][at], table["about"][at] = map(list, zip(*drives, strict=True))
    table["damping"][at], table["enabled"][at] = [spec.damping for spec in specs], [spec.enabled for spec in specs]
    write_strength(store, slots, specs)
    halves = [math.radians(getattr(spec, "steer", 0.0)) / 2 for spec in specs]
    sines, cosines = (np.array([[function(half)] for half in halves]) for function in (math.sin, math.cos))
    steering = np.hstack([rotate(table["slide"][at], X_AXIS) * sines, cosines])
    table["frame_b"][at] = product(steering, table["unsteered"][at])
    disturb(store, {end: table[end][at] for end in "ab"}, False)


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

"""The live values of joints."""

import functools
import math
from collections.abc import Mapping
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from physics.core.registry import Entry
from physics.core.system import Reader
from physics.core.tables import Tables
from physics.geometry.arrays import Floats
from physics.joints import rows
from physics.joints.layout import GEAR
from physics.model.joints import (
    BallJoint,
    CylindricalJoint,
    DistanceJoint,
    FixedJoint,
    HingeJoint,
    PathJoint,
    PrismaticJoint,
    PulleyJoint,
    WheelJoint,
)
from physics.model.nodes import RigidJoint
from physics.state import ABSENT, NONE


def _row(tables: Tables, entry: Entry) -> Any:
    return rows.row_of(tables.store, entry.slot)


def _placing(tables: Tables, entry: Entry, key: str) -> Any:
    assert isinstance(entry.spec, RigidJoint)
    value = rows.placing_now(tables.store, _row(tables, entry), entry.spec)[key]
    return value if value is None else np.array(value)


def _load(tables: Tables, entry: Entry, field: str) -> Floats:
    row = _row(tables, entry)
    return np.array(row[field] if row["enabled"] and not row["broken"] else np.zeros(3))


LOAD_READOUTS: Final[dict[str, Reader]] = {
    "broken": lambda tables, entry: bool(_row(tables, entry)["broken"]),
    "force": functools.partial(_load, field="force"),
    "torque": functools.partial(_load, field="torque"),
}
_ANY: Final[dict[str, Reader]] = {
    "anchor": functools.partial(_placing, key="anchor"),
    "axis": functools.partial(_placing, key="axis"),
    **LOAD_READOUTS,
}
_ANGLE: Final[dict[str, Reader]] = {"angle": lambda tables, entry: math.degrees(_row(tables, entry)["angle"])}
_TRAVEL: Final[dict[str, Reader]] = {"travel": lambda tables, entry: rows.travel_of(_row(tables, entry))}
JOINT_READOUTS: Final[Mapping[type, Mapping[str, Reader]]] = {
    FixedJoint: _ANY,
    HingeJoint: _ANY | _ANGLE,
    BallJoint: _ANY | _ANGLE,
    PrismaticJoint: _ANY | _TRAVEL,
    CylindricalJoint: _ANY | _ANGLE | _TRAVEL,
    WheelJoint: _ANY | _ANGLE | _TRAVEL,
    DistanceJoint: {**_ANY, **_TRAVEL, "anchor_b": functools.partial(_placing, key="anchor_b")},
    PathJoint: _ANY | _TRAVEL,
    PulleyJoint: {
        **_ANY,
        **_TRAVEL,
        "anchor_b": functools.partial(_placing, key="anchor_b"),
        "slack": lambda tables, entry: rows.slack_of(tables.store, _row(tables, entry)),
    },
}


def holding_rows(tables: Tables) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the rows of the joints that hold now, gears aside, and the slots of their `a` and `b`."""
    joints = tables.store["joints"]
    ends = np.stack([joints["a"], joints["b"]], axis=1).astype(np.int64)
    present = (ends == NONE) | (tables.store["bodies"]["motion_type"][ends] != ABSENT)
    holds = joints["enabled"] & ~joints["broken"] & present[:, 0] & present[:, 1] & (joints["guide"] != GEAR)
    return np.flatnonzero(holds), ends[holds]


def holding_joints(tables: Tables) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the `slots` and the `ends` of a `JointView`, with none of its other work."""
    rows, ends = holding_rows(tables)
    return tables.store["joints"]["slot"][rows], ends

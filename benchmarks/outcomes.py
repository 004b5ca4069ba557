"""Judges how a rig ended. A time is compared only with that of a run that ended soundly."""

from dataclasses import dataclass
from typing import Final

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.engines.base import State
from benchmarks.setups import Floats, Setup

WIDEST_GAP: Final = 3e-3  # m


@dataclass(frozen=True)
class Outcome:
    text: str
    fell: bool = False  # It did other work than was asked, so its time means nothing.
    is_loose: bool = False  # It did the work, but more effort would show.


def judge_stack(setup: Setup, end: State) -> Outcome:
    moved = end.position - [body.position for body in setup.moving]
    sag, drift = -moved[:, 1].min(), np.hypot(moved[:, 0], moved[:, 2]).max()
    if not max(sag, drift) < 0.5:  # Half a cube.
        return Outcome("falls", fell=True)
    return Outcome(f"sag {1000 * sag:,.1f} mm, drift {1000 * drift:,.1f} mm")


def judge_heap(setup: Setup, end: State) -> Outcome:
    heights, speeds = end.position[:, 1], np.linalg.norm(end.velocity, axis=1)
    text, lost = f"mean height {heights.mean():.2f} m, speed {1000 * speeds.mean():,.1f} mm/s", (heights < 0).sum()
    return Outcome(f"{text}; {lost} in the ground" if lost else text, is_loose=bool(lost))


def judge_joints(setup: Setup, end: State) -> Outcome:
    rows = np.array([(*body.position, 0, 0, 0, 1) for body in setup.bodies], float)
    starts = rows[:, :3].copy()
    rows[[not body.fixed for body in setup.bodies]] = end.rows[:, :7]
    anchors = np.array([joint.anchor for joint in setup.joints])

    def anchors_on(bodies: list[int]) -> Floats:
        return np.asarray(rows[bodies, :3] + Rotation.from_quat(rows[bodies, 3:]).apply(anchors - starts[bodies]))

    apart = anchors_on([joint.a for joint in setup.joints]) - anchors_on([joint.b or 0 for joint in setup.joints])
    gap = np.linalg.norm(apart, axis=1).max()
    return Outcome(f"widest gap {1000 * gap:,.1f} mm", is_loose=not gap < WIDEST_GAP)


def judge_drive(setup: Setup, end: State) -> Outcome:
    way = end.position[:, 0] - [body.position[0] for body in setup.moving]
    return Outcome(f"drove {way.min():.0f} to {way.max():.0f} m", fell=bool(way.min() < way.max() / 2))

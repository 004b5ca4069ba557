"""Measures how touching bodies roll and slide on each other, which is what makes their lasting sound."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

import numpy as np

from physics.frame import ContactPoints, Frame
from physics.geometry.arrays import Floats, lengths

QUIETEST: Final = 0.08  # m/s. What creeps or jitters is silent.
# The share of load × speed that is taken to be lost: typical coefficients of friction and of rolling resistance.
SLIDING_LOSS: Final = 0.3
ROLLING_LOSS: Final = 0.03
# What rolls keeps its distance from the surface, to within this share of its speed. What topples does not.
EVENNESS: Final = 0.1
LARGE_TURN: Final = 0.1  # rad in a step.
MOST_PAIRS: Final = 3  # Of each kind. The strongest mask the rest.


@dataclass(frozen=True, eq=False)
class Rubbing:
    """Two bodies that roll or slide on each other."""

    slots: list[int]
    rolls: bool
    power: float  # W
    speed: float
    place: Floats


def rubbings_of(contacts: ContactPoints, motions: Floats, frame: Frame, span: float) -> Iterator[Rubbing]:
    """Yield the strongest in a step of `span` seconds. `motions` are each contact's two velocities and spins."""
    arms = contacts.points[:, None] - frame.centers[contacts.slots]
    reaches = np.where(frame.movable[contacts.slots], np.linalg.norm(arms, axis=2), np.inf)
    # The one whose centre is nearer to the point is taken to roll on the other.
    rows, near = np.arange(len(arms)), reaches.argmin(axis=1)
    arm, own, other = arms[rows, near], motions[rows, near], motions[rows, 1 - near]
    normals = contacts.normals * (1 - 2 * near)[:, None]
    velocity = own[:, :3] - other[:, :3] - np.cross(other[:, 3:], arms[rows, 1 - near] - arm)
    spin = own[:, 3:] - other[:, 3:]
    # A point that was found as the step began has since gone round with a quick wheel.
    arm = np.where(lengths(spin)[:, None] * span > LARGE_TURN, -normals * lengths(arm)[:, None], arm)
    slips = lengths(np.cross(velocity + np.cross(spin, arm), normals))
    rims = lengths(np.cross(spin, normals)) * lengths(arm)
    rims[abs((velocity * normals).sum(axis=1)) > EVENNESS * rims] = 0
    # A wheel's slip is the difference of two large numbers.
    slips[slips < EVENNESS * rims] = 0
    for rolls, speeds, loss in ((False, slips, SLIDING_LOSS), (True, rims, ROLLING_LOSS)):
        if not len(heard := np.flatnonzero((speeds > QUIETEST) & (contacts.forces > 0))):
            continue
        keys = contacts.slots[heard] @ np.array([len(frame.centers), 1])
        _, firsts, pairs = np.unique(keys, return_index=True, return_inverse=True)
        loads = np.bincount(pairs, contacts.forces[heard])
        works = np.bincount(pairs, contacts.forces[heard] * speeds[heard])
        for pair in np.argsort(-works)[:MOST_PAIRS].tolist():
            row = heard[firsts[pair]]
            speed = float(works[pair] / loads[pair])
            yield Rubbing(contacts.slots[row].tolist(), rolls, loss * float(works[pair]), speed, contacts.points[row])

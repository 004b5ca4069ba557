"""Tells a figure's arms and legs from its spine and tail, and what each joint is likely to allow."""

import re
from dataclasses import dataclass
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats, extent_of, lengths, unit
from physics.ragdoll.segments import Segment

_UP: Final = np.array([0.0, 1.0, 0.0])
_LOWEST_HOCK: Final = 0.24  # As a share of the hip's height. A human ankle is at 0.1.
_KNEE: Final = re.compile(r"knee|shin|calf|low(er)?[ _.]?leg", re.I)
_ELBOW: Final = re.compile(r"elbow|(fore|low(er)?)[ _.]?arm", re.I)
_NO_LIMB: Final = re.compile(r"hair|skirt|cape|cloth|coat|tentacle|antenna|(?<![a-z])ear|(?-i:Ear)", re.I)


@dataclass(frozen=True, eq=False)
class JointRange:
    """The motion that a joint allows, before its figure's animations widen that. Angles are in degrees."""

    swing: float
    twist: float
    middle: Floats | None = None  # Of its cone, if that is not the bone's direction at rest.
    folds: Floats | None = None  # For a hinge, the way in which such a limb's end commonly folds.
    is_wrist: bool = False  # A hinge that folds that way even if it is bent the other at rest, as under a paw.


def joint_ranges_of(segments: list[Segment], names: list[str]) -> dict[Segment, JointRange]:
    """Guess the range of each segment's joint, from the nodes' names and the figure's build."""
    points = np.concatenate([segment.points for segment in segments])
    floor, height, size = points[:, 1].min(), np.ptp(points[:, 1]), extent_of(points)
    side = _side_axis(segments)

    def outward(segment: Segment) -> float:
        return float((segment.center - segments[0].center) @ side)

    def is_named(limb: list[Segment], pattern: re.Pattern[str]) -> bool:
        return any(pattern.search(names[segment.nodes[0]]) for segment in limb)

    chains = _chains(segments)
    limbs = [
        chain
        for chain in chains
        if is_named(chain, _KNEE)
        or is_named(chain, _ELBOW)
        or (
            not is_named(chain, _NO_LIMB)
            and len(chain) <= 5
            and abs(outward(chain[0])) > 0.015 * size
            and any(outward(other[0]) * outward(chain[0]) < -((0.015 * size) ** 2) for other in chains)
        )
    ]
    standing = [limb for limb in limbs if min(part.points[:, 1].min() for part in limb) < floor + 0.12 * height]
    forward = _forward(standing, side, size)
    places = [float(limb[0].anchor @ forward) for limb in standing]
    on_all_fours = max(places, default=0) - min(places, default=0) > 0.15 * size

    freedoms = {segment: JointRange(35 if not segment.children else 25, 20) for segment in segments[1:]}
    for chain in chains:
        if len(chain) == 1 and chain[0].center[1] > segments[0].center[1]:
            freedoms[chain[0]] = JointRange(40, 45)
    for limb in limbs:
        if on_all_fours:
            is_leg = limb in standing and bool(limb[0].anchor @ forward < np.mean(places))
        else:
            is_leg = is_named(limb, _KNEE) or (limb in standing and not is_named(limb, _ELBOW))
        # Names may show that the limb starts further on than its chain does.
        named = [place for place, part in enumerate(limb) if is_named([part], _KNEE) or is_named([part], _ELBOW)]
        is_standing, limb = limb in standing, limb[max(min(named, default=0) - 1, 0) :]
        out = side * np.sign(outward(limb[0]))
        if on_all_fours:
            freedoms[limb[0]] = JointRange(55, 20)
        elif is_leg:
            freedoms[limb[0]] = JointRange(60, 30, unit(0.2 * out - 0.78 * _UP + 0.58 * forward))
        elif len(limb) > 1:
            freedoms[limb[0]] = JointRange(90, 55, unit(0.75 * out - 0.5 * _UP + 0.4 * forward))
        # A limb zigzags: a shin folds back and the hock below it forward, and a foreleg does the reverse.
        folds = -forward if is_leg else forward
        freedoms |= {segment: JointRange(35, 20) for segment in limb[1:]}
        if len(limb) > 1 and named[:1] != [0]:
            freedoms[limb[1]] = JointRange(35, 20, folds=folds)
        if len(limb) > 2 and is_standing:
            if is_leg and limb[2].anchor[1] > floor + _LOWEST_HOCK * (limb[0].anchor[1] - floor):
                freedoms[limb[2]] = JointRange(35, 20, folds=-folds)
            elif on_all_fours and not is_leg:
                freedoms[limb[2]] = JointRange(35, 20, folds=-folds, is_wrist=True)
    return freedoms


def _chains(segments: list[Segment]) -> list[list[Segment]]:
    """Return the runs of segments that leave a fork and reach an end, without claws or fingers at the end."""
    chains = []
    for segment in segments[1:]:
        if segment.parent and len(segment.parent.children) > 1:
            chain = [segment]
            while len(chain[-1].children) == 1:
                chain.append(chain[-1].children[0])
            if not any(child.children for child in chain[-1].children):
                chains.append(chain)
    within = {child for chain in chains for child in chain[-1].children}
    return [chain for chain in chains if chain[0] not in within]


def _side_axis(segments: list[Segment]) -> Floats:
    """Return the sideways axis: X, as the standard has it, unless the figure is much more symmetric along Z."""
    centers = np.array([segment.center for segment in segments]) - segments[0].center
    across_x, across_z = (
        lengths((centers * mirror)[:, None] - centers).min(axis=1).mean() for mirror in ((-1, 1, 1), (1, 1, -1))
    )
    pairs_along_z = (abs(centers[:, 2]) > 0.03 * extent_of(centers)).sum() >= 4
    return np.array([0.0, 0, 1] if pairs_along_z and across_z < 0.5 * across_x else [1.0, 0, 0])


def _forward(standing: list[list[Segment]], side: Floats, size: float) -> Floats:
    """Return the way in which the feet point. The standard has a figure face +Z."""
    ahead = side[::-1]
    lead = np.mean([float((limb[-1].center - limb[-1].anchor) @ ahead) for limb in standing] or [0.0])
    return -ahead if lead < -0.008 * size else ahead

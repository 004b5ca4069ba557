"""Snaps what is being moved or dropped to the faces around it."""

from collections.abc import Iterable, Sequence
from typing import Final

import numpy as np

from app.window.common.geometry import Ray
from app.window.document.joint_graph import JointGraph
from app.window.tools.clearance import MOST_PIECES, Piece, Surroundings, bounds_of, pieces_now
from physics.geometry.arrays import Floats
from physics.simulation import Simulation

# A face pulls from this far, as a share of the distance from which the pointer picks a line.
PULL: Final = 0.8


def pull_at(ray: Ray, point: Floats) -> float:
    """Return the distance, at a point, from which a face pulls: a few pixels."""
    return PULL * ray.spread * ray.depth_of(point)


def snap_offset(around: Surroundings, pieces: Sequence[Piece], axes: Iterable[int], pull: float) -> Floats:
    """Return a small move along some of the world's axes that makes pieces touch a face near them.

    Along an axis with no such face, it lines their sides or their middle up with those of a neighbour.
    """
    offset = np.zeros(3)
    for axis in axes if pieces else ():
        here = [piece.shifted(offset) for piece in pieces]
        ends = around.spans(here, np.eye(3)[axis], -pull, pull).ravel()
        if not (abs(ends) <= pull).any():
            ends = _flush_moves(around, bounds_of(here), axis, pull)
        if len(ends) and abs(nearest := ends[abs(ends).argmin()]) <= pull:
            offset[axis] = nearest
    return offset


def _flush_moves(around: Surroundings, bounds: Floats, axis: int, pull: float) -> Floats:
    grown = bounds + np.array([[-pull], [pull]])
    others = np.array([bounds_of([piece]) for piece in around.near(grown)]).reshape(-1, 2, 3)
    moves = (others[((others[:, 0] <= grown[1]) & (others[:, 1] >= grown[0])).all(axis=1)] - bounds)[..., axis]
    return np.append(moves, moves.mean(axis=1))


class FaceSnap:
    """Snaps a drag of some nodes, and of what hangs from them, to the rest of the scene as it was at the press."""

    def __init__(self, sim: Simulation, names: Sequence[str]) -> None:
        self._pieces: list[Piece] = []
        if len(names) <= MOST_PIECES:
            joined = JointGraph(sim)
            moving = list({*names, *(other for name in names for other in joined.hanging_from(name))})
            self._pieces, self._around = pieces_now(sim, sorted(moving)), Surroundings(sim, moving)

    def snapped(self, shift: Floats, axes: Iterable[int], pull: float) -> Floats:
        """Return a shift from the first places, changed along some axes to meet the faces within `pull`."""
        if not self._pieces:
            return shift
        return shift + snap_offset(self._around, [piece.shifted(shift) for piece in self._pieces], axes, pull)

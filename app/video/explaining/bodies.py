"""Reads from a simulation the arrows of the bodies that `show` them, and chooses their scales."""

import itertools
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from physics.forces.groups import external_forces
from physics.forces.readouts import forces_on
from physics.frame import Frame
from physics.model.bodies import Rigid
from physics.model.explaining import Mark
from physics.model.nodes import figure_of_bone, whole_of_piece
from physics.model.per_node import NodeFilter, listing_of
from physics.simulation import Simulation
from render.drawers import DRAWERS, color_of
from render.marks.marks import Arrow

MOST_MARKED: Final = 32  # More could not be told apart.
_MAY_SHOW: Final = NodeFilter(lambda node: getattr(node, "show", ()) or getattr(node, "piece", None))
LEAST_SHARE: Final = 0.01  # Of a body's largest force. One that is less has no arrow.
LEAST_FORCE: Final = 1e-9  # N
LEAST_SPEED: Final = 0.005  # m/s
# A force that lasts less than this (s) is an impact, and does not set the scale.
IMPACT_SECONDS: Final = 0.1


@dataclass(frozen=True)
class Marked:
    """A body that shows some marks."""

    name: str  # For a ragdoll, that of its first bone, which carries the marks.
    slot: int
    show: Sequence[Mark]
    color: str
    solids: Sequence[int]  # The slots whose forces add up to its own.


def marked_bodies(sim: Simulation, frame: Frame, shown: Mapping[str, Sequence[Mark]]) -> list[Marked]:
    """Return the bodies that show marks, the latest if there are too many. `shown` stands in for `show`, by name."""

    def marked() -> Iterable[Marked]:
        slots = {sim.slot_of(name) for name in shown if name in sim}
        listing = listing_of(frame.nodes)
        for slot in listing.keys[_MAY_SHOW.of(listing) | np.isin(listing.slots, list(slots))][::-1]:
            node = frame.nodes[slot]
            show = shown.get(node.name, getattr(node, "show", ()))
            if shown and getattr(node, "piece", None) and (whole := whole_of_piece(node.name, sim.nodes)):
                show = shown.get(whole, show)
            if not show or figure_of_bone(node.name, sim.nodes) or sim.is_replaced(node.name):
                continue
            if bones := sim.bones_of(node.name):
                own = [sim.slot_of(bone) for bone in bones]
                yield Marked(bones[0], own[0], show, color_of(node), own)
            elif DRAWERS[type(node)].shows_motion:
                yield Marked(node.name, slot, show, color_of(node), [slot] * isinstance(node, Rigid))

    return list(itertools.islice(marked(), MOST_MARKED))[::-1]


def arrows_of(sim: Simulation, frame: Frame, bodies: Sequence[Marked]) -> list[Arrow]:
    """Return the forces over the last step, and the velocities now."""
    arrows = []
    if loaded := [body for body in bodies if "forces" in body.show and body.solids]:
        forces = sim.ask(forces_on, [slot for body in loaded for slot in body.solids])
        firsts = np.cumsum([0, *(len(body.solids) for body in loaded[:-1])])
        kinds, vectors = list(forces), np.add.reduceat(np.stack(list(forces.values()), axis=1), firsts)
        for row, (body, first) in enumerate(zip(loaded, firsts, strict=True)):
            if len(body.solids) > 1:
                own = {kind: rows[first : first + len(body.solids)] for kind, rows in forces.items()}
                vectors[row] = list(sim.ask(external_forces, list(body.solids), own).values())
        sizes = np.linalg.norm(vectors, axis=2)
        for row, column in np.argwhere(sizes > np.maximum(LEAST_SHARE * sizes.max(axis=1, keepdims=True), LEAST_FORCE)):
            arrows.append(Arrow(loaded[row].slot, kinds[column], vectors[row, column]))
    for body in bodies:
        if "velocity" in body.show and np.linalg.norm(velocity := frame.velocities[body.slot]) > LEAST_SPEED:
            arrows.append(Arrow(body.slot, "velocity", velocity.copy()))
    return arrows


class Scales:
    """Follows arrows through time, to find the force and the speed that are to have the full length."""

    def __init__(self) -> None:
        self.speed = self._lasting = self._peak = 0.0
        self._recent: deque[tuple[float, float]] = deque()

    @property
    def force(self) -> float:
        return self._lasting or self._peak

    @property
    def force_now(self) -> float:
        """The same, for when the future is not known. Until some force has lasted, it is the largest now."""
        return self._lasting or self._recent[-1][1]

    def note(self, time: float, arrows: Sequence[Arrow]) -> None:
        sizes = [(arrow.name, float(np.linalg.norm(arrow.vector))) for arrow in arrows]
        largest = max((size for name, size in sizes if name != "velocity"), default=0.0)
        self.speed = max([self.speed, *(size for name, size in sizes if name == "velocity")])
        self._peak = max(self._peak, largest)
        self._lasting = max([self._lasting, *(size for name, size in sizes if name == "weight")])
        while self._recent and self._recent[-1][0] >= time:  # A pause, or a rewind.
            self._recent.pop()
        self._recent.append((time, largest))
        if time - self._recent[0][0] >= IMPACT_SECONDS:
            self._lasting = max(self._lasting, min(size for _, size in self._recent))
            self._recent.popleft()

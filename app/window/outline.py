"""The rows of World Nodes: the world, bodies with each figure's bones beneath it, fields, then joints."""

from typing import Final

from app.window.machines import owner_of
from physics.model.nodes import Field, Joint
from physics.model.ragdolls import Ragdoll
from physics.simulation import Simulation

# With more figures than this, their bones are folded away until asked for.
MOST_UNFOLDED: Final = 1


class Outline:
    def __init__(self) -> None:
        self._rows: list[str] = []
        self._listed_for: object = None
        self._chosen: dict[str, bool] = {}  # Figures that the user has unfolded or folded.
        self._unfolded = True

    def rows(self, sim: Simulation) -> list[str]:
        if self._listed_for != (sim, sim.revision):
            self._listed_for, self._rows = (sim, sim.revision), ["world"]
            nodes = sorted(sim.nodes.values(), key=lambda node: (isinstance(node, Joint), isinstance(node, Field)))
            self._unfolded = sum(isinstance(node, Ragdoll) for node in nodes) <= MOST_UNFOLDED
            for node in nodes:
                self._rows.append(node.name)
                if isinstance(node, Ragdoll) and self.is_unfolded(node.name):
                    self._rows += sim.bones_of(node.name)
        return self._rows

    def is_unfolded(self, figure: str) -> bool:
        return self._chosen.get(figure, self._unfolded)

    def unfold(self, figure: str, unfolded: bool = True) -> None:
        self._chosen[figure], self._listed_for = unfolded, None

    def reveal(self, sim: Simulation, name: str) -> int:
        """The number of its row, unfolding its figure if need be."""
        if name not in self.rows(sim):
            self.unfold(owner_of(sim, name))
        return self.rows(sim).index(name)

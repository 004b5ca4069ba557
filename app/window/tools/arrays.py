"""Plans copies of some nodes along a line, a circle or a path."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Final, Literal

import numpy as np

from app.window.common.geometry import UP, Isometry
from app.window.common.nodes import pose_of, spec_of
from app.window.document.transforms import moved_all
from physics.geometry.arrays import Floats
from physics.geometry.rails import rail_of
from physics.geometry.rotations import matrix_of, quaternion_about
from physics.model.nodes import Node
from physics.simulation import Simulation

Along = Literal["line", "circle", "path"]
MOST_NODES: Final = 2000
MOST_COUNT: Final = 200


@dataclass
class ArrayPlan:
    """An array that is being set up. The count includes the original, but on a path, which has only copies."""

    names: tuple[str, ...]  # The selection, and below the opening scene, that it is for.
    sources: list[str]
    bounds: Floats  # Of the original.
    along: Along = "line"
    count: int = 5
    axis: int = 0  # Of the line, or of the circle.
    backward: bool = False
    spacing: float = 1.0
    radius: float = 2.0
    sweep: float = 360.0
    path: str | None = None
    hub: Isometry | None = None  # The frame of a body that holds the original. A circle goes round that.
    paths: list[str] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)  # What is copied, joints included.
    opening: object = None

    def aim(self, along: Along, axis: int) -> None:
        """Choose the form and the axis, with a spacing and a radius that leave a little room between copies."""
        sizes = np.maximum(self.bounds[1] - self.bounds[0], 0.01)
        self.along, self.axis = along, axis
        self.spacing = round(float(sizes[axis] * (1 if axis == 1 else 1.25)), 4)
        self.radius = float(f"{2 * sizes.max():.2g}")

    def copies(self, sim: Simulation) -> Iterator[list[Node]]:
        """Yield each copy's nodes."""
        for motion in self.motions(sim):
            yield moved_all(sim, self.nodes, motion)

    def motions(self, sim: Simulation) -> list[Isometry]:
        """Return the motion from the original to each copy, for as many as a scene can take at one stroke."""
        return self._all_motions(sim)[: max(MOST_NODES // max(len(self.nodes), 1), 1)]

    def _all_motions(self, sim: Simulation) -> list[Isometry]:
        way = np.eye(3)[self.axis] * (-1 if self.backward else 1)
        if self.along == "line":
            return [Isometry(way * self.spacing * place, np.eye(3)) for place in range(1, self.count)]
        if self.along == "path":
            return self._along_path(sim, self.path) if self.path and self.path in sim.nodes else []
        if self.hub:
            center, way = self.hub.position, self.hub.turn @ way
        else:  # An upright circle stands on the original, and a level one lies behind it.
            center = self.bounds.mean(axis=0) + self.radius * (np.array([0, 0, -1]) if self.axis == 1 else UP)
        step = math.radians(self.sweep) / (self.count if self.sweep >= 360 else max(self.count - 1, 1))
        turns = [matrix_of(quaternion_about(way, step * place)) for place in range(1, self.count)]
        return [Isometry(center - turn @ center, turn) for turn in turns]

    def _along_path(self, sim: Simulation, name: str) -> list[Isometry]:
        """Stand copies evenly on a rail. They stay upright, and turn so that the original's X runs along it."""
        path, pose = spec_of(sim, name), pose_of(sim, name)
        points = pose.position + rail_of(path).positions @ pose.turn.T
        lengths = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
        foot = self.bounds.mean(axis=0) - UP * (self.bounds[1, 1] - self.bounds[0, 1]) / 2
        motions = []
        for length in np.linspace(0, lengths[-1], self.count, endpoint=not path.closed):
            near = length + 1e-3 * lengths[-1] * np.array([-1, 0, 1])
            before, here, after = np.column_stack([np.interp(near, lengths, column) for column in points.T])
            turn = matrix_of(quaternion_about(UP, math.atan2(before[2] - after[2], after[0] - before[0])))
            motions.append(Isometry(here - turn @ foot, turn))
        return motions

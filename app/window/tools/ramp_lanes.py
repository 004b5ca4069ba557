"""The line down the middle of a ramp and on from its foot, with which balls, dominoes and gates line up."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from app.window.common.geometry import UP, Isometry, pose_from_spec
from app.window.common.nodes import pose_of
from app.window.types.ramps import wedge_of
from physics.geometry.arrays import Floats
from physics.model.per_node import NodeFilter
from physics.simulation import Simulation

# How far a lane runs on from the foot, in lengths of its ramp.
RUN_OUT: Final = 3.0


@dataclass(frozen=True, eq=False)
class Lane:
    """A ramp's lane. Its frame is level, at the middle of the foot, and its X is the way that things roll."""

    frame: Isometry
    width: float

    def centered(self, point: Floats) -> Floats:
        """Return a point moved sideways onto the middle line."""
        return self.frame.point(self.frame.local(point) * (1, 1, 0))


class Lanes:
    """Finds the lane that a point is in. It lists the ramps again only when the scene's shapes change."""

    def __init__(self) -> None:
        self._listed_for: object = None
        self._ramps: list[str] = []
        self._is_ramp = NodeFilter(lambda node: node.enabled and wedge_of(node))

    def at(self, sim: Simulation, point: Floats) -> Lane | None:
        """Return the lane whose foot is nearest, of those that a point is in."""
        if self._listed_for != (sim, sim.revision):
            self._listed_for = sim, sim.revision
            self._ramps = list(self._is_ramp.where(sim.listing))
        lanes = []
        for name in self._ramps:
            wedge = wedge_of(sim.nodes[name])
            assert wedge is not None
            pose, (length, height, width) = pose_of(sim, name).after(pose_from_spec(wedge)), wedge.size
            frame = Isometry(pose.point((length / 2, -height / 2, 0)), pose.turn)
            x, y, z = frame.local(point)
            is_level = pose.turn[:, 1] @ UP > 0.999
            if is_level and -length <= x <= RUN_OUT * length and -0.01 <= y <= height + 0.01 and abs(z) <= 0.6 * width:
                lanes.append(Lane(frame, width))
        return min(lanes, key=lambda lane: float(np.linalg.norm(lane.frame.position - point)), default=None)

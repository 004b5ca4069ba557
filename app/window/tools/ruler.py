"""A length between two points, each on a body or in the world."""

from dataclasses import dataclass

import numpy as np

from app.window.common.geometry import Ray, view_axis
from app.window.common.nodes import is_ground, pose_of
from app.window.common.values import short
from app.window.tools.drags import Drag
from app.window.tools.picker import Picker
from physics.geometry.arrays import Floats
from physics.simulation import Simulation


@dataclass(frozen=True, eq=False)
class RulerEnd:
    """A point in a body's frame or, with no body, in the world."""

    body: str | None
    local: Floats


class Ruler(Drag):
    """Measures from the press to the pointer. An end in the air is as deep as the other, or as the camera's target."""

    def __init__(self, sim: Simulation, picker: Picker, ray: Ray, back: Floats, focus: Floats) -> None:
        self._sim, self._picker, self._normal = sim, picker, view_axis(back)
        self.marks = [self._mark(ray, focus, True)] * 2

    def move(self, ray: Ray, now: float) -> None:
        if (ends := self.ends(self._sim)) is not None:
            self.marks[1] = self._mark(ray, ends[0], False)

    def ends(self, sim: Simulation) -> Floats | None:
        """Return both ends in the world, or None once a body that one was on is gone."""
        if any(mark.body is not None and mark.body not in sim for mark in self.marks):
            return None
        return np.array([pose_of(sim, mark.body).point(mark.local) for mark in self.marks])

    def _mark(self, ray: Ray, anchor: Floats, first: bool) -> RulerEnd:
        pick, distance = self._picker.body(self._sim, ray, rails=True), ray.distance_to_plane(anchor, self._normal)
        if pick is not None and not is_ground(self._sim.nodes.get(pick.name)):
            return RulerEnd(pick.name, pick.local)
        if pick is not None and (first or distance is None or ray.depth_of(pick.point) < distance):
            return RulerEnd(None, pick.point)
        return RulerEnd(None, ray.at(distance or ray.depth_of(anchor)))


def reading_of(ends: Floats) -> str:
    """Return the length between two points as text, with their difference in height if they are at a slant."""
    length, rise = float(np.linalg.norm(ends[1] - ends[0])), abs(float(ends[1, 1] - ends[0, 1]))
    slanted = 0.02 * length < rise < 0.999 * length
    return f"{short(length, 3)} m" + (f",  {short(rise, 3)} m in height" if slanted else "")

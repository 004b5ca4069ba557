"""Holding a node with the pointer: a pull that ends in a throw while the scene plays, and a plain move otherwise."""

from collections import deque
from typing import Final

import numpy as np

from app.window.session import Session
from app.window.tools.orbit import triple
from app.window.tools.picking import UP, Pick, Ray, is_ground
from physics.frame import Floats
from physics.geometry.rotations import rotate
from physics.model.bodies import Rigid
from physics.model.events import Event
from physics.model.nodes import Node

# A throw takes the pointer's velocity over this long (s), so it is the same at any frame rate.
THROW_SECONDS: Final = 0.1
# Near the horizon a plane runs off to infinity. This is the limit, in distances to the point first held.
FARTHEST_REACH: Final = 8.0


def can_hold(node: Node, playing: bool, selected: bool) -> bool:
    """Scenery fills the view and is there to orbit on, so it moves only when paused and already selected."""
    if isinstance(node, Rigid) and not node.immovable:
        return True
    return selected and not playing and not is_ground(node)


class Hold:
    """The point held stays under the pointer, on a plane through it: a level one, or one that faces the camera."""

    def __init__(self, session: Session, pick: Pick, ray: Ray, back: Floats, level: bool) -> None:
        self.name, self.target = pick.name, pick.point
        self.pulling = session.playing
        self._session, self._start = session, pick.point
        self._normal = UP if level else back
        self._reach = FARTHEST_REACH * float(np.linalg.norm(pick.point - ray.origin))
        self._local = pick.local
        self._trail: deque[tuple[float, Floats]] = deque()
        if self.pulling:
            self._pull()

    def held_point(self) -> Floats:
        return np.asarray(self._session.sim.get(self.name, "position") + self._offset())

    def move(self, ray: Ray, now: float) -> None:
        distance = ray.distance_to_plane(self._start, self._normal)
        target = self.target if distance is None else ray.at(min(distance, self._reach))
        self._trail.append((now, target))
        while len(self._trail) > 2 and now - self._trail[1][0] >= THROW_SECONDS:
            self._trail.popleft()
        if np.array_equal(target, self.target):
            return
        self.target = target
        if self.pulling:
            self._pull()
        else:
            self._session.set(self.name, ("position",), triple((target - self._offset()).round(5)))

    def release(self, throw: bool) -> None:
        sim = self._session.sim
        if not self.pulling or self.name not in sim.nodes:
            return
        self._session.act(Event(release=self.name))
        if throw and self._trail and (seconds := self._trail[-1][0] - self._trail[0][0]) > 0:
            velocity = (self._trail[-1][1] - self._trail[0][1]) / seconds
            if np.linalg.norm(velocity) > sim.get(self.name, "speed"):
                impulse = sim.get(self.name, "mass") * (velocity - sim.get(self.name, "velocity"))
                self._session.act(Event(impulse=triple(impulse), on=self.name))

    def _offset(self) -> Floats:
        return rotate(self._session.sim.get(self.name, "orientation"), self._local)

    def _pull(self) -> None:
        self._session.act(Event(grab=self.name, at=triple(self._local), to=triple(self.target)))

"""Holding a node with the pointer: a pull that ends in a throw while the scene plays, and a plain move otherwise."""

from abc import ABC, abstractmethod
from collections import deque
from typing import Final

import numpy as np

from app.window import machines
from app.window.session import Session
from app.window.tools.orbit import triple
from app.window.tools.picking import UP, Pick, Ray, is_anchor, is_ground, square_on
from app.window.tools.rail_points import seat_on
from physics.frame import Floats
from physics.model.bodies import Dummy, Path, Rigid
from physics.model.events import Event
from physics.model.joints import PathJoint
from physics.model.ragdolls import Ragdoll

# A throw takes the pointer's velocity over this long (s), so it is the same at any frame rate.
THROW_SECONDS: Final = 0.1
# Near the horizon a plane runs off to infinity. This is the limit, in distances to the point first held.
FARTHEST_REACH: Final = 8.0


def can_hold(session: Session, name: str, selected: bool) -> bool:
    """Scenery fills the view and is there to orbit on, so it moves only when it is already selected."""
    node = session.spec_of(name)
    if (isinstance(node, Rigid) and not node.immovable) or is_anchor(node) or name in session.sim.parts:
        return True
    return selected and not is_ground(node) and (not session.playing or isinstance(node, Dummy | Path))


def take_hold(session: Session, pick: Pick, ray: Ray, back: Floats, shift: bool) -> "Hold":
    """Bodies are mostly lifted and scenery is mostly slid along; Shift gives the other."""
    node = session.spec_of(pick.name)
    normal = UP if (isinstance(node, Rigid) or is_anchor(node)) == shift else square_on(back)
    if session.playing and isinstance(node, Rigid | Dummy):
        return Pull(session, pick, ray, back if isinstance(node, Rigid) and not shift else normal)
    joints = machines.Machines(session.sim).joints_on(pick.name) if isinstance(node, Rigid) else []
    if len(joints) == 1 and isinstance(joints[0], PathJoint):
        return Ride(session, pick, ray, normal, joints[0])
    return Move(session, pick, ray, normal)


class Hold(ABC):
    """The point held stays under the pointer, on a plane through it: a level one, or one that faces the camera."""

    def __init__(self, session: Session, pick: Pick, ray: Ray, normal: Floats) -> None:
        self.name, self.target = pick.name, pick.point
        self._session, self._start, self._local, self._normal = session, pick.point, pick.local, normal
        self._reach = FARTHEST_REACH * float(np.linalg.norm(pick.point - ray.origin))

    def held_point(self) -> Floats:
        return machines.pose_of(self._session.sim, self.name).point(self._local)

    def move(self, ray: Ray, now: float) -> None:
        distance = ray.distance_to_plane(self._start, self._normal)
        if distance is not None and not np.array_equal(target := ray.at(min(distance, self._reach)), self.target):
            self.target = target
            self._follow()

    def release(self, throw: bool) -> None:  # noqa: B027 (most leave nothing to undo)
        pass

    @abstractmethod
    def _follow(self) -> None: ...


class Pull(Hold):
    """Reset forgets it."""

    def __init__(self, session: Session, pick: Pick, ray: Ray, normal: Floats) -> None:
        super().__init__(session, pick, ray, normal)
        self._trail: deque[tuple[float, Floats]] = deque()
        self._follow()

    def move(self, ray: Ray, now: float) -> None:
        super().move(ray, now)
        self._trail.append((now, self.target))
        while len(self._trail) > 2 and now - self._trail[1][0] >= THROW_SECONDS:
            self._trail.popleft()

    def release(self, throw: bool) -> None:
        session, sim = self._session, self._session.sim
        if not session.has(self.name):
            return
        session.act(Event(release=self.name))
        seconds = self._trail[-1][0] - self._trail[0][0] if self._trail else 0.0
        if throw and seconds > 0 and isinstance(session.spec_of(self.name), Rigid):
            velocity = (self._trail[-1][1] - self._trail[0][1]) / seconds
            # A limb alone would be stopped by the weight of the rest.
            for body in sim.bones_of(machines.owner_of(sim, self.name)) if self.name in sim.parts else [self.name]:
                if np.linalg.norm(velocity) > sim.get(body, "speed"):
                    impulse = sim.get(body, "mass") * (velocity - sim.get(body, "velocity"))
                    session.act(Event(impulse=triple(impulse), on=body))

    def _follow(self) -> None:
        self._session.act(Event(grab=self.name, at=triple(self._local), to=triple(self.target)))


class Move(Hold):
    """Changes where a node starts, too. A bone takes its whole figure along."""

    def __init__(self, session: Session, pick: Pick, ray: Ray, normal: Floats) -> None:
        super().__init__(session, pick, ray, normal)
        self._node = machines.owner_of(session.sim, pick.name)
        start = session.start.node(self._node)
        self._lift = machines.sag_of(session.sim, self._node, start) if isinstance(start, Ragdoll) else 0.0

    def _follow(self) -> None:
        position = self._session.sim.get(self._node, "position") + self.target - self.held_point()
        self._session.move(self._node, triple(position.round(5)), self._lift)


class Ride(Hold):
    """Slides a rider along its rail, to the place nearest the pointer."""

    def __init__(self, session: Session, pick: Pick, ray: Ray, normal: Floats, joint: PathJoint) -> None:
        super().__init__(session, pick, ray, normal)
        self._joint, self._pose = joint, machines.pose_of(session.sim, pick.name)
        self._anchor = session.sim.get(joint.name, "anchor")
        self._seat = seat_on(session.sim, joint.b or "", self._anchor)

    def _follow(self) -> None:
        seat = seat_on(self._session.sim, self._joint.b or "", self._anchor + self.target - self._start)
        if not self._joint.align:
            seat = machines.Pose(seat.position, self._seat.turn)
        self._session.place(self.name, seat.since(self._seat).after(self._pose))


class PointMove(Hold):
    """Moves one of a path's points."""

    def __init__(self, session: Session, path: Path, index: int, ray: Ray, normal: Floats) -> None:
        local = np.array(path.points[index], float)
        super().__init__(
            session, Pick(path.name, machines.pose_of(session.sim, path.name).point(local), local), ray, normal
        )
        self._index = index

    def _follow(self) -> None:
        local = machines.pose_of(self._session.sim, self.name).local(self.target).round(3) + 0.0
        self._session.set(self.name, ("points", str(self._index)), triple(local))
        self._local = local

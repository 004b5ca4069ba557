"""Drags of a node with the pointer: a grab that ends in a throw while the scene plays, and a plain move otherwise."""

import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Final

import numpy as np

from app.window.analysis.series import center_of
from app.window.common.geometry import UP, WORLD, Isometry, Ray, rounded, triple, view_axis
from app.window.common.nodes import is_anchor, is_ground, mount_keys, owner_of, pose_of, spec_of
from app.window.common.values import short
from app.window.document.contents import held_by
from app.window.document.joint_graph import JointGraph, sag_of
from app.window.document.long_edits import EditQueue
from app.window.document.session import Session, describe_names
from app.window.document.strays import Strays
from app.window.document.transforms import carrier_of, pose_keys
from app.window.tools.picker import Pick
from app.window.tools.seats import seat_along
from app.window.tools.snapping import FaceSnap, pull_at
from app.window.tools.throws import impulse_for
from app.window.tools.wheels import Mount, disc_of, mount_along
from app.window.tools.wrist import Glide, Wrist, upright_of
from app.window.types.paths import seat_on
from app.window.types.table import editor_type_of
from physics.geometry.arrays import Floats
from physics.geometry.rotations import product, quaternion_about
from physics.liquid.vessels import is_flooded
from physics.model.bodies import Dummy, Rigid
from physics.model.events import Event
from physics.model.joints import PathJoint
from physics.model.nodes import Joint
from physics.model.water import Water
from physics.simulation import Simulation

# A throw takes the pointer's velocity over this long (s), so it is the same at any frame rate.
THROW_SECONDS: Final = 0.1
# Near the horizon a plane runs off to infinity. This is the limit, in distances to the point first held.
FARTHEST_REACH: Final = 8.0
# A throw's arrow is as long as the body would fly in this time (s).
ARROW_SECONDS: Final = 0.3
# A plane that the pointer's ray meets at less than this (the sine) is seen edge on.
EDGE_ON: Final = 1e-3
# A dummy that is held makes a turn in this time (s).
TURN_SECONDS: Final = 0.4
STEPS_BETWEEN_LOOKS: Final = 6  # Into a vessel that is held, for liquid.


def can_drag(session: Session, name: str, selected: bool) -> bool:
    """Return whether a drag takes hold of a node. Scenery is there to orbit on, so it must be selected first."""
    node = session.spec_of(name)
    kind = editor_type_of(node)
    if kind.grabbable(node) or name in session.sim.parts:
        return True
    return selected and not is_ground(node) and (not session.playhead.playing or kind.moves_in_play)


def placeable(session: Session, names: Sequence[str], nozzles: bool = False) -> list[str]:
    """Return those of some nodes that have a place of their own. A bone stands for its figure.

    If there are none, `nozzles` gives those that are mounted on bodies, to be moved over them.
    """
    owners = dict.fromkeys(owner_of(session.sim, name) for name in names)
    specs = {name: spec for name in owners if not isinstance(spec := session.spec_of(name), Joint)}
    return [name for name, spec in specs.items() if not carrier_of(spec)] or list(specs) * nozzles


def begin_drag(
    queue: EditQueue,
    pick: Pick,
    ray: Ray,
    back: Floats,
    shift: bool,
    selection: Sequence[str],
    snaps: Callable[[], bool],
) -> "Drag":
    """Start the drag that suits the picked node. Bodies are lifted and scenery is slid; Shift gives the other."""
    session = queue.session
    node = session.spec_of(pick.name)
    kind = editor_type_of(node)
    if carrier_of(node) and not placeable(session, selection):
        return MountDrag(session, pick.name, snaps)
    normal = UP if (kind.dynamic or is_anchor(node)) == shift else view_axis(back)
    if session.playhead.playing and kind.grab:
        grab = ParticleGrabDrag if kind.grab == "particle" else SolidGrabDrag
        return grab(session, pick, ray, back if kind.dynamic and not shift else normal)
    joints = JointGraph(session.sim).joints_on(pick.name) if isinstance(node, Rigid) else []
    if len(selection) == len(joints) == 1 and isinstance(joints[0], PathJoint):
        return RailDrag(session, pick, ray, normal, joints[0])
    return MoveDrag(queue, pick, ray, normal, selection, snaps)


class Drag(ABC):
    """What the pointer does between a press and its release."""

    name: str | None = None  # It ends if this goes.
    caption = ""  # Shown beside the pointer,
    hint = ""  # and at the foot of the viewport.

    @abstractmethod
    def move(self, ray: Ray, now: float) -> None:
        """Follow the pointer to a new ray, at a time in seconds."""

    def turn(self, axis: Floats, degrees: float) -> bool:
        """Turn what is held about an axis. Return whether this kind of drag can."""
        return False

    def release(self, throw: bool) -> None:  # noqa: B027 (most leave nothing to undo)
        """End the drag. `throw` is false if it was called off."""

    def line(self) -> Floats | None:
        """Return the points of a line to draw for it, if it has one."""
        return None


class GroupMove:
    """Moves several nodes as one, from where they were when it was made. That changes where they start, too."""

    def __init__(self, queue: EditQueue, names: Sequence[str]) -> None:
        self._queue, self._names = queue, names
        self._long = queue.is_long(names, "position")
        self._first = None if self._long else self._places_in(queue.session)
        self._last, self._turned = WORLD, False

    def _places_in(self, session: Session) -> tuple[dict[str, Isometry], dict[str, float], Strays]:
        """Return the nodes' poses, how far each figure has sagged, and their starts."""
        sim, start = session.sim, session.start
        starts = {name: start.node(name) for name in self._names if session.has(name)}
        lifts = {name: sag_of(sim, name, node) for name, node in starts.items() if editor_type_of(node).has_bones}
        return {name: pose_of(sim, name) for name in starts}, lifts, Strays(sim, start, JointGraph(sim), starts)

    def move(self, motion: Isometry) -> None:
        """Put the nodes where a motion takes their first poses."""
        if np.array_equal(motion.position, self._last.position) and np.array_equal(motion.turn, self._last.turn):
            return
        self._last = motion
        self._turned |= not np.array_equal(motion.turn, np.eye(3))
        self._queue.submit(
            f"Move {describe_names(self._names)}", self._long, partial(self._place, motion, self._turned)
        )

    def _place(self, motion: Isometry, turned: bool, session: Session) -> None:
        first, lifts, strays = self._first = self._first or self._places_in(session)
        poses = {}
        for name, pose in first.items():
            if not session.has(name):
                continue
            if not turned:
                poses[name] = {"position": rounded(motion.point(pose.position))}
                continue
            poses[name] = pose_keys(session.spec_of(name), motion.after(pose))
        starts = {name: node for name, node in strays.after(motion, lifts).items() if session.has(name)}
        session.place(poses, {name: lift for name, lift in lifts.items() if name in poses}, starts)


class PlaneDrag(Drag):
    """A drag that keeps the held point under the pointer, on a level plane or on one that faces the camera."""

    name: str

    def __init__(self, session: Session, pick: Pick, ray: Ray, normal: Floats) -> None:
        self.name, self.target = pick.name, pick.point
        self._session, self._start, self._local, self._normal = session, pick.point, pick.local, normal
        # In a flat view a level plane is a line, along which the pointer is followed.
        self._facing = -ray.direction if abs(ray.direction @ normal) < EDGE_ON else normal
        self._reach = FARTHEST_REACH * float(np.linalg.norm(pick.point - ray.origin))

    def held_point(self) -> Floats:
        """Return where the point that was taken hold of is now, in the world."""
        return pose_of(self._session.sim, self.name).point(self._local)

    def move(self, ray: Ray, now: float) -> None:
        if (distance := ray.distance_to_plane(self._start, self._facing)) is None:
            return
        target = ray.at(min(distance, self._reach))
        if self._facing is not self._normal:
            target -= self._normal * ((target - self._start) @ self._normal)
        if not np.array_equal(target, self.target):
            self.target = target
            self._follow()

    def line(self) -> Floats | None:
        return np.array([self.held_point(), self.target])

    @abstractmethod
    def _follow(self) -> None: ...


class GrabDrag(PlaneDrag):
    """Pulls a body with `grab` events while the scene plays, and throws it when let go. Reset forgets it."""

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
        if self._session.has(self.name):
            with self._session.changing(f'Grab "{self.name}"'):
                self._let_go(throw)

    def _let_go(self, throw: bool) -> None:
        session, sim = self._session, self._session.sim
        session.act(Event(release=self.name))
        seconds = self._trail[-1][0] - self._trail[0][0] if self._trail else 0.0
        if throw and seconds > 0 and isinstance(session.spec_of(self.name), Rigid):
            velocity = (self._trail[-1][1] - self._trail[0][1]) / seconds
            # A limb alone would be stopped by the weight of the rest.
            for body in sim.bones_of(owner_of(sim, self.name)) if self.name in sim.parts else [self.name]:
                if np.linalg.norm(velocity) > sim.get(body, "speed"):
                    impulse = impulse_for(sim, body, velocity)
                    session.act(Event(impulse=triple(impulse), on=body))

    def _follow(self) -> None:
        with self._session.changing(f'Grab "{self.name}"'):
            self._session.act(Event(grab=self.name, at=triple(self._local), to=triple(self.target)))


class SolidGrabDrag(GrabDrag):
    """Pulls a solid, which can be turned too. A vessel is carried upright, and what has been turned stays so."""

    hint = "Scroll, or hold Q or E, to tip it"

    def __init__(self, session: Session, pick: Pick, ray: Ray, normal: Floats) -> None:
        self._wrist: Wrist | None = None
        self._offset = np.zeros(3)  # From the pointer to the point that is pulled.
        self._glide: Glide | None = None  # While it has liquid in it.
        super().__init__(session, pick, ray, normal)
        sim = session.sim
        self._is_rigid = isinstance(session.spec_of(self.name), Rigid)
        self._aim: Floats = sim.get(self.name, "orientation")
        upright = upright_of(sim, self.name) if self._is_rigid else None
        if upright is not None and not JointGraph(sim).joints_on(self.name):
            self._steady(upright)

    def _steady(self, orientation: Floats) -> Wrist:
        """Hold it by its centre of mass from now on, where the pull does not turn it."""
        sim = self._session.sim
        center = sim.center_of(self.name)
        self._offset, self._local = center - self.held_point(), pose_of(sim, self.name).local(center)
        self._wrist, self._session.playhead.steering = Wrist(self.name, orientation), self._steer
        self._follow()
        self._note_liquid(sim)
        return self._wrist

    def _steer(self, sim: Simulation) -> list[Event]:
        is_there = self.name in sim and isinstance(body := spec_of(sim, self.name), Rigid) and body.enabled
        if self._wrist is None or not is_there or sim.is_replaced(self.name):
            return []
        if self._glide is None and sim.steps % STEPS_BETWEEN_LOOKS == 0:
            self._note_liquid(sim)
        if self._glide is None:
            return [self._wrist.torque(sim)]
        self._glide.advance(self.target + self._offset, sim)
        return [self._wrist.torque(sim), Event(grab=self.name, at=triple(self._local), to=triple(self._glide.point))]

    def _note_liquid(self, sim: Simulation) -> None:
        if sim.ask(is_flooded, self.name) or held_by(sim, self.name):
            self._glide = Glide(sim.center_of(self.name), sim.get(self.name, "velocity"))

    def turn(self, axis: Floats, degrees: float) -> bool:
        session = self._session
        if self._is_rigid:
            (self._wrist or self._steady(session.sim.get(self.name, "orientation"))).turn(axis, math.radians(degrees))
        elif isinstance(session.spec_of(self.name), Dummy):
            self._aim = product(quaternion_about(axis, math.radians(degrees)), self._aim)
            with session.changing(f'Grab "{self.name}"'):
                session.act(Event(set=f"{self.name}.rotation", to=tuple(self._aim.tolist()), over=TURN_SECONDS))
        return True

    def line(self) -> Floats | None:
        return np.array([self.held_point() - self._offset, self.target])

    def release(self, throw: bool) -> None:
        self._session.playhead.steering = None
        super().release(throw)

    def _follow(self) -> None:
        if self._glide is None:
            with self._session.changing(f'Grab "{self.name}"'):
                self._session.act(Event(grab=self.name, at=triple(self._local), to=triple(self.target + self._offset)))


class ParticleGrabDrag(GrabDrag):
    """Pulls a rope or a cloth by the particle that is nearest to the pick."""

    def __init__(self, session: Session, pick: Pick, ray: Ray, normal: Floats) -> None:
        self._particle = int(np.linalg.norm(session.sim.get(pick.name, "particles") - pick.point, axis=1).argmin())
        super().__init__(session, Pick(pick.name, pick.point, pick.point), ray, normal)

    def held_point(self) -> Floats:
        particles = self._session.sim.get(self.name, "particles")
        return np.asarray(particles[min(self._particle, len(particles) - 1)])


class MoveDrag(PlaneDrag):
    """Moves the whole selection by setting its positions. While it `snaps`, a loose disc finds a `mount` on a side."""

    def __init__(
        self,
        queue: EditQueue,
        pick: Pick,
        ray: Ray,
        normal: Floats,
        selection: Sequence[str],
        snaps: Callable[[], bool],
    ) -> None:
        super().__init__(queue.session, pick, ray, normal)
        sim, names = queue.session.sim, placeable(queue.session, selection)
        self._group, self._faces, self._snaps = GroupMove(queue, names), FaceSnap(sim, names), snaps
        self._pull = pull_at(ray, pick.point)
        self._axes = np.flatnonzero((abs(normal) < 0.5) & (abs(self._facing) < 0.5)).tolist()
        is_loose = names == [pick.name] and not JointGraph(sim).joints_on(pick.name)
        self._disc = disc_of(sim.nodes[pick.name]) if is_loose else None
        self.mount: Mount | None = None

    def move(self, ray: Ray, now: float) -> None:
        super().move(ray, now)
        self.mount = (
            mount_along(self._session.sim, self._disc, ray, self.name) if self._disc and self._snaps() else None
        )
        self.caption = f"Let go: a wheel of {self.mount.chassis}" if self.mount else ""

    def _follow(self) -> None:
        shift = (self.target - self._start).round(4)
        if self._snaps():
            shift = self._faces.snapped(shift, self._axes, self._pull)
        self._group.move(Isometry(shift, np.eye(3)))


class BalanceDrag(PlaneDrag):
    """Moves a rigid body's centre of mass. Along each of the body's axes, it sticks a little where it was."""

    def __init__(self, session: Session, name: str, ray: Ray, normal: Floats) -> None:
        sim = session.sim
        center = center_of(sim, name)
        super().__init__(session, Pick(name, center, sim.get(name, "center_of_mass")), ray, normal)
        self._first, self._pull = self._local, pull_at(ray, center) / 2

    def _follow(self) -> None:
        local = pose_of(self._session.sim, self.name).local(self.target)
        self._local = np.where(abs(local - self._first) < self._pull, self._first, local.round(4))
        self.caption = f"{short(float(np.linalg.norm(self._local - self._first)), 3)} m"
        self._session.set(self.name, ("center_of_mass",), rounded(self._local))


class ThrowDrag(PlaneDrag):
    """Draws an arrow from a body's centre: its starting velocity in a pause, and otherwise a push when it is let go."""

    def __init__(self, session: Session, name: str, ray: Ray, normal: Floats) -> None:
        super().__init__(session, Pick(name, center_of(session.sim, name), np.zeros(3)), ray, normal)

    def held_point(self) -> Floats:
        return center_of(self._session.sim, self.name)

    def release(self, throw: bool) -> None:
        session, sim = self._session, self._session.sim
        if throw and session.playhead.playing and session.has(self.name):
            with session.changing(f'Throw "{self.name}"'):
                if editor_type_of(session.spec_of(self.name)).flows:
                    session.act(Event(set=f"{self.name}.velocity", to=triple(self._velocity())))
                else:
                    session.act(Event(impulse=triple(impulse_for(sim, self.name, self._velocity())), on=self.name))

    def _velocity(self) -> Floats:
        return ((self.target - self.held_point()) / ARROW_SECONDS).round(2) + 0.0

    def _follow(self) -> None:
        self.caption = f"{short(float(np.linalg.norm(self._velocity())), 3)} m/s"
        if not self._session.playhead.playing:
            self._session.set(self.name, ("velocity",), triple(self._velocity()))


class StirDrag(PlaneDrag):
    """Drags an unseen ball along the surface of a liquid."""

    def __init__(self, session: Session, water: Water, point: Floats, ray: Ray) -> None:
        super().__init__(session, Pick(water.name, point, point), ray, UP)
        self._stirred, self._step = point, -1
        self._radius = min(0.03 * ray.depth_of(point), 0.15 * min(water.size[::2]))

    def line(self) -> Floats | None:
        return None

    def _follow(self) -> None:
        session = self._session
        if session.sim.steps != self._step:
            session.act(Event(stir=self.name, at=triple(self._stirred), to=triple(self.target), radius=self._radius))
            self._stirred, self._step = self.target, session.sim.steps


class RailDrag(PlaneDrag):
    """Slides a rider along its rail, to the place nearest the pointer."""

    def __init__(self, session: Session, pick: Pick, ray: Ray, normal: Floats, joint: PathJoint) -> None:
        super().__init__(session, pick, ray, normal)
        self._joint, self._pose = joint, pose_of(session.sim, pick.name)
        self._anchor = session.sim.get(joint.name, "anchor")
        self._seat = seat_on(session.sim, joint.b or "", self._anchor)

    def _follow(self) -> None:
        seat = seat_on(self._session.sim, self._joint.b or "", self._anchor + self.target - self._start)
        if not self._joint.align:
            seat = Isometry(seat.position, self._seat.turn)
        self._session.place({self.name: seat.since(self._seat).after(self._pose).as_keys()})


class PointDrag(PlaneDrag):
    """Moves one of a path's points."""

    def __init__(self, session: Session, path: Any, index: int, ray: Ray, normal: Floats) -> None:
        local = np.array(path.points[index], float)
        super().__init__(session, Pick(path.name, pose_of(session.sim, path.name).point(local), local), ray, normal)
        self._index = index

    def _follow(self) -> None:
        local = pose_of(self._session.sim, self.name).local(self.target).round(3) + 0.0
        self._session.set(self.name, ("points", str(self._index)), triple(local))
        self._local = local


class FixedPointDrag(PlaneDrag):
    """Moves one of a joint's points in the world, such as a pulley's wheel."""

    def __init__(self, session: Session, joint: str, key: str, ray: Ray, normal: Floats) -> None:
        point = np.array(getattr(session.spec_of(joint), key))
        super().__init__(session, Pick(joint, point, point), ray, normal)
        self._key = key

    def line(self) -> Floats | None:
        return None

    def _follow(self) -> None:
        self._session.set(self.name, (self._key,), rounded(self.target.round(3)))


class MountDrag(Drag):
    """Slides a nozzle over the surfaces of bodies, and from one body to another."""

    name: str

    def __init__(self, session: Session, name: str, snaps: Callable[[], bool]) -> None:
        self._session, self.name, self._snaps = session, name, snaps

    def move(self, ray: Ray, now: float) -> None:
        session = self._session
        if (seat := seat_along(session.sim, ray, self._snaps())) is None:
            return
        self.caption = f"On {seat.body}"
        nozzle = session.spec_of(self.name)
        keys = mount_keys(session.sim, seat.body, *editor_type_of(nozzle).seated(nozzle, seat.point, seat.normal))
        with session.changing(f'Move "{self.name}"'):
            for key, value in {"on": seat.body, **keys}.items():
                if session.has(self.name) and getattr(session.spec_of(self.name), key) != value:
                    session.set(self.name, (key,), value)

"""Keeps the start of jointed bodies true to what the user joins and moves.

A scene gives a joint's anchor and axis in the world at the start, but the user works on bodies that have since moved.
"""

from collections import defaultdict
from collections.abc import Collection, Container, Mapping
from dataclasses import dataclass
from typing import Any

from app.dropping import half_extents
from app.window.common.geometry import WORLD, Isometry, pose_from_spec, rounded
from app.window.common.nodes import (
    bodies_of,
    has_two_anchors,
    is_soft,
    is_tied,
    keys_tying,
    owner_of,
    placement_keys,
    pose_of,
    spec_of,
)
from app.window.document.initial_scene import InitialScene
from app.window.types.table import editor_type_of, is_dynamic
from physics.joints.readouts import holding_joints
from physics.model.bodies import BaseNode, Rigid, Solid
from physics.model.joints import DistanceJoint, PulleyJoint
from physics.model.keys import Vector, keys_of
from physics.model.nodes import Joint, Node
from physics.model.scene import Scene
from physics.model.soft import PinJoint
from physics.simulation import Simulation
from physics.soft.view import SoftView


@dataclass(frozen=True, eq=False)
class JointAnchor:
    """A joint's anchor or axis, before one of its bodies is moved."""

    joint: str
    key: str
    value: Vector
    is_point: bool  # Otherwise it is a direction.
    carrier: Isometry | None  # The body's, if it goes where the body goes.

    def moved_with(self, pose: Isometry) -> Vector:
        """Return its value once its body has moved to `pose`."""
        return self.value if self.carrier is None else _moved(self.is_point, self.value, pose.since(self.carrier))


class JointGraph:
    """The graph of bodies that joints hold together now. A figure counts as one body.

    Each connected part of it is called a machine.
    """

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._nodes, (self._slots, ends) = sim.shown(), sim.ask(holding_joints)
        # The joints' ends in the order of their bodies' slots, so that a body's are looked up only if asked for.
        order = ends.ravel().argsort(kind="stable")
        self._ends, self._rows = ends.ravel()[order], order // 2
        self._joints: dict[str, list[Joint]] = {}
        self._pins: dict[str, list[Joint]] = defaultdict(list)
        for slot in sim.frame().view(SoftView).pins if sim.listing.are(PinJoint).any() else ():
            if isinstance(pin := sim.nodes.get(sim.name_at(slot)), Joint):
                for body in bodies_of(sim, pin):
                    self._pins[body].append(pin)

    def joints_on(self, body: str) -> list[Joint]:
        if body not in self._joints:
            self._joints[body] = [*self._rigid_joints_on(body), *self._pins.get(body, ())]
        return self._joints[body]

    def _rigid_joints_on(self, body: str) -> list[Joint]:
        sim, rows = self._sim, set[int]()
        for slot in map(sim.slot_of, (body, *sim.bones_of(body)) if body in sim.nodes else ()):
            rows.update(self._rows[self._ends.searchsorted(slot) : self._ends.searchsorted(slot + 1)].tolist())
        joints = (self._nodes.get(int(self._slots[row])) for row in sorted(rows))
        return [own for own in joints if is_tied(own) and own.name not in sim.parts and body in bodies_of(sim, own)]

    def machine_of(self, body: str) -> list[str]:
        """Return a body, and all that joints connect it with."""
        found = {body: None}
        for held in (waiting := [body]):
            for end in (end for joint in self.joints_on(held) for end in bodies_of(self._sim, joint)):
                if end not in found:
                    found[end] = None
                    waiting.append(end)
        return waiting

    def hanging_from(self, body: str) -> list[str]:
        """Return the bodies that a body holds, directly or through each other, and that nothing else holds."""
        found = {body: None}
        for holder in (waiting := [body]):
            for joint in self.joints_on(holder):
                if editor_type_of(joint).fixed_points:  # It hangs from those, and not from the other body.
                    continue
                if joint.a not in found and editor_type_of(self._sim.nodes.get(joint.a)).hangs:
                    found[joint.a] = None
                    waiting.append(joint.a)
        for held in waiting:  # It grows again: when one is held from outside, so are its neighbours.
            joints = self.joints_on(held)
            if held in found and held != body and any(not self._is_within(joint, found) for joint in joints):
                del found[held]
                waiting += [end for joint in joints for end in bodies_of(self._sim, joint)]
        return list(found)[1:]

    def _is_within(self, joint: Joint, bodies: Container[str]) -> bool:
        return joint.b is not None and all(end in bodies for end in bodies_of(self._sim, joint))

    def anchors_on(self, body: str, followers: Collection[str]) -> list[JointAnchor]:
        """Return the anchors and axes of the joints between a body and all but its `followers`.

        A pivot away from the body stays put, so a bob's place sets the swing.
        """
        pose, anchors = pose_of(self._sim, body), []
        together = {body, *followers}
        for joint in self.joints_on(body):
            if self._is_within(joint, together) or isinstance(joint, PinJoint) or editor_type_of(joint).fixed_points:
                continue
            now = self._sim.current_spec(joint.name)
            points = keys_tying(type(joint), "point")
            for key in (*points, "axis"):
                if (value := getattr(now, key, None)) is not None:
                    carrier = pose if self._carries(body, now, key) else None
                    anchors.append(JointAnchor(joint.name, key, value, key in points, carrier))
        return anchors

    def pulleys_on(self, bodies: Collection[str]) -> list[tuple[PulleyJoint, bool]]:
        """Return the pulleys on some bodies as they are now, and for each whether both of its bodies are among them."""
        joints = {joint.name: joint for body in bodies for joint in self.joints_on(body)}
        now = (self._sim.current_spec(name) for name, joint in joints.items() if isinstance(joint, PulleyJoint))
        return [(joint, self._is_within(joint, bodies)) for joint in now if isinstance(joint, PulleyJoint)]

    def pins_leaving(self, body: str, together: Container[str]) -> list[PinJoint]:
        """Return a body's pins that hold to the world, or to something that does not move `together` with it."""
        return [pin for pin in self.joints_on(body) if isinstance(pin, PinJoint) and not self._is_within(pin, together)]

    def _carries(self, body: str, joint: Any, key: str) -> bool:
        """Return whether a joint's anchor or axis goes along when this body of it is moved."""
        sim = self._sim
        end = joint.a if owner_of(sim, joint.a) == body else joint.b
        if editor_type_of(joint).anchors_ride:
            return key != "axis" and bool(end == (joint.b if key == "anchor_b" else joint.a))
        spec = spec_of(sim, end)
        return isinstance(spec, Solid) and bool(
            (abs(pose_of(sim, end).local(joint.anchor)) <= 1.1 * half_extents(spec) + 0.02).all()
        )

    def with_present_poses(
        self, opening: InitialScene, bodies: Collection[str], laid_out: Mapping[str, Mapping[str, Any]] | None = None
    ) -> Scene:
        """Return the opening scene with these bodies, and all that is joined to them, starting where they are now.

        `laid_out` has the keys of ropes that were just strung anew.
        """
        sim, waiting = self._sim, list(bodies)
        changes: dict[str, dict[str, Any]] = {}
        while waiting:
            if (body := waiting.pop()) in changes:
                continue
            now = sim.current_spec(body)
            assert isinstance(now, BaseNode)
            if is_soft(now) and sim.get(body, "broken"):  # Reset mends it, so it cannot start as it lies.
                changes[body] = {}
                continue
            changes[body] = {"position": now.position, "rotation": now.rotation, **editor_type_of(now).at_rest(now)}
            changes[body] |= (laid_out or {}).get(body, {})
            # Scenery that has stayed put is like the world: what else hangs from it is another machine.
            if body in bodies or is_dynamic(now) or self._has_strayed(opening, body):
                for joint in self.joints_on(body):
                    if joint.name not in changes and not (isinstance(joint, PinJoint) and sim.get(joint.a, "broken")):
                        changes[joint.name] = _placement_of(sim.current_spec(joint.name))
                        waiting += bodies_of(sim, joint)
        return opening.with_values(changes)

    def with_tied(self, opening: InitialScene, name: str) -> tuple[Scene, list[str]]:
        """Return the opening scene in which a joint that was just tied holds the same points of its bodies as now.

        Where the two lie differently at the start, one has to start elsewhere. The names of those that do are returned
        too.
        """
        sim = self._sim
        joint = sim.current_spec(name)
        assert isinstance(joint, Joint)
        if isinstance(joint, PinJoint):
            return self._with_pinned(opening, joint)
        now = {end: pose_of(sim, end) for end in (joint.a, joint.b)}
        start = {end: self._start_of(opening, end) for end in now}
        back = {end: start[end].since(now[end]) for end in now}
        if has_two_anchors(type(joint)) or back[joint.b].after(now[joint.a]).is_near(start[joint.a]):
            return opening.with_values({name: _placement_of(joint, back[joint.a], back[joint.b])}), []
        for loose, base in ((joint.a, joint.b), (joint.b, joint.a)):
            alone = all(other.name == name for other in self.joints_on(loose or ""))
            if loose is not None and isinstance(sim.nodes.get(loose), Rigid) and alone:
                changes = {loose: back[base].after(now[loose]).as_keys()}
                return opening.with_values(changes | {name: _placement_of(joint, back[base], back[base])}), [loose]
        bodies = [body for body in bodies_of(sim, joint) if is_dynamic(sim.nodes[body])]
        return self.with_present_poses(opening, bodies or bodies_of(sim, joint)), bodies

    def _with_pinned(self, opening: InitialScene, pin: PinJoint) -> tuple[Scene, list[str]]:
        now, start = self._sim.current_spec(pin.a), opening.node(pin.a)
        assert is_soft(now) and is_soft(start)
        moved = [pin.a] * (now.pose != start.pose or self._has_strayed(opening, pin.a))
        moved += [owner_of(self._sim, pin.b)] if pin.b is not None and self._has_strayed(opening, pin.b) else []
        if moved:
            return self.with_present_poses(opening, bodies_of(self._sim, pin)), moved
        return opening.with_values(
            {pin.name: {"anchor": self._sim.get(pin.name, "anchor").round(6).tolist(), "particles": None}}
        ), []

    def _has_strayed(self, opening: InitialScene, body: str) -> bool:
        return not pose_of(self._sim, body).is_near(self._start_of(opening, body))

    def _start_of(self, opening: InitialScene, name: str | None) -> Isometry:
        if name is None:
            return WORLD
        node = opening.node(owner_of(self._sim, name))
        if editor_type_of(node).has_bones:
            return pose_of(_alone(node), opening.first_name(name))
        assert isinstance(node, BaseNode)
        return pose_from_spec(node)


def sag_of(sim: Simulation, figure: str, start: Node) -> float:
    """Return how much further a figure's position is below its lowest bone than at its start.

    The position sinks as the figure falls.
    """

    def depth(world: Simulation, name: str) -> float:
        heights = world.frame().centers[:, 1][[world.slot_of(bone) for bone in world.bones_of(name)]]
        return float(heights.min() - world.get(name, "position")[1])

    return depth(sim, figure) - depth(_alone(start), start.name)


def _alone(figure: Any) -> Simulation:
    return Simulation(Scene(bodies=(figure,)))


def _placement_of(joint: Any, move_a: Isometry = WORLD, move_b: Isometry = WORLD) -> dict[str, Any]:
    """Return the keys that say where a joint is, after its two bodies have been moved."""
    kind: type = type(joint)
    placement = {key: getattr(joint, key) for key in placement_keys(kind)}
    fixed = editor_type_of(joint).fixed_points
    for key, value in placement.items():
        if value is not None and (role := keys_of(kind)[key].ties) != "coordinate" and key not in fixed:
            placement[key] = _moved(role == "point", value, move_b if key.endswith("_b") else move_a)
    if isinstance(joint, DistanceJoint) and joint.spring_stiffness > 0:  # A stretched spring must start stretched.
        placement["spring_target"] = joint.spring_target
    return placement


def _moved(is_point: bool, value: Vector, move: Isometry) -> Vector:
    return rounded(move.point(value) if is_point else move.turn @ value)

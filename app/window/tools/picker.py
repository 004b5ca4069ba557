"""Finds what lies under the pointer. The engine's rays hit solids only, so all else is found here."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from app.window.document.joint_graph import is_dynamic, pose_of, spec_of
from physics.frame import Frame
from physics.geometry.arrays import Floats
from physics.geometry.rails import rail_of
from physics.geometry.rotations import matrix_of, quaternion_of, rotate
from physics.joints.view import JointView
from physics.model.bodies import Dummy, Path, Rigid
from physics.model.fields import ForceField
from physics.model.joints import PathJoint
from physics.model.nodes import Field
from physics.model.shapes import Plane
from physics.model.soft import Rope
from physics.model.water import Water
from physics.simulation import Simulation
from physics.soft.view import SoftView
from physics.water.view import WaterView

UP: Final = np.array([0.0, 1.0, 0.0])
# A bed that lies this close to the water's boundary (m) is not inside it.
SKIN: Final = 1e-3


@dataclass(frozen=True, eq=False)
class Ray:
    origin: Floats
    direction: Floats  # Of unit length.
    spread: float = 0.015  # It catches a point or a line within this angle (radians).

    def at(self, distance: float) -> Floats:
        return self.origin + distance * self.direction

    def depth_of(self, point: Floats) -> float:
        return float((point - self.origin) @ self.direction)

    def is_hidden(self, point: Floats, surface: float) -> bool:
        """Whether a point is behind a surface at that distance. One that lies on it is not."""
        return self.depth_of(point) > surface * (1 + 2 * self.spread)

    def distance_to_plane(self, point: Floats, normal: Floats) -> float | None:
        approach = float(self.direction @ normal)
        distance = float((point - self.origin) @ normal) / approach if abs(approach) > 1e-9 else -1.0
        return distance if distance > 0 else None

    def caught(self, points: Floats) -> list[int]:
        """The indices of the points that it passes close to, the closest first."""
        offsets = points - self.origin
        depths = offsets @ self.direction
        misses = np.linalg.norm(offsets - depths[:, None] * self.direction, axis=1)
        near = np.flatnonzero(misses < self.spread * depths)
        return list(near[np.argsort(misses[near] / depths[near], kind="stable")].tolist())

    def neighbours(self) -> list["Ray"]:
        """A ring of rays around it, at half its spread."""
        across = np.linalg.svd(self.direction[None])[2][1:]
        angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
        ring = self.direction + self.spread / 2 * np.column_stack([np.cos(angles), np.sin(angles)]) @ across
        return [Ray(self.origin, direction / np.linalg.norm(direction), self.spread) for direction in ring]

    def nearest_on(self, line: Floats) -> Floats:
        """For each stretch of a polyline, its point that is closest to the ray."""
        starts, spans = line[:-1], np.diff(line, axis=0)
        flatten = np.eye(3) - np.outer(self.direction, self.direction)
        offsets, across = (self.origin - starts) @ flatten, spans @ flatten
        shares = (offsets * across).sum(axis=1) / np.maximum((across * across).sum(axis=1), 1e-18)
        return np.asarray(starts + spans * shares.clip(0, 1)[:, None])


@dataclass(frozen=True, eq=False)
class Pick:
    name: str
    point: Floats
    local: Floats  # The same point in the node's frame, which stays true as it moves.
    normal: Floats | None = None  # Of a solid's surface.


@dataclass(frozen=True, eq=False)
class Landing:
    """A point on a surface, where something can be put."""

    point: Floats
    normal: Floats
    water: Water | None = None


@dataclass(frozen=True, eq=False)
class Crossing:
    node: Water | Field
    near: float
    far: float


def square_on(back: Floats) -> Floats:
    """The world's axis that the camera most nearly looks along. Working across it keeps a machine in one plane."""
    axis = int(abs(back).argmax())
    return np.asarray(np.eye(3)[axis] * np.sign(back[axis]))


def is_ground(node: object) -> bool:
    return isinstance(node, Dummy) and any(isinstance(shape, Plane) for shape in node.shapes)


def floor_under(sim: Simulation, height: float) -> float:
    """The height of the highest level plane below that one, or minus infinity."""
    floor = -np.inf
    for node in sim.nodes.values():
        if isinstance(node, Dummy) and is_ground(node) and node.enabled and node.visible:
            pose = pose_of(sim, node.name)
            for shape in node.shapes:
                level = float((pose.position + pose.turn @ shape.position)[1])
                faces_up = (pose.turn @ matrix_of(quaternion_of(shape.rotation)))[1, 1] > 0.999
                if isinstance(shape, Plane) and faces_up and floor < level < height:
                    floor = level
    return floor


def is_anchor(node: object) -> bool:
    return isinstance(node, Dummy) and not node.shapes


def point_of_path(sim: Simulation, path: Path, ray: Ray) -> int | None:
    """Which of a path's points is under the pointer."""
    pose = pose_of(sim, path.name)
    return next(iter(ray.caught(pose.position + np.array(path.points) @ pose.turn.T)), None)


def anchors_of(frame: Frame) -> Floats:
    """Where each of `frame.view(JointView)` holds its two bodies, in the world."""
    ends, anchors = frame.view(JointView).ends, frame.view(JointView).anchors
    carried = frame.centers[ends] + rotate(frame.orientations[ends], anchors)
    return np.where(ends[..., None] < 0, anchors, carried)


def pins_under(sim: Simulation, ray: Ray) -> list[str]:
    frame = sim.frame()
    return [
        sim.name_at(slot)
        for slot, pin in frame.view(SoftView).pins.items()
        if ray.caught(frame.view(SoftView).shapes[pin.soft].particles[pin.particles])
    ]


class Picker:
    def __init__(self) -> None:
        self._listed_for: object = None
        self._volumes: list[str] = []
        self._anchors: list[str] = []
        self._paths: list[str] = []
        self._ropes: list[str] = []

    def has_water(self, sim: Simulation) -> bool:
        self._list(sim)
        return any(isinstance(sim.nodes[name], Water) for name in self._volumes)

    def pick(self, sim: Simulation, ray: Ray) -> Pick | None:
        """Water and fields are see-through: a solid inside one comes first, and so does a rigid body behind one."""
        body = self.body(sim, ray, rails=True)
        if body is None or (body.normal is not None and not is_dynamic(spec_of(sim, body.name))):
            body = _narrowly_missed(sim, ray, body) or body
        crossings = [crossing for crossing in self._crossings(sim, ray) if crossing.near > 0]
        if body is not None:
            solid, distance = spec_of(sim, body.name), ray.depth_of(body.point)
            crossings = (
                []
                if is_dynamic(solid) or body.normal is None
                else [
                    crossing
                    for crossing in crossings
                    if crossing.near < distance and (is_ground(solid) or distance > crossing.far - SKIN)
                ]
            )
        if crossings:
            # Leaving first, a gate under water comes before the water around it.
            first = min(crossings, key=lambda crossing: crossing.far)
            return _pick_at(sim, first.node.name, ray.at(first.near))
        return body

    def body(self, sim: Simulation, ray: Ray, rails: bool) -> Pick | None:
        """A solid, a bone, a rope, a cloth, an anchor or perhaps a rail: whatever a joint could hold."""
        self._list(sim)
        hit = sim.raycast(ray.origin, ray.direction, through_glass=True)
        thin = [(name, pose_of(sim, name).position[None]) for name in self._anchors]
        for name in self._paths if rails else ():
            pose = pose_of(sim, name)
            thin.append((name, ray.nearest_on(pose.position + rail_of(spec_of(sim, name)).positions @ pose.turn.T)))
        for name in self._ropes if hit is None or not is_dynamic(spec_of(sim, hit.body)) else ():
            fabric = sim.data_of(name)
            assert fabric is not None
            thin.append((name, ray.nearest_on(sim.get(name, "particles"))[fabric.elements[:, 0]]))
        for name, points in thin:
            for index in ray.caught(points)[:1]:
                if hit is None or not ray.is_hidden(points[index], hit.distance):
                    return _pick_at(sim, name, points[index])
        return None if hit is None else _pick_at(sim, hit.body, hit.point, hit.normal)

    def choices(self, sim: Simulation, ray: Ray, joints_show_through: bool) -> list[str]:
        """All that a click could mean, the likeliest first: a joint's anchor often lies in or on a body."""
        frame, pick = sim.frame(), self.pick(sim, ray)
        # For each joint: its anchor, and the nearest point of the line to its other anchor, where a rod is drawn.
        points, before, behind = anchors_of(frame).reshape(-1, 3), [], []
        points[1::2] = ray.nearest_on(points)[::2]
        for index in ray.caught(points):
            joint = sim.nodes.get(sim.name_at(int(frame.view(JointView).slots[index // 2])))
            if joint is None or (index % 2 and isinstance(joint, PathJoint)) or not joint.visible:
                continue
            covered = (
                pick is not None and pick.normal is not None and ray.is_hidden(points[index], ray.depth_of(pick.point))
            )
            if pick is not None and (is_anchor(sim.nodes.get(pick.name)) or (covered and not joints_show_through)):
                behind.append(joint.name)
            else:
                before.append(joint.name)
        return list(dict.fromkeys([*before, *([pick.name] if pick else []), *pins_under(sim, ray), *behind]))

    def landing(self, sim: Simulation, ray: Ray, reach: float) -> Landing:
        """The first solid or water surface along a ray. With none near, a point `reach` away, above the ground."""
        hit = sim.raycast(ray.origin, ray.direction, through_glass=True)
        for crossing in sorted(self._crossings(sim, ray), key=lambda crossing: crossing.near):
            if isinstance(crossing.node, Water) and (hit is None or crossing.near < hit.distance):
                # Through the side of a tank, this is the surface straight above.
                point = ray.at(max(crossing.near, 0.0))
                point[1] = _level_of(sim, crossing.node)
                return Landing(point, UP, crossing.node)
        if hit is not None and hit.distance < 20 * reach:
            return Landing(hit.point, hit.normal)
        return Landing(ray.at(reach), UP)

    def _list(self, sim: Simulation) -> None:
        if self._listed_for != (sim, sim.revision):
            self._listed_for = sim, sim.revision
            shown = [node for node in sim.nodes.values() if node.enabled and node.visible]
            self._volumes = [node.name for node in shown if isinstance(node, Water | Field)]
            self._anchors = [node.name for node in shown if is_anchor(node)]
            self._paths = [node.name for node in shown if isinstance(node, Path)]
            self._ropes = [node.name for node in shown if isinstance(node, Rope)]

    def _crossings(self, sim: Simulation, ray: Ray) -> list[Crossing]:
        self._list(sim)
        return [crossing for name in self._volumes if (crossing := _cross(sim, spec_of(sim, name), ray))]


def _narrowly_missed(sim: Simulation, ray: Ray, scenery: Pick | None) -> Pick | None:
    """A rigid body just beside the ray and not behind the scenery. A hand or a die is only a few pixels wide."""
    surface = np.inf if scenery is None else ray.depth_of(scenery.point)
    for beside in ray.neighbours():
        hit = sim.raycast(beside.origin, beside.direction, through_glass=True)
        if hit and isinstance(spec_of(sim, hit.body), Rigid) and not ray.is_hidden(hit.point, surface):
            return _pick_at(sim, hit.body, hit.point, hit.normal)
    return None


def _pick_at(sim: Simulation, name: str, point: Floats, normal: Floats | None = None) -> Pick:
    return Pick(name, point, pose_of(sim, name).local(point), normal)


def _level_of(sim: Simulation, water: Water) -> float:
    return (
        water.position[1] + float(sim.frame().view(WaterView).rises[sim.slot_of(water.name)])
        if water.tank
        else water.position[1]
    )


def _cross(sim: Simulation, node: Water | Field, ray: Ray) -> Crossing | None:
    if isinstance(node, ForceField):
        middle = ray.depth_of(np.array(node.position))
        inside = node.radius**2 - float(np.sum((ray.at(middle) - node.position) ** 2))
        return Crossing(node, middle - inside**0.5, middle + inside**0.5) if inside > 0 else None
    turn = matrix_of(quaternion_of(node.rotation))
    origin, direction = (ray.origin - node.position) @ turn, ray.direction @ turn
    high = np.array(node.size) / 2
    low = -high
    if isinstance(node, Water):
        low[1], high[1] = -node.size[1], _level_of(sim, node) - node.position[1]
    direction = np.where(abs(direction) < 1e-12, 1e-12, direction)
    sides = np.array([low - origin, high - origin]) / direction
    near, far = float(sides.min(axis=0).max()), float(sides.max(axis=0).min())
    return Crossing(node, near, far) if near <= far and far > 0 else None

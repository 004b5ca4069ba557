"""Finds what lies under the pointer. The engine's rays hit solids only, so all else is found here."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Final

import numpy as np

from app.window.common.geometry import UP, Ray
from app.window.common.nodes import is_anchor, is_ground, pose_of, spec_of
from app.window.tools.ramp_lanes import Lanes
from app.window.types.editor_type import ThinTarget
from app.window.types.table import EDITOR_TYPES, editor_type_of, is_dynamic
from physics.frame import Frame
from physics.geometry.arrays import Floats
from physics.geometry.rotations import matrix_of, quaternion_of, rotate
from physics.joints.view import JointView
from physics.liquid.vessels import vessel_of
from physics.model.bodies import Dummy, Rigid
from physics.model.nodes import Joint, Node
from physics.model.per_node import NodeFilter
from physics.model.shapes import Plane
from physics.model.water import Water
from physics.simulation import Simulation
from physics.soft.view import SoftView

# A bed that lies this close to the water's boundary (m) is not inside it.
SKIN: Final = 1e-3


@dataclass(frozen=True, eq=False)
class Pick:
    """A point on a node that the pointer is over."""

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
    body: str | None = None  # The solid that it is on.
    ray: Ray | None = None  # The pointer's, if the user aimed at it.


@dataclass(frozen=True, eq=False)
class Crossing:
    """The distances at which a ray enters and leaves a see-through node."""

    node: Any
    near: float
    far: float


def floor_under(sim: Simulation, height: float) -> float:
    """Return the height of the highest level plane below a height, or minus infinity."""
    floor = -np.inf
    for node in sim.listing.of_type(Dummy):
        if is_ground(node) and node.enabled and node.visible:
            pose = pose_of(sim, node.name)
            for shape in node.shapes:
                level = float((pose.position + pose.turn @ shape.position)[1])
                faces_up = (pose.turn @ matrix_of(quaternion_of(shape.rotation)))[1, 1] > 0.999
                if isinstance(shape, Plane) and faces_up and floor < level < height:
                    floor = level
    return floor


def point_of_path(sim: Simulation, path: Any, ray: Ray) -> int | None:
    """Return the index of the path's point that is under the pointer, if any."""
    pose = pose_of(sim, path.name)
    return next(iter(ray.caught(pose.position + np.array(path.points) @ pose.turn.T)), None)


def anchors_of(frame: Frame) -> Floats:
    """Return the two points, in the world, at which each joint of a frame's `JointView` holds its bodies."""
    ends, anchors = frame.view(JointView).ends, frame.view(JointView).anchors
    carried = frame.centers[ends] + rotate(frame.orientations[ends], anchors)
    return np.where(ends[..., None] < 0, anchors, carried)


def pins_under(sim: Simulation, ray: Ray) -> list[str]:
    """Return the names of the pins whose particles a ray passes close to."""
    frame = sim.frame()
    return [
        sim.name_at(slot)
        for slot, pin in frame.view(SoftView).pins.items()
        if ray.caught(frame.view(SoftView).shapes[pin.soft].particles[pin.particles])
    ]


def _has_own_target(node: Node) -> bool:
    """Return whether a node is in sight, and may be picked by other means than the engine's ray cast."""
    kind = editor_type_of(node)
    return node.enabled and node.visible and bool(kind.volume or kind.line or (kind.thin and kind.thin.applies(node)))


class Picker:
    """Finds nodes along rays: by the engine's ray cast, and by each type's `volume` and `thin` targets."""

    def __init__(self) -> None:
        self._listed_for: object = None
        self._has_own_target = NodeFilter(_has_own_target)
        self._volumes: list[str] = []
        self._lined: list[str] = []
        self._thin: list[tuple[str, ThinTarget]] = []
        self.lanes = Lanes()

    def has_water(self, sim: Simulation) -> bool:
        self._list(sim)
        return any(editor_type_of(sim.nodes[name]).liquid_level for name in self._volumes)

    def pick(self, sim: Simulation, ray: Ray) -> Pick | None:
        """Return the node that a ray means, joints aside.

        Water and fields are see-through: a solid inside one comes first, and so does a dynamic body behind one.
        """
        body = self.body(sim, ray, rails=True)
        depth = np.inf if body is None else ray.depth_of(body.point)
        if nozzles := [pick for pick in self._along_lines(sim, ray, False) if ray.depth_of(pick.point) < depth]:
            return min(nozzles, key=lambda pick: ray.depth_of(pick.point))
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
        """Return what a joint could hold along a ray: a solid, a bone, a rope, a cloth, an anchor or perhaps a rail."""
        self._list(sim)
        hit = sim.raycast(ray.origin, ray.direction, through_glass=True)
        hit_dynamic = hit is not None and is_dynamic(spec_of(sim, hit.body))
        for name, target in self._thin:
            node = sim.nodes[name]
            # A rope beside a body must not take the click from it. An anchor or a rail may, as it lies within one.
            if (target.is_rail and not rails) or (hit_dynamic and is_dynamic(node)):
                continue
            points = target.points(sim, node, ray)
            for index in ray.caught(points)[:1]:
                if hit is None or not ray.is_hidden(points[index], hit.distance):
                    return _pick_at(sim, name, points[index])
        return None if hit is None else _pick_at(sim, hit.body, hit.point, hit.normal)

    def choices(self, sim: Simulation, ray: Ray, joints_show_through: bool) -> list[str]:
        """Return all that a click could mean, the likeliest first: a joint's anchor often lies in or on a body."""
        frame, pick = sim.frame(), self.pick(sim, ray)
        # For each joint: its anchor, and the nearest point of the line to its other anchor, where a rod is drawn.
        points, before, behind = anchors_of(frame).reshape(-1, 3), [], []
        points[1::2] = ray.nearest_on(points)[::2]
        near = []
        for index in ray.caught(points):
            joint = sim.nodes.get(sim.name_at(int(frame.view(JointView).slots[index // 2])))
            kind = editor_type_of(joint)
            if joint and joint.visible and not (kind.line or (index % 2 and kind.recipe and kind.recipe.on_rail)):
                near.append((joint.name, points[index]))
        for name, point in (*near, *((each.name, each.point) for each in self._along_lines(sim, ray, True))):
            covered = pick is not None and pick.normal is not None and ray.is_hidden(point, ray.depth_of(pick.point))
            if pick is not None and (is_anchor(sim.nodes.get(pick.name)) or (covered and not joints_show_through)):
                behind.append(name)
            else:
                before.append(name)
        hit = sim.raycast(ray.origin, ray.direction, through_glass=True)
        for crossing in sorted(self._crossings(sim, ray), key=lambda crossing: crossing.near):
            if editor_type_of(crossing.node).flows:
                # It comes before the vessel that it is in, and after a body that is in it.
                is_first = hit and pick and pick.name == hit.body and crossing.near < hit.distance
                (before if is_first and hit and sim.ask(vessel_of, hit.body) else behind).append(crossing.node.name)
        return list(dict.fromkeys([*before, *([pick.name] if pick else []), *pins_under(sim, ray), *behind]))

    def landing(self, sim: Simulation, ray: Ray, reach: float) -> Landing:
        """Return the first solid or water surface along a ray or, with none near, the point `reach` along it.

        A level ray meets no ground, so for that it is the surface under this point.
        """
        hit = sim.raycast(ray.origin, ray.direction, through_glass=True)
        for crossing in sorted(self._crossings(sim, ray), key=lambda crossing: crossing.near):
            level = editor_type_of(crossing.node).liquid_level
            if level and (hit is None or crossing.near < hit.distance):
                # Through the side of a tank, this is the surface straight above.
                point = ray.at(max(crossing.near, 0.0))
                point[1] = level(sim, crossing.node)
                return Landing(point, UP, crossing.node, ray=ray)
        if hit is not None and hit.distance < 20 * reach:
            return Landing(hit.point, hit.normal, body=hit.body, ray=ray)
        if abs(ray.direction[1]) < 1e-9:
            under = self.landing(sim, Ray(ray.at(reach), -UP), reach)
            if under.body or under.water:
                return replace(under, ray=ray)
        return Landing(ray.at(reach), UP, ray=ray)

    def _along_lines(self, sim: Simulation, ray: Ray, joints: bool) -> Iterator[Pick]:
        """Yield the joints, or else the other nodes, whose `line` a ray passes, each by its nearest point."""
        self._list(sim)
        for node in (sim.nodes[name] for name in self._lined):
            if isinstance(node, Joint) == joints and (line_of := editor_type_of(node).line):
                line, radius = line_of(sim, node)
                points = np.vstack([ray.nearest_on(line), line])
                depths = (points - ray.origin) @ ray.direction
                misses = np.linalg.norm(np.cross(points - ray.origin, ray.direction), axis=1)
                depths[(depths < 0) | (misses > np.maximum(radius, ray.spread * depths))] = np.inf
                if np.isfinite(depths.min()):
                    point = points[depths.argmin()]
                    yield Pick(node.name, point, point) if joints else _pick_at(sim, node.name, point)

    def _list(self, sim: Simulation) -> None:
        if self._listed_for != (sim, sim.revision):
            self._listed_for = sim, sim.revision
            shown = self._has_own_target.among(sim.listing)
            self._volumes = [node.name for node in shown if editor_type_of(node).volume]
            self._lined = [node.name for node in shown if editor_type_of(node).line]
            self._thin = [
                (node.name, kind.thin)
                for spec, kind in EDITOR_TYPES.items()
                if kind.thin
                for node in shown
                if type(node) is spec and kind.thin.applies(node)
            ]

    def _crossings(self, sim: Simulation, ray: Ray) -> list[Crossing]:
        self._list(sim)
        crossings = []
        for node in (sim.nodes[name] for name in self._volumes):
            if (volume := editor_type_of(node).volume) and (span := volume(sim, node, ray)):
                crossings.append(Crossing(node, *span))
        return crossings


def _narrowly_missed(sim: Simulation, ray: Ray, scenery: Pick | None) -> Pick | None:
    """Return a rigid body just beside the ray, and not behind the scenery. A die is only a few pixels wide."""
    surface = np.inf if scenery is None else ray.depth_of(scenery.point)
    for beside in ray.neighbours():
        hit = sim.raycast(beside.origin, beside.direction, through_glass=True)
        if hit and isinstance(spec_of(sim, hit.body), Rigid) and not ray.is_hidden(hit.point, surface):
            return _pick_at(sim, hit.body, hit.point, hit.normal)
    return None


def _pick_at(sim: Simulation, name: str, point: Floats, normal: Floats | None = None) -> Pick:
    return Pick(name, point, pose_of(sim, name).local(point), normal)

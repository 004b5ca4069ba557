"""Finds what lies under the pointer. The engine's rays hit solids only, so water and gates are found here."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from physics.frame import Floats
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.model.bodies import Dummy, Rigid, Water
from physics.model.fields import GateField
from physics.model.shapes import Plane
from physics.simulation import Simulation

UP: Final = np.array([0.0, 1.0, 0.0])
# A bed that lies this close to the water's boundary (m) is not inside it.
SKIN: Final = 1e-3


@dataclass(frozen=True, eq=False)
class Ray:
    origin: Floats
    direction: Floats  # Of unit length.

    def at(self, distance: float) -> Floats:
        return self.origin + distance * self.direction

    def distance_to_plane(self, point: Floats, normal: Floats) -> float | None:
        approach = float(self.direction @ normal)
        distance = float((point - self.origin) @ normal) / approach if abs(approach) > 1e-9 else -1.0
        return distance if distance > 0 else None


@dataclass(frozen=True, eq=False)
class Pick:
    name: str
    point: Floats
    local: Floats  # The same point in the node's frame, which stays true as it moves.


@dataclass(frozen=True, eq=False)
class Landing:
    """A point on a surface, where something can be put."""

    point: Floats
    normal: Floats
    water: Water | None = None


@dataclass(frozen=True, eq=False)
class Crossing:
    node: Water | GateField
    near: float
    far: float


def is_ground(node: object) -> bool:
    return isinstance(node, Dummy) and any(isinstance(shape, Plane) for shape in node.shapes)


class Picker:
    def __init__(self) -> None:
        self._listed_for: tuple[Simulation, int] | None = None
        self._volumes: list[Water | GateField] = []

    def pick(self, sim: Simulation, ray: Ray) -> Pick | None:
        """Water and gates are see-through: a solid inside one comes first, and so does a rigid body behind one."""
        hit = sim.raycast(ray.origin, ray.direction, through_glass=True)
        crossings = [crossing for crossing in self._crossings(sim, ray) if crossing.near > 0]
        if hit is not None:
            solid = sim.nodes[hit.body]
            crossings = (
                []
                if isinstance(solid, Rigid)
                else [
                    crossing
                    for crossing in crossings
                    if crossing.near < hit.distance and (is_ground(solid) or hit.distance > crossing.far - SKIN)
                ]
            )
        if crossings:
            # Leaving first, a gate under water comes before the water around it.
            first = min(crossings, key=lambda crossing: crossing.far)
            return _pick_at(sim, first.node.name, ray.at(first.near))
        return None if hit is None else _pick_at(sim, hit.body, hit.point)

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

    def _crossings(self, sim: Simulation, ray: Ray) -> list[Crossing]:
        if self._listed_for != (sim, sim.revision):
            self._listed_for = sim, sim.revision
            self._volumes = [
                node
                for node in sim.nodes.values()
                if isinstance(node, Water | GateField) and node.enabled and node.visible
            ]
        return [crossing for node in self._volumes if (crossing := _cross(sim, node, ray))]


def _pick_at(sim: Simulation, name: str, point: Floats) -> Pick:
    return Pick(name, point, (point - sim.get(name, "position")) @ matrix_of(sim.get(name, "orientation")))


def _level_of(sim: Simulation, water: Water) -> float:
    return water.position[1] + float(sim.frame().rises[sim.slot_of(water.name)]) if water.tank else water.position[1]


def _cross(sim: Simulation, node: Water | GateField, ray: Ray) -> Crossing | None:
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

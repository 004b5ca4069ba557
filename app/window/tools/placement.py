"""Where a new node goes, and a new shape."""

import math
from typing import Any, Final

import numpy as np
from msgspec.structs import replace

from app.dropping import half_extents
from app.window.common.geometry import UP, triple
from app.window.tools.picker import Landing
from app.window.types.solids import GEM
from app.window.types.table import editor_type_of
from physics.geometry.arrays import Floats
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.model.bodies import Dummy
from physics.model.nodes import Node
from physics.model.shapes import Box, Capsule, Cylinder, Hull, Shape, Sphere
from physics.model.water import Water
from physics.simulation import Simulation

# A rigid body starts this far above its landing, in its own half heights, and so is seen to fall into place.
DROP_HEIGHT: Final = 0.75


NEW_SHAPES: Final = (Box, Sphere, Capsule, Cylinder, Hull)


def place_on_landing(sim: Simulation, node: Node, half: Floats, landing: Landing, falling: bool) -> Node:
    """Return a node resting on a landing. A dynamic one is clear of what is there and, if `falling`, a little above."""
    kind = editor_type_of(node)
    if kind.stands_on_origin:
        half = half * (1, 0, 1)
    position = landing.point + landing.normal * float(abs(landing.normal) @ half)
    if kind.dynamic:
        if landing.water is not None:
            position = _within(landing.water, position, float(np.hypot(half[0], half[2])))
        falling &= kind.drops_in
        position[1] = max(position[1], _highest_under(sim, position, half) + half[1]) + falling * DROP_HEIGHT * half[1]
    return replace(node, position=triple(position.round(4)))


def next_shape(shapes: tuple[Shape, ...], kind: type[Shape]) -> Shape:
    """Return one more shape for a body: on top of the others, and about as wide."""
    reach = half_extents(Dummy(shapes=shapes))
    half, top = float(f"{min(reach[::2]) or 0.25:.2g}"), float(reach[1])
    sizes: dict[type[Shape], dict[str, Any]] = {
        Box: {"size": (2 * half, 2 * half, 2 * half)},
        Sphere: {"radius": half},
        Capsule: {"radius": half / 2, "height": half},
        Cylinder: {"radius": half, "height": 2 * half},
        Hull: {"points": tuple(triple((half * 2 * np.array(point)).round(4)) for point in GEM.points)},
    }
    return kind(position=(0.0, round(top + half, 4) if shapes else 0.0, 0.0), **sizes[kind])


class DropRow:
    """Lines up the meshes of one drop: the first under the pointer, the others to its right and left in turn."""

    def __init__(self, landing: Landing, across: Floats) -> None:
        self._landing, self._across = landing, across
        self._taken: list[float] = []  # How far the row reaches to each side.

    def next_landing(self, half: Floats) -> Landing:
        """Return the landing for one more mesh with these half extents."""
        radius = 1.1 * float(np.hypot(half[0], half[2]))
        if not self._taken:
            self._taken = [radius, radius]
            return self._landing
        side = int(self._taken[1] < self._taken[0])
        shift = (self._taken[side] + radius) * (-1 if side else 1)
        self._taken[side] += 2 * radius
        return Landing(self._landing.point + shift * self._across, self._landing.normal, self._landing.water)


def _within(water: Water, position: Floats, margin: float) -> Floats:
    turn = matrix_of(quaternion_of(water.rotation))
    local = (position - water.position) @ turn
    room = np.maximum(np.array(water.size) / 2 - margin, 0)
    room[1] = np.inf
    return np.asarray(water.position + turn @ np.clip(local, -room, room))


def _highest_under(sim: Simulation, position: Floats, half: Floats) -> float:
    """Return the top of whatever a body at `position` would start inside."""
    above = position + UP * 3 * float(half.max())
    hits = (sim.raycast(above + half * (x, 0, z), -UP, through_glass=True) for x in (-1, 0, 1) for z in (-1, 0, 1))
    return max((float(hit.point[1]) for hit in hits if hit is not None), default=-math.inf)

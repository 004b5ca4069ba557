"""Where a new node goes, and a new shape."""

import math
from collections.abc import Sequence
from typing import Any, Final

import numpy as np
from msgspec.structs import replace

from app.dropping import half_extents
from app.window.common.geometry import CLOSE, UP, Isometry, rounded, triple
from app.window.common.nodes import spec_of
from app.window.document.transforms import moved
from app.window.tools.clearance import Piece, Surroundings, bounds_of, pieces_of
from app.window.tools.picker import Landing, floor_under
from app.window.tools.snapping import pull_at, snap_offset
from app.window.types.solids import GEM
from app.window.types.table import editor_type_of, is_dynamic
from physics.geometry.arrays import Floats
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.model.bodies import BaseNode, Dummy
from physics.model.fields import MountedField
from physics.model.liquid import Liquid
from physics.model.nodes import Node
from physics.model.shapes import Box, Capsule, Cylinder, Hull, Shape, Sphere, Wedge
from physics.model.water import Water
from physics.simulation import Simulation

# A rigid body starts this far above its landing, in its own half heights, and so is seen to fall into place.
DROP_HEIGHT: Final = 0.75


NEW_SHAPES: Final = (Box, Sphere, Capsule, Cylinder, Wedge, Hull)
# A surface whose normal has this much Y is level.
LEVEL: Final = 0.999
# What is in something's way slides aside by no more than this many of its own lengths, and leaves ROOM of one.
FARTHEST_SLIDE: Final = 8.0
ROOM: Final = 0.02
_LEVEL_WAYS: Final = np.array([(0.0, 0, 1), (1, 0, 0), (-1, 0, 0), (0, 0, -1)])


def place_on_landing(
    sim: Simulation, node: Node, half: Floats, landing: Landing, falling: bool, snaps: bool = False
) -> Node:
    """Return a node resting on a landing, clear of what is there.

    A dynamic one goes over what is in its way and, if `falling`, starts a little above. Scenery goes beside it.
    """
    kind = editor_type_of(node)
    if kind.stands_on_origin:
        half = half * (1, 0, 1)
    if not kind.dynamic:
        landing = firm_landing(sim, landing, needs_level=isinstance(node, Water) or not half[1])
    position = landing.point + landing.normal * float(abs(landing.normal) @ half)
    if kind.dynamic and landing.water is not None:
        position = within(landing.water, position, float(np.hypot(half[0], half[2])))
    node = replace(node, position=triple(position))
    around, pieces = Surroundings(sim, liquids=isinstance(node, Water)), pieces_of(node)
    if not pieces:  # A field may hold things, but it does not sink into the ground.
        position[1] = max(position[1], floor_under(sim, landing.point[1] + CLOSE) + half[1])
        return replace(node, position=rounded(position))
    offset = np.zeros(3)
    if snaps and landing.ray:
        axes = [axis for axis in (0, 2) if abs(landing.normal[axis]) < 0.01]
        offset = snap_offset(around, pieces, axes, pull_at(landing.ray, landing.point))
    offset += way_clear(around, [piece.shifted(offset) for piece in pieces], beside=not kind.dynamic)
    offset[1] += (falling and kind.dynamic and kind.drops_in) * DROP_HEIGHT * half[1]
    return replace(node, position=triple((position + offset).round(4) + 0.0))


def place_together(sim: Simulation, nodes: Sequence[Node], landing: Landing, turn: Floats | None = None) -> list[Node]:
    """Return nodes that are laid out on Y = 0, turned and stood on a landing, or on free, level ground near it."""
    if landing.normal[1] < LEVEL:
        landing = firm_landing(sim, landing, needs_level=True)
    motion = Isometry(landing.point, np.eye(3) if turn is None else turn)
    return cleared(sim, [moved(node, motion) for node in nodes])


def about_origin(nodes: Sequence[Node]) -> list[Node]:
    """Return nodes moved as one, so that they stand on the origin."""
    pieces = [piece for node in nodes for piece in pieces_of(node)]
    places = [node.position for node in nodes if isinstance(node, BaseNode)]
    # A tap keeps its height over the ground.
    places += [
        (node.position[0], 0.0, node.position[2]) for node in nodes if isinstance(node, MountedField) and not node.on
    ]
    for liquid in (node for node in nodes if isinstance(node, Liquid)):
        places += [triple(liquid.position + side * editor_type_of(liquid).half_extents(liquid)) for side in (-1, 1)]
    places = places or [(0.0, 0.0, 0.0)]
    low, high = bounds_of(pieces or [Piece(np.array(places), np.eye(3))])
    return [moved(node, Isometry(UP * (high - low) / 2 - (low + high) / 2, np.eye(3))) for node in nodes]


def cleared(sim: Simulation, nodes: Sequence[Node]) -> list[Node]:
    """Return nodes moved as one, out of the ground and to the side of what they would be inside."""
    around = Surroundings(sim, liquids=any(isinstance(node, Water) for node in nodes))
    offset = way_clear(around, [piece for node in nodes for piece in pieces_of(node)], beside=True)
    return [moved(node, Isometry(offset, np.eye(3))) for node in nodes] if offset.any() else list(nodes)


def firm_landing(sim: Simulation, landing: Landing, needs_level: bool) -> Landing:
    """Return the ground under a landing that is on a loose body, on a side or, if that will not do, on a slope."""
    is_loose = landing.body is not None and is_dynamic(spec_of(sim, landing.body))
    is_wet = landing.water is not None and needs_level
    floor = floor_under(sim, landing.point[1] + CLOSE)
    if math.isinf(floor) or not (is_loose or is_wet or landing.normal[1] < (LEVEL if needs_level else 0.5)):
        return landing
    return Landing(np.array([landing.point[0], floor, landing.point[2]]), UP, ray=landing.ray)


def way_clear(around: Surroundings, pieces: Sequence[Piece], beside: bool) -> Floats:
    """Return the move that takes some pieces out of all else: upward or, if `beside`, level where that can be done."""
    lift = around.way_out(pieces)
    if lift and (beside or math.isinf(lift)):
        rise = UP * around.depth_in_ground(pieces)
        pieces, size = [piece.shifted(rise) for piece in pieces], float(np.ptp(bounds_of(pieces), axis=0).max())
        best, shortest = None, FARTHEST_SLIDE * size
        for way in _LEVEL_WAYS:
            if (length := around.way_out(pieces, way, shortest)) < shortest:
                best, shortest = way, length
        if best is not None:
            slide = best * (shortest + ROOM * size * bool(shortest))
            more = around.way_out([piece.shifted(slide) for piece in pieces])
            if more and not around.way_out([piece.shifted(best * shortest) for piece in pieces]):
                slide, more = best * shortest, 0.0
            return np.asarray(rise + slide + UP * (more if math.isfinite(more) else 0.0))
    return np.asarray(UP * (lift if math.isfinite(lift) else 0.0))


def next_shape(shapes: tuple[Shape, ...], kind: type[Shape]) -> Shape:
    """Return one more shape for a body: on top of the others, and about as wide."""
    reach = half_extents(Dummy(shapes=shapes))
    half, top = float(f"{min(reach[::2]) or 0.25:.2g}"), float(reach[1])
    sizes: dict[type[Shape], dict[str, Any]] = {
        Box: {"size": (2 * half, 2 * half, 2 * half)},
        Sphere: {"radius": half},
        Capsule: {"radius": half / 2, "height": half},
        Cylinder: {"radius": half, "height": 2 * half},
        Wedge: {"size": (2 * half, 2 * half, 2 * half)},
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


def within(water: Water, position: Floats, margin: float) -> Floats:
    """Return the nearest position that is over a water, and at least a margin from its sides."""
    turn = matrix_of(quaternion_of(water.rotation))
    local = (position - water.position) @ turn
    room = np.maximum(np.array(water.size) / 2 - margin, 0)
    room[1] = np.inf
    return np.asarray(water.position + turn @ np.clip(local, -room, room))

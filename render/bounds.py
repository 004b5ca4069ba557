"""How far a scene reaches, and a camera that takes all of it in. No OpenGL."""

import math
from typing import Final

import numpy as np

from physics.frame import Frame
from physics.geometry.arrays import Floats
from physics.geometry.rotations import rotate
from physics.model.settings import Camera
from render.camera import axes, distance
from render.drawer import label_of
from render.drawers import DRAWERS
from render.geometry.layout import OFFSET, ROTATION, SLOT
from render.geometry.wireframes import CORNERS
from render.layout_builder import LayoutBuilder

# A dummy or a field this many times the size of all the rest is scenery, such as a box for a floor, and need not fit.
SCENERY: Final = 10.0
FRAMING_DIRECTION: Final = (0.35, 0.42, 1.0)
FRAMING_FOV: Final = 40.0
FRAMING_FILL: Final = 0.8


def framing(frame: Frame, aspect: float, *points: Floats) -> Camera:
    """Return a camera that takes in the whole scene and any points, from the front, a little above and to the right."""
    corners = np.vstack([scene_corners(frame), *points])
    if not len(corners):
        return Camera()
    target = (corners.min(axis=0) + corners.max(axis=0)) / 2
    turn = axes(Camera(position=FRAMING_DIRECTION, target=(0, 0, 0)))
    seen = (corners - target) @ turn.T
    slopes = FRAMING_FILL * math.tan(math.radians(FRAMING_FOV) / 2) * np.array([aspect, 1])
    reach = float((abs(seen[:, :2]) / slopes + seen[:, 2:]).max())
    position = target + turn[2] * (reach or distance(Camera()))
    return Camera(position=tuple(position.tolist()), target=tuple(target.tolist()), fov=FRAMING_FOV)


def scene_corners(frame: Frame) -> Floats:
    """Return points around everything that is worth seeing, and on the ground where it would land."""
    nodes, builder = frame.nodes, LayoutBuilder()
    layout, poses = builder.build(frame), builder.place(frame, frame, 1)
    extents = layout.extents.around({slot: own for slot, own in poses.particles.items() if nodes[slot].visible})
    # Most nodes count as the corners of their bounds; some drawers give points of their own instead.
    given, boxed = [np.empty((0, 3))], np.ones(layout.slot_count, bool)
    for drawer, own in builder.nodes_by_drawer.items():
        if (own_points := drawer.framing_points(own, poses)) is not None:
            given.append(own_points)
            boxed[list(own)] = False
    slots = np.array(
        [
            slot
            for slot, node in nodes.items()
            if extents.radii[slot] > 0 or layout.markers[slot] or (label_of(node) and slot not in layout.members)
        ],
        int,
    )
    local = extents.middles[slots, None] + extents.halves[slots, None] * CORNERS
    corners = poses.origins[slots, None] + rotate(poses.orientations[slots, None], local)
    passive = np.array([DRAWERS[type(nodes[slot])].may_be_scenery(nodes[slot]) for slot in slots], bool)
    if not passive.all():
        # Of scenery, only the part nearest to the action counts.
        action = np.vstack([corners[~passive].reshape(-1, 3), *given])
        low, high = action.min(axis=0), action.max(axis=0)
        size = np.linalg.norm(high - low)
        scenery = passive & (2 * extents.radii[slots] > SCENERY * size)
        near = np.clip(
            low + (high - low) * (CORNERS + 1) / 2,
            corners[scenery].min(axis=1)[:, None],
            corners[scenery].max(axis=1)[:, None],
        )
        corners[scenery] = near
    points = np.vstack([corners[boxed[slots]].reshape(-1, 3), *given])
    landings = [points]
    for plane in layout.group("plane"):
        slot = int(plane[SLOT])
        normal = rotate(poses.orientations[slot], rotate(plane[ROTATION], (0, 1, 0)))
        if normal[1] > 0.5:
            origin = poses.origins[slot] + rotate(poses.orientations[slot], plane[OFFSET])
            heights = np.maximum((points - origin) @ normal / normal[1], 0)
            landings.append(points - np.outer(heights, (0, 1, 0)))
    return np.concatenate(landings)

"""How far a scene reaches."""

import itertools
from typing import Final

import numpy as np

from physics.frame import Floats, Frame
from physics.geometry.rotations import rotate
from physics.model.bodies import Dummy
from render.layout import OFFSET, SLOT, TURN, Layouts
from render.looks import label_of
from render.poses import blended

CORNERS: Final = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
# A dummy this many times the size of all the rest is scenery, such as a floor made of a box, and need not fit.
SCENERY: Final = 10.0


def scene_corners(frame: Frame) -> Floats:
    """Points around everything that is worth seeing, and on the ground where it would land."""
    layout, poses = Layouts().of(frame.nodes), blended(frame, frame, 1)
    extents = layout.extents
    slots = np.array([slot for slot, node in frame.nodes.items() if extents.radii[slot] > 0 or label_of(node)], int)
    local = extents.middles[slots, None] + extents.halves[slots, None] * CORNERS
    corners = poses.origins[slots, None] + rotate(poses.orientations[slots, None], local)
    dummies = np.array([isinstance(frame.nodes[slot], Dummy) for slot in slots], bool)
    if not dummies.all():
        low, high = corners[~dummies].min(axis=(0, 1)), corners[~dummies].max(axis=(0, 1))
        size = np.linalg.norm(high - low)
        scenery = dummies & (2 * extents.radii[slots] > SCENERY * size)
        near = np.clip(
            low + (high - low) * (CORNERS + 1) / 2,
            corners[scenery].min(axis=1)[:, None],
            corners[scenery].max(axis=1)[:, None],
        )
        corners[scenery] = near
    points = corners.reshape(-1, 3)
    landings = [points]
    for plane in layout.group("plane"):
        slot = int(plane[SLOT])
        normal = rotate(poses.orientations[slot], rotate(plane[TURN], (0, 1, 0)))
        if normal[1] > 0.5:
            origin = poses.origins[slot] + rotate(poses.orientations[slot], plane[OFFSET])
            heights = np.maximum((points - origin) @ normal / normal[1], 0)
            landings.append(points - np.outer(heights, (0, 1, 0)))
    return np.concatenate(landings)

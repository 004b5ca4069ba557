"""How far a scene reaches."""

import itertools
from typing import Final

import numpy as np

from physics.frame import Frame
from physics.geometry.arrays import Floats
from physics.geometry.rails import rail_of
from physics.geometry.rotations import rotate
from physics.joints.view import JointView
from physics.model.bodies import Dummy, Path
from physics.model.fields import ForceField, WindField
from physics.ragdoll.view import RagdollView
from render.geometry.layout import OFFSET, SLOT, ROTATION
from render.layout_builder import LayoutBuilder
from render.colors import is_bare, label_of
from render.poses import blend_poses, path_slots

CORNERS: Final = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
# A dummy or a field this many times the size of all the rest is scenery, such as a box for a floor, and need not fit.
SCENERY: Final = 10.0


def scene_corners(frame: Frame) -> Floats:
    """Points around everything that is worth seeing, and on the ground where it would land."""
    paths = path_slots(frame)
    layout, poses = LayoutBuilder().of(frame), blend_poses(frame, frame, 1, paths)
    extents = layout.extents.around({slot: own for slot, own in poses.particles.items() if frame.nodes[slot].visible})
    slots = np.array(
        [
            slot
            for slot, node in frame.nodes.items()
            if extents.radii[slot] > 0
            or (node.visible and is_bare(node))
            or (label_of(node) and slot not in frame.view(RagdollView).figures)
        ],
        int,
    )
    local = extents.middles[slots, None] + extents.halves[slots, None] * CORNERS
    corners = poses.origins[slots, None] + rotate(poses.orientations[slots, None], local)
    dummies = np.array([isinstance(frame.nodes[slot], Dummy | WindField | ForceField) for slot in slots], bool)
    anchors = poses.anchors[[frame.nodes[slot].visible for slot in frame.view(JointView).slots.tolist()]].reshape(-1, 3)
    if not dummies.all():
        action = np.vstack([corners[~dummies].reshape(-1, 3), anchors])
        low, high = action.min(axis=0), action.max(axis=0)
        size = np.linalg.norm(high - low)
        scenery = dummies & (2 * extents.radii[slots] > SCENERY * size)
        near = np.clip(
            low + (high - low) * (CORNERS + 1) / 2,
            corners[scenery].min(axis=1)[:, None],
            corners[scenery].max(axis=1)[:, None],
        )
        corners[scenery] = near
    # A rail fills little of its bounds.
    rails = [
        poses.origins[slot] + rotate(poses.orientations[slot], rail_of(node).positions)
        for slot, node in frame.nodes.items()
        if isinstance(node, Path) and node.visible
    ]
    points = np.vstack([corners[~np.isin(slots, paths)].reshape(-1, 3), anchors, *rails])
    landings = [points]
    for plane in layout.group("plane"):
        slot = int(plane[SLOT])
        normal = rotate(poses.orientations[slot], rotate(plane[ROTATION], (0, 1, 0)))
        if normal[1] > 0.5:
            origin = poses.origins[slot] + rotate(poses.orientations[slot], plane[OFFSET])
            heights = np.maximum((points - origin) @ normal / normal[1], 0)
            landings.append(points - np.outer(heights, (0, 1, 0)))
    return np.concatenate(landings)

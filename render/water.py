"""How each body of water colours what is seen through it: the uniforms of shaders/water.glsl."""

from typing import Any, Final

import numpy as np

from physics.frame import Floats
from physics.geometry.rotations import rotate
from render.layout import COLOR, RADIUS, SCALE, SLOT
from render.poses import Poses
from render.view import View

# Each costs every pixel some time. Beyond this many, those that look smallest keep only their tinted faces.
MOST_WATERS: Final = 24
# A path of `clarity` metres leaves this power of the water's colour, and hides this share in haze.
TINT: Final = 0.24
HAZE: Final = 0.14


def water_shading(liquids: Floats, poses: Poses, view: View) -> tuple[tuple[str, ...], dict[str, Any]]:
    """The defines and the uniforms for these rows of a layout."""
    if not len(liquids):
        return (), {}
    ranges = np.linalg.norm(view.middles[liquids[:, SLOT].astype(int)], axis=1)
    kept = np.argsort(ranges / liquids[:, RADIUS])[:MOST_WATERS]
    liquids = liquids[kept[np.argsort(-ranges[kept])]]
    slots, colors = liquids[:, SLOT].astype(int), liquids[:, COLOR]
    rises = np.outer(poses.rises[slots], (0, 1, 0))
    boxes = liquids[:, SCALE] * (1, 2, 1)
    turns = poses.orientations[slots]
    eyes = rotate(turns * (-1, -1, -1, 1), view.eye - poses.origins[slots]) - rises
    axes = rotate(turns, (1, 0, 0))
    # Real water is clear in a glass and dark in a lake. Meeting that halfway lets both read as water.
    clarity = 2 * (boxes[:, 1:2] / 2) ** 0.75
    absorbs = np.hstack([-TINT * np.log(np.maximum(colors, 0.02)), np.full_like(clarity, HAZE)]) / clarity
    capacity = 1 if len(slots) == 1 else MOST_WATERS
    tables = {
        "water_eyes": np.column_stack([eyes, axes[:, 0]]),
        "water_boxes": np.column_stack([boxes + rises, -axes[:, 2]]),
        "water_absorbs": absorbs,
        "water_hazes": 0.75 * colors**1.15,
    }
    uniforms: dict[str, Any] = {name: np.resize(rows, (capacity, rows.shape[1])) for name, rows in tables.items()}
    return (f"WATER {capacity}",), uniforms | {"water_count": len(slots)}

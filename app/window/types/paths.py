"""Paths in the editor: adding and removing their points, and finding places on their rails."""

import math
from typing import Final

import numpy as np

from app.window.common.geometry import Isometry, Ray, rounded
from app.window.common.nodes import pose_of, spec_of
from app.window.types.editor_type import (
    EditorType,
    PaletteEntry,
    RowOverride,
    ThinTarget,
)
from app.window.types.icons import Icon, Picture, arc, stroke
from physics.geometry.arrays import Floats
from physics.geometry.rails import rail_of
from physics.geometry.rotations import matrix_of
from physics.model.bodies import Path
from physics.model.keys import Vector
from physics.simulation import Simulation

_PATH: Final[Picture] = [
    *stroke([(x / 10, 0.6 * math.sin(x / 3)) for x in range(-9, 10)], 0.09),
    *((0.55, arc(x / 10, 0.6 * math.sin(x / 3), 0.19, 0.19)) for x in (-8.5, 0, 8.5)),
]
_DIP: Final = ((-3.0, 3.0, 0.0), (-1.6, 1.2, 0.0), (0.0, 0.7, 0.0), (1.6, 1.2, 0.0), (3.0, 3.0, 0.0))


def with_point_after(path: Path, index: int) -> tuple[Vector, ...]:
    """Return a path's points with one more: halfway to the next or, after an open path's end, as far on again."""
    points = np.array(path.points)
    if index + 1 < len(points) or getattr(path, "closed", False):
        new = (points[index] + points[(index + 1) % len(points)]) / 2
    else:
        new = 2 * points[index] - points[index - 1]
    return (*path.points[: index + 1], rounded(new), *path.points[index + 1 :])


def without_point(path: Path, index: int) -> tuple[Vector, ...]:
    return (*path.points[:index], *path.points[index + 1 :])


def seat_on(sim: Simulation, path: str, point: Floats) -> Isometry:
    """Return the frame on a rail that is nearest to a point. Its X runs along the rail."""
    pose, rail = pose_of(sim, path), rail_of(spec_of(sim, path))
    offsets, spans = pose.local(point) - rail.positions[:-1], np.diff(rail.positions, axis=0)
    shares = ((offsets * spans).sum(axis=1) / np.maximum((spans * spans).sum(axis=1), 1e-18)).clip(0, 1)
    piece = int(np.linalg.norm(offsets - spans * shares[:, None], axis=1).argmin())
    place = rail.positions[piece] + spans[piece] * shares[piece]
    return pose.after(Isometry(place, matrix_of(rail.frames[piece + round(shares[piece])])))


def _nearest_on_rail(sim: Simulation, path: Path, ray: Ray) -> Floats:
    pose = pose_of(sim, path.name)
    return ray.nearest_on(pose.position + rail_of(path).positions @ pose.turn.T)


PATH: Final = EditorType(
    icon=Icon(_PATH, "#8fb4e8"),
    palette=(PaletteEntry(Path(name="path", points=_DIP), (3.0, 0.0, 0.3), "A rail. A path joint puts a body on it."),),
    volume=None,
    thin=ThinTarget(_nearest_on_rail, is_rail=True),
    moves_in_play=True,
    point_handles=True,
    first_groups=("Rail", "Placement"),
    rows={"points": RowOverride(widget="handles"), "show": RowOverride(hidden=lambda _: True)},
)

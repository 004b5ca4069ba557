"""Makes the mesh of a liquid's particles: runs the stages, and turns metres into spacings and back."""

import itertools
import math
from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import NDArray

from physics.geometry.arrays import Floats, Integers
from physics.jit.plan import Over, Plan
from physics.jit.store import Store
from physics.liquid.surface.blobs import shape_blobs
from physics.liquid.surface.cells import sort_particles
from physics.liquid.surface.droplets import add_droplets
from physics.liquid.surface.field import sum_field
from physics.liquid.surface.finish import finish_vertices
from physics.liquid.surface.layout import KEY_RANGE, REACH, SurfaceWork
from physics.liquid.surface.nets import find_vertices, join_vertices
from physics.liquid.surface.walls import list_walls
from physics.liquid.surface.waterline import finish_waterlines
from physics.liquid.view import Drops

PITCHES: Final = (0.7, 1.0, 1.4, 2.0, 2.8)  # Between the nodes of the grid, in spacings.
PERIOD: Final = 14.0  # Each of them goes into this.
# An octahedron. With a ball's normals, and a few pixels wide, it passes for one.
DROPLET_CORNERS: Final = np.vstack([np.eye(3), -np.eye(3)])
DROPLET_TRIANGLES: Final = np.array(
    [(x, y, z) if (x + y + z) % 2 else (x, z, y) for x, y, z in itertools.product((0, 3), (1, 4), (2, 5))], "i4"
)


@dataclass(frozen=True, eq=False)
class LiquidMesh:
    """The closed surface of a liquid."""

    origin: Floats
    # A row each: a position in metres from the origin, a normal, froth from 0 to 1, and 0 against a wall or else 1.
    vertices: NDArray[np.float32]
    triangles: NDArray[np.int32]


def fitting_pitch(least: float) -> float:
    """Return the first of the `PITCHES` that is no less than this, or else the last."""
    return next((pitch for pitch in PITCHES if pitch >= least), PITCHES[-1])


class Mesher:
    """Makes meshes, one at a time. Nothing carries over from one to the next but memory and the solids' triangles."""

    def __init__(self) -> None:
        self._work = work = Store(SurfaceWork)
        work["lane_numbers"] = np.arange(8)
        work.reset("droplet_corners", len(DROPLET_CORNERS))[...] = DROPLET_CORNERS
        work.reset("droplet_triangles", len(DROPLET_TRIANGLES)).view("i4")[...] = DROPLET_TRIANGLES.ravel()
        stages = sum_field, find_vertices, join_vertices, finish_vertices, finish_waterlines, add_droplets
        self._sort = Plan(work, sort_particles)
        self._plan = Plan(work, list_walls, Over(shape_blobs, "particles"), *stages)

    def set_facets(self, corners: NDArray[np.floating]) -> None:
        """Take the triangles of all solids, each in its own frame, as three points a row."""
        self._work.reset("facets", len(corners)).view("f4")[...] = corners.ravel()

    def mesh(
        self,
        drops: Drops,
        least_pitch: float,
        budget: float = math.inf,
        poses: Floats | None = None,
        spans: Integers | None = None,
    ) -> LiquidMesh:
        """Return the surface of some drops, on the finest of the `PITCHES` that gives about `budget` triangles at most.

        Each solid near them has a row of `poses`, a position and a quaternion, and one of `spans`, a run of facets.
        """
        work, scale, period = self._work, 1 / drops.spacing, PERIOD * drops.spacing
        # The grid stays put in the world, or still liquid would shimmer as other liquid moves the origin.
        origin = np.round(drops.origin / period) * period
        places, travels = (drops.offsets + (drops.origin - origin).astype("f4")) * np.float32(scale), drops.travels
        if not abs(places).max(initial=0) < KEY_RANGE:
            kept = (abs(places) < KEY_RANGE).all(axis=1)
            places, travels = places[kept], travels[kept]
        work["scale"] = scale
        particles = work.reset("particles", len(places))
        particles["position"], particles["travel"] = places, travels * np.float32(scale)
        placements = work.reset("placements", 0 if poses is None else len(poses))
        if poses is not None and spans is not None:
            placements["position"], placements["orientation"] = (poses[:, :3] - origin) * scale, poses[:, 3:]
            placements["facets"]["first"], placements["facets"]["last"] = spans.T
        self._sort()
        # A cell that others do not enclose has about two sheets of surface.
        area = 2 * REACH**2 * np.count_nonzero(work["cells"]["near_count"] < 27)
        work["pitch"] = fitting_pitch(max(least_pitch, math.sqrt(2 * area / budget)))
        self._plan()
        vertices = work["points"]["value"] * np.array([drops.spacing] * 3 + [1] * 5, "f4")
        return LiquidMesh(origin, vertices, work["triangles"].view("i4").reshape(-1, 3).copy())

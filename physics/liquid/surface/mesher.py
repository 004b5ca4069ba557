"""Makes the mesh of a liquid's particles: runs the stages, and turns metres into spacings and back."""

import itertools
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
from physics.liquid.surface.layout import KEY_RANGE, SurfaceWork
from physics.liquid.surface.nets import find_vertices, join_vertices
from physics.liquid.surface.walls import list_walls
from physics.liquid.surface.waterline import finish_waterlines
from physics.liquid.view import Drops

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


class Mesher:
    """Makes meshes, one at a time. Nothing carries over from one to the next but memory and the solids' triangles."""

    def __init__(self) -> None:
        self._work = work = Store(SurfaceWork)
        work["lane_numbers"] = np.arange(8)
        work.reset("droplet_corners", len(DROPLET_CORNERS))[...] = DROPLET_CORNERS
        work.reset("droplet_triangles", len(DROPLET_TRIANGLES)).view("i4")[...] = DROPLET_TRIANGLES.ravel()
        stages = sum_field, find_vertices, join_vertices, finish_vertices, finish_waterlines, add_droplets
        self._plan = Plan(work, sort_particles, list_walls, Over(shape_blobs, "particles"), *stages)

    def set_facets(self, corners: NDArray[np.floating]) -> None:
        """Take the triangles of all solids, each in its own frame, as three points a row."""
        self._work.reset("facets", len(corners)).view("f4")[...] = corners.ravel()

    def mesh(
        self, drops: Drops, pitch: float, poses: Floats | None = None, spans: Integers | None = None
    ) -> LiquidMesh:
        """Return the surface of some drops, found on a grid whose nodes are `pitch` spacings apart.

        Each solid near them has a row of `poses`, a position and a quaternion, and one of `spans`, a run of facets.
        """
        work, scale = self._work, 1 / drops.spacing
        # The grid stays put in the world, or still liquid would shimmer as other liquid moves the origin.
        block = 8 * pitch * drops.spacing
        origin = np.round(drops.origin / block) * block
        places, travels = (drops.offsets + (drops.origin - origin).astype("f4")) * np.float32(scale), drops.travels
        if not abs(places).max(initial=0) < KEY_RANGE:
            kept = (abs(places) < KEY_RANGE).all(axis=1)
            places, travels = places[kept], travels[kept]
        work["pitch"], work["scale"] = pitch, scale
        particles = work.reset("particles", len(places))
        particles["position"], particles["travel"] = places, travels * np.float32(scale)
        placements = work.reset("placements", 0 if poses is None else len(poses))
        if poses is not None and spans is not None:
            placements["position"], placements["orientation"] = (poses[:, :3] - origin) * scale, poses[:, 3:]
            placements["facets"]["first"], placements["facets"]["last"] = spans.T
        self._plan()
        vertices = work["points"]["value"] * np.array([drops.spacing] * 3 + [1] * 5, "f4")
        return LiquidMesh(origin, vertices, work["triangles"].view("i4").reshape(-1, 3).copy())

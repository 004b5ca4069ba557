"""Where on a moving body something is fastened, such as a thruster or a balloon's string."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from app.dropping import half_extents
from app.window.common.geometry import Ray
from app.window.common.nodes import pose_of, spec_of
from physics.geometry.arrays import Floats
from physics.model.bodies import Rigid
from physics.simulation import Simulation

# A seat this near to being in line with the centre of mass is put in line, as a share of the body's half width.
CENTERING: Final = 0.35


@dataclass(frozen=True, eq=False)
class Seat:
    """A point of a body's surface, in the world."""

    body: str
    point: Floats
    normal: Floats


def seat_along(sim: Simulation, ray: Ray, snaps: bool = True) -> Seat | None:
    """Return where a ray meets a rigid body or a bone.

    With `snaps`, a point near the middle of a face goes where a push is through the centre of mass, and turns nothing.
    """
    hit = sim.raycast(ray.origin, ray.direction, through_glass=True)
    if hit is None or not isinstance(spec := spec_of(sim, hit.body), Rigid):
        return None
    point, turn = hit.point, pose_of(sim, hit.body).turn
    if snaps:
        offset = (point - sim.center_of(hit.body)) @ turn
        pulled = (abs(offset) < CENTERING * half_extents(spec)) & (abs(hit.normal @ turn) < 0.01)
        point = point - turn @ (offset * pulled)
    return Seat(hit.body, point, hit.normal)


def seat_towards(sim: Simulation, body: str, way: Floats) -> Seat:
    """Return the seat that lies in some direction from a body's centre of mass."""
    center, pose, half = sim.center_of(body), pose_of(sim, body), half_extents(spec_of(sim, body))
    span = Ray(center, way).through_box(pose, -half, half)
    return Seat(body, np.asarray(center + way * (span[1] if span else 0.0)), way)

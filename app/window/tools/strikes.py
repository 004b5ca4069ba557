"""What one click does to a running scene: a shot, a blast or a break. Reset forgets them all."""

import re
from typing import Final

import numpy as np

from app.window.common.geometry import Ray, triple
from app.window.document.session import Session
from app.window.tools.picker import Pick
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.model.bodies import Rigid
from physics.model.events import Event
from physics.model.fracture import Fracture
from physics.model.shapes import Sphere

# As shares of the distance that the camera looks over.
SHOT_RADIUS: Final = 0.014
BLAST_RADIUS: Final = 0.3
MOST_SHOTS: Final = 30


def shoot(session: Session, ray: Ray, target: Floats, reach: float, speed: float) -> None:
    """Fire a steel ball, aimed high enough to fall onto its target. The oldest shots make room for it."""
    distance = float(np.linalg.norm(target - ray.origin))
    start = ray.at(max(min(0.25 * reach, 0.5 * distance), distance - 2 * reach))
    flight = float(np.linalg.norm(target - start)) / speed
    shot = Rigid(
        name=session.free_name("shot"),
        material="steel",
        density=7850.0,
        position=triple(start),
        velocity=triple(speed * ray.direction - flight / 2 * np.array(session.sim.settings.gravity)),
        rolling_resistance=0.05,
        shapes=(Sphere(radius=float(f"{SHOT_RADIUS * reach:.2g}")),),
    )
    with session.changing("Shoot"):
        shots = [name for name in session.sim.nodes if re.fullmatch(r"shot( \d+)?", name)]
        for name in [name for name in shots if not session.start.has(name)][: 1 - MOST_SHOTS]:
            session.act(Event(remove=name))
        session.act(Event(add=shot))


def explode(session: Session, center: Floats, reach: float, speed: float) -> None:
    """Set off a blast whose strength suits the bodies that it reaches, be they dice or trucks."""
    sim, frame, radius = session.sim, session.playhead.current, BLAST_RADIUS * reach
    near = np.flatnonzero(frame.movable & (np.linalg.norm(frame.centers - center, axis=1) < radius))
    sample = near[:: len(near) // 50 + 1].tolist()
    masses = [sim.get(sim.owner_at(slot), "mass") for slot in sample]
    session.act(Event(explode=triple(center), radius=radius, strength=speed * float(np.median(masses or [1.0]))))


def break_tank(session: Session, pick: Pick, ray: Ray) -> None:
    """Break the pane of a tank that a ray meets first."""
    hit = session.sim.raycast(ray.origin, ray.direction)
    point, normal = (hit.point, hit.normal) if hit and hit.body == pick.name else (pick.point, -ray.direction)
    with session.changing(f'Break "{pick.name}"'):
        session.act(Event(fracture=pick.name, at=triple(point), normal=triple(normal)))


def break_at(session: Session, pick: Pick | None) -> None:
    """Break a rigid body at a pick. One that is not breakable becomes so, until Reset."""
    if pick is None or not isinstance(body := session.sim.nodes.get(pick.name), Rigid):
        raise SceneError("Only a rigid body or a tank can be broken: click one.")
    with session.changing(f'Break "{pick.name}"'):
        if not isinstance(body, Fracture):
            session.act(Event(set=f"{pick.name}.type", to="fracture"))
        if session.sim.get(pick.name, "generations") == 0:  # It may have been set aside.
            session.act(Event(set=f"{pick.name}.generations", to=1))
        normal = (0.0, 1.0, 0.0) if pick.normal is None else triple(pick.normal)
        session.act(Event(fracture=pick.name, at=triple(pick.point), normal=normal))
        if not session.sim.get(pick.name, "broken"):
            raise SceneError(f'"{pick.name}" is too small to break, or the scene has all the pieces that it may.')

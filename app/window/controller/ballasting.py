"""Float upright: moves a body's centre of mass to where it floats stably, the way up that it was made."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Final, TypeGuard

import numpy as np

from app.window.common.geometry import pose_from_spec, triple
from app.window.common.nodes import pose_of
from app.window.common.values import short
from app.window.controller.editor import Editor
from app.window.document.joint_graph import JointGraph
from app.window.document.session import Session
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.geometry.hydrostatics import Stability, stability_of
from physics.geometry.mass import geometries_of, mass_properties, pieces_of
from physics.model.bodies import Rigid
from physics.model.events import Event
from physics.model.keys import Vector
from physics.model.water import Water
from physics.simulation import Simulation

FRESH_WATER: Final = 1000.0
# As shares of the body's height: how far under the highest stable point the centre goes, and the least room for it.
MARGIN: Final = 0.05
LEAST_ROOM: Final = 0.01
SAFE_HEEL: Final = 60  # Degrees. A body that comes back from this is stable enough as it is.
LEVEL: Final = math.tan(math.radians(0.5))


@dataclass(frozen=True)
class Ballast:
    """A centre of mass with which a body floats upright."""

    center: Vector
    shift: Vector  # From where it was. All zeros, if it may stay.
    metacentric_height: float
    heel: int  # It comes back from this many degrees, on any side.


def can_be_ballasted(spec: object) -> TypeGuard[Rigid]:
    """Return whether a node is a rigid body, and no piece of one."""
    return isinstance(spec, Rigid) and not getattr(spec, "piece", None)


def ballast_for(body: Rigid, liquid_density: float) -> Ballast:
    """Work out a body's ballast, or raise SceneError to say why none would do. This may take a second."""
    geometries = geometries_of(body.shapes, False, body.name)
    weight = mass_properties(body, geometries)
    if body.immovable or body.gravity_scale <= 0:
        reason = "it is Immovable" if body.immovable else "its Gravity scale gives it no weight"
        raise SceneError(f'"{body.name}" cannot float, because {reason}.')
    stability = stability_of(pieces_of(body.shapes, geometries), body.gravity_scale * weight.mass / liquid_density)
    if stability is None:
        raise SceneError(
            f'"{body.name}" does not float: its density is {short(weight.mass / weight.volume)} kg/m³, and the '
            f"liquid's is {short(liquid_density)}. Lower its Density first."
        )
    center = _center_for(stability, weight.center)
    heel = max(heel for heel, highest in stability.highest.items() if center[1] < highest)
    return Ballast(triple(center), triple(center - weight.center), stability.metacenter - center[1], heel)


def _center_for(stability: Stability, now: Floats) -> Floats:
    """Return a point over the centre of buoyancy, low enough for the widest heel that a point in the body allows."""
    height, (x, y, z) = stability.top - stability.keel, stability.buoyancy
    safe = stability.highest[min(SAFE_HEEL, max(stability.highest))] - LEAST_ROOM * height
    if now[1] < safe and math.hypot(now[0] - x, now[2] - z) < LEVEL * (stability.metacenter - now[1]):
        return now
    rooms = [room for highest in stability.highest.values() if (room := highest - stability.keel) > LEAST_ROOM * height]
    room = min(rooms, default=stability.metacenter - stability.keel)
    y = min(now[1], stability.keel + room - min(MARGIN * height, room / 2))
    return np.asarray(np.round([x, y, z], 5 - math.floor(math.log10(height))) + 0.0)


def float_upright(editor: Editor, name: str) -> None:
    """Ballast a body for the liquid nearest to it, or else for fresh water, and say what was done."""
    session = editor.session
    if not can_be_ballasted(body := session.sim.nodes.get(name)):
        editor.notices.post("Only a whole rigid body can be ballasted.", "error")
        return
    density = _liquid_density(session.sim, name)
    editor.jobs.add(f'Ballasting "{name}"', partial(ballast_for, body, density), partial(_land, editor, session, name))


def _liquid_density(sim: Simulation, name: str) -> float:
    def distance(water: Water) -> float:
        pose = pose_from_spec(water)
        offset = (sim.get(name, "position") - pose.position) @ pose.turn + (0, water.size[1] / 2, 0)
        return float(np.linalg.norm(np.maximum(abs(offset) - np.divide(water.size, 2), 0)))

    waters = [node for node in sim.nodes.values() if isinstance(node, Water) and node.enabled]
    return min(waters, key=distance).density if waters else FRESH_WATER


def _land(editor: Editor, opened: Session, name: str, ballast: Ballast) -> None:
    if opened is not editor.session or not can_be_ballasted(opened.sim.nodes.get(name)):
        return
    label = f'Float "{name}" upright'

    def work(session: Session) -> bool:
        turn = pose_of(session.sim, name).turn
        capsized = turn[1, 1] < math.cos(math.radians(max(min(ballast.heel, SAFE_HEEL), 1)))
        turns = capsized and session.sim.get(name, "submerged") > 0 and not JointGraph(session.sim).joints_on(name)
        with session.changing(label):
            if any(ballast.shift):
                session.set(name, ("center_of_mass",), ballast.center)
            if turns:
                heading = math.degrees(math.atan2(turn[0, 2] - turn[2, 0], turn[0, 0] + turn[2, 2]))
                session.act(Event(set=f"{name}.rotation", to=(0.0, heading, 0.0)))
        return bool(turns)

    def tell(turned: bool) -> None:
        editor.notices.post(_account(name, ballast, turned), "done", "ballast")

    with editor.reporting("ballast"):
        editor.edit_queue.submit(label, editor.edit_queue.is_long([name]), work, tell)


def _account(name: str, ballast: Ballast, turned: bool) -> str:
    x, y, z = ballast.shift
    moves = {"down": -y, "sideways": math.hypot(x, z)}
    moved = " and ".join(f"{_length(far)} {way}" for way, far in moves.items() if far > 0.005 * max(moves.values()))
    done = f'Moved the centre of mass of "{name}" {moved}.' if moved else f'"{name}" needs no ballast.'
    heel = "any heel" if ballast.heel >= 170 else f"a heel of {ballast.heel}°" if ballast.heel else "a slight heel only"
    result = f"Its metacentric height is {_length(ballast.metacentric_height)}, and it comes back from {heel}."
    return f"{done} {result}{' It has been turned upright.' * turned}"


def _length(metres: float) -> str:
    unit, size = ("m", 1) if metres >= 1 else ("cm", 0.01) if metres >= 0.01 else ("mm", 0.001)
    return f"{short(metres / size, 2)} {unit}"

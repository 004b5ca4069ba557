"""A view that chases a body: it starts behind it, turns as it turns, and stays level."""

import math
from typing import Final

import numpy as np
from msgspec.structs import replace

from app.video.cameras import CameraRig, orbited_view, view_of
from app.window.common.geometry import UP, triple
from app.window.common.nodes import pose_of
from app.window.document.playhead import Playhead
from app.window.types.table import editor_type_of
from physics.geometry.arrays import Floats
from physics.geometry.rotations import conjugate, product
from physics.model.fields import ThrusterField
from physics.model.joints import WheelJoint
from physics.model.settings import Camera
from physics.simulation import Simulation

TURN_RATE: Final = 3.0  # How quickly the view takes up a turn (1/s).
FASTEST_TURN: Final = 3.0  # rad/s. What spins faster than this would make one dizzy, so the view lets it slip.
PITCH: Final = math.radians(20)
LENGTHS_BEHIND: Final = 7.0  # In the body's longest half extents.


class Chase:
    """Carries any view along with a body, so the user can still orbit and zoom it."""

    def __init__(self, sim: Simulation, name: str) -> None:
        self.name, self.slot = name, sim.slot_of(name)
        self.serial = sim.serial_at(self.slot)  # By which it is known after a rename.
        self._rig = CameraRig()
        self._last: tuple[float, Floats] | None = None  # The time, and the body's orientation.
        self._owed = 0.0  # How far the body has turned ahead of the view.

    def from_behind(self, sim: Simulation, view: Camera) -> Camera:
        """Return the view to start with."""
        spec, center = sim.spec_of(self.name), sim.center_of(self.name)
        reach = max(LENGTHS_BEHIND * float(editor_type_of(spec).half_extents(spec).max()), 0.5)
        ahead = _level(_forward_of(sim, self.name), _level(np.subtract(view.target, view.position), np.eye(3)[0]))
        position = center + reach * (math.sin(PITCH) * UP - math.cos(PITCH) * ahead)
        return Camera(position=triple(position), target=triple(center), fov=view.fov)

    def view(self, view: Camera, playhead: Playhead, time: float) -> Camera:
        """Return a view as it is carried to the time of the picture."""
        before, now, blend = playhead.previous, playhead.current, playhead.clock.blend
        turn = now.orientations[self.slot].astype(float)
        if self.slot < len(before.orientations):
            earlier = before.orientations[self.slot]
            turn = turn * blend + earlier * math.copysign(1 - blend, earlier @ turn)
        last_time, last_turn = self._last or (time, turn)
        self._last, passed = (time, turn), time - last_time
        # The twist about the upright. A heading would flip whenever the body rolled over or stood on end.
        _, y, _, w = product(turn, conjugate(last_turn)).tolist()
        twist = 2 * math.atan2(y * math.copysign(1, w), abs(w))
        if playhead.playing and passed > 0:
            self._owed += min(max(twist, -FASTEST_TURN * passed), FASTEST_TURN * passed)
            taken = self._owed * -math.expm1(-TURN_RATE * passed)
            self._owed -= taken
        else:
            taken = twist if abs(twist) > 1e-9 else 0.0
        camera = replace(orbited_view(view_of(view), math.degrees(taken)), follow=self.name)
        carried = self._rig.view(camera, before, now, blend)
        # Rounding must not look like a move, or a paused picture would be drawn for ever.
        return view if np.allclose(carried.position, view.position, rtol=0, atol=1e-9) else carried


def _forward_of(sim: Simulation, name: str) -> Floats:
    """Return which way a body is bound: as it moves, or else as its thrusters push or its wheels roll."""
    pose, velocity = pose_of(sim, name), np.asarray(sim.get(name, "velocity"))
    if math.hypot(*velocity[::2]) > 1:
        return velocity
    driven = {event.set: event.to for event in reversed(sim.schedule.keyed) if isinstance(event.to, int | float)}
    for node in sim.nodes.values():
        if isinstance(node, ThrusterField) and node.on == name:
            return np.asarray(pose.turn @ node.direction)
        if isinstance(node, WheelJoint) and node.b == name:
            speed = driven.get(f"{node.name}.motor_speed") or node.motor_speed or 1.0
            return np.asarray(speed * np.cross(sim.get(node.name, "axis"), UP))
    return np.zeros(3)


def _level(direction: Floats, otherwise: Floats) -> Floats:
    level = direction * (1, 0, 1)
    return level / length if (length := float(np.linalg.norm(level))) > 0.2 * np.linalg.norm(direction) else otherwise

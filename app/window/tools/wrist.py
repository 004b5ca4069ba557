"""A steady hand for a body that is dragged while the scene plays: it turns it, holds it so, and does not slop it."""

import math
from typing import Final

import numpy as np

from app.window.common.geometry import UP, triple
from physics.geometry.arrays import Floats
from physics.geometry.rotations import conjugate, matrix_of, product, quaternion_about, rotate, turn_between
from physics.liquid.vessels import vessel_of
from physics.model.events import Event
from physics.model.liquid import Liquid
from physics.model.water import Water
from physics.simulation import Simulation

# The spin that it aims for, per radian still to turn (1/s), and the most (rad/s). Faster would slop liquid out.
GAIN: Final = 12.0
FASTEST: Final = 2.5
# How fast it learns the torque of a load, such as the liquid in a cup (1/s); and the most, as a spin (rad/s).
LEARNING: Final = 4.0
STRONGEST: Final = 8.0
# A full vessel closes on the pointer at this rate (1/s), with at most this share of gravity's acceleration.
CLOSING: Final = 2.5
GENTLE: Final = 0.25
BRISK: Final = 1.0  # m/s: the most of its speed that it keeps when it comes to be full, or it would overshoot.
UPSIDE_DOWN: Final = -0.5  # A vessel whose opening has less Y than this is left so, as a diving bell is.


def upright_of(sim: Simulation, name: str) -> Floats | None:
    """Return the orientation in which to carry an open vessel. It is None for others, and where there is no liquid."""
    if (vessel := sim.ask(vessel_of, name)) is None or vessel.opening is None:
        return None
    if not any(node.enabled for node in sim.listing.of_type(Water | Liquid)):
        return None
    orientation = sim.get(name, "orientation")
    opening = rotate(orientation, vessel.opening)
    return np.asarray(orientation if opening[1] < UPSIDE_DOWN else product(turn_between(opening, UP), orientation))


class Wrist:
    """A servo that brings a rigid body to an orientation by a torque in each step, so that it still meets things."""

    def __init__(self, name: str, orientation: Floats) -> None:
        self._name, self.orientation = name, orientation
        self._load = np.zeros(3)

    def turn(self, axis: Floats, angle: float) -> None:
        """Turn the orientation that it aims for, by radians."""
        self.orientation = product(quaternion_about(axis, angle), self.orientation)

    def torque(self, sim: Simulation) -> Event:
        """Return the edit for the coming step."""
        name, step = self._name, sim.settings.timestep
        orientation = sim.get(name, "orientation")
        left = product(self.orientation, conjugate(orientation))
        half = math.atan2(math.hypot(*left[:3]), abs(left[3]))
        wanted = left[:3] * math.copysign(2 / np.sinc(half / math.pi), left[3]) * min(GAIN, 0.25 / step)
        lack = _at_most(wanted, FASTEST) - sim.get(name, "angular_velocity")
        self._load = _at_most(self._load + lack * min(LEARNING * step, 0.1), STRONGEST)
        inertia, turn = np.array(sim.get(name, "inertia")), matrix_of(orientation)
        inertia = np.diag(inertia) if inertia.ndim == 1 else inertia
        return Event(torque=triple(turn @ inertia @ turn.T @ (lack + self._load) / step), on=name)


class Glide:
    """A point that follows another with no jolt, as a pointer's jumps would throw the liquid out of a cup."""

    def __init__(self, point: Floats, velocity: Floats) -> None:
        self.point, self._velocity = point, _at_most(velocity, BRISK)

    def advance(self, goal: Floats, sim: Simulation) -> None:
        """Go towards a goal for one step."""
        step, most = sim.settings.timestep, GENTLE * max(math.hypot(*sim.settings.gravity), 1.0)
        way = goal - self.point
        wanted = _at_most(way * min(CLOSING, 0.25 / step), math.sqrt(most * math.hypot(*way)))  # It can stop in time.
        self._velocity = self._velocity + _at_most(
            (wanted - self._velocity) * min(4 * CLOSING * step, 1.0), most * step
        )
        self.point = self.point + self._velocity * step


def _at_most(vector: Floats, length: float) -> Floats:
    return vector * min(length / max(math.hypot(*vector), 1e-12), 1.0)

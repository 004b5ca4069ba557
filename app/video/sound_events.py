"""Finds the events of a step that make a sound: bodies that strike, rub, splash or break, and liquid that runs."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.random import Generator

from app.video.audio import TIMBRES, Resonator, Samples, gurgle, knock, rubbing, shattering, splash
from app.video.blast_sound import BLAST_SPEED, boom
from app.video.contact_sounds import rubbings_of
from app.video.interpolation import impact_fractions
from app.video.liquid_sounds import stirring_of
from app.video.pace import Pace
from physics.frame import ContactPoints, Frame
from physics.geometry.arrays import Floats
from physics.joints.view import JointView
from physics.liquid.view import LiquidView
from physics.model.bodies import Material, Rigid
from physics.model.fracture import Fracture, wholes_of
from physics.model.nodes import Node
from physics.model.water import Water
from physics.simulation import Simulation
from physics.soft.view import SoftView
from physics.water.readouts import buoyancies

# Slower meetings make no knock, so that resting and rolling bodies make none (m/s).
QUIETEST_KNOCK: Final = 0.15
QUIETEST_SPLASH: Final = 0.5
# Of each kind in a step, only so many of the strongest are heard. They mask the rest.
MOST_AT_ONCE: Final = 5
SIZE_SPREAD: Final = 0.4
GOLDEN: Final = 0.6180339887
# The share of a body's energy, were it as dense as the liquid, that goes into its splash.
SPLASH_SHARE: Final = 0.3
LASTING_TIME: Final = 1 / 60  # s. A sound that goes on is as loud as a blow with the energy that it loses in this time.
LONGEST_GRAIN: Final = 20.0  # s. Slow motion can stretch a step over days, whose samples would fill the memory.
# A break is as loud as the body's fall at this speed (m/s), and a snap as its force acting over this stretch (m).
BREAK_SPEED: Final = 5.0
SNAP_STRETCH: Final = 0.02
TEARING_FORCE: Final = 20.0  # N, where there is no break force to go by.


@dataclass(frozen=True, eq=False)
class Sound:
    """One sound event: when and where it happens, its energy, and a function that synthesises it."""

    time: float
    place: Floats
    energy: float  # J
    samples: Callable[[Generator], Samples]


class SoundDetector:
    """Finds sounds by comparing a simulation before and after each step."""

    def __init__(self, sim: Simulation, pace: Pace) -> None:
        """`pace` is that of the video. A sound that goes on must last until the next step's."""
        self._sim, self._pace = sim, pace
        self._wet = sim.ask(buoyancies).slots
        self._motions = np.zeros((0, 6))
        self._bursts = tuple(burst for burst in sim.frame().bursts if burst.time < sim.time)

    def before_step(self) -> None:
        self._motions = self._motions_now()

    def _motions_now(self) -> Floats:
        """Return each slot's velocity and spin. A last row of zeros stands for those that do not move."""
        slots, table = self._sim.moving_solids()
        motions = np.zeros((slots.max(initial=-1) + 2, 6))
        motions[slots] = table[:, 7:]
        return motions

    def after_step(self, previous: Frame, current: Frame) -> list[Sound]:
        """Return the sounds of the step between two frames."""
        contacts = self._sim.contact_points()
        return [
            *self._knocks(contacts, previous, current),
            *self._rubbings(contacts, previous, current),
            *self._splashes(previous, current),
            *self._gurgles(previous, current),
            *self._breaks(previous, current),
            *self._snaps(previous, current),
            *self._blasts(current),
        ]

    def _lasting(self, previous: Frame, current: Frame) -> float:
        """Return how long a step takes in the video."""
        return min(self._pace.video_time(current.time) - self._pace.video_time(previous.time), LONGEST_GRAIN)

    def _knocks(self, contacts: ContactPoints, previous: Frame, current: Frame) -> Iterator[Sound]:
        """Yield a knock for each pair that presses now, and was closing as the step began.

        Its energy is ½ × impulse × that speed.
        """
        span = current.time - previous.time
        slots = contacts.slots
        motions = self._motions[np.minimum(slots, len(self._motions) - 1)]
        arms = contacts.points[:, None] - current.centers[slots]
        velocities = motions[..., :3] + np.cross(motions[..., 3:], arms)
        # The point has moved with `a` since then, which would make a wheel that rolls as `b` seem to close.
        known = np.minimum(slots, len(previous.centers) - 1)
        moved = current.centers[slots] - previous.centers[known]
        velocities[:, 1] += np.cross(motions[:, 1, 3:], moved[:, 1] - moved[:, 0])
        speeds = ((velocities[:, 1] - velocities[:, 0]) * contacts.normals).sum(axis=1)
        if not len(struck := np.flatnonzero(speeds > QUIETEST_KNOCK)):
            return
        _, firsts, pairs = np.unique(slots[struck], axis=0, return_index=True, return_inverse=True)
        energies = np.bincount(pairs.ravel(), contacts.forces[struck] * span * speeds[struck] / 2)
        shares = impact_fractions(previous, current)
        for pair in np.argsort(-energies)[:MOST_AT_ONCE].tolist():
            row = struck[firsts[pair]]
            ends = known[row]
            jolted = ends[np.linalg.norm(current.velocities[ends] - previous.velocities[ends], axis=1).argmax()]
            samples = functools.partial(knock, self._resonators(slots[row].tolist()), float(speeds[row]))
            yield Sound(previous.time + span * shares[jolted], contacts.points[row], energies[pair], samples)

    def _rubbings(self, contacts: ContactPoints, previous: Frame, current: Frame) -> Iterator[Sound]:
        """Yield a step's worth of sound for each pair that rolls or slides."""
        motions, lasting = self._motions_now(), self._lasting(previous, current)
        ends = motions[np.minimum(contacts.slots, len(motions) - 1)]
        for each in rubbings_of(contacts, ends, current, current.time - previous.time):
            samples = functools.partial(rubbing, self._resonators(each.slots), lasting, each.speed, each.rolls)
            yield Sound(previous.time, each.place, each.power * LASTING_TIME, samples)

    def _resonators(self, slots: list[int]) -> list[Resonator]:
        """Return what rings when some bodies meet.

        Scenery has no size of its own, and thuds deeper than what hits it.
        """
        specs = [self._sim.spec_at(slot) for slot in slots]
        resonators = [self._resonator(spec) for spec in specs if isinstance(spec, Rigid)]
        size = 2 * max((resonator.size for resonator in resonators), default=1.0)
        scenery = [_scenery_material(spec) for spec in specs if not isinstance(spec, Rigid)]
        return resonators + [Resonator(material, size, 0.4) for material in scenery]

    def _resonator(self, body: Rigid) -> Resonator:
        # No two are quite alike, or a falling wall of bricks would hum one note.
        oddity = 1 + SIZE_SPREAD * (self._sim.slot_of(body.name) * GOLDEN % 1 - 0.5)
        size = oddity * self._sim.get(body.name, "volume") ** (1 / 3)
        return Resonator(body.material or self._likely_material(body), size)

    def _likely_material(self, body: Rigid) -> Material:
        """Guess a material from a body's density and bounce."""
        density = self._sim.get(body.name, "density")
        if body.name in self._sim.parts or (body.restitution >= 0.6 and density < 1800):
            return "rubber"
        return "steel" if density >= 4000 else "concrete" if density >= 1800 else "wood"

    def _splashes(self, previous: Frame, current: Frame) -> Iterator[Sound]:
        """Yield a splash for each body that a liquid lifts now, and did not before."""
        lifted = self._sim.ask(buoyancies)
        new, self._wet = np.flatnonzero(~np.isin(lifted.slots, self._wet)), lifted.slots
        speeds = np.linalg.norm(self._motions[np.minimum(lifted.slots[new], len(self._motions) - 1), :3], axis=1)
        for index in np.argsort(-speeds)[:MOST_AT_ONCE].tolist():
            slot, place, speed = int(lifted.slots[new[index]]), lifted.centers[new[index]], float(speeds[index])
            if speed > QUIETEST_SPLASH and isinstance(body := current.nodes.get(slot), Rigid):
                volume, liquid = self._sim.get(body.name, "volume"), self._liquid_at(place, current)
                energy = SPLASH_SHARE * liquid.density * volume * speed**2 / 2
                samples = functools.partial(splash, volume ** (1 / 3), speed, liquid.viscosity)
                yield Sound((previous.time + current.time) / 2, place, energy, samples)

    def _liquid_at(self, place: Floats, frame: Frame) -> Water:
        waters = {slot: node for slot, node in frame.nodes.items() if isinstance(node, Water)}

        def outside(slot: int) -> float:
            return float((abs(place - frame.centers[slot]) - np.multiply(waters[slot].size, 0.5)).max())

        return waters[min(waters, key=outside)]

    def _gurgles(self, previous: Frame, current: Frame) -> Iterator[Sound]:
        """Yield a step's worth of sound for each liquid that pours, splashes or sloshes."""
        span, earlier = current.time - previous.time, previous.view(LiquidView).drops
        for slot, now in current.view(LiquidView).drops.items():
            if slot not in earlier or previous.generations[slot] != current.generations[slot]:
                continue
            if stirring := stirring_of(earlier[slot], now, current, span, np.array(self._sim.settings.gravity)):
                density, viscosity = (self._sim.get(current.nodes[slot].name, key) for key in ("density", "viscosity"))
                samples = functools.partial(
                    gurgle, self._lasting(previous, current), stirring.speed, now.spacing, viscosity
                )
                yield Sound(previous.time, stirring.place, density * stirring.energy * LASTING_TIME / span, samples)

    def _breaks(self, previous: Frame, current: Frame) -> Iterator[Sound]:
        """Yield a shattering for each body that pieces have just replaced."""
        if current.nodes is previous.nodes:
            return
        old = {node.name for node in previous.nodes.values()}
        broken: defaultdict[str, dict[int, Fracture]] = defaultdict(dict)
        for slot, node in current.nodes.items():
            if isinstance(node, Fracture) and node.name not in old and (wholes := wholes_of(node.name)):
                broken[wholes[0]][slot] = node
        for pieces in [pieces for whole, pieces in broken.items() if whole in old][:MOST_AT_ONCE]:
            mass, volume = (
                sum(self._sim.get(piece.name, key) for piece in pieces.values()) for key in ("mass", "volume")
            )
            whole = Resonator(self._resonator(next(iter(pieces.values()))).material, volume ** (1 / 3))
            place = current.centers[list(pieces)].mean(axis=0)
            samples = functools.partial(shattering, whole, len(pieces))
            yield Sound((previous.time + current.time) / 2, place, mass * BREAK_SPEED**2 / 2, samples)

    def _blasts(self, current: Frame) -> Iterator[Sound]:
        """Yield a boom for each blast that has not been heard."""
        heard, self._bursts = self._bursts, current.bursts
        for burst in current.bursts:
            if burst.whole is None and burst not in heard:
                yield Sound(
                    burst.time, burst.center, burst.strength * BLAST_SPEED, functools.partial(boom, burst.radius)
                )

    def _snaps(self, previous: Frame, current: Frame) -> Iterator[Sound]:
        """Yield a snap for each joint or pin that broke, and each rope or cloth that tore."""
        ties, time = previous.view(JointView), (previous.time + current.time) / 2
        gone = np.flatnonzero(~np.isin(ties.slots, current.view(JointView).slots))
        forces = dict(zip(ties.slots[gone].tolist(), ties.forces[gone], strict=True))
        forces |= {
            slot: pin.force
            for slot, pin in previous.view(SoftView).pins.items()
            if slot not in current.view(SoftView).pins
        }
        for slot, force in itertools.islice(forces.items(), MOST_AT_ONCE):
            if (joint := current.nodes.get(slot)) and getattr(joint, "a", None) and self._sim.get(joint.name, "broken"):
                load = self._sim.get(joint.name, "break_force") or float(np.linalg.norm(force))
                yield Sound(time, self._sim.get(joint.name, "anchor"), load * SNAP_STRETCH, _snap)
        for slot, shape in current.view(SoftView).shapes.items():
            before = previous.view(SoftView).shapes.get(slot, shape)
            parted = len(shape.particles) > len(before.particles) or len(shape.elements) < len(before.elements)
            if parted and self._sim.get((soft := current.nodes[slot]).name, "broken"):
                load = getattr(soft, "break_force", None) or TEARING_FORCE
                yield Sound(time, current.centers[slot], load * SNAP_STRETCH, _snap)


def _scenery_material(spec: Node) -> Material:
    """Return what a body that is not rigid sounds like. A tank is glass, and what is unknown is concrete."""
    if isinstance(spec, Water):
        return "glass"
    material = getattr(spec, "material", None)  # Another type may mean something else by this key.
    return material if material in TIMBRES else "concrete"


def _snap(rng: Generator) -> Samples:
    return shattering(Resonator("wood", 0.1), 1, rng)

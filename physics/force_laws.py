"""Forces that a script works out from the state, applied so that they neither add energy nor lose it.

A force F₀ that is held over a step of length h moves a body by v·h + θ·h²·F₀/m. An impulse (1 − θ)·h·(F₁ − F₀) after
the step, with F₁ the force at its end, makes the whole a symplectic map. For θ = ½ that is velocity Verlet. Contacts
and read-outs see the true force, and a body at rest gets no impulse.
"""

from collections.abc import Callable, Iterable
from numbers import Real
from typing import Final

import numpy as np

from physics.errors import SceneError
from physics.forces.held import held_shares
from physics.geometry.arrays import Floats
from physics.journal import Journal
from physics.model.bodies import Rigid
from physics.model.events import Event
from physics.model.keys import ZERO, Vector
from physics.model.liquid import Liquid

# A force that depends on velocity changes with the impulse. Repeating that tends to the trapezoidal rule.
MOST_ROUNDS: Final = 4
SETTLED: Final = 1e-6  # A round ends the repeats if it changes each load by less than this share.

Laws = Iterable[Callable[[], object]]
Loads = dict[str, Floats]  # By name: the force, and then the torque about the centre of mass.
_NO_LOAD: Final[Floats] = np.zeros(6)


def pushes_of(journal: Journal, laws: Laws) -> list[Event]:
    """Return the pushes that some laws ask for now, without making them."""
    journal.gathered = pushes = list[Event]()
    try:
        for law in laws:
            if _is_vector(law()):
                raise SceneError("a force law returned a vector, which pushes nothing; give it to a body's add_force")
    finally:
        journal.gathered = None
    return pushes


def _is_vector(value: object) -> bool:
    return isinstance(value, tuple | list | np.ndarray) and len(value) == 3 and isinstance(value[0], Real)


def loads_of(journal: Journal, pushes: Iterable[Event]) -> Loads:
    """Add pushes up, body by body."""
    loads: Loads = {}
    for push in pushes:
        load = np.array([*(push.force or ZERO), *(push.torque or ZERO)])
        name = push.on or ""
        if push.at is not None:
            load[3:] = np.cross(push.at - journal.simulation.center_of(name), load[:3])
        loads[name] = loads.get(name, _NO_LOAD) + load
    return loads


def hold_forces(journal: Journal, laws: Laws) -> Loads:
    """Apply the laws' forces over the coming step, and return them for `correct_velocities`."""
    pushes = pushes_of(journal, laws)
    for push in pushes:
        journal.act(push)
    return loads_of(journal, pushes)


def correct_velocities(journal: Journal, laws: Laws, held: Loads) -> None:
    """Give each body the impulse for the change in its force over the step that has just been taken."""
    sim, shares = journal.simulation, dict[str, Floats]()
    for repeat in range(MOST_ROUNDS):
        loads = loads_of(journal, pushes_of(journal, laws))
        changes = {name: loads.get(name, _NO_LOAD) - held.get(name, _NO_LOAD) for name in held | loads if name in sim}
        least = {name: SETTLED * abs(loads.get(name, change)).max() * bool(repeat) for name, change in changes.items()}
        if not (names := [name for name, change in changes.items() if abs(change).max() > least[name]]):
            return
        if new := [name for name in names if name not in shares]:
            slots = [sim.slot_of((*sim.bones_of(name), name)[0]) for name in new]
            shares |= zip(new, np.repeat(1 - sim.ask(held_shares, slots), 3, axis=1), strict=True)
        for name in names:
            for event in _impulses(journal, name, changes[name] * shares[name] * sim.settings.timestep):
                journal.act(event)
        held = loads


def _impulses(journal: Journal, name: str, amounts: Floats) -> list[Event]:
    """Return the events that give a body an impulse and an angular impulse."""
    sim, linear, angular = journal.simulation, amounts[:3], amounts[3:]
    spec = sim.spec_of(name)
    if isinstance(spec, Liquid):  # Its force is an impulse before the step, so θ is 1.
        return []
    if not (isinstance(spec, Rigid) and angular.any()):
        return [Event(on=name, impulse=_vector(linear))]
    # No event turns a body alone, so it gets a couple: an impulse on an arm 1 m long, and the rest at its centre.
    arm = np.cross(angular / abs(angular).max(), np.eye(3)[abs(angular).argmin()])
    arm /= np.linalg.norm(arm)
    across = np.cross(angular, arm)
    return [
        Event(on=name, impulse=_vector(across), at=_vector(sim.center_of(name) + arm)),
        Event(on=name, impulse=_vector(linear - across)),
    ]


def _vector(values: Floats) -> Vector:
    x, y, z = values.tolist()
    return x, y, z

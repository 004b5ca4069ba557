"""The impulse that throws a body at a wanted velocity."""

import numpy as np

from physics.fluids.readouts import velocity_gains
from physics.geometry.arrays import Floats
from physics.model.bodies import Rigid
from physics.model.ragdolls import Ragdoll
from physics.simulation import Simulation


def impulse_for(sim: Simulation, name: str, velocity: Floats) -> Floats:
    """Return the impulse that gives a body or a figure a velocity, along with the fluid that it must carry."""
    mass, change = sim.get(name, "mass"), velocity - sim.get(name, "velocity")
    if not isinstance(sim.spec_of(name), Rigid | Ragdoll):
        return np.asarray(mass * change)
    bodies = sim.bones_of(name) or (name,)
    slots, shares = [sim.slot_of(body) for body in bodies], np.array([sim.get(body, "mass") for body in bodies]) / mass
    gains = np.column_stack([shares @ sim.ask(velocity_gains, slots, np.outer(shares, axis)) for axis in np.eye(3)])
    # A locked axis gains nothing, so the matrix may have no inverse.
    return np.asarray(mass * change + np.linalg.pinv(gains) @ (change - gains @ (mass * change)))

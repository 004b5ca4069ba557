"""A planet under an inverse-square law keeps its energy, orbit after orbit."""

import numpy as np

import ballast

STRENGTH = 20.0  # N·m²

world = ballast.World()
world.settings.gravity = (0, 0, 0)
planet = world.add(
    ballast.Rigid(name="planet", shapes=[ballast.Sphere(radius=0.1)], mass=1, position=(3, 0, 0), velocity=(0, 0, 2))
)


@world.add_force_law
def attract(world: ballast.World) -> None:
    planet.add_force(-STRENGTH * planet.position / np.linalg.norm(planet.position) ** 3)


run = ballast.trace(world, 30, "planet.position", "planet.kinetic_energy")
distances = np.linalg.norm(run["planet.position"], axis=1)
energies = run["planet.kinetic_energy"] - STRENGTH / distances
print(f"It swings between {distances.min():.3f} and {distances.max():.3f} m.")
print(f"Its energy stays within {np.ptp(energies) / abs(energies[0]):.2%} of {energies[0]:.3f} J.")

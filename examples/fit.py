"""Finds the drag and the launch speed of a ball from a noisy measurement of its height."""

import numpy as np

import ballast

# In place of a measurement: a ball with a drag of 0.8 /s, thrown up at 6 m/s, and read to 2 mm.
times = np.linspace(0, 1, 31)
terminal = 9.81 / 0.8
heights = (6 + terminal) / 0.8 * (1 - np.exp(-0.8 * times)) - terminal * times
heights += np.random.default_rng(1).normal(0, 0.002, len(times))

world = ballast.World()
world.add(ballast.Rigid(name="ball", shapes=[ballast.Sphere(radius=0.05)]))

best = ballast.fit(
    world, {"ball.drag": (0, 3), "ball.velocity.y": (0, 20)}, {"time": times, "y": heights}, plot="fit.png"
)
for key, value in best.values.items():
    print(f"{key} = {value:.3f} ± {best.errors[key]:.3f}")

"""How fast a ball falls after ten seconds, by its drag and by each game engine's rule."""

import numpy as np

import ballast

world = ballast.World()
world.add(ballast.Rigid(name="ball", shapes=[ballast.Sphere()]))

runs = ballast.sweep(
    world,
    10,
    "ball.speed",
    vary={"ball.drag": np.linspace(0.1, 0.9, 5), "world.drag_model": ["exponential", "unity", "bullet"]},
    plot="speeds.png",
)
for drag, model, speed in zip(runs["ball.drag"], runs["world.drag_model"], runs["ball.speed"], strict=True):
    print(f"drag {drag:.1f}, {model:11} {speed:6.2f} m/s")

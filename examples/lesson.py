"""Films a lesson: a block on a spring, with its forces, a chart and captions. A size such as 640x360 may follow."""

import sys

import ballast

world = ballast.World(ballast.Scene(charts=[{"watch": ["block.position.x", "block.kinetic_energy"]}]))
world.add(ballast.Dummy(name="floor", shapes=[ballast.Plane()]))
block = world.add(
    ballast.Rigid(
        name="block",
        shapes=[ballast.Box(size=(0.6, 0.3, 0.4))],
        mass=2,
        position=(1, 0.15, 0),
        friction=0,
        color="tomato",
        show=["forces"],
    )
)
world.add_force_law(lambda world: block.add_force((-18 * block.position[0], 0, 0)))
world.camera = ballast.Camera(position=(0.6, 1.2, 4), target=(0.6, 0.5, 0))
world.apply(ballast.Event(caption="A force of −k·x, and no friction", over=3))


def teach(world: ballast.World) -> None:
    if world.time >= 3 and block.friction == 0:
        block.friction = 0.1
        world.apply(ballast.Event(caption="Friction takes the energy away", over=3))


video = ballast.record(world, "lesson.mp4", seconds=6, size=sys.argv[1] if sys.argv[1:] else "1280x720", on_step=teach)
print(f"{video.path} has {video.frames} frames.")

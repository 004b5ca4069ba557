"""Steps a world with a small experiment for each type of body, and writes what it measured as JSON.

It runs on the stand-in: `python -m platforms.yard FILE`. Each reading comes with its closed form.
"""

import hashlib
import json
import math
import platform
import sys
import threading
from pathlib import Path
from typing import Any, Final, NamedTuple

import numpy as np
import psutil

import physics
from physics.jit.thread_pool import THREAD_POOL

G: Final = 9.81
SECONDS: Final = 4
FRICTION: Final = 0.5
BLOCK_SPEED: Final = 4.0
LIFT_SPEED: Final = 0.5
RAIL_SLOPE: Final = 0.1  # Its sine.
BALL_MOMENTUM: Final = 40.0
BRICK_MASS: Final = 2.0
# A step is shared among threads only if some hundreds of bodies are awake.
BRICK_PLACES: Final = [
    (x + y % 2 / 2, y / 2 + 0.25, z + y % 2 / 2 + 20) for y in range(4) for x in range(12) for z in range(12)
]


class Reading(NamedTuple):
    name: str
    value: float
    expected: float
    tolerance: float


def build_world() -> physics.World:
    """Lay the experiments side by side, so that all of them run in steps that threads share."""
    world, ball = physics.World(), (physics.Sphere(radius=0.2),)
    world.settings.freezing = False
    slab, brick = (physics.Box(size=(2, 0.2, 2)),), (physics.Box(size=(0.9, 0.5, 0.9)),)
    rail_end = (20 * math.sqrt(1 - RAIL_SLOPE**2), 5 - 20 * RAIL_SLOPE, -20)
    corners = [(20 + x, 3, z) for x in (-1, 1) for z in (-1, 1)]
    nodes: list[Any] = [
        physics.Dummy(name="floor", shapes=(physics.Plane(),), friction=FRICTION),
        physics.Rigid(name="block", shapes=slab, position=(0, 0.1, 0), velocity=(BLOCK_SPEED, 0, 0), friction=FRICTION),
        physics.Dummy(name="lift", shapes=slab, position=(-10, 1, 0), velocity=(0, LIFT_SPEED, 0)),
        physics.Rigid(name="cargo", position=(-10, 1.6, 0), velocity=(0, LIFT_SPEED, 0)),
        physics.Water(name="pond", size=(6, 2, 6), position=(-20, 2, 0), drag=5),
        physics.Rigid(name="raft", shapes=slab, position=(-20, 2.1, 0), density=300),
        physics.Rope(name="rope", points=((10, 4, 0), (10, 2, 0)), mass=0.01, stiffness=2000),
        physics.Rigid(name="load", shapes=ball, position=(10, 2, 0), mass=10, drag=5),
        physics.PinJoint(a="rope", anchor=(10, 4, 0)),
        physics.PinJoint(a="rope", b="load", anchor=(10, 2, 0)),
        physics.Cloth(name="sheet", position=(20, 3, 0), size=(2, 2), resolution=(9, 9), mass=2, drag=3),
        *(physics.PinJoint(name=f"peg {n}", a="sheet", anchor=at) for n, at in enumerate(corners)),
        physics.Ragdoll(name="figure", position=(30, 0.2, 0), mass=70, limp=True),
        physics.Fracture(name="pane", shapes=slab, position=(40, 5, 0), mass=30, break_impulse=5, gravity_scale=0),
        physics.Rigid(
            name="shot", shapes=ball, position=(40, 4, 0), mass=BALL_MOMENTUM / 8, velocity=(0, 8, 0), gravity_scale=0
        ),
        physics.Path(name="rail", points=((0, 5, -20), rail_end)),
        physics.Rigid(name="bead", shapes=ball, position=(0, 5, -20)),
        physics.PathJoint(a="bead", b="rail"),
        *(
            physics.Rigid(name=f"brick {n}", shapes=brick, position=at, mass=BRICK_MASS)
            for n, at in enumerate(BRICK_PLACES)
        ),
    ]
    for node in nodes:
        world.add(node)
    return world


def force_from_floor(world: physics.World, prefix: str) -> float:
    """Return how hard the floor pushes on the bodies whose names start with the prefix (N)."""
    on_floor = (contact for contact in world.contacts if "floor" in (contact.a, contact.b))
    return sum(contact.force for contact in on_floor if contact.a.startswith(prefix) or contact.b.startswith(prefix))


def measure(world: physics.World) -> list[Reading]:
    pieces, weight = world["pane"].pieces, len(BRICK_PLACES) * BRICK_MASS * G
    momentum = sum(body.mass * body.velocity[1] for body in (world["shot"], *pieces))
    stop, lifted = BLOCK_SPEED**2 / (2 * FRICTION * G), 1.6 + LIFT_SPEED * world.time
    return [
        Reading("rigid: a block's stopping distance", world["block"].position[0], stop, 0.02),
        Reading("rigid: the bricks' weight on the floor", force_from_floor(world, "brick"), weight, 0.005 * weight),
        Reading("dummy: the height of a lift's cargo", world["cargo"].position[1], lifted, 0.005),
        Reading("water: a raft's share under water", world["raft"].submerged, 0.3, 0.01),
        Reading("rope: a bungee's stretch", 2 - world["load"].position[1], 2 * 10 * G / 2000, 0.002),
        Reading("cloth: its weight on its pins", sum(world[f"peg {n}"].force[1] for n in range(4)), 2 * G, 0.2),
        Reading("ragdoll: its weight on the floor", force_from_floor(world, "figure"), 70 * G, 0.02 * 70 * G),
        Reading("fracture: the pieces' mass", sum(piece.mass for piece in pieces), 30, 0.03),
        Reading("fracture: the momentum of the shot and the pieces", momentum, BALL_MOMENTUM, 0.04),
        Reading("path: a bead's speed down a rail", world["bead"].speed, G * RAIL_SLOPE * world.time, 0.02),
    ]


def report() -> dict[str, Any]:
    world, digest = build_world(), hashlib.sha256()
    for _ in range(round(SECONDS / world.settings.timestep)):
        world.step()
        for values in (world.poses(), world["rope"].particles, world["sheet"].particles):
            digest.update(np.asarray(values).tobytes())
    seconds = {thread.id: thread.user_time for thread in psutil.Process().threads()}
    helpers = [thread for thread in threading.enumerate() if thread is not threading.main_thread()]
    return {
        "machine": platform.machine(),
        "readings": [(name, *map(float, numbers)) for name, *numbers in measure(world)],
        "digest": digest.hexdigest(),
        "shared_stages": int(THREAD_POOL.job["number"]["value"]),
        "busy_helpers": sum(seconds.get(thread.native_id, 0) > 0 for thread in helpers),
    }


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(report()), encoding="utf-8")

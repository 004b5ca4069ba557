"""Jolt, through Culverin, which needs Python 3.12. It only steps the speed rigs."""

from typing import Final

import numpy as np

from benchmarks.engines.base import Engine, State, only_shape, refuse_joints
from benchmarks.setups import TIMESTEP, Body, Box, Capsule, Setup, Sphere, volume_of
from physics.host.cores import logical_cores

# The binding cannot turn sleeping off, so every body is woken before Jolt's half second is up. That is not timed.
STEPS_BETWEEN_WAKINGS: Final = 20


class Jolt(Engine):
    title = "Jolt"
    module = distribution = "culverin"

    def __init__(self, setup: Setup, effort: int | None = None) -> None:
        import culverin

        refuse_joints(setup)
        count = len(setup.bodies)
        self._library, self._steps, self._collision_steps = culverin, 0, effort or 1
        self._world = culverin.PhysicsWorld(
            settings={
                "max_bodies": count + 8,
                "num_threads": logical_cores(),
                "max_pairs": 400_000,
                "max_contact_constraints": 200_000,
                "temp_allocator_size": 256 << 20,
            }
        )
        added = [(body, self._add(body)) for body in setup.bodies]
        self._moving = [handle for body, handle in added if not body.fixed]
        self._world.step(0.0)

    def _add(self, body: Body) -> int:
        library, shape = self._library, only_shape(body)
        size: tuple[float, ...]
        match shape:
            case Box(x, y, z):
                kind, size = library.SHAPE_BOX, (x / 2, y / 2, z / 2)
            case Sphere(radius):
                kind, size = library.SHAPE_SPHERE, (radius,)
            case Capsule(radius, height):
                kind, size = library.SHAPE_CAPSULE, (height / 2, radius)
        handle: int = self._world.create_body(
            pos=tuple(map(float, body.position)),
            size=tuple(map(float, size)),
            shape=kind,
            friction=body.friction,
            mass=body.density * volume_of(shape),
            motion=library.MOTION_STATIC if body.fixed else library.MOTION_DYNAMIC,
        )
        return handle

    def keep_awake(self) -> None:
        self._steps += 1
        for handle in self._moving if self._steps % STEPS_BETWEEN_WAKINGS == 0 else ():
            self._world.activate(handle)

    def step(self) -> None:
        for _ in range(self._collision_steps):  # The binding offers no other setting of the solver.
            self._world.step(TIMESTEP / self._collision_steps)

    def state(self) -> State:
        world = self._world
        readers = world.get_position, world.get_rotation, world.get_velocity, world.get_angular_velocity
        return State(np.array([[x for read in readers for x in read(handle)] for handle in self._moving]))

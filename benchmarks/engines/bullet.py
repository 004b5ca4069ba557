"""Bullet, through PyBullet. It has one thread, and only steps the speed rigs."""

import math
from typing import Final

import numpy as np

from benchmarks.engines.base import Engine, State, only_shape, refuse_joints
from benchmarks.setups import TIMESTEP, Body, Box, Capsule, Setup, Sphere, volume_of

SOLVER_ITERATIONS: Final = 10  # Bullet's own default; PyBullet raises it to 50.


class Bullet(Engine):
    title = "Bullet"
    module = distribution = "pybullet"
    has_threads = False

    def __init__(self, setup: Setup, effort: int | None = None) -> None:
        import pybullet

        refuse_joints(setup)
        self._library, self._client = pybullet, pybullet.connect(pybullet.DIRECT)
        pybullet.setGravity(*setup.gravity, self._client)
        pybullet.setTimeStep(TIMESTEP, self._client)
        pybullet.setPhysicsEngineParameter(
            numSolverIterations=SOLVER_ITERATIONS * (effort or 1), physicsClientId=self._client
        )
        added = [(body, self._add(body)) for body in setup.bodies]
        self._moving = [number for body, number in added if not body.fixed]

    def _add(self, body: Body) -> int:
        library, shape, own = self._library, only_shape(body), {"physicsClientId": self._client}
        match shape:
            case Box(x, y, z):
                made = library.createCollisionShape(library.GEOM_BOX, halfExtents=(x / 2, y / 2, z / 2), **own)
            case Sphere(radius):
                made = library.createCollisionShape(library.GEOM_SPHERE, radius=radius, **own)
            case Capsule(radius, height):
                made = library.createCollisionShape(library.GEOM_CAPSULE, radius=radius, height=height, **own)
        number: int = library.createMultiBody(
            0 if body.fixed else body.density * volume_of(shape),
            made,
            basePosition=body.position,
            # Its capsules lie along Z.
            baseOrientation=(0.5**0.5, 0, 0, 0.5**0.5) if isinstance(shape, Capsule) else (0, 0, 0, 1),
            useMaximalCoordinates=True,
            **own,
        )
        # It multiplies the frictions of two surfaces.
        library.changeDynamics(
            number, -1, lateralFriction=math.sqrt(body.friction), linearDamping=0, angularDamping=0, **own
        )
        return number

    def step(self) -> None:
        self._library.stepSimulation(self._client)

    def state(self) -> State:
        readers = self._library.getBasePositionAndOrientation, self._library.getBaseVelocity
        return State(
            np.array([[x for read in readers for part in read(n, self._client) for x in part] for n in self._moving])
        )

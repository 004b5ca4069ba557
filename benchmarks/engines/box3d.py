"""Box3D, through the C interface that robox3d ships. It steps the speed rigs of boxes, spheres and capsules."""

import weakref
from typing import Any, Final

import numpy as np

from benchmarks.engines.base import Engine, State, Unsupported, floats, only_shape
from benchmarks.setups import TIMESTEP, Body, Box, Capsule, Joint, Setup, Sphere
from physics.host.cores import logical_cores

SUBSTEPS: Final = 4  # What its author recommends.


class Box3d(Engine):
    title = "Box3D"
    module = distribution = "robox3d"

    def __init__(self, setup: Setup, effort: int | None = None) -> None:
        from robox3d._ffi import ffi, lib

        if setup.ragdolls or any(joint.kind != "ball" for joint in setup.joints):
            raise Unsupported("Its adapter takes ball joints alone.")
        self._ffi: Any = ffi
        self._library: Any = lib
        self._effort = effort or 1
        world = lib.b3DefaultWorldDef()
        world.gravity, world.workerCount, world.enableSleep = floats(setup.gravity), logical_cores(), False
        world.contactHertz *= self._effort  # More substeps are of use only with stiffer springs.
        self._world = lib.b3CreateWorld(ffi.addressof(world))
        weakref.finalize(self, lib.b3DestroyWorld, self._world)
        added = [self._add(body) for body in setup.bodies]
        for joint in setup.joints:
            self._join(joint, setup, added, effort is not None)
        self._moving = [number for number, body in zip(added, setup.bodies, strict=True) if not body.fixed]

    def _add(self, body: Body) -> Any:
        ffi, lib = self._ffi, self._library
        keys, surface = lib.b3DefaultBodyDef(), lib.b3DefaultShapeDef()
        keys.type, keys.position = lib.b3_staticBody if body.fixed else lib.b3_dynamicBody, floats(body.position)
        surface.density, surface.baseMaterial.friction = body.density, body.friction
        shape, made = only_shape(body), lib.b3CreateBody(self._world, ffi.addressof(keys))
        match shape:
            case Box(x, y, z):
                hull = ffi.new("b3BoxHull*", lib.b3MakeBoxHull(x / 2, y / 2, z / 2))
                lib.b3CreateHullShape(made, ffi.addressof(surface), ffi.addressof(hull.base))
            case Sphere(radius):
                lib.b3CreateSphereShape(made, ffi.addressof(surface), ffi.new("b3Sphere*", ((0, 0, 0), radius)))
            case Capsule(radius, height):
                capsule = ffi.new("b3Capsule*", ((0, -height / 2, 0), (0, height / 2, 0), radius))
                lib.b3CreateCapsuleShape(made, ffi.addressof(surface), capsule)
        return made

    def _join(self, joint: Joint, setup: Setup, added: list[Any], is_tuned: bool) -> None:
        assert joint.b is not None
        keys = self._library.b3DefaultSphericalJointDef()
        keys.base.bodyIdA, keys.base.bodyIdB = added[joint.b], added[joint.a]
        keys.base.localFrameA.p = floats(np.subtract(joint.anchor, setup.bodies[joint.b].position))
        keys.base.localFrameB.p = floats(np.subtract(joint.anchor, setup.bodies[joint.a].position))
        if is_tuned:
            keys.base.constraintHertz = SUBSTEPS * self._effort / TIMESTEP / 4  # The most that it allows.
        self._library.b3CreateSphericalJoint(self._world, self._ffi.addressof(keys))

    def step(self) -> None:
        self._library.b3World_Step(self._world, TIMESTEP, SUBSTEPS * self._effort)

    def state(self) -> State:
        lib, rows = self._library, []
        for body in self._moving:
            p, q = lib.b3Body_GetPosition(body), lib.b3Body_GetRotation(body)
            v, w = lib.b3Body_GetLinearVelocity(body), lib.b3Body_GetAngularVelocity(body)
            rows.append((p.x, p.y, p.z, q.v.x, q.v.y, q.v.z, q.s, v.x, v.y, v.z, w.x, w.y, w.z))
        return State(np.array(rows))

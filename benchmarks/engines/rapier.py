"""Rapier, through its own Python bindings."""

from typing import Any, ClassVar, Final

import numpy as np

from benchmarks.engines.base import Engine, State, Unsupported, floats
from benchmarks.setups import (
    TIMESTEP,
    ZERO,
    Body,
    Box,
    Capsule,
    Cylinder,
    Joint,
    Mesh,
    Plane,
    Setup,
    Shape,
    Sphere,
)
from physics.host.cores import logical_cores

FAST: Final = 10.0  # m/s
MOTOR_GAIN: Final = 1e9  # Force for each m/s that a motor is short of its speed: enough to keep it at its limit.


class Rapier(Engine):
    title = "Rapier"
    module = "rapier3d"
    distribution = "rapier3d"
    opts_in: ClassVar[bool] = False

    def __init__(self, setup: Setup, effort: int | None = None) -> None:
        import rapier3d

        if setup.air_density or setup.water_density or setup.drag_model != "exponential":
            raise Unsupported("Rapier has no air, no water and one rule of drag.")
        if any(body.rolling_resistance for body in setup.bodies):
            raise Unsupported("Rapier has no rolling resistance.")
        if setup.ring is not None or setup.ragdolls:
            raise Unsupported("Rapier has no path joint, and no built-in figure.")
        self._library: Any = rapier3d
        self._world = self._library.PhysicsWorld(gravity=floats(setup.gravity))
        self._world.set_num_threads(logical_cores())
        self._world.integration_parameters.dt = TIMESTEP
        if self.opts_in:
            self._world.integration_parameters.length_unit = setup.length_unit
        if effort is not None:
            parameters = self._world.integration_parameters
            parameters.warmstart_joints = True
            parameters.num_solver_iterations *= effort
            for name in ("contact_softness", "static_contact_softness"):
                spring = getattr(parameters, name)
                setattr(
                    parameters,
                    name,
                    rapier3d.SpringCoefficients(spring.natural_frequency * effort, spring.damping_ratio),
                )
        self._parts: dict[Mesh, Any] = {}
        handles = [self._add(body) for body in setup.bodies]
        for joint in setup.joints:
            self._join(joint, setup, handles)
        self._moving = [handle for handle, body in zip(handles, setup.bodies, strict=True) if not body.fixed]

    def step(self) -> None:
        self._world.step()

    def state(self) -> State:
        rows = []
        for handle in self._moving:
            body = self._world.rigid_bodies[handle]
            p, q, v, w = body.translation, body.rotation, body.linvel, body.angvel
            rows.append((p.x, p.y, p.z, q.i, q.j, q.k, q.w, v.x, v.y, v.z, w.x, w.y, w.z))
        return State(np.array(rows))

    def _add(self, body: Body) -> Any:
        if body.fixed:
            built = self._library.RigidBody.fixed()
        else:
            built = self._library.RigidBody.dynamic().can_sleep(False)
            built = built.linvel(floats(body.velocity)).angvel(floats(body.angular_velocity))
            built = built.linear_damping(body.drag).angular_damping(body.angular_drag)
            if self.opts_in:
                built = built.ccd_enabled(True).allow_fast_rotation(True)
                # Only where it is needed: it makes a sliding body catch on seams.
                if (speed := float(np.linalg.norm(body.velocity))) >= FAST:
                    built = built.soft_ccd_prediction(2 * TIMESTEP * speed)
        rules = self._library.CoefficientCombineRule
        colliders = [
            _placed(self._collider(shape, body.fixed), shape)
            .density(body.density)
            .friction(body.friction)
            .friction_combine_rule(rules.GEOMETRIC_MEAN)
            .restitution(body.restitution)
            .restitution_combine_rule(rules.MAX)
            for shape in body.shapes
        ]
        return self._world.add_body(_placed(built, body), colliders)

    def _join(self, joint: Joint, setup: Setup, handles: list[Any]) -> None:
        library = self._library
        if joint.kind == "wheel":
            built = self._wheel(joint)
        elif joint.kind == "ball":
            built = library.SphericalJointBuilder()
        else:
            builder = library.RevoluteJointBuilder if joint.kind == "hinge" else library.PrismaticJointBuilder
            built = builder(floats(joint.axis)).motor_model(library.MotorModel.FORCE_BASED)
            if joint.motor_force:
                built = built.motor_velocity(joint.motor_speed, MOTOR_GAIN).motor_max_force(joint.motor_force)
            if joint.spring_stiffness:
                built = built.motor_position(0, joint.spring_stiffness, joint.spring_damping)
        if joint.b is None:
            base, origin = self._world.add_body(library.RigidBody.fixed(), []), floats(ZERO)
        else:
            base, origin = handles[joint.b], floats(setup.bodies[joint.b].position)
        built = built.local_anchor1(floats(np.subtract(joint.anchor, origin)))
        built = built.local_anchor2(floats(np.subtract(joint.anchor, setup.bodies[joint.a].position)))
        self._world.impulse_joints.insert(base, handles[joint.a], built.contacts_enabled(False).build())

    def _wheel(self, joint: Joint) -> Any:
        """Return a joint that turns about Z, and travels along Y."""
        masks, axes, by_force = (
            self._library.JointAxesMask,
            self._library.JointAxis,
            self._library.MotorModel.FORCE_BASED,
        )
        return (
            self._library.GenericJointBuilder(masks.LIN_X | masks.LIN_Z | masks.ANG_X | masks.ANG_Y)
            .motor_model(axes.LIN_Y, by_force)
            .motor_position(axes.LIN_Y, 0, joint.spring_stiffness, joint.spring_damping)
            .motor_model(axes.ANG_Z, by_force)
            .motor_velocity(axes.ANG_Z, joint.motor_speed, MOTOR_GAIN)
            .motor_max_force(axes.ANG_Z, joint.motor_force)
        )

    def _collider(self, shape: Shape, fixed: bool) -> Any:
        make = self._library.Collider
        match shape:
            case Sphere(radius):
                return make.ball(radius)
            case Box(x, y, z):
                return make.cuboid(x / 2, y / 2, z / 2)
            case Capsule(radius, height):
                return make.capsule_y(height / 2, radius)
            case Cylinder(radius, height):
                return make.cylinder(height / 2, radius)
            case Plane():
                return make.halfspace((0, 1, 0))
            case Mesh(vertices, triangles):
                arrays = vertices.astype(np.float32), triangles.astype(np.uint32)
                if not fixed:
                    if shape not in self._parts:
                        self._parts[shape] = self._library.SharedShape.convex_decomposition(*arrays)
                    return make.new(self._parts[shape])
                return make.trimesh(*arrays, self._library.TriMeshFlags.FIX_INTERNAL_EDGES if self.opts_in else None)


class RapierOptedIn(Rapier):
    """With the switches that Rapier offers for fast bodies, fast spins, inner edges and small or large scenes."""

    title = "Rapier, opted in"
    opts_in = True


def _placed(builder: Any, thing: Body | Shape) -> Any:
    return builder.translation(floats(thing.position)).rotation(floats(thing.rotation))

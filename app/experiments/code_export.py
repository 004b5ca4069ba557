"""A body's values as code for a game engine, with a list of what that engine would do differently."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Final

import numpy as np
from msgspec.structs import replace

from app.experiments.engine_presets import PRESETS, drag_for, lag_of
from app.experiments.outcomes import capture_warnings
from physics.geometry.arrays import Floats
from physics.model.bodies import Rigid
from physics.model.fields import ForceField, ThrusterField, WindField
from physics.model.fracture import Fracture
from physics.model.joints import BaseJoint, GearJoint, PulleyJoint
from physics.model.names import target_of
from physics.model.scene import Scene
from physics.model.settings import Settings
from physics.model.shapes import Box, Capsule, Cylinder, Mesh, Polyhedron, Shape, Sphere
from physics.model.water import Water
from physics.rigid.readouts import SurfaceValues, shape_surface
from physics.simulation import Simulation

_LONGEST_FALL: Final = 120  # s
# Bullet holds its drag in a float32, whose steps near 1 would change the terminal speed by a tenth of a percent.
_NEAREST_TO_ONE: Final = 5e-6
_MIRROR: Final = np.array([1, 1, -1])  # Unity is left-handed.


@dataclass(frozen=True)
class EngineCode:
    """Source code that sets a body up in another engine, and what that engine would do differently."""

    code: str  # With the losses as comments at its end.
    losses: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class _Values:
    """A body's numbers, as the writer for one engine needs them."""

    body: Rigid
    world: Settings
    mass: float
    center: Floats
    surface: SurfaceValues
    drag: float  # Both drags include the world's, and are in the engine's own terms.
    angular_drag: float
    max_speed: float
    max_angular_speed: float


def export_code(simulation: Simulation, name: str, engine: str) -> EngineCode:
    """Write a rigid body or a bone as code for one of `ENGINES`."""
    body, world, preset = simulation.spec_of(name), simulation.settings, PRESETS[engine]
    assert isinstance(body, Rigid)
    model, mass = body.drag_model or world.drag_model, simulation.get(name, "mass")
    lag, spin_lag = (
        lag_of(drag, model, world.timestep) for drag in (body.drag + world.drag, body.angular_drag + world.angular_drag)
    )
    in_air = _lag_in_air(body, world, mass) if world.air_density and body.drag_coefficient != 0 else None
    lag = in_air or lag
    values = _Values(
        body,
        world,
        mass,
        simulation.get(name, "center_of_mass"),
        # One material is written: that of its only shape, or else the body's, which a plain shape has.
        shape_surface(body, body.shapes[0] if len(body.shapes) == 1 else Box()),
        *(drag_for(each, preset["drag_model"], preset["timestep"]) for each in (lag, spin_lag)),
        *(min(getattr(world, key), _or_uncapped(getattr(body, key))) for key in ("max_speed", "max_angular_speed")),
    )
    losses = (
        *_drag_losses(values, engine, lag, in_air),
        *_body_losses(values, engine),
        *_scene_losses(simulation, name),
    )
    write, mark = _WRITERS[engine]
    # A name may hold a line break, which would end the comment.
    notes = [f"{' '.join(name.split())!r}, for {engine} at {1 / preset['timestep']:.0f} physics steps a second."]
    if math.isfinite(lag) and (pull := _pull_on(body, world, mass)).any():
        notes.append(f"Its terminal speed in Ballast is {lag * np.linalg.norm(pull):.4g} m/s.")
    lines = [*(f"{mark} {note}" for note in notes), *write(values)]
    if losses:
        lines += [f"{mark} Not carried over:", *(f"{mark} - {loss}" for loss in losses)]
    return EngineCode("\n".join(lines) + "\n", losses)


def _or_uncapped(cap: float | None) -> float:
    return math.inf if cap is None else cap


def _pull_on(body: Rigid, world: Settings, mass: float) -> Floats:
    """Return a body's acceleration by gravity and by its constant force."""
    return np.asarray(np.multiply(world.gravity, body.gravity_scale) + np.divide(body.force, mass))


def _lag_in_air(body: Rigid, world: Settings, mass: float) -> float | None:
    """Return a body's `lag_of` in air, by letting it fall alone without turning.

    It is None if the body rises, or never settles.
    """
    pull, still = _pull_on(body, world, mass), (0.0, 0.0, 0.0)
    alone = replace(body, name="body", position=still, velocity=still, angular_velocity=still, max_speed=None)
    alone = replace(alone, enabled=True, immovable=False, freezable=False, locked=("rx", "ry", "rz"))
    simulation, lag = Simulation(Scene(world=replace(world, max_speed=1e6), bodies=(alone,))), 0.0
    for _ in range(_LONGEST_FALL if pull.any() else 0):
        with capture_warnings():
            simulation.step(min(math.ceil(1 / world.timestep), 1000))
        before, lag = lag, float(simulation.get("body", "velocity") @ pull / (pull @ pull))
        if lag <= 0 or abs(lag - before) < 1e-6 * lag:
            return lag if lag > 0 else None
    return None


def _drag_losses(values: _Values, engine: str, lag: float, in_air: float | None) -> Iterator[str]:
    timestep = PRESETS[engine]["timestep"]
    if in_air:
        yield "Air drag's square law: the damping gives the same terminal speed, but nears it later."
        yield "The lift and turning of air, and the air that the body carries along."
    elif values.world.air_density:
        yield "The drag and lift of air."
    if engine != "Unity" and lag < timestep:
        yield f"So much drag: {engine} always keeps one step's acceleration, so the body falls faster there."
    elif engine == "Bullet" and 1 - values.drag < _NEAREST_TO_ONE:
        yield "So much drag: in single precision, Bullet's damping cannot be told from 1."


def _body_losses(values: _Values, engine: str) -> Iterator[str]:
    body, world, preset = values.body, values.world, PRESETS[engine]
    for key in ("friction", "restitution"):
        if (ours := getattr(world, f"{key}_combine")) != (theirs := preset[f"{key}_combine"]) and not (
            engine == "Unity" and ours in _UNITY_RULES
        ):
            yield f'The combine rule for {key}: it is "{ours}" here, and "{theirs}" in {engine}.'
    friction, static, restitution = values.surface
    if engine != "Unity" and static > friction:
        yield f"Its static friction of {static:g}: {engine} has one friction, and gets the sliding one, {friction:g}."
    if restitution and preset["bounce_threshold"] > world.bounce_threshold:
        yield f"Slow bounces: by default {engine} makes none under {preset['bounce_threshold']:g} m/s."
    if engine == "Bullet" and math.hypot(*body.angular_velocity) > (fastest := math.pi / 4 / preset["timestep"]):
        yield f"Its fast spin: above {fastest:.0f} rad/s, Bullet turns a body by less than its angular velocity."
    for key, word, unit in (("max_speed", "speed", "m/s"), ("max_angular_speed", "spin", "rad/s")):
        # Unity has these for each body.
        if engine != "Unity" and getattr(values, key) > preset[key]:
            yield f"A high {word}: by default {engine} caps it at {preset[key]:.3g} {unit}."
        elif engine != "Unity" and getattr(values, key) < min(getattr(Settings(), key), preset[key]):
            yield f"The {word} cap of {getattr(values, key):g} {unit}."
    if engine == "Unity" and any(isinstance(shape, Cylinder) for shape in body.shapes):
        yield "The cylinder: Unity has no such collider, so it is a capsule, which cannot stand on its end."
    if any(isinstance(shape, Polyhedron | Mesh) for shape in body.shapes):
        yield "The shape of its mesh, hull or wedge: convert the scene to glTF for that."
    if len(body.shapes) > 1 or any(body.shapes[0].position) or any(body.shapes[0].rotation[:3]):
        yield "Where its shapes sit, and their own materials: convert the scene to glTF for those."
    if engine == "Bullet" and (values.center.round(9).any() or any(body.force) or any(body.torque)):
        yield "Its constant force and torque, and a centre of mass that is off its origin."
    if body.inertia is not None:
        yield "Its own inertia: the engine works one out from the shapes."
    if body.rolling_resistance:
        yield "Rolling resistance."
    if isinstance(body, Fracture):
        yield "Breaking."


def _scene_losses(simulation: Simulation, name: str) -> Iterator[str]:
    nodes = simulation.nodes.values()
    if any(isinstance(node, Water) for node in nodes):
        yield "Buoyancy, and the drag of water."
    if any(isinstance(node, WindField | ForceField) for node in nodes):
        yield "Wind and force fields."
    if name in simulation.parts or any(isinstance(node, BaseJoint) and name in (node.a, node.b) for node in nodes):
        yield "Its joints."
    own = {node.name: node for node in nodes if isinstance(node, BaseJoint) and name in (node.a, node.b)}
    if any(isinstance(node, PulleyJoint) for node in own.values()):
        yield "Its pulleys."
    if any(isinstance(node, GearJoint) and (node.a in own or node.b in own) for node in nodes):
        yield "The gears, belts and racks on its joints."
    thrusters = [node.name for node in nodes if isinstance(node, ThrusterField) and node.on == name]
    if thrusters:
        yield "Its thrusters."
    driven = {name, *own, *thrusters}
    if any(
        not driven.isdisjoint({target_of(event, simulation.nodes), *event.names.values()})
        for event in simulation.schedule.remaining(simulation.time)
    ):
        yield "The events and keys that work it."
    if simulation.settings.mutual_gravity:
        yield "Mutual gravity."


def _numbers(values: Iterable[float], suffix: str = "") -> str:
    return ", ".join(f"{round(value, 12) + 0.0:.9g}{suffix}" for value in values)


_UNITY_RULES: Final = {"average": "Average", "min": "Minimum", "max": "Maximum", "multiply": "Multiply"}


def _unity(values: _Values) -> Iterator[str]:
    body = values.body

    def number(value: float) -> str:
        return _numbers([value], "f")

    def vector(parts: Iterable[float]) -> str:
        return f"new Vector3({_numbers(parts, 'f')})"

    yield "// Z is mirrored. Before Unity 6, write drag, angularDrag and PhysicMaterial."
    yield f"Physics.gravity = {vector(values.world.gravity * _MIRROR)};"
    yield "var body = gameObject.AddComponent<Rigidbody>();"
    yield f"body.mass = {number(values.mass)};"
    yield f"body.linearDamping = {number(values.drag)};"
    yield f"body.angularDamping = {number(values.angular_drag)};"
    yield f"body.maxLinearVelocity = {number(values.max_speed)};"
    yield f"body.maxAngularVelocity = {number(values.max_angular_speed)};"
    if values.center.round(9).any():
        yield f"body.centerOfMass = {vector(values.center * _MIRROR)};"
    if body.immovable:
        yield "body.isKinematic = true;"
    if body.locked:
        names = (
            f"RigidbodyConstraints.Freeze{'Rotation' if axis[0] == 'r' else 'Position'}{axis[-1].upper()}"
            for axis in body.locked
        )
        yield f"body.constraints = {' | '.join(names)};"
    if not body.freezable:
        yield "body.sleepThreshold = 0f;"
    # Unity has no gravity scale, so the rest of the weight is a force.
    force = body.force + values.mass * (body.gravity_scale - 1) * np.array(values.world.gravity)
    if force.any() or any(body.torque):
        yield "var push = gameObject.AddComponent<ConstantForce>();"
        yield f"push.force = {vector(force * _MIRROR)};"
        yield f"push.torque = {vector(body.torque * -_MIRROR)};"
    yield "var surface = new PhysicsMaterial();"
    yield f"surface.staticFriction = {number(values.surface.static_friction)};"
    yield f"surface.dynamicFriction = {number(values.surface.friction)};"
    yield f"surface.bounciness = {number(values.surface.restitution)};"
    for key, rule in (("friction", values.world.friction_combine), ("bounce", values.world.restitution_combine)):
        yield f"surface.{key}Combine = PhysicsMaterialCombine.{_UNITY_RULES.get(rule, 'Average')};"
    for variable, shape in _named_shapes(body):
        match shape:
            case Sphere():
                kind, keys = "Sphere", {"radius": number(shape.radius)}
            case Box():
                kind, keys = "Box", {"size": vector(shape.size)}
            case Capsule() | Cylinder():
                kind, keys = "Capsule", {"radius": number(shape.radius), "height": number(_whole_height(shape))}
            case _:
                kind, keys = "Mesh", {"convex": "true"}
        yield f"var {variable} = gameObject.AddComponent<{kind}Collider>();"
        yield from (f"{variable}.{key} = {value};" for key, value in (keys | {"material": "surface"}).items())


def _godot(values: _Values) -> Iterator[str]:
    body, gravity = values.body, math.hypot(*values.world.gravity)
    yield "# For _ready() of a RigidBody3D."
    yield f"# In the project's settings, physics/3d/default_gravity is {gravity:.6g}."
    yield f"mass = {values.mass:.9g}"
    yield f"gravity_scale = {body.gravity_scale:.9g}"
    for kind, drag in (("linear", values.drag), ("angular", values.angular_drag)):
        yield f"{kind}_damp_mode = RigidBody3D.DAMP_MODE_REPLACE"
        yield f"{kind}_damp = {drag:.9g}"
    if values.center.round(9).any():
        yield "center_of_mass_mode = RigidBody3D.CENTER_OF_MASS_MODE_CUSTOM"
        yield f"center_of_mass = Vector3({_numbers(values.center)})"
    if body.immovable:
        yield "freeze = true"
    yield from (f"axis_lock_{'angular' if axis[0] == 'r' else 'linear'}_{axis[-1]} = true" for axis in body.locked)
    if not body.freezable:
        yield "can_sleep = false"
    yield from (
        f"constant_{key} = Vector3({_numbers(load)})" for key in ("force", "torque") if any(load := getattr(body, key))
    )
    yield "physics_material_override = PhysicsMaterial.new()"
    yield f"physics_material_override.friction = {values.surface.friction:.9g}"
    yield f"physics_material_override.bounce = {values.surface.restitution:.9g}"
    for variable, shape in _named_shapes(body):
        match shape:
            case Sphere():
                keys = {"radius": f"{shape.radius:.9g}"}
            case Box():
                keys = {"size": f"Vector3({_numbers(shape.size)})"}
            case Capsule() | Cylinder():
                keys = {"radius": f"{shape.radius:.9g}", "height": f"{_whole_height(shape):.9g}"}
            case _:
                continue
        yield f"var {variable} = CollisionShape3D.new()"
        yield f"{variable}.shape = {type(shape).__name__}Shape3D.new()"
        yield from (f"{variable}.shape.{key} = {value}" for key, value in keys.items())
        yield f"add_child({variable})"


def _bullet(values: _Values) -> Iterator[str]:
    body = values.body
    match shape := body.shapes[0] if len(body.shapes) == 1 else None:
        case Sphere():
            made = f"btSphereShape({shape.radius:.9g})"
        case Box():
            made = f"btBoxShape(btVector3({_numbers(np.divide(shape.size, 2))}))"
        case Capsule():
            made = f"btCapsuleShape({_numbers([shape.radius, shape.height])})"
        case Cylinder():
            made = f"btCylinderShape(btVector3({_numbers([shape.radius, shape.height / 2, shape.radius])}))"
        case _:
            made = "btCompoundShape()"
    mass = 0 if body.immovable else values.mass
    yield f"auto* shape = new {made};"
    yield "btVector3 inertia;"
    yield f"shape->calculateLocalInertia({mass:.9g}, inertia);"
    yield f"auto* body = new btRigidBody({mass:.9g}, nullptr, shape, inertia);"
    yield f"body->setDamping({_numbers([values.drag, values.angular_drag])});"
    yield f"body->setFriction({values.surface.friction:.9g});"
    yield f"body->setRestitution({values.surface.restitution:.9g});"
    for kind, prefix in (("Linear", ""), ("Angular", "r")):
        if not all(free := [prefix + axis not in body.locked for axis in "xyz"]):
            yield f"body->set{kind}Factor(btVector3({_numbers(free)}));"
    if not body.freezable:
        yield "body->setActivationState(DISABLE_DEACTIVATION);"
    yield "world->addRigidBody(body);"
    yield f"body->setGravity(btVector3({_numbers(np.multiply(values.world.gravity, body.gravity_scale))}));"


def _named_shapes(body: Rigid) -> list[tuple[str, Shape]]:
    return [(f"shape{number if number > 1 else ''}", shape) for number, shape in enumerate(body.shapes, 1)]


def _whole_height(shape: Capsule | Cylinder) -> float:
    return shape.height + 2 * shape.radius * isinstance(shape, Capsule)


# Each engine's writer, and what starts a comment in its language.
_WRITERS: Final[dict[str, tuple[Callable[[_Values], Iterator[str]], str]]] = {
    "Unity": (_unity, "//"),
    "Godot": (_godot, "#"),
    "Bullet": (_bullet, "//"),
}
ENGINES: Final = tuple(_WRITERS)

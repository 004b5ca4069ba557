"""Writes a scene as glTF."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, Final, get_args

import numpy as np
from msgspec.structs import replace

from physics.geometry.arrays import Floats
from physics.geometry.gltf.builder import Builder, placement
from physics.geometry.mass import source_of
from physics.geometry.mesh_formats import Json
from physics.geometry.rotations import (
    conjugate,
    product,
    quaternion_about,
    quaternion_from_matrix,
    quaternion_of,
    rotate,
)
from physics.liquid.view import LiquidView
from physics.model.bodies import Dummy, Rigid, Solid
from physics.model.fields import GateField
from physics.model.fracture import Fracture
from physics.model.keys import Effect, Spec, effect_of, type_name
from physics.model.liquid import Liquid
from physics.model.nodes import Field, Joint, Node
from physics.model.ragdolls import Ragdoll
from physics.model.scene import Scene
from physics.model.settings import Camera
from physics.model.shapes import Box, Capsule, Cylinder, Mesh, Plane, Polyhedron, Shape, Sphere, Wedge
from physics.model.water import Water
from physics.rigid.readouts import SurfaceValues, shape_surface
from physics.simulation import Simulation
from scenes.assets import meshes_of
from scenes.gltf.extensions import COMBINE_RULES, KEPT, PHYSICS, SHAPES
from scenes.gltf.joint_export import ExportedJoint, WorldPose, description_of, frames_of, lost_keys
from scenes.gltf.mesh_export import MeshExporter
from scenes.gltf.notices import ConversionNotices
from scenes.writer import data_of

_ONLY_BALLAST: Final = "glTF has no {}, so only Ballast will read that"
_PLACE_KEYS: Final = ("name", "position", "rotation")
_SOLID_KEYS: Final = (
    *_PLACE_KEYS,
    *("shapes", "visual", "layers", "collides_with", "velocity", "angular_velocity"),
    *SurfaceValues._fields,
    *("mass", "density", "center_of_mass", "inertia", "gravity_scale", "piece"),
)
_ORIGIN: Final = WorldPose(np.zeros(3), np.array([0.0, 0.0, 0.0, 1.0]))


class GltfExporter:
    """Fills a `Builder` with a scene as it starts. Ropes and cloths get their meshes later, from `animation_export`."""

    def __init__(self, scene: Scene, color_of: Callable[[Node], str]) -> None:
        self.scene, self.simulation = scene, Simulation(scene)
        self.builder, self.notices = Builder(), ConversionNotices()
        self.meshes = MeshExporter(self.builder, color_of)
        self.indices: dict[str, int] = {}  # Of the nodes of solids, by name.
        self._poses: dict[str, WorldPose] = {}
        exported = [node for node in scene.bodies if type(node) in EXPORTERS and node.enabled]
        self._solids = [node for node in exported if isinstance(node, Solid)]
        self._filters = any(body.layers != ("default",) or body.collides_with is not None for body in self._solids)
        self.meshes.cut_fragments(self._solids)
        left = [node for node in scene.nodes if not (node.enabled and self._add(node))]
        if scene.camera:
            self._add_camera(scene.camera)
        self._keep_the_rest(left)
        self.builder.tree["extensionsUsed"] = (
            [SHAPES, PHYSICS] if SHAPES in self.builder.tree.get("extensions", ()) else [PHYSICS]
        )

    def _add(self, node: Node) -> bool:
        """Add a node by its type's exporter, and return whether glTF's physics holds it."""
        return type(node) in EXPORTERS and EXPORTERS[type(node)](self, node)

    def _lost(self, spec: Spec, carried: Collection[str], name: str = "") -> Json:
        """Return the keys of a spec that glTF does not carry, for its `extras`, and give notice of them."""
        kept = {key: value for key, value in data_of(spec).items() if key not in carried}
        for key in kept:
            # A key that changes no motion is kept in `extras` too, but nothing is said of it.
            if key != "type" and effect_of(spec, key) != Effect.REDRAW:
                self.notices.add(name or getattr(spec, "name", ""), _ONLY_BALLAST.format(f'"{key}"'))
        return kept

    def _item(self, node: Solid | GateField, kept: Json, physics: Json) -> Json:
        item = {"name": node.name, **placement(node.position, quaternion_of(node.rotation)), "extras": {KEPT: kept}}
        return item | ({"extensions": {PHYSICS: physics}} if physics else {})

    def add_solid(self, body: Solid, parent: int | None = None) -> bool:
        """Add a body as a node with its motion, and a child for each collider."""
        kept, motion = self._lost(body, _SOLID_KEYS), self._motion(body)
        if parent is not None:
            kept.pop("visible", None)  # A skin hides its bones, and is not read back.
        if body.static_friction is not None and body.static_friction <= body.friction:
            kept["static_friction"] = body.static_friction  # It does nothing, so no material has it.
        if isinstance(body, Fracture):
            self.notices.add(body.name, _ONLY_BALLAST.format("breaking"))
        index = self.builder.node(self._item(body, kept, {} if motion is None else {"motion": motion}), parent)
        self.indices[body.name] = index
        self._poses[body.name] = WorldPose(np.array(body.position), np.array(quaternion_of(body.rotation)))
        for collider in self._colliders(body):
            self.builder.node(collider, index)
        self.meshes.add_visual(body, index)
        return True

    def _motion(self, body: Solid) -> Json | None:
        """Return the extension's `motion` for a body, or None for a static one."""
        back = conjugate(quaternion_of(body.rotation))
        velocities = {"linearVelocity": body.velocity, "angularVelocity": body.angular_velocity}
        motion: Json = {key: rotate(back, value).tolist() for key, value in velocities.items() if any(value)}
        if not isinstance(body, Rigid):
            return motion | {"isKinematic": True} if motion else None
        motion["mass"] = self.simulation.get(body.name, "mass")
        if body.immovable:
            motion["isKinematic"] = True
        if body.gravity_scale != 1:
            motion["gravityFactor"] = body.gravity_scale
        is_even = not any(shape.mass or shape.density for shape in body.shapes) and not getattr(body, "piece", None)
        if body.center_of_mass is not None or not is_even:
            motion["centerOfMass"] = self.simulation.get(body.name, "center_of_mass").tolist()
        if body.inertia is not None or not is_even:
            moments, axes = np.linalg.eigh(self.simulation.get(body.name, "inertia"))
            turn = quaternion_from_matrix(axes * np.sign(np.linalg.det(axes)))
            motion |= {"inertiaDiagonal": moments.tolist(), "inertiaOrientation": turn.tolist()}
        return motion

    def _colliders(self, body: Solid) -> Iterator[Json]:
        """Yield a node for each of a body's shapes, with its collider and a mesh to show it."""
        shown = body.visible and body.visual is None
        if isinstance(body, Fracture) and body.piece:
            self.notices.add(body.name, "a piece of a broken body becomes its convex hull")
            mesh = self.meshes.fragment(body)
            geometry = {"mesh": mesh, "convexHull": True}
            yield self._collider(body, body.shapes[0], geometry) | ({"mesh": mesh} if body.visible else {})
            return
        for shape in body.shapes:
            item, kept = (
                self.meshes.shape_node(shape, body, shown),
                self._lost(shape, _all_but_extras(shape), body.name),
            )
            if isinstance(shape, Polyhedron | Mesh):
                geometry = {"mesh": self.meshes.mesh(shape, body), "convexHull": self._is_convex(body, shape)}
                kept |= {"collision": shape.collision} if isinstance(shape, Mesh) else {}
                kept |= {"wedge": shape.size} if isinstance(shape, Wedge) else {}
            else:
                geometry = {"shape": self._implicit(shape)}
            yield item | self._collider(body, shape, geometry) | ({"extras": {KEPT: kept}} if kept else {})

    def _is_convex(self, body: Solid, shape: Polyhedron | Mesh) -> bool:
        return len(self.simulation.geometries_of(body.name)[source_of(shape)].parts) == 1

    def _collider(self, body: Solid, shape: Shape, geometry: Json) -> Json:
        friction, static, bounce = shape_surface(body, shape)
        material: Json = {"staticFriction": static, "dynamicFriction": friction, "restitution": bounce}
        for key in ("friction", "restitution"):
            if rule := COMBINE_RULES.get(getattr(self.scene.world, f"{key}_combine")):
                material[f"{key}Combine"] = rule
        collider = {"geometry": geometry, "physicsMaterial": self.builder.shared("physicsMaterials", material, PHYSICS)}
        if self._filters:
            meets = {} if body.collides_with is None else {"collideWithSystems": body.collides_with}
            rule_item = {"collisionSystems": body.layers, **meets}
            collider["collisionFilter"] = self.builder.shared("collisionFilters", rule_item, PHYSICS)
        return {"extensions": {PHYSICS: {"collider": collider}}}

    def _implicit(self, shape: Sphere | Box | Capsule | Cylinder | Plane) -> int:
        """Add a primitive shape to KHR_implicit_shapes, and return its index."""
        kind, keys = type_name(shape), dict[str, Any]()
        if isinstance(shape, Box):
            keys = {"size": shape.size}
        elif isinstance(shape, Capsule | Cylinder) and shape.height:
            keys = {"height": shape.height, "radiusBottom": shape.radius, "radiusTop": shape.radius}
        elif not isinstance(shape, Plane):
            kind, keys = "sphere", {"radius": shape.radius}
        return self.builder.shared("shapes", {"type": kind, kind: keys}, SHAPES)

    def add_ragdoll(self, ragdoll: Ragdoll) -> bool:
        """Add a ragdoll as a group of rigid bodies and joints, with its skin."""
        self.notices.add(ragdoll.name, "a ragdoll becomes rigid bodies and joints, with no joint friction or animation")
        simulation, parts = self.simulation, self.simulation.data_of(ragdoll.name)
        group = self.builder.node({"name": ragdoll.name})
        for slot in (*parts.bones, *parts.joints):
            part = simulation.current_spec(simulation.name_at(slot))
            if isinstance(part, Solid):
                self.add_solid(part, group)
            else:
                self._add(part)
        if parts.figure.skin and ragdoll.visible:
            self.meshes.add_skin(
                ragdoll, parts.figure, [self.indices[name] for name in simulation.bones_of(ragdoll.name)]
            )
        return True

    def add_gate(self, gate: GateField) -> bool:
        """Add a gate as a trigger in the shape of a box."""
        trigger = {"geometry": {"shape": self._implicit(Box(size=gate.size))}}
        self.builder.node(self._item(gate, self._lost(gate, (*_PLACE_KEYS, "size", "type")), {"trigger": trigger}))
        return True

    def add_water(self, water: Water) -> bool:
        """Add a box that only shows water, which glTF's physics cannot hold."""
        if water.visible:
            self.meshes.add_water(water)
        return False

    def add_liquid(self, liquid: Liquid) -> bool:
        """Add a mesh that only shows a liquid as it starts."""
        drops = self.simulation.frame().view(LiquidView).drops[self.simulation.slot_of(liquid.name)]
        if liquid.visible and len(drops.offsets):
            self.meshes.add_liquid(liquid, drops)
        return False

    def add_joint(self, joint: ExportedJoint) -> bool:
        """Add a joint as a node on each of its bodies, unless one of those is not in the file."""
        if not all(end in self.indices for end in (joint.a, joint.b) if end is not None):
            return False
        poses = self._poses[joint.a], _ORIGIN if joint.b is None else self._poses[joint.b]
        frames = frames_of(joint, *(pose.position for pose in poses))
        on_a, on_b = (_within(pose, frame) for pose, frame in zip(poses, frames, strict=True))
        description = description_of(joint, math.dist(*(frame.position for frame in frames)))
        link = {
            "connectedNode": self.builder.node({"name": f"{joint.name} on {joint.a}", **on_a}, self.indices[joint.a]),
            "joint": self.builder.shared("physicsJoints", description, PHYSICS),
            "enableCollision": joint.collide,
        }
        kept_keys = ("type", "extras", "group", "color", "visible", *lost_keys(joint))
        kept = self._lost(joint, [key for key in data_of(joint) if key not in kept_keys])
        item = {"name": joint.name, **on_b, "extras": {KEPT: kept}, "extensions": {PHYSICS: {"joint": link}}}
        self.builder.node(item, None if joint.b is None else self.indices[joint.b])
        return True

    def _add_camera(self, camera: Camera) -> None:
        back = np.subtract(camera.position, camera.target)
        yaw, pitch = math.atan2(back[0], back[2]), -math.atan2(back[1], math.hypot(*back[::2]))
        turn = product(quaternion_about((0, 1, 0), yaw), quaternion_about((1, 0, 0), pitch))
        lens = {"type": "perspective", "perspective": {"yfov": math.radians(camera.fov), "znear": 0.05, "zfar": 5000}}
        item = {"name": "camera", "camera": self.builder.add("cameras", lens)}
        self.builder.node(item | placement(camera.position, turn))

    def _keep_the_rest(self, nodes: list[Node]) -> None:
        """Keep the settings, the events and the nodes that glTF's physics cannot hold in the scene's `extras`."""
        scene = self.scene
        kept = {node.name for node in scene.bodies if isinstance(node, Ragdoll) and not node.file}
        for node in nodes:
            family = "joint" if isinstance(node, Joint) else "field" if isinstance(node, Field) else "body"
            kind = f"{type_name(node)} {family}"
            if meshes_of(Scene(bodies=(node,))):  # type: ignore[arg-type]
                self.notices.add(node.name, "glTF's physics cannot hold it, and its file does not go along")
            else:
                self.notices.add(node.name, _ONLY_BALLAST.format(kind if node.enabled else "part that is off"))
                kept.add(node.name)
        events = tuple(event for event in scene.events if not meshes_of(Scene(events=(event,))))
        if scene.events:
            lost = "" if len(events) == len(scene.events) else ", and those that name mesh files are left out"
            self.notices.add("events", _ONLY_BALLAST.format("events") + lost)
        rules = [f"{key}_combine" for key in ("friction", "restitution")]
        self._lost(scene.world, [key for key in rules if getattr(scene.world, key) in COMBINE_RULES], "world")
        frictions = {shape_surface(body, shape)[:2] for body in self._solids for shape in body.shapes}
        if scene.world.friction_combine == "geometric" and len(frictions) > 1:
            self.notices.add("world", _ONLY_BALLAST.format("geometric mean of two frictions"))
        lists = {
            key: tuple(node for node in getattr(scene, key) if node.name in kept)
            for key in ("bodies", "joints", "fields")
        }
        if scene.look.sky_image:
            self.notices.add("look", "the image of the sky does not go along")
        look = replace(scene.look, sky_image=None)
        rest = data_of(replace(scene, look=look, events=events, **lists))
        self.builder.tree["scenes"][0] |= {"name": scene.title or "scene", "extras": {KEPT: rest}}


# Each adds a node, and returns whether glTF's physics now holds it. A node that it does not hold, as one of any type
# that is not here, is kept in the scene's `extras` for Ballast alone, with a notice. Subclasses do not inherit a line.
EXPORTERS: Final[Mapping[type, Callable[[GltfExporter, Any], bool]]] = {
    Rigid: GltfExporter.add_solid,
    Fracture: GltfExporter.add_solid,
    Dummy: GltfExporter.add_solid,
    Ragdoll: GltfExporter.add_ragdoll,
    Water: GltfExporter.add_water,
    Liquid: GltfExporter.add_liquid,
    GateField: GltfExporter.add_gate,
    **dict.fromkeys(get_args(ExportedJoint), GltfExporter.add_joint),
}


def _all_but_extras(shape: Shape) -> list[str]:
    return [key for key in data_of(shape) if key != "extras"]


def _within(pose: WorldPose, frame: WorldPose) -> Json:
    """Return the placement of a frame in the world, relative to a body's pose."""
    back: Floats = conjugate(pose.turn)
    return placement(rotate(back, frame.position - pose.position), product(back, frame.turn))

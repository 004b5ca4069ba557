"""Reads a glTF as a scene."""

import functools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final

import numpy as np
from msgspec.structs import replace

from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.geometry.file_cache import read_mesh_bytes, report_damage
from physics.geometry.gltf.container import extension_notices
from physics.geometry.gltf.document import Gltf
from physics.geometry.mass import geometries_of, mass_properties
from physics.geometry.mesh_formats import Json
from physics.geometry.rotations import matrix_of, quaternion_of, rotate
from physics.model.bodies import Rigid
from physics.model.checking import checked, checked_scene
from physics.model.keys import LARGEST
from physics.model.limits import MOST_BODIES, over_limit
from physics.model.names import possible_events
from physics.model.nodes import Body
from physics.model.scene import NODE_LISTS, Scene
from physics.model.shapes import Wedge
from scenes.gltf.extensions import COMBINE_RULES, KEPT, PHYSICS, SHAPES, STAND_IN, extra
from scenes.gltf.joint_import import LINEAR, JointReader
from scenes.gltf.notices import ConversionNotices
from scenes.gltf.physics_file import NodeTransform, PhysicsFile, tidy
from scenes.gltf.ragdoll_import import bones_of, resolve_ragdolls
from scenes.gltf.shape_import import ShapeReader

_DEFAULT_LAYER: Final = "default"
_COMBINED_KEYS: Final = ("friction", "restitution")


@dataclass(eq=False)
class _BodyNodes:
    """The glTF nodes that make one body, and the keys that have been read from them."""

    root: int | None
    name: str
    pose: NodeTransform
    colliders: list[int] = field(default_factory=list)
    meshes: list[int] = field(default_factory=list)
    data: Json = field(default_factory=dict)


def import_scene(path: Path) -> tuple[Scene, list[str]]:
    """Read a glTF as a scene, and list what could not be carried into it.

    Raise OSError, or a ValueError that is worded to follow the file's name.
    """
    data = read_mesh_bytes(path)
    with report_damage(path):
        reader = _Importer(Gltf(path, data))
        found, rest = resolve_ragdolls(reader.scene_data(), reader.rest)
        scene = _with_rest(found, rest, [node.get("name") for node in reader.source.nodes])
    gltf = reader.source.gltf
    return scene, [*reader.notices.lines(), *extension_notices(gltf.tree, (PHYSICS, SHAPES)), *gltf.notices]


def _with_rest(found: Json, rest: Json, order: Sequence[object]) -> Scene:
    """Merge in what Ballast kept in the file's extras, but for the joints, fields and events whose bodies are gone."""
    data = rest | found | {key: [*found[key], *rest.get(key, [])] for key in NODE_LISTS}
    if rest.get("bodies"):  # Each goes back to where the node that shows it stands among the others.
        places = {str(name): place for place, name in enumerate(order)}
        data["bodies"].sort(key=lambda body: places.get(body.get("name"), len(order)))
    data["world"] = rest.get("world", {}) | found["world"]
    names = {None, *(body.get("name") for body in data["bodies"])}
    names |= {bone for body in rest.get("bodies", []) for bone in bones_of(body)}
    data["joints"] = _with_ends_among(data["joints"], names)
    data["fields"] = [item for item in data["fields"] if item.get("on") in names]
    events = checked(data | {key: [] for key in NODE_LISTS}, Scene).events
    scene = checked_scene(data | {"events": []})
    return checked_scene(replace(scene, events=possible_events(events, scene.nodes)))


def _with_ends_among(joints: list[Json], bodies: set[str | None]) -> list[Json]:
    """Return the joints whose ends are there. A gear's ends are other joints."""

    def holds(joint: Json, names: set[str | None]) -> bool:
        return {joint.get("a"), joint.get("b")} <= names

    names = bodies | {joint.get("name") for joint in joints if holds(joint, bodies)}
    return [joint for joint in joints if holds(joint, names)]


class _Importer:
    """Reads the bodies, joints, triggers and camera of one glTF, as the plain data of a scene."""

    def __init__(self, gltf: Gltf) -> None:
        self.source, self.notices = PhysicsFile(gltf), ConversionNotices()
        self.rest = _kept(self.source.hierarchy.scene)
        self._shapes = ShapeReader(self.source, self.notices)
        self._taken = {"", "world", "camera", *(node["name"] for key in NODE_LISTS for node in self.rest.get(key, []))}
        self._counts: Counter[str] = Counter()
        self._owners: dict[int, _BodyNodes | None] = {}
        self._bodies: list[_BodyNodes] = []
        self._weights: dict[str, Json] = {}
        self._rules: dict[str, Counter[str]] = {key: Counter() for key in _COMBINED_KEYS}

    def scene_data(self) -> Json:
        """Return all that the file's own nodes describe, without what Ballast kept in its extras."""
        source = self.source
        self._gather()
        bodies = [self._body(parts) for parts in self._bodies]
        joints = [
            joint for index in source.worlds if "joint" in source.physics(index) and (joint := self._joint(index))
        ]
        gates = [gate for index in source.worlds if "trigger" in source.physics(index) and (gate := self._gate(index))]
        bodies += [parts.data for parts in self._bodies[len(bodies) :]]
        if PHYSICS not in source.gltf.tree.get("extensionsUsed", []):
            self.notices.add(
                "the file", f"it has no {PHYSICS}, so its meshes are only drawn; --drop makes a body of it"
            )
        if source.gltf.tree.get("animations"):
            self.notices.add("the file", "its animations are left out")
        camera = {} if self.rest else self._camera()
        return {"world": self._combine_rules(), "bodies": bodies, "joints": joints, "fields": gates, **camera}

    def _name(self, index: int | None, stem: str) -> str:
        """Return an unused name for a node, from its own or else from `stem`."""
        name = stem = str(self.source.nodes[index].get("name") or stem) if index is not None else stem
        while name in self._taken:
            self._counts[stem] += 1
            name = f"{stem} {self._counts[stem] + 1}"
        self._taken.add(name)
        return name

    def _new_body(self, root: int | None, stem: str) -> _BodyNodes:
        pose = NodeTransform.of(np.eye(4) if root is None else self.source.worlds[root])
        self._bodies.append(parts := _BodyNodes(root, self._name(root, stem), pose))
        if len(self._bodies) > MOST_BODIES:
            raise SceneError(over_limit(len(self._bodies), MOST_BODIES, "bodies or more"))
        return parts

    def _gather(self) -> None:
        """Group nodes into bodies.

        A body is a node with a motion and what hangs below it. Outside one, each collider is a dummy.
        """
        source, scenery = self.source, None
        for index, world in source.worlds.items():
            node, physics, owner = (
                source.nodes[index],
                source.physics(index),
                self._owners.get(source.hierarchy.parents[index]),
            )
            is_whole = owner is not None and owner.root is not None and self._heads_a_body(owner.root)
            if self._heads_a_body(index) or ("collider" in physics and not is_whole):
                owner = self._new_body(index, "rigid" if "motion" in physics else "dummy")
            self._owners[index] = owner
            if owner and "collider" in physics:
                owner.colliders.append(index)
            if (
                "mesh" not in node
                or extra(source.gltf.tree["meshes"][node["mesh"]], STAND_IN)
                or not world[:3, :3].any()
            ):
                continue
            if "skin" in node:
                self.notices.add(node.get("name", f"node {index}"), "a skinned mesh is left out")
            elif owner or "trigger" not in physics:
                scenery = scenery if owner else scenery or self._new_body(None, "scenery")
                (owner or scenery).meshes.append(index)  # type: ignore[union-attr]

    def _heads_a_body(self, index: int) -> bool:
        kind = _kept(self.source.nodes[index]).get("type")
        return "motion" in self.source.physics(index) or kind == "dummy"

    def _body(self, parts: _BodyNodes) -> Json:
        source, inward = self.source, np.linalg.inv(parts.pose.unscaled).astype(float)
        kept = {} if parts.root is None else _kept(source.nodes[parts.root])
        motion = None if parts.root is None else source.physics(parts.root).get("motion")
        is_free = motion is not None and (not motion.get("isKinematic") or bool(kept.get("immovable")))
        shapes = [shape for index in parts.colliders if (shape := self._shape(index, inward, parts.name, is_free))]
        data = parts.data = {"type": "rigid" if is_free else "dummy", "name": parts.name, **parts.pose.keys}
        data |= {"shapes": shapes} | self._layers(parts) | _take_shared_surface(shapes)
        # A kept static friction did nothing. It goes if the materials have changed so that it would.
        if "static_friction" in data or kept.get("static_friction", 0) > data.get("friction", math.inf):
            kept = {key: value for key, value in kept.items() if key != "static_friction"}
        drawn = [source.placed(index, inward @ source.worlds[index]) for index in parts.meshes]
        if drawn and (file := self._shapes.file_of(drawn, parts.name)):
            data["visual"] = file
        if is_free and not shapes:
            self.notices.add(parts.name, "it has no collider, so it gets a small ball that meets nothing")
            data |= {"shapes": [{"type": "sphere", "radius": 0.1}], "collides_with": []}
        if motion is not None:
            data |= self._motion(motion, parts, is_free)
        # If its motion has been changed since Ballast wrote it, its other keys may no longer apply.
        if (kept.get("type") != "dummy") == is_free:
            data |= kept
        if is_free and "type" in kept and "inertia" not in data:
            if (like := repr((shapes, data["mass"]))) not in self._weights:
                self._weights[like] = _as_density(data)
            data |= self._weights[like]
        return data

    def _shape(self, index: int, inward: Floats, body: str, is_free: bool) -> Json | None:
        """Return a collider as a shape, or None if it is left out. `inward` goes from the world to the body's frame."""
        collider, kept = self.source.physics(index)["collider"], _kept(self.source.nodes[index])
        kept = {} if "type" in kept else kept
        # An earlier draft has the shape beside the material.
        geometry, matrix = collider.get("geometry", collider), inward @ self.source.worlds[index]
        if (shape := self._shapes.shape(geometry, matrix, body, keeps_look="collision" in kept)) is None:
            return None
        if is_free and shape["type"] == "plane":
            self.notices.add(body, "an endless plane on a body that moves is left out")
            return None
        material = self.source.listed(PHYSICS, "physicsMaterials", collider.get("physicsMaterial"))
        friction, static = material.get("dynamicFriction", 0.6), material.get("staticFriction", 0.6)
        if static < friction:
            self.notices.add(body, "its static friction is below its dynamic one, and is raised to that")
        if material.get("restitution", 0) > 1:
            self.notices.add(body, "its restitution is cut to 1")
        for key in _COMBINED_KEYS:
            self._rules[key].update([material[f"{key}Combine"]] if f"{key}Combine" in material else [])
        surface = {"friction": friction, "restitution": min(material.get("restitution", 0.0), 1.0)}
        if "wedge" in kept:
            shape, kept = _as_wedge(shape, kept["wedge"]), {key: kept[key] for key in kept if key != "wedge"}
        return shape | surface | ({"static_friction": static} if static > friction else {}) | kept

    def _combine_rules(self) -> Json:
        """Return the world's combine rules, as those that most materials name."""
        ours = {theirs: rule for rule, theirs in COMBINE_RULES.items()}
        # A file that Ballast wrote names no rule if its own is one that glTF lacks, and keeps that in its extras.
        world = {} if self.rest else {"friction_combine": "average"}
        for key, counts in self._rules.items():
            if counts:
                world[f"{key}_combine"] = rule = ours[counts.most_common(1)[0][0]]
            if len(counts) > 1:
                self.notices.add("world", f'its materials combine {key} in several ways; all now use "{rule}"')
        return world

    @functools.cached_property
    def _systems(self) -> tuple[list[str], list[str]]:
        """All the layers, and those that every body meets: a collider with no system of its own meets them all."""
        colliders = [self.source.physics(index)["collider"] for parts in self._bodies for index in parts.colliders]
        systems = [self._filter(collider).get("collisionSystems") for collider in colliders]
        unnamed = [_DEFAULT_LAYER] * (None in systems)
        return list(dict.fromkeys([*unnamed, *(name for names in systems for name in names or ())])), unnamed

    def _filter(self, collider: Json) -> Json:
        return self.source.listed(PHYSICS, "collisionFilters", collider.get("collisionFilter"))

    def _layers(self, parts: _BodyNodes) -> Json:
        filters = [self._filter(self.source.physics(index)["collider"]) for index in parts.colliders] or [{}]
        if any(other != filters[0] for other in filters):
            self.notices.add(parts.name, "its colliders have different filters; the whole meets what any of them meets")
        layers = [name for each in filters for name in each.get("collisionSystems", [_DEFAULT_LAYER])]
        lists = [names for each in filters if (names := self._met_by(each)) is not None]
        meets = list(dict.fromkeys(name for names in lists for name in names)) if len(lists) == len(filters) else None
        return {"layers": list(dict.fromkeys(layers)), "collides_with": meets}

    def _met_by(self, rule: Json) -> list[str] | None:
        """Return the layers that a collision filter meets, or None for all."""
        every, unnamed = self._systems
        if "collideWithSystems" in rule:
            return [*rule["collideWithSystems"], *unnamed]
        avoided = rule.get("notCollideWithSystems")
        return [name for name in every if name not in avoided] if avoided else None

    def _motion(self, motion: Json, parts: _BodyNodes, is_free: bool) -> Json:
        pose, zero = parts.pose, (0.0, 0.0, 0.0)
        data: Json = {
            "velocity": tidy(rotate(pose.turn, motion.get("linearVelocity", zero))),
            "angular_velocity": tidy(rotate(pose.turn, motion.get("angularVelocity", zero))),
        }
        if not is_free:
            return data
        # A mass or a moment of zero stands for an infinite one.
        locked = ["x", "y", "z"] if motion.get("mass") == 0 else []
        data |= {"mass": motion.get("mass") or None, "gravity_scale": motion.get("gravityFactor", 1.0)}
        if "centerOfMass" in motion:
            data["center_of_mass"] = tidy(pose.scale * motion["centerOfMass"])
        if "inertiaDiagonal" in motion:
            moments = np.array(motion["inertiaDiagonal"], float)
            axes = matrix_of(quaternion_of(motion.get("inertiaOrientation", (0, 0, 0, 1))))
            stiff = abs(matrix_of(pose.turn) @ axes[:, moments == 0]) ** 2
            locked += [f"r{axis}" for axis, share in zip("xyz", stiff.sum(axis=1), strict=True) if share > 0.5]
            if moments.any() and not moments.all():
                self.notices.add(parts.name, "an infinite moment of inertia becomes a lock on the nearest world axis")
            if moments.any():
                data["inertia"] = (axes * np.where(moments, moments, moments.max()) @ axes.T).tolist()
        return data | {"locked": locked}

    def _joint(self, index: int) -> Json | None:
        source, link = self.source, self.source.physics(index)["joint"]
        name, other = self._name(index, "joint"), link["connectedNode"]
        a, b = self._owners.get(other), self._owners[index]
        if other not in source.worlds or a is b:
            self.notices.add(name, "it does not join two different bodies of the scene, so it is left out")
            return None
        if a is None:
            a = self._owners[other] = self._new_body(other, "anchor")
            a.data = {"type": "dummy", "name": a.name, "visible": False, **a.pose.keys}
        on_a, on_b, kept = (
            NodeTransform.of(source.worlds[other]),
            NodeTransform.of(source.worlds[index]),
            _kept(source.nodes[index]),
        )
        ends = [end.data for end in (a, b) if end]
        reader = JointReader(
            source.listed(PHYSICS, "physicsJoints", link["joint"]),
            on_b,
            on_a,
            lambda kind, axis: 1 / (sum(_inverse_inertia(end, kind, axis, on_a.position) for end in ends) or 1),
            lambda remark: self.notices.add(name, remark),
        )
        keys = reader.keys(kept.get("type"))
        keys |= kept if kept.get("type") == keys["type"] else {}
        return keys | {"name": name, "a": a.name, "b": b and b.name, "collide": link.get("enableCollision", False)}

    def _gate(self, index: int) -> Json | None:
        trigger, pose = self.source.physics(index)["trigger"], NodeTransform.of(self.source.worlds[index])
        # A trigger that is made of others needs no gate of its own.
        if (geometry := trigger.get("geometry", trigger if "shape" in trigger else None)) is None:
            return None
        name, owner = self._name(index, "gate"), self._owners[index]
        if owner and owner.data["type"] != "dummy":
            self.notices.add(name, "a trigger on a body that moves is left out")
            return None
        item = self.source.listed(SHAPES, "shapes", geometry.get("shape"))
        if item.get("type") != "box":
            self.notices.add(name, "a trigger becomes a gate, which is the box around it")
        points = _extreme_points(item) if item else self._shapes.points_of(self._shapes.meshes_of(geometry))
        if not len(points) or not pose.scale.all():
            return None
        low, high = (points * pose.scale).min(axis=0), (points * pose.scale).max(axis=0)
        placed = NodeTransform(pose.position + rotate(pose.turn, (low + high) / 2), pose.turn, pose.scale)
        size = tidy(np.maximum(high - low, 1e-3))
        return {"type": "gate", "name": name, "size": size, **placed.keys, **_kept(self.source.nodes[index])}

    def _camera(self) -> Json:
        for index, world in self.source.worlds.items():
            number = self.source.nodes[index].get("camera")
            if number is not None and (lens := self.source.gltf.tree["cameras"][number].get("perspective")):
                pose = NodeTransform.of(world)
                ahead = rotate(pose.turn, (0, 0, -1))
                depths = [(parts.pose.position - pose.position) @ ahead for parts in self._bodies]
                target = pose.position + ahead * max(float(np.median(depths) if depths else 5), 1)
                fov = min(max(math.degrees(lens["yfov"]), 1), 170)
                return {"camera": {"position": tidy(pose.position), "target": tidy(target), "fov": fov}}
        return {}


def _take_shared_surface(shapes: list[Json]) -> Json:
    """Remove from a body's shapes the surface keys in which they are all alike, and return those for the body."""
    shared: Json = {}
    for key in ("friction", "static_friction", "restitution"):
        values = {shape.get(key) for shape in shapes}
        # A shape that keeps its own friction would not take the body's static one.
        if len(values) == 1 and None not in values and (key != "static_friction" or "friction" in shared):
            shared[key] = values.pop()
            for shape in shapes:
                del shape[key]
    return shared


def _kept(item: Json) -> Json:
    """Return the keys that Ballast kept in an item's `extras`."""
    kept: Any = extra(item, KEPT)
    return kept if isinstance(kept, dict) else {}


def _as_wedge(shape: Json, size: object) -> Json:
    """Return a hull as the wedge that it was written from, unless another program has changed it."""
    wedge = {key: value for key, value in shape.items() if key != "points"} | {"type": "wedge", "size": size}
    corners, points = np.array(checked({"size": size}, Wedge).points), np.reshape(shape.get("points", ()), (-1, 3))
    if len(points) != len(corners):
        return shape
    gaps = abs(points[:, None] - corners).max(axis=2).min(axis=0)
    return wedge if gaps.max() < 1e-5 * corners.max() else shape


def _as_density(data: Json) -> Json:
    """Return the keys that give a body its density back, as glTF has only a mass.

    A mass that a round density gives, to the last digit, was written as that density.
    """
    if not isinstance(mass := data["mass"], float):
        return {}
    body = checked(data, Body)
    geometries = geometries_of(body.shapes, False, body.name)
    density = float(f"{mass / mass_properties(body, geometries).volume:.6g}")
    fits = 1e-4 <= density <= LARGEST and len(repr(density)) <= len(repr(mass))
    if not fits or mass_properties(replace(body, mass=None, density=density), geometries).mass != mass:
        return {}
    return {"mass": None, "density": density}


def _extreme_points(item: Json) -> Floats:
    """Return the lowest and highest corners of the box around an implicit shape."""
    kind = item["type"]
    keys = item.get(kind, {})
    radius = (
        keys.get("radius", 0.5)
        if kind == "sphere"
        else max(keys.get(f"radius{end}", 0.25) for end in ("Top", "Bottom"))
    )
    reach = {"sphere": radius, "capsule": keys.get("height", 0.5) / 2 + radius}.get(kind, keys.get("height", 0.5) / 2)
    halves = np.multiply(keys.get("size", (1, 1, 1)), 0.5) if kind == "box" else np.array([radius, reach, radius])
    return np.array([-halves, halves])


def _inverse_inertia(data: Json, kind: str, axis: Floats, anchor: Floats) -> float:
    """Return one over a body's mass, or over its moment of inertia about an axis through the anchor."""
    if not isinstance(body := checked(data, Body), Rigid):
        return 0.0
    weight = mass_properties(body, geometries_of(body.shapes, False, body.name))
    turn = matrix_of(quaternion_of(body.rotation))
    if kind == LINEAR:
        return 1 / weight.mass
    lever = np.cross(body.position + turn @ weight.center - anchor, axis)
    return float(1 / (axis @ turn @ weight.inertia @ turn.T @ axis + weight.mass * lever @ lever))

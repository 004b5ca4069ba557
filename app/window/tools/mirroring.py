"""Mirror images of nodes. A machine's image moves as the image of the machine does, with the same keys pressed.

A frame cannot be left-handed, so each body is also flipped along one of its own axes, which its shapes make up for.
"""

import contextlib
from collections.abc import Container, Mapping, Sequence
from typing import Any, Final

import numpy as np
from msgspec.structs import replace

from app.window.common.geometry import Isometry, pose_from_spec, rounded
from app.window.common.nodes import is_soft, keys_tying
from app.window.document.transforms import carrier_of, moved, pose_keys
from app.window.types.table import editor_type_of
from physics.editing import with_key
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.model.bodies import BaseNode
from physics.model.checking import plain_data
from physics.model.events import Event
from physics.model.fields import MountedField
from physics.model.joints import HingeJoint, WheelJoint
from physics.model.key_paths import split_path, value_at
from physics.model.liquid import Liquid, LiquidPose
from physics.model.names import target_of
from physics.model.nodes import Joint, Node
from physics.model.shapes import Hull, Mesh, Plane, Shape, Wedge
from physics.model.soft import PinJoint
from physics.model.water import Water

_VECTORS: Final = ("velocity", "force", "flow")
# Turns about an axis, which a mirror reverses.
_SPINS: Final = ("angular_velocity", "torque")


def mirror_across(point: Floats, normal: Floats) -> Isometry:
    """Return the reflection in a plane."""
    return Isometry(2 * normal * (point @ normal), np.eye(3) - 2 * np.outer(normal, normal))


def mirrored(nodes: list[Node], mirror: Isometry) -> list[Node]:
    """Return the images of some bodies, fields and joints."""
    flips = _flips_of(nodes, mirror)
    laid_out = {node.name for node in nodes if is_soft(node) and node.pose}
    return [_image_of(node, mirror, flips, laid_out) for node in nodes]


def mirrored_events(events: Sequence[Event], nodes: Sequence[Node], mirror: Isometry) -> list[Event]:
    """Return the events that do to the images of some nodes what these do to the nodes."""
    flips, known, images = _flips_of(nodes, mirror), {node.name: node for node in nodes}, []
    for event in events:
        keys: dict[str, Any] = {}
        if event.set and (name := target_of(event, known)) in known:
            path = split_path(event.set, known)[1]
            with contextlib.suppress(SceneError):  # Only a live body has parts of some values.
                image = _image_of(with_key(known[name], path, event.to, name), mirror, flips, ())
                keys["to"] = plain_data(value_at(image, path, name))
        elif event.add and event.on in flips:
            flip = flips[event.on]
            keys["add"] = mirrored([event.add], Isometry(np.zeros(3), np.diag(flip)))[0]
        elif event.action in ("impulse", "force", "torque"):
            keys[event.action] = rounded(mirror.turn @ getattr(event, event.action) * (-1 if event.torque else 1))
        images.append(replace(event, **keys))
    return images


def _flips_of(nodes: Sequence[Node], mirror: Isometry) -> dict[str, Floats]:
    return {node.name: _flip_of(node, mirror.turn) for node in nodes if isinstance(node, BaseNode)}


def _image_of(node: Node, mirror: Isometry, flips: Mapping[str, Floats], laid_out: Container[str]) -> Node:
    if isinstance(node, Joint):
        keys = _joint_keys(node, mirror)
        if isinstance(node, WheelJoint) and node.b is not None and node.b not in flips:
            keys |= _on_same_chassis(node, keys)
        if isinstance(node, PinJoint) and node.a not in laid_out and node.anchor is not None:
            keys["particles"] = None  # They are numbered from the other side now, so its anchor finds them.
    elif carrier := carrier_of(node):
        keys = {key: rounded(flips.get(carrier, np.ones(3)) * getattr(node, key)) for key in ("position", "direction")}
    elif isinstance(node, MountedField):
        return moved(node, mirror)
    else:
        keys = _body_keys(node, mirror, flips[node.name])
    return replace(node, **keys)


def _on_same_chassis(joint: WheelJoint, image: dict[str, Any]) -> dict[str, Any]:
    """Return the keys that make one more wheel of a chassis drive, and steer, with the first and not against it."""
    if np.dot(joint.axis, image["axis"]) >= 0:
        return {"steer": joint.steer}
    return {key: rounded(-np.array(image[key])) for key in ("axis", "axis_b") if key in image}


def _flip_of(node: BaseNode, reflection: Floats) -> Floats:
    """Return the signs that flip a node along that axis of its own which is most across the mirror."""
    kind, turn = editor_type_of(node), pose_from_spec(node).turn
    return _signs(0 if kind.has_bones else _most_reversed(turn, reflection, (0, 2) if kind.stays_level else (0, 1, 2)))


def _most_reversed(turn: Floats, reflection: Floats, axes: tuple[int, ...]) -> int:
    return min(axes, key=lambda axis: float(turn[:, axis] @ reflection @ turn[:, axis]))


def _signs(axis: int) -> Floats:
    return np.asarray(1 - 2 * np.eye(3)[axis])


def _body_keys(node: Any, mirror: Isometry, flip: Floats) -> dict[str, Any]:
    pose = mirror.after(pose_from_spec(node))
    keys: dict[str, Any] = dict(pose_keys(node, Isometry(pose.position, pose.turn * flip)))
    for key in (*_VECTORS, *_SPINS):
        if isinstance(value := getattr(node, key, None), tuple):
            keys[key] = rounded(mirror.turn @ value * (-1 if key in _SPINS else 1))
    if shapes := getattr(node, "shapes", None):
        keys["shapes"] = tuple(_shape(shape, flip) for shape in shapes)
    if visual := getattr(node, "visual", None):
        keys["visual"] = _shape(Mesh(file=visual) if isinstance(visual, str) else visual, flip)
    if center := getattr(node, "center_of_mass", None):
        keys["center_of_mass"] = rounded(flip * center)
    if np.ndim(inertia := getattr(node, "inertia", None) or ()) == 2:
        keys["inertia"] = tuple(map(tuple, (np.array(inertia) * np.outer(flip, flip) + 0.0).tolist()))
    if points := getattr(node, "points", None):
        keys["points"] = tuple(rounded(flip * point) for point in points)
    if swirl := getattr(node, "swirl", None):
        keys["swirl"] = float(-swirl * flip[1])
    if isinstance(node, Water):
        level = mirror.turn[::2, ::2]
        keys["waves"] = tuple(replace(wave, direction=tuple((level @ wave.direction).tolist())) for wave in node.waves)
    if is_soft(node) and node.pose:
        particles = np.array(node.pose.particles) * np.tile(flip, 2)
        keys["pose"] = replace(node.pose, particles=tuple(map(tuple, particles.tolist())))
    elif isinstance(node, Liquid) and node.pose:
        keys["pose"] = LiquidPose.of(node.pose.spacing, node.pose.rows().astype(float) * np.tile(flip, 2))
    elif editor_type_of(node).has_bones:
        keys["pose"] = {}
    return keys


def _shape(shape: Shape, flip: Floats) -> Shape:
    """Return a shape flipped in its body's frame, and back along its own axis, which mirrors a hull or a mesh."""
    pose = pose_from_spec(shape)
    axes = (2,) if isinstance(shape, Wedge) else (0, 2) if isinstance(shape, Plane) else (0, 1, 2)
    own = _signs(_most_reversed(pose.turn, np.diag(flip), axes))
    keys: dict[str, Any] = dict(Isometry(flip * pose.position, flip[:, None] * pose.turn * own).as_keys())
    if isinstance(shape, Hull):
        keys["points"] = tuple(rounded(own * point) for point in shape.points)
    if isinstance(shape, Mesh):
        x, y, z = (own * shape.factors).tolist()
        keys["scale"] = x if x == y == z else (x, y, z)
    return replace(shape, **keys)


def _joint_keys(joint: Any, mirror: Isometry) -> dict[str, Any]:
    """Return a joint's image. An axle is reversed too, so that angles, limits and motors keep their signs."""
    kind: type = type(joint)
    keys: dict[str, Any] = {}
    for key in keys_tying(kind, "point"):
        if (point := getattr(joint, key)) is not None:
            keys[key] = rounded(mirror.point(point))
    for key in keys_tying(kind, "direction"):
        if (axis := getattr(joint, key)) is not None:
            turns = isinstance(joint, HingeJoint | WheelJoint) and key != "suspension_axis"
            keys[key] = rounded(mirror.turn @ axis * (-1 if turns else 1))
    # These turn about an axis that is also one of travel, and so was not reversed.
    for key in ("steer", "twist_start", "twist_speed", *["start"] * hasattr(joint, "swing_limit")):
        if angle := getattr(joint, key, None):
            keys[key] = -angle
    if limits := getattr(joint, "twist_limits", None):
        keys["twist_limits"] = (-limits[1], -limits[0])
    return keys

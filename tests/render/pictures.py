"""Frames made by hand, and pictures of them as arrays."""

import dataclasses

import numpy as np

from physics.fields.view import GateView
from physics.frame import Frame
from physics.geometry.rotations import quaternion_of
from physics.joints.view import JointView
from physics.model.bodies import Dummy, Rigid
from physics.model.joints import BaseJoint
from physics.model.look import Look
from physics.model.settings import Camera
from physics.model.shapes import Plane
from physics.ragdoll.view import RagdollView
from physics.soft.view import SoftView
from physics.water.view import WaterView
from render.camera import project
from render.lighting import lighting_of
from render.options import DrawOptions

SIZE = (320, 240)
FLOOR = Dummy(name="floor", shapes=(Plane(),))
FRONT = Camera(position=(0, 0, 8), target=(0, 0, 0))
ABOVE = Camera(position=(0, 6, 6), target=(0, 0, 0))
SUN = lighting_of(Look()).sun
MAGENTA = "#ff00ff"


def frame_of(*nodes, **fields):
    """Return a frame of the nodes, a slot each, at rest where their specs put them."""
    count = len(nodes)
    frame = Frame(
        time=0.0,
        nodes=dict(enumerate(nodes)),
        generations=np.zeros(count, int),
        centers=np.array([getattr(node, "position", (0, 0, 0)) for node in nodes], float).reshape(-1, 3),
        orientations=np.array([quaternion_of(getattr(node, "rotation", (0, 0, 0))) for node in nodes]).reshape(-1, 4),
        offsets=np.zeros((count, 3)),
        velocities=np.zeros((count, 3)),
        movable=np.array([isinstance(node, Rigid) for node in nodes], bool),
        frozen=np.zeros(count, bool),
        islands=np.arange(count),
        caption="",
        views={
            WaterView: WaterView({}, {}, np.zeros(count)),
            GateView: GateView(np.full(count, np.nan)),
            JointView: JointView(
                np.empty(0, int), np.empty((0, 2), int), np.empty((0, 2, 3)), *np.empty((2, 0, 3)), np.empty((0, 2))
            ),
            RagdollView: RagdollView({}),
            SoftView: SoftView({}, {}),
        },
    )
    return changed(frame, **fields)


def tied(*nodes):
    """Return a frame in which the joints among the nodes hold. No body may be turned."""
    frame, slots = frame_of(*nodes), {node.name: slot for slot, node in enumerate(nodes)} | {None: -1}
    joints = {slot: node for slot, node in enumerate(nodes) if isinstance(node, BaseJoint)}
    ends = np.array([(slots[joint.a], slots[joint.b]) for joint in joints.values()])
    anchors = np.array([(joint.anchor, getattr(joint, "anchor_b", joint.anchor)) for joint in joints.values()], float)
    axes = np.array([joint.axis for joint in joints.values()], float)
    anchors -= np.vstack([frame.centers, (0, 0, 0)])[ends]
    return changed(
        frame, JointView(np.array(list(joints)), ends, anchors, axes, np.zeros_like(axes), np.zeros((len(axes), 2)))
    )


# Short names for what a test sets in a view.
VIEW_FIELDS = {
    "rises": (WaterView, "rises"),
    "surfaces": (WaterView, "surfaces"),
    "dry_hollows": (WaterView, "dry_hollows"),
    "gate_times": (GateView, "times"),
    "figures": (RagdollView, "figures"),
    "softs": (SoftView, "shapes"),
    "pins": (SoftView, "pins"),
}


def changed(frame, *views, **fields):
    """Return the frame with some of its views, its own fields or its views' fields replaced."""
    fields = {name: np.array(value) if isinstance(value, list) else value for name, value in fields.items()}
    views = frame.views | {type(view): view for view in views}
    for name in fields.keys() & VIEW_FIELDS.keys():
        kind, field = VIEW_FIELDS[name]
        views[kind] = dataclasses.replace(views[kind], **{field: fields.pop(name)})
    return dataclasses.replace(frame, views=views, **fields)


def picture(renderer, frame, camera=FRONT, size=SIZE, previous=None, blend=1.0, **options):
    """Draw a frame, and return it as RGB, top row first."""
    texture = renderer.draw(previous or frame, frame, blend, camera, size, DrawOptions(**options))
    return np.frombuffer(texture.read(), "u1").reshape(size[1], size[0], 4)[::-1, :, :3].astype(int)


def color_at(image, camera, point):
    """Return the mean colour of the few pixels around a world point."""
    x, y, _ = project(camera, point, image.shape[1], image.shape[0]).astype(int)
    return image[y - 1 : y + 2, x - 1 : x + 2].mean(axis=(0, 1))


def magenta(image):
    red, green, blue = np.moveaxis(image, -1, 0)
    return (red > 1.4 * green + 15) & (blue > 1.4 * green + 15)


def differs(a, b, by=12):
    return abs(a - b).max(axis=-1) > by


def box_around(mask):
    """Return the left, right, top and bottom of a mask."""
    ys, xs = np.nonzero(mask)
    return np.array([xs.min(), xs.max() + 1, ys.min(), ys.max() + 1])

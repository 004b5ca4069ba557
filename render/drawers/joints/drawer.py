"""The joints' drawer: it places them, and draws their overlay. `joint_meshes.py` makes their models."""

from collections.abc import Mapping
from typing import Final

import numpy as np
from numpy.typing import NDArray

from physics.geometry.arrays import Floats, unit
from physics.geometry.rotations import rotate
from physics.joints.view import JointView
from physics.model.joints import (
    BallJoint,
    CylindricalJoint,
    HingeJoint,
    PathJoint,
    PrismaticJoint,
    PulleyJoint,
    WheelJoint,
)
from physics.model.nodes import RigidJoint
from physics.model.per_node import Listing, PerNode
from render.colors import JOINT, SELECTED, linear, srgb
from render.drawer import Drawer, Picture
from render.drawers.joints.bars import Slots
from render.drawers.joints.joint_meshes import JointMeshes, JointPoses
from render.drawers.joints.pulleys import PulleyMeshes, pulleys_among
from render.geometry.layout import IDENTITY, Instances, Layout
from render.gpu.lines import LIGHT, LINK, dots, force_arrows, lines
from render.gpu.programs import Programs
from render.poses import Poses

AXIS_COLOR: Final = "#0a9d8b"
HALF_AXIS: Final = 18.0  # Nominal pixels.
WITH_AXIS: Final = (BallJoint, CylindricalJoint, HingeJoint, PrismaticJoint, WheelJoint)


class JointDrawer(Drawer[RigidJoint]):
    """Draws every joint between rigid bodies. A selected one is shown as in the overlay, and has no outline."""

    outlines_instances = False

    @classmethod
    def default_color(cls, node: RigidJoint) -> str:
        return JOINT

    @classmethod
    def place(cls, poses: Poses) -> None:
        """Put each joint's origin at its anchor on a, with the world's axes."""
        joints = poses.current.view(JointView)
        poses.origins[joints.slots] = to_world(poses, joints.ends[:, 0], joints.anchors[:, 0])
        poses.orientations[joints.slots] = IDENTITY

    @classmethod
    def framing_points(cls, nodes: Mapping[int, RigidJoint], poses: Poses) -> Floats:
        visible = [nodes[slot].visible for slot in poses.current.view(JointView).slots.tolist()]
        wheels = [(own.wheel, own.wheel_b) for own in pulleys_among(nodes).values() if own.visible]
        anchors = _joint_poses(poses, _slots_of(nodes, (PathJoint,))).anchors[visible]
        return np.concatenate([anchors, np.reshape(wheels, (-1, 2, 3))]).reshape(-1, 3)

    def __init__(self, programs: Programs) -> None:
        super().__init__(programs)
        self._meshes, self._listing = JointMeshes(), Listing[RigidJoint]()
        self._colors = PerNode(lambda joint: srgb(self.color(joint)), (float, 3))

    def set_nodes(self, nodes: Mapping[int, RigidJoint], layout: Layout) -> None:
        listing = self._listing = self._listing if nodes is self.nodes else Listing(nodes)
        super().set_nodes(nodes, layout)
        colors = np.zeros((layout.slot_count, 3))
        colors[listing.slots] = linear(self._colors.of(listing))
        self._meshes.set_joints(listing, colors)
        self._pulley_slots = listing.slots[listing.are(PulleyJoint)]
        self._pulleys = PulleyMeshes(pulleys_among({slot: nodes[slot] for slot in self._pulley_slots.tolist()}), colors)
        self._riders, self._with_axis = listing.slots[listing.are(PathJoint)], listing.slots[listing.are(WITH_AXIS)]

    def arrange(self, picture: Picture) -> None:
        self._joints = _joint_poses(picture.poses, self._riders)

    def instances(self, picture: Picture) -> Instances:
        models = dict(self._meshes.instances(picture, self._joints))
        for kind, rows in self._pulleys.instances(picture, self._joints.anchors).items():
            models[kind] = np.concatenate([models.get(kind, rows[:0]), rows])
        return models

    def marks(self, picture: Picture) -> list[Floats]:
        selected = np.isin(picture.frame.view(JointView).slots, list(picture.options.outlined))
        rows = []
        for chosen, color in ((~selected & picture.options.joints, LINK), (selected, SELECTED)):
            if chosen.any():
                rows += self._overlay(picture, chosen, color)
        return rows

    def _overlay(self, picture: Picture, chosen: NDArray[np.bool_], color: str) -> list[Floats]:
        """Return some joints' anchors, lines to their bodies' centres of mass, axes and forces."""
        joints, view = picture.frame.view(JointView), picture.view
        ends, anchors = joints.ends[chosen], self._joints.anchors[chosen] - view.eye
        on_a, on_b = anchors[:, 0], anchors[:, 1]
        held = ends >= 0
        held[:, 1] &= ~self._joints.riding[chosen]
        corded = np.isin(joints.slots[chosen], self._pulley_slots)
        routes = self._pulleys.route(joints.slots[chosen][corded], self._joints.anchors[chosen][corded]) - view.eye
        starts = np.vstack([anchors[held], on_a[~corded], routes[:, :-1].reshape(-1, 3)])
        stops = np.vstack([picture.poses.centers[ends[held]] - view.eye, on_b[~corded], routes[:, 1:].reshape(-1, 3)])
        with_axis = np.isin(joints.slots[chosen], self._with_axis)
        tips = self._joints.axes[chosen] * HALF_AXIS * view.pixel_sizes(on_a)[:, None]
        axes = (on_a - tips)[with_axis], (on_a + tips)[with_axis]
        return [
            lines(starts, stops, LIGHT, 3),
            lines(starts, stops, color, 1.5),
            lines(*axes, LIGHT, 4),
            lines(*axes, AXIS_COLOR, 2.4),
            *force_arrows(on_a, joints.forces[chosen], view),
            *dots(np.vstack([anchors, routes[:, 1:3]]).reshape(-1, 3), (LIGHT, 9), (color, 6.5)),
        ]


def _slots_of(nodes: Mapping[int, RigidJoint], kinds: tuple[type, ...]) -> Slots:
    return np.array([slot for slot, node in nodes.items() if isinstance(node, kinds)], int)


def _joint_poses(poses: Poses, riders: Slots) -> JointPoses:
    """Return the anchors and axes of joints that have been placed. `riders` are the slots of the path joints."""
    joints = poses.current.view(JointView)
    riding, b = np.isin(joints.slots, riders), joints.ends[:, 1]
    on_a = poses.origins[joints.slots]
    on_b = np.where(riding[:, None], on_a, to_world(poses, b, joints.anchors[:, 1]))
    return JointPoses(np.stack([on_a, on_b], axis=1), unit(rotate(orientations_of(poses, b), joints.axes)), riding)


def to_world(poses: Poses, bodies: Slots, anchors: Floats) -> Floats:
    """Return where anchors are, given from their bodies' centres of mass. The world's slot is -1."""
    centers = np.where(bodies[:, None] < 0, 0, poses.centers.take(bodies, axis=0))
    return np.asarray(centers + rotate(orientations_of(poses, bodies), anchors))


def orientations_of(poses: Poses, bodies: Slots) -> Floats:
    """Return the orientations of some bodies. The world's slot is -1."""
    return np.where(bodies[..., None] < 0, IDENTITY, poses.orientations.take(bodies, axis=0))

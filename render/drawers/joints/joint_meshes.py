"""Joints as solid models: rods, cords, coils, pins and spokes. They are sized anew for each picture."""

import enum
from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import NDArray

from physics.frame import Frame
from physics.geometry.arrays import Floats, lengths, unit
from physics.geometry.rotations import conjugate, rotate
from physics.joints.view import JointView
from physics.model.joints import CylindricalJoint, DistanceJoint, HingeJoint, PrismaticJoint, PulleyJoint, WheelJoint
from physics.model.nodes import RigidJoint
from physics.model.per_node import Listing, PerNode
from render.drawer import Picture
from render.drawers.joints.bars import Slots, capsule_rows, chain_rows, sagging, with_flat_ends
from render.geometry.layout import (
    CENTER,
    HALF_SIZE,
    OFFSET,
    RADIUS,
    ROTATION,
    STRETCH,
    Instances,
    Layout,
    resized,
)
from render.geometry.wireframes import UP

# Radii, as shares of the joint's size; then the least, in nominal pixels.
ROD: Final = (0.055, 0.8)
CORD: Final = (0.025, 0.6)
WIRE: Final = (0.05, 0.6)
COIL: Final = (0.38, 3.0)
KNOB: Final = (0.2, 2.2)
PIN_LENGTH: Final = 2.4  # Half of it, in radii.


@dataclass(frozen=True, eq=False)
class JointPoses:
    """The joints that hold, in the world at the moment drawn. The rows are those of the frame's `JointView`."""

    anchors: Floats  # On a and on b.
    axes: Floats
    riding: NDArray[np.bool_]  # Path joints, whose anchors are both the one on a.


class Form(enum.IntEnum):
    """The model that shows a joint. Those from ROD on stretch from one anchor to the other."""

    HIDDEN = 0
    BALL = 1
    PIN = 2
    ROD = 3
    CORD = 4
    COIL = 5
    EYES = 6  # Only the two ends: a pulley's cord is drawn with its wheels.


def form_of(joint: RigidJoint) -> Form:
    """Choose a visible joint's model, by its type and by what a distance joint is set up to do."""
    if isinstance(joint, PulleyJoint):
        return Form.EYES
    if not isinstance(joint, DistanceJoint):
        axial = isinstance(joint, HingeJoint | PrismaticJoint | CylindricalJoint | WheelJoint)
        return Form.PIN if axial else Form.BALL
    if joint.spring_stiffness > 0:
        return Form.COIL
    return Form.CORD if joint.limits is not None and not joint.motor_force and not joint.spring_damping else Form.ROD


def joint_sizes(frame: Frame, layout: Layout) -> Floats:
    """Return, for each joint that holds, the mean half size of the smaller moving body on it; or 0 if there is none."""
    ends = frame.view(JointView).ends
    x, y, z = layout.extents.halves.take(ends, axis=0).transpose(2, 0, 1)
    sizes = np.cbrt(x * y * z) * (ends >= 0)
    smaller = np.minimum(*np.where((sizes > 0) & frame.movable[ends], sizes, np.inf).T)
    return np.where(np.isfinite(smaller), smaller, 0)


def _range_of(joint: RigidJoint) -> tuple[float, float]:
    """Return a cord's lengths, or a slide's travel from its anchor on b."""
    if isinstance(joint, DistanceJoint) and joint.limits is not None:
        return joint.limits
    if isinstance(joint, PrismaticJoint | CylindricalJoint) and joint.limits is not None:
        return joint.limits[0] - joint.start, joint.limits[1] - joint.start
    return 0.0, 0.0


class JointMeshes:
    """Makes the models of the visible joints. Its tables have a row per slot."""

    def __init__(self) -> None:
        self._own_forms = PerNode(lambda joint: form_of(joint) if joint.visible else Form.HIDDEN, int)
        self._own_ranges = PerNode(_range_of, (float, 2))
        # For each end of each joint: the body, its stamp in the layout and the anchor; and where the spoke meets it.
        self._spokes_for, self._spoke_ends = np.empty((0, 5)), np.empty((0, 3))

    def set_joints(self, joints: Listing[RigidJoint], colors: Floats) -> None:
        """Take the joints by slot, and a linear colour for every slot."""
        self._forms, self._ranges, self._colors = np.zeros(len(colors), int), np.zeros((len(colors), 2)), colors
        self._forms[joints.slots], self._ranges[joints.slots] = self._own_forms.of(joints), self._own_ranges.of(joints)
        if len(self._spokes_for) < 2 * len(colors):  # With room to spare.
            self._spokes_for = resized(self._spokes_for, 3 * len(colors))
            self._spoke_ends = resized(self._spoke_ends, 3 * len(colors))

    def instances(self, picture: Picture, joints: JointPoses) -> Instances:
        """Return the models for one picture. A joint's are placed from its slot's origin, which is its anchor on a."""
        frame, view = picture.frame, picture.view
        shown = np.flatnonzero(self._forms[frame.view(JointView).slots])
        if not len(shown):
            return {}
        sizes = joint_sizes(frame, picture.layout)[shown]
        slots, axes = frame.view(JointView).slots[shown], joints.axes[shown]
        forms, origins = self._forms[slots], joints.anchors[shown, 0]
        spans = joints.anchors[shown, 1] - origins
        pixels = view.pixel_sizes(origins + spans / 2 - view.eye)
        rod, cord, wire, coil, knob = (
            np.maximum(share * sizes, least * pixels) for share, least in (ROD, CORD, WIRE, COIL, KNOB)
        )
        # From afar, knobs must not grow to hide the links of a chain.
        knob = np.minimum(knob, np.maximum(2 * KNOB[0] * sizes, 1.5 * rod))
        here, pins, coils = np.zeros_like(spans), forms == Form.PIN, forms == Form.COIL
        stretched, cords = forms >= Form.ROD, forms == Form.CORD
        eyes = np.where(cords | (forms == Form.EYES), 0.6, 0.8) * knob
        spokes = self._spokes(picture, joints, shown) - origins[:, None]
        guides = spans[:, None] + self._ranges[slots, :, None] * axes[:, None]
        leads = spans * np.minimum(0.1, 2 * coil / np.maximum(lengths(spans), 1e-300))[:, None]

        def bars(chosen: NDArray[np.bool_], starts: Floats, ends: Floats, radii: Floats) -> Floats:
            own = np.flatnonzero(chosen)
            return capsule_rows(slots[own], starts.take(own, axis=0), ends.take(own, axis=0), radii[own], self._colors)

        def apart(starts: Floats, ends: Floats) -> NDArray[np.bool_]:
            return np.asarray(lengths(ends - starts) > rod)

        capsules = [
            bars(forms == Form.BALL, here, here, knob),
            bars(stretched, here, here, eyes),
            bars(stretched, spans, spans, eyes),
            bars((forms == Form.ROD) | (pins & apart(here, spans)), here, spans, rod),
            bars(pins & apart(guides[:, 0], guides[:, 1]), guides[:, 0], guides[:, 1], rod),
            bars(apart(here, spokes[:, 0]), here, spokes[:, 0], rod),
            bars(apart(spans, spokes[:, 1]), spans, spokes[:, 1], rod),
            bars(coils, here, leads, wire),
            bars(coils, spans - leads, spans, wire),
            self._cords(slots[cords], spans[cords], cord[cords]),
        ]
        tips = axes * PIN_LENGTH * knob[:, None]
        cylinders, springs = map(
            with_flat_ends, (bars(pins, -tips, tips, knob), bars(coils, leads, spans - leads, coil))
        )
        springs[:, STRETCH] = wire[coils]
        return {"capsule": np.concatenate(capsules), "cylinder": cylinders, "coil": springs}

    def _spokes(self, picture: Picture, joints: JointPoses, shown: Slots) -> Floats:
        """Return where each end's spoke meets its body, in the world. With no spoke, that is its anchor."""
        frame, poses = picture.frame, picture.poses
        ends = frame.view(JointView).ends[shown].ravel()
        points = joints.anchors[shown].reshape(-1, 3)
        held = ends >= 0
        held[1::2] &= ~joints.riding[shown]
        bodies = ends[held]
        anchors = frame.view(JointView).anchors[shown].reshape(-1, 3)[held] + frame.offsets[bodies]
        layout, at = picture.layout, (2 * frame.view(JointView).slots[shown, None] + (0, 1)).ravel()[held]
        basis = np.column_stack([bodies, layout.stamps[bodies], anchors])
        if len(new := np.unique(np.flatnonzero(basis != self._spokes_for.take(at, axis=0)) // basis.shape[1])):
            # A spoke runs to the origin of a dummy that is only a marker.
            inner = _spoke_ends(layout, bodies[new], anchors[new]) * ~layout.markers[bodies[new], None]
            self._spokes_for[at[new]], self._spoke_ends[at[new]] = basis[new], inner
        points[held] = poses.origins[bodies] + rotate(poses.orientations[bodies], self._spoke_ends.take(at, axis=0))
        return points.reshape(-1, 2, 3)

    def _cords(self, slots: Slots, spans: Floats, radii: Floats) -> Floats:
        """Return the capsules of cords. A slack one sags."""
        ways, slacks = unit(spans), 0.998 * self._ranges[slots, 1] - lengths(spans)
        points = sagging(np.zeros_like(spans), spans, slacks, ways * ways[:, 1:2] - UP)
        return chain_rows(slots, points, radii, self._colors)


def _spoke_ends(layout: Layout, slots: NDArray[np.int64], anchors: Floats) -> Floats:
    """Return, for each anchor, a point deep in its body's nearest part; or itself, if it needs no spoke.

    Both are in the body's frame.
    """
    order = np.flatnonzero(np.isin(layout.slots, slots, kind="table"))
    order = order[(layout.rows[order, RADIUS] > 0) & (layout.kinds_of(order) != "bounds")]
    firsts, lasts = (np.searchsorted(layout.slots[order], slots, side) for side in ("left", "right"))
    counts = lasts - firsts
    starts = counts.cumsum() - counts
    # A pair for each anchor and each part of its body.
    owners = np.repeat(np.arange(len(slots)), counts)
    parts = order[np.arange(len(owners)) + (firsts - starts)[owners]]
    rows, kinds = layout.rows[parts], layout.kinds_of(parts)

    points = rotate(conjugate(rows[:, ROTATION]), anchors[owners] - rows[:, OFFSET]) - rows[:, CENTER]
    halves = rows[:, HALF_SIZE]
    depths = halves.min(axis=1)
    cores = halves - depths[:, None]
    # Of a hull or a mesh only the bounds are known, and their middle is the likeliest to be inside.
    inner = np.clip(points, -cores, cores) * (kinds != "mesh")[:, None]
    gaps = np.where(
        np.isin(kinds, ("sphere", "capsule")),
        lengths(points - inner) - depths,
        lengths(np.maximum(abs(points) - halves, 0)),
    )
    nearest = np.lexsort((gaps, owners))[starts[counts > 0]]
    apart = nearest[gaps[nearest] > 0.01 * depths[nearest]]
    ends = anchors.copy()
    ends[owners[apart]] = rows[apart, OFFSET] + rotate(rows[apart, ROTATION], inner[apart] + rows[apart, CENTER])
    return ends

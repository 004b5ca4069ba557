"""Joints and bare dummies as solid things: rods, cords, coils, pins, spokes and markers. No OpenGL."""

import enum
from collections.abc import Iterator, Mapping
from typing import Final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from physics.frame import Frame
from physics.geometry.arrays import Floats, lengths, unit
from physics.geometry.rotations import rotate
from physics.joints.view import JointView
from physics.model.joints import BaseJoint, CylindricalJoint, DistanceJoint, HingeJoint, PrismaticJoint, WheelJoint
from physics.model.nodes import Node
from physics.soft.view import SoftView
from render.colors import color_of, is_bare, label_of, linear, srgb
from render.geometry.layout import COLOR, COLUMNS, OFFSET, SCALE, SLOT, STRETCH, STYLE, ROTATION, Layout
from render.poses import IDENTITY, Poses
from render.drawers.soft.drawer import surface_radius
from render.spokes import spoke_ends
from render.viewpoint import Viewpoint

# Radii, as shares of the girth of the smaller moving body; then the least, in nominal pixels.
ROD: Final = (0.055, 0.8)
CORD: Final = (0.025, 0.6)
WIRE: Final = (0.05, 0.6)
COIL: Final = (0.38, 3.0)
KNOB: Final = (0.2, 2.2)
MARKER: Final = (0.26, 4.0)
BEAD: Final = (1.6, 2.6)  # Of the girth of its rope or cloth.
PIN_LENGTH: Final = 2.4  # Half of it, in radii.
CORD_PIECES: Final = 10
MAX_SAG: Final = 0.3  # As a share of a slack cord's span.
UP: Final = np.array([0.0, 1.0, 0.0])

Slots = NDArray[np.int64]


class Form(enum.IntEnum):
    HIDDEN = 0
    BALL = 1
    PIN = 2
    ROD = 3
    CORD = 4
    COIL = 5


def form_of(joint: BaseJoint) -> Form:
    if not isinstance(joint, DistanceJoint):
        axial = isinstance(joint, HingeJoint | PrismaticJoint | CylindricalJoint | WheelJoint)
        return Form.PIN if axial else Form.BALL
    if joint.spring_stiffness > 0:
        return Form.COIL
    return Form.CORD if joint.limits is not None and not joint.motor_force and not joint.spring_damping else Form.ROD


class Hardware:
    """For one layout. Its tables have a row per slot and a last one for the world, whose slot is -1."""

    def __init__(self, nodes: Mapping[int, Node], layout: Layout) -> None:
        self._layout, count = layout, layout.slot_count + 1
        self._forms, self._colors = np.zeros(count, int), np.zeros((count, 3))
        self._ranges = np.zeros((count, 2))  # A cord's lengths, or a slide's travel from its anchor on b.
        self._bare, self._labelled = np.zeros((2, count), bool)
        for slot, node in nodes.items():
            if not node.visible:
                continue
            if isinstance(node, BaseJoint):
                self._forms[slot] = form_of(node)
                if isinstance(node, DistanceJoint) and node.limits is not None:
                    self._ranges[slot] = node.limits
                elif isinstance(node, PrismaticJoint | CylindricalJoint) and node.limits is not None:
                    self._ranges[slot] = np.subtract(node.limits, node.start)
            elif is_bare(node):
                self._bare[slot], self._labelled[slot] = True, bool(label_of(node))
            else:
                continue
            self._colors[slot] = linear(srgb(color_of(node)))
        self._spoke_cache: tuple[Slots, Floats, Floats] | None = None

    def layout(self, frame: Frame, poses: Poses, view: Viewpoint) -> Layout:
        """The parts for one picture. A joint's are placed from its slot's origin, which is its anchor on a."""
        if not self._forms.any() and not self._bare.any():
            return Layout({})
        girths = self._girths(frame, poses)
        shown = np.flatnonzero(self._forms[frame.view(JointView).slots])
        slots, axes = frame.view(JointView).slots[shown], poses.axes[shown]
        forms, origins = self._forms[slots], poses.anchors[shown, 0]
        spans = poses.anchors[shown, 1] - origins
        pixels = view.pixel_sizes(origins + spans / 2 - view.eye)
        rod, cord, wire, coil, knob = (
            np.maximum(share * girths[shown], least * pixels) for share, least in (ROD, CORD, WIRE, COIL, KNOB)
        )
        # From afar, knobs must not grow to hide the links of a chain.
        knob = np.minimum(knob, np.maximum(2 * KNOB[0] * girths[shown], 1.5 * rod))
        here, pins, coils = np.zeros_like(spans), forms == Form.PIN, forms == Form.COIL
        stretched, cords = forms >= Form.ROD, forms == Form.CORD
        eyes = np.where(cords, 0.6, 0.8) * knob
        spokes = self._spokes(frame, poses, shown) - origins[:, None]
        guides = spans[:, None] + self._ranges[slots, :, None] * axes[:, None]
        leads = spans * np.minimum(0.1, 2 * coil / np.maximum(lengths(spans), 1e-300))[:, None]

        def bars(chosen: NDArray[np.bool_], starts: Floats, ends: Floats, radii: Floats) -> Floats:
            return self._bars(slots[chosen], starts[chosen], ends[chosen], radii[chosen])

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
            *self._beads(frame, poses, view),
        ]
        tips = axes * PIN_LENGTH * knob[:, None]
        cylinders, springs = bars(pins, -tips, tips, knob), bars(coils, leads, spans - leads, coil)
        for rows in (cylinders, springs):
            rows[:, SCALE.start + 1], rows[:, STRETCH] = rows[:, STRETCH], 0
        springs[:, STRETCH] = wire[coils]
        markers = self._markers(frame, poses, view, girths)
        return Layout.of_rows(
            {"capsule": np.concatenate(capsules), "cylinder": cylinders, "coil": springs, "box": markers}
        )

    def _girths(self, frame: Frame, poses: Poses) -> Floats:
        """For each joint, the size of the smaller moving body that it holds."""
        ends = frame.view(JointView).ends
        sizes = np.append(np.cbrt(self._layout.extents.halves.prod(axis=1)), 0)[ends]
        girths = np.where((sizes > 0) & frame.movable[ends], sizes, np.inf).min(axis=1)
        return np.where(np.isfinite(girths), girths, 0)

    def _spokes(self, frame: Frame, poses: Poses, shown: Slots) -> Floats:
        """Where each end's spoke meets its body, in the world. With none, that is its anchor."""
        ends = frame.view(JointView).ends[shown].ravel()
        points = poses.anchors[shown].reshape(-1, 3)
        held = ends >= 0
        held[1::2] &= ~poses.riding[shown]
        bodies = ends[held]
        anchors = frame.view(JointView).anchors[shown].reshape(-1, 3)[held] + frame.offsets[bodies]
        if self._spoke_cache is None or not all(map(np.array_equal, self._spoke_cache, (bodies, anchors))):
            inner = spoke_ends(self._layout, bodies, anchors) * ~self._bare[bodies, None]
            self._spoke_cache = bodies, anchors, inner
        points[held] = poses.origins[bodies] + rotate(poses.orientations[bodies], self._spoke_cache[2])
        return points.reshape(-1, 2, 3)

    def _cords(self, slots: Slots, spans: Floats, radii: Floats) -> Floats:
        """A slack cord hangs in a parabola, whose length is about d + 8s²/3d for a span d and a sag s."""
        reaches, ways = lengths(spans), unit(spans)
        sags = np.sqrt(3 / 8 * reaches * np.maximum(0.998 * self._ranges[slots, 1] - reaches, 0))
        drops = np.minimum(sags, MAX_SAG * reaches)[:, None] * (ways * ways[:, 1:2] - UP)
        shares = np.linspace(0, 1, CORD_PIECES + 1)[:, None]
        points = spans[:, None] * shares + drops[:, None] * 4 * shares * (1 - shares)
        starts, ends = points[:, :-1].reshape(-1, 3), points[:, 1:].reshape(-1, 3)
        return self._bars(slots.repeat(CORD_PIECES), starts, ends, radii.repeat(CORD_PIECES))

    def _beads(self, frame: Frame, poses: Poses, view: Viewpoint) -> Iterator[Floats]:
        """One on each particle that a pin holds."""
        for slot, pin in frame.view(SoftView).pins.items():
            if self._forms[slot] and (soft := frame.nodes[pin.soft]).visible:
                points = poses.particles[pin.soft][pin.particles]
                radii = np.maximum(BEAD[0] * surface_radius(soft), BEAD[1] * view.pixel_sizes(points - view.eye))
                yield self._rows(np.full(len(points), slot), points - poses.origins[slot], IDENTITY, radii)

    def _markers(self, frame: Frame, poses: Poses, view: Viewpoint, girths: Floats) -> Floats:
        held = np.full(len(self._bare), -1.0)
        np.maximum.at(held, frame.view(JointView).ends, girths[:, None])
        # One that has a label and holds nothing is there only to place the text.
        slots = np.flatnonzero(self._bare & (~self._labelled | (held >= 0)))
        sizes = np.maximum(MARKER[0] * held[slots], MARKER[1] * view.pixel_sizes(poses.origins[slots] - view.eye))
        return self._rows(slots, 0, IDENTITY, sizes)

    def _bars(self, slots: Slots, starts: Floats, ends: Floats, radii: Floats) -> Floats:
        """Capsules."""
        spans = ends - starts
        # They are alike at both ends, so each can point upward, which is never half a turn from +Y.
        x, y, z = (unit(spans) * np.where(spans[:, 1:2] < 0, -1, 1)).T
        turns = np.column_stack([z, np.zeros_like(z), -x, 1 + y])
        rows = self._rows(slots, (starts + ends) / 2, turns / np.linalg.norm(turns, axis=1, keepdims=True), radii)
        rows[:, STRETCH] = lengths(spans) / 2
        return rows

    def _rows(self, slots: Slots, offsets: ArrayLike, turns: ArrayLike, sizes: Floats) -> Floats:
        rows = np.zeros((len(slots), COLUMNS))
        rows[:, SLOT], rows[:, OFFSET], rows[:, ROTATION], rows[:, SCALE] = slots, offsets, turns, sizes[:, None]
        rows[:, COLOR], rows[:, STYLE] = self._colors[slots], 1
        return rows

"""Lines and dots that show what the engine sees."""

from collections.abc import Mapping
from typing import Final

import moderngl
import numpy as np
from numpy.typing import NDArray

from physics.frame import ContactPoints, Frame
from physics.geometry.arrays import Floats, lengths, unit
from physics.geometry.rotations import rotate
from physics.joints.view import JointView
from physics.model.bodies import Path, Solid
from physics.model.joints import BallJoint, CylindricalJoint, HingeJoint, PrismaticJoint, WheelJoint
from physics.model.nodes import Node
from physics.model.soft import SoftBody
from physics.ragdoll.view import RagdollView
from physics.soft.view import PinShape, SoftView
from physics.water.view import Buoyancies
from render.colors import SELECTED, is_bare
from render.drawers.fields import FieldLines
from render.geometry.layout import SpecCache
from render.options import DrawOptions
from render.drawers.fracture import _families
from render.poses import Poses
from render.gpu.programs import Drawable, Programs
from render.gpu.lines import DARK, LIGHT, LINE_LAYOUT, OPACITY, dots, edged_arrows, lines
from render.viewpoint import Viewpoint
from render.geometry.wireframes import piece_wireframes, wireframe

WIRE: Final = "#0b3d2e"
CONTACT: Final = "#e8202f"
VELOCITY: Final = "#1552d8"
TIE: Final = "#6d28d9"
AXIS: Final = "#0a9d8b"
BUOYANCY: Final = "#d6249f"
LOOK_AHEAD: Final = 0.25  # s; a velocity's arrow ends where the body would be by then.
LONGEST_NORMAL: Final = 40.0  # Nominal pixels, for the largest force in the scene.
LONGEST_BUOYANCY: Final = 70.0  # Likewise.
HALF_AXIS: Final = 18.0  # Nominal pixels.
# A joint's arrow grows by this many nominal pixels for each factor of ten in its force, from this many newtons.
FORCE_SCALE: Final = (12.0, 0.1)
HIDDEN_OPACITY: Final = 0.22
AXIAL: Final = (BallJoint, CylindricalJoint, HingeJoint, PrismaticJoint, WheelJoint)


class Overlays:
    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._wires, self._marks = (
            Drawable(programs, LINE_LAYOUT, mode=moderngl.TRIANGLE_STRIP, vertex_count=4) for _ in range(2)
        )
        self._wireframes = SpecCache(wireframe)
        self._wired: Mapping[int, Node] | None = None
        self.set_nodes({})

    def set_nodes(self, nodes: Mapping[int, Node]) -> None:
        self._fields = FieldLines(nodes)
        self._solids = np.array([slot for slot, node in nodes.items() if isinstance(node, Solid | SoftBody)], int)
        self._axial = np.array([slot for slot, node in nodes.items() if isinstance(node, AXIAL)], int)

    def draw_wireframes(self, frame: Frame, poses: Poses, view: Viewpoint) -> None:
        if (nodes := frame.nodes) is not self._wired:
            for pieces in _families(self._wireframes.new_among(nodes)):
                self._wireframes.keep(pieces, piece_wireframes(pieces))
            frames = self._wireframes.of(nodes)
            edges = np.concatenate([np.empty((0, 2, 3)), *frames.values()])
            rows = lines(edges[:, 0], edges[:, 1], WIRE, 1.2)
            rows[:, 0] = np.repeat(list(frames), np.array([len(own) for own in frames.values()], int))
            self._wires.set_rows(rows)
            self._wired = nodes
        self._draw_in_depth(self._wires)
        if frame.view(SoftView).shapes:
            edges = np.concatenate(
                [poses.particles[slot][_edges(own.elements)] for slot, own in frame.view(SoftView).shapes.items()]
            )
            self._marks.set_rows(lines(edges[:, 0] - view.eye, edges[:, 1] - view.eye, WIRE, 0.8))
            self._draw_in_depth(self._marks)

    def draw_fields(self, poses: Poses, view: Viewpoint, options: DrawOptions) -> None:
        if not len(self._fields.slots):
            return
        if not options.fields:
            self._marks.set_rows(self._fields.streaks(poses, view))
            self._marks.draw(self._programs.prepare("line", "line", opacity=1.0))
        if (chosen := (self._fields.slots == options.selected) | options.fields).any():
            self._marks.set_rows(np.concatenate(self._fields.outlines(chosen, options.selected, poses, view)))
            self._draw_in_depth(self._marks)

    def _draw_in_depth(self, drawable: Drawable) -> None:
        """Strong where they are in sight, and faint where they are hidden, as inside a `visual`."""
        for comparison, opacity in ((">", HIDDEN_OPACITY), ("<=", 0.9)):
            self._programs.ctx.depth_func = comparison
            drawable.draw(self._programs.prepare("line", "line", opacity=opacity))

    def draw_marks(self, frame: Frame, poses: Poses, view: Viewpoint, options: DrawOptions) -> None:
        """Marks are never hidden: most lie inside bodies, or between them."""
        slots, rows = self._solids, []
        if options.contacts is not None and len(options.contacts.forces):
            rows += _contacts(options.contacts, view)
        if options.velocities:
            rows += edged_arrows(poses.centers[slots] - view.eye, frame.velocities[slots] * LOOK_AHEAD, view, VELOCITY)
        if options.centers_of_mass:
            rows += dots(poses.centers[slots[frame.movable[slots]]] - view.eye, (DARK, 10), (LIGHT, 7.5), (DARK, 3))
        if options.buoyancies is not None and len(options.buoyancies.slots):
            rows += _buoyancies(options.buoyancies, frame, poses, view)
        selected = np.isin(frame.view(JointView).slots, list(options.outlined))
        for chosen, color in ((~selected & options.joints, TIE), (selected, SELECTED)):
            if chosen.any():
                rows += self._joints(frame, chosen, color, poses, view)
        for slot, pin in frame.view(SoftView).pins.items():
            if options.joints or slot in options.outlined:
                rows += _pin(slot, pin, SELECTED if slot in options.outlined else TIE, poses, view)
        if options.selected is not None and options.selected in frame.nodes:
            rows += _selection(frame, options.selected, options.active_point, poses, view)
        if rows:
            self._marks.set_rows(np.concatenate(rows))
            self._marks.draw(self._programs.prepare("line", "line", opacity=1.0))

    def _joints(self, frame: Frame, chosen: NDArray[np.bool_], color: str, poses: Poses, view: Viewpoint) -> list[Floats]:
        ends, forces = frame.view(JointView).ends[chosen], frame.view(JointView).forces[chosen]
        anchors = poses.anchors[chosen] - view.eye
        on_a, on_b = anchors[:, 0], anchors[:, 1]
        pixels = view.pixel_sizes(on_a)[:, None]
        held = ends >= 0
        held[:, 1] &= ~poses.riding[chosen]
        starts, stops = np.vstack([anchors[held], on_a]), np.vstack([poses.centers[ends[held]] - view.eye, on_b])
        axial = np.isin(frame.view(JointView).slots[chosen], self._axial)
        tips = poses.axes[chosen] * HALF_AXIS * pixels
        axes = (on_a - tips)[axial], (on_a + tips)[axial]
        return [
            lines(starts, stops, LIGHT, 3),
            lines(starts, stops, color, 1.5),
            lines(*axes, LIGHT, 4),
            lines(*axes, AXIS, 2.4),
            *_forces(on_a, forces, view),
            *dots(anchors.reshape(-1, 3), (LIGHT, 9), (color, 6.5)),
        ]

    def release(self) -> None:
        self._wires.release()
        self._marks.release()


def _edges(elements: NDArray[np.integer]) -> NDArray[np.integer]:
    """Of segments or triangles."""
    return elements if elements.shape[1] == 2 else elements[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)


def _forces(points: Floats, forces: Floats, view: Viewpoint) -> list[Floats]:
    sizes = FORCE_SCALE[0] * np.log10(1 + lengths(forces) / FORCE_SCALE[1]) * view.pixel_sizes(points)
    return edged_arrows(points, unit(forces) * sizes[:, None], view, CONTACT)


def _pin(slot: int, pin: PinShape, color: str, poses: Poses, view: Viewpoint) -> list[Floats]:
    middle = poses.origins[slot, None] - view.eye
    end = poses.centers[pin.body, None] - view.eye if pin.body >= 0 else middle
    return [
        lines(middle, end, LIGHT, 3),
        lines(middle, end, color, 1.5),
        *_forces(middle, pin.force[None], view),
        *dots(poses.particles[pin.soft][pin.particles] - view.eye, (LIGHT, 9), (color, 6.5)),
    ]


def _selection(frame: Frame, slot: int, active_point: int | None, poses: Poses, view: Viewpoint) -> list[Floats]:
    """What an outline does not show of the selected node."""
    node = frame.nodes[slot]

    def placed(points: Floats) -> Floats:
        return np.asarray(poses.origins[slot] - view.eye + rotate(poses.orientations[slot], points))

    if is_bare(node):
        return dots(placed(np.zeros((1, 3))), (SELECTED, 12))
    if isinstance(node, Path):
        points = placed(np.array(node.points, float))
        active = points[np.arange(len(points)) == active_point]
        return dots(points, (DARK, 13), (LIGHT, 10)) + dots(active, (DARK, 18), (LIGHT, 15), (SELECTED, 12))
    if not node.visible and any(slot in bones for _, bones in frame.view(RagdollView).figures.values()):
        edges = placed(wireframe(node))
        rows = lines(edges[:, 0], edges[:, 1], SELECTED, 1)
        rows[:, OPACITY] = 0.5
        return [rows]
    return []


def _buoyancies(buoyancies: Buoyancies, frame: Frame, poses: Poses, view: Viewpoint) -> list[Floats]:
    slots, forces = buoyancies.slots, buoyancies.forces
    # They are those of the later frame, and go along with their bodies.
    points = buoyancies.centers + poses.centers[slots] - frame.centers[slots] - view.eye
    sizes = np.sqrt(lengths(forces) / max(lengths(forces).max(), 1e-300))
    spans = unit(forces) * (LONGEST_BUOYANCY * sizes * view.pixel_sizes(points))[:, None]
    return edged_arrows(points, spans, view, BUOYANCY) + dots(points, (LIGHT, 11), (BUOYANCY, 8))


def _contacts(contacts: ContactPoints, view: Viewpoint) -> list[Floats]:
    points = contacts.points - view.eye
    # The root keeps light contacts in sight beside heavy ones.
    sizes = np.sqrt(np.maximum(contacts.forces, 0) / max(contacts.forces.max(), 1e-300))
    reaches = LONGEST_NORMAL * (0.12 + 0.88 * sizes) * view.pixel_sizes(points)
    return [
        lines(points, points + contacts.normals * reaches[:, None], CONTACT, 1.5),
        lines(points, points, LIGHT, 4.5 + 4 * sizes),
        lines(points, points, CONTACT, 3 + 4 * sizes),
    ]

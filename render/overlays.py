"""Lines and dots that show what the engine sees."""

from collections.abc import Mapping
from typing import Final

import moderngl
import numpy as np

from physics.frame import ContactPoints, Floats, Frame
from physics.model.bodies import Dummy
from physics.model.nodes import Node
from render import looks
from render.layout import PerNode
from render.options import DrawOptions
from render.poses import Poses
from render.programs import Drawable, Programs
from render.view import View
from render.wireframes import wireframe

LINE_LAYOUT: Final = ("1f 3f 3f 4f 1f", "slot", "start", "end", "color", "width")
WIRE: Final = "#0b3d2e"
CONTACT: Final = "#e8202f"
VELOCITY: Final = "#1552d8"
DARK: Final = "#161a22"
LIGHT: Final = "#ffffff"
LOOK_AHEAD: Final = 0.25  # s; a velocity's arrow ends where the body would be by then.
LONGEST_NORMAL: Final = 40.0  # Nominal pixels, for the largest force in the scene.
HIDDEN_OPACITY: Final = 0.22


class Overlays:
    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._wires, self._marks = (
            Drawable(programs, LINE_LAYOUT, mode=moderngl.TRIANGLE_STRIP, vertex_count=4) for _ in range(2)
        )
        self._wireframes = PerNode(wireframe)
        self._wired: Mapping[int, Node] | None = None

    def draw_wireframes(self, nodes: Mapping[int, Node]) -> None:
        """Strong where they are in sight, and faint where they are hidden, as inside a `visual`."""
        if nodes is not self._wired:
            frames = self._wireframes.of(nodes)
            edges = np.concatenate([np.empty((0, 2, 3)), *frames.values()])
            rows = _lines(edges[:, 0], edges[:, 1], WIRE, 1.2)
            rows[:, 0] = np.repeat(list(frames), np.array([len(own) for own in frames.values()], int))
            self._wires.set_rows(rows)
            self._wired = nodes
        ctx = self._programs.ctx
        for comparison, opacity in ((">", HIDDEN_OPACITY), ("<=", 0.9)):
            ctx.depth_func = comparison
            self._wires.draw(self._programs.ready("line", "line", opacity=opacity))

    def draw_marks(self, frame: Frame, slots: np.ndarray, poses: Poses, view: View, options: DrawOptions) -> None:
        """Marks are never hidden: most lie inside bodies, or between them."""
        moving = slots[frame.movable[slots]]
        rows = []
        if options.contacts is not None and len(options.contacts.forces):
            rows += _contacts(options.contacts, view)
        if options.velocities:
            rows += _arrows(poses.centers[slots] - view.eye, frame.velocities[slots] * LOOK_AHEAD, view)
        if options.centers_of_mass:
            centers = poses.centers[moving] - view.eye
            rows += [_lines(centers, centers, color, width) for color, width in ((DARK, 10), (LIGHT, 7.5), (DARK, 3))]
        selected = None if options.selected is None else frame.nodes.get(options.selected)
        if isinstance(selected, Dummy) and not selected.shapes and selected.visual is None:
            # A bare anchor has nothing to outline.
            origin = np.atleast_2d(poses.origins[options.selected] - view.eye)
            rows.append(_lines(origin, origin, looks.SELECTED, 12))
        if rows:
            self._marks.set_rows(np.concatenate(rows))
            self._marks.draw(self._programs.ready("line", "line", opacity=1.0))

    def release(self) -> None:
        self._wires.release()
        self._marks.release()


def _lines(starts: Floats, ends: Floats, color: str, widths: float | Floats) -> Floats:
    rows = np.empty((len(starts), 12))
    rows[:, 0], rows[:, 1:4], rows[:, 4:7] = -1, starts, ends
    rows[:, 7:11], rows[:, 11] = (*looks.srgb(color), 1), widths
    return rows


def _metres_per_pixel(points: Floats, view: View) -> Floats:
    return np.asarray(np.linalg.norm(points, axis=1) * view.pen / view.focal_length)


def _contacts(contacts: ContactPoints, view: View) -> list[Floats]:
    points = contacts.points - view.eye
    # The root keeps light contacts in sight beside heavy ones.
    sizes = np.sqrt(np.maximum(contacts.forces, 0) / max(contacts.forces.max(), 1e-300))
    lengths = LONGEST_NORMAL * (0.12 + 0.88 * sizes) * _metres_per_pixel(points, view)
    return [
        _lines(points, points + contacts.normals * lengths[:, None], CONTACT, 1.5),
        _lines(points, points, LIGHT, 4.5 + 4 * sizes),
        _lines(points, points, CONTACT, 3 + 4 * sizes),
    ]


def _arrows(starts: Floats, spans: Floats, view: View) -> list[Floats]:
    lengths = np.linalg.norm(spans, axis=1)
    shown = lengths > _metres_per_pixel(starts, view)
    starts, ways, lengths = starts[shown], spans[shown] / lengths[shown, None], lengths[shown]
    tips = starts + spans[shown]
    heads = np.minimum(11 * _metres_per_pixel(tips, view), lengths / 2)[:, None]
    across = np.cross(ways, tips)
    across /= np.maximum(np.linalg.norm(across, axis=1, keepdims=True), 1e-300)
    tails = starts, tips - heads * (ways + 0.45 * across), tips - heads * (ways - 0.45 * across)
    return [_lines(tail, tips, color, width) for color, width in ((LIGHT, 4), (VELOCITY, 2.4)) for tail in tails]

"""The overlays that serve all types of node: wireframes, contacts, velocities and centres of mass and of buoyancy."""

from collections.abc import Collection, Mapping
from typing import Any, Final

import numpy as np

from physics.frame import ContactPoints, Frame
from physics.geometry.arrays import Floats, lengths, unit
from physics.model.nodes import Node
from physics.model.per_node import NodeFilter, listing_of
from physics.water.view import Buoyancies
from render.drawer import Drawer, Picture
from render.drawers import DRAWERS
from render.geometry.layout import SpecCache
from render.geometry.wireframes import NO_EDGES
from render.gpu.lines import FORCE, LIGHT, LineBatch, dots, edged_arrows, lines, mass_dots
from render.gpu.programs import Programs
from render.marks.arrows import draw_arrows
from render.marks.marks import type_size
from render.marks.painter import Painter
from render.marks.sketch import Sketch
from render.marks.trails import draw_trail
from render.poses import Poses
from render.viewpoint import Viewpoint

WIRE: Final = "#0b3d2e"
VELOCITY: Final = "#1552d8"
BUOYANCY: Final = "#d6249f"
LOOK_AHEAD: Final = 0.25  # s; a velocity's arrow ends where the body would be by then.
# In nominal pixels, the arrows of the largest forces in the scene.
LONGEST_NORMAL: Final = 40.0
LONGEST_BUOYANCY: Final = 70.0


class Overlays:
    """Draws the lines and dots that show what the engine sees, with those that the drawers add."""

    def __init__(self, programs: Programs) -> None:
        self._wires, self._marks = LineBatch(programs), LineBatch(programs)
        self._painter = Painter(programs)
        self._wireframes = SpecCache(lambda nodes: DRAWERS[type(nodes[0])].wireframes_of_all(nodes))
        self._wired: Mapping[int, Node] | None = None  # The nodes whose wireframes are on the GPU.
        self._shows_motion = NodeFilter(lambda node: DRAWERS[type(node)].shows_motion)
        self.set_nodes({})

    def set_nodes(self, nodes: Mapping[int, Node]) -> None:
        listing = listing_of(nodes)
        self._bodies = listing.slots[self._shows_motion.of(listing)]

    def draw_wireframes(self, picture: Picture, drawers: Collection[Drawer[Any]]) -> None:
        """Draw the edges of all that collides."""
        if (nodes := picture.frame.nodes) is not self._wired:
            by_slot = self._wireframes.by_slot(nodes)
            edges = np.concatenate([NO_EDGES, *by_slot.values()])
            rows = lines(edges[:, 0], edges[:, 1], WIRE, 1.2)
            rows[:, 0] = np.repeat(list(by_slot), np.array([len(own) for own in by_slot.values()], int))
            self._wires.set_rows(rows)
            self._wired = nodes
        self._wires.draw_x_ray()
        edges = np.concatenate([NO_EDGES, *(drawer.moving_edges(picture) for drawer in drawers)]) - picture.view.eye
        if len(edges):
            self._marks.set_rows(lines(edges[:, 0], edges[:, 1], WIRE, 0.8))
            self._marks.draw_x_ray()

    def draw_marks(self, picture: Picture, drawers: Collection[Drawer[Any]]) -> None:
        """Draw the marks that the options ask for. Nothing hides them, as most lie inside bodies or between them."""
        frame, poses, view, options = picture.frame, picture.poses, picture.view, picture.options
        slots, rows = self._bodies, []
        if options.contacts is not None and len(options.contacts.forces):
            rows += _contact_marks(options.contacts, view)
        if options.velocities:
            rows += edged_arrows(poses.centers[slots] - view.eye, frame.velocities[slots] * LOOK_AHEAD, view, VELOCITY)
        if options.centers_of_mass:
            rows += mass_dots(poses.centers[slots[frame.movable[slots]]] - view.eye)
        if options.buoyancies is not None and len(options.buoyancies.slots):
            rows += _buoyancy_marks(options.buoyancies, frame, poses, view)
        for drawer in drawers:
            rows += drawer.marks(picture)
        if rows:
            self._marks.set_rows(np.concatenate(rows))
            self._marks.draw()

    def draw_explanations(self, picture: Picture, taken: list[Floats]) -> list[Floats]:
        """Draw the options' marks, and their sketch over those. Return the boxes `taken`, with those that they take."""
        marks, over = picture.options.marks, picture.options.sketch
        taken = [*taken, *over.taken] if over else taken
        if marks:
            sketch, poses, view, em = Sketch(taken), picture.poses, picture.view, type_size(picture.view.size)
            for trail in marks.trails:
                draw_trail(sketch, trail, poses.time, poses.centers[trail.slot], view, em)
            draw_arrows(sketch, marks, poses.centers, view, em)
            self._painter.draw(sketch)
            taken = sketch.taken
        if over:
            self._painter.draw(over)
        return taken

    def release(self) -> None:
        self._painter.release()
        self._wires.release()
        self._marks.release()


def _buoyancy_marks(buoyancies: Buoyancies, frame: Frame, poses: Poses, view: Viewpoint) -> list[Floats]:
    slots, forces = buoyancies.slots, buoyancies.forces
    # They are those of the later frame, and go along with their bodies.
    points = buoyancies.centers + poses.centers[slots] - frame.centers[slots] - view.eye
    sizes = np.sqrt(lengths(forces) / max(lengths(forces).max(), 1e-300))
    spans = unit(forces) * (LONGEST_BUOYANCY * sizes * view.pixel_sizes(points))[:, None]
    return edged_arrows(points, spans, view, BUOYANCY) + dots(points, (LIGHT, 11), (BUOYANCY, 8))


def _contact_marks(contacts: ContactPoints, view: Viewpoint) -> list[Floats]:
    points = contacts.points - view.eye
    # The root keeps light contacts in sight beside heavy ones.
    sizes = np.sqrt(np.maximum(contacts.forces, 0) / max(contacts.forces.max(), 1e-300))
    reaches = LONGEST_NORMAL * (0.12 + 0.88 * sizes) * view.pixel_sizes(points)
    return [
        lines(points, points + contacts.normals * reaches[:, None], FORCE, 1.5),
        lines(points, points, LIGHT, 4.5 + 4 * sizes),
        lines(points, points, FORCE, 3 + 4 * sizes),
    ]

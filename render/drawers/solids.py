"""How rigid bodies and dummies are drawn: as their shapes, or their `visual`."""

from collections.abc import Mapping
from typing import Final, TypeVar

import numpy as np

from physics.geometry.arrays import Floats
from physics.joints.view import JointView
from physics.model.bodies import Dummy, Material, Rigid
from physics.model.per_node import Listing, NodeFilter
from physics.model.shapes import Box, Mesh, Plane, Shape
from render.colors import GROUND, SELECTED, linear, palette_color, srgb
from render.drawer import Drawer, Picture, label_of
from render.drawers.joints.joint_meshes import joint_sizes
from render.geometry.layout import Instances, Layout, Part, Parts, instance_rows
from render.geometry.shapes import MeshFiles, box_part, mesh_parts, shape_part, with_material
from render.geometry.wireframes import shapes_wireframe
from render.gpu.lines import OPACITY, dots, lines
from render.gpu.programs import Programs

SomeSolid = TypeVar("SomeSolid", bound=Rigid | Dummy)

MATERIAL_COLORS: Final[dict[Material, str]] = {
    "wood": "#cfa06c",
    "steel": "#c6cbd2",
    "rubber": "#3d4048",
    "ice": "#bfe4f4",
    "foam": "#f5d76b",
    "glass": "#b9e3df",
    "concrete": "#b5b3ad",
}
DUMMY_COLOR: Final = "#cfd4db"
MARKER_COLOR: Final = "#464c56"
# Half a marker's side, as a share of the size of the largest joint on it; then the least, in nominal pixels.
MARKER_SIZE: Final = (0.26, 4.0)


def shown_shapes(node: Rigid | Dummy) -> tuple[Shape, ...]:
    """Return the shapes that a solid is drawn as: its `visual`, or else those that collide."""
    visual = Mesh(file=node.visual) if isinstance(node.visual, str) else node.visual
    return node.shapes if visual is None else (visual,)


class SolidDrawer(Drawer[SomeSolid]):
    """Draws a body as its shapes, in its material."""

    shows_motion = True

    @classmethod
    def seed_name(cls, node: SomeSolid) -> str:
        """Return the name that picks a body's default colour, and seeds its material's pattern."""
        return node.name

    @classmethod
    def default_color(cls, node: SomeSolid) -> str:
        return palette_color(cls.seed_name(node)) if node.material is None else MATERIAL_COLORS[node.material]

    @classmethod
    def parts(cls, node: SomeSolid, files: MeshFiles) -> Parts:
        return tuple(part for shape in shown_shapes(node) for part in cls.shape_parts(node, shape, files))

    @classmethod
    def shape_parts(cls, node: SomeSolid, shape: Shape, files: MeshFiles) -> list[Part]:
        """Return the parts that show one of a body's shapes."""
        color = cls.color(node)
        if isinstance(shape, Mesh):
            parts = mesh_parts(shape, files.load(shape), color, node.color is not None)
        else:
            parts = [cls._box_part(node, shape, color) if isinstance(shape, Box) else shape_part(shape, color)]
        if node.material is None:
            return parts
        return [with_material(part, node.material, cls.seed_name(node)) for part in parts]

    @classmethod
    def _box_part(cls, node: SomeSolid, shape: Box, color: str) -> Part:
        return box_part("box", shape, color)

    @classmethod
    def wireframe(cls, node: SomeSolid) -> Floats:
        return shapes_wireframe(node.shapes)


class RigidDrawer(SolidDrawer[Rigid]):
    """Draws rigid bodies, and the bones of ragdolls."""

    def marks(self, picture: Picture) -> list[Floats]:
        """Return the wireframe of a selected bone that a skin stands in for."""
        slot = picture.options.selected
        if slot is None or slot not in self.nodes or self.nodes[slot].visible or picture.layout.owners[slot] == slot:
            return []
        edges = picture.poses.to_world(slot, self.wireframe(self.nodes[slot]), picture.view.eye)
        rows = lines(edges[:, 0], edges[:, 1], SELECTED, 1)
        rows[:, OPACITY] = 0.5
        return [rows]


class DummyDrawer(SolidDrawer[Dummy]):
    """Draws dummies. One with no shapes is only an anchor for joints or a place for a label, and is a small cube."""

    outlines_instances = False

    @classmethod
    def default_color(cls, node: Dummy) -> str:
        if node.material is not None:
            return MATERIAL_COLORS[node.material]
        if _is_bare(node):
            return MARKER_COLOR
        return GROUND if any(isinstance(shape, Plane) for shape in node.shapes) else DUMMY_COLOR

    @classmethod
    def _box_part(cls, node: Dummy, shape: Box, color: str) -> Part:
        # Drawn edges would show the seams of a wall or floor that is made of several boxes.
        return box_part("slab", shape, color, style=len(node.shapes) == 1)

    @classmethod
    def wireframe(cls, node: Dummy) -> Floats:
        return shapes_wireframe(node.shapes, dummy=True)

    @classmethod
    def is_marker(cls, node: Dummy) -> bool:
        return node.visible and _is_bare(node)

    @classmethod
    def may_be_scenery(cls, node: Dummy) -> bool:
        return True

    def __init__(self, programs: Programs) -> None:
        super().__init__(programs)
        self._is_marker = NodeFilter(self.is_marker)

    def set_nodes(self, nodes: Mapping[int, Dummy], layout: Layout) -> None:
        if nodes is self.nodes:
            return
        super().set_nodes(nodes, layout)
        markers = self._is_marker.where(Listing(nodes))
        self._markers = np.array(list(markers), int)
        self._labelled = np.array([bool(label_of(node)) for node in markers.values()], bool)
        self._colors = linear([srgb(self.color(node)) for node in markers.values()])

    def instances(self, picture: Picture) -> Instances:
        if not len(self._markers):
            return {}
        frame, view = picture.frame, picture.view
        # By slot, the size of the largest joint on it, or -1. The last is the world's.
        held = np.full(picture.layout.slot_count + 1, -1.0)
        np.maximum.at(held, frame.view(JointView).ends, joint_sizes(frame, picture.layout)[:, None])
        # One that has a label and holds nothing is there only to place the text.
        shown = ~self._labelled | (held[self._markers] >= 0)
        slots = self._markers[shown]
        pixels = view.pixel_sizes(picture.poses.origins[slots] - view.eye)
        sizes = np.maximum(MARKER_SIZE[0] * held[slots], MARKER_SIZE[1] * pixels)
        return {"box": instance_rows(slots, np.zeros((len(slots), 3)), sizes, self._colors[shown])}

    def marks(self, picture: Picture) -> list[Floats]:
        """Return a dot on a selected dummy that has nothing to outline."""
        slot = picture.options.selected
        if slot is None or slot not in self.nodes or not _is_bare(self.nodes[slot]):
            return []
        return dots(picture.poses.origins[slot, None] - picture.view.eye, (SELECTED, 12))


def _is_bare(dummy: Dummy) -> bool:
    return not dummy.shapes and dummy.visual is None

"""The seam between the renderer and each type of node.

Every method has a default. With none overridden, a node has a colour and a label, and nothing else is drawn. A drawer
has three ways to show its nodes, from the least work to the most:

1. `parts` gives models that are fixed in a node's frame.
2. `place` and `instances` give built-in models anew for each picture, as from the arrays of the system's view.
3. The `draw_` methods draw with programs and buffers of its own.

The first two get shadows, ambient occlusion, a selection outline, bounds and the place of a label from the renderer.
"""

from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, TypeVar

from physics.frame import Frame
from physics.geometry.arrays import Floats
from physics.model.bodies import BaseNode
from physics.model.nodes import Node
from render.colors import palette_color
from render.geometry.layout import Instances, Layout, Parts
from render.geometry.shapes import MeshFiles
from render.geometry.wireframes import NO_EDGES
from render.gpu.framebuffers import SceneBuffer
from render.gpu.programs import Programs
from render.lighting import Lighting
from render.options import DrawOptions
from render.poses import Poses
from render.viewpoint import Viewpoint

SomeNode = TypeVar("SomeNode", bound=Node)
Purpose = Literal["shadow", "depth", "outline"]


@dataclass(frozen=True, eq=False)
class Picture:
    """All that is known about the picture being drawn."""

    frame: Frame  # The later of the two.
    poses: Poses
    layout: Layout
    view: Viewpoint
    options: DrawOptions
    lighting: Lighting


def label_of(node: Node) -> str:
    """Return the text that is shown beside a node, which may be empty."""
    return node.label if isinstance(node, BaseNode) and node.visible and node.label.strip() else ""


class Drawer(Generic[SomeNode]):
    """Draws one or more types of node. It is only ever called for a frame that has some of them."""

    # Its nodes get the marks of the velocity and centre of mass overlays.
    shows_motion: ClassVar[bool] = False
    # A selected node's `instances` get an outline, as its parts always do.
    outlines_instances: ClassVar[bool] = True
    # It writes every other row of the shadow map, for a half shadow. Lookups must then take in two rows alike.
    stripes_shadows: ClassVar[bool] = False

    # These describe nodes, and need no OpenGL: the editor and the exporter use them too.

    @classmethod
    def color(cls, node: SomeNode) -> str:
        """Return a node's own colour, or else its default one, as "#rrggbb"."""
        return cls.default_color(node) if node.color is None else node.color

    @classmethod
    def default_color(cls, node: SomeNode) -> str:
        """Pick the colour of a node that has none."""
        return palette_color(node.name)

    @classmethod
    def parts(cls, node: SomeNode, files: MeshFiles) -> Parts:
        """Return the models that show a node, in its own frame. It is called once for each spec, hidden or not."""
        return ()

    @classmethod
    def parts_of_all(cls, nodes: Sequence[SomeNode], files: MeshFiles) -> list[Parts]:
        """Return the `parts` of each of these new specs. Override it if they are quicker to make together."""
        return [cls.parts(node, files) for node in nodes]

    @classmethod
    def members(cls, frame: Frame) -> Mapping[int, Sequence[int]]:
        """Return, by slot, the other nodes that make up each of its own, as bones do a ragdoll.

        They are hidden, selected and labelled with it. If it has parts itself, theirs only give it bounds.
        """
        return {}

    @classmethod
    def revise_parts(cls, frame: Frame, parts: MutableMapping[int, Parts]) -> None:
        """Put in, by slot, the parts that a spec alone does not decide. It is called when the frame's nodes change."""

    @classmethod
    def wireframe(cls, node: SomeNode) -> Floats:
        """Return the edges of what collides, as pairs of points in the node's own frame."""
        return NO_EDGES

    @classmethod
    def wireframes_of_all(cls, nodes: Sequence[SomeNode]) -> list[Floats]:
        """Return the `wireframe` of each of these new specs. Override it if they are quicker to make together."""
        return [cls.wireframe(node) for node in nodes]

    @classmethod
    def place(cls, poses: Poses) -> None:
        """Set the poses of those of its nodes that do not move as rigid bodies, as by `Poses.set_particles`."""

    @classmethod
    def is_marker(cls, node: SomeNode) -> bool:
        """Return whether a node with no parts stands for a point, which cameras frame and joints' spokes run to."""
        return False

    @classmethod
    def may_be_scenery(cls, node: SomeNode) -> bool:
        """Return whether a camera that frames the scene may cut a node off, if it is far larger than all the rest."""
        return False

    @classmethod
    def framing_points(cls, nodes: Mapping[int, SomeNode], poses: Poses) -> Floats | None:
        """Return the points in the world that a camera must take in for these nodes, or None to use their bounds."""
        return None

    @classmethod
    def has_label_below(cls, node: SomeNode) -> bool:
        """Return whether a node's label hangs under it, and does not stand over it."""
        return False

    # A renderer has one instance for as long as its frames have any of these nodes.

    def __init__(self, programs: Programs) -> None:
        self.programs = programs
        self.nodes: Mapping[int, SomeNode] = {}

    def set_nodes(self, nodes: Mapping[int, SomeNode], layout: Layout) -> None:
        """Take its nodes, by slot. It is called only when a shape or a look changes: loop over nodes here."""
        self.nodes = nodes

    def release(self) -> None:
        """Free its OpenGL objects."""

    # These are called for each picture, in this order.

    def arrange(self, picture: Picture) -> None:
        """Work out and upload what its passes will need."""

    def instances(self, picture: Picture) -> Instances:
        """Return opaque spheres, capsules, cylinders or boxes for this picture alone, as rows from `instance_rows`.

        The renderer leaves out those of hidden nodes.
        """
        return {}

    def draw_silhouettes(self, picture: Picture, purpose: Purpose, **uniforms: Any) -> None:
        """Draw its own meshes unshaded: for a shadow map, for ambient occlusion, or later for the outline."""

    def draw_opaque(self, picture: Picture) -> None:
        """Draw its own opaque meshes, before all parts and instances."""

    def draw_refractive(self, picture: Picture, scene: SceneBuffer) -> None:
        """Draw what tints or bends the opaque picture behind it. The scene's framebuffer must be left bound."""

    def draw_transparent(self, picture: Picture) -> None:
        """Draw with premultiplied alpha, over glass. Depth is tested, and not written."""

    def moving_edges(self, picture: Picture) -> Floats:
        """Return the edges of what collides and has no fixed `wireframe`, as pairs of points in the world."""
        return NO_EDGES

    def draw_guides(self, picture: Picture) -> None:
        """Draw lines that solids may hide, over the wireframes. The state is as for `draw_transparent`."""

    def marks(self, picture: Picture) -> list[Floats]:
        """Return rows of lines and dots that nothing hides: its overlay, and what marks its selected node."""
        return []

    def label_notes(self, picture: Picture) -> Mapping[int, str]:
        """Return, by slot, a line of text to go under a node's label."""
        return {}

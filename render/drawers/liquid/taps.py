"""The taps' drawer: a spout on whatever carries each."""

from typing import Final

import numpy as np

from physics.geometry.arrays import Floats, unit
from physics.geometry.rotations import product, rotate, turn_between
from physics.liquid.view import LiquidView
from physics.model.liquid import TapField
from physics.model.shapes import Cylinder, Sphere
from render.colors import SELECTED
from render.drawer import Drawer, Picture
from render.geometry.layout import IDENTITY, Parts
from render.geometry.shapes import MeshFiles, plain_part
from render.geometry.wireframes import UP
from render.gpu import lines
from render.poses import Poses

CHROME: Final = "#aeb6c2"
# In radii of the jet: the radius of each ring, and from where to where it runs behind the mouth.
RINGS: Final = ((1.5, -0.3, 0.9), (1.25, 0.9, 3.6), (1.5, 3.6, 4.1))


class TapDrawer(Drawer[TapField]):
    """Draws taps. In its own frame a tap's mouth is at the origin, and it pours along −Y."""

    @classmethod
    def default_color(cls, node: TapField) -> str:
        return CHROME

    @classmethod
    def parts(cls, node: TapField, files: MeshFiles) -> Parts:
        size, color = node.radius, cls.color(node)
        rings = [
            Cylinder(radius=girth * size, height=(end - start) * size, position=(0, (start + end) / 2 * size, 0))
            for girth, start, end in RINGS
        ]
        cap = Sphere(radius=1.25 * size, position=(0, RINGS[-1][2] * size, 0))
        return *(plain_part(ring, color) for ring in rings), plain_part(cap, color)

    @classmethod
    def place(cls, poses: Poses) -> None:
        for slot, spout in poses.current.view(LiquidView).taps.items():
            if isinstance(node := poses.current.nodes.get(slot), TapField):
                carrier = spout.carrier
                origin, turn = (
                    (0.0, IDENTITY) if carrier is None else (poses.origins[carrier], poses.orientations[carrier])
                )
                poses.origins[slot] = origin + rotate(turn, node.position)
                poses.orientations[slot] = product(turn, turn_between(UP, -unit(np.array(node.direction))))

    def marks(self, picture: Picture) -> list[Floats]:
        """Return a dot on each selected tap's mouth, and an arrow the way that it points."""
        poses, view, options, rows = picture.poses, picture.view, picture.options, []
        slots = np.array(list(self.nodes))
        selected = np.isin(slots, list(options.outlined))
        for chosen, color in ((~selected & options.fields, lines.LINK), (selected, SELECTED)):
            if chosen.any():
                points, ways = poses.origins[slots[chosen]] - view.eye, rotate(poses.orientations[slots[chosen]], -UP)
                rows += lines.edged_arrows(points, ways * 26 * view.pixel_sizes(points)[:, None], view, color)
                rows += lines.dots(points, (lines.LIGHT, 9), (color, 6.5))
        return rows

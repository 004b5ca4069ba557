"""The gears' drawer: teeth on wheels that meet, a belt round those that are apart, and a mark between any two."""

import math
from collections.abc import Mapping
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats
from physics.model.joints import GearJoint
from render.colors import SELECTED, linear, srgb
from render.drawer import Drawer, Picture
from render.drawers.gears.belts import Belts
from render.drawers.gears.shafts import shafts_of
from render.drawers.gears.teeth import Teeth
from render.geometry.layout import IDENTITY, Instances, Layout
from render.gpu import lines
from render.poses import Poses

BELT_COLOR: Final = "#343a45"
DASHES: Final = 9
COG_TEETH: Final = 8


class GearDrawer(Drawer[GearJoint]):
    """Draws gears. A selected one is shown as in the joints' overlay."""

    outlines_instances = False

    @classmethod
    def default_color(cls, node: GearJoint) -> str:
        return BELT_COLOR

    @classmethod
    def place(cls, poses: Poses) -> None:
        """Put each gear's origin half way between its joints, with the world's axes."""
        shafts = shafts_of(poses)
        poses.origins[shafts.slots], poses.orientations[shafts.slots] = shafts.anchors.mean(axis=1), IDENTITY

    @classmethod
    def framing_points(cls, nodes: Mapping[int, GearJoint], poses: Poses) -> Floats:
        shafts = shafts_of(poses)
        return shafts.anchors[[nodes[slot].visible for slot in shafts.slots.tolist()]].reshape(-1, 3)

    def set_nodes(self, nodes: Mapping[int, GearJoint], layout: Layout) -> None:
        super().set_nodes(nodes, layout)
        self._colors = np.zeros((layout.slot_count, 3))
        self._colors[list(nodes)] = linear([srgb(self.color(node)) for node in nodes.values()])
        self._fitted: bytes | None = None  # The gears that the teeth and belts were fitted to.

    def arrange(self, picture: Picture) -> None:
        self._shafts = shafts = shafts_of(picture.poses)
        if self._fitted != shafts.slots.tobytes():
            ratios = {row: gear.ratio for row, slot in enumerate(shafts.slots) if (gear := self.nodes[slot]).visible}
            self._fitted, self._teeth = shafts.slots.tobytes(), Teeth(picture, shafts, ratios)
            self._belts = Belts(picture, shafts, {row: ratios[row] for row in ratios if row not in self._teeth.gears})

    def instances(self, picture: Picture) -> Instances:
        models = dict(self._belts.instances(picture, self._shafts, self._colors))
        teeth = self._teeth.boxes(picture.poses)
        return models | {"box": np.concatenate([teeth, models.get("box", teeth[:0])])}

    def marks(self, picture: Picture) -> list[Floats]:
        """Return a dashed line between the joints of each selected gear, with a cog at each."""
        selected, view = np.isin(self._shafts.slots, list(picture.options.outlined)), picture.view
        rows = []
        for chosen, color in ((~selected & picture.options.joints, lines.LINK), (selected, SELECTED)):
            if not chosen.any():
                continue
            ends = self._shafts.anchors[chosen] - view.eye
            shares = np.linspace(0, 1, 2 * DASHES + 2)[1:-1, None]
            dashes = (ends[:, :1] + shares * (ends[:, 1:] - ends[:, :1])).reshape(-1, 2, 3)
            angles = np.arange(4 * COG_TEETH + 1) * math.tau / (4 * COG_TEETH)
            reaches = np.where(np.arange(len(angles)) % 4 < 2, 14.0, 10.0)
            outline = (reaches * (np.cos(angles), np.sin(angles))).T @ view.axes[:2]
            cogs = ends[:, :, None] + view.pixel_sizes(ends)[..., None, None] * outline
            starts = np.vstack([dashes[:, 0], cogs[:, :, :-1].reshape(-1, 3)])
            stops = np.vstack([dashes[:, 1], cogs[:, :, 1:].reshape(-1, 3)])
            rows += [lines.lines(starts, stops, lines.LIGHT, 3.6), lines.lines(starts, stops, color, 1.9)]
        return rows

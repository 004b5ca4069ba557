"""Each body of liquid as one picture sees it: where it is, what it lies on, and what it does to light. No OpenGL."""

import dataclasses
import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final, cast

import numpy as np

from physics.geometry.arrays import Floats
from physics.geometry.rotations import matrix_of
from physics.model.water import Water
from physics.water.view import WaterView
from render.drawers.water.height_field import HeightField, blend_surface
from render.drawers.water.optics import froth_of, optics_of
from render.geometry.layout import OFFSET, SCALE, SLOT
from render.poses import Poses
from render.viewpoint import Viewpoint

# Layers may miss each other by this share of the upper one's size.
LAYER_SLACK: Final = 0.03


@dataclass(frozen=True, eq=False)
class LiquidVolume:
    """One liquid in one picture. Its own frame starts at the middle of its level: its position plus its rise."""

    slot: int
    node: Water
    color: Floats
    axes: Floats  # As columns.
    eye: Floats  # The camera, in its own frame.
    depth: float  # From its level down to its bed, or to the level of what it lies on.
    rise: float  # How far its level stands above its position.
    surface: HeightField
    time: float
    under: "LiquidVolume | None" = None  # The liquid that it lies on.
    covered: bool = False  # Whether another lies on it.

    @property
    def bounds(self) -> Floats:
        """The lowest and highest corners of all that it may fill."""
        x, z = self.surface.size / 2
        return np.array(
            [(-x, -self.depth - (self.under.surface.reach if self.under else 0), -z), (x, self.surface.reach, z)]
        )

    @property
    def bed_depth(self) -> float:
        """The depth from its level down to the bed of the lowest layer."""
        return max(self.node.size[1] + self.rise, self.depth + self.under.bed_depth if self.under else 0)

    @property
    def camera_distance(self) -> float:
        """The distance from the camera to its calm shape."""
        x, z = self.surface.size / 2
        return math.dist(self.eye, np.clip(self.eye, (-x, -self.depth, -z), (x, 0, z)))

    @property
    def grain(self) -> float:
        """The length in which its foam's pattern repeats."""
        return min(float(self.surface.size.max()) / 5, 4.0)

    @property
    def drift(self) -> Floats:
        """How far the foam's pattern has moved with the flow along X and Z, and through time, in repeats."""
        along = (np.array(self.node.flow) @ self.axes)[::2] / self.grain
        return np.asarray(np.append(along, 0.25 / math.sqrt(self.grain)) * self.time % 1)

    def floors(self, xs: Floats, zs: Floats) -> Floats:
        """Return the heights of its underside, over a grid as for `HeightField.heights`."""
        if self.under is None:
            return np.full((len(zs), len(xs)), -self.depth)
        x, _, z = self.under.eye - self.eye
        return self.under.surface.heights(xs + x, zs + z) - self.depth

    @property
    def froth(self) -> float:
        """How readily it foams and sprays, from 0 to 1."""
        return 0.0 if self.covered else froth_of(self.node)

    def optics(self) -> dict[str, Any]:
        """Return the uniforms of shaders/water.frag that say how it absorbs, scatters and mirrors light."""
        return optics_of(self.node, self.color, self.node.size[1], min(self.node.size)) | {
            # Two liquids bend and mirror light much less where they meet than either does against air.
            "contrast": 0.4 if self.covered else 1.0,
            "froth": self.froth,
        }


def place_liquids(colors: Mapping[int, Floats], poses: Poses, view: Viewpoint) -> list[LiquidVolume]:
    """Return the liquids to draw, the farthest first. `colors` has the linear colour of each, by slot."""
    liquids = []
    for slot, color in colors.items():
        node, axes = cast(Water, poses.current.nodes[slot]), matrix_of(poses.orientations[slot])
        rise = poses.current.view(WaterView).rises[slot]
        if poses.glides(slot):
            rise += (1 - poses.blend) * (poses.previous.view(WaterView).rises[slot] - rise)
        eye = (view.eye - poses.origins[slot]) @ axes - (0, rise, 0)
        surface = blend_surface(slot, np.array(node.size[::2], float), poses)
        liquids.append(LiquidVolume(slot, node, color, axes, eye, node.size[1] + rise, rise, surface, poses.time))
    # From the bottom up, so that each ends up on the highest of those under it.
    liquids.sort(key=lambda liquid: -liquid.eye[1])
    for lower, upper in itertools.combinations(range(len(liquids)), 2):
        above, below = liquids[upper], liquids[lower]
        if _lies_on(above, below):
            liquids[upper] = dataclasses.replace(above, under=below, depth=below.eye[1] - above.eye[1])
            liquids[lower] = dataclasses.replace(below, covered=_covers(above, below))
    return sorted(liquids, key=lambda liquid: (-liquid.camera_distance, -liquid.surface.size.prod()))


def place_beds(slabs: Floats, liquids: Sequence[LiquidVolume]) -> None:
    """Move tanks' beds in a layout's rows of slabs, so that tanks stacked as layers have them under the lowest."""
    for liquid in liquids:
        if liquid.node.tank:
            beds = slabs[:, SLOT] == liquid.slot
            slabs[beds, OFFSET.start + 1] = liquid.rise - liquid.bed_depth - slabs[beds, SCALE.start + 1]


def _lies_on(above: LiquidVolume, below: LiquidVolume) -> bool:
    return bool(0 < below.eye[1] - above.eye[1] <= (1 + LAYER_SLACK) * above.depth and _covers(below, above))


def _covers(wide: LiquidVolume, narrow: LiquidVolume) -> bool:
    """Return whether one liquid covers another, as seen from above."""
    spare = (1 + LAYER_SLACK) * wide.surface.size - narrow.surface.size
    return bool((2 * abs(wide.eye - narrow.eye)[::2] <= spare).all() and np.allclose(wide.axes, narrow.axes, atol=1e-3))

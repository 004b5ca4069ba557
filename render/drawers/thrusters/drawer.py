"""The thrusters' drawer: a nozzle or a propeller on each body, and its exhaust."""

import functools
import math
from collections import Counter
from collections.abc import Mapping, MutableMapping
from typing import Final

import numpy as np
from numpy.typing import NDArray

from physics.fields.view import ThrusterView
from physics.frame import Frame
from physics.geometry.arrays import Floats, dots, unit
from physics.geometry.rotations import conjugate, product, quaternion_about, rotate, turn_between
from physics.model.fields import ThrusterField
from physics.model.per_node import listing_of
from physics.model.water import Water
from physics.water.view import WaterView
from render.colors import SELECTED, linear, srgb
from render.drawer import Drawer, Picture
from render.drawers.thrusters.nozzles import HUB, depth_in_body, nozzle_parts, nozzle_radius
from render.geometry.layout import SCALE, Instances, Layout, Part, Parts, instance_rows
from render.geometry.wireframes import UP
from render.gpu import lines
from render.gpu.programs import Drawable, Programs
from render.poses import Poses

COLORS: Final = {"flame": "#4a515e", "wash": "#d9a441"}
EXHAUST_LAYOUT: Final = ("3f 3f 1f 1f 1f 1f 1f", "mouth", "plume", "radius", "power", "seed", "wash", "wet")
PUFFS: Final = 96  # As in shaders/exhaust.vert.
LONGEST_PLUME: Final = 22.0  # In radii of the nozzle. It is half of this where the thrust gives `HALF_POWER`.
HALF_POWER: Final = 9.81  # m/s²
STAND_IN_DENSITY: Final = 500.0  # kg/m³, for a body that has no mass.
CLOCK_PERIOD: Final = 100.0  # s. The exhaust repeats after this, so that float32 serves for the time.
BLADES: Final = 3
BLADE_SPIN: Final = 23.0  # rad/s: slow enough not to seem to run backwards in a video.
BLADE_PITCH: Final = math.radians(30)


@functools.lru_cache(maxsize=4096)
def _fit(
    rows: tuple[bytes, ...], reach: float, point: tuple[float, ...], direction: tuple[float, ...], count: int
) -> tuple[float, float]:
    """Return a nozzle's radius and its depth in a body whose parts have these rows. Each edit asks for it again."""
    layout, way = Layout({0: tuple(Part("bounds", row) for row in rows)}), unit(np.array(direction))
    return nozzle_radius(layout, 0, reach, np.array(point), way, count), depth_in_body(layout, 0, np.array(point), -way)


class ThrusterDrawer(Drawer[ThrusterField]):
    """Draws thrusters. One that lies within its body is drawn where its line of thrust comes out."""

    @classmethod
    def default_color(cls, node: ThrusterField) -> str:
        return COLORS[node.exhaust]

    @classmethod
    def revise_parts(cls, frame: Frame, parts: MutableMapping[int, Parts]) -> None:
        view = frame.view(ThrusterView)
        counts = Counter(view.bodies.tolist())
        for slot, body, point, reach in zip(view.slots, view.bodies, view.points, view.reaches, strict=True):
            if isinstance(spec := frame.nodes.get(slot), ThrusterField):
                rows = tuple(part.row for part in parts.get(body, ()))
                fit = _fit(rows, reach, tuple(point), tuple(spec.direction), counts[body])
                parts[slot] = nozzle_parts(spec, cls.color(spec), *fit)

    @classmethod
    def place(cls, poses: Poses) -> None:
        """Put each thruster's origin at its position, with +Y the way that it pushes."""
        view, nodes = poses.current.view(ThrusterView), poses.current.nodes
        if len(view.slots):
            carriers = poses.orientations[view.bodies]
            ways = [getattr(nodes.get(slot), "direction", (0.0, 1.0, 0.0)) for slot in view.slots.tolist()]
            poses.origins[view.slots] = poses.origins[view.bodies] + rotate(carriers, view.points)
            poses.orientations[view.slots] = product(carriers, _turns_from_up(unit(np.array(ways))))

    def __init__(self, programs: Programs) -> None:
        super().__init__(programs)
        self._exhausts = Drawable(programs, EXHAUST_LAYOUT, vertex_count=6 * PUFFS)

    def set_nodes(self, nodes: Mapping[int, ThrusterField], layout: Layout) -> None:
        super().set_nodes(nodes, layout)
        extents, slots = layout.extents, list(nodes)
        # By slot. A hidden thruster has no radius.
        self._radii, self._mouths = extents.halves[:, 0], extents.middles[:, 1] - extents.halves[:, 1]
        self._washes, self._colors = np.zeros(layout.slot_count, bool), np.zeros((layout.slot_count, 3))
        self._washes[slots] = [node.exhaust == "wash" for node in nodes.values()]
        self._colors[slots] = linear([srgb(self.color(node)) for node in nodes.values()])
        self._fronts = np.full(layout.slot_count, np.nan)  # Where a reversed flame comes out, once that is needed.
        self._waters: list[int] | None = None

    def arrange(self, picture: Picture) -> None:
        view, poses = picture.frame.view(ThrusterView), picture.poses
        if self._waters is None:
            listing = listing_of(picture.frame.nodes)
            self._waters = listing.slots[listing.are(Water)].tolist()
        view = view.only(self.nodes)
        self._slots = slots = view.slots
        self._ways = ways = rotate(poses.orientations[slots], UP)
        self._forces = forces = dots(rotate(poses.orientations[view.bodies], view.thrusts), ways)
        weighs = np.isfinite(view.masses) & (view.masses > 0)
        masses = np.where(weighs, view.masses, STAND_IN_DENSITY * (3 * self._radii[slots]) ** 3 + 1e-12)
        roots = np.sqrt(abs(forces) / masses / HALF_POWER)
        powers, radii, washes = roots / (1 + roots), self._radii[slots], self._washes[slots]

        backward = (forces < 0) & ~washes
        for row in np.flatnonzero(backward & np.isnan(self._fronts[slots])):
            way = unit(np.array(self.nodes[slots[row]].direction))
            self._fronts[slots[row]] = depth_in_body(picture.layout, view.bodies[row], view.points[row], way)
        heights = np.where(backward, self._fronts[slots], self._mouths[slots])
        mouths = poses.origins[slots] - picture.view.eye + ways * heights[:, None]
        plumes = -ways * (np.sign(forces) * LONGEST_PLUME * powers * radii)[:, None]
        wet = _in_liquid(picture, self._waters, mouths + picture.view.eye, radii * washes)
        rows = np.column_stack([mouths, plumes, radii, powers, slots % 97, washes | wet, wet])[
            (forces != 0) & (radii > 0)
        ]
        self._exhausts.set_rows(rows[np.argsort(-dots(rows[:, :3], rows[:, :3]), kind="stable")])

    def instances(self, picture: Picture) -> Instances:
        """Return the blades of propellers, which turn while they push."""
        chosen = self._washes[self._slots] & (self._radii[self._slots] > 0)
        if not chosen.any():
            return {}
        slots, senses = self._slots[chosen].repeat(BLADES), np.sign(self._forces[chosen]).repeat(BLADES)
        angles = senses * BLADE_SPIN * picture.poses.time + np.arange(len(slots)) * math.tau / BLADES
        turns, radii = quaternion_about(UP, angles), self._radii[slots, None]
        offsets = radii * rotate(turns, (0.55, 1.6 * HUB, 0)) + UP * self._mouths[slots, None]
        pitched = product(turns, quaternion_about((1, 0, 0), BLADE_PITCH))
        rows = instance_rows(slots, offsets, 1, self._colors[slots], pitched)
        rows[:, SCALE] = radii * (0.45, 0.03, 0.24)
        return {"box": rows}

    def draw_transparent(self, picture: Picture) -> None:
        self._exhausts.draw(self.programs.prepare("exhaust", "exhaust", clock=picture.poses.time % CLOCK_PERIOD))

    def marks(self, picture: Picture) -> list[Floats]:
        """Return a dot where each selected thruster acts, a line the way that it points, and its force."""
        selected, view = np.isin(self._slots, list(picture.options.outlined)), picture.view
        rows = []
        for chosen, color in ((~selected & picture.options.fields, lines.LINK), (selected, SELECTED)):
            if chosen.any():
                points, ways = picture.poses.origins[self._slots[chosen]] - view.eye, self._ways[chosen]
                rows += lines.edged_arrows(points, ways * 26 * view.pixel_sizes(points)[:, None], view, color)
                rows += lines.force_arrows(points, ways * self._forces[chosen, None], view)
                rows += lines.dots(points, (lines.LIGHT, 9), (color, 6.5))
        return rows

    def release(self) -> None:
        self._exhausts.release()


def _in_liquid(picture: Picture, waters: list[int], points: Floats, margins: Floats) -> NDArray[np.bool_]:
    """Return whether each point is in a liquid, or within its margin over the calm level."""
    poses, wet = picture.poses, np.zeros(len(points), bool)
    for slot in waters:
        if isinstance(node := picture.frame.nodes[slot], Water) and node.enabled:
            x, y, z = rotate(conjugate(poses.orientations[slot]), points - poses.origins[slot]).T
            (width, depth, length), rise = node.size, picture.frame.view(WaterView).rises[slot]
            wet |= (abs(x) < width / 2) & (abs(z) < length / 2) & (y > -depth) & (y < rise + margins)
    return wet


def _turns_from_up(ways: Floats) -> Floats:
    """Return the shortest turn from +Y to each direction."""
    x, y, z = ways.T
    turns = np.column_stack([z, np.zeros_like(z), -x, 1 + y])
    turns[y < 1e-12 - 1] = turn_between(UP, -UP)
    return unit(turns)

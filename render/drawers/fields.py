"""How fields are drawn: as see-through shapes, the streaks of a wind, and the outlines and arrows of their overlay."""

import itertools
from collections.abc import Mapping
from typing import Final

import numpy as np
from numpy.typing import NDArray

from physics.fields.view import GateView
from physics.geometry.arrays import Floats, lengths, unit
from physics.geometry.rotations import conjugate, rotate
from physics.model.fields import ForceField, GateField, WindField
from physics.model.shapes import Box, Sphere
from render.colors import SELECTED, srgb
from render.drawer import Drawer, Picture
from render.geometry.layout import Layout, Part, Parts
from render.geometry.shapes import MeshFiles, box_part, shape_part
from render.geometry.wireframes import BALL, BOX, MERIDIANS, RING, UP
from render.gpu.lines import OPACITY, LineBatch, arrows, lines
from render.gpu.programs import Programs
from render.poses import Poses
from render.viewpoint import Viewpoint

Field = GateField | WindField | ForceField
FIELD_COLORS: Final = {GateField: "#22b573", WindField: "#2b8fb8", ForceField: "#a45ee0"}
# Where the overlay's arrows stand, in a box or a ball that reaches from -1 to 1.
WIND_ARROWS: Final = np.array([(0, 0, 0), *itertools.product((-0.55, 0.55), repeat=3)])
FORCE_ARROWS: Final = np.vstack([RING[::4, 0], MERIDIANS[4::8, 0], UP, -UP])

STREAKS: Final = 120
STREAK_LIFE: Final = 2.0  # s. Each starts afresh, so a wind that changes speed does not send them racing.
STREAK_TIME: Final = 0.12  # s; a streak is as long as the air moves in this time.
STREAK_OPACITY: Final = 0.5
# Where each starts in its first life, as shares of the box, and how far that moves from one life to the next.
SEEDS: Final = np.random.default_rng(0).random((2, STREAKS, 3))


class FieldDrawer(Drawer[Field]):
    """Draws gates, winds and force fields."""

    @classmethod
    def default_color(cls, node: Field) -> str:
        return FIELD_COLORS[type(node)]

    @classmethod
    def parts(cls, node: Field, files: MeshFiles) -> Parts:
        if isinstance(node, ForceField):
            return (Part("aura", shape_part(Sphere(radius=node.radius), cls.color(node)).row),)
        return (box_part("gate" if isinstance(node, GateField) else "bounds", Box(size=node.size), cls.color(node)),)

    @classmethod
    def may_be_scenery(cls, node: Field) -> bool:
        return not isinstance(node, GateField)

    @classmethod
    def has_label_below(cls, node: Field) -> bool:
        """Keep a gate's label clear of the labels of what passes through it."""
        return isinstance(node, GateField)

    def __init__(self, programs: Programs) -> None:
        super().__init__(programs)
        self._batch = LineBatch(programs)

    def set_nodes(self, nodes: Mapping[int, Field], layout: Layout) -> None:
        super().set_nodes(nodes, layout)
        self._lines = FieldLines(nodes)
        self._gates = np.array([slot for slot, own in nodes.items() if isinstance(own, GateField) and own.visible], int)
        self._times = np.full(len(self._gates), np.nan)
        self._notes: dict[int, str] = {}

    def draw_guides(self, picture: Picture) -> None:
        poses, view, options = picture.poses, picture.view, picture.options
        if not options.fields:
            self._batch.set_rows(self._lines.streaks(poses, view))
            self._batch.draw()
        if (chosen := (self._lines.slots == options.selected) | options.fields).any():
            self._batch.set_rows(np.concatenate(self._lines.outlines(chosen, options.selected, poses, view)))
            self._batch.draw_x_ray()

    def label_notes(self, picture: Picture) -> Mapping[int, str]:
        """Return the time at which each gate was first entered, if that is past."""
        times = picture.frame.view(GateView).times[self._gates]
        times = np.where(times <= picture.poses.time + 1e-9, times, np.nan)
        if not np.array_equal(times, self._times, equal_nan=True):
            entered = zip(self._gates.tolist(), times, strict=True)
            self._times, self._notes = times, {slot: f"{time:.2f} s" for slot, time in entered if not np.isnan(time)}
        return self._notes

    def release(self) -> None:
        self._batch.release()


class FieldLines:
    """Makes the lines that show some fields. Its tables have a row for each."""

    def __init__(self, fields: Mapping[int, Field]) -> None:
        self.slots = np.array(list(fields), int)
        self._halves, self._winds, self._colors = np.zeros((3, len(fields), 3))
        self._forces = np.zeros((len(fields), 2))  # Push and swirl.
        self._round, self._visible = np.zeros((2, len(fields)), bool)
        for row, field in enumerate(fields.values()):
            self._colors[row], self._visible[row] = srgb(FieldDrawer.color(field)), field.visible
            if isinstance(field, ForceField):
                self._round[row], self._halves[row], self._forces[row] = True, field.radius, (field.push, field.swirl)
            else:
                self._halves[row] = np.divide(field.size, 2)
            if isinstance(field, WindField):
                self._winds[row] = field.velocity

    def outlines(self, chosen: NDArray[np.bool_], selected: int | None, poses: Poses, view: Viewpoint) -> list[Floats]:
        """Return the lines of the chosen fields' boxes and balls, and arrows for their directions."""
        colors = np.where((self.slots == selected)[:, None], srgb(SELECTED), self._colors)
        boxes, balls, drawn = np.flatnonzero(chosen & ~self._round), np.flatnonzero(chosen & self._round), []
        for rows, edges in ((boxes, BOX), (balls, BALL)):
            starts, ends = (
                self._to_world(rows, edges[:, end] * self._halves[rows, None], poses, view) for end in (0, 1)
            )
            drawn.append(lines(starts, ends, colors[rows].repeat(len(edges), axis=0), 1.6))

        ways = unit(self._own_winds(boxes, poses))
        blowing = (0.35 * _wall_distances(self._halves[boxes], ways) * ways)[:, None]
        push, swirl = self._forces[balls].T[..., None, None]
        pushing = 0.4 * self._halves[balls, None] * unit(push * FORCE_ARROWS + swirl * np.cross(UP, FORCE_ARROWS))
        for rows, places, spans in ((boxes, WIND_ARROWS, blowing), (balls, 0.7 * FORCE_ARROWS, pushing)):
            middles = places * self._halves[rows, None]
            starts, ends = (self._to_world(rows, middles + side * spans, poses, view) for side in (-0.5, 0.5))
            drawn.append(arrows(starts, ends - starts, view, colors[rows].repeat(len(places), axis=0), 2.2))
        return drawn

    def streaks(self, poses: Poses, view: Viewpoint) -> Floats:
        """Return the lines that drift with each visible wind. They depend on the time alone, and keep no history."""
        rows = np.flatnonzero(self._visible & self._winds.any(axis=1))
        slots, halves, winds = self.slots[rows], self._halves[rows], self._own_winds(rows, poses)
        # In a box much larger than the view, they gather around what is looked at.
        regions = np.minimum(halves, 2 ** np.ceil(np.log2(0.5 * view.focus)))
        looked_at = view.eye - view.axes[2] * view.focus - poses.origins[slots]
        middles = np.clip(rotate(conjugate(poses.orientations[slots]), looked_at), regions - halves, halves - regions)
        ways = unit(winds)
        tails = ways * np.minimum(lengths(winds)[:, None] * STREAK_TIME, 0.3 * _wall_distances(regions, ways))

        lives, ages = np.divmod(poses.time / STREAK_LIFE + np.arange(STREAKS) / STREAKS, 1)
        seeds = (SEEDS[0] + lives[:, None] * SEEDS[1]) % 1
        room = (regions - abs(tails) / 2)[:, None]
        drifted = 2 * room * seeds + winds[:, None] * STREAK_LIFE * ages[:, None] - middles[:, None]
        places = drifted % (2 * room) - room
        starts, ends = (
            self._to_world(rows, middles[:, None] + places + side * tails[:, None], poses, view) for side in (-0.5, 0.5)
        )
        drawn = lines(starts, ends, self._colors[rows].repeat(STREAKS, axis=0), 1.5)
        # They fade in and out, in time and at the walls, so that none pops.
        fades = np.minimum(5 * (1 - abs(places) / room).min(axis=2), 1) * np.sin(np.pi * ages)
        drawn[:, OPACITY] = STREAK_OPACITY * fades.ravel()
        return drawn

    def _own_winds(self, rows: NDArray[np.intp], poses: Poses) -> Floats:
        """Return these fields' wind velocities, each in its own frame."""
        return rotate(conjugate(poses.orientations[self.slots[rows]]), self._winds[rows])

    def _to_world(self, rows: NDArray[np.intp], points: Floats, poses: Poses, view: Viewpoint) -> Floats:
        """Turn points in each field's own frame into one list, measured from the camera."""
        slots = self.slots[rows, None]
        return np.reshape(poses.origins[slots] - view.eye + rotate(poses.orientations[slots], points), (-1, 3))


def _wall_distances(halves: Floats, ways: Floats) -> Floats:
    """Return the distance from the middle of each box to its wall, along a direction."""
    return np.asarray((halves / np.maximum(abs(ways), 1e-12)).min(axis=1, keepdims=True))

"""Handles to move, turn and stretch the selection by, and the drags on them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Final

import numpy as np

from app.window.analysis.series import center_of
from app.window.common.geometry import UP, Isometry, Ray
from app.window.common.nodes import pose_of
from app.window.common.values import short
from app.window.document.long_edits import EditQueue
from app.window.document.session import Session, describe_names
from app.window.document.transforms import carrier_of
from app.window.settings.tool_settings import SNAP_DEGREES, SNAP_FACTOR, Tool
from app.window.tools.drags import Drag, GroupMove, placeable
from app.window.tools.snapping import FaceSnap, pull_at
from app.window.types.table import editor_type_of
from physics.geometry.arrays import Floats
from physics.geometry.rotations import matrix_of, quaternion_about
from physics.model.settings import Camera
from render.camera import axes, focal_length

# An axis's length, as a share of the viewport's height.
REACH: Final = 0.15
# An axis this nearly along the line of sight (the cosine) is too short to drag.
END_ON: Final = 0.97
EDGE_ON: Final = 0.25
ALL_AXES: Final = 3
_SQUARE: Final = np.array([(0.2, 0, 0.2), (0.5, 0, 0.2), (0.5, 0, 0.5), (0.2, 0, 0.5), (0.2, 0, 0.2), (0.5, 0, 0.5)])


@dataclass(frozen=True, eq=False)
class GizmoHandle:
    """An arrow, a ring or a square of a gizmo, as a polyline in the world."""

    axis: int  # Or ALL_AXES: level, for a move.
    line: Floats


class Gizmo:
    """The handles in the middle of some nodes. It scales along the last node's axes, and otherwise uses the world's."""

    def __init__(self, queue: EditQueue, names: Sequence[str], tool: Tool, view: Camera) -> None:
        self.queue, self.session, self.names, self.tool = queue, queue.session, names, tool
        sim, frame = self.session.sim, self.session.playhead.current
        last = pose_of(sim, names[-1])
        is_alone = len(names) == 1 or carrier_of(sim.nodes[names[-1]])
        self.center = last.position if is_alone else frame.centers[list(map(sim.slot_of, names))].mean(axis=0)
        if is_alone and editor_type_of(sim.nodes[names[-1]]).flows:  # It has left its position behind.
            self.center = center_of(sim, names[-1])
        self.axes = last.turn.T if tool == "scale" else np.eye(3)
        self.right, self.up, self.back = axes(view)
        offset = self.center - view.position
        self.size = REACH * float(-offset @ self.back) / focal_length(view, 1)
        self._sight = offset / max(float(np.linalg.norm(offset)), 1e-9)
        self.handles = self._handles() if self.size > 0 else []

    @classmethod
    def of(cls, queue: EditQueue, selection: Sequence[str], tool: Tool, view: Camera) -> "Gizmo | None":
        """Return the gizmo for a tool and a selection, or None if they call for none."""
        if tool not in ("move", "rotate", "scale"):
            return None
        session = queue.session
        names = placeable(session, selection, nozzles=True)
        if tool == "scale" and not any(_scaled(session.spec_of(name), np.ones(3)) for name in names):
            return None
        return cls(queue, names, tool, view) if names else None

    def handle_under(self, ray: Ray) -> GizmoHandle | None:
        spots = [(handle, point) for handle in self.handles for point in ray.nearest_on(handle.line)]
        caught = ray.caught(np.array([point for _, point in spots])) if spots else []
        return spots[caught[0]][0] if caught else None

    def drag(self, handle: GizmoHandle, ray: Ray, snap: Callable[[], float | None], faces: Callable[[], bool]) -> Drag:
        """Start a drag on a handle. `snap` gives the length to snap to, while snapping is on.

        Otherwise a move snaps to faces, while `faces` says so.
        """
        if self.tool == "move":
            return TranslateDrag(self, handle, ray, snap, faces)
        return (RotateDrag if self.tool == "rotate" else ScaleDrag)(self, handle, ray, snap)

    def _handles(self) -> list[GizmoHandle]:
        if self.tool == "rotate":
            level = any(editor_type_of(self.session.spec_of(name)).stays_level for name in self.names)
            return [GizmoHandle(axis, self._ring(axis)) for axis in ([1] if level else range(3))]
        handles = [
            GizmoHandle(axis, self.center + self.size * np.outer((0.2, 1.0), self.axes[axis]))
            for axis in range(3)
            if abs(self.axes[axis] @ self._sight) < END_ON
        ]
        if self.tool == "scale":
            handles.append(GizmoHandle(ALL_AXES, np.array([self.center, self.center])))
        elif abs(self._sight[1]) > 0.1:
            handles.append(GizmoHandle(ALL_AXES, self.center + self.size * _SQUARE))
        return handles

    def _ring(self, axis: int) -> Floats:
        """Return the half of a ring that faces the camera, or all of one that is seen face on."""
        normal = self.axes[axis]
        near = normal * (self._sight @ normal) - self._sight
        whole = np.linalg.norm(near) < 0.6
        near = self.axes[axis - 1] if whole else near / np.linalg.norm(near)
        angles = np.linspace(-1, 1, 49)[:, None] * (math.pi if whole else 0.55 * math.pi)
        return np.asarray(self.center + self.size * (np.cos(angles) * near + np.sin(angles) * np.cross(normal, near)))


class _GizmoDrag(Drag):
    """A drag from the point of a handle that was gripped."""

    def __init__(self, gizmo: Gizmo, handle: GizmoHandle, ray: Ray, snap: Callable[[], float | None]) -> None:
        self.name, self.axis = gizmo.names[-1], handle.axis
        self._gizmo, self._snap = gizmo, snap
        self._group = GroupMove(gizmo.queue, gizmo.names)
        self._specs = {name: gizmo.session.spec_of(name) for name in gizmo.names}
        nearest = ray.nearest_on(handle.line)
        self._grip = nearest[next(iter(ray.caught(nearest)), 0)]
        self._first_ray = ray

    def _travel(self, ray: Ray, direction: Floats) -> float:
        """Return how far the pointer has gone along a line through the grip."""
        normal = self._first_ray.direction - direction * (self._first_ray.direction @ direction)
        return float(self._shift(ray, normal) @ direction)

    def _shift(self, ray: Ray, normal: Floats) -> Floats:
        """Return how far the pointer has gone in a plane through the grip."""
        first, now = (each.distance_to_plane(self._grip, normal) for each in (self._first_ray, ray))
        if first is None or now is None:
            return np.zeros(3)
        return ray.at(min(now, 8 * first)) - self._first_ray.at(first)


class TranslateDrag(_GizmoDrag):
    """Moves the nodes along an axis, or level."""

    def __init__(
        self, gizmo: Gizmo, handle: GizmoHandle, ray: Ray, snap: Callable[[], float | None], faces: Callable[[], bool]
    ) -> None:
        super().__init__(gizmo, handle, ray, snap)
        self._faces, self._to_faces = FaceSnap(gizmo.session.sim, gizmo.names), faces

    def move(self, ray: Ray, now: float) -> None:
        direction = np.eye(3)[self.axis % 3]
        shift = self._shift(ray, UP) * (1, 0, 1) if self.axis == ALL_AXES else direction * self._travel(ray, direction)
        if step := self._snap():
            shift = (shift / step).round() * step
        elif self._to_faces():
            axes = (0, 2) if self.axis == ALL_AXES else (self.axis,)
            shift = self._faces.snapped(shift, axes, pull_at(ray, self._grip))
        self.caption = f"{short(float(np.linalg.norm(shift)), 3)} m"
        self._group.move(Isometry(shift, np.eye(3)))


class RotateDrag(_GizmoDrag):
    """Turns the nodes about an axis through the gizmo's centre."""

    def move(self, ray: Ray, now: float) -> None:
        gizmo, normal = self._gizmo, self._gizmo.axes[self.axis]
        arm = self._grip - gizmo.center
        if abs(normal @ self._first_ray.direction) < EDGE_ON:
            angle = self._travel(ray, np.cross(normal, arm) / np.linalg.norm(arm)) / gizmo.size
        else:
            to = arm + self._shift(ray, normal)
            angle = math.atan2(np.cross(arm, to) @ normal, arm @ to)
        step = SNAP_DEGREES if self._snap() else 0.1
        degrees = round(math.degrees(angle) / step) * step
        self.caption = f"{degrees:z.4g}°"
        turn = matrix_of(quaternion_about(normal, math.radians(degrees)))
        self._group.move(Isometry(gizmo.center - turn @ gizmo.center, turn))


class ScaleDrag(_GizmoDrag):
    """Stretches each node about its own origin, from the size that it had at the press."""

    def move(self, ray: Ray, now: float) -> None:
        gizmo, queue = self._gizmo, self._gizmo.queue
        if self.axis == ALL_AXES:
            factor = 2 ** float(self._shift(ray, gizmo.back) @ (gizmo.right + gizmo.up) / gizmo.size)
        else:
            factor = 1 + self._travel(ray, gizmo.axes[self.axis]) / float(np.linalg.norm(self._grip - gizmo.center))
        step = SNAP_FACTOR if self._snap() else 0.01
        factor = max(round(min(factor, 100) / step), 1) * step
        self.caption = f"× {factor:.3g}"
        factors = np.where((np.arange(3) == self.axis) | (self.axis == ALL_AXES), factor, 1.0)
        label = f"Scale {describe_names(self._specs)}"
        queue.submit(label, queue.is_long(self._specs), partial(self._scale, label, factors))

    def _scale(self, label: str, factors: Floats, session: Session) -> None:
        with session.changing(label):
            # Only now is it known which are there: a change in the past may start the scene again.
            changes = {name: _scaled(spec, factors) for name, spec in self._specs.items() if session.has(name)}
            for key in dict.fromkeys(key for keys in changes.values() for key in keys):
                values = {name: keys[key] for name, keys in changes.items() if key in keys}
                if any(getattr(session.spec_of(name), key) != value for name, value in values.items()):
                    session.set_each((key,), values)


def _scaled(spec: object, factors: Floats) -> dict[str, Any]:
    return editor_type_of(spec).scaled(spec, factors)

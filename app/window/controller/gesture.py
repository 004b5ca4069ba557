"""What a press, a drag and a release in the viewport mean, with each tool."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Final, Literal

import numpy as np

from app.window.analysis.series import center_of
from app.window.common.geometry import UP, Ray, view_axis
from app.window.common.nodes import is_ground, owner_of
from app.window.controller import adding, edits, grouping
from app.window.controller.editor import Editor
from app.window.document.transforms import carrier_of
from app.window.tools import groups, orbit, strikes
from app.window.tools.clicks import Clicked
from app.window.tools.drags import (
    BalanceDrag,
    Drag,
    FixedPointDrag,
    MoveDrag,
    PointDrag,
    StirDrag,
    ThrowDrag,
    begin_drag,
    can_drag,
)
from app.window.tools.gizmo import Gizmo
from app.window.tools.picker import floor_under, point_of_path
from app.window.tools.ruler import Ruler
from app.window.tools.soft_tools import CutDrag, toggle_pin
from app.window.types.table import editor_type_of, is_dynamic
from physics.geometry.arrays import Floats, unit
from physics.model.bodies import Rigid
from physics.model.fracture import Fracture
from physics.model.liquid import Liquid
from physics.model.nodes import Joint
from physics.model.settings import Camera
from physics.model.water import Water
from physics.ragdoll.view import RagdollView
from render.camera import axes, distance, focal_length, project
from render.camera import ray as camera_ray

Button = Literal["left", "right", "middle"]

# A press that moves less than this share of the viewport's height is a click.
CLICK_SLOP: Final = 0.006
# A point or a line is picked from this far away, as a share of the viewport's height.
PICK_SLOP: Final = 0.016
# Radians of orbit for a drag across the viewport's height.
ORBIT_RATE: Final = 3.2
LOOK_RATE: Final = 1.6


@dataclass(frozen=True)
class ViewportPoint:
    """A place in the viewport, in pixels from its top left."""

    x: float
    y: float
    width: int
    height: int

    def ray(self, camera: Camera) -> Ray:
        """Return the ray through this point."""
        return Ray(*camera_ray(camera, self.x, self.y, self.width, self.height), PICK_SLOP / focal_length(camera, 1))

    def offset_from(self, other: "ViewportPoint") -> tuple[float, float]:
        """Return how far right and down it is from another point, in shares of the viewport's height."""
        return (self.x - other.x) / self.height, (self.y - other.y) / self.height


def gizmo_of(editor: Editor) -> Gizmo | None:
    """Return the gizmo that the tool and the selection call for, if any."""
    return None if editor.joining else Gizmo.of(editor.edit_queue, editor.selection, editor.tool, editor.view)


def balanced_body(editor: Editor) -> str | None:
    """Return the body whose centre of mass can be dragged: with the Balance tool, the one rigid body selected."""
    node = editor.session.sim.nodes.get(editor.selected) if len(editor.selection) == 1 else None
    return node.name if editor.tool == "balance" and isinstance(node, Rigid) and node.enabled else None


def handles_of(editor: Editor) -> dict[str, Floats]:
    """Return the points of the selected joint that can be dragged, by their keys."""
    node = editor.session.spec_of(editor.selected)
    keys = editor_type_of(node).fixed_points if editor.tool in ("grab", "move") and not editor.joining else ()
    return {key: np.array(getattr(node, key)) for key in keys}


def ask_for_menu(editor: Editor, ray: Ray) -> None:
    """Ask for the menu of what is along a ray. That is selected first, unless it is already."""
    sim = editor.session.sim
    choices = [
        name for name in editor.picker.choices(sim, ray, editor.switches.joints) if not is_ground(sim.nodes.get(name))
    ]
    name = next((name for name in choices if name in editor.selection), next(iter(choices), None))
    if name and name not in editor.selection:
        editor.select(grouping.reach_of(editor, name))
    editor.menu_wanted = Clicked(name, ray)


class Gesture:
    """One use of the pointer, from a press to its release, and one step of undo. With Alt, it only moves the camera."""

    def __init__(
        self, editor: Editor, spot: ViewportPoint, button: Button, shift: bool, ctrl: bool = False, alt: bool = False
    ) -> None:
        self._editor, self._session = editor, editor.session
        self._first = self._last = spot
        self._panning, self._shift, self._ctrl = shift or button != "left", shift, ctrl
        self._dragging = self._boxing = False
        self._ray, self._back = spot.ray(editor.view), axes(editor.camera)[2]
        # What a drag would take hold of, and the node that must still be there for that.
        self._take: Callable[[], Drag] | None = None
        self._needs: str | None = None
        self._clicked: str | None = None
        self._asks = button == "right"
        self._looking = editor.flying and not self._panning
        self._acts = button == "left" and not alt
        # From below, the ground is not drawn, and all that is left is sky.
        self._floor = floor_under(self._session.sim, editor.camera.position[1])
        if self._acts and not editor.joining:
            self._press()

    @property
    def box(self) -> tuple[ViewportPoint, ViewportPoint] | None:
        """Two corners of the box that is being dragged around bodies."""
        return (self._first, self._last) if self._boxing and self._dragging else None

    def _press(self) -> None:
        """Work out what a drag, and what a click, from this press would mean. Neither happens yet."""
        editor, session, ray = self._editor, self._session, self._ray
        if (gizmo := gizmo_of(editor)) and (handle := gizmo.handle_under(ray)):
            self._needs = gizmo.names[-1]
            self._take = lambda: self._on_gizmo(gizmo.drag(handle, ray, editor.snap_length, editor.snaps_to_faces))
        elif (body := balanced_body(editor)) and ray.caught(center_of(session.sim, body)[None]):
            normal = UP if self._shift else view_axis(self._back)
            self._needs, self._take = body, lambda: self._on_gizmo(BalanceDrag(session, body, ray, normal))
        elif key := next((key for key, point in handles_of(editor).items() if ray.caught(point[None])), None):
            self._needs, normal = editor.selected, UP if self._shift else view_axis(self._back)
            self._take = partial(FixedPointDrag, session, editor.selected, key, ray, normal)
        elif editor.tool == "ruler":
            self._take = self._measure
        elif editor.tool == "cut":
            self._take = lambda: CutDrag(session, ray, distance(editor.view))
        elif editor.tool in ("grab", "move", "rotate", "scale", "throw", "balance") and not self._press_point():
            # Another click on the same spot selects the next thing there, once it has gone into a group.
            choices = editor.picker.choices(session.sim, ray, editor.switches.joints) or ["world"]
            again = editor.selected in choices and not (self._shift or self._ctrl)
            again = again and not (len(editor.selection) > 1 and grouping.selected_group(editor))
            self._clicked = choices[(choices.index(editor.selected) + 1) % len(choices) if again else 0]
            self._boxing = self._ctrl
            if not self._boxing:
                self._press_body()

    def _press_point(self) -> bool:
        """Highlight the selected path's point under the pointer, and return whether there is one."""
        editor, session, ray = self._editor, self._session, self._ray
        path, normal = session.sim.nodes.get(editor.selected), UP if self._shift else view_axis(self._back)
        editor.active_point = None
        has_handles = path is not None and path.enabled and editor_type_of(path).point_handles
        if has_handles and (index := point_of_path(session.sim, path, ray)) is not None:
            editor.active_point = index
            self._needs, self._take = editor.selected, lambda: PointDrag(session, path, index, ray, normal)
        return editor.active_point is not None

    def _press_body(self) -> None:
        editor, session, ray, back = self._editor, self._session, self._ray, self._back
        if (pick := editor.picker.pick(session.sim, ray)) is None:
            return
        self._needs, owner = pick.name, owner_of(session.sim, pick.name)

        def sling() -> Drag:
            editor.selected = owner
            return ThrowDrag(session, owner, ray, UP if self._shift else view_axis(back))

        def hold() -> Drag:
            if pick.name not in editor.selection:
                editor.select(grouping.reach_of(editor, pick.name))
            return begin_drag(editor.edit_queue, pick, ray, back, self._shift, editor.selection, editor.snaps_to_faces)

        if editor.tool == "throw" and is_dynamic(session.spec_of(owner)):
            self._take = sling
        elif editor.tool == "balance":
            return
        elif can_drag(session, pick.name, pick.name in editor.selection):
            self._take = hold
        elif session.playhead.playing and editor.tool == "grab" and not self._shift:
            landing = editor.landing(ray)
            if (water := landing.water) and np.allclose(ray.at(ray.depth_of(landing.point)), landing.point):
                self._needs, self._take = water.name, lambda: StirDrag(session, water, landing.point, ray)

    def _on_gizmo(self, drag: Drag) -> Drag:
        if any(is_dynamic(self._session.spec_of(name)) for name in self._editor.selection):
            self._editor.pause()
        return drag

    def _measure(self) -> Drag:
        editor = self._editor
        editor.ruler = Ruler(self._session.sim, editor.picker, self._ray, self._back, np.array(editor.camera.target))
        return editor.ruler

    def fly(self) -> None:
        """Hear that a flying key is held. From then on a drag that would have panned looks around."""
        self._looking = self._dragging = True

    def move(self, spot: ViewportPoint, now: float) -> None:
        """Follow the pointer. Once it has gone further than a click would, start the drag or move the camera."""
        editor = self._editor
        right, down = spot.offset_from(self._last)
        if not self._dragging:
            if math.hypot(right, down) < CLICK_SLOP:
                return
            self._dragging = True
            if self._take and self._is_still_there(self._needs):
                self._session.playhead.history.set_dragging(True)
                with editor.reporting("hold"):
                    editor.hold = self._take()
        self._last = spot
        if self._take or self._boxing:
            if editor.hold:
                with editor.reporting("hold"):
                    editor.hold.move(spot.ray(editor.view), now)
        elif (right or down) and self._looking:
            editor.camera = orbit.looked_around(editor.camera, LOOK_RATE * right, LOOK_RATE * down)
        elif (right or down) and self._panning:
            editor.pan(right, down)
        elif right or down:
            editor.camera = orbit.orbited(editor.camera, ORBIT_RATE * right, ORBIT_RATE * down, self._floor)

    def turn(self, degrees: float) -> bool:
        """Turn what is held, anticlockwise in the picture. Return whether there is such a thing."""
        editor, turned = self._editor, False
        if editor.hold:
            level = self._back * (1, 0, 1)
            # From straight above, it tips to the left and right as well.
            axis = unit(level if np.linalg.norm(level) > 0.01 else np.cross(axes(editor.camera)[0], UP))
            with editor.reporting("hold"):
                turned = editor.hold.turn(axis, degrees)
        return turned

    def finish(self) -> None:
        """End the gesture: throw what is held, select what is boxed, or act on a click."""
        editor = self._editor
        hold = editor.hold
        editor.end_drag(throw=True)
        if isinstance(hold, MoveDrag) and hold.mount:
            adding.mount_wheel(editor, hold.name, hold.mount)
        self._session.playhead.history.set_dragging(False)
        if self._asks and not self._dragging and self._is_still_there(None):
            ask_for_menu(editor, self._ray)
        if not (self._acts and self._is_still_there(None)):
            return
        if self.box:
            editor.select([*editor.selection * self._shift, *groups.with_groups(self._session.sim, self._boxed())])
        elif not self._dragging:
            with editor.reporting("tool"):
                self._click()

    def _click(self) -> None:
        editor, session, ray, reach = self._editor, self._session, self._ray, distance(self._editor.camera)
        if editor.joining:
            edits.click_to_join(editor, ray, again=self._shift)
        elif self._clicked is not None and (self._shift or self._ctrl):
            editor.toggle_selected(*grouping.reach_of(editor, self._clicked))
        elif self._clicked is not None:
            editor.select(grouping.reach_of(editor, self._clicked))
        elif editor.tool == "ruler":
            editor.ruler = None
        elif editor.tool == "pin":
            toggle_pin(session, editor.picker, ray)
        elif editor.tool == "break":
            self._break()
        elif editor.tool == "shoot":
            ray = Ray(ray.at(distance(editor.view) - reach), ray.direction)  # A flat view's rays start far away.
            hit = session.sim.raycast(ray.origin, ray.direction)
            strikes.shoot(
                session, ray, ray.at(min(hit.distance, 3 * reach) if hit else reach), reach, editor.kit.shot_speed
            )
            session.playhead.playing = True
        elif editor.tool == "explode":
            strikes.explode(session, editor.landing(ray).point, reach, editor.kit.blast_speed)
            session.playhead.playing = True

    def _break(self) -> None:
        editor, session = self._editor, self._session
        pick = editor.picker.pick(session.sim, self._ray)
        if pick and isinstance(water := session.sim.nodes.get(pick.name), Water) and water.tank:
            if not editor.waits_for_kernels([Fracture(), Liquid()], self._break):
                strikes.break_tank(session, pick, self._ray)
        elif not editor.waits_for_kernels([Fracture()], self._break):
            strikes.break_at(session, pick)

    def _boxed(self) -> list[str]:
        """Return the bodies and fields whose middles are in the box. A bone stands for its figure."""
        sim, frame, first, last = self._session.sim, self._session.playhead.current, self._first, self._last
        seen = project(self._editor.view, frame.centers, first.width, first.height)
        low, high = np.sort([(first.x, first.y), (last.x, last.y)], axis=0)
        inside = np.flatnonzero(((seen[:, :2] >= low) & (seen[:, :2] <= high)).all(axis=1) & (seen[:, 2] > 0))
        nodes = [
            frame.nodes[slot]
            for slot in inside.tolist()
            if slot in frame.nodes and slot not in frame.view(RagdollView).figures
        ]
        return [
            owner_of(sim, node.name)
            for node in nodes
            if node.visible and not (isinstance(node, Joint) or is_ground(node) or carrier_of(node))
        ]

    def _is_still_there(self, name: str | None) -> bool:
        return self._session is self._editor.session and (name is None or self._session.has(name))

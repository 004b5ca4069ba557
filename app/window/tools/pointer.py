"""What a press, a drag and a release in the viewport mean: select, hold, orbit or pan."""

import math
from dataclasses import dataclass
from typing import Final, Literal

from app.window.editor import Editor
from app.window.tools import orbit
from app.window.tools.grabbing import Hold, can_hold
from app.window.tools.picking import Pick, Ray
from physics.model.bodies import Rigid
from physics.model.settings import Camera
from render.camera import axes
from render.camera import ray as camera_ray

Button = Literal["left", "right", "middle"]

# A press that moves less than this share of the viewport's height is a click.
CLICK_SLOP: Final = 0.006
# Radians of orbit for a drag across the viewport's height.
ORBIT_RATE: Final = 3.2


@dataclass(frozen=True)
class Spot:
    """A place in the viewport, in pixels from its top left."""

    x: float
    y: float
    width: int
    height: int

    def ray(self, camera: Camera) -> Ray:
        return Ray(*camera_ray(camera, self.x, self.y, self.width, self.height))

    def offset_from(self, other: "Spot") -> tuple[float, float]:
        return (self.x - other.x) / self.height, (self.y - other.y) / self.height


class Gesture:
    """Lasts from a press to its release."""

    def __init__(self, editor: Editor, spot: Spot, button: Button, shift: bool) -> None:
        self._editor, self._session = editor, editor.session
        self._last, self._button, self._shift = spot, button, shift
        self._dragging = self._holding = False
        self._pick: Pick | None = None
        if button == "left":
            self._pick = editor.picker.pick(self._session.sim, spot.ray(editor.view))
        if self._pick:
            name = self._pick.name
            self._holding = can_hold(self._session.sim.nodes[name], self._session.playing, name == editor.selected)
            if self._holding:
                editor.selected = name

    def move(self, spot: Spot, now: float) -> None:
        editor = self._editor
        right, down = spot.offset_from(self._last)
        if not self._dragging:
            if math.hypot(right, down) < CLICK_SLOP:
                return
            self._dragging = True
            self._take_hold()
        self._last = spot
        if self._holding:
            if editor.hold:
                with editor.reporting("hold"):
                    editor.hold.move(spot.ray(editor.view), now)
        elif (right or down) and (self._shift or self._button != "left"):
            editor.pan(right, down)
        elif right or down:
            editor.camera = orbit.orbited(editor.camera, ORBIT_RATE * right, ORBIT_RATE * down)

    def finish(self) -> None:
        editor = self._editor
        editor.let_go(throw=True)
        if self._button == "left" and not self._dragging:
            editor.selected = self._pick.name if self._pick and self._is_still_there(self._pick) else "world"

    def _is_still_there(self, pick: Pick) -> bool:
        return self._session is self._editor.session and pick.name in self._session.sim.nodes

    def _take_hold(self) -> None:
        editor = self._editor
        if self._holding and self._pick and self._is_still_there(self._pick):
            # Bodies are mostly lifted and scenery is mostly slid along; Shift gives the other.
            level = isinstance(self._session.sim.nodes[self._pick.name], Rigid) == self._shift
            with editor.reporting("hold"):
                editor.hold = Hold(
                    self._session, self._pick, self._last.ray(editor.view), axes(editor.camera)[2], level
                )

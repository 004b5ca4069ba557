"""What a press, a drag and a release in the viewport mean: select, join, hold, orbit or pan."""

import math
from dataclasses import dataclass
from typing import Final, Literal

from app.window.editor import Editor
from app.window.tools import orbit
from app.window.tools.grabbing import PointMove, can_hold, take_hold
from app.window.tools.picking import UP, Pick, Ray, floor_under, point_of_path, square_on
from physics.model.bodies import Path
from physics.model.settings import Camera
from render.camera import axes, focal_length
from render.camera import ray as camera_ray

Button = Literal["left", "right", "middle"]

# A press that moves less than this share of the viewport's height is a click.
CLICK_SLOP: Final = 0.006
# A point or a line is picked from this far away, as a share of the viewport's height.
PICK_SLOP: Final = 0.016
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
        return Ray(*camera_ray(camera, self.x, self.y, self.width, self.height), PICK_SLOP / focal_length(camera, 1))

    def offset_from(self, other: "Spot") -> tuple[float, float]:
        return (self.x - other.x) / self.height, (self.y - other.y) / self.height


class Gesture:
    """Lasts from a press to its release."""

    def __init__(self, editor: Editor, spot: Spot, button: Button, shift: bool) -> None:
        self._editor, self._session = editor, editor.session
        self._last, self._button, self._shift = spot, button, shift
        self._dragging = self._holding = False
        self._pick: Pick | None = None
        self._point: int | None = None
        self._clicked = "world"
        # From below, the ground is not drawn, and all that is left is sky.
        self._floor = floor_under(self._session.sim, editor.camera.position[1])
        if button == "left" and not editor.joining:
            self._press(spot.ray(editor.view))

    def _press(self, ray: Ray) -> None:
        editor, sim = self._editor, self._session.sim
        if isinstance(path := sim.nodes.get(editor.selected), Path) and path.enabled:
            self._point = point_of_path(sim, path, ray)
        if self._point is not None:
            self._holding, self._clicked, editor.active_point = True, editor.selected, self._point
            return
        editor.active_point = None
        # Another click on the same spot selects the next thing there.
        if choices := editor.picker.choices(sim, ray, editor.switches.joints):
            again = editor.selected in choices
            self._clicked = choices[(choices.index(editor.selected) + 1) % len(choices) if again else 0]
        if pick := editor.picker.pick(sim, ray):
            self._pick = pick
            self._holding = can_hold(self._session, pick.name, pick.name == editor.selected)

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
            editor.camera = orbit.orbited(editor.camera, ORBIT_RATE * right, ORBIT_RATE * down, self._floor)

    def finish(self) -> None:
        editor = self._editor
        editor.let_go(throw=True)
        if self._button != "left" or self._dragging:
            return
        if editor.joining:
            editor.click_to_join(self._last.ray(editor.view), again=self._shift)
        else:
            editor.selected = self._clicked if self._is_still_there(self._clicked) else "world"

    def _is_still_there(self, name: str) -> bool:
        return self._session is self._editor.session and self._session.has(name)

    def _take_hold(self) -> None:
        editor, session = self._editor, self._session
        ray, back = self._last.ray(editor.view), axes(editor.camera)[2]
        with editor.reporting("hold"):
            if self._point is not None:
                path = session.sim.nodes.get(self._clicked) if session is editor.session else None
                if isinstance(path, Path) and self._point < len(path.points):
                    editor.hold = PointMove(session, path, self._point, ray, UP if self._shift else square_on(back))
            elif self._holding and self._pick and self._is_still_there(self._pick.name):
                editor.selected = self._pick.name
                editor.hold = take_hold(session, self._pick, ray, back, self._shift)

"""The one-minute tour: drop, tune, rewind, record. Each stop ends when the user has done what it asks. No ImGui."""

from dataclasses import dataclass
from typing import Final

from msgspec.structs import replace

from app.window.controller.editor import Editor
from app.window.types.table import is_dynamic, starting_keys
from physics.model.keys import Spec
from physics.model.scene import Scene

STOPS: Final = ("Drop", "Tune", "Rewind", "Record")


@dataclass(frozen=True)
class Advice:
    """What the tour says now, and the controls that it points at: the first of them that is in sight."""

    words: str
    landmarks: tuple[str, ...] = ()


class Tour:
    """Follows the user through the stops. It is offered at the first start only."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.offered, editor.preferences.tour_offered = not editor.preferences.tour_offered, True
        self.stop: int | None = None  # One past the last, once it is done.
        self._note_start()

    def start(self) -> None:
        self.offered, self.stop = False, 0
        self._note_start()

    def end(self) -> None:
        self.offered, self.stop = False, None

    def update(self) -> None:
        """Go on to the next stop, if the user has done what this one asks."""
        if self.stop is None or self.stop == len(STOPS):
            return
        editor, session = self._editor, self._editor.session
        if session is not self._session:
            self._note_start()
        if STOPS[self.stop] == "Rewind":
            done = session.playhead.rewound and session.sim.steps < self._steps
        elif STOPS[self.stop] == "Record":
            done = self._recorded > 0 and editor.recorder.take is None
        else:
            check = _has_new_body if STOPS[self.stop] == "Drop" else _has_new_value
            done = session.opening is not self._opening and check(self._opening, session.opening)
        self.stop += done
        self._note_start()

    def advice(self) -> Advice:
        """Return what to say at this stop, for the state that the editor is in."""
        editor, playhead = self._editor, self._editor.session.playhead
        match STOPS[self.stop] if self.stop is not None and self.stop < len(STOPS) else "":
            case "Drop":
                return Advice("Drag a body from the palette into the scene.", ("Palette",))
            case "Tune" if not is_dynamic(editor.session.spec_of(editor.selected)):
                return Advice("Click a body, in the scene or in this list, to see its keys.", ("World Nodes",))
            case "Tune":
                words = "Drag Density, or any other slider. It acts at once: above 1000, a body sinks in water."
                return Advice(words, ("density", "Parameters"))
            case "Rewind" if not playhead.playing and editor.session.sim.steps == 0:
                return Advice("Press Play, so that there is a past to go back to.", ("Play",))
            case "Rewind":
                return Advice("Drag the timeline's knob to the left, to go back in time.", ("timeline",))
            case "Record" if editor.recorder.take is None:
                return Advice("Press Record. The scene plays, and all that you do is filmed.", ("Record",))
            case "Record":
                return Advice("Throw something, if you like. Then press this again to save the video.", ("Record",))
        return Advice("That is all: your video is being saved. The Gallery has more to play with, and Help the keys.")

    def _note_start(self) -> None:
        """Note the state that the next update is compared with."""
        editor = self._editor
        self._session, self._opening, self._steps = editor.session, editor.session.opening, editor.session.sim.steps
        self._recorded = editor.recorder.seconds if editor.recorder.take else 0.0


def _has_new_body(before: Scene, after: Scene) -> bool:
    return len(after.bodies) > len(before.bodies)


def _has_new_value(before: Scene, after: Scene) -> bool:
    """Return whether a key has changed, other than by moving something."""
    olds = {node.name: node for node in before.nodes}
    changed = ((olds[node.name], node) for node in after.nodes if olds.get(node.name, node) is not node)
    return before.world != after.world or any(_unplaced(old) != _unplaced(new) for old, new in changed)


def _unplaced(spec: Spec) -> Spec:
    return replace(spec, **dict.fromkeys(starting_keys(spec)))

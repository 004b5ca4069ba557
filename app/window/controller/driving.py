"""The keyboard and the scene: which keys drive it, binding more, and chasing a body with the view."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from app.window.controller.editor import Editor
from app.window.document import bindings
from app.window.document.event_words import key_legend
from app.window.document.session import Session
from app.window.tools import drivetrain
from app.window.types.table import is_dynamic
from physics.model.bodies import BaseBody
from physics.model.events import Event
from physics.model.keyboard import key_name
from physics.model.nodes import ends_of
from render.camera import axes


@dataclass(frozen=True)
class KeyRequest:
    """A question that the next key answers."""

    prompt: str
    answer: Callable[[str], None]
    session: Session


class Driver:
    """Takes the keys that the playing scene listens to, ahead of any shortcut, and the key that is asked for."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._request: KeyRequest | None = None
        self._keyed: tuple[Event, ...] = ()
        self._legend: dict[str, str] = {}
        self._by_path: dict[str, dict[str, Event]] = {}

    @property
    def request(self) -> KeyRequest | None:
        return self._request if self._request and self._request.session is self._editor.session else None

    @property
    def legend(self) -> dict[str, str]:
        """What each key of the running scene does."""
        self._refresh()
        return self._legend

    def bound_to(self, path: str) -> dict[str, Event]:
        """Return the events that set the value at a key path, by their keys."""
        self._refresh()
        return self._by_path.get(path, {})

    def _refresh(self) -> None:
        sim = self._editor.session.sim
        if sim.schedule.keyed is not self._keyed:
            self._keyed, self._by_path = sim.schedule.keyed, {}
            self._legend = key_legend(self._keyed, sim.nodes)
            for event in self._keyed:
                self._by_path.setdefault(event.set or "", {})[key_name(event.key or "")] = event

    @property
    def takes_space(self) -> bool:
        """True if Space drives the scene now, so that Escape has to pause it."""
        return self._editor.session.playhead.playing and "Space" in self.legend

    def press(self, key: str) -> bool:
        """Take a key that has gone down, by its name in a scene or as "Escape". Return whether it was wanted."""
        editor = self._editor
        if request := self.request:
            self._request = None
            if key != "Escape":
                request.answer(key)
        elif key == "Escape" and self.takes_space and not (editor.hold or editor.joining):
            editor.pause()
        elif editor.session.playhead.playing and key in self.legend:
            editor.session.playhead.hand.press(key)
        else:
            return False
        return True

    def lift(self, key: str) -> None:
        self._editor.session.playhead.hand.lift(key)

    def let_go(self) -> None:
        self._editor.session.playhead.hand.let_go()

    def ask_for_key(self, prompt: str, answer: Callable[[str], None]) -> None:
        """Give the next key to `answer`, unless it is Escape."""
        self._request = KeyRequest(prompt, answer, self._editor.session)

    def cancel_request(self) -> None:
        self._request = None

    def ask_to_bind(self, names: Sequence[str], path: tuple[str, ...], label: str) -> None:
        """Let the next key hold a value of some nodes."""

        def answer(key: str) -> None:
            change(self._editor, f"Bind {key}", partial(bindings.bind, names=names, path=path, pressed=key))

        self.ask_for_key(f"Press the key for {label}", answer)


def change(editor: Editor, label: str, work: Callable[[Session], object]) -> None:
    """Make a change to the scene's events, in its turn among the edits. A refusal becomes a notice."""
    with editor.reporting("events"):
        editor.edit_queue.submit(label, False, work, lambda _: editor.notices.withdraw("events"))


def axles_to_drive(editor: Editor) -> list[str]:
    """Return the joints of the selected machine's wheels."""
    return drivetrain.axles_of(editor.session.sim, editor.selection[::-1][:50])


def make_drivable(editor: Editor) -> None:
    """Give the selected machine's wheels motors, steering and keys. It faces right, or away from the camera."""
    if not (axles := axles_to_drive(editor)):
        return
    right, _, back = axes(editor.camera)
    label = f'Make "{editor.session.sim.get(axles[0], "b")}" drivable'

    def work(session: Session) -> None:
        if all(map(session.has, axles)):
            with session.changing(label):
                drivetrain.make_drivable(session, axles, right - back)

    def then(_: None) -> None:
        editor.notices.post("While the scene plays, W and S drive it, and A and D steer.", "brief", "drive")

    with editor.reporting("drive"):
        editor.edit_queue.submit(label, False, work, then)


def body_to_chase(editor: Editor) -> str | None:
    """Return the heaviest selected body or, with none selected, the heaviest that keys drive."""
    session, sim = editor.session, editor.session.sim
    names = [name for name in editor.selection[-50:] if isinstance(session.spec_of(name), BaseBody)]
    if not names:
        parts = editor.selection or [(event.set or "").rpartition(".")[0] for event in sim.schedule.keyed]
        ends = (end for name in parts[-50:] if name in sim.nodes for end in ends_of(sim.nodes[name]).values())
        names = [end for end in ends if isinstance(session.spec_of(end), BaseBody)]
    return max(names, key=lambda name: is_dynamic(session.spec_of(name)) and sim.get(name, "mass"), default=None)


def toggle_chase(editor: Editor) -> None:
    """Make the view chase the selection, or stop it if it does."""
    name, viewfinder = body_to_chase(editor), editor.viewfinder
    if name is None and viewfinder.chased is None:
        editor.notices.post("Select a body first, for the view to chase.", "brief")
    else:
        editor.camera = viewfinder.chase(None if viewfinder.chased else name, editor.camera)

"""Which values have just been changed, by an event or an edit, for a video to show."""

from collections.abc import Iterable
from typing import Final

from app.video.live_text import shown, spec_named, unit_of
from physics.errors import SceneError
from physics.model.events import Event
from physics.model.key_paths import split_path, value_at
from physics.simulation import Simulation

MOST_LINES: Final = 5
# The picture itself shows a change of these.
PLAIN_TO_SEE: Final = frozenset(
    (
        "position",
        "rotation",
        "orientation",
        "anchor",
        "anchor_b",
        "points",
        "name",
        "label",
        "color",
        "visible",
        "extras",
    )
)


class Changes:
    def __init__(self, sim: Simulation, events: Iterable[Event]) -> None:
        """`events` are those still to come."""
        self._sim, self._revision = sim, sim.revision
        paths = dict.fromkeys(event.set for event in events if event.set)
        self._values = {path: self._value_at(path) for path in paths}
        self._changed_at: dict[str, float] = {}

    def note(self, time: float) -> None:
        """Call it after each step, with the time at which that began."""
        if self._sim.revision == self._revision:
            return
        self._revision = self._sim.revision
        for path, before in self._values.items():
            self._values[path] = value = self._value_at(path)
            if value is None:
                self._changed_at.pop(path, None)
            elif before is not None and value != before:
                self._changed_at[path] = time

    def lines(self, since: float) -> list[str]:
        """A line stays in its place for as long as it is shown."""
        self._changed_at = {path: time for path, time in self._changed_at.items() if time >= since}
        paths = list(self._changed_at)[-MOST_LINES:]
        return [setting_text(self._sim, path, self._values[path] or "") for path in paths]

    def _value_at(self, path: str) -> str | None:
        """As it was last set: a velocity that changes by itself has not been changed."""
        try:
            name, keys = split_path(path, self._sim.nodes)
            if name == "camera" or keys[0] in PLAIN_TO_SEE:
                return None
            return shown(value_at(spec_named(self._sim, name), keys, name))
        except SceneError:
            return None


def setting_text(sim: Simulation, path: str, value: str) -> str:
    # "2 1/s" would read as two and a fraction.
    unit = unit_of(sim, path).replace("1/", "/")
    return f"{path} = {value} {unit}".strip()

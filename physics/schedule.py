"""A scene's events: which are still to come, and the values that are easing. It is immutable, so snapshots share it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Final

import msgspec
import numpy as np

from physics.editing import renamed_in, with_key
from physics.errors import SceneError
from physics.mass import geometries_of
from physics.model.bodies import Dummy, Rigid, Solid
from physics.model.events import Event
from physics.model.keys import Spec
from physics.model.scene import Scene
from physics.model.settings import Camera
from physics.paths import split_path

CAPTION_SECONDS: Final = 3.0


@dataclass(frozen=True, eq=False)
class Ease:
    edit: Event  # Its `time` is when it began.
    start: Any

    def share_at(self, time: float) -> float:
        return min((time - (self.edit.time or 0)) / (self.edit.over or 1) + 1e-12, 1.0)

    def value_at(self, time: float) -> Any:
        share = self.share_at(time)
        if share == 1:
            return self.edit.to
        value = self.start + (np.array(self.edit.to, float) - self.start) * share * share * (3 - 2 * share)
        return round(float(value)) if isinstance(self.start, int) else value.tolist()


@dataclass(frozen=True, eq=False)
class Schedule:
    timed: tuple[Event, ...] = ()  # In order of time.
    played: int = 0  # How many of them have acted.
    gated: tuple[Event, ...] = ()
    eases: tuple[Ease, ...] = ()
    caption: str = ""
    caption_end: float = 0.0

    @classmethod
    def of(cls, scene: Scene) -> "Schedule":
        _rehearse(scene)
        timed = sorted((event for event in scene.events if event.when is None), key=lambda event: event.time or 0)
        return cls(tuple(timed), gated=tuple(event for event in scene.events if event.when is not None))

    @property
    def idle(self) -> bool:
        return self.played == len(self.timed) and not self.gated and not self.eases

    def take_due(
        self, is_due: Callable[[float], bool], was_entered: Callable[[str], bool]
    ) -> tuple["Schedule", list[Event]]:
        played = self.played
        while played < len(self.timed) and is_due(self.timed[played].time or 0):
            played += 1
        tripped = [event for event in self.gated if was_entered(event.when or "")]
        if played == self.played and not tripped:
            return self, []
        waiting = tuple(event for event in self.gated if not was_entered(event.when or ""))
        return replace(self, played=played, gated=waiting), [*self.timed[self.played : played], *tripped]

    def without_ease(self, path: str) -> "Schedule":
        return replace(self, eases=tuple(ease for ease in self.eases if ease.edit.set != path)) if self.eases else self

    def renamed(self, old: str, new: str, names: Iterable[str]) -> "Schedule":
        known = set(names)
        return replace(
            self,
            timed=tuple(renamed_in(event, old, new, known) for event in self.timed),
            gated=tuple(renamed_in(event, old, new, known) for event in self.gated),
            eases=tuple(Ease(renamed_in(ease.edit, old, new, known), ease.start) for ease in self.eases),
        )

    def remaining(self, now: float) -> list[Event]:
        """What is still to come, for a scene that starts now."""
        change = msgspec.structs.replace
        easing = [
            change(ease.edit, time=0.0, when=None, over=(1 - ease.share_at(now)) * (ease.edit.over or 0))
            for ease in self.eases
        ]
        showing = [Event(time=0.0, caption=self.caption, over=self.caption_end - now)] if self.caption_end > now else []
        later = [change(event, time=max((event.time or 0) - now, 0.0)) for event in self.timed[self.played :]]
        return [*easing, *showing, *later, *self.gated]


def can_ease(value: object) -> bool:
    parts = value if isinstance(value, list | tuple | np.ndarray) else [value]
    return all(isinstance(part, int | float) and not isinstance(part, bool) for part in parts)


def _rehearse(scene: Scene) -> None:
    """Try each event on the specs, so that a bad one is refused now and slow meshes are read now, not in mid-run."""
    if not scene.events:
        return
    specs: dict[str, Spec] = {event.add.name: event.add for event in scene.events if event.add}
    specs |= {node.name: node for node in scene.nodes} | {"world": scene.world, "camera": scene.camera or Camera()}
    for index, event in sorted(enumerate(scene.events), key=lambda pair: (pair[1].time is None, pair[1].time or 0)):
        try:
            spec: Spec | None = event.add
            if event.set is not None:
                name, keys = split_path(event.set, specs)
                if event.over and not can_ease(event.to):
                    raise SceneError(f'{event.set}: only numbers can ease; leave out "over"')
                # Part of a value that the shapes decide can only be set on a live body.
                if len(keys) == 1 or keys[0] not in ("center_of_mass", "inertia"):
                    spec = specs[name] = with_key(specs[name], keys, event.to, name)
            if isinstance(spec, Solid):
                geometries_of(spec.shapes, isinstance(spec, Dummy), spec.name)
            if spec is not None and hasattr(spec, "name"):
                specs[spec.name] = spec
            if (pushed := event.on or event.grab) and not isinstance(specs.get(pushed), Rigid):
                raise SceneError(f"{pushed}: only a rigid body can be pushed or grabbed")
        except SceneError as error:
            raise SceneError(f"events.{index}: {error}") from None

"""A scene's events: which are still to come, and the values that are easing. It is immutable, so snapshots share it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Final

import msgspec
import numpy as np

from physics.editing import NAMING_KEYS, renamed_in, target_of, with_key, with_path
from physics.errors import SceneError
from physics.mass import geometries_of
from physics.model.bodies import RESERVED_NAMES, Dummy, Rigid, Solid
from physics.model.events import Event
from physics.model.fracture import Fracture
from physics.model.nodes import Joint, Node, check_ends, figure_of_bone, whole_of_piece
from physics.model.ragdolls import BONE_MARK, Ragdoll
from physics.model.scene import Scene
from physics.model.settings import Camera
from physics.model.soft import Cloth, Rope
from physics.model.water import Water
from physics.paths import split_path
from physics.ragdoll.figures import figure_of
from physics.soft.fabric import fabric_of

CAPTION_SECONDS: Final = 3.0
MOTION_KEYS: Final = ("position", "rotation", "velocity", "angular_velocity")


@dataclass(frozen=True, eq=False)
class Ease:
    edit: Event  # Its `time` is when it began.
    start: Any
    has_warned: bool = False  # Of a value that was refused on the way.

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

    def renamed(self, old: str, new: str, known: Mapping[str, object]) -> "Schedule":
        return replace(
            self,
            timed=tuple(renamed_in(event, old, new, known) for event in self.timed),
            gated=tuple(renamed_in(event, old, new, known) for event in self.gated),
            eases=tuple(replace(ease, edit=renamed_in(ease.edit, old, new, known)) for ease in self.eases),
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
    """Try each event on the specs, so that a bad one is refused now and slow files are read now, not in mid-run."""
    if not scene.events:
        return
    nodes = {event.add.name: event.add for event in scene.events if event.add} | {
        node.name: node for node in scene.nodes
    }
    for index, event in sorted(enumerate(scene.events), key=lambda pair: (pair[1].time is None, pair[1].time or 0)):
        if _is_about_a_piece(event, nodes):
            continue
        prefix = f"events.{index}: "
        if event.add and not event.add.name:  # Its place stands for its name, which starts each message.
            unnamed = msgspec.structs.replace(event.add, name=f"events.{index}.add")
            event, prefix = msgspec.structs.replace(event, add=unnamed), ""
        try:
            if (node := event.add if event.set is None else _rehearse_set(scene, nodes, event)) is not None:
                nodes[node.name] = node
            if isinstance(node, Solid):
                geometries_of(node.shapes, isinstance(node, Dummy), node.name)
            elif isinstance(node, Ragdoll):
                figure_of(node)
            elif isinstance(node, Rope | Cloth):
                fabric_of(node)
            elif isinstance(node, Joint):
                check_ends(node, nodes)
            if (name := event.on or event.grab) and name in nodes:
                check_pushable(nodes[name], event)
            if event.fracture in nodes:
                check_breakable(nodes[event.fracture])
            if event.cut in nodes:
                check_cuttable(nodes[event.cut])
            if event.stir in nodes:
                check_stirrable(nodes[event.stir])
        except SceneError as error:
            raise SceneError(f"{prefix}{error}") from None


def _is_about_a_piece(event: Event, nodes: Mapping[str, Node]) -> bool:
    """Which pieces there will be is not known until then."""
    ends = (event.add.a, event.add.b) if isinstance(event.add, Joint) else ()
    names = (target_of(event, nodes), *ends, *(getattr(event, key) for key in NAMING_KEYS))
    return any(name is not None and name not in nodes and whole_of_piece(name, nodes) for name in names)


def _rehearse_set(scene: Scene, nodes: Mapping[str, Node], event: Event) -> Node | None:
    name, keys = split_path(event.set or "", nodes)
    if event.over and not can_ease(event.to):
        raise SceneError(f'{event.set}: only numbers can ease; leave out "over"')
    if name in RESERVED_NAMES:
        with_key(scene.world if name == "world" else scene.camera or Camera(), keys, event.to, name)
        return None
    # Some values, and parts of others, exist only on a live body.
    is_live = len(keys) > 1 and keys[0] in ("center_of_mass", "inertia", "anchor", "anchor_b")
    if is_live or keys[0] == "orientation" or (figure_of_bone(name, nodes) and keys[0] in MOTION_KEYS):
        return None
    return with_path(nodes, name, keys, event.to)


def check_pushable(node: Node, event: Event) -> None:
    if isinstance(node, Rope | Cloth):
        if event.torque is not None:
            raise SceneError(f"{node.name}: a rope or a cloth takes no torque; give it a force at a point")
        return
    if event.grab is None and not isinstance(node, Rigid | Ragdoll):
        raise SceneError(f"{node.name}: only rigid bodies, ragdolls and their bones, ropes and cloths can be pushed")
    if event.grab is not None and not isinstance(node, Rigid | Dummy):
        raise SceneError(
            f"{node.name}: only rigid bodies, ropes, cloths, dummies and bones, "
            f'as "figure{BONE_MARK}head", can be grabbed'
        )


def check_breakable(node: Node) -> None:
    if not isinstance(node, Fracture):
        raise SceneError(f'{node.name}: only a body of the type "fracture" can break')


def check_cuttable(node: Node) -> None:
    if not isinstance(node, Rope | Cloth):
        raise SceneError(f"{node.name}: only ropes and cloths can be cut")


def check_stirrable(node: Node) -> None:
    if not isinstance(node, Water):
        raise SceneError(f"{node.name}: only water can be stirred")

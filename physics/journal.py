"""A script's edits of a simulation, noted as they are made, so that they can be played again as a take."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final, NamedTuple

import msgspec

from physics.errors import SceneError
from physics.model.checking import checked, plain_data
from physics.model.events import Event
from physics.model.scene import Scene
from physics.simulation import Simulation, Snapshot

MOST_BYTES: Final = 100_000_000  # Of edits; a push takes about 100. A longer take is dropped.
_CHUNK_BYTES: Final = 65_536


class Edit(NamedTuple):
    """An edit that was made after so many steps, at that time."""

    step: int
    time: float
    event: Event

    @property
    def timed(self) -> Event:
        """The event of a take that does the same."""
        return msgspec.structs.replace(self.event, time=round(self.time, 9))


_ENCODER: Final = msgspec.json.Encoder()
_DECODER: Final = msgspec.json.Decoder(Edit)


@dataclass(frozen=True, eq=False, repr=False)
class JournalSnapshot(Snapshot):
    """A snapshot with the take that led to it."""

    _scene: Scene | None
    _chunks: tuple[bytes, ...]


class Journal:
    """Makes the edits of a world and its handles, and keeps them as lines of JSON, which take little memory."""

    def __init__(self, simulation: Simulation, scene: Scene | None = None) -> None:
        """Take a simulation that has just been made from `scene`. Without one, no take is kept."""
        self.simulation = simulation
        self.scene = scene  # What the take starts from. It is None once the take has been dropped.
        self.was_lent = False  # Then a node may have been built anew, and handles find it by its name.
        self.gathered: list[Event] | None = None  # While a force law is asked, its pushes go here and are not made.
        self._chunks: tuple[bytes, ...] = ()
        self._latest = bytearray()
        self._heard: list[Edit] | None = None

    def __deepcopy__(self, memo: dict[int, object]) -> "Journal":
        other = Journal(Simulation())
        other.restore(self.snapshot())
        return other

    def apply(self, event: Event, place: str = "") -> str | None:
        """Check an event and do what it does, now. Return the name of what was added."""
        event = checked(event, Event, place)
        if self.gathered is not None and event.action in ("force", "torque"):
            self.gathered.append(event)
            return None
        return self.act(event)

    def act(self, event: Event) -> str | None:
        """Do as `apply` does, for an event that has been checked."""
        self._refuse_in_law()
        name = self.simulation.act(event)
        if name and event.add and event.add.name != name:
            event = msgspec.structs.replace(event, add=msgspec.structs.replace(event.add, name=name))
        self._note(event)
        return name

    def set(self, name: str, keys: tuple[str, ...], value: object) -> None:
        self._refuse_in_law()
        self.simulation.set(name, keys, value)
        self._note(Event(set=".".join((name, *keys)), to=plain_data(value)))

    def _refuse_in_law(self) -> None:
        if self.gathered is not None:
            raise SceneError(
                "a force law may only read, and call add_force and add_torque; make other edits in on_step"
            )

    def _note(self, event: Event) -> None:
        edit = Edit(self.simulation.steps, self.simulation.time, event)
        if self._heard is not None:
            self._heard.append(edit)
        if self.scene is None:
            return
        try:
            self._latest += _ENCODER.encode(edit) + b"\n"
        except (TypeError, ValueError):  # An `extras` that no file could hold.
            self.start_take(None)
        if len(self._latest) > _CHUNK_BYTES:
            self._seal()

    def _seal(self) -> None:
        """Move the latest edits into the chunks, which never change, so that snapshots can share them."""
        chunks, latest = self._chunks, bytes(self._latest)
        is_short = bool(chunks) and len(chunks[-1]) < _CHUNK_BYTES
        self._chunks = (*chunks[:-1], chunks[-1] + latest) if is_short else (*chunks, latest)
        self._latest = bytearray()
        if not is_short and sum(map(len, self._chunks)) > MOST_BYTES:
            self.start_take(None)

    def start_take(self, scene: Scene | None) -> None:
        """Forget all edits. A take goes on only if there is a scene that the simulation stands at the start of."""
        self.scene, self._chunks, self._latest = scene, (), bytearray()

    @property
    def is_untouched(self) -> bool:
        """True if the simulation is still as the take's scene starts it."""
        return self.scene is not None and not (self.simulation.steps or self._chunks or self._latest)

    def edits(self) -> list[Edit]:
        """Return the edits of the take, in order."""
        edits = _DECODER.decode_lines(b"".join((*self._chunks, self._latest)))
        return [edit._replace(event=checked(edit.event, Event)) if edit.event.add else edit for edit in edits]

    def adopt(self, simulation: Simulation, scene: Scene | None, edits: list[Edit]) -> None:
        """Go on with another simulation, which came from a scene by some edits."""
        self.simulation, self.was_lent = simulation, True
        self.start_take(scene)
        self._latest += _ENCODER.encode_lines(edits)

    @contextlib.contextmanager
    def hearing(self) -> Iterator[list[Edit]]:
        """Give a list that gets the edits made within a `with` block, however long the take is."""
        outer, heard = self._heard, list[Edit]()
        self._heard = heard
        try:
            yield heard
        finally:
            self._heard = outer
            if outer is not None:
                outer += heard

    @contextlib.contextmanager
    def lent_to(self, simulation: Simulation) -> Iterator[None]:
        """Let the world and its handles stand for another simulation within a `with` block. Its take is left alone."""
        own = self.simulation, self.scene, self._chunks, self._latest, self._heard
        self.simulation, self.was_lent, self._heard = simulation, True, None
        self.start_take(None)
        try:
            yield
        finally:
            self.simulation, self.scene, self._chunks, self._latest, self._heard = own

    def snapshot(self) -> Snapshot:
        if self._latest:
            self._seal()
        return JournalSnapshot(**vars(self.simulation.snapshot()), _scene=self.scene, _chunks=self._chunks)

    def restore(self, snapshot: Snapshot) -> None:
        self._refuse_in_law()
        self.simulation.restore(snapshot)
        self.start_take(None)
        if isinstance(snapshot, JournalSnapshot):
            self.scene, self._chunks = snapshot._scene, snapshot._chunks

"""Which named spec is in which slot. A slot is a row of the table of bodies; fields and joints have one too."""

import itertools
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import msgspec
from msgspec.structs import replace

from physics.core.blueprints import AnyBlueprint
from physics.model.key_paths import unknown_name
from physics.model.nodes import Node

Value = TypeVar("Value")
_serials = itertools.count()


class Entry(msgspec.Struct, frozen=True, eq=False):
    """What Python knows of one node. It never changes, so snapshots share it."""

    spec: Node
    slot: int
    blueprint: AnyBlueprint
    serial: int  # Tells it from a later node of the same name or slot.
    is_part: bool = False  # It belongs to another node, as a bone does, and is not in the scene's lists.
    is_replaced: bool = False  # Others have taken its place, as pieces do, so it is not simulated, drawn or saved.
    data: Any = None  # Its system's own, and immutable.


@dataclass(frozen=True, eq=False)
class SavedRegistry:
    """The registry's part of a snapshot."""

    entries: tuple[Entry, ...]
    free_slots: tuple[int, ...]


class Registry:
    """Finds entries by name, slot or type. It touches no table."""

    def __init__(self) -> None:
        self.specs: dict[str, Node] = {}  # In the scene's order.
        self.parts: dict[str, Node] = {}
        self.by_slot: dict[int, Entry] = {}
        self._slots: dict[str, int] = {}
        self._by_type: dict[type, dict[int, None]] = {}
        self._free_slots: list[int] = []
        self._by_members: dict[Callable[..., Any], Any] = {}
        self._by_looks: dict[Callable[..., Any], Any] = {}

    def __contains__(self, name: object) -> bool:
        return name in self._slots

    def __getitem__(self, name: str) -> Entry:
        return self.find(name, "")

    def find(self, name: str, place: str) -> Entry:
        """Return the entry of a name, or raise a SceneError that starts with `place`."""
        if not isinstance(name, str) or name not in self._slots:
            raise unknown_name(name, self._slots, place)
        return self.by_slot[self._slots[name]]

    def still_there(self, slot: int, serial: int) -> Entry | None:
        """Return the present entry of a node that was in this slot, or None if it has been removed."""
        entry = self.by_slot.get(slot)
        return entry if entry and entry.serial == serial else None

    def names(self) -> Collection[str]:
        """Return every name that is taken, those of parts included."""
        return self._slots.keys()

    def of_type(self, kind: type) -> list[Entry]:
        """Return the entries whose specs are of exactly this class, in the order in which they became so."""
        return [self.by_slot[slot] for slot in self._by_type.get(kind, ())]

    def specs_of(self, kind: type[Value]) -> dict[int, Value]:
        """Return the specs of exactly this class, by slot."""
        return {entry.slot: cast(Value, entry.spec) for entry in self.of_type(kind)}

    def cached(self, derive: Callable[[Any], Value], source: Any, of_looks: bool = True) -> Value:
        """Return `derive(source)`, as the same object until a node is added, removed or renamed.

        One that is `of_looks` is also derived again after a `redraw`.
        """
        cache = self._by_looks if of_looks else self._by_members
        if derive not in cache:
            cache[derive] = derive(source)
        value: Value = cache[derive]
        return value

    def redraw(self) -> None:
        """Note that something is drawn differently."""
        self._by_looks = {}

    def take_free_slots(self, most: int) -> list[int]:
        """Return up to so many slots that removed nodes have left, the latest first."""
        return [self._free_slots.pop() for _ in range(min(most, len(self._free_slots)))]

    def add(
        self, specs: Sequence[Node], slots: Sequence[int], blueprints: Iterable[AnyBlueprint], first_part: int
    ) -> list[Entry]:
        """Register nodes under names that are free. Those from the index `first_part` on are parts."""
        is_part = itertools.chain(itertools.repeat(False, first_part), itertools.repeat(True))
        entries = list(map(Entry, specs, slots, blueprints, _serials, is_part))
        self._index(entries)
        self._forget_cached()
        return entries

    def update(self, entry: Entry, redraws: bool = True, **changes: Any) -> Entry:
        """Change fields of a node's entry, and return the new entry."""
        old = self.by_slot[entry.slot]
        new = self.by_slot[entry.slot] = replace(old, **changes)
        if type(new.spec) is not type(old.spec):
            del self._by_type[type(old.spec)][old.slot]
        if new.spec.name == old.spec.name:
            self._index([new])
        else:
            self._index_afresh()
        if redraws:
            self.redraw()
        return new

    def remove(self, entry: Entry) -> None:
        """Forget a node, and free its slot."""
        slot, name = entry.slot, entry.spec.name
        del self.by_slot[slot], self._slots[name], self._by_type[type(entry.spec)][slot]
        del (self.parts if entry.is_part else self.specs)[name]
        self._free_slots.append(slot)
        self._forget_cached()

    def save(self) -> SavedRegistry:
        return SavedRegistry(tuple(self.by_slot.values()), tuple(self._free_slots))

    def load(self, saved: SavedRegistry) -> None:
        self.by_slot, self._free_slots = {entry.slot: entry for entry in saved.entries}, list(saved.free_slots)
        self._index_afresh()

    def _index_afresh(self) -> None:
        # New dictionaries, so that a caller can keep those from before a rename.
        self.specs, self.parts, self._slots, self._by_type = {}, {}, {}, {}
        self._index(list(self.by_slot.values()))
        self._forget_cached()

    def _forget_cached(self) -> None:
        self._by_members, self._by_looks = {}, {}

    def _index(self, entries: Sequence[Entry]) -> None:
        for entry in entries:
            spec, slot = entry.spec, entry.slot
            self.by_slot[slot], self._slots[spec.name] = entry, slot
            (self.parts if entry.is_part else self.specs)[spec.name] = spec
            self._by_type.setdefault(type(spec), {})[slot] = None

"""Which named spec is in which slot. A slot is a row of the table of bodies; fields and joints have one too."""

import heapq
import itertools
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import msgspec
from msgspec.structs import replace

from physics.core.blueprints import AnyBlueprint
from physics.model.bodies import RESERVED_NAMES
from physics.model.key_paths import unknown_name
from physics.model.nodes import Node
from physics.model.per_node import Listing
from physics.model.scene import numbered_name

Value = TypeVar("Value")
_serials = itertools.count()


class Entry(msgspec.Struct, frozen=True, eq=False, gc=False):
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

    entries: dict[int, Entry]  # None of these is changed.
    specs: dict[str, Node]
    parts: dict[str, Node]
    slots: dict[str, int]
    by_type: dict[type, dict[int, None]]
    free_slots: tuple[int, ...]
    specs_by_slot: dict[int, Node]
    unshown: frozenset[int]


class Registry:
    """Finds entries by name, slot or type. It touches no table."""

    def __init__(self) -> None:
        self.specs: dict[str, Node] = {}  # In the scene's order.
        self.parts: dict[str, Node] = {}
        self.by_slot: dict[int, Entry] = {}
        self._slots: dict[str, int] = {}
        self._by_type: dict[type, dict[int, None]] = {}
        self._free_slots: list[int] = []
        # By stem, a heap of the numbers that may be free. All from the greatest on are yet to be tried.
        self._numbers: dict[str, list[int]] = {}
        self._specs_by_slot: dict[int, Node] = {}
        self._unshown: set[int] = set()  # The slots of those that are disabled or replaced.
        self._listing: Listing[Node] | None = None
        self._saved: SavedRegistry | None = None  # Until anything changes.
        self._by_members: dict[Callable[..., Any], Any] = {}
        self._by_looks: dict[Callable[..., Any], Any] = {}

    def __contains__(self, name: object) -> bool:
        return name in self._slots

    def __getitem__(self, name: str) -> Entry:
        return self.find(name, "")

    def find(self, name: str, place: str) -> Entry:
        """Return the entry of a name, or raise a SceneError that starts with `place`."""
        if not isinstance(name, str) or (slot := self._slots.get(name)) is None:
            raise unknown_name(name, self._slots, place)
        return self.by_slot[slot]

    def still_there(self, slot: int, serial: int) -> Entry | None:
        """Return the present entry of a node that was in this slot, or None if it has been removed."""
        entry = self.by_slot.get(slot)
        return entry if entry and entry.serial == serial else None

    def names(self) -> Collection[str]:
        """Return every name that is taken, those of parts included."""
        return self._slots.keys()

    def free_name(self, stem: str) -> str:
        """Return the first of a stem's numbered names that is not taken, without trying again those that were."""
        numbers = self._numbers.setdefault(stem, [1])
        while (name := numbered_name(stem, numbers[0])) in self._slots or name in RESERVED_NAMES:
            taken = heapq.heappop(numbers)
            numbers += [] if numbers else [taken + 1]
        return name

    def of_type(self, kind: type) -> list[Entry]:
        """Return the entries whose specs are of exactly this class, in the order in which they became so."""
        return [self.by_slot[slot] for slot in self._by_type.get(kind, ())]

    def specs_of(self, kind: type[Value]) -> dict[int, Value]:
        """Return the specs of exactly this class, by slot."""
        return {entry.slot: cast(Value, entry.spec) for entry in self.of_type(kind)}

    def shown(self) -> dict[int, Node]:
        """Return the specs that are enabled and not replaced, by slot."""
        shown = self._specs_by_slot.copy()
        for slot in self._unshown:
            del shown[slot]
        return shown

    def listing(self) -> Listing[Node]:
        """Return `specs` as a listing, which is the same object until any of them changes."""
        if self._listing is None:
            self._listing = Listing(self.specs)
        return self._listing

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
        if not self._free_slots:
            return []
        self._saved = None
        return [self._free_slots.pop() for _ in range(min(most, len(self._free_slots)))]

    def add(
        self, specs: Sequence[Node], slots: Sequence[int], blueprints: Iterable[AnyBlueprint], first_part: int
    ) -> list[Entry]:
        """Register nodes under names that are free. Those from the index `first_part` on are parts."""
        is_part = map(first_part.__le__, itertools.count())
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
            self._rename(old, new)
        if redraws:
            self.redraw()
        return new

    def remove(self, entry: Entry) -> None:
        """Forget a node, and free its slot."""
        slot, name = entry.slot, entry.spec.name
        del self.by_slot[slot], self._slots[name], self._by_type[type(entry.spec)][slot]
        del (self.parts if entry.is_part else self.specs)[name], self._specs_by_slot[slot]
        self._unshown.discard(slot)
        self._free_slots.append(slot)
        self._saved = self._listing = None
        stem, _, digits = name.rpartition(" ")
        stem, number = (stem, int(digits)) if digits.isdecimal() and len(digits) < 10 else (name, 1)
        if (numbers := self._numbers.get(stem)) and 0 < number < max(numbers):
            heapq.heappush(numbers, number)
        self._forget_cached()

    def save(self) -> SavedRegistry:
        if self._saved is None:
            copies = self.by_slot.copy(), self.specs.copy(), self.parts.copy(), self._slots.copy()
            looks = self._specs_by_slot.copy(), frozenset(self._unshown)
            self._saved = SavedRegistry(*copies, _copied(self._by_type), tuple(self._free_slots), *looks)
        return self._saved

    def load(self, saved: SavedRegistry) -> None:
        self.by_slot, self.specs, self.parts = saved.entries.copy(), saved.specs.copy(), saved.parts.copy()
        self._slots, self._by_type, self._free_slots = (
            saved.slots.copy(),
            _copied(saved.by_type),
            list(saved.free_slots),
        )
        self._specs_by_slot, self._unshown = saved.specs_by_slot.copy(), set(saved.unshown)
        self._numbers, self._saved, self._listing = {}, saved, None
        self._forget_cached()

    def _rename(self, old: Entry, new: Entry) -> None:
        # New dictionaries, so that a caller can keep those from before.
        self.specs, self.parts = (
            _with_key_renamed(own, old.spec.name, new.spec.name) for own in (self.specs, self.parts)
        )
        del self._slots[old.spec.name]
        self._numbers = {}
        self._index([new])
        self._forget_cached()

    def _forget_cached(self) -> None:
        self._by_members, self._by_looks = {}, {}

    def _index(self, entries: Sequence[Entry]) -> None:
        self._saved = self._listing = None
        by_slot, slots, parts, specs, by_type = self.by_slot, self._slots, self.parts, self.specs, self._by_type
        for entry in entries:
            spec, slot = entry.spec, entry.slot
            by_slot[slot], slots[spec.name], self._specs_by_slot[slot] = entry, slot, spec
            (self._unshown.discard if spec.enabled and not entry.is_replaced else self._unshown.add)(slot)
            (parts if entry.is_part else specs)[spec.name] = spec
            (by_type.get(type(spec)) or by_type.setdefault(type(spec), {}))[slot] = None


def _copied(by_type: dict[type, dict[int, None]]) -> dict[type, dict[int, None]]:
    return {kind: slots.copy() for kind, slots in by_type.items()}


def _with_key_renamed(specs: dict[str, Node], old: str, new: str) -> dict[str, Node]:
    """Return a copy that has another name in the place of one, if it has that."""
    names = list(specs)
    if old in specs:
        names[names.index(old)] = new
    return dict(zip(names, specs.values(), strict=True))

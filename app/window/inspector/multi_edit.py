"""What the selected nodes have in common, for the Physics tab to edit them all at once."""

from collections.abc import Sequence
from itertools import repeat
from operator import attrgetter, ne
from typing import Final

from app.window.document.session import Session
from physics.model.bodies import Solid
from physics.model.fields import MountedField
from physics.model.key_paths import value_at
from physics.model.keys import Effect, Key, Spec, keys_of, keys_with
from physics.model.ragdolls import BoneOverride

# Nodes that are alike in these have the same presets, so the preset rows need to look at only one of them.
_SORTING_KEYS: Final = (
    *("material", "density", "friction", "static_friction", "restitution"),
    *("viscosity", "pattern", "stiffness", "immovable"),
)


def alike(session: Session, names: Sequence[str]) -> list[str]:
    """Return the nodes that are edited with the last. A nozzle's position and force are not a body's."""
    nodes = session.sim.nodes
    is_mounted = isinstance(nodes.get(names[-1]), MountedField)
    return [name for name in names if isinstance(nodes.get(name), MountedField) == is_mounted]


class MultiEdit:
    """Knows which keys the selected nodes share, and in which they differ. It is good until the next edit."""

    def __init__(self, session: Session, names: Sequence[str]) -> None:
        self.names, self._sim = names, session.sim
        nodes = session.sim.nodes
        self.specs: list[Spec] = [nodes.get(name) or session.spec_of(name) for name in names]
        self.has_bones = not session.sim.parts.keys().isdisjoint(names)
        self._kinds = set(map(type, self.specs))
        self._keys = set.intersection(*(set(keys_of(kind)) for kind in self._kinds))
        if self.has_bones:
            self._keys &= set(keys_of(BoneOverride))
        shapes = map(attrgetter("shapes"), self.specs) if "shapes" in self._keys and self._differs_in("shapes") else ()
        if len({tuple(map(type, own or ())) for own in shapes}) > 1:
            self._keys.discard("shapes")
        readers = {kind: attrgetter("__class__", *(keys_of(kind).keys() & _SORTING_KEYS)) for kind in self._kinds}
        sorts = {readers[type(spec)](spec): spec for spec in self.specs}
        self.sorts: list[Spec] = list(sorts.values())[:20]
        self._mixed: dict[tuple[str, ...], bool] = {}

    def has(self, key: Key) -> bool:
        """Return whether a key can be set on the whole selection."""
        return len(self.names) == 1 or (key.name in self._keys and not key.individual)

    def is_mixed(self, path: tuple[str, ...]) -> bool:
        """Return whether the selected nodes differ in the value at a key path."""
        if path not in self._mixed:
            self._mixed[path] = len(self.names) > 1 and self._differs(path)
        return self._mixed[path]

    def _differs(self, path: tuple[str, ...]) -> bool:
        if path in (("mass",), ("density",)):
            kind = type(self.specs[0])
            is_one_kind = self._kinds == {kind} and not self.has_bones and issubclass(kind, Solid)
            if is_one_kind and not self._differs_in(*keys_with(kind, Effect.REBUILD)):
                return False
            values = (self._sim.get(name, path[0]) for name in self.names)
        elif len(path) == 1:
            return self._differs_in(path[0])
        elif path[0] == "visual" or not self.is_mixed(path[:1]):
            return False
        else:
            values = (value_at(spec, path, "") for spec in self.specs)
        first = next(values)
        return any(value != first for value in values)

    def _differs_in(self, *keys: str) -> bool:
        read = attrgetter(*keys)
        return any(map(ne, map(read, self.specs), repeat(read(self.specs[0]))))

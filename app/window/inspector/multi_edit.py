"""What the selected nodes have in common, for the Physics tab to edit them all at once."""

from collections.abc import Sequence
from typing import Final

from app.window.document.session import Session
from physics.model.fields import MountedField
from physics.model.key_paths import value_at
from physics.model.keys import Key, Spec, keys_of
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
        self.specs = [session.spec_of(name) for name in names]
        self.has_bones = any(name in session.sim.parts for name in names)
        self._keys = set.intersection(*(set(keys_of(kind)) for kind in set(map(type, self.specs))))
        if self.has_bones:
            self._keys &= set(keys_of(BoneOverride))
        if len({tuple(map(type, getattr(spec, "shapes", ()))) for spec in self.specs}) > 1:
            self._keys.discard("shapes")
        sorts = {(type(spec), *(getattr(spec, key, None) for key in _SORTING_KEYS)): spec for spec in self.specs}
        self.sorts: list[Spec] = list(sorts.values())[:20]
        self._mixed: dict[tuple[str, ...], bool] = {}

    def has(self, key: Key) -> bool:
        """Return whether a key can be set on the whole selection."""
        return len(self.names) == 1 or (key.name in self._keys and not key.individual)

    def is_mixed(self, path: tuple[str, ...]) -> bool:
        """Return whether the selected nodes differ in the value at a key path."""
        if path not in self._mixed:
            if len(self.names) == 1 or (path[0] == "visual" and len(path) > 1):
                values = iter([None])
            elif path in (("mass",), ("density",)):
                values = (self._sim.get(name, path[0]) for name in self.names)
            elif len(path) == 1:
                values = (getattr(spec, path[0]) for spec in self.specs)
            else:
                values = (value_at(spec, path, "") for spec in self.specs)
            first = next(values)
            self._mixed[path] = any(value != first for value in values)
        return self._mixed[path]

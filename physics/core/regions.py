"""Regions: nodes that act on whatever is in them or on them, as water, winds, force fields and paths do."""

import abc
from collections.abc import Sequence

from physics.core.bodies import wake_all
from physics.core.registry import Entry
from physics.core.system import SomeNode, System
from physics.core.tables import Tables
from physics.model.keys import Effect, effect_of


class RegionSystem(System[SomeNode], abc.ABC):
    """A system whose tables are short, so that an edit of a region writes them anew, and wakes every body."""

    @abc.abstractmethod
    def write(self, tables: Tables) -> None:
        """Write its tables from the specs in the registry."""

    def attach(self, tables: Tables, entries: Sequence[Entry]) -> None:
        self._rewrite(tables)

    def change(self, tables: Tables, entry: Entry, spec: SomeNode, key: str) -> None:
        super().change(tables, entry, spec, key)
        tables.registry.redraw()  # A region is drawn from its spec, its pose included.
        if effect_of(spec, key) != Effect.REDRAW:
            self._rewrite(tables)

    def free(self, tables: Tables, entry: Entry) -> None:
        super().free(tables, entry)
        self._rewrite(tables)

    def _rewrite(self, tables: Tables) -> None:
        self.write(tables)
        wake_all(tables.store)

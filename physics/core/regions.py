"""Regions: nodes that act on whatever is in them or on them, as water, winds, force fields and paths do."""

import abc
from collections.abc import Sequence

from physics.core.bodies import wake_all
from physics.core.registry import Entry
from physics.core.system import SomeNode, System
from physics.core.tables import Tables
from physics.model.keys import Effect, effect_of


class RegionSystem(System[SomeNode], abc.ABC):
    """A system whose tables are short, so that any edit of any region writes them all anew and wakes every body."""

    @abc.abstractmethod
    def write(self, tables: Tables) -> None:
        """Write its tables from the specs in the registry."""

    def attach(self, tables: Tables, entries: Sequence[Entry]) -> None:
        _write_regions(tables)

    def change(self, tables: Tables, entry: Entry, spec: SomeNode, key: str) -> None:
        super().change(tables, entry, spec, key)
        tables.registry.redraw()  # A region is drawn from its spec, its pose included.
        if effect_of(spec, key) != Effect.REDRAW:
            _write_regions(tables)

    def free(self, tables: Tables, entry: Entry) -> None:
        super().free(tables, entry)
        _write_regions(tables)


def _write_regions(tables: Tables) -> None:
    for system in tables.systems:
        if isinstance(system, RegionSystem):
            system.write(tables)
    wake_all(tables.store)

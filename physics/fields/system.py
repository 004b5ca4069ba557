"""The system of winds and force fields."""

from typing import ClassVar, Final

from physics.core.queries import POSE_READOUTS
from physics.core.regions import RegionSystem
from physics.core.tables import Tables
from physics.model.fields import ForceField, WindField

_TABLES: Final[dict[type[WindField | ForceField], str]] = {WindField: "winds", ForceField: "force_fields"}


class FieldSystem(RegionSystem[WindField | ForceField]):
    """Copies the keys of each enabled field into the fields of its row that have the same names."""

    readouts: ClassVar = dict.fromkeys(_TABLES, POSE_READOUTS)

    def write(self, tables: Tables) -> None:
        for kind, table in _TABLES.items():
            present = {slot: spec for slot, spec in tables.registry.specs_of(kind).items() if spec.enabled}
            rows = tables.store.reset(table, len(present))
            for row, (slot, spec) in zip(rows, present.items(), strict=True):
                for field in rows.dtype.names:
                    row[field] = slot if field == "body" else getattr(spec, field)

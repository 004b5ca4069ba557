"""Read-outs of many solids over many steps. A step costs one gather of raw fields; the values are worked out later."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Final, NamedTuple

import numpy as np

from physics.core.bodies import Slots
from physics.core.system import Totals
from physics.core.tables import Tables
from physics.forces.readouts import forces_on
from physics.geometry.arrays import Floats
from physics.geometry.rotations import conjugate, rotate
from physics.state import DYNAMIC

_BLOCK_BYTES: Final = 1_000_000
_WORD: Final = 8


def _dots(a: Floats, b: Floats) -> Any:
    return np.einsum("...i,...i->...", a, b)


def _positions(rows: Any, _: Floats) -> Any:
    return rows["center"] - rotate(rows["orientation"], rows["offset"]) if rows["offset"].any() else rows["center"]


def _angular_momenta(rows: Any, _: Floats) -> Any:
    moments, momenta = rows["own_moments"], rows["own_moments"] * rows["spin"]
    # That is right wherever the three moments are equal, or the body does not turn.
    if (uneven := (moments[..., 0] != moments[..., 2]) & (_dots(momenta, momenta) > 0)).any():
        axes, turns = rows["principal"][uneven].reshape(-1, 3, 3), rows["orientation"][uneven]
        own = np.einsum("nij,nj->ni", axes, rotate(conjugate(turns), rows["spin"][uneven])) * moments[uneven]
        momenta[uneven] = rotate(turns, np.einsum("nij,ni->nj", axes, own))
    return momenta


def _kinetic_energies(rows: Any, gravity: Floats) -> Any:
    turning = _dots(_angular_momenta(rows, gravity), rows["spin"])
    return (rows["mass"] * _dots(rows["velocity"], rows["velocity"]) + turning) / 2


def _potential_energies(rows: Any, gravity: Floats) -> Any:
    return -rows["mass"] * rows["gravity_scale"] * (rows["center"] @ gravity)


def _accelerations(rows: Any, _: Floats) -> Any:
    return rows["last_acceleration"].astype(float) * ((rows["motion_type"] == DYNAMIC) & ~rows["frozen"])[..., None]


class Column(NamedTuple):
    """A read-out: the fields of a body's row that it needs, and its values from those rows and the world's gravity."""

    fields: tuple[str, ...]
    values: Callable[[Any, Floats], Any]


_TURNING: Final = ("orientation", "spin", "principal", "own_moments")
_HEIGHT: Final = ("mass", "gravity_scale", "center")
COLUMNS: Final[Mapping[str, Column]] = {
    "position": Column(("center", "orientation", "offset"), _positions),
    "orientation": Column(("orientation",), lambda rows, _: rows["orientation"]),
    "velocity": Column(("velocity",), lambda rows, _: rows["velocity"]),
    "angular_velocity": Column(("spin",), lambda rows, _: rows["spin"]),
    "speed": Column(("velocity",), lambda rows, _: np.sqrt(_dots(rows["velocity"], rows["velocity"]))),
    "acceleration": Column(("last_acceleration", "motion_type", "frozen"), _accelerations),
    "momentum": Column(("mass", "velocity"), lambda rows, _: rows["velocity"] * rows["mass"][..., None]),
    "angular_momentum": Column(_TURNING, _angular_momenta),
    "kinetic_energy": Column(("mass", "velocity", *_TURNING), _kinetic_energies),
    "potential_energy": Column(_HEIGHT, _potential_energies),
    "energy": Column(
        ("velocity", *_TURNING, *_HEIGHT),
        lambda rows, gravity: _kinetic_energies(rows, gravity) + _potential_energies(rows, gravity),
    ),
}
# These leave mutual gravity out, so they serve only where there is none.
OF_GRAVITY: Final = ("potential_energy", "energy")


class Columns:
    """Gathers some read-outs of some solids. It is good until a node is added or removed, or the settings change."""

    def __init__(self, tables: Tables, slots: Slots, keys: Iterable[str]) -> None:
        table = tables.store["bodies"]
        self._tables, self._slots, self._keys = tables, np.asarray(slots, np.int64), list(keys)
        self._gravity = np.array(tables.store["settings"]["gravity"])
        names = {"attracts", "motion_type", *(field for key in self._keys for field in COLUMNS[key].fields)}
        fields = {name: table.dtype.fields[name] for name in names}
        words = sorted(
            {at // _WORD for kind, offset in fields.values() for at in range(offset, offset + kind.itemsize)}
        )
        self._row = np.dtype(
            {
                "names": list(fields),
                "formats": [kind for kind, _ in fields.values()],
                "offsets": [words.index(at // _WORD) * _WORD + at % _WORD for _, at in fields.values()],
                "itemsize": len(words) * _WORD,
            }
        )
        self._words = table.view(np.int64)
        self._places = (self._slots[:, None] * (table.itemsize // _WORD) + words).ravel()
        self._block = np.empty((_BLOCK_BYTES // max(self._places.nbytes, 1) + 1, len(self._places)), np.int64)
        self._count = 0
        self._done: dict[str, list[Any]] = {key: [] for key in self._keys}
        self._is_free: list[Any] = []
        # One that has just been put down has had no step there, and shows what acts on it.
        is_new = (table["placed_at"][self._slots] >= tables.store["steps"]) & table["attracts"][self._slots]
        self._new = np.flatnonzero(is_new & ("acceleration" in self._keys))
        if len(new := self._slots[self._new]):
            self._first_accelerations = sum(forces_on(tables, new).values()) / table["mass"][new, None]

    def sample(self) -> None:
        """Note the present moment."""
        self._words.take(self._places, out=self._block[self._count], mode="clip")
        self._count += 1
        if self._count == len(self._block):
            self._work_out()

    def _work_out(self) -> None:
        rows, self._count = self._block[: self._count].view(self._row), 0
        self._is_free.append(rows["attracts"] & (rows["motion_type"] == DYNAMIC))
        for key, done in self._done.items():
            done.append(np.array(COLUMNS[key].values(rows, self._gravity)))

    def finish(self) -> tuple[dict[str, Floats], Any]:
        """Return each read-out, by moment and then by solid; and which solids counted in the world's totals."""
        self._work_out()
        values = {key: np.concatenate(done) for key, done in self._done.items()}
        if len(self._new):
            values["acceleration"][0, self._new] = self._first_accelerations
        return values, np.concatenate(self._is_free)


def layout_token(tables: Tables) -> object:
    """Return an object that stays the same until a node is added, removed or renamed."""
    return tables.registry.cached(_new_token, None, of_looks=False)


def _new_token(_: None) -> object:
    return object()


def totals_beside_solids(tables: Tables, solids_system: object) -> Callable[[], Totals] | None:
    """Return a function for the totals of all other systems that have nodes, or None if none of them has."""
    used = {id(tables.system_of(entry.spec)) for entry in tables.registry.by_slot.values()} - {id(solids_system)}
    systems = [system for system in tables.systems if id(system) in used and "totals" in vars(type(system))]
    return (lambda: sum((system.totals(tables) for system in systems), Totals())) if systems else None

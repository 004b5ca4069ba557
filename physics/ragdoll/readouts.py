"""The live values of ragdolls, most of them totals over the bones."""

import functools
from typing import Any, Final

import numpy as np

from physics.core.queries import POSE_READOUTS, value_of
from physics.core.registry import Entry
from physics.core.system import Reader
from physics.core.tables import Tables
from physics.fluids.readouts import flow_numbers
from physics.forces.groups import GROUP_READOUTS
from physics.model.ragdolls import LIMIT_KEYS
from physics.ragdoll.parts import JOINT_SUFFIX, bones_of, mean_of, position_of, spec_and_figure, velocity_of


def _over_bones(tables: Tables, entry: Entry, key: str) -> Any:
    return np.array([value_of(tables, tables.registry.by_slot[slot], key) for slot in bones_of(entry)])


def _total(tables: Tables, entry: Entry, key: str) -> Any:
    total = _over_bones(tables, entry, key).sum(axis=0)
    return total if total.shape else total.item()


def _of_group(tables: Tables, entry: Entry, key: str) -> Any:
    return GROUP_READOUTS[key](tables, np.array(bones_of(entry)))


def _acceleration(tables: Tables, entry: Entry) -> Any:
    return np.average(_over_bones(tables, entry, "acceleration"), axis=0, weights=_over_bones(tables, entry, "mass"))


def _submerged(tables: Tables, entry: Entry) -> float:
    return float(np.average(_over_bones(tables, entry, "submerged"), weights=_over_bones(tables, entry, "volume")))


def _drag_coefficient(tables: Tables, entry: Entry) -> float:
    given = spec_and_figure(entry)[0].drag_coefficient
    return flow_numbers(tables, list(bones_of(entry))).drag_coefficient if given is None else given


def _limit(tables: Tables, bone: Entry, key: str) -> Any:
    return getattr(tables.registry.parts.get(bone.spec.name + JOINT_SUFFIX), key, None)


_SUMMED: Final = ("kinetic_energy", "potential_energy", "energy", "momentum", "volume", "buoyant_force", "drag_force")
RAGDOLL_READOUTS: Final[dict[str, Reader]] = {
    **POSE_READOUTS,
    **{key: functools.partial(_total, key=key) for key in _SUMMED},
    **{key: functools.partial(_of_group, key=key) for key in ("forces", "angular_momentum")},
    "mass": lambda tables, entry: float(f"{_total(tables, entry, 'mass'):.14g}"),
    "position": position_of,
    "center_of_mass": lambda tables, entry: mean_of(tables, entry, "center"),
    "velocity": velocity_of,
    "acceleration": _acceleration,
    "speed": lambda tables, entry: float(np.linalg.norm(velocity_of(tables, entry))),
    "frozen": lambda tables, entry: bool(_over_bones(tables, entry, "frozen").all()),
    "submerged": _submerged,
    "drag_coefficient": _drag_coefficient,
    "bones": lambda tables, entry: tuple(tables.registry.by_slot[slot].spec.name for slot in bones_of(entry)),
    "animations": lambda _, entry: spec_and_figure(entry)[1].animations,
}
# A bone's limits are those of the joint to its parent.
BONE_READOUTS: Final[dict[str, Reader]] = {
    **{key: functools.partial(_limit, key=key) for key in LIMIT_KEYS},
    "limp": lambda tables, bone: not getattr(bone.spec, "immovable", True),
}

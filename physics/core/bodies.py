"""Writes specs into the tables of bodies and colliders, and reads poses back. Most functions take many slots."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, Final, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from physics.core.blueprints import BodyColumns
from physics.geometry.arrays import Floats
from physics.geometry.rotations import euler_of, quaternion_of, rotate
from physics.jit.store import Store
from physics.model.bodies import BaseBody, Dummy, Rigid
from physics.model.keys import ZERO, Effect, effect_of, keys_with
from physics.model.nodes import Node
from physics.model.settings import CombineRule, DragModel, Settings
from physics.state import ABSENT, DYNAMIC, FAR, KINEMATIC, NONE, STATIC

Slots = list[int] | NDArray[np.int64]
_CHOICES: Final = {
    "drag_model": get_args(DragModel),
    "friction_combine": get_args(CombineRule),
    "restitution_combine": get_args(CombineRule),
}
_NOT_RIGID: Final = Rigid(locked=("x", "y", "z", "rx", "ry", "rz"))


_MOTION_FIELDS: Final = {"velocity": "velocity", "angular_velocity": "spin"}


def write_settings(store: Store, settings: Settings) -> None:
    """Copy the world's settings into the state."""
    row = store["settings"]
    for key in row.dtype.names:
        value = getattr(settings, key)
        row[key] = _CHOICES[key].index(value) if key in _CHOICES else value


def allocate(store: Store, freed: list[int], count: int) -> NDArray[np.int64]:
    """Return `count` slots with blank rows: those that were `freed`, and then new ones."""
    first, _ = store.extend("bodies", count - len(freed))
    rows = store["bodies"]
    slots = np.array([*freed, *range(first, len(rows))])
    rows["gate"][slots] = rows["owner"][slots] = rows["first_joint"][slots] = NONE
    rows["island"][slots] = slots
    return slots


def free(store: Store, slot: int) -> None:
    """Blank a body's row and free its colliders. What froze together with it wakes."""
    rows = store["bodies"]
    wake(store, slot)
    _free_collider_rows(store, slot)
    generation = rows["generation"][slot]
    rows[slot : slot + 1].view(np.uint8)[:] = 0
    rows["generation"][slot], rows["gate"][slot], rows["motion_type"][slot] = generation + 1, NONE, ABSENT
    rows["orientation"][slot], rows["owner"][slot], rows["first_joint"][slot] = (0, 0, 0, 1), NONE, NONE
    void_contacts(store, slot)


def rewrite(
    store: Store,
    slots: NDArray[np.int64],
    specs: Sequence[Node],
    key: str,
    columns: BodyColumns | None,
    layers: Mapping[str, int],
) -> None:
    """Wake bodies, and write what an edit of one key changes. There are `columns` if it rebuilds them."""
    rows, effect = store["bodies"], effect_of(specs[0], key)
    wake(store, slots)
    if columns or Effect.PARAMETER in effect:
        write_parameters(store, slots, specs)
    if columns or Effect.POSE in effect:
        origins = vectors_of(specs, key) if key == "position" else positions(store, slots)
        orientations = orientations_of(specs) if key == "rotation" else rows["orientation"][slots]
        offsets = rows["offset"][slots]
        if columns:
            write_structure(store, slots, specs, columns, layers)
        write_pose(store, slots, origins, orientations)
        rows["generation"][slots] += (Effect.POSE in effect) | (rows["offset"][slots] != offsets).any(axis=1)
    if columns or effect & (Effect.POSE | Effect.MOTION):
        velocities, spins = (
            vectors_of(specs, key) if key == name else rows[field][slots] for name, field in _MOTION_FIELDS.items()
        )
        write_motion(store, slots, specs, velocities, spins)


def write_parameters(store: Store, slots: Slots, nodes: Sequence[Node]) -> None:
    """Copy each of a rigid body's keys whose effect is PARAMETER into the field of the same name."""
    bodies, rigids = store["bodies"], [node if isinstance(node, Rigid) else _NOT_RIGID for node in nodes]
    for key in keys_with(Rigid, Effect.PARAMETER):
        values = [getattr(rigid, key) for rigid in rigids]
        if key in _CHOICES:
            bodies[key][slots] = [NONE if value is None else _CHOICES[key].index(value) for value in values]
        else:
            bodies[key][slots] = [FAR if value is None else value for value in values]


def write_structure(
    store: Store,
    slots: Slots,
    nodes: Sequence[Node],
    columns: BodyColumns,
    layers: Mapping[str, int],
) -> None:
    """Write mass properties, colliders and layers. `write_pose` must follow, as the centre of mass may have moved."""
    bodies = store["bodies"]
    locks = [node.locked if isinstance(node, Rigid) and not node.immovable else _NOT_RIGID.locked for node in nodes]
    free = np.array([[axis not in locked for axis in _NOT_RIGID.locked] for locked in locks], float)
    for field, column in columns.fields.items():
        bodies[field][slots] = column
    moments = columns.fields["moments"]
    bodies["inverse_mass"][slots], bodies["free_turns"][slots] = (
        free[:, :3] / columns.fields["mass"][:, None],
        free[:, 3:],
    )
    bodies["tumbles"][slots] = (moments[:, 0] != moments[:, 2]) & free[:, 3:].all(axis=1)
    bodies["attracts"][slots] = [isinstance(node, Rigid) for node in nodes]
    bodies["displacement"][slots] = bodies["share"][slots] = 1.0
    for field, key in (("layers", "layers"), ("collision_mask", "collides_with")):
        lists = [getattr(node, key) if isinstance(node, BaseBody) else None for node in nodes]
        bodies[field][slots] = [-1 if names is None else sum({layers[name] for name in names}) for names in lists]
    _write_colliders(store, slots, columns)


def fits_colliders(store: Store, slots: Slots, columns: BodyColumns) -> bool:
    """Return whether each body already has as many rows of colliders as it needs."""
    spans = store["bodies"]["colliders"][slots]
    return bool((spans["last"] - spans["first"] == columns.collider_counts).all())


def _write_colliders(store: Store, slots: Slots, columns: BodyColumns) -> None:
    counts = columns.collider_counts
    total, spans = int(counts.sum()), store["bodies"]["colliders"]
    if not fits_colliders(store, slots, columns):
        for slot in np.asarray(slots)[spans["last"][slots] > spans["first"][slots]]:
            _free_collider_rows(store, slot)
        spans["last"][slots] = _room_for_colliders(store, total) + counts.cumsum()
        spans["first"][slots] = spans["last"][slots] - counts
    rows, places = store["colliders"], np.repeat(spans["last"][slots] - counts.cumsum(), counts) + np.arange(total)
    whole = np.dtype((np.void, rows.itemsize))  # A copy by fields would leave out the padding.
    rows.view(whole)[places] = np.frombuffer(columns.colliders, whole)
    rows["body"][places] = np.repeat(slots, counts)


def _room_for_colliders(store: Store, count: int) -> int:
    """Return the first of `count` free rows in a row, at the end of the table if there is no such gap."""
    free = np.flatnonzero(store["colliders"]["body"] == NONE)
    if 0 < count <= len(free) and len(
        gaps := np.flatnonzero(free[count - 1 :] - free[: len(free) - count + 1] == count - 1)
    ):
        return int(free[gaps[0]])
    return store.extend("colliders", count)[0]


def _free_collider_rows(store: Store, slot: int) -> None:
    spans = store["bodies"]["colliders"]
    first, last = spans[slot].tolist()
    if last > first:
        store["colliders"]["body"][first:last], spans[slot] = NONE, (0, 0)


def write_pose(store: Store, slots: Slots, positions: ArrayLike, orientations: ArrayLike) -> None:
    """Put bodies' origins at these poses. A parked body is back in the world."""
    bodies = store["bodies"]
    bodies["center"][slots] = bodies["start_center"][slots] = np.asarray(positions) + rotate(
        orientations, bodies["offset"][slots]
    )
    bodies["orientation"][slots] = bodies["start_orientation"][slots] = orientations
    bodies["parked"][slots] = False
    void_contacts(store, slots)


def void_contacts(store: Store, slots: Any) -> None:
    """Have the next step drop these bodies' contacts, and find them anew."""
    store["bodies"]["changed"][slots] = store["edited"] = True


def write_motion(store: Store, slots: Slots, nodes: Sequence[Node], velocities: ArrayLike, spins: ArrayLike) -> None:
    """Write velocities, less what locks forbid, and the motion type that they and the spec give."""
    bodies = store["bodies"]
    is_dummy = np.array([[isinstance(node, Dummy)] for node in nodes])
    linear = np.where(is_dummy | (bodies["inverse_mass"][slots] > 0), velocities, 0.0)
    angular = np.where(is_dummy | (bodies["free_turns"][slots] > 0), spins, 0.0)
    bodies["velocity"][slots], bodies["end_velocity"][slots], bodies["spin"][slots] = linear, linear, angular
    bodies["travel"][slots] = bodies["turn"][slots] = bodies["acceleration"][slots] = 0.0
    is_free = [isinstance(node, Rigid) and not node.immovable for node in nodes]
    modes = np.where(is_free, DYNAMIC, np.where(linear.any(axis=1) | angular.any(axis=1), KINEMATIC, STATIC))
    # A dummy that is grabbed may be moved at any moment.
    modes = np.where(
        is_dummy[:, 0] & (np.array(slots)[:, None] == store["grabs"]["body"]).any(axis=1), KINEMATIC, modes
    )
    modes = np.where([node.enabled for node in nodes] & ~bodies["parked"][slots], modes, ABSENT)
    if (differ := modes != bodies["motion_type"][slots]).any():
        bodies["motion_type"][slots] = modes
        void_contacts(store, np.asarray(slots)[differ])


def wake(store: Store, slots: int | NDArray[np.int64]) -> None:
    """Wake bodies, with all that froze together with them."""
    bodies = store["bodies"]
    bodies["sleep_counter"][slots] = 0
    if bodies["frozen"][slots].any():
        _wake_rows(store, bodies["frozen"] & np.isin(bodies["island"], bodies["island"][slots]))


def wake_all(store: Store) -> None:
    _wake_rows(store, slice(None))


def _wake_rows(store: Store, rows: Any) -> None:
    store["bodies"]["frozen"][rows], store["bodies"]["sleep_counter"][rows], store["awake_set_stale"] = False, 0, True


def release_grab(store: Store, slot: int) -> None:
    """Drop the grab on a body, if there is one."""
    if slot in (grabbed := store["grabs"]["body"].tolist()):
        store.delete("grabs", grabbed.index(slot))


def positions(store: Store, slots: int | NDArray[np.int64]) -> Floats:
    """Return where bodies' origins are. Their rows hold their centres of mass."""
    rows = store["bodies"]
    offsets = rows["offset"][slots]
    return np.array(rows["center"][slots] - (rotate(rows["orientation"][slots], offsets) if offsets.any() else 0.0))


def motion(store: Store, slot: int, key: str) -> Floats:
    """Return the live value of `position`, `rotation`, `orientation`, `velocity` or `angular_velocity`."""
    if key == "position":
        return positions(store, slot)
    value = store["bodies"][_MOTION_FIELDS.get(key, "orientation")][slot]
    return np.array(euler_of(value) if key == "rotation" else value)


def field_of(store: Store, slot: int, field: str) -> Any:
    """Return a copy of one field of a body's row."""
    value = store["bodies"][field][slot]
    return value.copy() if value.shape else value.item()


def vectors_of(nodes: Sequence[Node], key: str) -> Floats:
    """Return a row for each node's vector of this key; zeros if it has none."""
    vectors = (getattr(node, key, ZERO) for node in nodes)
    return np.fromiter(itertools.chain.from_iterable(vectors), float, 3 * len(nodes)).reshape(-1, 3)


def orientations_of(nodes: Sequence[Node]) -> Floats:
    """Return each node's rotation as a quaternion."""
    return np.array([quaternion_of(getattr(node, "rotation", ZERO)) for node in nodes])

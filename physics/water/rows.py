"""Writes the tables of liquids: their layers, waves and grids. An edit keeps the ripples and phases that it can."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Final

import numpy as np

from physics.core.blueprints import Hollows
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.jit.store import Store
from physics.jit.values import WIDTH
from physics.model.keys import keys_of
from physics.model.water import Water, tank_rim, tank_walls
from physics.state import NONE
from physics.water.grids import grid_of, transform_of

SAME_WALLS: Final = 0.02  # Liquids whose sides agree within this share of their size are layers of one.
WALL_FIELDS: Final = ("basins", "first_wall_cell", "rise_series", "viscous_series", "wall_rise", "wall_slack")


def write_liquids(store: Store, waters: Mapping[int, Water]) -> None:
    """Write the tables of liquids anew, from the enabled waters by slot."""
    before = {int(row["body"]): _lasting(store, row) for row in store["liquids"]}
    walled = {int(row["body"]): (row.copy(), waves_of(store, row).copy()) for row in store["liquids"] if row["basins"]}
    poured = dict(zip(store["liquids"]["body"].tolist(), store["liquids"]["poured"].tolist(), strict=True))
    slots = sorted(waters, key=lambda slot: (waters[slot].position[1], -waters[slot].density, slot))
    specs = [waters[slot] for slot in slots]
    for table in ("liquids", "waves", "cells", "axis_samples", "butterflies"):
        store.resize(table, 0)
    store["ripple_work"] = store["ripple_batches"]["last"] = 0  # With no liquid left, no stage would.
    _, rows = store.extend("liquids", len(slots))
    for row, slot, spec in zip(rows, slots, specs, strict=True):
        row["body"] = slot
        for key in keys_of(Water).keys() & set(rows.dtype.names) - {"waves"}:
            row[key] = getattr(spec, key)
        row["poured"] = poured.get(slot, spec.poured)
        phases, cells, peak = before.get(slot, ((), None, 0.0))
        _write_waves(store, row, spec, phases)
        _write_grid(store, row, spec)
        if cells is not None and cells.shape == cells_of(store, row).shape:
            cells_of(store, row)[...], row["rippling"], row["peak"] = cells, True, peak
        if slot in walled:
            _keep_walls(store, row, *walled[slot])
    store["walls_stale"], store["walls_digest"] = True, NONE if len(store["wall_cells"]) else 0
    _write_layers(store, rows, specs)
    store["bodies"]["rise"][list(before.keys() - set(rows["body"][rows["rim"] != 0].tolist()))] = 0.0
    tune_waves(store)


def liquid_index(store: Store, slot: int) -> int | None:
    """Return a water's row of `liquids`. One that is not enabled has none."""
    slots = store["liquids"]["body"].tolist()
    return slots.index(slot) if slot in slots else None


def cells_of(store: Store, row: Any) -> Any:
    """Return a view of a liquid's cells, by rows along Z."""
    first, shape = int(row["first_cells"]), (int(row["rows"]), int(row["wide_columns"]))
    return store["cells"][first : first + math.prod(shape)].reshape(shape)


def wall_cells_of(store: Store, row: Any) -> Any:
    """Return a view of a liquid's `wall_cells`, by rows along Z. It has no rows if the liquid has no walls."""
    first, shape = int(row["first_wall_cell"]), (int(row["rows"]) if row["basins"] else 0, row["wide_columns"] * WIDTH)
    return store["wall_cells"][first : first + math.prod(shape)].reshape(shape)


def waves_of(store: Store, row: Any) -> Any:
    """Return a view of a liquid's rows of `waves`."""
    return store["waves"][slice(*row["waves"].tolist())]


def tune_waves(store: Store) -> None:
    """Give each wave the frequency that gravity and depth allow it: ω² = g·k·tanh(k·depth)."""
    gravity = max(-float(store["settings"]["gravity"][1]), 0.0)
    for row in store["liquids"]:
        waves = waves_of(store, row)
        k = np.linalg.norm(waves["wavevector"], axis=1)
        waves["frequency"] = np.sqrt(gravity * row["gravity_share"] * k * np.tanh(k * row["wave_depth"]))


def _lasting(store: Store, row: Any) -> tuple[Sequence[float], Any, float]:
    """Return what an edit keeps of a liquid: its waves' phases, its cells and its peak."""
    cells = cells_of(store, row).copy() if row["rippling"] else None
    return waves_of(store, row)["phase"].tolist(), cells, float(row["peak"])


def _keep_walls(store: Store, row: Any, old: Any, old_waves: Any) -> None:
    """Give a liquid the walls that it had, if they fit its grid. They serve until the next step."""
    waves = waves_of(store, row)
    if (old["rows"], old["wide_columns"]) == (row["rows"], row["wide_columns"]):
        for field in WALL_FIELDS:
            row[field] = old[field]
        for field in ("first_cell", "is_shadowed"):
            waves[field][: len(old_waves)] = old_waves[field][: len(waves)]
        if len(waves) > len(old_waves):
            # Until then, a new wave has no height anywhere.
            waves["first_cell"][len(old_waves) :], _ = store.extend("wave_cells", cells_of(store, row).size * WIDTH)


def _write_waves(store: Store, row: Any, spec: Water, phases: Sequence[float]) -> None:
    first, waves = store.extend("waves", len(spec.waves))
    row["waves"] = first, first + len(waves)
    for wave_row, wave in zip(waves, spec.waves, strict=True):
        (x, z), wave_row["amplitude"] = wave.direction, wave.amplitude
        wave_row["wavevector"] = np.array([x, 0, z]) / math.hypot(x, z) * math.tau / wave.length
    waves["phase"][: len(phases)] = phases[: len(waves)]


def _write_grid(store: Store, row: Any, spec: Water) -> None:
    columns, rows = grid_of(spec.size[0], spec.size[2])
    row["rows"], row["wide_columns"], row["first_axis_samples"] = rows, columns // WIDTH, len(store["axis_samples"])
    row["cell"] = spec.size[0] / columns, 1.0, spec.size[2] / rows
    row["first_cells"], _ = store.extend("cells", rows * columns // WIDTH)
    for field, count, size in (("along_x", columns, spec.size[0]), ("along_z", rows, spec.size[2])):
        transform = transform_of(count)
        first, steps = store.extend("butterflies", len(transform.butterflies))
        steps[:], row[field] = list(transform.butterflies), (first, first + len(steps))
        _, samples = store.extend("axis_samples", count // WIDTH)
        modes = transform.modes.reshape(-1, WIDTH)
        samples["place"] = ((np.arange(count).reshape(-1, WIDTH) + 0.5) / count - 0.5) * size
        samples["wavenumber"], samples["weight"] = modes * math.pi / size, np.where(modes > 0, 2, 1) / count


def _lies_on(upper: Water, lower: Water) -> bool:
    """Return whether one water lies on another, from wall to wall."""
    if upper.position[1] - upper.size[1] * (1 + SAME_WALLS) > lower.position[1]:
        return False
    turn, other = matrix_of([quaternion_of(lower.rotation), quaternion_of(upper.rotation)])
    misfit = abs(abs(turn.T @ other) @ upper.size - lower.size) + abs(
        np.subtract(upper.position, lower.position) @ turn
    )
    return bool((misfit <= SAME_WALLS * np.array(lower.size))[::2].all())


def _write_layers(store: Store, rows: Any, specs: Sequence[Water]) -> None:
    stacks: list[list[int]] = []
    tops = np.empty((len(specs), 3))  # Of each stack's highest layer: its x, its z, and how far off the next may be.
    for index, spec in enumerate(specs):
        (x, _, z), count = spec.position, len(stacks)
        near = np.flatnonzero(np.hypot(tops[:count, 0] - x, tops[:count, 1] - z) <= tops[:count, 2]).tolist()
        number = next((number for number in near if _lies_on(spec, specs[stacks[number][-1]])), count)
        stacks += [[]] * (number == count)
        stacks[number].append(index)
        tops[number] = x, z, 2 * SAME_WALLS * math.hypot(*spec.size)
    for stack in stacks:
        layers = [specs[index] for index in stack]
        levels, densities = np.array([(layer.position[1], layer.density) for layer in layers]).T
        bed = min(layer.position[1] - layer.size[1] for layer in layers)
        above = np.minimum(np.append(densities[1:], 0.0), densities)
        rows["beneath"][stack], rows["wave_depth"][stack] = [NONE, *stack[:-1]], levels - bed
        rows["density_contrast"][stack] = densities - above
        rows["gravity_share"][stack] = (densities - above) / (densities + above)
        if rims := [layer.position[1] + tank_rim(layer) for layer in layers if layer.tank]:
            # A layer that is poured higher than the walls still rises with those under it.
            rows["rim"][stack] = np.where(levels < max(rims), max(rims) - levels, max(rims) - bed)
        for slot, layer in zip(rows["body"][stack], layers, strict=True):
            if layer.tank:
                _lower_bed(store, slot, tank_walls(layer)[0].position[1] + bed - (layer.position[1] - layer.size[1]))


def _lower_bed(store: Store, slot: int, height: float) -> None:
    """Move a tank's bed to a height. Tanks that are stacked as layers have one bed, under the lowest."""
    offset = store["colliders"]["offset"][store["bodies"]["colliders"]["first"][slot]]
    if abs(offset[1] - height) > 1e-9:
        offset[1], store["bodies"]["changed"][slot], store["edited"] = height, True, True


def write_hollows(store: Store, slot: int, hollows: Hollows) -> None:
    """Write a body's hollows. If they stay as many, it keeps the liquid in them."""
    spans, count = store["bodies"]["hollows"], len(hollows)
    first, last = spans[slot].tolist()
    if last - first != count:
        free_hollows(store, slot)
        first, rows = store.extend("hollow_rows", count)
        spans[slot], rows["body"], rows["flood_volume"] = (first, first + count), slot, -1.0
    for row, (hollow, lining, lid) in zip(store["hollow_rows"][first:], hollows, strict=False):
        row["lining"], row["lid"], row["volume"] = lining, lid, hollow.moments.volume
        row["center"] = hollow.moments.center - store["bodies"]["offset"][slot]


def free_hollows(store: Store, slot: int) -> None:
    """Remove a body's hollows from their table."""
    spans = store["bodies"]["hollows"]
    first, last = spans[slot].tolist()
    if last > first:
        store.delete("hollow_rows", first, last - first)
        spans[slot], later = (0, 0), spans["first"] >= last
        spans["first"][later] -= last - first
        spans["last"][later] -= last - first


def free_dummy_hollows(store: Store, slots: Any) -> None:
    """Forget the hollows of some dummies. They are found again when those next move in a water."""
    store["bodies"]["has_dipped"][slots] = False
    if len(hollows := store["dummy_hollows"]):
        for index in np.flatnonzero(np.isin(hollows["body"], slots))[::-1].tolist():
            store.delete("dummy_hollows", index)

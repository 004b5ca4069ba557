"""Works out the steady pattern that a wave makes among walls: reflected before them, and diffracted behind.

A wave of one frequency, between upright walls in an even depth, has a complex amplitude A with ∇²A + k²·A = 0. That is
solved on the ripples' grid, within a perfectly matched layer (PML) through which walls run straight on.
"""

import functools
import math
from collections.abc import Callable, Iterator
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from physics.geometry.arrays import Floats
from physics.jit.plan import Plan
from physics.jit.store import Store
from physics.water.grid_solvers import NONE, GridSystem, relax, solve_symmetric
from physics.water.wall_grid import open_ways

MOST_TURN: Final = math.pi / 2  # Of a wave's phase, from cell to cell. A shorter wave only casts shadows.
# The share of a wave's height that a wall gives back where the wave strikes it, and in its lee. With no loss a harbour
# would ring higher than the sea outside, where a real one loses much in the eddies at its mouth and along its quays.
REFLECTION: Final = 0.95
LEE_REFLECTION: Final = 0.5
SHADOW_BLUR: Final = 0.25  # Cells. The diffusion that stands for a short wave's diffraction.
LEAST_LOSS: Final = 1e-7  # In open water. It keeps every pivot from zero.
LAYER_CELLS: Final = 12
LAYER_FADE: Final = 4.5  # The e-folds by which a wave fades on its way straight through the layer.

Pattern = NDArray[np.complex64]


def is_resolved(wavevector: Floats, cell: Floats) -> bool:
    return bool(math.hypot(*wavevector) * cell.max() <= MOST_TURN)


def shadow_of(grid: Any, cell: Floats, heading: Floats) -> Floats:
    """Return the share of a wave that comes straight to each cell, past the walls. `heading` is a unit (x, z)."""
    flip = tuple(slice(None, None, -1 if part < 0 else 1) for part in heading[::-1])
    (open_x, open_z), is_wet = (ways[flip] for ways in open_ways(grid)), (grid["basin"] >= 0)[flip]
    # Each cell takes the mean of those upwave of it. A wall gives it nothing, and the open sea all.
    (flow_x, flow_z), (blur_x, blur_z) = abs(heading) / cell, SHADOW_BLUR * cell.min() * heading[::-1] ** 2 / cell**2
    sea = np.zeros(grid.shape)
    from_x, from_z = is_wet[:, 0], is_wet[0]
    # Along a side, a wave that comes in at a slant is stopped by the first wall, which is taken to run on outside.
    up_to_x, up_to_z = (
        edge & np.logical_and.accumulate(np.append(True, ways) | ~np.logical_or.accumulate(np.append(False, edge[:-1])))
        for edge, ways in ((from_x, open_z[:, 0]), (from_z, open_x[0]))
    )
    leaning = abs(heading[0]) - abs(heading[1])
    sea[:, 0] += flow_x * (from_x if leaning > 1e-6 else up_to_x)
    sea[0] += flow_z * (from_z if leaning < -1e-6 else up_to_z)
    along_x, along_z = (open_x * (flow_x + blur_x), open_x * blur_x), (open_z * (flow_z + blur_z), open_z * blur_z)
    own = np.full(grid.shape, flow_x + flow_z) + _sum_of_ways(along_x[1], along_z[1])
    return np.asarray(_solve(relax, np.arange(own.size), own, along_x, along_z, sea).real[flip].clip(0, 1))


def pattern_of(grid: Any, cell: Floats, wavevector: Floats, shadow: Floats) -> Pattern:
    """Return the complex amplitude in each cell of a wave that is e^(i·wavevector·r) in open water."""
    k, pad = math.hypot(*wavevector), LAYER_CELLS
    (stretch_x, between_x, wave_x), (stretch_z, between_z, wave_z) = (
        _layered_axis(count, size, k, part)
        for count, size, part in zip(grid.shape[::-1], cell, wavevector, strict=True)
    )
    # The grid's own k², with which the open wave is exact.
    areas = np.outer(stretch_z, stretch_x) * ((2 * np.sin(wavevector * cell / 2) / cell) ** 2).sum()
    free_x, free_z = (
        np.outer(stretch_z, 1 / between_x) / cell[0] ** 2,
        np.outer(1 / between_z, stretch_x) / cell[1] ** 2,
    )
    ways_x, ways_z = open_ways(grid)
    is_wet, shadow = np.pad(grid["basin"] >= 0, pad, "edge"), np.pad(shadow, pad, "edge")
    open_x = np.pad(np.pad(ways_x, ((pad, pad), (0, 0)), "edge"), ((0, 0), (pad, pad)), constant_values=True)
    open_z = np.pad(np.pad(ways_z, ((0, 0), (pad, pad)), "edge"), ((pad, pad), (0, 0)), constant_values=True)
    # At a wall ∂A/∂n = i·k·A·(1 − R) / (1 + R).
    reflection = np.interp(shadow, (0, 0.5), (LEE_REFLECTION, REFLECTION))
    shores = _sum_of_ways(~open_x * stretch_z[:, None] / cell[0], ~open_z * stretch_x / cell[1])
    losses = 1j * k * (1 - reflection) / (1 + reflection) * shores
    # The source is what keeps the open wave going. It is nothing but in the layer, where that wave fades outward.
    wave = np.outer(wave_z, wave_x)
    inflow_x = np.diff(np.pad(free_x * np.diff(wave, axis=1), ((0, 0), (1, 1))), axis=1)
    inflow_z = np.diff(np.pad(free_z * np.diff(wave, axis=0), ((1, 1), (0, 0))), axis=0)
    source = -(inflow_x + inflow_z + areas * wave) * shadow * is_wet
    walled_x, walled_z = free_x * open_x, free_z * open_z
    own = np.where(is_wet, _sum_of_ways(walled_x, walled_z) - areas * (1 + LEAST_LOSS * 1j) - losses, 1)
    amplitudes = _solve(solve_symmetric, _nested_dissection(own.shape), own, [walled_x] * 2, [walled_z] * 2, source)
    return np.asarray(amplitudes[pad:-pad, pad:-pad], np.complex64)


def _layered_axis(count: int, size: float, k: float, part: float) -> tuple[Any, Any, Any]:
    """Return the layer's complex stretch in the cells along one axis and between them, and the open wave's factor."""
    places = np.arange(2 * (count + 2 * LAYER_CELLS) - 1) / 2 - LAYER_CELLS - (count - 1) / 2
    into = np.maximum(abs(places) - count / 2, 0) / LAYER_CELLS
    stretch = 1 + 3j * LAYER_FADE * into**2 / (LAYER_CELLS * k * size)
    wave = np.exp(1j * part * places * size - abs(part) / k * LAYER_FADE * into**3)
    return stretch[::2], stretch[1::2], wave[::2]


def _sum_of_ways(along_x: Any, along_z: Any) -> Any:
    """Return for each cell the sum of a value over the ways to its neighbours."""
    x, z = np.pad(along_x, ((0, 0), (1, 1))), np.pad(along_z, ((1, 1), (0, 0)))
    return x[:, 1:] + x[:, :-1] + z[1:] + z[:-1]


def _solve(solver: Callable[[GridSystem], None], order: Any, own: Any, along_x: Any, along_z: Any, source: Any) -> Any:
    """Solve own·x − Σ weights·(x of the neighbours) = source, with the cells in some order.

    For each axis there are two weights to a way: that of the earlier cell in the later one's equation, and the reverse.
    """
    store, rows = Store(GridSystem), np.argsort(order).reshape(own.shape)
    equations = store.reset("equations", own.size)
    weights = [np.pad(ways, ((0, 0), ends)) for ways, ends in zip(along_x, ((1, 0), (0, 1)), strict=True)]
    weights += [np.pad(ways, (ends, (0, 0))) for ways, ends in zip(along_z, ((1, 0), (0, 1)), strict=True)]
    beside = [np.roll(rows, shift, axis) for axis in (1, 0) for shift in (1, -1)]
    equations["neighbours"] = np.where(np.dstack(weights) != 0, np.dstack(beside), NONE).reshape(-1, 4)[order]
    for field, values in (("own", own), ("value", source), ("weights", np.dstack(weights))):
        in_order = values.reshape(equations[field].shape)[order]
        equations[field]["real"], equations[field]["imaginary"] = in_order.real, in_order.imag
    Plan(store, solver)()
    return (equations["value"]["real"] + 1j * equations["value"]["imaginary"])[rows]


@functools.lru_cache(4)
def _nested_dissection(shape: tuple[int, int]) -> Any:
    """Return an order of a grid's cells in which each line that halves a block follows both halves (George, 1973)."""

    def blocks(cells: Any) -> Iterator[Any]:
        if cells.size > 4:
            cells = cells if cells.shape[0] >= cells.shape[1] else cells.T
            yield from blocks(cells[: len(cells) // 2])
            yield from blocks(cells[len(cells) // 2 + 1 :])
            cells = cells[len(cells) // 2]
        yield cells.ravel()

    return np.concatenate(list(blocks(np.arange(math.prod(shape)).reshape(shape))))

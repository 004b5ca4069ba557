"""Reads what walls have made of a wave at one point, and splits that into plane waves for bodies to feel."""

import cmath
import math
from typing import Annotated, Final

from physics.algebra import conjugate, rotate
from physics.jit.kernels import helper, inline
from physics.jit.rows import Array, Row
from physics.jit.values import Vec3, dot, length, vec3
from physics.state import NONE, State
from physics.water.layout import LiquidRow, WaveRow
from physics.water.wall_cells import Stencil

FAINTEST: Final = 1e-4  # Of a wave's amplitude. A lower part of it is left out.
HEADING_BIAS: Final = 0.05  # Where the surface has no slope to tell the heading by, it is that of the open wave.


class LocalWaves(Row):
    """Plane waves whose sum has a wave's height and slope at one point. Their phases are those at that point."""

    count: int
    parts: Annotated[Array[WaveRow], 4]


@helper
def _blend(share: float, turn: float) -> tuple[float, float]:
    """Return the weight of a cell that is `1 − share` cells away, and its derivative.

    It is exact for a wave whose phase turns so much from cell to cell, whichever way that runs.
    """
    if abs(turn) < 1e-3:
        return share, 1.0
    return math.sin(share * turn) / math.sin(turn), turn * math.cos(share * turn) / math.sin(turn)


@helper
def amplitude_at(state: State, liquid: LiquidRow, wave: WaveRow, stencil: Stencil) -> tuple[complex, complex, complex]:
    """Return a wave's complex height, whose real part is its height now, and its slopes along the liquid's X and Z."""
    value, along_x, along_z = 0j, 0j, 0j
    if stencil.home == NONE:
        return value, along_x, along_z
    k = rotate(conjugate(state.bodies[liquid.body].orientation), wave.wavevector)
    x, z, turn = stencil.x, stencil.z, k * liquid.cell
    if wave.is_shadowed:
        x, z, turn = min(max(x, 0.0), 1.0), min(max(z, 0.0), 1.0), vec3(0.0, 0.0, 0.0)
    xs, zs = (_blend(1 - x, turn.x), _blend(x, turn.x)), (_blend(1 - z, turn.z), _blend(z, turn.z))
    for number in range(4):
        cell, i, j = state.wave_cells[wave.first_cell + stencil.cells[number]], number % 2, number // 2
        (u, du), (v, dv), own = xs[i], zs[j], complex(cell.real, cell.imaginary)
        value += own * (u * v)
        along_x += own * ((2 * i - 1) * du * v / liquid.cell.x)
        along_z += own * ((2 * j - 1) * u * dv / liquid.cell.z)
    angle = wave.phase + (dot(k, stencil.place) if wave.is_shadowed else 0.0)
    now = complex(math.cos(angle), math.sin(angle)) * wave.amplitude
    if wave.is_shadowed:
        along_x, along_z = value * 1j * k.x, value * 1j * k.z
    return value * now, along_x * now, along_z * now


@inline
def _inner(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


@helper
def _add_part(wave: WaveRow, height: complex, wavevector: Vec3, local: LocalWaves) -> None:
    if abs(height) > FAINTEST * wave.amplitude:
        part = local.parts[local.count]
        part.amplitude, part.phase = abs(height), cmath.phase(height)
        part.wavevector, part.frequency = wavevector, wave.frequency
        local.count += 1


@helper
def split_wave(state: State, liquid: LiquidRow, wave: WaveRow, stencil: Stencil, local: LocalWaves) -> None:
    """Fill `local` with a wave each way along the surface's steepest heading, and a standing one across it."""
    value, along_x, along_z = amplitude_at(state, liquid, wave, stencil)
    turn, k = state.bodies[liquid.body].orientation, length(wave.wavevector)
    own, bias = rotate(conjugate(turn), wave.wavevector), HEADING_BIAS * _inner(value, value)
    stretch = _inner(along_x, along_x) - _inner(along_z, along_z) + bias * (own.x * own.x - own.z * own.z)
    angle = math.atan2(2 * (_inner(along_x, along_z) + bias * own.x * own.z), stretch) / 2
    x, z = math.cos(angle), math.sin(angle)
    ahead, aside = (along_x * x + along_z * z) * (-0.5j / k), (along_z * x - along_x * z) * (-0.5j / k)
    heading, across = rotate(turn, vec3(x, 0.0, z) * k), rotate(turn, vec3(-z, 0.0, x) * k)
    local.count = 0
    _add_part(wave, value * 0.5 + ahead, heading, local)
    _add_part(wave, value * 0.5 - ahead, -heading, local)
    _add_part(wave, aside, across, local)
    _add_part(wave, -aside, -across, local)

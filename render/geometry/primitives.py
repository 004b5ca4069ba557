"""The triangles of the basic shapes, which reach from -1 to 1. A vertex is a position and a normal."""

from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from physics.geometry.arrays import unit

TUBE_SIDES: Final = 10
COIL_TURNS: Final = 12


class Model(NamedTuple):
    """An indexed triangle mesh."""

    vertices: NDArray[np.float32]
    triangles: NDArray[np.int64]


def box() -> Model:
    vertices = []
    for axis in range(3):
        u, v, normal = np.roll(np.eye(3), axis, axis=0)
        for side in (1, -1):
            vertices += [
                (*(side * (normal + a * u) + b * v), *(side * normal)) for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1))
            ]
    triangles = 4 * np.arange(6)[:, None, None] + np.array([(0, 1, 2), (0, 2, 3)])
    return Model(np.array(vertices, "f4"), triangles.reshape(-1, 3))


def rounded_box() -> Model:
    """Return a box with round edges. Each corner is many vertices, which the shader parts along their normals."""
    eighths = np.pi / 4 * np.array([0, 1, 2])
    turns = (np.pi / 2 * np.arange(4)[:, None] + eighths).ravel()
    middles = np.repeat(np.pi / 2 * np.arange(4) + np.pi / 4, 3)
    rises = np.concatenate([eighths - np.pi / 2, eighths])[:, None]
    normals = np.broadcast_arrays(np.cos(rises) * np.sin(turns), np.sin(rises), np.cos(rises) * np.cos(turns))
    corners = np.broadcast_arrays(np.sin(middles), np.repeat([-1, 1], 3)[:, None], np.cos(middles))
    vertices = np.stack([*np.sign(corners), *normals], axis=-1).reshape(-1, 6)
    caps = np.array([(0, 6, 3), (0, 9, 6), (60, 63, 66), (60, 66, 69)])
    return Model(vertices.astype("f4"), np.vstack([bands(np.arange(5), 12), caps]))


def ball(sides: int) -> Model:
    """Return a sphere. Its equator is doubled, so that the shader can pull the halves apart into a capsule."""
    upper = np.linspace(1e-6, np.pi / 2, sides // 4 + 1)
    latitudes = np.concatenate([-upper[::-1], upper])
    return _revolve([np.column_stack([np.cos(latitudes), np.sin(latitudes)] * 2)], sides)


def cylinder(sides: int) -> Model:
    return _revolve(
        [
            np.array([(0, -1, 0, -1), (1, -1, 0, -1)]),
            np.array([(1, -1, 1, 0), (1, 1, 1, 0)]),
            np.array([(1, 1, 0, 1), (0, 1, 0, 1)]),
        ],
        sides,
    )


def tube(line: NDArray[np.float64], axes: NDArray[np.float64]) -> Model:
    """Return a closed tube of no radius about a line: its vertices are still to be moved along their normals.

    At each point of the line, the columns of `axes` are the tangent and two directions across it.
    """
    angles = np.arange(TUBE_SIDES) * 2 * np.pi / TUBE_SIDES
    normals = np.column_stack([np.zeros(TUBE_SIDES), np.cos(angles), np.sin(angles)]) @ axes.swapaxes(1, 2)
    first, last = (np.broadcast_to(tip, (1, TUBE_SIDES, 3)) for tip in (-axes[0, :, 0], axes[-1, :, 0]))
    points = np.vstack([line[:1], line, line[-1:]])[:, None].repeat(TUBE_SIDES, axis=1)
    vertices = np.concatenate([points, np.concatenate([first, normals, last])], axis=-1)
    return Model(vertices.reshape(-1, 6).astype("f4"), bands(np.arange(len(line) + 1), TUBE_SIDES))


def coil() -> Model:
    """Return a `tube` that winds about Y, and closes in on the axis at each end."""
    turns = np.linspace(0, COIL_TURNS, 16 * COIL_TURNS + 1)
    radii = np.sin(np.pi / 2 * np.minimum(2.5 * np.minimum(turns, COIL_TURNS - turns), 1))
    angles = 2 * np.pi * turns
    line = np.column_stack([radii * np.sin(angles), 2 * turns / COIL_TURNS - 1, radii * np.cos(angles)])
    tangents = unit(np.gradient(line, axis=0) * (1, 4, 1))  # As it is when four times as long as it is wide.
    sides = unit(np.cross(tangents, (0, 1, 0)))
    return tube(line, np.stack([tangents, np.cross(sides, tangents), sides], axis=-1))


def _revolve(strips: Sequence[NDArray[np.float64]], sides: int) -> Model:
    """Sweep strips about Y. Their rows, from the bottom up, are a radius and a height, then the normal likewise."""
    profile = np.concatenate(strips)
    angles = np.arange(sides) * 2 * np.pi / sides
    around = np.column_stack([np.sin(angles), np.ones(sides), np.cos(angles)] * 2)
    vertices = profile[:, None, [0, 1, 0, 2, 3, 2]] * around
    rings = np.delete(np.arange(len(profile)), np.cumsum([len(strip) for strip in strips]) - 1)
    return Model(vertices.reshape(-1, 6).astype("f4"), bands(rings, sides))


def bands(rings: NDArray[np.int64], sides: int) -> NDArray[np.int64]:
    """Return the triangles from each of these rings of vertices to the next."""
    here = (rings[:, None] * sides + np.arange(sides)).ravel()
    beside = here - here % sides + (here + 1) % sides
    triangles = np.column_stack([here, beside, beside + sides, here, beside + sides, here + sides])
    return triangles.reshape(-1, 3)

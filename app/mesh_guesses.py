"""The unit and the up axis that a dropped mesh is given, and how to say so."""

import math
from typing import Final, NamedTuple

import numpy as np
from msgspec.structs import replace

from physics.geometry.arrays import Floats, lengths
from physics.geometry.mesh_files import MeshFile, load_mesh
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.geometry.triangles import area_vectors
from physics.model.shapes import Mesh

UNITS: Final = {"metres": 1.0, "centimetres": 0.01, "millimetres": 0.001, "inches": 0.0254, "feet": 0.3048}
FITTED: Final = "to fit"  # In place of a unit.
# The turn that brings each axis of a file upright.
UP_AXES: Final = {"Y": (0.0, 0.0, 0.0), "Z": (-90.0, 0.0, 0.0)}
# Points this near the lowest, as a share of the height, lie on a flat bottom.
_FLATNESS: Final = 0.002
# Those of a ball cover under 1% of its box, and a narrow vase's foot about 5%.
_LEAST_BASE: Final = 0.02


def up_axis_for(mesh: MeshFile) -> str:
    """Return the up axis that a file states; failing that, the one on which it has a flat bottom.

    If both or neither would do, it is Z for an STL, as CAD and printers have it, and otherwise Y.
    """
    if mesh.up:
        return mesh.up
    usual, other = "ZY" if mesh.path.suffix.lower() == ".stl" else "YZ"
    first, second = (_Base.of(mesh, "XYZ".index(axis)) for axis in (usual, other))
    if second.share < _LEAST_BASE or second.is_stern:
        return usual
    if first.share < _LEAST_BASE:
        return other
    if first.is_at_zero != second.is_at_zero:
        return other if second.is_at_zero else usual
    return other if second.share > 2 * first.share or first.is_edge else usual


class _Base(NamedTuple):
    """What a mesh would stand on, with one axis up."""

    share: float  # The area of its support polygon, over that of the mesh's box.
    is_at_zero: bool  # Modellers put the floor there.
    is_stern: bool  # It is the flat end of something long and lopsided, such as a boat.
    is_edge: bool  # It is the edge of a plate.

    @classmethod
    def of(cls, mesh: MeshFile, axis: int) -> "_Base":
        from scipy.spatial import ConvexHull, QhullError

        low, sides, across = mesh.bounds[0], np.ptp(mesh.bounds, axis=0), np.arange(3) != axis
        slack = _FLATNESS * sides[axis]
        feet = mesh.vertices[mesh.vertices[:, axis] <= low[axis] + slack][:, across]
        try:
            polygon = ConvexHull(feet)
        except QhullError:  # A point or a line.
            return cls(0.0, False, False, False)
        areas = lengths(area_vectors(mesh.vertices, mesh.triangles))
        middle = (areas @ mesh.vertices[mesh.triangles].mean(axis=1) / areas.sum())[across]
        if (polygon.equations @ (*middle, 1) > 0).any():  # It would fall over.
            return cls(0.0, False, False, False)
        is_at_zero = bool(abs(low[axis]) <= slack)
        # What is made to stand is even about the middle of its foot, or has its origin there.
        foot = (feet.min(axis=0) + feet.max(axis=0)) / 2
        is_centred = any((abs(foot - point) <= 0.02 * sides[across]).all() for point in [middle, *[0] * is_at_zero])
        is_long = sides[axis] > 1.5 * sides[across].max()
        is_edge = bool(sides[across].min() < 0.15 * min(sides[axis], sides[across].max()))
        return cls(polygon.volume / sides[across].prod(), is_at_zero, bool(is_long and not is_centred), is_edge)


def upright_shape(mesh: MeshFile, scale: float, z_up: bool) -> Mesh:
    """Return a mesh shape for a file, centred on its body's origin."""
    x, y, z = (-scale * mesh.bounds.mean(axis=0)).round(9) + 0.0
    position, rotation = ((x, z, 0.0 - y), (-90, 0, 0)) if z_up else ((x, y, z), (0, 0, 0))
    return Mesh(file=str(mesh.path), scale=scale, position=position, rotation=rotation)


def reread(shape: Mesh, scale: float | None = None, up: str | None = None) -> Mesh:
    """Return a mesh shape with another scale or up axis, and its middle where it was."""
    x, y, z = (sign * (scale or size) for sign, size in zip(shape.signs, shape.scales, strict=True))
    new = replace(shape, scale=x if x == y == z else (x, y, z), rotation=UP_AXES[up] if up else shape.rotation)
    return replace(new, position=tuple(((new.position + middle_of(shape) - middle_of(new)).round(9) + 0.0).tolist()))


def middle_of(shape: Mesh) -> Floats:
    """Return the middle of a mesh's bounding box, in its body's frame."""
    return np.asarray(shape.position + _turn_of(shape) @ (load_mesh(shape.file).bounds.mean(axis=0) * shape.factors))


def up_axis_of(shape: Mesh) -> str | None:
    """Return the axis of a mesh's file that is its body's +Y, if that is one of `UP_AXES`."""
    return next((axis for axis in UP_AXES if _turn_of(shape)[1, "XYZ".index(axis)] > 1 - 1e-6), None)


def unit_of(shape: Mesh) -> str | None:
    return next((unit for unit, metres in UNITS.items() if np.allclose(shape.scales, metres, 1e-9, 0)), None)


def fitted_scale(shape: Mesh) -> float:
    """Return a round scale at which a mesh is about a metre long."""
    return float(f"{1 / np.ptp(load_mesh(shape.file).bounds, axis=0).max():.2g}")


def sides_of(shape: Mesh) -> list[float]:
    """Return the size of a mesh's bounding box, in metres and along its body's axes."""
    sides = abs(_turn_of(shape)) @ (np.ptp(load_mesh(shape.file).bounds, axis=0) * shape.scales)
    return [float(side) for side in sides]


def _turn_of(shape: Mesh) -> Floats:
    return matrix_of(quaternion_of(shape.rotation))


def guess_about(shape: Mesh) -> str | None:
    """Return a sentence that tells the user what was guessed, unless the file said it all."""
    mesh, unit = load_mesh(shape.file), unit_of(shape)
    if mesh.metres_per_unit and math.isclose(mesh.metres_per_unit, shape.scales[0]):
        return None
    size = f"read in {unit}" if unit else f"scaled by {shape.scales[0]:g}"
    return (
        f"{mesh.path.name}: {size} with {up_axis_of(shape) or 'no axis'} up, it is {max(sides_of(shape)):.3g} m long."
    )

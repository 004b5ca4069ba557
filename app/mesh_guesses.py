"""The unit and the up axis that a dropped mesh is given, and how to say so."""

import math
from typing import Final

import numpy as np
from msgspec.structs import replace

from physics.geometry.arrays import Floats
from physics.geometry.mesh_files import MeshFile, load_mesh
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.model.shapes import Mesh

UNITS: Final = {"metres": 1.0, "centimetres": 0.01, "millimetres": 0.001, "inches": 0.0254, "feet": 0.3048}
FITTED: Final = "to fit"  # In place of a unit.
# The turn that brings each axis of a file upright.
UP_AXES: Final = {"Y": (0.0, 0.0, 0.0), "Z": (-90.0, 0.0, 0.0)}


def upright_shape(mesh: MeshFile, scale: float, z_up: bool) -> Mesh:
    """Return a mesh shape for a file, centred on its body's origin."""
    x, y, z = (-scale * mesh.bounds.mean(axis=0)).round(9) + 0.0
    position, rotation = ((x, z, 0.0 - y), (-90, 0, 0)) if z_up else ((x, y, z), (0, 0, 0))
    return Mesh(file=str(mesh.path), scale=scale, position=position, rotation=rotation)


def reread(shape: Mesh, scale: float | None = None, up: str | None = None) -> Mesh:
    """Return a mesh shape with another scale or up axis, and its middle where it was."""
    new = replace(shape, scale=scale or shape.scale, rotation=UP_AXES[up] if up else shape.rotation)
    return replace(new, position=tuple(((new.position + middle_of(shape) - middle_of(new)).round(9) + 0.0).tolist()))


def middle_of(shape: Mesh) -> Floats:
    """Return the middle of a mesh's bounding box, in its body's frame."""
    return np.asarray(shape.position + _turn_of(shape) @ (load_mesh(shape.file).bounds.mean(axis=0) * shape.scales))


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

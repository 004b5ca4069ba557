"""The unit and the up axis that a dropped mesh is given, and how to say so."""

import math
from typing import Final

import numpy as np

from physics.geometry.mesh_files import MeshFile, load_mesh
from physics.model.shapes import Mesh

UNITS: Final = {"metres": 1.0, "centimetres": 0.01, "millimetres": 0.001, "inches": 0.0254, "feet": 0.3048}


def upright_shape(mesh: MeshFile, scale: float, z_up: bool) -> Mesh:
    """Return a mesh shape for a file, centred on its body's origin."""
    x, y, z = (-scale * mesh.bounds.mean(axis=0)).round(9) + 0.0
    position, rotation = ((x, z, 0.0 - y), (-90, 0, 0)) if z_up else ((x, y, z), (0, 0, 0))
    return Mesh(file=str(mesh.path), scale=scale, position=position, rotation=rotation)


def is_z_up(shape: Mesh) -> bool:
    return bool(shape.rotation[0])


def unit_of(shape: Mesh) -> str | None:
    return next((unit for unit, metres in UNITS.items() if math.isclose(shape.scales[0], metres)), None)


def sides_of(shape: Mesh) -> list[float]:
    """Return the size of a mesh's bounding box, in metres and along the world's axes."""
    sides = np.ptp(load_mesh(shape.file).bounds, axis=0) * shape.scales
    return [float(sides[axis]) for axis in ((0, 2, 1) if is_z_up(shape) else (0, 1, 2))]


def guess_about(shape: Mesh) -> str | None:
    """Return a sentence that tells the user what was guessed, unless the file said it all."""
    mesh, unit = load_mesh(shape.file), unit_of(shape)
    if mesh.metres_per_unit and math.isclose(mesh.metres_per_unit, shape.scales[0]):
        return None
    size = f"read in {unit}" if unit else f"scaled by {shape.scales[0]:g}"
    return (
        f"{mesh.path.name}: {size} with {'Z' if is_z_up(shape) else 'Y'} up, it is {max(sides_of(shape)):.3g} m long."
    )

"""Convex parts leave bores, slots and rings open for whatever fits the mesh, and still cover the solid."""

import numpy as np
import pytest
from manifold3d import Manifold, Mesh64
from mesh_samples import revolved, write_obj
from scipy.spatial.transform import Rotation

from physics.geometry import decomposition
from physics.geometry.bridging import arrays_of
from physics.geometry.convex_parts import MOST_PARTS, USUAL_PARTS
from physics.geometry.polytopes import polytope_of
from physics.geometry.solids import geometry_of
from physics.model.shapes import Mesh


def rod(radius, height, x=0.0, y=0.0):
    return Manifold.cylinder(height, radius, radius, 48, True).translate((x, y, 0))


def plate(holes):
    return Manifold.cube((100, 60, 5), True) - bolts(holes, 3.3)


def bolts(holes, radius):
    return sum((rod(radius, 20, x, y) for x, y in holes), Manifold())


def cone(bottom, radius):
    return Manifold.cylinder(90, radius, radius + 13, 48).translate((0, 0, bottom))


def torus():
    angles = np.arange(16) * np.pi / 8
    points, faces = revolved(np.column_stack([30 + 10 * np.cos(angles), 10 * np.sin(angles)]), 48)
    return Manifold(Mesh64(points, faces.astype(np.uint64))).rotate((90, 0, 0))


HOLES = [(-38, -20), (-38, 20), (38, -20), (30, 12)]
# A solid, something that fits it with 1 or 2% to spare, and the most parts that it should take.
FITS = {
    "washer": (rod(30, 10) - rod(10, 20), rod(9.9, 40), 16),
    "long tube": (rod(6, 300) - rod(5, 400), rod(4.95, 400), 16),
    "bolted plate": (plate(HOLES), bolts(HOLES, 3.25), MOST_PARTS),
    "square hole": (rod(20, 10) - Manifold.cube((10, 10, 30), True), Manifold.cube((9.9, 9.9, 30), True), 4),
    "torus": (torus(), rod(19.7, 40), USUAL_PARTS),
    "cup": (cone(0, 25) - cone(2, 23.8), cone(2.5, 23.4), 33),
}


@pytest.mark.parametrize("degrees", [(0, 0, 0), (23, 52, 17)])
@pytest.mark.parametrize("name", FITS)
def test_what_fits_a_mesh_fits_its_parts(name, degrees):
    solid, mate, most = FITS[name]
    vertices, triangles = arrays_of(solid)
    turn = Rotation.from_euler("xyz", degrees, degrees=True)
    # In metres, and rounded as a file is.
    parts = decomposition.decompose(turn.apply(vertices / 1000).round(8), triangles)
    hulls = [Manifold.hull_points(1000 * turn.inv().apply(np.array(polytope_of(part).vertices))) for part in parts]
    assert len(parts) <= most
    assert sum((hull ^ mate).volume() for hull in hulls) < 1e-6
    assert (sum(hulls, Manifold()) ^ solid).volume() > 0.85 * solid.volume()


def test_the_same_mesh_gives_the_same_parts():
    first, second = (decomposition.decompose(*arrays_of(plate(HOLES))) for _ in range(2))
    assert [part.tobytes() for part in first] == [part.tobytes() for part in second]


def test_a_plate_that_nearly_fills_its_hull_keeps_its_bolt_hole(tmp_path):
    geometry = geometry_of(Mesh(file=str(write_obj(tmp_path / "plate.obj", *arrays_of(plate([(0, 0)]))))), False)
    assert all(part.offsets.min() < -3 for part in geometry.parts)


def test_a_solid_with_no_fits_is_left_to_vhacd(monkeypatch):
    balls = Manifold.sphere(1, 24) + Manifold.sphere(0.8, 24).translate((1.3, 0, 0))
    monkeypatch.setattr(decomposition, "voxel_parts", lambda vertices, _: [vertices])
    assert len(decomposition.decompose(*arrays_of(balls))) == 1

"""Adds the spray, which is finer than the grid, to the mesh."""

from typing import Final

from physics.algebra import clamp_length, unit
from physics.jit.kernels import kernel
from physics.jit.store import resize
from physics.jit.values import dot
from physics.liquid.surface.blobs import LONGEST_STREAK, STREAK
from physics.liquid.surface.layout import SurfaceWork
from physics.liquid.surface.nets import add_triangle, set_point
from physics.liquid.surface.walls import GAP, keep_inside

SPRAY_FROTH: Final = 0.4


@kernel
def add_droplets(work: SurfaceWork) -> None:
    """Add a small ball for each particle of spray, drawn out along its path."""
    count, corners, faces = 0, work.droplet_corners, work.droplet_triangles
    for index in range(work.blobs.count):
        count += work.blobs[index].droplet > GAP
    points, triangles = work.vertices.count, work.triangles.count
    resize(work.points, points + count * corners.count)
    resize(work.triangles, triangles + count * faces.count)
    work.triangles.count = triangles
    for index in range(work.blobs.count):
        particle, radius = work.particles[index], work.blobs[index].droplet
        if radius <= GAP:
            continue
        streak = clamp_length(particle.travel * STREAK, LONGEST_STREAK) * (0.2 * radius)
        way = unit(streak)
        for corner in range(corners.count):
            normal = corners[corner]
            position, _ = keep_inside(work, index, particle.position + normal * radius + streak * dot(way, normal))
            set_point(work.points[points + corner], position, normal, SPRAY_FROTH, 1.0)
        for face in range(faces.count):
            add_triangle(work, points + faces[face].a, points + faces[face].b, points + faces[face].c)
        points += corners.count

"""Fits the mesh to the walls, and smooths away the grain of the particles."""

import math
from typing import Final

from physics.algebra import unit, zero
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import Table, lane_of
from physics.jit.store import resize
from physics.jit.values import Vec3, dot, length, vec3
from physics.liquid.surface.droplets import SPRAY_FROTH
from physics.liquid.surface.layout import FROTH, NORMAL, POSITION, Point, SurfaceWork, ramp
from physics.liquid.surface.nets import is_free, set_point, vector_in
from physics.liquid.surface.walls import GAP, MISS, first_wall, keep_inside

GRAIN: Final = 1.3  # All normals are blurred over so many spacings.
LEVELLING: Final = 4.0  # So are the heights and normals of level liquid at rest.
MOVING_RATE: Final = 0.15  # The share of that blur's square, where it moves.
ROUNDING: Final = 0.25  # The share of the first blur's square that positions get.
FILM_HEIGHT: Final = 0.4  # The grid cannot hold a film as thin as it is, so it is pressed to this.
BED_DEPTH: Final = 0.7  # A film's bed may fall away by this much,
OVERHANG: Final = 0.6  # and the film may reach so far past its edge.
CALM_SLOPE: Final = 0.07  # Liquid at rest is shaded as level up to this slope.
CLING: Final = 2.5  # A surface so near to a wall lies against it,
FACING: Final = 0.45  # if it faces it by this cosine.


@helper
def _lay_film(work: SurfaceWork, owner: int, position: Vec3, normal: Vec3) -> tuple[Vec3, Vec3]:
    """Press a point of a film towards its bed, and draw it back from where that ends, as on a rim."""
    film, bed, start = work.blobs[owner].film, work.blobs[owner].mirrors[0], work.particles[owner].position
    height, down = dot(bed.normal, position) - bed.level, bed.normal * (bed.level - dot(bed.normal, start) - BED_DEPTH)
    aside = position - start - bed.normal * dot(bed.normal, position - start)
    kept, step = 1.0, 0.5
    for _ in range(5):
        is_over = first_wall(work, owner, start + aside * kept, start + aside * kept + down)[0] != MISS
        if is_over and kept == 1:
            break
        kept, step = kept + (step if is_over else -step), step / 2
    position -= aside * (max(1 - kept - OVERHANG / (length(aside) + 1e-9), 0.0) * ramp(film, 0.2, 0.6))
    position -= bed.normal * (film * (max(height, 0.0) - FILM_HEIGHT * math.tanh(max(height, 0.0))))
    return position, unit(normal + bed.normal * (2 * film * ramp(height, 0.2, 0.7)))


@helper
def _meet_walls(work: SurfaceWork, index: int) -> None:
    """Put a vertex on the wall that it has crossed, or nearly lies on."""
    point, vertex = work.points[index], work.vertices[index]
    owner, blob = vertex.owner, work.blobs[vertex.owner]
    found, normal = vector_in(point, POSITION), vector_in(point, NORMAL)
    if blob.film > 0:
        found, normal = _lay_film(work, owner, found, normal)
    position, into = keep_inside(work, owner, found)
    vertex.sunk = dot(found - position, into)
    if dot(into, into) == 0 and blob.sparseness < 0.9:
        # Particles thin out here and there along a wall. That leaves no air between them and it.
        share, wall = first_wall(work, owner, position, position + normal * CLING)
        if share != MISS and -dot(wall, normal) > FACING:
            position, into = position - wall * max(-dot(wall, normal) * share * CLING - GAP, 0.0), -wall
    vertex.into, vertex.is_waterline = into, False
    if dot(into, into) > 0:
        set_point(point, position, into, 0.0, 0.0)
        set_point(work.rates[index], zero(), zero(), 0.0, 0.0)
    else:
        froth = SPRAY_FROTH * ramp(blob.sparseness - blob.film, 0.9, 1.0) * ramp(blob.droplet, 0.0, 0.3)
        set_point(point, position, normal, froth, 1.0)
        set_point(work.rates[index], zero() + ROUNDING * (1 - blob.film), zero() + 1.0, 1.0, 0.0)


@inline
def _calm(work: SurfaceWork, owner: int) -> float:
    return ramp(length(work.particles[owner].travel), 0.3, 0.03)


@helper
def _level_off(work: SurfaceWork, index: int) -> None:
    """Choose how a free vertex is smoothed further. Only level liquid is: smoothing a stream would thin it."""
    owner, normal = work.vertices[index].owner, unit(vector_in(work.points[index], NORMAL))
    blob = work.blobs[owner]
    rate = ramp(normal.y, 0.7, 0.93) * (MOVING_RATE + (1 - MOVING_RATE) * _calm(work, owner))
    rate *= 1 - 0.8 * (blob.sparseness - blob.film)
    set_point(
        work.rates[index], vec3(0.0, rate * (1 - blob.film), 0.0), zero() + rate * (1 - 0.8 * blob.film), 0.0, 0.0
    )


@helper
def _smooth_into(work: SurfaceWork, source: Table[Point], target: Table[Point]) -> None:
    for index in range(work.vertices.count):
        links, own = work.vertices[index].links, source[index].value
        around = own * -6.0
        for link in range(6):
            around += source[links[link]].value
        target[index].value = own + around * work.rates[index].value * (1 / 6)


@helper
def _smooth(work: SurfaceWork, width: float) -> None:
    """Blur the points over so many spacings, as a standard deviation, where their rates are 1."""
    for _ in range(max(round(1.5 * (width / work.pitch) ** 2), 1)):
        _smooth_into(work, work.points, work.spare_points)
        _smooth_into(work, work.spare_points, work.points)


@helper
def _settle(work: SurfaceWork, index: int) -> None:
    """Finish a free vertex, once it is smoothed."""
    point, owner = work.points[index], work.vertices[index].owner
    normal = unit(vector_in(point, NORMAL))
    tilt, calm = vec3(normal.x, 0.0, normal.z), _calm(work, owner)
    if normal.y > 0:
        normal = unit(normal - tilt * (calm * ramp(length(tilt), 2 * CALM_SLOPE, 0.0)))
    position, _ = keep_inside(work, owner, vector_in(point, POSITION))
    set_point(point, position, normal, lane_of(point, FROTH).value, 1.0)


@kernel
def finish_vertices(work: SurfaceWork) -> None:
    """Keep the vertices within the walls, and smooth those that are free."""
    count = work.vertices.count
    resize(work.rates, count)
    resize(work.spare_points, count)
    for index in range(count):
        _meet_walls(work, index)
    for index in range(count):
        links = work.vertices[index].links
        for link in range(6 * is_free(work, index)):
            links[link] = links[link] if is_free(work, links[link]) else index
    _smooth(work, GRAIN)
    for index in range(count):
        if is_free(work, index):
            _level_off(work, index)
    _smooth(work, LEVELLING)
    for index in range(count):
        if is_free(work, index):
            _settle(work, index)

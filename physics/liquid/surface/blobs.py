"""Shapes each particle's blob to its neighbours, after Yu and Turk (2013).

In the bulk it is a ball. In a sheet or a thread it is stretched along that, so that few particles still make one
surface. On a wall it spreads into a film. Alone in the air it gives way to a droplet, which is finer than the grid.
"""

import math
from typing import Final

from physics.algebra import Symmetric, broadcast, clamp_length, inverse, off_diagonal, times, zero
from physics.jit.blocks import total, totals
from physics.jit.kernels import helper, inline, kernel
from physics.jit.values import Lanes, Vec3, WideVec3, dot, larger, length, root, vec3, wide
from physics.liquid.surface.layout import REACH, Blob, Cell, SurfaceWork, ramp
from physics.liquid.surface.walls import MIRROR_RANGE, find_mirrors

BULK_RADIUS: Final = 2.3
THINNEST: Final = 1.75  # A blob's least radius, in pitches of the grid. A thinner thread would fall between the nodes.
FULL_CROWD: Final = 32 * math.pi / 105 * REACH**3  # The sum of `_nearness` in the bulk.
BULK, SPARSE = 0.42, 0.15  # Shares of that.
BLOB_VOLUME: Final = 64 * math.pi / 315  # At a radius and a weight of 1.
SPREAD: Final = 3.2  # A sparse blob's squared radii, over its neighbours' variances.
CENTERING: Final = 0.7  # How far it moves to their mean.
STREAK: Final = 1.5  # The steps of travel by which it is drawn out,
LONGEST_STREAK: Final = 7.0  # and the most.
PEAK: Final = 1.2  # Of the field, at a sparse particle.
FILM_WIDENING: Final = 36.0  # Added to the square of a blob's radius along a wall.
TRICKLE: Final = 2.4  # A blob's radius along a steep wall.
DROPLET: Final = 0.5  # A radius.


@inline
def _nearness(offsets: WideVec3) -> Lanes:
    closeness = larger(1 - dot(offsets, offsets) * (1 / REACH**2), 0.0)
    return closeness * closeness


@helper
def _crowd(work: SurfaceWork, cell: Cell, point: Vec3, enough: float) -> float:
    """Return the sum of the particles' nearness to a point, or stop when that is enough."""
    crowd = wide(0.0)
    for near in range(cell.near_count):
        other = work.cells[cell.near[near]]
        shift = broadcast(other.corner - point)
        for pack in range(other.packs.first, other.packs.last):
            crowd += _nearness(work.packs[pack].offset + shift)
        if total(crowd) >= enough:
            break
    return total(crowd)


@helper
def _moments(work: SurfaceWork, cell: Cell, point: Vec3, crowd: float) -> tuple[Vec3, Symmetric[float]]:
    """Return the mean offset of the particles near a point, and their covariance."""
    first = squares = products = broadcast(zero())
    for near in range(cell.near_count):
        other = work.cells[cell.near[near]]
        shift = broadcast(other.corner - point)
        for pack in range(other.packs.first, other.packs.last):
            offsets = work.packs[pack].offset + shift
            weights = _nearness(offsets)
            first, squares = first + offsets * weights, squares + offsets * offsets * weights
            products += off_diagonal(offsets) * weights
    mean = totals(first) / crowd
    return mean, Symmetric(totals(squares) / crowd - mean * mean, totals(products) / crowd - off_diagonal(mean))


@helper
def _overlap(work: SurfaceWork, cell: Cell, point: Vec3, blob: Blob) -> float:
    """Return the field at a point, if all particles had this blob's shape and a weight of 1."""
    field, metric = wide(0.0), Symmetric(broadcast(blob.metric.diagonal), broadcast(blob.metric.off))
    for near in range(cell.near_count):
        other = work.cells[cell.near[near]]
        shift = broadcast(other.corner - point)
        for pack in range(other.packs.first, other.packs.last):
            offsets = work.packs[pack].offset + shift
            closeness = larger(1 - dot(offsets, times(metric, offsets)), 0.0)
            field += closeness * closeness * closeness
    return total(field)


@inline
def _between(a: Symmetric[float], b: Symmetric[float], share: float) -> Symmetric[float]:
    return Symmetric(a.diagonal + (b.diagonal - a.diagonal) * share, a.off + (b.off - a.off) * share)


@helper
def _stretch(work: SurfaceWork, index: int, crowd: float) -> None:
    """Turn the ball of a particle that has few neighbours into an ellipsoid."""
    particle, blob = work.particles[index], work.blobs[index]
    cell, point = work.cells[particle.cell], particle.position
    mean, spread = _moments(work, cell, point, crowd)
    # One that strays just off the bulk is no sheet. It is drawn back into the bulk, and would else be a wart.
    stray, centering = ramp(length(mean), 1.3, 1.9) * ramp(crowd, 4.0, 9.0), CENTERING * blob.sparseness
    blob.sparseness = sparseness = blob.sparseness * (1 - stray)
    least, streak = max(THINNEST * work.pitch, 1.3) ** 2, clamp_length(particle.travel * STREAK, LONGEST_STREAK)
    shape = Symmetric(spread.diagonal * SPREAD + streak * streak + least, spread.off * SPREAD + off_diagonal(streak))
    contact = level = 0.0
    if blob.mirror_count > 0:
        normal = blob.mirrors[0].normal
        contact = ramp(dot(normal, point) - blob.mirrors[0].level, 1.3, 0.6)
        # On a floor it spreads every way. Down a wall it runs in trickles.
        level = ramp(normal.y, 0.3, 0.8)
        width = max((TRICKLE + (REACH - TRICKLE) * (0.3 + 0.7 * ramp(crowd, 1.0, 1.8)) * level) ** 2, least)
        run = (streak - normal * dot(normal, streak)) * 0.5
        film = Symmetric(
            normal * normal * (least - width) + width + run * run,
            off_diagonal(normal) * (least - width) + off_diagonal(run),
        )
        shape = _between(shape, film, contact)
    shape = _between(Symmetric(blob.half_size * blob.half_size, zero()), shape, sparseness)
    blob.center += mean * (centering * (1 - 0.6 * contact))
    blob.metric, blob.half_size, blob.film = inverse(shape), _roots(shape.diagonal), contact * sparseness

    field = _overlap(work, cell, point, blob)
    for number in range(blob.mirror_count):
        mirror = blob.mirrors[number]
        height = dot(mirror.normal, point) - mirror.level
        field *= 1 + max(1 - 4 * height**2 * dot(mirror.normal, times(blob.metric, mirror.normal)), 0.0) ** 3
    blob.weight += (PEAK / field - blob.weight) * sparseness
    if contact * level > 0:
        # Particles on a floor drift much farther apart than the liquid would. A wider blob closes the holes.
        normal, widening = blob.mirrors[0].normal, FILM_WIDENING * blob.film * level * ramp(crowd, 1.0, 2.0)
        shape = Symmetric(
            shape.diagonal + widening - normal * normal * widening, shape.off - off_diagonal(normal) * widening
        )
        blob.metric, blob.half_size = inverse(shape), _roots(shape.diagonal)
    blob.weight *= max(ramp(crowd, 1.6, 3.2), contact)
    blob.droplet = DROPLET * ramp(crowd, 4.2, 2.8) * (1 - contact)


@inline
def _roots(squares: Vec3) -> Vec3:
    return vec3(root(squares.x), root(squares.y), root(squares.z))


@kernel
def shape_blobs(work: SurfaceWork, first: int, last: int) -> None:
    """Give each particle its blob."""
    radius = max(BULK_RADIUS, THINNEST * work.pitch)
    for index in range(first, last):
        particle, blob = work.particles[index], work.blobs[index]
        find_mirrors(work, particle.cell, particle.position, blob)
        # Liquid that walls hem in is not sparse.
        full = FULL_CROWD
        for number in range(blob.mirror_count):
            height = dot(blob.mirrors[number].normal, particle.position) - blob.mirrors[number].level
            full *= 0.5 + 0.5 * height / MIRROR_RANGE
        crowd = _crowd(work, work.cells[particle.cell], particle.position, BULK * full)
        blob.center, blob.half_size = particle.position, zero() + radius
        blob.metric, blob.weight = Symmetric(zero() + radius**-2, zero()), 1 / (BLOB_VOLUME * radius**3)
        blob.sparseness, blob.film, blob.droplet = ramp(crowd / full, BULK, SPARSE), 0.0, 0.0
        if blob.sparseness > 0:
            _stretch(work, index, crowd)

"""Swept bounding spheres around each element of a soft, and around each patch of elements, for culling."""

import math
from typing import Final

from physics.algebra import unit, zero
from physics.jit.kernels import helper, inline
from physics.jit.values import Part, Vector, cross, dot, larger, length, smaller
from physics.soft.layout import PATCH_SIZE, BoundingSphere, Soft
from physics.state import State

FOLD: Final = 2.0  # The distance between the normals of two layers that are folded flat.


@inline
def patch_count(soft: Soft) -> int:
    return (soft.elements.last - soft.elements.first + PATCH_SIZE - 1) // PATCH_SIZE


@helper
def update_spheres(state: State, soft: Soft, time: float, margin: float, travel_share: float) -> None:
    """Fit a soft's spheres for the coming `time`. Each is grown by `margin`, and by a share of its travel."""
    particles = state.particles
    for number in range(patch_count(soft)):
        first, patch = soft.elements.first + number * PATCH_SIZE, state.patch_spheres[soft.patch_spheres.first + number]
        last, center, travel, radius = min(first + PATCH_SIZE, soft.elements.last), zero(), zero(), 0.0
        for index in range(first, last):
            corners, sphere = state.elements[index].corners, state.element_spheres[index]
            a, b, c = particles[corners[0]], particles[corners[1]], particles[corners[2]]
            middle = (a.position + b.position + c.position) * (1 / 3)
            mean = (a.velocity + b.velocity + c.velocity) * (1 / 3)
            size, spread = 0.0, 0.0
            for particle in (a, b, c):
                size = larger(size, dot(particle.position - middle, particle.position - middle))
                spread = larger(spread, dot(particle.velocity - mean, particle.velocity - mean))
            sphere.center, sphere.travel = middle, mean * time
            straying = math.sqrt(spread) + (travel_share * length(mean - soft.drift) if travel_share > 0 else 0.0)
            sphere.margin = soft.radius + margin + straying * time
            sphere.radius = math.sqrt(size) + sphere.margin
            center, travel = center + middle, travel + sphere.travel
        center, travel = center / (last - first), travel / (last - first)
        for index in range(first, last):
            sphere = state.element_spheres[index]
            radius = larger(radius, sphere.radius + length(sphere.center - center) + length(sphere.travel - travel))
        patch.center, patch.travel, patch.radius = center, travel, radius


@helper
def _update_element_bends(state: State, soft: Soft) -> None:
    """Set each element's bend from all the elements around it, since it stands for the corners and edges that it owns.

    Solver particles lend their `normal` for the mean normal there, and their `separation` for the least cosine from
    that.
    """
    vertices, spheres = state.solver_particles, state.element_spheres
    for index in range(soft.particles.first, soft.particles.last):
        vertices[index].normal, vertices[index].separation = zero(), 1.0
    for index in range(soft.elements.first, soft.elements.last):
        for corner in range(3):
            vertices[state.elements[index].corners[corner]].normal += spheres[index].normal
    for index in range(soft.particles.first, soft.particles.last):
        vertices[index].normal = unit(vertices[index].normal)
    for index in range(soft.elements.first, soft.elements.last):
        for corner in range(3):
            vertex = vertices[state.elements[index].corners[corner]]
            vertex.separation = min(vertex.separation, dot(vertex.normal, spheres[index].normal))
    for index in range(soft.elements.first, soft.elements.last):
        corners = state.elements[index].corners
        cosine = min(vertices[corners[0]].separation, vertices[corners[1]].separation, vertices[corners[2]].separation)
        spheres[index].bend = math.sqrt(2 - 2 * cosine)


@helper
def update_normal_cones(state: State, soft: Soft) -> None:
    """Find which way each element and patch faces, and how far it bends. A rope's face no way."""
    particles = state.particles
    for number in range(patch_count(soft)):
        first, patch = soft.elements.first + number * PATCH_SIZE, state.patch_spheres[soft.patch_spheres.first + number]
        last, normal, rest, bend = min(first + PATCH_SIZE, soft.elements.last), zero(), zero(), 0.0
        for index in range(first, last):
            corners, sphere = state.elements[index].corners, state.element_spheres[index]
            a, b, c = particles[corners[0]], particles[corners[1]], particles[corners[2]]
            facing = cross(b.position - a.position, c.position - a.position)
            sphere.normal = facing * (1 / (length(facing) + 1e-300))
            sphere.rest = (a.rest + b.rest + c.rest) * (1 / 3)
            normal, rest = normal + sphere.normal, rest + sphere.rest
        patch.normal, patch.rest = unit(normal), rest / (last - first)
        for index in range(first, last):
            bend = max(bend, 2 - 2 * dot(state.element_spheres[index].normal, patch.normal))
        patch.bend = math.sqrt(bend)
    _update_element_bends(state, soft)


@inline
def flatness(turn: Vector[Part], apart: Vector[Part], reach: Part, bends: Part) -> Part:
    """Return a positive number for parts of one cloth that lie side by side with no fold between, and so cannot meet.

    After Volino and Thalmann (1994). `turn` is the difference of their normals, and `apart` that of their rests.
    """
    room = larger(FOLD - bends, 0.0)
    return smaller(room * room - dot(turn, turn), reach * reach - dot(apart, apart))


@inline
def closeness(offset: Vector[Part], travel: Vector[Part], reach: Part) -> Part:
    """Return a positive number for two swept spheres that may meet.

    It is a bound that takes no root and no division.
    """
    return reach * reach - dot(offset, offset) - smaller(dot(offset, travel) * 2, 0.0)


@inline
def spheres_overlap(a: BoundingSphere, b: BoundingSphere) -> bool:
    return closeness(b.center - a.center, b.travel - a.travel, a.radius + b.radius) > 0


@helper
def patches_overlap(state: State, soft: Soft, other: Soft) -> bool:
    for own in range(soft.patch_spheres.first, soft.patch_spheres.last):
        for theirs in range(other.patch_spheres.first, other.patch_spheres.last):
            if spheres_overlap(state.patch_spheres[own], state.patch_spheres[theirs]):
                return True
    return False

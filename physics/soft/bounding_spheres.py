"""Moving balls around each element of a soft, and around each patch of elements, by which most are passed over."""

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
def survey(state: State, soft: Soft, time: float, doubt: float, doubtful_share: float) -> None:
    """For the coming `time`. Each ball is grown by `doubt`, and by a share of its travel."""
    particles = state.particles
    for number in range(patch_count(soft)):
        first, patch = soft.elements.first + number * PATCH_SIZE, state.patch_spheres[soft.patch_spheres.first + number]
        last, center, travel, radius = min(first + PATCH_SIZE, soft.elements.last), zero(), zero(), 0.0
        for index in range(first, last):
            corners, ball = state.elements[index].corners, state.element_spheres[index]
            a, b, c = particles[corners[0]], particles[corners[1]], particles[corners[2]]
            middle, mean = (
                (a.position + b.position + c.position) * (1 / 3),
                (a.velocity + b.velocity + c.velocity) * (1 / 3),
            )
            size, spread = 0.0, 0.0
            for particle in (a, b, c):
                size = larger(size, dot(particle.position - middle, particle.position - middle))
                spread = larger(spread, dot(particle.velocity - mean, particle.velocity - mean))
            ball.center, ball.travel = middle, mean * time
            straying = math.sqrt(spread) + (doubtful_share * length(mean) if doubtful_share > 0 else 0.0)
            ball.margin = soft.radius + doubt + straying * time
            ball.radius = math.sqrt(size) + ball.margin
            center, travel = center + middle, travel + ball.travel
        center, travel = center / (last - first), travel / (last - first)
        for index in range(first, last):
            ball = state.element_spheres[index]
            radius = larger(radius, ball.radius + length(ball.center - center) + length(ball.travel - travel))
        patch.center, patch.travel, patch.radius = center, travel, radius


@helper
def _survey_creases(state: State, soft: Soft) -> None:
    """An element stands for the corners and edges that it owns, so its bend is that of all the elements around it.

    Motes lend their `normal` for the mean normal at a particle, and their `separation` for the least cosine from that.
    """
    solver_particles, element_spheres = state.solver_particles, state.element_spheres
    for index in range(soft.particles.first, soft.particles.last):
        solver_particles[index].normal, solver_particles[index].separation = zero(), 1.0
    for index in range(soft.elements.first, soft.elements.last):
        for corner in range(3):
            solver_particles[state.elements[index].corners[corner]].normal += element_spheres[index].normal
    for index in range(soft.particles.first, soft.particles.last):
        solver_particles[index].normal = unit(solver_particles[index].normal)
    for index in range(soft.elements.first, soft.elements.last):
        for corner in range(3):
            solver_particle = solver_particles[state.elements[index].corners[corner]]
            solver_particle.separation = min(
                solver_particle.separation, dot(solver_particle.normal, element_spheres[index].normal)
            )
    for index in range(soft.elements.first, soft.elements.last):
        corners = state.elements[index].corners
        element_spheres[index].bend = math.sqrt(
            2
            - 2
            * min(
                solver_particles[corners[0]].separation,
                solver_particles[corners[1]].separation,
                solver_particles[corners[2]].separation,
            )
        )


@helper
def survey_folds(state: State, soft: Soft) -> None:
    """Which way each element and patch faces. A rope's face no way."""
    particles = state.particles
    for number in range(patch_count(soft)):
        first, patch = soft.elements.first + number * PATCH_SIZE, state.patch_spheres[soft.patch_spheres.first + number]
        last, normal, rest, bend = min(first + PATCH_SIZE, soft.elements.last), zero(), zero(), 0.0
        for index in range(first, last):
            corners, ball = state.elements[index].corners, state.element_spheres[index]
            a, b, c = particles[corners[0]], particles[corners[1]], particles[corners[2]]
            facing = cross(b.position - a.position, c.position - a.position)
            ball.normal = facing * (1 / (length(facing) + 1e-300))
            ball.rest = (a.rest + b.rest + c.rest) * (1 / 3)
            normal, rest = normal + ball.normal, rest + ball.rest
        patch.normal, patch.rest = unit(normal), rest / (last - first)
        for index in range(first, last):
            bend = max(bend, 2 - 2 * dot(state.element_spheres[index].normal, patch.normal))
        patch.bend = math.sqrt(bend)
    _survey_creases(state, soft)


@inline
def flatness(turn: Vector[Part], apart: Vector[Part], reach: Part, bends: Part) -> Part:
    """Positive for parts of one cloth that lie side by side with no fold between, and so cannot meet.

    After Volino and Thalmann (1994). `turn` is the difference of their normals, and `apart` that of their rests.
    """
    room = larger(FOLD - bends, 0.0)
    return smaller(room * room - dot(turn, turn), reach * reach - dot(apart, apart))


@inline
def closeness(offset: Vector[Part], travel: Vector[Part], reach: Part) -> Part:
    """Positive for two balls that may meet. It is a bound that takes no root and no division."""
    return reach * reach - dot(offset, offset) - smaller(dot(offset, travel) * 2, 0.0)


@inline
def balls_meet(a: BoundingSphere, b: BoundingSphere) -> bool:
    return closeness(b.center - a.center, b.travel - a.travel, a.radius + b.radius) > 0


@helper
def patches_meet(state: State, soft: Soft, other: Soft) -> bool:
    for own in range(soft.patch_spheres.first, soft.patch_spheres.last):
        for theirs in range(other.patch_spheres.first, other.patch_spheres.last):
            if balls_meet(state.patch_spheres[own], state.patch_spheres[theirs]):
                return True
    return False

"""Bends a rope's segments round cylinders, so that it runs over a pulley smoothly however long those are.

Straight segments would rise and fall like a chain's links. A wrapped one is instead as long as the shortest way round:
a tangent, an arc and a tangent. For one substep it takes the place of its link.
"""

import math
from typing import Final

from physics.algebra import clamp_length, unit
from physics.collision.convex import Convex
from physics.jit.kernels import helper, inline
from physics.jit.store import resize
from physics.jit.values import WIDTH, Vec3, cross, dot, length
from physics.soft.coupling import (
    ELEMENT_SHARE,
    apply_particle_impulse,
    apply_proxy_impulse,
    inverse_mass_along,
    link_at,
    request_substeps,
    shift_at,
    velocity_at,
)
from physics.soft.layout import Soft, Wrap
from physics.state import CAPSULE, CYLINDER, NONE, Collider, State

# A chord is kept this share of the radius from the axis, since the side that it is on tells which way the rope runs.
CORE_SHARE: Final = 0.1
# In radii. Shorter segments run smoothly as they are, and longer ones would hang on the core most of the time.
SHORTEST: Final = 0.25
LONGEST: Final = 4.0
OVERLAP_STRAIN: Final = 0.01  # What exceeds this, and what its tension explains, comes of being laid through the shape.
OVERLAP_SPEED: Final = 0.1  # m/s, at which that is taken up.
MOST_TURN: Final = 0.15  # Radians that a particle may go round in a substep, for which its contact keeps one plane.


@inline
def can_wrap(soft: Soft, shape: Convex) -> bool:
    """Return whether a soft is a limp rope whose segments would ride roughly over a round shape."""
    if not soft.is_rope or soft.bend_stiffness > 0 or (shape.kind != CYLINDER and shape.kind != CAPSULE):
        return False
    radius, span = shape.size.x + shape.radius + soft.radius, soft.spacing * soft.scale
    cuts_in = span * span > 8 * radius * (1 - ELEMENT_SHARE) * soft.radius
    return (cuts_in or span > SHORTEST * radius) and span < LONGEST * radius


@inline
def _across(vector: Vec3, axis: Vec3) -> Vec3:
    return vector - axis * dot(vector, axis)


@helper
def closest_to_axis(shape: Convex, a: Vec3, b: Vec3) -> tuple[bool, float, Vec3]:
    """Return whether a segment lies across a round shape's side, how far along it is nearest, and that point's offset.

    One with an end well within the radius goes over the rim instead.
    """
    axis, least = shape.axes.y, 0.8 * (shape.size.x + shape.radius)
    start, end = _across(a - shape.position, axis), _across(b - shape.position, axis)
    along = min(max(-dot(start, end - start) / (dot(end - start, end - start) + 1e-30), 0.0), 1.0)
    height = dot(a + (b - a) * along - shape.position, axis)
    return abs(height) < shape.size.y and min(length(start), length(end)) > least, along, start + (end - start) * along


@helper
def _measure(wrap: Wrap, a: Vec3, b: Vec3) -> tuple[float, float]:
    """Find a wrap's length and directions for ends at these offsets. Return its arc's angle, and where that lies.

    The second is a share of the way from a to b.
    """
    axis, radius = wrap.axis, wrap.radius
    start, end = _across(a, axis), _across(b, axis)
    tangent_a = math.sqrt(max(dot(start, start) - radius * radius, 0.0))
    tangent_b = math.sqrt(max(dot(end, end) - radius * radius, 0.0))
    between = math.atan2(dot(cross(start, end), axis), dot(start, end))
    angle = (
        between + math.tau * (between < -math.pi / 2) - math.atan(tangent_a / radius) - math.atan(tangent_b / radius)
    )
    if angle <= 0:
        wrap.span = length(b - a)
        wrap.leaving = wrap.arriving = unit(b - a)
        return 0.0, 0.0
    wrap.normal_a = unit(start * radius + cross(axis, start) * tangent_a)
    wrap.normal_b = unit(end * radius - cross(axis, end) * tangent_b)
    around, rise = tangent_a + radius * angle + tangent_b, dot(b - a, axis)
    wrap.span = math.sqrt(around * around + rise * rise)
    wrap.leaving = (cross(axis, wrap.normal_a) * around + axis * rise) / wrap.span
    wrap.arriving = (cross(axis, wrap.normal_b) * around + axis * rise) / wrap.span
    return angle * around / wrap.span, (tangent_a + radius * angle / 2) / around


@helper
def add_wrap(state: State, soft: Soft, collider: Collider, shape: Convex, index: int, friction: float) -> None:
    """Add a wrap of the segment that is this row of `elements`."""
    resize(state.wraps, state.wraps.count + 1)
    wrap, element, proxy = state.wraps[state.wraps.count - 1], state.elements[index], state.proxies[collider.body + 1]
    a, b = state.particles[element.corners[0]], state.particles[element.corners[1]]
    wrap.particle, wrap.lane, wrap.proxy = (
        element.corners[0],
        soft.links.first * WIDTH + element.lane,
        collider.body + 1,
    )
    state.solver_particles[wrap.particle].wrap = state.wraps.count - 1
    neighbor = index - 1 if index > soft.elements.first else min(index + 1, soft.elements.last - 1)
    wrap.is_early = state.elements[neighbor].lane == NONE or element.lane < state.elements[neighbor].lane

    center = shape.position + shape.axes.y * dot((a.position + b.position) / 2 - shape.position, shape.axes.y)
    wrap.arm, wrap.offset_a, wrap.offset_b = center - proxy.center, a.position - center, b.position - center
    wrap.axis = shape.axes.y if dot(cross(wrap.offset_a, wrap.offset_b), shape.axes.y) > 0 else -shape.axes.y
    wrap.radius, wrap.friction = shape.size.x + shape.radius + soft.radius, friction

    link, angle = link_at(state, wrap.lane), _measure(wrap, wrap.offset_a, wrap.offset_b)[0]
    wrap.stiffness = link.stiffness
    stretch = 2 * soft.tension * state.substep / (soft.small_steps * link.stiffness + 1e-30)
    allowed = max(link.rest * soft.scale * (1 + OVERLAP_STRAIN) + stretch, length(b.position - a.position))
    wrap.overlap = max(wrap.span - allowed - OVERLAP_SPEED * state.substep, 0.0)
    if angle > 0:
        request_substeps(soft, length(a.velocity - velocity_at(proxy, wrap.arm)) / (MOST_TURN * wrap.radius))


@helper
def take_over_wrapped_links(state: State, soft: Soft) -> None:
    """Take the stiffness from the links of a rope's wraps."""
    for index in range(soft.wraps.first, soft.wraps.last):
        link_at(state, state.wraps[index].lane).stiffness = 0.0


@helper
def release_wrapped_links(state: State, soft: Soft) -> None:
    """Give the links of a rope's wraps their stiffness back."""
    for index in range(soft.wraps.first, soft.wraps.last):
        link_at(state, state.wraps[index].lane).stiffness = state.wraps[index].stiffness


@helper
def wrap_give(state: State, soft: Soft, wrap: Wrap) -> float:
    """Return the inverse mass that a wrap's body adds to its segment, which has only its share of that body."""
    body_inverse_mass = inverse_mass_along(state.proxies[wrap.proxy], wrap.arm, wrap.arriving - wrap.leaving)
    return body_inverse_mass * (soft.wraps.last - soft.wraps.first)


@helper
def solve_wraps(state: State, soft: Soft, time: float, h: float, early: bool) -> None:
    """Solve the lengths of the early wraps, or of the others.

    Each must keep its link's place in the order, or it would change its stretch as it came onto the shape.
    """
    for index in range(soft.wraps.first, soft.wraps.last):
        wrap = state.wraps[index]
        if wrap.is_early != early:
            continue
        link, proxy, a = link_at(state, wrap.lane), state.proxies[wrap.proxy], wrap.particle
        moved = shift_at(proxy, wrap.arm, time)
        angle, middle = _measure(
            wrap, wrap.offset_a + state.motions[a].linear - moved, wrap.offset_b + state.motions[a + 1].linear - moved
        )
        bend = wrap.arriving - wrap.leaving
        stiffness = wrap.stiffness / (1 + wrap.stiffness * h * inverse_mass_along(proxy, wrap.arm, bend))
        pull = max((wrap.span - wrap.overlap - link.rest * soft.scale) * stiffness, -link.buckling * h * (angle == 0))
        pull = min(pull, max(link.strength * state.settings.timestep - link.total_impulse, 0.0))
        link.total_impulse += pull
        apply_particle_impulse(state, a, wrap.leaving * pull, h)
        apply_particle_impulse(state, a + 1, wrap.arriving * -pull, h)
        # With this much friction the tensions at its ends differ as the capstan equation says.
        grip = 2 * math.tanh(wrap.friction * angle / 2) * pull
        wrap.grip_a, wrap.grip_b = grip * (1 - middle), grip * middle
        if angle > 0 and pull > 0:
            apply_proxy_impulse(proxy, wrap.arm, bend * pull, time - h)
            if proxy.is_dynamic:
                proxy.touched = True


@helper
def solve_wrap_friction(state: State, soft: Soft, time: float, h: float) -> None:
    """Brake each end of a wrap against the surface, where the rope from that end meets it."""
    for index in range(soft.wraps.first, soft.wraps.last):
        wrap = state.wraps[index]
        proxy = state.proxies[wrap.proxy]
        for end, normal, most in ((0, wrap.normal_a, wrap.grip_a), (1, wrap.normal_b, wrap.grip_b)):
            if most <= 0:
                continue
            particle, arm = wrap.particle + end, wrap.arm + normal * wrap.radius
            slip = _across(state.motions[particle].angular - velocity_at(proxy, arm), normal)
            inverse_mass = state.solver_particles[particle].inverse_mass + inverse_mass_along(proxy, arm, unit(slip))
            impulse = clamp_length(slip / inverse_mass, most)
            apply_particle_impulse(state, particle, -impulse, h)
            apply_proxy_impulse(proxy, arm, impulse, time - h)

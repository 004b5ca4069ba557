"""Force fields, and the gusts of a wind."""

import math
from typing import Final

from physics.algebra import rotate, zero
from physics.collision.aabb_tree import next_in_aabb
from physics.fields.layout import WindRow
from physics.jit.kernels import helper
from physics.jit.values import Vec3, cross, dot, length, vec3
from physics.state import Body, State

# Gusts are a sum of plane waves that drift with the wind. Each is a wave vector in rad/m, a rate in rad/s, and the
# direction in which it blows. No two are in step, so the sum does not visibly repeat.
_GUSTS: Final = (
    (0.31, 0.17, -0.23, 0.9, 0.0, 0.8, 0.6),
    (-0.42, 0.53, 0.29, 1.7, 0.8, 0.6, 0.0),
    (0.19, -0.61, 0.83, 2.3, 0.96, 0.28, 0.0),
    (1.13, 0.37, 0.71, 3.1, -0.6, 0.0, 0.8),
    (-0.73, 1.41, -0.97, 4.3, 0.0, 0.6, 0.8),
    (1.9, -0.89, -1.57, 5.9, 0.48, -0.6, 0.64),
)


@helper
def wind_at(state: State, wind: WindRow, point: Vec3) -> Vec3:
    """Return a wind's velocity at a point. The root mean square of its gusts is `turbulence` times its speed."""
    gust, drifted = zero(), point - state.bodies[wind.body].center - wind.velocity * state.time
    if wind.turbulence > 0:
        for x, y, z, rate, u, v, w in _GUSTS:
            gust += vec3(u, v, w) * math.sin(dot(vec3(x, y, z), drifted) + rate * (state.time + 1))
    return wind.velocity + gust * (wind.turbulence * length(wind.velocity) * math.sqrt(2 / len(_GUSTS)))


@helper
def field_at(state: State, place: Vec3) -> Vec3:
    """Return the sum of the force fields at a point, in N."""
    force, tree = zero(), state.force_field_tree
    node = next_in_aabb(tree, 0, tree.count, place, place)
    while node < tree.count:
        field, node = state.force_fields[tree[node].item], next_in_aabb(tree, node + 1, tree.count, place, place)
        origin = state.bodies[field.body]
        offset = place - origin.center
        distance, around = length(offset), cross(rotate(origin.orientation, vec3(0.0, 1.0, 0.0)), offset)
        if distance < field.radius:
            own = offset * (field.push / (distance + 1e-12)) + around * (field.swirl / (length(around) + 1e-12))
            force += own * math.pow(1 - distance / field.radius, field.falloff)
    return force


@helper
def field_force(state: State, body: Body) -> Vec3:
    """Return the force fields' force on a body, where it will be at mid-step.

    At the start, an orbit would spiral out.
    """
    return field_at(state, body.center + body.velocity * (state.settings.timestep / 2)) * body.share

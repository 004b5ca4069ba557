"""Rules out pairs between compound bodies, eight at a time, by a sphere around each part and its move in the step.

Most such pairs are of parts that are nowhere near each other. Their contacts are then not even read.
"""

from typing import Annotated, Final

from physics.algebra import rotate, zero
from physics.collision.separating_planes import closing_travel
from physics.jit.kernels import helper, inline
from physics.jit.lane_views import lane_view
from physics.jit.rows import Array, Row
from physics.jit.values import WIDTH, Lanes, cross, largest, length, positive_bits
from physics.state import Body, State

ROUNDING: Final = 3e-7  # Of a coordinate, in float32.


class WidePair(Row):
    """The colliders of eight pairs."""

    a: Annotated[Array[int], WIDTH]
    b: Annotated[Array[int], WIDTH]


@helper
def sweep_spheres(state: State, body: Body) -> None:
    """Place the spheres of an awake body's colliders. Outside a pile, each holds all that the step may reach."""
    angle, slack = length(body.turn), body.joint_margin + ROUNDING * largest(abs(body.center))
    for index in range(body.colliders.first, body.colliders.last):
        collider, sphere = state.colliders[index], state.swept_spheres[index]
        arm, radius = rotate(body.orientation, collider.outer_center), collider.outer_radius + slack
        radius += collider.margin / 2  # A pair's is the lesser of two.
        sphere.center = body.center + arm
        if body.in_pile:
            sphere.travel = body.travel + cross(body.turn, arm)
            sphere.radius = radius + angle * angle / 2 * collider.lever
        else:
            sphere.travel, sphere.radius = zero(), radius + length(body.travel) + angle * collider.lever


@inline
def compare_spheres(state: State, pairs: WidePair) -> tuple[Lanes, int]:
    """Return the gaps between eight pairs' spheres, and a bit for each pair that stays clear in the step."""
    a, b = lane_view(state.swept_spheres, pairs.a), lane_view(state.swept_spheres, pairs.b)
    offset = b.center - a.center
    distance = length(offset)
    closing = closing_travel(a.travel, b.travel, offset) / distance
    gaps = distance - a.radius - b.radius
    return gaps, positive_bits(gaps - closing)

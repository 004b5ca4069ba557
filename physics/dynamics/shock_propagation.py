"""Shock propagation: finds whether an impact on a resting body goes straight through it into the ground.

Impacts are taken pair by pair. A plank on the floor would then rattle between ball and floor until the bounce was gone,
and a light crate under a falling anvil would need thousands of rounds. So such a body is braced: for that impact, its
mass is infinite.
"""

from typing import Final

from physics.jit.kernels import helper
from physics.jit.values import Vec3, cross, dot, length
from physics.state import DYNAMIC, NONE, Contact, State

MOST_LEVELS: Final = 32
STRAIGHT: Final = 0.05  # The tangent within which an impact counts as square, whatever the friction.


@helper
def _line_hits_triangle(a: Vec3, b: Vec3, c: Vec3, along: Vec3) -> bool:
    """Return whether a line through the origin passes through a triangle."""
    first, second, third = dot(cross(a, b), along), dot(cross(b, c), along), dot(cross(c, a), along)
    return min(first, second, third) >= 0 or max(first, second, third) <= 0


@helper
def _line_hits_manifold(state: State, support: Contact, point: Vec3, direction: Vec3) -> bool:
    """Return whether a line passes within a manifold.

    Its first two points are a diagonal, and the others lie to either side.
    """
    origin, points = point - state.bodies[support.body_a].center, support.points
    first, second = points[0].arm_a - origin, points[1].arm_a - origin
    return _line_hits_triangle(first, second, points[2].arm_a - origin, direction) or _line_hits_triangle(
        first, second, points[support.count - 1].arm_a - origin, direction
    )


@helper
def is_braced(state: State, slot: int, point: Vec3, direction: Vec3, friction_tangent: float) -> bool:
    """Return whether an impact at `point` along `direction` is borne all the way down to a body that is not dynamic.

    It must pass within each support, and within its friction cone. `friction_tangent` is how far the impact's own
    friction may lean it.
    """
    for _ in range(MOST_LEVELS):
        if state.island_nodes[slot].support == NONE:
            break
        support = state.contacts[state.island_nodes[slot].support]
        down = support.normal if support.body_a == slot else -support.normal
        square = dot(direction, down)
        if (
            square <= 0
            or length(cross(direction, down)) + friction_tangent * square > (support.friction + STRAIGHT) * square
        ):
            break
        if not _line_hits_manifold(state, support, point, direction):
            break
        slot = support.body_b if support.body_a == slot else support.body_a
        if state.bodies[slot].motion_type != DYNAMIC:
            return True
    return False

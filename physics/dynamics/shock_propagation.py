"""Whether a blow on a resting body goes straight through it into the ground.

Impacts are taken pair by pair. A plank on the floor would then rattle between ball and floor until the bounce was
gone, and a light crate under a falling anvil would need thousands of turns. A braced body stands as firm as the ground.
"""

from typing import Final

from physics.jit.kernels import helper
from physics.jit.values import Vec3, cross, dot, length
from physics.state import DYNAMIC, NONE, Contact, State

MOST_LEVELS: Final = 32
STRAIGHT: Final = 0.05  # The tangent within which a blow counts as square, whatever the friction.


@helper
def _within(a: Vec3, b: Vec3, c: Vec3, along: Vec3) -> bool:
    """Whether a line through the origin passes through a triangle."""
    first, second, third = dot(cross(a, b), along), dot(cross(b, c), along), dot(cross(c, a), along)
    return min(first, second, third) >= 0 or max(first, second, third) <= 0


@helper
def _bears(state: State, support: Contact, point: Vec3, direction: Vec3) -> bool:
    """A manifold's first two points are a diagonal, and the others lie to either side of it."""
    origin, points = point - state.bodies[support.body_a].center, support.points
    first, second = points[0].arm_a - origin, points[1].arm_a - origin
    return _within(first, second, points[2].arm_a - origin, direction) or _within(
        first, second, points[support.count - 1].arm_a - origin, direction
    )


@helper
def is_braced(state: State, slot: int, point: Vec3, direction: Vec3, rub: float) -> bool:
    """A blow at `point` along `direction` must pass within each support on the way down, and within its friction.

    `rub` is how far the blow's own friction may lean it, as a tangent.
    """
    for _ in range(MOST_LEVELS):
        if state.island_nodes[slot].support == NONE:
            break
        support = state.contacts[state.island_nodes[slot].support]
        down = support.normal if support.body_a == slot else -support.normal
        square = dot(direction, down)
        if square <= 0 or length(cross(direction, down)) + rub * square > (support.friction + STRAIGHT) * square:
            break
        if not _bears(state, support, point, direction):
            break
        slot = support.body_b if support.body_a == slot else support.body_a
        if state.bodies[slot].motion_type != DYNAMIC:
            return True
    return False

"""Finds whether a point is in a dry hollow. Cargo there is out of the liquid, however far under the surface."""

from typing import Final

from physics.algebra import conjugate, rotate
from physics.jit.kernels import helper, inline
from physics.jit.rows import Span
from physics.jit.values import Vec3, cross, dot, vec3
from physics.state import ABSENT, NONE, State
from physics.water.layout import HollowRow

# Keeps a ray off the edges of a body that is drawn on a grid. Times its reach.
NUDGE_X: Final = 1.1e-9
NUDGE_Z: Final = 1.7e-9


@helper
def _crossings(state: State, triangles: Span, point: Vec3) -> int:
    """Return, of the triangles over a point in their own frame, how many more face up than down."""
    count = 0
    for index in range(triangles.first, triangles.last):
        triangle = state.triangles[index]
        a = state.vertices[triangle.a] - point
        b = state.vertices[triangle.b] - point
        c = state.vertices[triangle.c] - point
        u, v, w = cross(b, c).y, cross(c, a).y, cross(a, b).y
        facing = int(min(u, v, w) > 0) - int(max(u, v, w) < 0)
        count += facing * (facing * (u * a.y + v * b.y + w * c.y) > 0)
    return count


@inline
def is_in_hollow(state: State, hollow: HollowRow, point: Vec3) -> bool:
    """Return whether a world point is in a hollow."""
    body = state.bodies[hollow.body]
    offset = point - body.center
    if dot(offset, offset) >= body.reach**2 or body.motion_type == ABSENT:
        return False
    place = rotate(conjugate(body.orientation), offset) + body.offset + vec3(NUDGE_X, 0.0, NUDGE_Z) * body.reach
    return _crossings(state, hollow.lid, place) > _crossings(state, hollow.lining, place)


@helper
def air_pocket_at(state: State, point: Vec3, own: int) -> int:
    """Return the row of a hollow that traps air and holds a point, or NONE. Those of the body `own` do not count."""
    for index in range(state.hollow_rows.count):
        hollow = state.hollow_rows[index]
        if hollow.traps_air and hollow.body != own and is_in_hollow(state, hollow, point):
            return index
    return NONE


@helper
def exposure_at(state: State, point: Vec3, own: int) -> float:
    """Return 1 in the open, 0 in trapped air, or the flooded share of a hollow that holds the point.

    Those of the body `own` do not count.
    """
    exposure = 1.0
    for index in range(state.hollow_rows.count):
        hollow = state.hollow_rows[index]
        share = hollow.flooded
        if hollow.traps_air:
            share = 1.0 if point.y < state.bodies[hollow.body].center.y + hollow.inner_level else 0.0
        if hollow.body != own and share < exposure and is_in_hollow(state, hollow, point):
            exposure = share
    return exposure

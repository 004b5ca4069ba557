"""AABB trees over the winds and the force fields, so that a body looks only at those that are near it."""

from physics.algebra import axes_of
from physics.collision.aabb_tree import build_tree
from physics.jit.kernels import kernel
from physics.jit.store import resize
from physics.jit.values import vec3
from physics.state import State


@kernel
def build_field_trees(state: State, first: int, last: int) -> None:
    """Build both trees, after an edit of any field."""
    leaves = state.leaves
    for of_winds in (True, False):
        tree = state.wind_tree if of_winds else state.force_field_tree
        resize(leaves, state.winds.count if of_winds else state.force_fields.count)
        resize(tree, max(2 * leaves.count - 1, 0))
        for index in range(leaves.count):
            if of_winds:
                body, size = state.bodies[state.winds[index].body], state.winds[index].size
                axes = axes_of(body.orientation)
                half = (abs(axes.x) * size.x + abs(axes.y) * size.y + abs(axes.z) * size.z) / 2
            else:
                body = state.bodies[state.force_fields[index].body]
                half = vec3(1.0, 1.0, 1.0) * state.force_fields[index].radius
            half *= 1 + 1e-6  # A particle that lies just on a side is inside.
            leaves[index].low, leaves[index].high, leaves[index].item = body.center - half, body.center + half, index
        if leaves.count > 0:
            build_tree(tree, 0, leaves)
    state.stale_field_trees.last = 0

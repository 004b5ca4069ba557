"""Finds crowds: colliders that were made inside very many others.

A thousand bodies in one place have half a million pairs, and a few for each body are enough to move them apart. So the
broad phase keeps only a sample of the pairs within a crowd, and draws it anew in each step until the crowd has thinned.
Nearness alone makes no crowd, since a heap of rods or a stack of cards needs every one of its pairs.
"""

from typing import Final

from physics.algebra import axes_of, compose, rotate, to_local
from physics.collision.aabb_tree import next_in_aabb
from physics.collision.broad_phase import CROWD_PAIRS, should_collide
from physics.jit.kernels import helper, inline, kernel
from physics.jit.values import Vec3, largest, length
from physics.state import DYNAMIC, FAR, Collider, State

LEAST_CROWD: Final = 2 * CROWD_PAIRS  # Overlapping AABBs.
# How many others must have their middles inside a collider for it to join a crowd, and for it to stay in one.
JOINING: Final = 12
STAYING: Final = 2
ALIKE: Final = 0.4  # Of its size. A smaller one could lie in a corner of its box, and not be inside it.


@helper
def _middle_of(state: State, collider: Collider) -> Vec3:
    body = state.bodies[collider.body]
    return body.center + rotate(body.orientation, collider.offset + rotate(collider.orientation, collider.middle))


@inline
def _size_of(collider: Collider) -> float:
    return length(collider.half) + collider.radius


@helper
def _crowd_of(state: State, mine: Collider) -> int:
    """Return how many colliders one overlaps, if it is in a crowd; or else 0."""
    tree, overlapping, lacking = state.tree, 0, STAYING if mine.crowd > 0 else JOINING
    node = next_in_aabb(tree, 0, tree.count, mine.low, mine.high)
    while node < tree.count:
        overlapping, node = overlapping + 1, next_in_aabb(tree, node + 1, tree.count, mine.low, mine.high)
    if overlapping < LEAST_CROWD:
        return 0
    middle, axes = _middle_of(state, mine), axes_of(compose(state.bodies[mine.body].orientation, mine.orientation))
    node = next_in_aabb(tree, 0, tree.count, mine.low, mine.high)
    while node < tree.count and lacking > 0:
        other = state.colliders[tree[node].item]
        if (
            state.bodies[other.body].motion_type == DYNAMIC
            and _size_of(other) > ALIKE * _size_of(mine)
            and largest(abs(to_local(axes, _middle_of(state, other) - middle)) - mine.half) < mine.radius
            and should_collide(state, mine.body, other.body)
        ):
            lacking -= 1
        node = next_in_aabb(tree, node + 1, tree.count, mine.low, mine.high)
    return overlapping if lacking == 0 else 0


@kernel
def find_crowds(state: State, first: int, last: int) -> None:
    """Set the `crowd` of each collider whose pairs are all to be found anew."""
    for place in range(first, last):
        collider = state.colliders[state.moved[place]]
        if collider.paired_low.x == FAR:
            collider.crowd = _crowd_of(state, collider) if state.bodies[collider.body].motion_type == DYNAMIC else 0
            if collider.crowd > 0:  # Threads share this flag, so it is only ever set.
                state.any_crowded = True

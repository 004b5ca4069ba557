"""The broad phase. A contact exists for exactly those pairs of colliders that may meet and whose boxes overlap.

Boxes have room to move in, and only a collider that leaves its box looks for pairs again (as in Box2D). A pair is new
if the boxes overlap now and did not before, so no set of pairs is needed.
"""

import math
from typing import Final

from physics.algebra import axes_of, compose, outward, rotate
from physics.collision.tree import build, enclose, next_in_box, overlap
from physics.dynamics.roster import activate, call_island, drop_contact, load_on
from physics.jit.gathering import LOOK_AHEAD, prefetch
from physics.jit.kernels import helper, kernel
from physics.jit.rows import clear
from physics.jit.store import append, make_room, resize
from physics.jit.values import Vec3, if_positive, larger, largest, length, smaller, vec3
from physics.joints.links import are_kept_apart
from physics.state import (
    ABSENT,
    FAR,
    FIXED,
    FOLLOWER,
    FREE,
    HEAD,
    MOST_SIGHTED,
    MOVABLE,
    NONE,
    PLANE,
    PLATFORM,
    SENSOR,
    SOUP,
    SOUP_MANIFOLDS,
    Body,
    Collider,
    Contact,
    State,
)

ROOM: Final = 2.5  # In margins: how far a collider may move before its pairs are found again.
# In weights of the body that bore it. When such a load goes, the forces that its island would start from are forgotten:
# they would throw the light bodies into the air.
GREAT_LOAD: Final = 50.0
ENDLESS: Final = 1e12
LEAST_SORTED: Final = 1000  # Fewer contacts fit in the cache in any order.


@helper
def _bounds(body: Body, collider: Collider) -> tuple[Vec3, Vec3]:
    """A box around all that the collider may reach in the coming step."""
    axes = axes_of(compose(body.orientation, collider.orientation))
    middle = body.center + rotate(body.orientation, collider.offset) + outward(axes, collider.middle)
    half = abs(axes.x) * collider.half.x + abs(axes.y) * collider.half.y + abs(axes.z) * collider.half.z
    half += collider.radius + collider.margin + body.leeway + min(length(body.turn), 2.0) * collider.lever
    low, high = middle - half + smaller(body.travel, 0.0), middle + half + larger(body.travel, 0.0)
    if collider.kind == PLANE:
        # Only a fixed plane that faces straight along an axis has a bounded side.
        facing = axes.y if body.mode == FIXED else vec3(0.0, 0.0, 0.0)
        return if_positive(-facing - (1 - 1e-16), low, -ENDLESS), if_positive(facing - (1 - 1e-16), high, ENDLESS)
    return low, high


@helper
def _set_box(state: State, index: int, low: Vec3, high: Vec3) -> None:
    collider = state.colliders[index]
    if not collider.moved:
        append(state.moved, index)
    collider.moved, collider.low, collider.high = True, low, high
    state.end_odometers[collider.body], state.bodies[collider.body].boxed_until = FAR, 0.0


@helper
def _void_contacts(state: State) -> None:
    make_room(state.free_contacts, state.contacts.count)
    bodies, any_relieved = state.bodies, False
    for index in range(state.contacts.count):
        contact = state.contacts[index]
        if contact.role != FREE and (bodies[contact.body_a].changed or bodies[contact.body_b].changed):
            for slot in (contact.body_a, contact.body_b):
                body = bodies[slot]
                if contact.count > 0 or contact.role == SENSOR:
                    call_island(state, slot)
                if body.mode == MOVABLE and load_on(contact) > GREAT_LOAD * body.mass * length(state.rules.gravity):
                    bodies[body.island].relieved = any_relieved = True
            drop_contact(state, index)
    for index in range(state.contacts.count if any_relieved else 0):
        contact = state.contacts[index]
        if contact.role != FREE and bodies[bodies[contact.body_a].island].relieved:
            contact.count, contact.reusable = 0, False


@kernel
def absorb_edits(state: State) -> None:
    """Drop the contacts of edited bodies, wake what leant on them, and have their pairs found anew."""
    if not state.edited:
        return
    resize(state.end_odometers, state.bodies.count)
    _void_contacts(state)
    for slot in range(state.bodies.count):
        body = state.bodies[slot]
        if body.changed and body.mode != ABSENT:
            body.least_radius = FAR
            for index in range(body.colliders.first, body.colliders.last):
                collider = state.colliders[index]
                collider.paired_low, collider.paired_high = vec3(FAR, FAR, FAR), vec3(-FAR, -FAR, -FAR)
                low, high = _bounds(body, collider)
                _set_box(state, index, low, high)
                body.least_radius = min(body.least_radius, collider.inner_radius)
        if body.changed or body.mode < PLATFORM:
            state.end_odometers[slot] = body.odometer
        body.changed = body.relieved = False
    state.edited, state.roster_stale, state.tree_stale = False, True, True


@helper
def _slack(body: Body, collider: Collider) -> float:
    """The least room that is left in its box; negative if it needs a new one."""
    low, high = _bounds(body, collider)
    below, above = low - collider.low, collider.high - high
    excess, least = largest(larger(below, above)) - 4 * ROOM * collider.margin, -largest(-smaller(below, above))
    # A box that grew for a fast body must shrink again once it is slow, so it is looked at in each step.
    return least if excess <= 0 else min(least, 2 * (body.leeway + length(body.travel)) - excess, 0.0)


@helper
def has_outgrown_a_box(state: State, body: Body) -> bool:
    slack = FAR
    for index in range(body.colliders.first, body.colliders.last):
        slack = min(slack, _slack(body, state.colliders[index]))
    # The corner of a box can swing √3 times as far as any point of the shape in it.
    body.boxed_until = body.odometer + slack / 2
    return slack < 0


@kernel
def update_boxes(state: State) -> None:
    for place in range(state.awake.count):
        if not state.flagged[place]:
            continue
        body = state.bodies[state.awake[place]]
        for index in range(body.colliders.first, body.colliders.last):
            collider = state.colliders[index]
            if _slack(body, collider) < 0:
                (low, high), room = _bounds(body, collider), ROOM * collider.margin
                _set_box(state, index, low - room + smaller(body.travel, 0.0), high + room + larger(body.travel, 0.0))


@kernel
def update_tree(state: State) -> None:
    """Refit the tree around what moved. That wears it out, so it is rebuilt once each leaf has moved about twice."""
    tree, leaves = state.tree, state.leaves
    resize(state.sightings, state.moved.count)
    if not state.tree_stale and state.moves_since_build + state.moved.count <= tree.count:
        state.moves_since_build += state.moved.count
        for place in range(state.moved.count):
            collider = state.colliders[state.moved[place]]
            node = tree[collider.leaf]
            node.low, node.high = collider.low, collider.high
            while node.parent != NONE:
                enclose(tree, node.parent)
                node = tree[node.parent]
        return
    resize(leaves, state.colliders.count)
    count = 0
    for index in range(state.colliders.count):
        collider = state.colliders[index]
        if collider.body != NONE and state.bodies[collider.body].mode != ABSENT:
            leaves[count].low, leaves[count].high, leaves[count].item = collider.low, collider.high, index
            count += 1
    leaves.count = count
    resize(tree, max(2 * count - 1, 0))
    if count > 0:
        build(tree, 0, leaves)
    for index in range(tree.count):
        if tree[index].leaves == 1:
            state.colliders[tree[index].item].leaf = index
    state.tree_stale, state.moves_since_build = False, 0


@helper
def combine(rule: int, a: float, b: float) -> float:
    """In the order of `CombineRule`."""
    return (math.sqrt(a * b), (a + b) / 2, min(a, b), max(a, b), a * b, a + b)[rule]


@helper
def _describe(state: State, contact: Contact, first: int, second: int) -> None:
    a, b, rules = state.colliders[first], state.colliders[second], state.rules
    # The smaller movable one is `a`: arms from its centre stay right while it slides over the other.
    mode_a, mode_b = state.bodies[a.body].mode, state.bodies[b.body].mode
    if mode_a < mode_b or (mode_a == mode_b and b.inner_radius < a.inner_radius):
        a, b, first, second = b, a, second, first
    clear(contact)
    contact.role = HEAD if state.bodies[b.body].gate == NONE else SENSOR
    contact.a, contact.b, contact.body_a, contact.body_b, contact.follower = first, second, a.body, b.body, NONE
    contact.b_moves = state.bodies[b.body].mode == MOVABLE
    contact.friction = combine(rules.friction_combine, a.friction, b.friction)
    contact.restitution = min(combine(rules.restitution_combine, a.restitution, b.restitution), 1.0)
    contact.rolling = max(a.rolling, b.rolling)
    contact.slop, contact.sag = min(a.slop, b.slop), min(a.sag, b.sag)
    # Real surfaces give a little, so even a ball rubs on a patch, and a spin on the spot dies down.
    contact.least_patch = 0.01 * a.inner_radius


@helper
def may_meet(state: State, first: int, second: int) -> bool:
    a, b = state.bodies[first], state.bodies[second]
    if a.gate != NONE or b.gate != NONE:
        return max(a.mode, b.mode) >= PLATFORM
    if first == second or max(a.mode, b.mode) != MOVABLE:
        return False
    if (
        a.layers & b.meets == 0
        or b.layers & a.meets == 0
        or (a.figure == b.figure and a.ignored_bones & b.bone_bit != 0)
    ):
        return False
    # The movable one has the fewer joints to look through.
    return not (are_kept_apart(state, first, second) if a.mode == MOVABLE else are_kept_apart(state, second, first))


@helper
def _add_pair(state: State, first: int, second: int) -> None:
    previous = NONE
    for _ in range(SOUP_MANIFOLDS if SOUP in (state.colliders[first].kind, state.colliders[second].kind) else 1):
        if state.free_contacts.count > 0:
            index = state.free_contacts[state.free_contacts.count - 1]
            state.free_contacts.count -= 1
        else:
            index = state.contacts.count
            state.contacts.count += 1
        _describe(state, state.contacts[index], first, second)
        activate(state, index)
        state.contacts[index].head = index if previous == NONE else state.contacts[previous].head
        if previous != NONE:
            state.contacts[previous].follower, state.contacts[index].role = index, FOLLOWER
        previous = index
    if state.bodies[state.contacts[previous].body_b].mode == FIXED:
        call_island(state, state.contacts[previous].body_a)


@helper
def _next_new(state: State, index: int, node: int) -> int:
    """The first leaf from `node` on with which a collider makes a new pair, or the end of the tree."""
    tree, mine = state.tree, state.colliders[index]
    node = next_in_box(tree, node, tree.count, mine.low, mine.high)
    while node < tree.count:
        other = state.colliders[tree[node].item]
        if (
            other.body != mine.body
            and (not other.moved or tree[node].item > index)
            and not overlap(mine.paired_low, mine.paired_high, other.paired_low, other.paired_high)
            and may_meet(state, mine.body, other.body)
        ):
            break
        node = next_in_box(tree, node + 1, tree.count, mine.low, mine.high)
    return node


@kernel
def seek_pairs(state: State, first: int, last: int) -> None:
    for place in range(first, last):
        sighting, node = state.sightings[place], NONE
        sighting.count = 0
        while sighting.count < MOST_SIGHTED:
            node = _next_new(state, state.moved[place], node + 1)
            if node == state.tree.count:
                break
            sighting.leaves[sighting.count] = node
            sighting.count += 1


@kernel
def find_pairs(state: State) -> None:
    tree, found = state.tree, state.found
    while state.paired < state.moved.count:
        index, sighting, found.count = state.moved[state.paired], state.sightings[state.paired], 0
        for place in range(sighting.count):
            append(found, tree[sighting.leaves[place]].item)
        if sighting.count == MOST_SIGHTED:
            node = _next_new(state, index, sighting.leaves[MOST_SIGHTED - 1] + 1)
            while node < tree.count:
                append(found, tree[node].item)
                node = _next_new(state, index, node + 1)
        make_room(state.contacts, state.contacts.count + SOUP_MANIFOLDS * found.count)
        make_room(state.active, state.active.count + SOUP_MANIFOLDS * found.count)
        for place in range(found.count):
            _add_pair(state, index, found[place])
        state.paired, state.unsorted = state.paired + 1, state.unsorted + found.count
    for place in range(state.moved.count):
        collider = state.colliders[state.moved[place]]
        collider.moved, collider.paired_low, collider.paired_high = False, collider.low, collider.high
    state.moved.count, state.paired = 0, 0


@kernel
def sort_pairs(state: State) -> None:
    """Keep `active` near the order of the tree's leaves. Each body then stays in the cache for all of its contacts."""
    active, before, starts, leaves = state.active, state.unsorted_pairs, state.bins, state.found
    resize(state.briefs, active.count)
    if state.unsorted < max(LEAST_SORTED, active.count // 8):
        return
    resize(starts, state.tree.count + 1)
    resize(before, active.count)
    resize(leaves, active.count)
    for leaf in range(starts.count):
        starts[leaf] = 0
    for place in range(active.count):
        prefetch(state.contacts[active[min(place + 2 * LOOK_AHEAD, active.count - 1)].contact], 0)
        before[place], leaves[place] = active[place], state.colliders[state.contacts[active[place].contact].a].leaf
        starts[leaves[place] + 1] += 1
    for leaf in range(1, starts.count):
        starts[leaf] += starts[leaf - 1]
    for place in range(active.count):
        active[starts[leaves[place]]] = before[place]
        starts[leaves[place]] += 1
    state.unsorted = 0

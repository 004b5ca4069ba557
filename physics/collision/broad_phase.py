"""The broad phase. A contact exists for exactly those pairs of colliders that may collide and whose AABBs overlap.

AABBs are fat, and only a collider that leaves its own looks for pairs again (as in Box2D). A pair is new if the AABBs
overlap now and did not before, so no set of pairs is needed. The one exception is a crowd of bodies that were made
inside each other, of whose pairs each step takes a new sample.
"""

import math
from typing import Final

from physics.algebra import Axes, axes_of, compose, rotate, to_world, zero
from physics.collision.aabb_tree import aabbs_overlap, build_tree, next_in_aabb, refit_node
from physics.collision.hulls import hull_bounds, hull_radius
from physics.dynamics.awake_set import activate_contact, destroy_contact, normal_force_of, wake_island
from physics.jit.gather_scatter import LOOK_AHEAD, prefetch
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import clear
from physics.jit.store import append, make_room, resize
from physics.jit.values import Vec3, cross, if_positive, larger, largest, length, smaller, vec3
from physics.joints.graph import joint_disables_collision
from physics.state import (
    ABSENT,
    DYNAMIC,
    FAR,
    FOLLOWER,
    FREE,
    HEAD,
    HULL,
    KINEMATIC,
    MESH,
    MESH_MANIFOLDS,
    MOST_CANDIDATES,
    NONE,
    PLANE,
    SENSOR,
    STATIC,
    Body,
    Collider,
    Contact,
    State,
)

FAT_MARGIN: Final = 2.5  # In margins: how far a collider may move before its pairs are found again.
# In weights of the body that bore it. When such a load goes, its island's warm start is forgotten:
# those forces would throw the light bodies into the air.
GREAT_LOAD: Final = 50.0
DEFLECTION: Final = 0.3  # Of its travel.
ENDLESS: Final = 1e12
CROWD_PAIRS: Final = 24  # About as many as a collider in a crowd has with the rest of it.
THIN_EXTENT: Final = 8e-4  # m: half the thickness of a sheet.
LEAST_SORTED: Final = 1000  # Fewer contacts fit in the cache in any order.


@inline
def deflection_margin(body: Body) -> float:
    """Return how far a curved track may lead a body off its straight path, if it passes its own size in a step."""
    travel = length(body.travel)
    return min(DEFLECTION * travel, 4 * body.reach) if travel > body.min_extent and body.motion_type == DYNAMIC else 0.0


@helper
def _swept_aabb(state: State, body: Body, collider: Collider) -> tuple[Vec3, Vec3]:
    """Return an AABB around all that the collider may reach in the coming step."""
    axes = axes_of(compose(body.orientation, collider.orientation))
    if collider.kind == HULL:
        scaled = Axes(axes.x * collider.size.x, axes.y * collider.size.y, axes.z * collider.size.z)
        middle, half = hull_bounds(state, state.polytopes[collider.geometry], scaled)
    else:
        middle = to_world(axes, collider.middle)
        half = abs(axes.x) * collider.half.x + abs(axes.y) * collider.half.y + abs(axes.z) * collider.half.z
    middle += body.center + rotate(body.orientation, collider.offset)
    half += collider.radius + collider.margin + body.joint_margin
    angle, swing = length(body.turn), zero()
    if body.in_pile and angle < 1:
        swing = cross(body.turn, rotate(body.orientation, collider.outer_center))
        half += angle * (collider.outer_radius - collider.radius + angle / 2 * collider.lever)
    else:
        half += min(angle, 2.0) * collider.lever + deflection_margin(body)
    low = middle - half + smaller(body.travel, 0.0) + smaller(swing, 0.0)
    high = middle + half + larger(body.travel, 0.0) + larger(swing, 0.0)
    if collider.kind == PLANE:
        # Only a static plane that faces straight along an axis has a bounded side.
        facing = axes.y if body.motion_type == STATIC else vec3(0.0, 0.0, 0.0)
        return if_positive(-facing - (1 - 1e-16), low, -ENDLESS), if_positive(facing - (1 - 1e-16), high, ENDLESS)
    return low, high


@helper
def _fit_outer_sphere(state: State, collider: Collider) -> None:
    collider.outer_center = collider.offset + rotate(collider.orientation, collider.middle)
    collider.outer_radius = FAR if collider.kind == PLANE else length(collider.half) + collider.radius
    if collider.kind == HULL:
        collider.outer_radius = hull_radius(state, state.polytopes[collider.geometry], collider.size, collider.middle)


@helper
def _set_aabb(state: State, index: int, low: Vec3, high: Vec3) -> None:
    collider = state.colliders[index]
    if not collider.moved:
        append(state.moved, index)
    collider.moved, collider.low, collider.high = True, low, high
    collider.valid_until = state.bodies[collider.body].aabbs_valid_until = 0.0


@helper
def _destroy_edited_contacts(state: State) -> None:
    make_room(state.free_contacts, state.contacts.count)
    bodies, any_load_removed = state.bodies, False
    for index in range(state.contacts.count):
        contact = state.contacts[index]
        if contact.role != FREE and (bodies[contact.body_a].changed or bodies[contact.body_b].changed):
            for slot in (contact.body_a, contact.body_b):
                body = bodies[slot]
                if contact.count > 0 or contact.role == SENSOR:
                    wake_island(state, slot)
                if body.motion_type == DYNAMIC and normal_force_of(contact) > GREAT_LOAD * body.mass * length(
                    state.settings.gravity
                ):
                    bodies[body.island].load_removed = any_load_removed = True
            destroy_contact(state, index)
    for index in range(state.contacts.count if any_load_removed else 0):
        contact = state.contacts[index]
        if contact.role != FREE and bodies[bodies[contact.body_a].island].load_removed:
            contact.count, contact.reusable = 0, False


@kernel
def reset_edited_contacts(state: State) -> None:
    """Destroy the contacts of edited bodies, wake what leant on them, and have their pairs found anew."""
    for index in range(state.colliders.count if state.any_crowded else 0):
        collider = state.colliders[index]
        if collider.crowd > 0 and collider.body != NONE:
            state.bodies[collider.body].changed = state.edited = True
    state.any_crowded = False
    if not state.edited:
        return
    resize(state.end_motion_bounds, state.bodies.count)
    _destroy_edited_contacts(state)
    for slot in range(state.bodies.count):
        body = state.bodies[slot]
        if body.changed and body.motion_type != ABSENT:
            body.min_extent, body.edited_at = FAR, state.time
            for index in range(body.colliders.first, body.colliders.last):
                collider = state.colliders[index]
                collider.paired_low, collider.paired_high = vec3(FAR, FAR, FAR), vec3(-FAR, -FAR, -FAR)
                _fit_outer_sphere(state, collider)
                low, high = _swept_aabb(state, body, collider)
                _set_aabb(state, index, low, high)
                body.min_extent = min(body.min_extent, collider.inner_radius)
        if body.changed or body.motion_type < KINEMATIC:
            state.end_motion_bounds[slot] = body.motion_bound
        body.changed = body.load_removed = False
    state.edited, state.awake_set_stale, state.tree_stale = False, True, True


@helper
def _aabb_slack(state: State, body: Body, collider: Collider) -> float:
    """Return the least room that is left in a collider's fat AABB; negative if it needs a new one."""
    low, high = _swept_aabb(state, body, collider)
    below, above = low - collider.low, collider.high - high
    excess, least = largest(larger(below, above)) - 4 * FAT_MARGIN * collider.margin, -largest(-smaller(below, above))
    # An AABB that grew for a fast body must shrink again once it is slow, so it is looked at in each step.
    return (
        least
        if excess <= 0
        else min(least, 2 * (body.joint_margin + (1 + DEFLECTION) * length(body.travel)) - excess, 0.0)
    )


@helper
def has_outgrown_aabb(state: State, body: Body, end_bound: float) -> bool:
    """Return whether any collider of a body needs a new AABB, and note up to what motion bound each will not."""
    body.aabbs_valid_until = FAR
    for index in range(body.colliders.first, body.colliders.last):
        collider = state.colliders[index]
        if end_bound >= collider.valid_until:
            # The corner of an AABB can swing √3 times as far as any point of the shape in it.
            slack = _aabb_slack(state, body, collider)
            collider.valid_until = body.motion_bound + slack / 2 if slack >= 0 else -1.0
        body.aabbs_valid_until = min(body.aabbs_valid_until, collider.valid_until)
    return body.aabbs_valid_until < 0


@kernel
def update_aabbs(state: State) -> None:
    """Give a new fat AABB to each collider of a flagged body that needs one, and list it in `moved`."""
    resize(state.has_moved, state.colliders.count)
    for index in range(state.colliders.count):
        state.has_moved[index] = False
    for place in range(state.moved.count):  # Those that were edited, or all so far if this stage is run again.
        state.has_moved[state.moved[place]] = True
    for place in range(state.awake.count):
        if not state.flagged[place]:
            continue
        body = state.bodies[state.awake[place]]
        for index in range(body.colliders.first, body.colliders.last):
            collider = state.colliders[index]
            if collider.valid_until < 0:
                (low, high), room = _swept_aabb(state, body, collider), FAT_MARGIN * collider.margin
                _set_aabb(state, index, low - room + smaller(body.travel, 0.0), high + room + larger(body.travel, 0.0))
                state.has_moved[index] = True


@kernel
def update_tree(state: State) -> None:
    """Refit the tree around what moved. That wears it out, so it is rebuilt once each leaf has moved about twice."""
    tree, leaves = state.tree, state.leaves
    resize(state.pair_candidates, state.moved.count)
    if not state.tree_stale and state.moves_since_build + state.moved.count <= tree.count:
        state.moves_since_build += state.moved.count
        for place in range(state.moved.count):
            collider = state.colliders[state.moved[place]]
            node = tree[collider.leaf]
            node.low, node.high = collider.low, collider.high
            while node.parent != NONE:
                refit_node(tree, node.parent)
                node = tree[node.parent]
        return
    resize(leaves, state.colliders.count)
    count = 0
    for index in range(state.colliders.count):
        collider = state.colliders[index]
        if collider.body != NONE and state.bodies[collider.body].motion_type != ABSENT:
            leaves[count].low, leaves[count].high, leaves[count].item = collider.low, collider.high, index
            count += 1
    leaves.count = count
    resize(tree, max(2 * count - 1, 0))
    if count > 0:
        build_tree(tree, 0, leaves)
    for index in range(tree.count):
        if tree[index].leaves == 1:
            state.colliders[tree[index].item].leaf = index
    state.tree_stale, state.moves_since_build = False, 0


@helper
def combine_materials(rule: int, a: float, b: float) -> float:
    """Return two frictions or restitutions mixed by a rule, which is an index into `CombineRule`."""
    return (math.sqrt(a * b), (a + b) / 2, min(a, b), max(a, b), a * b, a + b)[rule]


@helper
def _init_contact(state: State, contact: Contact, first: int, second: int) -> None:
    a, b, settings = state.colliders[first], state.colliders[second], state.settings
    # The smaller dynamic one is `a`: anchors from its centre stay right while it slides over the other.
    motion_type_a, motion_type_b = state.bodies[a.body].motion_type, state.bodies[b.body].motion_type
    if motion_type_a < motion_type_b or (motion_type_a == motion_type_b and b.inner_radius < a.inner_radius):
        a, b, first, second = b, a, second, first
    clear(contact)
    contact.role = HEAD if state.bodies[b.body].gate == NONE else SENSOR
    contact.a, contact.b, contact.body_a, contact.body_b, contact.follower = first, second, a.body, b.body, NONE
    contact.kinds = a.kind * (MESH + 1) + b.kind
    contact.b_is_dynamic = state.bodies[b.body].motion_type == DYNAMIC
    thickest = max(state.bodies[a.body].min_extent, state.bodies[b.body].min_extent)
    contact.is_thin = contact.b_is_dynamic and thickest < THIN_EXTENT
    contact.margin, contact.lever_a, contact.lever_b = min(a.margin, b.margin), a.lever, b.lever
    contact.friction = combine_materials(settings.friction_combine, a.friction, b.friction)
    contact.static_friction = combine_materials(settings.friction_combine, a.static_friction, b.static_friction)
    contact.hertz = FAR
    contact.restitution = min(combine_materials(settings.restitution_combine, a.restitution, b.restitution), 1.0)
    contact.rolling = max(a.rolling, b.rolling)
    contact.slop, contact.max_penetration = min(a.slop, b.slop), min(a.max_penetration, b.max_penetration)
    # Real surfaces give a little, so even a ball rubs on a patch, and a spin on the spot dies down.
    contact.min_patch_radius = 0.01 * a.inner_radius


@helper
def should_collide(state: State, first: int, second: int) -> bool:
    """Return whether two bodies pass the collision filter: motion types, layers, bones and joints."""
    a, b = state.bodies[first], state.bodies[second]
    if a.gate != NONE or b.gate != NONE:
        return max(a.motion_type, b.motion_type) >= KINEMATIC
    if first == second or max(a.motion_type, b.motion_type) != DYNAMIC:
        return False
    if (
        a.layers & b.collision_mask == 0
        or b.layers & a.collision_mask == 0
        or (a.owner == b.owner and a.ignored_bones & b.bone_bit != 0)
    ):
        return False
    # The dynamic one has the fewer joints to look through.
    return not (
        joint_disables_collision(state, first, second)
        if a.motion_type == DYNAMIC
        else joint_disables_collision(state, second, first)
    )


@helper
def _add_pair(state: State, first: int, second: int) -> None:
    previous = NONE
    for _ in range(MESH_MANIFOLDS if MESH in (state.colliders[first].kind, state.colliders[second].kind) else 1):
        if state.free_contacts.count > 0:
            index = state.free_contacts[state.free_contacts.count - 1]
            state.free_contacts.count -= 1
        else:
            index = state.contacts.count
            state.contacts.count += 1
        _init_contact(state, state.contacts[index], first, second)
        activate_contact(state, index)
        state.contacts[index].head = index if previous == NONE else state.contacts[previous].head
        if previous != NONE:
            state.contacts[previous].follower, state.contacts[index].role = index, FOLLOWER
        previous = index
    if state.bodies[state.contacts[previous].body_b].motion_type == STATIC:
        wake_island(state, state.contacts[previous].body_a)


@inline
def _is_sampled(state: State, first: int, second: int) -> bool:
    """Return whether a pair of colliders is to have a contact in this step. Outside a crowd, all are."""
    one, other = state.colliders[first].crowd, state.colliders[second].crowd
    if min(one, other) == 0:
        return True
    # A hash, whose products stay within 63 bits.
    mixed = (min(first, second) * 1_000_003 + max(first, second) * 7919 + state.steps * 104_729) & 0x7FFFFFFF
    for _ in range(2):
        mixed = ((mixed ^ mixed >> 15) * 0x45D9F3B) & 0x7FFFFFFF
    return mixed * max(one, other) < CROWD_PAIRS << 31


@helper
def _next_new_pair(state: State, index: int, node: int) -> int:
    """Return the first leaf from `node` on with which a collider makes a new pair, or the end of the tree."""
    tree, mine = state.tree, state.colliders[index]
    node, own = next_in_aabb(tree, node, tree.count, mine.low, mine.high), state.bodies[mine.body].colliders
    while node < tree.count:
        item = tree[node].item
        other, is_taken = state.colliders[item], state.has_moved[item] & (item < index)
        if (
            not (is_taken | ((item >= own.first) & (item < own.last)))
            and not aabbs_overlap(mine.paired_low, mine.paired_high, other.paired_low, other.paired_high)
            and _is_sampled(state, index, item)
            and should_collide(state, mine.body, other.body)
        ):
            break
        node = next_in_aabb(tree, node + 1, tree.count, mine.low, mine.high)
    return node


@kernel
def query_pairs(state: State, first: int, last: int) -> None:
    """Query the tree, in parallel, for the first few new pairs of each collider that moved."""
    for place in range(first, last):
        candidates, node = state.pair_candidates[place], NONE
        candidates.count = 0
        while candidates.count < MOST_CANDIDATES:
            node = _next_new_pair(state, state.moved[place], node + 1)
            if node == state.tree.count:
                break
            candidates.leaves[candidates.count] = node
            candidates.count += 1


@kernel
def create_contacts(state: State) -> None:
    """Create a contact for each new pair, and finish any query that had no room for all of its pairs."""
    tree, found = state.tree, state.found
    while state.paired < state.moved.count:
        index, candidates, found.count = state.moved[state.paired], state.pair_candidates[state.paired], 0
        for place in range(candidates.count):
            append(found, tree[candidates.leaves[place]].item)
        if candidates.count == MOST_CANDIDATES:
            node = _next_new_pair(state, index, candidates.leaves[MOST_CANDIDATES - 1] + 1)
            while node < tree.count:
                append(found, tree[node].item)
                node = _next_new_pair(state, index, node + 1)
        make_room(state.contacts, state.contacts.count + MESH_MANIFOLDS * found.count)
        make_room(state.active, state.active.count + MESH_MANIFOLDS * found.count)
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
    resize(state.pair_outcomes, active.count)
    resize(state.contact_summaries, active.count)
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

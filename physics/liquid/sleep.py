"""Freezes puddles that are at rest, and wakes those that something comes near. It also clears away drops that are gone.

A drop keeps its count of calm steps while it sleeps, so a puddle that is woken for nothing is asleep again in one step.
"""

import math
from typing import Final

from physics.algebra import conjugate, rotate, unit, zero
from physics.collision.aabb_tree import build_tree, next_in_aabb
from physics.dynamics.awake_set import wake_island
from physics.dynamics.free_flight import WORLD_EDGE
from physics.jit.kernels import helper, inline, kernel
from physics.jit.store import make_room, resize
from physics.jit.values import Vec3, dot, larger, largest, length, smaller, vec3
from physics.liquid.grid import REACH
from physics.liquid.obstacles import aabb_of, is_moving, is_solid, predicted_pose
from physics.liquid.puddles import MOST_CELLS, puddle_of
from physics.liquid.taps import is_running
from physics.state import FAR, NONE, PLANE, State

LEAF_CELLS: Final = 8  # The widest that a leaf of the sleepers' tree grows.
WAKING_CELLS: Final = 2.0  # How near something must come.
LOST_SPEED, LOST_CELLS = 10.0, 300  # A drop that falls faster, so far under everything, is gone.
DROPS_PER_BODY: Final = 10  # They cost about as much.


@inline
def _cell_of(state: State, drop: int) -> float:
    return state.liquid_grids[state.free_liquids[state.drops[drop].liquid].grid].cell


@helper
def _index_sleepers(state: State) -> None:
    """Build the tree of the sleeping puddles. Both of its tables must have room for a leaf per drop."""
    leaves, count = state.leaves, 0
    for number in range(state.sleeping_puddles.count):
        span = state.sleeping_puddles[number].drops
        for index in range(span.first, span.last):
            place, cell, leaf = state.drops[index].position, _cell_of(state, index), leaves[max(count - 1, 0)]
            low, high = place - WAKING_CELLS * cell, place + WAKING_CELLS * cell
            if (
                index > span.first
                and largest(larger(leaf.high, high) - smaller(leaf.low, low)) < (LEAF_CELLS + 2 * WAKING_CELLS) * cell
            ):
                leaf.low, leaf.high = smaller(leaf.low, low), larger(leaf.high, high)
            else:
                leaf, count = leaves[count], count + 1
                leaf.low, leaf.high, leaf.item = low, high, number
    leaves.count, state.puddle_tree.count = count, max(2 * count - 1, 0)
    if leaves.count > 0:
        build_tree(state.puddle_tree, 0, leaves)


@helper
def _make_room_to_move(state: State) -> None:
    resize(state.spare_drops, state.drops.count)
    resize(state.leaves, state.drops.count)
    make_room(state.puddle_tree, 2 * state.drops.count)


@helper
def _disturb(state: State, low: Vec3, high: Vec3) -> bool:
    """Mark the sleeping puddles in an AABB to be woken. Return whether there are any."""
    tree, found = state.puddle_tree, False
    leaf = next_in_aabb(tree, 0, tree.count, low, high)
    while leaf < tree.count:
        state.sleeping_puddles[tree[leaf].item].wakes = found = True
        leaf = next_in_aabb(tree, leaf + 1, tree.count, low, high)
    return found


@helper
def _find_disturbed(state: State) -> bool:
    found, dt = False, state.settings.timestep
    for place in range(state.awake.count):
        body = state.bodies[state.awake[place]]
        center, orientation = predicted_pose(body, 1.0)
        for index in range(body.colliders.first, body.colliders.last):
            low, high = aabb_of(state.colliders[index], body.center, body.orientation)
            end_low, end_high = aabb_of(state.colliders[index], center, orientation)
            if _disturb(state, smaller(low, end_low), larger(high, end_high)):
                rate = length(body.velocity) / (MOST_CELLS * _cell_of(state, 0))
                found, state.liquid_rate = True, max(state.liquid_rate, rate)
    for index in range(state.softs.count):
        soft = state.softs[index]
        if is_moving(state.bodies[soft.body]):
            found |= _disturb(state, soft.low - soft.fastest * dt, soft.high + soft.fastest * dt)
    for index in range(state.sleeping_drops, state.drops.count):
        start = state.drops[index].position
        end = start + state.drops[index].velocity * dt
        found |= _disturb(state, smaller(start, end), larger(start, end))
    return found


@helper
def _wake(state: State) -> None:
    """Move the drops of the marked puddles behind those that sleep on."""
    kept = asleep = woken = 0
    for number in range(state.sleeping_puddles.count):
        puddle = state.sleeping_puddles[number]
        first, last = puddle.drops.first, puddle.drops.last
        if puddle.wakes or state.wakes_puddles:
            for index in range(first, last):
                state.spare_drops[woken], woken = state.drops[index], woken + 1
            continue
        for index in range(first, last if asleep < first else first):
            state.drops[asleep + index - first] = state.drops[index]
        puddle = state.sleeping_puddles[kept]
        puddle.drops.first, puddle.drops.last, puddle.wakes = asleep, asleep + last - first, False
        kept, asleep = kept + 1, asleep + last - first
    for index in range(woken):
        state.drops[asleep + index] = state.spare_drops[index]
    state.sleeping_puddles.count, state.sleeping_drops = kept, asleep
    _index_sleepers(state)


@helper
def _follow_drops(state: State) -> None:
    """Move each grid's origin, by whole blocks, to its highest drop if that is far off. The lattice stays as it is."""
    for number in range(state.liquid_grids.count):
        state.liquid_grids[number].top = zero() + FAR
    for index in range(state.sleeping_drops, state.drops.count):
        drop = state.drops[index]
        grid = state.liquid_grids[state.free_liquids[drop.liquid].grid]
        if grid.top.x == FAR or dot(drop.position - grid.top, state.settings.gravity) < 0:
            grid.top = drop.position
    for number in range(state.liquid_grids.count):
        grid = state.liquid_grids[number]
        blocks = (grid.top - grid.origin) / (4 * grid.cell)
        if grid.top.x != FAR and largest(abs(blocks)) > REACH / 16:
            whole = vec3(float(math.floor(blocks.x)), float(math.floor(blocks.y)), float(math.floor(blocks.z)))
            grid.origin += whole * (4 * grid.cell)


@kernel
def wake_puddles(state: State, first: int, last: int) -> None:
    """Wake the puddles that an edit, a body or a drop may disturb, and note whether any liquid is awake or flows."""
    if state.sleeping_drops > 0 and (state.wakes_puddles or _find_disturbed(state)):
        _make_room_to_move(state)
        _wake(state)
    for place in range(state.awake.count):
        if state.awake[place] < state.debts.count:
            state.debts[state.awake[place]].force = state.debts[state.awake[place]].push = zero()
    has_work, state.wakes_puddles = state.sleeping_drops < state.drops.count, False
    for index in range(state.taps.count):
        has_work |= is_running(state, state.taps[index])
    for index in range(first, last):
        state.free_liquids[index].is_pristine = False
    state.liquid_work.last, state.awake_drops.first = int(has_work), state.sleeping_drops
    state.awake_drops.last = state.drops.count
    _follow_drops(state)


@helper
def _choose_sleepers(state: State) -> int:
    """Give each puddle that falls asleep its place among the sleepers. Return where the awake drops will start."""
    place = state.sleeping_drops
    for number in range(state.puddles.count):
        puddle = state.puddles[number]
        is_calm = state.settings.freezing and puddle.calm >= state.settings.freeze_frames
        puddle.next_drop = NONE
        if is_calm and puddle.count > 0 and (puddle.body == NONE or state.bodies[puddle.body].frozen):
            state.sleeping_puddles.count += 1
            sleeper = state.sleeping_puddles[state.sleeping_puddles.count - 1]
            sleeper.drops.first, sleeper.drops.last, sleeper.wakes = place, place + puddle.count, False
            puddle.next_drop, place = place, place + puddle.count
    return place


@helper
def _wake_bodies(state: State) -> None:
    for index in range(state.wet_bodies.count):
        coupled = state.wet_bodies[index]
        is_lapped = coupled.puddle != NONE and state.puddles[coupled.puddle].calm < state.settings.freeze_frames
        if not coupled.is_free and (is_lapped or coupled.is_struck):
            wake_island(state, coupled.body)


@helper
def _sum_liquids(state: State) -> None:
    """Count each liquid's drops, and put its centre of mass and its velocity in its body's row."""
    for number in range(state.free_liquids.count):
        liquid, center, velocity, fastest, count = state.free_liquids[number], zero(), zero(), 0.0, 0
        for index in range(state.drops.count):
            drop = state.drops[index]
            if drop.liquid == number:
                center, velocity, count = center + drop.position, velocity + drop.velocity, count + 1
                fastest = max(fastest, dot(drop.velocity, drop.velocity))
        body, liquid.count, liquid.speed = state.bodies[liquid.body], count, math.sqrt(fastest)
        body.center, body.velocity = center / count if count > 0 else liquid.origin, velocity / max(count, 1)
        body.offset = rotate(conjugate(body.orientation), body.center - liquid.origin)


@helper
def _deepest(state: State, down: Vec3) -> float:
    """Return how far the lowest thing reaches that could catch a drop, or give one. With a plane, it has no end."""
    deepest = -FAR
    for index in range(state.colliders.count):
        collider = state.colliders[index]
        if is_solid(state, collider):
            body = state.bodies[collider.body]
            deepest = FAR if collider.kind == PLANE else max(deepest, dot(body.center, down) + body.reach)
    for index in range(state.liquids.count):
        deepest = max(
            deepest, dot(state.bodies[state.liquids[index].body].center, down) + length(state.liquids[index].size)
        )
    for index in range(state.softs.count):
        soft = state.softs[index]
        deepest = max(deepest, dot(soft.low, down) + length(soft.high - soft.low))
    for index in range(state.taps.count):
        deepest = max(deepest, dot(state.taps[index].point, down) if state.taps[index].body == NONE else -FAR)
    return FAR if deepest == -FAR else deepest


@kernel
def lose_drops(state: State, first: int, last: int) -> None:
    """Mark as gone the drops that have fallen far past everything, left the world, or strayed beyond their grid."""
    _follow_drops(state)
    down, is_sought, deepest = unit(state.settings.gravity), length(state.settings.gravity) == 0, FAR
    for index in range(first, last):
        drop = state.drops[index]
        grid = state.liquid_grids[state.free_liquids[drop.liquid].grid]
        is_near = largest(abs(drop.position - grid.origin)) < 0.9 * REACH * grid.cell
        if dot(drop.velocity, down) > LOST_SPEED:
            is_sought, deepest = True, deepest if is_sought else _deepest(state, down)
            is_near &= dot(drop.position, down) < deepest + LOST_CELLS * grid.cell
        if not (is_near and largest(abs(drop.position)) < WORLD_EDGE):
            drop.liquid = NONE


@kernel
def settle_puddles(state: State, first: int, last: int) -> None:
    """Freeze the puddles that are at rest with all in them, remove the drops that are gone, and end the step."""
    _make_room_to_move(state)
    make_room(state.sleeping_puddles, state.sleeping_puddles.count + state.puddles.count)
    before, awake, count = state.sleeping_drops, state.awake_drops, _choose_sleepers(state)
    state.sleeping_drops = count
    for index in range(awake.first, awake.last):
        state.spare_drops[index] = state.drops[index]
    for index in range(awake.first, awake.last):
        drop, puddle = state.spare_drops[index], puddle_of(state, index)
        if drop.liquid != NONE and puddle.next_drop == NONE:
            state.drops[count], count = drop, count + 1
        elif drop.liquid != NONE:
            drop.velocity, drop.travel = zero(), zero()
            state.drops[puddle.next_drop], puddle.next_drop = drop, puddle.next_drop + 1
    state.drops.count, state.other_work = count, (count - state.sleeping_drops) // DROPS_PER_BODY
    if state.sleeping_drops > before:
        _index_sleepers(state)
    _wake_bodies(state)
    _sum_liquids(state)
    state.liquid_work.last = state.awake_drops.last = state.swept_drops.last = state.live_sites.last = 0

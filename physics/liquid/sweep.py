"""Moves each drop so that, in every solid's own frame, its path crosses no shape. This is what forbids leaks."""

from typing import Final

from physics.algebra import to_local, to_world, zero
from physics.jit.kernels import helper, kernel
from physics.jit.rows import scratch
from physics.jit.values import Vec3, dot, length
from physics.liquid.casts import INFLATION, Hit, cast_drop
from physics.liquid.layout import CoupledBody, Drop, DropMove, Twist
from physics.liquid.twists import plus, push_at, velocity_at
from physics.state import DYNAMIC, NONE, State

SKIN: Final = 0.05  # Cells: how far off a wall a drop is put.
FRICTION: Final = 0.1
FILM_DRAG: Final = 12.0  # Times ν over the cell squared, the rate at which a film one drop thick loses speed.
FILM_FRICTION: Final = 0.01  # The stress under a film, over ρv².
THINNEST_FILM: Final = 0.1  # Cells.
MOST_HITS: Final = 7


@helper
def _wall_velocity(state: State, coupled: CoupledBody, point: Vec3) -> Vec3:
    body = state.bodies[coupled.body]
    if state.liquid_substeps_left == 0 and coupled.is_free:
        return velocity_at(Twist(body.velocity, body.spin), point - body.center)
    return velocity_at(coupled.velocity, point - coupled.center)


@helper
def _strike(
    state: State,
    drop: Drop,
    move: DropMove,
    number: int,
    point: Vec3,
    normal: Vec3,
    stickiness: float,
    roughness: float,
) -> float:
    """Take from a drop its speed into a wall, and some of that along it. Return the share of that which is left."""
    coupled, liquid = state.wet_bodies[number], state.free_liquids[drop.liquid]
    slip = drop.velocity - _wall_velocity(state, coupled, point)
    closing = max(-dot(slip, normal), 0.0)
    sliding = slip - normal * dot(slip, normal)
    kept = max(1 - FRICTION * closing / (length(sliding) + 1e-30), 0.0)
    kept /= 1 + stickiness + roughness * length(sliding)
    lost = sliding * (1 - kept) - normal * closing
    drop.velocity -= lost
    if state.bodies[coupled.body].motion_type == DYNAMIC and (move.struck == NONE or move.struck == number):
        move.struck = number
        move.impulse += lost * (liquid.density * liquid.drop_volume)
    return kept


@helper
def _deflect(state: State, drop: Drop, move: DropMove, end: Vec3, hit: Hit) -> Vec3:
    """Return where a drop ends whose path has hit something."""
    liquid, thinnest, face, level = state.free_liquids[drop.liquid], hit.obstacle, hit.normal, hit.level
    grid = state.liquid_grids[liquid.grid]
    stickiness = FILM_DRAG * liquid.viscosity * state.liquid_substep / (liquid.density * grid.cell**2)
    film = max(state.grid_nodes[move.node].fill, THINNEST_FILM) * grid.cell
    roughness = FILM_FRICTION * state.liquid_substep / film
    for _ in range(MOST_HITS):
        obstacle, normal = state.obstacles[hit.obstacle], hit.normal
        if obstacle.thickness < state.obstacles[thinnest].thickness:
            thinnest, face, level = hit.obstacle, normal, hit.level
        kept = _strike(state, drop, move, obstacle.coupled, end, to_world(obstacle.axes, normal), stickiness, roughness)
        rest = (hit.end - hit.start) * (1 - max(hit.share, 0.0))
        point = hit.end - rest * (1 - kept)
        point += normal * (hit.level + SKIN * grid.cell - dot(normal, point))
        end, stickiness, roughness = obstacle.position + to_world(obstacle.axes, point), 0.0, 0.0
        cast_drop(state, grid, drop.position, end, False, hit)
        if hit.obstacle == NONE:
            return end
    # It is pinched. It rides with the thinnest solid that may be its vessel, and another may swallow it for a while.
    obstacle = state.obstacles[thinnest]
    drop.velocity = _wall_velocity(state, state.wet_bodies[obstacle.coupled], drop.position)
    move.struck = NONE
    point = to_local(obstacle.last_axes, drop.position - obstacle.last_position)
    point -= face * max(dot(face, point) - level - 2 * INFLATION * grid.cell, 0.0)
    return obstacle.position + to_world(obstacle.axes, point)


@kernel
def sweep_drops(state: State, first: int, last: int) -> None:
    """Move each drop as far as the obstacles let it."""
    hit, is_first = scratch(Hit), state.liquid_substeps_left == state.liquid_substeps - 1
    for index in range(first, last):
        drop, move = state.drops[index], state.drop_moves[index]
        end, move.struck, move.impulse = drop.position + move.move, NONE, zero()
        cast_drop(state, state.liquid_grids[state.free_liquids[drop.liquid].grid], drop.position, end, False, hit)
        if hit.obstacle != NONE:
            end = _deflect(state, drop, move, end, hit)
        drop.travel, drop.position = end - drop.position + (zero() if is_first else drop.travel), end


@kernel
def collect_hits(state: State, first: int, last: int) -> None:
    """Owe each dynamic body the impulses of the drops that struck it."""
    for index in range(first, last):
        move, drop = state.drop_moves[index], state.drops[index]
        if move.struck == NONE:
            continue
        coupled, liquid = state.wet_bodies[move.struck], state.free_liquids[drop.liquid]
        body, debt, mass = state.bodies[coupled.body], state.debts[coupled.body], liquid.density * liquid.drop_volume
        coupled.is_struck |= length(move.impulse) > 2 * mass * length(state.settings.gravity) * state.liquid_substep
        if coupled.is_free:
            center = body.center if state.liquid_substeps_left == 0 else coupled.center
            debt.owed = plus(debt.owed, push_at(drop.position - center, move.impulse), 1.0)
            debt.struck_mass += mass

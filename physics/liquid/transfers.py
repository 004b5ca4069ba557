"""Carries mass and momentum from the drops to the grid, and the change of velocity back.

A drop gives each corner's weight to that node's two links along an axis. Away from walls, those are the weights of the
usual staggered grid.
"""

import math
from typing import Final

from physics.algebra import broadcast, clamp_length, zero
from physics.fields.forces import field_at
from physics.jit.blocks import total, totals
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import Row, clear, lane_of, scratch
from physics.jit.values import Vec3, WideVec3, if_positive, larger, lowest_bit, vec3, wide
from physics.liquid.cut_cells import corner_bits, link_weights, place_in_cell, trilinear, weights_among
from physics.liquid.grid import place_of, step_to
from physics.liquid.layout import NO_SITE, Drop, DropMove, GridNode
from physics.state import NONE, State

NOISE_DECAY: Final = 6.0  # 1/s: how fast a drop's own velocity gives way to the grid's, which is FLIP to PIC.
VISCOUS_DECAY: Final = 12.0  # And that much faster, times ν over the cell squared.


class CornerLinks(Row):
    """For each corner of a cell and each axis, the node's link along the cell's edge and its link outside."""

    last_inner: WideVec3
    last_outer: WideVec3
    inner: WideVec3
    outer: WideVec3
    shift_inner: WideVec3
    shift_outer: WideVec3


@inline
def _outer_shares(place: Vec3) -> WideVec3:
    """Return the part of each corner's weight that goes to its link outside the cell."""
    nearness = abs(corner_bits() - 1.0 + broadcast(place))
    return larger(nearness - 0.5, 0.0) / larger(nearness, 0.5)


@kernel
def scatter_drops(state: State, first: int, last: int) -> None:
    """Sum up what each cell's drops give to its corners. Force fields act on them first."""
    for index in range(first, last):
        site = state.sites[index]
        if site.drop_count == 0:
            continue
        grid, origin, nothing = state.liquid_grids[site.grid], place_of(state, site), wide(0.0)
        volume, mass, viscosity, per_cell = nothing, nothing, nothing, 1 / grid.cell
        inner_mass = inner_momentum = outer_mass = outer_momentum = vec3(nothing, nothing, nothing)
        for row in range(site.first_drop, site.first_drop + site.drop_count):
            drop = state.drops[row]
            liquid, place = state.free_liquids[drop.liquid], place_in_cell(drop.position, origin, per_cell)
            if state.force_fields.count > 0:
                whole = liquid.density * liquid.drop_volume * liquid.count
                drop.velocity += field_at(state, drop.position) * (state.liquid_substep / whole)
            shares = weights_among(place, state.drop_moves[row].seen) * (liquid.drop_volume * per_cell**3)
            masses, velocity = shares * liquid.density, broadcast(drop.velocity)
            weights = vec3(masses, masses, masses)
            if site.is_cut:
                weights = link_weights(state.cut_cells[index], place, state.drop_moves[row].seen) * total(masses)
            outer = _outer_shares(place) * weights
            volume, mass, viscosity = volume + shares, mass + masses, viscosity + shares * liquid.viscosity
            inner_mass, inner_momentum = inner_mass + (weights - outer), inner_momentum + (weights - outer) * velocity
            outer_mass, outer_momentum = outer_mass + outer, outer_momentum + outer * velocity
        sums = state.cell_sums[index]
        sums.volume, sums.mass, sums.viscosity = volume, mass, viscosity
        sums.inner_mass, sums.inner_momentum = inner_mass, inner_momentum
        sums.outer_mass, sums.outer_momentum = outer_mass, outer_momentum


@helper
def _read_links(state: State, site: int, links: CornerLinks) -> None:
    for corner in range(8):
        node, lane = state.grid_nodes[step_to(state, site, corner, 1)], lane_of(links, corner)
        x, y, z = corner & 1, 2 + (corner >> 1 & 1), 4 + (corner >> 2)
        lane.last_outer = vec3(node.last_speed[x], node.last_speed[y], node.last_speed[z])
        lane.last_inner = vec3(node.last_speed[x ^ 1], node.last_speed[y ^ 1], node.last_speed[z ^ 1])
        lane.outer = vec3(node.speed[x], node.speed[y], node.speed[z])
        lane.inner = vec3(node.speed[x ^ 1], node.speed[y ^ 1], node.speed[z ^ 1])
        lane.shift_outer = vec3(node.shift[x], node.shift[y], node.shift[z])
        lane.shift_inner = vec3(node.shift[x ^ 1], node.shift[y ^ 1], node.shift[z ^ 1])


@inline
def velocity_of(node: GridNode) -> Vec3:
    """Return the mean of a node's links along each axis."""
    return vec3(node.speed[0] + node.speed[1], node.speed[2] + node.speed[3], node.speed[4] + node.speed[5]) * 0.5


@helper
def _move_orphan(state: State, drop: Drop, move: DropMove, cell: float) -> None:
    """Move a drop that has no corner of its own with the node that adopted it, or let it fall."""
    h = state.liquid_substep
    if move.node == NO_SITE:
        drop.velocity += state.settings.gravity * h
        move.move = drop.velocity * h
        return
    node = state.grid_nodes[move.node]
    shift = vec3(node.shift[0] + node.shift[1], node.shift[2] + node.shift[3], node.shift[4] + node.shift[5])
    drop.velocity = velocity_of(node)
    move.move = drop.velocity * h + shift * (cell / 2)


@kernel
def gather_drops(state: State, first: int, last: int) -> None:
    """Give each drop its new velocity, and the move that it would make if no solid were in its way."""
    links, h, most = scratch(CornerLinks), state.liquid_substep, state.settings.max_speed
    number, keep = NONE, 0.0
    clear(links)
    for index in range(first, last):
        site = state.sites[index]
        if site.drop_count == 0:
            continue
        _read_links(state, index, links)
        cell, origin = state.liquid_grids[site.grid].cell, place_of(state, site)
        for row in range(site.first_drop, site.first_drop + site.drop_count):
            drop, move = state.drops[row], state.drop_moves[row]
            if move.seen == 0:
                _move_orphan(state, drop, move, cell)
                continue
            if drop.liquid != number:
                number, liquid = drop.liquid, state.free_liquids[drop.liquid]
                keep = math.exp(-h * (NOISE_DECAY + VISCOUS_DECAY * liquid.viscosity / (liquid.density * cell * cell)))
            place, flip = place_in_cell(drop.position, origin, 1 / cell), keep * drop.stir
            shares = trilinear(place)
            weights = (
                link_weights(state.cut_cells[index], place, move.seen) if site.is_cut else vec3(shares, shares, shares)
            )
            outer = _outer_shares(place) * weights
            inner = weights - outer
            flow = totals(links.inner * inner + links.outer * outer)
            before = totals(links.last_inner * inner + links.last_outer * outer)
            velocity = flow + (drop.velocity - before) * flip
            way = flow * h + totals(links.shift_inner * inner + links.shift_outer * outer) * cell
            # Absurd masses can overflow the solve. A comparison with what is not a number fails.
            drop.velocity = clamp_length(if_positive(-abs(velocity) + 1e15, velocity, zero()), most)
            move.move = clamp_length(if_positive(-abs(way) + 1e15, way, zero()), most * h + cell)
            move.node = step_to(state, index, lowest_bit(move.seen), 1) if site.is_cut else index

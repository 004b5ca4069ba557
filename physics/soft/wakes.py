"""The ripples that ropes and cloth make: each segment or triangle near a surface heaps up what it pushes aside."""

import math
from typing import Final

from physics.algebra import conjugate, rotate, unit, zero
from physics.dynamics.awake_set import is_awake
from physics.jit.kernels import helper, kernel
from physics.jit.rows import Row, scratch
from physics.jit.values import Vec3, cross, dot, length, vec3
from physics.soft.coupling import layers_collide
from physics.soft.layout import Element, Soft
from physics.state import NONE, State
from physics.water.dry_hollows import exposure_at
from physics.water.footprints import add_ripples, fit_footprint, read_ripples, ripple_column, ripple_share
from physics.water.layout import Footprint, LiquidRow
from physics.water.sampling import flow_at, level_at, to_liquid_frame

SPLASH: Final = 0.5  # The share of a falling element's drag that strikes the surface.
WAVENUMBER: Final = 6.0  # Over a footprint's range: that of the ripples which it makes best.
CARRIED: Final = 0.25  # The thickness of the liquid that a cloth pushes along, over the size of its ripples or itself.


class _Piece(Row):
    """A segment or a triangle, as it moved in the step."""

    center: Vec3
    shift: Vec3
    normal: Vec3  # 0 for a segment.
    variance: Vec3  # Its mean x², z² and xz, in the liquid's axes.
    area: float  # That it turns to a flow.
    volume: float
    mass: float


@helper
def _measure(state: State, soft: Soft, liquid: LiquidRow, element: Element, piece: _Piece) -> None:
    count, turn = 2 if soft.is_rope else 3, conjugate(state.bodies[liquid.body].orientation)
    piece.center, piece.shift, piece.variance = zero(), zero(), zero()
    for corner in range(count):
        index = element.corners[corner]
        piece.center += state.particles[index].position / count
        piece.shift += (state.particles[index].position - state.solver_particles[index].start) / count
    for corner in range(count):
        arm = rotate(turn, state.particles[element.corners[corner]].position - piece.center)
        piece.variance += vec3(arm.x * arm.x, arm.z * arm.z, arm.x * arm.z) / (count * (count + 1))
    piece.variance += vec3(1.0, 1.0, 0.0) * (soft.radius**2 / 3)
    first = state.particles[element.corners[0]]
    edge = state.particles[element.corners[1]].position - first.position
    normal = cross(edge, state.particles[element.corners[2]].position - first.position)
    extent = length(edge) if soft.is_rope else length(normal) / 2
    piece.normal = zero() if soft.is_rope else unit(normal)
    piece.area = extent * (2 * soft.radius if soft.is_rope else 1.0)
    piece.volume = piece.area * soft.radius * (math.pi / 2 if soft.is_rope else 2.0)
    piece.mass = first.mass * extent / max(first.extent, extent / 6)


@helper
def _felt_share(soft: Soft, footprint: Footprint, depth: float) -> float:
    """Return the submerged share of a piece, each part counted by the share of the ripples that reaches it."""
    column = ripple_column(footprint, depth + soft.radius) - ripple_column(footprint, depth - soft.radius)
    return column / (2 * soft.radius)


@helper
def _make_ripples(state: State, soft: Soft, liquid: LiquidRow, piece: _Piece) -> None:
    h, footprint, place = state.settings.timestep, scratch(Footprint), to_liquid_frame(state, liquid, piece.center)
    if abs(place.x) > liquid.size.x / 2 or abs(place.z) > liquid.size.z / 2:
        return
    fit_footprint(liquid, place, piece.variance, footprint)
    depth = level_at(state, liquid, piece.center) - piece.center.y
    if abs(depth - footprint.range / 2) > footprint.range / 2 + soft.radius + abs(piece.shift.y):
        return
    shift, gravity = piece.shift - flow_at(state, liquid, piece.center) * h, abs(state.settings.gravity.y)
    # A soft does not pay for its ripples, so one that only rides them must make none, or they would feed each other.
    riding = liquid.peak * math.sqrt(gravity * WAVENUMBER / footprint.range) * h
    if length(shift) <= max(riding, state.settings.freeze_speed * h):
        return
    if state.hollow_rows.count > 0 and exposure_at(state, piece.center, NONE) < 0.5:
        return
    strength, before = liquid.interaction * (1 - riding / length(shift)), depth + shift.y
    share, fall = _felt_share(soft, footprint, depth), max(-shift.y, 0.0)
    volume = piece.volume * (share - _felt_share(soft, footprint, before))
    pushed = piece.normal * (dot(piece.normal, shift) * piece.area * CARRIED * min(footprint.range, soft.size))
    moment = shift * (piece.volume * share) + pushed * (ripple_share(footprint, depth) if depth > 0 else 0.0)
    way = ripple_column(footprint, before + fall) - ripple_column(footprint, before)
    facing = piece.area * (1.0 if soft.is_rope else abs(piece.normal.y))
    impulse = SPLASH * min(liquid.density / 2 * facing * way, piece.mass) * fall / h
    read_ripples(state, liquid, footprint)
    moment = rotate(conjugate(state.bodies[liquid.body].orientation), moment) * vec3(strength, 0.0, strength)
    add_ripples(state, liquid, footprint, volume * strength, moment, impulse * min(strength, 2.0))


@kernel
def make_soft_ripples(state: State, first: int, last: int) -> None:
    """Add to the ripples what each awake rope and cloth has swept through a surface in this step, and its splash."""
    piece = scratch(_Piece)
    for number in range(state.liquids.count):
        liquid = state.liquids[number]
        for index in range(first, last if liquid.interaction > 0 else first):
            soft = state.softs[index]
            body = state.bodies[soft.body]
            # Only a soft that is in a liquid, or about to be, has a rate of bobbing.
            if is_awake(body) and soft.float_hertz > 0 and layers_collide(body, state.bodies[liquid.body]):
                for place in range(soft.elements.first, soft.elements.last):
                    if state.elements[place].lane != NONE:
                        _measure(state, soft, liquid, state.elements[place], piece)
                        _make_ripples(state, soft, liquid, piece)

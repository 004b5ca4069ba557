"""Sums over a body's panels, eight at a time: the pressure, friction, lift and added mass of one fluid.

Each force is against the velocity of the point at which it acts, or square to it, so still fluid gives no energy.
All is in the body's axes. To keep within float32, speeds are over the body's greatest, and forces over ½ρ times the
square of that.
"""

import math
from typing import Final, NamedTuple

from physics.algebra import Symmetric, broadcast, off_diagonal, zero
from physics.fluids.layout import Bound, Medium, Panels
from physics.jit.kernels import helper, inline
from physics.jit.rows import Row, clear
from physics.jit.values import (
    Lanes,
    WideVec3,
    any_positive,
    cross,
    dot,
    if_positive,
    larger,
    length,
    root,
    smaller,
    vec3,
    wide,
)
from physics.state import NONE, Body, State

TINY: Final = 1e-12
BALL_DRAG: Final = 0.47  # A `drag_coefficient` that is set lower takes lift away too.
CRISIS_REYNOLDS: Final = 2.7e5  # Of a panel's width. The boundary layer turns turbulent, and clings to what is round,
CRISIS_DROP: Final = 0.6  # which loses this share of its pressure drag.
BLASIUS: Final = 1.328  # Laminar skin friction, times √Re.
SEPARATED_REYNOLDS: Final = 5e3  # From here on the flow leaves a block at its front edges, and rubs on no side.
TURBULENT_FRICTION: Final = 0.0027
TURBULENT_REYNOLDS: Final = 1.5e6
# How far ahead of the middle the pressure acts, in chords: in attached flow, and on a stalled plate that is edge on.
ATTACHED_LEAD, STALLED_LEAD = 0.25, 0.09
STUBBY: Final = 1.02  # Only what a chord has beyond so many thicknesses counts for that, so a ball or a cube has none.
PLANING_LEAD: Final = 0.3  # More, for a plate that skims a liquid: that piles up ahead of it (Savitsky, 1964).
# A ball's CL is MAGNUS_SLOPE·S / (1 + MAGNUS_STALL·S), for the spin ratio S (Nathan, 2008).
MAGNUS_SLOPE, MAGNUS_STALL = 2.5, 5.8
PLATE_MAGNUS: Final = 1.3  # The edges of a plate drag more round with them than a smooth surface does.
RADIUS_PER_WIDTH: Final = 1 / math.sqrt(math.pi)


class PanelSums(Row):
    """The sums so far, in lanes."""

    force: WideVec3
    torque: WideVec3
    resistance: Symmetric[Lanes]  # The force over the velocity,
    angular_resistance: Symmetric[Lanes]  # and the torque over the spin.
    added_volume: Symmetric[Lanes]
    added_moments: Symmetric[Lanes]
    plain_resistance: Lanes  # That of drags which are the same in every direction.
    area: Lanes  # That is wet,
    facing: Lanes  # and that faces the flow.


class Passage(NamedTuple):
    """A body's motion through a fluid."""

    velocity: WideVec3
    spin: WideVec3
    reynolds: Lanes  # For each metre.
    crisis_drop: Lanes


class Wetting(NamedTuple):
    """How much of each panel is in a fluid."""

    share: Lanes
    shift: WideVec3  # From the middle of the panel to that of its wet part.
    carrying: Lanes  # The share of its added mass that it has.
    planing: Lanes  # Of a flat one that a liquid's surface cuts, the share that is dry.


class Incidence(NamedTuple):
    """How the flow meets each panel."""

    velocity: WideVec3
    speed: Lanes
    cosine: Lanes  # Of the angle of attack.
    ahead: WideVec3  # The way that it slides along itself.
    span: Lanes  # Its outline, across that way
    chord: Lanes  # and along it.


@inline
def _clamped(x: Lanes) -> Lanes:
    return smaller(larger(x, 0.0), 1.0)


@inline
def _with_outer(sums: Symmetric[Lanes], v: WideVec3, weight: Lanes) -> Symmetric[Lanes]:
    """Return the sums plus weight·v·vᵀ."""
    return Symmetric(sums.diagonal + v * v * weight, sums.off + off_diagonal(v) * weight)


@inline
def _cover(panels: Panels, center: WideVec3, bound: Bound) -> tuple[Lanes, Lanes, WideVec3]:
    """Return each panel's depth under a plane, and half of its height; and its two edges' and its normal's rise."""
    up = broadcast(bound.up)
    rises = vec3(dot(panels.edge_a, up), dot(panels.edge_b, up), dot(panels.normal, up))
    half = length(vec3(rises.x, rises.y, rises.z * panels.bulge)) + 1e-7 * panels.width
    return bound.level - dot(center, up), half, rises


@inline
def _wetting(panels: Panels, center: WideVec3, medium: Medium) -> Wetting:
    share, carrying, planing, shift = wide(1.0), wide(1.0), wide(0.0), broadcast(zero())
    if medium.keel > 0:
        depth, half, rises = _cover(panels, center, medium.bounds[0])
        per_height = 0.5 / half
        share = _clamped(smaller(depth + half, medium.keel) * per_height)
        planing = (1 - share) * (1 - panels.roundness)
        shift = (panels.edge_a * rises.x + panels.edge_b * rises.y) * (planing * per_height * -2)
        # The surface is a mirror: a hull counts as twice as thick as it is deep, and a deck awash carries nothing.
        depth = larger(depth, half * share)
        thick = root(smaller(depth * (2 / panels.thickness), 1.0))
        awash = larger(rises.z, 0.0) * panels.width / (panels.width + 8 * depth)
        carrying = share * (panels.thin_share + (1 - panels.thin_share) * thick) * (1 - awash * awash)
    for index in range(1 if medium.keel > 0 else 0, medium.bound_count):
        depth, half, _ = _cover(panels, center, medium.bounds[index])
        share *= _clamped(0.5 + 0.5 * depth / half)
    return Wetting(share, shift, carrying * share, planing)


@inline
def _gathered(panels: Panels, point: WideVec3, passage: Passage) -> WideVec3:
    """Return where the panels of a wing meet the flow: at the middle of its chord, unless it turns fast for its speed.

    A plate that rocks in a stream sheds one wake, and is far less damped than its strips would be each by itself. That
    lets it flutter or tumble as it falls (Andersen, Pesavento and Wang, 2005).
    """
    velocity = passage.velocity + cross(passage.spin, point - panels.chord_offset)
    per_square, spanwise = 1 / (dot(velocity, velocity) + TINY), cross(panels.normal, velocity)
    offset = panels.chord_offset - spanwise * (dot(panels.chord_offset, spanwise) * per_square)  # Roll stays damped.
    turning = cross(passage.spin, offset)
    return point - offset * larger(1 - 3 * dot(turning, turning) * per_square, 0.0)  # 3 makes it the edge's speed.


@inline
def _extent_across(panels: Panels, way: WideVec3) -> Lanes:
    """Return the size of each panel's outline across a direction in its plane."""
    along, most, least = dot(way, panels.long_axis), panels.length * panels.length, panels.width * panels.width
    return root(larger(most + (least - most) * along * along, least))


@inline
def _has_lead(panels: Panels) -> bool:
    """Return whether the way that the flow slides along any of these panels moves its centre of pressure."""
    return any_positive(panels.length - STUBBY * panels.thickness)


@inline
def _incidence(panels: Panels, point: WideVec3, passage: Passage) -> Incidence:
    velocity = passage.velocity + cross(passage.spin, point)
    if any_positive(panels.wing_share):  # A disc that spins in its own plane meets the flow as one that does not.
        velocity -= cross(panels.normal, panels.chord_offset) * dot(passage.spin, panels.normal)
    speed = length(velocity) + TINY
    if not _has_lead(panels):
        side = (panels.length + panels.width) * 0.5
        return Incidence(velocity, speed, wide(0.0), broadcast(zero()), side, side)
    sliding = velocity - panels.normal * dot(velocity, panels.normal)
    slide = length(sliding) + TINY
    ahead = sliding * (1 / slide)
    span = _extent_across(panels, ahead)
    return Incidence(velocity, speed, slide / speed, ahead, span, panels.length * panels.width / span)


@inline
def _attached_flow(panels: Panels, flow: Incidence) -> tuple[Lanes, Lanes]:
    """Return how far the flow over each panel is that over a wing, and then that wing's normal force over sin α.

    The lift slope is Helmbold's, with Polhamus's vortex lift for a stubby wing, which also stalls later.
    """
    along, aspect = dot(flow.velocity, panels.wing_normal) / flow.speed, flow.span / flow.chord
    sine, square = larger(along, -along), aspect * aspect
    slope = math.tau * aspect / (2 + root(square + 4))
    stall = 0.17 + 0.45 / (1 + square * aspect * 0.25)  # As a sine: 10° for a long wing, 32° for a square one.
    held = stall / larger(sine, stall)
    attached = panels.wing_share * held * held * _clamped((0.75 - sine) * 5)
    return attached, slope * flow.cosine + sine * math.pi / (1 + square * 0.25)


@inline
def _reynolds_factor(panels: Panels, reynolds: Lanes, crisis_drop: Lanes) -> Lanes:
    """Return the pressure drag over its value at Re = 100,000. With friction, a ball then has the standard curve."""
    creeping = 24 / (60 + reynolds)
    if not any_positive(panels.roundness):
        return 1 + creeping
    ratio = smaller(reynolds * (1 / CRISIS_REYNOLDS), 10.0)
    sixth = ratio * ratio * ratio * ratio * ratio * ratio
    subcritical = 0.665 + 0.385 * reynolds / (reynolds + 2e4)
    return (
        1
        + creeping
        + (subcritical * (1 - crisis_drop * panels.smoothness * sixth / (1 + sixth)) - 1 + 1.25 * creeping)
        * panels.roundness
    )


@inline
def _kept_share(given: float) -> float:
    """Return the share of its lift and friction that a body has, for a set Cd or a negative number."""
    return 1.0 if given < 0 else min(given / BALL_DRAG, 1.0)


@inline
def _circulation(panels: Panels, speed: Lanes, spin: WideVec3) -> WideVec3:
    """Return the vector whose product with the velocity is Magnus lift. Spin about a panel's normal makes none."""
    rolling = spin - panels.normal * dot(spin, panels.normal)
    across = _extent_across(panels, rolling * (1 / (length(rolling) + TINY)))
    radius, stubbiness = across * RADIUS_PER_WIDTH, larger(across * across / (panels.length * panels.width), 0.1)
    stall = MAGNUS_STALL * stubbiness * root(root(stubbiness)) * radius * length(spin)  # A long roller's comes later.
    # A ball has four times the area of its outline, and two thirds of its spin lies along it.
    weight = panels.area * radius * (MAGNUS_SLOPE * 3 / 8) * speed / (speed + stall)
    return rolling * (weight * larger(panels.roundness, PLATE_MAGNUS * panels.wing_share))


@inline
def _add_force(sums: PanelSums, force: WideVec3, point: WideVec3) -> None:
    sums.force += force
    sums.torque += cross(point, force)


@inline
def _add_pressure(
    sums: PanelSums, panels: Panels, point: WideVec3, flow: Incidence, passage: Passage, wetting: Wetting, given: float
) -> None:
    """Add the pressure on the panels that face the flow, and lift. `given` is a set Cd, or negative."""
    attached, wing_force, wet, is_wing = wide(0.0), wide(0.0), wetting.share, any_positive(panels.wing_share)
    if is_wing:
        attached, wing_force = _attached_flow(panels, flow)
    velocity, swept = flow.velocity, dot(flow.velocity, panels.sweep_axis)
    if _has_lead(panels):
        lead = (ATTACHED_LEAD + PLANING_LEAD * wetting.planing) * attached + STALLED_LEAD * (1 - attached) * flow.cosine
        point += flow.ahead * (lead * larger(flow.chord - STUBBY * panels.thickness, 0.0))
        velocity = passage.velocity + cross(passage.spin, point)
    onward = larger(dot(velocity, panels.normal), 0.0)
    crossflow = root(larger(flow.speed * flow.speed - swept * swept, onward * onward)) + TINY
    sine, drag_area = onward / crossflow, panels.area * given
    if given < 0:
        aslant = crossflow / (crossflow - (crossflow - onward) * panels.plate_law)
        drag_area = (
            panels.drag_area
            * aslant
            * _reynolds_factor(panels, crossflow * (panels.width * passage.reynolds), passage.crisis_drop)
        )
    pressure = drag_area * if_positive(onward, crossflow * (1 - attached) * wet, 0.0)
    facing = onward * if_positive(panels.round_facing, panels.round_facing * sine, panels.area) * wet
    sums.facing += facing / larger(flow.speed, onward)
    force = panels.normal * (-pressure * onward)
    if is_wing:
        lifting = panels.area * attached * wing_force * flow.speed * wet * (_kept_share(given) / 2)
        force -= panels.wing_normal * (lifting * dot(velocity, panels.wing_normal))
        pressure += lifting
    if given >= 0:
        force -= velocity * (dot(force, velocity) / (dot(velocity, velocity) + TINY) + facing * given)
        sums.plain_resistance += larger(facing * given - pressure * sine * sine, 0.0)
    if is_wing or any_positive(panels.roundness):
        circulation = _circulation(panels, flow.speed, passage.spin) * (wet * _kept_share(given))
        force += cross(circulation, velocity)
        sums.plain_resistance += length(circulation)  # Or it would fling a light body sideways.
    _add_force(sums, force, point)
    sums.resistance = _with_outer(sums.resistance, panels.normal, pressure)
    sums.angular_resistance = _with_outer(sums.angular_resistance, cross(point, panels.normal), pressure)


@inline
def _add_skin_friction(
    sums: PanelSums, panels: Panels, place: WideVec3, velocity: WideVec3, reynolds: Lanes, area: Lanes
) -> None:
    """Add the friction of the boundary layer. `reynolds` is that of the chord, at unit speed."""
    speed = length(velocity)
    reynolds *= speed
    turbulent = smaller(reynolds * (1 / TURBULENT_REYNOLDS), 1.0) * TURBULENT_FRICTION
    weight = area * speed * (BLASIUS / root(reynolds + 1) + turbulent)
    _add_force(sums, (panels.normal * dot(velocity, panels.normal) - velocity) * weight, place)
    sums.plain_resistance += weight


@helper
def sum_panels(state: State, body: Body, medium: Medium, scale: float, given: float, sums: PanelSums) -> None:
    """Fill `sums` for a body in a fluid. Speeds are divided by `scale`. `given` is a set Cd, or negative."""
    clear(sums)
    per_metre = min(scale * medium.density / (medium.viscosity + 1e-300), 1e15)
    drop = CRISIS_DROP if body.owner == NONE else 0.0  # A ragdoll is as rough as a person's clothes.
    passage = Passage(
        broadcast(medium.velocity * (1 / scale)), broadcast(medium.spin * (1 / scale)), wide(per_metre), wide(drop)
    )
    origin, kept = broadcast(body.bulk_center), _kept_share(given)
    for index in range(body.panels.first, body.panels.last):
        panels = state.panels[index]
        wetting = _wetting(panels, panels.center + origin, medium)
        if not any_positive(wetting.share):
            continue
        offset, area = origin + wetting.shift, panels.area * wetting.share
        carried = panels.added_volume * wetting.carrying
        sums.area += area
        sums.added_volume = _with_outer(sums.added_volume, panels.normal, carried)
        sums.added_moments = _with_outer(sums.added_moments, panels.added_lever + cross(offset, panels.normal), carried)
        point, place = panels.point + offset, panels.center + offset
        if medium.is_whole and any_positive(panels.wing_share):
            point = _gathered(panels, point, passage)
        flow = _incidence(panels, point, passage)
        _add_pressure(sums, panels, point, flow, passage, wetting, given)
        area *= kept
        if not (_has_lead(panels) or any_positive(panels.roundness)):
            area *= larger(1 - panels.length * passage.reynolds * (1 / SEPARATED_REYNOLDS), 0.0)
        if any_positive(area):
            # A set Cd is all of the drag, so friction then only slows a spin.
            rubbing = cross(passage.spin, place) + passage.velocity * (1.0 if given < 0 else 0.0)
            _add_skin_friction(sums, panels, place, rubbing, flow.chord * passage.reynolds, area)

"""Contacts as rows of a mechanism's matrix, so that a motor stalls against one and a hit opens no joint.

A row is the same soft constraint as its point in the contact solver, and shares that point's impulse. So the contact
solver, which comes next, finds it solved already. Where a drive can grip or pull, friction that holds has rows too.
"""

import math
from typing import Final

from physics.algebra import Symmetric, times, unit
from physics.dynamics.contact_solver import DEPENETRATION_SPEED
from physics.fluids.inertia import inverse_mass_of
from physics.jit.kernels import helper, inline
from physics.jit.rows import lane_of
from physics.jit.values import cross, dot, length, vec3
from physics.joints.direct_solver import coupling, rate_of
from physics.joints.graph import JOINT_HERTZ
from physics.joints.layout import CONTACT, GRIP, ConstraintRow, Mechanism
from physics.joints.position_correction import CORRECTION_SHARE
from physics.state import FAR, NONE, State

NEAR: Final = 4.0  # In slops. A point that is farther, and not closing, gets no row.
# The points of one face repeat each other. This compliance, of the change in a row's impulse, tells them apart.
REGULARITY: Final = 1e-5
MOST_GRIP: Final = 0.999  # Of its limit. Friction that is at that slides, which the contact solver does as well.
DRIVEN_LOAD: Final = 4.0  # In forces of the strongest drive. A greater load is not the drive's, and needs substeps.


@helper
def stiffen_driven_contacts(state: State, mechanism: Mechanism) -> None:
    """Make a mechanism's contacts so stiff that its island's strongest drive sinks them by their `max_penetration`."""
    index, h = mechanism.first_contact, state.substep
    while index != NONE:
        link = state.mechanism_contacts[index]
        constraint, index = state.contact_constraints[link.constraint], link.next
        lane, contact = lane_of(constraint, link.lane), state.contacts[constraint.contacts[link.lane]]
        force = state.island_nodes[state.island_nodes[contact.body_a].parent].drive_force
        # A soft point's stiffness is mass × bias rate × mass scale / (h × (1 − mass scale)).
        mass, stiffness = 0.25 / (lane.linear_response + 1e-30), force / contact.max_penetration
        if stiffness * h * (1 - lane.mass_scale) > mass * lane.bias_rate * lane.mass_scale:
            lane.bias_rate = max(lane.bias_rate, min(CORRECTION_SHARE / h, stiffness * h / (50 * mass)))
            lane.mass_scale = max(lane.mass_scale, 1 / (1 + mass * lane.bias_rate / (stiffness * h)))
            load = 0.0
            for number in range(contact.count):
                load += contact.points[number].force
            if load < DRIVEN_LOAD * force:
                contact.wanted_hertz = min(contact.wanted_hertz, JOINT_HERTZ)


@inline
def _start_row(state: State, mechanism: Mechanism, index: int, kind: int) -> ConstraintRow:
    """Return the next contact row, with the bodies of a mechanism's contact. It is not listed yet."""
    link, row = state.mechanism_contacts[index], state.constraint_rows[mechanism.contact_rows.last]
    constraint = state.contact_constraints[link.constraint]
    row.kind, row.source, row.constraint, row.error = kind, index, link.first_neighbor, 0.0
    row.a, row.b, row.partner = constraint.a[link.lane], constraint.b[link.lane], NONE
    return row


@helper
def _list_row(state: State, mechanism: Mechanism, row: ConstraintRow, impulse: float) -> None:
    """List a row that has its Jacobian and bounds, and aim it at a rate of zero."""
    mechanism.contact_rows.last += 1
    of_a, of_b = state.inverse_inertias[row.a], state.inverse_inertias[row.b]
    row.move_a = times(inverse_mass_of(state, row.a, state.solver_masses[row.a].inverse_mass), row.linear)
    row.move_b = times(inverse_mass_of(state, row.b, state.solver_masses[row.b].inverse_mass), row.linear)
    row.turn_a = times(Symmetric(of_a.linear, of_a.angular), row.angular_a)
    row.turn_b = times(Symmetric(of_b.linear, of_b.angular), row.angular_b)
    row.impulse, row.free = impulse, row.min_impulse < impulse < row.max_impulse
    row.compliance = REGULARITY * coupling(row, row)
    row.target_rate = row.compliance * impulse


@helper
def _add_normal_row(state: State, mechanism: Mechanism, index: int, number: int, moves: bool) -> None:
    link, row, h = state.mechanism_contacts[index], _start_row(state, mechanism, index, CONTACT), state.substep
    constraint = state.contact_constraints[link.constraint]
    lane, point = lane_of(constraint, link.lane), lane_of(constraint.points[number], link.lane)
    row.coordinate, row.linear, row.angular_a, row.angular_b = number, -lane.normal, -point.lever_a, -point.lever_b
    a, b = state.shifts[row.a], state.shifts[row.b]
    gap = point.separation + dot(row.linear, a.linear - b.linear)
    gap += dot(row.angular_a, a.angular) - dot(row.angular_b, b.angular)
    is_near = gap < NEAR * lane.slop - 2 * h * min(rate_of(state, row), 0.0) if moves else gap <= 0
    if not (point.mass > 0 and (point.impulse > 0 or is_near)):
        return
    row.min_impulse, row.max_impulse = 0.0, FAR
    _list_row(state, mechanism, row, point.impulse)
    row.target_rate -= max(gap, 0.0) / h
    if moves and gap <= 0:
        row.compliance += (1 - lane.mass_scale) / (lane.mass_scale * point.mass)
        row.target_rate += min(-gap * lane.bias_rate, DEPENETRATION_SPEED)


@helper
def _add_grip_rows(state: State, mechanism: Mechanism, index: int) -> None:
    """Add rows for a loaded contact's friction, along its present impulse and across that.

    Their bounds are a box about the cone of the normal impulse so far. The contact solver then trims it to the cone.
    """
    link, load = state.mechanism_contacts[index], 0.0
    constraint = state.contact_constraints[link.constraint]
    lane = lane_of(constraint, link.lane)
    for number in range(constraint.point_count):
        load += lane_of(constraint.points[number], link.lane).impulse
    held, first, limit = length(lane.friction_impulse), unit(lane.friction_impulse), lane.friction * load
    second = unit(cross(first, vec3(1.0, 0.0, 0.0) if abs(first.x) < 0.7 else vec3(0.0, 1.0, 0.0)))
    if not held < MOST_GRIP * limit:
        return
    spare = math.sqrt(limit * limit - held * held)
    for direction, bound, impulse in ((first, limit, held), (second, spare, 0.0), (cross(first, second), spare, 0.0)):
        row, twist = _start_row(state, mechanism, index, GRIP), lane.normal * dot(direction, lane.normal)
        row.direction, row.linear, row.min_impulse, row.max_impulse = direction, twist - direction, -bound, bound
        row.angular_a = cross(lane.center_a, row.linear) - twist * lane.patch_radius
        row.angular_b = cross(lane.center_b, row.linear) - twist * lane.patch_radius
        _list_row(state, mechanism, row, impulse)


@helper
def load_contact_rows(state: State, mechanism: Mechanism, moves: bool) -> None:
    """List a row for each point that presses or may: for the solve before the bodies move if `moves`, or that after."""
    index, rows = mechanism.first_contact, mechanism.contact_rows
    while index != NONE:
        link = state.mechanism_contacts[index]
        for number in range(state.contact_constraints[link.constraint].point_count):
            if rows.last - rows.first < mechanism.contact_room:
                _add_normal_row(state, mechanism, index, number, moves)
        if moves and link.grips and rows.last - rows.first + 3 <= mechanism.contact_room:
            _add_grip_rows(state, mechanism, index)
        index = link.next
    mechanism.factored &= rows.last == rows.first


@helper
def store_contact_rows(state: State, mechanism: Mechanism) -> None:
    """Hand the contact rows' impulses back to their points, and take the rows out of the matrix."""
    rows = mechanism.contact_rows
    for place in range(rows.first, rows.last):
        row = state.constraint_rows[place]
        link = state.mechanism_contacts[row.source]
        constraint = state.contact_constraints[link.constraint]
        if row.kind == CONTACT:
            lane_of(constraint.points[row.coordinate], link.lane).impulse = row.impulse
        else:
            lane = lane_of(constraint, link.lane)
            lane.friction_impulse += row.direction * (row.impulse - dot(lane.friction_impulse, row.direction))
    mechanism.factored &= rows.last == rows.first
    rows.last = rows.first

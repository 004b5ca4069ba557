"""Moves apart bodies that were made inside each other, without giving them speed (split impulses).

A contact that begins deep has that depth as its `overlap`, which the solver does not see: it only keeps the bodies from
going deeper. Pushed out by a spring, each of a cluster would ride on the next, and the last would leave like a shot.
In a pile that holds only just after an edit, since its own load presses bodies as deep, and they must push back.
"""

from typing import Final

from physics.dynamics.contact_constraints import NO_POINT
from physics.dynamics.contact_solver import DEPENETRATION_SPEED
from physics.dynamics.impulses import apply_normal_impulse, gather_motion, scatter_motion, separation_rate
from physics.dynamics.layout import WideContactConstraint
from physics.jit.gather_scatter import STATIC_ROW
from physics.jit.kernels import helper, kernel
from physics.jit.lane_views import lane_view
from physics.jit.rows import clear
from physics.jit.values import Lanes, dot, if_positive, larger, length, smaller, wide
from physics.state import NONE, State

PASSES: Final = 6
# In slops: the most that a pair is parted in a step, since a straight move must stand for a turn; and what is left to
# the solver.
MOST_PUSH: Final = 10.0
LEAST_OVERLAP: Final = 0.05


@helper
def _point_overlap(state: State, constraint: WideContactConstraint, number: int) -> Lanes:
    contact = lane_view(state.contacts, constraint.contacts)
    depth: Lanes = smaller(larger(-contact.points[number].separation, 0.0), contact.overlap)
    return if_positive(0.5 * NO_POINT - constraint.points[number].separation, depth, 0.0)


@helper
def _aim_points(state: State, constraint: WideContactConstraint) -> None:
    """Put in each point's separation the room that it has for pushes, and in `total_impulse` its true gap."""
    shifts = gather_motion(state.shifts, constraint)
    most = smaller(MOST_PUSH * constraint.slop, DEPENETRATION_SPEED * state.settings.timestep)
    for number in range(constraint.point_count):
        point, overlap = constraint.points[number], _point_overlap(state, constraint, number)
        room = larger(point.separation + separation_rate(constraint, shifts, point), 0.0)
        point.separation, point.total_impulse, point.impulse = room - smaller(overlap, most), room - overlap, wide(0.0)


@helper
def _push_points(state: State, constraint: WideContactConstraint) -> None:
    pushes = gather_motion(state.pushes, constraint)
    for number in range(constraint.point_count):
        point = constraint.points[number]
        added = larger(-point.mass * (point.separation + separation_rate(constraint, pushes, point)), -point.impulse)
        pushes, point.impulse = apply_normal_impulse(constraint, pushes, point, added), point.impulse + added
    scatter_motion(state.pushes, constraint, pushes)


@helper
def _store_overlaps(state: State, constraint: WideContactConstraint) -> None:
    """Note what is left of each overlap, and any that the pushes have made."""
    pushes, left = gather_motion(state.pushes, constraint), wide(0.0)
    for number in range(constraint.point_count):
        point = constraint.points[number]
        left = larger(left, -point.total_impulse - separation_rate(constraint, pushes, point))
    contact = lane_view(state.contacts, constraint.contacts)
    # A push is not quite the straight move that it is taken for, so a pair that was moved keeps a trace of overlap:
    # whatever depth it is next found at then counts as one too.
    moved, least = length(pushes.linear_b - pushes.linear_a), LEAST_OVERLAP * constraint.slop
    contact.overlap = if_positive(left - least, left, if_positive(moved - least, 1e-3 * least, 0.0))


@kernel
def separate_overlaps(state: State, first: int, last: int) -> None:
    """Move the group's overlapping bodies a little way apart, and with them whatever is in their way."""
    clear(state.pushes[STATIC_ROW])
    for index in range(state.group_bodies.first, state.group_bodies.last):
        clear(state.pushes[index])
    for place in range(first, last):
        _aim_points(state, state.contact_constraints[place])
    for _ in range(PASSES):
        for place in range(first, last):
            _push_points(state, state.contact_constraints[place])
    for place in range(first, last):
        _store_overlaps(state, state.contact_constraints[place])
    for index in range(state.group_bodies.first, state.group_bodies.last):
        push, shift, slot = state.pushes[index], state.shifts[index], state.solver_bodies[index].body
        if slot != NONE and dot(push.linear, push.linear) + dot(push.angular, push.angular) > 0:
            shift.linear, shift.angular = shift.linear + push.linear, shift.angular + push.angular
            state.island_nodes[slot].impacted = True

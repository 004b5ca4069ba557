"""Follows a round shape that swings about its body's centre, such as the tip of a top, through the substeps.

Other contacts keep their arms for the whole step. Here that would not do: a top turns by radians in a step, and with
a stale arm it gains energy and leans ever further.
"""

from physics.algebra import compose, rotate, turned, undone, zero
from physics.dynamics.layout import Bundle
from physics.jit.kernels import helper, kernel
from physics.jit.rows import lane_of
from physics.jit.values import cross, dot
from physics.state import Contact, State


@helper
def _track(state: State, bundle: Bundle, index: int, contact: Contact) -> None:
    row, lane, start = bundle.a[index], lane_of(bundle, index), state.bodies[contact.body_a].orientation
    mover, turn = state.movers[row], state.shifts[row].angular
    so_far = compose(turned(mover.orientation, turn - mover.turned), undone(start))
    # Arms are those of the middle of the coming substep.
    ahead, center = turned(so_far, state.velocities[row].angular * (state.substep / 2)), zero()
    for number in range(contact.count):
        point, solved = contact.points[number], lane.points[number]
        arm = point.arm_a + rotate(ahead, point.pivot) - point.pivot
        solved.lever_a, center = cross(arm, contact.normal), center + arm * point.weight
        # The solver will take the turn so far as a straight move along the lever, so add that back.
        solved.gap = (
            point.gap - dot(rotate(so_far, point.pivot) - point.pivot, contact.normal) + dot(turn, solved.lever_a)
        )
    lane.center_a = center


@kernel
def track_pivots(state: State, first: int, last: int) -> None:
    for place in range(first, last):
        bundle = state.bundles[place]
        for index in range(bundle.count if bundle.tracks else 0):
            contact = state.contacts[bundle.contacts[index]]
            if contact.tracked:
                _track(state, bundle, index, contact)

"""What a pile does differently with its contacts: which it leaves out of the solver, and what counts as an overlap."""

from physics.collision.separating_planes import closing_travel
from physics.jit.kernels import inline
from physics.jit.values import length
from physics.state import FAR, NONE, Contact, State


@inline
def is_pile_pair(state: State, contact: Contact) -> bool:
    """Return whether a contact is between two dynamic bodies, in a pile."""
    return contact.b_is_dynamic and state.bodies[contact.body_a].in_pile


@inline
def is_idle(state: State, contact: Contact) -> bool:
    """Return whether the solver can leave out a pair of a pile: it bears nothing, and its gaps will stay open."""
    if contact.count == 0 or contact.is_thin or not contact.in_pile:
        return False
    gap, load = FAR, 0.0
    for index in range(contact.count):
        point = contact.points[index]
        gap, load = min(gap, point.separation), load + point.force + point.mean_force
    if gap < contact.slop or load > 0:
        return False
    a, b = state.bodies[contact.body_a], state.bodies[contact.body_b]
    closing = contact.slop + closing_travel(a.travel, b.travel, contact.normal) + a.joint_margin + b.joint_margin
    return gap > closing + length(a.turn) * contact.lever_a + length(b.turn) * contact.lever_b


@inline
def has_sunk_in(state: State, contact: Contact) -> bool:
    """Return whether a pair's depth comes of a pile's load, and not of being made so. It must then push back."""
    a, b = state.bodies[contact.body_a], state.bodies[contact.body_b]
    is_parting = state.time < state.parting_until or state.time in (a.edited_at, b.edited_at)
    return a.in_pile and a.first_joint == NONE and not is_parting

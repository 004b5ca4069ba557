"""Finds the bodies that lie behind a particle through other layers of rope or cloth, so that a pinch can span those."""

from typing import Final

from physics.jit.kernels import helper
from physics.jit.rows import scratch
from physics.jit.values import WIDTH, Vec3, dot
from physics.soft.coupling import static_contact_at, true_gap
from physics.soft.layout import Backing, PatchSearch, Soft, SoftContact
from physics.state import NONE, State

ALIGNED: Final = 0.7  # The cosine between a body's normal and that of two layers which lie on it.
LEAST_WEIGHT: Final = 0.3  # A corner with less of a contact is too far from it to pass anything on.


@helper
def load_ground(state: State, particle: int, backing: Backing) -> None:
    """Fill a backing from a particle's nearest static contact."""
    lane = state.solver_particles[particle].ground
    ground = static_contact_at(state, lane)
    backing.candidate = state.static_contacts[lane // WIDTH].candidates[lane % WIDTH]
    backing.proxy = state.colliders[state.collider_candidates[backing.candidate].collider].body + 1
    backing.normal, backing.gap, backing.friction = ground.normal, ground.separation, ground.friction
    backing.origin = state.particles[particle].position - ground.normal * ground.separation
    backing.base, backing.thickness = particle, 0.0


@helper
def load_contact(contact: SoftContact, point: Vec3, backing: Backing) -> None:
    """Fill a backing from a contact with a body, at this point of the soft."""
    backing.candidate, backing.proxy = contact.candidate, contact.proxy
    backing.normal, backing.gap, backing.friction = contact.normal, true_gap(contact), contact.friction
    backing.origin = point - contact.normal * backing.gap
    backing.base, backing.thickness = contact.particles[0], 0.0


@helper
def _offer(state: State, particle: int, backing: Backing) -> bool:
    """Give a particle a backing, unless it has as near a one on that side. Return whether it took it."""
    own = state.pinch_particles[particle].backings
    side = int(own[0].proxy != NONE and dot(own[0].normal, backing.normal) < 0)
    if own[side].proxy != NONE and own[side].gap <= backing.gap + 1e-6:
        return False
    own[side] = backing
    return True


@helper
def seed_backings(state: State, soft: Soft) -> None:
    """Give each of a soft's particles the nearest body that it has a contact with, on either side."""
    backing = scratch(Backing)
    for index in range(soft.particles.first, soft.particles.last):
        own = state.pinch_particles[index].backings
        own[0].proxy = own[1].proxy = NONE
        if state.solver_particles[index].ground != NONE:
            load_ground(state, index, own[0])
    for index in range(soft.soft_contacts.first, soft.soft_contacts.last):
        contact = state.soft_contacts[index]
        if contact.count == 1:
            load_contact(contact, state.particles[contact.particles[0]].position, backing)
            _offer(state, contact.particles[0], backing)


@helper
def _pass_through(state: State, contact: SoftContact, corner: int, backing: Backing) -> bool:
    """Offer the backing of one corner of a contact between layers to the other layer. Return whether that took it."""
    passed, taken = scratch(Backing), False
    passed.proxy, passed.candidate, passed.base = backing.proxy, backing.candidate, backing.base
    passed.normal, passed.origin, passed.friction = backing.normal, backing.origin, backing.friction
    passed.gap, passed.thickness = backing.gap + true_gap(contact), backing.thickness + contact.thickness
    passed.layer_friction = contact.friction
    for other in range(4):
        if contact.weights[other] * contact.weights[corner] < 0 and abs(contact.weights[other]) > LEAST_WEIGHT:
            taken |= _offer(state, contact.particles[other], passed)
    return taken


@helper
def spread_backings(state: State, search: PatchSearch) -> bool:
    """Pass backings on through a patch's contacts with softs. Return whether any changed."""
    changed = False
    for index in range(search.contacts.first, search.contacts.last):
        contact = state.soft_contacts[index]
        for corner in range(4):
            weight = contact.weights[corner]
            for side in range(2 if abs(weight) > LEAST_WEIGHT else 0):
                backing = state.pinch_particles[contact.particles[corner]].backings[side]
                if backing.proxy != NONE and -weight * dot(backing.normal, contact.normal) > ALIGNED * abs(weight):
                    changed |= _pass_through(state, contact, corner, backing)
    return changed

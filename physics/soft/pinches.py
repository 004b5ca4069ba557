"""Finds pinches: the points at which a soft lies between two bodies.

A particle is too light to pass a load from one body to the other. So each pinch is a contact between the two bodies
themselves, which keeps them the soft's thickness apart. `pinch_solver` solves those.
"""

from typing import Final

from physics.algebra import zero
from physics.collision.convex import Convex
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import Array, clear, scratch
from physics.jit.store import resize
from physics.jit.values import Vec3, dot
from physics.soft.closest_points import place_part, point_distance
from physics.soft.coupling import inverse_mass_along, is_jointed, is_pinchable, true_gap
from physics.soft.layers import LEAST_WEIGHT, load_contact, seed_backings, spread_backings
from physics.soft.layout import Backing, PinchParticle, Soft, SoftContact
from physics.state import CYLINDER, FAR, NONE, State

OPPOSED: Final = -0.5  # The cosine between two contacts that pinch.
MOST_LAYERS: Final = 8
SIDE_TILT: Final = 0.1  # The sine up to which a cylinder lies on its side, and not on its rim.


@inline
def _opposes(state: State, contact: SoftContact, proxy: int, normal: Vec3) -> bool:
    """Return whether a contact with this proxy and normal could pinch a soft against another contact."""
    can_move = state.proxies[contact.proxy].is_dynamic or state.proxies[proxy].is_dynamic
    return can_move and proxy != contact.proxy and dot(contact.normal, normal) < OPPOSED


@helper
def _list_element_contacts(state: State, soft: Soft) -> None:
    contacts = state.soft_contacts
    for index in range(soft.particles.first, soft.particles.last):
        own = state.pinch_particles[index]
        own.contacts[0], own.contacts[1], own.carried = NONE, NONE, False
    for rank in range(2):
        for index in range(soft.soft_contacts.first, soft.soft_contacts.last):
            contact = contacts[index]
            for number in range(contact.count if contact.count > 1 else 0):
                listed = state.pinch_particles[contact.particles[number]].contacts
                if listed[rank] != NONE and true_gap(contacts[listed[rank]]) <= true_gap(contact):
                    continue
                if rank == 0 or _opposes(state, contacts[listed[0]], contact.proxy, contact.normal):
                    listed[rank] = index


@helper
def _point_of(state: State, contact: SoftContact) -> Vec3:
    point = zero()
    for number in range(contact.count):
        point += state.particles[contact.particles[number]].position * contact.weights[number]
    return point


@helper
def _keep_if_better(state: State, contact: SoftContact, other: Backing, best: Array[Backing]) -> None:
    if other.proxy != NONE and other.gap < best[0].gap and _opposes(state, contact, other.proxy, other.normal):
        best[0] = other


@helper
def _find_opposite(state: State, contact: SoftContact, best: Array[Backing]) -> bool:
    """Fill the first of `best` from the nearest body that backs one of a contact's particles, and opposes it."""
    other, best[0].gap = best[1], FAR
    for number in range(contact.count):
        own = state.pinch_particles[contact.particles[number]]
        for side in range(2):
            if own.backings[side].thickness == 0 or contact.weights[number] > LEAST_WEIGHT:
                _keep_if_better(state, contact, own.backings[side], best)
        # An element's contact is elsewhere than at this particle, so only another element's looks at it.
        for place in range(2 if contact.count > 1 else 0):
            if own.contacts[place] != NONE:
                element = state.soft_contacts[own.contacts[place]]
                load_contact(element, _point_of(state, element), other)
                _keep_if_better(state, contact, other, best)
    return best[0].gap < FAR


@helper
def _measure_opposite(state: State, soft: Soft, point: Vec3, other: Backing) -> None:
    """Bring a backing's gap and normal to another point than that of its own contact."""
    candidate, shape, proxy = state.collider_candidates[other.candidate], scratch(Convex), state.proxies[other.proxy]
    # By its plane, for a mesh's triangle: the point may well lie over the next one.
    gap = dot(point - other.origin, other.normal)
    if candidate.triangle == NONE:
        place_part(state, shape, state.colliders[candidate.collider], NONE, proxy.center, proxy.orientation)
        distance, other.normal = point_distance(state, shape, point)
        gap = distance - soft.radius
    other.gap = max(gap - other.thickness, other.gap) if other.thickness > 0 else gap


@helper
def _is_flatter(state: State, proxy: int, other: int) -> bool:
    """Return whether a soft is likelier to lie flat on one body than on another: the ground, or else the larger."""
    if not (state.proxies[proxy].is_dynamic and state.proxies[other].is_dynamic):
        return state.proxies[other].is_dynamic
    reach, other_reach = state.bodies[proxy - 1].reach, state.bodies[other - 1].reach
    return reach > other_reach or (reach == other_reach and proxy < other)


@helper
def _patch_of(state: State, first: int, a: int, b: int) -> int:
    """Return the patch of two proxies among those from `first` on, and add it if there is none."""
    patches, low, high = state.pinch_patches, min(a, b), max(a, b)
    for index in range(patches.count - 1, first - 1, -1):
        if patches[index].low == low and patches[index].high == high:
            return index
    resize(patches, patches.count + 1)
    patch = patches[patches.count - 1]
    clear(patch)
    patch.low, patch.high, patch.least_gap = low, high, FAR
    patch.is_jointed = is_jointed(state, a) or is_jointed(state, b)
    return patches.count - 1


@helper
def _bearing_arm(state: State, contact: SoftContact, point: Vec3, normal: Vec3) -> Vec3:
    """Return the arm at which a body bears on a pinch, whose normal leads into it.

    A round body bears on its lowest point. Anywhere else, its spin would count as an approach.
    """
    collider = state.colliders[state.collider_candidates[contact.candidate].collider]
    if collider.kind > CYLINDER:
        return contact.arm
    shape, proxy = scratch(Convex), state.proxies[contact.proxy]
    place_part(state, shape, collider, NONE, proxy.center, proxy.orientation)
    axis, radius = shape.axes.y, shape.radius + shape.size.x
    if shape.kind == CYLINDER and max(abs(dot(normal, axis)), abs(dot(contact.normal, axis))) > SIDE_TILT:
        return contact.arm
    height = min(max(dot(point - shape.position, axis), -shape.size.y), shape.size.y)
    return shape.position + axis * height - normal * radius - proxy.center


@helper
def _add_pinch(state: State, soft: Soft, index: int, other: Backing, first_patch: int) -> None:
    contact = state.soft_contacts[index]
    point, lies_on_other = _point_of(state, contact), _is_flatter(state, other.proxy, contact.proxy)
    if contact.count > 1 or other.thickness > 0:
        _measure_opposite(state, soft, point, other)
    elif not lies_on_other:
        return  # The particle's contact with the other body makes the same pinch.
    if dot(contact.normal, other.normal) > OPPOSED:
        return
    resize(state.pinches, state.pinches.count + 1)
    pinch, normal = state.pinches[state.pinches.count - 1], other.normal if lies_on_other else -contact.normal
    clear(pinch)
    pinch.contact, pinch.patch = index, _patch_of(state, first_patch, contact.proxy, other.proxy)
    pinch.normal, pinch.gap = normal, true_gap(contact) + other.gap
    pinch.lies_flat, pinch.base = not soft.is_rope and other.gap < soft.radius, NONE
    if other.thickness > 0:
        pinch.base, pinch.layer_friction = other.base, other.layer_friction
    a, b = pinch.a, pinch.b
    a.proxy, a.friction, a.arm = contact.proxy, contact.friction, _bearing_arm(state, contact, point, normal)
    b.proxy, b.friction = other.proxy, other.friction
    b.arm = point - other.normal * (soft.radius + other.thickness) - state.proxies[b.proxy].center
    inverse_mass = inverse_mass_along(state.proxies[a.proxy], a.arm, normal)
    inverse_mass += inverse_mass_along(state.proxies[b.proxy], b.arm, normal)
    pinch.mass = 1 / inverse_mass if inverse_mass > 1e-20 else 0.0


@helper
def _find_backings(state: State, first: int, last: int) -> None:
    for index in range(first, last):
        if is_pinchable(state, state.softs[index]):
            seed_backings(state, state.softs[index])
            _list_element_contacts(state, state.softs[index])
    for _ in range(MOST_LAYERS - 1):
        changed = False
        for index in range(first, last):
            soft = state.softs[index]
            for place in range(soft.patch_searches.first, soft.patch_searches.last if is_pinchable(state, soft) else 0):
                changed |= spread_backings(state, state.patch_searches[place])
        if not changed:
            break


@kernel
def find_pinches(state: State, first: int, last: int) -> None:
    """Make a pinch of each contact of a soft with a body that another body opposes."""
    resize(state.pinch_particles, state.particles.count)
    state.pinches.count = state.pinch_patches.count = 0
    _find_backings(state, first, last)
    best = scratch(PinchParticle).backings
    for number in range(first, last):
        soft, first_patch = state.softs[number], state.pinch_patches.count
        soft.pinches.first = state.pinches.count
        for index in range(soft.soft_contacts.first, soft.soft_contacts.last if is_pinchable(state, soft) else 0):
            if _find_opposite(state, state.soft_contacts[index], best):
                _add_pinch(state, soft, index, best[0], first_patch)
        soft.pinches.last = state.pinches.count

"""The awake set: the bodies and contacts that take part in a step. Its lists are remade only when it changes."""

from physics.dynamics.layout import PARTED, UNKNOWN, ContactSummary
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import clear
from physics.jit.store import append, make_room, resize
from physics.jit.values import dot
from physics.state import DYNAMIC, FAR, FREE, HEAD, KINEMATIC, Body, Contact, State


@inline
def is_awake(body: Body) -> bool:
    return body.motion_type >= KINEMATIC and not body.frozen


@inline
def is_compound(body: Body) -> bool:
    return body.motion_type == DYNAMIC and body.colliders.last - body.colliders.first > 1


@inline
def has_bulk_fluids(state: State) -> bool:
    """Return whether the world has any water, wind or air. Those act on a body's panels."""
    return state.liquids.count + state.winds.count > 0 or state.settings.air_density > 0


@inline
def has_fluids(state: State) -> bool:
    """Return whether the world has any fluid, free liquid included."""
    return has_bulk_fluids(state) or state.free_liquids.count > 0


@helper
def normal_force_of(contact: Contact) -> float:
    """Return the sum of the normal forces that a contact had in the last substep."""
    load = 0.0
    for index in range(contact.count):
        load += contact.points[index].force
    return load


@helper
def wake_island(state: State, slot: int) -> None:
    """Request that a sleeping body wake, with its whole island."""
    body = state.bodies[slot]
    if body.motion_type == DYNAMIC and body.frozen:
        state.bodies[body.island].wake_requested = True
        state.awake_set_stale, state.needs_wake_pass = True, 1


@helper
def activate_contact(state: State, index: int) -> None:
    """Append a contact to `active`."""
    resize(state.active, state.active.count + 1)
    pair, contact = state.active[state.active.count - 1], state.contacts[index]
    clear(pair)
    pair.contact, pair.body_a, pair.body_b = index, contact.body_a, contact.body_b
    pair.a, pair.b = contact.a, contact.b
    pair.is_compound = is_compound(state.bodies[contact.body_a]) and is_compound(state.bodies[contact.body_b])
    pair.may_cull = pair.is_compound and contact.role == HEAD and contact.count == 0 and contact.refreshes == 0


@kernel
def update_awake_set(state: State) -> None:
    """Wake the islands that were asked for, and list the awake bodies and their contacts if those have changed."""
    bodies = state.bodies
    resize(state.island_nodes, bodies.count)
    resize(state.immersions, bodies.count)
    state.needs_wake_pass, state.in_edge_pass = 0, False
    resize(state.flagged, bodies.count)
    if not state.awake_set_stale:
        return
    state.awake.count, state.active.count, state.any_frozen = 0, 0, False
    for slot in range(bodies.count):
        body = bodies[slot]
        if body.frozen and bodies[body.island].wake_requested:
            body.frozen, body.sleep_counter = False, 0
        state.any_frozen |= body.frozen
        if is_awake(body):
            append(state.awake, slot)
    for slot in range(bodies.count):
        bodies[slot].wake_requested = False
    resize(state.swept_spheres, state.colliders.count)
    for index in range(state.colliders.count):
        clear(state.swept_spheres[index])
        state.swept_spheres[index].radius = FAR
    for index in range(state.contacts.count):
        contact = state.contacts[index]
        if contact.role != FREE and (is_awake(bodies[contact.body_a]) or is_awake(bodies[contact.body_b])):
            activate_contact(state, index)
    state.awake_set_stale, state.unsorted = False, state.active.count


@helper
def destroy_contact(state: State, index: int) -> None:
    """Return a contact's row to the free list."""
    append(state.free_contacts, index)
    state.contacts[index].role, state.contacts[index].count = FREE, 0


@inline
def summarize_contact(state: State, index: int, summary: ContactSummary) -> None:
    """Copy into a summary what the serial stages need of a contact."""
    contact = state.contacts[index]
    summary.count = max(contact.count, int(contact.refreshes > 0))
    if summary.count > 0:
        a, b = state.bodies[contact.body_a], state.bodies[contact.body_b]
        summary.contact = index
        summary.body_a = contact.body_a
        summary.body_b = contact.body_b
        summary.motion_type_b = b.motion_type
        summary.tumbles = a.tumbles or (b.tumbles and contact.b_is_dynamic)
        summary.tracked, summary.hertz, summary.support_load = contact.tracked, contact.wanted_hertz, 0.0
        summary.refreshes, summary.overlaps = contact.refreshes, contact.overlap > 0
        summary.is_thin, summary.is_idle = contact.is_thin, False
        summary.is_loaded = (summary.is_thin or summary.refreshes > 0) and normal_force_of(contact) > 0
        if contact.count > 2:
            b_is_above = contact.b_is_dynamic and dot(contact.normal, state.settings.gravity) < 0
            summary.support_load = -normal_force_of(contact) if b_is_above else normal_force_of(contact)


@helper
def _destroy_parted(state: State) -> None:
    active, kept = state.active, 0
    for place in range(active.count):
        if state.pair_outcomes[place] == PARTED:
            destroy_contact(state, active[place].contact)
        else:
            active[kept], kept = active[place], kept + 1
    active.count = kept


@helper
def _collect_touching(state: State, wakes: bool) -> None:
    outcomes, places, touching = state.pair_outcomes, state.found, state.touching
    listed, count, any_parted = 0, 0, False
    make_room(state.free_contacts, state.contacts.count)
    resize(places, state.active.count + 1)
    for place in range(state.active.count):
        places[listed], listed = place, listed + (outcomes[place] & 1)
        any_parted |= outcomes[place] == PARTED
    resize(touching, listed)
    for index in range(listed):
        summary = state.contact_summaries[places[index]]
        if outcomes[places[index]] == UNKNOWN:
            summarize_contact(state, state.active[places[index]].contact, summary)
        touching[count], count = summary, count + (summary.count > 0)
    touching.count = count
    if any_parted:
        _destroy_parted(state)
    for place in range(count if wakes else 0):
        wake_island(state, touching[place].body_a)
        wake_island(state, touching[place].body_b)


@kernel
def collect_touching(state: State) -> None:
    """List the contacts that have points, destroy those whose AABBs have parted, and wake what is touched.

    What wakes here sends the plan round again, so that it takes a full part in this very step.
    """
    _collect_touching(state, state.any_frozen)


@kernel
def recollect_touching(state: State, first: int, last: int) -> None:
    """List the contacts that have points again, after the pass for internal edges. It wakes nothing."""
    _collect_touching(state, False)

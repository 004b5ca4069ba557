"""Makes a contact's manifold anew: one pair at a time, or eight of a pile's."""

import math

from physics.algebra import unit
from physics.collision.manifold_reuse import judge_reuse, note_poses
from physics.collision.manifolds import Manifold, store_manifold
from physics.collision.pile_contacts import is_pile_pair
from physics.collision.separating_planes import clearance_along
from physics.collision.speculative_contacts import (
    SweptPair,
    collide_convex,
    prepare_step_sweep,
)
from physics.collision.swift_pairs import calm_turn, choose_mesh_refreshes, refreshes_for
from physics.collision.triangle_mesh import collide_mesh
from physics.collision.wide_manifolds import (
    WideManifold,
    collide_wide,
    read_lane,
    set_lane,
)
from physics.jit.kernels import helper, inline
from physics.jit.rows import Array, lane_of, scratch
from physics.jit.values import WIDTH, Vec3, dot, length, vec3
from physics.state import MESH, Contact, State


@inline
def _nudge(contact: Contact) -> Vec3:
    """Return a tiny offset that differs from pair to pair, so that bodies in one place part as a cloud."""
    seed = contact.a * 0.7548776662 + contact.b * 0.5698402910
    return vec3(math.sin(seed * 127.1), math.sin(seed * 311.7), math.sin(seed * 74.7)) * 1e-12


@inline
def _guess_normal(contact: Contact, sweep: SweptPair) -> Vec3:
    """Return a contact's last normal if it has one, or else the way from one shape to the other."""
    if dot(contact.normal, contact.normal) > 0:
        return contact.normal
    return unit(sweep.b.position + sweep.b.inner_center - sweep.a.position - sweep.a.inner_center + _nudge(contact))


@helper
def _stays_clear(state: State, contact: Contact, sweep: SweptPair) -> bool:
    """Return whether a pair of a pile has no points and can get none in this step. If so, note its clearance."""
    if contact.count > 0 or not is_pile_pair(state, contact):
        return False
    normal = _guess_normal(contact, sweep)
    contact.clearance = clearance_along(state, contact, sweep, normal)
    if contact.clearance > 0:
        contact.normal, contact.refreshes, contact.refreshed, contact.reusable = normal, 0.0, False, True
    return contact.clearance > 0


@inline
def _store_with_clearance(state: State, contact: Contact, manifold: Manifold, in_substep: bool) -> None:
    store_manifold(state, contact, manifold, in_substep)
    contact.clearance = manifold.separation if manifold.count == 0 else 0.0


@inline
def build_manifold(state: State, contact: Contact, sweep: SweptPair, manifold: Manifold) -> None:
    """Build and store the manifold of two convex shapes, from the contact's last normal if it has one."""
    collide_convex(state, contact, sweep, _guess_normal(contact, sweep), manifold)
    _store_with_clearance(state, contact, manifold, sweep.in_substep)


@helper
def rebuild_manifold(state: State, contact: Contact) -> None:
    """Rebuild a contact's manifolds for the coming step, and decide how often that must be repeated within it."""
    sweep, manifold = scratch(SweptPair), scratch(Manifold)
    prepare_step_sweep(state, contact, sweep)
    # A second pass in one step has lost what the first knew of the last step.
    least = 0.0 if state.in_edge_pass and contact.refreshes > 0 else calm_turn(state, contact)
    if sweep.b.kind == MESH:
        contact.reusable = contact.flat = collide_mesh(state, contact, sweep)
        choose_mesh_refreshes(state, contact, sweep, least)
    elif not _stays_clear(state, contact, sweep):
        build_manifold(state, contact, sweep, manifold)
        contact.refreshes = refreshes_for(state, contact, sweep, manifold, least)
        judge_reuse(state, contact, manifold, length(sweep.approach) + sweep.rotation_sweep)
    contact.reusable &= contact.refreshes == 0
    note_poses(state, contact)


@helper
def rebuild_wide(state: State, places: Array[int], first: int, last: int, wide_class: int) -> int:
    """Rebuild the manifolds of up to eight pairs of one class. Return a bit for each that is done."""
    pairs, manifold = scratch(WideManifold), scratch(Manifold)
    for lane in range(WIDTH):
        set_lane(state, pairs, lane, state.active[places[min(first + lane, last - 1)]].contact)
    done = collide_wide(state, pairs, wide_class)
    for lane in range(last - first):
        if done >> lane & 1:
            contact = state.contacts[pairs.contacts[lane]]
            read_lane(pairs, lane, contact, manifold)
            _store_with_clearance(state, contact, manifold, False)
            contact.refreshes = 0.0
            judge_reuse(state, contact, manifold, lane_of(pairs, lane).moves)
            note_poses(state, contact)
    return done

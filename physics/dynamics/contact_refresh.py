"""Rebuilds the manifolds of swift pairs in each substep, so that the timestep does not decide what they do.

It comes after the bodies have moved and before they are relaxed. One manifold then serves the end of a substep and the
start of the next, as a joint's Jacobian does in RATTLE. A pair keeps its lane, so the constraint graph stays as it is.
"""

from typing import Final

from physics.algebra import integrate_rotation, zero
from physics.collision.manifolds import Manifold
from physics.collision.rebuilding import build_manifold
from physics.collision.speculative_contacts import SweptBody, SweptPair, prepare_sweep
from physics.collision.triangle_mesh import collide_mesh
from physics.dynamics.contact_constraints import load_manifolds, store_forces
from physics.dynamics.impulses import gather_motion, separation_rate, update_effective_mass
from physics.dynamics.layout import WideAnchors
from physics.jit.gather_scatter import STATIC_ROW
from physics.jit.kernels import helper, kernel
from physics.jit.rows import scratch
from physics.jit.values import length
from physics.state import DYNAMIC, HEAD, MESH, Contact, State

SAFE_SUBSTEPS: Final = 3.0  # A pair is not looked at while it is farther apart than it moves in this many.


@helper
def _sweep_through_substep(state: State, slot: int, index: int, swept: SweptBody) -> None:
    body = state.bodies[slot]
    swept.center, swept.orientation, swept.is_dynamic = body.center, body.orientation, body.motion_type == DYNAMIC
    swept.travel = swept.turn = zero()
    if index != STATIC_ROW:
        solver_body, shift, velocity = state.solver_bodies[index], state.shifts[index], state.velocities[index]
        swept.center += shift.linear
        swept.orientation = integrate_rotation(solver_body.orientation, shift.angular - solver_body.turned)
        delta = state.substep_motions[index].delta
        swept.travel = (velocity.linear + delta.linear) * state.substep
        swept.turn = (velocity.angular + delta.angular) * state.substep


@helper
def _refresh_contact(state: State, contact: Contact, index_a: int, index_b: int) -> None:
    sweep, a, b = scratch(SweptPair), state.colliders[contact.a], state.colliders[contact.b]
    _sweep_through_substep(state, contact.body_a, index_a, sweep.body_a)
    _sweep_through_substep(state, contact.body_b, index_b, sweep.body_b)
    sweep.approach, sweep.in_substep = sweep.body_a.travel - sweep.body_b.travel, True
    if b.kind == MESH:
        prepare_sweep(state, contact, sweep, 0.0)
        collide_mesh(state, contact, sweep)
        return
    moved = length(sweep.approach) + length(sweep.body_a.turn) * a.lever + length(sweep.body_b.turn) * b.lever
    contact.clearance -= moved
    if not contact.clearance > SAFE_SUBSTEPS * moved + min(a.margin, b.margin):
        prepare_sweep(state, contact, sweep, 0.0)
        build_manifold(state, contact, sweep, scratch(Manifold))


@kernel
def store_refreshed_impulses(state: State, first: int, last: int) -> None:
    """Write the impulses of swift pairs back to their contacts, for their next manifolds to inherit."""
    for place in range(first, last):
        store_forces(state, state.contact_constraints[state.refreshed_constraints[place]])


@kernel
def refresh_manifolds(state: State, first: int, last: int) -> None:
    """Rebuild the manifold of each swift pair, where its bodies now are."""
    for place in range(first, last):
        constraint = state.contact_constraints[state.refreshed_constraints[place]]
        for lane in range(constraint.count):
            contact = state.contacts[constraint.contacts[lane]]
            if contact.role == HEAD:
                _refresh_contact(state, contact, constraint.a[lane], constraint.b[lane])


@kernel
def load_refreshed_manifolds(state: State, first: int, last: int) -> None:
    """Fill the wide constraints of swift pairs from their new manifolds."""
    anchors = scratch(WideAnchors)
    for place in range(first, last):
        constraint = state.contact_constraints[state.refreshed_constraints[place]]
        load_manifolds(state, constraint, anchors)
        constraint.has_tracked, shifts = False, gather_motion(state.shifts, constraint)
        for number in range(constraint.point_count):
            # The solver adds the shifts since the start of the step, which this separation has in it already.
            point = constraint.points[number]
            point.separation -= separation_rate(constraint, shifts, point)
        update_effective_mass(state, constraint)

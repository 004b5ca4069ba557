"""Brings rows into the cache before they are read.

A large world's contacts, bodies and constraints do not fit in it.
"""

from typing import Final

from physics.dynamics.layout import SolverBody, SubstepMotion, WideContactConstraint, WidePoint
from physics.jit.gather_scatter import prefetch
from physics.jit.kernels import inline
from physics.jit.rows import CACHE_LINE, Row, layout_of
from physics.state import ActivePair, Body, Collider, Contact, ManifoldPoint, State


def _offset(row: type, name: str) -> int:
    return (layout_of(row).fields or {})[name][1]


def _size(row: type) -> int:
    return layout_of(row).dtype.itemsize


_POINTS, _POINT = _offset(Contact, "points"), _size(ManifoldPoint)
_BUILT, _CONTACT = _offset(Contact, "clearance"), _size(Contact)
_MOTION, _MOTION_END, _BODY = _offset(Body, "center"), _offset(Body, "spin"), _size(Body)
_INERTIA, _INERTIA_END = _offset(Body, "free_turns"), _offset(Body, "offset") + CACHE_LINE
_TUMBLES = _offset(Body, "tumbles")
_KIND, _SHAPE, _SHAPE_END = _offset(Collider, "kind"), _offset(Collider, "offset"), _offset(Collider, "friction")
_SOLVER_BODY = _size(SolverBody)
_SUBSTEP_MOTION = _size(SubstepMotion)
_WIDE_POINTS, _WIDE_POINT = _offset(WideContactConstraint, "points"), _size(WidePoint)
# Where the part of a wide constraint begins that each pass of the solver reads.
SOLVE_OFFSET, WARM_START_OFFSET, RELAX_OFFSET = (
    _offset(WideContactConstraint, "a"),
    _offset(WideContactConstraint, "rolling_impulse"),
    _offset(WideContactConstraint, "friction_mass"),
)
CACHED_CONSTRAINTS: Final = 1500  # For fewer, fetching costs more than it saves.


@inline
def _fetch(row: Row, start: int, end: int) -> None:
    for offset in range(start, end, CACHE_LINE):
        prefetch(row, offset)
    prefetch(row, end - 1)  # Rows do not start on cache lines.


@inline
def fetch_pair(state: State, contact: Contact) -> None:
    """Prefetch what the narrow phase reads for a contact. The contact's first line should be there already."""
    _fetch(contact, CACHE_LINE, _POINTS + contact.count * _POINT)
    _fetch(contact, _BUILT, _CONTACT)
    _fetch(state.bodies[contact.body_a], _MOTION, _MOTION_END)
    _fetch(state.bodies[contact.body_b], _MOTION, _MOTION_END)


@inline
def fetch_shapes(state: State, pair: ActivePair) -> None:
    """Prefetch the colliders of a pair whose manifold is to be rebuilt, and the rest of its contact."""
    _fetch(state.colliders[pair.a], _SHAPE, _SHAPE_END)
    _fetch(state.colliders[pair.b], _SHAPE, _SHAPE_END)
    prefetch(state.colliders[pair.a], _KIND)
    prefetch(state.colliders[pair.b], _KIND)
    _fetch(state.contacts[pair.contact], 0, _CONTACT)


@inline
def fetch_awake(state: State, place: int, last: int) -> int:
    """Prefetch the awake body that comes a little after this one, and return its slot."""
    slot = state.awake[min(place + 2, last - 1)]
    _fetch(state.bodies[slot], _MOTION, _BODY)
    return slot


@inline
def fetch_solver_body(state: State, index: int) -> None:
    _fetch(state.solver_bodies[index], 0, _SOLVER_BODY)
    _fetch(state.substep_motions[index], 0, _SUBSTEP_MOTION)
    prefetch(state.velocities[index], 0)
    prefetch(state.shifts[index], 0)
    prefetch(state.solver_masses[index], 0)
    prefetch(state.inverse_inertias[index], 0)


@inline
def fetch_inertia(body: Body) -> None:
    prefetch(body, _TUMBLES)
    _fetch(body, _INERTIA, _INERTIA_END)


@inline
def fetch_contacts(state: State, constraint: WideContactConstraint, point_count: int) -> None:
    for index in range(constraint.count):
        _fetch(state.contacts[constraint.contacts[index]], 0, _POINTS + point_count * _POINT)


@inline
def constraint_at(state: State, place: int, start: int) -> WideContactConstraint:
    """Return a wide constraint, and prefetch a later one from `start` bytes on. That likely has as many points."""
    constraint = state.contact_constraints[place]
    if state.contact_constraints.count > CACHED_CONSTRAINTS:
        coming = state.contact_constraints[min(place + 2, state.contact_constraints.count - 1)]
        _fetch(coming, start, _WIDE_POINTS + constraint.point_count * _WIDE_POINT)
    return constraint

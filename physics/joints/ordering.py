"""Sorts the step's joints into mechanisms, orders each so that its matrix is narrow, and lists their rows."""

from typing import Final

from physics.dynamics.awake_set import normal_force_of
from physics.dynamics.layout import MANIFOLD_POINTS, IslandNode
from physics.dynamics.solver_bodies import add_kinematic_proxy
from physics.jit.gather_scatter import STATIC_ROW
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import clear
from physics.jit.store import append, make_room, resize
from physics.jit.values import WIDTH
from physics.joints.couplings import end_slot
from physics.joints.graph import is_small_machine, joint_holds, motion_type_of, next_joint
from physics.joints.layout import (
    ANGLE,
    COORDINATES,
    FRICTION,
    GRAB,
    HIGH_LIMIT,
    LOCK,
    LOW_LIMIT,
    MOTOR,
    PULLEY,
    SIDE_A,
    SIDE_B,
    SPRING,
    SUM,
    SWING,
    TRAVEL,
    Drive,
    Joint,
    Mechanism,
)
from physics.state import DYNAMIC, FAR, KINEMATIC, NONE, State

MOST_ROWS: Final = 20  # Of one joint, and of grabs on all its bodies.
ROWS_OF_CONTACT: Final = MANIFOLD_POINTS + 3  # Friction has three.
MOST_CONTACT_ROWS: Final = 64  # Of one mechanism. Any other points are left to the contact solver.


@inline
def _island_of(state: State, joint: Joint) -> IslandNode:
    return state.island_nodes[
        state.island_nodes[joint.a if motion_type_of(state, joint.a) == DYNAMIC else joint.b].parent
    ]


@helper
def _gather_mechanism(state: State, seed: int, mechanism: Mechanism) -> None:
    """Append a mechanism's joints to `found`. That of a small machine has all the joints of its island.

    Two fingers must be solved together with what they hold, or each would undo the other's grip.
    """
    island = _island_of(state, state.joints[seed])
    if not is_small_machine(island):
        _gather_connected(state, seed, mechanism)
        return
    index, island.first_joint = island.first_joint, state.mechanisms.count - 1
    while index != NONE:
        if state.bins[index] == 0:
            _gather_connected(state, index, mechanism)
        index = state.joints[index].next_in_island
    mechanism.contact_room = ROWS_OF_CONTACT * island.contacts


@helper
def _gather_connected(state: State, seed: int, mechanism: Mechanism) -> None:
    """Append the joints that are connected to one, breadth first. `bins` marks the joints that have been taken."""
    order, taken = state.found, state.bins
    append(order, seed)
    place, taken[seed] = order.count - 1, 1
    while place < order.count:
        joint, place = state.joints[order[place]], place + 1
        for slot in (joint.a, joint.b):
            if motion_type_of(state, slot) != DYNAMIC or state.island_nodes[slot].in_mechanism:
                continue
            state.island_nodes[slot].in_mechanism, state.island_nodes[slot].first_joint_constraint = True, NONE
            mechanism.mass, mechanism.group = mechanism.mass + state.bodies[slot].mass, state.island_nodes[slot].group
            mechanism.contact_room += ROWS_OF_CONTACT * state.island_nodes[slot].driven_contacts
            index = state.bodies[slot].first_joint
            while index != NONE:
                if joint_holds(state, state.joints[index]) and taken[index] == 0:
                    append(order, index)
                    taken[index] = 1
                index = next_joint(state.joints[index], slot)


@helper
def _add_row(state: State, owner: int, kind: int, coordinate: int) -> None:
    state.constraint_rows.count += 1
    row = state.constraint_rows[state.constraint_rows.count - 1]
    row.constraint, row.kind, row.coordinate, row.partner = owner, kind, coordinate, NONE
    row.a, row.b = state.joint_constraints[owner].a, state.joint_constraints[owner].b
    row.free = kind != LOW_LIMIT and kind != HIGH_LIMIT
    row.impulse = row.curvature = row.spring_force = row.error = 0.0


@helper
def _add_drive_rows(state: State, owner: int, drive: Drive, coordinate: int) -> None:
    if drive.low == drive.high:
        _add_row(state, owner, LOCK, coordinate)
        return
    if drive.high < FAR:
        _add_row(state, owner, LOW_LIMIT, coordinate)
        _add_row(state, owner, HIGH_LIMIT, coordinate)
    if drive.force > 0:
        _add_row(state, owner, MOTOR, coordinate)
    if drive.stiffness > 0 or drive.damping > 0:
        _add_row(state, owner, SPRING, coordinate)


@helper
def _add_joint_rows(state: State, owner: int, joint: Joint) -> None:
    for coordinate in range(COORDINATES):
        if joint.locked >> coordinate & 1:
            _add_row(state, owner, LOCK, coordinate)
        elif joint.damped >> coordinate & 1 and (joint.damping > 0 or joint.friction > 0):
            _add_row(state, owner, FRICTION, coordinate)
    _add_drive_rows(state, owner, joint.along, TRAVEL)
    _add_drive_rows(state, owner, joint.about, ANGLE)
    if joint.swing_limit < FAR:
        _add_row(state, owner, HIGH_LIMIT, SWING)


@helper
def _add_coupling_rows(state: State, owner: int, joint: Joint, group: int) -> None:
    """Link a coupling's four ends, and add the row of its sum. A pulley also stops each body at its wheel."""
    constraint, partner = state.joint_constraints[owner], state.partner_rows[owner]
    ends = constraint.ends
    for end in range(4):
        ends[end] = _link_solver_body(state, end_slot(state, joint, end), owner, group)
    constraint.a, constraint.b = ends[0], ends[2] if joint.guide == PULLEY else ends[1]
    _add_row(state, owner, HIGH_LIMIT if joint.guide == PULLEY else LOCK, SUM)
    state.constraint_rows[state.constraint_rows.count - 1].partner = owner
    partner.a, partner.b = ends[2], ends[3]
    if joint.guide == PULLEY:
        _add_row(state, owner, LOW_LIMIT, SIDE_A)
        _add_row(state, owner, LOW_LIMIT, SIDE_B)
        if joint.along.damping > 0:
            _add_row(state, owner, SPRING, SIDE_A)
    for place in range(constraint.constraint_rows.first, state.constraint_rows.count):
        row = state.constraint_rows[place]
        row.a, row.b = (ends[2], ends[3]) if row.coordinate == SIDE_B else (ends[0], ends[1])


@helper
def _add_grab_rows(state: State, owner: int) -> None:
    """Add the rows of grabs, which are solved with the joints: pulling on a hand alone would never lift the rest."""
    for index in range(state.grabs.count):
        node = state.island_nodes[state.grabs[index].body]
        for axis in range(3 if node.grabbed and node.in_mechanism and node.first_joint_constraint == owner else 0):
            _add_row(state, owner, GRAB, axis)
            row = state.constraint_rows[state.constraint_rows.count - 1]
            row.source, row.a, row.b = index, node.solver_index, STATIC_ROW


@helper
def _link_solver_body(state: State, slot: int, owner: int, group: int) -> int:
    """Return the solver index of a joint's end, and mark a dynamic one as part of the latest mechanism."""
    motion_type = motion_type_of(state, slot)
    if motion_type != DYNAMIC:
        return add_kinematic_proxy(state, slot, group) if motion_type == KINEMATIC else STATIC_ROW
    node = state.island_nodes[slot]
    node.first_joint_constraint = owner if node.first_joint_constraint == NONE else node.first_joint_constraint
    state.joint_constraints[owner].first_neighbor = min(
        state.joint_constraints[owner].first_neighbor, node.first_joint_constraint
    )
    # Its orientation is needed in every substep.
    solver_body = state.solver_bodies[node.solver_index]
    solver_body.tumbles, solver_body.jointed, solver_body.mechanism = True, True, state.mechanisms.count - 1
    clear(state.substep_motions[node.solver_index].calm_squares)
    return node.solver_index


@helper
def _link_contact(state: State, lane: int, island: IslandNode, index: int) -> None:
    """Put a contact on the list of the mechanism with this index."""
    mechanism, constraint = state.mechanisms[index], state.contact_constraints[lane // WIDTH]
    state.mechanism_contacts.count += 1
    link = state.mechanism_contacts[state.mechanism_contacts.count - 1]
    link.constraint, link.lane, link.grips = lane // WIDTH, lane % WIDTH, island.drive_force > 0
    link.first_neighbor = mechanism.joint_constraints.last - 1
    for end in (state.solver_bodies[constraint.a[link.lane]], state.solver_bodies[constraint.b[link.lane]]):
        if end.jointed and end.mechanism == index:
            link.first_neighbor = min(link.first_neighbor, state.island_nodes[end.body].first_joint_constraint)
    link.next, mechanism.first_contact = mechanism.first_contact, state.mechanism_contacts.count - 1


@helper
def _link_contacts(state: State) -> None:
    """Give each mechanism the contacts that it solves, and the greatest load of any of its contacts."""
    state.mechanism_contacts.count = 0
    for place in range(state.driven_lanes.count):
        lane = state.driven_lanes[place]
        constraint = state.contact_constraints[lane // WIDTH]
        a, b = state.solver_bodies[constraint.a[lane % WIDTH]], state.solver_bodies[constraint.b[lane % WIDTH]]
        island = state.island_nodes[state.island_nodes[a.body].parent]
        if is_small_machine(island):
            _link_contact(state, lane, island, island.first_joint)
            continue
        is_own = a.jointed and (
            not state.contacts[constraint.contacts[lane % WIDTH]].b_is_dynamic
            or (b.jointed and a.mechanism == b.mechanism)
        )
        for end in (a, b):
            if end.jointed and not is_own:
                state.mechanisms[end.mechanism].is_linked = True
        if a.jointed:
            _link_contact(state, lane, island, a.mechanism)
        if b.jointed and not (a.jointed and a.mechanism == b.mechanism):
            _link_contact(state, lane, island, b.mechanism)
    for place in range(state.touching.count):
        summary = state.touching[place]
        for slot in (summary.body_a, summary.body_b if summary.motion_type_b == DYNAMIC else summary.body_a):
            if state.island_nodes[slot].jointed:
                mechanism = state.mechanisms[state.solver_bodies[state.island_nodes[slot].solver_index].mechanism]
                mechanism.load = max(mechanism.load, normal_force_of(state.contacts[summary.contact]))


@helper
def _sort_mechanisms(state: State) -> None:
    """List the mechanisms by their groups: first those that are linked, and then those that threads may share."""
    order = state.mechanism_order
    order.count = 0
    for number in range(state.groups.count):
        group = state.groups[number]
        for span, is_linked in ((group.linked_mechanisms, True), (group.lone_mechanisms, False)):
            span.first = order.count
            for index in range(state.mechanisms.count if group.solver_bodies.last > group.solver_bodies.first else 0):
                if state.mechanisms[index].group == number and state.mechanisms[index].is_linked == is_linked:
                    append(order, index)
            span.last = order.count


@kernel
def order_joints(state: State) -> None:
    """Sort the awake joints into mechanisms, and give each joint its constraint rows."""
    count = state.awake_joints.count
    state.mechanisms.count = state.found.count = 0
    if count == 0:
        return
    resize(state.bins, state.joints.count)
    resize(state.joint_constraints, count)
    resize(state.partner_rows, count)
    make_room(state.mechanism_order, count)
    rows = MOST_ROWS * count + min(2 * ROWS_OF_CONTACT * state.driven_lanes.count, MOST_CONTACT_ROWS * count)
    resize(state.pivots, rows)
    make_room(state.mechanism_contacts, 2 * state.driven_lanes.count)
    make_room(state.found, count)
    make_room(state.mechanisms, count)
    make_room(state.constraint_rows, rows)
    state.constraint_rows.count = 0
    for place in range(count):
        state.bins[state.awake_joints[place]] = 0
        _island_of(state, state.joints[state.awake_joints[place]]).first_joint = NONE
    for place in range(count - 1, -1, -1):
        joint = state.joints[state.awake_joints[place]]
        island = _island_of(state, joint)
        joint.next_in_island, island.first_joint = island.first_joint, state.awake_joints[place]
    for place in range(count):
        if state.bins[state.awake_joints[place]] != 0:
            continue
        state.mechanisms.count += 1
        mechanism = state.mechanisms[state.mechanisms.count - 1]
        clear(mechanism)
        first, mechanism.constraint_rows.first = state.found.count, state.constraint_rows.count
        _gather_mechanism(state, state.awake_joints[place], mechanism)
        last = state.found.count
        # The reverse of breadth first (Cuthill and McKee) keeps each row's cells near the diagonal.
        for index in range(first, last):
            constraint = state.joint_constraints[index]
            constraint.joint = state.found[first + last - 1 - index]
            constraint.first_neighbor = index
            constraint.needed_hertz = 0.0
            joint = state.joints[constraint.joint]
            constraint.constraint_rows.first = state.constraint_rows.count
            if joint.guide >= PULLEY:
                _add_coupling_rows(state, index, joint, mechanism.group)
            else:
                constraint.a = _link_solver_body(state, joint.a, index, mechanism.group)
                constraint.b = _link_solver_body(state, joint.b, index, mechanism.group)
                _add_joint_rows(state, index, joint)
            _add_grab_rows(state, index)
            constraint.constraint_rows.last = state.constraint_rows.count
        mechanism.joint_constraints.first = first
        mechanism.joint_constraints.last = last
        mechanism.constraint_rows.last = state.constraint_rows.count
        mechanism.contact_rows.first = mechanism.contact_rows.last = state.constraint_rows.count
        mechanism.first_contact, mechanism.contact_room = NONE, min(mechanism.contact_room, MOST_CONTACT_ROWS)
        state.constraint_rows.count += mechanism.contact_room
    _link_contacts(state)
    _sort_mechanisms(state)


@kernel
def make_room_for_matrices(state: State) -> None:
    """Give each mechanism room in `factors` for the largest matrix that it can have."""
    cells = 0
    for index in range(state.mechanisms.count):
        mechanism = state.mechanisms[index]
        mechanism.factors = cells
        for row in range(mechanism.constraint_rows.first, mechanism.constraint_rows.last):
            constraint = state.joint_constraints[state.constraint_rows[row].constraint]
            cells += row - state.joint_constraints[constraint.first_neighbor].constraint_rows.first
        cells += mechanism.contact_room * (
            mechanism.constraint_rows.last - mechanism.constraint_rows.first + mechanism.contact_room
        )
    resize(state.factors, cells)

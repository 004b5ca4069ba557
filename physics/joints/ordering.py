"""Sorts the step's joints into mechanisms, orders each so that its matrix is narrow, and lists their equations."""

from typing import Final

from physics.dynamics.constraint_graph import add_kinematic_proxy
from physics.jit.gather_scatter import STATIC_ROW
from physics.jit.kernels import helper, kernel
from physics.jit.rows import clear
from physics.jit.store import append, make_room, resize
from physics.joints.graph import holds, motion_type_of, next_joint
from physics.joints.layout import (
    ANGLE,
    COORDINATES,
    FRICTION,
    HIGH_LIMIT,
    LOCK,
    LOW_LIMIT,
    MOTOR,
    PULL,
    SPRING,
    SWING,
    TRAVEL,
    Drive,
    Joint,
    Mechanism,
)
from physics.state import DYNAMIC, FAR, KINEMATIC, NONE, State

MOST_ROWS: Final = 20  # Of one joint, and of grabs on both its bodies.


@helper
def _gather(state: State, seed: int, mechanism: Mechanism) -> None:
    """Append a mechanism's joints to `found`, breadth first. `bins` marks the joints that have been taken."""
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
            index = state.bodies[slot].first_joint
            while index != NONE:
                if holds(state, state.joints[index]) and taken[index] == 0:
                    append(order, index)
                    taken[index] = 1
                index = next_joint(state.joints[index], slot)


@helper
def _add(state: State, tie: int, kind: int, coordinate: int) -> None:
    state.constraint_rows.count += 1
    equation = state.constraint_rows[state.constraint_rows.count - 1]
    equation.tie, equation.kind, equation.coordinate = tie, kind, coordinate
    equation.a, equation.b = state.joint_constraints[tie].a, state.joint_constraints[tie].b
    equation.free = kind != LOW_LIMIT and kind != HIGH_LIMIT
    equation.impulse = equation.curvature = equation.spring_force = equation.error = 0.0


@helper
def _add_drive(state: State, tie: int, drive: Drive, coordinate: int) -> None:
    if drive.low == drive.high:
        _add(state, tie, LOCK, coordinate)
        return
    if drive.high < FAR:
        _add(state, tie, LOW_LIMIT, coordinate)
        _add(state, tie, HIGH_LIMIT, coordinate)
    if drive.force > 0:
        _add(state, tie, MOTOR, coordinate)
    if drive.stiffness > 0 or drive.damping > 0:
        _add(state, tie, SPRING, coordinate)


@helper
def _add_equations(state: State, tie: int, joint: Joint) -> None:
    for coordinate in range(COORDINATES):
        if joint.locked >> coordinate & 1:
            _add(state, tie, LOCK, coordinate)
        elif joint.damped >> coordinate & 1 and (joint.damping > 0 or joint.friction > 0):
            _add(state, tie, FRICTION, coordinate)
    _add_drive(state, tie, joint.along, TRAVEL)
    _add_drive(state, tie, joint.about, ANGLE)
    if joint.swing_limit < FAR:
        _add(state, tie, HIGH_LIMIT, SWING)


@helper
def _add_pulls(state: State, tie: int) -> None:
    """A grab is solved with the joints: pulling on a hand alone would never lift the rest."""
    for index in range(state.grabs.count):
        island_node = state.island_nodes[state.grabs[index].body]
        for axis in range(
            3 if island_node.grabbed and island_node.in_mechanism and island_node.first_joint_constraint == tie else 0
        ):
            _add(state, tie, PULL, axis)
            equation = state.constraint_rows[state.constraint_rows.count - 1]
            equation.grab, equation.a, equation.b = index, island_node.solver_index, STATIC_ROW


@helper
def _mover_for(state: State, slot: int, tie: int, group: int) -> int:
    mode = motion_type_of(state, slot)
    if mode != DYNAMIC:
        return add_kinematic_proxy(state, slot, group) if mode == KINEMATIC else STATIC_ROW
    island_node = state.island_nodes[slot]
    island_node.first_joint_constraint = (
        tie if island_node.first_joint_constraint == NONE else island_node.first_joint_constraint
    )
    state.joint_constraints[tie].first_neighbor = min(
        state.joint_constraints[tie].first_neighbor, island_node.first_joint_constraint
    )
    # Its orientation is needed in every substep.
    solver_body = state.solver_bodies[island_node.solver_index]
    solver_body.tumbles, solver_body.jointed, solver_body.mechanism = True, True, state.mechanisms.count - 1
    return island_node.solver_index


@kernel
def order_joints(state: State) -> None:
    count = state.awake_joints.count
    state.mechanisms.count = state.found.count = 0
    if count == 0:
        return
    resize(state.bins, state.joints.count)
    resize(state.joint_constraints, count)
    resize(state.pivots, MOST_ROWS * count)
    make_room(state.found, count)
    make_room(state.mechanisms, count)
    make_room(state.constraint_rows, MOST_ROWS * count)
    state.constraint_rows.count = 0
    for place in range(count):
        state.bins[state.awake_joints[place]] = 0
    for place in range(count):
        if state.bins[state.awake_joints[place]] != 0:
            continue
        state.mechanisms.count += 1
        mechanism = state.mechanisms[state.mechanisms.count - 1]
        clear(mechanism)
        first, mechanism.constraint_rows.first = state.found.count, state.constraint_rows.count
        _gather(state, state.awake_joints[place], mechanism)
        last = state.found.count
        # The reverse of breadth first (Cuthill and McKee) keeps each row's cells near the diagonal.
        for index in range(first, last):
            tie = state.joint_constraints[index]
            tie.joint, tie.first_neighbor, tie.needed_hertz = state.found[first + last - 1 - index], index, 0.0
            joint = state.joints[tie.joint]
            tie.a, tie.b = (
                _mover_for(state, joint.a, index, mechanism.group),
                _mover_for(state, joint.b, index, mechanism.group),
            )
            tie.constraint_rows.first = state.constraint_rows.count
            _add_equations(state, index, joint)
            _add_pulls(state, index)
            tie.constraint_rows.last = state.constraint_rows.count
        mechanism.joint_constraints.first, mechanism.joint_constraints.last, mechanism.constraint_rows.last = (
            first,
            last,
            state.constraint_rows.count,
        )


@kernel
def make_room_for_matrices(state: State) -> None:
    cells = 0
    for index in range(state.mechanisms.count):
        mechanism = state.mechanisms[index]
        mechanism.factors = cells
        for row in range(mechanism.constraint_rows.first, mechanism.constraint_rows.last):
            cells += (
                row
                - state.joint_constraints[
                    state.joint_constraints[state.constraint_rows[row].tie].first_neighbor
                ].constraint_rows.first
            )
    resize(state.factors, cells)

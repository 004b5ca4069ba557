"""Lets softs feel the joints of the bodies that they act on.

Joints are solved after the softs. Were it taken to be free, a light pulley would sink and tilt under its rope in each
substep, and the rope would gain energy and walk off it. So what its joints lock is taken out of a proxy's velocity and
of its inverse mass matrix. The body is afterwards given the plain impulses, and its joints then do the same to it.
"""

from typing import Annotated, Final

from physics.algebra import Axes, Symmetric, times, zero
from physics.fluids.inertia import inverse_mass_of
from physics.jit.kernels import helper, inline
from physics.jit.rows import Array, Row, clear, scratch
from physics.jit.values import Vec3, dot, vec3
from physics.joints.graph import motion_type_of
from physics.joints.layout import LOCK, MOTOR, PULLEY, TRAVEL, TURN_X, ConstraintRow, JointConstraint
from physics.soft.coupling import is_jointed, proxy_response
from physics.soft.layout import RigidProxy, Soft
from physics.state import DYNAMIC, FAR, State

# A dynamic body holds one that is lighter by this much. Two that held each other would both count the other's mass.
HEAVIER: Final = 2.0
PARTS: Final = 4  # The linear and the angular part of the body, and then those of its holder.


class PairVector(Row):
    """A velocity, an impulse or a Jacobian of two bodies."""

    parts: Annotated[Array[Vec3], PARTS]


class PairMobility(Row):
    """The velocities of a body and its holder, and what a unit impulse along each of their axes adds to those."""

    velocity: PairVector
    columns: Annotated[Array[PairVector], 3 * PARTS]


@inline
def _axis(number: int) -> Vec3:
    return vec3(1.0 * (number == 0), 1.0 * (number == 1), 1.0 * (number == 2))


@inline
def _product(a: PairVector, b: PairVector) -> float:
    total = 0.0
    for part in range(PARTS):
        total += dot(a.parts[part], b.parts[part])
    return total


@inline
def _add(target: PairVector, added: PairVector, factor: float) -> None:
    for part in range(PARTS):
        target.parts[part] += added.parts[part] * factor


@helper
def _load_pair(state: State, proxy: RigidProxy, holder: int, row: int, share: float, pair: PairMobility) -> None:
    """Fill `pair` from a proxy and its holder's slot and solver body, whose inverse mass counts `share` times."""
    clear(pair)
    velocity, inertia = pair.velocity.parts, state.inverse_inertias[row]
    velocity[0], velocity[1] = proxy.velocity, proxy.spin
    velocity[2], velocity[3] = state.velocities[row].linear, state.velocities[row].angular
    for number in range(3):
        axis, pushed, turned = _axis(number), pair.columns[number].parts, pair.columns[3 + number].parts
        pushed[0], pushed[1] = proxy_response(proxy, axis, zero())
        turned[0], turned[1] = proxy_response(proxy, zero(), axis)
        if share > 0:
            pair.columns[6 + number].parts[2] = (
                times(inverse_mass_of(state, row, state.bodies[holder].inverse_mass), axis) * share
            )
            pair.columns[9 + number].parts[3] = times(Symmetric(inertia.linear, inertia.angular), axis) * share


@helper
def _lock(pair: PairMobility, row: ConstraintRow, is_a: bool) -> None:
    """Take one row's coordinate out of a pair's velocity and mobility."""
    jacobian, response, own = scratch(PairVector), scratch(PairVector), 0 if is_a else 2
    jacobian.parts[own], jacobian.parts[own + 1] = row.linear, row.angular_a
    jacobian.parts[2 - own], jacobian.parts[3 - own] = -row.linear, -row.angular_b
    for part in range(PARTS):
        response.parts[part] = vec3(
            _product(pair.columns[3 * part], jacobian),
            _product(pair.columns[3 * part + 1], jacobian),
            _product(pair.columns[3 * part + 2], jacobian),
        )
    free = dot(row.linear, row.move_a + row.move_b) + dot(row.angular_a, row.turn_a) + dot(row.angular_b, row.turn_b)
    inverse_mass = _product(response, jacobian)
    if not inverse_mass > 1e-9 * free:
        return  # It only repeats earlier rows.
    # A joint gives a little under a great load, and a soft that did not know would shake it.
    inverse_mass += row.compliance if row.coordinate < TURN_X else 1e-9 * free
    _add(pair.velocity, response, -_product(pair.velocity, jacobian) / inverse_mass)
    for column in range(3 * PARTS):
        _add(pair.columns[column], response, -dot(response.parts[column // 3], _axis(column % 3)) / inverse_mass)


@inline
def _symmetric(x: Vec3, y: Vec3, z: Vec3) -> Symmetric[float]:
    return Symmetric(vec3(x.x, y.y, z.z), vec3(y.z, z.x, x.y))


@helper
def _store_pair(pair: PairMobility, proxy: RigidProxy) -> None:
    columns = pair.columns
    proxy.is_held, proxy.velocity, proxy.spin = True, pair.velocity.parts[0], pair.velocity.parts[1]
    proxy.held_inverse_mass = _symmetric(columns[0].parts[0], columns[1].parts[0], columns[2].parts[0])
    proxy.held_inverse_inertia = _symmetric(columns[3].parts[1], columns[4].parts[1], columns[5].parts[1])
    proxy.held_coupling = Axes(columns[3].parts[0], columns[4].parts[0], columns[5].parts[0])


@helper
def _load_motor(state: State, row: ConstraintRow, is_a: bool, proxy: RigidProxy) -> None:
    """Give a proxy the motor of this row, unless that is about to stop at a limit."""
    constraint, motor = state.joint_constraints[row.constraint], proxy.motor
    drive = state.joints[constraint.joint].along if row.coordinate == TRAVEL else state.joints[constraint.joint].about
    if drive.low < constraint.measured.coordinates[row.coordinate].value + 2 * drive.speed * state.substep < drive.high:
        holder, sign = state.velocities[row.b if is_a else row.a], 1.0 if is_a else -1.0
        motor.force, motor.linear, motor.angular = drive.force, row.linear, row.angular_a if is_a else row.angular_b
        motor.speed = sign * drive.speed + dot(row.linear, holder.linear)
        motor.speed += dot(row.angular_b if is_a else row.angular_a, holder.angular)


@helper
def _count_joints(state: State, first: int, last: int, row: int) -> int:
    count = 0
    for index in range(first, last):
        count += state.joint_constraints[index].a == row or state.joint_constraints[index].b == row
    return count


@helper
def _hold_by_joint(state: State, slot: int, constraint: JointConstraint, by_dynamic: bool) -> None:
    joint, proxy, pair = state.joints[constraint.joint], state.proxies[slot + 1], scratch(PairMobility)
    holder, row = (joint.b, constraint.b) if joint.a == slot else (joint.a, constraint.a)
    # If it broke, the body would fly off with impulses that were meant for the joint.
    if joint.broken or min(joint.break_force, joint.break_torque) < FAR:
        return
    if joint.guide >= PULLEY:  # A coupling has more ends than a pair.
        return
    share = 0.0
    if motion_type_of(state, holder) == DYNAMIC:
        if not by_dynamic or state.bodies[holder].mass < HEAVIER * state.bodies[slot].mass:
            return
        # Each body that it holds gets a share of its mass.
        span = state.mechanisms[state.solver_bodies[row].mechanism].joint_constraints
        share = float(_count_joints(state, span.first, span.last, row))
    _load_pair(state, proxy, holder, row, share, pair)
    for index in range(constraint.constraint_rows.first, constraint.constraint_rows.last):
        if state.constraint_rows[index].kind == LOCK:
            _lock(pair, state.constraint_rows[index], joint.a == slot)
        elif state.constraint_rows[index].kind == MOTOR and share == 0 and not proxy.pinches:
            _load_motor(state, state.constraint_rows[index], joint.a == slot, proxy)
    _store_pair(pair, proxy)


@helper
def hold_proxies(state: State, soft: Soft, by_dynamic: bool) -> None:
    """Hold each of a soft's proxies by its joints to what is not dynamic and, with `by_dynamic`, to heavier bodies."""
    for place in range(soft.coupled_bodies.first, soft.coupled_bodies.last):
        slot = state.coupled_bodies[place]
        proxy, row = state.proxies[slot + 1], state.island_nodes[slot].solver_index
        if proxy.is_held or not is_jointed(state, slot + 1):
            continue
        proxy.free_velocity, proxy.free_spin = proxy.velocity, proxy.spin
        span = state.mechanisms[state.solver_bodies[row].mechanism].joint_constraints
        for index in range(span.first, span.last):
            if state.joint_constraints[index].a == row or state.joint_constraints[index].b == row:
                _hold_by_joint(state, slot, state.joint_constraints[index], by_dynamic)
        proxy.start_velocity = proxy.velocity


@helper
def drive_proxies(state: State, soft: Soft, time: float, h: float) -> None:
    """Solve the motors of a soft's proxies for a small step. A rope would otherwise creep back over a driven pulley.

    Their impulses are not passed on to the bodies, which get them from their joints.
    """
    for place in range(soft.coupled_bodies.first, soft.coupled_bodies.last):
        proxy = state.proxies[state.coupled_bodies[place] + 1]
        motor = proxy.motor
        if motor.force > 0 and motor.time < time:
            linear, angular = proxy_response(proxy, motor.linear, motor.angular)
            lag = motor.speed - dot(motor.linear, proxy.velocity) - dot(motor.angular, proxy.spin)
            impulse = lag / (dot(motor.linear, linear) + dot(motor.angular, angular) + 1e-30)
            impulse, motor.time = min(max(impulse, -motor.force * h), motor.force * h), time
            proxy.velocity, proxy.spin = proxy.velocity + linear * impulse, proxy.spin + angular * impulse
            proxy.shift -= linear * (impulse * (time - h))
            proxy.turn -= angular * (impulse * (time - h))


@helper
def release_proxies(state: State, soft: Soft) -> None:
    """Give a soft's held proxies the velocities that its impulses would have left them with, had they been free."""
    for place in range(soft.coupled_bodies.first, soft.coupled_bodies.last):
        proxy = state.proxies[state.coupled_bodies[place] + 1]
        if proxy.is_held:
            proxy.is_held, proxy.velocity, proxy.spin = False, proxy.free_velocity, proxy.free_spin
        if proxy.is_dynamic:
            proxy.start_velocity = proxy.velocity

"""Takes a rider round the corners of a polyline with its speed kept. Holding it to the new line would stop it dead."""

from physics.algebra import compose, conjugate, integrate_rotation, rotate
from physics.jit.gather_scatter import STATIC_ROW
from physics.jit.kernels import helper
from physics.jit.values import cross, dot
from physics.joints.jacobians import measure_joint
from physics.joints.layout import TRAVEL, TURN_X, JointConstraint
from physics.joints.path_queries import tangent_at
from physics.state import State


@helper
def _turn_corner(state: State, constraint: JointConstraint, before: int, after: int, overshoot: float) -> None:
    joint, arm = state.joints[constraint.joint], constraint.measured.arm_a
    solver_body = state.solver_bodies[constraint.a]
    velocity = state.velocities[constraint.a]
    shift = state.shifts[constraint.a]
    body, path = state.bodies[joint.a], state.bodies[joint.b].orientation
    old, new = rotate(path, tangent_at(state, before)), rotate(path, tangent_at(state, after))
    change = (new - old) * dot(velocity.linear + cross(velocity.angular, arm), old)
    velocity.linear += change * body.inverse_mass * body.mass
    shift.linear += (new - old) * overshoot * body.inverse_mass * body.mass
    constraint.impulse += change * body.mass
    if joint.locked >> TURN_X & 1:
        turn = compose(
            compose(path, state.stations[after].frame), conjugate(compose(path, state.stations[before].frame))
        )
        solver_body.orientation = compose(
            turn, integrate_rotation(solver_body.orientation, shift.angular - solver_body.turned)
        )
        solver_body.turned = shift.angular
        shift.linear += arm - rotate(turn, arm)


@helper
def turn_corners(state: State, constraint: JointConstraint) -> None:
    """Take a rider round each corner that it has passed.

    A polyline's stations come in pairs, at the ends of each line. A closed one has one more, back at its start.
    """
    joint, stations = state.joints[constraint.joint], state.stations
    path = state.bodies[joint.b]
    first, last = path.stations.first, path.stations.last - (3 if path.closed else 2)
    for _ in range(0 if constraint.a == STATIC_ROW else 16):
        line, distance = joint.station, constraint.measured.coordinates[TRAVEL].value
        if distance > stations[line + 1].distance + 1e-9 and (line < last or path.closed):
            overshoot, joint.station = distance - stations[line + 1].distance, line + 2 if line < last else first
            joint.travel = stations[joint.station].distance + overshoot
        elif distance < stations[line].distance - 1e-9 and (line > first or path.closed):
            overshoot, joint.station = distance - stations[line].distance, line - 2 if line > first else last
            joint.travel = stations[joint.station + 1].distance + overshoot
        else:
            return
        _turn_corner(state, constraint, line, joint.station, overshoot)
        measure_joint(state, state.joints[constraint.joint], constraint.a, constraint.b, 0.0, constraint.measured)

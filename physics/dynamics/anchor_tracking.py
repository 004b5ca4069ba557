"""Follows a round shape that swings about its body's centre, such as the tip of a top, through the substeps.

Other contacts keep their anchors for the whole step. Here that would not do: a top turns by radians in a step, and with
a stale anchor it gains energy and leans ever further.
"""

from physics.algebra import compose, conjugate, integrate_rotation
from physics.dynamics.layout import WideAnchors, WideContactConstraint
from physics.jit.gather_scatter import gather
from physics.jit.kernels import helper
from physics.jit.lane_views import lane_view
from physics.jit.values import cross, dot, vec3, wide
from physics.state import State


@helper
def update_tracked_rotation(state: State, row: int) -> None:
    """Store a solver body's rotation since the start of the step."""
    solver_body, rotation = state.solver_bodies[row], state.tracked_rotations[row]
    now = integrate_rotation(solver_body.orientation, state.shifts[row].angular - solver_body.turned)
    rotation.xyz, rotation.w = compose(now, conjugate(state.bodies[solver_body.body].orientation))


@helper
def track_anchors(state: State, constraint: WideContactConstraint, anchors: WideAnchors) -> None:
    """Move a constraint's anchors on body a with that body.

    A lane that is not tracked has no pivots, and stays as it is.
    """
    rotation = lane_view(state.tracked_rotations, constraint.a)
    turn = gather(state.shifts, constraint.a)[1] * anchors.tracked
    xyz, w, center = rotation.xyz, rotation.w, vec3(wide(0.0), wide(0.0), wide(0.0))
    for number in range(constraint.point_count):
        point, solved = anchors.points[number], constraint.points[number]
        twice = cross(xyz, point.pivot) * 2
        offset = twice * w + cross(xyz, twice)
        # The anchor of this very moment, as in SHAKE. One from amid the substep damps rocking and drives a slow top.
        arm = point.arm_a + offset
        solved.lever_a, center = cross(arm, constraint.normal), center + arm * point.weight
        # The solver will take the turn so far as a straight move along the lever, so add that back.
        solved.separation = point.separation - dot(offset, constraint.normal) + dot(turn, solved.lever_a)
    constraint.center_a = center

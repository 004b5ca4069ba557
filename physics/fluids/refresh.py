"""Works a swift body's immersion out anew within the step, so that the timestep does not decide how it flies.

An arrow swings, a sheet of paper flutters and a stone skips in a few steps or less.
"""

from physics.algebra import integrate_rotation
from physics.dynamics.free_flight import move_in_fluid
from physics.dynamics.solver_bodies import load_fluid_motion
from physics.fluids.inertia import carry_fluid
from physics.jit.kernels import inline, kernel
from physics.jit.store import make_room
from physics.state import State
from physics.water.buoyancy_solver import prepare_waterline
from physics.water.sampling import restore_waves, shift_waves


@inline
def _substeps(state: State) -> int:
    return state.groups[state.groups_left].substeps


@kernel
def list_swift_immersed(state: State, first: int, last: int) -> None:
    """Make a job of each body that is due, and put its present pose and motion in its row for the while."""
    make_room(state.immersion_jobs, last - first)
    state.immersion_jobs.count, done = 0, _substeps(state) - state.substeps_left
    for index in range(first, last if done > 0 else first):
        solver_body = state.solver_bodies[index]
        if not (solver_body.in_fluid and done % solver_body.fluid_stride == 0):
            continue
        state.immersion_jobs.count += 1
        job, body = state.immersion_jobs[state.immersion_jobs.count - 1], state.bodies[solver_body.body]
        job.body, job.starts_step, job.in_tunnel = solver_body.body, False, False
        job.overlaps.first = job.overlaps.last = 0
        job.lead = (solver_body.fluid_stride - 1) * state.substep / 2
        job.center, job.orientation, job.velocity, job.spin = body.center, body.orientation, body.velocity, body.spin
        carry_fluid(body, state.immersions[job.body])
        shift, velocity = state.shifts[index], state.velocities[index]
        body.center, body.velocity, body.spin = body.center + shift.linear, velocity.linear, velocity.angular
        body.orientation = integrate_rotation(solver_body.orientation, shift.angular - solver_body.turned)
    if state.immersion_jobs.count > 0:
        shift_waves(state, done * state.substep)


@kernel
def apply_swift_immersions(state: State, first: int, last: int) -> None:
    """Give each job's solver body its new mass and acceleration, and put its row back as it was."""
    for place in range(first, last):
        job = state.immersion_jobs[place]
        body, immersion = state.bodies[job.body], state.immersions[job.body]
        index = state.island_nodes[job.body].solver_index
        stride = min(state.solver_bodies[index].fluid_stride, state.substeps_left)
        immersion.in_fluid = True
        move_in_fluid(state, job.body, stride * state.substep)
        load_fluid_motion(state, body, index, _substeps(state))
        prepare_waterline(state, index)
        body.center, body.orientation, body.velocity, body.spin = job.center, job.orientation, job.velocity, job.spin
    state.immersion_jobs.count = 0
    restore_waves(state)

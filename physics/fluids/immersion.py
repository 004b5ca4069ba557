"""Works out what liquids and air do to bodies: at the start of a step, within it for swift ones, and for read-outs."""

from typing import Final

from physics.algebra import integrate_rotation
from physics.dynamics.awake_set import has_bulk_fluids, has_fluids
from physics.fluids.air import add_air, add_tunnel
from physics.fluids.drag import add_own_drag
from physics.fluids.inertia import wanted_refreshes
from physics.fluids.layout import Bound
from physics.jit.kernels import kernel
from physics.jit.rows import clear, scratch
from physics.jit.store import make_room, resize
from physics.state import ABSENT, DYNAMIC, NONE, RestartStepError, State
from physics.water.buoyancy import add_liquids, count_liquids_near
from physics.water.face_integrals import WettedSums
from physics.water.sampling import AWAKE_AMPLITUDE

MOST_REFRESHES: Final = 32.0


@kernel
def require_panels(state: State) -> None:
    """Hand the step back to Python if a fluid may meet a body that has no panels."""
    if state.needs_panels and has_bulk_fluids(state):
        raise RestartStepError


@kernel
def list_immersed(state: State) -> None:
    """Make a job of each awake body that a fluid may act on. None moves a kinematic body, but it makes ripples."""
    state.liquid_overlaps.count = state.immersion_jobs.count = 0
    state.has_swift_immersions, overlaps = False, 0
    make_room(state.immersion_jobs, state.awake.count if has_fluids(state) else 0)
    # Substeps move at each one's final velocity, so their mean pose is short of the middle of the step. A body that
    # is alone takes half of them.
    lead = state.settings.timestep * max(1 - 2 / state.settings.substeps, 0.0) / 2
    for place in range(state.awake.count):
        slot = state.awake[place]
        state.immersions[slot].in_fluid = False
        body = state.bodies[slot]
        if has_fluids(state) and (body.motion_type == DYNAMIC or state.liquids.count > 0):
            state.immersion_jobs.count += 1
            job = state.immersion_jobs[state.immersion_jobs.count - 1]
            job.body, job.starts_step, job.in_tunnel, job.lead = slot, True, False, 0.0 if body.is_swift else lead
            job.overlaps.first = overlaps
            overlaps += count_liquids_near(state, body)
            job.overlaps.last = overlaps
    resize(state.liquid_overlaps, overlaps)


@kernel
def compute_immersions(state: State, first: int, last: int) -> None:
    """Fill the `Immersion` of each job's body."""
    taken, surface = scratch(WettedSums), scratch(Bound)
    for index in range(first, last):
        job = state.immersion_jobs[index]
        body, immersion = state.bodies[job.body], state.immersions[job.body]
        clear(immersion)
        clear(taken)
        for row in range(job.overlaps.first, job.overlaps.last):
            state.liquid_overlaps[row].liquid = NONE
        if job.in_tunnel:
            add_tunnel(state, body, immersion)
        if job.in_tunnel or body.motion_type == ABSENT or body.solid_volume == 0:
            continue
        orientation = integrate_rotation(body.orientation, body.spin * job.lead)
        if state.liquids.count > 0:
            add_liquids(state, job, orientation, surface, taken, immersion)
        if body.volume > 0 and (state.winds.count > 0 or state.settings.air_density > 0):
            add_air(state, body, orientation, surface, taken, immersion)
        immersion.in_fluid &= body.motion_type == DYNAMIC
        if immersion.in_fluid if job.starts_step else not state.reads_out_flow:
            add_own_drag(state, body, immersion)
        if job.starts_step and immersion.in_fluid:
            immersion.refreshes = min(wanted_refreshes(state, body, immersion), MOST_REFRESHES)
            if immersion.refreshes > 1:  # Threads share this flag, so it is only ever set.
                state.has_swift_immersions = True
        if job.starts_step and immersion.wave_amplitude > AWAKE_AMPLITUDE:
            body.sleep_counter, immersion.keeps_awake = 0, True

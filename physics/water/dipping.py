"""Lets a moving dummy scoop up water. Its hollows keep nothing dry, as a rigid body's do: they only come up full."""

import math

from physics.jit.kernels import helper, kernel
from physics.jit.rows import scratch
from physics.state import KINEMATIC, Body, State
from physics.water.face_integrals import WettedSums
from physics.water.flooding import LEAST_HELD, MOST_HELD, inflow_of, rim_heights, volume_over
from physics.water.layout import HollowRow, LiquidRow
from physics.water.sampling import level_at
from physics.water.wave_averaging import is_over


@helper
def _is_near(state: State, liquid: LiquidRow, body: Body) -> bool:
    height = body.center.y - state.bodies[liquid.body].center.y
    return -liquid.size.y - body.reach < height < liquid.rim + body.reach and is_over(state, liquid, body, body.reach)


@helper
def _dip(state: State, hollow: HollowRow, body: Body) -> None:
    low, clearance = rim_heights(state, body, hollow)[0], math.inf
    for index in range(state.liquids.count):
        liquid = state.liquids[index]
        if not _is_near(state, liquid, body):
            continue
        if inflow_of(state, liquid, body, hollow) > 0:
            hollow.flooded, hollow.source = 1.0, liquid.body
            return
        clearance = min(clearance, body.center.y + low - level_at(state, liquid, body.center))
    if hollow.flooded > 0 and clearance > MOST_HELD * hollow.volume ** (1 / 3):
        hollow.held = hollow.volume - volume_over(state, body, hollow, low, scratch(WettedSums))
        hollow.flooded, hollow.is_lifted = 0.0, hollow.held > LEAST_HELD * hollow.volume
        state.hollow_lifted |= hollow.is_lifted


@kernel
def dip_dummies(state: State, first: int, last: int) -> None:
    """Have Python find the hollows of each dummy that moves in a water, and note those that come up full."""
    for place in range(state.awake.count):
        body = state.bodies[state.awake[place]]
        for index in range(first, last if body.motion_type == KINEMATIC and not body.has_dipped else first):
            if _is_near(state, state.liquids[index], body):
                body.has_dipped = body.lacks_hollows = state.dummy_dipped = True
    for index in range(state.dummy_hollows.count):
        hollow = state.dummy_hollows[index]
        if state.bodies[hollow.body].motion_type == KINEMATIC:
            _dip(state, hollow, state.bodies[hollow.body])

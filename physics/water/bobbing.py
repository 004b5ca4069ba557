"""What a float loses to the waves that it makes.

Its damping comes from its shape, so that it bobs alike in a pool of any size. It also feels the ripples that it makes
on the grid, which do some of that work, well or badly as their cells are fine or coarse. Their pull at its own
frequency is known, and is allowed for.
"""

import math
from typing import Final

from physics.algebra import Symmetric, diagonal_about, times
from physics.dynamics.inertia import principal_axes
from physics.fluids.drag import add_linear_drag
from physics.fluids.layout import Immersion
from physics.jit.kernels import helper, inline
from physics.jit.values import larger, vec3
from physics.state import Body, State
from physics.water.footprints import RANGE, SPREAD
from physics.water.layout import LiquidOverlap, LiquidRow

# Rocking has this damping ratio, and slow drift and turning on the surface DRIFT_SHARE of that damping.
SWAY_RATIO: Final = 0.1
DRIFT_SHARE: Final = 0.1
DRIFT_FROUDE: Final = 0.01  # That only brings a float to rest, and fades above this Froude number: a boat must sail.
CARRIED_WATER: Final = 0.25  # Times density × waterline area^1.5. A disc on the surface has 0.24.
# A waterline carries at least a layer of this share of its width, up to so many times what its hull displaces; and
# sideways this share of that.
LEAST_LAYER, MOST_FLATNESS, LEAST_SURGE = 0.15, 4.0, 0.02
LEAST_RATIO: Final = 0.005  # A spar makes next to no waves, and loses this much to its boundary layer.
GRID_SHARE: Final = 0.7  # The most of a float's damping that is left to the grid.
GRID_CREDIT: Final = 0.72  # Ripples take a swing to build up, and only so much of their damping is counted on.
RINGING_MASS: Final = 0.93  # Of the added mass that a sudden push meets, what a hull has as it bobs.
MOST_TUNING: Final = 0.25  # Of its mass.


@inline
def sway_time(state: State, liquid: LiquidRow, body: Body, area: float) -> float:
    """Return the damping over the stiffness, for a float with this area of waterline to have `SWAY_RATIO`."""
    mass = body.mass + CARRIED_WATER * liquid.density * area * math.sqrt(area)
    # A waterline that is only a sliver would give a time without bound.
    return min(2 * SWAY_RATIO * math.sqrt(mass / (-liquid.density_contrast * state.settings.gravity.y * area)), 0.2)


@inline
def _variances(overlap: LiquidOverlap) -> tuple[float, float]:
    """Return a waterline's variance across its narrowest way, and how much more it has along its longest."""
    per_area = 1 / overlap.waterline.x
    middle, spread = overlap.waterline * per_area, overlap.waterline_spread * per_area
    xx, zz, xz = spread.x - middle.y**2, spread.y - middle.z**2, spread.z - middle.y * middle.z
    split = math.sqrt((xx - zz) ** 2 + 4 * xz * xz)
    return max(xx + zz - split, 0.0) / 2, split


@inline
def _add_least_mass(liquid: LiquidRow, overlap: LiquidOverlap, width: float, immersion: Immersion) -> None:
    """Give a hull that barely touches the added mass of its waterline, which is finer than its panels."""
    added = immersion.added_mass
    least = min(LEAST_LAYER * width * overlap.waterline.x, MOST_FLATNESS * overlap.volume) * liquid.density
    if least > added.diagonal.y or LEAST_SURGE * least > min(added.diagonal.x, added.diagonal.z):
        immersion.added_mass = Symmetric(larger(added.diagonal, vec3(LEAST_SURGE, 1.0, LEAST_SURGE) * least), added.off)


@inline
def _heave_ratio(overlap: LiquidOverlap, narrow: float, split: float, k: float, own_share: float) -> float:
    """Return the damping ratio of a float's heave, for its waterline's variances and its waves' wavenumber `k`.

    A hull makes waves as strongly as they would push it (Haskind; Newman, 1962). That push is the spring of its
    waterline less the inertia of its added mass, which leaves its `own_share` of the mass. It fades with the draft, and
    with a waterline that is wide for the waves. The numbers are fitted to a panel method (Capytaine), for 14 hulls from
    a spar to a raft.
    """
    area = overlap.waterline.x
    push = (0.25 + 0.75 * own_share) * math.exp(k * (-1.3 * overlap.volume / area))
    widths = (1 + 0.4 * k * k * narrow) * math.sqrt(1 + 0.7 * k * k * split)
    return max(push * push * (0.23 * k * k * area / widths), LEAST_RATIO)


@inline
def _grid_response(x: float) -> tuple[float, float]:
    """Return the stiffness, and the damping times ω, that a float's own ripples add, over their stiffness at high ω.

    `x` is the wavenumber times the footprint's standard deviation. They are the parts of 2x·∫ u·e^(−u²) / (x − u) du.
    """
    square = x * x
    spring = x * (square - 0.613) * (square - 0.746 * x + 9.463) / (square * (square * x + 0.88) + 2.531)  # Within 0.1.
    return spring, math.tau * square * math.exp(-square)


@helper
def add_wave_damping(state: State, liquid: LiquidRow, body: Body, overlap: LiquidOverlap, immersion: Immersion) -> None:
    """Add the damping of a float's bobbing, rocking and drift, and settle how strong its ripples are."""
    h, gravity, area = state.settings.timestep, -state.settings.gravity.y, overlap.waterline.x
    (narrow, split), stiffness = _variances(overlap), liquid.density_contrast * gravity * area
    _add_least_mass(liquid, overlap, math.sqrt(12 * narrow), immersion)
    added = immersion.added_mass.diagonal.y
    mass = body.mass + added * RINGING_MASS
    immersion.tuning_mass = -added * (1 - RINGING_MASS) * min(area / body.reach**2 * 10, 1.0)
    k = stiffness / (mass * gravity * liquid.gravity_share)
    # The damping times ω, over the stiffness.
    loss, time = 2 * _heave_ratio(overlap, narrow, split, k, body.mass / mass), 0.0
    if overlap.in_ripples and liquid.interaction > 0:
        footprint = overlap.footprint
        pull = (area - overlap.volume * overlap.fade_rate) ** 2 * footprint.sharpness / area
        spring, damping = _grid_response(k * footprint.range * (1 / (RANGE * math.sqrt(SPREAD))))
        overlap.radiation = min(GRID_SHARE * loss / (pull * damping + 1e-300), 1.0)
        pull *= overlap.radiation * liquid.interaction
        loss = max(loss - pull * damping * GRID_CREDIT, 0.0)
        immersion.tuning_mass += mass * min(max(pull * spring, -MOST_TUNING), MOST_TUNING)
        time = h * min(pull, 1.0)  # Ripples are felt a step late, which would feed its bobbing; and a tank's level too.
    time += min(loss * math.sqrt(mass / stiffness), 0.2) + h * liquid.waterline_share / (1 - liquid.waterline_share)
    immersion.damping_time = max(immersion.damping_time, time)

    sway, drift = sway_time(state, liquid, body, area), body.velocity - overlap.flow
    froude_ratio = (drift.x**2 + drift.z**2) / (DRIFT_FROUDE**2 * gravity * body.reach + 1e-30)
    drift_time, rocking_time = DRIFT_SHARE * sway / (1 + froude_ratio * froude_ratio), max(sway, h) - min(time, sway)
    add_linear_drag(immersion, vec3(1.0, 0.0, 1.0) * (stiffness * drift_time), drift)
    springs, tilts = immersion.stiffness.diagonal, vec3(overlap.surface_rate.y, 0.0, overlap.surface_rate.z)
    rates = Symmetric(
        vec3(springs.y * rocking_time, (springs.y + springs.z) * drift_time, springs.z * rocking_time),
        vec3(0.0, immersion.stiffness.off.x * rocking_time, 0.0),
    )
    immersion.drag_torque -= times(rates, body.spin - tilts)
    immersion.viscous_angular_resistance += diagonal_about(principal_axes(body, body.orientation), rates)


@inline
def add_ripple_lag(state: State, liquid: LiquidRow, body: Body, overlap: LiquidOverlap, immersion: Immersion) -> None:
    """Add the drag of the ripples that a body makes within the step, by the volume that it moves."""
    footprint = overlap.footprint
    sideways = 4 * (footprint.form.x + footprint.form.y) * overlap.fade**2
    upright = overlap.fade_rate**2 * (overlap.depth > overlap.thickness)
    weight = max(-liquid.density_contrast * state.settings.gravity.y, 0.0) * liquid.interaction
    rate = weight * footprint.sharpness * overlap.volume**2 * state.settings.timestep / 2
    add_linear_drag(immersion, vec3(sideways, upright, sideways) * rate, body.velocity - overlap.flow)

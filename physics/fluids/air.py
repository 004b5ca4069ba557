"""What winds and the world's air do to a body."""

import math
from typing import Final

from physics.algebra import Quat, axes_of, compose, conjugate, rotate, unit, zero
from physics.collision.aabb_tree import next_in_aabb
from physics.fields.forces import wind_at
from physics.fields.layout import WindRow
from physics.fluids.drag import add_bound, add_fluid, add_sides, prepare_medium
from physics.fluids.layout import Bound, Immersion, Medium
from physics.jit.kernels import helper
from physics.jit.rows import clear, scratch
from physics.jit.values import dot, largest, length, vec3
from physics.state import NONE, Body, State
from physics.water.buoyancy import add_buoyancy
from physics.water.face_integrals import FluidRegion, WettedSums, add_wetted
from physics.water.submerged_volume import integrate_body, set_sides, whole_volume

TUNNEL_REYNOLDS: Final = 1e5  # Where handbooks give a shape's Cd.


@helper
def _volume_in_wind(state: State, body: Body, wind: WindRow, whole: WettedSums, inside: WettedSums) -> None:
    """Fill `inside` with what of a body's `whole` volume is in a wind's box."""
    region, under, box = scratch(FluidRegion), scratch(WettedSums), state.bodies[wind.body]
    middle = rotate(conjugate(box.orientation), box.center - body.center)
    beyond = largest(abs(middle) - wind.size / 2)
    clear(inside)
    if beyond < -body.reach:
        add_wetted(inside, whole, 1.0)
    elif beyond < body.reach:
        set_sides(region, vec3(1.0, 0.0, 0.0), middle, wind.size, body.reach)
        region.slope, orientation = zero(), compose(conjugate(box.orientation), body.orientation)
        for side, sums in ((0.5, inside), (-0.5, under)):
            region.level = middle.y + side * wind.size.y
            integrate_body(state, body, orientation, region, False, sums)
        add_wetted(inside, under, -1.0)
        inside.moment = rotate(box.orientation, inside.moment)


@helper
def add_air(
    state: State, body: Body, orientation: Quat, surface: Bound, taken: WettedSums, immersion: Immersion
) -> None:
    """Add the forces of air, over a liquid's `surface` if the body is in one, of which it has `taken` some.

    A wind has what is in its box, and the world's air has the rest. The panels are turned by `orientation`.
    """
    whole, part, medium = scratch(WettedSums), scratch(WettedSums), scratch(Medium)
    dry_share, calm_share = 1 - immersion.submerged / body.volume, 1.0
    if dry_share < 1e-6:
        return
    whole_volume(state, body, whole)
    tree, node = state.wind_tree, NONE
    while node < tree.count:  # Each wind that is near, and last the world's air.
        node = next_in_aabb(tree, node + 1, tree.count, body.center - body.reach, body.center + body.reach)
        is_wind, velocity, density = node < tree.count, zero(), state.settings.air_density
        index = tree[node].item if is_wind else NONE
        if not is_wind and density == 0:
            break
        if is_wind:
            _volume_in_wind(state, body, state.winds[index], whole, part)
            calm_share -= part.volume / whole.volume
            add_wetted(part, part, dry_share - 1)
            add_wetted(taken, part, 1.0)
            velocity, density = wind_at(state, state.winds[index], body.center), state.winds[index].density
        else:
            clear(part)
            add_wetted(part, whole, 1.0)
            add_wetted(part, taken, -1.0)
        if part.volume <= 1e-6 * whole.volume:
            continue
        add_buoyancy(state, density, zero(), part, immersion)
        prepare_medium(state, body, orientation, velocity, medium)
        medium.density, medium.viscosity = density, state.settings.air_viscosity * (density > 0)
        if dry_share < 1:
            add_bound(medium, -surface.up, -surface.level)
        if is_wind:
            wind = state.winds[index]
            box = state.bodies[wind.body]
            axes, middle = axes_of(box.orientation), box.center - body.center
            for axis, size in ((axes.x, wind.size.x), (axes.y, wind.size.y), (axes.z, wind.size.z)):
                add_sides(medium, axis, dot(middle, axis), size, body.reach)
            immersion.in_wind |= density * length(wind.velocity) > 0
            immersion.keeps_awake |= wind.turbulence * length(wind.velocity) > 0
        else:
            medium.share = max(calm_share, 0.0)
        add_fluid(state, body, medium, velocity, min(part.volume / whole.volume, 1.0), zero(), immersion)


@helper
def add_tunnel(state: State, body: Body, immersion: Immersion) -> None:
    """Add the forces of a standard flow, which meets a body as it moves or else as it would fall."""
    medium = scratch(Medium)
    prepare_medium(state, body, body.orientation, zero(), medium)
    medium.velocity, medium.spin, medium.density = unit(medium.velocity), zero(), 1.0
    medium.viscosity = math.pow(6 / math.pi * body.solid_volume, 1 / 3) / TUNNEL_REYNOLDS
    add_fluid(state, body, medium, zero(), 1.0, zero(), immersion)

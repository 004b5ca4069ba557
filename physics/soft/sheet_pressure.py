"""The pressure that a sheet of cloth feels as a whole: it fills a canopy, and gives a sail its lift.

A particle's own drag is -c·s·n, where n is its normal, s its speed through the fluid along that, and c = ½ρ·Cd·A·|u|.
That alone would crush a canopy, whose skirt faces away from the flow. In a real one the fluid is caught, and presses
alike on the whole inside. So the part of the drag that comes from the sheet's motion along its axis is replaced by one
pressure, in proportion to the volume that the sheet sweeps, Σ c·s. A canopy therefore fills only as fast as fluid
comes in at its mouth.

Each force is the transpose of the speed that it goes by. So in a fluid at rest their power is a sum of squares, with a
minus sign, whatever the shape and the coefficients: a sheet cannot gain energy.
"""

import math
from typing import Final

from physics.algebra import unit, zero
from physics.jit.kernels import helper, inline
from physics.jit.rows import clear
from physics.jit.values import Vec3, cross, dot, length
from physics.soft.layout import FluidForces, Sheet, Soft
from physics.state import FAR, State

PLATE_DRAG: Final = 1.2  # The Cd of a flat plate. Lift goes by a cloth's `drag_coefficient` over this.
CUP_DRAG: Final = 1.42 / 1.17  # The Cd of a hemisphere that is open to the flow, over that of a disc.
# A sheet's depth is three times the volume that it holds, over its mouth and the root of its area.
CUP_DEPTH: Final = 0.6  # That of a hemisphere.
SAIL_DEPTH: Final = 0.12  # Up to this it is a wing; from `CANOPY_DEPTH` on, a cup.
CANOPY_DEPTH: Final = 0.35
LEAST_MOUTH: Final = 0.03  # Of its area. A sheet with a smaller mouth is a bag or a wad, and its pressure fades.
FILLING_ANGLE: Final = 0.25  # The sine of the angle to its mouth from which a flow fills a cup.
# Its mouth over the area of all its layers, seen along its axis: between these a folded sheet becomes a single one.
FOLDED: Final = 0.6
UNFOLDED: Final = 0.9


@inline
def _ramp(value: float, start: float, end: float) -> float:
    return min(max((value - start) / (end - start), 0.0), 1.0)


@helper
def _lift_gain(sine: float, aspect_ratio: float) -> float:
    """Return a plate's normal force at an angle of attack, over Cd·sin(angle).

    It is Helmbold's lift slope and the lift of the edges' vortices (Polhamus), until it stalls at the force of a plate
    across the flow.
    """
    slope = math.tau * aspect_ratio / (2 + math.sqrt(aspect_ratio * aspect_ratio + 4))
    return min((slope * math.sqrt(1 - sine * sine) + math.pi * sine) / PLATE_DRAG, 1 / (sine + 1e-9))


@helper
def _choose_pressure(sheet: Sheet) -> None:
    """Decide from a sheet's measures how far it acts as a whole, and how hard it is pressed."""
    mouth = length(sheet.normals)
    openness, rising = mouth / sheet.weight, dot(sheet.motion, sheet.axis) / (sheet.speed + 1e-30)
    depth = sheet.volume / (max(mouth, LEAST_MOUTH * sheet.weight) * math.sqrt(sheet.area))
    sine, cup = min(abs(rising), 1.0), _ramp(abs(depth), SAIL_DEPTH, CANOPY_DEPTH)
    filled = _ramp(-rising if depth > 0 else rising, 0.0, FILLING_ANGLE)
    sheet.share = (1 - cup) * _ramp(mouth / (sheet.layers + 1e-30), FOLDED, UNFOLDED) + cup * filled
    sheet.share *= _ramp(openness, 0.0, LEAST_MOUTH)
    aspect_ratio = (sheet.right - sheet.left) ** 2 / (sheet.area * max(openness, LEAST_MOUTH))
    sheet.gain = _lift_gain(sine, aspect_ratio) * (1 + (CUP_DRAG - 1) * filled * _ramp(abs(depth), 0.0, CUP_DEPTH))
    # At small angles the centre of pressure is a third of the chord from the front. Across the flow it is the middle.
    half_chord = math.sqrt(3 * sheet.chord_moment / sheet.weight)
    sheet.lead = (1 - sine) * (1 - cup) / (half_chord + 1e-3 * math.sqrt(sheet.area))
    sheet.stiffness = sheet.share * sheet.gain * (1 + (1 - sine) * (1 - cup)) / max(openness, LEAST_MOUTH)


@helper
def measure_sheets(state: State, soft: Soft) -> None:
    """Find the shape of each sheet of a cloth as the flow sees it, for one substep. Particles count by their drag."""
    origin = state.particles[soft.particles.first].position
    for index in range(soft.sheets.first, soft.sheets.last):
        clear(state.sheets[index])
    for index in range(soft.particles.first, soft.particles.last):
        particle, forces = state.particles[index], state.fluid_forces[index]
        sheet, weight = state.sheets[forces.sheet], forces.rate * particle.mass
        sheet.weight += weight
        sheet.area += particle.extent
        sheet.center += (particle.position - origin) * weight
        sheet.normals += forces.axis * weight
        sheet.motion += forces.relative * weight
        sheet.speed += length(forces.relative) * weight
    for index in range(soft.sheets.first, soft.sheets.last):
        sheet = state.sheets[index]
        sheet.center, sheet.axis = origin + sheet.center / (sheet.weight + 1e-30), unit(sheet.normals)
        sheet.across = unit(cross(sheet.motion, sheet.axis))
        sheet.aft, sheet.left, sheet.right = cross(sheet.across, sheet.axis), FAR, -FAR
    for index in range(soft.particles.first, soft.particles.last):
        particle, forces = state.particles[index], state.fluid_forces[index]
        sheet, weight = state.sheets[forces.sheet], forces.rate * particle.mass
        arm = particle.position - sheet.center
        forces.aft, forces.facing = dot(arm, sheet.aft), dot(forces.axis, sheet.axis)
        sheet.volume += dot(arm, forces.axis) * weight
        sheet.layers += abs(forces.facing) * weight
        sheet.chord_moment += forces.aft * forces.aft * weight
        sheet.left, sheet.right = min(sheet.left, dot(arm, sheet.across)), max(sheet.right, dot(arm, sheet.across))
    # The first row is for the particles that are in no sheet.
    for index in range(soft.sheets.first + 1, soft.sheets.last):
        if state.sheets[index].weight > 1e-20:
            _choose_pressure(state.sheets[index])


@helper
def find_pressures(state: State, soft: Soft) -> None:
    """Find the pressure on each sheet of a cloth from its particles' present speeds, for one small step."""
    for index in range(soft.sheets.first, soft.sheets.last):
        clear(state.sheets[index].sums)
    for index in range(soft.particles.first, soft.particles.last):
        forces = state.fluid_forces[index]
        sheet, weight = state.sheets[forces.sheet], forces.rate * state.particles[index].mass
        sums, swept = sheet.sums, dot(forces.relative, forces.axis) * weight
        sums.weight += weight
        sums.mouth += forces.facing * weight
        sums.facing_squared += forces.facing * forces.facing * weight
        sums.along += dot(forces.relative, sheet.axis) * weight
        sums.swept += swept
        sums.swept_facing += swept * forces.facing
        sums.swept_aft += swept * forces.aft
    for index in range(soft.sheets.first + 1, soft.sheets.last):
        sheet = state.sheets[index]
        sums = sheet.sums
        weight = sums.weight + 1e-30
        along, response = sums.along / weight, sheet.share * sheet.gain / max(sums.mouth, LEAST_MOUTH * weight)
        # As on a thin aerofoil, lift goes by the angle behind the middle, and acts ahead of it. So camber lifts, and
        # the work of these two terms cancels.
        sheet.pressure = response * (sums.swept + sheet.lead * sums.swept_aft)
        sheet.pressure_slope = -response * sheet.lead * sums.swept
        sheet.shelter = sheet.share * along
        sheet.reaction = sheet.share * (sums.swept_facing - sums.facing_squared * along) / weight


@inline
def pressure_acceleration(sheet: Sheet, forces: FluidForces) -> Vec3:
    """Return what a sheet's pressure adds to the acceleration that a particle has from its own drag."""
    if sheet.share == 0:
        return zero()
    pressure = sheet.pressure + sheet.pressure_slope * forces.aft - sheet.shelter * forces.facing
    return (sheet.axis * sheet.reaction - forces.axis * pressure) * forces.rate

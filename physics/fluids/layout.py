"""The rows of solids in fluids, and what they add to bodies and the state."""

from typing import Annotated, Final

from physics.algebra import Axes, Quat, Symmetric
from physics.jit.rows import Array, Int64, Row, ScratchTable, SharedTable, Span
from physics.jit.values import Lanes, Vec3, WideVec3

MOST_BOUNDS: Final = 7  # The faces of a wind's box, and the surface of a liquid.


class ImmersedBody(Row):
    """A body's part in the dynamics of fluids."""

    panels: Span  # Empty until a fluid first needs them.
    placed_at: Int64  # The step before which it was added, or an edit last moved it,
    placed_generation: Int64  # and its `generation` then, plus one.
    in_fluid: bool  # Its `moments` have a fluid's in them.
    is_swift: bool  # Its immersion is worked out several times in a step.
    own_moments: Vec3
    # What it carried along when its immersion was last applied.
    added_mass: Symmetric[float]
    added_moments: Vec3


class Panels(Row):
    """Eight patches of a body's outer surface, in its own axes and from the middle of its bulk.

    A panel's outline is that of its member, as seen along its normal. `coefficients.py` says what the numbers mean.
    """

    # Where it is, for finding how much of it is wet.
    center: WideVec3
    edge_a: WideVec3  # From there to two of its sides,
    edge_b: WideVec3
    bulge: Lanes  # and half of its height along the normal.
    normal: WideVec3
    area: Lanes
    roundness: Lanes  # From 0 for a flat face to 1.
    smoothness: Lanes  # 0 if its member stands for a lumpy heap of parts, which has no drag crisis; else 1.
    # The fluid that it carries along.
    added_volume: Lanes
    thin_share: Lanes  # Of that, what it would carry if its member were a sheet.
    added_lever: WideVec3  # Its angular Jacobian.
    # The outline, as a rectangle, and the member's thickness behind it.
    long_axis: WideVec3
    length: Lanes
    width: Lanes
    thickness: Lanes
    # Pressure.
    point: WideVec3  # Inside the member, where a spin about itself moves nothing.
    sweep_axis: WideVec3  # Flow along this gives no pressure. It is shorter than 1 where some does.
    drag_area: Lanes  # Its area times its coefficient of pressure, face on.
    plate_law: Lanes  # How much of that it keeps when the flow is aslant.
    round_facing: Lanes  # For a true curve, its share of the frontal area goes with this times cos². Else 0.
    wing_normal: WideVec3
    wing_share: Lanes  # 1 on the broad side of a thin member.
    chord_offset: WideVec3  # There, from the middle of the chord to `point`.


class Bound(Row):
    """A plane that a fluid is under, in a body's axes and from its centre of mass."""

    up: Vec3
    level: float


class Medium(Row):
    """A fluid as a body meets it, in the body's own axes."""

    axes: Axes  # Those axes, in the world.
    density: float
    viscosity: float
    share: float  # Of its forces that count.
    is_whole: bool  # All of the body is in it.
    velocity: Vec3  # Of the centre of mass, through it.
    spin: Vec3
    keel: float  # If above 0, the first bound is a liquid's surface, and no part of the body is deeper under it.
    bound_count: int
    bounds: Annotated[Array[Bound], MOST_BOUNDS]


class Immersion(Row):
    """What liquids and air do to a body. Torques are about its centre of mass."""

    in_fluid: bool
    keeps_awake: bool  # It is in gusts or waves.
    in_wind: bool
    submerged: float  # m³: its own volume, times the share of all that it can displace that it does.
    wave_amplitude: float  # The greatest of its `LiquidOverlap` rows'.
    displaced_mass: float  # Of liquid,
    displaced_moment: Vec3  # and that times its centre.
    flow: Vec3  # Of the liquid that it is in.
    buoyancy: Vec3
    buoyancy_torque: Vec3
    # Drag and lift, and how they fall off as it gives way: the force over the velocity. Angular terms are about its
    # principal axes.
    drag: Vec3
    drag_torque: Vec3
    form_resistance: Symmetric[float]
    form_angular_resistance: Vec3
    viscous_resistance: Symmetric[float]
    viscous_angular_resistance: Vec3
    bluffness: float  # About its drag at 1 m/s, whichever way it moves.
    pitch_rate: float  # 1/s: its speed through a fluid, over its reach.
    added_mass: Symmetric[float]
    added_moments: Vec3
    borne_mass: Symmetric[float]  # The same for a free liquid, which works out for itself what a change of it does.
    borne_moments: Vec3
    carried_flow: Vec3  # Of the fluids that those are of, by their shares.
    wave_force: Vec3  # What waves do to the liquid that it carries along.
    wave_torque: Vec3
    # Of the fluid that has the most hold on it, for read-outs.
    pressure_force: float  # ½ρ·v²·A
    drag_coefficient: float
    reynolds_number: float
    # Its waterline.
    stiffness: Symmetric[float]  # Against heave, and turns about X and Z.
    damping_time: float  # Damping over stiffness.
    tuning_mass: float  # In heave. It gives it the period that its own waves would.
    gap: float  # If above 0, stiffness and damping act only once it has fallen so far.
    surface_rate: Vec3
    crossing: float  # How far it goes through a surface in a step, over half of its height.
    # What all that comes to, over the time until it is next worked out.
    refreshes: float  # How often that should be in a step.
    inverse_mass: Symmetric[float]
    inverse_inertia: Symmetric[float]
    acceleration: Vec3
    angular_acceleration: Vec3


class ImmersionJob(Row):
    """A body whose immersion is to be worked out."""

    body: int
    starts_step: bool
    overlaps: Span  # The rows of `liquid_overlaps` that it may fill, to make ripples by.
    in_tunnel: bool  # In place of the world's fluids it meets a standard one, which tells its shape's Cd.
    lead: float  # s. Its panels are turned on by so much of its spin, to where they are on average.
    # Within a step its row holds its present pose and motion. These are what to put back.
    center: Vec3
    orientation: Quat
    velocity: Vec3
    spin: Vec3


class FluidState(Row):
    """What solids in fluids add to the state."""

    needs_panels: bool  # Some body may lack them.
    reads_out_flow: bool  # Immersions are for a read-out: with their Cd and Re, and without the drag of keys.
    has_swift_immersions: bool
    fluid_bodies: Span  # The solver bodies of the group that is being solved, if the world has fluids;
    swift_fluid_bodies: Span  # and if any body's immersion is swift.

    panels: SharedTable[Panels]

    immersions: ScratchTable[Immersion]  # By slot.
    immersion_jobs: ScratchTable[ImmersionJob]

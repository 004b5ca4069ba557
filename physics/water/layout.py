"""The rows of liquids, and what they add to bodies, colliders and the state."""

from typing import Annotated, Final

from physics.algebra import Symmetric
from physics.jit.rows import Array, Float32, Float32Vec3, Int8, Int64, LastingTable, Row, ScratchTable, Span
from physics.jit.values import WIDTH, Lanes, Vec3

GAP_UNITS: Final = 127  # In a cell's width, for `WallCell`.
MOST_CELLS: Final = 128 * 128  # Of one liquid's ripples,
MOST_ALONG: Final = 512  # and along one of its sides.


class BuoyantBody(Row):
    """A body's part in liquids. Places are from its centre of mass, in its own frame."""

    rise: float  # A liquid's level, over its position.
    may_be_wall: bool  # The liquids' walls were worked out with it.
    has_dipped: bool  # As a moving dummy, since its shapes were built,
    lacks_hollows: bool  # and its rows of `dummy_hollows` have yet to be found.
    solid_volume: float  # Of its shapes, even if it is not dynamic.
    solid_center: Float32Vec3
    # Its bulk is the box with the same centre and second moments as its shapes and hollows. Waves feel that box.
    bulk_center: Float32Vec3
    bulk: Annotated[Array[Float32Vec3], 3]  # From the middle to three faces.
    skin: Span  # If its shapes overlap, the triangles around them all, from its origin.
    hollows: Span


class BuoyantCollider(Row):
    """A collider's part in liquids."""

    # One collider of each shape carries the closed surface that displaces fluid.
    surface: Span


class HollowRow(Row):
    """A hollow of a body, and the liquid that has run into it. Its triangles are from the body's origin."""

    body: int
    lining: Span  # Its walls,
    lid: Span  # and what closes its opening, if it has one.
    volume: float
    center: Vec3  # From the centre of mass.
    flood_volume: float  # m³. Negative until the body's first step.
    flooded: float  # That as a share of the hollow's room under the surface.
    held: float  # m³ that it has lifted above the surface, and has yet to spill.
    source: int  # The slot of the water that filled it,
    density: float  # and that water's density.
    is_vessel: bool  # It is what holds all of that water.
    is_lifted: bool  # What it holds is to become free liquid.
    # While all of its rim is under, it traps air over a level of its own, which is from the centre of mass.
    is_rim_under: bool
    traps_air: bool
    air: float  # m³ at the pressure of the atmosphere.
    inner_level: float


class LiquidRow(Row):
    """A box of liquid. The rows are in order of their still levels, the lowest first."""

    body: int
    size: Vec3
    flow: Vec3
    density: float
    viscosity: float
    drag: float
    angular_drag: float
    interaction: float  # How strongly bodies make ripples in it.
    absorb_edges: bool
    # As a layer.
    beneath: int  # The row of the liquid on which it lies, from wall to wall; or NONE.
    density_contrast: float  # Its density less that of the liquid on it.
    gravity_share: float  # The share of gravity that its waves feel: the Atwood number.
    wave_depth: float  # The depth that they feel.
    # In a tank.
    rim: float  # Over the still surface; 0 for open water.
    waterline_share: float  # The share of the surface that bodies take up.
    poured: float  # m³ that have been poured in, less what has been scooped out.
    settled_rise: float  # The level at which its floats were last woken.
    waves: Span
    # Its ripples: `rows` along Z of `wide_columns` along X, from `first_cells`.
    first_cells: int
    rows: int
    wide_columns: int
    cell: Vec3  # Its size, with 1 for Y.
    first_axis_samples: int  # Those along X, then those along Z.
    along_x: Span  # Of `butterflies`.
    along_z: Span
    rippling: bool  # If not, every cell is zero.
    peak: float  # The highest ripple.
    quiet_time: float
    # Its walls.
    basins: int  # How many stretches of liquid they leave; 0 if it has no walls, and so none of the following.
    first_wall_cell: int
    # Chebyshev coefficients in `wall_series`, of the rise that a potential causes and of what viscosity takes from it.
    rise_series: Span
    viscous_series: Span
    wall_rise: float  # The level at which they were found,
    wall_slack: float  # and how far it may go from there before they are found anew.


class WaveRow(Row):
    """A wave a·cos(wavevector·r + phase), with r from the liquid's position."""

    amplitude: float
    wavevector: Vec3
    phase: float
    step_phase: float  # That at the start of the step, while `shift_waves` has moved it on.
    frequency: float  # rad/s, for one who drifts with the flow.
    # Among walls, a grid of `wave_cells` says what becomes of it.
    first_cell: int
    is_shadowed: bool  # It is too short for the grid, which holds only the share of its amplitude that is left.


class WaveCell(Row):
    """A complex amplitude, which stands for the e^(i·wavevector·r) of a wave in open water."""

    real: Float32
    imaginary: Float32


class WallCell(Row):
    """How walls part one cell of a liquid's surface from its neighbours."""

    # Back and on along each axis: the `GAP_UNITS` from its middle to a wall, or 0 if the way to the next is open.
    # The edges of the grid, and all sides of a dry cell, are shut too.
    gaps_x: Annotated[Array[Int8], 2]
    gaps_z: Annotated[Array[Int8], 2]
    basin: Annotated[int, "i2"]  # Its number. A dry cell has −1 − the index of the nearest wet one.
    clearance: Annotated[int, "i2"]  # The cells, along the farther axis, to the nearest that is dry or by a wall.


class Openings(Row):
    """For eight cells: how freely liquid flows to the next cell along each axis, which is 0 through a wall."""

    x: Lanes
    z: Lanes


class BasinSum(Row):
    """The cells of one basin, and the sum of their heights."""

    cells: float
    height: float


class Cells(Row):
    """Eight cells of a liquid's surface, side by side."""

    height: Lanes
    potential: Lanes  # Its gradient is the velocity of the liquid there.


class RippleSpace(Row):
    """Working space for the ripples of one liquid at a time. Each thread has its own."""

    modes: Annotated[Array[Lanes], MOST_CELLS // WIDTH]
    transposed_modes: Annotated[Array[Lanes], MOST_CELLS // WIDTH]
    # For a liquid with walls.
    openings: Annotated[Array[Openings], (MOST_CELLS + MOST_ALONG) // WIDTH]
    series_terms: Annotated[Array[Lanes], (2 * MOST_CELLS + 3 * MOST_ALONG) // WIDTH]  # Two more grids.
    basin_sums: Annotated[Array[BasinSum], MOST_CELLS]


class AxisSamples(Row):
    """Eight places along one axis of a grid."""

    place: Lanes  # The cell's middle, from the liquid's.
    # Of the mode that the cosine transform leaves here.
    wavenumber: Lanes
    weight: Lanes  # That mode's, in the inverse transform.


class Butterfly(Row):
    """One step of the cosine transform: a, b = a + b, (a − b)·factor; or, with no factor, a += b."""

    a: int
    b: int
    factor: Float32


class Footprint(Row):
    """The ellipse on a liquid's grid in which a body feels ripples and makes them, in the liquid's axes."""

    center: Vec3
    form: Vec3  # Its edge is where form·(x², z², 2xz) is 1.
    wide_columns: Span
    rows: Span
    scale: float  # 1/m²: one over the integral of its weights.
    skew: Vec3  # Their centroid, from `center`.
    sharpness: float  # 1/m²: the height that a unit of volume is felt to make.
    range: float  # The depth to which ripples of its size reach.


class LiquidOverlap(Row):
    """How a body meets one liquid, at the start of the step. Places are from its centre of mass."""

    body: int
    liquid: int  # NONE: the row is unused.
    middle: Vec3  # Of its bulk,
    thickness: float  # half of its height,
    depth: float  # and how far under the surface it is.
    # The surface, as a plane.
    level: float
    slope: Vec3
    surface_rate: Vec3  # How the waves raise that plane, and turn it about X and Z.
    bed: float  # Or the surface of the liquid that this one lies on.
    bed_slope: Vec3
    exposure: float  # Less than 1 in the dry hollow of another body.
    flow: Vec3
    acceleration: Vec3  # Of the liquid that it displaces. Times that liquid's mass, it is a force,
    twist: Vec3  # and this is a torque.
    wave_acceleration: Vec3  # The part of it that is not the ripples'.
    wave_amplitude: float  # Metres by which the liquid moves there.
    in_ripples: bool  # It is near enough to the surface to have a footprint.
    footprint: Footprint
    fade: float  # The share of the ripples' pressure that reaches what it displaces,
    fade_rate: float  # and how that grows as it rises.
    radiation: float  # The share of what its bobbing sweeps that goes into the ripples.
    volume: float
    buoyancy_center: Vec3
    waterline: Vec3  # ∫ (1, x, z) dA
    waterline_spread: Vec3  # ∫ (x², z², xz) dA


class BuoyancyConstraint(Row):
    """The spring of a solver body's waterline, in heave and turns about X and Z."""

    gain: Symmetric[float]  # From how far it is out of the surface to an impulse in a substep.
    lag: float  # s. The spring is taken where the body will be after so long, which damps it.
    origin: Vec3  # How far it has moved against the surface where the spring is slack.
    rate: Vec3  # Of the surface.
    response: Vec3  # The velocity that a unit impulse upward gives it.
    is_sprung: bool
    is_landing: bool  # The spring acts only once it is down, and only upward.


class LevelQuery(Row):
    """The height of a liquid's surface over a point that Python asks for, and its answer."""

    liquid: int
    point: Vec3
    level: float


class WaterState(Row):
    """What liquids add to the state."""

    liquids: LastingTable[LiquidRow]
    waves: LastingTable[WaveRow]
    cells: LastingTable[Cells]
    axis_samples: LastingTable[AxisSamples]
    butterflies: LastingTable[Butterfly]
    wall_cells: LastingTable[WallCell]
    wall_series: LastingTable[float]
    wave_cells: LastingTable[WaveCell]
    walls_stale: bool  # They may have changed since those three tables were written.
    walls_checked: Int64  # One more than the step for which they were last checked.
    walls_digest: Int64  # Of all that they were worked out from.
    hollow_lifted: bool  # Some hollow `is_lifted`.
    dummy_dipped: bool  # Some body `lacks_hollows`.
    ripple_batches: Span  # Of `ripple_spaces`: each stands for an even share of `rippling_liquids`.
    ripple_work: Int64  # What threads could share of the last step, counted in bodies.
    dummy_hollows: LastingTable[HollowRow]
    hollow_rows: LastingTable[HollowRow]

    liquid_overlaps: ScratchTable[LiquidOverlap]
    buoyancy_constraints: ScratchTable[BuoyancyConstraint]
    rippling_liquids: ScratchTable[int]
    ripple_spaces: ScratchTable[RippleSpace]
    kinetic_energies: ScratchTable[float]  # Of each liquid's ripples, in no fixed unit.
    level_queries: ScratchTable[LevelQuery]

"""The rows of free liquids and taps, and of the grid on which they are stepped.

The particles of a liquid are called drops. A cell's corners are numbered by bits, X the lowest, and are its lanes. A
node's six links are −X, +X, −Y, +Y, −Z and +Z.
"""

from typing import Annotated, Final, NamedTuple

from physics.algebra import Axes, Quat
from physics.collision.layout import TreeNode
from physics.jit.rows import Array, Float32, Float32Vec3, Int64, LastingTable, Row, ScratchTable, Span
from physics.jit.values import Lanes, Vec3, WideVec3
from physics.water.layout import HollowRow

LINKS: Final = 6
NO_SITE: Final = (
    0  # Row 0 of `sites`, and of all that lies beside it, stands for what is absent. So does that of `equations`.
)
WET: Final = 0.5  # The fill above which a node has a pressure.
# The lanes of the pressure solve. The other six are what a body would feel if it moved along or about each axis.
PRESSURE, CROWDING, FIRST_PROBE = range(3)


class Twist(NamedTuple):
    """A velocity and a spin, or an impulse and its moment about a centre of mass."""

    linear: Vec3
    angular: Vec3


class Matrix6(Row):
    """A symmetric matrix between twists, such as a mass, row by row."""

    cells: Annotated[Array[float], 36]


class Eight(Row):
    """Lanes that can be written one at a time, through `lane_of`."""

    value: Lanes


class FreeLiquid(Row):
    """An enabled liquid."""

    body: int
    grid: int
    drop_volume: float
    density: float
    viscosity: float
    freezable: bool
    is_pristine: bool  # It is as its box was laid out, so it is laid out again when a solid changes.
    count: int  # Of its drops,
    made: int  # and of all that it has ever had.
    speed: float  # Of its fastest drop.
    origin: Vec3  # Of its node, which stays where it is.


class LiquidGrid(Row):
    """The lattice of those liquids that push on each other. Two lattices do not meet."""

    origin: Vec3
    cell: float
    density: float  # Of one of them. The equations are scaled by it.
    layers: Int64
    collision_mask: Int64
    top: Vec3  # Its highest drop, when that was last looked for.


class Drop(Row):
    """A particle of liquid."""

    position: Vec3
    velocity: Float32Vec3
    travel: Float32Vec3  # In the last step.
    liquid: int  # NONE once it has gone, until the end of the step.
    serial: int  # Its number among those of its liquid. The rows are sorted anew in each substep.
    calm: int  # Steps in a row for which its puddle was at rest.
    stir: Float32  # From 1 down to 0 as its puddle comes to rest: how much of its own velocity it keeps.


class Tap(Row):
    """A tap that is open, or shut."""

    slot: int
    body: int  # NONE: the world.
    liquid_slot: int
    liquid: int  # NONE while either is disabled.
    point: Vec3  # From the body's origin, in its frame.
    direction: Vec3
    radius: float
    speed: float
    owed: float  # The part of a drop that has flowed since the last whole one.
    made: Int64
    is_stopped: bool  # By the limit on particles,
    was_told: bool  # and the user has had the notice.


class SleepingPuddle(Row):
    """Connected liquid that is frozen."""

    drops: Span
    wakes: bool


class Puddle(Row):
    """Connected liquid that is awake."""

    body: int  # One of the dynamic bodies that it touches, or NONE. They are all one island.
    is_restless: bool  # Something keeps it awake, however still it is.
    count: int
    calm: int
    cell: float
    rest_speed: float  # Slower than this, it is at rest.
    mean: Vec3  # Velocity, by how far its drops really went.
    mean_square: float
    fastest: float  # Squared, as is the next.
    spread: float  # The greatest speed from the mean.
    low: Vec3
    high: Vec3
    next_drop: int  # Where its drops go, if it falls asleep; else NONE.


class Debt(Row):
    """What the liquid remembers of a body from one step to the next."""

    generation: Int64  # The body's, plus one; 0 if there is nothing to remember.
    held: Twist  # The impulse that contacts, joints and grabs gave it in the last step.
    owed: Twist  # An impulse that is due to it.
    # For read-outs: the liquid's force on it in its last step, and the part of `last_push` that stood for that.
    force: Vec3
    push: Vec3
    struck_mass: float  # Of the drops that gave some of that.


class CoupledBody(Row):
    """A body near a liquid, as the liquid's substeps take it along."""

    body: int
    is_free: bool  # The liquid moves it. Else it moves as predicted.
    is_wet: bool  # It has had a load in this step.
    is_held: bool  # A contact, a joint or a grab may act on it.
    strikes: bool  # A contact will stop it within the step.
    is_speck: bool  # It is too fine for the grid.
    is_struck: bool  # Drops hit it hard enough to wake it.
    puddle: int  # One that it touches, or NONE.
    # A body that is one round shape has an axis, or a centre, about which no pressure can turn it. In its own frame:
    is_round: bool
    pivot: Vec3
    axis: Vec3  # Zero for a sphere.
    node: int  # Of a body too fine for the grid: one that it lies by, or NO_SITE.
    center: Vec3
    orientation: Quat
    last_center: Vec3  # At the start of the substep.
    last_orientation: Quat
    last_velocity: Vec3
    velocity: Twist
    start_velocity: Twist  # Of the step.
    known: Twist  # The impulse in a step of all but the liquid.
    load: Twist  # The liquid's, so far in the step.
    due: Twist  # The impulse that it is yet to get in this substep.
    pushed: Twist  # The impulse that the levers give it.
    unsolved: Twist  # Its velocity but for that.
    solved: Twist
    slack: Twist  # The impulse with which its braces bring it to their rates.
    mass: Matrix6
    braces: Matrix6
    carried: Matrix6  # The mass of the liquid between it and the nodes.
    layer: float  # Its trace.
    rush: Twist  # The impulse that it would take to bring that liquid to the body's speed.
    struck_mass: float
    mobility: Matrix6  # The inverse of all those together.
    borne: Matrix6  # The mass of liquid that it must move, as the probes find it.


class Brace(Row):
    """A great mass on a free body, along one row of the Jacobian of a contact, a joint or a lock."""

    coupled: int
    row: Twist
    mass: float
    target: float  # The rate that it holds the row to.
    # The force that it can add to what held the body in the last step. Past either, it gives way with that force.
    least: float
    most: float
    gives: int  # −1 or 1 once it has, for which of those; else 0.


class Seam(Row):
    """Where a body lies against another with no node between them. See `seepage.py`."""

    region: int  # Of wet nodes, or NONE.
    sides: int  # A bit for each link that is cut by another body.
    partners: Annotated[Array[int], 3]  # By axis.
    head: float  # Summed over its nodes, as are the next two.
    density: float
    nodes: float
    still: Annotated[Array[Twist], 3]  # What still liquid would give it on the grid, along each axis.
    volume: Annotated[Array[float], 3]  # What it displaces, as found along each axis,
    moment: Annotated[Array[Vec3], 3]  # and the first moment of that.
    net_area: Vec3  # Of its wet faces along each axis: zero if both sides are wet,
    area: Vec3  # and without their signs.


class Obstacle(Row):
    """A collider near a liquid, before and after a substep."""

    collider: int
    coupled: int
    kind: int
    planes: Span  # Of `obstacle_planes`, unless it is round or a mesh.
    size: Vec3
    radius: float
    thickness: float
    width: float  # Of its body. A grid whose cells are not well under that passes it by.
    layers: Int64
    collision_mask: Int64
    last_position: Vec3
    last_axes: Axes
    position: Vec3
    axes: Axes


class Planes(Row):
    """Eight faces of a convex solid. A point's distance from each is normal·point − level."""

    normal: WideVec3
    level: Lanes


class GridBlock(Row):
    """Four by four by four sites."""

    key: Int64  # Its grid and its place, which sort by Z, then Y, then X.
    sites: Int64  # A bit for each that exists.
    grown: Int64
    first: int  # The row of the first.


class Site(Row):
    """A point of the lattice: a node, and the cell that has it for its lowest corner."""

    near: Annotated[Array[int], LINKS]
    x: int
    y: int
    z: int
    grid: int
    first_drop: int
    drop_count: int
    is_cut: bool  # Its row of `cut_cells` is filled in.
    has_orphans: bool


class CutCell(Row):
    """A cell with an edge that a solid closes."""

    room: Lanes  # Its free space, shared among its corners.
    owners: Annotated[
        Array[Eight], 3
    ]  # By axis and corner: the coupled body that closes that edge, or is nearest to it.
    closed: Annotated[Array[int], 3]  # By axis, a bit for each corner.
    normals: Annotated[Array[Float32Vec3], LINKS]  # Of what each link along the edges from corner 0 runs into.


class CellSums(Row):
    """What a cell's drops give to its corners. Volumes are in cells."""

    volume: Lanes
    mass: Lanes
    viscosity: Lanes
    # By axis, what goes to the corner's link along the cell's edge, and to its link outside the cell.
    inner_mass: WideVec3
    inner_momentum: WideVec3
    outer_mass: WideVec3
    outer_momentum: WideVec3


class GridNode(Row):
    """A node. It has its own copy of its links' speeds, so that a link that is cut has one for each side."""

    volume: Float32  # Of liquid, in cells.
    room: Float32
    fill: Float32
    density: Float32
    viscosity: Float32
    pressure: Float32  # Times the substep, over the cell.
    crowding: Float32  # The like, for the move that undoes crowding.
    cut: int  # A bit for each link.
    is_used: bool  # It is a corner of a cell with drops.
    is_walled: bool  # Some link has an owner.
    is_wet: bool
    equation: int
    region: int  # In a union-find of wet nodes, or of all that have liquid.
    puddle: int
    bulk: Annotated[Array[Float32], LINKS]  # An open link's area; for one that is cut, the distance to the wall.
    owners: Annotated[Array[int], LINKS]  # The coupled body that cuts or narrows each, or NONE.
    mass: Annotated[Array[Float32], LINKS]
    momentum: Annotated[Array[Float32], LINKS]
    last_speed: Annotated[Array[Float32], LINKS]  # Along the link's axis, as the drops gave it.
    speed: Annotated[Array[Float32], LINKS]
    shift: Annotated[Array[Float32], LINKS]  # In cells. It undoes crowding, and gives no speed.
    pressed: int  # A bit for each link that has a wet end.
    kick: Float32Vec3  # Summed over those, by axis, as are the next two.
    nudge: Float32Vec3
    kicked: Float32Vec3


class WetRegion(Row):
    """Wet nodes that open links join."""

    nodes: int
    is_open: bool  # To the air.
    yields: bool  # A free body bounds it.
    top: float  # The least of gravity·place over its nodes.
    total: Lanes  # Of its right-hand sides.


class DropMove(Row):
    """A drop within one substep."""

    site: int  # Before the drops are sorted, its block.
    node: int  # One that it gives to, or NO_SITE.
    seen: int  # A bit for each corner of its cell that is on its side of the walls.
    move: Float32Vec3
    struck: int  # The coupled body that it ran into, or NONE,
    impulse: Float32Vec3  # and what it gave that.


class Soaking(Row):
    """What free liquid does to a particle of a rope or a cloth, as a mean over the step."""

    drag: float  # Its drag over its speed squared, in kg/m.
    flow: Vec3  # This and the next are weighted by that.
    viscosity: float
    density: float  # Times the share of it that is in the liquid.


class Equation(Row):
    """One row of a matrix on the nodes: the diagonal times its own unknown, less the weights times its neighbours'."""

    links: Annotated[Array[int], LINKS]
    weights: Annotated[Array[Float32], LINKS]
    diagonal: Float32
    inverse_pivot: Float32
    scale: Float32  # Its unknown is a speed times this.
    site: int


class Lever(Row):
    """The impulse on a free body for a unit of one unknown."""

    equation: int
    lane: int
    coupled: int
    twist: Twist


class FreeLiquidState(Row):
    """What free liquids add to the state."""

    free_liquids: LastingTable[FreeLiquid]
    liquid_grids: LastingTable[LiquidGrid]
    taps: LastingTable[Tap]
    drops: LastingTable[Drop]  # Those that sleep come first, puddle by puddle.
    sleeping_puddles: LastingTable[SleepingPuddle]
    puddle_tree: LastingTable[TreeNode]  # Of runs of their drops.
    debts: LastingTable[Debt]  # By slot.
    sleeping_drops: int
    liquids_unlaid: bool  # Those that are pristine must be laid out before they are used.
    wakes_puddles: bool  # An edit may concern any of them.
    tap_stopped: bool
    liquid_rate: float  # Substeps in a second that its motion asks for.

    # The flags and spans of its stages.
    liquid_work: Span  # Not empty if any liquid is awake or flows in this step.
    soaking_rate: float  # What liquid that runs through a soft adds to `liquid_rate`.
    liquid_substeps: int
    liquid_substeps_left: Int64
    liquid_substep: float  # In seconds.
    liquid_passes_left: Int64  # Of the pressure solve. Viscosity comes between two.
    viscous_work: Span  # Not empty if any liquid is viscous,
    viscous_pass: Span  # and if that is due now.
    awake_drops: Span
    swept_drops: Span
    live_sites: Span
    drops_low: Vec3  # An AABB around the awake drops and their moves.
    drops_high: Vec3

    wet_bodies: ScratchTable[CoupledBody]
    wet_rows: ScratchTable[int]  # By slot, or NONE.
    braces: ScratchTable[Brace]
    seams: ScratchTable[Seam]  # Beside `wet_bodies`.
    obstacles: ScratchTable[Obstacle]
    obstacle_planes: ScratchTable[Planes]
    obstacle_tree: ScratchTable[TreeNode]
    grid_blocks: ScratchTable[GridBlock]
    block_buckets: ScratchTable[int]  # A hash table of their rows.
    drop_keys: ScratchTable[Int64]  # These three lie beside `drops`.
    drop_moves: ScratchTable[DropMove]
    spare_drops: ScratchTable[Drop]
    sites: ScratchTable[Site]
    cut_cells: ScratchTable[CutCell]
    cell_sums: ScratchTable[CellSums]
    grid_nodes: ScratchTable[GridNode]
    wet_regions: ScratchTable[WetRegion]  # At the site of each one's first node.
    sought_hollow: ScratchTable[HollowRow]  # The one that is being filled.
    puddles: ScratchTable[Puddle]
    soakings: ScratchTable[Soaking]  # Beside the softs' `particles`, in a step with `liquid_work`.
    equations: ScratchTable[Equation]
    levers: ScratchTable[Lever]
    unknowns: ScratchTable[Eight]  # These four lie beside `equations`.
    residuals: ScratchTable[Eight]
    directions: ScratchTable[Eight]
    products: ScratchTable[Eight]

"""Ropes, cloth, and the pins that tie them to other things."""

import itertools
import math
from typing import TYPE_CHECKING, Annotated, Final, Unpack

from msgspec import Meta

from physics.model.bodies import BaseBody, Freezable, FreezeSpeed
from physics.model.joints import UP, BaseJoint, Strength
from physics.model.keys import ZERO, Effect, Length, NonNegative, Number, Spec, Vector, about
from physics.model.shapes import Friction

if TYPE_CHECKING:
    from physics.model import keywords

MOST_SEGMENTS: Final = 1000
MOST_RESOLUTION: Final = 256
SHORTEST_ROPE: Final = 1e-3  # m

Index = Annotated[int, Meta(ge=0, le=1_000_000)]
Stiffness = Annotated[float, Meta(ge=1e-6, le=1e15)]
Extent = Annotated[float, Meta(ge=SHORTEST_ROPE, le=1e5)]
Resolution = Annotated[int, Meta(ge=2, le=MOST_RESOLUTION)]
SoftMass = Annotated[
    Annotated[float, Meta(ge=1e-6, le=1e9)], about("The whole body's, spread evenly.", "kg", (0.01, 100), "Mass")
]


class SoftPose(Spec, frozen=True, kw_only=True):
    """How a rope or a cloth lies, as a saved world holds it."""

    particles: Annotated[
        tuple[tuple[Number, Number, Number, Number, Number, Number], ...],
        about("The position and velocity of each, in the body's frame.", group="Notes"),
    ]
    elements: Annotated[
        tuple[tuple[Index, ...], ...] | None,
        about("Once it has parted: a rope's intact segments or a cloth's triangles, by particle.", group="Notes"),
    ] = None


class SoftBody(BaseBody, frozen=True, kw_only=True):
    """The keys that ropes and cloths share."""

    velocity: Annotated[
        Vector, about("The velocity of its centre of mass.", "m/s", group="Motion", effect=Effect.MOTION)
    ] = ZERO
    friction: Annotated[
        Friction, about("Grip. Both surfaces count.", "", (0, 2), "Surface", effect=Effect.CONTACTS)
    ] = 0.6
    drag: Annotated[
        NonNegative,
        about("Slows each point in proportion to its speed.", "1/s", (0, 100), "Drag", effect=Effect.PARAMETER),
    ] = 0.0
    drag_coefficient: Annotated[
        float,
        Meta(ge=0, le=1000),
        about("Cd, for drag in water and air that flow across it.", "", (0, 2), "Drag", effect=Effect.PARAMETER),
    ] = 1.2
    gravity_scale: Annotated[
        Number, about("Multiplies its weight.", "", (-2, 2), "Forces", effect=Effect.PARAMETER)
    ] = 1.0
    freezable: Freezable = True
    freeze_speed: FreezeSpeed = 0.0
    pose: Annotated[
        SoftPose | None,
        about(
            "How it lies at the start, if not as it is laid out.",
            group="Notes",
            effect=Effect.LAYOUT | Effect.REDRAW,
            individual=True,
        ),
    ] = None


class Rope(SoftBody, frozen=True, kw_only=True, tag="rope"):
    """A rope, a bungee or a wire."""

    points: Annotated[
        tuple[Vector, ...],
        Meta(min_length=2, max_length=10_000),
        about(
            "It is laid along these, from its position.",
            "m",
            group="Rope",
            effect=Effect.LAYOUT | Effect.REDRAW,
            clears=("pose",),
            individual=True,
        ),
    ]
    length: Annotated[
        Extent | None,
        about(
            "At rest; null is that of its points. Changing it winds rope in or out.",
            "m",
            (0.1, 50),
            "Rope",
            effect=Effect.PARAMETER,
        ),
    ] = None
    segments: Annotated[
        int,
        Meta(ge=1, le=MOST_SEGMENTS),
        about(
            "More follow curves better, and take longer.",
            "",
            (2, 200),
            "Rope",
            effect=Effect.LAYOUT | Effect.REDRAW,
            clears=("pose",),
        ),
    ] = 40
    radius: Annotated[
        Length, about("Half its thickness.", "m", (0.001, 0.2), "Rope", effect=Effect.CONTACTS | Effect.REDRAW)
    ] = 0.01
    mass: SoftMass = 0.5
    stiffness: Annotated[
        Stiffness | None,
        about("The tension that would double its length. Null: it does not stretch.", "N", (10, 1e6), "Strength"),
    ] = None
    bend_stiffness: Annotated[
        NonNegative,
        about("Young's modulus × second moment of area: a wire or a hose.", "N·m²", (1e-4, 100), "Strength"),
    ] = 0.0
    break_force: Annotated[
        Strength | None, about("It snaps where its tension, over a step, is greater.", "N", (1, 1e6), "Strength")
    ] = None

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.RopeKeys]) -> None: ...

    def check(self) -> None:
        super().check()
        if sum(itertools.starmap(math.dist, itertools.pairwise(self.points))) < SHORTEST_ROPE:
            raise ValueError(f"points: they give the rope no length; it needs at least {SHORTEST_ROPE:g} m")


class Cloth(SoftBody, frozen=True, kw_only=True, tag="cloth"):
    """A sheet: a rectangle, centred on its position and flat in its XZ plane, or the triangles of a mesh file."""

    size: Annotated[
        tuple[Extent, Extent],
        about("Along X and Z.", "m", (0.1, 10), "Cloth", effect=Effect.LAYOUT | Effect.REDRAW, clears=("pose",)),
    ] = (2.0, 2.0)
    resolution: Annotated[
        tuple[Resolution, Resolution],
        about(
            "Its points along X and Z.", "", (2, 100), "Cloth", effect=Effect.LAYOUT | Effect.REDRAW, clears=("pose",)
        ),
    ] = (
        24,
        24,
    )
    file: Annotated[
        str | None,
        about(
            "A mesh, in place of `size` and `resolution`.",
            group="Cloth",
            effect=Effect.LAYOUT | Effect.REDRAW,
            clears=("pose",),
            mesh_file=True,
        ),
    ] = None
    scale: Annotated[
        Length,
        about(
            "Multiplies the file's own numbers.",
            "",
            (0.01, 100),
            "Cloth",
            effect=Effect.LAYOUT | Effect.REDRAW,
            clears=("pose",),
        ),
    ] = 1.0
    thickness: Annotated[
        Length,
        about("For collisions and buoyancy.", "m", (0.001, 0.1), "Cloth", effect=Effect.CONTACTS | Effect.REDRAW),
    ] = 0.01
    mass: SoftMass = 1.0
    stiffness: Annotated[
        Stiffness | None,
        about("Tension per metre of width, per unit strain. Null: it hardly stretches.", "N/m", (10, 1e5), "Strength"),
    ] = None
    bend_stiffness: Annotated[
        NonNegative, about("The moment per metre of width and unit curvature.", "N·m", (1e-6, 0.1), "Strength")
    ] = 0.0
    tear_strain: Annotated[
        Annotated[float, Meta(ge=1e-3, le=100)] | None,
        about(
            "It tears where it is stretched by this share. With no `stiffness`, it then has 5000 N/m.",
            "",
            (0.02, 2),
            "Strength",
        ),
    ] = None
    self_collision: Annotated[
        bool, about("It cannot pass through itself.", group="Collision", effect=Effect.PARAMETER)
    ] = True

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.ClothKeys]) -> None: ...


class PinJoint(BaseJoint, frozen=True, kw_only=True, tag="pin"):
    """Ties points of the rope or cloth `a` to `b`, where they are: those near `anchor`, or else the nearest."""

    a: Annotated[
        str,
        about(
            "The rope or cloth that it holds.",
            group="Bodies",
            effect=Effect.LAYOUT,
            clears=("particles",),
            ties="body",
            individual=True,
        ),
    ]
    radius: Annotated[
        NonNegative,
        about(
            "It ties the points this near its anchor.",
            "m",
            (0, 1),
            "Placement",
            effect=Effect.LAYOUT,
            clears=("particles",),
            ties="extent",
        ),
    ] = 0.0
    size: Annotated[
        tuple[NonNegative, NonNegative, NonNegative] | None,
        about(
            "It ties the points in a box of this size around its anchor.",
            "m",
            (0, 5),
            "Placement",
            effect=Effect.LAYOUT,
            clears=("particles",),
            ties="extent",
        ),
    ] = None
    particles: Annotated[
        Annotated[tuple[Index, ...], Meta(min_length=1)] | None,
        about(
            "The points that it ties, by number, in place of those near its anchor.",
            group="Notes",
            effect=Effect.LAYOUT,
            ties="coordinate",
        ),
    ] = None
    axis: Annotated[
        Vector, about("This kind of joint has no use for one, so it is only kept.", group="Notes", ties="direction")
    ] = UP
    damping: Annotated[Strength, about("A pin has nothing to damp, so this is only kept.", group="Notes")] = 0.0
    break_torque: Annotated[
        Strength | None, about("A pin breaks by force alone, so this is only kept.", group="Notes")
    ] = None

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.PinJointKeys]) -> None: ...

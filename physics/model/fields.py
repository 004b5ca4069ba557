"""Fields: regions that act on the bodies within them, or time them; and nozzles that bodies carry."""

from typing import TYPE_CHECKING, Annotated, Final, Literal, Unpack

from msgspec import Meta

from physics.model.bodies import BaseNode, Load, Named
from physics.model.keys import ZERO, Density, Effect, Length, Size, Vector, about

if TYPE_CHECKING:
    from physics.model import keywords

_REDRAWN: Final = Effect.PARAMETER | Effect.REDRAW


class GateField(BaseNode, frozen=True, kw_only=True, tag="gate"):
    """A stopwatch: a box that notes when each body first touches it and when it leaves."""

    size: Annotated[
        Size,
        about("Full lengths along X, Y and Z.", "m", (0.01, 20), "Placement", effect=Effect.REBUILD | Effect.REDRAW),
    ] = (1.0, 1.0, 1.0)

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.GateFieldKeys]) -> None: ...


class WindField(BaseNode, frozen=True, kw_only=True, tag="wind"):
    """A box of moving air. It pushes a body by the area that faces it and by its drag coefficient."""

    size: Annotated[Size, about("Full lengths along X, Y and Z.", "m", (0.1, 50), "Wind")] = (10.0, 10.0, 10.0)
    velocity: Annotated[
        Vector, about("The velocity of the air, in world axes.", "m/s", (-40, 40), "Wind", effect=Effect.PARAMETER)
    ] = ZERO
    density: Annotated[
        Density,
        about(
            "The density of the air. Inside the box it replaces the world's.",
            "kg/m³",
            (0.1, 100),
            "Wind",
            effect=Effect.PARAMETER,
        ),
    ] = 1.2
    turbulence: Annotated[
        float,
        Meta(ge=0, le=10),
        about("The typical size of gusts, as a share of its speed.", "", (0, 1), "Wind", effect=Effect.PARAMETER),
    ] = 0.0

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.WindFieldKeys]) -> None: ...


class ForceField(BaseNode, frozen=True, kw_only=True, tag="force"):
    """A ball that pushes, pulls or swirls each body whose centre of mass is inside it."""

    radius: Annotated[Length, about("How far it reaches.", "m", (0.1, 50), "Force")] = 3.0
    push: Annotated[
        Load,
        about("Away from the centre; a negative one pulls.", "N", (-20000, 20000), "Force", effect=Effect.PARAMETER),
    ] = 0.0
    swirl: Annotated[
        Load,
        about("Around its Y axis, anticlockwise from above.", "N", (-20000, 20000), "Force", effect=Effect.PARAMETER),
    ] = 0.0
    falloff: Annotated[
        float,
        Meta(ge=0, le=100),
        about(
            "Both fade as (1 − distance / radius) to this power. 0 is the same throughout.",
            "",
            (0, 4),
            "Force",
            effect=Effect.PARAMETER,
        ),
    ] = 0.0

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.ForceFieldKeys]) -> None: ...


class MountedField(Named, frozen=True, kw_only=True):
    """The keys of a nozzle that a body may carry. It has no pose of its own."""

    on: Annotated[
        str | None,
        about("The body that carries it; null is the world.", group="Placement", effect=Effect.LAYOUT, ties="body"),
    ] = None
    position: Annotated[
        Vector,
        about("Where its nozzle is, in that body's frame.", "m", group="Placement", effect=_REDRAWN, individual=True),
    ] = ZERO
    direction: Annotated[
        Vector, about("Which way it points, in that body's frame.", group="Placement", effect=_REDRAWN)
    ] = (0.0, 1.0, 0.0)

    def check(self) -> None:
        super().check()
        if max(map(abs, self.direction)) < 1e-9:
            raise ValueError("direction: it needs a direction, so it cannot be all zeros")


class ThrusterField(MountedField, frozen=True, kw_only=True, tag="thruster"):
    """A rocket motor or a propeller: a force that is fixed on a body, and turns with it."""

    on: Annotated[
        str,
        about(
            'The body that it pushes. A ragdoll\'s bone is "figure/bone".',
            group="Placement",
            effect=Effect.LAYOUT,
            ties="body",
            individual=True,
        ),
    ]
    direction: Annotated[
        Vector, about("Which way it pushes, in that body's frame.", group="Placement", effect=_REDRAWN)
    ] = (0.0, 1.0, 0.0)
    force: Annotated[
        Load, about("Its thrust; a negative one pushes backwards.", "N", (0, 20000), "Thrust", effect=Effect.PARAMETER)
    ] = 0.0
    exhaust: Annotated[
        Literal["flame", "wash"],
        about("What it is drawn with. It changes nothing in how it pushes.", group="Thrust", effect=Effect.REDRAW),
    ] = "flame"

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.ThrusterFieldKeys]) -> None: ...

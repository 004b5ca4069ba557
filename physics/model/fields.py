"""Fields: regions that act on the bodies within them, or time them."""

from typing import Annotated

from msgspec import Meta

from physics.model.bodies import BaseNode, Load
from physics.model.keys import ZERO, Density, Effect, Length, Size, Vector, about


class GateField(BaseNode, frozen=True, kw_only=True, tag="gate"):
    """A stopwatch: a box that notes when each body first touches it and when it leaves."""

    size: Annotated[
        Size,
        about("Full lengths along X, Y and Z.", "m", (0.01, 20), "Placement", effect=Effect.REBUILD | Effect.REDRAW),
    ] = (1.0, 1.0, 1.0)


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

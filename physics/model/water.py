"""Bodies of liquid."""

from typing import TYPE_CHECKING, Annotated, Unpack

from physics.model.bodies import BaseBody
from physics.model.keys import ZERO, Density, Effect, Length, NonNegative, Number, Size, Spec, Vector, about
from physics.model.shapes import Box

if TYPE_CHECKING:
    from physics.model import keywords


class Wave(Spec, frozen=True, kw_only=True):
    """A train of even waves over the whole surface."""

    amplitude: Annotated[NonNegative, about("From the still surface to a crest.", "m", (0, 1))] = 0.1
    length: Annotated[Length, about("From crest to crest.", "m", (0.2, 50))] = 4.0
    direction: Annotated[tuple[Number, Number], about("Where it travels, as the world's [x, z].", "", (-1, 1))] = (
        1.0,
        0.0,
    )

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.WaveKeys]) -> None: ...

    def check(self) -> None:
        if max(map(abs, self.direction)) < 1e-9:
            raise ValueError("direction: a wave must travel somewhere; [1, 0] is along X")


class Water(BaseBody, frozen=True, kw_only=True, tag="water"):
    """A box of liquid. Its position is the middle of the still surface."""

    size: Annotated[
        Size,
        about(
            "Width along X, depth, and length along Z.", "m", (0.1, 50), "Liquid", effect=Effect.REBUILD | Effect.REDRAW
        ),
    ] = (
        10.0,
        3.0,
        10.0,
    )
    density: Annotated[
        Density, about("What is less dense floats.", "kg/m³", (100, 20000), "Liquid", effect=Effect.PARAMETER)
    ] = 1000.0
    viscosity: Annotated[
        NonNegative,
        about(
            "Dynamic viscosity: 0.001 for water, 1.4 for glycerol, 10 for honey.",
            "Pa·s",
            (0.0001, 100),
            "Liquid",
            effect=Effect.PARAMETER,
        ),
    ] = 0.001
    drag: Annotated[
        NonNegative,
        about("Extra drag on a body, times its submerged share.", "1/s", (0, 100), "Liquid", effect=Effect.PARAMETER),
    ] = 0.0
    angular_drag: Annotated[
        NonNegative,
        about(
            "Extra angular drag on a body, times its submerged share.",
            "1/s",
            (0, 100),
            "Liquid",
            effect=Effect.PARAMETER,
        ),
    ] = 0.0
    flow: Annotated[
        Vector, about("A current that carries things along.", "m/s", group="Liquid", effect=Effect.PARAMETER)
    ] = ZERO
    tank: Annotated[
        bool,
        about(
            "Gives it a bed and glass walls, and the level rises by what is displaced.",
            group="Liquid",
            effect=Effect.REBUILD | Effect.REDRAW,
        ),
    ] = False
    poured: Annotated[
        Number,
        about(
            "What has been poured into a tank, less what has been scooped out. It raises the level.",
            "m³",
            (-1, 1),
            "Liquid",
            effect=Effect.PARAMETER,
        ),
    ] = 0.0
    interaction: Annotated[
        NonNegative,
        about("How strongly bodies make ripples; at 0 they make none.", "", (0, 2), "Waves", effect=Effect.PARAMETER),
    ] = 1.0
    absorb_edges: Annotated[
        bool, about("Ripples die at the edges, in place of coming back.", group="Waves", effect=Effect.PARAMETER)
    ] = False
    waves: Annotated[
        tuple[Wave, ...],
        about(
            "Each moves at the speed that gravity and depth give it.",
            group="Waves",
            effect=Effect.PARAMETER,
            individual=True,
        ),
    ] = ()

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.WaterKeys]) -> None: ...

    def check(self) -> None:
        super().check()
        tilt = self.rotation[0], self.rotation[2]
        if max(map(abs, tilt)) > 1e-9:
            raise ValueError("rotation: water stays level; it can only be turned about Y")


def tank_rim(water: Water) -> float:
    """Return how far a tank's walls stand above the still surface."""
    return water.size[1] / 2


def tank_walls(water: Water) -> tuple[Box, ...]:
    """Return the bed and the four walls of a tank, in the water's frame. They lie just outside the liquid."""
    width, depth, length = water.size
    thickness = 0.02 * min(width, length, 2 * depth)
    rim = tank_rim(water)
    height, middle = depth + rim, (rim - depth) / 2
    outer_width, outer_length = width + 2 * thickness, length + 2 * thickness
    walls = [Box(size=(outer_width, thickness, outer_length), position=(0, -depth - thickness / 2, 0))]
    for side in (-0.5, 0.5):
        walls.append(Box(size=(thickness, height, outer_length), position=(side * (width + thickness), middle, 0)))
        walls.append(Box(size=(width, height, thickness), position=(0, middle, side * (length + thickness))))
    return tuple(walls)

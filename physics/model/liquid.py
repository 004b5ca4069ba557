"""Liquid that pours, and the taps that add to it."""

import base64
import math
from typing import TYPE_CHECKING, Annotated, Final, Unpack

import numpy as np
from numpy.typing import NDArray

from physics.model.bodies import BaseBody, Freezable
from physics.model.fields import MountedField
from physics.model.keys import ZERO, Density, Effect, Length, NonNegative, Size, Spec, Vector, about
from physics.model.limits import MOST_LIQUID_PARTICLES

if TYPE_CHECKING:
    from physics.model import keywords

USUAL_PARTICLES: Final = 8000  # In a liquid that leaves its spacing open,
MOST_USUAL_PARTICLES: Final = 40_000  # unless it takes more to have
LEAST_LAYERS: Final = 6  # so many across its thinnest side.
_STORED: Final = np.dtype(("<f4", 6))
_LAID_OUT: Final = Effect.LAYOUT | Effect.REDRAW


class LiquidPose(Spec, frozen=True, kw_only=True):
    """Where a liquid's particles are, as a saved world holds it."""

    spacing: Annotated[Length, about("The side of a cube with the volume of one particle.", "m", group="Notes")]
    particles: Annotated[
        str,
        about(
            "Each one's position and velocity in the body's frame: six little-endian float32, in Base64.",
            "",
            None,
            "Notes",
        ),
    ] = ""

    def check(self) -> None:
        try:
            rows = self.rows()
        except ValueError:
            raise ValueError("particles: this is not Base64 with 24 bytes for each particle") from None
        if not (abs(rows) < 1e9).all():
            raise ValueError("particles: a position or a velocity is not a finite number")
        if len(rows) > MOST_LIQUID_PARTICLES:
            raise ValueError(f"particles: it has {len(rows):,}, and the limit is {MOST_LIQUID_PARTICLES:,}")

    def rows(self) -> NDArray[np.float32]:
        """Return a row of position and velocity for each particle."""
        return np.frombuffer(base64.b64decode(self.particles, validate=True), _STORED)

    @classmethod
    def of(cls, spacing: float, rows: NDArray[np.float64]) -> "LiquidPose":
        """Return the pose that has these rows."""
        return cls(spacing=spacing, particles=base64.b64encode(rows.astype(_STORED.base).tobytes()).decode("ascii"))


class Liquid(BaseBody, frozen=True, kw_only=True, tag="liquid"):
    """Liquid that can be carried, poured and splashed."""

    size: Annotated[
        Size | None,
        about(
            "It starts as this box, less whatever solid is there. Unset, it starts empty.",
            "m",
            (0.02, 5),
            "Liquid",
            effect=_LAID_OUT,
            clears=("pose",),
        ),
    ] = (1.0, 1.0, 1.0)
    spacing: Annotated[
        Length | None,
        about(
            "Between its particles: half of it costs ten times as much. Unset, it goes by its size or its taps.",
            "m",
            (0.002, 0.2),
            "Liquid",
            effect=_LAID_OUT,
            clears=("pose",),
        ),
    ] = None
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
    velocity: Annotated[
        Vector, about("The velocity of its centre of mass.", "m/s", group="Motion", effect=Effect.MOTION)
    ] = ZERO
    freezable: Freezable = True
    pose: Annotated[
        LiquidPose | None,
        about("Where it is at the start, if not in its box.", group="Notes", effect=_LAID_OUT, individual=True),
    ] = None

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.LiquidKeys]) -> None: ...

    def check(self) -> None:
        super().check()
        if self.size and not self.pose and (count := math.prod(lattice_of(self))) > MOST_LIQUID_PARTICLES:
            raise ValueError(f"spacing: {too_many(count, MOST_LIQUID_PARTICLES, self.size)}")


class TapField(MountedField, frozen=True, kw_only=True, tag="tap"):
    """A tap, a hose or a fountain: a round jet that adds to a liquid."""

    liquid: Annotated[
        str, about("The liquid that it adds to.", group="Tap", effect=Effect.LAYOUT, ties="body", individual=True)
    ]
    direction: Annotated[
        Vector,
        about("Which way it points, in that body's frame.", group="Placement", effect=Effect.PARAMETER | Effect.REDRAW),
    ] = (0.0, -1.0, 0.0)
    radius: Annotated[
        Length, about("Of its jet.", "m", (0.005, 0.5), "Tap", effect=Effect.PARAMETER | Effect.REDRAW)
    ] = 0.05
    speed: Annotated[
        NonNegative, about("Of its jet. At 0 it is shut.", "m/s", (0, 10), "Tap", effect=Effect.PARAMETER)
    ] = 1.0

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.TapFieldKeys]) -> None: ...


def lattice_of(liquid: Liquid) -> tuple[int, ...]:
    """Return how many particles a liquid's box has along each axis."""
    assert liquid.size is not None
    return _lattice(liquid.size, liquid.spacing or usual_spacing(liquid.size))


def _lattice(size: Size, spacing: float) -> tuple[int, ...]:
    return tuple(max(round(side / spacing), 1) for side in size)


def usual_spacing(size: Size) -> float:
    """Return the spacing for a box of liquid that does not give one."""
    coarse = math.cbrt(math.prod(size) / USUAL_PARTICLES)
    return max(min(coarse, min(size) / LEAST_LAYERS), fitting_spacing(size, MOST_USUAL_PARTICLES))


def fitting_spacing(size: Size, most: int) -> float:
    """Return the least spacing, of two digits, at which a box has at most so many particles."""
    spacing = float(f"{math.cbrt(math.prod(size) / most):.2g}")
    while math.prod(_lattice(size, spacing)) > most:
        spacing = float(f"{spacing + 10 ** (math.floor(math.log10(spacing * 1.001)) - 1):.2g}")
    return spacing


def too_many(count: int, room: int, size: Size | None) -> str:
    """Return the words that refuse so many particles where there is `room` for fewer, with the spacing that fits."""
    others = f", of which other liquids take {MOST_LIQUID_PARTICLES - room:,}" * (room < MOST_LIQUID_PARTICLES)
    fits = f". A spacing of {fitting_spacing(size, room):g} m would fit" if size and room > 0 else ""
    return f"it makes {count:,} particles, and the limit is {MOST_LIQUID_PARTICLES:,}{others}{fits}"

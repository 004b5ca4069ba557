"""Bodies that break, and their pieces."""

import re
from typing import TYPE_CHECKING, Annotated, Final, Literal, Unpack

from msgspec import Meta

from physics.model.bodies import Rigid
from physics.model.joints import Strength
from physics.model.keys import ZERO, Color, Effect, NonNegative, Number, Spec, Vector, about

if TYPE_CHECKING:
    from physics.model import keywords

MOST_PIECES_AT_ONCE: Final = 500
MOST_LIVE_PIECES: Final = 2000
PIECE_MARK: Final = "/"  # Between the name of a body and the number of its piece.
_PIECE_NUMBER: Final = re.compile(rf"{PIECE_MARK}[0-9]+\Z")


class Piece(Spec, frozen=True, kw_only=True):
    """What is left of a body's shapes. Both keys are in the frame that the shapes are given in."""

    planes: Annotated[
        tuple[tuple[Number, Number, Number, Number], ...],
        Meta(max_length=MOST_PIECES_AT_ONCE),
        about("Each [x, y, z, d] keeps the points whose dot product with [x, y, z] is at most d."),
    ] = ()
    origin: Annotated[
        Vector, about("The point that is at the body's position. Of several lumps, the nearest is kept.", "m")
    ] = ZERO

    def check(self) -> None:
        for index, plane in enumerate(self.planes):
            if max(map(abs, plane[:3])) < 1e-9:
                raise ValueError(f"planes.{index}: it needs a direction, so its first three numbers cannot all be 0")


class Fracture(Rigid, frozen=True, kw_only=True, tag="fracture"):
    """A rigid body that breaks into pieces when it is hit hard enough."""

    break_impulse: Annotated[
        Strength,
        about(
            "A harder hit breaks it: 1 kg stopped from 1 m/s gives 1.",
            "N·s",
            (0.1, 1e5),
            "Breaking",
            effect=Effect.PARAMETER,
        ),
    ] = 100.0
    pattern: Annotated[
        Literal["shatter", "crack", "slice"],
        about(
            "Chunks that are smaller near the hit; a web of cracks, as in a pane; or one cut.",
            group="Breaking",
            effect=Effect.PARAMETER,
        ),
    ] = "shatter"
    piece_count: Annotated[
        int,
        Meta(ge=2, le=MOST_PIECES_AT_ONCE),
        about("How many pieces it shatters or cracks into.", "", (2, 200), "Breaking", effect=Effect.PARAMETER),
    ] = 24
    min_piece_volume: Annotated[
        NonNegative, about("No piece is smaller, so there may be fewer.", "m³", (1e-8, 1), "Breaking")
    ] = 1e-6
    generations: Annotated[
        int,
        Meta(ge=0, le=10),
        about(
            "How often it can break: at 2, its pieces break too.",
            "",
            (0, 4),
            "Breaking",
            effect=Effect.PARAMETER,
            own=True,
        ),
    ] = 1
    seed: Annotated[
        int,
        Meta(ge=-(2**53), le=2**53),
        about(
            "The same seed and hit give the same pieces.", "", (0, 100), "Breaking", effect=Effect.PARAMETER, own=True
        ),
    ] = 0
    inner_color: Annotated[
        Color | None,
        about(
            "The colour of freshly broken faces. Without one, a paler shade of its own.",
            group="Look",
            effect=Effect.REDRAW,
        ),
    ] = None
    piece: Annotated[
        Piece | None,
        about(
            "On a piece: the part of the shapes that it is.",
            group="Notes",
            effect=Effect.REBUILD | Effect.REDRAW,
            own=True,
            individual=True,
        ),
    ] = None

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.FractureKeys]) -> None: ...


def wholes_of(name: str) -> list[str]:
    """Return the bodies that this name would be a piece of, the nearest first: "a/2/1" gives "a/2" and "a"."""
    wholes = []
    while found := _PIECE_NUMBER.search(name):
        wholes.append(name := name[: found.start()])
    return wholes

"""How a scene is cut into a clip. None of it changes the simulation."""

import itertools
from collections.abc import Sequence
from typing import Annotated, Final, Literal

from msgspec import Meta

from physics.model.keys import NonNegative, Spec, about

# `from` is a word of Python's, so files and code spell these two keys differently.
_IN_FILES: Final = {"start": "from", "end": "to"}


class Clip(Spec, frozen=True, kw_only=True, rename=_IN_FILES):
    """The in and out points: the part of the scene that a video shows."""

    start: Annotated[NonNegative | None, about("The in point. Without one, it is `camera.start`.", "s")] = None
    end: Annotated[NonNegative | None, about("The out point. Without one, it is the scene's `duration`.", "s")] = None

    def check(self) -> None:
        if self.end is not None:
            _check_order(self.start or 0.0, self.end)


class SlowMotion(Spec, frozen=True, kw_only=True, rename=_IN_FILES):
    """A stretch that videos show at another speed. It never changes the simulation."""

    start: Annotated[NonNegative, about("When it begins, in the scene's time.", "s")]
    end: Annotated[NonNegative, about("When it ends.", "s")]
    speed: Annotated[
        float, Meta(ge=1e-3, le=1e3), about("The scene's seconds in one of the video's.", "×", (0.02, 1))
    ] = 0.25
    ease: Annotated[
        NonNegative,
        about("How much of the stretch, at each end, the speed takes to change. At most half is used.", "s", (0, 1)),
    ] = 0.0

    def check(self) -> None:
        _check_order(self.start, self.end)


class Title(Spec, frozen=True, kw_only=True, rename=_IN_FILES):
    """Text over a video."""

    start: Annotated[NonNegative, about("When it appears, in the scene's time.", "s")] = 0.0
    end: Annotated[NonNegative, about("When it is gone.", "s")] = 2.5
    text: Annotated[str, Meta(max_length=500), about("What it says.")]
    subtitle: Annotated[str, Meta(max_length=500), about("A smaller line under it.")] = ""
    style: Annotated[
        Literal["title", "caption"],
        about("A title is large, and fades in and out. A caption is on a plate at the bottom, and shows live values."),
    ] = "title"
    place: Annotated[Literal["top", "middle", "bottom"], about("Where a title stands.")] = "top"

    def check(self) -> None:
        _check_order(self.start, self.end)


def _check_order(start: float, end: float) -> None:
    if end <= start:
        raise ValueError(f'to: must be later than "from", which is {start:g} s, not {end:g}')


def check_apart(stretches: Sequence[SlowMotion]) -> None:
    """Refuse stretches of slow motion that overlap."""
    ordered = sorted(enumerate(stretches), key=lambda pair: pair[1].start)
    for (earlier, before), (later, after) in itertools.pairwise(ordered):
        if after.start < before.end:
            raise ValueError(
                f"slow_motion.{later}.from: {after.start:g} s is within slow_motion.{earlier}, which lasts until "
                f"{before.end:g} s; stretches cannot overlap"
            )

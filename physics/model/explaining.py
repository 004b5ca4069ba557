"""The marks and charts that explain a scene."""

from typing import Annotated, Final, Literal

from physics.model.keys import Spec, about

Mark = Literal["forces", "velocity", "trail"]
Corner = Literal["top right", "top left", "bottom right", "bottom left"]
MOST_WATCHED: Final = 12


class Chart(Spec, frozen=True, kw_only=True):
    """A chart that draws itself in videos. It has a plot for each unit among its values."""

    watch: Annotated[
        tuple[str, ...], about('The key paths of its values, such as "ball.speed". A vector stands for its length.')
    ]
    kind: Annotated[Literal["lines", "bars"], about("Curves through time, or a bar for each value now.")] = "lines"
    title: Annotated[str, about("Its heading.")] = ""
    corner: Annotated[Corner, about("Where it is in the picture.")] = "top right"

    def check(self) -> None:
        if not 1 <= len(self.watch) <= MOST_WATCHED:
            raise ValueError(f'watch: give from 1 to {MOST_WATCHED} key paths, such as "ball.speed"')

"""The marks and charts that explain a scene."""

from typing import Annotated, Literal

from physics.model.keys import Spec, about

Mark = Literal["forces", "velocity", "trail"]


class Chart(Spec, frozen=True, kw_only=True):
    """A chart that draws itself in videos."""

    watch: Annotated[tuple[str, ...], about('The key paths of its curves, such as "ball.speed".')]

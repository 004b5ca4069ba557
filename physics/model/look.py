"""How a scene is lit and what surrounds it."""

from typing import Annotated, Literal

from physics.model.keys import Spec, about

Preset = Literal["day", "sunset", "night", "studio", "dark"]


class Look(Spec, frozen=True, kw_only=True):
    """The light, the sky and the ground. It changes pictures, and never the simulation."""

    preset: Annotated[Preset, about("What its other keys start from.")] = "day"

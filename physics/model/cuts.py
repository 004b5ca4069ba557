"""How a scene is cut into a clip."""

from typing import Annotated

import msgspec

from physics.model.keys import NonNegative, Spec, about


class SlowMotion(Spec, frozen=True, kw_only=True, rename={"start": "from", "end": "to"}):
    """A stretch that videos show at another speed. It never changes the simulation."""

    start: Annotated[NonNegative, about("When it begins, in the scene's time.", "s")]
    end: Annotated[NonNegative, about("When it ends.", "s")]
    speed: Annotated[float, msgspec.Meta(ge=1e-3, le=1e3), about("The scene's seconds in one of the video's.")] = 0.25
    ease: Annotated[NonNegative, about("How long the speed takes to change, at each end.", "s")] = 0.0

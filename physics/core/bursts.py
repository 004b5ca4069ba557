"""Keeps note of recent blasts and breaks, so that a picture of any moment can show their smoke and dust."""

from typing import Any, Final

import numpy as np

from physics.core.tables import Tables
from physics.frame import Burst
from physics.geometry.arrays import Floats, unit

# While so many show, a further break raises no dust, and a further blast replaces the oldest.
MOST_BURSTS: Final = 24


def showing(tables: Tables) -> tuple[Burst, ...]:
    """Return the bursts that have yet to fade."""
    return tuple(burst for burst in tables.bursts if tables.store["time"] < burst.time + burst.seconds)


def note_burst(tables: Tables, center: Floats, radius: float, **particulars: Any) -> None:
    """Note a burst at the present time. `particulars` are more fields of `Burst`."""
    up, bursts = -unit(np.array(tables.store["settings"]["gravity"], float)), showing(tables)
    burst = Burst(float(tables.store["time"]), center, radius, up, **particulars)
    if burst.whole is None or len(bursts) < MOST_BURSTS:
        tables.bursts = (*bursts, burst)[-MOST_BURSTS:]

"""How much Ballast takes on. Each limit is checked before the memory for it is asked for."""

from typing import Final

_MEGABYTE: Final = 1_000_000

MOST_BODIES: Final = 200_000
MOST_JOINTS: Final = 200_000
MOST_FIELDS: Final = 10_000
MOST_SHAPES: Final = 500_000  # Of all bodies together.
MOST_WATERS: Final = 500
MOST_PARTICLES: Final = 2_000_000  # Of all ropes and cloths together.
MOST_LIQUID_PARTICLES: Final = 500_000  # Of all liquids together.
MOST_EVENTS: Final = 2_000_000
DEEPEST_NESTING: Final = 100
LARGEST_SCENE_FILE: Final = 256 * _MEGABYTE

MOST_TRIANGLES: Final = 10_000_000  # In one mesh file. A part that is placed twice counts twice.
LARGEST_MESH_FILE: Final = 1000 * _MEGABYTE  # Also each of its side files, and what a 3MF unpacks to.

LARGEST_TRACE_FILE: Final = 50 * _MEGABYTE
LONGEST_FIT: Final = 1_000_000  # Steps in one trial.
MOST_RUNS: Final = 100_000
MOST_SWEEP_CELLS: Final = 50_000_000
MOST_BAKED_POSES: Final = 20_000_000  # Moving solids times frames.


def over_limit(count: int, most: int, things: str) -> str:
    """Return the words, to follow a name and a colon, that say a count is too high."""
    return f"it has {count:,} {things}, and the limit is {most:,}"

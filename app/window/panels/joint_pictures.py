"""Small drawings of the joints: the part that holds is dark, and the part that moves is lit."""

import math
from typing import Final

from app.window.types.icons import Picture, arc, bar, block, stroke

_BASE: Final = -0.35
_HOLE: Final = -0.9
_COIL: Final = [
    (-0.55, 0.55),
    *((-0.42 + 0.14 * n + 0.17 * (-1) ** n, 0.42 - 0.14 * n + 0.17 * (-1) ** n) for n in range(7)),
    (0.55, -0.55),
]
_DIP: Final = [(x / 5, 0.6 - 1.1 * (x / 5) ** 2) for x in range(-5, 6)]

JOINT_PICTURES: Final[dict[str, Picture]] = {
    "fixed joint": [
        (_BASE, block(-0.95, 0.3, 0.0, 0.8)),
        (0, block(-0.3, 0.95, -0.8, 0.3)),
        (_HOLE, arc(0, 0.02, 0.17, 0.17)),
        (_HOLE, arc(0, -0.45, 0.17, 0.17)),
    ],
    "hinge joint": [
        (_BASE, bar((-0.55, 0.55), (1, 0.55), 0.24)),
        (0, bar((-0.55, 0.55), (0.35, -0.8), 0.24)),
        (0.3, arc(-0.55, 0.55, 0.42, 0.42)),
        (_HOLE, arc(-0.55, 0.55, 0.17, 0.17)),
        *stroke(
            [(-0.55 + 1.3 * math.cos(turn / 10), 0.55 - 1.3 * math.sin(turn / 10)) for turn in (3, 5, 7)], 0.06, 0.4
        ),
    ],
    "ball joint": [
        (_BASE, arc(0, 0.2, 0.8, 0.75, 0, 180)),
        (0, bar((0, 0.15), (0.6, -0.9), 0.16)),
        (0, arc(0, 0.15, 0.52, 0.52)),
        (0.55, arc(-0.17, 0, 0.15, 0.15)),
    ],
    "distance joint": [
        *stroke(_COIL, 0.06, 0.4),
        (_BASE, arc(0.68, -0.68, 0.3, 0.3)),
        (0, arc(-0.65, 0.65, 0.35, 0.35)),
    ],
    "prismatic joint": [
        (_BASE, block(-1, 1, 0.15, 0.55)),
        (0, block(-0.42, 0.42, -0.1, 0.8)),
        (0.4, block(-0.45, 0.45, -0.62, -0.48)),
        (0.4, [(-0.85, -0.55), (-0.45, -0.83), (-0.45, -0.27)]),
        (0.4, [(0.85, -0.55), (0.45, -0.27), (0.45, -0.83)]),
    ],
    "cylindrical joint": [
        (_BASE, block(-1, 0, -0.17, 0.17)),
        (0, [*arc(-0.35, 0, 0.24, 0.62, 90, 270), (0.35, -0.62), (0.35, 0.62)]),
        (0.4, arc(0.35, 0, 0.24, 0.62)),
        (_BASE, [*arc(0.35, 0, 0.08, 0.17, 90, 270), (1, -0.17), (1, 0.17)]),
    ],
    "wheel joint": [
        (0, arc(0, 0.35, 0.65, 0.65)),
        (_HOLE, arc(0, 0.35, 0.4, 0.4)),
        (0.4, block(-0.08, 0.08, -0.7, 0.35)),
        (0.4, arc(0, 0.35, 0.19, 0.19)),
        (_BASE, block(-0.9, 0.9, -0.95, -0.6)),
    ],
    "path joint": [*stroke(_DIP, 0.08, _BASE), (0, bar((0.1, 0.58), (0.75, -0.05), 0.3))],
}

"""Small drawings of each kind of thing, for the palette and the lists. Each fits the square from -1 to 1."""

import math
from typing import Final

from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window import theme
from physics.model.bodies import Dummy, Solid
from physics.model.keys import Spec, type_name
from physics.model.nodes import Node
from render.looks import color_of

Outline = list[tuple[float, float]]


def _arc(x: float, y: float, wide: float, tall: float, start: float = 0, end: float = 345) -> Outline:
    angles = [math.radians(start + (end - start) * step / 23) for step in range(24)]
    return [(x + wide * math.cos(angle), y + tall * math.sin(angle)) for angle in angles]


def _block(left: float, right: float, top: float, bottom: float) -> Outline:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


# Convex faces, clockwise with Y down, back to front; each lighter (above 0) or darker than the thing's colour.
PICTURES: Final[dict[str, list[tuple[float, Outline]]]] = {
    "box": [
        (0, [(0, -0.95), (0.85, -0.5), (0.85, 0.5), (0, 0.95), (-0.85, 0.5), (-0.85, -0.5)]),
        (0.4, [(0, -0.95), (0.85, -0.5), (0, -0.05), (-0.85, -0.5)]),
        (-0.25, [(0, -0.05), (0.85, -0.5), (0.85, 0.5), (0, 0.95)]),
    ],
    "sphere": [(-0.25, _arc(0, 0, 0.9, 0.9)), (0, _arc(-0.1, -0.1, 0.75, 0.75)), (0.55, _arc(-0.33, -0.36, 0.22, 0.2))],
    "capsule": [
        (-0.25, _arc(0.36, -0.36, 0.5, 0.5, 225, 405) + _arc(-0.36, 0.36, 0.5, 0.5, 45, 225)),
        (0, _arc(0.29, -0.43, 0.4, 0.4, 225, 405) + _arc(-0.43, 0.29, 0.4, 0.4, 45, 225)),
        (0.55, _arc(0.25, -0.52, 0.15, 0.14)),
    ],
    "cylinder": [
        (0, [(-0.7, -0.6), (0.7, -0.6), *_arc(0, 0.6, 0.7, 0.32, 0, 180)]),
        (-0.25, [(0.3, -0.6), (0.7, -0.6), *_arc(0, 0.6, 0.7, 0.32, 0, 65)]),
        (0.4, _arc(0, -0.6, 0.7, 0.32)),
    ],
    "hull": [
        (0, [(-0.5, -0.75), (0.5, -0.75), (0.95, -0.2), (0, 0.9), (-0.95, -0.2)]),
        (0.4, [(-0.5, -0.75), (0.5, -0.75), (0.95, -0.2), (-0.95, -0.2)]),
        (-0.25, [(0.35, -0.2), (0.95, -0.2), (0, 0.9)]),
    ],
    "mesh": [
        (-0.25, [(0, -0.95), (0.85, -0.48), (0.85, 0.48), (0, 0.95), (-0.85, 0.48), (-0.85, -0.48)]),
        (0.5, [(0, -0.95), (0, -0.5), (-0.5, 0.32), (-0.85, -0.48)]),
        (0, [(0, -0.5), (0.85, -0.48), (0.5, 0.32)]),
        (0.25, [(0, -0.5), (0.5, 0.32), (-0.5, 0.32)]),
        (0, [(-0.5, 0.32), (0.5, 0.32), (0, 0.95)]),
    ],
    "duck": [
        (0, [(-0.98, -0.2), (-0.3, 0.1), (-0.75, 0.5)]),
        (0, _arc(-0.08, 0.38, 0.78, 0.5)),
        (-0.3, [(0.6, -0.56), (1.02, -0.36), (0.6, -0.2)]),
        (0, _arc(0.28, -0.42, 0.42, 0.42)),
        (-0.2, _arc(-0.18, 0.36, 0.36, 0.2)),
        (-0.9, _arc(0.4, -0.52, 0.08, 0.08)),
    ],
    "wall": [
        (0.2, _block(-0.95, -0.05, -0.7, -0.28)),
        (0, _block(0.05, 0.95, -0.7, -0.28)),
        (-0.2, _block(-0.95, -0.55, -0.19, 0.23)),
        (0, _block(-0.45, 0.45, -0.19, 0.23)),
        (0.2, _block(0.55, 0.95, -0.19, 0.23)),
        (0, _block(-0.95, -0.05, 0.32, 0.74)),
        (-0.2, _block(0.05, 0.95, 0.32, 0.74)),
    ],
    "ramp": [
        (0.3, [(-0.95, -0.4), (-0.45, -0.75), (1, 0.35), (0.5, 0.75)]),
        (-0.15, [(-0.95, -0.4), (0.5, 0.75), (-0.95, 0.75)]),
    ],
    "plane": [
        (0, [(0, -0.55), (1, 0), (0, 0.55), (-1, 0)]),
        (-0.3, [(0, -0.55), (0.5, -0.275), (0, 0), (-0.5, -0.275)]),
        (-0.3, [(0, 0), (0.5, 0.275), (0, 0.55), (-0.5, 0.275)]),
    ],
    "water": [(0, [(0, -0.98), *_arc(0, 0.28, 0.66, 0.66, -32, 212)]), (0.55, _arc(-0.25, 0.32, 0.14, 0.22))],
    "gate": [
        (0, _block(-0.28, 0.28, -1, -0.8)),
        (0, _arc(0, 0.15, 0.8, 0.8)),
        (-0.85, _arc(0, 0.15, 0.6, 0.6)),
        (0.4, [(0, 0.15), *_arc(0, 0.15, 0.48, 0.48, -90, 30)]),
    ],
    "world": [(-0.15, _arc(0, 0, 0.9, 0.9)), (0.55, _arc(-0.3, -0.3, 0.36, 0.3)), (0.55, _arc(0.3, 0.33, 0.28, 0.36))],
}
KIND_COLORS: Final = {"water": theme.WATER, "gate": theme.GREEN}


def draw(picture: str, center: ImVec2, radius: float, color: theme.Rgba, onto: imgui.ImDrawList | None = None) -> None:
    onto = onto or imgui.get_window_draw_list()
    x, y = center.x, center.y
    for light, outline in PICTURES[picture]:
        shade = theme.mixed(color, theme.WHITE if light > 0 else theme.BACKDROP, abs(light))
        onto.add_convex_poly_filled([ImVec2(x + u * radius, y + v * radius) for u, v in outline], theme.packed(shade))


def draw_node(spec: Spec, center: ImVec2, radius: float) -> None:
    """A node in its own colour, or the world."""
    if not isinstance(spec, Node):
        draw("world", center, radius, theme.WATER)
        return
    kind = type_name(spec.shapes[0] if isinstance(spec, Solid) and spec.shapes else spec)
    if isinstance(spec, Dummy) and kind == "box":
        kind = "wall"
    color = KIND_COLORS[kind] if spec.color is None and kind in KIND_COLORS else theme.rgba(color_of(spec))
    draw(kind if kind in PICTURES else "box", center, radius, color)

"""Small drawings of each kind of thing, for the palette and the lists. Each fits the square from -1 to 1."""

import math
from typing import Final

from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.panels.joint_pictures import JOINT_PICTURES
from app.window.types.icons import Picture, arc, bar, block, stroke
from app.window.ui import theme
from physics.model.bodies import Dummy, Solid
from physics.model.keys import Spec, type_name
from physics.model.nodes import Joint, Node
from render.drawers import color_of

PICTURES: Final[dict[str, Picture]] = {
    "box": [
        (0, [(0, -0.95), (0.85, -0.5), (0.85, 0.5), (0, 0.95), (-0.85, 0.5), (-0.85, -0.5)]),
        (0.4, [(0, -0.95), (0.85, -0.5), (0, -0.05), (-0.85, -0.5)]),
        (-0.25, [(0, -0.05), (0.85, -0.5), (0.85, 0.5), (0, 0.95)]),
    ],
    "sphere": [(-0.25, arc(0, 0, 0.9, 0.9)), (0, arc(-0.1, -0.1, 0.75, 0.75)), (0.55, arc(-0.33, -0.36, 0.22, 0.2))],
    "capsule": [
        (-0.25, arc(0.36, -0.36, 0.5, 0.5, 225, 405) + arc(-0.36, 0.36, 0.5, 0.5, 45, 225)),
        (0, arc(0.29, -0.43, 0.4, 0.4, 225, 405) + arc(-0.43, 0.29, 0.4, 0.4, 45, 225)),
        (0.55, arc(0.25, -0.52, 0.15, 0.14)),
    ],
    "cylinder": [
        (0, [(-0.7, -0.6), (0.7, -0.6), *arc(0, 0.6, 0.7, 0.32, 0, 180)]),
        (-0.25, [(0.3, -0.6), (0.7, -0.6), *arc(0, 0.6, 0.7, 0.32, 0, 65)]),
        (0.4, arc(0, -0.6, 0.7, 0.32)),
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
        (0, arc(-0.08, 0.38, 0.78, 0.5)),
        (-0.3, [(0.6, -0.56), (1.02, -0.36), (0.6, -0.2)]),
        (0, arc(0.28, -0.42, 0.42, 0.42)),
        (-0.2, arc(-0.18, 0.36, 0.36, 0.2)),
        (-0.9, arc(0.4, -0.52, 0.08, 0.08)),
    ],
    "wall": [
        (0.2, block(-0.95, -0.05, -0.7, -0.28)),
        (0, block(0.05, 0.95, -0.7, -0.28)),
        (-0.2, block(-0.95, -0.55, -0.19, 0.23)),
        (0, block(-0.45, 0.45, -0.19, 0.23)),
        (0.2, block(0.55, 0.95, -0.19, 0.23)),
        (0, block(-0.95, -0.05, 0.32, 0.74)),
        (-0.2, block(0.05, 0.95, 0.32, 0.74)),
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
    "water": [(0, [(0, -0.98), *arc(0, 0.28, 0.66, 0.66, -32, 212)]), (0.55, arc(-0.25, 0.32, 0.14, 0.22))],
    "gate": [
        (0, block(-0.28, 0.28, -1, -0.8)),
        (0, arc(0, 0.15, 0.8, 0.8)),
        (-0.85, arc(0, 0.15, 0.6, 0.6)),
        (0.4, [(0, 0.15), *arc(0, 0.15, 0.48, 0.48, -90, 30)]),
    ],
    "plank": [
        (0.4, [(-1, 0.05), (0.35, -0.6), (1, -0.3), (-0.35, 0.35)]),
        (0, [(-1, 0.05), (-0.35, 0.35), (-0.35, 0.62), (-1, 0.32)]),
        (-0.25, [(-0.35, 0.35), (1, -0.3), (1, -0.03), (-0.35, 0.62)]),
    ],
    "wheel": [(0, arc(0, 0, 0.9, 0.9)), (0.55, arc(0, 0, 0.52, 0.52)), (-0.6, arc(0, 0, 0.16, 0.16))],
    "ragdoll": [
        *stroke([(-0.9, -0.6), (-0.55, -0.15), (0, -0.33), (0.5, -0.2), (0.85, 0.2)], 0.1, -0.15),
        *stroke([(-0.55, 0.98), (-0.38, 0.55), (0, 0.15), (0.42, 0.5), (0.35, 0.98)], 0.12, -0.15),
        (0, bar((0, -0.42), (0, 0.3), 0.22)),
        (0.3, arc(0.05, -0.73, 0.26, 0.26)),
    ],
    "bone": [
        (0, bar((-0.55, 0.55), (0.55, -0.55), 0.18)),
        *((0, arc(side * x, -side * y, 0.26, 0.26)) for side in (-1, 1) for x, y in ((0.7, 0.42), (0.42, 0.7))),
    ],
    "anchor": [
        (0, block(-0.09, 0.09, -0.5, 0.85)),
        (0, block(-0.42, 0.42, -0.28, -0.12)),
        *stroke(arc(0, 0.15, 0.78, 0.7, 0, 180), 0.1),
        (0, arc(0, -0.68, 0.3, 0.3)),
        (-0.9, arc(0, -0.68, 0.13, 0.13)),
    ],
    "path": [
        *stroke([(x / 10, 0.6 * math.sin(x / 3)) for x in range(-9, 10)], 0.09),
        *((0.55, arc(x / 10, 0.6 * math.sin(x / 3), 0.19, 0.19)) for x in (-8.5, 0, 8.5)),
    ],
    "wind": [
        *stroke([(-0.95, -0.3), *arc(0.15, -0.58, 0.28, 0.28, 90, -180)], 0.08, 0.3),
        *stroke([(-0.7, 0.08), *arc(0.7, -0.14, 0.22, 0.22, 90, -130)], 0.08),
        *stroke([(-0.95, 0.45), *arc(0.3, 0.68, 0.23, 0.23, -90, 160)], 0.08, 0.3),
    ],
    "force": [
        *stroke([(n / 42 * math.cos(n / 3), n / 42 * math.sin(n / 3)) for n in range(4, 41)], 0.09, 0.2),
        (0.55, arc(0, 0, 0.18, 0.18)),
    ],
    "pane": [
        (0, [(-0.75, -0.7), (0.75, -0.95), (0.75, 0.7), (-0.75, 0.95)]),
        *(
            (0.75, bar((0.1, -0.1), end, 0.04))
            for end in ((-0.7, -0.5), (0.4, -0.85), (0.7, 0.3), (-0.1, 0.8), (-0.7, 0.4))
        ),
    ],
    "rope": [
        *stroke([(x / 10, 0.65 - 1.7 * (x / 10) ** 2) for x in range(-8, 9)], 0.1),
        *((0.55, arc(x, -0.55, 0.2, 0.2)) for x in (-0.8, 0.8)),
    ],
    "cloth": [
        (light, [(x, -0.75 + sag), (x + 0.45, -0.75 + next_sag), (x + 0.45, 0.6 + 2 * next_sag), (x, 0.6 + 2 * sag)])
        for light, x, sag, next_sag in (
            (0.2, -0.9, 0, 0.15),
            (-0.2, -0.45, 0.15, 0),
            (0.2, 0, 0, 0.15),
            (-0.2, 0.45, 0.15, 0),
        )
    ],
    "pool": [
        (0.3, [(-1, -0.05), (-0.2, -0.5), (1, -0.25), (0.25, 0.25)]),
        (0, [(-1, -0.05), (0.25, 0.25), (0.25, 0.7), (-1, 0.4)]),
        (-0.25, [(0.25, 0.25), (1, -0.25), (1, 0.2), (0.25, 0.7)]),
    ],
    "pyramid": [
        (0.2 * level - 0.2, block(x - 0.28, x + 0.28, 0.3 - 0.6 * level, 0.85 - 0.6 * level))
        for level in range(3)
        for x in (0.62 * (place - (2 - level) / 2) for place in range(3 - level))
    ],
    "dominoes": [
        (0.2 - lean / 2, bar((x, 0.7), (x + lean, -0.7 + lean**2), 0.14))
        for x, lean in ((-0.85, 0.6), (0, 0.25), (0.7, 0))
    ],
    "rain": [
        face
        for x, y in ((-0.65, 0.1), (0, 0.65), (0.6, -0.15))
        for face in ((-0.4, block(x - 0.04, x + 0.04, y - 0.85, y - 0.35)), (0.1, arc(x, y, 0.28, 0.28)))
    ],
    "pin joint": [(0.5, bar((-0.75, 0.75), (0.2, -0.2), 0.07)), (0, arc(0.35, -0.35, 0.5, 0.5))],
    **JOINT_PICTURES,
    "world": [(-0.15, arc(0, 0, 0.9, 0.9)), (0.55, arc(-0.3, -0.3, 0.36, 0.3)), (0.55, arc(0.3, 0.33, 0.28, 0.36))],
}
PICTURES["bricks"] = PICTURES["wall"]
DARKEST: Final = 0.65  # A darker colour is lightened, to show on a panel.
# The scene is light and the panels are dark, so these differ from the colours that things are drawn in.
KIND_COLORS: Final = {
    "water": theme.WATER,
    "gate": theme.GREEN,
    "wind": theme.WATER,
    "force": theme.VIOLET,
    "pool": theme.WATER,
    "rope": theme.rgba("#e0b072"),
    "pane": theme.rgba("#9fd8e6"),
    "path": theme.rgba("#8fb4e8"),
    "ragdoll": theme.rgba("#ffb37a"),
    "anchor": theme.rgba("#aebccb"),
    **dict.fromkeys((*JOINT_PICTURES, "pin joint"), theme.ACCENT),
}


def draw(picture: str, center: ImVec2, radius: float, color: theme.Rgba, onto: imgui.ImDrawList | None = None) -> None:
    onto = onto or imgui.get_window_draw_list()
    x, y = center.x, center.y
    for light, outline in PICTURES[picture]:
        shade = theme.mixed(color, theme.WHITE if light > 0 else theme.BACKDROP, abs(light))
        onto.add_convex_poly_filled([ImVec2(x + u * radius, y + v * radius) for u, v in outline], theme.packed(shade))


def draw_node(spec: Spec, center: ImVec2, radius: float, bone: bool = False) -> None:
    """A node in its own colour, or the world."""
    if not isinstance(spec, Node):
        draw("world", center, radius, theme.WATER)
        return
    kind = type_name(spec.shapes[0] if isinstance(spec, Solid) and spec.shapes else spec)
    if isinstance(spec, Dummy) and kind == "box":
        kind = "wall"
    elif isinstance(spec, Joint):
        kind = f"{kind} joint"
    elif bone or kind == "dummy":
        kind = "bone" if bone else "anchor"
    color = KIND_COLORS[kind] if spec.color is None and kind in KIND_COLORS else theme.rgba(color_of(spec))
    draw(kind if kind in PICTURES else "box", center, radius, on_panel(color))


def on_panel(color: theme.Rgba) -> theme.Rgba:
    return theme.mixed(color, theme.WHITE, max(DARKEST - max(color[:3]), 0))

"""Draws icons, for the palette and the lists."""

from typing import Final

from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.types.icons import BONE, Icon, Picture
from app.window.types.table import editor_type_of
from app.window.ui import theme
from physics.model.bodies import Solid
from physics.model.keys import Spec
from physics.model.nodes import Node
from render.drawers import color_of

DARKEST: Final = 0.65  # A darker colour is lightened, to show on a panel.


def draw(
    picture: Picture, center: ImVec2, radius: float, color: theme.Rgba, onto: imgui.ImDrawList | None = None
) -> None:
    """Draw a picture in shades of a colour, into the current window unless another draw list is given."""
    onto = onto or imgui.get_window_draw_list()
    x, y = center.x, center.y
    for light, outline in picture:
        shade = theme.mixed(color, theme.WHITE if light > 0 else theme.BACKDROP, abs(light))
        onto.add_convex_poly_filled([ImVec2(x + u * radius, y + v * radius) for u, v in outline], theme.packed(shade))


def on_panel(color: theme.Rgba) -> theme.Rgba:
    """Return a colour, lightened if it would not show on a panel."""
    return theme.mixed(color, theme.WHITE, max(DARKEST - max(color[:3]), 0))


def draw_node(spec: Spec, center: ImVec2, radius: float, bone: bool = False) -> None:
    """Draw the icon of a node or a bone in its own colour, or that of the world."""
    icon = Icon(BONE) if bone and isinstance(spec, Solid) else editor_type_of(spec).icon_of(spec)
    color = (spec.color or icon.color or color_of(spec)) if isinstance(spec, Node) else icon.color
    draw(icon.picture, center, radius, on_panel(theme.rgba(color) if color else theme.MUTED))

"""Where the panels are: as the user last left them, or else as they first come."""

from typing import Final

from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.settings.preferences import Preferences
from app.window.ui.theme import BACKDROP, px

LEFT_WIDTH: Final = 268
RIGHT_WIDTH: Final = 356
PALETTE_HEIGHT: Final = 282
PLOTS_HEIGHT: Final = 210


class Docking:
    """Draws the dock space, and keeps its layout in the preferences."""

    def __init__(self, preferences: Preferences) -> None:
        self._preferences = preferences
        if preferences.layout:
            imgui.load_ini_settings_from_memory(preferences.layout)

    def reset(self) -> None:
        """Go back to the first layout in the next frame."""
        self._preferences.layout_scale = 0.0

    def remember(self) -> None:
        """Copy the present layout into the preferences."""
        self._preferences.layout = imgui.save_ini_settings_to_memory()

    def draw(self) -> None:
        space = imgui.get_id("dock space")
        if self._preferences.layout_scale != px(1) or imgui.internal.dock_builder_get_node(space) is None:
            self._preferences.layout_scale = px(1)
            _lay_out(space)
        imgui.push_style_color(imgui.Col_.border, imgui.ImVec4(*BACKDROP))  # That of the gaps between panels.
        imgui.dock_space_over_viewport(space)
        imgui.pop_style_color()


def _lay_out(space: int) -> None:
    builder, size = imgui.internal, imgui.get_io().display_size
    width, height = size.x, max(size.y - px(116), 1)
    builder.dock_builder_remove_node(space)
    builder.dock_builder_add_node(space, builder.DockNodeFlagsPrivate_.dock_space)
    builder.dock_builder_set_node_size(space, ImVec2(width, height))
    left_share = min(px(LEFT_WIDTH) / width, 0.3)
    right_share = min(px(RIGHT_WIDTH) / (width * (1 - left_share)), 0.5)
    _, left, rest = builder.dock_builder_split_node_py(space, imgui.Dir.left, left_share)
    _, right, middle = builder.dock_builder_split_node_py(rest, imgui.Dir.right, right_share)
    _, below, above = builder.dock_builder_split_node_py(left, imgui.Dir.down, min(px(PALETTE_HEIGHT) / height, 0.6))
    _, under, middle = builder.dock_builder_split_node_py(middle, imgui.Dir.down, min(px(PLOTS_HEIGHT) / height, 0.45))
    places = {"World Nodes": above, "Palette": below, "Parameters": right, "Plots": under, "Viewport": middle}
    for title, node in (places | {"Events": right, "Video": right}).items():
        builder.dock_builder_dock_window(title, node)
    center, flags = builder.dock_builder_get_node(middle), builder.DockNodeFlagsPrivate_
    center.set_local_flags(center.local_flags | flags.no_tab_bar | flags.no_docking_over_me)
    builder.dock_builder_finish(space)

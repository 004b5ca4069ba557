"""Colours, fonts and sizes: deep water, with one rubber-duck yellow for what matters."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Final

from imgui_bundle import imgui

Rgba = tuple[float, float, float, float]


def rgba(code: str, alpha: float = 1.0) -> Rgba:
    """Parse a colour of the form "#rrggbb"."""
    red, green, blue = bytes.fromhex(code.removeprefix("#"))
    return red / 255, green / 255, blue / 255, alpha


def faded(color: Rgba, alpha: float) -> Rgba:
    """Return a colour with another alpha."""
    return color[0], color[1], color[2], alpha


@functools.lru_cache(maxsize=4096)
def mixed(color: Rgba, other: Rgba, share: float) -> Rgba:
    """Return a colour that is a share of the way to another."""
    red, green, blue, alpha = (ours + (theirs - ours) * share for ours, theirs in zip(color, other, strict=True))
    return red, green, blue, alpha


def packed(color: Rgba) -> int:
    """Return a colour as a draw list takes it."""
    return imgui.get_color_u32(imgui.ImVec4(*color))


CLEAR: Final = (0.0, 0.0, 0.0, 0.0)
WHITE: Final = rgba("#ffffff")
BACKDROP: Final = rgba("#0e1823")
PANEL: Final = rgba("#172533")
FIELD: Final = rgba("#0f1b27")
RAISED: Final = rgba("#223547")
HOVERED: Final = rgba("#2d455c")
PRESSED: Final = rgba("#38566f")
TEXT: Final = rgba("#e8f0f6")
MUTED: Final = rgba("#91a7ba")
ACCENT: Final = rgba("#ffc83d")
WATER: Final = rgba("#4cc3e8")
RED: Final = rgba("#ff6b6b")
GREEN: Final = rgba("#63d9a0")
VIOLET: Final = rgba("#b197fc")
GHOSTS: Final = tuple(map(rgba, ("#9775fa", "#20c997", "#f06595", "#4dabf7", "#94c11f")))
AXES: Final = (RED, GREEN, rgba("#6aa9ff"), MUTED)

# Between them, Roboto and one of these have every European script: these add Armenian and Georgian.
SYSTEM_FONTS: Final = (
    "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
    "/usr/share/fonts/dejavu-sans-fonts/DejaVuSans.ttf",
    "/usr/share/fonts/TTF/DejaVuSans.ttf",
    "/System/Library/Fonts/Supplemental/Arial Unicode.ttf",
    "C:/Windows/Fonts/segoeui.ttf",
)
FONT_SIZE: Final = 15.0
SMALL: Final = 14.0
TINY: Final = 13.0

_COLORS: Final = {
    TEXT: "text input_text_cursor",
    MUTED: "text_disabled scrollbar_grab_active",
    PANEL: "window_bg tab_selected tab_dimmed_selected",
    BACKDROP: "title_bg title_bg_active title_bg_collapsed menu_bar_bg docking_empty_bg tab tab_dimmed",
    FIELD: "frame_bg checkbox_selected_bg",
    RAISED: "button frame_bg_hovered frame_bg_active tab_hovered separator",
    mixed(PANEL, RAISED, 0.6): "popup_bg",
    HOVERED: "button_hovered header header_hovered scrollbar_grab border",
    PRESSED: "button_active header_active scrollbar_grab_hovered",
    ACCENT: "check_mark slider_grab slider_grab_active plot_histogram separator_active nav_cursor",
    WATER: "text_link separator_hovered",
    faded(WATER, 0.35): "text_selected_bg docking_preview",
    faded(BACKDROP, 0.65): "modal_window_dim_bg",
    CLEAR: "child_bg scrollbar_bg resize_grip tab_selected_overline tab_dimmed_selected_overline",
}


def ghost(number: int) -> Rgba:
    """Return the colour of the ghost with this number."""
    return GHOSTS[(number - 1) % len(GHOSTS)]


def px(length: float) -> float:
    """Return a length at 96 dpi in this window's pixels."""
    return length * imgui.get_style().font_scale_dpi


def load_fonts() -> None:
    """Load the regular and the bold font, each with the icons and with the system's fonts for scripts that it lacks."""
    folder, atlas = files("imgui_bundle") / "assets" / "fonts", imgui.get_io().fonts
    merged = imgui.ImFontConfig()
    merged.merge_mode = True
    for face in ("Regular", "Bold"):
        atlas.add_font_from_file_ttf(str(folder / "Roboto" / f"Roboto-{face}.ttf"), FONT_SIZE)
        atlas.add_font_from_file_ttf(str(folder / "Font_Awesome_6_Free-Solid-900.otf"), TINY, merged)
        for file in filter(Path.is_file, map(Path, SYSTEM_FONTS)):
            atlas.add_font_from_file_ttf(str(file), FONT_SIZE, merged)


@contextmanager
def font(size: float = FONT_SIZE, bold: bool = False) -> Iterator[None]:
    """Use a font within a `with` block."""
    imgui.push_font(imgui.get_io().fonts.fonts[int(bold)], size)
    try:
        yield
    finally:
        imgui.pop_font()


def apply(scale: float) -> None:
    """Set ImGui's style, for a scale of text and controls."""
    style = imgui.get_style()
    style.font_size_base, style.font_scale_dpi = FONT_SIZE, scale
    pairs = {"window_padding": (12, 10), "frame_padding": (8, 5), "item_spacing": (8, 5), "item_inner_spacing": (5, 4)}
    for name, (x, y) in pairs.items():
        setattr(style, name, imgui.ImVec2(round(x * scale), round(y * scale)))
    lengths = {
        "window_rounding": 10,
        "child_rounding": 8,
        "popup_rounding": 8,
        "frame_rounding": 6,
        "tab_rounding": 6,
        "grab_rounding": 6,
        "scrollbar_rounding": 6,
        "scrollbar_size": 11,
        "indent_spacing": 12,
        "docking_separator_size": 3,
        "window_border_size": 0,
        "tab_bar_border_size": 0,
        "grab_min_size": 12,
    }
    for name, length in lengths.items():
        setattr(style, name, round(length * scale))
    style.window_menu_button_position = imgui.Dir.none
    style.docking_node_has_close_button = False
    style.disabled_alpha = 0.45
    for color, names in _COLORS.items():
        for name in names.split():
            if name in imgui.Col_.__members__:  # The newest are missing from some versions that we run on.
                style.set_color_(imgui.Col_[name], imgui.ImVec4(*color))

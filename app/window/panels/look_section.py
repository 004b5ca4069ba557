"""The Scene tab's rows for the look: its presets, and the keys of the sun, the sky and the ground."""

import dataclasses
import itertools
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Final

from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2
from msgspec.structs import replace

from app.window.controller import look_edits
from app.window.controller.editor import Editor
from app.window.panels import controls
from app.window.ui import theme, widgets
from app.window.ui.theme import px
from physics.model.keys import Key, keys_of
from physics.model.look import PRESETS, Look
from render.lighting import lighting_of

SWATCH_HEIGHT: Final = 34
HORIZON_HEIGHT: Final = 0.6  # As a share of a swatch, from its top.
# The keys that do nothing with an image of the sky, and with none.
ONLY_PAINTED: Final = ("sky_color", "horizon_color", "clouds")
ONLY_IMAGED: Final = ("sky_rotation",)

_lighting_of = lru_cache(maxsize=1)(lighting_of)


def draw(editor: Editor, fields: widgets.TextFields, section: Callable[[str], bool]) -> None:
    """Draw the look. `section` draws a heading, and returns whether it is open."""
    keys = [key for key in keys_of(Look).values() if key.name not in ("preset", "extras")]
    lighting = _lighting_of(replace(editor.session.opening.look, extras=None))
    imgui.push_id("look")
    for group, own in itertools.groupby(keys, lambda key: key.group):
        if section(group or "Look"):
            if not group:
                _presets(editor)
            for key in own:
                if key.name not in (ONLY_PAINTED if lighting.panorama else ONLY_IMAGED):
                    _row(editor, fields, key, getattr(lighting.keys, key.name))
                if key.name == "sky_image" and lighting.problem:
                    widgets.paragraph(lighting.problem, theme.RED)
            imgui.dummy(ImVec2(0, px(2)))
    imgui.pop_id()


def _presets(editor: Editor) -> None:
    """Draw a button for each preset, under a swatch of its sky and ground."""
    gap, painter = px(3), imgui.get_window_draw_list()
    width = (imgui.get_content_region_avail().x - px(4) + gap) / len(PRESETS) - gap
    for index, (name, look) in enumerate(PRESETS.items()):
        if index:
            imgui.same_line(0, gap)
        corner, height = imgui.get_cursor_screen_pos(), px(SWATCH_HEIGHT)
        if imgui.invisible_button(name, ImVec2(width, height + px(20))):
            look_edits.choose_preset(editor, name)
        widgets.tooltip(f"The {name} look. It replaces all of the keys below.")
        sky, haze, ground = (
            theme.packed(theme.rgba(str(color))) for color in (look.sky_color, look.horizon_color, look.ground_color)
        )
        level, end = corner.y + HORIZON_HEIGHT * height, ImVec2(corner.x + width, corner.y + height)
        painter.add_rect_filled_multi_color(corner, ImVec2(end.x, level), sky, sky, haze, haze)
        painter.add_rect_filled(ImVec2(corner.x, level), end, ground)
        chosen = name == editor.session.opening.look.preset
        ink = theme.ACCENT if chosen else theme.TEXT if imgui.is_item_hovered() else theme.faded(theme.MUTED, 0.4)
        painter.add_rect(corner, end, theme.packed(ink), rounding=px(2), thickness=px(2 if chosen else 1))
        with theme.font(theme.SMALL):
            words = name.capitalize()
            widgets.put_text(corner.x + width / 2, end.y + px(10), words, theme.TEXT if chosen else theme.MUTED, 0.5)


def _row(editor: Editor, fields: widgets.TextFields, key: Key, in_force: object) -> None:
    session = editor.session
    own = getattr(session.opening.look, key.name)

    def change(_: tuple[str, ...], value: object) -> None:
        if session is editor.session:  # Text may be committed after another scene has opened.
            look_edits.set_key(editor, key.name, value)

    imgui.push_id(key.group)
    controls.draw(
        controls.KeyRow(
            dataclasses.replace(key, name=key.name.removeprefix(f"{key.group.lower()}_")),
            in_force,
            ("look", key.name),
            change,
            fields,
            inherited=own is None,
            clearable=own is not None and key.default is None,
            footnote=f"look.{key.name}",
            reset=None if own == key.default else partial(change, (), key.default),
        )
    )
    imgui.pop_id()

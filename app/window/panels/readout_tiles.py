"""The live figures in the Physics tab."""

import heapq
from collections.abc import Sequence
from typing import Final

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.analysis.series import Series
from app.window.common import values
from app.window.common.nodes import owner_of
from app.window.controller.editor import Editor
from app.window.inspector.readouts import readings_of, tile_title
from app.window.panels.controls import plain_label
from app.window.ui import theme, widgets
from app.window.ui.theme import px
from physics.model.keys import Key, Spec
from physics.model.nodes import Node
from physics.simulation import Simulation
from physics.systems import live_keys

MOST_GATE_ROWS: Final = 8
TILE_HEIGHT: Final = 40
HINTS: Final = {
    "energy": "Kinetic, and potential from a height of 0. ",
    "submerged": "The share of its volume. ",
    "poured": "Into a tank, less what has been scooped out. ",
}


def draw(editor: Editor, name: str, spec: Spec) -> None:
    """Draw a node's read-outs as tiles, or a gate's times as a table."""
    session, sim = editor.session, editor.session.sim
    if isinstance(spec, Node) and "entered" in live_keys(spec):
        _gate_times(sim.get(name, "entered"), sim.get(name, "left"))
    elif readings := readings_of(sim, name, spec, wet=editor.picker.has_water(sim)):
        _tiles(editor, spec, readings)
    if name != "world" and not session.start.has(name):
        draw_note(("Reset forgets this, unless you choose Keep this state.", False), indented=False)
    if name in sim.parts and widgets.button("Select the whole figure", imgui.get_content_region_avail().x):
        editor.selected = owner_of(sim, name)


def draw_note(note: tuple[str, bool] | None, indented: bool = True) -> None:
    """Draw some words under a row, as a warning if the note says so."""
    if note:
        words, warns = note
        with theme.font(theme.TINY):
            if indented and not warns and widgets.width_of(words) < imgui.get_content_region_avail().x - px(18):
                imgui.set_cursor_pos_x(imgui.get_window_width() - px(18) - widgets.width_of(words))
            sign = f"{icons.ICON_FA_TRIANGLE_EXCLAMATION}  " * warns
            widgets.paragraph(sign + words, theme.ACCENT if warns else theme.MUTED)


def note_button(label: str, help: str) -> bool:
    """Draw a small button under a row or its note, at the right, and return whether it was pressed."""
    with theme.font(theme.TINY):
        width = widgets.width_of(label) + px(20)
        imgui.set_cursor_pos_x(imgui.get_window_width() - px(18) - width)
        pressed = widgets.button(label, width)
    widgets.tooltip(help)
    return pressed


def draw_motion(sim: Simulation, name: str, keys: Sequence[Key]) -> None:
    """Draw the live values of a body's velocities."""
    for key in keys:
        width = plain_label(f"{values.label_of(key)} now", f"As it is now, in {key.unit}.")
        corner, height = imgui.get_cursor_screen_pos(), imgui.get_frame_height()
        imgui.dummy(ImVec2(width, height))
        for index, number in enumerate(sim.get(name, key.name)):
            widgets.put_text(
                corner.x + px(13) + index * width / 3, corner.y + height / 2, f"{number:z.2f}", theme.MUTED
            )


def _tiles(editor: Editor, spec: Spec, readings: dict[str, str]) -> None:
    corner, width, height = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x, px(TILE_HEIGHT)
    columns = len(readings) if len(readings) <= 4 else 3
    each, whole_height = max(width / columns, 1), height * -(-len(readings) // columns)
    widgets.plate(corner, width, whole_height, theme.FIELD, px(8))
    for index, (key, reading) in enumerate(readings.items()):
        tile = ImVec2(corner.x + index % columns * each, corner.y + index // columns * height)
        imgui.set_cursor_screen_pos(tile)
        plotted = Series(editor.selected, key) in editor.lab.plots
        if imgui.invisible_button(f"plot {key}", ImVec2(each, height)):
            editor.lab.plot(editor.selection, key)
        if imgui.is_item_hovered():
            widgets.plate(tile, each, height, theme.RAISED, px(8))
        widgets.tooltip(HINTS.get(key, "") + ("Click to remove its plot." if plotted else "Click to plot it."))
        with theme.font(theme.TINY):
            widgets.put_text(
                tile.x + each / 2, tile.y + px(12), tile_title(key, spec), theme.WATER if plotted else theme.MUTED, 0.5
            )
        widgets.put_text(tile.x + each / 2, tile.y + px(28), widgets.fitted(reading, each), align=0.5)
    imgui.set_cursor_screen_pos(corner)
    imgui.dummy(ImVec2(width, whole_height + px(3)))


def _gate_times(entered: dict[str, float], left: dict[str, float]) -> None:
    if not entered:
        widgets.paragraph("No body has touched this gate yet.", theme.MUTED)
        return
    first = heapq.nsmallest(MOST_GATE_ROWS, entered, key=entered.__getitem__)
    lines = [
        ("Body", "Entered", "Left"),
        *((body, f"{entered[body]:.3f} s", f"{left[body]:.3f} s" if body in left else "–") for body in first),
    ]
    width = imgui.get_content_region_avail().x
    for index, (body, arrival, departure) in enumerate(lines):
        corner, color = imgui.get_cursor_screen_pos(), theme.TEXT if index else theme.MUTED
        widgets.text(widgets.fitted(body, width - px(160)), color)
        middle = corner.y + imgui.get_font_size() / 2
        widgets.put_text(corner.x + width - px(80), middle, arrival, color, 1)
        widgets.put_text(corner.x + width, middle, departure, color, 1)
    if len(entered) > len(first):
        widgets.text(f"and {len(entered) - len(first):,} more", theme.MUTED)

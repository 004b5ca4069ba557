"""The page of Help: the pointer, the rule of Reset, and every key."""

from collections.abc import Mapping
from typing import Final

from imgui_bundle import imgui

from app.window.ui import theme, widgets
from app.window.ui.theme import px

RULE: Final = (
    "Parameters, and what you add or remove, stay through Reset, whether you change them while playing, paused or "
    "rewound. Where things have moved to does not, unless you choose Keep this state."
)
POINTER: Final = {
    "Select": "Click; again for what is behind",
    "Select several": "Ctrl-click, or Ctrl-drag a box",
    "Throw a body": "Drag it, and let go",
    "Tip what you drag": "Scroll, or Q and E",
    "Move a body": "Pause, then drag it",
    "Move scenery": "Select it, then drag it",
    "Stir water": "Drag across it while playing",
    "Make a joint": "Pick its type, click two bodies",
    "Orbit": "Drag elsewhere, or Alt-drag",
    "Pan": "Shift-drag, right-drag, Shift-scroll",
    "Zoom": "Scroll",
    "Snap a gizmo": "Hold Ctrl",
    "Type a value": "Click its number",
    "Bind or reset a value": "Right-click its row",
    "Plot a read-out": "Click it",
    "Rewind": "Drag along the timeline",
    "Put a tool down": "Escape",
}
BUILDING: Final = {
    "A menu of commands": "Right-click, or two-finger click",
    "Flat view": "Click an end of the axes",
    "Fly": "Hold right, or Shift+F: W A S D",
    "Fly down, up; faster": "Q, E; Shift",
    "Add a wheel": "Drop it on a body's side",
    "Add the far wheel": "Drop it on the near one",
    "Drive what you built": "Right-click it: Make drivable",
    "Add a thruster": "Drop it on a body",
    "Fill a hollow body": "Right-click it: Fill with…",
    "Aim dominoes": "Drop them before a ramp",
    "Drop with no snapping": "Hold Ctrl",
    "Select within a group": "Click again",
    "Align": "Select several; the last stays",
    "Move a centre of mass": "B, then drag its mark",
}
TABS: Final = ("Playing", "Building")


def draw(keys: Mapping[str, Mapping[str, str]]) -> None:
    """Draw the page. `keys` has the shortcuts, by group and title: five groups for playing, and two for building."""
    storage, place = imgui.get_state_storage(), imgui.get_id("tab")
    storage.set_int(place, tab := TABS.index(widgets.tabs(TABS, TABS[storage.get_int(place, 0)])))
    groups = list(keys.items())
    columns: list[list[tuple[str, Mapping[str, str]]]] = [[("Pointer", BUILDING)], groups[5:6], groups[6:]]
    if not tab:
        widgets.paragraph(RULE, theme.MUTED)
        columns = [[("Pointer", POINTER), groups[0]], groups[1:3], groups[3:5]]
    imgui.push_style_var(imgui.StyleVar_.item_spacing, imgui.ImVec2(px(8), px(2)))
    with theme.font(theme.SMALL):
        for column, left in zip(columns, (20, 360, 610), strict=True):
            gap = px(16) + max(widgets.width_of(what) for _, lines in column for what in lines)
            if column is not columns[0]:
                imgui.same_line(px(left))
            imgui.begin_group()
            for title, lines in column:
                with theme.font(theme.TINY, bold=True):
                    widgets.text(title.upper(), theme.WATER)
                for what, how in lines.items():
                    widgets.text(what)
                    imgui.same_line(gap)
                    widgets.text(how, theme.MUTED)
                imgui.dummy(imgui.ImVec2(0, px(4)))
            imgui.end_group()
    imgui.pop_style_var()

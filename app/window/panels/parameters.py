"""The Parameters panel: every key of the selection, and a few live read-outs."""

import heapq
import textwrap
from functools import partial
from typing import Final

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2, ImVec4

from app.window import theme, values, widgets
from app.window.editor import Editor
from app.window.panels import controls, pictures
from app.window.theme import px
from physics.model.bodies import BaseNode, Rigid
from physics.model.fields import GateField
from physics.model.keys import Key, Spec, keys_of, type_name
from physics.model.nodes import Node
from render.looks import color_of

# These follow each other, so both show what is in force, whichever was set.
LINKED_KEYS: Final = ("mass", "density")
# Left null, these are worked out from the shapes.
DERIVED_KEYS: Final = ("center_of_mass", "inertia")
STARTING_KEYS: Final = ("position", "rotation", "velocity", "angular_velocity")
KIND_NAMES: Final = {"rigid": "Rigid body", "dummy": "Static body", "water": "Water", "gate": "Gate"}
MOST_GATE_ROWS: Final = 8
TABS: Final = ("Physics", "Scene")


class Parameters:
    def __init__(self, editor: Editor, fields: widgets.TextFields) -> None:
        self._editor, self._fields = editor, fields
        self._shown_selection, self._tab = "", TABS[0]

    def draw(self) -> None:
        name = self._editor.selected
        spec = self._editor.session.spec_of(name)
        self._heading(name, spec)
        if name != self._shown_selection:
            self._shown_selection, self._tab = name, TABS[0]
        self._tab = widgets.tabs(TABS, self._tab)
        imgui.spacing()
        if self._tab == "Scene":
            self._about_scene()
            return
        self._read_outs(name, spec)
        imgui.begin_child(f"keys of {type(spec).__name__}")  # Bodies of one kind share a scroll position.
        self._groups(name, spec)
        imgui.end_child()

    def _heading(self, name: str, spec: Spec) -> None:
        corner, width, height = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x, px(38)
        pictures.draw_node(spec, ImVec2(corner.x + px(18), corner.y + height / 2), px(16))
        node = isinstance(spec, BaseNode)
        with theme.font(18, bold=True):
            title = widgets.fitted(name if node else "World", width - px(76))
            widgets.put_text(corner.x + px(46), corner.y + px(10), title)
        with theme.font(theme.SMALL):
            kind = KIND_NAMES.get(type_name(spec), type_name(spec)) if node else "What holds for every body"
            widgets.put_text(corner.x + px(46), corner.y + px(29), kind, theme.MUTED)
        if node:
            imgui.set_cursor_screen_pos(ImVec2(corner.x + width - px(20), corner.y + px(6)))
            if widgets.icon_button("delete", icons.ICON_FA_TRASH_CAN, "Remove it from the scene (Delete)."):
                self._editor.remove_selected()
            imgui.set_cursor_screen_pos(corner)
        imgui.dummy(ImVec2(width, height))

    def _read_outs(self, name: str, spec: Spec) -> None:
        sim = self._editor.session.sim
        if name not in sim.nodes:
            if name == "world" and (description := self._editor.session.opening.description):
                widgets.paragraph(textwrap.shorten(description, 240, placeholder="…"), theme.MUTED)
                imgui.spacing()
        elif isinstance(spec, Rigid):
            state = (
                "disabled"
                if not spec.enabled
                else "parked"
                if sim.get(name, "parked")
                else ("frozen" if sim.get(name, "frozen") else "awake")
            )
            _tiles(
                {
                    "Speed": f"{sim.get(name, 'speed'):.2f} m/s",
                    "Height": f"{sim.get(name, 'position')[1]:z.2f} m",
                    "Submerged": f"{sim.get(name, 'submerged'):.0%}",
                    "State": state.capitalize(),
                }
            )
        elif isinstance(spec, GateField):
            _gate_times(sim.get(name, "entered"), sim.get(name, "left"))

    def _groups(self, name: str, spec: Spec) -> None:
        for group, keys in values.grouped_keys(type(spec)).items():
            shown = [key for key in keys if _is_shown(key, spec)]
            starting = isinstance(spec, Rigid) and all(key.name in STARTING_KEYS for key in keys)
            if shown and _section(f"{group} at the start" if starting else group):
                imgui.push_id(widgets.printable(name))
                for key in shown:
                    self._key(name, spec, (), key)
                imgui.pop_id()
                imgui.dummy(ImVec2(0, px(2)))

    def _key(self, name: str, spec: Spec, above: tuple[str, ...], key: Key) -> None:
        value, path = getattr(spec, key.name), (*above, key.name)
        match values.control_for(key, value):
            case "part":
                self._part(name, value, path, values.label_of(key), removable=values.is_optional(key))
            case "parts":
                for index, part in enumerate(value):
                    title = type_name(part).capitalize() + (f" {index + 1}" if len(value) > 1 else "")
                    self._part(name, part, (*path, str(index)), title, start_open=len(value) == 1)
            case _:
                controls.draw(self._row(name, spec, path, key))

    def _part(
        self, name: str, part: Spec, path: tuple[str, ...], title: str, start_open: bool = True, removable: bool = False
    ) -> None:
        """A spec within the selection, such as a shape: first the keys of its own kind, then those all kinds share."""
        imgui.push_id(".".join(path))
        if _section(title, minor=True, start_open=start_open):
            shared = getattr(type(part).__base__, "__struct_fields__", ())
            keys = [key for key in keys_of(type(part)).values() if _is_shown(key, part)]
            for key in keys:
                if key.name not in shared:
                    self._key(name, part, path, key)
            imgui.indent()
            if _section("Offset and own material", minor=True, start_open=False):
                for key in keys:
                    if key.name in shared:
                        self._key(name, part, path, key)
            imgui.unindent()
            if removable and widgets.button(f"Unset {title.lower()}"):
                self._editor.set(name, path, None)
        imgui.pop_id()

    def _row(self, name: str, spec: Spec, path: tuple[str, ...], key: Key) -> controls.Row:
        own = value = getattr(spec, key.name)
        sim = self._editor.session.sim
        live = isinstance(spec, Rigid) and name in sim.nodes
        linked = live and key.name in LINKED_KEYS
        if linked or (live and own is None and key.name in DERIVED_KEYS):
            value = values.plain(sim.get(name, key.name))
        elif own is None and key.name == "color" and isinstance(spec, Node):
            value = color_of(spec)
        footnote = ".".join((name, *path))
        if len(path) == 1 and key.name in STARTING_KEYS:
            footnote = f"The starting value, which Reset returns to. A change also acts at once.\n{footnote}"
        return controls.Row(
            key,
            value,
            path,
            partial(self._editor.set, name),
            self._fields,
            inherited=own is None and not linked,
            footnote=footnote,
            clearable=own is not None and not linked and values.is_optional(key),
        )

    def _about_scene(self) -> None:
        session = self._editor.session
        scene = session.opening
        with theme.font(bold=True):
            widgets.paragraph(scene.title or session.title)
        if scene.description:
            widgets.paragraph(scene.description)
        imgui.spacing()
        widgets.paragraph(str(session.source) if session.source else "Not saved to a file.", theme.MUTED)
        for title, items in {"Bodies": scene.bodies, "Gates": scene.fields, "Events": scene.events}.items():
            widgets.text(f"{title}: {len(items):,}", theme.MUTED)


def _is_shown(key: Key, spec: Spec) -> bool:
    return key.group != "Notes" or getattr(spec, key.name) != key.default


def _section(title: str, minor: bool = False, start_open: bool = True) -> bool:
    flags = imgui.TreeNodeFlags_.no_tree_push_on_open | imgui.TreeNodeFlags_.span_avail_width
    imgui.push_style_color(imgui.Col_.text, ImVec4(*(theme.MUTED if minor else theme.WATER)))
    imgui.push_style_var(imgui.StyleVar_.frame_padding, ImVec2(px(1), px(2)))
    with theme.font(theme.SMALL if minor else theme.TINY, bold=not minor):
        opened = imgui.tree_node_ex(
            title if minor else title.upper(), flags | (imgui.TreeNodeFlags_.default_open if start_open else 0)
        )
    imgui.pop_style_var()
    imgui.pop_style_color()
    return opened


def _tiles(read_outs: dict[str, str]) -> None:
    corner, width, height = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x, px(44)
    imgui.dummy(ImVec2(width, height + px(3)))
    widgets.plate(corner, width, height, theme.FIELD, px(8))
    each = width / len(read_outs)
    for index, (title, reading) in enumerate(read_outs.items()):
        middle = corner.x + (index + 0.5) * each
        with theme.font(theme.TINY):
            widgets.put_text(middle, corner.y + px(13), title, theme.MUTED, 0.5)
        widgets.put_text(middle, corner.y + px(30), widgets.fitted(reading, each), align=0.5)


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

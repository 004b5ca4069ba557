"""The Parameters panel: every key of the selection, and a few live read-outs."""

import dataclasses
import heapq
import textwrap
from functools import partial
from typing import Final

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2, ImVec4

from app.window import rows, theme, values, widgets
from app.window.editor import Editor
from app.window.machines import owner_of
from app.window.panels import controls, pictures, point_list
from app.window.readings import readings_of
from app.window.theme import px
from app.window.tools.picking import is_anchor
from physics.model.bodies import Path, Rigid
from physics.model.fields import GateField
from physics.model.keys import Key, Spec, keys_of, type_name
from physics.model.nodes import Joint, Node
from physics.model.ragdolls import BONE_MARK, Ragdoll

KIND_NAMES: Final = {"rigid": "Rigid body", "dummy": "Dummy: physics does not move it", "force": "Force field"}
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
        if name != self._editor.selected:  # It has just been removed.
            return
        if name != self._shown_selection:
            self._shown_selection, self._tab = name, TABS[0]
        self._tab = widgets.tabs(TABS, self._tab)
        imgui.spacing()
        if self._tab == "Scene":
            self._about_scene()
            return
        self._read_outs(name, spec)
        imgui.begin_child(
            f"keys of {'bone' if name in self._editor.session.sim.parts else type(spec).__name__}"
        )  # Bodies of one kind share a scroll position.
        self._groups(name, spec)
        imgui.end_child()

    def _heading(self, name: str, spec: Spec) -> None:
        corner, width, height = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x, px(38)
        owner = owner_of(self._editor.session.sim, name)
        pictures.draw_node(spec, ImVec2(corner.x + px(18), corner.y + height / 2), px(16), bone=owner != name)
        node = isinstance(spec, Node)
        with theme.font(18, bold=True):
            title = widgets.fitted(name if node else "World", width - px(76))
            widgets.put_text(corner.x + px(46), corner.y + px(10), title)
        with theme.font(theme.SMALL):
            kind = _kind_of(spec) if owner == name else "Bone of a ragdoll"
            widgets.put_text(corner.x + px(46), corner.y + px(29), kind, theme.MUTED)
        if node:
            imgui.set_cursor_screen_pos(ImVec2(corner.x + width - px(20), corner.y + px(6)))
            help = f"Remove {'it' if owner == name else 'the whole figure'} from the scene (Delete)."
            if widgets.icon_button("delete", icons.ICON_FA_TRASH_CAN, help):
                self._editor.active_point = None
                self._editor.remove_selected()
            imgui.set_cursor_screen_pos(corner)
        imgui.dummy(ImVec2(width, height))

    def _read_outs(self, name: str, spec: Spec) -> None:
        editor, sim = self._editor, self._editor.session.sim
        if name == "world" and (description := editor.session.opening.description):
            widgets.paragraph(textwrap.shorten(description, 240, placeholder="…"), theme.MUTED)
            imgui.spacing()
        elif isinstance(spec, GateField):
            _gate_times(sim.get(name, "entered"), sim.get(name, "left"))
        elif readings := readings_of(sim, name, spec):
            _tiles(readings)
        if name in sim.parts and widgets.button("Select the whole figure", imgui.get_content_region_avail().x):
            editor.selected = owner_of(sim, name)

    def _groups(self, name: str, spec: Spec) -> None:
        for group, keys in rows.groups_of(self._editor.session, name, spec).items():
            starting = isinstance(spec, Rigid | Ragdoll) and all(key.name in rows.STARTING_KEYS for key in keys)
            if _section(f"{group} at the start" if starting else group):
                imgui.push_id(widgets.printable(name))
                for key in keys:
                    self._key(name, spec, (), key)
                imgui.pop_id()
                imgui.dummy(ImVec2(0, px(2)))

    def _key(self, name: str, spec: Spec, above: tuple[str, ...], key: Key) -> None:
        if name != "world" and not self._editor.session.has(name):  # A row above has just renamed it.
            return
        row = self._row(name, spec, (*above, key.name), key)
        match values.control_for(key, row.value):
            case "part":
                self._part(name, row.value, row.path, values.label_of(key), removable=values.is_optional(key))
            case "parts":
                for index, part in enumerate(row.value):
                    title = type_name(part).capitalize() + (f" {index + 1}" if len(row.value) > 1 else "")
                    self._part(name, part, (*row.path, str(index)), title, start_open=len(row.value) == 1)
                if row.clearable and widgets.button("Back to the fitted shapes"):
                    row.change(None)
            case _ if isinstance(spec, Path) and key.name == "points":
                point_list.draw(self._editor, spec, partial(_item_of, row))
            case _ if isinstance(spec, Ragdoll) and key.name == "bone_overrides":
                self._edited_bones(spec)
            case _ if isinstance(spec, Ragdoll) and key.name == "pose":
                if widgets.button("Start it standing"):
                    row.change({})
                widgets.tooltip("It now starts in a pose of its own. This forgets that pose.", row.footnote)
            case _:
                controls.draw(row)

    def _edited_bones(self, figure: Ragdoll) -> None:
        with theme.font(theme.SMALL):
            widgets.paragraph(
                "Click a limb, or a bone in World Nodes, to change its shape, mass and limits.", theme.MUTED
            )
        for bone, override in figure.bone_overrides.items():
            imgui.push_id(widgets.printable(bone))
            if widgets.icon_button("clear", icons.ICON_FA_XMARK, "Forget the changes to this bone."):
                kept = {other: keys for other, keys in figure.bone_overrides.items() if other != bone}
                self._editor.set(figure.name, ("bone_overrides",), kept)
            imgui.same_line()
            imgui.align_text_to_frame_padding()
            changed = (
                values.label_of(key)
                for key in keys_of(type(override)).values()
                if getattr(override, key.name) is not None
            )
            widgets.text(widgets.fitted(f"{bone}: {', '.join(changed).lower()}", imgui.get_content_region_avail().x))
            if imgui.is_item_clicked():
                self._editor.selected = figure.name + BONE_MARK + bone
            imgui.pop_id()

    def _part(
        self, name: str, part: Spec, path: tuple[str, ...], title: str, start_open: bool = True, removable: bool = False
    ) -> None:
        """A spec within the selection, such as a shape: first the keys of its own kind, then those all kinds share."""
        imgui.push_id(".".join(path))
        if _section(title, minor=True, start_open=start_open):
            shared = getattr(type(part).__base__, "__struct_fields__", ())
            keys = [key for key in keys_of(type(part)).values() if rows.is_shown(key, part)]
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
        session = self._editor.session
        shown = rows.shown_for(session, name, spec, path, key)
        return controls.Row(
            key,
            shown.value,
            path,
            partial(self._editor.set, name),
            self._fields,
            inherited=shown.inherited,
            clearable=shown.clearable,
            footnote=f"{shown.remark}\n{'.'.join((name, *path))}".lstrip("\n"),
            options=partial(rows.options_for, session.sim, spec, key) if key.name in rows.NAMING_KEYS else None,
            unset=rows.null_name(spec),
            suggestion=partial(rows.first_limits, session.sim, spec, key),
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
        for title, items in {
            "Bodies": scene.bodies,
            "Joints": scene.joints,
            "Fields": scene.fields,
            "Events": scene.events,
        }.items():
            widgets.text(f"{title}: {len(items):,}", theme.MUTED)


def _kind_of(spec: Spec) -> str:
    if not isinstance(spec, Node):
        return "What holds for every body"
    kind = "anchor" if is_anchor(spec) else type_name(spec)
    return f"{kind.capitalize()} joint" if isinstance(spec, Joint) else KIND_NAMES.get(kind, kind.capitalize())


def _item_of(row: controls.Row, index: int) -> controls.Row:
    return dataclasses.replace(row, value=row.value[index], path=(*row.path, str(index)))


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
        color = theme.RED if reading == "Broken" else theme.TEXT
        widgets.put_text(middle, corner.y + px(30), widgets.fitted(reading, each), color, 0.5)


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

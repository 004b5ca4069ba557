"""The Parameters panel: every key of the selection, and a few live read-outs."""

import dataclasses
import textwrap
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Final

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2, ImVec4

from app.window.common import values
from app.window.common.nodes import owner_of
from app.window.controller import ballasting, edits, key_edits
from app.window.controller.driving import Driver
from app.window.controller.editor import Editor
from app.window.controller.grouping import selected_group
from app.window.inspector import idle_keys, rows
from app.window.inspector.air import AirWatch
from app.window.inspector.flow import FlowWatch
from app.window.inspector.multi_edit import MultiEdit, alike
from app.window.inspector.readouts import state_of
from app.window.inspector.surfaces import SurfaceWatch, idle_static_note
from app.window.panels import (
    air_notes,
    controls,
    engines,
    flow_notes,
    key_rows,
    look_section,
    pictures,
    point_list,
    preset_rows,
    readout_tiles,
    surface_notes,
)
from app.window.panels.mesh_rows import MeshRows
from app.window.tools.placement import NEW_SHAPES
from app.window.types.editor_type import RowOverride
from app.window.types.table import editor_type_of, is_dynamic, starting_keys
from app.window.ui import theme, widgets
from app.window.ui.theme import px
from physics.model.bodies import Rigid
from physics.model.keys import Key, Spec, keys_of, type_name
from physics.model.nodes import Node
from physics.model.ragdolls import BONE_MARK, Ragdoll
from physics.model.shapes import BaseShape, Mesh

STATE_COLORS: Final = {"Broken": theme.RED, "Awake": theme.GREEN, "Running": theme.GREEN, "Frozen": theme.WATER}
TABS: Final = ("Physics", "Scene")


class Parameters:
    """Draws the selection's heading, read-outs, presets and keys."""

    def __init__(self, editor: Editor, fields: widgets.TextFields, driver: Driver) -> None:
        self._editor, self._fields, self._driver = editor, fields, driver
        self._shown_selection, self._tab = "", TABS[0]
        self._renaming = 0  # Frames for which the name's field is shown although it does not have the keyboard.
        self._multi_edit = MultiEdit(editor.session, ["world"])
        self._multi_edit_for: object = None
        self._group: str | None = None  # The one that is selected whole.
        self._surfaces = SurfaceWatch()
        self._air = AirWatch()
        self._flow = FlowWatch()
        self._meshes = MeshRows(editor)
        self._scrolled_for: tuple[object, str, int | None] = None, "", None
        self._unset_limits: dict[tuple[str, ...], object] = {}  # By name and key, for Set limits to bring back.

    def start_renaming(self) -> None:
        self._editor.select([self._editor.selected])  # Of several, only the last.
        self._renaming = 3
        imgui.set_window_focus("Parameters")

    def draw(self) -> None:
        editor, session, name = self._editor, self._editor.session, self._editor.selected
        spec = session.spec_of(name)
        self._heading(name, spec)
        if name != editor.selected:  # It has just been removed.
            return
        if name != self._shown_selection:
            self._shown_selection, self._tab = name, TABS[0]
        if (moment := self._moment()) != self._multi_edit_for:
            self._multi_edit_for, self._group = moment, selected_group(editor)
            self._multi_edit = MultiEdit(session, alike(session, editor.selection or ["world"]))
        self._tab = widgets.tabs(TABS, self._tab)
        imgui.spacing()
        if self._tab == "Scene":
            imgui.begin_child("scene")
            look_section.draw(editor, self._fields, section)
            if section("About"):
                self._about_scene()
            imgui.end_child()
            return
        if name == "world" and (description := session.opening.description):
            widgets.paragraph(textwrap.shorten(description, 240, placeholder="…"), theme.MUTED)
            imgui.spacing()
        readout_tiles.draw(editor, name, spec)
        self._scroll_to_top_for(name)
        imgui.begin_child("keys")
        imgui.push_id(widgets.printable(name))
        if not self._multi_edit.has_bones:
            preset_rows.draw(editor, self._multi_edit.names, self._multi_edit.sorts)
        imgui.pop_id()
        if session.has(name) or name == "world":
            self._groups(name, session.spec_of(name))
        if editor.selection == (name,) and isinstance(session.spec_of(name), Rigid):
            engines.draw(editor, name)
        imgui.end_child()

    def _scroll_to_top_for(self, name: str) -> None:
        """Show the keys from the top if they are another node's. One that was renamed has its slot still."""
        session, (last_session, last_name, last_slot) = self._editor.session, self._scrolled_for
        slot = None if name == "world" else session.sim.slot_of(name)
        if session is not last_session:
            self._unset_limits.clear()
        if session is not last_session or (name != last_name and (slot != last_slot or session.has(last_name))):
            imgui.set_next_window_scroll(ImVec2(0, 0))
        self._scrolled_for = session, name, slot

    def _moment(self) -> object:
        return self._editor.session.sim, self._editor.session.sim.revision, self._editor.selection

    def _heading(self, name: str, spec: Spec) -> None:
        editor, sim = self._editor, self._editor.session.sim
        corner, width, height = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x, px(38)
        owner, several = owner_of(sim, name), len(editor.selection) > 1
        pictures.draw_node(spec, ImVec2(corner.x + px(18), corner.y + height / 2), px(16), bone=owner != name)
        if self._renaming and name in sim.nodes:
            self._name_field(name, ImVec2(corner.x + px(42), corner.y + px(6)), width - px(70))
        else:
            title = name if isinstance(spec, Node) else "World"
            title = self._group or f"{len(editor.selection):,} selected" if several else title
            with theme.font(18, bold=True):
                widgets.put_text(corner.x + px(46), corner.y + px(10), widgets.fitted(title, width - px(76)))
            if name in sim.nodes and not several:
                imgui.set_cursor_screen_pos(ImVec2(corner.x + px(42), corner.y))
                if imgui.invisible_button("rename", ImVec2(max(width - px(70), 1), px(20))):
                    self.start_renaming()
                widgets.tooltip("Click to rename it (F2).")
            with theme.font(theme.SMALL):
                kind = editor_type_of(spec).title(spec) if owner == name else "Bone"
                if several:
                    kind = "Group. " * bool(self._group) + _reach_words(
                        len(self._multi_edit.names), len(editor.selection)
                    )
                widgets.put_text(corner.x + px(46), corner.y + px(29), kind, theme.MUTED)
                state = "" if several else state_of(sim, name, spec)
                left = corner.x + px(56) + widgets.width_of(kind)
                widgets.put_text(left, corner.y + px(29), state, STATE_COLORS.get(state, theme.TEXT))
        if isinstance(spec, Node):
            imgui.set_cursor_screen_pos(ImVec2(corner.x + width - px(20), corner.y + px(6)))
            help = f"Remove {'them' if several else 'it' if owner == name else 'the whole figure'} (Delete)."
            if widgets.icon_button("delete", icons.ICON_FA_TRASH_CAN, help):
                editor.active_point = None
                edits.remove_selected(editor)
        imgui.set_cursor_screen_pos(corner)
        imgui.dummy(ImVec2(width, height))

    def _name_field(self, name: str, corner: ImVec2, width: float) -> None:
        imgui.set_cursor_screen_pos(corner)
        if self._renaming == 3:
            imgui.set_keyboard_focus_here()
        self._fields.field("new name", name, width, partial(edits.set_key, self._editor, name, ("name",)))
        self._renaming = 1 if imgui.is_item_active() else self._renaming - 1

    def _groups(self, name: str, spec: Spec) -> None:
        if len(self._multi_edit.names) == 1:
            self._surfaces.update(self._editor.session, name)
        for group, all_keys in rows.groups_of(self._editor.session, name, spec).items():
            keys = [key for key in all_keys if self._multi_edit.has(key)]
            starting = is_dynamic(spec) and all(key.name in starting_keys(spec) for key in keys)
            if keys and section(f"{group} at the start" if starting else group):
                imgui.push_id(widgets.printable(name))
                for key in keys:
                    self._key(name, spec, (), key)
                    if self._is_current() and len(self._multi_edit.names) == 1:
                        self._under_row(name, spec, key)
                    if self._is_current() and key.name == "drag_coefficient":
                        flow_notes.draw(self._editor, self._flow, self._multi_edit.names)
                    if self._is_current():
                        air_notes.draw(self._editor, self._air.idle_note(self._editor.session.sim, spec, key))
                imgui.pop_id()
                imgui.dummy(ImVec2(0, px(2)))
            if keys and starting and group == "Motion" and self._editor.session.has(name) and section("Motion now"):
                readout_tiles.draw_motion(self._editor.session.sim, name, keys)

    def _under_row(self, name: str, spec: Spec, key: Key) -> None:
        """Draw the notes and buttons that go under a key of the one node that is selected."""
        editor, sim = self._editor, self._editor.session.sim
        idle = None if name in sim.parts else idle_keys.idle_note(spec, sim.settings, key)
        readout_tiles.draw_note(idle or editor_type_of(spec).row(key.name).note(sim, spec))
        surface_notes.draw(editor, self._surfaces, spec, key.name)
        imgui.push_id(key.name)
        if idle_keys.lacks_force(spec, key.name) and readout_tiles.note_button("Give it force", "Enough for its load."):
            key_edits.start_motors(editor, [name], idle_keys.SPEED_KEYS[key.name])
        if key.name == "center_of_mass" and ballasting.can_be_ballasted(spec):
            help = "Ballasts it: moves its centre of mass so that it floats stably, the way up that it was made."
            if readout_tiles.note_button("Float upright", help):
                ballasting.float_upright(editor, name)
        imgui.pop_id()

    def _is_current(self) -> bool:
        """Return whether the node is still what is being drawn. A row above may have renamed it or changed its type."""
        name, session = self._multi_edit.names[-1], self._editor.session
        return name == "world" or (
            session.has(name) and type(session.spec_of(name)) is type(self._multi_edit.specs[-1])
        )

    def _key(self, name: str, spec: Any, above: tuple[str, ...], key: Key) -> None:
        if not self._is_current():
            return
        row, override = self._row(name, spec, (*above, key.name), key), editor_type_of(spec).row(key.name)
        match values.control_for(key, row.value):
            case "part":
                if self._part(name, row.value, row.path, values.label_of(key), removable=values.is_optional(key)):
                    row.change(None)
            case _ if key.name == "shapes" or override.new_part:
                self._parts(name, spec, row, override)
            case _ if override.widget == "handles":
                point_list.draw(self._editor, spec, partial(_item_of, row))
            case _ if override.widget == "points" and len(spec.points) <= controls.LONGEST_SHOWN:
                for index in range(len(spec.points)):
                    point = dataclasses.replace(key, name=f"point_{index + 1}")
                    controls.draw(dataclasses.replace(_item_of(row, index), key=point))
            case _ if override.widget == "bones":
                self._edited_bones(spec)
            case _ if override.forget_button:
                if widgets.button(override.forget_button):
                    row.change(key.default)
                widgets.tooltip("It now starts in a pose of its own. This forgets that pose.", row.footnote)
            case _:
                key_rows.draw(self._editor, self._driver, self._multi_edit.names, row)

    def _parts(self, name: str, spec: Spec, row: controls.KeyRow, override: RowOverride) -> None:
        """Draw a list of specs, such as a body's shapes or a water's waves."""
        parts: Sequence[Any] = row.value
        alone, noun = len(self._multi_edit.names) == 1, override.part_name
        for index, part in enumerate(parts):
            title = (noun or type_name(part)).capitalize() + (f" {index + 1}" if len(parts) > 1 else "")
            removable = alone and (override.may_be_empty or len(parts) > 1)
            if self._part(name, part, (*row.path, str(index)), title, bool(noun) or index == len(parts) - 1, removable):
                row.change((*parts[:index], *parts[index + 1 :]))
                return
        if alone and widgets.button(f"{icons.ICON_FA_PLUS}  Add a {noun or 'shape'}###add"):
            row.change((*parts, override.new_part(spec))) if override.new_part else imgui.open_popup("shapes")
        if imgui.begin_popup("shapes"):
            for kind in NEW_SHAPES:
                if imgui.menu_item_simple(type_name(kind).capitalize()):
                    edits.add_shape(self._editor, name, kind)
            imgui.end_popup()
        if row.clearable and widgets.button("Back to the fitted shapes"):
            row.change(None)

    def _edited_bones(self, figure: Ragdoll) -> None:
        with theme.font(theme.SMALL):
            widgets.paragraph(
                "Click a limb, or a bone in World Nodes, to change its shape, mass and limits.", theme.MUTED
            )
        for bone, override in figure.bone_overrides.items():
            imgui.push_id(widgets.printable(bone))
            if widgets.icon_button("clear", icons.ICON_FA_XMARK, "Forget the changes to this bone."):
                kept = {other: keys for other, keys in figure.bone_overrides.items() if other != bone}
                edits.set_key(self._editor, figure.name, ("bone_overrides",), kept)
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
    ) -> bool:
        """Draw a spec within the selection, such as a shape. Return whether the user asked to remove it."""
        imgui.push_id(".".join(path))
        right = imgui.get_cursor_pos_x() + imgui.get_content_region_avail().x
        opened, removed = section(title, minor=True, start_open=start_open, wide=not removable), False
        if removable:
            imgui.same_line(right - px(24))
            removed = widgets.icon_button("remove", icons.ICON_FA_XMARK, "Remove it.")
        if opened:
            shared = BaseShape.__struct_fields__ if isinstance(part, BaseShape) else ()
            keys = [key for key in keys_of(type(part)).values() if rows.is_shown(key, part)]
            for key in keys:
                if key.name not in shared:
                    self._key(name, part, path, key)
                    if self._is_current() and len(self._multi_edit.names) == 1:
                        readout_tiles.draw_note(idle_keys.idle_note(part, self._editor.session.sim.settings, key))
                        if isinstance(part, Mesh) and key.name == "file":
                            self._meshes.draw(name, path, part)
            imgui.indent()
            if shared and section("Offset and own material", minor=True, start_open=path[-1] not in ("0", "visual")):
                for key in keys:
                    if key.name in shared:
                        self._key(name, part, path, key)
                    if key.name == "static_friction" and self._is_current() and len(self._multi_edit.names) == 1:
                        readout_tiles.draw_note(idle_static_note(part, self._multi_edit.specs[0]))
            imgui.unindent()
        imgui.pop_id()
        return removed

    def _row(self, name: str, spec: Spec, path: tuple[str, ...], key: Key) -> controls.KeyRow:
        session, names = self._editor.session, self._multi_edit.names
        shown, mixed = rows.shown_for(session, name, spec, path, key), self._multi_edit.is_mixed(path)
        default = rows.default_for(session, name, spec, path, key, None if mixed else shown)
        override = editor_type_of(spec).row(key.name)

        def change(path: tuple[str, ...], value: object) -> None:
            if value is None and key.name.endswith("limits") and not mixed:
                self._unset_limits[name, *path] = shown.value
            if session is self._editor.session:  # Text may be committed after another scene has opened.
                key_edits.set_value(self._editor, names, path, value)

        def set_parts(path: tuple[str, ...], numbers: Sequence[float], parts: Mapping[int, object]) -> None:
            if session is self._editor.session:
                key_edits.set_parts(self._editor, names, path, numbers, parts)

        return controls.KeyRow(
            key,
            shown.value,
            path,
            change,
            self._fields,
            inherited=shown.inherited,
            clearable=shown.clearable,
            footnote=f"{shown.remark}\n{'.'.join((name, *path))}".lstrip("\n"),
            options=partial(override.names, session.sim, spec) if override.names else None,
            unset=override.null_name(spec),
            hint=override.null_hint or controls.UNSET_HINT,
            suggestion=lambda: self._unset_limits.get((name, *path)) or rows.first_limits(session.sim, spec, key),
            mixed=mixed,
            reset=None if default is None else partial(change, *default),
            set_parts=set_parts,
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


def _reach_words(edited: int, selected: int) -> str:
    return f"A change goes to {'all' if edited >= selected else f'{edited:,} of'} {selected:,}"


def _item_of(row: controls.KeyRow, index: int) -> controls.KeyRow:
    return dataclasses.replace(row, value=row.value[index], path=(*row.path, str(index)))


def section(title: str, minor: bool = False, start_open: bool = True, wide: bool = True) -> bool:
    """Draw a heading that folds, and return whether it is open."""
    flags = imgui.TreeNodeFlags_.no_tree_push_on_open | imgui.TreeNodeFlags_.span_avail_width * wide
    imgui.push_style_color(imgui.Col_.text, ImVec4(*(theme.MUTED if minor else theme.WATER)))
    imgui.push_style_var(imgui.StyleVar_.frame_padding, ImVec2(px(1), px(2)))
    with theme.font(theme.SMALL if minor else theme.TINY, bold=not minor):
        opened = imgui.tree_node_ex(
            title if minor else title.upper(), flags | (imgui.TreeNodeFlags_.default_open if start_open else 0)
        )
    imgui.pop_style_var()
    imgui.pop_style_color()
    return opened

"""The palette: things to drag into the scene, and joints to make between them."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Final

from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.common.geometry import Ray
from app.window.controller import edits
from app.window.controller.editor import Editor
from app.window.panels import pictures
from app.window.panels.viewport import Viewport
from app.window.tools.joint_tool import blank_joint
from app.window.tools.machines import MACHINES, Machine
from app.window.tools.picker import Landing
from app.window.tools.soft_tools import RopeTool
from app.window.tools.stamps import STAMPS, Stamp
from app.window.types.icons import SPHERE, Icon, Picture, arc
from app.window.types.presets import MATERIALS
from app.window.types.soft import ROPE_ICON
from app.window.types.table import EDITOR_TYPES, PALETTE_ENTRIES, RECIPES, editor_type_of, is_dynamic
from app.window.ui import theme, widgets
from app.window.ui.theme import px
from physics.model.bodies import Rigid
from physics.model.joints import FixedJoint
from physics.model.keys import type_name
from physics.model.nodes import Joint, Node
from render.drawers import color_of

# A tile's usual side, the least width and height that it shrinks to before the tiles scroll, and the gap between two.
TILE: Final = 56
LEAST_TILE: Final = (45, 42)
GAP: Final = 4
TABS: Final = {
    "Bodies": "Drag one into the scene.",
    "World": "Drag one into the scene.",
    "Joints": "Pick one, then click two bodies.",
    "Machines": "Drag one in, and play: the keys work it.",
    "Stamps": "Drag one into the scene.",
    "Materials": "Drag one onto a body.",
}
_DUCK: Final[Picture] = [
    (0, [(-0.98, -0.2), (-0.3, 0.1), (-0.75, 0.5)]),
    (0, arc(-0.08, 0.38, 0.78, 0.5)),
    (-0.3, [(0.6, -0.56), (1.02, -0.36), (0.6, -0.2)]),
    (0, arc(0.28, -0.42, 0.42, 0.42)),
    (-0.2, arc(-0.18, 0.36, 0.36, 0.2)),
    (-0.9, arc(0.4, -0.52, 0.08, 0.08)),
]


def grid_for(count: int, width: float, height: float) -> tuple[int, float]:
    """Return the columns and the tile height that fit some tiles in a room, with the tiles as large as that allows."""
    usual, most = (max(int((width + GAP) / (side + GAP)), 1) for side in (TILE, LEAST_TILE[0]))
    for columns in range(usual, most + 1):
        if (tall := (height + GAP) / max(-(-count // columns), 1) - GAP) >= LEAST_TILE[1]:
            return columns, min(int(tall), TILE)
    return usual, LEAST_TILE[1]


class Palette:
    """Draws the palette's tabs and tiles, and adds what is clicked or dragged into the scene."""

    def __init__(self, editor: Editor, viewport: Viewport, ask_for_mesh: Callable[[], None]) -> None:
        self._editor, self._viewport, self._ask_for_mesh = editor, viewport, ask_for_mesh
        self._tab = "Bodies"
        self._previewed: tuple[object, tuple[list[Node], str]] | None = None

    def draw(self) -> None:
        with theme.font(theme.SMALL):
            self._tab = widgets.tabs(list(TABS), self._tab)
            widgets.text(TABS[self._tab], theme.MUTED)
        tiles, room, gap = self._tiles(), imgui.get_content_region_avail(), px(GAP)
        columns, height = grid_for(len(tiles), room.x / px(1), room.y / px(1))
        scrolls = -(-len(tiles) // columns) * (px(height) + gap) - gap > room.y + 1
        flags = imgui.WindowFlags_.always_vertical_scrollbar if scrolls else imgui.WindowFlags_.no_scrollbar
        # Only the tiles scroll. A scroll bar on the whole panel would take a column, and so keep itself needed.
        imgui.begin_child(f"tiles of {self._tab}", window_flags=flags)
        width = room.x - scrolls * imgui.get_style().scrollbar_size
        size = ImVec2(max((width + gap) / columns - gap, 1), px(height))
        imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(gap, gap))
        for index, tile in enumerate(tiles):
            if index % columns:
                imgui.same_line()
            tile(size)
        imgui.pop_style_var()
        imgui.end_child()

    def _tiles(self) -> list[Callable[[ImVec2], None]]:
        if self._tab == "Joints":
            return [partial(self._joint_tile, kind) for kind in RECIPES]
        if self._tab in ("Machines", "Stamps"):
            entries: Mapping[str, edits.Tile] = MACHINES if self._tab == "Machines" else STAMPS
            return [partial(self._entry_tile, name, entry) for name, entry in entries.items()]
        if self._tab == "Materials":
            return [partial(self._material_tile, name) for name in MATERIALS.choices]
        bodies = self._tab == "Bodies"
        tiles: list[Callable[[ImVec2], None]] = [
            partial(self._entry_tile, name, entry)
            for name, entry in PALETTE_ENTRIES.items()
            if is_dynamic(entry.node) == bodies
        ]
        return [*tiles, self._rope_tile, self._mesh_tile] if bodies else tiles

    def _mesh_tile(self, size: ImVec2) -> None:
        if _tile("Mesh…", _DUCK, theme.ACCENT, size):
            self._ask_for_mesh()
        widgets.tooltip(
            "A model of your own. One with a skin becomes a ragdoll.", "You can also drop the file on the window."
        )

    def _rope_tile(self, size: ImVec2) -> None:
        chosen = isinstance(self._editor.joining, RopeTool)
        _tile("Rope", ROPE_ICON.picture, _color_of(ROPE_ICON), size, chosen)
        if imgui.is_item_activated():
            self._editor.start_joining(None) if chosen else self._editor.start_rope()
        widgets.tooltip("A rope, pinned at both ends.", "Click where it starts, then where it ends.")

    def _joint_tile(self, kind: type[Joint], size: ImVec2) -> None:
        name, recipe, joining = type_name(kind), RECIPES[kind], self._editor.joining
        chosen = joining is not None and joining.kind is kind
        _tile(name.capitalize(), EDITOR_TYPES[kind].icon_of(blank_joint(kind)).picture, theme.ACCENT, size, chosen)
        if imgui.is_item_activated():  # At the press, so that it also works for one who drags it as they would a body.
            welds = kind is FixedJoint and edits.weldable_bodies(self._editor)
            edits.weld(self._editor) if welds else self._editor.start_joining(None if chosen else kind)
        hint = " With several bodies selected, it welds them all." * (kind is FixedJoint)
        widgets.tooltip(recipe.help, f"Click {recipe.first}, then {recipe.second}.{hint}")

    def _entry_tile(self, name: str, entry: edits.Tile, size: ImVec2) -> None:
        editor, (picture, color) = self._editor, _look_of(entry)
        if _tile(name.capitalize(), picture, color, size):
            edits.add_from_palette(editor, entry)
        elif carried := self._carried():
            ray, dropped = carried
            if ray and dropped:
                edits.add_from_palette(editor, entry, ray)
            elif ray:
                landing = editor.landing(ray)
                nodes, self._viewport.caption = self._preview_of(entry, ray, landing)
                self._viewport.preview(nodes, landing)
            else:
                _at_pointer(picture, color)
        else:
            widgets.tooltip(entry.help, "Drag it into the scene, or click to add it in the middle.")

    def _preview_of(self, entry: edits.Tile, ray: Ray, landing: Landing) -> tuple[list[Node], str]:
        """Return a tile's preview, which is worked out again only when the pointer or the scene has moved."""
        editor, sim = self._editor, self._editor.session.sim
        moment = id(entry), ray.at(1).tolist(), sim, sim.revision, sim.steps, editor.snap_flipped
        if self._previewed is None or self._previewed[0] != moment:
            self._previewed = moment, edits.preview_nodes(editor, entry, landing)
        return self._previewed[1]

    def _material_tile(self, name: str, size: ImVec2) -> None:
        editor, keys = self._editor, MATERIALS.choices[name]
        color = pictures.on_panel(theme.rgba(color_of(Rigid(material=keys["material"]))))
        if _tile(name, SPHERE, color, size):
            if editor.selection:
                edits.apply_preset(editor, editor.selection, MATERIALS, name)
            else:
                editor.notices.post(f"Drag {name.lower()} onto a body, or select some first.")
        elif carried := self._carried():
            ray, dropped = carried
            pick = ray and editor.picker.pick(editor.session.sim, ray)
            if pick and dropped:
                edits.apply_preset(
                    editor, editor.selection if pick.name in editor.selection else [pick.name], MATERIALS, name
                )
            _at_pointer(SPHERE, color)
            self._viewport.caption = pick.name if pick else ""
        else:
            numbers = f"{keys['density']:g} kg/m³, friction {keys['friction']:g}, restitution {keys['restitution']:g}"
            widgets.tooltip(numbers, "Drag it onto a body, or click to give it to the selection.")

    def _carried(self) -> tuple[Ray | None, bool] | None:
        """Return, while the last tile is dragged, the ray if it is over the scene and whether it was just let go."""
        dropped, pointer = imgui.is_item_deactivated() and imgui.is_mouse_released(0), imgui.get_mouse_pos()
        if imgui.is_item_active() and imgui.is_key_pressed(imgui.Key.escape):
            imgui.internal.clear_active_id()
        elif dropped or (imgui.is_item_active() and imgui.is_mouse_dragging(0)):
            return self._viewport.ray_at(pointer.x, pointer.y), dropped
        return None


def _look_of(entry: edits.Tile) -> tuple[Picture, theme.Rgba]:
    if isinstance(entry, Machine):
        return entry.icon.picture, _color_of(entry.icon)
    node = _first_by_name(entry.name) if isinstance(entry, Stamp) else entry.node
    icon = Icon(entry.picture) if isinstance(entry, Stamp) else entry.icon or editor_type_of(node).icon_of(node)
    return icon.picture, theme.rgba(node.color) if node.color else _color_of(icon)


@cache
def _first_by_name(stamp: str) -> Rigid:
    return STAMPS[stamp].build(STAMPS[stamp].layout)[0]


def _color_of(icon: Icon) -> theme.Rgba:
    return theme.rgba(icon.color) if icon.color else theme.MUTED


def _at_pointer(picture: Picture, color: theme.Rgba) -> None:
    pictures.draw(picture, imgui.get_mouse_pos(), px(14), color, imgui.get_foreground_draw_list())


def _tile(title: str, picture: Picture, color: theme.Rgba, size: ImVec2, chosen: bool = False) -> bool:
    corner = imgui.get_cursor_screen_pos()
    clicked = imgui.invisible_button(title, size)
    lit = imgui.is_item_hovered() or imgui.is_item_active()
    if lit:
        imgui.set_mouse_cursor(imgui.MouseCursor_.hand)
    widgets.plate(corner, size.x, size.y, theme.HOVERED if lit else theme.RAISED, px(8))
    if chosen:
        far_corner = ImVec2(corner.x + size.x, corner.y + size.y)
        imgui.get_window_draw_list().add_rect(corner, far_corner, theme.packed(theme.ACCENT), px(8), thickness=px(2))
    middle = corner.x + size.x / 2
    pictures.draw(
        picture, ImVec2(middle, corner.y + (size.y - px(14)) / 2), (size.y - px(14)) * (0.4 if lit else 0.36), color
    )
    with theme.font(theme.TINY):
        widgets.put_text(middle, corner.y + size.y - 0.2 * size.y, widgets.fitted(title, size.x + px(2)), align=0.5)
    return clicked

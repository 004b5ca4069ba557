"""The commands for building and for the views, and the sections of the right-click menu."""

from collections.abc import Mapping
from functools import partial
from typing import Final

from imgui_bundle import imgui

from app.window.controller import adding, arranging, driving, edits, grouping, pouring, viewing
from app.window.controller.editor import Editor
from app.window.panels.command import Command, Submenu
from app.window.panels.context_menu import Section
from app.window.tools.clicks import Clicked
from app.window.tools.machines import MACHINES
from app.window.tools.stamps import STAMPS
from app.window.types.presets import LIQUIDS
from app.window.types.table import PALETTE_ENTRIES, is_dynamic
from physics.model.bodies import Rigid

_SIDES: Final[tuple[dict[arranging.Side, str], ...]] = (
    {"low": "Left sides", "middle": "Middles", "high": "Right sides", "even": "Space evenly"},
    {"low": "Bottoms", "middle": "Middles", "high": "Tops", "even": "Space evenly"},
    {"low": "Backs", "middle": "Middles", "high": "Fronts", "even": "Space evenly"},
)
_MIRRORS: Final = ("Left to right (X)", "Bottom to top (Y)", "Back to front (Z)")


def build_lines(editor: Editor) -> list[Command | Submenu]:
    """Return the lines of the Build menu."""

    def movable() -> object:
        return arranging.movable(editor)

    def several() -> bool:
        return len(editor.selection) > 1

    aligns = [
        Submenu(
            f"Along {'XYZ'[axis]}",
            [Command(title, "", partial(arranging.align, editor, axis, side)) for side, title in sides.items()],
        )
        for axis, sides in enumerate(_SIDES)
    ]
    mirrors = [
        Command(title, f"Shift+{'XYZ'[axis]}", partial(arranging.mirror, editor, axis), movable)
        for axis, title in enumerate(_MIRRORS)
    ]
    fills = [Command(choice, "", partial(pouring.fill_selected, editor, choice)) for choice in LIQUIDS.choices]
    return [
        Command("Drop to the surface", "L", partial(arranging.drop_to_surface, editor), movable),
        Submenu("Align", aligns, several),
        Submenu("Mirror", mirrors, movable),
        Command("Array…", "Shift+A", partial(arranging.start_array, editor), movable),
        Submenu("Fill with…", fills, partial(pouring.fillable, editor)),
        Command("Add four wheels", "", partial(adding.add_four_wheels, editor), partial(adding.takes_wheels, editor)),
        Command("Make drivable", "", partial(driving.make_drivable, editor), partial(driving.axles_to_drive, editor)),
    ]


def group_lines(editor: Editor) -> list[Command]:
    """Return the commands that make, widen to and dissolve groups."""

    def is_part() -> bool:
        return grouping.is_grouped(editor) and not grouping.selected_group(editor)

    return [
        Command(
            "Group",
            "Shift+G",
            partial(grouping.make_group, editor),
            lambda: editor.selection and not grouping.selected_group(editor),
        ),
        Command("Ungroup", "Ctrl+Shift+G", partial(grouping.dissolve, editor), partial(grouping.is_grouped, editor)),
        Command("Select the whole group", "", partial(grouping.select_groups, editor), is_part),
    ]


def view_lines(editor: Editor) -> list[Command]:
    """Return the commands for flat views and flying."""
    return [
        Command("Front view", "Z", partial(viewing.look_along, editor, 2)),
        Command("Side view", "X", partial(viewing.look_along, editor, 0)),
        Command("Top view", "Y", partial(viewing.look_along, editor, 1)),
        Command("Back to perspective", "V", partial(viewing.leave_flat_view, editor), lambda: editor.is_flat),
        Command("Fly with the keys", "Shift+F", partial(viewing.toggle_flying, editor)),
    ]


def context_sections(editor: Editor, known: Mapping[str, Command]) -> list[Section]:
    """Return the sections of the right-click menu. `known` has the commands of the other menus, by title."""

    def on_node(*lines: Command | Submenu | str) -> Section:
        commands = [known[line] if isinstance(line, str) else line for line in lines]
        return Section(lambda clicked: commands if clicked.name else ())

    def on_nothing(clicked: Clicked) -> list[Command | Submenu]:
        if clicked.name:
            return []
        lines = [known[title] for title in ("Select all", "Look at everything")]
        if clicked.ray is None:
            return [known["Paste"], *lines]
        paste = Command("Paste here", "", lambda: edits.paste(editor, imgui.get_clipboard_text() or "", clicked.ray))
        return [*_add_menus(editor, clicked), paste, *lines, Submenu("View", view_lines(editor))]

    balance = Command(
        "Move the centre of mass",
        known["Balance"].shortcut,
        known["Balance"].run,
        lambda: len(editor.selection) == 1 and isinstance(editor.session.sim.nodes.get(editor.selected), Rigid),
    )
    return [
        on_node("Look at the selection", "Chase or stop chasing", "Rename"),
        on_node(*build_lines(editor), "Weld together", balance),
        on_node(*group_lines(editor)),
        on_node("Cut", "Copy", "Duplicate", "Delete"),
        Section(on_nothing),
    ]


def _add_menus(editor: Editor, clicked: Clicked) -> list[Submenu]:
    tabs: dict[str, Mapping[str, edits.Tile]] = {
        "Add a body": {name: entry for name, entry in PALETTE_ENTRIES.items() if is_dynamic(entry.node)},
        "Add scenery": {name: entry for name, entry in PALETTE_ENTRIES.items() if not is_dynamic(entry.node)},
        "Add a machine": MACHINES,
        "Add a stamp": STAMPS,
    }
    return [
        Submenu(
            title,
            [
                Command(name.capitalize(), "", partial(edits.add_from_palette, editor, entry, clicked.ray))
                for name, entry in entries.items()
            ],
        )
        for title, entries in tabs.items()
    ]

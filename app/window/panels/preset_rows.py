"""The first rows of the Physics tab, which set several keys at once: type, presets and the Breakable switch."""

from collections.abc import Sequence
from typing import Final

from imgui_bundle import imgui

from app.window.common.nodes import is_ground
from app.window.controller import edits
from app.window.controller.editor import Editor
from app.window.panels.controls import MIXED_HINT, plain_label
from app.window.types import presets
from app.window.types.table import PRESETS, editor_type_of
from app.window.ui import widgets
from physics.model.bodies import Dummy, Solid
from physics.model.fracture import Fracture
from physics.model.keys import Spec

TYPES: Final = {"Rigid": "rigid", "Dummy": "dummy"}


def draw(editor: Editor, names: Sequence[str], specs: Sequence[Spec]) -> None:
    """Draw the rows that suit the whole selection. `specs` has one of each sort of node in it."""
    if all(isinstance(spec, Solid) for spec in specs):
        width = plain_label("Type", "Physics moves a rigid body. A dummy stays put, or keeps the velocity you give it.")
        titles = {"Dummy" if isinstance(spec, Dummy) else "Rigid" for spec in specs}
        if title := _combo("type", list(TYPES), titles, width):
            edits.set_type(editor, names, TYPES[title])
            return
    for table in PRESETS:
        if table is presets.BRITTLE and all(map(_could_break, specs)):
            plain_label("Breakable", "It breaks into pieces when it is hit hard enough.")
            breakable = all(isinstance(spec, Fracture) for spec in specs)
            if widgets.switch("breakable", breakable):
                edits.set_type(editor, names, "rigid" if breakable else "fracture")
                return
        if all(table in editor_type_of(spec).presets for spec in specs):
            width, chosen = plain_label(table.title, table.help), {table.choice_of(spec) or "Custom" for spec in specs}
            if choice := _combo(table.title, list(table.choices), chosen, width, again=True):
                edits.apply_preset(editor, names, table, choice)
                return


def _could_break(spec: Spec) -> bool:
    return isinstance(spec, Solid) and bool(spec.shapes) and not is_ground(spec)


def _combo(name: str, options: Sequence[str], chosen: set[str], width: float, again: bool = False) -> str | None:
    picked = None
    imgui.set_next_item_width(width)
    if imgui.begin_combo(f"##{name}", next(iter(chosen)) if len(chosen) == 1 else MIXED_HINT):
        for option in options:
            if imgui.selectable(f"{option}###choose {option}", {option} == chosen)[0] and (again or {option} != chosen):
                picked = option
        imgui.end_combo()
    return picked

"""The first rows of the Physics tab, which set several keys at once: type, presets and the Breakable switch."""

from collections.abc import Sequence

from app.window.common.nodes import is_ground
from app.window.controller import edits, solid_types
from app.window.controller.editor import Editor
from app.window.panels.controls import combo, plain_label
from app.window.types import presets
from app.window.types.table import PRESETS, editor_type_of
from app.window.ui import widgets
from physics.model.bodies import Solid
from physics.model.fracture import Fracture
from physics.model.keys import Spec


def draw(editor: Editor, names: Sequence[str], specs: Sequence[Spec]) -> None:
    """Draw the rows that suit the whole selection. `specs` has one of each sort of node in it."""
    if all(isinstance(spec, Solid) for spec in specs):
        width = plain_label("Type", "Physics moves a rigid body. A dummy stays put, or keeps the velocity you give it.")
        titles = {"Dummy" if isinstance(spec, Solid) and solid_types.is_scenery(spec) else "Rigid" for spec in specs}
        if title := combo("type", ("Rigid", "Dummy"), titles, width):
            solid_types.set_scenery(editor, names, title == "Dummy")
            return
    for table in PRESETS:
        if table is presets.BRITTLE and all(map(_could_break, specs)):
            plain_label("Breakable", "It breaks into pieces when it is hit hard enough.")
            breakable = all(isinstance(spec, Fracture) for spec in specs)
            if widgets.switch("breakable", breakable):
                solid_types.set_breakable(editor, names, not breakable)
                return
        if all(table in editor_type_of(spec).presets for spec in specs):
            width, chosen = plain_label(table.title, table.help), {table.choice_of(spec) or "Custom" for spec in specs}
            if choice := combo(table.title, list(table.choices), chosen, width, again=True):
                edits.apply_preset(editor, names, table, choice)
                return


def _could_break(spec: Spec) -> bool:
    return isinstance(spec, Solid) and bool(spec.shapes) and not is_ground(spec)

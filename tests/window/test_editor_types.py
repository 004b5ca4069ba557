"""The editor's table of types, and what keys declare for the editor."""

from typing import get_args

import pytest
from editing_helpers import FLOOR, click, drag, editor_of, told

from app.window.common.nodes import key_at, keys_tying
from app.window.controller import edits
from app.window.inspector import rows
from app.window.inspector.outliner import Outliner
from app.window.types.editor_type import EditorType, PaletteEntry
from app.window.types.table import EDITOR_TYPES, editor_type_of
from app.window.views.silhouettes import convex_pieces_of
from physics.model.bodies import Rigid
from physics.model.fields import ForceField, GateField
from physics.model.keys import Effect, keys_of, keys_with
from physics.model.nodes import Joint
from physics.model.shapes import Box, Mesh
from physics.model.water import Water


@pytest.mark.parametrize("node", [GateField(name="new"), ForceField(name="new", radius=0.5), Water(name="new")])
def test_the_defaults_are_enough_to_add_list_select_move_edit_copy_and_delete_a_type(node, monkeypatch):
    monkeypatch.setitem(EDITOR_TYPES, type(node), EditorType())
    editor = editor_of(FLOOR)
    editor.pause()
    editor.camera = type(editor.camera)(position=(0, 6, 20), target=(0, 1, 0))
    session = editor.session
    edits.add_from_palette(editor, PaletteEntry(node, (0.5, 0.5, 0.5), ""))
    assert Outliner().rows(session.sim) == ["world", "floor", "new"] and convex_pieces_of(node)

    editor.select(())
    click(editor, (0, 0.5, 0))
    assert editor.selection == ("new",)
    drag(editor, (0, 0.5, 0), (2, 0.5, 0))
    assert session.opening.nodes[-1].position[0] > 1

    spec = session.spec_of("new")
    shown = {key.name: key for keys in rows.groups_of(session, "new", spec).values() for key in keys}
    assert shown.keys() == keys_of(type(node)).keys() - {"extras"}
    edits.set_key(editor, "new", ("label",), "Here")
    assert rows.shown_for(session, "new", session.spec_of("new"), ("label",), shown["label"]).value == "Here"

    edits.duplicate(editor)
    edits.remove_selected(editor)
    assert list(session.sim.nodes) == ["floor", "new"] and not told(editor)


def test_a_type_with_no_line_in_the_table_is_named(monkeypatch):
    monkeypatch.delitem(EDITOR_TYPES, Water)
    with pytest.raises(LookupError, match="Water has no line in EDITOR_TYPES"):
        editor_type_of(Water())


@pytest.mark.parametrize("kind", EDITOR_TYPES)
def test_each_row_override_is_of_a_key_that_the_type_has(kind):
    shared_by_joints = {"anchor_b", "motor_force"} if issubclass(kind, Joint) else set()
    assert EDITOR_TYPES[kind].rows.keys() - shared_by_joints <= keys_of(kind).keys()


@pytest.mark.parametrize("kind", get_args(Joint))
def test_each_key_that_lays_a_joint_out_says_how_it_ties_it(kind):
    # `align` makes the engine tie a rider anew, but moves none of its points.
    assert set(keys_with(kind, Effect.LAYOUT)) - {"align"} <= set(keys_tying(kind))


def test_a_key_is_found_by_its_path_and_not_by_its_bare_name():
    body = Rigid(shapes=(Box(), Mesh(file="duck.obj")), extras={"file": "notes.txt"})
    assert key_at(body, ("shapes", "1", "file")).mesh_file and key_at(body, ("shapes", "1", "collision")).slow
    assert not key_at(body, ("shapes", "1", "scale")).slow
    for path in (("shapes", "0", "file"), ("shapes", "2", "file"), ("extras", "file")):
        assert key_at(body, path) is None

"""What the Physics tab does with keys: types, vectors, motors, notes, messages and meshes."""

import itertools

import numpy as np
import pytest
import trimesh
from editing_helpers import BALL, FLOOR, editor_of, settle, told
from pytest import approx

import scenes
from app.mesh_guesses import sides_of, unit_of, up_axis_of
from app.window.common import values
from app.window.common.wording import readable, reworded
from app.window.controller import edits, key_edits, solid_types
from app.window.controller.documents import Documents
from app.window.controller.mesh_edits import reread_mesh
from app.window.inspector import idle_keys, rows
from app.window.types import presets
from app.window.types.table import EDITOR_TYPES, PALETTE_ENTRIES, editor_type_for
from physics.model.bodies import Dummy, Rigid
from physics.model.fracture import Fracture
from physics.model.keys import keys_of
from physics.model.settings import Settings
from physics.model.shapes import BaseShape

PANE = PALETTE_ENTRIES["pane"].node
WALL = {"type": "dummy", "name": "wall", "position": [4, 0.5, 0], "shapes": [{"type": "box"}]}
ARM = {"type": "rigid", "name": "arm", "position": [1, 5, 0], "shapes": [{"type": "box", "size": [2, 0.2, 0.2]}]}
HINGE = {"type": "hinge", "name": "pivot", "a": "arm", "anchor": [0, 5, 0], "axis": [0, 0, 1]}


def flip(editor, names, *switches):
    for switch in switches:
        if switch in ("dummy", "rigid"):
            solid_types.set_scenery(editor, names, switch == "dummy")
        else:
            solid_types.set_breakable(editor, names, switch == "on")
        settle(Documents(editor))
    assert not told(editor)


def start(editor, name):
    return editor.session.start.node(name)


@pytest.mark.parametrize(
    "route", ["dummy on rigid", "dummy rigid", "off on", "off dummy on off rigid on", "dummy on off on rigid"]
)
def test_a_pane_comes_back_as_it_was_by_any_route_and_through_a_file(route, tmp_path):
    editor = editor_of(FLOOR)
    editor.session.add([PANE])
    for switch in route.split():
        flip(editor, ["pane"], switch)
        scenes.save(editor.session.opening, tmp_path / "a.json")
        documents = Documents(editor)
        editor.session.saved = editor.session.opening
        documents.open_file(tmp_path / "a.json")
        settle(documents)
    assert start(editor, "pane") == PANE


def test_several_of_mixed_types_each_go_back_to_their_own_and_undo_takes_one_step():
    editor = editor_of(FLOOR, BALL | {"immovable": True}, WALL)
    editor.session.add([PANE])
    names, before = ["ball", "wall", "pane"], editor.session.opening
    flip(editor, names, "on")
    wall = start(editor, "wall")
    assert isinstance(wall, Fracture) and wall.immovable and solid_types.is_scenery(wall)
    assert start(editor, "pane") == PANE and wall.break_impulse == 200  # A fifth of 500 kg at 2 m/s.
    editor.undo()
    assert editor.session.opening == before
    editor.notices.withdraw("undo")
    flip(editor, names, "on", "off")
    assert [type(start(editor, name)) for name in names] == [Rigid, Dummy, Rigid]
    flip(editor, names, "dummy", "on", "off", "rigid")
    assert [start(editor, name).immovable for name in names] == [True, False, False]


def test_a_dummy_that_was_given_a_material_has_its_density_once_it_can_move():
    editor = editor_of(FLOOR, BALL | {"mass": 3})
    flip(editor, ["ball"], "dummy")
    edits.apply_preset(editor, ["ball"], presets.MATERIALS, "Steel")
    flip(editor, ["ball"], "rigid")
    assert editor.session.sim.get("ball", "density") == approx(7850)


def test_an_anchor_cannot_become_rigid_and_is_told_why():
    editor = editor_of(WALL, {"type": "dummy", "name": "peg"})
    solid_types.set_scenery(editor, ["wall", "peg"], False)
    assert '"peg" has no shape' in told(editor) and not editor.session.unsaved


def test_a_vector_is_checked_whole_and_each_node_keeps_its_other_numbers():
    box = {"type": "rigid", "shapes": [{"type": "box", "size": [1, 2, 3]}], "position": [5, 5, 0], "name": "box"}
    editor = editor_of(ARM, box, joints=[HINGE | {"axis": [0, 1, 0], "limits": [-45, 45]}])
    key_edits.set_parts(editor, ["pivot"], ("axis",), (0, 1, 0), {0: 0.0, 1: 0.0, 2: 1.0})
    key_edits.set_parts(editor, ["pivot"], ("limits",), (-45, 45), {0: 60.0, 1: 90.0})
    key_edits.set_parts(editor, ["arm", "box"], ("shapes", "0", "size"), (1, 2, 3), {0: 4.0, 1: 0.5})
    assert not told(editor) and len(editor.session.playhead.history.done) == 3
    assert start(editor, "pivot").axis == approx((0, 0, 1)) and start(editor, "pivot").limits == (60, 90)
    assert [start(editor, name).shapes[0].size for name in ("arm", "box")] == [(4, 0.5, 0.2), (4, 0.5, 3)]
    key_edits.set_parts(editor, ["box"], ("position",), (5, 5, 0), {0: 1.0, 2: "far"})
    assert start(editor, "box").position == (5, 5, 0) and editor.session.sim.get("box", "position")[0] == 5


@pytest.mark.parametrize("size", [0.02, 1, 20])
@pytest.mark.parametrize(
    ("joint", "key", "readout", "rate"),
    [
        ({"type": "hinge", "axis": [0, 0, 1]}, "motor_speed", "angle", np.degrees(1)),
        ({"type": "prismatic"}, "motor_speed", "travel", 1),
        ({"type": "cylindrical"}, "motor_speed", "travel", 1),
        ({"type": "cylindrical", "axis": [0, 0, 1]}, "twist_speed", "angle", np.degrees(1)),
    ],
)
def test_a_motor_that_is_given_a_speed_lifts_its_load_and_what_is_welded_to_that(joint, key, readout, rate, size):
    arm = {"type": "rigid", "name": "arm", "position": [size, 0, 0], "shapes": [{"type": "sphere", "radius": size / 4}]}
    load = arm | {"name": "load", "position": [2 * size, 0, 0], "density": 8000}
    joints = [joint | {"name": "motor", "a": "arm", "anchor": [0, 0, 0]}, {"type": "fixed", "a": "load", "b": "arm"}]
    editor = editor_of(arm, load, joints=joints)
    key_edits.set_value(editor, ["motor"], (key,), 1.0)
    editor.session.sim.step(60)
    assert editor.session.sim.get("motor", readout) == approx(rate, rel=0.1)
    editor.undo()
    assert start(editor, "motor").motor_force == 0 and getattr(start(editor, "motor"), key) == 0


@pytest.mark.parametrize(("kind", "driven"), [("wheel", 4), ("wheel", 1), ("hinge", 2)])
def test_a_heavy_cart_drives_off_and_stays_on_its_wheels(kind, driven):
    deck = {"type": "rigid", "name": "deck", "position": [0, 0.4, 0], "density": 4000}
    deck["shapes"] = [{"type": "box", "size": [2.4, 0.2, 1]}]
    disc = [{"type": "cylinder", "radius": 0.4, "height": 0.25, "rotation": [90, 0, 0]}]
    spots = [[x, 0.4, z] for x, z in itertools.product((-0.9, 0.9), (-0.7, 0.7))]
    wheels = [{"type": "rigid", "name": f"w{n}", "position": spot, "shapes": disc} for n, spot in enumerate(spots)]
    axles = [{"type": kind, "name": f"j{n}", "a": f"w{n}", "b": "deck", "axis": [0, 0, 1]} for n in range(4)]
    editor = editor_of(FLOOR, deck, *wheels, joints=axles)
    key_edits.set_value(editor, [f"j{n}" for n in range(driven)], ("motor_speed",), -10.0)
    editor.session.sim.step(240)
    assert editor.session.sim.get("deck", "speed") == approx(4, rel=0.1)
    assert editor.session.sim.get("deck", "position")[1] == approx(0.4, abs=0.02)


@pytest.mark.parametrize(
    ("name", "key", "value", "others"),
    [
        ("pivot", "spring_target", 40, {}),
        ("pivot", "collide", True, {}),
        ("ball", "drag_model", "unity", {}),
        ("ball", "force", [900, 0, 0], {"immovable": True}),
        ("ball", "velocity", [2, 0, 0], {"immovable": True}),
        ("ball", "max_speed", 900, {}),
        ("ball", "freeze_speed", 9, {"freezable": False}),
        ("gust", "turbulence", 1, {}),
        ("pull", "falloff", 2, {}),
    ],
)
def test_a_key_that_is_said_to_have_no_effect_has_none(name, key, value, others):
    ends = []
    for change in ({}, {key: value}):
        own = {name: others | change}
        ball = BALL | {"velocity": [1, 0, 0]} | own.get("ball", {})
        fields = [{"type": kind, "name": n} | own.get(n, {}) for kind, n in (("wind", "gust"), ("force", "pull"))]
        sim = editor_of(FLOOR, ball, ARM, joints=[HINGE | own.get("pivot", {})], fields=fields).session.sim
        note = idle_keys.idle_note(sim.nodes[name], sim.settings, keys_of(type(sim.nodes[name]))[key])
        sim.step(45)
        ends.append([sim.get(body, "position") for body in ("ball", "arm")])
    assert note[0].startswith("No effect") and np.array_equal(*ends)


def test_a_motor_without_force_says_so_and_a_spring_with_stiffness_says_nothing():
    joint = {
        "type": "cylindrical",
        "name": "j",
        "a": "arm",
        "twist_speed": 2,
        "spring_stiffness": 9,
        "spring_target": 1,
    }
    editor = editor_of(ARM, joints=[joint])

    def noted():
        spec = editor.session.sim.nodes["j"]
        return [key.name for key in keys_of(type(spec)).values() if idle_keys.idle_note(spec, Settings(), key)]

    assert noted() == ["twist_force"]
    key_edits.start_motors(editor, ["j"], "twist_speed")
    assert noted() == []


@pytest.mark.parametrize(
    ("name", "path", "value", "words"),
    [
        ("a.2", "position.z", 1e12, 'Position Z of "a.2" must be at most 1 billion, not 1 trillion.'),
        ("a.2", "mass", -3.0, 'Mass of "a.2" must be more than 0, not -3.'),
        ("a.2", "drag", "1e9x", 'Drag of "a.2" must be a number, not "1e9x".'),
        ("a.2", "drag", None, 'Drag of "a.2" must be a number, and cannot be empty.'),
        ("a.2", "shapes.0.radius", 1e-7, 'Shape 1 radius of "a.2" must be at least 0.00001, not 0.0000001.'),
        ("a.2", "shapes.0.friction", -1.0, 'Shape 1 own friction of "a.2" must be at least 0, not -1.'),
        ("world", "substeps", 2.5, "Substeps of the world must be a whole number, not 2.5."),
        ("pivot", "axis", (0, 0, 0), 'Axis of "pivot": it needs a direction, so it cannot be all zeros.'),
        ("pivot", "limits", (0, 1e10), 'Limits (high) of "pivot" must be at most 1 billion, not 10 billion.'),
    ],
)
def test_a_refusal_is_shown_with_the_label_of_its_row(name, path, value, words):
    editor = editor_of(BALL | {"name": "a.2"}, ARM, joints=[HINGE])
    edits.set_key(editor, name, tuple(path.split(".")), value)
    assert reworded(told(editor)) == words


def test_a_message_about_a_file_keeps_its_key_path():
    for message in ("a.json: ball.mass: must be a number from 1e-12 to 1e15, not 0", "1e9.stl: there is no such file"):
        assert reworded(message) == message
    assert [readable(number) for number in (25000, 1000000.5, 1e300)] == ["25,000", "1,000,000.5", "1 × 10^300"]


@pytest.mark.parametrize("kind", [*EDITOR_TYPES, Settings])
def test_no_two_rows_share_a_label(kind):
    keys = [key for group in rows.grouped_keys(kind).values() for key in group]
    if "shapes" in keys_of(kind):
        keys += [key for key in keys_of(BaseShape).values() if key.name != "extras"]
    labels = [*map(values.label_of, keys), *(table.title for table in editor_type_for(kind).presets), "Type"]
    assert [label for label in labels if labels.count(label) > 1] == []


def test_notices_go_with_their_scene_but_for_that_of_a_saved_file(tmp_path):
    editor = editor_of(BALL)
    documents = Documents(editor)
    edits.set_key(editor, "ball", ("mass",), -1)
    documents.save(tmp_path / "a.json")
    documents.new()
    settle(documents)
    assert told(editor) == f"Scene saved to {tmp_path / 'a.json'}"


def test_a_saved_mesh_still_has_its_unit_and_up_axis_to_change(tmp_path):
    trimesh.creation.box((200, 100, 50)).apply_translation((500, 0, 0)).export(tmp_path / "part.stl")
    editor = editor_of(FLOOR)
    documents = Documents(editor)
    documents.drop([tmp_path / "part.stl"])
    settle(documents)
    edits.set_key(editor, "part", ("rotation",), (0, 30, 0))
    reread_mesh(editor, "part", ("shapes", "0"), scale=0.01)
    edits.set_key(editor, "part", ("center_of_mass",), (0.5, -0.1, 0))
    documents.save(tmp_path / "a.json")
    documents.open_file(tmp_path / "a.json")
    settle(documents)
    before = start(editor, "part")
    assert (unit_of(before.shapes[0]), up_axis_of(before.shapes[0])) == ("centimetres", "Z")
    reread_mesh(editor, "part", ("shapes", "0"), scale=0.001, up="Y")
    after = start(editor, "part")
    assert sides_of(after.shapes[0]) == approx([0.2, 0.1, 0.05]) and after.rotation == (0, 30, 0)
    assert after.position[1] - 0.05 == approx(before.position[1] - 0.25, abs=1e-4)
    assert after.center_of_mass == approx((0.05, 0, -0.01))

"""Figures in the editor: their bones, and moving them."""

import numpy as np
import pytest
from editing_helpers import FLOOR, click, drag, editor_of, ray, settle, step, told
from skin_samples import dog, write_skin

import scenes
from app.window.controller import edits
from app.window.controller.documents import Documents
from app.window.inspector import rows
from app.window.inspector.outliner import Outliner
from app.window.inspector.readouts import readings_of, state_of, tile_title
from app.window.types.table import editor_type_of
from physics.model.joints import BallJoint
from physics.model.keys import keys_of
from physics.model.ragdolls import Ragdoll
from physics.simulation import Simulation

SAM = {"type": "ragdoll", "name": "sam"}


def middle_of(sim, bone):
    return sim.frame().centers[sim.slot_of(bone)]


def test_a_bones_shape_mass_and_limits_survive_reset_and_saving(tmp_path):
    editor = editor_of(FLOOR, SAM, events=[{"time": 0, "set": "sam.name", "to": "kim"}])
    step(editor, 10)
    changes = {"head.mass": 9, "head.swing_limit": 20, "head.shapes.0.radius": 0.2, "left shin.limits": (0, 30)}
    for path, value in changes.items():
        bone, *keys = path.split(".")
        edits.set_key(editor, f"kim/{bone}", tuple(keys), value)
    assert Documents(editor).save(tmp_path / "sam.json")
    editor.reset()
    for sim in (editor.session.sim, Simulation(scenes.load(tmp_path / "sam.json"))):
        for path, value in changes.items():
            assert sim.read(f"sam/{path}") == pytest.approx(value)


def test_a_bone_shows_only_the_limits_that_its_joint_has():
    session = editor_of(SAM).session
    limits = {
        bone: [key.name for key in rows.groups_of(session, bone, session.spec_of(bone)).get("Limits of its joint", [])]
        for bone in ("sam/pelvis", "sam/head", "sam/left shin")
    }
    assert list(limits.values()) == [[], ["swing_limit", "twist_limits"], ["limits"]]


def test_a_grab_makes_a_figure_limp_until_reset():
    editor = editor_of(FLOOR, SAM | {"limp": False})
    session = editor.session

    def shown():
        spec = session.sim.nodes["sam"]
        limp = rows.shown_for(session, "sam", spec, ("limp",), keys_of(Ragdoll)["limp"]).value
        return limp, state_of(session.sim, "sam", spec)

    drag(editor, middle_of(session.sim, "sam/head"), (1, 3, 0), steps=40)
    assert editor.selected == "sam/head" and middle_of(session.sim, "sam/head")[1] > 2.5
    assert shown() == (True, "Limp")
    editor.reset()
    assert shown() == (False, "Posed")


def test_a_fallen_figure_moves_whole_while_paused_and_starts_standing_there():
    editor = editor_of(FLOOR, SAM)
    step(editor, 200)
    sim = editor.session.sim
    before = sim.frame().centers[[sim.slot_of(bone) for bone in sim.bones_of("sam")]]
    head = middle_of(sim, "sam/head")
    drag(editor, head, head + np.array([2, 1, 0]))
    after = sim.frame().centers[[sim.slot_of(bone) for bone in sim.bones_of("sam")]]
    assert after - before == pytest.approx(np.tile([2, 1, 0], (len(after), 1)), abs=0.1)
    x, _, _ = np.average(after, axis=0, weights=[sim.get(bone, "mass") for bone in sim.bones_of("sam")])
    assert editor.session.opening.bodies[1].position == pytest.approx((x, 1, 0), abs=0.05)


def test_a_fallen_figure_hung_by_its_head_hangs_by_the_same_point_after_reset():
    editor = editor_of(FLOOR, SAM)
    step(editor, 60)
    editor.start_joining(BallJoint)
    click(editor, middle_of(editor.session.sim, "sam/head"))
    click(editor, (0, 3, 0))
    sim = editor.session.sim
    bone = sim.nodes["ball joint"].a
    held = sim.get(bone, "position"), sim.get("ball joint", "anchor")
    editor.reset()
    sim = editor.session.sim
    assert np.array([sim.get(bone, "position"), sim.get("ball joint", "anchor")]) == pytest.approx(
        np.array(held), abs=1e-4
    )
    editor.selected = bone
    edits.remove_selected(editor)
    assert not editor.session.opening.joints and "1 joint" in told(editor) and editor.selected == "world"


def test_a_dropped_skin_lands_on_its_feet_as_a_ragdoll_and_offers_its_animations(tmp_path):
    editor = editor_of(FLOOR)
    documents, wag = Documents(editor), {"Wag": ("LINEAR", {"Tail": (0, 40, 0)})}
    documents.drop([write_skin(tmp_path / "rex.glb", dog(), moves=wag)], ray((0, 5, 5), (2, 0, 1)))
    settle(documents)
    sim = editor.session.sim
    assert sim.nodes["rex"].position == pytest.approx((2, 0, 1)) and "is a ragdoll" in told(editor)
    assert editor_type_of(sim.nodes["rex"]).row("animation").names(sim, sim.nodes["rex"]) == [None, "Wag"]


def test_a_new_skeleton_takes_away_the_pose_and_the_joints_of_the_old_one(tmp_path):
    editor = editor_of(FLOOR, SAM, joints=[{"type": "ball", "a": "sam/left hand"}])
    step(editor, 30)
    edits.set_key(editor, "sam", ("position", "x"), 1)
    assert editor.session.opening.bodies[1].pose
    edits.set_key(editor, "sam", ("file",), str(write_skin(tmp_path / "rex.glb", dog())))
    settle(Documents(editor))
    editor.reset()
    assert list(editor.session.sim.nodes) == ["floor", "sam"] and editor.session.sim.time == 0 and not told(editor)


def test_bones_are_listed_beneath_their_figure_and_a_crowd_is_folded():
    sim, outline = editor_of(SAM, FLOOR).session.sim, Outliner()
    assert outline.rows(sim) == ["world", "sam", *sim.bones_of("sam"), "floor"]
    sim = editor_of(SAM, SAM | {"name": "kim"}).session.sim
    assert outline.rows(sim) == ["world", "sam", "kim"]
    assert outline.reveal(sim, "kim/pelvis") == 3


def test_no_read_out_has_the_title_of_a_key_that_means_something_else():
    sim = editor_of(FLOOR, SAM).session.sim
    figure = sim.nodes["sam"]
    assert not {tile_title(key, figure).lower() for key in readings_of(sim, "sam", figure)} & set(keys_of(Ragdoll))

"""The bones, joints and skin that a ragdoll is given."""

import json
import shutil

import numpy as np
import pytest
from mesh_samples import write_obj
from pytest import approx
from scipy.spatial.transform import Rotation
from skin_samples import dog, person, write_skin

import physics
import scenes
from physics.errors import SceneError
from physics.geometry.rotations import rotate
from physics.model.checking import checked
from physics.model.joints import BallJoint, HingeJoint
from physics.model.ragdolls import Ragdoll
from physics.model.shapes import Sphere
from physics.ragdoll.figure_builder import figure_of
from physics.ragdoll.skin_files import has_skin

FORWARD = np.array([0, 0, 1])


def figure(file=None, **keys):
    return figure_of(checked({"type": "ragdoll", "name": "a", "file": file and str(file), **keys}, Ragdoll))


def by_name(made):
    return {bone.body.name: bone for bone in made.bones}


def hinges(made):
    return [bone for bone in made.bones if isinstance(bone.joint, HingeJoint)]


def fold_of(bone, along):
    """The way in which the end of a bone that points `along` moves as its hinge's angle grows."""
    return np.cross(bone.joint.axis, along)


def skin_points(made):
    return np.concatenate([piece.mesh.vertices for piece in made.skin])


def hull_points(made):
    return np.concatenate([np.add(hull.points, bone.body.position) for bone in made.bones for hull in bone.body.shapes])


def degrees_between(first, second):
    return np.degrees(np.arccos(np.clip(np.dot(first, second), -1, 1)))


def test_the_built_in_figure_is_even_and_has_its_height_and_mass():
    bones = by_name(figure(height=1.2, mass=25))
    assert sum(bone.body.mass for bone in bones.values()) == approx(25)
    skull, sole = bones["head"].body.shapes[1], bones["left foot"].body.shapes[0]
    assert bones["head"].body.position[1] + skull.position[1] + skull.height / 2 + skull.radius == approx(1.2)
    assert bones["left foot"].body.position[1] + sole.position[1] - sole.radius == approx(0, abs=1e-6)
    for name in (name for name in bones if name.startswith("left")):
        left, right = bones[name], bones[name.replace("left", "right")]
        assert np.multiply(left.body.position, (-1, 1, 1)) == approx(right.body.position)
        assert (left.body.mass, left.holding_torque) == approx((right.body.mass, right.holding_torque))


def test_its_knees_fold_back_and_its_elbows_forward():
    made = figure()
    folds = {bone.body.name: round(fold_of(bone, (0, -1, 0)) @ FORWARD) for bone in hinges(made)}
    assert folds == {"left forearm": 1, "right forearm": 1, "left shin": -1, "right shin": -1}
    assert all(bone.joint.limits[0] == bone.joint.start == 0 for bone in hinges(made))
    balls = [bone.joint for bone in made.bones if isinstance(bone.joint, BallJoint)]
    assert all(degrees_between(ball.axis, ball.axis_b) < ball.swing_limit - 10 for ball in balls)


def test_a_colour_tints_every_bone():
    assert all(a.body.color != b.body.color for a, b in zip(figure().bones, figure(color="#00ff00").bones, strict=True))


def test_overrides_replace_what_was_fitted():
    changes = {"left hand": {"mass": 5, "shapes": [{"type": "sphere", "radius": 0.1}]}, "left shin": {"limits": [0, 9]}}
    before, after = by_name(figure()), by_name(figure(bone_overrides=changes))
    assert after["left hand"].body.shapes == (Sphere(radius=0.1),) and after["left hand"].body.mass == 5
    assert after["left shin"].joint.limits == (0, 9)
    assert after["left upper arm"].holding_torque - before["left upper arm"].holding_torque == approx(
        4.5 * 9.81 * 0.55, rel=0.03
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"bone_overrides": {"haed": {}}}, r'a\.bone_overrides\.haed: .*Did you mean "head"'),
        ({"bone_overrides": {"head": {"limits": [0, 1]}}}, r"head\.limits: .*swing_limit"),
        ({"bone_overrides": {"left shin": {"swing_limit": 1}}}, "is a hinge"),
        ({"bone_overrides": {"pelvis": {"swing_limit": 1}}}, "root"),
        ({"animation": "walk"}, r"a\.animation: the built-in figure has none"),
    ],
)
def test_keys_that_do_not_fit_the_figure_are_refused(keys, message):
    with pytest.raises(SceneError, match=message):
        figure(**keys)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"named": False},
        {"scale": 0.01, "packed": True},
        {"named": False, "turn": (0, 180, 0)},
        {"named": False, "turn": (0, 90, 0)},
        {"parents": {"LeftFoot": "Root", "RightFoot": "Root", "LeftUpLeg": "Root", "RightUpLeg": "Root"}},
    ],
    ids=["plain", "unnamed", "scaled and packed", "facing back", "facing sideways", "hung from controls"],
)
def test_a_rig_of_fifty_joints_becomes_a_few_bones_that_fold_the_right_way(tmp_path, options):
    made = figure(write_skin(tmp_path / "a.glb", **options), height=0.9, mass=12)
    turn = Rotation.from_rotvec(options.get("turn", (0, 0, 0)), degrees=True)
    masses = [bone.body.mass for bone in made.bones]
    assert 15 <= len(masses) <= 18 and sum(masses) == approx(12) and max(masses) <= 25.01 * min(masses)
    for points in (skin_points(made), hull_points(made)):
        assert (points[:, 1].min(), points[:, 1].max()) == approx((0, 0.9), abs=0.004)
    folds = []
    for bone in hinges(made):
        along = np.subtract(bone.joint.anchor, by_name(made)[bone.joint.b].body.position)
        ahead = fold_of(bone, along / np.linalg.norm(along)) @ turn.apply(FORWARD)
        folds.append((round(bone.joint.anchor[1], 2), round(ahead, 1)))
    assert sorted(folds) == [(0.25, -1), (0.25, -1), (0.72, 1), (0.72, 1)]
    for piece in made.skin:
        assert piece.weights.sum(axis=1) == approx(1) and piece.bones.max() < len(masses)
        assert tuple(piece.mesh.texture[0, 0]) == (200, 120, 40, 255) and piece.mesh.uvs[0] == approx((0.25, 0.75))


def test_bones_keep_their_names_without_prefixes_or_dots(tmp_path):
    bones = {f"{name}.x/y": (parent and f"{parent}.x/y", *rest) for name, (parent, *rest) in dog().items()}
    assert {"Hips_x_y", "LeftHind2_x_y"} < by_name(figure(write_skin(tmp_path / "a.glb", bones))).keys()


def test_the_legs_of_a_dog_zigzag(tmp_path):
    made = figure(write_skin(tmp_path / "a.glb", dog()))
    folds = {bone.body.name: round(fold_of(bone, (0, -1, 0)) @ FORWARD) for bone in hinges(made)}
    wanted = {"Front2": 1, "Front3": -1, "Hind2": -1, "Hind3": 1}
    assert folds == {side + name: way for side in ("Left", "Right") for name, way in wanted.items()}


def test_an_animation_or_a_clear_bend_overrules_the_usual_fold(tmp_path):
    bent = person() | {"RightFoot": ("RightLeg", (-0.1, 0.15, 0.22), (-0.1, 0.04, 0.3), 0.04)}
    del bent["RightToeBase"]
    bones = by_name(figure(write_skin(tmp_path / "a.glb", bent, moves={"kick": ("LINEAR", {"LeftLeg": (-80, 0, 0)})})))
    assert [fold_of(bones[name], (0, -1, 0)) @ FORWARD for name in ("LeftLeg", "RightLeg")] == approx([1, 1])


@pytest.mark.parametrize(("interpolation", "quarter_way"), [("LINEAR", 25), ("STEP", 0), ("CUBICSPLINE", 14.5)])
def test_a_clip_follows_its_samplers_and_keeps_within_the_joints(tmp_path, interpolation, quarter_way):
    turns = {"LeftLeg": (100, 0, 0), "LeftUpLeg": (70, 0, 0), "Neck": (20, 0, 0), "Head": (0, 80, 0)}
    file = write_skin(tmp_path / "a.glb", scale=0.01, moves={"idle": ("LINEAR", {}), "kick": (interpolation, turns)})
    made = figure(file, animation="kick")
    assert made.animations == ("idle", "kick") and made.clip.duration == 1 and len(made.clip.poses) == 61
    assert figure(file, animation=1).clip is made.clip
    names = list(by_name(made))
    for bone, poses in list(zip(made.bones, made.clip.poses.swapaxes(0, 1), strict=True))[1:]:
        joint, above = bone.joint, made.clip.poses[:, names.index(bone.joint.b)]
        offset = np.subtract(joint.anchor, by_name(made)[joint.b].body.position)
        assert above[:, :3] + rotate(above[:, 3:], offset) == approx(poses[:, :3], abs=1e-5)
        turn = Rotation.from_quat(above[:, 3:]).inv() * Rotation.from_quat(poses[:, 3:])
        if isinstance(joint, BallJoint):
            assert degrees_between(turn.apply(joint.axis), joint.axis_b).max() < joint.swing_limit
        elif joint.a == "LeftLeg":
            assert turn.as_rotvec(degrees=True)[[15, 60]] @ joint.axis == approx([quarter_way, 100], abs=0.5)
    assert by_name(made)["Head"].joint.twist_limits[1] > 75


def test_a_prop_rides_its_bone_and_scenery_is_left_out(tmp_path):
    props = {"LeftHand": ((0.8, 1.44, 0), (0.8, 1.44, 0.9), 0.02), None: ((0, -1, 0), (0, -0.9, 0), 9)}
    made = figure(write_skin(tmp_path / "a.glb", scale=0.01, props=props), height=1.8)
    sword = made.skin[-1]
    assert len(made.skin) == 3 and np.ptp(sword.mesh.vertices[:, 2]) == approx(0.9, abs=0.01)
    assert {made.bones[bone].body.name for bone in sword.bones[:, 0]} == {"LeftHand"}
    assert len(by_name(made)["LeftHand"].body.shapes) == 2


def test_a_puppet_of_rigid_parts_is_jointed_where_they_hang(tmp_path):
    parts = {name: bone[1:] for name, bone in person().items() if bone[3]}
    bones = {name: (*bone[:3], bone[3] * ("Hand" in name)) for name, bone in person().items()}
    made = figure(write_skin(tmp_path / "a.glb", bones, props=parts))
    assert {bone.body.name for bone in hinges(made)} == {"LeftLeg", "RightLeg", "LeftForeArm", "RightForeArm"}


def test_a_skin_of_one_bone_is_one_body(tmp_path):
    made = figure(write_skin(tmp_path / "a.glb", {"a": dog()["Hips"], "b": ("a", (0, 0.5, 0), (0, 0.5, 0.01), 0.002)}))
    assert [(bone.joint, bone.body.mass) for bone in made.bones] == [(None, 70)]


def test_a_new_mass_keeps_the_skin_and_a_new_file_replaces_it(tmp_path):
    file = write_skin(tmp_path / "a.glb")
    before = figure(file)
    assert figure(file, mass=3).skin is before.skin
    write_skin(file, dog())
    assert "Tail" in by_name(figure(file))


def test_bad_files_are_refused_by_name(tmp_path):
    good = write_skin(tmp_path / "a.gltf", moves={"Walk": ("LINEAR", {})})
    tree = json.loads(good.read_text())
    (tmp_path / "in").mkdir()
    shutil.copy(good, tmp_path / "in/lost.gltf")
    outside = tree | {"buffers": [{"uri": "../skin data.bin", "byteLength": 1}]}
    (tmp_path / "in/outside.gltf").write_text(json.dumps(outside))
    (tmp_path / "bare.gltf").write_text(json.dumps(tree | {"nodes": [{"mesh": 0}], "scenes": [{"nodes": [0]}]}))
    (tmp_path / "short.gltf").write_text(json.dumps(tree | {"skins": [{"joints": [0, 1]}]}))
    (tmp_path / "odd.gltf").write_text(json.dumps(tree | {"accessors": []}))
    tree["nodes"][6]["children"] = [1]
    (tmp_path / "loop.gltf").write_text(json.dumps(tree))
    (tmp_path / "cut.glb").write_bytes(write_skin(tmp_path / "cut.glb").read_bytes()[:-99])
    write_obj(tmp_path / "cube.obj")
    messages = {
        "in/lost.gltf": "not in its folder",
        "in/outside.gltf": "not in its folder",
        "bare.gltf": "no skin",
        "cube.obj": "no skin",
        "short.gltf": "joint that its skin does not have",
        "odd.gltf": "damaged",
        "loop.gltf": "its own parent",
        "cut.glb": "cut off",
        "none.glb": "no such file",
    }
    for name, message in messages.items():
        with pytest.raises(SceneError, match=rf"a\.file: .*{name.rpartition('/')[2]}: .*{message}"):
            figure(tmp_path / name)
    assert has_skin(good) and not any(has_skin(tmp_path / name) for name in ("bare.gltf", "cube.obj", "none.glb"))
    with pytest.raises(SceneError, match=r'a\.animation: .*Did you mean "Walk"'):
        figure(good, animation="walk")
    with pytest.raises(SceneError, match="from 0 to 0, not 1"):
        figure(good, animation=1)


def test_bones_take_the_static_friction_unless_they_have_a_friction_of_their_own():
    overrides = {"head": {"friction": 0.2}, "chest": {"static_friction": 1.5}}
    figure = {"type": "ragdoll", "name": "a", "static_friction": 0.9, "bone_overrides": overrides}
    world = physics.World(scenes.from_dict({"bodies": [figure]}))
    assert [world[f"a/{bone}"].static_friction for bone in ("belly", "head", "chest")] == [0.9, None, 1.5]
    world["a"].static_friction, world["a/head"].static_friction = None, 0.4
    assert [world[f"a/{bone}"].static_friction for bone in ("belly", "head", "chest")] == [None, 0.4, 1.5]

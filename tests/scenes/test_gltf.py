"""Scenes out to glTF and back, files as other programs write them, and baked motion."""

import json
import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from command_calls import BALL, FLOOR, ballast, write_scene
from mesh_samples import write_obj
from pytest import approx
from skin_samples import person, write_skin

import physics
import scenes
from physics.geometry.gltf.document import Gltf
from physics.geometry.mesh_files import load_mesh
from physics.model.fracture import Fracture
from physics.rigid.readouts import shape_surface
from scenes.gltf.animation_export import BAKERS
from scenes.gltf.exporter import EXPORTERS

PHYSICS, SHAPES = "KHR_physics_rigid_bodies", "KHR_implicit_shapes"
ARM = {
    "type": "rigid",
    "name": "arm",
    "position": [1, 3, 0],
    "rotation": [10, 20, 30],
    "velocity": [0, 1, 2],
    "mass": 3,
}
HUB = {"type": "rigid", "name": "hub", "position": [-1, 3, 0], "rotation": [0, 70, 0], "gravity_scale": 0, "mass": 9}
DRIVE = {"start": 0.2, "limits": [-0.1, 0.4], "spring_stiffness": 30, "spring_damping": 2, "spring_target": 0.1}
JOINTS = [
    {"type": "fixed"},
    {"type": "hinge", "start": 20, "limits": [-10, 40], "spring_stiffness": 9, "spring_target": 5, "damping": 1},
    {"type": "hinge", "motor_speed": -2, "motor_force": 40},
    {"type": "prismatic", **DRIVE},
    {"type": "cylindrical", **DRIVE, "twist_start": 10, "twist_limits": [0, 30], "twist_speed": 1, "twist_force": 50},
    {"type": "ball", "swing_limit": 25, "twist_limits": [-5, 15], "damping": 2, "axis_b": [1, 0.2, 2]},
    {"type": "distance", "anchor_b": [-1, 4, 0]},
    {"type": "distance", "limits": [0.5, 1.2], "spring_stiffness": 20, "spring_damping": 1},
    {"type": "wheel", **DRIVE, "motor_speed": 3, "motor_force": 20},
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def without_extras(value):
    if isinstance(value, dict):
        return {key: without_extras(item) for key, item in value.items() if key != "extras"}
    return [without_extras(item) for item in value] if isinstance(value, list) else value


def through_gltf(*bodies, **keys):
    """Both worlds, with only what another program would read between them."""
    ballast("convert", write_scene("a.json", *bodies, world={}, **keys), "a.gltf")
    Path("a.gltf").write_text(json.dumps(without_extras(json.loads(Path("a.gltf").read_text()))))
    return physics.World(scenes.load("a.json")), physics.World(scenes.load("a.gltf"))


def assert_move_alike(first, second, names, steps=60):
    for world in (first, second):
        world.step(steps)
    for name in names:
        assert second[name].position == approx(first[name].position, abs=2e-3)
        assert abs(second[name].orientation @ first[name].orientation) == approx(1, abs=1e-5)


def write_gltf(nodes, shapes=({"type": "box"},), **lists):
    tree = {"asset": {"version": "2.0"}, "extensionsUsed": [PHYSICS, SHAPES], "nodes": nodes}
    Path("a.gltf").write_text(json.dumps(tree | {"extensions": {SHAPES: {"shapes": shapes}, PHYSICS: lists}}))
    return "a.gltf"


def node(name, motion=None, shape=None, joint=None, collider=(), **keys):
    solid = None if shape is None else {"geometry": {"shape": shape}, **dict(collider)}
    parts = {"motion": motion, "collider": solid, "joint": joint}
    return {"name": name, "extensions": {PHYSICS: {k: v for k, v in parts.items() if v is not None}}, **keys}


@pytest.mark.parametrize("joint", JOINTS, ids=lambda joint: joint["type"])
@pytest.mark.parametrize("other", ["hub", None])
def test_each_joint_moves_alike_after_the_trip(joint, other):
    keys = {"a": "arm", "b": other, "anchor": [0, 3, 0.2], "axis": [1, 0, 2], "name": "joint"}
    first, second = through_gltf(ARM, HUB, joints=[keys | joint])
    assert second["joint"].type == joint["type"]
    assert_move_alike(first, second, ["arm", "hub"])


def test_shapes_and_their_weights_make_the_trip():
    shapes = [
        {"type": "capsule", "position": [0, 2, 0], "rotation": [0, 0, 40], "mass": 3},
        {"type": "cylinder", "position": [2, 0, 0], "density": 20, "friction": 0.1},
        {"type": "hull", "points": [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], "position": [-2, 0, 0]},
        {"type": "mesh", "file": str(write_obj(Path("cube.obj"))), "scale": [1, 0.5, 2], "position": [0, 0, 2]},
    ]
    body = {"type": "rigid", "name": "a", "shapes": shapes, "rotation": [30, 0, 50], "angular_velocity": [1, 2, 3]}
    first, second = through_gltf(body)
    for key in ("mass", "volume", "center_of_mass", "inertia", "angular_velocity"):
        assert getattr(second["a"], key) == approx(getattr(first["a"], key), rel=1e-6, abs=1e-9)
    assert [shape.friction for shape in second["a"].shapes] == [0.6, 0.1, 0.6, 0.6]


@pytest.mark.parametrize(
    "own",
    [
        [{}],
        [{}, {"friction": 0.2}],
        [{}, {"static_friction": 0.9}],
        [{"friction": 0.1, "static_friction": 0.7}, {}],
        [{"static_friction": 0.1}, {}],
    ],
)
def test_each_shapes_two_frictions_make_the_trip(own):
    shapes = [{"type": "box", "position": [2 * index, 0, 0], **keys} for index, keys in enumerate(own)]
    through_gltf({"type": "rigid", "friction": 0.3, "static_friction": 0.7, "shapes": shapes})
    first, second = (scenes.load(file).bodies[0] for file in ("a.json", "a.gltf"))
    assert [shape_surface(second, shape) for shape in second.shapes] == [
        shape_surface(first, shape) for shape in first.shapes
    ]


@pytest.mark.parametrize(("static", "written"), [(None, 0.3), (0.7, 0.7), (0.3, 0.3), (0.1, 0.3)])
def test_a_bodys_static_friction_comes_back_as_it_was_set(static, written):
    scene = write_scene("a.json", BALL | {"friction": 0.3, "static_friction": static}, world={})
    assert "friction" not in ballast("convert", scene, "a.gltf")[1] + ballast("convert", "a.gltf", "b.json")[1]
    (material,) = json.loads(Path("a.gltf").read_text())["extensions"][PHYSICS]["physicsMaterials"]
    assert (material["dynamicFriction"], material["staticFriction"]) == (0.3, written)
    (ball,) = scenes.load("b.json").bodies
    assert (ball.friction, ball.static_friction) == (0.3, static)


@pytest.mark.parametrize(("dynamic", "static", "read"), [(0.3, 0.8, 0.8), (0.05, 0.05, None)])
def test_an_edited_material_wins_over_a_static_friction_that_did_nothing(dynamic, static, read):
    ballast("convert", write_scene("a.json", BALL | {"friction": 0.3, "static_friction": 0.1}), "a.gltf")
    tree = json.loads(Path("a.gltf").read_text())
    tree["extensions"][PHYSICS]["physicsMaterials"][0] |= {"dynamicFriction": dynamic, "staticFriction": static}
    Path("a.gltf").write_text(json.dumps(tree))
    assert scenes.load("a.gltf").bodies[0].static_friction == read


def test_layers_platforms_and_gates_make_the_trip():
    lift = {"type": "dummy", "name": "lift", "shapes": [{"type": "box"}], "position": [5, 1, 0], "velocity": [0, 1, 0]}
    ghost = BALL | {"name": "ghost", "position": [3, 1, 0], "collides_with": []}
    gate = {"type": "gate", "name": "gate", "position": [0, 3, 0], "size": [2, 0.2, 2]}
    first, second = through_gltf(FLOOR, BALL | {"restitution": 0.5}, ghost, lift, fields=[gate])
    assert_move_alike(first, second, ["ball", "ghost", "lift"], steps=90)
    assert second["ghost"].position[1] < -5 and second["gate"].entered == approx(first["gate"].entered)


def test_what_gltf_cannot_hold_is_named_and_comes_back_to_ballast():
    events = [{"time": 0.5, "set": "ball.drag", "to": 0}]
    write_scene("a.json", BALL | {"drag": 2}, {"type": "water", "name": "pond", "position": [0, 4, 0]}, events=events)
    report = ballast("convert", "a.json", "a.glb")[1]
    assert all(words in report for words in ('ball: glTF has no "drag"', "pond", "events", '"timestep"'))
    assert ballast("convert", "a.glb", "b.json")[1] == ""
    assert_move_alike(*(physics.World(scenes.load(name)) for name in ("a.json", "b.json")), ["ball"])


@pytest.mark.parametrize("name", ["ice", "ragdoll-stairs"])
def test_a_scene_comes_back_in_its_order_with_its_densities_and_ragdolls(name):
    ballast("convert", name, "a.glb")
    first, second = scenes.load(name), scenes.load("a.glb")
    assert [(type(node), node.name) for node in second.nodes] == [(type(node), node.name) for node in first.nodes]
    worlds = physics.World(first), physics.World(second)
    for world in worlds:
        world.step(90)
    assert np.array_equal(worlds[0].poses(), worlds[1].poses())


def test_a_ragdoll_keeps_its_joints_and_comes_back_as_bodies_if_a_bone_was_moved():
    hook = {"type": "ball", "name": "hook", "a": "sam/head"}
    ballast("convert", write_scene("a.json", {"type": "ragdoll", "name": "sam"}, joints=[hook]), "a.gltf")
    assert [node.name for node in scenes.load("a.gltf").nodes] == ["sam", "hook"]
    tree = json.loads(Path("a.gltf").read_text())
    next(node for node in tree["nodes"] if node.get("name") == "sam/head")["translation"][1] += 0.01
    Path("a.gltf").write_text(json.dumps(tree))
    names = {node.name for node in scenes.load("a.gltf").nodes}
    assert {"sam/head", "hook"} <= names and "sam" not in names


def test_the_meshes_in_a_gltf_are_saved_beside_the_scene(tmp_path):
    ballast("convert", write_scene("a.json", FLOOR), "a.glb", "--drop", write_obj(Path("cube.obj")))
    Path("here").mkdir()
    ballast("convert", "a.glb", "here/b.json")
    shutil.move("here", "there")
    (shape,) = scenes.load("there/b.json").bodies[1].shapes
    assert Path(shape.file).parent == tmp_path / "there" / "b.assets" and len(load_mesh(shape.file).triangles) == 12


def test_transforms_nest_and_velocities_are_in_the_node_s_frame():
    quarter = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]
    nodes = [
        {"children": [1], "translation": [0, 10, 0], "rotation": quarter, "scale": [2, 2, 2]},
        node("a", {"mass": 5, "linearVelocity": [1, 0, 0], "gravityFactor": 0}, children=[2], translation=[1, 0, 0]),
        node("part", shape=0, translation=[0, 1, 0], scale=[1, -2, 3]),
    ]
    body = physics.World(scenes.load(write_gltf(nodes)))["a"]
    assert body.position == approx([0, 12, 0]) and body.velocity == approx([0, 1, 0])
    assert (body.mass, body.volume) == approx((5, 48)) and body.center_of_mass == approx([0, 2, 0])


def test_a_drive_in_acceleration_mode_is_scaled_by_the_mass():
    locks = [{"linearAxes": [0, 2], "min": 0, "max": 0}, {"angularAxes": [0, 1, 2], "min": 0, "max": 0}]
    spring = {"type": "linear", "mode": "acceleration", "axis": 1, "positionTarget": 2, "stiffness": 100, "damping": 20}
    nodes = [node("frame", joint={"connectedNode": 1, "joint": 0}), node("a", {"mass": 7}, 0, translation=[0, 1, 0])]
    world = physics.World(scenes.load(write_gltf(nodes, physicsJoints=[{"limits": locks, "drives": [spring]}])))
    world.step(120)
    assert world["a"].position == approx([0, 2 - 9.81 / 100, 0], abs=2e-3)


def test_a_joint_may_hang_from_a_bare_node():
    pivot = {"limits": [{"linearAxes": [0, 1, 2], "min": 0, "max": 0}]}
    end = node("end", joint={"connectedNode": 2, "joint": 0}, translation=[-2, 0, 0])
    nodes = [node("a", {}, 0, children=[1], translation=[2, 0, 0]), end, {}]
    world = physics.World(scenes.load(write_gltf(nodes, physicsJoints=[pivot])))
    world.step(40)
    assert np.linalg.norm(world["a"].position) == approx(2, abs=1e-3) and world["a"].position[1] < -1


def test_a_joint_that_cannot_be_carried_still_keeps_its_bodies_from_colliding():
    weightless, no_turn = {"gravityFactor": 0}, {"limits": [{"angularAxes": [0, 1, 2], "min": 0, "max": 0}]}
    nodes = [
        node("a", weightless, 0, {"connectedNode": 1, "joint": 0}),
        node("b", weightless, 0, translation=[0.3, 0, 0]),
    ]
    assert "holds nothing" in ballast("convert", write_gltf(nodes, physicsJoints=[no_turn]), "b.json")[1]
    world = physics.World(scenes.load("b.json"))
    world.step(30)
    assert world["b"].position == approx([0.3, 0, 0])


def test_a_guess_is_reported():
    cone = {"type": "cylinder", "cylinder": {"height": 3, "radiusBottom": 1, "radiusTop": 0}}
    nodes = [node("cone", {"inertiaDiagonal": [0, 0, 0]}, 0, collider={"physicsMaterial": 0})]
    report = ballast("convert", write_gltf(nodes, [cone], physicsMaterials=[{"staticFriction": 0.2}]), "b.json")[1]
    body = physics.World(scenes.load("b.json"))["cone"]
    assert "convex hull" in report and "below its dynamic" in report
    assert (body.friction, body.static_friction) == (0.6, None)
    assert body.volume == approx(math.pi, rel=0.01) and body.locked == ["rx", "ry", "rz"]


@pytest.mark.parametrize(
    "nodes",
    [
        [node("a", {}, 7)],
        [node("a", {"mass": -1}, 0)],
        [node("a", {}, 0, scale="big")],
        [{"children": [1]}, {"children": [2]}, {"children": [1]}],
        [node("a", {}, 0, extras={"ballast": {"type": "rigid", "drag": "much"}})],
        [3],
    ],
)
def test_a_damaged_file_is_refused_by_name(nodes):
    with pytest.raises(physics.SceneError, match=r"^a\.gltf: "):
        scenes.load(write_gltf(nodes))


def baked(seconds, *bodies, **keys):
    """The file, and each channel's times and values by its node's name and its path."""
    ballast("convert", write_scene("a.json", *bodies, **keys), "a.glb", "--seconds", seconds)
    gltf = Gltf(Path("a.glb").absolute(), Path("a.glb").read_bytes())
    (animation,) = gltf.tree["animations"]
    return gltf, {
        (gltf.tree["nodes"][channel["target"]["node"]]["name"], channel["target"]["path"]): [
            gltf.array(animation["samplers"][channel["sampler"]][end]) for end in ("input", "output")
        ]
        for channel in animation["channels"]
    }


def test_baking_writes_the_motion_of_what_moves():
    _, channels = baked(0.9, FLOOR, BALL | {"angular_velocity": [0, 10, 0]})
    (times, places), (_, turns) = channels["ball", "translation"], channels["ball", "rotation"]
    assert len(channels) == 2 and times[[0, -1], 0] == approx([0, 0.9])
    assert places[:, 1] == approx(5.5 - 9.81 * times[:, 0] ** 2 / 2, abs=1e-5)
    assert turns[:, 1] == approx(np.sin(5 * times[:, 0]), abs=1e-4)


def test_what_comes_and_goes_has_no_size_while_it_is_away():
    events = [{"time": 0.2, "add": BALL | {"name": "late", "position": [3, 0, 0]}}, {"time": 0.4, "remove": "ball"}]
    _, channels = baked(0.6, BALL, events=events)
    for name, moment, sizes in (("late", 0.22, [0, 1]), ("ball", 0.42, [1, 0])):
        times, scales = channels[name, "scale"]
        assert times[:, 0] == approx([0, moment]) and scales[:, 0].tolist() == sizes


def test_a_type_with_no_exporter_is_left_out_with_a_notice_and_read_back_by_ballast(monkeypatch):
    for table in (EXPORTERS, BAKERS):
        monkeypatch.delitem(table, Fracture)
    vase = {"type": "fracture", "name": "vase", "position": [3, 4, 0], "piece_count": 5}
    write_scene("a.json", BALL, vase, joints=[{"type": "ball", "name": "tie", "a": "vase", "b": "ball"}])
    report = ballast("convert", "a.json", "a.gltf", "--seconds", 0.1)[1]
    assert "vase: glTF has no fracture body" in report and "tie: glTF has no ball joint" in report
    assert [item["name"] for item in json.loads(Path("a.gltf").read_text())["nodes"] if "name" in item] == ["ball"]
    before, after = scenes.load("a.json"), scenes.load("a.gltf")
    assert after.bodies[1] == before.bodies[1] and after.joints == before.joints


def test_pieces_fill_the_body_that_broke():
    gltf, channels = baked(1.2, FLOOR, {"type": "fracture", "name": "a", "position": [0, 4, 0], "piece_count": 5})
    volume = 0
    for item in (item for item in gltf.tree["nodes"] if item.get("name", "").startswith("a/")):
        assert channels[item["name"], "scale"][1][:, 0].tolist() == [0, 1]
        for primitive in gltf.tree["meshes"][item["mesh"]]["primitives"]:
            attributes, triangles = gltf.geometry(primitive)
            volume += np.linalg.det(attributes["POSITION"][triangles]).sum() / 6
    assert volume == approx(1, rel=1e-4)


@pytest.mark.parametrize("visible", [True, False])
def test_a_saved_piece_is_drawn_only_if_it_is_visible(visible):
    world = physics.World()
    world.add(physics.Fracture(name="a", piece_count=3, visible=visible)).break_at((0, 0, 0.5), (0, 0, -1))
    scenes.save(world.to_scene(), "a.json")
    ballast("convert", "a.json", "a.gltf")
    nodes = json.loads(Path("a.gltf").read_text())["nodes"]
    colliders = [item for item in nodes if "collider" in item.get("extensions", {}).get(PHYSICS, {})]
    assert ["mesh" in item for item in colliders] == [visible] * 3


def test_a_cloth_is_baked_as_morph_targets():
    gltf, channels = baked(0.4, {"type": "cloth", "name": "sheet", "resolution": [3, 3]})
    times, weights = channels["sheet", "weights"]
    (primitive,) = gltf.tree["meshes"][0]["primitives"]
    offsets = np.array([gltf.array(target["POSITION"])[0, 1] for target in primitive["targets"]])
    assert weights.reshape(len(times), -1) @ offsets == approx(-9.81 * times[:, 0] ** 2 / 2, abs=0.02)


def test_a_skin_is_bound_to_its_bones_as_they_stand():
    write_skin(Path("figure.glb"), person())
    gltf, _ = baked(0.1, {"type": "ragdoll", "name": "a", "file": "figure.glb", "position": [1, 2, 3]})
    (skin,) = gltf.tree["skins"]
    binds = gltf.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
    places = np.array([gltf.tree["nodes"][bone]["translation"] for bone in skin["joints"]])
    assert places - np.linalg.inv(binds)[:, :3, 3] == approx(np.tile([1, 2, 3], (len(binds), 1)), abs=1e-5)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["b.obj"], ".glb"), (["b.json", "--seconds", 1], "b.glb"), (["b.glb", "--seconds", 1e9], "limit")],
)
def test_a_conversion_that_cannot_be_made_writes_nothing(tmp_path, arguments, words):
    assert words in ballast("convert", write_scene("a.json", BALL), *arguments, status=2)[1]
    assert len(list(tmp_path.iterdir())) == 1

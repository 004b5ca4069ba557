"""Files that people bring: meshes to mirror and to stand upright, and kinds that Ballast does not read."""

import json

import numpy as np
import pytest
import trimesh
from command_calls import BALL, FLOOR, ballast, write_scene
from mesh_samples import BOWL, CUBE_FACES, CUBE_POINTS, revolved, write_obj
from pytest import approx

import physics
import scenes
from app.dropping import body_for_mesh
from app.mesh_guesses import reread, up_axis_of
from physics.geometry.moments import moments_of
from render.geometry.shapes import MeshFiles

CORNER = np.array([(0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 3)]), np.array([(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)])
SCALES = [(-1, 1, 1), (-2, -1, 1), -1]


def shape_of(tmp_path, scale):
    return physics.Mesh(file=str(write_obj(tmp_path / "corner.obj", *CORNER)), scale=scale)


@pytest.mark.parametrize("scale", SCALES)
def test_a_negative_scale_mirrors_mass_collision_and_drawing(tmp_path, scale):
    world, corners = physics.World(), CORNER[0] * scale
    body = world.add(physics.Rigid(shapes=[shape_of(tmp_path, 1)]))
    world[body.name].shapes = [shape := shape_of(tmp_path, scale)]
    twin = world.add(physics.Rigid(shapes=[physics.Hull(points=corners.tolist())], position=(20, 0, 0)))
    assert body.mass == approx(twin.mass) and body.inertia == approx(twin.inertia)
    assert body.center_of_mass == approx(corners.mean(axis=0))
    x, y, z = corners.mean(axis=0)
    assert world.raycast((x, 9 * y, z), (0, -y, 0)).point[1] == approx(2 * y, abs=1e-4)
    (piece,) = MeshFiles().load(shape).pieces
    drawn = moments_of(piece.vertices * shape.scales, piece.triangles)
    assert drawn.volume == approx(twin.volume) and (piece.vertices * np.sign(scale) >= 0).all()
    assert np.sign(reread(shape, 0.01).factors) == approx(np.sign(shape.factors))


def test_a_mirrored_mesh_breaks_and_is_exported_as_its_image(tmp_path):
    shape, world = shape_of(tmp_path, (-1, 1, 1)), physics.World()
    body = world.add(physics.Fracture(name="a", shapes=[shape], piece_count=5, min_piece_volume=1e-6))
    scenes.save(world.to_scene(), tmp_path / "a.json")
    body.break_at((-0.2, 0.5, 0.5), (0, 1, 0))
    moment = sum(piece.volume * (piece.position + piece.center_of_mass) for piece in body.pieces)
    assert len(body.pieces) > 1 and moment == approx([-0.25, 0.5, 0.75], abs=1e-3)
    ballast("convert", tmp_path / "a.json", tmp_path / "a.glb")
    exported = trimesh.load_scene(tmp_path / "a.glb").to_mesh()
    assert exported.volume == approx(1) and exported.center_mass == approx([-0.25, 0.5, 0.75])
    assert physics.World(scenes.load(tmp_path / "a.glb"))["a"].center_of_mass == approx([-0.25, 0.5, 0.75])


def test_a_scale_of_zero_is_refused(tmp_path):
    with pytest.raises(physics.SceneError, match="scale"):
        physics.World().add(physics.Rigid(shapes=[shape_of(tmp_path, (-1, 0, 1))]))


BOTTLE = [(0, 0), (0.3, 0), (0.3, 1.5), (0.1, 1.8), (0.1, 2), (0, 2)]


@pytest.mark.parametrize("suffix", ["obj", "stl", "ply"])
@pytest.mark.parametrize("up", "YZ")
@pytest.mark.parametrize(("profile", "sides", "offset"), [(BOWL, 32, 0), (BOTTLE, 32, 7), (BOTTLE, 6, 0)])
def test_a_flat_bottomed_mesh_lands_upright(tmp_path, suffix, up, profile, sides, offset):
    points, faces = revolved(profile, sides)
    points = points[:, [2, 0, 1]] if up == "Z" else points
    trimesh.Trimesh(points + offset, faces).export(path := tmp_path / f"a.{suffix}")
    assert up_axis_of(body_for_mesh(path, ()).shapes[0]) == up


def test_a_plate_lies_on_its_face(tmp_path):
    path = write_obj(tmp_path / "a.obj", CUBE_POINTS * (3, 2, 0.2))
    assert up_axis_of(body_for_mesh(path, ()).shapes[0]) == "Z"


def test_a_boat_is_not_stood_on_its_transom_and_a_box_keeps_the_usual_axis(tmp_path):
    hull = trimesh.convex.convex_hull([(0, 0, 0), (-1, 1, 0), (1, 1, 0), (-1, 1, 3), (1, 1, 3), (0, 0, 4), (0, 1, 5)])
    for name, mesh in (("boat", (hull.vertices, hull.faces)), ("box", (CUBE_POINTS * (3, 2, 1), CUBE_FACES))):
        assert up_axis_of(body_for_mesh(write_obj(tmp_path / f"{name}.obj", *mesh), ()).shapes[0]) == "Y"


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.urdf", "<robot/>", ("URDF", "glTF")),
        ("a.xml", '<?xml version="1.0"?>\n<mujoco/>', ("MJCF", "glTF")),
        ("a.STP", "ISO-10303-21;", ("STEP", "STL")),
        ("a.usdz", "PK", ("USD", "glTF")),
        ("a.py", "import ballast", ("Python", "JSON")),
        ("a.mp4", "\0\0\0 ftypisom", ("video", "CSV")),
    ],
)
def test_another_kind_of_file_is_named_by_every_command(tmp_path, name, text, words):
    (path := tmp_path / name).write_text(text)
    scene, out = write_scene(tmp_path / "s.json", BALL), tmp_path / "out"
    named = [{"type": "ragdoll", "file": name}, {"type": "rigid", "shapes": [{"type": "mesh", "file": name}]}]
    for arguments in (
        [path],
        ["pool", path],
        ["--drop", path],
        ["run", path],
        ["run", scene, "--drop", path],
        ["record", path, "-o", out.with_suffix(".png")],
        ["sweep", path, "--vary", "ball.drag=1,2"],
        ["fit", scene, "--vary", "ball.drag", "--to", path],
        ["convert", path, out.with_suffix(".json")],
        *(["run", write_scene(tmp_path / f"{body['type']}.json", body)] for body in named),
    ):
        message = ballast(*arguments, status=2)[1]
        assert all(word in message for word in (name, *words)), arguments


def test_gltf_colliders_name_a_mesh_and_frictions_with_no_rule_are_averaged(tmp_path):
    scene = write_scene(tmp_path / "a.json", FLOOR, BALL | {"shapes": [{"type": "wedge"}]})
    ballast("convert", scene, path := tmp_path / "a.gltf")
    assert scenes.load(path).world.friction_combine == "geometric"  # Ballast's own file keeps its rule.
    tree = json.loads(path.read_text())
    physics_of = (node.get("extensions", {}).get("KHR_physics_rigid_bodies", {}) for node in tree["nodes"])
    geometry = [each["collider"]["geometry"] for each in physics_of if "collider" in each][1]
    assert geometry.keys() == {"mesh", "convexHull"}
    # As another program wrote it, to the earlier draft.
    del tree["scenes"][0]["extras"]
    tree["nodes"].append({"mesh": geometry.pop("mesh")})
    geometry["node"] = len(tree["nodes"]) - 1
    path.write_text(json.dumps(tree))
    world = physics.World(scenes.load(path))
    assert world.settings.friction_combine == "average" and world["ball"].volume == approx(0.5)

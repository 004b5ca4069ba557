"""Fitted figures in the engine."""

import numpy as np
import pytest
from skin_samples import dog, person, write_skin

import scenes
from physics.geometry.rotations import rotate
from physics.model.joints import HingeJoint
from physics.ragdoll.view import RagdollView
from physics.simulation import Simulation


def skin_now(frame):
    [(figure, slots)] = frame.view(RagdollView).figures.values()
    turns = frame.orientations[list(slots)]
    origins = frame.centers[list(slots)] - rotate(turns, frame.offsets[list(slots)])
    rest = np.array([bone.body.position for bone in figure.bones])
    for piece in figure.skin:
        moved = origins[piece.bones] + rotate(turns[piece.bones], piece.mesh.vertices[:, None] - rest[piece.bones])
        yield piece.mesh, (moved * piece.weights[..., None]).sum(axis=1)


def sides_of(points, triangles):
    return np.linalg.norm(points[triangles] - points[triangles[:, [1, 2, 0]]], axis=2)


@pytest.mark.parametrize(("bones", "height", "mass"), [(person, 1.8, 70), (dog, 0.6, 15)])
def test_a_skin_comes_to_rest_on_the_floor_whole_and_with_no_hinge_bent_back(tmp_path, bones, height, mass):
    file = str(write_skin(tmp_path / "a.glb", bones()))
    ragdoll = {"type": "ragdoll", "name": "a", "file": file, "height": height, "mass": mass}
    floor = {"type": "dummy", "shapes": [{"type": "plane"}]}
    world = Simulation(
        scenes.from_dict({"bodies": [floor, ragdoll | {"position": [0, 1, 0], "rotation": [20, 0, 30]}]})
    )
    hinges = {name: part for name, part in world.parts.items() if isinstance(part, HingeJoint)}
    assert len(hinges) >= 4
    while not world.get("a", "frozen"):
        world.step(3)
        assert world.time < 12 and all(world.get(name, "angle") > hinge.limits[0] - 5 for name, hinge in hinges.items())
    pieces = list(skin_now(world.frame()))
    assert abs(min(points[:, 1].min() for _, points in pieces)) < 0.01
    for mesh, points in pieces:
        assert (sides_of(points, mesh.triangles) - sides_of(mesh.vertices, mesh.triangles)).max() < 0.06 * height

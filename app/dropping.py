"""Makes a body of a mesh file, and finds it a place in a scene."""

import itertools
import math
from collections.abc import Container, Sequence
from pathlib import Path
from typing import Final

import numpy as np
from msgspec.structs import replace

from app.mesh_guesses import up_axis_for, upright_shape
from physics.geometry.arrays import Flags, Floats
from physics.geometry.mesh_files import MESH_SUFFIXES, MeshFile, load_mesh
from physics.geometry.rotations import quaternion_of, rotate
from physics.geometry.solids import geometry_of
from physics.model.bodies import Rigid, Solid
from physics.model.checking import checked
from physics.model.ragdolls import Ragdoll
from physics.model.scene import Scene, free_name
from physics.model.shapes import Box, Capsule, Cylinder, Hull, Mesh, Plane, Polyhedron, Sphere, Wedge
from physics.model.water import Water
from physics.ragdoll.figure_builder import figure_of, volume_of
from physics.ragdoll.skin_files import SkinFile, has_skin, load_skin

__all__ = ["MESH_SUFFIXES", "body_for_mesh", "half_extents", "read_dropped", "with_dropped"]

# A mesh whose longest side is within these (m) keeps its size. Any other is made about a metre long.
USABLE_LENGTHS: Final = (0.25, 4.0)
# The longest side (m) that such a skinned figure gets: as a dog's if it is long, and as a person's if it is tall.
_FIGURE_LENGTHS: Final = (1.2, 1.75)
_LEAST_HEIGHT, _LEAST_MASS = 0.02, 1e-3
# In kg per m³ of fitted shapes, which overlap and bridge hollows.
_FLESH_DENSITY: Final = 750.0
_CORNERS: Final = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
# The room kept around and under a dropped body, as a share of its length.
_CLEARANCE: Final = 0.15
# Places that are tried, from -1 to 1 along X and Z, the nearest to the middle first.
_SPOTS: Final = np.array(
    sorted(((x / 12, 0, z / 12) for x in range(-12, 13) for z in range(-12, 13)), key=lambda spot: math.hypot(*spot))
)

_Obstacle = Solid | Ragdoll


def body_for_mesh(path: Path, taken_names: Container[str], longest: float = math.inf) -> Rigid | Ragdoll:
    """Return a body for a mesh file: named after it, upright, and of a usable size up to `longest`.

    This may take seconds. A rigid body is centred on its origin. A skinned file makes a ragdoll, whose origin is
    between its feet.
    """
    name = free_name(path.stem.encode(errors="replace").decode(), taken_names)
    return _ragdoll(path, name, longest) if has_skin(path) else _rigid(path, name, longest)


def read_dropped(path: Path) -> MeshFile | SkinFile:
    """Read a mesh file, with its skin if it has one. Raise SceneError, naming the file, if it is bad."""
    return load_skin(path) if has_skin(path) else load_mesh(path)


def _ragdoll(path: Path, name: str, longest: float) -> Ragdoll:
    file = load_skin(path)
    sides = np.ptp(file.bounds, axis=0)
    scale = 1.0
    if not USABLE_LENGTHS[0] <= sides.max() <= min(USABLE_LENGTHS[1], longest):
        scale = min(_FIGURE_LENGTHS[bool(sides[1] > 0.8 * sides.max())], longest) / sides.max()
    height = max(float(f"{scale * sides[1]:.3g}"), _LEAST_HEIGHT)
    mass = max(float(f"{_FLESH_DENSITY * volume_of(file, height):.2g}"), _LEAST_MASS)
    body = checked(Ragdoll(name=name, file=str(file.path), height=height, mass=mass), Ragdoll)
    figure_of(body)
    return body


def _rigid(path: Path, name: str, longest: float) -> Rigid:
    mesh = load_mesh(path)
    length, scale = float(np.ptp(mesh.bounds, axis=0).max()), mesh.metres_per_unit or 1.0
    if not USABLE_LENGTHS[0] <= length * scale <= min(USABLE_LENGTHS[1], longest):
        scale = float(f"{min(1, longest) / length:.2g}")
    shape = upright_shape(mesh, scale, up_axis_for(mesh) == "Z")
    body = checked(Rigid(name=name, shapes=(shape,)), Rigid)
    geometry_of(shape, dummy=False)
    return body


def half_extents(body: _Obstacle) -> Floats:
    """Return how far a body's shapes reach from its origin, along each of its own axes."""
    return np.asarray(abs(_corners_of(body)).max(axis=(0, 1), initial=0))


def with_dropped(scene: Scene, path: Path) -> Scene:
    """Return the scene with a mesh just above open water or, if there is no water, above free ground."""
    taken = {node.name for node in (*scene.nodes, *(event.add for event in scene.events if event.add))}
    waters = [body for body in scene.bodies if isinstance(body, Water) and body.enabled]
    water = max(waters, key=lambda water: water.size[0] * water.size[2], default=None)
    body = body_for_mesh(path, taken, 0.6 * min(water.size[0], water.size[2]) if water else math.inf)
    halves = half_extents(body)
    reach = halves + 2 * _CLEARANCE * halves.max()
    solids = [solid for solid in scene.bodies if isinstance(solid, _Obstacle) and solid.enabled]
    spot = _over_water(water, solids, reach) if water else _over_ground(scene, solids, reach)
    x, y, z = (spot + np.array([0, reach[1] - halves[1] - _corners_of(body)[..., 1].min(), 0])).round(6).tolist()
    return replace(scene, bodies=(*scene.bodies, replace(body, position=(x, y, z))))


def _over_water(water: Water, solids: Sequence[_Obstacle], reach: Floats) -> Floats:
    turn = quaternion_of(water.rotation)
    own_reach = abs(rotate(np.multiply(turn, (-1, -1, -1, 1)), _CORNERS * reach)).max(axis=0)
    spots = water.position + rotate(turn, _SPOTS * np.maximum(np.divide(water.size, 2) - own_reach, 0))
    level = water.position[1]
    bodies, scenery = _tops(spots, solids, reach)
    # The lowest landing wins, and all that are well under the surface tie. Then, one with no sunken body.
    best = np.lexsort((np.isfinite(bodies), np.maximum(np.maximum(bodies, scenery), level - reach[1])))[0]
    return np.array([spots[best, 0], max(level, bodies[best], scenery[best]), spots[best, 2]])


def _over_ground(scene: Scene, solids: Sequence[_Obstacle], reach: Floats) -> Floats:
    middle = scene.camera.target if scene.camera else _middle_of(solids)
    spots = middle + _SPOTS * 12 * reach.max()
    bodies, scenery = _tops(spots, solids, reach)
    planes, behind_wall = _planes_at(spots, solids, reach)
    # Beside a plane, other dummies are obstacles. Without one, they are the only ground.
    unsuited = np.where(np.isfinite(planes), scenery > planes + reach[1], ~np.isfinite(scenery))
    best = np.lexsort((np.isfinite(bodies), unsuited, behind_wall))[0]
    height = max(planes[best], scenery[best], bodies[best])
    return np.array([spots[best, 0], height if np.isfinite(height) else middle[1], spots[best, 2]])


def _middle_of(solids: Sequence[_Obstacle]) -> Floats:
    """Return the origin of the body that is nearest to the middle of them all, so that it lies in the scene."""
    origins = np.array([solid.position for solid in solids] or [(0.0, 0.0, 0.0)])
    return np.asarray(origins[np.linalg.norm(origins - np.median(origins, axis=0), axis=1).argmin()])


def _tops(spots: Floats, solids: Sequence[_Obstacle], reach: Floats) -> tuple[Floats, Floats]:
    """Return for each spot the top of the rigid bodies and the top of the dummies that are within reach, or -inf."""
    bodies, scenery = np.full((2, len(spots)), -np.inf)
    for solid in solids:
        corners = solid.position + rotate(quaternion_of(solid.rotation), _corners_of(solid))
        tops = bodies if isinstance(solid, Rigid | Ragdoll) else scenery
        for low, high in zip(corners.min(axis=1) - reach, corners.max(axis=1) + reach, strict=True):
            under = ((spots > low) & (spots < high))[:, ::2].all(axis=1)
            tops[under] = np.maximum(tops[under], high[1] - reach[1])
    return bodies, scenery


def _planes_at(spots: Floats, solids: Sequence[_Obstacle], reach: Floats) -> tuple[Floats, Flags]:
    """Return for each spot the top of the planes that face up, or -inf, and whether an upright one is in the way."""
    heights, behind_wall = np.full(len(spots), -np.inf), np.zeros(len(spots), bool)
    planes = [
        (solid, shape)
        for solid in solids
        if isinstance(solid, Solid)
        for shape in solid.shapes
        if isinstance(shape, Plane)
    ]
    for solid, plane in planes:
        turn = quaternion_of(solid.rotation)
        normal = rotate(turn, rotate(quaternion_of(plane.rotation), (0, 1, 0)))
        depths = (solid.position + rotate(turn, plane.position) - spots) @ normal + abs(normal[::2]) @ reach[::2]
        if normal[1] > 0.1:
            heights = np.maximum(heights, spots[:, 1] + depths / normal[1])
        elif normal[1] > -0.1:
            behind_wall |= depths > 0
    return heights, behind_wall


def _corners_of(solid: _Obstacle) -> Floats:
    """Return the eight corners of a box around each of a body's shapes, planes aside, in its own frame."""
    if isinstance(solid, Ragdoll):
        bodies = [bone.body for bone in figure_of(solid).bones]
        return np.concatenate(
            [body.position + rotate(quaternion_of(body.rotation), _corners_of(body)) for body in bodies]
        )
    return np.array(
        [
            shape.position + rotate(quaternion_of(shape.rotation), _own_corners(shape))
            for shape in solid.shapes
            if not isinstance(shape, Plane)
        ]
    ).reshape(-1, 8, 3)


def _own_corners(shape: Sphere | Box | Capsule | Cylinder | Polyhedron | Mesh) -> Floats:
    match shape:
        case Sphere():
            points = _CORNERS * shape.radius
        case Box():
            points = _CORNERS * shape.size / 2
        case Capsule():
            points = _CORNERS * (shape.radius, shape.height / 2 + shape.radius, shape.radius)
        case Cylinder():
            points = _CORNERS * (shape.radius, shape.height / 2, shape.radius)
        case Hull() | Wedge():
            points = np.array(shape.points)
        case Mesh():
            points = load_mesh(shape.file).bounds * shape.factors
    return np.asarray(np.where(_CORNERS > 0, points.max(axis=0), points.min(axis=0)))

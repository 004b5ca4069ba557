"""The solids as triangles, which keep a liquid's surface within its vessel. No OpenGL."""

import functools
from collections.abc import Mapping
from typing import Final

import numpy as np

from physics.errors import SceneError
from physics.geometry.arrays import Floats, Integers, lengths, sums_by
from physics.geometry.mesh_files import MeshFile, mesh_of
from physics.geometry.rotations import quaternion_of, rotate
from physics.geometry.solids import geometry_of
from physics.model.bodies import BaseBody, Solid
from physics.model.nodes import Node
from physics.model.shapes import Box, Capsule, Cylinder, Mesh, Plane, Shape, Sphere
from render.geometry import primitives
from render.geometry.layout import SpecCache
from render.poses import Poses

NO_FACETS: Final = np.empty((0, 3, 3))
PLANE: Final[Floats] = 1e4 * np.array([[(-1.0, 0, -1), (0, 0, 2), (1, 0, -1)]])
FEW_FACETS: Final = 1000  # A mesh with no more is used as it is.
SMALLEST: Final = 1.5  # The radius in spacings of the least body that counts. A smaller one only lies in the liquid.
REACH: Final = 5.0  # In spacings, how near a wall must be to matter.


class Walls:
    """The triangles of a scene's solids, as fine as particles of some spacing need."""

    def __init__(self, spacing: float) -> None:
        self.spacing = spacing
        self._cache = SpecCache(lambda bodies: [_body_facets(body, spacing) for body in bodies])

    def set_nodes(self, nodes: Mapping[int, Node]) -> Floats:
        """Take a frame's nodes, and return all of their triangles, each in its own body's frame."""
        # A piece has the shapes of the body that it broke from.
        solids = {
            slot: own for slot, own in nodes.items() if isinstance(own, Solid) and not getattr(own, "piece", None)
        }
        by_slot = self._cache.by_slot(solids)
        self._solids, self._slots = list(solids.values()), np.array(list(solids), int)
        self._radii = np.array([radius for _, radius in by_slot.values()])
        ends = np.cumsum([0, *(len(facets) for facets, _ in by_slot.values())])
        self._spans = np.column_stack([ends[:-1], ends[1:]])
        self._meetings: dict[object, np.ndarray] = {}
        return np.concatenate([NO_FACETS, *(facets for facets, _ in by_slot.values())])

    def near(self, liquid: BaseBody, low: Floats, high: Floats, poses: Poses) -> tuple[Floats, Integers]:
        """Return the poses and the runs of triangles of the solids that may touch a liquid within a box."""
        if (layers := (liquid.layers, liquid.collides_with)) not in self._meetings:
            meets = [_allows(liquid, solid) and _allows(solid, liquid) for solid in self._solids]
            self._meetings[layers] = np.array(meets, bool) & (self._radii > SMALLEST * self.spacing)
        origins = poses.origins[self._slots]
        chosen = self._meetings[layers] & (
            lengths(origins - origins.clip(low, high)) < self._radii + REACH * self.spacing
        )
        return np.hstack([origins[chosen], poses.orientations[self._slots[chosen]]]), self._spans[chosen]


def _allows(body: BaseBody, other: BaseBody) -> bool:
    return body.collides_with is None or not set(body.collides_with).isdisjoint(other.layers)


def _body_facets(body: Node, spacing: float) -> tuple[Floats, float]:
    """Return a solid's triangles, and how far they reach from its origin."""
    assert isinstance(body, Solid)
    placed = (rotate(quaternion_of(own.rotation), _shape_facets(own, spacing)) + own.position for own in body.shapes)
    facets = np.concatenate([NO_FACETS, *placed])
    return facets, float(lengths(facets.reshape(-1, 3)).max(initial=0))


def _shape_facets(shape: Shape, spacing: float) -> Floats:
    match shape:
        case Plane():
            return PLANE
        case Box():
            return np.asarray(_unit_facets("box", 0) * shape.size / 2)
        case Cylinder(radius=radius):
            return np.asarray(_unit_facets("cylinder", _sides(radius, spacing)) * (radius, shape.height / 2, radius))
        case Sphere() | Capsule():
            ball = _unit_facets("ball", _sides(shape.radius, spacing))
            return np.asarray(ball * shape.radius + np.sign(ball) * (0, getattr(shape, "height", 0) / 2, 0))
        case Mesh():
            try:
                mesh = mesh_of(shape)
            except SceneError:  # The file has gone since the world read it.
                return NO_FACETS
            return np.asarray(_coarse_facets(mesh, 2 * spacing / max(shape.scales)) * shape.scales)
    surface = geometry_of(shape, False).surface
    return np.asarray(surface.vertices[surface.triangles])


def _sides(radius: float, spacing: float) -> int:
    return 8 if radius < 4 * spacing else 16 if radius < 16 * spacing else 32


@functools.cache
def _unit_facets(kind: str, sides: int) -> Floats:
    model = primitives.box() if kind == "box" else (primitives.ball if kind == "ball" else primitives.cylinder)(sides)
    return model.vertices[model.triangles, :3].astype(float)


@functools.lru_cache(16)
def _coarse_facets(mesh: MeshFile, cell: float) -> Floats:
    """Return a mesh's triangles, with the vertices in each cell merged. Not those of two sides of a wall."""
    vertices, triangles = mesh.vertices, mesh.triangles
    if len(triangles) > FEW_FACETS:
        a, b, c = vertices[triangles.T]
        normals = sums_by(triangles.ravel(), np.cross(b - a, c - a).repeat(3, axis=0), len(vertices))
        ways = 2 * abs(normals).argmax(axis=1) + (normals.max(axis=1) < -normals.min(axis=1))
        _, groups = np.unique(np.column_stack([np.floor(vertices / cell), ways]), axis=0, return_inverse=True)
        counts = np.bincount(groups := groups.ravel())
        vertices, triangles = sums_by(groups, vertices, len(counts)) / counts[:, None], groups[triangles]
        triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
    return np.asarray(vertices[triangles])

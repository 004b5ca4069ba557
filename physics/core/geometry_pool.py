"""The vertices, faces and triangles of a world. The pool only grows, so that snapshots can share it."""

import functools
import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import NDArray

from physics.collision.aabb_tree import build_mesh_tree
from physics.geometry.arrays import Floats, Integers
from physics.geometry.moments import moments_of
from physics.geometry.polytopes import Polytope
from physics.geometry.surfaces import Surface
from physics.geometry.triangle_mesh import TriangleMesh
from physics.jit.plan import Plan
from physics.jit.rows import Lifetime
from physics.jit.store import Store
from physics.jit.values import WIDTH
from physics.state import BOX, CYLINDER

# Of the triangles with which round shapes displace fluid. Their volume is exact, and their outline within 0.5%.
CYLINDER_SIDES: Final = 64
SPHERE_SIDES: Final = 24


@dataclass(frozen=True, eq=False)
class SavedPool:
    """The shared tables at one moment, and where each piece of geometry is in them."""

    tables: Mapping[str, bytes]
    index: Mapping[Hashable, tuple[int, int]]


class GeometryPool:
    """Adds each piece of geometry to the shared tables the first time that its key is seen, and says where it is."""

    def __init__(self, store: Store) -> None:
        self.store, self._build_tree = store, Plan(store, build_mesh_tree)
        self._index: dict[Hashable, tuple[int, int]] = {}
        self._saved: SavedPool | None = None

    def __contains__(self, key: Hashable) -> bool:
        return key in self._index

    def save(self) -> SavedPool:
        if self._saved is None or len(self._saved.index) != len(self._index):
            self._saved = SavedPool(self.store.save_tables(Lifetime.SHARED), dict(self._index))
        return self._saved

    def load(self, saved: SavedPool) -> None:
        if saved is not self._saved or len(saved.index) != len(self._index):
            self.store.load_tables(saved.tables)
            self._saved, self._index = saved, dict(saved.index)

    def surface(self, key: Hashable, surface: Surface) -> tuple[int, int]:
        """Return a closed surface's span of `triangles`."""
        if ("surface", key) not in self._index:
            self._index["surface", key] = self._add_triangles(surface.vertices, surface.triangles)
        return self._index["surface", key]

    def polytope(self, key: Hashable, polytope: Polytope) -> int:
        """Return a convex hull's row of `polytopes`."""
        if ("polytope", key) not in self._index:
            vertices = self.add_rows("vertices", polytope.vertices)
            corner, _ = self.add_rows("corners", polytope.face_vertices + vertices[0])
            face, faces = self.store.extend("faces", len(polytope.normals))
            faces["normal"] = polytope.normals
            faces["corners"]["first"] = corner + polytope.face_starts[:-1]
            faces["corners"]["last"] = corner + polytope.face_starts[1:]
            index, rows = self.store.extend("polytopes", 1)
            rows["vertices"], rows["faces"] = vertices, (face, face + len(faces))
            self.add_hull_blocks(rows)
            self._index["polytope", key] = index, index + 1
        return self._index["polytope", key][0]

    def add_hull_blocks(self, polytopes: NDArray[np.void]) -> None:
        """Copy into lanes the vertices and normals of some new rows of `polytopes`, whose spans are set."""
        rows, starts = _in_blocks(polytopes["vertices"])
        points = self.store["vertices"][rows]
        low, high = np.minimum.reduceat(points, starts).min(axis=1), np.maximum.reduceat(points, starts).max(axis=1)
        polytopes["middle"] = (low + high) / 2
        points -= np.repeat(polytopes["middle"], np.diff(starts, append=len(rows)), axis=0)[:, None]
        polytopes["vertex_blocks"] = self.add_rows("hull_blocks", points.transpose(0, 2, 1))[0] + starts
        rows, starts = _in_blocks(polytopes["faces"])
        normals = self.store["faces"]["normal"][rows]
        polytopes["normal_blocks"] = self.add_rows("hull_blocks", normals.transpose(0, 2, 1))[0] + starts

    def triangle_mesh(self, key: Hashable, mesh: TriangleMesh) -> int:
        """Return a triangle mesh's row of `meshes`. Its AABB tree is built as it is added."""
        if ("mesh", key) not in self._index:
            first, last = self._add_triangles(mesh.vertices, mesh.triangles)
            self.store["triangles"]["inner_edges"][first:last] = mesh.inner_edges
            self.store.resize("leaves", last - first)
            leaves, corners = self.store["leaves"], mesh.vertices[mesh.triangles]
            leaves["low"], leaves["high"], leaves["item"] = corners.min(axis=1), corners.max(axis=1), range(first, last)
            root, nodes = self.store.extend("mesh_nodes", 2 * len(leaves) - 1)
            index, rows = self.store.extend("meshes", 1)
            rows[0] = root, root + len(nodes)
            self._build_tree()
            self._index["mesh", key] = index, index + 1
        return self._index["mesh", key][0]

    def once(self, key: Hashable, add: Callable[[], tuple[int, int]]) -> tuple[int, int]:
        """Return where some geometry is, by calling `add` the first time that its key is seen."""
        if key not in self._index:
            self._index[key] = add()
        return self._index[key]

    def fresh_key(self) -> Hashable:
        """Return a key for geometry that is taken to be new."""
        return len(self._index)

    def add_rows(self, table: str, values: NDArray[np.generic]) -> tuple[int, int]:
        """Append values to a shared table, and return their span."""
        first, rows = self.store.extend(table, len(values))
        rows[...] = values
        return first, first + len(values)

    def _add_triangles(self, vertices: Floats, triangles: NDArray[np.int32]) -> tuple[int, int]:
        vertex, _ = self.add_rows("vertices", vertices)
        first, rows = self.store.extend("triangles", len(triangles))
        rows["a"], rows["b"], rows["c"] = triangles.T + vertex
        return first, first + len(triangles)


def _in_blocks(spans: NDArray[np.void]) -> tuple[Integers, Integers]:
    """Return the rows of some spans in blocks of eight, each span's filled up with its last; and their first blocks."""
    counts = -((spans["first"] - spans["last"]) // WIDTH)
    starts = counts.cumsum() - counts
    firsts = np.repeat(spans["first"] - WIDTH * starts, counts) + WIDTH * np.arange(counts.sum())
    return np.minimum(firsts[:, None] + np.arange(WIDTH), np.repeat(spans["last"], counts)[:, None] - 1), starts


def _revolved(profile: list[tuple[float, float]], sides: int, phase: float = 0.0) -> Surface:
    """Turn a profile of (radius, y), from the bottom of the axis to its top, into rings of the circle's own area."""
    angles = (np.arange(sides) + phase) * math.tau / sides
    radii, heights = np.array(profile).T[:, :, None]
    radii = radii * math.sqrt(math.tau / sides / math.sin(math.tau / sides))
    vertices = np.stack(np.broadcast_arrays(radii * np.cos(angles), heights, radii * np.sin(angles)), axis=-1)
    here = np.arange(len(profile) * sides).reshape(-1, sides)
    beside = np.roll(here, -1, axis=1)
    lower = np.stack([here[1:-1], here[2:], beside[1:-1]], axis=-1)
    upper = np.stack([beside[:-2], here[1:-1], beside[1:-1]], axis=-1)
    return Surface(vertices.reshape(-1, 3), np.concatenate([lower, upper]).reshape(-1, 3).astype(np.int32))


@functools.cache
def unit_surface(kind: int) -> Surface:
    """Return a box, cylinder or sphere that reaches 1 from its middle. A sphere's equator is doubled, for capsules."""
    if kind in (BOX, CYLINDER):
        prism = _revolved([(0, -1), (1, -1), (1, 1), (0, 1)], 4 if kind == BOX else CYLINDER_SIDES, 0.5)
        return Surface(np.sign(prism.vertices), prism.triangles) if kind == BOX else prism
    dome = [
        (math.cos(angle), max(math.sin(angle), 1e-30)) for angle in np.linspace(0, math.pi / 2, SPHERE_SIDES // 2 + 1)
    ]
    ball = _revolved([(radius, -y) for radius, y in reversed(dome)] + dome, SPHERE_SIDES)
    stretch = 4 / 3 * math.pi / moments_of(ball.vertices, ball.triangles).volume
    return Surface(ball.vertices * (1, stretch, 1), ball.triangles)

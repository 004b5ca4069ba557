"""What a rope or a cloth is made of, and how it lies at the start. It needs no kernel."""

import functools
from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from physics.errors import SceneError
from physics.geometry.arrays import Floats, Integers, connected_components, extent_of, lengths, read_only, unit
from physics.geometry.mesh_files import MeshFile, load_mesh
from physics.geometry.rotations import conjugate, quaternion_of, rotate
from physics.geometry.triangles import area_vectors
from physics.model.soft import MOST_RESOLUTION, Cloth, Rope

CLUSTER: Final = 16  # Triangles are ordered so that each run of this many lies close together: see PATCH_SIZE.


@dataclass(frozen=True, eq=False)
class SoftMesh:
    """The particles and elements of a rope or a cloth. It never changes: a tear makes a new one."""

    layout: Floats  # Each particle as it was laid out, in the body's frame.
    elements: Integers  # A rope's intact segments, or a cloth's triangles.
    uvs: Floats
    origins: Integers  # The particle of the untorn body that each was split from, or itself.
    is_woven: bool = False  # A rectangle, with threads along its sides.
    has_parted: bool = False

    @property
    def is_rope(self) -> bool:
        return bool(self.elements.shape[1] == 2)

    @functools.cached_property
    def sizes(self) -> Floats:
        """The length of each segment, intact or not, or the area of each triangle."""
        if not self.is_rope:
            return lengths(area_vectors(self.layout, self.elements))
        chords = lengths(np.diff(self.layout, axis=0))
        # Where the points double back, a chord may have next to no length.
        return np.asarray(np.maximum(chords, 0.3 * chords.max()))

    @functools.cached_property
    def cells(self) -> Integers:
        """The elements, with a rope's parted segments too."""
        return _chain(len(self.layout)) if self.is_rope else self.elements

    @functools.cached_property
    def extents(self) -> Floats:
        """Each particle's share of the length or the area."""
        corners = self.cells.shape[1]
        if not self.is_woven:
            return np.bincount(self.cells.ravel(), np.repeat(self.sizes / corners, corners)).astype(float)
        # The square corner takes half, so that every point inside a rectangle gets the same.
        opposite = lengths(self.layout[self.cells[:, [1, 2, 0]]] - self.layout[self.cells[:, [2, 0, 1]]])
        shares = np.where(opposite == opposite.max(axis=1, keepdims=True), 0.5, 0.25) * self.sizes[:, None]
        return np.bincount(self.cells.ravel(), shares.ravel()).astype(float)

    @functools.cached_property
    def is_in_one_piece(self) -> bool:
        if self.is_woven and not self.has_parted:
            return True
        return not connected_components(
            len(self.layout), self.elements[:, :-1].ravel(), self.elements[:, 1:].ravel()
        ).any()

    def parents_in(self, elements: Integers) -> Integers:
        """Return, for each particle of the elements that a tear has left, the one that it was."""
        parents = np.arange(max(len(self.layout), int(elements.max(initial=0)) + 1))
        if not self.is_rope:
            parents[elements] = self.elements
        return parents

    def with_elements(self, elements: Integers) -> "SoftMesh":
        """Return the mesh without some segments, or with triangles whose corners are copies of their old particles."""
        parents = self.parents_in(elements)
        return replace(
            self,
            layout=self.layout[parents],
            elements=read_only(elements, np.int64),
            uvs=read_only(self.uvs[parents], np.float64),
            origins=read_only(self.origins[parents], np.int64),
            has_parted=True,
        )


@dataclass(frozen=True, eq=False)
class PinAttachments:
    """The particles that a pin holds, and where on its body it holds them."""

    soft: int  # Slots.
    body: int
    particles: Integers
    anchors: Floats  # From the body's origin, in its frame.
    origin: Floats  # Where the body was when the pin was made.
    turn: Floats

    def after_split(self, parents: Integers) -> "PinAttachments":
        """Return the attachments after a tear, with every copy of a held particle."""
        particles = np.flatnonzero(np.isin(parents, self.particles))
        return replace(self, particles=particles, anchors=self.anchors[self.particles.searchsorted(parents[particles])])


def soft_mesh_of(spec: Rope | Cloth) -> SoftMesh:
    """Return a soft's mesh, as its `pose` has it. Raise SceneError if that does not fit, or its file is of no use."""
    whole = _untorn_mesh_of(spec)
    if spec.pose is None:
        return whole
    mesh = whole if spec.pose.elements is None else _parted(whole, spec.pose.elements)
    if mesh is None or len(mesh.layout) != len(spec.pose.particles):
        raise SceneError(f"{spec.name}.pose: it is not one of this body as it is laid out; leave it out")
    return mesh


def _untorn_mesh_of(spec: Rope | Cloth) -> SoftMesh:
    try:
        if isinstance(spec, Rope):
            return _rope(spec.points, spec.segments)
        return _rectangle(spec.size, spec.resolution) if spec.file is None else _sheet(load_mesh(spec.file), spec.scale)
    except SceneError as error:
        raise SceneError(f"{spec.name}.{'segments' if isinstance(spec, Rope) else 'file'}: {error}") from None


def rest_length(spec: Rope) -> float:
    """Return a rope's `length`, or else that of its points."""
    return spec.length or float(lengths(np.diff(spec.points, axis=0)).sum())


def starting_state(spec: Rope | Cloth, mesh: SoftMesh) -> tuple[Floats, Floats]:
    """Return the world positions and velocities with which a soft's particles start."""
    turn = quaternion_of(spec.rotation)
    if spec.pose is None:
        down = rotate(conjugate(turn), (0, -1, 0))
        local = _slackened(spec, down) if isinstance(spec, Rope) else mesh.layout
        velocities = np.zeros_like(local)
    else:
        local, velocities = np.hsplit(np.array(spec.pose.particles), 2)
    return rotate(turn, local) + spec.position, rotate(turn, velocities) + spec.velocity


def _chain(count: int) -> Integers:
    return np.stack([np.arange(count - 1), np.arange(1, count)], axis=1)


def _new_mesh(layout: Floats, elements: Integers, uvs: Floats, is_woven: bool = False) -> SoftMesh:
    origins = read_only(np.arange(len(layout)), np.int64)
    return SoftMesh(layout, read_only(elements, np.int64), read_only(uvs, np.float64), origins, is_woven)


def _spaced(points: Floats, segments: int) -> Floats:
    """Return points spaced evenly along a polyline."""
    distances = np.append(0.0, lengths(np.diff(points, axis=0)).cumsum())
    wanted = np.linspace(0, distances[-1], segments + 1)
    return np.stack([np.interp(wanted, distances, column) for column in points.T], axis=1)


@functools.lru_cache(64)
def _rope(points: tuple[tuple[float, float, float], ...], segments: int) -> SoftMesh:
    layout = _spaced(np.array(points, float), segments)
    if extent_of(layout) < 1e-3 * extent_of(np.array(points, float)):
        raise SceneError(f"{segments} are too few to follow the rope's points")
    along = np.linspace(0, 1, segments + 1)
    return _new_mesh(layout, _chain(segments + 1), np.stack([along, 0 * along], axis=1))


def _slackened(spec: Rope, down: Floats) -> Floats:
    """Return a rope's starting points. One that is longer than its `points` has a sag that takes up the rest."""
    points, wanted = np.array(spec.points, float), rest_length(spec)
    if spec.segments < 2 or wanted < 1.001 * lengths(np.diff(points, axis=0)).sum():
        return _spaced(points, spec.segments)
    fine, chord = _spaced(points, 8 * spec.segments), unit(points[-1] - points[0])
    side = down if abs(chord @ down) < 0.98 else unit(np.cross(chord, np.eye(3)[abs(chord).argmin()]))
    along = np.linspace(0, 1, len(fine))[:, None]
    sag, low, high = 4 * along * (1 - along) * side, 0.0, wanted
    for _ in range(40):
        layout = _spaced(fine + sag * (middle := (low + high) / 2), spec.segments)
        low, high = (middle, high) if lengths(np.diff(layout, axis=0)).sum() < wanted else (low, middle)
    return layout


@functools.lru_cache(16)
def _rectangle(size: tuple[float, float], resolution: tuple[int, int]) -> SoftMesh:
    across, along = resolution
    v, u = np.mgrid[:along, :across].reshape(2, -1)
    uvs = np.stack([u / (across - 1), v / (along - 1)], axis=1)
    layout = np.insert((uvs - 0.5) * size, 1, 0.0, axis=1)
    cells = np.flatnonzero((u < across - 1) & (v < along - 1))
    # Diagonals alternate, so that it drapes alike to the left and to the right.
    one, other = [[0, across, across + 1], [0, across + 1, 1]], [[0, across, 1], [1, across, across + 1]]
    triangles = (cells[:, None, None] + np.where(((u + v)[cells] % 2 == 0)[:, None, None], one, other)).reshape(-1, 3)
    return _new_mesh(layout, _clustered(layout, triangles), uvs, is_woven=True)


@functools.lru_cache(16)
def _sheet(mesh: MeshFile, scale: float) -> SoftMesh:
    vertices = mesh.vertices * scale
    areas = lengths(area_vectors(vertices, mesh.triangles))
    triangles = mesh.triangles[areas > 1e-6 * areas.mean()]
    # A two-sided model has each triangle twice.
    triangles = triangles[np.unique(np.sort(triangles), axis=0, return_index=True)[1]]
    used, corners = np.unique(triangles, return_inverse=True)
    if len(used) > MOST_RESOLUTION**2:
        raise SceneError(f"it has {len(used)} points, and a cloth may have {MOST_RESOLUTION**2}")
    layout = vertices[used]
    if not 1e-3 <= extent_of(layout) <= 1e5:
        raise SceneError(f"it is {extent_of(layout):g} m across; give a `scale` that makes it from 0.001 to 100000")
    spans = np.ptp(layout, axis=0)
    widest = np.sort(np.argsort(spans)[1:])
    uvs = (layout - layout.min(axis=0))[:, widest] / spans[widest]
    return _new_mesh(layout, _clustered(layout, corners.reshape(-1, 3)), uvs)


def _clustered(layout: Floats, triangles: Integers) -> Integers:
    """Return triangles in an order that keeps neighbours together, by halving them along their longest side."""
    middles, order, waiting = layout[triangles].mean(axis=1), np.arange(len(triangles)), [(0, len(triangles))]
    while waiting:
        first, last = waiting.pop()
        if last - first > CLUSTER:
            own = middles[order[first:last]]
            order[first:last] = order[first:last][own[:, np.ptp(own, axis=0).argmax()].argsort(kind="stable")]
            split = first + -(-(last - first) // (2 * CLUSTER)) * CLUSTER
            waiting += [(first, split), (split, last)]
    return triangles[order]


def _parted(whole: SoftMesh, rows: tuple[tuple[int, ...], ...]) -> SoftMesh | None:
    """Return a mesh with these elements, or None if no tear of it could have left them."""
    if any(len(row) != whole.elements.shape[1] for row in rows):
        return None
    elements = np.array(rows, np.int64).reshape(-1, whole.elements.shape[1])
    if whole.is_rope:
        in_order = (np.diff(elements) == 1).all() and (np.diff(elements[:, 0]) > 0).all()
        return whole.with_elements(elements) if in_order and elements.max(initial=0) < len(whole.layout) else None
    if elements.shape != whole.elements.shape or len(np.unique(elements)) != max(elements.max() + 1, len(whole.layout)):
        return None
    mesh = whole.with_elements(elements)
    return mesh if (mesh.origins[elements] == whole.elements).all() else None

"""How far things can move before they meet the scene, or must move to get out of it.

Shapes are compared as convex pieces, by the separating axis test along their faces' normals. That errs towards a gap.
The scene's meshes may be hollow, so they are felt with rays from above instead.
"""

import functools
import itertools
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final, cast

import numpy as np

from app.window.common.geometry import UP, Isometry, pose_from_spec
from app.window.common.nodes import is_soft, pose_of, spec_of
from app.window.types.table import editor_type_of
from physics.geometry.arrays import Floats, lengths
from physics.geometry.mesh_files import mesh_of
from physics.geometry.rotations import matrix_of
from physics.model.bodies import Solid
from physics.model.nodes import Node
from physics.model.per_node import PerNode, listing_of
from physics.model.shapes import Box, Capsule, Cylinder, Mesh, Plane, Shape, Sphere, Wedge
from physics.model.water import Water, tank_walls
from physics.simulation import Simulation

# Things that overlap by less than this share of their size only touch. Resting bodies sink a little.
SKIN: Final = 0.004
# Of more pieces than this, only their bounds are tested.
MOST_PIECES: Final = 200
_MOST_FEELERS: Final = 200
_CORNERS: Final = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_RING: Final = np.array([(math.cos(turn), 0, math.sin(turn)) for turn in np.arange(64) * math.tau / 64])
_STAR: Final = np.array(
    [way / np.linalg.norm(way) for way in map(np.array, itertools.product((-1, 0, 1), repeat=3)) if way.any()]
)


@dataclass(frozen=True, eq=False)
class Piece:
    """A convex solid: the hull of some points, grown by a radius."""

    points: Floats
    normals: Floats
    radius: float = 0.0

    def at(self, pose: Isometry) -> "Piece":
        """Return it in the world, for a frame at `pose`."""
        is_ball = len(self.points) == 1
        normals = self.normals if is_ball else self.normals @ pose.turn.T
        return Piece(pose.position + self.points @ pose.turn.T, normals, self.radius)

    def shifted(self, offset: Floats) -> "Piece":
        return Piece(self.points + offset, self.normals, self.radius)

    def along(self, axes: Floats) -> Floats:
        """Return its lowest and highest coordinates along each of some axes, as two rows."""
        heights = self.points @ axes.T
        return np.array([heights.min(axis=0) - self.radius, heights.max(axis=0) + self.radius])


def bounds_of(pieces: Sequence[Piece], axes: Floats | None = None) -> Floats:
    """Return the lowest and highest coordinates of some pieces, along the world's axes or others, as two rows."""
    each = np.array([piece.along(np.eye(3) if axes is None else axes) for piece in pieces])
    return np.array([each[:, 0].min(axis=0), each[:, 1].max(axis=0)])


def pieces_of(node: Any, pose: Isometry | None = None) -> list[Piece]:
    """Return the room that a node takes, at a pose or else at its own. Fields, joints and planes take none."""
    kind = editor_type_of(node)
    if not (isinstance(node, Solid | Water) or kind.has_bones or is_soft(node)):
        return []
    pose = pose or pose_from_spec(node)
    shapes = [(shape, place) for shape, place in kind.silhouette(node) if not isinstance(shape, Plane)]
    return [_piece_of(shape).at(pose.after(place)) for shape, place in shapes] + _placed(_walls_of(node), pose)


def _walls_of(node: object) -> tuple[Shape, ...]:
    return tank_walls(node) if isinstance(node, Water) and node.tank else ()


def _placed(shapes: Iterable[Shape], pose: Isometry) -> list[Piece]:
    return [_piece_of(shape).at(pose.after(pose_from_spec(shape))) for shape in shapes]


def pieces_now(sim: Simulation, names: Iterable[str]) -> list[Piece]:
    """Return the room that some nodes take where they are now."""
    pieces = []
    for name in names:
        node = spec_of(sim, name)
        if is_soft(node):
            pieces.append(Piece(sim.get(name, "particles"), np.eye(3), editor_type_of(node).thickness(node)))
        elif editor_type_of(node).flows:
            if len(places := sim.get(name, "particles")):
                spacing = math.cbrt(sim.get(name, "volume") / len(places))
                low, high = places.min(axis=0), places.max(axis=0)
                pieces.append(Piece((low + high) / 2 + _CORNERS * (high - low + spacing), np.eye(3)))
        elif editor_type_of(node).has_bones:
            pieces += pieces_now(sim, sim.bones_of(name))
        elif isinstance(node, Solid | Water):
            pieces += pieces_of(node, pose_of(sim, name))
    return pieces


class Surroundings:
    """The solids of a scene as they are now, but for some nodes. With `liquids`, a tank counts as solid throughout."""

    def __init__(self, sim: Simulation, ignored: Collection[str] = (), liquids: bool = False) -> None:
        self._sim, self._frame, self._liquids = sim, sim.rigid_frame(), liquids
        self._index = _index_of(self._frame.nodes)
        figures = [name for name in ignored if editor_type_of(spec_of(sim, name)).has_bones]
        gone = {*map(sim.slot_of, [*ignored, *(bone for figure in figures for bone in sim.bones_of(figure))])}
        kept = ~np.isin(self._index.slots, list(gone))
        self._slots = self._index.slots[kept]
        self._reaches = self._index.reaches[kept] + lengths(self._frame.offsets)[self._slots]
        self._planes = [self._pose_at(slot).after(place) for slot, place in self._index.planes if slot not in gone]
        self._pieces: dict[int, list[Piece]] = {}

    def near(self, bounds: Floats) -> list[Piece]:
        """Return the pieces that may reach into a box."""
        return [piece for slot in self._slots_near(bounds) for piece in self._pieces_at(slot)]

    def spans(self, pieces: Sequence[Piece], way: Floats, back: float, on: float) -> Floats:
        """Return, as rows, the stretches of a move along a unit vector over which some pieces overlap something.

        Only those that reach between `back` and `on` are sure to be there.
        """
        bounds = bounds_of(pieces)
        if len(pieces) > MOST_PIECES:
            pieces = [Piece(bounds.mean(axis=0) + _CORNERS * (bounds[1] - bounds[0]), np.eye(3))]
        swept = np.vstack([bounds + back * way, bounds + on * way])
        swept = np.array([swept.min(axis=0), swept.max(axis=0)])
        found = [np.empty((0, 2))]
        if others := self.near(swept):
            obstacles = _Obstacles(others)
            found += [obstacles.spans(piece, way, _skin_of(pieces)) for piece in pieces]
        for plane in self._planes:
            if abs(rate := float(plane.turn[:, 1] @ way)) > 1e-6:
                depth = plane.position @ plane.turn[:, 1] - bounds_of(pieces, plane.turn.T)[0, 1]
                found.append(np.sort([[depth / rate, -math.inf * rate]]))
        if way[1] > 0.999 and not self._index.meshes.isdisjoint(self._slots_near(swept)):
            found.append(self._spans_of_meshes(pieces, bounds))
        return np.concatenate(found)

    def way_out(self, pieces: Sequence[Piece], way: Floats = UP, limit: float = math.inf) -> float:
        """Return how far some pieces must go along a unit vector to be clear: 0 if they are, infinity past `limit`."""
        if not pieces:
            return 0.0
        gone, skin = 0.0, _skin_of(pieces)
        while gone < limit:
            spans = self.spans(pieces, way, gone, gone)
            if not len(inside := spans[(spans[:, 0] < gone - skin) & (spans[:, 1] > gone + skin)]):
                return gone
            gone = float(inside[:, 1].max())
        return math.inf

    def depth_in_ground(self, pieces: Sequence[Piece]) -> float:
        """Return how far some pieces must rise to be out of every plane that faces up."""
        planes = [(plane.position, plane.turn[:, 1]) for plane in self._planes if plane.turn[1, 1] > 0.1]
        depths = [(point @ normal - bounds_of(pieces, normal[None])[0, 0]) / normal[1] for point, normal in planes]
        return float(max([0.0, *depths]))

    def height_to_rest(self, pieces: Sequence[Piece]) -> float | None:
        """Return the rise that puts some pieces on what is under or around them, or None if nothing is."""
        if 0 < (lift := self.way_out(pieces)) < math.inf:
            return lift
        size = float(np.ptp(bounds_of(pieces), axis=0).max())
        for depth in size * 4.0 ** np.arange(8):
            tops = self.spans(pieces, UP, -depth, 0)[:, 1]
            if len(tops := tops[(tops <= _skin_of(pieces)) & (tops >= -depth)]):
                return float(tops.max())
        return None

    def _slots_near(self, bounds: Floats) -> list[int]:
        centers = self._frame.centers.take(self._slots, axis=0)
        gaps = lengths(centers - centers.clip(*bounds))
        return list(self._slots[gaps <= self._reaches].tolist())

    def _pose_at(self, slot: int) -> Isometry:
        turn = matrix_of(self._frame.orientations[slot])
        return Isometry(self._frame.centers[slot] - turn @ self._frame.offsets[slot], turn)

    def _pieces_at(self, slot: int) -> list[Piece]:
        if slot not in self._pieces:
            node, pose = self._frame.nodes[slot], self._pose_at(slot)
            shapes = node.shapes if isinstance(node, Solid) else _walls_of(node)
            self._pieces[slot] = (
                pieces_of(node, pose)
                if self._liquids and isinstance(node, Water)
                else _placed((shape for shape in shapes if not isinstance(shape, Mesh | Plane)), pose)
            )
        return self._pieces[slot]

    def _spans_of_meshes(self, pieces: Sequence[Piece], bounds: Floats) -> Floats:
        feet = np.vstack([np.vstack([piece.points, piece.points.mean(axis=0)]) - piece.radius * UP for piece in pieces])
        feet = feet[feet[:, 1] <= bounds[0, 1] + (bounds[1, 1] - bounds[0, 1]) / 2 + 1e-6]
        size, known, spans = float(np.ptp(bounds, axis=0).max()), set(self._slots.tolist()), []
        for foot in feet[feet[:, 1].argsort(kind="stable")[:_MOST_FEELERS]]:
            hit = self._sim.raycast((foot[0], bounds[1, 1] + size, foot[2]), -UP)
            while hit and self._sim.slot_of(hit.body) not in known & self._index.meshes:
                hit = self._sim.raycast(hit.point - 1e-3 * size * UP, -UP)
            if hit:
                spans.append((-math.inf, hit.point[1] - foot[1]))
        return np.array(spans).reshape(-1, 2)


class _Obstacles:
    """Pieces laid end to end in arrays, so that one more is tested against all of them at once."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._points = np.vstack([piece.points for piece in pieces])
        self._normals = np.vstack([piece.normals for piece in pieces])
        self._extents = np.hstack([piece.along(piece.normals) for piece in pieces])
        self._radii = np.array([[piece.radius] for piece in pieces])
        self._first_points = np.cumsum([0, *(len(piece.points) for piece in pieces[:-1])])
        self._first_normals = np.cumsum([0, *(len(piece.normals) for piece in pieces[:-1])])

    def spans(self, piece: Piece, way: Floats, skin: float) -> Floats:
        """Return where a piece that moves along `way` enters and leaves each of those that it meets."""
        enter, leave = _overlap(piece.along(self._normals), self._extents, self._normals @ way, skin)
        heights = self._points @ piece.normals.T
        lows = np.minimum.reduceat(heights, self._first_points) - self._radii
        highs = np.maximum.reduceat(heights, self._first_points) + self._radii
        own_enter, own_leave = _overlap(piece.along(piece.normals), np.array([lows, highs]), piece.normals @ way, skin)
        enter = np.maximum(np.maximum.reduceat(enter, self._first_normals), own_enter.max(axis=1))
        leave = np.minimum(np.minimum.reduceat(leave, self._first_normals), own_leave.min(axis=1))
        return np.asarray(np.column_stack([enter, leave])[enter + skin < leave])


def _overlap(moving: Floats, fixed: Floats, rates: Floats, skin: float) -> tuple[Floats, Floats]:
    """Return, for each axis, how far into a move two intervals begin and cease to overlap."""
    first, last, is_across = fixed[0] - moving[1], fixed[1] - moving[0], abs(rates) < 1e-3
    always = np.where((first < -skin) & (last > skin), np.inf, -np.inf)
    ends = np.array([first, last]) / np.where(is_across, 1, rates)
    return np.where(is_across, -always, ends.min(axis=0)), np.where(is_across, always, ends.max(axis=0))


def _skin_of(pieces: Sequence[Piece]) -> float:
    return SKIN * min(float(np.ptp(pieces[0].points, axis=0).max()) + 2 * pieces[0].radius, 1.0)


class _Index:
    """The slots of a frame's solids and tanks, and how far each reaches from its origin."""

    def __init__(self, nodes: Mapping[int, Node]) -> None:
        self.nodes, listing = nodes, listing_of(nodes)
        reaches, has_plane, has_mesh = _TRAITS.of(listing).T
        self.planes = [
            (slot, pose_from_spec(shape))
            for slot in listing.slots[has_plane > 0].tolist()
            for shape in cast(Solid, nodes[slot]).shapes
            if isinstance(shape, Plane)
        ]
        self.meshes: set[int] = set(listing.slots[has_mesh > 0].tolist())
        self.slots, self.reaches = listing.slots[reaches > 0], reaches[reaches > 0]


def _traits_of(node: Node) -> tuple[float, bool, bool]:
    """Return how far a solid or a tank reaches, or else 0; whether it has a plane; and whether it has a mesh."""
    if type(node) is Water:
        return 1.1 * math.hypot(*node.size) * node.tank, False, False
    reach, has_plane, has_mesh = 0.0, False, False
    for shape in node.shapes if isinstance(node, Solid) else ():
        has_plane, has_mesh = has_plane or type(shape) is Plane, has_mesh or type(shape) is Mesh
        reach = max(reach, _reach_of(shape))
    return reach, has_plane, has_mesh


_TRAITS: Final = PerNode(_traits_of, (float, 3))
_INDEXES: Final[list[_Index]] = []  # The latest. A frame's nodes are the same object until a shape changes.


def _index_of(nodes: Mapping[int, Node]) -> _Index:
    index = next((known for known in _INDEXES if known.nodes is nodes), None) or _Index(nodes)
    _INDEXES[:] = [index]
    return index


def _reach_of(shape: Any) -> float:
    """Return how far a shape reaches from its body's origin, or 0 for a plane."""
    kind = type(shape)
    if kind is Plane:
        return 0.0
    if kind is Sphere or kind is Capsule:
        own = shape.radius + getattr(shape, "height", 0.0) / 2
    elif kind is Box or kind is Wedge:
        own = math.hypot(*shape.size) / 2
    elif kind is Cylinder:
        own = math.hypot(shape.radius, shape.height / 2)
    else:
        own = max(itertools.starmap(math.hypot, _piece_of(shape).points.tolist() if kind is Mesh else shape.points))
    return float(math.hypot(*shape.position) + own)


@functools.lru_cache(maxsize=4096)
def _piece_of(shape: Any) -> Piece:
    """Return any shape but a plane as a piece, in its own frame."""
    match shape:
        case Sphere():
            return Piece(np.zeros((1, 3)), _STAR[:13], shape.radius)
        case Capsule():
            return Piece(np.outer((-0.5, 0.5), UP) * shape.height, _STAR[:13], shape.radius)
        case Box():
            return Piece(_CORNERS * shape.size, np.eye(3))
        case Cylinder():
            ends = [_RING * shape.radius + side * shape.height * UP for side in (-0.5, 0.5)]
            return Piece(np.vstack(ends), np.vstack([UP, _RING[:32:2]]))
        case Mesh():
            points = mesh_of(shape).vertices * shape.scales
            return Piece(points[[(points @ way).argmax() for way in _STAR]], np.eye(3))
    from scipy.spatial import ConvexHull  # Here, as it would hold up the window's start.

    hull = ConvexHull(shape.points, qhull_options="QJ")
    normals = hull.equations[np.unique(hull.equations[:, :3].round(4), axis=0, return_index=True)[1], :3]
    return Piece(np.array(shape.points)[hull.vertices], normals[:: len(normals) // 64 + 1])

"""How breakable bodies are drawn. A piece shows its share of the whole's surface, and its fresh faces."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Final, TypeVar, cast

import numpy as np
from msgspec.structs import replace

from physics.errors import SceneError
from physics.geometry.arrays import Floats, Integers, lengths, unit
from physics.geometry.mass import geometries_of
from physics.geometry.mesh_pieces import MeshPiece
from physics.geometry.rotations import matrix_of
from physics.model.fracture import Fracture, Piece, wholes_of
from physics.model.shapes import Box, Mesh
from render.colors import srgb
from render.drawers.solids import SolidDrawer, shown_shapes
from render.geometry import primitives
from render.geometry.layout import (
    CENTER,
    COLOR,
    HALF_SIZE,
    OFFSET,
    RADIUS,
    ROTATION,
    SCALE,
    STRETCH,
    STYLE,
    Kind,
    Merged,
    Part,
    Parts,
)
from render.geometry.shapes import MeshFiles
from render.geometry.wireframes import NO_EDGES
from render.gpu.meshes import mesh_vertices

T = TypeVar("T")

ROUND_SIDES: Final = 40
PALENESS: Final = 0.3  # How far fresh faces are from the body's colour towards white.


class FractureDrawer(SolidDrawer[Fracture]):
    """Draws a breakable body as any rigid one, and its pieces as cut from that."""

    @classmethod
    def seed_name(cls, node: Fracture) -> str:
        """Return the name of the body that a piece came from, so that it looks as that did."""
        return [node.name, *wholes_of(node.name)][-1]

    @classmethod
    def parts_of_all(cls, nodes: Sequence[Fracture], files: MeshFiles) -> list[Parts]:
        return _by_family(nodes, lambda whole: cls.parts(whole, files), lambda pieces: _piece_parts(pieces, files))

    @classmethod
    def wireframes_of_all(cls, nodes: Sequence[Fracture]) -> list[Floats]:
        return _by_family(nodes, cls.wireframe, _piece_wireframes)


def _by_family(
    nodes: Sequence[Fracture], of_whole: Callable[[Fracture], T], of_pieces: Callable[[Sequence[Fracture]], list[T]]
) -> list[T]:
    """Return a value for each node. Like pieces of one body go to `of_pieces` together, to be cut at once."""
    families = defaultdict(list)
    for node in nodes:
        if node.piece is not None:
            look = node.color, node.inner_color, node.material, FractureDrawer.seed_name(node)
            families[repr((node.shapes, node.visual)), node.density, node.min_piece_volume, look].append(node)
    values: dict[int, T] = {}
    for pieces in families.values():
        values.update(zip(map(id, pieces), of_pieces(pieces), strict=True))
    return [of_whole(node) if node.piece is None else values[id(node)] for node in nodes]


def _piece_parts(pieces: Sequence[Fracture], files: MeshFiles) -> list[Parts]:
    """Cut the surface of a body along the faces of its pieces, and return each piece's parts."""
    from physics.fracture.skins import cut_skins  # It loads a kernel.

    whole, skins, solids = pieces[0], [], []
    for shape in shown_shapes(whole):
        skins += [_triangulate(part) for part in FractureDrawer.shape_parts(whole, shape, files)]
        _, row, corners = skins[-1]
        if isinstance(shape, Mesh):
            closed = files.load(shape).repair.surface
            corners = closed.vertices[closed.triangles]
        solids.append(_to_body_frame(row, corners))
    surfaces = [_to_body_frame(row, corners) for _, row, corners in skins]
    try:
        outer, fresh = cut_skins(pieces, surfaces, solids)
    except SceneError:
        # The body's file has gone since it was first drawn. A box around it gives the same cuts.
        around = (Box(size=tuple((2 * abs(np.concatenate(solids)).max(axis=(0, 1))).tolist())),)
        outer, fresh = cut_skins([replace(piece, shapes=around, visual=None) for piece in pieces], surfaces, solids)
    layers = [
        (group, row, scraps.ends, scraps.weights @ corners[scraps.sources])
        for (group, row, corners), scraps in zip(skins, outer, strict=True)
    ]
    # They take the first part's frame, so that its material's pattern runs on through them.
    row = skins[0][1].copy()
    row[COLOR] = _inner_color(whole, skins[0][0], row)
    inside = (fresh.corners - row[OFFSET]) @ matrix_of(row[ROTATION])
    normals = unit(np.cross(inside[:, 1] - inside[:, 0], inside[:, 2] - inside[:, 0]) * row[SCALE])
    faces = np.concatenate([inside / row[SCALE], normals[:, None].repeat(3, axis=1)], axis=-1)
    layers.append((Merged("fresh"), row, fresh.ends, faces))
    origins = np.array([cast(Piece, piece.piece).origin for piece in pieces])
    shares = [_split_layer(group, row, ends, corners, origins) for group, row, ends, corners in layers]
    return [tuple(filter(None, own)) for own in zip(*shares, strict=True)]


def _split_layer(group: Merged, row: Floats, ends: Integers, triangles: Floats, origins: Floats) -> list[Part | None]:
    """Return each piece's share of one layer as a part, or None. `ends` says where each one's triangles end."""
    corners, counts = triangles.astype("f4").reshape(-1, triangles.shape[-1]), 3 * np.diff(ends, prepend=0)
    having = np.flatnonzero(counts)
    starts, points = (3 * ends - counts)[having], corners[:, :3] * row[SCALE]
    low, high = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
    rows = np.tile(row, (len(having), 1))
    rows[:, OFFSET] -= origins[having]
    rows[:, CENTER], rows[:, HALF_SIZE] = (low + high) / 2, (high - low) / 2
    rows[:, RADIUS] = np.maximum.reduceat(lengths(points - rows[:, CENTER].repeat(counts[having], axis=0)), starts)
    parts: list[Part | None] = [None] * len(ends)
    for index, own, start, end in zip(having.tolist(), rows, starts.tolist(), 3 * ends[having], strict=True):
        parts[index] = Part(group, own[1:].tobytes(), corners[start:end])
    return parts


def _triangulate(part: Part) -> tuple[Merged, Floats, Floats]:
    """Return a part's group once it is cut, its row, and its triangles as three vertices each."""
    group, row = part.group, part.copy_row()
    if isinstance(group, Merged):
        return group, row, np.asarray(part.data, float).reshape(-1, 3, 6)
    if isinstance(group, MeshPiece):
        return Merged(group), row, mesh_vertices(group)[group.triangles].astype(float)
    model = (
        primitives.box()
        if group == "box"
        else (primitives.cylinder if group == "cylinder" else primitives.ball)(ROUND_SIDES)
    )
    corners = model.vertices[model.triangles].astype(float)
    # A capsule's halves are pulled apart before they are cut.
    corners[..., 1] += np.sign(corners[..., 1]) * row[STRETCH] / row[SCALE][1]
    row[STRETCH] = 0
    return Merged(cast(Kind, group)), row, corners


def _to_body_frame(row: Floats, corners: Floats) -> Floats:
    """Return the positions of a part's vertices in its body's frame."""
    return np.asarray((corners[..., :3] * row[SCALE]) @ matrix_of(row[ROTATION]).T + row[OFFSET])


def _inner_color(whole: Fracture, group: Merged, row: Floats) -> Floats:
    """Return the sRGB colour of fresh faces: the `inner_color`, or a paler shade of the surface's mean."""
    if whole.inner_color is not None:
        return np.array(srgb(whole.inner_color))
    color = row[COLOR]
    if isinstance(mesh := group.of, MeshPiece) and not row[STYLE]:
        color = np.ones(3) if mesh.base_color is None else np.array(mesh.base_color[:3])
        for colors in (mesh.texture, mesh.colors):
            if colors is not None:
                color = color * colors.reshape(-1, 4)[:, :3].mean(axis=0) / 255
    return np.asarray(color + PALENESS * (1 - color))


def _piece_wireframes(pieces: Sequence[Fracture]) -> list[Floats]:
    """Return, for pieces of one body, the edges of the convex chunks that each is made of."""
    from physics.fracture.breaking import carve_pieces, source_geometry_for  # They load a kernel.

    try:
        carving = carve_pieces(
            source_geometry_for(pieces[0], geometries_of(pieces[0].shapes, False, pieces[0].name)), pieces
        )
    except SceneError:  # Their file has gone.
        return [NO_EDGES] * len(pieces)
    sides, chunks = _expand_spans(carving.solid_chunks["sides"])
    spans = carving.sides["corners"][sides]
    places, owners = _expand_spans(spans)
    following = np.where(places + 1 < spans["last"][owners], places + 1, spans["first"][owners])
    edges = carving.vertices[carving.corners[np.column_stack([places, following])]]
    ends = np.searchsorted(carving.solid_chunks["fragment"][chunks[owners]], np.arange(1, len(pieces)))
    return [own - cast(Piece, spec.piece).origin for own, spec in zip(np.split(edges, ends), pieces, strict=True)]


def _expand_spans(spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return every index in these spans, and for each the span that it is in."""
    counts = spans["last"] - spans["first"]
    owners = np.repeat(np.arange(len(spans)), counts)
    return np.arange(len(owners)) + (spans["last"] - counts.cumsum())[owners], owners

"""The parts of a broken body's pieces: their share of the whole's surface, and their fresh faces. No OpenGL."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Final, cast

import numpy as np
from msgspec.structs import replace

from physics.errors import SceneError
from physics.geometry.arrays import Floats, Integers, lengths, unit
from physics.geometry.mesh_pieces import MeshPiece
from physics.geometry.rotations import matrix_of
from physics.model.fracture import Fracture, Piece
from physics.model.nodes import Node
from physics.model.shapes import Box, Mesh
from render.colors import srgb, whole_name
from render.geometry import primitives
from render.geometry.layout import COLOR, HALF_SIZE, CENTER, OFFSET, RADIUS, SCALE, STRETCH, STYLE, ROTATION, Kind, Merged, Part
from render.gpu.meshes import mesh_vertices
from render.geometry.shapes import PartMaker, row_of, shown_shapes

ROUND_SIDES: Final = 40
PALENESS: Final = 0.3  # How far fresh faces are from the body's colour towards white.


def _families(nodes: Iterable[Node]) -> Iterable[list[Fracture]]:
    """The pieces among them. Those that are like pieces of one body are together, to be cut at once."""
    families = defaultdict(list)
    for piece in nodes:
        if isinstance(piece, Fracture) and piece.piece is not None:
            look = piece.color, piece.inner_color, piece.material, whole_name(piece)
            families[repr((piece.shapes, piece.visual)), piece.density, piece.min_piece_volume, look].append(piece)
    return families.values()


def parts_of_pieces(pieces: Sequence[Fracture], maker: PartMaker) -> list[tuple[Part, ...]]:
    from physics.fracture.skins import cut_skins  # It loads a kernel.

    whole, skins, solids = pieces[0], [], []
    for shape in shown_shapes(whole):
        skins += [_triangulate(part) for part in maker.parts_of_shape(whole, shape)]
        _, row, corners = skins[-1]
        if isinstance(shape, Mesh):
            closed = maker.file_of(shape).repair.surface
            corners = closed.vertices[closed.triangles]
        solids.append(_placed(row, corners))
    surfaces = [_placed(row, corners) for _, row, corners in skins]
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
    shares = [_parts(group, row, ends, corners, origins) for group, row, ends, corners in layers]
    return [tuple(filter(None, own)) for own in zip(*shares, strict=True)]


def _parts(group: Merged, row: Floats, ends: Integers, triangles: Floats, origins: Floats) -> list[Part | None]:
    """Each piece's share of one layer, if it has any."""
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
    """Its group once it is cut, its row, and its triangles as three vertices each."""
    group, row = part.group, row_of(part)
    if isinstance(group, Merged):
        return group, row, np.asarray(part.corners, float).reshape(-1, 3, 6)
    if isinstance(group, MeshPiece):
        return Merged(group), row, mesh_vertices(group)[group.triangles].astype(float)
    model = primitives.box() if group == "box" else (primitives.cylinder if group == "cylinder" else primitives.ball)(ROUND_SIDES)
    corners = model.vertices[model.triangles].astype(float)
    # A capsule's halves are pulled apart before they are cut.
    corners[..., 1] += np.sign(corners[..., 1]) * row[STRETCH] / row[SCALE][1]
    row[STRETCH] = 0
    return Merged(cast(Kind, group)), row, corners


def _placed(row: Floats, corners: Floats) -> Floats:
    return np.asarray((corners[..., :3] * row[SCALE]) @ matrix_of(row[ROTATION]).T + row[OFFSET])


def _inner_color(whole: Fracture, group: Merged, row: Floats) -> Floats:
    if whole.inner_color is not None:
        return np.array(srgb(whole.inner_color))
    color = row[COLOR]
    if isinstance(mesh := group.of, MeshPiece) and not row[STYLE]:
        color = np.ones(3) if mesh.base_color is None else np.array(mesh.base_color[:3])
        for colors in (mesh.texture, mesh.colors):
            if colors is not None:
                color = color * colors.reshape(-1, 4)[:, :3].mean(axis=0) / 255
    return np.asarray(color + PALENESS * (1 - color))

"""How paths are drawn: as two tubes, one on each side of the line that is ridden, with sleepers between them."""

import functools
from collections.abc import Mapping
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats, dots, lengths, unit
from physics.geometry.mesh_pieces import MeshPiece
from physics.geometry.rails import Rail, rail_of
from physics.geometry.rotations import matrix_of
from physics.model.bodies import Path
from physics.model.shapes import Box
from render.colors import SELECTED
from render.drawer import Drawer, Picture
from render.geometry import primitives
from render.geometry.layout import Part, Parts
from render.geometry.shapes import MeshFiles, pack_row
from render.gpu import lines
from render.gpu.lines import DARK, LIGHT
from render.poses import Poses

# Half the gauge is this many metres on a path 1 m across, and grows more slowly than the path does.
HALF_GAUGE: Final = 0.019
GROWTH: Final = 0.8
TUBE: Final = 0.24  # These three are in half gauges.
SLEEPER: Final = (0.2, 0.1, 1.0)
SPACING: Final = 2.0
MAX_SLEEPERS: Final = 2000
MIN_TURN: Final = 0.03  # rad; stations that turn by less add nothing to the picture.
RAIL_COLOR: Final = "#5f6f86"
SLEEPER_COLOR: Final = "#b4bcc8"


class PathDrawer(Drawer[Path]):
    """Draws a path as a rail, with a handle on each point while it is selected."""

    @classmethod
    def default_color(cls, node: Path) -> str:
        return RAIL_COLOR

    @classmethod
    def parts(cls, node: Path, files: MeshFiles) -> Parts:
        pieces = _rail_meshes(rail_of(node))
        low, high = pieces[0].vertices.min(axis=0), pieces[0].vertices.max(axis=0)
        center, half = tuple((low + high) / 2), tuple((high - low) / 2)
        return tuple(
            Part(piece, pack_row(Box(), (1, 1, 1), color, center=center, half=half, style=1))
            for piece, color in zip(pieces, (cls.color(node), SLEEPER_COLOR), strict=True)
        )

    @classmethod
    def framing_points(cls, nodes: Mapping[int, Path], poses: Poses) -> Floats:
        """Return points along the rails, as a rail fills little of its bounds."""
        rails = [poses.to_world(slot, rail_of(node).positions) for slot, node in nodes.items() if node.visible]
        return np.vstack([np.empty((0, 3)), *rails])

    def marks(self, picture: Picture) -> list[Floats]:
        slot = picture.options.selected
        if slot is None or slot not in self.nodes:
            return []
        points = picture.poses.to_world(slot, np.array(self.nodes[slot].points, float), picture.view.eye)
        active = points[np.arange(len(points)) == picture.options.active_point]
        return [
            *lines.dots(points, (DARK, 13), (LIGHT, 10)),
            *lines.dots(active, (DARK, 18), (LIGHT, 15), (SELECTED, 12)),
        ]


@functools.lru_cache(maxsize=16)
def _rail_meshes(rail: Rail) -> tuple[MeshPiece, MeshPiece]:
    """Return the mesh of a rail's tubes, and that of its sleepers."""
    size = float(np.linalg.norm(np.ptp(rail.positions, axis=0)))
    half_gauge = HALF_GAUGE * min(size**GROWTH, 1.5 * size)
    axes = matrix_of(rail.frames)
    return _tubes(rail, axes, half_gauge), _sleepers(rail, axes, half_gauge)


def _tubes(rail: Rail, axes: Floats, half_gauge: float) -> MeshPiece:
    sides = axes[..., 2].copy()
    corners = np.flatnonzero(np.diff(rail.distances) == 0)
    # Mitred, the tubes neither cross nor part at a corner.
    a, b = sides[corners], sides[corners + 1]
    sides[corners] = sides[corners + 1] = (a + b) / np.maximum(1 + dots(a, b), 0.25)[:, None]
    if len(corners) and corners[-1] == len(sides) - 2:
        sides[0] = sides[-1]
    turned = np.append(0, lengths(np.diff(axes[..., :2], axis=0).reshape(-1, 2, 3)).max(axis=1).cumsum())
    kept = np.diff(turned // MIN_TURN, prepend=-1) > 0
    kept[-1] = kept[corners] = kept[corners + 1] = True
    lines = [rail.positions[kept] + side * half_gauge * sides[kept] for side in (-1, 1)]
    left, right = (primitives.tube(line, axes[kept]) for line in lines)
    vertices = np.vstack([left.vertices, right.vertices])
    return _piece(
        vertices[:, :3] + TUBE * half_gauge * vertices[:, 3:],
        vertices[:, 3:],
        np.vstack([left.triangles, right.triangles + len(left.vertices)]),
    )


def _sleepers(rail: Rail, axes: Floats, half_gauge: float) -> MeshPiece:
    length = rail.distances[-1]
    count = int(np.clip(length / (SPACING * half_gauge), 1, MAX_SLEEPERS))
    at = (np.arange(count) + 0.5) * length / count
    after = np.searchsorted(rail.distances, at)
    shares = (at - rail.distances[after - 1]) / (rail.distances[after] - rail.distances[after - 1])
    centers = rail.positions[after - 1] + shares[:, None] * (rail.positions[after] - rail.positions[after - 1])
    turns = unit((axes[after - 1] + shares[:, None, None] * (axes[after] - axes[after - 1])).swapaxes(1, 2))
    box = primitives.box()
    return _piece(
        centers[:, None] + box.vertices[:, :3] * SLEEPER * half_gauge @ turns,
        box.vertices[:, 3:] @ turns,
        box.triangles + len(box.vertices) * np.arange(count)[:, None, None],
    )


def _piece(vertices: np.ndarray, normals: np.ndarray, triangles: np.ndarray) -> MeshPiece:
    return MeshPiece(
        vertices.reshape(-1, 3).astype("f4"),
        normals.reshape(-1, 3).astype("f4"),
        triangles.reshape(-1, 3).astype("u4"),
        uvs=None,
        texture=None,
        colors=None,
        base_color=None,
    )

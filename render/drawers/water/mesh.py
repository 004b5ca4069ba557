"""The triangles of a liquid's surface and sides, as fine as one picture needs. No OpenGL.

Vertices are in the liquid's axes, measured from the camera.
"""

import math
from typing import Final

import numpy as np
from numpy.typing import NDArray

from physics.geometry.arrays import Floats
from render.drawers.water.volumes import LiquidVolume
from render.geometry.primitives import Model
from render.options import Quality
from render.viewpoint import Viewpoint

# Where the camera looks, in pixels: how far the mesh may stray from the surface, and the least width of its cells.
# Then the most cells along a side. A software renderer shades small triangles several times over.
DETAIL: Final[dict[Quality, tuple[float, float, int]]] = {"low": (2.0, 30.0, 64), "high": (0.35, 7.0, 256)}


class WaterMesh:
    """A grid over one liquid, fitted to the curvature of its surface and to the camera."""

    def __init__(self, liquid: LiquidVolume, view: Viewpoint, quality: Quality) -> None:
        self._liquid, self._view = liquid, view
        self._xs, self._zs = _grid_lines(liquid, view, quality)
        self._points = np.empty((len(self._zs), len(self._xs), 3), "f4")
        self._points[..., 0], self._points[..., 2] = self._xs - liquid.eye[0], self._zs[:, None] - liquid.eye[2]
        self._heights = liquid.surface.heights(self._xs, self._zs)
        self._points[..., 1] = self._heights - liquid.eye[1]

    def surface(self) -> Model:
        """Return the surface, with positions only. What is out of the picture has no triangles."""
        view, points = self._view, self._points
        across, up, back = np.moveaxis(points @ (view.axes @ self._liquid.axes).T.astype("f4"), -1, 0)
        hidden = np.zeros(np.subtract(points.shape[:2], 1), bool)
        for place, pixels in zip((across, up), view.size, strict=True):
            limit = -back * (pixels / 2 / view.focal_length)
            for out in (place > limit, place < -limit):
                hidden |= out[1:, 1:] & out[1:, :-1] & out[:-1, 1:] & out[:-1, :-1]
        rows, columns = np.nonzero(~hidden)
        width = points.shape[1]
        return Model(points.reshape(-1, 3), _quads(rows * width + columns, width, 1))

    def sides(self) -> Model:
        """Return the sides and bottom that the camera looks in through.

        A vertex is a position, a normal, and its depth in the liquid.
        """
        liquid, (x, y, z) = self._liquid, self._liquid.eye
        strips = []
        for axis, lines, place in ((0, self._xs, x), (2, self._zs, z)):
            if abs(place) > lines[-1]:
                end = slice(-1, None) if place > 0 else slice(1)
                edge = (slice(None), end) if axis == 0 else (end, slice(None))
                floors = liquid.floors(self._xs[edge[1]], self._zs[edge[0]]).ravel()
                strip = np.zeros((len(floors), 2, 7))
                strip[..., :3], strip[..., 3 + axis] = self._points[edge].reshape(-1, 1, 3), np.sign(place)
                strip[:, 1, 6] = np.maximum(self._heights[edge].ravel() - floors, 0)
                strip[:, 1, 1] -= strip[:, 1, 6]
                strips.append(strip)
        if y < -liquid.depth:
            strip = np.zeros((2, 2, 7))
            strip[..., :3] = self._points[[0, -1]][:, [0, -1]]
            strip[..., 1], strip[..., 4], strip[..., 6] = -liquid.depth - y, -1, liquid.depth
            strips.append(strip)
        elif not strips and y < liquid.surface.heights(np.array([x]), np.array([z]))[0, 0]:
            strips.append(self._underwater_quad())
        pairs = np.concatenate([np.empty((0, 2, 7)), *strips])
        firsts = np.delete(np.arange(len(pairs)), np.cumsum([len(strip) for strip in strips], dtype=int) - 1)
        return Model(pairs.reshape(-1, 7).astype("f4"), _quads(2 * firsts, 2, 1))

    def _underwater_quad(self) -> Floats:
        """Return the quad that a camera in the liquid looks through. It fills the picture, and has no normal."""
        view, strip = self._view, np.zeros((2, 2, 7))
        corners = np.array(
            [[(x, y, -view.focal_length) for y in (-view.size[1], view.size[1])] for x in (-view.size[0], view.size[0])]
        )
        strip[..., :3] = corners * (view.near / view.focal_length) @ view.axes @ self._liquid.axes
        strip[..., 6] = self._liquid.depth
        return strip


def _quads(corners: NDArray[np.int64], first: int, second: int) -> NDArray[np.int64]:
    """Return two triangles from each corner, given the steps to its two neighbours."""
    return (corners[:, None] + (0, first, second, second, first, first + second)).reshape(-1, 3)


def _grid_lines(liquid: LiquidVolume, view: Viewpoint, quality: Quality) -> list[Floats]:
    """Return the grid's coordinates along X and Z. They are closest together where the camera looks."""
    tolerance, narrowest, most = DETAIL[quality]
    low, high = liquid.bounds
    ahead = -view.axes[2] @ liquid.axes
    # The foot of the picture is nearer than its middle, and needs more.
    nearest = min(view.focus, abs(liquid.eye[1]) / max(abs(ahead[1]), 1e-9))
    middle = np.clip(liquid.eye + 0.8 * nearest * ahead, low, high)
    distance = max(math.dist(middle, liquid.eye), 0.25 * view.focus)
    pixel, spread = distance * view.pen / view.focal_length, 0.5 * distance
    curvatures = np.sum([own.surface.curvatures(tolerance * pixel) for own in (liquid, liquid.under) if own], axis=0)
    lines = []
    for axis, curvature in zip((0, 2), curvatures, strict=True):
        # A chord of length h strays from its arc by h²/8 times the curvature.
        spacing = max(math.sqrt(8 * tolerance * pixel / max(curvature, 1e-30)), narrowest * pixel)
        ends = np.arcsinh((np.array([low[axis], high[axis]]) - middle[axis]) / spread)
        count = min(math.ceil(np.ptp(ends) * spread / spacing), most)
        places = middle[axis] + spread * np.sinh(np.linspace(ends[0], ends[1], max(count, 1) + 1))
        places[[0, -1]] = low[axis], high[axis]
        lines.append(places)
    return lines

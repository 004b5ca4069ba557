"""The endless things: planes and the sky."""

import math
from typing import Final

import moderngl
import numpy as np

from physics.geometry.rotations import matrix_of, rotate
from render.drawer import Picture
from render.geometry.layout import COLOR, MATERIAL, OFFSET, PATTERN, ROTATION, SLOT
from render.gpu.batches import material_defines
from render.gpu.programs import TEXTURE_UNITS, Drawable, Programs
from render.panorama import Panorama
from render.viewpoint import Viewpoint

FAN: Final = np.array([(0, 0, 1), (1, 0, 0), (0, -1, 0), (-1, 0, 0), (0, 1, 0), (1, 0, 0)], "f4")
QUADRANTS: Final = ((-1, -1), (1, -1), (-1, 1), (1, 1))
GRID_PERIOD: Final = 10.0  # m; the widest spacing of lines.


class Backdrop:
    """Draws the endless planes, and the sky behind everything."""

    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._planes = Drawable(
            programs,
            ("1f 3f 3f 3f 3f 3f", "slot", "color", "pattern", "axis_x", "axis_y", "eye"),
            ("3f", "corner"),
            FAN,
            mode=moderngl.TRIANGLE_FAN,
            vertex_count=len(FAN),
        )
        self._sky = Drawable(programs, vertex_count=3)
        self._rows, self._materials = np.empty(0), np.empty(0, int)
        self._mode: tuple[str, ...] = ()  # The define for a transparent background, or for a sky's image.
        self._panorama: tuple[Panorama, moderngl.Texture] | None = None
        self._uniforms: dict[str, object] = {}
        self._section: dict[str, object] = {}  # The uniforms of a flat view's background.

    def arrange(self, picture: Picture) -> None:
        """Place the planes for one picture, and find out whether any sky shows."""
        rows, poses, view = picture.layout.group("plane").copy(), picture.poses, picture.view
        slots = rows[:, SLOT].astype(int)
        unpainted = np.array([picture.frame.nodes[slot].color is None for slot in slots.tolist()], bool)
        rows[unpainted & (rows[:, MATERIAL] == 0), COLOR] = picture.lighting.ground
        axes = matrix_of(poses.orientations[slots]) @ matrix_of(rows[:, ROTATION])
        origins = poses.origins[slots] + rotate(poses.orientations[slots], rows[:, OFFSET])
        eyes = np.einsum("nij,ni->nj", axes, view.eye - origins)
        eyes[:, ::2] = (eyes[:, ::2] + GRID_PERIOD / 2) % GRID_PERIOD - GRID_PERIOD / 2
        # From behind, a plane is not drawn: a camera outside a room of planes sees in.
        edge_on = (abs(axes[..., 1] @ view.axes[2]) < 1e-6) & (view.zoom > 1)
        facing = (eyes[:, 1] > 0) & ~edge_on
        drawn = np.column_stack([slots, rows[:, COLOR], rows[:, PATTERN], axes[..., 0], axes[..., 1], eyes])
        self._rows = drawn[facing]
        self._materials = rows[facing, MATERIAL].astype(int)
        corners = np.column_stack([np.multiply(QUADRANTS, view.size) / 2, np.full(4, -view.focal_length)]) @ view.axes
        self._sky.instance_count = int(
            not (axes[facing, :, 1] @ corners.T < -1).all(axis=1).any()
        )  # Unless a plane hides it.
        self._uniforms = {"other_grid": _other_grid(view), "reach": view.target_distance}
        self._uniforms["target"] = -view.axes[2] * view.target_distance
        self._section = {}
        self._use_panorama(picture.lighting.panorama)
        self._mode = ("MATTE",) if picture.options.transparent else ("PANORAMA",) * (self._panorama is not None)
        if view.zoom > 1:
            target = np.array(view.camera.target)
            self._section = {"grid_middle": target % GRID_PERIOD, "ground": (0, 0, 0, 1e9), "ground_color": (0, 0, 0)}
            if edge_on.any():
                ground = int(np.where(edge_on, axes[:, 1, 1], -2).argmax())
                normal = axes[ground, :, 1]
                self._section["ground"] = (*normal, (target - origins[ground]) @ normal)
                self._section["ground_color"] = rows[ground, COLOR]

    def _use_panorama(self, panorama: Panorama | None) -> None:
        """Bind the sky's image, which is uploaded only when it is another."""
        if self._panorama and self._panorama[0] is not panorama:
            self._panorama[1].release()
            self._panorama = None
        if panorama and not self._panorama:
            height, width, _ = panorama.pixels.shape
            texture = self._programs.ctx.texture((width, height), 3, panorama.pixels.tobytes(), dtype="f2")
            texture.build_mipmaps()
            texture.repeat_y = False
            self._panorama = panorama, texture
        if self._panorama:
            self._panorama[1].use(TEXTURE_UNITS["panorama"])

    def draw_planes(self, fragment: str, *defines: str) -> None:
        """Draw the planes with a fragment shader, which is "plane" or "silhouette"."""
        for material in np.unique(self._materials).tolist():
            self._planes.set_rows(self._rows[self._materials == material])
            own = (*material_defines(material), *self._mode) if fragment == "plane" else ()
            self._planes.draw(self._programs.prepare("plane", fragment, *own, *defines, **self._uniforms))

    def draw_sky(self) -> None:
        if "MATTE" in self._mode:
            return
        if self._section:
            self._sky.instance_count = 1
            self._sky.draw(self._programs.prepare("screen", "sky", "SECTION", **self._uniforms, **self._section))
        else:
            self._sky.draw(self._programs.prepare("screen", "sky", *self._mode))

    def release(self) -> None:
        self._planes.release()
        self._sky.release()
        self._use_panorama(None)


def _other_grid(view: Viewpoint) -> tuple[float, float]:
    """Return the second grid's lines per metre, and their strength.

    Lines every 10 cm fade in for a close view, and every 10 m for a wide one.
    """
    decades = math.log10(view.target_distance * view.size[1] / view.focal_length / 6)
    strength = min(max(2 * abs(decades) - 0.6, 0.0), 1.0)
    return (10.0, 0.6 * strength) if decades < 0 else (1 / GRID_PERIOD, strength)

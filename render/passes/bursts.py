"""The flash, fire and smoke of blasts, and the dust of breaks. They depend on the frame's bursts and the time alone."""

import zlib
from typing import Any, Final

import moderngl
import numpy as np

from physics.frame import Burst
from physics.geometry.arrays import Floats, unit
from render.colors import linear, srgb
from render.drawer import Picture
from render.drawers import color_of
from render.gpu.framebuffers import SceneBuffer
from render.gpu.programs import Drawable, Programs

# The columns of a puff's row, for shaders/puff.vert. A puff with no opacity is a glow, which only adds light.
ROW_LAYOUT: Final = ("3f 1f 3f 1f 1f 1f", "middle", "radius", "color", "opacity", "heat", "seed")
MIDDLE, RADIUS, COLOR, OPACITY, HEAT, SEED = slice(0, 3), 3, slice(4, 7), 7, 8, 9
SMOKE_PUFFS: Final = 40
SPARKS: Final = 36
SOOT, ASH = np.array([0.04, 0.036, 0.033]), np.array([0.42, 0.41, 0.4])
FLASH: Final = np.array([9.0, 4.6, 1.6])  # The light on what is beside a blast, at its peak.
FLASH_SHARE: Final = 0.06  # Of a blast's life, for its light to fall to 1/e.
# How much dust each material raises. Any other raises 0.7.
DUSTINESS: Final = {"concrete": 1.0, "wood": 0.6, "ice": 0.5, "foam": 0.4, "glass": 0.25, "steel": 0.15, "rubber": 0.1}


class Bursts:
    """Draws bursts as puffs that face the camera, the farthest first."""

    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._puffs = Drawable(programs, ROW_LAYOUT, vertex_count=6)

    def arrange(self, picture: Picture) -> dict[str, Any]:
        """Place the puffs, and return the uniforms by which the brightest flash lights solids."""
        eye, time = picture.view.eye, picture.poses.time
        live = [(burst, age) for burst in picture.frame.bursts if 0 < (age := (time - burst.time) / burst.seconds) < 1]
        rows = np.vstack([np.empty((0, 10)), *((_dust if burst.whole else _blast)(burst, age) for burst, age in live)])
        rows[:, MIDDLE] -= eye
        self._puffs.set_rows(rows[np.argsort(rows[:, MIDDLE] @ picture.view.axes[2], kind="stable")])
        if not (blasts := [entry for entry in live if entry[0].whole is None]):
            return {"flash": np.array([0, 0, 0, 1]), "flash_light": np.zeros(3)}
        burst, age = min(blasts, key=lambda entry: entry[1])
        # From a little above, or one that lies on the ground would not light it.
        place = burst.center + 0.15 * burst.radius * burst.up - eye
        return {"flash": np.append(place, 0.45 * burst.radius), "flash_light": FLASH * np.exp(-age / FLASH_SHARE)}

    def draw(self, scene: SceneBuffer) -> None:
        """Draw the puffs over the scene. They thin out where they near a solid, so that none shows a cut edge."""
        if self._puffs.instance_count:
            scene.begin_soft_edges()
            # The shader compares depths itself, so that liquids and glass hide nothing.
            self._programs.ctx.disable(moderngl.DEPTH_TEST)
            self._puffs.draw(self._programs.prepare("puff", "puff", f"SAMPLES {scene.samples}"))
            self._programs.ctx.enable(moderngl.DEPTH_TEST)
            scene.framebuffer.use()

    def release(self) -> None:
        self._puffs.release()


def _chances(burst: Burst, count: int) -> tuple[Floats, Floats]:
    """Return a direction and four numbers from 0 to 1 for each puff, which are the same whenever a burst is drawn."""
    random = np.random.default_rng(zlib.crc32(np.append(burst.center, burst.time).tobytes()))
    return unit(random.standard_normal((count, 3))), random.random((4, count))


def _blast(burst: Burst, age: float) -> Floats:
    """Return a fireball that cools to smoke and rises, with sparks and a glow. `age` runs from 0 to 1."""
    ways, (depth, size, cooling, seed) = _chances(burst, SMOKE_PUFFS + SPARKS + 1)
    ways += burst.up * (0.6 * np.maximum(-ways @ burst.up, 0))[:, None]
    rows, grown = np.zeros((len(ways), 10)), 1 - np.exp(-age / 0.035)
    reaches, heat = 0.38 * np.sqrt(depth) * (grown + 0.5 * age), np.exp(-age / (0.07 + 0.13 * cooling * (1.2 - depth)))
    rows[:, MIDDLE] = ways * reaches[:, None] + np.outer(age * (0.25 + 0.4 * cooling), burst.up)
    rows[:, RADIUS] = (0.11 + 0.09 * size) * (0.25 + 0.75 * grown + 0.7 * age)
    rows[:, COLOR] = SOOT + np.outer(np.clip(2.5 * age - 0.2, 0, 1) * (0.4 + 0.6 * size), ASH - SOOT)
    # It thins soon, so as not to hide what the blast has thrown.
    rows[:, OPACITY] = 1e-4 + np.maximum(1 - age / (0.55 + 0.45 * seed), 0) ** 2.2
    rows[:, HEAT], rows[:, SEED] = 1.3 * heat, seed

    sparks, flown = slice(SMOKE_PUFFS, -1), 1 - np.exp(-age / 0.09)
    rows[sparks, MIDDLE] = ways[sparks] * (0.45 + 0.6 * depth[sparks, None]) * flown - burst.up * 1.5 * age**2
    rows[sparks, RADIUS], rows[sparks, OPACITY] = 0.008 + 0.012 * size[sparks], 0
    rows[sparks, HEAT] = 2.5 * np.maximum(1 - age / (0.12 + 0.25 * cooling[sparks]), 0)
    rows[-1] = 0
    rows[-1, RADIUS], rows[-1, HEAT] = 0.45 + 0.5 * grown, 1.6 * np.exp(-age / 0.035)

    rows[:, :4] *= burst.radius
    rows[:, MIDDLE] += burst.center
    return np.asarray(rows[(rows[:, OPACITY] > 0.004) | ((rows[:, OPACITY] == 0) & (rows[:, HEAT] > 0.01))])


def _dust(burst: Burst, age: float) -> Floats:
    """Return a puff for each of a break's places, which drifts from the blow and thins out."""
    assert burst.whole is not None
    ways, (speed, size, _, seed) = _chances(burst, len(burst.places))
    rows, grown = np.zeros((len(ways), 10)), 1 - np.exp(-age / 0.14)
    ways += 0.5 * unit(burst.places - burst.center) + 0.4 * burst.up
    rows[:, MIDDLE] = burst.places + ways * (burst.radius * (0.35 + 0.7 * speed) * (grown + 0.4 * age))[:, None]
    rows[:, RADIUS] = burst.radius * (0.35 + 0.4 * size) * (0.35 + grown + 0.6 * age)
    rows[:, COLOR] = 0.45 * linear(srgb(burst.whole.inner_color or color_of(burst.whole))) + 0.25
    rows[:, OPACITY] = (
        1e-4 + 0.65 * DUSTINESS.get(burst.whole.material or "", 0.7) * min(30 * age, 1) * (1 - age) ** 2.5
    )
    rows[:, SEED] = seed
    return rows

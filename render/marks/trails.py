"""Trails: a line behind a body, with a strobe mark at even times, so that their spacing shows its speed."""

import math
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats
from render.camera import project
from render.marks.marks import STROBE_SECONDS, TRAIL_SECONDS, Trail
from render.marks.sketch import PLATE, WHITE, Sketch
from render.viewpoint import Viewpoint

TAPER_SECONDS: Final = 2.0  # The oldest part thins away.
CROWDED: Final = 0.6  # The widest that a strobe mark is, as a share of the way to the next.
# In ems.
WIDTH: Final = 0.14
STROBE_WIDTH: Final = 0.4


def pixels_of(points: Floats, view: Viewpoint) -> Floats:
    """Project points of the world into the picture. Those behind the near plane give NaN."""
    seen = project(view.camera, points, *view.size)
    return np.where(seen[..., 2:] > view.near, seen[..., :2], np.nan)


def draw_trail(sketch: Sketch, trail: Trail, now: float, center: Floats, view: Viewpoint, em: int) -> None:
    """Draw a trail up to a time, at which its body is at `center`."""
    past = (trail.times < now) & (trail.times >= now - TRAIL_SECONDS)
    if not past.any():
        return
    times, points = np.append(trail.times[past], now), np.vstack([trail.points[past], center])

    def taper(at: Floats) -> Floats:
        return np.asarray(np.clip((at - now + TRAIL_SECONDS) / TAPER_SECONDS, 0, 1))

    pixels = pixels_of(points, view)
    # A slow body has many steps to a pixel.
    way = np.concatenate([[0], np.nan_to_num(np.hypot(*np.diff(pixels, axis=0).T), nan=2).cumsum()])
    kept = np.union1d(np.unique(way // 2, return_index=True)[1], [len(way) - 1])
    if len(kept) > 2:
        widths = max(WIDTH * em, 1.5) * taper(times[kept[1:]])
        sketch.curve(pixels[kept], 1.7 * widths, PLATE)
        sketch.curve(pixels[kept], widths, trail.color)
    strobes = STROBE_SECONDS * np.arange(math.ceil(times[0] / STROBE_SECONDS - 1e-6), now / STROBE_SECONDS)
    spots = pixels_of(np.column_stack([np.interp(strobes, times, axis) for axis in points.T]), view)
    # Marks shrink where they crowd, or a slow body would leave a white bar, and one at rest a spot.
    gaps = np.hypot(*np.diff(np.vstack([spots, pixels[-1:]]), axis=0).T)
    gaps = np.fmax(gaps, np.append(0, gaps[:-1]))
    widths = np.fmin(STROBE_WIDTH * em * taper(strobes), CROWDED * gaps)
    spots[widths < 1] = np.nan
    sketch.dots(spots, 1.4 * widths, PLATE)
    sketch.dots(spots, widths, WHITE)

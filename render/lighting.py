"""Turns a scene's look into the light that the shaders work with."""

import math
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Final

import numpy as np
from msgspec.structs import asdict

from physics.geometry.arrays import Floats
from physics.model.look import Look, Preset, filled
from render.colors import linear, srgb

LUMA: Final = np.array([0.2126, 0.7152, 0.0722])


@dataclass(frozen=True)
class Staging:
    """What a preset has besides its keys."""

    disc: float = 1.0  # How brightly the sun itself shows.
    glow: float = 0.0  # Of the sun's colour, in the sky on its side.
    stars: float = 0.0
    spot: float = 0.0  # How far the ground dims, away from what the camera looks at.
    rim: float = 0.0  # A back light on outlines, which parts dark bodies from a dark background.
    lamps: float = 0.0  # The brightness of the tall lights that metal mirrors.
    haze: float = 11.0  # The ground is half lost at so many times the distance to the camera's target.


STAGINGS: Final[dict[Preset, Staging]] = {
    "day": Staging(glow=0.1, lamps=0.4),
    "sunset": Staging(glow=0.55, lamps=0.3, rim=0.08),
    "night": Staging(glow=0.02, stars=1.0, spot=0.55, rim=0.16, lamps=0.35, haze=7.0),
    "studio": Staging(disc=0.0, spot=0.12, lamps=0.5, haze=2.8),
    "dark": Staging(disc=0.0, spot=0.8, rim=0.2, lamps=0.9, haze=2.8),
}


@dataclass(frozen=True, eq=False)
class Lighting:
    """The light of one look. Colours are linear, and the exposure is in them."""

    sun_axes: Floats  # The sun's right, up and backward directions, as rows.
    ground: Floats  # The albedo of planes with no colour of their own.
    uniforms: dict[str, Any]  # Those of shaders/common.glsl, sky.glsl and light.glsl.

    @property
    def sun(self) -> Floats:
        """The direction towards the sun."""
        return np.asarray(self.sun_axes[2])


def lighting_of(look: Look) -> Lighting:
    """Work out the sun, the sky and the light that they shed."""
    keys, staging, gain = SimpleNamespace(**asdict(filled(look))), STAGINGS[look.preset], 2.0**look.exposure
    axes = _sun_axes(math.radians(keys.sun_azimuth), math.radians(keys.sun_elevation))
    sun_color, zenith, horizon, ground = (
        linear(srgb(color)) for color in (keys.sun_color, keys.sky_color, keys.horizon_color, keys.ground_color)
    )
    sunlight = gain * keys.sun_strength * sun_color
    # The eye discounts much of the sky's colour, so its light is paler than it is.
    above = gain * keys.sky_light * (0.74 + 0.26 * _hue(_hue(zenith) + 0.25 * _hue(horizon)))
    daylight = above + sunlight * axes[2, 1]
    below = 0.1 * above + 0.12 * ground * daylight
    # A fill light from across the sun gives each shaded side of a box its own tone.
    fill = np.outer(axes[0] - 0.3 * axes[2] * (1, 0, 1), 0.26 * above)
    return Lighting(
        axes,
        ground,
        {
            "sun": axes[2],
            "sunlight": sunlight,
            "daylight": daylight,
            "ambient": (above + below) / 2,
            "ambient_slope": np.outer((0, 1, 0), (above - below) / 2) + fill,
            "zenith": gain * zenith,
            "horizon": gain * horizon,
            "sun_glow": staging.glow * sunlight * sun_color,
            "sun_disc": staging.disc * 5 * sunlight,
            "ground_light": ground * daylight,
            "rim_light": staging.rim * _hue(above + 1e-9) * float(daylight @ LUMA),
            "lamp_light": staging.lamps * (above + sunlight),
            "cloudiness": float(keys.clouds),
            "starlight": gain * staging.stars,
            "spot": staging.spot,
            "haze_reach": staging.haze,
            "ruling_strength": 0.4 * keys.grid,
        },
    )


def _hue(color: Floats) -> Floats:
    """Return a colour at a luminance of 1. Black is taken to be grey."""
    return np.asarray((color + 1e-4) / ((color + 1e-4) @ LUMA))


def _sun_axes(azimuth: float, elevation: float) -> Floats:
    level = np.array([math.sin(azimuth), 0.0, math.cos(azimuth)])
    back = level * math.cos(elevation) + (0.0, math.sin(elevation), 0.0)
    right = np.array([level[2], 0.0, -level[0]])
    return np.array([right, np.cross(back, right), back])

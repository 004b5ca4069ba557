"""Turns a scene's look into the light that the shaders work with."""

import math
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Final

import numpy as np
from msgspec.structs import asdict, replace

from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.model.look import Look, Preset, filled
from render.colors import LUMA, linear, srgb
from render.panorama import Panorama, load_panorama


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
IMAGE_STAGING: Final = Staging(haze=3.0)


@dataclass(frozen=True, eq=False)
class Lighting:
    """The light of one look. Colours are linear, and the exposure is in them."""

    keys: Look  # With the value in force for each.
    panorama: Panorama | None
    problem: str  # Why the sky's image could not be read, if it could not.
    sun_axes: Floats  # The sun's right, up and backward directions, as rows.
    ground: Floats  # The albedo of planes with no colour of their own.
    uniforms: dict[str, Any]  # Those of shaders/common.glsl, sky.glsl and light.glsl.

    @property
    def sun(self) -> Floats:
        """The direction towards the sun."""
        return np.asarray(self.sun_axes[2])


def _keys_in_force(look: Look, panorama: Panorama | None) -> Look:
    """Return a look with a value for each key that it leaves unset: that of its sky's image, or else its preset's."""
    if panorama is None:
        return filled(look)
    x, y, z = panorama.sun.tolist()
    found = {
        "sun_azimuth": round((math.degrees(math.atan2(x, z)) + look.sky_rotation + 180) % 360 - 180, 1),
        "sun_elevation": round(math.degrees(math.asin(min(max(y, 0), 1))), 1),
        "sun_color": _code(panorama.sunlight / (panorama.sunlight.max() + 1e-9)),
        "sun_strength": round(float(panorama.sunlight.max()), 3),
        "sky_light": round(_level_light(panorama), 3),
    }
    return filled(replace(look, **{key: value for key, value in found.items() if getattr(look, key) is None}))


def lighting_of(look: Look) -> Lighting:
    """Work out the sun, the sky and the light that they shed. A sky's image that cannot be read is left out."""
    panorama, problem = None, ""
    try:
        panorama = load_panorama(Path(look.sky_image)) if look.sky_image else None
    except SceneError as error:
        problem = str(error)
    in_force = _keys_in_force(look, panorama)
    keys, staging, gain = SimpleNamespace(**asdict(in_force)), STAGINGS[look.preset], 2.0**look.exposure
    axes = _sun_axes(math.radians(keys.sun_azimuth), math.radians(keys.sun_elevation))
    sun_color, zenith, horizon, ground = (
        linear(srgb(color)) for color in (keys.sun_color, keys.sky_color, keys.horizon_color, keys.ground_color)
    )
    sunlight = gain * keys.sun_strength * sun_color
    # The eye discounts much of the sky's colour, so its light is paler than it is.
    above = gain * keys.sky_light * (0.74 + 0.26 * _hue(_hue(zenith) + 0.25 * _hue(horizon)))
    imaged: dict[str, Any] = {"panorama_gain": 0.0}
    if panorama:
        turn, share = math.radians(look.sky_rotation), gain * keys.sky_light / _level_light(panorama)
        above = share * np.maximum(panorama.ambient + panorama.ambient_slope[1], 0)
        zenith, horizon, staging = panorama.zenith, panorama.horizon, IMAGE_STAGING
        imaged = {
            "ambient": share * panorama.ambient,
            "ambient_slope": share * _sun_axes(turn, 0).T @ panorama.ambient_slope,
            "panorama_gain": gain,
            "panorama_turn": turn / (2 * math.pi),
        }
    daylight = above + sunlight * axes[2, 1]
    below = 0.1 * above + 0.12 * ground * daylight
    # A fill light from across the sun gives each shaded side of a box its own tone.
    fill = np.outer(axes[0] - 0.3 * axes[2] * (1, 0, 1), 0.26 * above)
    return Lighting(
        in_force,
        panorama,
        problem,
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
        }
        | imaged,
    )


def _level_light(panorama: Panorama) -> float:
    """Return the light that an image sheds on a level face, without its sun."""
    return max(float((panorama.ambient + panorama.ambient_slope[1]) @ LUMA), 1e-3)


def _code(color: Floats) -> str:
    """Return a linear colour as "#rrggbb"."""
    return "#" + np.rint(255 * color ** (1 / 2.2)).astype("u1").tobytes().hex()


def _hue(color: Floats) -> Floats:
    """Return a colour at a luminance of 1. Black is taken to be grey."""
    return np.asarray((color + 1e-4) / ((color + 1e-4) @ LUMA))


def _sun_axes(azimuth: float, elevation: float) -> Floats:
    level = np.array([math.sin(azimuth), 0.0, math.cos(azimuth)])
    back = level * math.cos(elevation) + (0.0, math.sin(elevation), 0.0)
    right = np.array([level[2], 0.0, -level[0]])
    return np.array([right, np.cross(back, right), back])

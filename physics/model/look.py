"""How a scene is lit and what surrounds it."""

from typing import Annotated, Final, Literal

from msgspec import Meta
from msgspec.structs import asdict, replace

from physics.model.keys import Color, Spec, about

Preset = Literal["day", "sunset", "night", "studio", "dark"]
Bearing = Annotated[float, Meta(ge=-360, le=360)]
Strength = Annotated[float, Meta(ge=0, le=100)]

SKY_SUFFIXES: Final = (".hdr", ".exr")


class Look(Spec, frozen=True, kw_only=True):
    """The light, the sky and the ground. It changes pictures, and never the simulation."""

    preset: Annotated[Preset, about("What its other keys start from.")] = "day"
    exposure: Annotated[float, Meta(ge=-10, le=10), about("Each stop doubles all of the light.", "stops", (-3, 3))] = (
        0.0
    )
    sun_azimuth: Annotated[
        Bearing | None, about("Where the sun stands: 0 is towards +Z, and 90 towards +X.", "°", (-180, 180), "Sun")
    ] = None
    sun_elevation: Annotated[
        Annotated[float, Meta(ge=0, le=90)] | None, about("The sun's height over the horizon.", "°", (0, 90), "Sun")
    ] = None
    sun_color: Annotated[Color | None, about("The colour of its light.", group="Sun")] = None
    sun_strength: Annotated[
        Strength | None, about("At 1, it alone shows a face that is square to it in its own colour.", "", (0, 3), "Sun")
    ] = None
    sky_color: Annotated[Color | None, about("The sky overhead.", group="Sky")] = None
    horizon_color: Annotated[Color | None, about("The sky at the horizon, and the haze.", group="Sky")] = None
    sky_light: Annotated[
        Strength | None, about("The light that the sky sheds on a level face. It fills shadows.", "", (0, 1.5), "Sky")
    ] = None
    clouds: Annotated[Annotated[float, Meta(ge=0, le=1)] | None, about("How cloudy the sky is.", "", (0, 1), "Sky")] = (
        None
    )
    sky_image: Annotated[
        str | None,
        about(
            "An equirectangular .hdr or .exr image, which is the sky and gives the light. Drop one on the window.",
            group="Sky",
            mesh_file=True,
        ),
    ] = None
    sky_rotation: Annotated[Bearing, about("Turns that image anticlockwise, from above.", "°", (-180, 180), "Sky")] = (
        0.0
    )
    ground_color: Annotated[
        Color | None, about("The colour of planes that have no `color` or `material`.", group="Ground")
    ] = None
    grid: Annotated[
        Annotated[float, Meta(ge=0, le=1)] | None, about("How strongly planes are ruled.", "", (0, 1), "Ground")
    ] = None


# fmt: off
PRESETS: Final[dict[Preset, Look]] = {
    "day": Look(
        sun_azimuth=-51, sun_elevation=52, sun_color="#fff6e6", sun_strength=0.84,
        sky_color="#3f8bea", horizon_color="#d9e8f7", sky_light=0.44, clouds=0.45,
        ground_color="#dfd2b6", grid=0.4,
    ),
    "sunset": Look(
        sun_azimuth=-50, sun_elevation=17, sun_color="#ffcf94", sun_strength=1.5,
        sky_color="#3f5fae", horizon_color="#ffb583", sky_light=0.31, clouds=0.4,
        ground_color="#b3b0b4", grid=0.35,
    ),
    "night": Look(
        sun_azimuth=-52, sun_elevation=44, sun_color="#e9f0ff", sun_strength=1.2,
        sky_color="#050d20", horizon_color="#1c3356", sky_light=0.26, clouds=0,
        ground_color="#364561", grid=0.45,
    ),
    "studio": Look(
        sun_azimuth=-48, sun_elevation=56, sun_color="#fffcf7", sun_strength=0.68,
        sky_color="#e6e8ec", horizon_color="#f1f2f4", sky_light=0.5, clouds=0,
        ground_color="#f0f0f1", grid=0,
    ),
    "dark": Look(
        sun_azimuth=-52, sun_elevation=56, sun_color="#fffaf2", sun_strength=1.08,
        sky_color="#0b0c0f", horizon_color="#131418", sky_light=0.4, clouds=0,
        ground_color="#34363c", grid=0.3,
    ),
}
# fmt: on


def filled(look: Look) -> Look:
    """Return a look with its preset's value for each key that it leaves unset."""
    return replace(PRESETS[look.preset], **{key: value for key, value in asdict(look).items() if value is not None})

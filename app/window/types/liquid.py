"""Free liquid, taps, and the palette's vessels in the editor."""

import math
from dataclasses import replace
from typing import Any, Final

import numpy as np

from app.window.common.geometry import WORLD, Isometry, Ray
from app.window.common.nodes import pose_of
from app.window.types import presets
from app.window.types.editor_type import EditorType, Note, PaletteEntry, RowOverride, ShownValue
from app.window.types.icons import BOX, Icon, Picture, arc, block, stroke
from app.window.types.joints import NO_DEFAULT, holdable_names
from app.window.types.scaling import scale_extent
from physics.geometry.arrays import Floats
from physics.liquid.vessels import particle_count
from physics.liquid.view import LiquidView
from physics.model.keys import Key
from physics.model.liquid import Liquid, LiquidPose, TapField
from physics.model.shapes import Box, Cylinder, Shape
from physics.simulation import Simulation
from render.drawers.liquid.taps import RINGS

# A spout's girth and length, in radii of its jet.
GIRTH: Final = RINGS[-1][0]
LENGTH: Final = RINGS[-1][2]
_BLUE: Final = "#4cc3e8"
_BLOCK: Final[Picture] = [
    *BOX,
    (0.85, [(0, -0.3), *arc(0, 0.3, 0.3, 0.3, -32, 212)]),
]
_TAP: Final[Picture] = [
    (-0.2, block(-0.22, -0.04, -0.85, -0.5)),
    (0.3, block(-0.45, 0.19, -0.98, -0.8)),
    *stroke([(-0.95, -0.42), *arc(0.15, -0.12, 0.3, 0.3, -90, 0), (0.45, 0.08)], 0.17),
    (0.6, [(0.45, 0.22), *arc(0.45, 0.72, 0.25, 0.25, -32, 212)]),
]


def _through_particles(sim: Simulation, liquid: Liquid, ray: Ray) -> tuple[float, float] | None:
    """Return the distances of the first and the last particle that a ray touches."""
    if (drops := sim.frame().view(LiquidView).drops.get(sim.slot_of(liquid.name))) is None:
        return None
    offsets = drops.offsets + (drops.origin - ray.origin)
    depths = offsets @ ray.direction
    misses = np.einsum("ij,ij->i", offsets, offsets) - depths**2
    depths = depths[(depths > 0) & (misses < np.maximum(0.75 * drops.spacing, ray.spread / 4 * depths) ** 2)]
    return (float(depths.min()), float(depths.max())) if len(depths) else None


def _bounds_of(liquid: Liquid) -> Floats:
    """Return the two corners of the box that it starts in, in its own frame."""
    if liquid.pose and len(places := liquid.pose.rows()[:, :3]):
        return np.array([places.min(axis=0) - liquid.pose.spacing / 2, places.max(axis=0) + liquid.pose.spacing / 2])
    return np.outer((-0.5, 0.5), liquid.size if liquid.size and not liquid.pose else np.full(3, 0.01))


def _silhouette(liquid: Liquid) -> list[tuple[Shape, Isometry]]:
    low, high = _bounds_of(liquid).astype(float)
    return [(Box(size=tuple((high - low).tolist())), Isometry((low + high) / 2, np.eye(3)))]


def _scaled(liquid: Liquid, factors: Floats) -> dict[str, Any]:
    """Return a liquid's keys when stretched. One with a pose keeps its form, and its number of particles."""
    if liquid.pose is None:
        return scale_extent(liquid, factors)
    rows = liquid.pose.rows().astype(float) * np.append(factors, np.ones(3))
    return {"pose": LiquidPose.of(liquid.pose.spacing * math.cbrt(factors.prod()), rows)}


def _spacing_in_force(sim: Simulation, liquid: Liquid, key: Key) -> ShownValue | None:
    if liquid.spacing is not None or not (spacing := sim.ask(particle_count, liquid.name)[1]):
        return None
    return ShownValue(float(f"{spacing:.3g}"), inherited=True)


def _count_note(sim: Simulation, liquid: Liquid) -> Note | None:
    return f"{sim.ask(particle_count, liquid.name)[0]:,} particles", False


LIQUID: Final = EditorType(
    dynamic=True,
    flows=True,
    icon=Icon(_BLOCK, _BLUE),
    palette=(
        PaletteEntry(
            Liquid(name="liquid", size=(0.8, 0.8, 0.8)),
            (0.4, 0.4, 0.4),
            "A block of water that splashes and pours. Drop it on a cup to fill that.",
            follows="bucket",
        ),
    ),
    half_extents=lambda liquid: np.asarray(abs(_bounds_of(liquid)).max(axis=0), float),
    silhouette=_silhouette,
    volume=_through_particles,
    scaled=_scaled,
    presets=(presets.LIQUIDS,),
    readouts=("volume", "mass", "speed"),
    status=lambda sim, liquid: "" if sim.get(liquid.name, "volume") else "Empty",
    first_groups=("Liquid", "Placement", "Motion"),
    rows={
        "spacing": RowOverride(shown=_spacing_in_force, note=_count_note),
        "pose": RowOverride(forget_button="Lay it out anew"),
    },
)


def _spout_of(sim: Simulation, tap: TapField) -> tuple[Floats, float]:
    pose = pose_of(sim, tap.name)
    return np.array([pose.position, pose.point((0, -LENGTH * tap.radius, 0))]), GIRTH * tap.radius


def _spout_shape(tap: TapField) -> list[tuple[Shape, Isometry]]:
    length = LENGTH * tap.radius
    return [
        (Cylinder(radius=GIRTH * tap.radius, height=length), replace(WORLD, position=np.array([0, -length / 2, 0])))
    ]


def _status_of_tap(sim: Simulation, tap: TapField) -> str:
    return "Running" if sim.get(tap.name, "flow") else "Stopped" if tap.speed else "Shut"


def _liquid_names(sim: Simulation, tap: TapField) -> list[str | None]:
    return [name for name, node in sim.nodes.items() if isinstance(node, Liquid)]


def _liquid_note(sim: Simulation, tap: TapField) -> Note | None:
    return None if sim.nodes[tap.liquid].enabled else (f'No effect while "{tap.liquid}" is not enabled.', True)


TAP: Final = EditorType(
    icon=Icon(_TAP, _BLUE),
    palette=(
        PaletteEntry(
            TapField(name="tap", liquid="tap water", radius=0.09, speed=1.2),
            (0.14, 1.44, 0.14),
            "It runs over what you drop it on. On a body's side, it rides on that.",
        ),
    ),
    framed_with=lambda sim, tap: [tap.liquid, *[tap.on] * bool(tap.on)],
    half_extents=lambda tap: np.array([GIRTH, LENGTH, GIRTH]) * tap.radius,
    silhouette=_spout_shape,
    volume=None,
    line=_spout_of,
    seated=lambda tap, point, normal: (point + normal * LENGTH * tap.radius, normal),
    grabbable=lambda tap: True,
    moves_in_play=True,
    readouts=("flow",),
    status=_status_of_tap,
    first_groups=("Tap", "Placement"),
    rows={
        "liquid": replace(NO_DEFAULT, names=_liquid_names, note=_liquid_note),
        "on": replace(
            NO_DEFAULT,
            shown=lambda sim, tap, key: ShownValue(tap.on),
            names=lambda sim, tap: [None, *holdable_names(sim, None)],
            null_name=lambda tap: "the world",
        ),
    },
)

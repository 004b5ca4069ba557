"""Ropes and cloth in the editor."""

from dataclasses import replace
from typing import Any, Final

import msgspec
import numpy as np

from app.window.common.geometry import Ray
from app.window.types import presets
from app.window.types.editor_type import DYNAMIC_READOUTS, ESSENTIALS, EditorType, PaletteEntry, RowOverride, ThinTarget
from app.window.types.icons import Icon, Picture, arc, stroke
from app.window.types.solids import worked_out_if_null
from physics.geometry.arrays import Floats
from physics.geometry.mesh_files import load_mesh
from physics.model.soft import Cloth, Rope, SoftBody
from physics.simulation import Simulation

_ROPE: Final[Picture] = [
    *stroke([(x / 10, 0.65 - 1.7 * (x / 10) ** 2) for x in range(-8, 9)], 0.1),
    *((0.55, arc(x, -0.55, 0.2, 0.2)) for x in (-0.8, 0.8)),
]
_CLOTH: Final[Picture] = [
    (light, [(x, -0.75 + sag), (x + 0.45, -0.75 + next_sag), (x + 0.45, 0.6 + 2 * next_sag), (x, 0.6 + 2 * sag)])
    for light, x, sag, next_sag in (
        (0.2, -0.9, 0, 0.15),
        (-0.2, -0.45, 0.15, 0),
        (0.2, 0, 0, 0.15),
        (-0.2, 0.45, 0.15, 0),
    )
]
ROPE_ICON: Final = Icon(_ROPE, "#e0b072")


def _at_rest(body: SoftBody) -> dict[str, Any]:
    """Return a soft body's pose without its motion."""
    if body.pose is None:
        return {"pose": None}
    still = tuple((*row[:3], 0, 0, 0) for row in body.pose.particles)
    return {"pose": msgspec.structs.replace(body.pose, particles=still)}


def _nearest_on_segments(sim: Simulation, rope: Rope, ray: Ray) -> Floats:
    """Return the point of each intact segment that is nearest to a ray."""
    mesh = sim.data_of(rope.name)
    assert mesh is not None
    return np.asarray(ray.nearest_on(sim.get(rope.name, "particles"))[mesh.elements[:, 0]])


_SOFT: Final = EditorType(
    dynamic=True,
    volume=None,
    grabbable=lambda body: True,
    grab="particle",
    hangs=True,
    at_rest=_at_rest,
    readouts=DYNAMIC_READOUTS,
    first_groups=("Rope", "Cloth", ESSENTIALS, "Strength", "Placement", "Motion"),
    rows={"pose": RowOverride(forget_button="Lay it out anew")},
)

# It has no palette entry, because two clicks make one: see `tools.soft_tools.RopeTool`.
ROPE: Final = replace(
    _SOFT,
    icon=ROPE_ICON,
    thin=ThinTarget(_nearest_on_segments),
    thickness=lambda rope: rope.radius,
    rows={**_SOFT.rows, "points": RowOverride(widget="points"), "length": RowOverride(shown=worked_out_if_null)},
)

CLOTH: Final = replace(
    _SOFT,
    icon=Icon(_CLOTH),
    palette=(
        PaletteEntry(
            Cloth(name="cloth", color="#f06595", size=(2.0, 2.0), thickness=0.02),
            (1.0, 0.6, 1.0),
            "A sheet that drapes. The Pin tool hangs it up.",
        ),
    ),
    preload=lambda cloth: cloth.file and load_mesh(cloth.file),
    thickness=lambda cloth: cloth.thickness,
    presets=(presets.FABRICS,),
    broken_status="Torn",
    rows={
        **_SOFT.rows,
        "size": RowOverride(hidden=lambda cloth: bool(cloth.file)),
        "resolution": RowOverride(hidden=lambda cloth: bool(cloth.file)),
        "scale": RowOverride(hidden=lambda cloth: not cloth.file),
    },
)

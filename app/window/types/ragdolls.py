"""Ragdolls in the editor."""

from typing import Any, Final

import numpy as np

from app.dropping import half_extents
from app.window.common.geometry import Isometry, pose_from_spec, rounded
from app.window.types.editor_type import DYNAMIC_READOUTS, ESSENTIALS, EditorType, PaletteEntry, RowOverride, ShownValue
from app.window.types.icons import Icon, Picture, arc, bar, stroke
from app.window.types.scaling import scale_height
from app.window.types.solids import DRAG_COEFFICIENT_ROW, STATIC_FRICTION_ROW, drag_note
from physics.geometry.arrays import Floats
from physics.model.keys import Key
from physics.model.ragdolls import Ragdoll
from physics.model.shapes import Shape
from physics.ragdoll.figure_builder import figure_of
from physics.simulation import Simulation

_RAGDOLL: Final[Picture] = [
    *stroke([(-0.9, -0.6), (-0.55, -0.15), (0, -0.33), (0.5, -0.2), (0.85, 0.2)], 0.1, -0.15),
    *stroke([(-0.55, 0.98), (-0.38, 0.55), (0, 0.15), (0.42, 0.5), (0.35, 0.98)], 0.12, -0.15),
    (0, bar((0, -0.42), (0, 0.3), 0.22)),
    (0.3, arc(0.05, -0.73, 0.26, 0.26)),
]


def _silhouette(figure: Ragdoll) -> list[tuple[Shape, Isometry]]:
    bodies = [bone.body for bone in figure_of(figure).bones]
    return [(shape, pose_from_spec(body).after(pose_from_spec(shape))) for body in bodies for shape in body.shapes]


def _shifted(figure: Ragdoll, offset: Floats) -> dict[str, Any]:
    return {"pose": {bone: (*rounded(offset + state[:3]), *state[3:]) for bone, state in figure.pose.items()}}


def _at_rest(figure: Ragdoll) -> dict[str, Any]:
    """Return a figure's pose without its motion. Should the pose be dropped, it stands where it lay."""
    keys: dict[str, Any] = {"pose": {bone: (*state[:7], *[0.0] * 6) for bone, state in figure.pose.items()}}
    if figure.pose:
        places = np.array([state[:3] for state in figure.pose.values()])
        keys |= {
            "limp": figure.limp,
            "position": rounded((places[:, 0].mean(), places[:, 1].min(), places[:, 2].mean())),
        }
    return keys


def _status(sim: Simulation, figure: Ragdoll) -> str:
    if sim.get(figure.name, "limp"):
        return ""
    return "Animated" if sim.get(figure.name, "animations") else "Posed"


def _limp_now(sim: Simulation, figure: Ragdoll, key: Key) -> ShownValue:
    remark = "As it is now. Reset returns to the value that was last set."
    return ShownValue(bool(sim.get(figure.name, "limp")), remark=remark)


RAGDOLL: Final = EditorType(
    dynamic=True,
    icon=Icon(_RAGDOLL, "#ffb37a"),
    palette=(PaletteEntry(Ragdoll(name="ragdoll"), (0.4, 0.0, 0.2), "A limp figure, to be grabbed by any limb."),),
    has_bones=True,
    framed_with=lambda sim, figure: sim.bones_of(figure.name),
    preload=figure_of,
    half_extents=half_extents,
    silhouette=_silhouette,
    stands_on_origin=True,  # That is between its feet, where it stands whenever it is not limp.
    shifted=_shifted,
    volume=None,
    scaled=scale_height,
    at_rest=_at_rest,
    readouts=DYNAMIC_READOUTS,
    status=_status,
    awake_status="Limp",
    first_groups=("Figure", ESSENTIALS, "Placement", "Motion"),
    rows={
        "animation": RowOverride(
            names=lambda sim, figure: [None, *sim.get(figure.name, "animations")],
            null_name=lambda figure: "the file's first" if figure.file else "none",
        ),
        "limp": RowOverride(shown=_limp_now),
        "drag": RowOverride(note=drag_note),
        "drag_coefficient": DRAG_COEFFICIENT_ROW,
        "static_friction": STATIC_FRICTION_ROW,
        "bone_overrides": RowOverride(widget="bones"),
        "pose": RowOverride(forget_button="Start it standing"),
    },
)

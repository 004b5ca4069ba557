"""Thrusters in the editor."""

from dataclasses import replace
from typing import Final

import numpy as np

from app.dropping import half_extents
from app.window.common.geometry import WORLD, Ray
from app.window.common.nodes import pose_of, spec_of
from app.window.common.values import short
from app.window.types.editor_type import EditorType, Note, RowOverride
from app.window.types.icons import Icon, Picture, arc, block
from app.window.types.joints import NO_DEFAULT, holdable_names
from physics.geometry.arrays import Floats
from physics.model.bodies import Rigid
from physics.model.fields import ThrusterField
from physics.model.shapes import Cylinder
from physics.simulation import Simulation

# Its nozzle's radius, over its body's middling half extent; and its length, in those radii.
GIRTH: Final = 0.45
LENGTH: Final = 1.8
_NOZZLE: Final[Picture] = [
    (0, [*arc(0, 0.15, 0.42, 0.3, 180, 360), (0, 1)]),
    (0.7, [*arc(0, 0.15, 0.2, 0.2, 180, 360), (0, 0.6)]),
    (-0.35, [(-0.22, -0.65), (0.22, -0.65), (0.6, 0.05), (-0.6, 0.05)]),
    (-0.15, block(-0.42, 0.42, -0.95, -0.62)),
]


def _nozzle_of(sim: Simulation, thruster: ThrusterField) -> tuple[Floats, float]:
    """Return the line that its nozzle is drawn along. One that is deep in its body comes out at the surface."""
    pose, half = pose_of(sim, thruster.name), half_extents(spec_of(sim, thruster.on))
    radius = GIRTH * float(np.median(half))
    inside = Ray(pose.position, -pose.turn[:, 1]).through_box(pose_of(sim, thruster.on), -half, half)
    length = (inside[1] if inside else 0.0) + LENGTH * radius
    return np.array([pose.position, pose.point((0, -length, 0))]), radius


def _weight_note(sim: Simulation, thruster: ThrusterField) -> Note | None:
    if not isinstance(spec_of(sim, thruster.on), Rigid):
        return f'No effect: physics does not move "{thruster.on}".', True
    weight = sim.get(thruster.on, "mass") * float(np.linalg.norm(sim.settings.gravity))
    return (f"Its body weighs {short(weight, 3)} N.", False) if weight else None


THRUSTER: Final = EditorType(
    animated=True,  # By its flame.
    icon=Icon(_NOZZLE, "#ff9f43"),
    framed_with=lambda sim, thruster: [thruster.on],
    half_extents=lambda thruster: np.full(3, 0.15),
    silhouette=lambda thruster: [(Cylinder(radius=0.15, height=0.3), replace(WORLD, position=np.array([0, -0.15, 0])))],
    volume=None,
    line=_nozzle_of,
    moves_in_play=True,
    scaled=lambda thruster, factors: {},
    readouts=("thrust",),
    first_groups=("Thrust", "Placement"),
    rows={
        "on": replace(NO_DEFAULT, names=lambda sim, thruster: holdable_names(sim, None)),
        "force": RowOverride(note=_weight_note),
    },
)

"""A ragdoll's bones, joints and skin at rest, in its own frame: the origin is between its feet, and +Y is up."""

from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import NDArray

from physics.geometry.arrays import Floats
from physics.geometry.mesh_pieces import MeshPiece
from physics.model.bodies import Rigid
from physics.model.joints import BallJoint, HingeJoint
from physics.model.keys import Vector

MOST_BONES: Final = 32


@dataclass(frozen=True, eq=False)
class Bone:
    """One rigid body of a figure, and its joint to its parent."""

    # With its bare name, its pose at rest, shapes, mass and colour. Its figure's shared keys are not in it.
    body: Rigid
    joint: BallJoint | HingeJoint | None  # To its parent, which comes before it: `a` and `b` are bare names.
    holding_torque: float  # The torque in N·m that holds all beyond that joint out level, under 9.81 m/s².
    ignored: frozenset[int]  # The bones that it does not collide with, besides its parent and its children.


@dataclass(frozen=True, eq=False)
class SkinPiece:
    """A mesh that is bound to the bones by linear blend skinning.

    A vertex is at Σ weight · (its bone's pose now) · (that bone's pose at rest)⁻¹ · its place at rest.
    """

    mesh: MeshPiece  # At rest, in the figure's frame.
    bones: NDArray[np.uint8]  # Four for each vertex.
    weights: NDArray[np.float32]  # They sum to 1.


@dataclass(frozen=True, eq=False)
class AnimationClip:
    """An animation that loops, sampled evenly from its start to its end, both included."""

    duration: float
    poses: Floats  # By sample and by bone: the position of its origin and its quaternion, in the figure's frame.


@dataclass(frozen=True, eq=False)
class Figure:
    """All that a ragdoll's keys make, wherever it stands: its bones, its skin and its chosen animation."""

    bones: tuple[Bone, ...]  # The root first.
    skin: tuple[SkinPiece, ...]  # Empty for the built-in figure, whose shapes are drawn.
    clip: AnimationClip | None
    animations: tuple[str, ...]  # All that its file has.


@dataclass(frozen=True, eq=False)
class RigBone:
    """A bone as it was laid out or fitted, before it gets a mass and the ragdoll's `bone_overrides`."""

    body: Rigid  # With no mass.
    joint: BallJoint | HingeJoint | None
    parent: int  # It comes earlier; -1 for the root.
    share: float  # Of the figure's mass.
    ignored: frozenset[int]


def rounded_vector(values: Floats) -> Vector:
    """Round a vector to seven digits: short enough to read in a saved scene, and exact to a millionth."""
    largest = float(abs(values).max())
    x, y, z = (0.0 if abs(value) <= 1e-9 * largest else float(f"{value:.7g}") for value in values.tolist())
    return x, y, z

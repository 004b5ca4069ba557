"""The rows of ragdolls that are not limp. A limp one is only rigid bodies and joints."""

from physics.algebra import Quat
from physics.jit.rows import LastingTable, Row, SharedTable, Span
from physics.jit.values import Vec3


class KinematicRagdoll(Row):
    """A ragdoll that is not limp: its bones are kinematic bodies, which hold a pose or follow an animation."""

    body: int
    bones: Span  # Of `kinematic_bones`.
    first_keyframe: int
    samples: int  # 0: it holds its pose.
    duration: float
    start_time: float
    mass: float
    limp_speed: float  # The speed that an impact must give the whole ragdoll to knock it over.
    hit: bool  # It is about to be knocked over.


class BoneKeyframe(Row):
    """A bone's pose at one sample of an animation, in its ragdoll's frame."""

    position: Vec3
    orientation: Quat


class RagdollState(Row):
    """What ragdolls add to the state."""

    kinematic_ragdolls: LastingTable[KinematicRagdoll]
    kinematic_bones: LastingTable[int]
    bone_keyframes: SharedTable[BoneKeyframe]  # Of animations: by sample, then by bone.

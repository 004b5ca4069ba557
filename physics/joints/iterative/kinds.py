"""What a joint needs of the iterative solver, beyond holding two anchors together."""

from physics.jit.kernels import inline
from physics.joints.layout import DISTANCE, LINE, TURN_X, Drive, Joint
from physics.state import FAR


@inline
def _is_idle(drive: Drive) -> bool:
    return drive.high >= FAR and drive.force + drive.stiffness + drive.damping == 0


@inline
def has_travel(joint: Joint) -> bool:
    """Return whether a joint's anchors may be apart. Those of a wheel with no suspension may not."""
    is_held = joint.along.low == joint.along.high == joint.start_travel
    return joint.guide == DISTANCE or (joint.guide == LINE and not is_held)


@inline
def has_turns(joint: Joint) -> bool:
    """Return whether a joint locks, limits, drives or damps any rotation."""
    is_free = joint.locked >> TURN_X == 0 and joint.swing_limit >= FAR and _is_idle(joint.about)
    return joint.guide != DISTANCE and not (is_free and joint.damping + joint.friction == 0)

"""Joins the bodies of each joint into one island, and says how many substeps that then needs."""

from typing import Final

from physics.dynamics.islands import unite
from physics.jit.kernels import helper, kernel
from physics.joints.graph import motion_type_of
from physics.joints.layout import RAIL, Joint
from physics.state import DYNAMIC, KINEMATIC, State

# What a joint counts for against an island's budget of substeps, in manifolds. It counts for less once it is slow:
# with too few substeps, a light hand that props up a body never stops trembling.
JOINT_COST: Final = 100
SLOW_JOINT_COST: Final = 25
SLOW_SPEED: Final = 0.2  # m/s
# What any joint asks for. Energy is off by a term in the substep, which shifts each time that their number changes.
JOINT_HERTZ: Final = 59.0
RAIL_HERTZ: Final = 119.0


@helper
def _join_by_joint(state: State, joint: Joint) -> None:
    own, other = (joint.a, joint.b) if motion_type_of(state, joint.a) == DYNAMIC else (joint.b, joint.a)
    island_node, mode = state.island_nodes[own], motion_type_of(state, other)
    island_node.engaged = island_node.held = True
    island_node.manifolds += JOINT_COST if joint.fastest > SLOW_SPEED else SLOW_JOINT_COST
    island_node.hertz = max(island_node.hertz, RAIL_HERTZ if joint.guide == RAIL else JOINT_HERTZ)
    island_node.least_hertz = max(island_node.least_hertz, joint.wanted_hertz)
    island_node.grounded |= mode != DYNAMIC
    island_node.restless |= mode == KINEMATIC
    if mode == DYNAMIC:
        state.island_nodes[other].held = True
        unite(state.island_nodes, own, other)


@kernel
def join_by_joints(state: State, first: int, last: int) -> None:
    """Unite the islands of the two bodies of each joint that takes part in this step."""
    for place in range(first, last):
        _join_by_joint(state, state.joints[state.awake_joints[place]])

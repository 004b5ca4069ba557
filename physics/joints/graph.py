"""The joint graph: which joints hold, which bodies they link, and the islands that they join."""

from typing import Final

from physics.dynamics.awake_set import is_awake, wake_island
from physics.dynamics.islands import unite_islands
from physics.dynamics.layout import SUBSTEPS_PER_PERIOD, IslandNode
from physics.jit.kernels import helper, inline, kernel
from physics.jit.store import append
from physics.jit.values import length
from physics.joints.layout import RAIL, Drive, Joint
from physics.state import ABSENT, DYNAMIC, KINEMATIC, NONE, Body, State

# What a joint counts for against an island's budget of substeps, in manifolds. It counts for less once it is slow:
# with too few substeps, a light hand that props up a body never stops trembling.
JOINT_COST: Final = 100
SLOW_JOINT_COST: Final = 25
SLOW_SPEED: Final = 0.2  # m/s
# What any joint asks for. Energy is off by a term in the substep, which shifts each time that their number changes.
JOINT_HERTZ: Final = 59.0
RAIL_HERTZ: Final = 119.0
SPIN_PER_SUBSTEP: Final = 0.25  # Radians.
SMALL_MACHINE_CONTACTS: Final = 9


@inline
def is_small_machine(island: IslandNode) -> bool:
    """Return whether an island has a drive, and so few joints and contacts that all of them are solved as one."""
    return island.drive_force > 0 and island.contacts <= SMALL_MACHINE_CONTACTS and island.manifolds <= 12 * JOINT_COST


@inline
def next_joint(joint: Joint, slot: int) -> int:
    """Return the joint after this one in a body's list, or NONE."""
    return joint.next_of_a if joint.a == slot else joint.next_of_b


@inline
def motion_type_of(state: State, slot: int) -> int:
    """Return the motion type of a joint's end. The world counts as absent."""
    return ABSENT if slot == NONE else state.bodies[slot].motion_type


@helper
def joint_holds(state: State, joint: Joint) -> bool:
    """Return whether a joint is enabled and whole, both its ends are present, and one is dynamic."""
    a, b = motion_type_of(state, joint.a), motion_type_of(state, joint.b)
    return (
        joint.enabled and not joint.broken and a != ABSENT and (b != ABSENT or joint.b == NONE) and max(a, b) == DYNAMIC
    )


@helper
def joint_disables_collision(state: State, first: int, second: int) -> bool:
    """Return whether a joint between two bodies turns their collisions off."""
    index = state.bodies[first].first_joint
    while index != NONE:
        joint = state.joints[index]
        if (joint.a == second or joint.b == second) and not joint.collide:
            return True
        index = next_joint(joint, first)
    return False


@helper
def _moving_end(state: State, joint: Joint) -> int:
    """Return the end of a joint that moves the more freely: a, unless b is dynamic or kinematic and it is less so."""
    return joint.b if motion_type_of(state, joint.b) > motion_type_of(state, joint.a) else joint.a


@kernel
def link_gears(state: State, first: int, last: int) -> None:
    """Link each gear between the moving ends of its joints, while both are whole. After an edit it meshes anew."""
    for index in range(first, last):
        gear, enabled = state.joints[state.bodies[state.gears[index].slot].joint], state.gears[index].enabled
        one, other = state.joints[state.bodies[gear.joint_a].joint], state.joints[state.bodies[gear.joint_b].joint]
        for joint in (one, other):
            enabled &= joint.enabled and not joint.broken
            for slot in (joint.a, joint.a if joint.b == NONE else joint.b):
                enabled &= state.bodies[slot].motion_type != ABSENT
                gear.meshed &= not state.bodies[slot].changed
        a, b = _moving_end(state, one), _moving_end(state, other)
        b = NONE if b == a else b
        if gear.a != a or gear.b != b or gear.enabled != enabled:
            # Whether the bodies collide may change, and one may have been held up.
            for slot in (gear.a, a, a if b == NONE else b):
                state.bodies[slot].changed = True
                wake_island(state, slot)
            gear.a, gear.b, gear.enabled, gear.meshed = a, b, enabled, False
            state.joint_graph_stale = state.edited = True


@kernel
def build_joint_graph(state: State) -> None:
    """Link each body's joints into a list, if any joint has changed."""
    if not state.joint_graph_stale:
        return
    for slot in range(state.bodies.count):
        state.bodies[slot].first_joint = NONE
    for index in range(state.joints.count):
        joint = state.joints[index]
        if joint.enabled and not joint.broken:
            joint.next_of_a, state.bodies[joint.a].first_joint = state.bodies[joint.a].first_joint, index
            if joint.b != NONE:
                joint.next_of_b, state.bodies[joint.b].first_joint = state.bodies[joint.b].first_joint, index
    state.joint_graph_stale = False


@kernel
def collect_awake_joints(state: State) -> None:
    """List the joints that take part in this step, and wake what is jointed to something awake."""
    state.awake_joints.count = state.iterated_joints.count = state.joint_clusters.count = 0
    for index in range(state.joints.count):
        joint = state.joints[index]
        if joint_holds(state, joint) and (
            is_awake(state.bodies[joint.a]) or (joint.b != NONE and is_awake(state.bodies[joint.b]))
        ):
            append(state.awake_joints, index)
            wake_island(state, joint.a)
            wake_island(state, joint.a if joint.b == NONE else joint.b)


@inline
def spring_force_of(drive: Drive, value: float) -> float:
    """Return the size of the force, or torque, of a drive's spring at a value of its coordinate."""
    return drive.stiffness * abs(drive.target - value)


@helper
def drive_force_of(joint: Joint, body: Body) -> float:
    """Return the greatest force with which a joint's motors and springs can now push, at the far end of a body."""
    torque = joint.about.force + spring_force_of(joint.about, joint.angle)
    return max(joint.along.force + spring_force_of(joint.along, joint.travel), torque / max(body.reach, 1e-6))


@helper
def _join_by_joint(state: State, joint: Joint) -> None:
    own, other = (joint.a, joint.b) if motion_type_of(state, joint.a) == DYNAMIC else (joint.b, joint.a)
    node, motion_type = state.island_nodes[own], motion_type_of(state, other)
    node.needs_solver = node.constrained = node.jointed = node.has_joints = True
    node.drive_force = max(node.drive_force, drive_force_of(joint, state.bodies[own]))
    node.manifolds += JOINT_COST if joint.fastest > SLOW_SPEED else SLOW_JOINT_COST
    node.hertz = max(node.hertz, RAIL_HERTZ if joint.guide == RAIL else JOINT_HERTZ)
    spin = max(length(state.bodies[own].spin), 0.0 if other == NONE else length(state.bodies[other].spin))
    node.least_hertz = max(node.least_hertz, joint.wanted_hertz, spin / (SPIN_PER_SUBSTEP * SUBSTEPS_PER_PERIOD))
    node.grounded |= motion_type != DYNAMIC
    node.keeps_awake |= motion_type == KINEMATIC
    if motion_type == DYNAMIC:
        state.island_nodes[other].constrained = state.island_nodes[other].jointed = True
        unite_islands(state.island_nodes, own, other)


@kernel
def join_by_joints(state: State, first: int, last: int) -> None:
    """Unite the islands of the two bodies of each joint that takes part in this step."""
    for place in range(first, last):
        _join_by_joint(state, state.joints[state.awake_joints[place]])

"""Chooses each mechanism's solver. The direct one is exact, and is left only where it would cost far too much.

| A mechanism | Is iterated |
|---|---|
| With a gear, a pulley, a path or a damped distance joint | Never |
| Whose matrix is dense, such as a net or a wall of welded bricks | Always |
| That is grabbed, or that a rope or a cloth may touch | Never, unless it is dense |
| That is small and loose, such as a ragdoll or a car | While there is a crowd of such |
| Any other that has a motor, bounces, or is far heavier than its lightest body | Never |
| The rest, such as chains and pendulums | While there is a far greater crowd of those |
"""

from typing import Final

from physics.dynamics.islands import unite_islands
from physics.jit.kernels import helper, inline, kernel
from physics.jit.store import append, make_room, resize
from physics.joints.graph import joint_holds, motion_type_of, next_joint
from physics.joints.iterative.layout import DENSE, DIRECT, LOOSE, TETHERED, JointCluster
from physics.joints.layout import DISTANCE, RAIL, Joint
from physics.state import DYNAMIC, FAR, KINEMATIC, NONE, State

# In awake joints. The direct solver keeps about real time up to these.
LOOSE_CROWD: Final = 80
TETHERED_CROWD: Final = 600
SMALL_MECHANISM: Final = 64
MOST_MASS_RATIO: Final = 200.0
# The sum, over a mechanism's joints, of the square of its matrix's width there. A net of 10 by 10 has about this.
DENSE_WORK: Final = 30_000.0
ROD_WORK: Final = 0.3  # A distance joint has one row, and so counts for less.
JOINT_COST: Final = 1  # Against an island's budget of substeps, in manifolds.


@inline
def _needs_direct_solver(joint: Joint) -> bool:
    return joint.guide == RAIL or joint.guide > DISTANCE or (joint.guide == DISTANCE and joint.damping > 0)


@helper
def _trace_cluster(state: State, seed: int, cluster: JointCluster) -> None:
    """Append to `found` the joints that are connected to one, breadth first, and describe them in `cluster`."""
    order, taken = state.found, state.bins
    place = cluster.joints.first = order.count
    append(order, seed)
    taken[seed], work, mass, lightest = 1, 0.0, 0.0, FAR
    is_tethered = is_exact = is_delicate = cluster.is_handled = False
    while place < order.count:
        joint, place = state.joints[order[place]], place + 1
        # The queue is as long as the matrix is wide. A weld costs more, but would be seen to give.
        work += (order.count - place) ** 2 * (ROD_WORK if joint.guide == DISTANCE else 1.0)
        is_exact |= _needs_direct_solver(joint)
        is_delicate |= joint.along.force + joint.about.force > 0
        for slot in (joint.a, joint.b):
            if motion_type_of(state, slot) != DYNAMIC:
                is_tethered = True
            elif not state.island_nodes[slot].traced:
                node, body, cluster.body = state.island_nodes[slot], state.bodies[slot], slot
                node.traced, index, mass, lightest = True, body.first_joint, mass + body.mass, min(lightest, body.mass)
                for collider in range(body.colliders.first, body.colliders.last):
                    is_delicate |= state.colliders[collider].restitution > 0
                cluster.is_handled |= node.grabbed or node.near_soft
                while index != NONE:
                    if taken[index] == 0 and joint_holds(state, state.joints[index]):
                        append(order, index)
                        taken[index] = 1
                    index = next_joint(state.joints[index], slot)
    cluster.joints.last = order.count
    if is_exact or work > DENSE_WORK:
        cluster.kind = DIRECT if is_exact else DENSE
    elif not is_tethered and order.count - cluster.joints.first <= SMALL_MECHANISM:
        cluster.kind = LOOSE
    else:
        cluster.kind = DIRECT if is_delicate or mass > MOST_MASS_RATIO * lightest else TETHERED


@helper
def _join_by_iterated_joint(state: State, joint: Joint, hertz: float) -> None:
    own, other = (joint.a, joint.b) if motion_type_of(state, joint.a) == DYNAMIC else (joint.b, joint.a)
    node, motion_type = state.island_nodes[own], motion_type_of(state, other)
    node.needs_solver = node.constrained = node.iterated = node.has_iterated = True
    node.manifolds, node.iterated_hertz = node.manifolds + JOINT_COST, max(node.iterated_hertz, hertz)
    node.grounded |= motion_type != DYNAMIC
    node.keeps_awake |= motion_type == KINEMATIC
    node.joint_proxies += motion_type == KINEMATIC
    if motion_type == DYNAMIC:
        state.island_nodes[other].constrained = state.island_nodes[other].iterated = True
        unite_islands(state.island_nodes, own, other)


@helper
def _take_cluster(state: State, cluster: JointCluster) -> None:
    """List a cluster's joints as iterated, and unite their bodies' islands."""
    for place in range(cluster.joints.first, cluster.joints.last):
        index, listed = state.found[place], state.iterated_joints
        listed[listed.count].joint, state.bins[index] = index, 0
        listed.count += 1
        # What hangs takes all the substeps that it can afford. To stiffen it whenever it is stretched would pump it up.
        joint = state.joints[index]
        _join_by_iterated_joint(state, joint, joint.wanted_hertz if cluster.kind == LOOSE else FAR)
    count = cluster.joints.last - cluster.joints.first
    cluster.joints.first, cluster.joints.last = state.iterated_joints.count - count, state.iterated_joints.count


@kernel
def choose_joint_solvers(state: State, first: int, last: int) -> None:
    """Move the joints that are to be iterated from `awake_joints` to `iterated_joints`, and list their clusters."""
    if last <= LOOSE_CROWD:
        return
    clusters, awake = state.joint_clusters, state.awake_joints
    resize(state.bins, state.joints.count)
    make_room(state.found, last)
    make_room(state.iterated_joints, last)
    make_room(clusters, last)
    for place in range(state.coupled_bodies.count if state.softs.count > 0 else 0):
        state.island_nodes[state.coupled_bodies[place]].near_soft = True
    for index in range(state.bins.count):
        state.bins[index] = 0
    state.found.count = count = loose = tethered = 0
    for place in range(last):
        if state.bins[awake[place]] == 0:
            cluster, count = clusters[count], count + 1
            _trace_cluster(state, awake[place], cluster)
            loose += (cluster.joints.last - cluster.joints.first) * (cluster.kind == LOOSE)
            tethered += (cluster.joints.last - cluster.joints.first) * (cluster.kind == TETHERED)
    for index in range(count):
        cluster = clusters[index]
        in_crowd = loose > LOOSE_CROWD if cluster.kind == LOOSE else tethered > TETHERED_CROWD
        if cluster.kind == DENSE or (cluster.kind != DIRECT and in_crowd and not cluster.is_handled):
            _take_cluster(state, cluster)
            clusters[clusters.count] = cluster
            clusters.count += 1
    awake.count = 0
    for place in range(last):
        awake[awake.count] = awake[place]
        awake.count += state.bins[awake[place]]

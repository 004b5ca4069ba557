"""Cuts each group's iterated joints into regions, and colours those of a region into rows of eight."""

from typing import Final

from physics.dynamics.solver_bodies import add_kinematic_proxy
from physics.jit.gather_scatter import STATIC_ROW
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import clear
from physics.jit.store import make_room, resize
from physics.jit.values import WIDTH, lowest_bit
from physics.joints.graph import motion_type_of
from physics.joints.iterative.kinds import has_travel, has_turns
from physics.joints.iterative.layout import JointCluster, JointRegion
from physics.joints.layout import Joint
from physics.state import DYNAMIC, KINEMATIC, State

REGION_JOINTS: Final = 230  # At least, but for a group's last. Smaller regions would leave many lanes empty.
COLORS: Final = 32  # The last is the overflow, and has one joint to a row.
COST_CLASSES: Final = 4


@inline
def _group_of(state: State, cluster: JointCluster) -> int:
    return state.island_nodes[cluster.body].group


@helper
def _cut_regions(state: State, group: int) -> None:
    regions, size = state.joint_regions, REGION_JOINTS
    state.groups[group].joint_regions.first = regions.count
    for index in range(state.joint_clusters.count):
        cluster = state.joint_clusters[index]
        if _group_of(state, cluster) == group:
            if size >= REGION_JOINTS:
                regions[regions.count].clusters.first, regions[regions.count].group, size = index, group, 0
                regions.count += 1
            regions[regions.count - 1].clusters.last = index + 1
            size += cluster.joints.last - cluster.joints.first
    state.groups[group].joint_regions.last = regions.count


@helper
def _assign_bin(state: State, joint: Joint) -> int:
    """Give a joint the lowest colour that neither of its dynamic bodies has yet, and return its bin in that."""
    a = state.island_nodes[joint.a if motion_type_of(state, joint.a) == DYNAMIC else joint.b]
    b = state.island_nodes[joint.b] if motion_type_of(state, joint.b) == DYNAMIC else a
    color = min(lowest_bit(~(a.colors | b.colors)), COLORS - 1)
    a.colors |= 1 << color
    b.colors |= 1 << color
    cost = 3 if has_travel(joint) else 0 if not has_turns(joint) else 1 if joint.swing_limit < 4 else 2
    return color * COST_CLASSES + cost


@inline
def _lane_stride(bin_index: int) -> int:
    return WIDTH if bin_index >= (COLORS - 1) * COST_CLASSES else 1


@helper
def _number_lanes(state: State, region: JointRegion, start: int) -> None:
    """Give a region's joints their lanes, in wide joints from `start` on."""
    bins = state.bins
    for index in range(bins.count):
        bins[index] = 0
    for is_counting in (True, False):
        for index in range(region.clusters.first, region.clusters.last):
            cluster = state.joint_clusters[index]
            joints = cluster.joints
            for place in range(joints.first, joints.last if _group_of(state, cluster) == region.group else 0):
                listed = state.iterated_joints[place]
                if is_counting:
                    listed.lane = _assign_bin(state, state.joints[listed.joint])
                    bins[listed.lane] += 1
                else:
                    bin_index, listed.lane = listed.lane, bins[listed.lane]
                    bins[bin_index] += _lane_stride(bin_index)
        lane = start * WIDTH
        for index in range(bins.count if is_counting else 0):
            lane = (lane + WIDTH - 1) // WIDTH * WIDTH if index % COST_CLASSES == 0 else lane
            bins[index], lane = lane, lane + bins[index] * _lane_stride(index)
            region.joints.first, region.joints.last = start, (lane + WIDTH - 1) // WIDTH


@helper
def _link_body(state: State, region: JointRegion, slot: int) -> int:
    """Return the solver index of a joint's end, and give it a lane among the region's bodies if it has none."""
    motion_type = motion_type_of(state, slot)
    if motion_type < KINEMATIC:
        return STATIC_ROW
    if motion_type == KINEMATIC:
        row = add_kinematic_proxy(state, slot, region.group)
    elif state.island_nodes[slot].traced:
        row, state.island_nodes[slot].traced = state.island_nodes[slot].solver_index, False
    else:
        return state.island_nodes[slot].solver_index
    if region.bodies.last == region.bodies.first or state.wide_bodies[region.bodies.last - 1].count == WIDTH:
        state.wide_bodies[region.bodies.last].count = 0
        region.bodies.last += 1
    bodies = state.wide_bodies[region.bodies.last - 1]
    bodies.rows[bodies.count] = row
    bodies.count += 1
    return row


@helper
def _fill_lanes(state: State, region: JointRegion) -> None:
    for index in range(region.joints.first, region.joints.last):
        state.wide_joints[index].count = 0
    region.bodies.first = region.bodies.last = state.wide_bodies.count
    for index in range(region.clusters.first, region.clusters.last):
        cluster = state.joint_clusters[index]
        joints = cluster.joints
        for place in range(joints.first, joints.last if _group_of(state, cluster) == region.group else 0):
            listed = state.iterated_joints[place]
            joint, row, lane = state.joints[listed.joint], state.wide_joints[listed.lane // WIDTH], listed.lane % WIDTH
            row.joints[lane], row.count = listed.joint, row.count + 1
            row.a[lane], row.b[lane] = _link_body(state, region, joint.a), _link_body(state, region, joint.b)
    state.wide_bodies.count = region.bodies.last


@kernel
def color_joints(state: State, first: int, last: int) -> None:
    """Give each iterated joint a lane of a wide joint, and each of their bodies a lane of a wide body."""
    regions = state.joint_regions
    make_room(regions, state.joint_clusters.count)
    make_room(state.wide_bodies, 2 * last // WIDTH + state.joint_clusters.count)
    resize(state.bins, COLORS * COST_CLASSES)
    resize(state.body_frames, state.solver_bodies.count)
    clear(state.body_frames[STATIC_ROW])
    for place in range(state.awake.count):
        node = state.island_nodes[state.awake[place]]
        node.colors = 0 if node.iterated else node.colors  # Its contacts have theirs by now.
    regions.count = state.wide_bodies.count = count = 0
    for group in range(state.groups.count):
        if state.groups[group].solver_bodies.last > state.groups[group].solver_bodies.first:
            _cut_regions(state, group)
    for index in range(regions.count):
        _number_lanes(state, regions[index], count)
        count = regions[index].joints.last
    resize(state.wide_joints, count)
    for index in range(regions.count):
        _fill_lanes(state, regions[index])

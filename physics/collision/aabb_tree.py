"""AABB trees (BVHs) without a stack or pointers, for the broad phase and for triangle meshes."""

from physics.algebra import longest_axis
from physics.collision.layout import TreeNode
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import Table, scratch
from physics.jit.values import Vec3, dot, if_positive, larger, largest, smaller, vec3
from physics.state import FAR, NONE, State


@inline
def aabbs_overlap(low_a: Vec3, high_a: Vec3, low_b: Vec3, high_b: Vec3) -> bool:
    return largest(larger(low_a - high_b, low_b - high_a)) <= 0


@helper
def _split(leaves: Table[TreeNode], first: int, last: int) -> int:
    """Sort leaves to either side of the middle of their longest axis. Return where the second side starts."""
    low, high = vec3(FAR, FAR, FAR), vec3(-FAR, -FAR, -FAR)
    for index in range(first, last):
        middle = leaves[index].low + leaves[index].high
        low, high = smaller(low, middle), larger(high, middle)
    axis = longest_axis(high - low)
    cut, split, spare = dot(low + high, axis) / 2, first, scratch(TreeNode)
    for index in range(first, last):
        leaf = leaves[index]
        if dot(leaf.low + leaf.high, axis) < cut:
            other = leaves[split]
            spare.low, spare.high, spare.item = leaf.low, leaf.high, leaf.item
            leaf.low, leaf.high, leaf.item = other.low, other.high, other.item
            other.low, other.high, other.item = spare.low, spare.high, spare.item
            split += 1
    return split if first < split < last else (first + last) // 2


@helper
def refit_node(nodes: Table[TreeNode], index: int) -> None:
    """Set an inner node's AABB to the union of its children's."""
    left = nodes[index + 1]
    right = nodes[index + 2 * left.leaves]
    nodes[index].low, nodes[index].high = smaller(left.low, right.low), larger(left.high, right.high)


@helper
def build_tree(nodes: Table[TreeNode], root: int, leaves: Table[TreeNode]) -> None:
    """Fill the 2n − 1 nodes from `root`. Until a node is split, its `item` is the first of its leaves."""
    end = root + 2 * leaves.count - 1
    nodes[root].item, nodes[root].leaves, nodes[root].parent = 0, leaves.count, NONE
    for index in range(root, end):
        node = nodes[index]
        first = node.item
        if node.leaves == 1:
            node.low, node.high, node.item = leaves[first].low, leaves[first].high, leaves[first].item
            continue
        split = _split(leaves, first, first + node.leaves)
        left, right = nodes[index + 1], nodes[index + 2 * (split - first)]
        left.item, left.leaves, left.parent = first, split - first, index
        right.item, right.leaves, right.parent = split, first + node.leaves - split, index
    for index in range(end - 1, root - 1, -1):
        if nodes[index].leaves > 1:
            refit_node(nodes, index)


@helper
def next_in_aabb(nodes: Table[TreeNode], index: int, end: int, low: Vec3, high: Vec3) -> int:
    """Return the first leaf from `index` on that overlaps an AABB, or `end`."""
    while index < end:
        node = nodes[index]
        if not aabbs_overlap(node.low, node.high, low, high):
            index += 2 * node.leaves - 1
        elif node.leaves == 1:
            break
        else:
            index += 1
    return index


@helper
def next_on_path(nodes: Table[TreeNode], index: int, end: int, start: Vec3, travel: Vec3, half: Vec3) -> int:
    """Return the first leaf from `index` on that is hit by a swept AABB with the half extents `half`, or `end`."""
    inverse_travel = vec3(1.0, 1.0, 1.0) / if_positive(abs(travel) - 1e-100, travel, 1e-100)
    while index < end:
        node = nodes[index]
        to_low, to_high = (node.low - half - start) * inverse_travel, (node.high + half - start) * inverse_travel
        if max(largest(smaller(to_low, to_high)), 0.0) > min(-largest(-larger(to_low, to_high)), 1.0):
            index += 2 * node.leaves - 1
        elif node.leaves == 1:
            break
        else:
            index += 1
    return index


@kernel
def build_mesh_tree(state: State) -> None:
    """Build the tree of the last of the `meshes`, from the `leaves` that Python has filled."""
    build_tree(state.mesh_nodes, state.meshes[state.meshes.count - 1].first, state.leaves)

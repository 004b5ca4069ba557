"""Bounding volumes. Any feature may keep a table of `TreeNode`."""

from physics.jit.rows import Float32, Float32Vec3, Row
from physics.jit.values import Vec3


class TreeNode(Row):
    """A node of an AABB tree (BVH).

    Nodes lie depth first: a subtree with n leaves fills the 2n − 1 rows from its root.
    """

    low: Vec3
    high: Vec3
    leaves: int  # How many are under it; 1 for a leaf.
    item: int  # A leaf's collider or triangle.
    parent: int


class SweptSphere(Row):
    """A sphere around a collider, and its expected move in the step."""

    center: Float32Vec3
    radius: Float32
    travel: Float32Vec3
    padding: int

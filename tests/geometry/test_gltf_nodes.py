"""The one reader of glTF nodes, as ragdolls and imported scenes each use it."""

import math

import numpy as np
import pytest
from pytest import approx

from physics.geometry.gltf.animation import Animation, AnimationChannel
from physics.geometry.gltf.nodes import NodeTree
from physics.geometry.mesh_formats import FormatError

# A quarter turn about Z that is not of unit length, then a shift along X as a matrix, then a shift along Y.
ARM = [
    {"translation": [1, 0, 0], "rotation": [0, 0, 3, 3], "scale": [2, 2, 2], "children": [1]},
    {"matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 0, 0, 1], "children": [2]},
    {"translation": [0, 1, 0]},
]


def test_transforms_multiply_down_from_the_root():
    tree = NodeTree({"nodes": ARM})
    assert tree.rest[:, :3, 3] == approx(np.array([[1, 0, 0], [1, 10, 0], [-1, 10, 0]]))
    assert np.array_equal(list(tree.subtree(tree.roots).values()), tree.rest)
    assert tree.subtree([1])[2][:3, 3] == approx([5, 1, 0])


def test_an_animation_replaces_only_its_own_part_of_a_matrix():
    turning = AnimationChannel(np.array([0.0, 1]), np.array([[[0.0, 0, 0, 1]], [[0, 0, 1, 0]]]), "LINEAR")
    moved = NodeTree({"nodes": ARM}).animated([2], Animation("a", 0, 1, {(1, "rotation"): turning}), np.array([0, 0.5]))
    assert moved[:, 0, :3, 3] == approx(np.array([[-1, 10, 0], [1, 8, 0]]))


def test_a_node_that_is_listed_twice_is_shown_once_but_cannot_be_placed():
    tree = NodeTree({"nodes": [*ARM, {}], "scenes": [{"nodes": [0, 2]}]})
    assert tree.shown() == [0, 1, 2]
    with pytest.raises(FormatError, match="node 2 is in the scene twice"):
        tree.subtree(tree.roots)


def test_the_node_whose_transform_is_no_number_is_named():
    with pytest.raises(FormatError, match="node 1 is not made of numbers"):
        NodeTree({"nodes": [ARM[0], {"scale": [1, math.inf, 1], "children": [2]}, ARM[2]]}).subtree([0])

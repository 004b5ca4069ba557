"""Distances in lanes, against a search over many points of each segment."""

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from physics.algebra import Axes
from physics.collision.wide_distance import WideCore, near_boxes, near_segments
from physics.jit.kernels import kernel
from physics.jit.plan import Plan
from physics.jit.rows import Row
from physics.jit.store import Store
from physics.jit.values import Lanes, WideVec3


class Shape(Row):
    position: WideVec3
    x: WideVec3
    y: WideVec3
    z: WideVec3
    half: WideVec3


class Pairs(Row):
    own: Shape
    other: Shape
    is_box: bool
    normal: WideVec3
    distance: Lanes
    place: Lanes
    start: Lanes
    end: Lanes
    start_distance: Lanes


@kernel
def measure(pairs: Pairs) -> None:
    a, b = pairs.own, pairs.other
    own, other = WideCore(a.position, Axes(a.x, a.y, a.z), a.half), WideCore(b.position, Axes(b.x, b.y, b.z), b.half)
    near = near_boxes(own, other) if pairs.is_box else near_segments(own, other)
    pairs.normal, pairs.distance, pairs.place, pairs.start, pairs.end, pairs.start_distance, _ = near


def measured(is_box, own, other):
    """Each shape is a position, a matrix and half extents, for one lane or for eight."""
    store = Store(Pairs)
    store["is_box"] = is_box
    for name, (position, turn, half) in (("own", own), ("other", other)):
        values = position, *np.moveaxis(turn, -1, 0), half
        for field, value in zip(("position", "x", "y", "z", "half"), values, strict=True):
            store[name][field] = np.broadcast_to(value, (8, 3)).T
    Plan(store, measure)()
    return store


@pytest.mark.parametrize("is_box", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_the_closest_points_are_found(is_box, seed):
    random = np.random.default_rng(seed)
    turns = Rotation.random(16, random_state=seed).as_matrix().reshape(2, 8, 3, 3)
    position, lengths = random.normal(size=(8, 3)), random.uniform(0, 1, 8) * (np.arange(8) > 1)
    half = random.uniform(0.01, 0.6, (8, 3)) * (1 if is_box else [0, 1, 0])
    found = measured(is_box, (position, turns[0], lengths[:, None] * [0, 1, 0]), (np.zeros(3), turns[1], half))

    def way_to_other(places):
        local = (position[:, None] + places[..., None] * turns[0][:, None, :, 1]) @ turns[1]
        return (np.clip(local, -half[:, None], half[:, None]) - local) @ turns[1].transpose(0, 2, 1)

    distances = np.linalg.norm(way_to_other(lengths[:, None] * np.linspace(-1, 1, 4001)), axis=2).min(axis=1)
    assert found["distance"] == approx(distances, abs=1e-4)
    assert approx(way_to_other(found["place"][:, None])[:, 0], abs=1e-5) == (found["normal"] * found["distance"]).T


@pytest.mark.parametrize("is_box", [False, True])
def test_a_segment_that_lies_along_another_shape_bears_where_they_overlap(is_box):
    own, other = ([0.2, 0.7, 0], np.eye(3), [0, 0.5, 0]), (np.zeros(3), np.eye(3), [0.1 * is_box, 0.4, 0.3 * is_box])
    found = measured(is_box, own, other)
    assert (found["start"][0], found["end"][0]) == approx((-0.5, -0.3))
    assert found["start_distance"][0] == approx(0.1 if is_box else 0.2)


def test_crossed_segments_bear_on_one_point():
    across = Rotation.from_rotvec([0.5, 0, 0]).as_matrix()
    found = measured(False, ([0.2, 0, 0], across, [0, 0.5, 0]), (np.zeros(3), np.eye(3), [0, 0.4, 0]))
    assert found["end"][0] <= found["start"][0]

"""Array types and small helpers that the geometry modules share."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int32]
Flags = NDArray[np.bool_]
Integers = NDArray[np.integer[Any]]

ScalarT = TypeVar("ScalarT", bound=np.generic)


def read_only(values: ArrayLike, dtype: type[ScalarT]) -> NDArray[ScalarT]:
    """Return a contiguous copy that cannot be written to, as caches hand the same arrays to every world."""
    array = np.array(values, dtype, order="C")
    array.flags.writeable = False
    return array


def dots(first: Floats, second: Floats) -> Floats:
    """Return the dot products along the last axis."""
    return np.asarray(np.einsum("...i,...i->...", first, second))


def lengths(vectors: Floats) -> Floats:
    """Return the lengths along the last axis."""
    return np.sqrt(dots(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """Normalise vectors along the last axis. Zero vectors stay zero."""
    return vectors / np.maximum(lengths(vectors), 1e-300)[..., None]


def extent_of(points: Floats) -> float:
    """Return the longest side of the points' bounding box."""
    return float(np.ptp(points, axis=0).max())


def sums_by(labels: Integers, vectors: Floats, count: int) -> Floats:
    """Sum the vectors that share each label, into at least `count` rows."""
    return np.stack([np.bincount(labels, column, count) for column in vectors.T], axis=1).astype(float)


def connected_components(count: int, first: Integers, second: Integers) -> Integers:
    """Label `count` items from 0 up, equally for those that the pairs link, directly or not (union-find)."""
    # SciPy's search would hold the GIL for a second on a large mesh. Here each group's root hooks on to a lower one.
    roots = np.arange(count)
    while len(apart := np.flatnonzero(first != second)):
        first, second = first[apart], second[apart]
        np.minimum.at(roots, np.maximum(first, second), np.minimum(first, second))
        while ((above := roots[roots]) != roots).any():
            roots = above
        first, second = roots[first], roots[second]
    return np.asarray((roots == np.arange(count)).cumsum()[roots] - 1, np.int64)

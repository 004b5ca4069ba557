"""Quaternions (xyzw) and rotation matrices, for all code outside kernels.

Unless it says otherwise, a function takes one value or arrays of them. SciPy's `Rotation` is not used: it is slow to
import, and slow for a single value.
"""

import math
from collections.abc import Sequence
from typing import Final

import numpy as np
from numpy.typing import ArrayLike, NDArray

_HALF_DEGREE: Final = math.pi / 360


def quaternion_of(rotation: Sequence[float]) -> tuple[float, float, float, float]:
    """Return a scene's `rotation`, Euler angles in degrees or a quaternion of any length, as a unit quaternion.

    It takes one value only.
    """
    if len(rotation) == 4:
        length = math.hypot(*rotation)
        return rotation[0] / length, rotation[1] / length, rotation[2] / length, rotation[3] / length
    x, y, z = rotation[0] * _HALF_DEGREE, rotation[1] * _HALF_DEGREE, rotation[2] * _HALF_DEGREE
    sx, sy, sz, cx, cy, cz = math.sin(x), math.sin(y), math.sin(z), math.cos(x), math.cos(y), math.cos(z)
    return (
        sx * cy * cz - cx * sy * sz,
        cx * sy * cz + sx * cy * sz,
        cx * cy * sz - sx * sy * cz,
        cx * cy * cz + sx * sy * sz,
    )


def euler_of(quaternion: ArrayLike) -> tuple[float, float, float]:
    """Return one quaternion as degrees about the fixed X, then Y, then Z axis."""
    m = matrix_of(quaternion)
    level = math.hypot(m[0, 0], m[1, 0])
    # Turned a quarter about Y, the other two axes coincide: X takes the whole turn.
    x, z = (
        (math.atan2(m[2, 1], m[2, 2]), math.atan2(m[1, 0], m[0, 0]))
        if level > 1e-8
        else (math.atan2(-m[1, 2], m[1, 1]), 0.0)
    )
    return math.degrees(x), math.degrees(math.atan2(-m[2, 0], level)) + 0.0, math.degrees(z)


def matrix_of(quaternion: ArrayLike) -> NDArray[np.float64]:
    """Return the rotation matrix of a unit quaternion. Its columns are the turned axes."""
    q = np.asarray(quaternion, float)
    x, y, z, w = q[..., 0], q[..., 1], q[..., 2], q[..., 3]
    cells = [
        1 - 2 * (y * y + z * z),
        2 * (x * y - z * w),
        2 * (x * z + y * w),
        2 * (x * y + z * w),
        1 - 2 * (x * x + z * z),
        2 * (y * z - x * w),
        2 * (x * z - y * w),
        2 * (y * z + x * w),
        1 - 2 * (x * x + y * y),
    ]
    return np.stack(cells, axis=-1).reshape(*q.shape[:-1], 3, 3)


def quaternion_from_matrix(matrix: ArrayLike) -> NDArray[np.float64]:
    """Return the unit quaternion of a rotation matrix, with its largest part positive (Shepperd's method)."""
    m = np.asarray(matrix, float)
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(m, (-2, -1), (0, 1))
    trace = xx + yy + zz
    # This is 4·q·qᵀ, so each row is a multiple of q. That with the largest diagonal loses the fewest digits.
    rows = np.array(
        [
            [1 - trace + 2 * xx, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1 - trace + 2 * yy, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1 - trace + 2 * zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1 + trace],
        ]
    )
    x, y, z, w = np.choose(np.argmax([xx, yy, zz, trace], axis=0), rows)
    return np.asarray(np.stack([x, y, z, w], axis=-1) / np.sqrt(x * x + y * y + z * z + w * w)[..., None])


def quaternion_about(axis: ArrayLike, radians: ArrayLike) -> NDArray[np.float64]:
    """Return the quaternion of a turn about one unit axis, by an angle or by each of several."""
    half = np.asarray(radians, float)[..., None] / 2
    return np.concatenate([np.sin(half) * np.asarray(axis, float), np.cos(half)], axis=-1)


def nearest_rotation(matrix: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the rotation in a 3×3 matrix, without its stretch or mirroring (the polar decomposition)."""
    left, _, right = np.linalg.svd(matrix)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    return np.asarray(left @ right)


def rotate(quaternion: ArrayLike, vector: ArrayLike) -> NDArray[np.float64]:
    """Rotate a vector by a unit quaternion."""
    q, v = np.asarray(quaternion, float), np.asarray(vector, float)
    # Part by part: `np.cross` takes several times as long.
    x, y, z, w, vx, vy, vz = q[..., 0], q[..., 1], q[..., 2], q[..., 3], v[..., 0], v[..., 1], v[..., 2]
    tx, ty, tz = 2 * (y * vz - z * vy), 2 * (z * vx - x * vz), 2 * (x * vy - y * vx)
    turned = np.empty((*np.shape(tx), 3))
    turned[..., 0] = vx + w * tx + (y * tz - z * ty)
    turned[..., 1] = vy + w * ty + (z * tx - x * tz)
    turned[..., 2] = vz + w * tz + (x * ty - y * tx)
    return turned


def product(after: ArrayLike, before: ArrayLike) -> NDArray[np.float64]:
    """Return the quaternion that turns by `before`, and then by `after`."""
    a, b = np.asarray(after, float), np.asarray(before, float)
    vector = a[..., 3:] * b[..., :3] + b[..., 3:] * a[..., :3] + np.cross(a[..., :3], b[..., :3])
    return np.concatenate([vector, a[..., 3:] * b[..., 3:] - (a[..., :3] * b[..., :3]).sum(-1, keepdims=True)], axis=-1)


def conjugate(quaternion: ArrayLike) -> NDArray[np.float64]:
    """Return the inverse of a unit quaternion."""
    return np.asarray(np.multiply(quaternion, (-1.0, -1.0, -1.0, 1.0)))


def turn_between(start: ArrayLike, end: ArrayLike) -> NDArray[np.float64]:
    """Return the quaternion of the shortest arc from one direction to another."""
    a, b = (np.asarray(way, float) / np.linalg.norm(way, axis=-1, keepdims=True) for way in (start, end))
    turn = np.concatenate([np.cross(a, b), 1 + (a * b).sum(axis=-1, keepdims=True)], axis=-1)
    if (opposed := turn[..., 3:] < 1e-12).any():
        square = np.cross(a, np.eye(3)[abs(a).argmin(axis=-1)])
        turn = np.where(opposed, np.concatenate([square, np.zeros_like(square[..., :1])], axis=-1), turn)
    return np.asarray(turn / np.linalg.norm(turn, axis=-1, keepdims=True))

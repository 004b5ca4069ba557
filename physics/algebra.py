"""Rotations and small matrices, for kernels. `Part` is a float or lanes; left unsaid, it is a float."""

import math
from typing import Generic, NamedTuple

from physics.jit.kernels import helper, inline
from physics.jit.values import Part, Vec3, Vector, WideVec3, cross, dot, if_positive, larger, length, root, vec3, wide


class Quat(NamedTuple, Generic[Part]):
    """A rotation, as a unit quaternion."""

    xyz: Vector[Part]
    w: Part


class Axes(NamedTuple, Generic[Part]):
    """A rotation matrix, as the directions that it gives to X, Y and Z."""

    x: Vector[Part]
    y: Vector[Part]
    z: Vector[Part]


class Symmetric(NamedTuple, Generic[Part]):
    """A symmetric 3×3 matrix, of numbers or of lanes."""

    diagonal: Vector[Part]
    off: Vector[Part]  # yz, zx, xy


@inline
def zero() -> Vec3:
    return vec3(0.0, 0.0, 0.0)


@helper
def unit(v: Vec3) -> Vec3:
    """Return the direction of `v`, or +Y if it has none."""
    size = length(v)
    return v * (1 / size) if size > 1e-150 else vec3(0.0, 1.0, 0.0)


@helper
def clamp_length(v: Vec3, most: float) -> Vec3:
    """Return `v`, scaled down to a length of at most `most`. Clamping each axis would bend it."""
    return v * (most / length(v)) if dot(v, v) > most * most else v


@inline
def rotate(q: Quat[Part], v: Vector[Part]) -> Vector[Part]:
    twice = cross(q.xyz, v) * 2
    return v + twice * q.w + cross(q.xyz, twice)


@inline
def conjugate(q: Quat) -> Quat:
    return Quat(-q.xyz, q.w)


@inline
def compose(after: Quat[Part], before: Quat[Part]) -> Quat[Part]:
    """Return the rotation `before` followed by `after`."""
    return Quat(
        before.xyz * after.w + after.xyz * before.w + cross(after.xyz, before.xyz),
        after.w * before.w - dot(after.xyz, before.xyz),
    )


@inline
def rotation_of(turn: Vec3) -> Quat:
    """Return the quaternion of a rotation vector."""
    square = dot(turn, turn) / 4
    if square < 1e-3:
        # Series in the half angle, good to 2e-17.
        sine = 1 - square * (1 / 6 - square * (1 / 120 - square * (1 / 5040)))
        cosine = 1 - square * (1 / 2 - square * (1 / 24 - square * (1 / 720)))
    else:
        half = root(square)
        sine, cosine = math.sin(half) / half, math.cos(half)
    return Quat(turn * (sine / 2), cosine)


@inline
def normalized(q: Quat) -> Quat:
    """Return `q` after one Newton step towards unit length, which is enough for rounding errors."""
    scale = 1.5 - (dot(q.xyz, q.xyz) + q.w * q.w) / 2
    return Quat(q.xyz * scale, q.w * scale)


@helper
def integrate_rotation(q: Quat, turn: Vec3) -> Quat:
    """Return `q` followed by an exact rotation by a vector in world axes."""
    return normalized(compose(rotation_of(turn), q))


@inline
def chord_rotation(start: Quat, end: Quat) -> Vec3:
    """Return about the rotation vector between two orientations. Its length is the chord that a unit arm sweeps."""
    change = compose(end, conjugate(start))
    return change.xyz * (2.0 if change.w > 0 else -2.0)


@helper
def rotation_between(start: Quat, end: Quat) -> Vec3:
    """Return the rotation vector from one orientation to another."""
    chord = chord_rotation(start, end)
    half = min(length(chord) / 2, 1.0)
    return chord * (math.asin(half) / half) if half > 1e-9 else chord


@inline
def axes_of(q: Quat[Part]) -> Axes[Part]:
    x, y, z, w = q.xyz.x, q.xyz.y, q.xyz.z, q.w
    return Axes(
        vec3(1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)),
        vec3(2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)),
        vec3(2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)),
    )


@inline
def to_world(axes: Axes[Part], v: Vector[Part]) -> Vector[Part]:
    """Transform a vector from a frame's own coordinates to those that its axes are given in."""
    return axes.x * v.x + axes.y * v.y + axes.z * v.z


@inline
def to_local(axes: Axes[Part], v: Vector[Part]) -> Vector[Part]:
    """Transform a vector into a frame's own coordinates: the inverse of `to_world`."""
    return vec3(dot(axes.x, v), dot(axes.y, v), dot(axes.z, v))


@inline
def signs(v: Vec3) -> Vec3:
    """Return 1 for each part that is positive, and −1 for each other."""
    return if_positive(v, 1.0, -1.0)


@helper
def longest_axis(v: Vec3) -> Vec3:
    """Return the one of X, Y and Z along which `v` reaches farthest, either way."""
    size = abs(v)
    if size.x >= size.y and size.x >= size.z:
        return vec3(1.0, 0.0, 0.0)
    return vec3(0.0, 1.0, 0.0) if size.y > size.z else vec3(0.0, 0.0, 1.0)


@inline
def off_diagonal(v: Vector[Part]) -> Vector[Part]:
    """Return the off-diagonal cells of v·vᵀ."""
    return vec3(v.y * v.z, v.z * v.x, v.x * v.y)


@inline
def times(m: Symmetric[Part], v: Vector[Part]) -> Vector[Part]:
    """Return the product m·v."""
    off = m.off
    return (
        m.diagonal * v
        + vec3(off.z, off.x, off.y) * vec3(v.y, v.z, v.x)
        + vec3(off.y, off.z, off.x) * vec3(v.z, v.x, v.y)
    )


@inline
def inverse(m: Symmetric[Part]) -> Symmetric[Part]:
    """Invert a positive definite matrix. It is scaled first, so that the determinant stays within float32."""
    scale = 1 / larger(m.diagonal.x + m.diagonal.y + m.diagonal.z, 1e-30)
    d, off = m.diagonal * scale, m.off * scale
    diagonal, others = off_diagonal(d) - off * off, off_diagonal(off) - d * off
    factor = scale / larger(d.x * diagonal.x + off.z * others.z + off.y * others.y, 1e-30)
    return Symmetric(diagonal * factor, others * factor)


@inline
def tensor_about(axes: Axes[Part], values: Vector[Part]) -> Symmetric[Part]:
    """Return the tensor that has these principal axes and values."""
    x, y, z = axes
    return Symmetric(
        x * x * values.x + y * y * values.y + z * z * values.z,
        off_diagonal(x) * values.x + off_diagonal(y) * values.y + off_diagonal(z) * values.z,
    )


@inline
def trace(m: Symmetric[Part]) -> Part:
    return m.diagonal.x + m.diagonal.y + m.diagonal.z


@inline
def inverse_of_free(m: Symmetric[float], free: Vec3) -> Symmetric[float]:
    """Invert the block of a matrix whose axes have 1 in `free`, and leave zeros for those that have 0."""
    block = inverse(Symmetric(m.diagonal, m.off * off_diagonal(free)))
    return Symmetric(block.diagonal * free, block.off * off_diagonal(free))


@inline
def diagonal_about(axes: Axes, m: Symmetric[float]) -> Vec3:
    """Return the diagonal that a tensor with no negative eigenvalue has in other axes."""
    x, y, z = axes
    return larger(vec3(dot(times(m, x), x), dot(times(m, y), y), dot(times(m, z), z)), 0.0)


@inline
def turned(axes: Axes, m: Symmetric[float]) -> Symmetric[float]:
    """Transform a tensor from a frame's own coordinates to those that its axes are given in."""
    x, y, z = vec3(axes.x.x, axes.y.x, axes.z.x), vec3(axes.x.y, axes.y.y, axes.z.y), vec3(axes.x.z, axes.y.z, axes.z.z)
    of_x, of_y, of_z = times(m, x), times(m, y), times(m, z)
    return Symmetric(vec3(dot(of_x, x), dot(of_y, y), dot(of_z, z)), vec3(dot(of_y, z), dot(of_z, x), dot(of_x, y)))


@inline
def broadcast(vector: Vec3) -> WideVec3:
    """Return a vector in every lane."""
    return vec3(wide(vector.x), wide(vector.y), wide(vector.z))

"""Arithmetic of twists, and of the 6×6 matrices between them."""

from physics.algebra import Symmetric, zero
from physics.jit.kernels import helper, inline
from physics.jit.values import Vec3, cross, dot, vec3
from physics.liquid.layout import Matrix6, Twist


@inline
def no_twist() -> Twist:
    return Twist(zero(), zero())


@inline
def plus(a: Twist, b: Twist, times: float) -> Twist:
    """Return a + b·times."""
    return Twist(a.linear + b.linear * times, a.angular + b.angular * times)


@inline
def scaled(a: Twist, times: float) -> Twist:
    return Twist(a.linear * times, a.angular * times)


@inline
def power(a: Twist, b: Twist) -> float:
    """Return the dot product of two twists."""
    return dot(a.linear, b.linear) + dot(a.angular, b.angular)


@inline
def push_at(arm: Vec3, push: Vec3) -> Twist:
    """Return the twist of a push at the end of an arm. Its power with a velocity is the speed there along the push."""
    return Twist(push, cross(arm, push))


@inline
def velocity_at(velocity: Twist, arm: Vec3) -> Vec3:
    return velocity.linear + cross(velocity.angular, arm)


@inline
def part(vector: Vec3, axis: int) -> float:
    return vector.x if axis == 0 else vector.y if axis == 1 else vector.z


@inline
def along(axis: int, size: float) -> Vec3:
    """Return a vector with one part that is not zero."""
    return vec3(size if axis == 0 else 0.0, size if axis == 1 else 0.0, size if axis == 2 else 0.0)


@inline
def row_of(matrix: Matrix6, row: int) -> Twist:
    cells, at = matrix.cells, 6 * row
    return Twist(vec3(cells[at], cells[at + 1], cells[at + 2]), vec3(cells[at + 3], cells[at + 4], cells[at + 5]))


@helper
def add_to_row(matrix: Matrix6, row: int, twist: Twist, times: float) -> None:
    for axis in range(3):
        matrix.cells[6 * row + axis] += part(twist.linear, axis) * times
        matrix.cells[6 * row + 3 + axis] += part(twist.angular, axis) * times


@helper
def add_outer(matrix: Matrix6, twist: Twist, times: float) -> None:
    """Add a multiple of a twist's outer product with itself: the mass of a point that moves only along a push."""
    for axis in range(3):
        add_to_row(matrix, axis, twist, part(twist.linear, axis) * times)
        add_to_row(matrix, 3 + axis, twist, part(twist.angular, axis) * times)


@helper
def add_block(matrix: Matrix6, first: int, block: Symmetric[float]) -> None:
    """Add to the linear block, whose first row is 0, or to the angular one, whose first is 3."""
    for row in range(3):
        for column in range(3):
            cell = part(block.diagonal, row) if row == column else part(block.off, 3 - row - column)
            matrix.cells[6 * (first + row) + first + column] += cell


@helper
def block_of(matrix: Matrix6, first: int) -> Symmetric[float]:
    """Return the symmetric part of the linear or the angular block."""
    cells, at = matrix.cells, 7 * first
    off = vec3(cells[at + 8] + cells[at + 13], cells[at + 2] + cells[at + 12], cells[at + 1] + cells[at + 6])
    return Symmetric(vec3(cells[at], cells[at + 7], cells[at + 14]), off * 0.5)


@helper
def apply(matrix: Matrix6, twist: Twist) -> Twist:
    """Return the product of a matrix and a twist."""
    return Twist(
        vec3(power(row_of(matrix, 0), twist), power(row_of(matrix, 1), twist), power(row_of(matrix, 2), twist)),
        vec3(power(row_of(matrix, 3), twist), power(row_of(matrix, 4), twist), power(row_of(matrix, 5), twist)),
    )


@helper
def invert(matrix: Matrix6) -> None:
    """Invert a positive definite matrix in place, by Gauss–Jordan elimination."""
    cells = matrix.cells
    for pivot in range(6):
        factor, cells[7 * pivot] = 1 / max(cells[7 * pivot], 1e-100), 1.0
        for column in range(6):
            cells[6 * pivot + column] *= factor
        for row in range(6):
            if row != pivot:
                factor, cells[6 * row + pivot] = cells[6 * row + pivot], 0.0
                for column in range(6):
                    cells[6 * row + column] -= factor * cells[6 * pivot + column]

"""A body's inertia in world axes, and its gyroscopic motion: how it tumbles when no torque acts on it."""

import math
from typing import Final

from physics.algebra import (
    Axes,
    Quat,
    Symmetric,
    axes_of,
    compose,
    integrate_rotation,
    inverse_of_free,
    normalized,
    rotate,
    rotation_of,
    tensor_about,
    to_local,
    to_world,
)
from physics.jit.kernels import helper, inline
from physics.jit.values import Vec3, dot, vec3
from physics.state import Body

LARGEST_TURN: Final = 0.1  # Radians in one piece of a tumble. Energy then stays within about 0.01%.


@inline
def principal_axes(body: Body, orientation: Quat) -> Axes:
    """Return a body's principal axes in the world."""
    axes, own = axes_of(orientation), body.principal
    return Axes(to_world(axes, own.x), to_world(axes, own.y), to_world(axes, own.z))


@inline
def inverse_inertia_about(axes: Axes, moments: Vec3, free: Vec3) -> Symmetric[float]:
    """Return the inverse of the tensor with these moments about these axes, with zeros where `free` has them."""
    # A lock takes up any torque about its axis, so only the block of the free axes is inverted.
    return (
        tensor_about(axes, free / moments)
        if dot(free, free) == 3
        else inverse_of_free(tensor_about(axes, moments), free)
    )


@helper
def inverse_inertia(body: Body, orientation: Quat) -> Symmetric[float]:
    """Return a body's inverse inertia tensor in world axes, with zeros for locked axes."""
    free, moments = body.free_turns, body.moments
    if moments.x == moments.y == moments.z:
        return Symmetric(free / moments.x, vec3(0.0, 0.0, 0.0))
    return inverse_inertia_about(principal_axes(body, orientation), moments, free)


@inline
def scale_by_axes(body: Body, orientation: Quat, vector: Vec3, values: Vec3) -> Vec3:
    """Return a world vector with its part along each of a body's principal axes multiplied by one of `values`."""
    axes = principal_axes(body, orientation)
    return to_world(axes, to_local(axes, vector) * values)


@helper
def spin_after_setback(body: Body, before: Quat, after: Quat, spin: Vec3) -> Vec3:
    """Return the spin that keeps a tumbling body's angular momentum through a setback, short of adding energy."""
    momentum = scale_by_axes(body, before, spin, body.moments)
    new = scale_by_axes(body, after, momentum, vec3(1.0, 1.0, 1.0) / body.moments)
    return new * min(math.sqrt(dot(spin, momentum) / (dot(new, momentum) + 1e-300)), 1.0)


@helper
def _rotate_asymmetric(body: Body, orientation: Quat, momentum: Vec3, energy: float, time: float) -> Quat:
    """Return the orientation of a body with three different moments after `time`.

    `energy` is twice the kinetic energy.
    """
    # The count comes from the energy, which stays: were it to vary with the spin, errors would no longer cancel.
    moments = body.moments
    pieces = int(min(math.sqrt(energy / min(moments.x, moments.y, moments.z)) * time / LARGEST_TURN, 200.0)) + 1
    h = time / pieces
    first, third = h * (1 / moments.x - 1 / moments.y) / 2, h * (1 / moments.z - 1 / moments.y)
    for _ in range(pieces):
        for own_axis, rate in ((body.principal.x, first), (body.principal.z, third), (body.principal.x, first)):
            axis = rotate(orientation, own_axis)
            orientation = integrate_rotation(orientation, axis * (dot(momentum, axis) * rate))
    return orientation


@inline
def integrate_gyroscopic(
    body: Body, orientation: Quat, mean_spin: Vec3, end_spin: Vec3, time: float
) -> tuple[Quat, Vec3]:
    """Return the orientation and spin after `time`, with angular momentum kept exactly.

    The motion is split into exact turns about single axes (Dullweber, Leimkuhler and McLachlan, 1997).
    """
    if not body.tumbles:
        return integrate_rotation(orientation, mean_spin * time), end_spin
    moments, axes = body.moments, principal_axes(body, orientation)
    momentum = to_world(axes, to_local(axes, mean_spin) * moments)
    end_momentum, inverse_moments = to_world(axes, to_local(axes, end_spin) * moments), vec3(1.0, 1.0, 1.0) / moments
    if moments.x != moments.y != moments.z:
        orientation = _rotate_asymmetric(body, orientation, momentum, dot(momentum, mean_spin), time)
    else:
        axis, rate = (
            (axes.x, inverse_moments.x - inverse_moments.y)
            if moments.x != moments.y
            else (axes.z, inverse_moments.z - inverse_moments.y)
        )
        orientation = compose(rotation_of(axis * (dot(momentum, axis) * rate * time)), orientation)
    # The turn about the momentum itself commutes with the others, so it is made once.
    orientation = normalized(compose(rotation_of(momentum * (time * inverse_moments.y)), orientation))
    return orientation, scale_by_axes(body, orientation, end_momentum, inverse_moments)

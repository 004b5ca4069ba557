"""Scenes in terms that belong to no engine. SI units, Y up; rotations are axis times angle, in radians."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Final, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Vector: TypeAlias = Sequence[float] | Floats

DRAG_COEFFICIENT: Final = 0.47  # A ball's.
G: Final = 9.81
TIMESTEP: Final = 1 / 60
ZERO: Final = (0.0, 0.0, 0.0)


@dataclass(frozen=True, kw_only=True)
class Placed:
    position: Vector = ZERO
    rotation: Vector = ZERO


@dataclass(frozen=True)
class Sphere(Placed):
    radius: float


@dataclass(frozen=True)
class Box(Placed):
    """Full lengths."""

    x: float
    y: float
    z: float


@dataclass(frozen=True)
class Capsule(Placed):
    """`height` is the straight part, along Y."""

    radius: float
    height: float


@dataclass(frozen=True)
class Cylinder(Placed):
    radius: float
    height: float


@dataclass(frozen=True)
class Plane(Placed):
    """Endless, facing +Y."""


@dataclass(frozen=True, eq=False)
class Mesh(Placed):
    """Triangles on a fixed body; on a moving one, the engine's own convex decomposition."""

    vertices: Floats
    triangles: NDArray[np.int64]


Shape: TypeAlias = Sphere | Box | Capsule | Cylinder | Plane | Mesh


@dataclass(frozen=True)
class Body:
    shapes: Sequence[Shape]
    position: Vector = ZERO
    _: KW_ONLY
    rotation: Vector = ZERO
    velocity: Vector = ZERO
    angular_velocity: Vector = ZERO
    fixed: bool = False
    density: float = 1000.0
    friction: float = 0.6
    restitution: float = 0.0
    rolling_resistance: float = 0.0
    drag: float = 0.0
    angular_drag: float = 0.0


@dataclass(frozen=True)
class Joint:
    """Between bodies that start unturned, by their numbers; a `b` of None is the world. They do not collide."""

    kind: Literal["hinge", "prismatic", "ball", "wheel"]
    a: int
    b: int | None
    anchor: Vector
    _: KW_ONLY
    axis: Vector = (0.0, 0.0, 1.0)
    motor_speed: float = 0.0
    motor_force: float = 0.0
    spring_stiffness: float = 0.0  # A wheel's spring is along Y.
    spring_damping: float = 0.0


@dataclass(frozen=True)
class Ring:
    """A closed spline, which a body rides without turning with it."""

    rider: int
    points: Floats


@dataclass(frozen=True)
class Setup:
    """Friction combines by the geometric mean and restitution by the larger. Nothing freezes."""

    bodies: Sequence[Body]
    _: KW_ONLY
    joints: Sequence[Joint] = ()
    ragdolls: Sequence[Vector] = ()  # Where Ballast's own figures stand.
    ring: Ring | None = None
    wind: Vector | None = None  # The velocity of air of `air_density`, everywhere.
    gravity: Vector = (0.0, -G, 0.0)
    drag_model: Literal["exponential", "unity", "godot", "bullet"] = "exponential"
    air_density: float = 0.0
    water_density: float = 0.0  # Above 0: still water whose surface is y = 0.
    length_unit: float = 1.0  # The size of a typical body, for an engine that asks for it.

    @property
    def moving(self) -> list[Body]:
        return [body for body in self.bodies if not body.fixed]


def cube(side: float) -> Box:
    return Box(side, side, side)


def volume_of(shape: Box | Sphere | Capsule) -> float:
    if isinstance(shape, Box):
        return shape.x * shape.y * shape.z
    return np.pi * shape.radius**2 * (4 / 3 * shape.radius + (shape.height if isinstance(shape, Capsule) else 0))


def floor(friction: float = 0.6) -> Body:
    return Body([Plane()], fixed=True, friction=friction)

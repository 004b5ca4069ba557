"""The shapes that a body is made of."""

import math
from typing import TYPE_CHECKING, Annotated, Literal, Unpack

from msgspec import Meta

from physics.model.keys import (
    LARGEST,
    ZERO,
    Density,
    Length,
    Mass,
    Rotation,
    Share,
    Size,
    Spec,
    Vector,
    about,
    check_rotation,
)

if TYPE_CHECKING:
    from physics.model import keywords

Friction = Annotated[float, Meta(ge=0, le=1000)]


class BaseShape(Spec, frozen=True, kw_only=True, tag_field="type"):
    """The keys of every shape."""

    position: Annotated[Vector, about("Where the shape sits, in the body's frame.", "m")] = ZERO
    rotation: Annotated[Rotation, about("Turns about the body's X, then Y, then Z axis; or a quaternion.", "°")] = ZERO
    density: Annotated[
        Density | None, about("Its own density, in place of the body's.", "kg/m³", (10, 20000), clears=("mass",))
    ] = None
    mass: Annotated[
        Mass | None, about("Its own mass, in place of a density.", "kg", (0.01, 10000), clears=("density",))
    ] = None
    friction: Annotated[Friction | None, about("Its own friction, in place of the body's.", "", (0, 2))] = None
    static_friction: Annotated[
        Friction | None, about("Its own static friction, in place of the body's.", "", (0, 2))
    ] = None
    restitution: Annotated[Share | None, about("Its own restitution, in place of the body's.", "", (0, 1))] = None

    def check(self) -> None:
        check_rotation(self.rotation)
        check_mass_or_density(self.mass, self.density)


class Sphere(BaseShape, frozen=True, kw_only=True, tag="sphere"):
    """A ball."""

    radius: Annotated[Length, about("From the centre to the surface.", "m", (0.01, 5))] = 0.5

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.SphereKeys]) -> None: ...


class Box(BaseShape, frozen=True, kw_only=True, tag="box"):
    """A block."""

    size: Annotated[Size, about("Full lengths along X, Y and Z.", "m", (0.01, 10))] = (1.0, 1.0, 1.0)

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.BoxKeys]) -> None: ...


class Capsule(BaseShape, frozen=True, kw_only=True, tag="capsule"):
    """A rod along Y with round ends."""

    radius: Annotated[Length, about("The radius of the rod and of its round ends.", "m", (0.01, 5))] = 0.25
    height: Annotated[float, Meta(ge=0, le=1e6), about("The straight part, along Y.", "m", (0, 10))] = 1.0

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.CapsuleKeys]) -> None: ...


class Cylinder(BaseShape, frozen=True, kw_only=True, tag="cylinder"):
    """A truly round cylinder along Y."""

    radius: Annotated[Length, about("From the axis to the side.", "m", (0.01, 5))] = 0.5
    height: Annotated[Length, about("From end to end, along Y.", "m", (0.01, 10))] = 1.0

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.CylinderKeys]) -> None: ...


class Hull(BaseShape, frozen=True, kw_only=True, tag="hull"):
    """The smallest convex solid around some points."""

    points: Annotated[tuple[Vector, ...], Meta(min_length=4), about("Four or more, not all in one plane.", "m")]

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.HullKeys]) -> None: ...


class Wedge(BaseShape, frozen=True, kw_only=True, tag="wedge"):
    """A ramp: the half of a box that lies under the slope from its top edge at −X to its bottom edge at +X."""

    size: Annotated[Size, about("Full lengths of that box along X, Y and Z.", "m", (0.01, 10))] = (1.0, 1.0, 1.0)

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.WedgeKeys]) -> None: ...

    @property
    def points(self) -> tuple[Vector, ...]:
        """Its six corners."""
        x, y, z = (length / 2 for length in self.size)
        return tuple((*corner, side) for corner in ((-x, -y), (x, -y), (-x, y)) for side in (-z, z))


class Mesh(BaseShape, frozen=True, kw_only=True, tag="mesh"):
    """A solid read from a mesh file."""

    file: Annotated[str, Meta(min_length=1), about("The mesh file, relative to the scene.", mesh_file=True)]
    # msgspec crashes on a union of a bounded number and a tuple, so `check` holds the bounds.
    scale: Annotated[
        float | tuple[float, float, float],
        about(
            "Multiplies the file's own numbers: one factor, or one per axis. A negative one mirrors it.",
            "",
            (0.001, 100),
        ),
    ] = 1.0
    collision: Annotated[
        Literal["auto", "hull", "parts", "triangles"],
        about(
            "What collides: one convex hull, convex parts that keep hollows, or, on a dummy, the "
            "triangles themselves. Auto picks triangles on a dummy, and otherwise a hull if the "
            "mesh is nearly convex and parts if not.",
            slow=True,
        ),
    ] = "auto"

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.MeshKeys]) -> None: ...

    @property
    def factors(self) -> tuple[float, float, float]:
        """Return `scale` as a factor for each axis. A negative one mirrors the mesh."""
        return self.scale if isinstance(self.scale, tuple) else (self.scale, self.scale, self.scale)

    @property
    def scales(self) -> tuple[float, float, float]:
        """Return how much the mesh is stretched along each axis once it is mirrored: `factors`, without signs."""
        x, y, z = self.factors
        return abs(x), abs(y), abs(z)

    @property
    def signs(self) -> tuple[float, float, float]:
        """For each axis, -1 if it is mirrored and 1 if not."""
        x, y, z = self.factors
        return math.copysign(1, x), math.copysign(1, y), math.copysign(1, z)

    def check(self) -> None:
        super().check()
        if not all(1 / LARGEST <= factor <= LARGEST for factor in self.scales):
            raise ValueError(f"scale: each factor must be from {1 / LARGEST:g} to {LARGEST:g}, or minus that")


class Plane(BaseShape, frozen=True, kw_only=True, tag="plane"):
    """Endless ground that faces its +Y. Only a dummy may have one."""

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.PlaneKeys]) -> None: ...


Shape = Sphere | Box | Capsule | Cylinder | Hull | Wedge | Mesh | Plane
# The shapes that are the convex hull of their `points`.
Polyhedron = Hull | Wedge


def check_mass_or_density(mass: float | None, density: float | None) -> None:
    """Refuse a mass together with a density."""
    if mass is not None and density is not None:
        raise ValueError("mass: give mass or density, not both; each follows from the other")

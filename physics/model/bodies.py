"""Bodies, and the keys that every named thing in a scene has."""

from typing import TYPE_CHECKING, Annotated, Any, Final, Literal, Unpack

import numpy as np
from msgspec import Meta

from physics.model.explaining import Mark
from physics.model.keys import (
    ZERO,
    Color,
    Density,
    Effect,
    Mass,
    NonNegative,
    Number,
    Rotation,
    Share,
    Spec,
    Vector,
    about,
    check_rotation,
    keys_with,
)
from physics.model.settings import DragModel, SpeedCap
from physics.model.shapes import Box, Friction, Mesh, Plane, Shape, check_mass_or_density

if TYPE_CHECKING:
    from physics.model import keywords

DEFAULT_DENSITY: Final = 500.0
RESERVED_NAMES: Final = ("world", "camera")

# msgspec crashes on a union of a bounded number and a tuple, so `_check_inertia` holds the bounds.
InertiaRow = float | tuple[float, float, float]
Load = Annotated[float, Meta(ge=-1e18, le=1e18)]
LoadVector = tuple[Load, Load, Load]
Axis = Literal["x", "y", "z", "rx", "ry", "rz"]
Material = Literal["wood", "steel", "rubber", "ice", "foam", "glass", "concrete"]
DragCoefficient = Annotated[
    Annotated[float, Meta(ge=0, le=1000)] | None,
    about(
        "Cd in water and air, at high Reynolds numbers. Unset, it goes by the shape and how that faces the flow.",
        "",
        (0, 2),
        "Drag",
        effect=Effect.PARAMETER,
    ),
]
OwnDragModel = Annotated[
    DragModel | None, about("Its own drag rule, in place of the world's.", group="Drag", effect=Effect.PARAMETER)
]
Freezable = Annotated[bool, about("It may freeze when at rest.", group="Freezing", effect=Effect.PARAMETER)]
FreezeSpeed = Annotated[
    NonNegative,
    about(
        "Slower than this, or than the world's, it counts as at rest.",
        "m/s",
        (0, 1),
        "Freezing",
        effect=Effect.PARAMETER,
    ),
]
FreezeAngularSpeed = Annotated[
    NonNegative,
    about(
        "Turning slower than this, or than the world's, it counts as at rest.",
        "rad/s",
        (0, 1),
        "Freezing",
        effect=Effect.PARAMETER,
    ),
]


class Named(Spec, frozen=True, kw_only=True, tag_field="type"):
    """The keys of everything that has a name: bodies, fields and joints."""

    name: Annotated[
        str,
        about(
            "Unique in the scene. A missing one is made up.",
            group="Identity",
            effect=Effect.REDRAW,
            own=True,
            individual=True,
        ),
    ] = ""
    enabled: Annotated[
        bool, about("Off, it is neither simulated nor drawn.", group="Identity", effect=Effect.CONTACTS | Effect.REDRAW)
    ] = True
    group: Annotated[
        str,
        about(
            "Nodes with the same group fold and move together in the editor.", group="Identity", effect=Effect.REDRAW
        ),
    ] = ""
    color: Annotated[
        Color | None,
        about('"#rrggbb" or a CSS name. Without one, Ballast picks it.', group="Look", effect=Effect.REDRAW),
    ] = None
    visible: Annotated[bool, about("Off, it is simulated but not drawn.", group="Look", effect=Effect.REDRAW)] = True

    def check(self) -> None:
        if self.name in RESERVED_NAMES:
            raise ValueError(f'name: "{self.name}" is reserved; choose another')


class BaseNode(Named, frozen=True, kw_only=True):
    """The keys of everything that has a pose: bodies and fields."""

    position: Annotated[Vector, about("Where its origin is.", "m", group="Placement", effect=Effect.POSE, own=True)] = (
        ZERO
    )
    rotation: Annotated[
        Rotation,
        about(
            "Turns about the fixed X, then Y, then Z axis; or a quaternion [x, y, z, w].",
            "°",
            group="Placement",
            effect=Effect.POSE,
            own=True,
        ),
    ] = ZERO
    label: Annotated[
        str, about("Text shown beside it, in videos too.", group="Look", effect=Effect.REDRAW, own=True)
    ] = ""

    def check(self) -> None:
        super().check()
        check_rotation(self.rotation)


class BaseBody(BaseNode, frozen=True, kw_only=True):
    """The keys of every body."""

    show: Annotated[
        tuple[Mark, ...], about("The marks that explain it, in videos too.", group="Look", effect=Effect.REDRAW)
    ] = ()
    layers: Annotated[tuple[str, ...], about("The layers that it is on.", group="Collision", effect=Effect.LAYERS)] = (
        "default",
    )
    collides_with: Annotated[
        tuple[str, ...] | None,
        about(
            "The layers that it collides with; null is all. Each of two bodies must allow the other.",
            group="Collision",
            effect=Effect.LAYERS,
        ),
    ] = None


class Solid(BaseBody, frozen=True, kw_only=True):
    """The keys of a body that is made of shapes."""

    shapes: Annotated[
        tuple[Shape, ...], about("What it is made of.", group="Shapes", effect=Effect.REBUILD | Effect.REDRAW, own=True)
    ] = ()
    visual: Annotated[
        Mesh | str | None,
        about(
            "A mesh shape or a mesh file, drawn in place of the shapes.",
            group="Look",
            effect=Effect.REDRAW,
            own=True,
            mesh_file=True,
        ),
    ] = None
    material: Annotated[
        Material | None,
        about("What it looks made of. It changes nothing in how it moves.", group="Look", effect=Effect.REDRAW),
    ] = None
    friction: Annotated[
        Friction,
        about("Grip: it holds on a slope whose tangent is below this. Both surfaces count.", "", (0, 2), "Surface"),
    ] = 0.6
    static_friction: Annotated[
        Friction | None,
        about("Grip until it starts to slide, if that is more than its friction.", "", (0, 2), "Surface"),
    ] = None
    restitution: Annotated[
        Share, about("Bounce: speed after over speed before. The height goes with its square.", "", (0, 1), "Surface")
    ] = 0.0
    velocity: Annotated[
        Vector, about("The velocity of its centre of mass.", "m/s", group="Motion", effect=Effect.MOTION, own=True)
    ] = ZERO
    angular_velocity: Annotated[
        Vector, about("About the world's axes.", "rad/s", group="Motion", effect=Effect.MOTION, own=True)
    ] = ZERO
    set_aside: Annotated[
        dict[str, Any] | None,
        about(
            "The keys that it had as another type of solid. They come back with that type.",
            group="Notes",
            effect=Effect.REDRAW,
            own=True,
            individual=True,
        ),
    ] = None


class Dummy(Solid, frozen=True, kw_only=True, tag="dummy"):
    """A body that physics does not move: ground, a wall or, with a velocity, a platform."""

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.DummyKeys]) -> None: ...


class Rigid(Solid, frozen=True, kw_only=True, tag="rigid"):
    """A solid body that falls, collides and floats."""

    shapes: Annotated[
        tuple[Shape, ...],
        Meta(min_length=1),
        about("What it is made of.", group="Shapes", effect=Effect.REBUILD | Effect.REDRAW, own=True),
    ] = (Box(),)
    mass: Annotated[
        Mass | None,
        about(
            "The whole body's. Setting it changes the density.",
            "kg",
            (0.01, 10000),
            "Mass",
            clears=("density",),
            own=True,
        ),
    ] = None
    density: Annotated[
        Density | None,
        about(
            "Mass over volume; 500 if neither is given. Above 1000 it sinks in water.",
            "kg/m³",
            (50, 12000),
            "Mass",
            clears=("mass",),
            own=True,
        ),
    ] = None
    center_of_mass: Annotated[
        Vector | None, about("In the body's frame. Without it, the shapes decide.", "m", group="Mass", own=True)
    ] = None
    inertia: Annotated[
        tuple[InertiaRow, InertiaRow, InertiaRow] | None,
        about(
            "Three moments or a 3×3 tensor, about the centre of mass, in the body's frame. Null: by its shapes.",
            "kg·m²",
            group="Mass",
            own=True,
        ),
    ] = None
    drag: Annotated[
        NonNegative,
        about(
            "Slows it in proportion to its speed, whatever its mass.", "1/s", (0, 100), "Drag", effect=Effect.PARAMETER
        ),
    ] = 0.0
    angular_drag: Annotated[
        NonNegative, about("Slows its spin in proportion to it.", "1/s", (0, 100), "Drag", effect=Effect.PARAMETER)
    ] = 0.0
    drag_model: OwnDragModel = None
    drag_coefficient: DragCoefficient = None
    rolling_resistance: Annotated[
        Friction, about("The torque that brakes rolling, over load × radius.", "", (0, 0.5), "Surface")
    ] = 0.0
    force: Annotated[
        LoadVector,
        about(
            "Constant, at the centre of mass, in world axes.", "N", group="Forces", effect=Effect.PARAMETER, own=True
        ),
    ] = ZERO
    torque: Annotated[
        LoadVector, about("Constant, in world axes.", "N·m", group="Forces", effect=Effect.PARAMETER, own=True)
    ] = ZERO
    gravity_scale: Annotated[
        Number, about("Multiplies its weight.", "", (-2, 2), "Forces", effect=Effect.PARAMETER)
    ] = 1.0
    immovable: Annotated[bool, about("It stays where it is, whatever hits it.", group="Limits", own=True)] = False
    locked: Annotated[
        tuple[Axis, ...],
        about("World axes that it cannot move along (x, y, z) or turn about (rx, ry, rz).", group="Limits"),
    ] = ()
    max_speed: Annotated[
        SpeedCap | None,
        about("Its speed limit. The world's applies too.", "m/s", (1, 1000), "Limits", effect=Effect.PARAMETER),
    ] = None
    max_angular_speed: Annotated[
        SpeedCap | None,
        about("Its limit of spin. The world's applies too.", "rad/s", (1, 1000), "Limits", effect=Effect.PARAMETER),
    ] = None
    freezable: Freezable = True
    freeze_speed: FreezeSpeed = 0.0
    freeze_angular_speed: FreezeAngularSpeed = 0.0

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.RigidKeys]) -> None: ...

    def check(self) -> None:
        super().check()
        check_mass_or_density(self.mass, self.density)
        for index, shape in enumerate(self.shapes):
            if isinstance(shape, Plane):
                raise ValueError(f"shapes.{index}: only a dummy may have a plane")
            if isinstance(shape, Mesh) and shape.collision == "triangles":
                raise ValueError(f'shapes.{index}.collision: only a dummy may use "triangles"; try "parts"')
        if self.inertia is not None:
            _check_inertia(self.inertia)


# The keys that a running body moves on from, and that a bone has for itself.
MOTION_KEYS: Final = keys_with(Rigid, Effect.POSE | Effect.MOTION)


class Path(BaseBody, frozen=True, kw_only=True, tag="path"):
    """A rail for bodies to ride, by a path joint. Nothing collides with it."""

    layers: Annotated[tuple[str, ...], about("A path collides with nothing, so this is only kept.", group="Notes")] = (
        "default",
    )
    collides_with: Annotated[
        tuple[str, ...] | None, about("A path collides with nothing, so this is only kept.", group="Notes")
    ] = None
    points: Annotated[
        tuple[Vector, ...],
        Meta(min_length=2, max_length=10_000),
        about("It runs through these, from its position.", "m", group="Rail", individual=True),
    ]
    closed: Annotated[
        bool, about("The last point joins the first. An open path stops its riders at its ends.", group="Rail")
    ] = False
    smooth: Annotated[bool, about("A spline through the points; off, straight lines between them.", group="Rail")] = (
        True
    )

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.PathKeys]) -> None: ...

    def check(self) -> None:
        super().check()
        if len(set(self.points)) < (least := 3 if self.closed else 2):
            raise ValueError(f"points: {'a closed' if self.closed else 'an open'} path needs {least} different points")


def _check_inertia(inertia: tuple[InertiaRow, InertiaRow, InertiaRow]) -> None:
    if len({isinstance(row, tuple) for row in inertia}) > 1:
        raise ValueError("inertia: give three moments, or three rows of three")
    tensor = np.array(inertia) if isinstance(inertia[0], tuple) else np.diag(np.array(inertia))
    if not (abs(tensor) <= 1e24).all():
        raise ValueError("inertia: every number must be finite, and at most 1e24")
    if abs(tensor - tensor.T).max() > 1e-6 * abs(tensor).max():
        raise ValueError("inertia: the tensor must be symmetric")
    least, _, most = np.linalg.eigvalsh(tensor)
    if least <= max(1e-24, 1e-12 * most):
        raise ValueError("inertia: every principal moment must be above 0")

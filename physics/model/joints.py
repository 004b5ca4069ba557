"""Joints. Angles and travel are those of body `a` relative to `b`."""

from typing import TYPE_CHECKING, Annotated, Unpack

from msgspec import Meta

from physics.model.bodies import Named
from physics.model.keys import Effect, NonNegative, Number, Vector, about

if TYPE_CHECKING:
    from physics.model import keywords

Strength = Annotated[float, Meta(ge=0, le=1e18)]
Range = tuple[Number, Number]
Swing = Annotated[float, Meta(ge=0, le=180)]
UP = (0.0, 1.0, 0.0)
NoAxis = Annotated[
    Vector,
    about(
        "This kind of joint has no use for one, so it is only kept.",
        group="Notes",
        effect=Effect.LAYOUT,
        ties="direction",
    ),
]


class BaseJoint(Named, frozen=True, kw_only=True):
    """The keys of every joint."""

    a: Annotated[
        str,
        about(
            'The body that it holds. A ragdoll\'s bone is "figure/bone".',
            group="Bodies",
            effect=Effect.LAYOUT,
            ties="body",
            individual=True,
        ),
    ]
    b: Annotated[
        str | None,
        about(
            "What that is held to; null is the world.",
            group="Bodies",
            effect=Effect.LAYOUT,
            ties="body",
            individual=True,
        ),
    ] = None
    collide: Annotated[
        bool, about("The two bodies still collide with each other.", group="Bodies", effect=Effect.CONTACTS)
    ] = False
    anchor: Annotated[
        Vector | None,
        about(
            "Where they are joined, in the world at the start. Null: at a's position.",
            "m",
            group="Placement",
            effect=Effect.LAYOUT,
            clears=("particles",),
            ties="point",
            individual=True,
        ),
    ] = None
    axis: Annotated[
        Vector,
        about(
            "What it turns about or slides along, in the world at the start.",
            group="Placement",
            effect=Effect.LAYOUT,
            ties="direction",
        ),
    ] = UP
    damping: Annotated[
        Strength,
        about(
            "Resists each motion that it leaves free, in proportion to the speed.",
            "N·s/m, N·m·s",
            (0, 1000),
            "Strength",
        ),
    ] = 0.0
    break_force: Annotated[
        Strength | None, about("It breaks when its force, over a step, is greater.", "N", (1, 1e6), "Strength")
    ] = None
    break_torque: Annotated[
        Strength | None, about("It breaks when its torque about the anchor is greater.", "N·m", (1, 1e6), "Strength")
    ] = None

    def check(self) -> None:
        super().check()
        if self.a == self.b:
            raise ValueError(f'b: it joins "{self.a}" to itself; name another body, or null for the world')
        for key in ("axis", "axis_b", "suspension_axis"):
            if (axis := getattr(self, key, None)) is not None and max(map(abs, axis)) < 1e-9:
                raise ValueError(f"{key}: it needs a direction, so it cannot be all zeros")
        for key in ("limits", "twist_limits"):
            check_range(key, getattr(self, key, None))


class FixedJoint(BaseJoint, frozen=True, kw_only=True, tag="fixed"):
    """Welds two bodies together."""

    axis: NoAxis = UP
    damping: Annotated[Strength, about("A weld leaves nothing free to damp, so this is only kept.", group="Notes")] = (
        0.0
    )

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.FixedJointKeys]) -> None: ...


class HingeJoint(BaseJoint, frozen=True, kw_only=True, tag="hinge"):
    """Turns about one axis."""

    start: Annotated[
        Number, about("Its angle at the start.", "°", (-180, 180), "Placement", effect=Effect.LAYOUT, ties="coordinate")
    ] = 0.0
    limits: Annotated[Range | None, about("The lowest and the highest angle.", "°", (-180, 180), "Limits")] = None
    motor_speed: Annotated[Number, about("The speed that the motor aims for.", "rad/s", (-20, 20), "Motor")] = 0.0
    motor_force: Annotated[Strength, about("The motor's maximum torque; 0 is off.", "N·m", (0, 1e5), "Motor")] = 0.0
    spring_stiffness: Annotated[
        Strength, about("Torque per radian from the target.", "N·m/rad", (0, 1e5), "Spring")
    ] = 0.0
    spring_damping: Annotated[Strength, about("Torque per rad/s.", "N·m·s", (0, 1e4), "Spring")] = 0.0
    spring_target: Annotated[Number, about("The angle at which the spring is at rest.", "°", (-180, 180), "Spring")] = (
        0.0
    )

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.HingeJointKeys]) -> None: ...


class Sprung(BaseJoint, frozen=True, kw_only=True):
    """The keys of a joint whose travel may have limits and a spring."""

    limits: Annotated[Range | None, about("The lowest and the highest travel.", "m", (-5, 5), "Limits")] = None
    spring_stiffness: Annotated[Strength, about("Force per metre from the target.", "N/m", (0, 1e6), "Spring")] = 0.0
    spring_damping: Annotated[Strength, about("Force per m/s.", "N·s/m", (0, 1e5), "Spring")] = 0.0


class Sliding(Sprung, frozen=True, kw_only=True):
    """The keys of a joint that travels along an axis."""

    start: Annotated[
        Number, about("Its travel at the start.", "m", (-5, 5), "Placement", effect=Effect.LAYOUT, ties="coordinate")
    ] = 0.0
    spring_target: Annotated[Number, about("The travel at which the spring is at rest.", "m", (-5, 5), "Spring")] = 0.0


LinearSpeed = Annotated[Number, about("The speed that the motor aims for.", "m/s", (-10, 10), "Motor")]
LinearForce = Annotated[Strength, about("The motor's maximum force; 0 is off.", "N", (0, 1e6), "Motor")]
TwistLimits = Annotated[
    Range | None, about("The lowest and the highest turn about the axis.", "°", (-180, 180), "Limits")
]
OwnAxis = Annotated[
    Vector | None,
    about(
        "The axis on b, where it is not a's at the start.", group="Placement", effect=Effect.LAYOUT, ties="direction"
    ),
]
SecondAnchor = Annotated[
    Vector | None,
    about(
        "Its end on b, in the world at the start. Null: at b's position.",
        "m",
        group="Placement",
        effect=Effect.LAYOUT,
        ties="point",
        individual=True,
    ),
]


class PrismaticJoint(Sliding, frozen=True, kw_only=True, tag="prismatic"):
    """Slides along one axis."""

    motor_speed: LinearSpeed = 0.0
    motor_force: LinearForce = 0.0

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.PrismaticJointKeys]) -> None: ...


class CylindricalJoint(Sliding, frozen=True, kw_only=True, tag="cylindrical"):
    """Slides along one axis, and turns about it."""

    motor_speed: LinearSpeed = 0.0
    motor_force: LinearForce = 0.0
    twist_start: Annotated[
        Number, about("Its angle at the start.", "°", (-180, 180), "Placement", effect=Effect.LAYOUT, ties="coordinate")
    ] = 0.0
    twist_limits: TwistLimits = None
    twist_speed: Annotated[
        Number, about("The turning speed that a second motor aims for.", "rad/s", (-20, 20), "Motor")
    ] = 0.0
    twist_force: Annotated[Strength, about("That motor's maximum torque; 0 is off.", "N·m", (0, 1e5), "Motor")] = 0.0

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.CylindricalJointKeys]) -> None: ...


class BallJoint(BaseJoint, frozen=True, kw_only=True, tag="ball"):
    """Turns every way about one point."""

    start: Annotated[
        Number, about("Its twist at the start.", "°", (-180, 180), "Placement", effect=Effect.LAYOUT, ties="coordinate")
    ] = 0.0
    axis_b: OwnAxis = None
    swing_limit: Annotated[Swing | None, about("How far a's axis may swing from b's.", "°", (0, 180), "Limits")] = None
    twist_limits: TwistLimits = None

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.BallJointKeys]) -> None: ...


class DistanceJoint(Sprung, frozen=True, kw_only=True, tag="distance"):
    """A rod between two points or, with a drive, a cord, a spring or a ram. Its travel is its length."""

    axis: NoAxis = UP
    anchor_b: SecondAnchor = None
    spring_target: Annotated[
        Number | None,
        about("The length at which the spring is at rest. Null: as at the start.", "m", (0, 10), "Spring"),
    ] = None
    motor_speed: LinearSpeed = 0.0
    motor_force: LinearForce = 0.0

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.DistanceJointKeys]) -> None: ...


class WheelJoint(Sliding, frozen=True, kw_only=True, tag="wheel"):
    """An axle on a suspension. With neither a spring nor limits, the suspension is rigid."""

    axis: Annotated[
        Vector, about("The axle, in the world at the start.", group="Placement", effect=Effect.LAYOUT, ties="direction")
    ] = (
        0.0,
        0.0,
        1.0,
    )
    axis_b: OwnAxis = None
    suspension_axis: Annotated[
        Vector,
        about(
            "What the wheel travels along and is steered about.",
            group="Placement",
            effect=Effect.LAYOUT,
            ties="direction",
        ),
    ] = UP
    steer: Annotated[Number, about("Turns the axle about the suspension axis.", "°", (-45, 45), "Motor")] = 0.0
    motor_speed: Annotated[Number, about("The speed that the motor aims for.", "rad/s", (-50, 50), "Motor")] = 0.0
    motor_force: Annotated[Strength, about("The motor's maximum torque; 0 is off.", "N·m", (0, 1e5), "Motor")] = 0.0

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.WheelJointKeys]) -> None: ...


class PathJoint(BaseJoint, frozen=True, kw_only=True, tag="path"):
    """Keeps a body's anchor on the path `b`, from its nearest point. Its travel is how far it has ridden."""

    start: Annotated[
        Number, about("Its travel at the start.", "m", (-5, 5), "Placement", effect=Effect.LAYOUT, ties="coordinate")
    ] = 0.0
    axis: NoAxis = UP
    align: Annotated[
        bool, about("The body turns with the path; off, it turns freely.", group="Placement", effect=Effect.LAYOUT)
    ] = True
    motor_speed: LinearSpeed = 0.0
    motor_force: LinearForce = 0.0

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.PathJointKeys]) -> None: ...


Ratio = Annotated[float, Meta(ge=-1e6, le=1e6)]
_ONLY_KEPT = about("A gear goes by its two joints, so this is only kept.", group="Notes", effect=Effect.REDRAW)


class GearJoint(BaseJoint, frozen=True, kw_only=True, tag="gear"):
    """Ties the travel of one hinge, wheel or prismatic joint to that of another: gears, a belt, or a rack."""

    a: Annotated[
        str,
        about("A hinge, wheel or prismatic joint.", group="Joints", effect=Effect.LAYOUT, ties="body", individual=True),
    ]
    b: Annotated[
        str,
        about("Another, which moves with it.", group="Joints", effect=Effect.LAYOUT, ties="body", individual=True),
    ]
    ratio: Annotated[
        Ratio,
        about(
            "b's travel over a's, in radians or metres. "
            "On parallel axes it is negative for gears, positive for a belt.",
            "",
            (-5, 5),
            "Joints",
            effect=Effect.REBUILD | Effect.REDRAW,
        ),
    ] = 1.0
    collide: Annotated[
        bool,
        about(
            "The bodies that the two joints hold still collide with each other.", group="Joints", effect=Effect.CONTACTS
        ),
    ] = False
    anchor: Annotated[Vector | None, _ONLY_KEPT] = None
    axis: Annotated[Vector, _ONLY_KEPT] = UP
    damping: Annotated[Strength, _ONLY_KEPT] = 0.0
    break_force: Annotated[
        Strength | None, about("It breaks when its force along a prismatic a is greater.", "N", (1, 1e6), "Strength")
    ] = None
    break_torque: Annotated[
        Strength | None,
        about("It breaks when its torque about an a that turns is greater.", "N·m", (1, 1e6), "Strength"),
    ] = None

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.GearJointKeys]) -> None: ...


class PulleyJoint(BaseJoint, frozen=True, kw_only=True, tag="pulley"):
    """A cord from one body, over two fixed wheels, to another. Its travel is the length from a to its wheel."""

    axis: NoAxis = UP
    anchor_b: SecondAnchor = None
    wheel: Annotated[
        Vector,
        about(
            "The fixed point that a hangs from.",
            "m",
            group="Placement",
            effect=Effect.LAYOUT,
            ties="point",
            individual=True,
        ),
    ]
    wheel_b: Annotated[
        Vector,
        about(
            "The fixed point that b hangs from.",
            "m",
            group="Placement",
            effect=Effect.LAYOUT,
            ties="point",
            individual=True,
        ),
    ]
    ratio: Annotated[
        Annotated[float, Meta(ge=1e-3, le=1e3)],
        about(
            "a's length plus this times b's never grows, so b feels this many times a's tension.",
            "",
            (0.1, 10),
            "Cord",
            effect=Effect.LAYOUT,
            ties="coordinate",
        ),
    ] = 1.0
    slack: Annotated[
        NonNegative,
        about(
            "How far a can fall at the start before the cord is taut.",
            "m",
            (0, 5),
            "Cord",
            effect=Effect.LAYOUT,
            ties="coordinate",
        ),
    ] = 0.0
    damping: Annotated[
        Strength,
        about("Resists the cord's running over a's wheel, in proportion to its speed.", "N·s/m", (0, 1000), "Cord"),
    ] = 0.0

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.PulleyJointKeys]) -> None: ...


def check_range(key: str, limits: Range | None) -> None:
    """Refuse limits whose low end is above the high one."""
    if limits is not None and limits[0] > limits[1]:
        raise ValueError(f"{key}: the low limit comes first, so write [{limits[1]:g}, {limits[0]:g}]")

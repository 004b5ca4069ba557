"""Ragdolls: figures of rigid bones and joints."""

from typing import TYPE_CHECKING, Annotated, Final, Unpack

from msgspec import Meta, field

from physics.model.bodies import (
    BaseBody,
    DragCoefficient,
    Freezable,
    FreezeAngularSpeed,
    FreezeSpeed,
    OwnDragModel,
    Rigid,
)
from physics.model.joints import Range, Strength, Swing, check_range
from physics.model.keys import (
    ZERO,
    Color,
    Density,
    Effect,
    Mass,
    NonNegative,
    Number,
    Share,
    Spec,
    Vector,
    about,
    keys_of,
)
from physics.model.shapes import Friction, Mesh, Plane, Shape

if TYPE_CHECKING:
    from physics.model import keywords

BONE_MARK: Final = "/"  # Between the names of a figure and its bone.


class BoneOverride(Spec, frozen=True, kw_only=True):
    """What differs in one bone from what was fitted. Limits are those of the joint to its parent."""

    shapes: Annotated[tuple[Shape, ...] | None, about("In the bone's own frame.", group="Shapes")] = None
    mass: Annotated[Mass | None, about("In place of its share of the figure's.", "kg", (0.01, 100), "Mass")] = None
    limits: Annotated[Range | None, about("The range of a knee or an elbow.", "°", (-180, 180), "Limits")] = None
    swing_limit: Annotated[Swing | None, about("How far any other joint may swing.", "°", (0, 180), "Limits")] = None
    twist_limits: Annotated[Range | None, about("How far any other joint may twist.", "°", (-180, 180), "Limits")] = (
        None
    )
    limp: Annotated[
        bool | None,
        about("It hangs loose while the rest plays its animation. Null: as its parent does.", group="Figure"),
    ] = None
    friction: Annotated[Friction | None, about("In place of the figure's.", "", (0, 2), "Surface")] = None
    static_friction: Annotated[Friction | None, about("In place of the figure's.", "", (0, 2), "Surface")] = None
    restitution: Annotated[Share | None, about("In place of the figure's.", "", (0, 1), "Surface")] = None
    color: Annotated[Color | None, about("In place of the figure's. A skin does not show it.", group="Look")] = None

    def check(self) -> None:
        check_range("limits", self.limits)
        check_range("twist_limits", self.twist_limits)
        if self.shapes is not None and (
            not self.shapes or any(isinstance(shape, Mesh | Plane) for shape in self.shapes)
        ):
            raise ValueError("shapes: a bone needs at least one, and none may be a mesh or a plane")


BoneState = Annotated[tuple[Number, ...], Meta(min_length=13, max_length=13)]


class Ragdoll(BaseBody, frozen=True, kw_only=True, tag="ragdoll"):
    """A jointed figure: the built-in human, which faces +Z, or a skinned file. Its position is between its feet."""

    height: Annotated[
        float, Meta(ge=0.02, le=200), about("From its soles to its top.", "m", (0.3, 5), "Figure", effect=Effect.LAYOUT)
    ] = 1.75
    file: Annotated[
        str | None,
        about(
            "A skinned glTF, VRM or FBX, in place of the built-in figure.",
            group="Figure",
            effect=Effect.LAYOUT,
            mesh_file=True,
        ),
    ] = None
    animation: Annotated[
        str | int | None,
        about(
            "The file's animation to play while it is not limp, by name or number. Null: its first.",
            group="Figure",
            slow=True,
        ),
    ] = None
    limp: Annotated[
        bool, about("Off, it plays its animation or holds its pose, and pushes things aside.", group="Figure")
    ] = True
    limp_speed: Annotated[
        NonNegative,
        about("A hit that would give the whole figure more than this speed makes it limp.", "m/s", (0, 10), "Figure"),
    ] = 0.3
    joint_friction: Annotated[
        Strength,
        about("Each joint's friction, as a share of the torque that holds its limb out level.", "", (0, 2), "Figure"),
    ] = 0.1
    mass: Annotated[
        float, Meta(ge=1e-4, le=1e9), about("Shared among its bones.", "kg", (1, 1000), "Mass", own=True)
    ] = 70.0
    density: Annotated[
        Density,
        about("Sets its buoyancy, not its mass. Above 1000 it sinks in water.", "kg/m³", (100, 5000), "Mass", own=True),
    ] = 985.0
    velocity: Annotated[
        Vector, about("The velocity of its centre of mass.", "m/s", group="Motion", effect=Effect.MOTION, own=True)
    ] = ZERO
    friction: Annotated[Friction, about("Grip. Both surfaces count.", "", (0, 2), "Surface")] = 0.6
    static_friction: Annotated[
        Friction | None,
        about("Grip until it starts to slide, if that is more than its friction.", "", (0, 2), "Surface"),
    ] = None
    restitution: Annotated[Share, about("Bounce: speed after over speed before.", "", (0, 1), "Surface")] = 0.0
    rolling_resistance: Annotated[
        Friction, about("The torque that brakes a limb's rolling, over load × radius.", "", (0, 0.5), "Surface")
    ] = 0.05
    drag: Annotated[NonNegative, about("Slows each bone in proportion to its speed.", "1/s", (0, 100), "Drag")] = 0.0
    angular_drag: Annotated[
        NonNegative, about("Slows each bone's spin in proportion to it.", "1/s", (0, 100), "Drag")
    ] = 0.0
    drag_model: OwnDragModel = None
    drag_coefficient: DragCoefficient = None
    freezable: Freezable = True
    freeze_speed: FreezeSpeed = 0.0
    freeze_angular_speed: FreezeAngularSpeed = 0.0
    bone_overrides: Annotated[dict[str, BoneOverride], about("Keys by bone name.", group="Bones", individual=True)] = (
        field(default_factory=dict)
    )
    pose: Annotated[
        dict[str, BoneState],
        about(
            "Where a limp figure's bones start, if not as it stands: by name, position, quaternion, velocity and spin.",
            group="Notes",
            individual=True,
        ),
    ] = field(default_factory=dict)

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.RagdollKeys]) -> None: ...


LIMIT_KEYS: Final = ("limits", "swing_limit", "twist_limits")  # Of a bone: those of the joint to its parent.
# The keys that every bone takes from its figure.
SHARED_KEYS: Final = tuple(
    key.name
    for key in keys_of(Ragdoll).values()
    if key.name in keys_of(Rigid) and not key.own and key.effect != Effect.REDRAW
)

"""The keys of the world as a whole, and of the camera."""

import itertools
from typing import TYPE_CHECKING, Annotated, Final, Literal, Unpack

from msgspec import Meta

from physics.model.keys import Effect, NonNegative, Spec, Vector, about

if TYPE_CHECKING:
    from physics.model import keywords

MOST_SUBSTEPS: Final = 64
MOST_KEYFRAMES: Final = 1_000_000

DragModel = Literal["exponential", "unity", "godot", "bullet"]
CombineRule = Literal["geometric", "average", "min", "max", "multiply", "sum"]
SpeedCap = Annotated[float, Meta(ge=0, le=1e6)]
Fov = Annotated[float, Meta(ge=1, le=170)]


class Settings(Spec, frozen=True, kw_only=True):
    """What holds for every body: the `world` of a scene file."""

    gravity: Annotated[
        Vector, about("The acceleration of every body, whatever its mass.", "m/s²", (-30, 30), "Gravity and air")
    ] = (0.0, -9.81, 0.0)
    air_density: Annotated[
        float,
        Meta(ge=0, le=1e5),
        about(
            "Above 0, air drags with the square of speed, and gives buoyancy. Air at sea level is 1.2.",
            "kg/m³",
            (0, 10),
            "Gravity and air",
        ),
    ] = 0.0
    air_viscosity: Annotated[
        float,
        Meta(ge=0, le=1e9),
        about("Of the air and of winds. It slows what is small, such as mist.", "Pa·s", (0, 1e-3), "Gravity and air"),
    ] = 1.8e-5
    mutual_gravity: Annotated[
        NonNegative,
        about(
            "Newton's constant. Above 0, rigid bodies pull each other, and none freezes. Nature's is 6.674e-11.",
            "N·m²/kg²",
            (0, 1),
            "Gravity and air",
        ),
    ] = 0.0
    drag: Annotated[NonNegative, about("Added to each body's drag.", "1/s", (0, 100), "Drag")] = 0.0
    angular_drag: Annotated[NonNegative, about("Added to each body's angular drag.", "1/s", (0, 100), "Drag")] = 0.0
    drag_model: Annotated[
        DragModel, about("The rule that turns drag into lost speed: exact, or that of a game engine.", group="Drag")
    ] = "exponential"
    friction_combine: Annotated[
        CombineRule, about("How the frictions of two surfaces make one.", group="Contacts", effect=Effect.CONTACTS)
    ] = "geometric"
    restitution_combine: Annotated[
        CombineRule,
        about(
            "How the restitutions of two surfaces make one; it stops at 1.", group="Contacts", effect=Effect.CONTACTS
        ),
    ] = "max"
    bounce_threshold: Annotated[
        NonNegative, about("Nothing bounces below this approach speed.", "m/s", (0, 5), "Contacts")
    ] = 0.3
    timestep: Annotated[
        float, Meta(ge=1e-6, le=1), about("The length of a step, whatever the frame rate.", "s", (0.001, 0.05), "Time")
    ] = 1 / 60
    substeps: Annotated[
        int,
        Meta(ge=1, le=MOST_SUBSTEPS),
        about("The least number of substeps in a step. Heavy loads get more.", "", (1, 32), "Time"),
    ] = 4
    freezing: Annotated[bool, about("Bodies at rest stop being simulated until woken.", group="Freezing")] = True
    freeze_speed: Annotated[
        NonNegative, about("A body slower than this counts as at rest.", "m/s", (0, 1), "Freezing")
    ] = 0.02
    freeze_angular_speed: Annotated[
        NonNegative, about("A body that turns slower than this counts as at rest.", "rad/s", (0, 1), "Freezing")
    ] = 0.05
    freeze_frames: Annotated[
        int,
        Meta(ge=1, le=1_000_000),
        about("Steps in a row at rest before a body freezes.", "steps", (1, 300), "Freezing"),
    ] = 30
    max_speed: Annotated[SpeedCap, about("No body moves faster.", "m/s", (1, 1000), "Limits")] = 500.0
    max_angular_speed: Annotated[SpeedCap, about("No body turns faster.", "rad/s", (1, 1000), "Limits")] = 500.0


class Keyframe(Spec, frozen=True, kw_only=True):
    """The view at one time. What it leaves out is the camera's own."""

    time: Annotated[NonNegative, about("When the camera is here. Two keyframes at one time make a cut.", "s")]
    position: Annotated[Vector | None, about("Where the camera is.", "m")] = None
    target: Annotated[Vector | None, about("The point that it looks at.", "m")] = None
    fov: Annotated[Fov | None, about("The vertical field of view.", "°", (10, 120))] = None


class Camera(Spec, frozen=True, kw_only=True):
    """Where the scene is seen from."""

    position: Annotated[Vector, about("Where the camera is.", "m")] = (7.0, 5.0, 10.0)
    target: Annotated[Vector, about("The point that it looks at.", "m")] = (0.0, 0.5, 0.0)
    fov: Annotated[Fov, about("The vertical field of view.", "°", (10, 120))] = 45.0
    keyframes: Annotated[
        tuple[Keyframe, ...], Meta(max_length=MOST_KEYFRAMES), about("Views that it eases through, in order of time.")
    ] = ()
    orbit: Annotated[
        float,
        Meta(ge=-3600, le=3600),
        about("It circles its target at this rate, anticlockwise from above.", "°/s", (-90, 90)),
    ] = 0.0
    follow: Annotated[
        str | None, about("A body to look at, from the side and distance that `position` has from `target`.")
    ] = None
    start: Annotated[NonNegative, about("The scene's time at which a video begins.", "s")] = 0.0

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.CameraKeys]) -> None: ...

    def check(self) -> None:
        if self.position == self.target:
            raise ValueError("target: the camera cannot look at its own position")
        for index, key in enumerate(self.keyframes):
            if (key.position or self.position) == (key.target or self.target):
                raise ValueError(f"keyframes.{index}.target: the camera cannot look at its own position")
        for index, (before, key) in enumerate(itertools.pairwise(self.keyframes), 1):
            if key.time < before.time:
                raise ValueError(f"keyframes.{index}.time: it is earlier than the keyframe before; put them in order")

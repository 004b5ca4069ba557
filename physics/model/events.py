"""Edits, the only way that a world changes between steps, and events: edits with a trigger, as a file holds them."""

from typing import TYPE_CHECKING, Annotated, Any, Final, Unpack

import msgspec
from msgspec import UNSET, Meta

from physics.model.bodies import BaseNode, Load, LoadVector
from physics.model.keyboard import key_name
from physics.model.keys import LARGEST, Length, NonNegative, Spec, Vector, about
from physics.model.nodes import Node

if TYPE_CHECKING:
    from physics.model import keywords

    Added = Node | None
else:
    Added = Any  # A body and a joint both have the type "path", so `checking` converts this, not msgspec.


class Event(Spec, frozen=True, kw_only=True):
    """One action and its trigger. Without one it is an edit, to be applied at once."""

    time: Annotated[NonNegative | None, about("It acts before step number round(time / timestep).", "s")] = None
    when: Annotated[str | None, about("In place of a time: it acts once, after a body first enters this gate.")] = None
    key: Annotated[
        str | None,
        about(
            "In place of a time: it acts each time that this key goes down. "
            "A letter, a digit, Up, Down, Left, Right, Space, Shift or Enter."
        ),
    ] = None
    delay: Annotated[NonNegative | None, about("It acts this long after its trigger.", "s", (0, 10))] = None
    every: Annotated[
        Annotated[float, Meta(ge=1e-3, le=LARGEST)] | None,
        about("It repeats at this interval: `count` times, or while its key is held, or for ever.", "s", (0.05, 10)),
    ] = None
    count: Annotated[
        Annotated[int, Meta(ge=1, le=1_000_000)] | None, about("How often it acts in all, with `every`.", "", (1, 50))
    ] = None
    hold: Annotated[
        bool | None, about("A `set` on a key goes back when the key is let go. A `press` lasts until a `lift`.")
    ] = None
    set: Annotated[str | None, about("The key path to change, with `to`.")] = None
    to: Annotated[Any, about("The new value; for `grab`, the world point to pull to.")] = UNSET
    over: Annotated[
        NonNegative | None,
        about("How long `set` eases, a `caption` shows, a `press` lasts, or what is added stays.", "s"),
    ] = None
    add: Annotated[Added, about("A body, joint or field to add.")] = None
    remove: Annotated[str | None, about("The name of a body, joint or field to remove.")] = None
    impulse: Annotated[LoadVector | None, about("Changes the velocity of the body `on` at once.", "N·s")] = None
    force: Annotated[LoadVector | None, about("Acts on the body `on` over the next step.", "N")] = None
    torque: Annotated[LoadVector | None, about("Acts on the body `on` over the next step.", "N·m")] = None
    on: Annotated[
        str | None, about("The body that is pushed; for `add`, the one in whose frame it is placed and thrown.")
    ] = None
    at: Annotated[
        Vector | None,
        about(
            "The world point of a push, a blow or a stir; for `grab`, the point held: "
            "in a solid's frame, or in the world for a rope or a cloth.",
            "m",
        ),
    ] = None
    explode: Annotated[
        Vector | str | None,
        about("The centre of a blast, or a body to centre it on; with `radius` and `strength`.", "m"),
    ] = None
    radius: Annotated[Length | None, about("Where a blast fades to nothing, or the radius of a stir's ball.", "m")] = (
        None
    )
    strength: Annotated[Load | None, about("A blast's impulse at its centre.", "N·s")] = None
    grab: Annotated[
        str | None,
        about("A rigid body, bone, dummy, rope or cloth to hold by the point `at` and pull to `to`, until released."),
    ] = None
    release: Annotated[str | None, about("A grabbed body to let go of. It keeps its velocity.")] = None
    fracture: Annotated[str | None, about("A fracture body or a tank to break, by a blow at `at` along `normal`.")] = (
        None
    )
    normal: Annotated[Vector | None, about("The direction of a blow.")] = None
    cut: Annotated[str | None, about("A rope or a cloth to sever where it crosses the `blade`.")] = None
    blade: Annotated[tuple[Vector, Vector, Vector] | None, about("The world corners of a triangle.", "m")] = None
    stir: Annotated[
        str | None, about("A water through which to drag a ball of `radius`, from `at` to `to`, in one step.")
    ] = None
    caption: Annotated[str | None, about("Text to show, for `over` seconds (3).")] = None
    press: Annotated[str | None, about("A key to hold down, for `over` seconds or else for one step.")] = None
    lift: Annotated[str | None, about("A key to let go of.")] = None

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.EventKeys]) -> None: ...

    @property
    def action(self) -> str:
        """Which of the `ACTIONS` this is."""
        return next(action for action in ACTIONS if getattr(self, action) is not None)

    @property
    def target(self) -> str | None:
        """The name of the body that this pushes, grabs, releases, breaks, cuts or stirs."""
        names = (getattr(self, key) for key in _TARGET_KEYS) if self.add is None else ()
        return next((name for name in names if name is not None), None)

    @property
    def names(self) -> dict[str, str]:
        """The names of nodes that it holds, by its key. Those in a key path or in what it adds are not among them."""
        return {key: name for key in _NAMING_KEYS if isinstance(name := getattr(self, key), str)}

    def check(self) -> None:
        self._check_trigger()
        given = [
            key
            for key in self.__struct_fields__
            if key not in ("extras", *TRIGGER_KEYS) and getattr(self, key) is not (UNSET if key == "to" else None)
        ]
        actions = [key for key in given if key in ACTIONS]
        if len(actions) != 1:
            raise ValueError(f"an event does exactly one of: {', '.join(ACTIONS)}")
        needed, optional = ACTIONS[actions[0]]
        if missing := [key for key in needed if key not in given]:
            raise ValueError(f'{actions[0]}: it needs "{missing[0]}" too')
        if stray := [key for key in given if key not in (*actions, *needed, *optional)]:
            raise ValueError(f'{stray[0]}: it has no meaning beside "{actions[0]}"')
        if self.normal is not None and max(map(abs, self.normal)) < 1e-9:
            raise ValueError("normal: it needs a direction, so it cannot be all zeros")
        if self.grab is not None or self.stir is not None:
            try:
                msgspec.convert(self.to, Vector)
            except msgspec.ValidationError:
                raise ValueError(f"to: a {actions[0]} goes to a point [x, y, z]") from None
        if self.add is not None and self.on is not None and not isinstance(self.add, BaseNode):
            raise ValueError("on: only what has a pose of its own can be added in a body's frame")

    def _check_trigger(self) -> None:
        for place in ("key", "press", "lift"):
            if (typed := getattr(self, place)) is not None:
                key_name(typed, place)
        if self.count is not None and self.every is None:
            raise ValueError('count: it needs "every" too, the seconds between one time and the next')
        if self.hold and self.press is not None:
            if self.over is not None:
                raise ValueError('hold: a press lasts until a "lift" or for "over" seconds, not both')
        elif self.hold and (self.key is None or self.set is None):
            raise ValueError('hold: only a "set" on a "key" can go back when the key is let go')
        elif self.hold and self.every is not None:
            raise ValueError("every: a value that is held stays set, so it has nothing to repeat")
        elif self.hold and (self.set or "").endswith(".name"):
            raise ValueError("hold: a name cannot be held")


_TARGET_KEYS: Final = ("on", "grab", "release", "fracture", "cut", "stir")
_NAMING_KEYS: Final = ("when", "remove", "explode", *_TARGET_KEYS)
# The keys that say when an event acts, and not what it does. A scene's event has one of the first three.
TRIGGER_KEYS: Final = ("time", "when", "key", "delay", "every", "count", "hold")
# Each action, with the keys that it needs and those that it may have.
ACTIONS: Final = {
    "set": (("to",), ("over",)),
    "add": ((), ("on", "over")),
    "remove": ((), ()),
    "impulse": (("on",), ("at",)),
    "force": (("on",), ("at",)),
    "torque": (("on",), ()),
    "explode": (("radius", "strength"), ()),
    "grab": (("to",), ("at",)),
    "release": ((), ()),
    "fracture": (("at", "normal"), ()),
    "cut": (("blade",), ()),
    "stir": (("at", "to", "radius"), ()),
    "caption": ((), ("over",)),
    "press": ((), ("over",)),
    "lift": ((), ()),
}

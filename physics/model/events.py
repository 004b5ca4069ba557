"""Edits, the only way that a world changes between steps, and events: edits with a cue, as a file holds them."""

from typing import TYPE_CHECKING, Annotated, Any, Final

import msgspec
from msgspec import UNSET

from physics.model.bodies import Load, LoadVector
from physics.model.keys import Length, NonNegative, Spec, Vector, about
from physics.model.nodes import Node

if TYPE_CHECKING:
    Added = Node | None
else:
    Added = Any  # A body and a joint both have the type "path", so `checking` converts this, not msgspec.


class Event(Spec, frozen=True, kw_only=True):
    """One action and its cue. Without a cue it is an edit, to be applied at once."""

    time: Annotated[NonNegative | None, about("It acts before step number round(time / timestep).", "s")] = None
    when: Annotated[str | None, about("In place of a time: it acts once, after a body first enters this gate.")] = None
    set: Annotated[str | None, about("The key path to change, with `to`.")] = None
    to: Annotated[Any, about("The new value; for `grab`, the world point to pull to.")] = UNSET
    over: Annotated[NonNegative | None, about("How long `set` eases, or a `caption` shows.", "s")] = None
    add: Annotated[Added, about("A body, joint or field to add.")] = None
    remove: Annotated[str | None, about("The name of a body, joint or field to remove.")] = None
    impulse: Annotated[LoadVector | None, about("Changes the velocity of the body `on` at once.", "N·s")] = None
    force: Annotated[LoadVector | None, about("Acts on the body `on` over the next step.", "N")] = None
    torque: Annotated[LoadVector | None, about("Acts on the body `on` over the next step.", "N·m")] = None
    on: Annotated[str | None, about("The body that is pushed.")] = None
    at: Annotated[
        Vector | None,
        about(
            "The world point of a push, a blow or a stir; for `grab`, the point held: "
            "in a solid's frame, or in the world for a rope or a cloth.",
            "m",
        ),
    ] = None
    explode: Annotated[Vector | None, about("The centre of a blast, with `radius` and `strength`.", "m")] = None
    radius: Annotated[Length | None, about("Where a blast fades to nothing, or the radius of a stir's ball.", "m")] = (
        None
    )
    strength: Annotated[Load | None, about("A blast's impulse at its centre.", "N·s")] = None
    grab: Annotated[
        str | None,
        about("A rigid body, bone, dummy, rope or cloth to hold by the point `at` and pull to `to`, until released."),
    ] = None
    release: Annotated[str | None, about("A grabbed body to let go of. It keeps its velocity.")] = None
    fracture: Annotated[str | None, about("A fracture body to break, by a blow at `at` along `normal`.")] = None
    normal: Annotated[Vector | None, about("The direction of a blow.")] = None
    cut: Annotated[str | None, about("A rope or a cloth to sever where it crosses the `blade`.")] = None
    blade: Annotated[tuple[Vector, Vector, Vector] | None, about("The world corners of a triangle.", "m")] = None
    stir: Annotated[
        str | None, about("A water through which to drag a ball of `radius`, from `at` to `to`, in one step.")
    ] = None
    caption: Annotated[str | None, about("Text to show, for `over` seconds (3).")] = None

    @property
    def action(self) -> str:
        """Which of the `ACTIONS` this is."""
        return next(action for action in ACTIONS if getattr(self, action) is not None)

    @property
    def target(self) -> str | None:
        """The name of the body that this pushes, grabs, releases, breaks, cuts or stirs."""
        return next((name for key in _TARGET_KEYS if (name := getattr(self, key)) is not None), None)

    def check(self) -> None:
        given = [
            key
            for key in self.__struct_fields__
            if key not in ("extras", "time", "when") and getattr(self, key) is not (UNSET if key == "to" else None)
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


_TARGET_KEYS: Final = ("on", "grab", "release", "fracture", "cut", "stir")
# The keys of an event that name a node.
NAMING_KEYS: Final = ("when", "remove", *_TARGET_KEYS)
# Each action, with the keys that it needs and those that it may have.
ACTIONS: Final = {
    "set": (("to",), ("over",)),
    "add": ((), ()),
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
}

"""A whole scene: the data of a scene file."""

import itertools
from collections.abc import Container, Iterator
from typing import TYPE_CHECKING, Annotated, Final, Unpack

from physics.model.bodies import RESERVED_NAMES
from physics.model.cuts import Clip, SlowMotion, Title, check_apart
from physics.model.events import Event
from physics.model.explaining import Chart
from physics.model.joints import GearJoint
from physics.model.keys import NonNegative, Spec, about
from physics.model.look import Look
from physics.model.nodes import Body, Field, Joint, Node
from physics.model.settings import Camera, Settings

if TYPE_CHECKING:
    from physics.model import keywords

FORMAT: Final = 1
NODE_LISTS: Final = ("bodies", "fields", "joints")


class Scene(Spec, frozen=True, kw_only=True):
    """Bodies, joints, fields, events and settings, as they are at time 0."""

    format: Annotated[int, about("The version of the file format.")] = FORMAT
    version: Annotated[str, about("The version of Ballast that saved a scene with events.")] = ""
    title: Annotated[str, about("A name for people.")] = ""
    description: Annotated[str, about("What the scene shows.")] = ""
    duration: Annotated[NonNegative | None, about("The default for --seconds.", "s")] = None
    charts: Annotated[tuple[Chart, ...], about("Charts that are drawn into videos.")] = ()
    tutorial: Annotated[
        bool, about("Videos show a slider for each value that changes, and the pointer that drags.")
    ] = False
    tint_frozen: Annotated[bool, about("Draw frozen bodies blue and awake ones red.")] = False
    look: Annotated[Look, about("The light, the sky and the ground.")] = Look()
    world: Annotated[Settings, about("The settings of the whole simulation.")] = Settings()
    camera: Annotated[Camera | None, about("Without one, the view takes in the whole scene.")] = None
    slow_motion: Annotated[tuple[SlowMotion, ...], about("Stretches that videos show slowed down.")] = ()
    clip: Annotated[Clip, about("The in and out points of its videos.")] = Clip()
    titles: Annotated[tuple[Title, ...], about("Titles and captions over its videos.")] = ()
    bodies: Annotated[
        tuple[Body, ...], about("Rigid, fracture, dummy, water, liquid, rope, cloth, path and ragdoll bodies.")
    ] = ()
    joints: Annotated[tuple[Joint, ...], about("What holds bodies together.")] = ()
    fields: Annotated[tuple[Field, ...], about("Wind, forces, gates, thrusters and taps.")] = ()
    events: Annotated[tuple[Event, ...], about("What happens when.")] = ()

    if TYPE_CHECKING:

        def __init__(self, **keys: Unpack[keywords.SceneKeys]) -> None: ...

    @property
    def nodes(self) -> tuple[Node, ...]:
        """Its bodies, fields and joints, each after those that it names."""
        return (*self.bodies, *self.fields, *sorted(self.joints, key=lambda joint: isinstance(joint, GearJoint)))

    @property
    def all_nodes(self) -> tuple[Node, ...]:
        """With those that its events add."""
        return (*self.nodes, *(event.add for event in self.events if event.add is not None))

    def check(self) -> None:
        check_apart(self.slow_motion)
        for index, event in enumerate(self.events):
            if (event.time, event.when, event.key).count(None) != 2:
                raise ValueError(f'events.{index}: give it either a "time", a "when" or a "key"')


def numbered_name(stem: str, number: int) -> str:
    """Return one of `stem`, "stem 2", "stem 3", …, counted from 1."""
    return stem if number == 1 else f"{stem} {number}"


def free_names(stem: str, taken: Container[str]) -> Iterator[str]:
    """Yield the numbered names of a stem that are not taken."""
    names = (numbered_name(stem, number) for number in itertools.count(1))
    return (name for name in names if name not in taken and name not in ("", *RESERVED_NAMES))


def free_name(stem: str, taken: Container[str]) -> str:
    return next(free_names(stem, taken))

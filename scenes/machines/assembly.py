"""What a machine is made of, and the events by which keys work it."""

from collections.abc import Sequence
from typing import NamedTuple

from physics.model.events import Event
from physics.model.nodes import Node


class Assembly(NamedTuple):
    """Some nodes, and the events that are about them."""

    nodes: Sequence[Node]
    events: Sequence[Event] = ()


def held(key: str, path: str, to: object, says: str, over: float | None = None) -> Event:
    """Return the event by which a key holds a value. It `says` what it does, on the window's card of keys."""
    return Event(key=key, set=path, to=to, hold=True, over=over, extras={"says": says})

"""What the benchmarks ask of an engine."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from benchmarks.setups import TIMESTEP, Body, Box, Capsule, Floats, Setup, Sphere, Vector


class Unsupported(Exception):
    """The setup needs a feature that the engine lacks."""


@dataclass(frozen=True)
class State:
    """Indexed by moving body, then axis. A trace has the step before those."""

    rows: Floats

    @property
    def position(self) -> Floats:
        return self.rows[..., :3]

    @property
    def orientation(self) -> Floats:
        """Quaternions, xyzw."""
        return self.rows[..., 3:7]

    @property
    def velocity(self) -> Floats:
        return self.rows[..., 7:10]

    @property
    def angular_velocity(self) -> Floats:
        return self.rows[..., 10:]


def floats(vector: Vector) -> tuple[float, ...]:
    """Return a vector as plain floats, which is what the peers' bindings take."""
    return tuple(map(float, vector))


def refuse_joints(setup: Setup) -> None:
    if setup.joints or setup.ragdolls:
        raise Unsupported("Its adapter takes no joints.")


def only_shape(body: Body) -> Box | Sphere | Capsule:
    if len(body.shapes) != 1 or not isinstance(shape := body.shapes[0], Box | Sphere | Capsule):
        raise Unsupported("Its adapter takes bodies of one box, sphere or capsule.")
    return shape


class Engine(ABC):
    """One setup in motion, with a thread for each core. A subclass imports its library only when it is built."""

    title: ClassVar[str]
    module: ClassVar[str]
    distribution: ClassVar[str]
    has_threads: ClassVar[bool] = True

    @abstractmethod
    def __init__(self, setup: Setup, effort: int | None = None) -> None:
        """Build it with its defaults or, given an `effort`, tuned for precision with that many times the passes."""

    @abstractmethod
    def step(self) -> None:
        """The whole of one timestep, as a user's script would call it."""

    def keep_awake(self) -> None:  # noqa: B027
        """Called before each timed step, for an engine whose sleeping cannot be turned off."""

    @abstractmethod
    def state(self) -> State: ...

    def after(self, seconds: float) -> State:
        for _ in range(round(seconds / TIMESTEP)):
            self.step()
        return self.state()

    def trace(self, seconds: float) -> State:
        """The state now, and after each step."""
        rows = [self.state().rows]
        rows += [self.after(TIMESTEP).rows for _ in range(round(seconds / TIMESTEP))]
        return State(np.array(rows))

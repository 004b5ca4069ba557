"""What the engine hands over to be drawn: plain copies, which later steps do not change."""

import dataclasses
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from physics.geometry.arrays import Floats
from physics.model.fracture import Fracture
from physics.model.nodes import Node


@dataclass(frozen=True, eq=False)
class View:
    """What one system hands over to be drawn, beyond its nodes' specs and poses. Each system has its own subclass."""

    def looks_like(self, other: Self) -> bool:
        """Return whether another would be drawn the same. By default, all of its fields must be equal."""
        return are_equal(vars(self), vars(other))

    def only(self, slots: Collection[int]) -> Self:
        """Return the view of some nodes alone. By default, each mapping is taken to be by slot, and is cut down."""
        mappings = {name: value for name, value in vars(self).items() if isinstance(value, Mapping)}
        kept = {name: {slot: by_slot[slot] for slot in by_slot if slot in slots} for name, by_slot in mappings.items()}
        return dataclasses.replace(self, **kept)


SomeView = TypeVar("SomeView", bound=View)


def are_equal(one: Any, other: Any) -> bool:
    """Return whether two arrays, or mappings, tuples or dataclasses of them, hold the same values."""
    if one is other:
        return True
    if type(one) is not type(other):
        return False
    if isinstance(one, np.ndarray):
        return np.array_equal(one, other, equal_nan=True)
    if isinstance(one, Mapping):
        return one.keys() == other.keys() and all(are_equal(one[key], other[key]) for key in one)
    if isinstance(one, tuple):
        return len(one) == len(other) and all(map(are_equal, one, other))
    return are_equal(vars(one), vars(other)) if dataclasses.is_dataclass(one) else bool(one == other)


@dataclass(frozen=True, eq=False)
class Burst:
    """A blast, or a body's breaking, for pictures to show as smoke or dust. It acts on nothing."""

    time: float
    center: Floats  # Of the blast, or of the blow.
    radius: float  # The blast's, or the size of the dust's puffs.
    up: Floats  # Against gravity; zero with none.
    strength: float = 0.0  # A blast's impulse, N·s.
    whole: Fracture | None = None  # What broke.
    places: Floats = dataclasses.field(default_factory=lambda: np.empty((0, 3)))  # Of some of its pieces.

    @property
    def seconds(self) -> float:
        """How long it shows. Like all that gravity drives, that goes with the root of its size."""
        return min(max((2.2 if self.whole else 1.4) * math.sqrt(self.radius), 0.4), 5.0)


@dataclass(frozen=True, eq=False)
class Frame:
    """The world at one moment. Arrays have a row per slot; slots that `nodes` lacks hold nothing of meaning."""

    time: float
    # By slot, the enabled ones only, with each ragdoll's bones as rigid bodies and its joints.
    # It is the same object until an edit may change a shape or a look, so a renderer
    # keeps its batches while it is. Other keys of these specs, their poses too, may be out of date.
    nodes: Mapping[int, Node]
    # A slot holds the same thing in two frames if its generation is the same, and it has not been moved by an edit.
    generations: NDArray[np.int64]
    centers: Floats  # Centres of mass. Blend these between frames: an origin far from its centre swings in an arc.
    orientations: Floats  # xyzw
    offsets: Floats  # From the origin to the centre of mass, in the body's frame.
    velocities: Floats
    movable: NDArray[np.bool_]
    frozen: NDArray[np.bool_]
    islands: NDArray[np.int64]  # Equal for movable bodies that touch, directly or through others.
    caption: str
    views: Mapping[type[View], View]
    bursts: tuple[Burst, ...] = ()  # Those that still show, the oldest first.

    def view(self, kind: type[SomeView]) -> SomeView:
        """Return one system's view."""
        return cast(SomeView, self.views[kind])

    def looks_like(self, other: "Frame") -> bool:
        """Return whether another frame would be drawn the same, but for what moves with time alone."""
        arrays = "centers", "orientations", "velocities", "frozen", "islands"
        return self is other or (
            self.nodes is other.nodes
            and self.caption == other.caption
            and self.bursts == other.bursts
            and (not self.bursts or self.time == other.time)
            and all(are_equal(getattr(self, name), getattr(other, name)) for name in arrays)
            and all(view.looks_like(other.views[kind]) for kind, view in self.views.items())
        )

    def only(self, slots: Collection[int]) -> "Frame":
        """Return the frame of some nodes alone."""
        nodes = {slot: self.nodes[slot] for slot in slots if slot in self.nodes}
        return dataclasses.replace(
            self, nodes=nodes, views={kind: view.only(nodes) for kind, view in self.views.items()}, bursts=()
        )


@dataclass(frozen=True, eq=False)
class ContactPoints:
    """The points at which bodies press on each other, a row each."""

    slots: NDArray[np.int64]  # a, b
    points: Floats
    normals: Floats  # The direction in which b pushes a.
    forces: Floats  # N, the mean over the last step.


@dataclass(frozen=True, eq=False)
class RayHit:
    """Where a ray first meets a body."""

    body: str
    point: Floats
    normal: Floats
    distance: float

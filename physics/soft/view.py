"""Ropes, cloths and pins, as they are handed over to be drawn."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from physics.frame import View
from physics.geometry.arrays import Floats, Integers


@dataclass(frozen=True, eq=False)
class SoftShape:
    """A rope or a cloth as it lies. All but `particles` are the same objects until it is torn, cut or made anew."""

    particles: Floats  # In the world. Those that a tear makes come last, so indices last.
    elements: Integers  # A rope's intact segments, in order along it; or a cloth's triangles.
    uvs: Floats  # From 0 to 1. Along a rope, only the first counts.
    origins: Integers  # The particle of the untorn body that each was split from, or itself.


@dataclass(frozen=True, eq=False)
class PinShape:
    """A pin that holds now."""

    soft: int  # The slot of its rope or cloth.
    particles: Integers
    body: int  # The slot of what it holds them to; -1 is the world.
    force: Floats  # On the rope or cloth, in N.


@dataclass(frozen=True, eq=False)
class SoftView(View):
    """The enabled ropes and cloths, and the pins that hold now, by slot."""

    shapes: Mapping[int, SoftShape]
    pins: Mapping[int, PinShape]

    def looks_like(self, other: "SoftView") -> bool:
        return (
            self.pins.keys() == other.pins.keys()
            and self.shapes.keys() == other.shapes.keys()
            and all(
                shape.elements is other.shapes[slot].elements
                and np.array_equal(shape.particles, other.shapes[slot].particles)
                for slot, shape in self.shapes.items()
            )
        )

    def only(self, slots: Collection[int]) -> "SoftView":
        shapes = {slot: shape for slot, shape in self.shapes.items() if slot in slots}
        return SoftView(shapes, {slot: pin for slot, pin in self.pins.items() if slot in slots and pin.soft in shapes})

"""What an `add` event adds: its name when it repeats, and its pose and motion when it comes from a body."""

import itertools
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from physics.geometry.rotations import product, quaternion_of, rotate
from physics.model.bodies import BaseNode, Dummy, Solid
from physics.model.keys import Effect, keys_with
from physics.model.nodes import Node, stem_of
from physics.model.ranges import within_ranges
from physics.model.scene import numbered_name

if TYPE_CHECKING:
    from physics.simulation import Simulation


def numbered(sim: "Simulation", node: Node) -> Node:
    """Return a node under the next of its numbered names. No number is used twice, even once its node has gone."""
    stem, numbers = node.name or stem_of(node), sim.schedule.numbers
    number = next(n for n in itertools.count(numbers.get(stem, 0) + 1) if numbered_name(stem, n) not in sim)
    sim.schedule = replace(sim.schedule, numbers={**numbers, stem: number})
    return msgspec.structs.replace(node, name=numbered_name(stem, number))


def launched_from(sim: "Simulation", node: Node, carrier: str) -> Node:
    """Return a node whose pose and motion are given in a body's frame, as they are in the world."""
    assert isinstance(node, BaseNode)
    origin, turn = sim.get(carrier, "position"), sim.get(carrier, "orientation")
    position = origin + rotate(turn, node.position)
    keys: dict[str, Any] = {"position": position, "rotation": product(turn, quaternion_of(node.rotation))}
    keys |= {key: rotate(turn, getattr(node, key)) for key in keys_with(type(node), Effect.MOTION)}
    # A dummy would keep the carrier's speed for ever.
    if "velocity" in keys and isinstance(sim.spec_of(carrier), Solid) and not isinstance(node, Dummy):
        arm = position - sim.center_of(carrier)
        keys["velocity"] += sim.get(carrier, "velocity") + np.cross(sim.get(carrier, "angular_velocity"), arm)
    return within_ranges(msgspec.structs.replace(node, **{key: tuple(value.tolist()) for key, value in keys.items()}))

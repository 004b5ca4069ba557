"""Eases a dummy's pose by giving it a velocity, so that it carries its load along and flings nothing."""

import math

import numpy as np

from physics.core.bodies import write_motion
from physics.core.registry import Entry
from physics.geometry.rotations import conjugate, product, quaternion_of
from physics.jit.store import Store
from physics.model.bodies import Dummy
from physics.model.keys import Effect, effect_of
from physics.model.nodes import Node


def can_glide(spec: Node | None, key: str) -> bool:
    """Return whether easing this key glides the node, in place of setting it anew in each step."""
    return isinstance(spec, Dummy) and Effect.POSE in effect_of(spec, key)


def glide(store: Store, slot: int, spec: Dummy, key: str) -> None:
    """Give a dummy the velocity that takes it to the spec's position or rotation in one step, carrying its load."""
    body, timestep = store["bodies"][slot], float(store["settings"]["timestep"])
    velocity, spin = body["velocity"].copy(), body["spin"].copy()
    if key == "position":
        velocity = (spec.position - body["center"]) / timestep
    else:
        turn = product(quaternion_of(spec.rotation), conjugate(body["orientation"]))
        half = math.atan2(math.hypot(*turn[:3]), abs(turn[3]))
        spin = turn[:3] * math.copysign(2 / (np.sinc(half / math.pi) * timestep), turn[3])
    write_motion(store, [slot], [spec], [velocity], [spin])


def restart_dummy(store: Store, entry: Entry) -> None:
    """Give a dummy its own velocity back, after a glide or a grab. It is never thrown."""
    if isinstance(spec := entry.spec, Dummy):
        write_motion(store, [entry.slot], [spec], [spec.velocity], [spec.angular_velocity])

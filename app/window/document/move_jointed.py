"""The edits that move jointed bodies, and keep their joints, ropes and cloths true to that."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from app.window.common.geometry import Isometry, rounded
from app.window.common.nodes import owner_of, pose_of
from app.window.document.joint_graph import JointGraph
from physics.model.keys import ZERO
from physics.model.soft import PinJoint, Rope
from physics.simulation import Simulation

Setter = Callable[[str, tuple[str, ...], object], None]


def move_jointed_bodies(
    sim: Simulation, joined: JointGraph, changes: Mapping[str, Mapping[tuple[str, ...], object]], set_key: Setter
) -> dict[str, dict[str, Any]]:
    """Apply changes of pose to jointed bodies, and take along what hangs from them.

    Joints to the rest are tied anew, or they would pull the bodies back. A plain rope to what stays is strung anew,
    straight. Return the keys that this changed on such ropes.
    """
    leaders = {name: body for body in changes for name in joined.hanging_from(body) if name not in changes}
    before = {name: pose_of(sim, name) for name in (*changes, *leaders)}
    anchors = {body: joined.anchors_on(body, before) for body in changes}
    pins = {pin.name: pin for body in changes for pin in joined.pins_leaving(body, before)}
    pulleys = joined.pulleys_on(before)
    for body, change in changes.items():
        for keys, value in change.items():
            set_key(body, keys, value)
    poses = {body: pose_of(sim, body) for body in changes}
    motions = {body: pose.since(before[body]) for body, pose in poses.items()}
    for name, body in leaders.items():
        moved = motions[body].after(before[name]).as_keys()
        turned = abs(poses[body].turn - before[body].turn).max() > 1e-9
        for key in moved if turned else ("position",):
            set_key(name, (key,), moved[key])
    for body, pose in poses.items():
        for anchor in anchors[body]:
            set_key(anchor.joint, (anchor.key,), anchor.moved_with(pose))
    for pulley, moves_whole in pulleys:
        holder = owner_of(sim, pulley.a)
        for key in ("wheel", "wheel_b") if moves_whole else ():
            set_key(pulley.name, (key,), rounded(motions[leaders.get(holder, holder)].point(getattr(pulley, key))))
        set_key(pulley.name, ("slack",), pulley.slack)  # The cord is cut to its new length.
    softs = dict.fromkeys(pin.a for pin in pins.values() if pin.a not in before)
    strung = {name: laid for name in softs if (laid := _string_anew(sim, joined, name, motions, set_key))}
    for pin in pins.values():
        if pin.a not in strung:
            set_key(pin.name, ("particles",), _particles_of(sim, pin))
    return strung


def _string_anew(
    sim: Simulation, joined: JointGraph, name: str, motions: Mapping[str, Isometry], set_key: Setter
) -> dict[str, Any]:
    """Lay a rope straight between its moved ends, and return its new keys. Only a whole one, pinned at its ends, is."""
    rope = sim.nodes[name]
    if not isinstance(rope, Rope) or len(rope.points) > 2 or sim.get(name, "broken"):
        return {}
    held = [(pin, _particles_of(sim, pin)) for pin in joined.joints_on(name) if isinstance(pin, PinJoint)]
    if any(particles not in ((0,), (rope.segments,)) for _, particles in held):
        return {}
    ends = sim.get(name, "particles")[[0, -1]]
    for pin, (particle,) in held:
        if pin.b is not None and (motion := motions.get(owner_of(sim, pin.b))):
            ends[int(particle > 0)] = motion.point(ends[int(particle > 0)])
    if np.allclose(ends[0], ends[1], atol=0.01):
        return {}
    keys = {"pose": None, "position": rounded(ends[0]), "rotation": ZERO, "points": (ZERO, rounded(ends[1] - ends[0]))}
    for key, value in keys.items():
        set_key(name, (key,), value)
    for pin, particles in held:
        set_key(pin.name, ("particles",), particles)
    return keys


def _particles_of(sim: Simulation, pin: PinJoint) -> tuple[int, ...]:
    stitching = sim.data_of(pin.name)
    assert stitching is not None
    return tuple(stitching.particles.tolist())

"""Where bodies start after they are moved in a pause, if the scene has carried them away from their start.

Only what the user changes goes into the start. A fall, a tumble or a drift that came before it does not.
"""

from collections.abc import Collection, Mapping
from typing import Any, Final

import numpy as np
from msgspec.structs import replace

from app.window.common.geometry import Isometry, pose_from_spec
from app.window.common.nodes import bodies_of, pose_of
from app.window.document.initial_scene import InitialScene
from app.window.document.joint_graph import JointGraph
from app.window.document.transforms import is_turn, moved
from physics.editing import with_key
from physics.geometry.arrays import Floats
from physics.model.fields import MountedField
from physics.model.nodes import Node
from physics.simulation import Simulation

# A drag is along each axis that has at least this share of its length. Less is the wobble of a hand.
MEANT: Final = 0.15


class Strays:
    """The starts of some bodies that are about to move as one, with their joints and all that hangs from them.

    A machine that is tied to something which stays is left out: its joints are tied anew, so it starts as it lies.
    """

    def __init__(self, sim: Simulation, start: InitialScene, joined: JointGraph, names: Collection[str]) -> None:
        names = [name for name in names if not isinstance(sim.nodes.get(name), MountedField)]
        free = _free_machines(sim, joined, names) if sim.steps else {}
        self._starts = {name: start.node(name) for name in free if start.has(name)}
        leaders = [name for name in names if name in self._starts]
        self._first = {name: pose_from_spec(self._starts[name]) for name in leaders}
        self._now = {name: pose_of(sim, name) for name in leaders}
        strayed = [not self._now[name].is_near(self._first[name]) for name in leaders]
        self._all_strayed = len(leaders) == len(names) and all(strayed)
        if not any(strayed):
            self._starts = {}

    def after(self, motion: Isometry, lifts: Mapping[str, float] | None = None) -> dict[str, Node]:
        """Return the starting specs once the bodies have made a motion. A fallen figure stands higher by its lift."""
        if self._starts and self._all_strayed:
            first, now = (_middle_of(poses) for poses in (self._first, self._now))
            shift = motion.point(now) - now
            if is_turn(motion):  # About their own middle, wherever that is.
                shift = np.zeros(3)
            elif len(self._first) == 1:  # It starts where it is put, along the axes that it was moved along.
                now[1] += sum((lifts or {}).values())
                shift += (now - first) * (abs(shift) > MEANT * np.linalg.norm(shift))
            motion = Isometry(first + shift - motion.turn @ first, motion.turn)
        return {name: moved(node, motion) for name, node in self._starts.items()}

    def with_key(self, name: str, keys: tuple[str, ...], value: Any) -> dict[str, Node]:
        """Return the starting specs once one body's position or rotation, or a part of that, is set."""
        if name not in self._starts:
            return {}
        leader = with_key(self._starts[name], keys, value, name)
        motion = pose_from_spec(leader).since(self._first[name])
        starts = {other: moved(node, motion) for other, node in self._starts.items()}
        return starts | {name: replace(starts[name], **{keys[0]: getattr(leader, keys[0])})}


def _middle_of(poses: Mapping[str, Isometry]) -> Floats:
    return np.asarray(np.mean([pose.position for pose in poses.values()], axis=0))


def _free_machines(sim: Simulation, joined: JointGraph, names: Collection[str]) -> dict[str, None]:
    """Return the bodies and joints of each machine that moves whole when these bodies move."""
    moving = {*names, *(follower for name in names for follower in joined.hanging_from(name))}
    free: dict[str, None] = {}
    seen: set[str] = set()
    for name in names:
        if name not in seen:
            bodies = joined.machine_of(name)
            seen.update(bodies)
            joints = [joint for body in bodies for joint in joined.joints_on(body)]
            if all(joint.b is not None and moving.issuperset(bodies_of(sim, joint)) for joint in joints):
                free |= dict.fromkeys([*bodies, *(joint.name for joint in joints)])
    return free

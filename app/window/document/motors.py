"""Chooses a motor's force from the load that its joint carries."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Final

import numpy as np

from app.window.common.nodes import bodies_of, owner_of, spec_of
from app.window.document.joint_graph import JointGraph
from app.window.types.table import editor_type_of, is_dynamic
from physics.model.bodies import Rigid
from physics.model.joints import GearJoint, HingeJoint
from physics.model.keys import keys_of
from physics.simulation import Simulation

# Each key that is a motor's speed, and the key without which that does nothing.
FORCE_KEYS: Final = {"motor_speed": "motor_force", "twist_speed": "twist_force"}
RESERVE: Final = 2.0  # Over the bare need, for friction and for what lies on the load.
RUN_UP_SECONDS: Final = 0.5
# A slider passes through small speeds first, so the force is for at least these (rad/s and m/s).
LEAST_SPIN: Final = 5.0
LEAST_SPEED: Final = 2.0
THRUST_OVER_WEIGHT: Final = 1.5
EARTH: Final = 9.81


def suited_force(sim: Simulation, joint: str, speed: float = 0.0, key: str = "motor_speed") -> float:
    """Return a force or torque with which a joint's motor lifts its load and soon brings it to a speed.

    `key` is one of `FORCE_KEYS`, and says which motor. A wheel's torque drives its share of the whole vehicle.
    What gears drive counts too, by their ratios.
    """
    graph, force = JointGraph(sim), 0.0
    speed = max(abs(speed), LEAST_SPIN if _turns(sim, joint, key) else LEAST_SPEED)
    for driven, ratio in _gear_train(sim, joint).items():
        force += ratio * _own_force(sim, graph, driven, ratio * speed, key)
    return _rounded(force)


def _gear_train(sim: Simulation, joint: str) -> dict[str, float]:
    """Return a joint and those that gears tie to it, each with how far it travels for a unit of the first."""
    ties = defaultdict(list)
    for gear in sim.nodes.values():
        if isinstance(gear, GearJoint) and gear.enabled and gear.ratio:
            ties[gear.a].append((gear.b, abs(gear.ratio)))
            ties[gear.b].append((gear.a, 1 / abs(gear.ratio)))
    ratios = {joint: 1.0}
    for driver in (waiting := [joint]):
        for driven, ratio in ties[driver]:
            if driven not in ratios:
                ratios[driven] = ratios[driver] * ratio
                waiting.append(driven)
    return ratios


def _turns(sim: Simulation, joint: str, key: str) -> bool:
    return keys_of(type(sim.nodes[joint]))[key].unit == "rad/s"


def _own_force(sim: Simulation, graph: JointGraph, joint: str, speed: float, key: str) -> float:
    spec: Any = sim.nodes[joint]
    gravity = math.hypot(*sim.settings.gravity)
    sides = [_side_of(sim, graph, joint, end) for end in (spec.a, spec.b)]
    free = [bodies for bodies, grounded in sides if not grounded]
    # Where both sides are grounded, as in a linkage, all that can move is the load.
    load = min(free, key=lambda bodies: _mass_of(sim, bodies)) if free else sides[0][0] | sides[1][0]
    turns = _turns(sim, joint, key)
    # Only a hinge's spring is about the axis. The others' are along it.
    damping = spec.damping + getattr(spec, "spring_damping", 0.0) * (turns == isinstance(spec, HingeJoint))
    if not turns:
        return float(RESERVE * (_mass_of(sim, load) * (gravity + speed / RUN_UP_SECONDS) + damping * speed))
    mass, inertia = _about_axis(sim, joint, load)
    # The radius of gyration is at least the arm of the load's weight.
    torque = RESERVE * (gravity * math.sqrt(mass * inertia) + inertia * speed / RUN_UP_SECONDS + damping * speed)
    if len(free) == 2:
        machine = free[0] | free[1]
        axles = {other.name for body in machine for other in graph.joints_on(body) if type(other) is type(spec)}
        radius = math.sqrt(2 * inertia / mass)  # Of a disc.
        torque = max(torque, _mass_of(sim, machine) * gravity * radius / max(len(axles), 1))
    return float(torque)


def lifting_force(sim: Simulation, body: str) -> float:
    """Return a thrust that lifts a body with all that is joined to it. Without gravity, it is as on Earth."""
    gravity = math.hypot(*sim.settings.gravity) or EARTH
    return _rounded(THRUST_OVER_WEIGHT * gravity * (carried_mass(sim, body) or 100.0))


def carried_mass(sim: Simulation, body: str) -> float:
    """Return the mass of a body and of all that is joined to it, but for what floats up."""
    bodies, _ = _side_of(sim, JointGraph(sim), "", body)
    heavy = {name for name in bodies if getattr(sim.nodes[name], "gravity_scale", 1.0) >= 0}
    return _mass_of(sim, heavy or bodies)


def _side_of(sim: Simulation, graph: JointGraph, joint: str, end: str | None) -> tuple[set[str], bool]:
    """Return the bodies that can move on one side of a joint, and whether something fixed holds them."""
    bodies: set[str] = set()
    grounded, waiting = False, [end and owner_of(sim, end)]
    while waiting:
        name = waiting.pop()
        node = sim.nodes.get(name or "")
        if name is None or not is_dynamic(node) or getattr(node, "immovable", False):
            grounded = True
        elif name not in bodies:
            bodies.add(name)
            for other in graph.joints_on(name):
                if other.name != joint:
                    waiting += [*bodies_of(sim, other), *[None] * (other.b is None)]
    return bodies, grounded


def _mass_of(sim: Simulation, bodies: set[str]) -> float:
    return math.fsum(sim.get(name, "mass") for name in bodies)


def _about_axis(sim: Simulation, joint: str, bodies: set[str]) -> tuple[float, float]:
    """Return the mass of some bodies, and an upper bound on their moment of inertia about a joint's axis."""
    anchor, axis, moments = sim.get(joint, "anchor"), sim.get(joint, "axis"), []
    frame = sim.frame()
    for name in (part for body in bodies for part in _parts_of(sim, body)):
        arm = np.cross(frame.centers[sim.slot_of(name)] - anchor, axis)
        own = np.trace(sim.get(name, "inertia")) / 2 if isinstance(spec_of(sim, name), Rigid) else 0.0
        moments.append(own + sim.get(name, "mass") * (arm @ arm))
    return _mass_of(sim, bodies), math.fsum(moments)


def _parts_of(sim: Simulation, body: str) -> Sequence[str]:
    return sim.bones_of(body) if editor_type_of(sim.nodes[body]).has_bones else [body]


def _rounded(force: float) -> float:
    """Return a force to two digits. With nothing to move, any will do."""
    return min(float(f"{force:.2g}"), 1e18) or 1.0

"""Makes a wheeled machine drivable: motors on its wheels, steering at its front, and W, A, S and D to work them."""

import math
from collections.abc import Sequence
from typing import Any, Final

import numpy as np

from app.window.common.geometry import UP
from app.window.common.nodes import owner_of, pose_of
from app.window.document.joint_graph import JointGraph
from app.window.document.motors import EARTH, carried_mass
from app.window.document.session import Session
from app.window.tools.clearance import bounds_of, pieces_now
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.model.bodies import Rigid
from physics.model.joints import HingeJoint, WheelJoint
from physics.model.shapes import Cylinder, Sphere
from physics.simulation import Simulation
from scenes.machines.vehicles import LOCK, steering, throttle

# The top speed is this many times √(g·wheelbase), so that a toy and a truck corner alike.
FROUDE: Final = 1.2
TRACTION: Final = 0.55  # What the motors push with together, over the weight.
FRONT_BIAS: Final = 3.0  # Motors of one speed resist a turn, unless the steered wheels do most of the pulling.
GRIP: Final = 1.6  # For wheels whose friction is still the default.
_DRIVEN_KEYS: Final = ("motor_speed", "steer")


def axles_of(sim: Simulation, names: Sequence[str]) -> list[str]:
    """Return the joints of the wheels of the machine that some nodes are part of: its round bodies, on level axles."""
    joined, bodies = JointGraph(sim), (getattr(sim.nodes.get(name), "a", name) for name in names)
    machine = next((found for body in bodies if len(found := joined.machine_of(owner_of(sim, body))) > 1), [])
    joints = {joint.name: joint for body in machine for joint in joined.joints_on(body)}
    return [
        name
        for name, joint in joints.items()
        if isinstance(joint, WheelJoint | HingeJoint) and isinstance(sim.nodes.get(joint.b or ""), Rigid)
        if isinstance(wheel := sim.nodes.get(joint.a), Rigid)
        if isinstance(joint, WheelJoint)
        or (isinstance(wheel.shapes[0], Cylinder | Sphere) and abs(sim.get(name, "axis")[1]) < 0.7)
    ]


def make_drivable(session: Session, axles: Sequence[str], ahead: Floats) -> None:
    """Give some axles motors and keys. The front is the end that is more `ahead`, unless some wheels steer already.

    Where no wheel can steer, as on hinges or on one axle, the two sides are run against each other.
    """
    sim = session.sim
    joints: list[Any] = [sim.current_spec(name) for name in axles]
    if not all(map(session.start.has, axles)):
        raise SceneError("Reset forgets its wheels, so no key can be bound to them.")
    hubs, axes = np.array([joint.anchor for joint in joints]), np.array([joint.axis for joint in joints])
    sides = pose_of(sim, joints[0].b).turn.T
    up = sides[abs(sides @ UP).argmax()]
    up = up * np.sign(up @ UP)
    forward = np.cross(axes[np.argmin([abs(getattr(joint, "steer", 0)) for joint in joints])], up)
    if not np.linalg.norm(forward) > 0.5:
        raise SceneError("Its axles are not level. Stand it on its wheels first.")
    bound = {event.set for event in session.opening.events if event.key}
    steered = np.array([f"{name}.steer" in bound for name in axles])
    if steered.any() and not steered.all():
        ahead = hubs[steered].mean(axis=0) - hubs.mean(axis=0)
    forward *= math.copysign(1 / np.linalg.norm(forward), forward @ ahead)

    along, left = ((hubs - hubs.mean(axis=0)) @ way for way in (forward, np.cross(up, forward)))
    radii = np.array([np.ptp(bounds_of(pieces_now(sim, [joint.a]), up[None])) / 2 for joint in joints])
    gravity, wheelbase = math.hypot(*sim.settings.gravity) or EARTH, float(np.ptp(along))
    speed = FROUDE * math.sqrt(gravity * max(wheelbase, 4 * radii.max()))
    spins = (speed / radii * np.sign(np.cross(axes, up) @ forward)).round(1)
    torques = TRACTION * carried_mass(sim, joints[0].b) * gravity * radii / len(joints)
    locks = {
        joint.name: math.copysign(LOCK, np.dot(joint.suspension_axis, up))
        for joint, place in zip(joints, along, strict=True)
        if isinstance(joint, WheelJoint) and wheelbase > radii.max() and place > along.max() - 0.2 * wheelbase
    }
    if locks:
        turning = steering("steer", locks)
        shares = np.where([name in locks for name in axles], FRONT_BIAS, 1.0)
        torques *= shares / shares.mean()
    else:
        turning = steering("motor_speed", dict(zip(axles, (-0.6 * spins * np.sign(left)).tolist(), strict=True)))
        torques *= 2  # The wheels have to skid.

    paths = {f"{name}.{key}" for name in axles for key in _DRIVEN_KEYS}
    kept = [event for event in session.opening.events if not (event.key and event.set in paths)]
    session.set_each(("motor_speed",), dict.fromkeys(axles, 0.0))
    session.set_each(
        ("motor_force",), {name: float(f"{torque:.2g}") for name, torque in zip(axles, torques, strict=True)}
    )
    slippery = [joint.a for joint in joints if locks and sim.get(joint.a, "friction") == Rigid().friction]
    session.set_each(("friction",), dict.fromkeys(slippery, GRIP))
    events = [*throttle(dict(zip(axles, spins.tolist(), strict=True))), *turning]
    session.set_events((*kept, *map(session.checked_event, events)))

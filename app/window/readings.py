"""The live read-outs of the selection, as text by title."""

import numpy as np

from app.window.values import short
from physics.model.bodies import Rigid
from physics.model.joints import (
    BallJoint,
    CylindricalJoint,
    DistanceJoint,
    HingeJoint,
    PathJoint,
    PrismaticJoint,
    WheelJoint,
)
from physics.model.keys import Spec
from physics.model.nodes import Joint
from physics.model.ragdolls import Ragdoll
from physics.simulation import Simulation


def readings_of(sim: Simulation, name: str, spec: Spec) -> dict[str, str]:
    if isinstance(spec, Joint):
        return _of_joint(sim, spec)
    if not isinstance(spec, Rigid | Ragdoll):
        return {}
    if not spec.enabled:
        state = "Disabled"
    elif isinstance(spec, Ragdoll):
        posed = "Animated" if sim.get(name, "animations") else "Posed"
        state = posed if not sim.get(name, "limp") else "Frozen" if sim.get(name, "frozen") else "Limp"
    else:
        state = "Parked" if sim.get(name, "parked") else "Frozen" if sim.get(name, "frozen") else "Awake"
    return {
        "Speed": f"{sim.get(name, 'speed'):.2f} m/s",
        "Altitude": f"{sim.get(name, 'center_of_mass' if isinstance(spec, Ragdoll) else 'position')[1]:z.2f} m",
        "Submerged": f"{sim.get(name, 'submerged'):.0%}",
        "State": state,
    }


def _of_joint(sim: Simulation, joint: Joint) -> dict[str, str]:
    name = joint.name
    if not joint.enabled or sim.get(name, "broken"):
        return {"State": "Broken" if joint.enabled else "Disabled"}
    readings = {"Force": _load(sim.get(name, "force"), "N")}
    if isinstance(joint, HingeJoint | WheelJoint | CylindricalJoint | BallJoint):
        readings["Twist" if isinstance(joint, BallJoint) else "Angle"] = f"{sim.get(name, 'angle'):z.1f}°"
    if isinstance(joint, PrismaticJoint | CylindricalJoint | WheelJoint | DistanceJoint | PathJoint):
        readings["Length" if isinstance(joint, DistanceJoint) else "Travel"] = f"{sim.get(name, 'travel'):z.2f} m"
    if len(readings) < 3 and not isinstance(joint, DistanceJoint):
        readings["Torque"] = _load(sim.get(name, "torque"), "N·m")
    return readings | {"State": "Holding"}


def _load(vector: object, unit: str) -> str:
    size = float(np.linalg.norm(np.asarray(vector, float)))
    return f"{short(size / 1000, 3)} k{unit}" if size >= 1000 else f"{short(round(size, 3), 3)} {unit}"

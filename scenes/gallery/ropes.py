"""Ropes that carry loads."""

import math

from physics.model.scene import Scene
from scenes.gallery.props import (
    AMBER,
    CORAL,
    SAND,
    SLATE,
    WOOD,
    Data,
    box,
    camera,
    cylinder,
    dummy,
    ground,
    joint,
    rigid,
)
from scenes.reader import from_dict


def crane() -> Scene:
    """A 2 kg rope lifts 400 kg and stretches by less than 1%. Its tension is the weight that hangs on it."""
    top, reach, crate, dock = 5.0, 3.5, 0.9, 1.2
    hoist = top - 0.1 - crate
    tower = [box(1.4, 0.25, 1.4, position=(0, 0.125, 0)), box(0.4, top - 0.15, 0.4, position=(0, top / 2 - 0.075, 0))]
    jib = [box(reach + 1.7, 0.24, 0.3, position=(reach / 2 - 0.65, 0, 0)), box(0.7, 0.6, 0.6, position=(-1.2, -0.2, 0))]
    rope = {"type": "rope", "name": "rope", "position": (reach, top - 0.1, 0), "points": [(0, 0, 0), (0, -hoist, 0)]}
    return from_dict(
        {
            "title": "Crane",
            "description": "A thin rope winds in, carries 200 times its own mass round to the dock, and sets it down.",
            "duration": 14,
            "camera": camera((9.5, 4.6, 12.8), (1.1, 2.2, 0.9), 28),
            "bodies": [
                ground(),
                dummy("tower", (0, 0, 0), *tower, color=SLATE),
                rigid("jib", (0, top, 0), *jib, mass=1500, color=AMBER),
                dummy("dock", (0, dock / 2, reach), box(2.2, dock, 1.8), material="concrete"),
                rigid(
                    "crate",
                    (reach, crate / 2, 0),
                    box(crate, crate, crate),
                    mass=400,
                    drag=0.8,
                    color=WOOD,
                    material="wood",
                ),
                rope | {"segments": 24, "radius": 0.022, "mass": 2, "color": CORAL},
            ],
            "joints": [
                joint("hinge", "slew", "jib", "tower", motor_force=1e5),
                joint("pin", "winch", "rope", "jib", anchor=(reach, top - 0.1, 0)),
                joint("pin", "hook", "rope", "crate", anchor=(reach, crate, 0)),
            ],
            "events": [
                {"time": 0.3, "set": "rope.length", "to": hoist - dock - 0.9, "over": 2.7},
                # It takes one swing of the load to reach its speed, and one to stop, so the load is left nearly still.
                {"time": 3, "set": "slew.motor_speed", "to": -math.pi / 2 / 3.3, "over": 3.3},
                {"time": 6.35, "set": "slew.motor_speed", "to": 0, "over": 3.2},
                {"time": 10, "set": "rope.length", "to": hoist - dock + 0.3, "over": 3},
            ],
        }
    )


def rope_bridge() -> Scene:
    """The four anchors carry the weight of all that is on the bridge, until a rope is cut."""
    span, sag, height, side, planks, links = 6.0, 0.45, 2.6, 0.42, 15, 4

    def deck(x: float) -> float:
        return height - sag * (1 - (2 * x / span) ** 2)

    count = (planks + 1) * links
    line = [(x, deck(x), 0) for x in (span * (index / count - 0.5) for index in range(count + 1))]
    bodies, joints = [ground()], list[Data]()
    for name, end in (("left", -1), ("right", 1)):
        posts = [cylinder(0.06, 0.5, position=(-0.85 * end, height / 2 + 0.25, z * 1.35)) for z in (-side, side)]
        bank = box(2, height, 2)
        bodies.append(dummy(f"{name} bank", (end * (span / 2 + 1), height / 2, 0), bank, *posts, material="concrete"))
    for name, z in (("back", -side), ("front", side)):
        rope = {"type": "rope", "name": f"{name} rope", "position": (0, 0, z), "points": line, "segments": count}
        bodies.append(rope | {"radius": 0.02, "mass": 3, "drag": 0.5, "color": SAND})
        joints += [
            joint("pin", f"{name} {bank} anchor", f"{name} rope", f"{bank} bank", anchor=(x, height, z))
            for bank, x in (("left", -span / 2), ("right", span / 2))
        ]
    for index in range(planks):
        x, y, _ = line[(index + 1) * links]
        plank, slope = f"plank {index + 1}", math.degrees(math.atan(8 * sag * x / span**2))
        keys = {"rotation": (0, 0, slope), "mass": 4, "drag": 0.5, "color": WOOD, "material": "wood"}
        bodies.append(rigid(plank, (x, y + 0.04, 0), box(0.3, 0.04, 1.05), **keys))
        joints += [
            joint("pin", f"{plank} {name} knot", f"{name} rope", plank, anchor=(x, y, z), radius=0.13)
            for name, z in (("back", -side), ("front", side))
        ]
    barrel = cylinder(0.3, 0.6, rotation=(90, 0, 0))
    rolling = {"velocity": (1.2, 0, 0), "angular_velocity": (0, 0, -4), "rolling_resistance": 0.02}
    bodies.append(rigid("barrel", (-span / 2 - 0.9, height + 0.3, 0), barrel, mass=40, color=CORAL, **rolling))
    blade = [(2.8, 0, 0), (2.8, 5, 0), (2.8, 2.5, 2)]
    return from_dict(
        {
            "title": "Rope bridge",
            "description": "Planks tied to two ropes sag under a rolling barrel. Then one rope is cut.",
            "duration": 11,
            "camera": camera((2.4, 5.2, 13.2), (0.25, 1.6, 0), 28),
            "bodies": bodies,
            "joints": joints,
            "events": [{"time": 7, "cut": "front rope", "blade": blade}],
        }
    )

"""Things that float."""

from typing import Any

import numpy as np

from physics.model.scene import Scene
from scenes.gallery.props import (
    AMBER,
    BLUE,
    CHALK,
    CORAL,
    ROSE,
    SAND,
    SLATE,
    STONE,
    TEAL,
    WOOD,
    Data,
    box,
    camera,
    cylinder,
    dummy,
    frame,
    ground,
    hull,
    joint,
    rigid,
    shades,
    sphere,
    water,
)
from scenes.reader import from_dict


def pool() -> Scene:
    """Each cube sinks by its density over the water's, and one that is denser lies on the bed."""
    width, depth, length = 12, 2.2, 8
    # In an arc, which leaves the middle and the front free.
    materials = [
        ("foam", 100, ROSE, "foam", -4.2, 0.9),
        ("cork", 240, AMBER, "wood", -3, -1.7),
        ("oak", 750, None, "wood", -0.2, -2.7),
        ("ice", 917, None, "ice", 2.7, -2),
        ("granite", 2700, SLATE, "concrete", 4.1, 0.1),
    ]
    cubes = [
        rigid(
            name,
            (x, 0.9 + 0.25 * index, z),
            box(1, 1, 1),
            rotation=(4, 35 - 12 * index, 6),
            density=density,
            color=color,
            material=material,
            label=name,
        )
        for index, (name, density, color, material, x, z) in enumerate(materials)
    ]
    lanes = [box(width - 3, 0.004, 0.2, position=(0, 0, z)) for z in (-2.4, 0, 2.4)]
    return from_dict(
        {
            "title": "Pool",
            "description": "Cubes from foam (100 kg/m³) to granite (2700). Drop a mesh in, then change its density.",
            "duration": 10,
            "camera": camera((1.6, 9.6, 12), (0.15, -0.7, 0.3), 38),
            "bodies": [
                water("water", (0, 0, 0), (width, depth, length)),
                *cubes,
                dummy(
                    "basin",
                    (0, 0, 0),
                    box(width, 0.3, length, position=(0, -depth - 0.15, 0)),
                    *frame(width, length, 0.5, -depth - 0.3, 0.25),
                    color=CHALK,
                ),
                dummy("lanes", (0, -depth, 0), *lanes, color="#3f7fb5", collides_with=()),
                dummy("deck", (0, 0, 0), *frame(width + 1, length + 1, 100, -depth - 0.3, 0.18), color=SAND),
                ground(-depth - 0.3, color=SAND),
            ],
        }
    )


def archimedes() -> Scene:
    """A litre of aluminium weighs 26.5 N in air and 9.8 N less in water, whose level it raises by a litre's worth."""
    side, width, depth, stiffness, top = 0.1, 0.2, 0.2, 500, 0.33
    hanging = 0.16 + 2700 * side**3 * 9.81 / stiffness
    marks = [box(0.03 if step % 5 == 0 else 0.015, 0.0012, 0.001, position=(0, step * 0.005, 0)) for step in range(6)]
    return from_dict(
        {
            "title": "Archimedes",
            "description": "A cube on a spring balance is lowered into a tank. Change its density, or the liquid's.",
            "duration": 12,
            "look": {"preset": "studio"},
            "camera": camera((0.3, 0.2, 1.45), (-0.02, 0.025, 0), 31),
            "bodies": [
                water("water", (0, 0, 0), (width, depth, width), tank=True),
                rigid(
                    "cube",
                    (0, top - hanging - side / 2 + 0.01, 0),
                    box(side, side, side),
                    density=2700,
                    color=STONE,
                    material="steel",
                    show=["forces"],
                ),
                dummy(
                    "balance",
                    (0, top + 0.01, 0),
                    cylinder(0.016, 0.05, position=(0, 0.025, 0)),
                    box(0.2, 0.012, 0.016, position=(-0.1, 0.035, 0)),
                    cylinder(0.014, 0.04, position=(-0.2, 0.035, 0)),
                    color=CORAL,
                    label="balance {spring.force.y:.1f} N",
                ),
                dummy(
                    "stand",
                    (-0.2, -depth - 0.004, 0),
                    cylinder(0.007, 0.66, position=(0, 0.33, 0)),
                    cylinder(0.06, 0.012, position=(0, 0.006, 0)),
                    color=SLATE,
                    material="steel",
                ),
                dummy("scale", (-0.08, 0, width / 2 + 0.005), *marks, color=SLATE),
                ground(-depth - 0.004),
            ],
            "joints": [
                joint(
                    "distance",
                    "spring",
                    "cube",
                    "balance",
                    anchor=(0, top + 0.01 - hanging, 0),
                    anchor_b=(0, top + 0.01, 0),
                    spring_stiffness=stiffness,
                    spring_damping=30,
                    spring_target=0.16,
                )
            ],
            "events": [
                {"time": 0, "caption": "A litre of aluminium weighs 26.5 N", "over": 2.5},
                {"time": 2, "set": "balance.position.y", "to": top - 0.185, "over": 5},
                {"time": 3, "caption": "The water lifts it by the weight of what it displaces", "over": 4},
                {"time": 7.5, "caption": "One litre: 9.8 N less on the balance, and a level 25 mm higher", "over": 4.5},
            ],
        }
    )


def liquids() -> Scene:
    """A ball floats in each liquid that is denser than it, and sinks through honey at Stokes' speed."""
    size, radius = (0.26, 0.26, 0.16), 0.022
    balls = [
        ("cork", 240, AMBER, "wood"),
        ("wax", 960, CHALK, None),
        ("rubber", 1200, CORAL, "rubber"),
        ("stone", 2500, SLATE, "concrete"),
    ]
    bodies = [ground(-size[1] - 0.004)]
    for place, (liquid, density, viscosity) in enumerate(
        [("oil", 920, 0.08), ("water", 1000, 0.001), ("honey", 1420, 10), ("mercury", 13534, 0.0015)]
    ):
        x = 0.33 * (place - 1.5)
        label = f"{liquid} {{density:.0f}}"
        bodies.append(water(liquid, (x, 0, 0), size, tank=True, density=density, viscosity=viscosity, label=label))
        bodies += [
            rigid(
                f"{name} in {liquid}",
                (x + 0.06 * (index - 1.5), 0.1, 0),
                sphere(radius),
                density=own,
                color=color,
                material=material,
                rolling_resistance=0.02,
            )
            for index, (name, own, color, material) in enumerate(balls)
        ]
    return from_dict(
        {
            "title": "Liquids",
            "description": "The same four balls in oil, water, honey and mercury. Each floats where it is less dense.",
            "duration": 9,
            "look": {"preset": "studio"},
            "camera": camera((0, 0.55, 1.5), (0, -0.08, 0), 30),
            "bodies": bodies,
            "events": [
                {"time": 0, "caption": "Cork 240, wax 960, rubber 1200 and stone 2500 kg/m³", "over": 4.5},
                {"time": 4.5, "caption": "Density says what floats. Viscosity says how soon", "over": 4.5},
            ],
        }
    )


def waves() -> Scene:
    """The buoy and the raft ride each wave, while the barge, which is longer than they are, hardly heaves."""
    swell = [(0.2, 9, (1, 0.15)), (0.07, 4.3, (1, -0.5)), (0.03, 2.1, (0.6, 1)), (0.012, 1.1, (1, -0.1))]
    logs = [cylinder(0.14, 2.2, rotation=(90, 0, 0), position=(0.28 * step, 0, 0)) for step in range(-3, 4)]
    beams = [box(2, 0.06, 0.14, position=(0, 0.17, z)) for z in (-0.7, 0.7)]
    buoy = [
        cylinder(0.6, 0.5),
        hull([(x * r, y, z * r) for y, r in ((0.25, 0.22), (1.3, 0.06)) for x in (-1, 1) for z in (-1, 1)], density=60),
        sphere(0.13, position=(0, 1.42, 0), density=60),
        sphere(0.15, position=(0, -0.6, 0), density=6000),
        cylinder(0.03, 0.2, position=(0, -0.35, 0)),
    ]
    barge = [
        hull([(x * half, y, z * 1.5) for y, half in ((-0.7, 4.2), (0.6, 5)) for x in (-1, 1) for z in (-1, 1)]),
        box(1.4, 1.1, 1.8, position=(-3.6, 1.15, 0), density=80),
        *(box(2.2, 0.7, 2.2, position=(x, 0.95, 0), density=80) for x in (-1, 1.5)),
    ]
    drift = {"angular_drag": 0.3}
    return from_dict(
        {
            "title": "Waves",
            "description": "Boats, a buoy and a raft in a swell. Change the length of a wave, and see who follows it.",
            "duration": 14,
            "look": {"preset": "sunset"},
            "camera": camera((5, 3.6, 15), (0, 0.5, 0), 34),
            "bodies": [
                water(
                    "sea",
                    (0, 0, -10),
                    (70, 12, 60),
                    density=1025,
                    viscosity=0.0011,
                    absorb_edges=True,
                    waves=[{"amplitude": a, "length": length, "direction": way} for a, length, way in swell],
                ),
                rigid("barge", (-1, 0, -5), *barge, density=480, color=TEAL, label="barge", **drift),
                rigid(
                    "dinghy",
                    (-4, -0.3, 2),
                    *_boat(3, 1.4, 0.6),
                    rotation=(0, -20, 0),
                    density=1100,
                    color=CHALK,
                    label="dinghy",
                    **drift,
                ),
                rigid(
                    "skiff",
                    (5.5, -0.3, 0),
                    *_boat(3.8, 1.4, 0.6),
                    rotation=(0, 150, 0),
                    density=1100,
                    color=AMBER,
                    label="skiff",
                    **drift,
                ),
                rigid(
                    "raft",
                    (0, 0.2, 3.5),
                    *logs,
                    *beams,
                    rotation=(0, 25, 0),
                    density=350,
                    color=WOOD,
                    material="wood",
                    label="raft",
                    **drift,
                ),
                rigid("buoy", (4, 0, 4), *buoy, density=250, color=CORAL, label="buoy", **drift),
            ],
            "events": [{"time": 1, "caption": "What is short follows the waves. What is long bridges them", "over": 6}],
        }
    )


def capsize() -> Scene:
    """A square bar floats flat if light or heavy, at 26.6° at a quarter of water's density, and on edge at half.

    The steel boat bears three crates, and goes down under the fourth.
    """
    width, depth, length = 8, 1.3, 6
    densities = (100, 250, 500, 750, 900)
    bars = [
        rigid(
            f"bar {density}",
            (1.4 * (index - 2), 0.3 - density / 2000, 1.5),
            box(0.5, 0.5, 1.6),
            rotation=(0, 0, 6),
            density=density,
            drag=0.5,
            angular_drag=1,
            color=color,
            label=str(density),
        )
        for index, (density, color) in enumerate(zip(densities, shades(len(densities)), strict=True))
    ]
    crates = [
        {
            "time": time,
            "add": rigid(
                f"crate {index + 1}",
                (x, y, -1.4),
                box(0.42, 0.42, 0.42),
                mass=mass,
                friction=1,
                color=color,
                material="wood",
            ),
        }
        for index, (time, x, y, mass, color) in enumerate(
            [
                (5, -0.3, 0.25, 150, AMBER),
                (7, 0.2, 0.2, 150, TEAL),
                (9, -0.8, 0.15, 150, BLUE),
                (11.5, -0.8, 0.45, 250, CORAL),
            ]
        )
    ]
    return from_dict(
        {
            "title": "Capsize",
            "description": "Square bars each find their own angle, and a boat is loaded until it goes down.",
            "duration": 17,
            "camera": camera((0, 6.2, 10), (0, -0.7, 0.5), 28),
            "bodies": [
                water("water", (0, 0, 0), (width, depth, length), absorb_edges=True),
                *bars,
                rigid(
                    "boat",
                    (0, -0.15, -1.4),
                    *_boat(3, 1.3, 0.55, 0.006),
                    density=7800,
                    friction=1,
                    color=STONE,
                ),
                dummy("basin", (0, 0, 0), *frame(width, length, 0.4, -depth, 0.2), color=CHALK),
                dummy("deck", (0, 0, 0), *frame(width + 0.8, length + 0.8, 100, -depth, 0.14), color=SAND),
                ground(-depth, color=CHALK),
            ],
            "events": [
                {"time": 0, "caption": "One bar at five densities, in kg/m³: each has its own angle", "over": 4.5},
                {"time": 5, "caption": "A steel boat floats while its rim keeps the water out", "over": 6},
                *crates,
                {"time": 12, "caption": "One crate too many", "over": 4},
            ],
        }
    )


def _boat(length: float, beam: float, height: float, plate: float = 0.03) -> list[Data]:
    """Return the hulls of an open boat with a flat bottom and flared sides.

    Its bow points along X, and its origin is under the keel.
    """
    side = [(-0.5, 0.4), (-0.15, 0.5), (0.15, 0.46), (0.36, 0.28)]
    outline = np.array([*side, (0.5, 0), *((x, -z) for x, z in reversed(side))])

    def ring(y: float, inset: float) -> Any:
        scale = (0.86 + 0.14 * y / height) * length - 2 * inset, (0.76 + 0.24 * y / height) * beam - 2 * inset
        return np.insert(outline * scale, 1, y, axis=1)

    rings = np.array([ring(y, inset) for y in (plate, height) for inset in (0, plate)])
    planks = [hull(rings[:, [corner - 1, corner]].reshape(-1, 3)) for corner in range(len(outline))]
    return [hull([*ring(0, 0), *ring(plate, 0)]), *planks]

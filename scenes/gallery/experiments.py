"""Bench experiments on balls in liquids."""

import math
from typing import Final

from physics.model.scene import Scene
from scenes.gallery.props import (
    BLUE,
    CHALK,
    CORAL,
    SAND,
    SLATE,
    WOOD,
    Data,
    box,
    camera,
    dummy,
    frame,
    gate,
    ground,
    joint,
    rigid,
    shades,
    sphere,
    water,
)
from scenes.reader import from_dict

SINKING_SPEED: Final = 0.128  # m/s; ten Cate et al., 2002.
BOBBING_PERIOD: Final = 0.76  # s; Kramer et al., 2021.
SWING_KEPT: Final = 0.6  # From one crest to the next; the same.
# A ghost touches nothing, and no liquid touches it.
_GHOST: Final = {"color": BLUE, "collides_with": (), "gravity_scale": 0, "freezable": False}


def pop_up() -> Scene:
    """A freed ball starts up at g·(ρw − ρ) / (ρ + ρw/2), as it carries half its volume of water along.

    So none starts faster than 2 g. The light ones leap clear of the water, and the heaviest only bobs up.
    """
    depth, radius, sunk, densities = 0.5, 0.07, 0.24, (50, 150, 300, 500, 800)
    bodies = [water("water", (0, 0, 0), (1.4, depth, 0.45), tank=True), ground(-depth - 0.004)]
    strings = []
    for index, (density, color) in enumerate(zip(densities, shades(len(densities)), strict=True)):
        x, name = 0.26 * (index - 2), f"ball {density}"
        bodies.append(rigid(name, (x, -sunk, 0), sphere(radius), density=density, color=color, label=str(density)))
        ends = {"anchor": (x, -sunk - radius, 0), "anchor_b": (x, -depth, 0)}
        strings.append(joint("distance", f"string {density}", name, None, **ends))
    return from_dict(
        {
            "title": "Pop-up",
            "description": "Balls from 50 to 800 kg/m³ are let go under water. The light ones leap out.",
            "duration": 5,
            "look": {"preset": "dark"},
            "camera": camera((0.25, 0.4, 2.3), (0, -0.1, 0), 28),
            "bodies": bodies,
            "joints": strings,
            "events": [
                {"time": 0, "caption": "Five densities, in kg/m³, are held down and let go", "over": 2},
                *({"time": 1, "remove": string["name"]} for string in strings),
                {"time": 2.2, "caption": "Each must move water too, so none starts faster than 2 g", "over": 2.8},
            ],
        }
    )


def laboratory() -> Scene:
    """A ball in oil keeps pace with ten Cate's, and a half-sunk ball bobs in time with Kramer's."""
    (oil, gates, events), (basin, spring) = _sinking_ball((-0.19, 0.43, 1.42)), _bobbing_ball()
    return from_dict(
        {
            "title": "Laboratory",
            "description": "A ball sinks in oil and a float bobs, each beside a blue ghost of the published values.",
            "duration": 4,
            "camera": camera((0, 0.5, 2.2), (0, 0.05, 0), 30),
            "bodies": [*oil, *basin, ground(-0.9, color=CHALK)],
            "joints": [spring],
            "fields": gates,
            "events": [{"time": 0, "caption": "Red is simulated. Blue moves as was measured", "over": 4}, *events],
        }
    )


def _sinking_ball(surface: tuple[float, float, float]) -> tuple[list[Data], list[Data], list[Data]]:
    """Return the bodies, gates and events of ten Cate's experiment, in a deeper jar.

    The ghost waits where the ball is up to speed, and sets off as that draws level.
    """
    (x, y, z), depth, radius, run_up = surface, 0.22, 0.0075, 0.07
    bed, level = y - depth, y - run_up
    marks = [box(0.012, 0.001, 0.001, position=(0, -step * 0.02, 0)) for step in range(1, 11)]
    bodies = [
        water("oil", surface, (0.1, depth, 0.1), tank=True, density=960, viscosity=0.058, color="#e8cf7a"),
        rigid("ball", (x - 0.02, y - 0.012, z), sphere(radius), density=1120, color=CORAL),
        rigid("ball's ghost", (x + 0.02, level, z), sphere(radius), **_GHOST),
        dummy("scale", (x, y, z + 0.056), *marks, color=SLATE, collides_with=()),
        dummy("bench", (x, (bed - 0.004) / 2, z), box(0.17, bed - 0.004, 0.17), color=WOOD, material="wood"),
        dummy("oil sign", (x, y + 0.02, z), label="{ball.speed:.3f} m/s (ten Cate: 0.128)"),
    ]
    lane = (0.01, 0.002, 0.01)
    gates = [
        gate("level", (x - 0.02, level - radius - 0.001, z), lane, visible=False),
        gate("bed", (x - 0.02, bed + 0.001, z), lane, visible=False),
    ]
    events: list[Data] = [
        {"when": "level", "set": "ball's ghost.velocity", "to": (0, -SINKING_SPEED, 0)},
        {"when": "bed", "set": "ball's ghost.velocity", "to": (0, 0, 0)},
    ]
    return bodies, gates, events


def _bobbing_ball() -> tuple[list[Data], Data]:
    """Return the bodies of Kramer's experiment, and the spring on which the ghost rings as his ball did."""
    radius, lift, mass = 0.15, 0.03, 1.0
    decay = -math.log(SWING_KEPT) / BOBBING_PERIOD
    bodies = [
        water("basin", (0.95, 0, -0.25), (2.4, 0.9, 2.2), absorb_edges=True),
        dummy("rim", (0.95, 0, -0.25), *frame(2.4, 2.2, 0.05, -0.9, 0.04), color=CHALK),
        dummy("deck", (0.95, 0, -0.25), *frame(2.5, 2.3, 50, -0.9, 0.025), color=SAND),
        rigid("float", (0.2, lift, 0), sphere(radius), density=500, color=CORAL, label="float"),
        rigid(
            "float's ghost",
            (0.58, lift, 0),
            sphere(radius),
            mass=mass,
            material="glass",
            label="Kramer: 0.76 s",
            **_GHOST,
        ),
    ]
    spring = joint(
        "prismatic",
        "ghost's spring",
        "float's ghost",
        None,
        axis=(0, 1, 0),
        spring_stiffness=round(mass * ((math.tau / BOBBING_PERIOD) ** 2 + decay**2), 2),
        spring_damping=round(2 * mass * decay, 3),
        spring_target=-lift,
        visible=False,
    )
    return bodies, spring

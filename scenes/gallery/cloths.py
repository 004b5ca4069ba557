"""Cloth that flaps, slides, bounces and tears."""

from collections.abc import Sequence
from typing import Any

from physics.model.scene import Scene
from scenes.gallery.props import (
    AMBER,
    BLUE,
    CHALK,
    CORAL,
    ROSE,
    SLATE,
    STONE,
    TEAL,
    VIOLET,
    WOOD,
    Data,
    box,
    camera,
    cylinder,
    dummy,
    ground,
    joint,
    rigid,
    sphere,
)
from scenes.reader import from_dict


def _cloth(name: str, position: Sequence[float], size: Sequence[float], points: Sequence[int], **keys: Any) -> Data:
    return {"type": "cloth", "name": name, "position": position, "size": size, "resolution": points, **keys}


def _hem(name: str, cloth: str, holder: str, middle: Sequence[float], axis: int) -> Data:
    """Return a pin that holds a whole side, which runs along a world axis."""
    return joint("pin", name, cloth, holder, anchor=middle, size=[10 if index == axis else 0.01 for index in range(3)])


def flag() -> Scene:
    """It hangs in still air. As the wind rises it streams out, and it never stops flapping."""
    top, width, height = 3.0, 1.5, 1.0
    pole = [
        cylinder(0.025, top + 0.08, position=(0, top / 2 + 0.04, 0)),
        sphere(0.05, position=(0, top + 0.11, 0)),
        cylinder(0.2, 0.06, position=(0, 0.03, 0)),
    ]
    middle = top - height / 2
    keys = {"rotation": (90, 0, 0), "mass": 0.2, "bend_stiffness": 2e-5, "color": CORAL}
    wind = {"type": "wind", "name": "wind", "position": (0.6, 2.2, 0), "size": (5, 3.6, 4), "visible": False}
    return from_dict(
        {
            "title": "Flag",
            "description": "A flag sags in a breath of air, then streams and flaps as the gusts rise to 9 m/s.",
            "duration": 10,
            "camera": camera((1.5, 1.7, 4.4), (0.7, 2.3, 0), 27),
            "bodies": [
                ground(),
                dummy("pole", (0, 0, 0), *pole, color=STONE),
                _cloth("flag", (0.035 + width / 2, middle, 0), (width, height), (34, 23), **keys),
            ],
            "joints": [_hem("hoist", "flag", "pole", (0.035, middle, 0), 1) | {"collide": True}],
            "fields": [wind | {"velocity": (1, 0, 0), "turbulence": 0.2}],
            "events": [{"time": 1.5, "set": "wind.velocity", "to": (9, 0, 0), "over": 3}],
        }
    )


def tablecloth() -> Scene:
    """Friction can drag a dish by at most μ·g for as long as the cloth is under it, so a quick pull leaves it."""
    top, length, width, thickness = 0.75, 1.2, 0.8, 0.004
    legs = [box(0.06, top - 0.04, 0.06, position=(x, top / 2 - 0.02, z)) for x in (-0.52, 0.52) for z in (-0.32, 0.32)]
    table = dummy("table", (0, 0, 0), box(length, 0.04, width, position=(0, top - 0.02, 0)), *legs, color=WOOD)
    cloth, rest = top + thickness / 2, top + thickness

    def dish(name: str, x: float, z: float, mass: float, color: str, *tiers: tuple[float, float]) -> Data:
        """Return a stack of cylinders. Each tier is a radius and a height."""
        bases = [sum(height for _, height in tiers[:index]) for index in range(len(tiers))]
        shapes = [cylinder(*tier, position=(0, base + tier[1] / 2, 0)) for tier, base in zip(tiers, bases, strict=True)]
        return rigid(name, (x, rest, z), *shapes, mass=mass, friction=0.25, color=color)

    keys = {"mass": 0.15, "thickness": thickness, "friction": 0.15, "bend_stiffness": 1e-4, "color": ROSE}
    return from_dict(
        {
            "title": "Tablecloth",
            "description": "Pulled in a quarter of a second, the cloth leaves the dishes where they stand.",
            "duration": 4,
            "world": {"air_density": 1.2},
            "look": {"preset": "studio"},
            "camera": camera((1.5, 1.65, 3.3), (0.65, 0.55, 0), 29),
            "slow_motion": [{"from": 0.95, "to": 1.4, "speed": 0.2, "ease": 0.08}],
            "bodies": [
                ground(),
                table | {"material": "wood"},
                _cloth("cloth", (0.1, cloth, 0), (length, width), (31, 21), **keys),
                dummy("hand", (0.7, cloth, 0)),
                dish("plate", -0.22, 0.15, 0.6, CHALK, (0.09, 0.01), (0.13, 0.012)),
                dish("second plate", 0.25, -0.15, 0.6, CHALK, (0.09, 0.01), (0.13, 0.012)),
                dish("bottle", -0.02, -0.08, 1.2, TEAL, (0.05, 0.17), (0.018, 0.08)),
                dish("cup", -0.28, -0.17, 0.3, BLUE, (0.042, 0.085)),
                dish("second cup", 0.3, 0.2, 0.3, AMBER, (0.042, 0.085)),
            ],
            "joints": [_hem("grip", "cloth", "hand", (0.7, cloth, 0), 2)],
            "events": [
                {"time": 1, "set": "hand.position.x", "to": 2.3, "over": 0.28},
                {"time": 1.4, "set": "grip.enabled", "to": False},
            ],
        }
    )


def trampoline() -> Scene:
    """A stretched sheet is a spring: it throws a ball back most of the way, and its rim carries the weight at rest."""
    height, side, bar = 0.9, 2.6, 0.045
    half = side / 2
    frame = [
        *(cylinder(bar, side, position=(x, height, 0), rotation=(90, 0, 0)) for x in (-half, half)),
        *(cylinder(bar, side, position=(0, height, z), rotation=(0, 0, 90)) for z in (-half, half)),
        *(cylinder(bar, height, position=(x, height / 2, z)) for x in (-half, half) for z in (-half, half)),
        *(sphere(1.3 * bar, position=(x, height, z)) for x in (-half, half) for z in (-half, half)),
    ]
    sides = {"left": (-half, 0), "right": (half, 0), "back": (0, -half), "front": (0, half)}
    return from_dict(
        {
            "title": "Trampoline",
            "description": "An elastic sheet throws a 30 kg ball back up, again and again.",
            "duration": 10,
            "look": {"preset": "studio"},
            "camera": camera((5.2, 3.1, 7.3), (0.5, 1.65, -0.35), 30),
            "charts": [{"title": "The ball", "watch": ["heavy ball.position.y"]}],
            "bodies": [
                ground(),
                dummy("frame", (0, 0, 0), *frame, color=SLATE),
                _cloth("sheet", (0, height, 0), (side, side), (27, 27), mass=3, stiffness=25000, color=BLUE),
                rigid("heavy ball", (0, 3.2, 0), sphere(0.3), mass=30, color=CORAL),
            ],
            "joints": [_hem(name, "sheet", "frame", (x, height, z), 0 if z else 2) for name, (x, z) in sides.items()],
        }
    )


def tear() -> Scene:
    """A slow ball is caught. A fast one stretches the sheet past `tear_strain`, and it tears with its mass kept."""
    width, height, low = 2.4, 1.8, 0.45
    middle, top = low + height / 2, low + height
    frame = [
        *(
            box(0.07, top + 0.07, 0.07, position=(x, top / 2 + 0.035, 0))
            for x in (-width / 2 - 0.035, width / 2 + 0.035)
        ),
        *(box(width, 0.07, 0.07, position=(0, y, 0)) for y in (low - 0.035, top + 0.035)),
    ]
    keys = {"rotation": (90, 0, 0), "mass": 0.8, "stiffness": 4000, "tear_strain": 0.15, "color": AMBER}
    hems = [("top", 0, top, 0), ("bottom", 0, low, 0), ("left", -width / 2, middle, 1), ("right", width / 2, middle, 1)]
    slow = rigid(
        "slow ball",
        (-0.6, 1.2, -1.6),
        sphere(0.16),
        mass=1,
        velocity=(0, 2.5, 3.5),
        rolling_resistance=0.3,
        color=VIOLET,
    )
    fast = rigid(
        "cannonball", (0.2, 1.0, -4), sphere(0.3), mass=60, velocity=(0, 3, 8), rolling_resistance=0.5, material="steel"
    )
    return from_dict(
        {
            "title": "Tear",
            "description": "A sheet in a frame stops a light ball. A cannonball bursts through it.",
            "duration": 6,
            "world": {"air_density": 1.2},
            "look": {"preset": "dark"},
            "camera": camera((4.3, 2.1, 5.2), (0, 1.15, 0.2), 28),
            "slow_motion": [{"from": 2, "to": 2.3, "speed": 0.15, "ease": 0.08}],
            "bodies": [
                ground(),
                dummy("frame", (0, 0, 0), *frame, color=WOOD, material="wood"),
                _cloth("sheet", (0, middle, 0), (width, height), (37, 28), **keys),
                slow,
            ],
            "joints": [_hem(name, "sheet", "frame", (x, y, 0), axis) for name, x, y, axis in hems],
            "events": [{"time": 1.6, "add": fast}],
        }
    )

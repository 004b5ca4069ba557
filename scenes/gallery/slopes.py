"""Things on slopes."""

import math
from typing import Final

from physics.model.scene import Scene
from scenes.gallery.props import Data, box, camera, cylinder, dummy, gate, ground, rigid, shades, sphere
from scenes.reader import from_dict

BIRCH: Final = "#e6cfa8"


def friction_ramp() -> Scene:
    """A block holds if μ is above tan θ, which is 0.47 here, and otherwise slides at g(sin θ − μ cos θ)."""
    angle, length, frictions = 25, 6, (0.1, 0.25, 0.4, 0.5, 0.8)
    blocks = [
        rigid(
            f"block {index + 1}",
            _on_slope(angle, length - 0.6, 0.1, 1.3 * (index - 2)),
            box(0.8, 0.2, 0.8),
            rotation=(angle, 0, 0),
            friction=friction,
            color=color,
            label="μ = {friction}",
        )
        for index, (friction, color) in enumerate(zip(frictions, shades(5), strict=True))
    ]
    return from_dict(
        {
            "title": "Friction ramp",
            "description": "Five frictions on a 25° slope. Those above tan 25° = 0.47 hold, and the rest slide.",
            "duration": 6,
            "look": {"preset": "studio"},
            "camera": camera((9, 4.8, 7.8), (0, 0.6, -1.1), 31),
            # Multiplied by the ramp's 1, a block's own friction is the one that acts.
            "world": {"friction_combine": "multiply"},
            "bodies": [ground(friction=1), _ramp(angle, length, 7, friction=1), _stop(7), *blocks],
        }
    )


def rolling_race() -> Scene:
    """What rolls gains speed at g sin θ / (1 + I / mr²), whatever its mass and size."""
    angle, length, radius, run = 10, 9, 0.35, 7
    wheel = cylinder(radius, 0.5, rotation=(0, 0, 90))
    # Moments over mr², about the axle and across it.
    racers = [
        ("ball", sphere(radius), None),
        ("cylinder", wheel, None),
        ("hollow ball", sphere(radius), (2 / 3, 2 / 3)),
        ("pipe", wheel, (1, 0.67)),
    ]
    bodies, gates = [ground(), _ramp(angle, length, 6.4, friction=1)], []
    for index, ((name, shape, moments), color) in enumerate(zip(racers, shades(4), strict=True)):
        x = 1.5 * (index - 1.5)
        inertia = moments and [radius**2 * moment for moment in (*moments, moments[1])]
        bodies.append(
            rigid(
                name, _on_slope(angle, length - 0.6, radius, x), shape, mass=1, inertia=inertia, color=color, label=name
            )
        )
        gates.append(
            gate(
                f"{name} gate",
                _on_slope(angle, length - 0.6 - run - radius - 0.03, 0.2, x),
                (1.2, 0.4, 0.06),
                rotation=(angle, 0, 0),
                color=color,
            )
        )
    bodies.append(_stop(6.4))
    return from_dict(
        {
            "title": "Rolling race",
            "duration": 6,
            "look": {"preset": "dark", "sun_elevation": 45},
            "camera": camera((7.5, 5.4, 8.8), (0.2, -0.1, -1.8), 31),
            "description": "Four shapes roll 7 m. The farther out its mass lies, the later each arrives.",
            "bodies": bodies,
            "fields": gates,
        }
    )


def _ramp(angle: float, length: float, width: float, friction: float) -> Data:
    """Return a wedge whose foot lies along the X axis, and which rises toward −Z."""
    _, height, back = _on_slope(angle, length, 0, 0)
    points = [(x, y, z) for x in (-width / 2, width / 2) for y, z in ((0, 0), (0, back), (height, back))]
    return dummy("ramp", (0, 0, 0), {"type": "hull", "points": points}, friction=friction, material="wood", color=BIRCH)


def _stop(width: float) -> Data:
    """Return a kerb that keeps what has come down in view."""
    return dummy("stop", (0, 0.2, 2.6), box(width, 0.4, 0.2), material="rubber")


def _on_slope(angle: float, along: float, above: float, x: float) -> tuple[float, float, float]:
    sine, cosine = math.sin(math.radians(angle)), math.cos(math.radians(angle))
    return x, along * sine + above * cosine, above * sine - along * cosine

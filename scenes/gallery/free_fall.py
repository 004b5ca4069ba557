"""Things that fall."""

from typing import Any, Final

from physics.model.scene import Scene
from scenes.gallery.props import STONE, TEAL, Data, box, camera, dummy, gate, ground, rigid, shades, sphere
from scenes.reader import from_dict

_FALL, _RADIUS, _GATE_HEIGHT = 5.0, 0.35, 0.12
_RACE_CAMERA: Final = camera((0, 4.6, 17), (0, 2.9, 0), 27.5)


def drag_race() -> Scene:
    """Unity multiplies velocity by 1 − drag × timestep, so at 50 Hz a drag of 50 or more holds a ball still."""
    drags = (0, 1, 2, 3, 15, 50, 100)
    lanes = [
        _lane(f"drag {drag}", 1.7 * (index - 3), color, drag=drag, label="drag {drag}")
        for index, (drag, color) in enumerate(zip(drags, shades(7), strict=True))
    ]
    return _race(
        lanes,
        title="Drag race",
        look={"preset": "dark"},
        duration=12,
        world={"timestep": 0.02, "drag_model": "unity"},
        description="Seven drags race down 5 m under Unity's rule at 50 Hz. From 50 up, a ball never falls.",
    )


def drag_models() -> Scene:
    """Each rule has its own terminal speed. Bullet reads drag as the share lost in a second, so 5 stops nearly all."""
    rules = ("exponential", "unity", "godot", "bullet")
    # Dense, so that the air does next to nothing to them.
    lanes = [
        _lane(rule, 1.9 * (index - 2), color, drag=5, drag_model=rule, density=20_000, drag_coefficient=0)
        for index, (rule, color) in enumerate(zip(rules, shades(4), strict=True))
    ]
    lanes.append(_lane("real air", 3.8, TEAL, mass=0.4))
    return _race(
        lanes,
        title="Drag models",
        look={"preset": "night"},
        duration=5,
        world={"timestep": 0.02, "air_density": 1.2},
        description="A drag of 5 under four engines' rules, beside a beach ball in real air.",
    )


def newton() -> Scene:
    """Gravity is an acceleration, so every mass falls alike. A force accelerates each by F / m."""
    lanes = []
    for index, (mass, color) in enumerate(zip((1, 2, 4), shades(3), strict=True)):
        lanes.append(_lane(f"falling {mass} kg", 1.4 * index - 4.1, color, mass=mass, label="{mass} kg"))
        lanes.append(
            _lane(
                f"pushed {mass} kg",
                1.4 * index + 1.3,
                color,
                mass=mass,
                label="{mass} kg",
                gravity_scale=0,
                force=(0, -9.81, 0),
            )
        )
    signs = [
        dummy("gravity sign", (-2.7, 6.6, 0), label="Gravity: 9.81 m/s²"),
        dummy("force sign", (2.7, 6.6, 0), label="No gravity, a force of 9.81 N"),
    ]
    return _race(
        lanes,
        signs,
        title="Gravity and force",
        look={"preset": "studio"},
        duration=3,
        description="Under gravity all masses fall together. Under one constant force, the heavy ones lag.",
    )


def bounce() -> Scene:
    """Restitution is a ratio of speeds, so a ball returns to e² of its height, where its mark is."""
    drop, restitutions = 4, (0, 0.3, 0.5, 0.7, 0.9, 1)
    bodies = [ground()]
    for index, (restitution, color) in enumerate(zip(restitutions, shades(6), strict=True)):
        x, rebound = 1.4 * (index - 2.5) + 0.15, restitution**2 * drop
        bodies.append(
            rigid(
                f"ball {index + 1}",
                (x, drop + _RADIUS, 0),
                sphere(_RADIUS),
                restitution=restitution,
                color=color,
                label="e = {restitution}",
            )
        )
        pole = box(0.03, drop + _RADIUS, 0.03, position=(0, (drop + _RADIUS) / 2, 0))
        pointer = box(0.3, 0.06, 0.06, position=(0.05, rebound + _RADIUS, 0))
        bodies.append(dummy(f"mark {index + 1}", (x - 0.6, 0, 0), pole, pointer, color=STONE))
    return from_dict(
        {
            "title": "Bounce",
            "duration": 8,
            "look": {"preset": "dark"},
            "camera": camera((0, 3.4, 15), (0, 2.3, 0), 25),
            "bodies": bodies,
            "description": "Six restitutions. Each ball's first bounce reaches its mark, at e² of the drop.",
        }
    )


def _lane(name: str, x: float, color: str, **keys: Any) -> tuple[Data, Data]:
    """Return a ball, and the gate that it touches after exactly 5 m."""
    keys = {"color": color, "label": name, "show": ["trail"]} | keys
    ball = rigid(name, (x, _GATE_HEIGHT + _FALL + _RADIUS, 0), sphere(_RADIUS), **keys)
    return ball, gate(f"{name} gate", (x, _GATE_HEIGHT / 2, 0), (1.1, _GATE_HEIGHT, 1.1), color=color)


def _race(lanes: list[tuple[Data, Data]], signs: list[Data] | None = None, **keys: Any) -> Scene:
    balls, gates = zip(*lanes, strict=True)
    return from_dict({"camera": _RACE_CAMERA, "bodies": [ground(), *balls, *(signs or [])], "fields": gates, **keys})

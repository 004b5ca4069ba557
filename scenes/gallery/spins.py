"""Things that spin."""

import math

from physics.model.scene import Scene
from scenes.gallery.props import (
    AMBER,
    CORAL,
    SLATE,
    VIOLET,
    box,
    camera,
    cylinder,
    dummy,
    ground,
    rigid,
    shades,
    sphere,
)
from scenes.reader import from_dict


def tumbling_box() -> Scene:
    """A box that sits askew in its body's frame has products of inertia. Without them, its spin is falsely steady."""
    sides, mass, skew = (2.0, 1.1, 0.3), 12, 20
    x, y, z = (mass / 12 * (sum(side**2 for side in sides) - side**2) for side in sides)
    share = math.sin(math.radians(skew)) ** 2
    diagonal = (x + share * (y - x), y + share * (x - y), z)
    twins = [
        rigid(
            name,
            (place, 1.9, 0),
            box(*sides, rotation=(0, 0, skew)),
            mass=mass,
            inertia=inertia,
            angular_velocity=(0, 4, 0),
            gravity_scale=0,
            color=color,
            label=name,
        )
        for name, place, inertia, color in (
            ("full inertia", -1.9, None, CORAL),
            ("diagonal only", 1.9, diagonal, VIOLET),
        )
    ]
    return from_dict(
        {
            "title": "Tumbling box",
            "description": "A spinning box keeps flipping. Its twin, with only its inertia's diagonal, does not.",
            "duration": 12,
            "look": {"preset": "dark", "sun_azimuth": -25, "sun_elevation": 45},
            "camera": camera((0, 3.2, 9), (0, 1.65, 0), 30),
            "bodies": [ground(), *twins],
        }
    )


def spinning_top() -> Scene:
    """A fast top precesses at m·g·l / (I·ω): twice the spin, half the rate."""
    lean, tip = 18, 0.005
    axis = (-math.sin(math.radians(lean)), math.cos(math.radians(lean)), 0)
    shapes = [
        sphere(tip),
        cylinder(0.004, 0.15, position=(0, 0.075, 0)),
        cylinder(0.1, 0.02, position=(0, 0.08, 0)),
        sphere(0.011, position=(0, 0.15, 0)),
    ]
    tops = [
        rigid(
            name,
            (x, tip, 0),
            *shapes,
            rotation=(0, 0, lean),
            angular_velocity=[spin * part for part in axis],
            friction=0,
            color=color,
            label=f"{spin} rad/s",
        )
        for name, x, spin, color in (("slow top", -0.17, 100, AMBER), ("fast top", 0.22, 200, CORAL))
    ]
    return from_dict(
        {
            "title": "Spinning top",
            "description": "Two leaning tops on ice circle instead of falling. The faster one circles slower.",
            "duration": 12,
            "look": {"preset": "night"},
            "camera": camera((0, 0.3, 0.95), (0, 0.085, 0), 28),
            "bodies": [ground(friction=0, material="ice"), *tops],
        }
    )


def eulers_disc() -> Scene:
    """A disc at a small lean α wobbles at nearly √(4g / (r·sin α)). Friction turns a tippe top upside down."""
    radius, thickness, lean = 0.0375, 0.0127, math.radians(25)
    spin = math.sqrt(4 * 9.81 * math.sin(lean) / radius)  # About the diameter through the point of contact.
    disc = rigid(
        "disc",
        (-0.04, radius * math.sin(lean) + thickness / 2 * math.cos(lean), 0),
        cylinder(radius, thickness),
        rotation=(0, 0, math.degrees(lean)),
        angular_velocity=(spin * math.cos(lean), spin * math.sin(lean), 0),
        density=7850,
        rolling_resistance=0.004,
        material="steel",
    )
    # It is hollow, with its centre of mass below the ball's centre. Turning over raises that, at the cost of spin.
    top = rigid(
        "tippe top",
        (0.065, 0.015, 0),
        sphere(0.015),
        {"type": "capsule", "radius": 0.003, "height": 0.008, "position": (0, 0.015, 0)},
        rotation=(0, 0, 6),
        angular_velocity=(0, 300, 0),
        mass=0.015,
        center_of_mass=(0, -0.0015, 0),
        inertia=(1.4e-6, 1.4e-6, 1.4e-6),
        friction=0.15,
        color=CORAL,
    )
    return from_dict(
        {
            "title": "Euler's disc",
            "description": "A steel disc wobbles ever faster as it sinks. A tippe top turns over, onto its stem.",
            "duration": 15,
            "look": {"preset": "dark", "sky_light": 0.9, "ground_color": "#2a3444"},
            "camera": camera((0, 0.125, 0.28), (0, 0.014, 0), 25),
            "bodies": [ground(), disc, top],
        }
    )


def cube_toss() -> Scene:
    """Friction is at most μ of each push from the floor, so a cube needs at least v²/2μg + μ·drop to stop.

    The cube is that of Pfrommer, Halm and Posa (2020). The tosses are made up.
    """
    side, friction, speed, height = 0.1048, 0.18, 2, 0.3
    reach = speed**2 / (2 * friction * 9.81) + friction * (height - side / 2)
    tosses = [  # Each is a rotation and a spin.
        ((40, -30, 30), (-8, 1, -4)),
        ((-30, 10, 35), (9, 7, 3)),
        ((-25, -40, 0), (-9, 0, 4)),
        ((-10, -15, 15), (9, 5, 2)),
        ((-35, -35, -40), (-9, 7, 6)),
    ]
    cubes = [
        rigid(
            f"cube {index + 1}",
            (-reach / 2, height, 0.3 * (2 - index)),
            box(side, side, side),
            rotation=rotation,
            velocity=(speed, 0, 0),
            angular_velocity=spin,
            mass=0.37,
            inertia=(8.1e-4, 8.1e-4, 8.1e-4),
            friction=friction,
            restitution=0.125,
            color=color,
            show=["trail"],
        )
        for index, ((rotation, spin), color) in enumerate(zip(tosses, shades(len(tosses)), strict=True))
    ]
    line = dummy("line", (reach / 2, 0, 0), box(0.012, 0.001, 1.6), color=SLATE, collides_with=[])
    return from_dict(
        {
            "title": "Cube toss",
            "description": "Five 10 cm cubes are tossed at 2 m/s. However they tumble, none can stop before the line.",
            "duration": 3,
            "look": {"preset": "studio"},
            "camera": camera((1.3, 1.35, 2.1), (0.02, 0.05, 0.1), 28),
            "bodies": [ground(friction=friction), line, *cubes],
        }
    )

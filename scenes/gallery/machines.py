"""Things that are built of bodies and joints."""

import math

from physics.model.scene import Scene
from scenes.gallery.props import (
    AMBER,
    BLUE,
    CORAL,
    STONE,
    TEAL,
    VIOLET,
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


def bridge() -> Scene:
    """A hanging deck pulls with more than the weight on it. Its hinges bear two crates, and break under the third."""
    count, half_span, deck, sag, width = 14, 3.0, 3.0, 0.6, 1.4
    pins = [
        (half_span * share, deck - sag * (1 - share**2), 0)
        for share in (2 * index / count - 1 for index in range(count + 1))
    ]
    bodies = [ground()]
    for name, side in (("left bank", -1), ("right bank", 1)):
        posts = [cylinder(0.07, 0.7, position=(-side * 0.8, deck / 2 + 0.35, z)) for z in (-0.8, 0.8)]
        bodies.append(
            dummy(
                name, (side * (half_span + 1), deck / 2, 0), box(2, deck, 2.2), *posts, material="concrete", color=STONE
            )
        )
    names = [f"plank {index + 1}" for index in range(count)]
    for name, (x, y, _), (next_x, next_y, _) in zip(names, pins, pins[1:], strict=False):
        shape = box(math.hypot(next_x - x, next_y - y) - 0.04, 0.08, width)
        slope = math.degrees(math.atan2(next_y - y, next_x - x))
        middle = ((x + next_x) / 2, (y + next_y) / 2, 0)
        bodies.append(
            rigid(name, middle, shape, rotation=(0, 0, slope), mass=15, friction=0.9, angular_drag=1, material="wood")
        )
    ends = zip([*names, names[-1]], ["left bank", *names[:-1], "right bank"], pins, strict=True)
    hinges = [
        # The middle hinge is the weak one.
        joint("hinge", f"hinge {index}", a, b, anchor=pin, axis=(0, 0, 1), damping=20, break_force=strength)
        for index, (a, b, pin) in enumerate(ends)
        for strength in [16_000 if index == count // 2 else 100_000]
    ]
    events = [
        {"time": time, "add": rigid(name, (x, y, 0), box(side, side, side), mass=mass, color=color, label="{mass} kg")}
        for time, mass, side, x, y, color in (
            (0.5, 40, 0.45, -1.1, 2.85, AMBER),
            (2.5, 80, 0.55, 1.1, 2.95, CORAL),
            (5, 600, 0.9, 0, 3.05, VIOLET),
        )
        for name in [f"{mass} kg"]
    ]
    return from_dict(
        {
            "title": "Bridge",
            "description": "A bridge of hinged planks sags under two crates, and breaks under the third.",
            "duration": 10,
            "look": {"preset": "sunset", "sun_azimuth": -35},
            "camera": camera((2.6, 4.2, 11.8), (0.1, 1.95, 0), 28),
            "bodies": bodies,
            "joints": hinges,
            "events": events,
        }
    )


def car() -> Scene:
    """Wheels that grip carry a car at their motors' speed times their radius, and springs take it over bumps."""
    radius, start, spin = 0.36, -8.0, 14
    hull = [box(2.9, 0.42, 1.3, mass=380), box(1.35, 0.42, 1.16, position=(-0.25, 0.42, 0), mass=20)]
    bodies = [ground(friction=1), rigid("car", (start, 0.76, 0), *hull, color=CORAL)]
    axles: list[Data] = []
    for end, x in (("front", 0.95), ("rear", -0.95)):
        for side, z in (("left", -0.8), ("right", 0.8)):
            name = f"{end} {side} wheel"
            tyre = [cylinder(radius, 0.24, rotation=(90, 0, 0)), box(0.46, 0.09, 0.3), box(0.09, 0.46, 0.3)]
            bodies.append(rigid(name, (start + x, radius, z), *tyre, mass=20, friction=1, material="rubber"))
            drive = {"axis": (0, 0, -1), "motor_speed": spin, "motor_force": 200}
            spring = {"spring_stiffness": 12_000, "spring_damping": 900, "limits": (-0.15, 0.22)}
            axles.append(joint("wheel", f"{end} {side} axle", name, "car", **drive, **spring))
    bumps = [cylinder(0.4, 3, position=(x, -0.23, 0), rotation=(90, 0, 0)) for x in (-4, -1.2, 1.6)]
    bodies.append(dummy("bumps", (0, 0, 0), *bumps, friction=1, color=AMBER))
    bodies += [
        rigid(f"box {row + 1}-{place + 1}", (6.5, 0.25 + 0.5 * row, z), box(0.5, 0.5, 0.5), mass=3, color=color)
        for row, color in enumerate((BLUE, TEAL, BLUE, TEAL))
        for place in range(4 - row)
        for z in [0.54 * (place - (3 - row) / 2)]
    ]
    stop = [{"time": 4, "set": f"{axle['name']}.motor_speed", "to": 0, "over": 1} for axle in axles]
    return from_dict(
        {
            "title": "Car",
            "description": "A car with a motor and a spring at each wheel rides over bumps and through a wall.",
            "duration": 8,
            "camera": camera((-2.5, 3.4, 8.5), (-6, 0.7, 0), 36),
            "bodies": bodies,
            "joints": axles,
            "events": [
                {"time": 0.3, "set": "camera.target", "to": (10.5, 0.7, 0), "over": 4.8},
                {"time": 0.3, "set": "camera.position", "to": (15.5, 3.4, 8.5), "over": 4.8},
                *stop,
            ],
        }
    )


def coaster() -> Scene:
    """With no friction, speed follows from height alone: v² = v₀² + 2·g·(h₀ − h), lap after lap."""
    loop = [
        (0.6 + 1.35 * math.sin(angle), 1.85 - 1.35 * math.cos(angle), 2.6 - 1.1 * angle / math.tau)
        for angle in (math.tau * index / 8 for index in range(9))
    ]
    way_in = [(-6.2, 4.6, 0), (-5.6, 4.0, 1.9), (-3.8, 2.0, 2.7), (-1.6, 0.65, 2.7)]
    way_back = [(2.8, 0.7, 1.5), (5.2, 1.5, 1.3), (6.3, 2.2, -0.6), (4.8, 1.8, -2.5), (2.4, 0.8, -2.7)]
    way_up = [(0, 2.2, -2.7), (-2.2, 1.6, -2.7), (-4.2, 2.9, -2.6), (-5.7, 4.2, -1.7)]
    posts = [
        cylinder(0.05, y - 0.05, position=(x, (y - 0.05) / 2, z))
        for x, y, z in (*way_in, loop[0], loop[-1], *way_back, *way_up)
    ]
    cart = [
        box(0.46, 0.22, 0.8, position=(0, 0.17, 0)),
        *(sphere(0.13, position=(0, 0.38, z)) for z in (-0.19, 0.19)),
    ]
    energies = ("kinetic_energy", "potential_energy", "energy")
    return from_dict(
        {
            "title": "Coaster",
            "description": "A cart rides a rail with no motor: it trades height for speed and back, lap after lap.",
            "duration": 16,
            "look": {"preset": "sunset"},
            "camera": camera((2.5, 5.2, 16.5), (-0.3, 2.2, 0), 29),
            "charts": [{"kind": "bars", "title": "Energy", "watch": [f"cart.{key}" for key in energies]}],
            "bodies": [
                ground(),
                dummy("posts", (0, 0, 0), *posts, material="steel", collides_with=[]),
                {"type": "path", "name": "rail", "points": [*way_in, *loop, *way_back, *way_up], "closed": True}
                | {"color": BLUE},
                rigid("cart", way_in[0], *cart, mass=100, velocity=(0, 0, 1.5), color=CORAL, label="{speed:.1f} m/s"),
            ],
            "joints": [joint("path", "wheels", "cart", "rail")],
        }
    )

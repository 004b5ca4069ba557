"""Every type of body in one scene."""

from physics.model.scene import Scene
from scenes.gallery.props import (
    AMBER,
    CORAL,
    SAND,
    SLATE,
    TEAL,
    box,
    camera,
    cylinder,
    dummy,
    fracture,
    ground,
    joint,
    rigid,
    sphere,
)
from scenes.reader import from_dict


def everything() -> Scene:
    """A ball on a rope rides a rail, shatters a column of ice into the water, and knocks a figure onto a sheet."""
    start, rail, deck, bed = -5.0, 4.6, 0.9, -1.5
    hook, eye = (start, rail - 0.12, 0), (start, 2.5, 0)
    corners = [(x, 0.7, z) for x in (1.1, 3.7) for z in (-1.2, 1.2)]
    posts = [cylinder(0.05, 0.75 - bed, position=(x, (0.75 + bed) / 2, z)) for x, _, z in corners]
    planks = [box(0.6, 0.1, 5.5, position=(x, deck - 0.05, 0)) for x in (-2.4, 0.5)]
    masts = [box(0.16, rail - bed + 0.1, 0.16, position=(x, (rail + bed - 0.1) / 2, 0)) for x in (start - 1.1, 5.6)]
    return from_dict(
        {
            "title": "Everything",
            "description": "All eight types: rigid, ragdoll, fracture, rope, cloth, water, dummy and path.",
            "duration": 10,
            "camera": camera((3.4, 6, 15), (-0.2, 1.1, 0), 33),
            "bodies": [
                {"type": "water", "name": "water", "size": (8.6, -bed, 5), "tank": True},
                {"type": "path", "name": "rail", "points": [(start - 1.1, rail, 0), (5.6, rail, 0)]},
                rigid("trolley", (start, rail, 0), box(0.5, 0.24, 0.3), mass=60, color=AMBER),
                {"type": "rope", "name": "rope", "points": (hook, eye), "radius": 0.025, "mass": 3, "color": SAND},
                rigid("ball", (start, 2.2, 0), sphere(0.3), mass=160, material="steel", color=SLATE, drag=0.1),
                fracture(
                    "column",
                    (-2.4, deck + 0.85, 0),
                    cylinder(0.22, 1.7),
                    material="ice",
                    density=917,
                    friction=0.05,
                    break_impulse=30,
                ),
                {
                    "type": "ragdoll",
                    "name": "figure",
                    "position": (0.6, deck, 0),
                    "rotation": (0, -90, 0),
                    "limp": False,
                    "color": TEAL,
                },
                {
                    "type": "cloth",
                    "name": "sheet",
                    "position": (2.4, 0.7, 0),
                    "size": (2.6, 2.4),
                    "resolution": (19, 17),
                    "mass": 5,
                    "stiffness": 6000,
                    "thickness": 0.02,
                    "drag": 1,
                    "color": CORAL,
                },
                rigid("crate", (-1, 0.1, 1.5), box(0.7, 0.5, 0.7), rotation=(0, 25, 0), density=350, material="wood"),
                dummy("planks", (0, 0, 0), *planks, *posts, material="wood"),
                dummy("masts", (0, 0, 0), *masts, color=SLATE),
                ground(bed - 0.1),
            ],
            "joints": [
                joint("path", "ride", "trolley", "rail", motor_speed=3, motor_force=1200),
                joint("pin", "hook", "rope", "trolley", anchor=hook),
                joint("pin", "eye", "rope", "ball", anchor=eye),
                *(joint("pin", f"corner {n}", "sheet", "planks", anchor=at) for n, at in enumerate(corners, 1)),
            ],
        }
    )

"""Ragdolls."""

from physics.model.scene import Scene
from scenes.gallery.props import CORAL, SAND, box, camera, dummy, ground, rigid, sphere
from scenes.reader import from_dict


def ragdoll_stairs() -> Scene:
    """A figure stands until it is hit. Then it goes limp, tumbles to the foot of the stairs, and freezes."""
    count, rise, tread, width = 12, 0.21, 0.25, 3.0
    top = count * rise
    steps = [
        box(width, height, tread, position=(0, height / 2, (index + 0.5) * tread))
        for index in range(count - 1)
        for height in [top - (index + 1) * rise]
    ]
    landing = box(width, top, 1.6, position=(0, top / 2, -0.8))
    figure = {"type": "ragdoll", "name": "figure", "position": (0, top, -0.2), "limp": False, "color": CORAL}
    ball = rigid("ball", (0.12, top + 1.1, -2.6), sphere(0.2), mass=18, velocity=(0, 2.2, 6), material="rubber")
    return from_dict(
        {
            "title": "Ragdoll stairs",
            "description": "A figure stands until a ball hits it, then goes limp and tumbles down the stairs.",
            "duration": 8,
            "look": {"preset": "day", "sun_azimuth": -25, "ground_color": "#a9bccb"},
            "camera": camera((5.2, 4.4, 5.4), (0, top + 0.45, 0), 30),
            "bodies": [
                ground(),
                dummy("stairs", (0, 0, 0), landing, *steps, friction=0.3, material="concrete", color=SAND),
                figure | {"friction": 0.4},
            ],
            "events": [
                {"time": 0.6, "add": ball | {"rolling_resistance": 0.1}},
                {"time": 0.9, "set": "camera.target", "to": (0, 0.8, 3.0), "over": 2.4},
                {"time": 0.9, "set": "camera.position", "to": (5.2, 3.0, 8.6), "over": 2.4},
            ],
        }
    )

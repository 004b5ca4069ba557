"""Short ways to write liquids and what holds them."""

import numpy as np
from engine.bench_top import box, cylinder, dummy
from scipy.spatial.transform import Rotation

WALL = 0.003


def liquid(size, position, spacing=0.006, **keys):
    place = np.asarray(position, float).tolist()
    return {"type": "liquid", "name": "liquid", "size": size, "position": place, "spacing": spacing, **keys}


def tap(position, radius=0.02, speed=1.0, **keys):
    return {
        "type": "tap",
        "name": "tap",
        "liquid": "liquid",
        "position": position,
        "radius": radius,
        "speed": speed,
    } | keys


def plates(width, height, wall=WALL, lid=False):
    """A square vessel around its origin, with these inner sizes."""
    outer, side = width + 2 * wall, (width + wall) / 2
    ends = [box(outer, wall, outer, position=[0, way * (height + wall) / 2, 0]) for way in (-1, 1)[: 1 + lid]]
    return ends + [
        plate
        for way in (-1, 1)
        for plate in (
            box(wall, height, outer, position=[way * side, 0, 0]),
            box(width, height, wall, position=[0, 0, way * side]),
        )
    ]


def staves(radius, height, count=12):
    """A round vessel around its origin."""
    width, middle = 2 * (radius + WALL) * np.tan(np.pi / count), radius + WALL / 2
    sides = [
        box(WALL, height, width, position=[middle * np.cos(a), 0, -middle * np.sin(a)], rotation=[0, np.degrees(a), 0])
        for a in (np.arange(count) * 2 * np.pi / count).tolist()
    ]
    return [*sides, cylinder(1.08 * radius + WALL, WALL, position=[0, -(height + WALL) / 2, 0])]


def tank(width=0.18, height=0.3, **keys):
    """A fixed vessel whose bottom is at y = 0."""
    return dummy("tank", plates(width, height, **keys), (0, height / 2, 0))


def share_in(world, vessel, width, height, name="liquid"):
    body = world[vessel]
    own = Rotation.from_quat(body.orientation).inv().apply(world[name].particles - body.position)
    return (abs(own) < np.array([width, height, width]) / 2 + WALL / 3).all(axis=1).mean()


def settled(world, seconds=20):
    """Step until the liquid has frozen."""
    while not world["liquid"].frozen:
        assert world.time < seconds, "it does not come to rest"
        world.step(10)
    return world

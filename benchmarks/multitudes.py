"""Scenes with any number of one kind of thing, as plain data. Each covers more ground as it grows."""

import math
from collections.abc import Callable, Iterator
from typing import Any, Final

Data = dict[str, Any]
GROUND: Final[Data] = {"type": "dummy", "name": "ground", "shapes": [{"type": "plane"}]}


def _places(count: int, spacing: float, height: float) -> Iterator[tuple[int, list[float]]]:
    """Yield the numbered points of a square grid."""
    side = math.ceil(math.sqrt(count))
    return ((n, [spacing * (n % side), height, spacing * (n // side)]) for n in range(count))


def _balls(count: int, spacing: float = 3.0, height: float = 5.0) -> list[Data]:
    shapes = [{"type": "sphere", "radius": 0.2}]
    return [
        {"type": "rigid", "name": f"ball {n}", "position": place, "shapes": shapes}
        for n, place in _places(count, spacing, height)
    ]


def _fields(count: int, **keys: Any) -> Data:
    """Return a ball in each field, which is a little off its middle."""
    fields = [{"position": [x + 0.3, y, z], **keys} for _, (x, y, z) in _places(count, 3.0, 5.0)]
    return {"world": {"gravity": [0, 0, 0], "freezing": False}, "bodies": _balls(count), "fields": fields}


def gates(count: int) -> Data:
    return _fields(count, type="gate")


def winds(count: int) -> Data:
    return _fields(count, type="wind", size=[2, 2, 2], velocity=[0.1, 0, 0], turbulence=0.5)


def force_fields(count: int) -> Data:
    return _fields(count, type="force", radius=1, push=-10)


def thrusters(count: int) -> Data:
    return {"bodies": _balls(count), "fields": [{"type": "thruster", "on": f"ball {n}"} for n in range(count)]}


def waters(count: int) -> Data:
    tanks = [
        {"type": "water", "position": place, "size": [1, 1, 1], "tank": True} for _, place in _places(count, 3.0, 1.1)
    ]
    return {"bodies": [GROUND, *tanks, *_balls(count, height=1.2)]}


def unnamed_bodies(count: int) -> Data:
    return {"bodies": [{"type": "rigid", "position": place} for _, place in _places(count, 3.0, 5.0)]}


def resting_cubes(count: int) -> Data:
    cubes = [{"type": "rigid", "name": f"cube {n}", "position": place} for n, place in _places(count, 1.5, 0.5)]
    return {"bodies": [GROUND, *cubes]}


def mixed_bodies(count: int) -> Data:
    """Return falling bodies of five shapes, in a wind. Each box is hinged to a ball, and some bodies are in groups."""
    kinds = [{"type": kind} for kind in ("box", "sphere", "capsule", "cylinder", "wedge")]
    bodies = [
        {"type": "rigid", "name": f"body {n}", "position": place, "shapes": [kinds[n % 5]]}
        | {"material": (None, "wood", "steel")[n % 3], "group": f"row {n // 100}" * (n < count // 5)}
        for n, place in _places(count, 2.5, 5.0)
    ]
    hinges = [{"type": "hinge", "a": f"body {n}", "b": f"body {n + 1}"} for n in range(0, count, 5)]
    return {"bodies": [GROUND, *bodies], "joints": hinges, "fields": [{"type": "wind"}]}


def chain(count: int) -> Data:
    links = [ball | {"position": [n / 2, 5, 0]} for n, ball in enumerate(_balls(count + 1))]
    hinges = [
        {"type": "hinge", "a": f"ball {n + 1}", "b": f"ball {n}", "anchor": [n / 2 + 0.25, 5, 0], "axis": [0, 0, 1]}
        for n in range(count)
    ]
    return {"bodies": links, "joints": hinges}


def net(count: int) -> Data:
    side = math.ceil(math.sqrt(count / 2)) + 1
    pairs = [(n, n - step) for n in range(side * side) for step in (1, side) if (n % side if step == 1 else n >= side)]
    joints = [{"type": "distance", "a": f"ball {a}", "b": f"ball {b}"} for a, b in pairs[:count]]
    return {"bodies": _balls(side * side, 0.5), "joints": joints}


def pairs(count: int) -> Data:
    joints = [{"type": "ball", "a": f"ball {2 * n}", "b": f"ball {2 * n + 1}"} for n in range(count)]
    return {"bodies": _balls(2 * count), "joints": joints}


def gears(count: int) -> Data:
    axles = [{"type": "hinge", "name": f"axle {n}", "a": f"ball {n}"} for n in range(count + 1)]
    meshes = [{"type": "gear", "a": f"axle {n}", "b": f"axle {n + 1}"} for n in range(count)]
    return {"bodies": _balls(count + 1), "joints": [*axles, *meshes]}


def pinned_ropes(count: int) -> Data:
    ropes = [
        {"type": "rope", "name": f"rope {n}", "position": place, "points": [[0, 0, 0], [1, 0, 0]]}
        for n, place in _places(count, 3.0, 5.0)
    ]
    return {"bodies": ropes, "joints": [{"type": "pin", "a": f"rope {n}"} for n in range(count)]}


def pinned_cloths(count: int) -> Data:
    cloths = [
        {"type": "cloth", "name": f"cloth {n}", "position": place, "resolution": [8, 8]}
        for n, place in _places(count, 4.0, 5.0)
    ]
    return {"bodies": cloths, "joints": [{"type": "pin", "a": f"cloth {n}"} for n in range(count)]}


def ragdolls(count: int) -> Data:
    return {"bodies": [GROUND, *({"type": "ragdoll", "position": place} for _, place in _places(count, 3.0, 0.0))]}


def paths(count: int) -> Data:
    points = [[0, 0, 0], [1, 0, 0], [1, 0, 1]]
    return {"bodies": [{"type": "path", "position": place, "points": points} for _, place in _places(count, 3.0, 5.0)]}


def add_events(count: int) -> Data:
    return {"events": [{"time": 0, "add": body} for body in unnamed_bodies(count)["bodies"]]}


def set_events(count: int) -> Data:
    events = [{"time": 0, "set": f"ball {n}.velocity.y", "to": 1} for n in range(count)]
    return {"bodies": _balls(count), "events": events}


def remove_events(count: int) -> Data:
    return {"bodies": _balls(count), "events": [{"time": 0, "remove": f"ball {n}"} for n in range(count)]}


def delayed_events(count: int) -> Data:
    events = [{"time": 0, "delay": 0.02, "on": f"ball {n}", "impulse": [0, 1, 0]} for n in range(count)]
    return {"bodies": _balls(count), "events": events}


def gated_events(count: int) -> Data:
    scene = gates(count)
    named = [gate | {"name": f"gate {n}"} for n, gate in enumerate(scene["fields"])]
    events = [{"when": f"gate {n}", "on": f"ball {n}", "impulse": [0, 1, 0]} for n in range(count)]
    return scene | {"fields": named, "events": events}


# By what there are many of: its scene, and the greater of the two numbers at which that is measured.
MULTITUDES: Final[dict[str, tuple[Callable[[int], Data], int]]] = {
    "unnamed bodies": (unnamed_bodies, 10_000),
    "hinges in a chain": (chain, 10_000),
    "rods in a net": (net, 10_000),
    "ball joints of separate pairs": (pairs, 10_000),
    "gears": (gears, 2000),
    "gates": (gates, 2000),
    "winds": (winds, 2000),
    "force fields": (force_fields, 2000),
    "thrusters": (thrusters, 2000),
    "tanks of water": (waters, 200),
    "paths": (paths, 500),
    "pinned ropes": (pinned_ropes, 1000),
    "pinned cloths": (pinned_cloths, 500),
    "ragdolls": (ragdolls, 200),
    "`add` events": (add_events, 5000),
    "`set` events": (set_events, 5000),
    "`remove` events": (remove_events, 5000),
    "delayed events": (delayed_events, 5000),
    "events on gates": (gated_events, 2000),
}

"""Parachutes, and cloths that are held in a flow."""

import numpy as np
from engine.bench_top import joint, make, norm, rigid, run, sphere
from soft_rigs import cloth, rope


def rim_of(size, count=16):
    """Points spaced evenly round a square."""
    marks = np.linspace(-size / 2, size / 2, count // 4 + 1).tolist()
    return [(x, 0, z) for x in marks for z in marks if size / 2 in (abs(x), abs(z))]


def slung(canopy, rim, drop, load, ropes=False):
    """Bodies and joints of a load that hangs from a canopy's rim, on lines or on ropes."""
    bodies, joints, hook = [canopy, rigid("load", sphere(drop / 40), (0, -drop, 0), mass=load)], [], (0, -drop, 0)
    for index, at in enumerate(rim):
        knot = f"knot {index}"
        bodies.append(rigid(knot, sphere(drop / 200), at, mass=canopy["mass"] / 40))
        joints.append(joint("pin", "cloth", knot, at))
        if ropes:
            line = f"line {index}"
            bodies.append(
                rope([at, hook], name=line, segments=6, radius=drop / 3000, mass=canopy["mass"] / 60, collides_with=[])
            )
            joints += [joint("pin", line, knot, at), joint("pin", line, "load", hook)]
        else:
            joints.append(joint("distance", knot, "load", at, limits=[0, float(norm(np.subtract(at, hook)))]))
    return bodies, joints


def square_parachute(size, count, load, fabric=0.1, ropes=False, **keys):
    canopy = cloth(size, count, mass=fabric * size**2, thickness=size / 1000, **{"self_collision": False} | keys)
    return slung(canopy, rim_of(size), size, load, ropes)


def folded(parachute, fold):
    """Bodies and joints of a parachute on lines, with the points of its canopy moved by `fold`."""
    (canopy, load, *knots), joints = parachute
    flat = make(canopy)["cloth"].particles
    points = fold(flat)
    canopy["pose"] = {"particles": np.hstack([points, 0 * points]).tolist()}
    for knot, pin, line in zip(knots, joints[::2], joints[1::2], strict=True):
        index = int(norm(flat - knot["position"]).argmin())
        knot["position"] = pin["anchor"] = line["anchor"] = points[index].tolist()
        pin["particles"] = [index]
    return [canopy, load, *knots], joints


def disc(radius, rings, sides, dome=False, vent=0.0):
    """The vertices and triangles of a flat disc or a hemisphere. The rim comes last."""
    along, turns = np.linspace(vent or 1 / rings, 1, rings)[:, None], np.arange(sides) * 2 * np.pi / sides
    out, up = (np.sin(along * np.pi / 2), np.cos(along * np.pi / 2)) if dome else (along, 0 * along)
    points = radius * np.stack([out * np.cos(turns), up + 0 * turns, out * np.sin(turns)], axis=2).reshape(-1, 3)
    points = np.vstack([(0, radius * dome, 0), points])
    faces = [] if vent else [(0, 1 + side, 1 + (side + 1) % sides) for side in range(sides)]
    for ring in range(rings - 1):
        for side in range(sides):
            a, b = 1 + ring * sides + side, 1 + ring * sides + (side + 1) % sides
            if (ring + side) % 2:
                faces += [(a, a + sides, b), (b, a + sides, b + sides)]
            else:
                faces += [(a, a + sides, b + sides), (a, b + sides, b)]
    return points, np.array(faces)


def cloth_file(path, points, faces, **keys):
    lines = [f"v {x} {y} {z}" for x, y, z in points] + [f"f {a} {b} {c}" for a, b, c in np.asarray(faces) + 1]
    path.write_text("\n".join(lines))
    return {"type": "cloth", "name": "cloth", "file": str(path), "self_collision": False, **keys}


def force_on(body, velocity, *others, seconds=0.2, **settings):
    """The force of a wind on a rope or a cloth that is held at every point."""
    wind = {"type": "wind", "size": [50] * 3, "velocity": list(velocity)}
    pin = joint("pin", body["name"], size=[40] * 3, name="all")
    world = make(body, *others, joints=[pin], fields=[] if others else [wind], gravity=[0, 0, 0], **settings)
    return -run(world, seconds)["all"].force

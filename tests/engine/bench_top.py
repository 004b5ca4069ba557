"""Short ways to set up an experiment and to read it, through the public API alone."""

import numpy as np
from scipy.spatial.transform import Rotation

import physics
import scenes

G = 9.81
WEIGHTLESS = (0, 0, 0)


def sphere(radius, **keys):
    return {"type": "sphere", "radius": radius, **keys}


def box(x, y=None, z=None, **keys):
    return {"type": "box", "size": [x, y or x, z or x], **keys}


def capsule(radius, height, **keys):
    return {"type": "capsule", "radius": radius, "height": height, **keys}


def cylinder(radius, height, **keys):
    return {"type": "cylinder", "radius": radius, "height": height, **keys}


def hull(points):
    return {"type": "hull", "points": points}


def rigid(name, shapes, position=(0, 0, 0), **keys):
    shapes = shapes if isinstance(shapes, list) else [shapes]
    return {"type": "rigid", "name": name, "shapes": shapes, "position": position, **keys}


def dummy(name, shapes, position=(0, 0, 0), **keys):
    return rigid(name, shapes, position, type="dummy", **keys)


def floor(y=0, **keys):
    return dummy("floor", {"type": "plane"}, (0, y, 0), **keys)


def water(size=(20, 5, 20), **keys):
    return {"type": "water", "name": "water", "size": size, **keys}


def gate(name, size, position):
    return {"type": "gate", "name": name, "size": size, "position": position}


def make(*bodies, joints=(), fields=(), events=(), **settings):
    data = {"world": settings, "bodies": bodies, "joints": joints, "fields": fields, "events": events}
    return physics.World(scenes.from_dict(data))


def slope(degrees, heading=0):
    """Gravity as it is on a slope, so that the floor can stay level."""
    tilt, turn = np.radians([degrees, heading])
    return G * np.array([np.sin(tilt) * np.cos(turn), -np.cos(tilt), np.sin(tilt) * np.sin(turn)])


def run(world, seconds):
    world.step(round(seconds / world.settings.timestep))
    return world


def trace(world, seconds, read):
    """What `read()` gives after each step."""
    return np.array([world.step() or read() for _ in range(round(seconds / world.settings.timestep))])


def peaks(values):
    middle = values[1:-1]
    return middle[(middle > values[:-2]) & (middle >= values[2:])]


def period(values, timestep=1 / 60):
    """The mean time between upward crossings of zero."""
    before = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    assert len(before) >= 2, "it does not oscillate"
    return np.diff(before + values[before] / (values[before] - values[before + 1])).mean() * timestep


def norm(vectors):
    return np.linalg.norm(vectors, axis=-1)


def axes(body):
    return Rotation.from_quat(body.orientation).as_matrix()


def tilt(body):
    return np.degrees(np.arccos(np.clip(axes(body)[1, 1], -1, 1)))


def center(body):
    return body.position + axes(body) @ body.center_of_mass


def spin_momentum(body):
    return axes(body) @ body.inertia @ axes(body).T @ body.angular_velocity


def momentum(bodies):
    return sum(body.mass * body.velocity for body in bodies)


def angular_momentum(bodies):
    return sum(spin_momentum(body) + body.mass * np.cross(center(body), body.velocity) for body in bodies)


def energy(bodies, g=G):
    return sum(body.kinetic_energy + body.mass * g * center(body)[1] for body in bodies)


def obj_mesh(path, vertices, faces, **keys):
    lines = [f"v {x:.9g} {y:.9g} {z:.9g}" for x, y, z in vertices] + [f"f {a + 1} {b + 1} {c + 1}" for a, b, c in faces]
    path.write_text("\n".join(lines) + "\n")
    return {"type": "mesh", "file": str(path), **keys}


def terrain(path, height, half=10, count=61):
    """A square of triangles whose heights are `height(x, z)`."""
    line = np.linspace(-half, half, count)
    cells = [i * count + j for i in range(count - 1) for j in range(count - 1)]
    faces = [face for c in cells for face in ((c, c + 1, c + count), (c + 1, c + count + 1, c + count))]
    return obj_mesh(path, [(x, height(x, z), z) for x in line for z in line], faces)


def revolved(path, profile, sides=32, **keys):
    """The solid swept about Y by an anticlockwise loop of (radius, y)."""
    count = len(profile)
    vertices = [(r * np.cos(a), y, r * np.sin(a)) for a in np.arange(sides) * 2 * np.pi / sides for r, y in profile]
    faces = []
    for side in range(sides):
        for point in range(count):
            here, beside, above = side * count, (side + 1) % sides * count, (point + 1) % count
            faces += [(here + point, here + above, beside + above), (here + point, beside + above, beside + point)]
    return obj_mesh(path, vertices, faces, **keys)


def random_shapes(random):
    """One of each kind of solid, or a body of three shapes; all under 1.4 m across."""
    return [
        sphere(random.uniform(0.1, 0.4)),
        box(*random.uniform(0.05, 0.8, 3)),
        capsule(random.uniform(0.04, 0.2), random.uniform(0.1, 0.9)),
        cylinder(random.uniform(0.05, 0.4), random.uniform(0.04, 0.9)),
        hull(random.uniform(-1, 1, (random.integers(6, 30), 3)) * random.uniform(0.1, 0.4, 3)),
        [box(0.5, 0.1, 0.1), sphere(0.12, position=[0.3, 0, 0]), cylinder(0.1, 0.3, position=[-0.2, 0.1, 0])],
    ][random.integers(6)]


def joint(kind, a, b=None, anchor=(0, 0, 0), **keys):
    return {"type": kind, "a": a, "b": b, "anchor": anchor, **keys}


def chain(count, load):
    """Links of 1 kg and 0.25 m, laid along X from the origin, with a ball on the end."""
    links = [rigid(f"l{i}", box(0.25, 0.05, 0.05), (0.25 * i + 0.125, 0, 0), mass=1) for i in range(count)]
    names = [None, *(link["name"] for link in links), "load"]
    ties = [joint("ball", names[i + 1], names[i], (0.25 * i, 0, 0)) for i in range(count + 1)]
    return [*links, rigid("load", sphere(0.25), (count / 4 + 0.25, 0, 0), mass=load)], ties

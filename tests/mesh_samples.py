"""Small meshes with known volumes, for tests."""

import itertools

import numpy as np

CUBE_POINTS = np.array(list(itertools.product((0.0, 1.0), repeat=3)))
CUBE_FACES = np.array(
    [
        [0, 1, 3],
        [0, 3, 2],
        [4, 6, 7],
        [4, 7, 5],
        [0, 4, 5],
        [0, 5, 1],
        [2, 3, 7],
        [2, 7, 6],
        [0, 2, 6],
        [0, 6, 4],
        [1, 5, 7],
        [1, 7, 3],
    ]
)
BOWL = [(0, 0), (0.8, 0), (1, 0.8), (0.85, 0.8), (0.68, 0.15), (0, 0.15)]


def obj_text(points, faces):
    return "".join(
        [
            *(f"v {x!r} {y!r} {z!r}\n" for x, y, z in np.asarray(points, float).tolist()),
            *("f " + " ".join(str(index + 1) for index in face) + "\n" for face in faces),
        ]
    )


def write_obj(path, points=CUBE_POINTS, faces=CUBE_FACES):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(obj_text(points, faces))
    return path


def joined(*meshes):
    starts = np.cumsum([0, *(len(points) for points, _ in meshes)])
    return (
        np.concatenate([points for points, _ in meshes]),
        np.concatenate([faces + start for (_, faces), start in zip(meshes, starts, strict=False)]),
    )


def revolved(profile, sides=32, closed=True):
    """What a line of (radius, y) sweeps about Y."""
    count = len(profile)
    points = [
        (radius * np.cos(angle), y, radius * np.sin(angle))
        for angle in np.arange(sides) * 2 * np.pi / sides
        for radius, y in profile
    ]
    faces = []
    for side, step in itertools.product(range(sides), range(count if closed else count - 1)):
        here, there, following = side * count, (side + 1) % sides * count, (step + 1) % count
        faces += [(here + step, here + following, there + following), (here + step, there + following, there + step)]
    return np.array(points), np.array(faces)

"""Random mechanisms of the kinds that make trouble gain no energy without a source, and leave no joint open.

`python3 dev.py test tests/fuzzing/test_random_mechanisms.py --fuzz 0:200` tries more.
"""

import numpy as np
from bench_top import G, axes, box, capsule, dummy, energy, floor, joint, make, norm, rigid, sphere, trace

USUAL_SEEDS = range(6)
AXES = ["x", "y", "z", "rx", "ry", "rz"]


def pytest_generate_tests(metafunc):
    chosen = metafunc.config.getoption("fuzz")
    metafunc.parametrize("seed", range(*map(int, chosen.split(":"))) if chosen else USUAL_SEEDS)


def scale_of(random):
    """From a watch's parts to a crane's."""
    return 10 ** random.uniform(-1.5, 0.7)


def gap_meter(world, joints):
    """Returns a function that gives the widest gap between the two anchors of any of these joints."""
    ends = [
        (world[name], axes(world[name]).T @ (tie["anchor"] - world[name].position)) if name else (None, tie["anchor"])
        for tie in joints
        for name in (tie["a"], tie["b"])
    ]

    def widest():
        anchors = np.array([arm if body is None else body.position + axes(body) @ arm for body, arm in ends])
        return norm(anchors[::2] - anchors[1::2]).max()

    return widest


def test_locked_axes_and_joints_make_no_energy(seed):
    random = np.random.default_rng(seed)
    size = scale_of(random)
    bodies, joints = [], []
    for i in range(3):
        keys = {"rotation": random.uniform(0, 360, 3), "locked": [axis for axis in AXES if random.random() < 0.35]}
        bodies.append(rigid(f"b{i}", box(*random.uniform(0.2, 0.5, 3) * size), (size * (i + 0.5), 0, 0), **keys))
        kind = random.choice(["hinge", "fixed", "wheel", "ball"])
        axis = np.eye(3)[random.integers(3)] if random.integers(2) else random.normal(size=3)
        keys = {} if kind == "fixed" else {"axis": axis}
        joints.append(joint(str(kind), f"b{i}", f"b{i - 1}" if i else None, np.array([size * i, 0, 0]), **keys))
    world = make(*bodies, joints=joints)
    gap, drop = gap_meter(world, joints), sum(body.mass for body in world.bodies) * G * size
    energies, gaps = trace(world, 2, lambda: (energy(world.bodies), gap())).T
    assert energies.max() < 0.01 * drop and gaps.max() < 0.01 * size


def test_a_motor_stalls_at_its_limit_or_at_what_is_in_its_way(seed):
    random = np.random.default_rng(seed)
    size, stop, way = scale_of(random), random.uniform(20, 150), random.choice([-1, 1])
    mass, speed = 10 ** random.uniform(1, 3) * size**3, 10 ** random.uniform(0.3, 1.7)
    torque = mass * G * size * 10 ** random.uniform(0.5, 5)
    arm = rigid("arm", capsule(0.04 * size, size, rotation=[0, 0, 90]), (size / 2, 0, 0), mass=mass)
    blocked = np.radians(way * (stop - 10))
    post = dummy("post", sphere(0.04 * size), 0.8 * size * np.array([np.cos(blocked), np.sin(blocked), 0]))
    keys = {"limits": sorted([0, way * stop]), "motor_speed": way * speed, "motor_force": torque}
    hinge = joint("hinge", "arm", None, np.zeros(3), axis=[0, 0, 1], name="hinge", **keys)
    world = make(arm, *[post][: seed % 2], joints=[hinge])
    gap = gap_meter(world, [hinge])
    angles, gaps = trace(world, 2.5, lambda: (way * world["hinge"].angle, gap())).T
    end = stop - (10 + np.degrees(np.arcsin(0.1))) * (seed % 2)
    assert angles.max() < end + 1 and angles[-1] > end - 1 and gaps.max() < 0.01 * size
    assert world["arm"].frozen


def test_a_chain_that_falls_on_itself_stays_closed(seed):
    random = np.random.default_rng(seed)
    size, count = 0.2 * scale_of(random), random.integers(10, 25)
    # Links that are not neighbours touch, since each is thrown its own way.
    links = [
        rigid(
            f"l{i}", capsule(size / 6, 2 * size / 3), (0, size * (i + 1), 0), velocity=random.normal(size=3) * size**0.5
        )
        for i in range(count)
    ]
    joints = [joint("ball", f"l{i}", f"l{i - 1}", np.array([0, size * (i + 0.5), 0])) for i in range(1, count)]
    load = rigid("load", sphere(size / 2), (0, size * (count + 1), 0), density=10 ** random.uniform(2.5, 4))
    joints.append(joint("ball", "load", f"l{count - 1}", np.array([0, size * (count + 0.5), 0])))
    world = make(floor(), *links, load, joints=joints)
    bodies, gap = world.bodies[1:], gap_meter(world, joints)
    start = energy(bodies)
    energies, gaps = trace(world, 2.5 * np.sqrt(2 * size * count / G), lambda: (energy(bodies), gap())).T
    assert (energies - np.minimum.accumulate(energies)).max() < 0.01 * start
    assert gaps.max() < 0.15 * size and gaps[-1] < 0.02 * size


def test_a_load_on_a_pinned_rope_gains_no_energy(seed):
    random = np.random.default_rng(seed)
    size, mass, swing = 2 * scale_of(random), 10 ** random.uniform(-1, 2), random.uniform(0.2, 1.5)
    end = size * np.array([np.sin(swing), -np.cos(swing), 0])
    keys = {
        "radius": size / 300,
        "mass": mass * 10 ** random.uniform(-3, -1.5),
        "segments": int(random.integers(8, 40)),
    }
    rope = {"type": "rope", "name": "rope", "points": [np.zeros(3), end], **keys}
    pins = [joint("pin", "rope"), joint("pin", "rope", "load", end)]
    world = make(rope, rigid("load", sphere(size / 20), end, mass=mass), joints=pins)
    load = world["load"]
    start, fall = energy([load]), mass * G * size * (1 - np.cos(swing))
    rows = trace(
        world, 3, lambda: (energy([load]), norm(load.position), norm(world["rope"].particles[-1] - load.position))
    )
    energies, reaches, gaps = rows.T
    # The rope's own fall can give the load up to half its weight times the drop.
    assert energies.max() - start < fall * (0.02 + keys["mass"] / mass)
    assert reaches.max() < 1.01 * size and gaps.max() < 0.005 * size

"""Crowds and nets, which the iterative joint solver takes, against closed forms and conservation laws."""

import numpy as np
import pytest
from bench_top import (
    WEIGHTLESS,
    G,
    angular_momentum,
    box,
    capsule,
    cylinder,
    dummy,
    floor,
    joint,
    make,
    momentum,
    norm,
    period,
    rigid,
    run,
    sphere,
    trace,
    water,
)
from pytest import approx
from scipy.spatial.transform import Rotation

import physics
from physics.jit.thread_pool import threads_limited_to

X, Y, Z = np.eye(3)


def iterated(world):
    """How many joints the last step iterated."""
    return len(world._simulation._store["iterated_joints"])


def widest_gap(world):
    joints, bodies = (world._simulation._store[table] for table in ("joints", "bodies"))
    joints = joints[~joints["broken"] & (joints["b"] >= 0)]

    def anchors(end):
        body = bodies[joints[end]]
        return body["center"] + Rotation.from_quat(body["orientation"]).apply(joints[f"anchor_{end}"] - body["offset"])

    return norm(anchors("a") - anchors("b")).max()


def pairs(kind, a=None, b=None, **keys):
    """Ninety weightless pairs of 2 kg bodies, each with a joint between. The first is `a`, `b` and `joint`."""
    bodies, joints = [], []
    for number in range(90):
        suffix, place = str(number or ""), 10.0 * number * Z
        bodies += [
            rigid(f"a{suffix}", box(0.4, 0.2, 0.2), place + 0.3 * X, **{"mass": 2} | (a or {})),
            rigid(f"b{suffix}", box(0.4, 0.2, 0.2), place - 0.3 * X, **{"mass": 2} | (b or {})),
        ]
        anchors = {"anchor": place + 0.3 * X, "anchor_b": place - 0.3 * X} if kind == "distance" else {"anchor": place}
        joints.append(joint(kind, f"a{suffix}", f"b{suffix}", name=f"joint{suffix}", **anchors, **keys))
    world = make(*bodies, joints=joints, gravity=WEIGHTLESS, freezing=False)
    world.step()
    assert iterated(world) == 90
    return world


@pytest.mark.parametrize("kind", ["ball", "hinge", "fixed", "prismatic", "cylindrical", "wheel", "distance"])
def test_a_tumbling_pair_keeps_its_momenta_and_gains_no_energy(kind):
    limits = {"limits": (-0.1, 0.1)} if kind in ("prismatic", "cylindrical") else {}
    world = pairs(kind, a={"velocity": (0, 1, 0.5), "angular_velocity": (3, 0, 1)}, **limits)
    both = [world["a"], world["b"]]
    before = momentum(both), angular_momentum(both), world.energy
    assert trace(world, 5, lambda: world.energy).max() < 1.01 * before[2]
    assert momentum(both) == approx(before[0], abs=1e-3)
    assert norm(angular_momentum(both) - before[1]) < 0.02 * norm(before[1])


@pytest.mark.parametrize("kind", ["prismatic", "distance"])
def test_a_spring_rings_at_the_period_of_the_reduced_mass(kind):
    world = pairs(kind, a={"velocity": 0.5 * X}, axis=X, spring_stiffness=50)
    rest = 0.6 if kind == "distance" else 0.0
    travel = trace(world, 4, lambda: world["joint"].travel) - rest
    assert period(travel) == approx(2 * np.pi * np.sqrt(1 / 50), rel=0.005)
    assert travel[-60:].max() == approx(0.5 * np.sqrt(1 / 50), rel=0.02)


def test_a_motor_spins_up_by_its_torque_and_counts_whole_turns():
    world = pairs("hinge", axis=X, motor_speed=30, motor_force=0.1)
    inertia = 2 * (0.2**2 + 0.2**2) / 12
    run(world, 1)
    assert world["a"].angular_velocity == approx(0.1 / inertia * world.time * X, rel=0.001, abs=1e-3)
    assert world["joint"].torque == approx(0.1 * X, abs=1e-4)
    run(world, 3)
    late = world.time - 30 / (0.2 / inertia) / 2
    assert world["joint"].angle == approx(np.degrees(30 * late), rel=0.002)


def test_limits_stop_a_motor_and_a_swing():
    assert run(pairs("hinge", axis=Y, limits=(-20, 40), motor_speed=2, motor_force=50), 2)["joint"].angle == approx(
        40, abs=0.1
    )
    world = pairs("ball", a={"angular_velocity": (2, 3, 1)}, axis=X, swing_limit=25, twist_limits=(-10, 10))

    def swing():
        a, b = (Rotation.from_quat(world[name].orientation).apply(X) for name in "ab")
        return np.degrees(np.arccos(min(a @ b, 1))), abs(world["joint"].angle)

    assert trace(world, 3, swing).max(axis=0) == approx([25, 10], abs=0.5)


def test_a_joint_passes_on_half_of_a_pull_and_breaks_just_under_that():
    world = run(pairs("ball", a={"force": 100 * X}, break_force=51), 0.5)
    assert world["joint"].force == approx(-50 * X, abs=0.1) and not world["joint"].broken
    world["joint"].break_force = 49
    assert run(world, 0.1)["joint"].broken and not world["joint1"].broken


def test_a_joint_that_breaks_passes_on_no_more_than_its_strength():
    world = pairs("fixed", break_force=60)
    world["a"].velocity = 10 * X
    assert run(world, 0.5)["joint"].broken and 0 < world["b"].velocity[0] * 2 <= 60 / 60


@pytest.mark.parametrize(("impulse", "breaks"), [(0.9, False), (1.1, True)])
def test_a_blow_breaks_a_joint_if_it_is_more_than_its_strength_over_a_step(impulse, breaks):
    world = pairs("fixed", break_force=60)
    world["a"].add_impulse(2 * impulse * X)
    assert run(world, 0.2)["joint"].broken == breaks


def test_a_small_bob_on_a_long_hinge_swings_at_its_period():
    """A joint that gave way at its anchor, and then held its axis, spun the bob until it flew off."""
    start = np.array([np.sin(0.1), -np.cos(0.1), 0])
    bobs = [rigid(str(number), sphere(0.01), start + number * Z) for number in range(601)]
    world = make(*bobs, joints=[joint("hinge", str(number), anchor=number * Z, axis=Z) for number in range(601)])
    assert period(trace(world, 5, lambda: world["0"].position[0])) == approx(2 * np.pi / np.sqrt(G), rel=0.005)
    assert iterated(world) == 601


def net(side=14, kind="ball", scale=1.0, at=(0, 0, 0), frame=None, **keys):
    """A level net of 1 kg balls, which hangs from a frame by two edges."""
    places = {f"{i} {k}": np.array([i, 0, k]) * 0.2 * scale + at for i in range(side) for k in range(side)}

    def tie(a, b, to):
        anchors = {"anchor": places[a], "anchor_b": to} if kind == "distance" else {"anchor": (places[a] + to) / 2}
        return joint(kind, a, b, name=f"{a} to {b}", **anchors, **keys)

    joints = []
    for i, k in np.ndindex(side, side):
        joints += [
            tie(f"{i} {k}", other, places[other]) for other in (f"{i + 1} {k}", f"{i} {k + 1}") if other in places
        ]
        if i in (0, side - 1):
            joints.append(tie(f"{i} {k}", "frame", places[f"{i} {k}"] + (0.2 if i else -0.2) * scale * X))
    balls = [rigid(name, sphere(0.08 * scale), place, mass=1) for name, place in places.items()]
    return [dummy("frame", [], at, **frame or {}), *balls], joints


@pytest.mark.parametrize(
    "keys",
    [{}, {"kind": "distance"}, {"kind": "fixed"}, {"scale": 0.1}, {"at": (5000, 0, 5000)}],
    ids=["balls", "rods", "welds", "small", "far"],
)
def test_a_net_comes_to_rest_with_its_weight_on_its_frame(keys):
    bodies, joints = net(**keys)
    world = make(*bodies, joints=joints, freezing=False)
    start = world.energy
    assert trace(world, 10, lambda: world.energy)[120:].max() < start and iterated(world) == len(joints)
    held = [world[tie["name"]] for tie in joints if tie["b"] == "frame"]
    assert trace(world, 2, lambda: sum(tie.force[1] for tie in held)).mean() == approx(14 * 14 * G, rel=0.01)
    assert "kind" in keys or widest_gap(world) < 1.5e-3 * keys.get("scale", 1)


def test_a_net_catches_a_ball_of_three_hundred_times_a_knots_mass_and_freezes():
    bodies, joints = net()
    world = make(*bodies, rigid("load", sphere(0.5), (1.3, 2, 1.3), mass=300), joints=joints, drag=0.5)
    assert trace(world, 3, lambda: widest_gap(world)).max() < 0.02
    assert run(world, 25)["load"].frozen and world["load"].position[1] > 0 and widest_gap(world) < 0.003


def test_a_net_goes_with_a_frame_that_moves_and_turns():
    bodies, joints = net(frame={"velocity": (2, 0, 0), "angular_velocity": (0, 0.5, 0)})
    world = run(make(*bodies, joints=joints), 4)
    corner = Rotation.from_rotvec((0, 2, 0)).apply((2.6, 0, 2.6)) + 8 * X
    assert norm(world["13 13"].position - corner) < 0.1 and widest_gap(world) < 0.002


def test_a_net_tears_and_lets_a_shot_through():
    bodies, joints = net(break_force=6000)
    shot = rigid("shot", sphere(0.25), (1.3, 5, 1.3), mass=500, velocity=(0, -20, 0))
    world = run(make(*bodies, shot, joints=joints), 1)
    broken = sum(world[tie["name"]].broken for tie in joints)
    assert world["shot"].position[1] < -10 and 2 <= broken < len(joints) / 4


def cars(count, **wheel):
    bodies, joints = [floor(friction=1)], []
    for number in range(count):
        bodies.append(rigid(f"car {number}", box(2.9, 0.4, 1.3), (0, 0.76, 3 * number), mass=400))
        for x, z in ((-1, -0.8), (-1, 0.8), (1, -0.8), (1, 0.8)):
            name, tyre = f"{number} {x} {z}", cylinder(0.36, 0.24, rotation=(90, 0, 0))
            bodies.append(rigid(name, tyre, (x, 0.36, 3 * number + z), mass=20, friction=1))
            spring = {"spring_stiffness": 12_000, "spring_damping": 900, "limits": (-0.2, 0.2)}
            joints.append(joint("wheel", name, f"car {number}", (x, 0.36, 3 * number + z), axis=-Z, **spring, **wheel))
    return make(*bodies, joints=joints)


def test_cars_sag_by_their_springs_and_run_at_their_motors_speed():
    world = run(cars(25, motor_speed=30, motor_force=200), 5)
    car = world["car 7"]
    assert iterated(world) == 100 and car.velocity == approx([30 * 0.36, 0, 0], abs=0.05)
    assert car.position[1] == approx(0.76 - 100 * G / 12_000, abs=0.002)
    assert abs(car.position[2] - 21) < 0.001 * car.position[0]


def test_parked_cars_freeze():
    assert run(cars(25), 5)["car 7"].frozen


def ragdolls(count=12, *others, events=(), **keys):
    figures = [
        {"type": "ragdoll", "name": str(n), "position": (n % 2 * 0.7, 0.1 + n // 4 * 2, n // 2 % 2 * 0.5), **keys}
        for n in range(count)
    ]
    return make(*others or [floor()], *figures, events=events)


def test_a_heap_of_ragdolls_stays_whole_and_above_ground_and_freezes():
    world = ragdolls()
    assert trace(world, 2, lambda: widest_gap(world)).max() < 0.03 and iterated(world) == 12 * 15
    assert run(world, 13)["0"].frozen and widest_gap(world) < 0.003 and world.poses()[:, 1].min() > 0.01


def test_a_ragdoll_that_is_lifted_out_of_a_heap_is_solved_exactly():
    world = run(ragdolls(events=[{"time": 2, "grab": "11/head", "to": (0, 4, 0)}]), 4)
    assert world["11/head"].position[1] > 3.7 and 0 < iterated(world) <= 11 * 15


def test_a_crowd_of_ragdolls_floats():
    world = run(ragdolls(12, water(), density=700), 12)
    bones = [bone for number in range(12) for bone in world[str(number)].bones]
    assert sum(bone.buoyant_force[1] for bone in bones) == approx(12 * 70 * G, rel=0.03) and widest_gap(world) < 0.002


def test_a_crowd_that_is_locked_in_a_plane_stays_whole():
    flat = {"locked": ["z", "rx", "ry"]}
    bodies = [
        rigid(f"{n} {k}", capsule(0.05, 0.3), (0.02 * k, 0.3 + 0.4 * k, n), **flat) for n in range(20) for k in range(6)
    ]
    joints = [
        joint("hinge", f"{n} {k}", f"{n} {k - 1}", anchor=(0.02 * k, 0.1 + 0.4 * k, n), axis=Z, limits=(-60, 60))
        for n in range(20)
        for k in range(1, 6)
    ]
    world = run(make(floor(), *bodies, joints=joints), 1)
    assert iterated(world) == 100
    assert run(world, 5).poses()[:, 1].max() < 0.4 and widest_gap(world) < 0.001


def test_a_loaded_chain_beside_a_crowd_is_still_solved_exactly():
    links = [rigid(f"link {k}", sphere(0.04), (9, 5 - 0.1 * k, 0), mass=1000 if k == 20 else 1) for k in range(1, 21)]
    world = ragdolls(12, floor(), *links)
    for k in range(1, 21):
        above = f"link {k - 1}" if k > 1 else None
        world.add(physics.BallJoint(a=f"link {k}", b=above, anchor=(9, 5.05 - 0.1 * k, 0)))
    assert run(world, 1)["link 20"].position[1] == approx(3, abs=2e-4) and iterated(world) == 12 * 15


def test_any_number_of_threads_and_a_rewind_give_the_same_bytes():
    poses = []
    for count in (1, 3):
        with threads_limited_to(count):
            world = run(ragdolls(36), 0.5)
            kept = world.snapshot()
            poses.append(run(world, 0.5).poses().tobytes())
            world.restore(kept)
            poses.append(run(world, 0.5).poses().tobytes())
    assert len(set(poses)) == 1 and len(world._simulation._store["joint_regions"]) > 1


def test_machines_that_are_solved_exactly_give_the_same_bytes_on_any_number_of_threads():
    def paddles():
        blades = [rigid(f"blade {n}", box(1, 0.2, 0.1), (0, 0.15, 0.9 * n)) for n in range(160)]
        pucks = [rigid(f"puck {n}", box(0.3), (0.3, 0.15, 0.9 * n + 0.3)) for n in range(160) if n % 20]
        motors = [joint("hinge", f"blade {n}", axis=Y, motor_speed=2, motor_force=500) for n in range(160)]
        return make(floor(), *blades, *pucks, joints=motors)

    poses = []
    for count in (1, 3):
        with threads_limited_to(count):
            poses.append(run(paddles(), 1).poses().tobytes())
    assert poses[0] == poses[1]

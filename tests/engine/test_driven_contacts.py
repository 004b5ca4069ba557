"""Motors, springs and hard hits against limits and contacts."""

import numpy as np
import pytest
from bench_top import WEIGHTLESS, axes, box, cylinder, dummy, floor, joint, make, norm, rigid, run, sphere, trace
from pytest import approx

X, Y, Z = np.eye(3).tolist()


@pytest.mark.parametrize("force", [10, 1e4, 1e7])
def test_a_motor_stalls_at_the_end_of_its_slide(force):
    slide = joint("prismatic", "a", axis=Z, name="slide", limits=[0, 0.04], motor_speed=0.1, motor_force=force)
    world = run(make(rigid("a", box(0.05), mass=0.05), joints=[slide]), 2)
    assert world["slide"].travel == approx(0.04, abs=1e-5) and world["a"].frozen


def test_a_motor_comes_off_its_limit_at_once():
    hinge = joint("hinge", "a", axis=Y, name="hinge", limits=[0, 50], motor_speed=5, motor_force=100)
    world = run(make(rigid("a", box(0.05)), joints=[hinge]), 1)
    world["hinge"].motor_speed = -1
    assert run(world, 0.5)["hinge"].angle == approx(50 - np.degrees(0.5), abs=0.1)


def test_a_strong_spring_holds_a_light_body_at_its_stop():
    slide = joint("prismatic", "a", axis=X, name="slide", limits=[0, 0.01], spring_stiffness=1e4, spring_target=0.1)
    world = make(rigid("a", box(0.02), mass=0.005), joints=[slide])
    assert trace(world, 1, lambda: world["slide"].travel) == approx(0.01, abs=2e-4)


@pytest.mark.parametrize("force", [100, 1e5])
def test_a_press_stalls_on_a_stack_with_all_its_force(force):
    blocks = [rigid(f"b{i}", box(0.05), (0, 0.025 + 0.05 * i, 0), mass=0.1) for i in range(3)]
    ram = rigid("ram", box(0.1, 0.02, 0.1), (0, 0.2, 0), mass=1)
    slide = joint("prismatic", "ram", axis=Y, motor_speed=-0.2, motor_force=force)
    world = run(make(floor(), *blocks, ram, joints=[slide]), 2)
    assert world["ram"].position[1] == approx(0.16, abs=5e-4)
    assert sum(contact.force for contact in world.contacts if contact.b == "floor") == approx(
        force + 1.3 * 9.81, rel=0.01
    )


def test_a_heavy_load_does_not_pull_a_light_shelf_off_the_wall():
    shelf, safe = rigid("shelf", box(1, 0.02, 1), mass=0.2), rigid("safe", box(0.8), (0, 0.41, 0), mass=2000)
    assert run(make(shelf, safe, joints=[joint("fixed", "shelf")]), 2)["shelf"].position[1] == approx(0, abs=2e-4)


@pytest.mark.parametrize("force", [50, 500, 5000])
@pytest.mark.parametrize("shape", [box(0.04), sphere(0.02)], ids=["cube", "ball"])
def test_a_shaken_grip_holds_at_any_force(shape, force):
    fingers = [
        rigid(name, box(0.01, 0.04, 0.04), (x, 0, 0), mass=0.05, friction=1)
        for name, x in (("left", -0.025), ("right", 0.025))
    ]
    joints = [
        joint("fixed", "left", "hand"),
        joint("prismatic", "right", "hand", axis=X, motor_speed=-0.05, motor_force=force),
    ]
    world = run(
        make(dummy("hand", []), *fingers, rigid("a", shape, mass=0.05, friction=1), joints=joints, freezing=False), 0.2
    )
    for step in range(200):
        world["hand"].velocity = np.array([0, 1, 0.7]) * np.sin(step / 6)
        world.step()
    assert norm(world["a"].position - world["hand"].position) < 5e-4


@pytest.mark.parametrize(("post", "speed"), [(box(0.05, 4, 0.05), 15), (box(4, 0.05, 0.05), 50)], ids=["post", "bar"])
def test_a_ragdoll_that_hits_a_pole_stays_in_one_piece(post, speed):
    man = {"type": "ragdoll", "name": "man", "velocity": [0, 0, speed]}
    world = make(dummy("post", post, (0.2, 1, 2)), man, gravity=WEIGHTLESS)
    limbs = ("upper arm", "forearm"), ("forearm", "hand"), ("thigh", "shin"), ("shin", "foot")
    pairs = [(world[f"man/{side} {a}"], world[f"man/{side} {b}"]) for side in ("left", "right") for a, b in limbs]

    def places():
        return np.array([axes(a).T @ (b.position - a.position) for a, b in pairs])

    rest, start = places(), world["man"].kinetic_energy
    gaps, energies = trace(world, 0.5, lambda: (norm(places() - rest).max(), world["man"].kinetic_energy)).T
    assert gaps.max() < 0.015 and energies.max() < 1.001 * start and energies[-1] < 0.95 * start


@pytest.mark.parametrize("kind", ["hinge", "fixed", "wheel"])
def test_a_joint_on_locked_turns_makes_no_energy(kind):
    body = rigid("a", box(1), rotation=[37, 138, -73], locked=["z", "rx", "ry"])
    world = make(body, joints=[joint(kind, "a", axis=Z)], gravity=WEIGHTLESS)
    assert trace(world, 0.5, lambda: world["a"].kinetic_energy).max() < 1e-9


@pytest.mark.parametrize("spin", [100, 300])
def test_an_unbalanced_rotor_keeps_its_spin(spin):
    hub = rigid("hub", cylinder(0.02, 0.02, rotation=[90, 0, 0]), mass=0.1, angular_velocity=[0, 0, spin])
    weight = rigid(
        "weight", sphere(0.01), (0.1, 0, 0), mass=0.05, velocity=[0, spin / 10, 0], angular_velocity=[0, 0, spin]
    )
    joints = [joint("hinge", "hub", axis=Z), joint("fixed", "weight", "hub", (0.1, 0, 0))]
    assert run(make(hub, weight, joints=joints, gravity=WEIGHTLESS), 10)["hub"].angular_velocity[2] == approx(
        spin, rel=0.02
    )

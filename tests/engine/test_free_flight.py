"""A body that touches nothing follows its drag model, and Euler's equations, exactly."""

import numpy as np
import pytest
from bench_top import WEIGHTLESS, G, axes, box, cylinder, make, norm, period, rigid, run, sphere, spin_momentum, trace
from pytest import approx
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

MODELS = ["exponential", "unity", "godot", "bullet"]
SKEW = [box(1, 0.2, 0.2), box(0.2, 0.8, 0.2, position=[0.4, 0.5, 0]), sphere(0.15, position=[-0.4, 0, 0.25])]


def advance(model, x, v, a, k, h):
    if model == "exponential":
        gain = -np.expm1(-k * h) / k
        return x + v * gain + a * (h - gain) / k, v + (a - k * v) * gain
    keep = max(0, 1 - k * h)
    v = {"unity": (v + a * h) * keep, "godot": v * keep + a * h, "bullet": v * (1 - min(k, 1)) ** h + a * h}[model]
    return x + v * h, v


@pytest.mark.parametrize("drag", [0.01, 0.3, 15, 100])
@pytest.mark.parametrize("model", MODELS)
def test_a_thrown_ball_follows_its_rule_with_the_worlds_drag_added(model, drag):
    x, v, spin = np.zeros(3), np.array([3.0, 4.0, -1.0]), 6.0
    ball = rigid("a", sphere(0.5), drag=drag / 2, angular_drag=drag, velocity=v, angular_velocity=[0, spin, 0])
    world = make(ball | {"drag_model": model}, timestep=0.02, drag=drag / 2, substeps=7, freezing=False)
    for _ in range(50):
        x, v = advance(model, x, v, np.array([0, -G, 0]), drag, 0.02)
        _, spin = advance(model, 0, spin, 0, drag, 0.02)
    ball = run(world, 1)["a"]
    assert (ball.position, ball.velocity) == (approx(x, abs=1e-9), approx(v, abs=1e-9))
    assert ball.angular_velocity == approx([0, spin, 0], abs=1e-9)


def test_drag_balances_weight_at_terminal_speed():
    for model in MODELS:
        ball = run(make(rigid("a", sphere(0.5), mass=3, drag=0.9), drag_model=model), 30)["a"]
        assert ball.drag_force == approx([0, 3 * G, 0], rel=1e-6)


def test_forces_add_up_for_one_step_and_constant_ones_stay():
    world = make(
        rigid("a", sphere(0.5), mass=2, force=[0, 0, 4], torque=[0, 0.2, 0]), gravity=WEIGHTLESS, timestep=0.02
    )
    world["a"].add_force([30, 0, 0])
    world["a"].add_force([20, 0, 0], at=[0, 0, 0.1])
    ball = run(world, 1)["a"]
    assert ball.velocity == approx([0.5, 0, 2])
    assert ball.angular_velocity == approx([0, 1 + 2 * 0.02 / 0.2, 0])


def test_torques_add_up_for_one_step():
    world = make(rigid("a", sphere(0.5), mass=2), gravity=WEIGHTLESS, timestep=0.02)
    world["a"].add_torque([0, 0, 3])
    world["a"].add_torque([4, 0, 3])
    assert run(world, 1)["a"].angular_velocity == approx([4 * 0.02 / 0.2, 0, 6 * 0.02 / 0.2])


@pytest.mark.parametrize(("own", "worlds"), [(5, 50), (50, 5)])
def test_the_lower_cap_holds_and_keeps_the_direction(own, worlds):
    ball = rigid(
        "a", sphere(1), velocity=[30, 40, 0], angular_velocity=[0, 30, 40], max_speed=own, max_angular_speed=own
    )
    ball = run(make(ball, gravity=WEIGHTLESS, max_speed=worlds, max_angular_speed=worlds), 1)["a"]
    assert (ball.position, ball.angular_velocity) == (approx([3, 4, 0]), approx([0, 3, 4]))


@pytest.mark.parametrize("spin", [[0.1, 10, 0.1], [30, 20, -35]])
@pytest.mark.parametrize("shapes", [box(1, 0.5, 0.2), SKEW], ids=["box", "skew"])
def test_a_tumbling_body_keeps_its_angular_momentum_and_energy(shapes, spin):
    world = make(rigid("a", shapes, angular_velocity=spin), gravity=WEIGHTLESS)
    before, energy = spin_momentum(world["a"]), world["a"].kinetic_energy
    run(world, 60)
    assert norm(spin_momentum(world["a"]) - before) < 1e-9 * norm(before)
    assert world["a"].kinetic_energy == approx(energy, rel=1e-3)


def test_it_flips_about_its_middle_axis_when_eulers_equations_say():
    world = make(rigid("a", box(1, 0.5, 0.2), angular_velocity=[0.3, 8, 0.3]), gravity=WEIGHTLESS)
    body, moments = world["a"], np.array([0.29, 1.04, 1.25])
    seen = trace(world, 20, lambda: (body.angular_velocity @ axes(body))[1])
    true = solve_ivp(
        lambda _, w: np.cross(moments * w, w) / moments,
        (0, 20),
        [0.3, 8, 0.3],
        t_eval=np.linspace(1 / 60, 20, 1200),
        rtol=1e-10,
    )
    assert period(seen) == approx(period(true.y[1]), rel=0.002)


def test_a_fast_spin_turns_by_the_right_angle():
    disc = run(make(rigid("a", cylinder(0.5, 0.1), angular_velocity=[0, 400, 0]), gravity=WEIGHTLESS), 1)["a"]
    assert axes(disc) == approx(Rotation.from_rotvec([0, 400, 0]).as_matrix(), abs=1e-9)


def test_a_lock_takes_up_force_and_torque_on_its_axis():
    world = make(rigid("a", SKEW, mass=1, locked=["y", "rx", "rz"]))
    body = world["a"]
    body.add_impulse([1, 1, 0], at=body.center_of_mass + np.array([0, 0.5, 0.2]))
    run(world, 1)
    assert body.velocity == approx([1, 0, 0])
    assert body.angular_velocity == approx([0, 0.2 / body.inertia[1, 1], 0])


def test_a_body_that_leaves_for_good_is_parked_reported_and_can_be_brought_back(caplog):
    world = run(make(rigid("stray", sphere(1))), 300)
    assert world["stray"].parked and world["stray"].speed == 0
    assert world["stray"].position[1] == approx(-100_000, abs=10)
    assert [record.getMessage().split(" at ")[0] for record in caplog.records] == ['"stray" left the world']
    world["stray"].position = (0, 0, 0)
    assert run(world, 1)["stray"].position[1] == approx(-G / 2)

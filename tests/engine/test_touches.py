"""The read-outs of what a body touches, and of bounces that were too slow."""

from typing import get_args

import pytest
from bench_top import G, box, floor, rigid, sphere
from pytest import approx

import scenes
from physics.model.settings import CombineRule
from physics.rigid.readouts import combined_surface, swallowed_speed, touches
from physics.simulation import Simulation


def stepped(steps, *bodies, **world):
    sim = Simulation(scenes.from_dict({"bodies": bodies, "world": world}))
    sim.step(steps)
    return sim


def touched(sim, name):
    return [sim.name_at(touch.other) for touch in sim.ask(touches, [sim.slot_of(name)])]


@pytest.mark.parametrize("steps", [5, 120])
def test_a_body_lists_what_it_presses_on_the_hardest_first_awake_or_frozen(steps):
    pile = rigid("top", box(0.5), (0, 1.25, 0)), rigid("a", box(1), (0, 0.5, 0))
    sim = stepped(steps, *pile, rigid("near", box(1), (1.005, 0.5, 0)), floor())
    assert touched(sim, "a") == ["floor", "top"] and touched(sim, "floor") == ["a", "near"]


@pytest.mark.parametrize("rule", get_args(CombineRule))
def test_the_combined_values_are_those_of_the_contact(rule):
    shapes = [box(1, position=(0, 1, 0)), box(1, friction=0.2, static_friction=0.5, restitution=0.7)]
    ground = floor(friction=0.4, static_friction=0.9, restitution=0.5)
    sim = stepped(5, ground, rigid("a", shapes, (0, 0.5, 0)), friction_combine=rule, restitution_combine=rule)
    (touch,) = sim.ask(touches, [sim.slot_of("a")])
    contact = sim.ask(lambda tables: tables.store["contacts"][tables.store["contacts"]["count"].argmax()])
    expected = [contact[key] for key in ("friction", "static_friction", "restitution")]
    assert sim.ask(combined_surface, touch, sim.settings) == approx(expected)


@pytest.mark.parametrize(("threshold", "is_swallowed"), [(2, True), (0.3, False)])
def test_a_hit_below_the_threshold_is_noted_with_its_speed(threshold, is_swallowed):
    sim = stepped(12, floor(), rigid("a", sphere(0.1), (0, 0.2, 0), restitution=0.8), bounce_threshold=threshold)
    assert sim.ask(swallowed_speed, sim.slot_of("a")) == approx((2 * G * 0.1) ** 0.5 * is_swallowed, rel=0.05)


@pytest.mark.parametrize("shape", [sphere(0.5), box(1)])
@pytest.mark.parametrize("speed", [0, 3])
def test_resting_rolling_and_sliding_are_no_hits(shape, speed):
    sim = stepped(60, floor(), rigid("a", shape, (0, 0.5, 0), restitution=0.8, velocity=(speed, 0, 0)))
    assert sim.ask(swallowed_speed, sim.slot_of("a")) == 0

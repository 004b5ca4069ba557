"""Keys, delays and repeats."""

import logging

import numpy as np
import pytest
from pytest import approx

import physics
import scenes
from physics.model.events import Event

FORWARD = {"key": "W", "set": "j.motor_speed", "to": 5, "hold": True}
BACK = {"key": "s", "set": "j.motor_speed", "to": -2, "hold": True}
DROP = {"type": "rigid", "name": "drop", "shapes": [{"type": "sphere", "radius": 0.1}], "velocity": [0, 30, 0]}


def fan(*events, **keys):
    return physics.World(
        scenes.from_dict(
            {
                "world": {"gravity": [0, 0, 0]},
                "bodies": [{"type": "rigid", "name": "a", "position": [0, -5, 0], "mass": 1, **keys}],
                "joints": [{"type": "hinge", "name": "j", "a": "a", "motor_force": 100}],
                "events": events,
            }
        )
    )


def run(world, seconds):
    world.step(round(seconds * 60))
    return world


def drops(world):
    return [body.name for body in world.bodies[1:]]


@pytest.mark.parametrize(
    ("moves", "speeds"),
    [("+W +S -S -W", [5, -2, 5, 0]), ("+W +S -W -S", [5, -2, -2, 0]), ("+W +w -W -W", [5, 5, 0, 0])],
)
def test_of_the_keys_that_are_held_the_latest_wins(moves, speeds):
    world, seen = fan(FORWARD, BACK), []
    for move in moves.split():
        (world.press if move[0] == "+" else world.lift)(move[1])
        seen.append(run(world, 0.5)["a"].angular_velocity[1])
    assert seen == approx(speeds, abs=0.01)


@pytest.mark.parametrize("extra", [{}, {"over": 0.3}, {"delay": 0.2}])
def test_a_take_holds_a_key_as_a_hand_does(extra):
    by_hand = run(fan(FORWARD | extra), 1)
    by_hand.press("W")
    saved = run(by_hand, 1).snapshot()
    by_hand.lift("W")
    by_hand.restore(saved)
    run(by_hand, 1).lift("W")
    take = fan(FORWARD | extra, {"time": 1, "press": "w", "over": 2})
    assert run(by_hand, 1).poses().tobytes() == run(take, 4).poses().tobytes()
    assert take["j"].angle == approx(np.degrees(5 * (2 - extra.get("delay", 0))), rel=0.01)


def test_a_key_that_is_tapped_while_its_value_eases_back_still_returns_it_home():
    world = fan(FORWARD | {"over": 0.5})
    for _ in range(4):
        world.press("W")
        run(world, 0.3).lift("W")
        assert run(world, 0.1)["j"].motor_speed > 0
    assert run(world, 0.5)["j"].motor_speed == 0


def test_a_held_value_goes_back_to_what_was_set_meanwhile_under_any_name():
    world = fan(FORWARD)
    world.press("W")
    world["j"].motor_speed = 1
    world["j"].name = "shaft"
    world.lift("W")
    assert world["shaft"].motor_speed == 1
    world.press("W")
    assert world["shaft"].motor_speed == 5


def test_a_held_key_leaves_unset_keys_and_a_density_as_they_were():
    held = [{"key": "A", "set": f"a.{key}", "to": 9, "hold": True} for key in ("drag_coefficient", "density")]
    world = fan(*held)
    world.press("A")
    assert world["a"].mass == approx(9)
    world.lift("A")
    assert world["a"].mass == approx(1) and world.to_scene().bodies[0].drag_coefficient is None


def test_a_scene_that_is_kept_while_a_key_is_held_starts_with_it_up():
    world = fan(FORWARD)
    world.press("W")
    again = physics.World(run(world, 0.5).to_scene())
    assert again["j"].motor_speed == 0
    again.press("W")
    assert again["j"].motor_speed == 5


@pytest.mark.parametrize("down", ["AD", "DA"])
@pytest.mark.parametrize("up", ["AD", "DA"])
def test_keys_may_hold_a_vector_and_one_of_its_items(down, up):
    sets = {"A": ("a.force.x", 10), "D": ("a.force", [0, 20, 0])}
    world = fan(
        *({"key": key, "set": path, "to": to, "hold": True} for key, (path, to) in sets.items()), force=[1, 2, 3]
    )
    for key in down:
        world.press(key)
    world.lift(up[0])
    assert world["a"].force == approx([10, 2, 3] if up[1] == "A" else [0, 20, 0])
    world.lift(up[1])
    assert world["a"].force == approx([1, 2, 3])


def test_a_key_that_is_pressed_again_within_its_delay_repeats_at_its_usual_rate():
    world = fan({"key": "A", "delay": 0.2, "every": 0.5, "add": DROP})
    world.press("A")
    run(world, 0.05).lift("A")
    run(world, 0.05).press("A")
    assert len(drops(run(world, 3))) == 1 + 6


def test_a_held_key_repeats_until_it_is_let_go_unless_there_is_a_count():
    world = fan({"key": "Space", "every": 0.25, "add": DROP}, {"key": "B", "every": 0.25, "count": 3, "add": DROP})
    world.press("SPACE")
    run(world, 0.6).lift("space")
    assert drops(run(world, 1)) == ["drop", "drop 2", "drop 3"]
    world.press("B")
    world.lift("B")
    assert len(drops(run(world, 2))) == 6


@pytest.mark.parametrize("timestep", [1 / 30, 1 / 60, 0.007])
def test_repeats_keep_their_rate_whatever_the_timestep(timestep):
    world = fan({"time": 0.5, "delay": 0.5, "every": 0.01, "impulse": [0, 0.01, 0], "on": "a"})
    world.remove("j")
    world.settings.timestep = timestep
    world.step(round(3 / timestep))
    assert world["a"].velocity[1] == approx(2, abs=1.1 * timestep + 0.01)


def test_repeats_go_on_in_a_scene_that_is_kept():
    world = run(fan({"time": 1, "every": 0.5, "count": 4, "add": DROP}), 1.7)
    again = physics.World(world.to_scene())
    assert [len(drops(run(again, seconds))) for seconds in (0.25, 0.1, 5)] == [2, 3, 4]


def test_what_is_added_for_a_time_goes_again_without_a_word(caplog):
    world = run(fan({"time": 0, "every": 0.5, "over": 1.2, "add": DROP}), 0.7)
    world.remove("drop 2")
    with caplog.at_level(logging.WARNING):
        assert drops(run(world, 9.6)) == ["drop 20", "drop 21"] and not caplog.records


def test_a_body_fires_from_its_own_frame_and_passes_its_motion_on():
    shot = {"key": "F", "on": "a", "add": DROP | {"position": [0, 2, 0]}}
    world = fan(shot, rotation=[0, 0, -90], velocity=[0, 0, 3], angular_velocity=[0, 0, 1])
    world.press("F")
    assert world["drop"].position == approx([2, -5, 0]) and world["drop"].velocity == approx([30, 2, 3])


def test_a_blast_on_a_body_goes_off_where_that_is_and_leaves_it_there():
    world = fan(
        {"time": 0, "delay": 1, "explode": "bomb", "radius": 2, "strength": 10},
        {"time": 0, "add": DROP | {"name": "bomb", "velocity": [0, -4, 0]}},
    )
    world.remove("j")
    assert run(world, 1)["a"].speed == 0
    world.step()
    assert world["a"].velocity == approx([0, -5, 0]) and world["bomb"].velocity == approx([0, -4, 0])


def test_keys_that_press_each_other_do_not_hang_a_step():
    world = fan(
        {"key": "A", "lift": "A"}, {"key": "A", "press": "A"}, {"key": "A", "add": DROP}, {"time": 0, "press": "A"}
    )
    assert 5 <= len(drops(run(world, 0.1))) <= 7


def test_a_repeat_whose_body_has_gone_warns_once(caplog):
    world = fan({"time": 0, "every": 0.1, "impulse": [0, 1, 0], "on": "a"}, {"time": 0.25, "remove": "a"})
    run(world, 2)
    assert len(caplog.records) == 1


def test_events_can_be_revised_as_a_scene_runs():
    world = run(fan({"time": 0, "every": 0.5, "add": DROP}), 0.7)
    drop = world.to_scene().events[0].add
    world._simulation.revise_events([Event(time=0.2, add=drop), Event(time=1, set="a.drag", to=3), Event(**FORWARD)])
    world.press("W")
    assert len(drops(run(world, 2))) == 2 and world["a"].drag == 3 and world["j"].motor_speed == 5


@pytest.mark.parametrize(
    ("event", "words"),
    [
        ({"key": "Wibble", "remove": "a"}, 'events.0.key: there is no key "Wibble"'),
        ({"time": 0, "press": "Ctrl"}, 'events.0.press: there is no key "Ctrl"'),
        ({"time": 0, "key": "A", "remove": "a"}, 'either a "time"'),
        ({"time": 0, "every": 0, "remove": "a"}, "events.0.every"),
        ({"time": 0, "count": 2, "remove": "a"}, 'it needs "every"'),
        ({"time": 0, "hold": True, "set": "a.drag", "to": 1}, "events.0.hold"),
        ({"key": "A", "set": "a.drag", "to": -1}, "a.drag"),
        ({"key": "A", "explode": "b", "radius": 1, "strength": 1}, 'nothing is named "b"'),
        ({"key": "A", "explode": "j", "radius": 1, "strength": 1}, "name a body"),
    ],
)
def test_a_trigger_that_makes_no_sense_is_refused(event, words):
    with pytest.raises(physics.SceneError, match=words):
        fan(event)

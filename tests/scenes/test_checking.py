"""Bad data is refused with its place, the value and what is allowed."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from physics.errors import SceneError
from physics.model.bodies import Rigid
from physics.model.checking import checked, checked_scene
from physics.model.events import Event
from physics.model.keys import keys_of
from physics.model.nodes import Node
from physics.model.shapes import Box, Mesh, Sphere


def ball(**keys):
    return {"bodies": [{"type": "rigid", "name": "ball", **keys}]}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([1, 2], "the scene: must be an object {…}, not [1, 2]"),
        ({"format": 99, "later": 1}, "reads format 1, not 99"),
        ({"world": {"timestep": 0}}, "world.timestep: must be a number from 1e-6 to 1, not 0"),
        ({"world": {"substeps": 2.5}}, "world.substeps: must be a whole number from 1 to 64, not 2.5"),
        ({"world": {"drag_model": "Unity"}}, 'Did you mean "unity"?'),
        ({"bodies": [{"type": "rigd"}]}, 'bodies.0.type: unknown type "rigd". Did you mean "rigid"?'),
        ({"bodies": [{"name": "ball"}]}, "ball.type: is missing"),
        ({"bodies": [{"type": "gate"}]}, 'belongs under "fields"'),
        (ball(fricton=1), 'ball.fricton: unknown key for type "rigid". Did you mean "friction"?'),
        (ball(drag=float("nan")), "ball.drag: must be a number from 0 to 1e9, not NaN"),
        (ball(drag=10**400), "ball.drag: must be a number"),
        (ball(drag=True), "not true"),
        (ball(position=[1, 2]), "ball.position: must be a list of 3 numbers, not [1, 2]"),
        (ball(position=[1, "2", 3]), "ball.position.1: must be a number"),
        (ball(color="redd"), "ball.color: must be a colour"),
        (ball(mass=1, density=1), "ball.mass: give mass or density"),
        (ball(shapes=[{"type": "sphere", "radius": -1}]), "ball.shapes.0.radius: must be"),
        (ball(shapes=[{"type": "mesh"}]), "ball.shapes.0.file: is missing"),
        (ball(shapes=[{"type": "mesh", "file": "a.obj", "scale": 0}]), "ball.shapes.0.scale: each factor"),
        (ball(shapes=[Box]), "ball.shapes.0: a scene holds numbers, text, lists and dicts, not the class Box"),
        ({"bodies": [{"type": "dummy", "name": "twin"}] * 2}, 'bodies.1.name: "twin" is the name of bodies.0 too'),
        (ball() | {"events": [{"time": 1}]}, "events.0: an event does exactly one of"),
        (ball() | {"events": [{"time": 1, "remove": "bal"}]}, 'events.0.remove: nothing is named "bal". Did you mean'),
        (ball() | {"events": [{"when": "ball", "caption": "Hi"}]}, 'events.0.when: there is no gate named "ball"'),
    ],
)
def test_a_fault_is_named(data, message):
    with pytest.raises(SceneError) as error:
        checked_scene(data)
    assert message in str(error.value)


def test_python_values_become_plain():
    shapes = [Sphere(radius=np.float32(0.5)), Mesh(file=Path("a.obj"), scale=np.ones(3))]
    body = checked(Rigid(name=np.str_("a"), position=np.arange(3), drag=np.float64(2), shapes=shapes), Node)
    assert body == Rigid(name="a", position=(0, 1, 2), drag=2, shapes=(Sphere(), Mesh(file="a.obj", scale=(1, 1, 1))))
    assert type(body.name) is str and type(body.drag) is float


def test_a_checked_spec_shares_nothing_that_can_change():
    extras = {"notes": [1]}
    body = checked(Rigid(extras=extras), Node)
    extras["notes"].append(2)
    assert body.extras == {"notes": [1]}


def test_a_count_may_be_written_with_a_point():
    scene = checked_scene({"format": 1.0, "world": {"substeps": 8.0}, "extras": 2.0})
    assert repr((scene.world.substeps, scene.extras)) == "(8, 2.0)"


def test_null_is_a_value_to_set():
    assert checked(Event(set="ball.mass", to=None), Event).to is None


def test_made_up_names_avoid_given_ones():
    scene = checked_scene({"bodies": [{"type": "rigid"}, {"type": "rigid", "name": "rigid 2"}, {"type": "rigid"}]})
    assert [body.name for body in scene.bodies] == ["rigid", "rigid 2", "rigid 3"]


def test_an_event_may_name_what_another_adds_or_renames():
    events = [
        {"time": 1, "add": {"type": "rigid", "name": "late"}},
        {"time": 2, "set": "late.name", "to": "later"},
        {"time": 3, "remove": "later"},
    ]
    assert len(checked_scene({"events": events}).events) == 3


JUNK = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.just("type"), inner),
    max_leaves=6,
)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.sampled_from([key for key in keys_of(Rigid) if key != "name"]), JUNK)
def test_any_value_is_taken_or_refused_by_its_key(key, value):
    try:
        checked_scene(ball(**{key: value}))
    except SceneError as error:
        assert str(error).startswith(f"ball.{key}")

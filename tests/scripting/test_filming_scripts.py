"""Pictures, videos and takes of a script's world, and sweeps and fits under its controller."""

import av
import numpy as np
import pytest
from pytest import approx

import ballast
from app.video.explaining.survey import Survey
from ballast.takes import take_from_here
from physics import journal

SMALL = (160, 90)
PIXELS = 90 / (2 * 10 * np.tan(np.radians(15)))  # In a metre.


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def floating_ball(**keys):
    world = ballast.World()
    world.settings.gravity = (0, 0, 0)
    ball = world.add(ballast.Rigid(name="ball", shapes=[ballast.Sphere()], mass=2, color="magenta", **keys))
    world.camera = ballast.Camera(position=(0, 0, 10), target=(0, 0, 0), fov=30)
    return world, ball


def across(picture):
    """Return how far to the right of the middle the magenta is, in metres."""
    red, green, blue = np.moveaxis(np.asarray(picture)[..., :3].astype(int), -1, 0)
    return (np.nonzero((red - green > 60) & (blue - green > 60))[1].mean() + 0.5 - red.shape[1] / 2) / PIXELS


def frames_of(video):
    with av.open(str(video.path)) as file:
        return [frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)]


@pytest.mark.parametrize("most", [journal.MOST_BYTES, 0], ids=["whole", "too long to keep"])
def test_a_video_goes_on_from_where_the_world_stands(most, monkeypatch):
    monkeypatch.setattr(journal, "MOST_BYTES", most)
    world, ball = floating_ball(show=["trail"])
    ball.add_impulse((-4, 0, 0))
    world.step(60)
    world.snapshot()
    assert across(ballast.picture(world, SMALL)) == approx(-2, abs=0.4) and world.time == approx(1)
    ball.show = []
    video = ballast.record(world, "a.mp4", 1.5, SMALL, 2, lambda _: ball.add_force((12, 0, 0)))
    assert [across(frame) for frame in frames_of(video)] == approx([-2, -2.25, -1], abs=0.1)
    assert world.time == approx(2.5) and video.frames == 3
    if not most:
        with pytest.raises(ballast.SceneError, match="take was not kept"):
            ballast.take_of(world)


def test_each_panel_has_a_run_of_its_own_under_the_controller():
    world, ball = floating_ball(position=(-1, 0, 0))

    def accelerate(_):
        ball.add_force((4 * ball.mass, 0, 0))

    video = ballast.record(world, "a.mp4", 1.5, (320, 90), 1.5, accelerate, vary={"ball.mass": [1, 50]})
    places = [across(panel) for panel in np.hsplit(frames_of(video)[-1], 2)]
    assert places == approx([-1 + 2 * (2 / 3) ** 2] * 2, abs=0.1) and world.time == 0 and ball.mass == 2


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"path": "a.avi"}, "must end in"),
        ({"size": (3, 3, 3)}, "size"),
        ({"fps": "fast"}, "fps"),
        ({"speed": 0}, "speed"),
        ({"on_step": 3}, "on_step"),
        ({"vary": {"ball.drag": 2}}, "list of values"),
        ({"vary": {"ball.drg": [1, 2]}}, '"drag"'),
        ({"vary": {"ball.drag": [1, -2]}}, "ball.drag"),
        ({"vary": {"bal.drag": [1, 2]}}, "bal"),
    ],
)
def test_a_bad_request_is_refused_and_leaves_the_world_alone(keys, words, tmp_path):
    world, _ = floating_ball()
    with pytest.raises(ballast.SceneError, match=words):
        ballast.record(world, **{"path": "a.mp4", "seconds": 1, **keys})
    assert world.time == 0 and not list(tmp_path.iterdir())


def test_a_take_plays_as_the_script_did_and_is_rewound_with_the_world():
    world = ballast.World(ballast.load("pool"))
    crate = world.add(ballast.Rigid(position=(0, 2, 1)))

    def meddle(world):
        crate.add_force(-300 * crate.velocity, at=crate.position + 0.1)
        if world._simulation.steps == 20:
            crate.name, crate.density = "box", np.float32(900)
            world.add(ballast.Rigid(shapes=[ballast.Sphere(radius=0.2)], position=(0, 3.5, 1)))

    ballast.trace(world, 0.25, on_step=meddle)
    snapshot = world.snapshot()
    crate.add_impulse((9000, 0, 0))
    world.restore(snapshot)
    ballast.trace(world, 0.75, on_step=meddle)
    ballast.save(ballast.take_of(world), "take.json")
    (again := ballast.World(take := ballast.load("take.json"))).step(60)
    assert take.duration == 1 and np.array_equal(again.poses(), world.poses())


def test_what_was_built_before_the_first_step_is_in_the_takes_scene():
    world, ball = floating_ball()
    ballast.trace(world, 0.1, on_step=lambda _: ball.add_force((1, 0, 0)))
    take = ballast.take_of(world)
    assert [body.name for body in take.bodies] == ["ball"] and [event.action for event in take.events] == ["force"] * 6
    assert take.camera.fov == 30 and take.world.gravity == (0, 0, 0)


def test_a_chart_has_the_first_value_of_a_body_that_the_script_added():
    world = ballast.World(ballast.Scene(charts=[{"watch": ["ball.speed"]}]))
    world.add(ballast.Rigid(name="ball", velocity=(3, 0, 0)))
    assert Survey(take_from_here(world, 0.1)).curves["ball.speed"].values[0] == 3


def test_a_sweep_has_a_row_for_each_run(caplog):
    world, _ = floating_ball(velocity=(3, 0, 0))
    runs = ballast.sweep(world, 1, "ball.velocity", vary={"ball.drag": [1, -1, 2]}, plot="runs.png")
    assert runs["ball.drag"].tolist() == [1, -1, 2] and list(map(bool, runs["error"])) == [False, True, False]
    assert runs["ball.velocity"][:, 0] == approx(3 * np.exp([-1, np.nan, -2]), nan_ok=True)
    assert "1 of 3 runs failed" in caplog.text and world.time == 0


def test_a_varied_key_is_kept_apart_from_its_end_value():
    world, _ = floating_ball(velocity=(3, 0, 0))
    runs = ballast.sweep(
        world, 1, "ball.position", "ball.label", vary={"ball.position": np.eye(3)[:2], "ball.label": ["1"]}
    )
    assert runs["ball.position"].tolist() == [[1, 0, 0], [0, 1, 0]] and list(runs["ball.label at end"]) == ["1", "1"]
    assert runs["ball.position at end"] == approx(np.array([[4, 0, 0], [3, 1, 0]]))
    assert ballast.sweep(world, 1, vary={"ball.position.y": [2]})["ball.position"] == approx(np.array([[3, 2, 0]]))


def test_a_sweep_and_a_fit_run_the_scripts_law():
    world, ball = floating_ball(position=(1, 0, 0))
    world.add_force_law(lambda _: ball.add_force(-8 * ball.position))
    runs = ballast.sweep(world, 0.5, vary={"ball.mass": [2, 8]})
    assert runs["ball.position.x"] == approx(np.cos([1, 0.5]), abs=1e-3)
    times = np.linspace(0, 0.2, 7)
    best = ballast.fit(world, {"ball.mass": (0.1, 3)}, {"time": times, "x": np.cos(4 * times)}, body=ball)
    assert best.values == approx({"ball.mass": 0.5}, rel=0.01) and ball.mass == 2 and world.time == 0
    with pytest.raises(ZeroDivisionError):
        ballast.sweep(world, 0.5, vary={"ball.mass": [2]}, on_step=lambda _: 1 / 0)


def test_a_fit_takes_what_trace_gives():
    measured = ballast.trace(floating_ball(velocity=(3, 1, 0), drag=1.5)[0], 0.3, "ball.position", "ball.speed")
    assert ballast.fit(floating_ball(velocity=(3, 1, 0))[0], "ball.drag", measured).values["ball.drag"] == approx(1.5)

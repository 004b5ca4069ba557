"""Marks, charts and tutorial mode, read back from what a video would draw."""

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

import scenes
from app.commands.record import record
from app.commands.vary import varied_keys
from app.video.playback import shot_of
from app.video.take import Take
from physics.errors import SceneError
from render.colors import srgb
from render.marks.arrows import COLORS, FULL_LENGTH
from render.options import DrawOptions

G = 9.81
SIZE = (640, 360)
FLOOR = {"type": "dummy", "name": "floor", "shapes": [{"type": "plane"}]}
CAMERA = {"position": [0, 0.5, 12], "target": [0, 0.5, 0], "fov": 30}


def crate(name="crate", **keys):
    shapes = [{"type": "box", "size": [1, 1, 1]}]
    return {"type": "rigid", "name": name, "position": [0, 0.5, 0], "color": "#808080", "shapes": shapes} | keys


def scene_of(*bodies, **keys):
    return scenes.from_dict({"bodies": [FLOOR, *bodies], "camera": CAMERA} | keys)


def drawn(scene, time, end=3.0, size=SIZE):
    return shot_of(Take(scene, 0, end)).runs[0].explainer.dress(DrawOptions(), time, scene.camera, size)


def texts_of(monkeypatch):
    texts = []
    monkeypatch.setattr("render.marks.sketch.Sketch.text", lambda _, x, y, text, *rest: texts.append(text) or 10.0)
    return texts


def test_a_plain_scene_is_not_played_ahead():
    assert shot_of(Take(scene_of(crate()), 0, 1)).runs[0].explainer is None


def test_arrows_are_to_one_scale_at_any_depth(tmp_path):
    near = crate("a", mass=10, position=[-2, 0.5, 3], show=["forces"])
    far = crate("b", mass=5, position=[3, 0.5, -6], show=["forces"])
    record(scene_of(near, far), tmp_path / "a.png", 0.5, SIZE, 10)
    picture = np.asarray(Image.open(tmp_path / "a.png").convert("RGB")) / 255
    is_normal = (abs(picture - srgb(COLORS["normal"])) < 0.02).all(axis=2)
    # The longest column of that colour in each half is a shaft with its head, less the tip and the dot at its foot.
    lengths = [half.sum(axis=0).max() for half in np.hsplit(is_normal, 2)]
    assert lengths == pytest.approx([FULL_LENGTH * SIZE[1] - 4, FULL_LENGTH * SIZE[1] / 2 - 4], abs=3)


def test_an_impact_does_not_set_the_scale_and_panels_share_it():
    scene = scene_of(crate(mass=2, position=[0, 3, 0], show=["forces", "velocity"]))
    runs = shot_of(Take(scene, 0, 2), varied_keys(["crate.mass=2,6"], scene, 4)).runs
    for run in runs:
        marks = run.explainer.dress(DrawOptions(), 0.1, scene.camera, SIZE).marks
        assert marks.full_force == pytest.approx(6 * G, rel=0.05)
        assert marks.full_speed == pytest.approx((2 * G * 2.5) ** 0.5, rel=0.03)


def test_no_tag_covers_another_or_a_chart(monkeypatch, tmp_path):
    plates = []
    monkeypatch.setattr("render.passes.labels.Labels.draw", lambda *given: plates.extend(given[-1]))
    marked = {"mass": 10, "force": [80, 0, 0], "show": ["forces", "velocity"]}
    crates = [crate(f"c{index}", position=[0.4 * index, 0.5, -2 * index], **marked) for index in range(3)]
    record(scene_of(*crates, charts=[{"watch": ["c0.speed"]}]), tmp_path / "a.png", 0.5, SIZE, 10)
    boxes = np.array(plates[:16])  # The chart and fifteen tags; the arrows' own boxes follow.
    covers = ((boxes[:, None, 0] < boxes[:, 1]) & (boxes[:, None, 1] > boxes[:, 0])).all(axis=2)
    assert len(plates) == 31 and covers.sum() == len(boxes)


def test_a_chart_gives_each_value_with_its_unit(monkeypatch):
    texts, falling = texts_of(monkeypatch), crate(mass=2, position=[0, 50, 0])
    charts = [{"watch": ["crate.velocity", "crate.position.y"]}, {"watch": ["world.kinetic_energy"], "kind": "bars"}]
    drawn(scene_of(falling, charts=charts), 2)
    assert {"19.6 m/s", "crate: height", "30.4 m", "kinetic energy", "385 J"} <= set(texts)


@pytest.mark.parametrize("size", [(160, 90), (1080, 1920), (3840, 2160), (400, 400)])
def test_charts_stay_in_the_picture_and_apart(size):
    charts = [{"watch": ["crate.speed"]}, {"watch": ["crate.energy"], "kind": "bars", "corner": "bottom left"}]
    first, second = drawn(scene_of(crate(), charts=charts), 1, size=size).sketch.taken
    assert np.min([first, second]) >= 0 and (np.array([first, second]) <= size).all()
    assert ((first[0] >= second[1]) | (first[1] <= second[0])).any()


@pytest.mark.parametrize(
    ("path", "words"),
    [("crat.speed", 'Did you mean "crate"'), ("crate.sped", '"speed"'), ("crate.forces", '"crate.forces.weight"')],
)
def test_a_bad_key_path_is_refused_before_any_work(path, words):
    with pytest.raises(SceneError, match=f"charts.0.watch: .*{words}"):
        shot_of(Take(scene_of(crate(), charts=[{"watch": [path]}]), 0, 1e6))


def test_a_chart_may_watch_what_is_yet_to_come(monkeypatch):
    texts, events = texts_of(monkeypatch), [{"time": 1, "add": crate(position=[0, 50, 0])}]
    scene = scene_of(events=events, charts=[{"watch": ["crate.speed"]}])
    drawn(scene, 0.5), drawn(scene, 2)
    assert {"– m/s", "9.8 m/s"} <= set(texts)


def test_a_slider_shows_around_its_change(monkeypatch):
    texts, events = texts_of(monkeypatch), [{"time": 1, "set": "world.gravity", "to": [0, -1.62, 0]}]
    scene = scene_of(crate(), events=events, tutorial=True)
    for time, shown in ((0.1, []), (0.6, ["−9.81 m/s²", "Gravity y"]), (1.5, ["−1.62 m/s²", "Gravity y"]), (2.9, [])):
        texts.clear()
        drawn(scene, time)
        assert texts == shown


def test_the_pointer_is_where_a_grab_pulls_to():
    events = [{"time": 1, "grab": "crate", "at": [0, 0.5, 0], "to": [0, 2, 0]}, {"time": 2, "release": "crate"}]
    scene = scene_of(crate(), events=events, tutorial=True)
    tip = drawn(scene, 1.5).sketch.shapes[-1][0, 3:5]
    assert tip == pytest.approx([320, 180 - 180 * 1.5 / 12 / np.tan(np.radians(15))])
    assert not drawn(scene, 0.3).sketch.shapes and not drawn(scene, 2.8).sketch.shapes


def test_of_a_crowd_only_the_longest_arrow_of_each_kind_is_named(monkeypatch, tmp_path):
    texts = texts_of(monkeypatch)
    crates = [crate(f"c{n}", mass=n + 1, position=[1.1 * n - 4, 2, 0], show=["forces"]) for n in range(8)]
    record(scene_of(*crates), tmp_path / "a.png", 0, SIZE, 10)
    assert texts == ["weight  ", "78.5 N"]


def test_more_charts_than_one_side_holds_go_on_beside_them():
    boxes = np.array(drawn(scene_of(crate(), charts=[{"watch": ["crate.speed"]}] * 6), 1).sketch.taken)
    assert len(boxes) == 6 and boxes.min() >= 0 and (boxes <= SIZE).all()


def test_a_tag_keeps_off_the_caption(monkeypatch, tmp_path):
    plates, events = [], [{"time": 0, "caption": "A caption that is wide enough to cover it"}]
    monkeypatch.setattr("render.passes.labels.Labels.draw", lambda *given: plates.extend(given[-1]))
    scene = scene_of(crate(position=[0, -0.4, 0], show=["forces"]), events=events)
    record(replace(scene, bodies=scene.bodies[1:]), tmp_path / "a.png", 0.2, SIZE, 10)
    caption, tag, arrow = plates
    # The arrow ends at the caption, so there is no room beyond its tip.
    assert arrow[1, 1] == pytest.approx(caption[0, 1], abs=8) and tag[1, 1] <= caption[0, 1]


def test_a_body_at_rest_has_no_strobe_marks(tmp_path):
    for name, show in (("a.png", []), ("b.png", ["trail"])):
        record(scene_of(crate(show=show)), tmp_path / name, 1, SIZE, 10)
    assert (np.asarray(Image.open(tmp_path / "a.png")) == np.asarray(Image.open(tmp_path / "b.png"))).all()


@pytest.mark.parametrize(("place", "time", "shows"), [("top", 1, False), ("top", 2.5, True), ("bottom", 1, True)])
def test_a_chart_gives_way_to_a_title_at_its_edge(place, time, shows):
    scene = scene_of(crate(), charts=[{"watch": ["crate.speed"]}], titles=[{"to": 2, "text": "Go", "place": place}])
    assert np.concatenate(drawn(scene, time).sketch.shapes)[:, -1].any() == shows


def test_a_look_cannot_be_varied():
    with pytest.raises(SceneError, match="share one look"):
        varied_keys(["look.preset=day,night"], scene_of(), 4)

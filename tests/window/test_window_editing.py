"""Editing in the real window, by real input."""

import json

import numpy as np
import pytest
from PIL import ImageGrab
from window_driver import YARD, User, x_server

FLOOR = YARD["bodies"][0]
BALL = {"type": "rigid", "name": "ball", "position": [1, 0.5, 0], "shapes": [{"type": "sphere"}]}


def shown(user, part):
    return user.wait(lambda state: next((text for text in state["texts"] if part in text), None))


def has(user, name, part):
    return user.wait(lambda state: part in state["nodes"][name]["spec"])


def test_gizmos_move_turn_and_stretch_with_snapping_and_each_is_undone(user):
    user.pause()
    user.click("crate/node")
    user.click("move tool")
    with user.holding("ctrl"):
        x, y = user.state["handles"]["1"][-1]
        user.drag((x, y), (x + 20, y - 70))
    lifted = user.node("crate")["position"]
    assert lifted[::2] == pytest.approx([-2, 0], abs=1e-3) and lifted[1] > 1.4 and (lifted[1] + 0.01) % 0.25 < 0.02
    user.key("3")
    user.click("snap")
    ring = user.state["handles"]["2"]
    user.drag(ring[27], ring[33])
    assert user.node("crate")["rotation"][2] == pytest.approx(45, abs=0.01)
    user.key("4")
    user.wait(lambda state: state["tool"] == "scale")
    middle, end = np.array(user.node("crate")["pixel"]), np.array(user.state["handles"]["0"][-1])
    user.drag(end.tolist(), (middle + 1.5 * (end - middle)).tolist())
    assert user.node("crate")["volume"] == pytest.approx(1.5, abs=0.11)
    user.click("snap")
    assert len(user.state["undo"]) == 3
    for _ in range(3):
        user.key("ctrl+z")
    user.wait(lambda state: state["nodes"]["crate"]["position"][1] < 0.6)
    user.key("ctrl+shift+z")
    user.wait(lambda state: state["nodes"]["crate"]["position"] == lifted)


def test_several_are_boxed_edited_at_once_copied_renamed_found_and_deleted(user, tmp_path):
    user.open_scene(tmp_path / "two.json", YARD | {"bodies": [*YARD["bodies"], BALL]})
    with user.holding("ctrl"):
        user.drag(user.pixel_of((-3, 2, 0)), user.pixel_of((2, 0, 2)))
    assert user.state["selection"] == ["crate", "ball"]
    user.drag(user.spot("ball/drag/slider", 0.2), user.spot("ball/drag/slider", 0.6))
    assert user.node("crate")["drag"] == user.node("ball")["drag"] > 3 and len(user.state["undo"]) == 1
    user.key("ctrl+c")
    user.key("ctrl+v")
    user.key("ctrl+d")
    user.wait(lambda state: state["selection"] == ["crate 3", "ball 3"])
    user.key("F2")
    user.type("Žя")
    user.node("Žя")
    user.key("ctrl+f")
    user.type("crate")
    user.wait(
        lambda state: state["selection"] == ["crate", "crate 2", "crate 3"] and "ball/node" not in state["widgets"]
    )
    user.click("clear search")
    with user.holding("ctrl"):
        user.click("crate/node")
    user.key("Delete")
    user.wait(lambda state: list(state["nodes"]) == ["floor", "crate", "ball", "ball 2", "Žя"])
    user.click("ball/node")
    user.key("f")
    user.wait(lambda state: state["camera"][1] == pytest.approx([1, 0.5, 0], abs=0.1))


def test_a_key_that_needs_air_says_so_and_one_click_adds_it(user):
    user.pause()
    shown(user, "No effect without air or wind")
    user.choose("world/Air", "choose Mars")
    user.wait(lambda state: state["air"] == [0.02, 1.1e-5])
    user.key("ctrl+z")
    user.wait(lambda state: state["air"] == [0, 1.8e-5])
    user.click("crate/node")
    user.scroll_to("crate/Add Earth's air")
    shown(user, "No effect without air, wind or water")
    user.click("crate/Add Earth's air")
    user.wait(lambda state: state["air"] == [1.2, 1.8e-5] and "crate/Add Earth's air" not in state["widgets"])
    assert user.state["selected"] == "crate"
    user.scroll_to("crate/Material", button=4)


def test_presets_types_shapes_and_defaults(user):
    user.choose("world/Gravity of", "choose Moon")
    assert user.state["gravity"] == [0, -1.62, 0]
    user.choose("world/drag_model/choice", "unity")
    user.click("Materials")
    user.drag("Steel", user.node("crate")["pixel"])
    has(user, "crate", "material='steel', friction=0.45, restitution=0.25, density=7850.0")
    user.click("crate/node")
    shown(user, "Frozen")
    user.enter("crate/drag/value", "2")
    shown(user, "Terminal speed 0.783 m/s")
    user.enter("crate/drag/value", "60")
    shown(user, "stops it dead")
    user.click("crate/drag/reset")
    user.click("crate/density/slider", button=3)
    user.click("crate/density/Back to its default")
    user.wait(lambda state: (state["nodes"]["crate"]["drag"], state["nodes"]["crate"]["density"]) == (0, 500))
    user.choose("crate/type", "choose Dummy")
    user.choose("crate/add", "crate/Sphere")
    has(user, "crate", "Dummy(")
    user.click("crate/shapes.0/remove")
    has(user, "crate", "shapes=(Sphere(")


def test_a_stamp_shows_through_before_it_lands_and_is_blown_up_and_shot_at(user):
    user.pause()
    user.click("Stamps")
    x, y = map(round, user.pixel_of((2, 1.2, 0)))
    bare = ImageGrab.grab(xdisplay=user.display).getpixel((x, y))
    user.point_at("Pyramid")
    user.press()
    user.point_at(user.pixel_of((2, 0, 0)))
    user.wait(lambda _: np.abs(np.subtract(ImageGrab.grab(xdisplay=user.display).getpixel((x, y)), bare)).max() > 30)
    assert user.state["count"] == 2
    user.press(False)
    user.wait(lambda state: state["count"] == 30)
    user.key("Escape")
    user.click("shoot tool")
    user.click(user.node("crate")["pixel"])
    user.wait(lambda state: state["nodes"]["crate"]["position"][2] < -0.2)
    user.click("explode tool")  # Last, so that no block can fly into the shot.
    user.click(user.pixel_of((2, 0, 1)))
    user.wait(lambda state: state["nodes"]["block 4"]["position"][2] < -1)
    user.key("r")
    user.wait(lambda state: "shot" not in state["nodes"] and state["count"] == 30)


def test_a_breakable_body_is_broken_by_a_click_and_its_pieces_are_bodies_until_reset(user):
    user.pause()
    user.click("crate/node")
    user.click("crate/breakable")
    user.choose("crate/Breaks like", "choose Stone")
    user.click("break tool")
    user.click(user.node("crate")["pixel"])
    count = user.wait(lambda state: state["nodes"]["crate"]["broken"] and state["count"])
    assert count == 12 and "crate/1/node" not in user.state["widgets"]
    user.click("crate/fold")
    user.click("crate/1/node")
    user.enter("crate/1/drag/value", "3")
    assert user.node("crate/1")["drag"] == 3
    user.key("Delete")
    user.wait(lambda state: state["count"] == count - 1)
    user.click("Reset")
    assert user.state["count"] == 2 and not user.node("crate")["broken"]


def test_a_rope_is_strung_read_and_cut_and_a_cloth_is_pinned(user, tmp_path):
    load = BALL | {"position": [1, 1.5, 0], "mass": 20, "drag": 5, "angular_drag": 5}
    sheet = {"type": "cloth", "name": "sheet", "position": [-2, 2.5, 0], "rotation": [90, 0, 0], "resolution": [6, 6]}
    user.open_scene(tmp_path / "hang.json", YARD | {"bodies": [FLOOR, load, sheet]})
    user.pause()
    user.click("Reset")
    user.click("Rope")
    user.click(user.pixel_of((1, 2, 0)))
    user.click(user.pixel_of((1, 4, 0)))
    shown(user, "Tension")
    user.click("pin tool")
    user.click(user.pixel_of((-2.9, 3.4, 0)))
    user.click("sheet/node")
    user.choose("sheet/Fabric", "choose Canvas")
    has(user, "sheet", "mass=2.0")
    user.key("space")
    weight = pytest.approx(9.81 * 24, rel=0.1)
    user.wait(lambda state: state["time"] > 1 and state["nodes"]["rope"]["tension"] == weight)
    assert user.node("sheet")["center_of_mass"][1] > 1.5
    user.click("cut tool")
    user.drag(user.pixel_of((0.3, 3, 0)), user.pixel_of((1.7, 3, 0)))
    user.wait(lambda state: state["nodes"]["ball"]["position"][1] < 0.6)


def test_water_takes_presets_and_waves_is_stirred_and_tells_what_it_lifts(user, tmp_path):
    pond = {"type": "water", "name": "pond", "size": [6, 2, 4], "interaction": 0, "drag": 8, "angular_drag": 8}
    user.open_scene(tmp_path / "pond.json", YARD | {"bodies": [pond, BALL | {"position": [2, 0, 0], "density": 460}]})
    user.click("pond/node")
    user.choose("pond/Liquid", "choose Oil")
    user.click("ball/node")
    shown(user, "50%"), shown(user, "2.36 kN")
    user.choose("View", "Centres of buoyancy")
    assert user.state["switches"]["buoyancies"]
    user.click("Centres of buoyancy")
    user.key("Escape")
    user.click("pond/node")
    user.enter("pond/interaction/value", "1")
    user.drag(user.pixel_of((-2, 0, 0)), user.pixel_of((0, 0, 1)))
    user.wait(lambda state: state["undo"][-1] == "Stir" and state["ripples"])
    user.pause()
    user.click("pond/add")
    user.scroll_to("pond/waves.0/length/value")
    user.enter("pond/waves.0/length/value", "3")
    has(user, "pond", "length=3.0")
    user.click("pond/waves.0/remove")
    assert "Wave" not in user.node("pond")["spec"]


def test_ten_thousand_bodies_list_only_the_rows_in_sight_and_can_be_searched_and_edited(user, tmp_path):
    crowd = [BALL | {"name": f"ball {number}", "enabled": False} for number in range(10_000)]
    user.open_scene(tmp_path / "crowd.json", YARD | {"bodies": crowd})
    assert sum(name.endswith("/node") for name in user.state["widgets"]) < 15
    user.enter("search", "ball 9876")
    assert user.state["selection"] == ["ball 9876"]
    user.click("clear search")
    user.spot("ball 9877/node")
    user.point_at((600, 400))
    user.key("ctrl+a")
    user.enter("ball 9999/drag/value", "2")
    user.wait(lambda state: state["nodes"]["ball 0"]["drag"] == 2 and not state["jobs"])


@pytest.mark.usefixtures("display")  # It skips the test where there is no X server.
def test_work_settings_and_layout_outlive_a_crash(tmp_path):
    (tmp_path / "yard.json").write_text(json.dumps(YARD))
    with x_server() as own, User(own, tmp_path, "yard.json") as user:
        user.wait_until_ready()
        left = user.state["viewport"][0]
        user.drag((left - 2, 300), (left + 58, 300))
        user.click("Sphere")
        user.choose("View", "Velocities")
        settings = tmp_path / "ballast" / "editor.json"
        user.wait(lambda _: settings.exists() and json.loads(settings.read_text())["switches"]["velocities"])
        user.wait(lambda _: list(tmp_path.glob("ballast/autosave/*.json")))
    with x_server() as own, User(own, tmp_path, "newton") as user:
        user.wait_until_ready()
        user.click("Recover")
        user.node("sphere")
        assert user.state["switches"]["velocities"] and user.state["viewport"][0] == pytest.approx(left + 60, abs=2)
        user.click("File")
        user.click("Open recent")
        user.click("recent 0")
        user.discard_until(lambda state: list(state["nodes"]) == ["floor", "crate"])
        user.wait(lambda _: not list(tmp_path.glob("ballast/autosave/*.json")))


def test_help_lists_the_keys_and_the_status_bar_and_profiler_their_figures(user):
    user.key("F1")
    shown(user, "Ctrl+Shift+Z")
    user.click("Close")
    user.click("Sphere")
    assert all(part in shown(user, "fps") for part in ("2 bodies", "awake", "step"))
    user.choose("View", "Profiler")
    shown(user, "ms a step"), user.spot("Collision")
    user.click("Profiler")
    user.key("Escape")


def test_the_surface_in_force_is_shown_and_a_lost_bounce_leads_to_the_world(user, tmp_path):
    ball = BALL | {"position": [1, 0.6, 0], "friction": 0.4, "restitution": 0.5}
    user.open_scene(tmp_path / "drop.json", YARD | {"bodies": [FLOOR | {"name": "a##b"}, ball]})
    user.click("ball/node")
    shown(user, "0.49 against a##b")
    shown(user, "did not bounce")
    user.pause()
    user.enter("ball/static_friction/value", "0.2")
    shown(user, "No effect")
    user.enter("ball/static_friction/value", "0.8")
    shown(user, "0.49 (static 0.69) against a##b")
    x, y = user.spot("ball/restitution/value")
    user.click((x - 100, y + 44))
    user.wait(lambda state: state["selected"] == "world")

"""A first start in the real window: the tour, and then the file browser."""

import json

from window_driver import YARD, User

import scenes


def says(user, words):
    user.wait(lambda state: any(words in text.replace("\n", " ") for text in state["texts"]))


def test_the_tour_follows_the_user_and_a_file_is_browsed_for(display, tmp_path):
    (tmp_path / "work").mkdir()
    for file in ("yard.json", "work/50% ##old.json"):
        (tmp_path / file).write_text(json.dumps(YARD))
    with User(display, tmp_path, "yard.json") as user:
        user.wait_until_ready()
        user.click("Take the one-minute tour")
        says(user, "from the palette")
        user.drag("Sphere", user.pixel_of((2, 0, 1)))
        says(user, "Drag Density")
        user.click("sphere/density/slider")
        says(user, "back in time")
        user.click(user.spot("timeline", 0.01))
        says(user, "Press Record")
        user.click("Record")
        user.wait(lambda state: state["recorded"] > 0.1)
        user.click("Record")
        user.click("Finish")
        user.key("F1")
        user.click("Take the tour")
        user.click("Skip the tour")
        user.wait(lambda state: "Skip the tour" not in state["widgets"])

        user.key("ctrl+shift+s")
        user.type("work")
        says(user, "50% ##old.json")
        user.key("Down")
        user.key("Return")
        says(user, "Replace this file?")
        user.click("Cancel")
        user.click("item 0")
        user.click("Save")
        user.click("Replace")
        user.wait(lambda state: state["title"] == "50% ##old.json")
        assert scenes.load(tmp_path / "work" / "50% ##old.json").bodies[-1].name == "sphere"
        user.key("ctrl+o")
        user.key("alt+Up")
        user.type("yar")
        user.wait(lambda state: state["title"] == "yard.json")
        user.wait(lambda _: json.loads((tmp_path / "ballast" / "editor.json").read_text())["tour_offered"])

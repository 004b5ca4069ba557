"""The window's own file browser, with no window."""

import os
import sys
import time
from pathlib import Path

import pytest

from app.window.controller import file_browser
from app.window.controller.file_browser import FileBrowser
from app.window.platforms import file_dialogs


def names(browser):
    while browser.loading:
        time.sleep(0.002)
    return [item.name for item in browser.items]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "zoo").mkdir()
    for name in ("take 10.json", "Take 2.JSON", "50% ##x.json", "notes.txt", ".secret.json", "zoo/duck.json"):
        (tmp_path / name).touch()
    return tmp_path


def test_it_lists_folders_first_and_filters_by_kind_and_by_name(folder):
    browser = FileBrowser(folder / "gone" / "too", (".json",))
    assert names(browser) == ["zoo", "50% ##x.json", "Take 2.JSON", "take 10.json"]
    browser.all_kinds = browser.hidden_too = True
    assert {"notes.txt", ".secret.json"} < set(names(browser))
    browser.type("take")
    assert browser.accept() == [] and "no file" in browser.problem
    browser.type("E 1")
    assert browser.accept() == [folder / "take 10.json"]


def test_keys_and_typed_paths_go_from_folder_to_folder(folder):
    browser = FileBrowser(folder, (".json",))
    names(browser)
    assert browser.move(1) == 0 and browser.accept() == [] and names(browser) == ["duck.json"]
    browser.type("..")
    assert browser.accept() == [] and browser.folder == folder and len(names(browser)) == 4
    assert browser.move(99) == 3
    browser.mark(browser.items[1], also=True)
    assert browser.accept() == [folder / "take 10.json", folder / "50% ##x.json"]
    browser.type(f'"{folder / "zoo" / "duck.json"}" ')
    assert browser.accept() == [folder / "zoo" / "duck.json"]


@pytest.mark.parametrize("typed", ["nowhere/a.json", "new/", "a\0b/c", "x" * 5000 + "/a"], ids=range(4))
def test_a_name_to_save_under_is_kept_from_folder_to_folder_and_needs_one_that_exists(folder, typed):
    browser = FileBrowser(folder / "zoo", (".json",), saving=True, text="mine")
    browser.go_up()
    assert browser.accept() == [folder / "mine"]
    browser.type(typed)
    assert browser.accept() == [] and "no folder" in browser.problem


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_no_text_and_a_link_in_a_circle_can_be_listed(tmp_path):
    (odd := tmp_path / os.fsdecode(b"caf\xe9.json")).touch()
    (tmp_path / "loop").symlink_to("loop")
    browser = FileBrowser(tmp_path, (".json",))
    assert len(names(browser)) == 1 and browser.move(1) == 0 and browser.accept() == [odd]


def test_a_folder_that_is_shut_says_so_and_can_be_left(folder, monkeypatch):
    def refuse(path):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr(file_browser.os, "scandir", refuse)
        browser = FileBrowser(folder / "zoo", (".json",))
        assert names(browser) == [] and browser.remark == "This folder cannot be read: Permission denied."
    browser.go_up()
    assert "zoo" in names(browser)


@pytest.mark.parametrize(
    ("platform", "titles"), [("win32", ["C:", "E:"]), ("darwin", ["Computer", "Drives"]), ("linux", ["Computer"])]
)
def test_the_places_are_those_that_exist(platform, titles, monkeypatch):
    existing = {Path.home(), *map(Path, ("C:\\", "E:\\", "/", "/Volumes"))}
    monkeypatch.setattr(file_dialogs.os.path, "isdir", lambda path: Path(path) in existing)
    assert list(file_dialogs.places(platform)) == ["Home", *titles]

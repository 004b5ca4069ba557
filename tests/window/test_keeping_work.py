"""Autosave and preferences, in folders of the test's own."""

import time

import platformdirs
import pytest
from editing_helpers import BALL, FLOOR, editor_of, settle, told

from app.window.controller import edits
from app.window.controller.documents import Documents
from app.window.settings.preferences import MOST_RECENT, Preferences


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for folder in ("user_config_path", "user_data_path"):
        monkeypatch.setattr(platformdirs, folder, lambda *_, **__: tmp_path / "home")
    return tmp_path / "home"


def edited(home):
    documents = Documents(editor_of(FLOOR, BALL, events=[{"time": 1, "set": "ball.drag", "to": 1}]))
    edits.set_key(documents.editor, "ball", ("name",), "мяч")
    documents.autosave()
    while not list(home.glob("autosave/*.json")):
        time.sleep(0.005)
    return documents


def test_a_copy_is_offered_only_once_its_window_is_gone_and_comes_back_unsaved(home):
    first, second = edited(home), Documents(editor_of(FLOOR))
    second.look_for_lost_work()
    assert second.orphan is None
    first._autosave._lock.release()  # As the system does for a process that ends.
    second.look_for_lost_work()
    second.recover()
    settle(second)
    assert second.editor.session.opening == first.editor.session.opening and second.editor.session.unsaved
    assert second.save(home / "saved.json")
    second.autosave()
    assert not list(home.glob("autosave/*"))


def test_discarding_edits_on_the_way_out_leaves_no_copy(home):
    documents = edited(home)
    documents.quit()
    documents.go_ahead()
    documents.autosave()
    assert not list(home.glob("autosave/*"))


def test_a_copy_that_cannot_be_written_is_told(home):
    home.write_text("a file, not a folder")
    documents = Documents(editor_of(BALL))
    edits.set_key(documents.editor, "ball", ("drag",), 1)
    while not told(documents.editor):
        documents.autosave()
    assert "could not be autosaved" in told(documents.editor)


def test_preferences_come_back_and_a_damaged_file_gives_the_defaults(home):
    preferences = Preferences(size=(1000, 700))
    for number in (*range(15), 7):
        preferences.note_file(home / f"{number}.json")
    preferences.save()
    assert Preferences.load() == preferences
    assert len(set(preferences.recent)) == MOST_RECENT and preferences.recent[0].endswith("7.json")
    for text in ("{", '{"size": [0, -1]}', '{"kit": {"snap_length": 0}}', '{"kit": {"shot_speed": 0}}'):
        (home / "editor.json").write_text(text)
        assert Preferences.load() == Preferences()

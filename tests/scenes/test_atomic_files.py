"""No result is lost because its file is open elsewhere, and no draft outlives its process for long."""

import errno
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import av
import numpy as np
import pytest
from command_calls import BALL, ballast, table, write_scene
from PIL import Image

import scenes
from app.video.encoder import write_video
from app.video.format import checked_format
from physics.errors import SceneError
from scenes import atomic_files

PICTURES = [np.full((16, 16, 3), level, "u1") for level in (0, 100, 200)]
SWEEP = ["sweep", "a.json", "--vary", "ball.drag=1", "--seconds", 0.1, "--csv", "runs.csv", "--plot", "runs.png"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def held(monkeypatch):
    """Patterns for the files that another program has open. As on Windows, no renaming can involve one."""
    patterns = []

    def guarded(rename):
        def attempt(source, target):
            if any(Path(path).match(pattern) for path in (source, target) for pattern in patterns):
                raise PermissionError(errno.EACCES, "Access is denied")
            return rename(source, target)

        return attempt

    for name in ("rename", "replace"):
        monkeypatch.setattr(Path, name, guarded(getattr(Path, name)))
    monkeypatch.setattr(atomic_files, "OPEN_FILES_ARE_LOCKED", True)
    monkeypatch.setattr(atomic_files, "RETRY_PAUSES", (0, 0))
    return patterns


@pytest.fixture
def held_later(held, monkeypatch):
    """The same, for files that are opened once the work has begun."""
    monkeypatch.setattr(atomic_files, "OPEN_FILES_ARE_LOCKED", False)
    return held


def old_files(*names):
    for name in names:
        Path(name).write_text("old")


def files():
    return {file.name: file.read_text() for file in Path().iterdir()}


def write_new(name, **keys):
    with atomic_files.open_atomic(Path(name), **keys) as file:
        file.write(b"new")


def test_an_open_target_is_refused_before_the_work(held):
    old_files("a.csv")
    held.append("a.csv")
    with pytest.raises(PermissionError, match="open in another program"), atomic_files.open_atomic(Path("a.csv")):
        pytest.fail("the work began")
    assert files() == {"a.csv": "old"}


@pytest.mark.parametrize(("name", "opened"), [("a.mp4", "a.mp4"), ("a%02d.png", "a01.png")])
def test_a_video_is_refused_if_its_file_or_a_frame_is_open(held, name, opened):
    old_files("a.mp4", "a00.png", "a01.png")
    held.append(opened)
    with pytest.raises(SceneError, match=f"{opened}: .* open in another program"):
        checked_format(Path(name), 1, (16, 16), 3)


def test_a_file_that_is_held_for_a_moment_is_waited_for(held, monkeypatch):
    old_files("a.csv")
    monkeypatch.setattr(time, "sleep", lambda _: held.clear())
    held.append("a.csv")
    with atomic_files.open_atomic(Path("a.csv")) as file:
        file.write(b"new")
        held.append("a.csv")
    assert files() == {"a.csv": "new"}


@pytest.mark.parametrize("opened", ["a.csv", "*.part"])
def test_a_result_that_cannot_replace_its_target_gets_a_free_name(held_later, opened):
    old_files("a.csv", "a-2.csv")
    held_later.append(opened)
    with pytest.raises(atomic_files.KeptElsewhereError, match=r"Access is denied\. The result is in .*a-3\.csv"):
        write_new("a.csv")
    assert files() == {"a.csv": "old", "a-2.csv": "old", "a-3.csv": "new"}


def test_an_expendable_file_is_not_kept(held_later):
    old_files("a.json")
    held_later.append("a.json")
    with pytest.raises(PermissionError):
        write_new("a.json", expendable=True)
    assert files() == {"a.json": "old"}


def test_a_scene_is_kept(held_later):
    held_later.append("a.json")
    with pytest.raises(SceneError, match=r"a-2\.json"):
        scenes.save(scenes.Scene(title="mine"), "a.json")
    assert scenes.load("a-2.json").title == "mine"


@pytest.mark.parametrize(
    "kept", [("runs-2.csv", "runs.png"), ("runs.csv", "runs-2.png"), ("runs-2.csv", "runs-2.png")], ids=" ".join
)
def test_a_sweep_keeps_its_table_and_its_plot_whichever_is_open(held_later, kept):
    write_scene("a.json", BALL)
    moved = [name for name in kept if "-2" in name]
    held_later += [name.replace("-2", "") for name in moved]
    _, said = ballast(*SWEEP, status=2)
    assert said.count("\n") == 1 and all(name in said for name in moved)
    assert len(table(Path(kept[0]).read_text())) == 1 and Image.open(kept[1]).width > 500


def test_a_fit_shows_its_values_though_its_plot_is_open(held_later):
    write_scene("a.json", BALL)
    Path("t.csv").write_text("t,y\n" + "".join(f"{t / 10},{5.5 - 0.045 * t * t}\n" for t in range(8)))
    held_later.append("fit.png")
    out, said = ballast(
        "fit", "a.json", "--to", "t.csv", "--vary", "ball.drag", "--json", "--plot", "fit.png", status=2
    )
    assert "ball.drag" in json.loads(out)["values"] and "fit-2.png" in said


def test_a_video_is_kept(held_later):
    held_later.append("a.mp4")
    with pytest.raises(SceneError, match=r"a-2\.mp4"):
        write_video(PICTURES, checked_format(Path("a.mp4"), 1, (16, 16), 3))
    with av.open("a-2.mp4") as video:
        assert len(list(video.decode(video=0))) == 3


def test_every_frame_of_a_sequence_is_kept(held_later):
    held_later.append("a0[01].png")
    with pytest.raises(SceneError, match=r"a00-2\.png instead, and likewise for 1 more"):
        write_video(PICTURES, checked_format(Path("a%02d.png"), 1, (16, 16), 3))
    levels = {file.name: np.asarray(Image.open(file)).max() for file in Path().iterdir()}
    assert levels == {"a00-2.png": 0, "a01-2.png": 100, "a02.png": 200}


@pytest.mark.parametrize(
    "next_write",
    [lambda: write_new("b.csv"), lambda: checked_format(Path("b.mp4"), 1, (16, 16), 3)],
    ids=["csv", "mp4"],
)
def test_drafts_are_cleared_once_their_process_is_killed_and_not_before(next_write):
    script = (
        f"import sys; sys.path[:] = {sys.path!r}; from pathlib import Path; from scenes.atomic_files import new_draft; "
        "new_draft(Path('a.csv')).touch(); (frames := new_draft(Path('a.png'))).mkdir(); (frames / '0.png').touch(); "
        "print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        for draft in Path().iterdir():
            os.utime(draft, (0, 0))
        next_write()
        assert len(list(Path().glob(".*"))) == 2
        writer.kill()
    next_write()
    assert not list(Path().glob(".*"))


def test_a_draft_of_an_unknown_process_is_cleared_when_old_and_a_users_file_never(monkeypatch):
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(atomic_files.socket, "gethostname", lambda: "another machine")
        elsewhere.setattr(atomic_files.os, "getpid", lambda: 999_999_999)
        unknown = [
            atomic_files.new_draft(Path("a.csv")).name,
            ".ballast-0123abcd.part",
            ".ballast-0123456789ab.partial",
        ]
    users = ["film.mp4.part", ".ballast-notes.part", "ballast-0123abcd.part", ".ballast-0123abcd.part.csv"]
    old_files(*unknown, *users)
    write_new("b.csv")
    assert set(files()) == {*unknown, *users, "b.csv"}
    for name in files():
        os.utime(name, (0, time.time() - atomic_files.UNKNOWN_OWNER_LIFETIME - 60))
    write_new("b.csv")
    assert set(files()) == {*users, "b.csv"}

"""Only X11 can lack a display, which is said before the window's libraries load."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

from app.commands import open_window
from physics.errors import SceneError


@pytest.fixture
def opened(monkeypatch):
    scenes = []
    monkeypatch.setitem(sys.modules, "app.window.main", SimpleNamespace(run=lambda scene, *_: scenes.append(scene)))
    monkeypatch.delenv("DISPLAY", raising=False)
    return scenes


def open_on(platform, monkeypatch):
    monkeypatch.setattr(open_window, "sys", SimpleNamespace(platform=platform))
    open_window.open_window(["newton"], [], [], [])


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_windows_and_macos_need_no_display_variable(platform, opened, monkeypatch):
    open_on(platform, monkeypatch)
    assert len(opened) == 1


def test_linux_needs_the_display_variable(opened, monkeypatch):
    with pytest.raises(SceneError, match="DISPLAY is not set"):
        open_on("linux", monkeypatch)
    assert not opened


@pytest.mark.parametrize(("libraries", "message"), [(True, ":7 does not answer"), (False, "needs the X11 libraries")])
def test_linux_needs_the_libraries_and_an_answer(libraries, message, opened, monkeypatch):
    def get_display():
        raise ConnectionError

    display, xlib = SimpleNamespace(get_display=get_display), SimpleNamespace(NoSuchDisplayException=ConnectionError)
    monkeypatch.setitem(sys.modules, "pyglet", SimpleNamespace(display=display))
    monkeypatch.setitem(sys.modules, "pyglet.display", display)
    monkeypatch.setitem(sys.modules, "pyglet.display.xlib", xlib if libraries else None)
    monkeypatch.setenv("DISPLAY", ":7")
    with pytest.raises(SceneError, match=message):
        open_on("linux", monkeypatch)
    assert not opened


def test_the_editor_loads_without_scipy():
    """Check that the editor's modules import no SciPy subpackage, which would take a quarter of a start."""
    modules = "app.commands.open_window, app.window.panels.viewport, app.window.controller.documents"
    code = f"import sys, {modules}; sys.exit(any(name.startswith('scipy.s') for name in sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

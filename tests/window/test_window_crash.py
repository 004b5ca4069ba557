"""The real window meets an error in the middle of a frame, a compile error, and a graphics driver that is too old."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import scenes

if sys.platform != "linux" or not (shutil.which("Xvfb") and shutil.which("xdotool")):
    pytest.skip("needs Xvfb and xdotool", allow_module_level=True)

from command_calls import BALL, write_scene
from window_driver import PATIENCE, User, x_server

ROOT = Path(__file__).parents[2]
# Python imports this by itself. With it, drawing the Physics tab of a rigid body fails.
FAULT = """
from app.window.panels import engines
engines.draw = lambda *_: 1 / 0
"""
COMPILE_FAULT = """
from physics import compiling, errors
working = compiling.compile_kernels
def compile_kernels(progress=None, nodes=None, idly=False):
    if idly == {idly}:
        raise errors.CompileError("It broke:\\nTypingError: no such field")
    working(progress, nodes, idly)
compiling.compile_kernels = compile_kernels
"""


@pytest.fixture(scope="module")
def display():
    with x_server(960, 600) as name:
        yield name


def test_an_error_saves_the_scene_and_a_log_and_the_editor_comes_back(display, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(FAULT)
    scene = write_scene(tmp_path / "a.json", BALL | {"gravity_scale": 0})
    with User(display, tmp_path, scene, PYTHONPATH=f"{ROOT}:{tmp_path}") as user:
        user.wait_until_ready()
        user.key("ctrl+a")
        user.click(user.wait(lambda state: next((name for name in state["widgets"] if "Back to" in name), None)))
        user.wait(lambda state: state["ready"] and state["selected"] == "world")
        user.let_frames_pass()
    (folder,) = (tmp_path / "ballast" / "crashes").iterdir()
    assert "ZeroDivisionError" in (folder / "log.txt").read_text() and str(folder) in user.log
    assert scenes.load(folder / "scene.json").bodies == scenes.load(scene).bodies


def test_a_compile_error_at_the_start_is_shown_until_the_user_quits(display, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(COMPILE_FAULT.format(idly=False))
    with User(display, tmp_path, "newton", PYTHONPATH=f"{ROOT}:{tmp_path}") as user:
        user.wait(lambda state: "It broke:\nTypingError: no such field" in state["texts"])
        user.point_at("Quit")
        user.press()
        user.xdotool("mouseup", 1)
        assert user.process.wait(PATIENCE) == 1
    assert "TypingError: no such field" in user.log and "Traceback" not in user.log


def test_an_error_of_the_idle_compile_is_shown_in_the_editor(display, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(COMPILE_FAULT.format(idly=True))
    with User(display, tmp_path, "newton", PYTHONPATH=f"{ROOT}:{tmp_path}") as user:
        user.wait_until_ready()
        user.wait(lambda state: "It broke:\nTypingError: no such field" in state["texts"])


def test_an_error_in_an_event_handler_is_not_lost(display, tmp_path):
    fault = "from app.window.shell import workbench\nworkbench.Workbench.ask_to_close = lambda _: 1 / 0"
    (tmp_path / "sitecustomize.py").write_text(fault)
    with User(display, tmp_path, "newton", PYTHONPATH=f"{ROOT}:{tmp_path}") as user:
        user.wait_until_ready()
        user.press_close()
        user.wait(lambda state: "ZeroDivisionError: division by zero" in state["texts"])


def test_too_old_an_opengl_gets_advice(display, tmp_path):
    variables = {"DISPLAY": display, "MESA_GL_VERSION_OVERRIDE": "2.1", "XDG_CONFIG_HOME": str(tmp_path)}
    command = [sys.executable, "-m", "app"]
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | variables, capture_output=True, text=True, timeout=PATIENCE
    )
    assert done.returncode == 2 and "OpenGL 3.3" in done.stderr and "driver" in done.stderr

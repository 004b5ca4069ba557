"""The examples run, in Jupyter too, and a script may have the name of one of Ballast's packages."""

import base64
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pytest
from pytest import approx

import ballast
from app.experiments import workers

ROOT = Path(__file__).parents[2]
NAMES = ("app", "physics", "render", "scenes", "shaders")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.fspath(ROOT))
    monkeypatch.setattr(sys, "argv", ["example", "160x90"])


def example(name):
    return runpy.run_path(str(ROOT / "examples" / name))


def test_the_pole_is_balanced_and_again_by_its_take():
    names = example("cart_pole.py")
    assert abs(names["run"]["hinge.angle"][-60:]).max() < 0.5
    (again := ballast.World(ballast.load("cart-pole.json"))).step(360)
    assert np.array_equal(again.poses(), names["world"].poses())


def test_the_planet_keeps_to_its_ellipse():
    names = example("force_law.py")
    assert (names["distances"].min(), names["distances"].max()) == approx((9 / 7, 3), abs=0.005)
    assert np.ptp(names["energies"]) < 0.005 * abs(names["energies"][0])


def test_the_sweep_finds_the_speeds(monkeypatch):
    monkeypatch.setattr(workers, "core_count", lambda: 1)  # The namesake's test starts a worker.
    runs = example("sweep.py")["runs"]
    drags = runs["ball.drag"][exact := runs["world.drag_model"] == "exponential"]
    assert runs["ball.speed"][exact] == approx(9.81 / drags * (1 - np.exp(-10 * drags))) and Path("speeds.png").exists()


def test_the_fit_finds_the_throw():
    assert example("fit.py")["best"].values == approx({"ball.drag": 0.8, "ball.velocity.y": 6}, abs=0.02)


def test_the_lesson_is_filmed(monkeypatch):
    record = ballast.record
    monkeypatch.setattr(ballast, "record", lambda *given, **keys: record(*given, **keys, fps=1))
    names = example("lesson.py")
    assert names["video"].frames == 6 and names["block"].kinetic_energy + 9 * names["block"].position[0] ** 2 < 4


def test_a_world_a_picture_and_a_video_show_in_a_real_kernel(monkeypatch, tmp_path):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, os.fspath(tmp_path / name))
    Path("physics.py").touch()
    notebook = nbformat.read(ROOT / "examples" / "notebook.ipynb", 4)
    nbclient.NotebookClient(notebook, timeout=300).execute()
    world, plot, picture, video = (
        [each.get("data") for each in cell.outputs] for cell in notebook.cells if "outputs" in cell
    )
    for shown in (world, plot, picture):
        assert base64.b64decode(shown[-1]["image/png"])[1:4] == b"PNG"
    embedded = re.fullmatch(r'<video src="data:video/mp4;base64,(.*?)".*', video[-1]["text/html"])[1]
    assert base64.b64decode(embedded) == Path("cradle.mp4").read_bytes()


def run_script(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return subprocess.run([sys.executable, name], capture_output=True, text=True, timeout=300, check=False)


def test_a_script_among_namesakes_starts_workers_with_no_main_guard():
    for name in NAMES:
        Path(f"{name}.py").write_text("raise SystemExit('a namesake was imported')", encoding="utf-8")
    script = """
import ballast, physics
print("started", ballast.World is physics.World, ballast.sweep.__name__)
from app.experiments import workers
workers._is_quick, workers.core_count = lambda *_: False, lambda: 2
scene = ballast.Scene(bodies=[ballast.Rigid(name="box")])
print(ballast.sweep(scene, 1, "box.speed", vary={"world.gravity.y": [-2]})["box.speed"].round(6))
"""
    done = run_script("physics.py", script)
    assert done.stdout.splitlines() == ["started True sweep", "[2.]"], done.stderr


@pytest.mark.parametrize(
    ("namesake", "script"),
    [
        ("physics.py", "import physics, ballast"),
        ("physics.py", "import ballast\nfrom physics import mine"),
        ("physics.py", "import physics, scenes"),
        ("app.py", "import ballast, app\nassert app.mine == 1\nballast.record"),
    ],
)
def test_a_clash_names_the_file_to_rename(namesake, script, tmp_path):
    Path(namesake).write_text("mine = 1\n", encoding="utf-8")
    last = run_script("main.py", script).stderr.splitlines()[-1]
    assert last.startswith("ImportError") and "Rename" in last and str(tmp_path.resolve() / namesake) in last


def test_the_page_on_scripts_prints_what_its_comments_say(capsys):
    code = "".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "scripts.md").read_text("utf-8"), re.DOTALL))
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*\)  # (.*)", code) != []

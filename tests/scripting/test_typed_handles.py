"""Handles are typed from the keys' declarations, and stand wherever names do. So do colours' names."""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ballast
from physics.systems import SYSTEMS, readable_keys

ROOT = Path(__file__).parents[2]
MISTAKES = """
import numpy as np

import ballast

world = ballast.World()
ball = world.add(ballast.Rigid(shapes=[ballast.Sphere(radius=0.2)], position=np.zeros(3), locked=["x"]))
hinge = world.add(ballast.HingeJoint(a=ball))
ball.velocity = [1, 0, 0]
ball.shapes[0].radius = ball.mass * ball.velocity[0] + hinge.angle + world["any"].height(0, 0)


def push(body: ballast.RigidHandle) -> None:
    body.add_force((1, 0, 0))


push(world["ball"])
push(hinge)  # wrong
print(ball.velocty)  # wrong
print(world["ball"].velocty)  # wrong
print(hinge.density)  # wrong
ball.densty = 3  # wrong
ball.density = "high"  # wrong
ball.speed = 3  # wrong
ball.drag_model = "unreal"  # wrong
world.settings.gravty = (0, 0, 0)  # wrong
ballast.Rigid(densty=3)  # wrong
ballast.HingeJoint()  # wrong
ballast.recrod(world, "a.mp4")  # wrong
"""


def test_the_type_hints_are_current():
    for file, current in runpy.run_path(str(ROOT / "docs" / "type_hints.py"))["FILES"].items():
        assert file.read_text(encoding="utf-8") == current(), "run: python docs/key_tables.py"


def test_the_stub_names_what_the_package_has():
    stub = Path(ballast.__file__).with_suffix(".pyi").read_text(encoding="utf-8")
    starred = [*sys.modules["physics"].__all__, *sys.modules["scenes"].__all__]
    assert sorted([*re.findall(r" as (\w+)", stub), *starred]) == sorted(ballast.__all__)
    assert all(getattr(ballast, name) for name in ballast.__all__)


def test_each_value_has_the_type_that_is_declared():
    scene = ballast.load(ROOT / "tests" / "scenes" / "format_1" / "scene.json")
    worlds = [ballast.World(each) for each in (scene, ballast.load(ROOT / "tests" / "scenes" / "machine.json"))]
    kinds = {
        "float": (int, float),
        "int": int,
        "bool": bool,
        "str": str,
        "Floats": np.ndarray,
        "list": list,
        "dict": dict,
    }
    seen = set()
    for world in worlds:
        for name, node in world._simulation.nodes.items():
            seen.add(type(node))
            handle = world[name]
            hints = {
                key: hint
                for kind in type(handle).__mro__[::-1]
                for key, hint in vars(kind).get("__annotations__", {}).items()
            }
            for key in readable_keys(node):
                read = re.match(r"Live\[(\w+)", hints[key])[1]
                if (value := getattr(handle, key)) is not None and read in kinds and np.size(value):
                    assert isinstance(value, kinds[read]) or " | Any" in hints[key], f"{name}.{key}"
    assert len(seen) > len(SYSTEMS) * 0.7


def test_mypy_passes_the_manual_and_finds_each_mistake(tmp_path):
    (tmp_path / "mistakes.py").write_text(MISTAKES, encoding="utf-8")
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        blocks = re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
        if blocks and page.name != "architecture.md":  # Its blocks are parts of modules.
            (tmp_path / f"page_{page.stem.replace('-', '_')}.py").write_text("\n".join(blocks), encoding="utf-8")
    cells = json.loads((ROOT / "examples" / "notebook.ipynb").read_bytes())["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    (tmp_path / "notebook.py").write_text(code, encoding="utf-8")
    # With the project's settings and cache, so that little is left to do after `dev.py check`.
    command = [sys.executable, "-m", "mypy", *map(os.fspath, tmp_path.glob("*.py"))]
    said = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False).stdout
    found = {(Path(file).name, int(line)) for file, line in re.findall(r"^(.*):(\d+): error", said, re.MULTILINE)}
    wrong = {("mistakes.py", number) for number, line in enumerate(MISTAKES.split("\n"), 1) if "# wrong" in line}
    assert found == wrong, said


def test_a_handle_stands_for_its_name():
    world = ballast.World()
    a, b = (world.add(ballast.Rigid(position=(x, 0, 0))) for x in (0, 2))
    gate = world.add(ballast.GateField(position=(0, -1, 0)))
    joint = world.add(ballast.BallJoint(a=a))
    joint.b = b
    thruster = world.add(ballast.ThrusterField(on=b))
    world.camera = ballast.Camera(follow=b)
    world.apply(ballast.Event(impulse=(0, -500, 0), on=a))
    assert (joint.a, joint.b, thruster.on, world.camera.follow) == (a.name, b.name, b.name, b.name)
    assert world[a] == a and a in world and f"{a}.speed" in ballast.trace(world, 0.5, f"{a}.speed")
    assert a in gate.entered and gate.entered[a] == gate.entered.get(a) == gate.entered[a.name]
    assert ballast.World().add(b).position.tolist() == [2, 0, 0]  # And still for its spec.
    world.remove(a)
    assert a not in world and joint not in world and f"{a}" == "<removed 'rigid'>"


def test_a_colour_may_be_given_by_name(tmp_path):
    figure = ballast.Ragdoll(name="doll", bone_overrides={"head": {"color": "Gold"}})
    vase = ballast.Fracture(name="vase", color="red", inner_color="light blue", label="red")
    events = [
        ballast.Event(time=0, add=ballast.Rigid(name="late", color="navy")),
        ballast.Event(time=0, set="doll.color", to="lime"),
    ]
    ballast.save(ballast.Scene(bodies=[figure, vase], events=events, look={"sky_color": "black"}), tmp_path / "a.json")
    (world := ballast.World(scene := ballast.load(tmp_path / "a.json"))).step()
    assert (world["vase"].color, world["vase"].inner_color, world["vase"].label) == ("#ff0000", "#add8e6", "red")
    assert (world["doll/head"].color, world["doll"].color, world["late"].color) == ("#ffd700", "#00ff00", "#000080")
    assert scene.look.sky_color == "#000000"
    with pytest.raises(ballast.SceneError, match=r'vase\.color: .* Did you mean "tomato"'):
        world["vase"].color = "tomatoe"


def test_a_camera_may_swap_its_ends():
    world = ballast.World()
    for position, target in (((0, 0, 5), (1, 0, 0)), ((1, 0, 0), (0, 0, 5)), ((0, 0, 5), (0, 0, 0))):
        world.camera = (camera := ballast.Camera(position=position, target=target, keyframes=[{"time": 1, "fov": 20}]))
        assert world.camera.position.tolist() == list(camera.position) and world.camera.target.tolist() == list(target)

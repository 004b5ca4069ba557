"""dev.py installs when it must, and only then. The commands that it would run are noted, not run."""

import importlib.util
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture
def dev(tmp_path, monkeypatch):
    script = tmp_path / "dev.py"
    script.write_bytes((Path(__file__).parents[2] / "dev.py").read_bytes())
    (tmp_path / "pyproject.toml").write_text("first")
    spec = importlib.util.spec_from_file_location("dev", script)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.PROGRAMS.mkdir(parents=True)
    module.PYTHON.touch()
    module.calls = []
    module.call = lambda *command, folder=None: module.calls.append(" ".join(map(str, command))) or 0
    module.venv_works = module.is_debian = lambda: True
    module.is_installed = lambda package: package != "xvfb"
    monkeypatch.setenv("DEBIAN_FRONTEND", "")
    return module


def test_it_installs_again_only_when_pyproject_changes(dev):
    dev.install_project()
    dev.install_project()
    assert len(dev.calls) == 1
    (dev.ROOT / "pyproject.toml").write_text("second")
    dev.install_project()
    assert len(dev.calls) == 2


def test_a_failed_install_is_tried_again(dev):
    dev.call = lambda *command, folder=None: 1
    with pytest.raises(SystemExit, match="install failed"):
        dev.install_project()
    assert not dev.STAMP.exists()


def test_only_root_installs_system_packages(dev, monkeypatch, capsys):
    monkeypatch.setattr(dev.os, "geteuid", lambda: 1000, raising=False)
    assert not dev.install_system_packages(dev.TEST_PACKAGES) and dev.calls == []
    assert "sudo apt-get install -y xvfb\n" in capsys.readouterr().err
    monkeypatch.setattr(dev.os, "geteuid", lambda: 0)
    assert dev.install_system_packages(dev.TEST_PACKAGES) and dev.calls[-1].endswith("recommends xvfb")


def test_with_no_display_run_records_the_opening_scene(dev, monkeypatch, capsys):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setattr(dev.sys, "platform", "linux")
    assert dev.run([]) == 0 and "record pool" in dev.calls[-1]
    assert str(dev.ROOT / "opening-scene.mp4") in capsys.readouterr().out


def test_a_wheel_that_lacks_a_file_is_refused(dev, tmp_path):
    for name in (*(f"{package}/__init__.py" for package in dev.PACKAGES), "shaders/new.comp", "README.md", "LICENSE"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()

    def build(*command, folder):
        with zipfile.ZipFile(folder / "a.whl", "w") as archive:
            for package in dev.PACKAGES:
                archive.writestr(f"{package}/__init__.py", "")

    dev.call = build
    with pytest.raises(SystemExit, match=r"lacks shaders/new\.comp;"):
        dev.build_wheel(tmp_path / "scratch")


def pretend(dev, monkeypatch, system, machine, macos=""):
    monkeypatch.setattr(dev, "sys", SimpleNamespace(platform=system, stderr=sys.stderr))
    monkeypatch.setattr(dev, "platform", SimpleNamespace(machine=lambda: machine, mac_ver=lambda: (macos, (), "")))


@pytest.mark.parametrize(
    ("machine", "words"),
    [
        (("darwin", "x86_64", "15.1"), "Intel Macs"),
        (("darwin", "arm64", "13.6.1"), "macOS 14 or later"),
        (("linux", "aarch64"), "C++ compiler"),
        (("darwin", "arm64", "14.0"), None),
        (("darwin", "arm64", "26.1"), None),
        (("darwin", "arm64", "10.16"), None),
        (("darwin", "arm64", ""), None),
        (("win32", "AMD64"), None),
        (("linux", "x86_64"), None),
    ],
)
def test_missing_wheels_are_named_before_pip_runs(dev, monkeypatch, capsys, machine, words):
    pretend(dev, monkeypatch, *machine)
    said = []
    dev.call = lambda *command, folder=None: said.append(capsys.readouterr().err)
    dev.install_project()
    [before_pip] = said
    assert ("from source" in before_pip) == bool(words) and (words or "") in before_pip


@pytest.mark.parametrize(
    ("arguments", "emulators"),
    [([], {"wine", "qemu-user-static"}), (["windows"], {"wine"}), (["arm"], {"qemu-user-static"})],
)
def test_a_story_installs_its_own_stand_in(dev, monkeypatch, arguments, emulators):
    pretend(dev, monkeypatch, "linux", "x86_64")
    monkeypatch.setattr(dev.os, "geteuid", lambda: 0, raising=False)
    dev.is_installed = lambda package: False
    assert dev.platforms(arguments) == 0
    assert {"wine", "qemu-user-static"} & set(dev.calls[1].split()) == emulators
    assert dev.calls[-1].endswith(" ".join(["-m platforms", *arguments]))


@pytest.mark.parametrize(
    ("machine", "arguments", "status", "words"),
    [
        (("linux", "x86_64"), ["mac"], 2, "windows or arm"),
        (("linux", "x86_64"), ["windows", "arm"], 2, "windows or arm"),
        (("linux", "x86_64"), ["windows"], 1, "sudo apt-get"),
        (("linux", "aarch64"), [], 1, "only on Linux on x86-64"),
        (("win32", "AMD64"), [], 1, "only on Linux on x86-64"),
    ],
)
def test_a_story_that_cannot_run_says_why(dev, monkeypatch, capsys, machine, arguments, status, words):
    pretend(dev, monkeypatch, *machine)
    monkeypatch.setattr(dev.os, "geteuid", lambda: 1000, raising=False)
    assert dev.platforms(arguments) == status and dev.calls == []
    assert words in capsys.readouterr().err

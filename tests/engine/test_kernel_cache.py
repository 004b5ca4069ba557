"""A damaged cache is made again, and a kernel that does not compile says why."""

import os
import shutil
import subprocess
import sys

import pytest
from command_calls import BALL, write_scene
from llvmlite import binding

from physics import compiling
from physics.cache_folder import cache_folder, read_cached, write_cached
from physics.jit import sources

# A small module of kernels, which only a scene with a gate needs.
GATES = sources.PACKAGE / "fields" / "sensors.py"
DAMAGES = {
    "cut short": lambda data: data[:1000],
    "a hole": lambda data: data[:512] + bytes(512) + data[1024:],
    "one bit": lambda data: data[:-99] + bytes([data[-99] ^ 1]) + data[-98:],
    "emptied": lambda data: b"",
    "all zeros": lambda data: bytes(len(data)),
}


@pytest.fixture
def cache(tmp_path):
    for source in sources.kernel_files():
        shutil.copytree(
            folder := sources.kernel_folder(source), tmp_path / "cache" / folder.relative_to(cache_folder())
        )
    return tmp_path / "cache"


def run_gate_scene(cache, packages=sources.PACKAGE.parent):
    scene = write_scene(cache.parent / "gate.json", BALL, fields=[{"type": "gate"}])
    command = [sys.executable, "-m", "app", "run", scene, "--seconds", "0.1"]
    variables = os.environ | {"BALLAST_CACHE": str(cache), "PYTHONPATH": str(packages)}
    return subprocess.run(command, cwd=packages, env=variables, capture_output=True, text=True, timeout=900)


@pytest.mark.parametrize("damage", DAMAGES)
def test_damage_to_a_cached_file_is_noticed(tmp_path, damage):
    write_cached(file := tmp_path / "kept", data := bytes(range(256)) * 10)
    assert read_cached(file) == data
    file.write_bytes(DAMAGES[damage](file.read_bytes()))
    assert read_cached(file) is None


def test_a_sound_file_under_another_name_is_not_trusted(tmp_path):
    write_cached(tmp_path / "one", b"code")
    assert read_cached((tmp_path / "one").rename(tmp_path / "other")) is None


def test_a_damaged_kernel_is_compiled_again(cache):
    file = cache / sources.kernel_file(GATES, "update_sensors").relative_to(cache_folder())
    file.write_bytes(DAMAGES["a hole"](file.read_bytes()))
    done = run_gate_scene(cache)
    assert done.returncode == 0, done.stderr
    assert read_cached(file)


def test_a_compile_error_shows_the_compiler_s_text(cache, tmp_path):
    for package in ("app", "physics", "scenes"):
        shutil.copytree(sources.PACKAGE.parent / package, tmp_path / "copy" / package)
    with (tmp_path / "copy" / GATES.relative_to(sources.PACKAGE.parent)).open("a", encoding="utf-8") as file:
        file.write("\n\n@kernel\ndef faulty(state: State) -> None:\n    state.time = state.no_such_field\n")
    done = run_gate_scene(cache, tmp_path / "copy")
    assert done.returncode == 1
    assert "no_such_field" in done.stderr and GATES.stem in done.stderr and "Traceback" not in done.stderr


def test_another_processor_gets_another_folder(monkeypatch):
    here = sources.kernel_folder(GATES)
    monkeypatch.setattr(binding, "get_host_cpu_name", lambda: "another")
    monkeypatch.setattr(sources, "_toolchain", sources._toolchain.__wrapped__)
    assert sources.kernel_folder.__wrapped__(GATES) != here


def test_modules_that_share_much_go_to_one_worker():
    schedule, known, given = compiling._Schedule(files := sources.kernel_files()), (set(), set()), ([], [])
    while file := schedule.take(known[worker := int(sum(map(len, given)) % 2)]):
        given[worker].append(file.stem)
    assert sorted(given[0] + given[1]) == sorted(file.stem for file in files)
    assert ("narrow_phase" in given[0]) == ("contact_refresh" in given[0])

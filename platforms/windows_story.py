"""Runs the README's story under Wine: drop a mesh, change its density, record, save and sweep."""

import contextlib
import json
import math
import os
import subprocess
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Final

import av
import numpy as np
import trimesh
from PIL import ImageGrab

import scenes
from platforms.checks import StoryError, check, check_near, read_rows, say
from platforms.desktop import SCREEN, TASKBAR, WindowsUser, running_desktop
from platforms.installing import COMPILE_ENGINE, COMPILE_SECONDS, emptied
from platforms.processes import run, started
from platforms.wine import Wine, running_wine, windows_path
from tests.window import x11_messages

RUN_SECONDS: Final = 900
RAFT: Final = "my raft"
HEAVY: Final = 2500  # kg/m³.
DEPTH: Final = 2.5
VIDEO_SIZE: Final = (320, 180)
FRAME_RATE: Final = 10
GL_CONTEXT_CORE_PROFILE_BIT: Final = 1
NORMAL_PRIORITY_CLASS: Final = 0x20
BELOW_NORMAL_PRIORITY_CLASS: Final = 0x4000
POND: Final = {
    "camera": {"position": [0, 1.5, 9], "target": [0, -0.8, 0]},
    "bodies": [
        {"type": "water", "name": "pond", "size": [7, DEPTH, 4], "drag": 3, "angular_drag": 3},
        {"type": "dummy", "name": "bed", "position": [0, -DEPTH, 0], "shapes": [{"type": "plane"}]},
    ],
}
SWEEP: Final = ["-m", "app", "sweep", "saved.json", "--vary", f"{RAFT}.density=250,750,{HEAVY}", "--seconds", "10"]
OPEN_NOW: Final = "file = open('runs.csv'); print('ready', flush=True); input()"
OPEN_DURING_SWEEP: Final = """
import glob, time
print("ready", flush=True)
while not glob.glob(".ballast-*"):
    time.sleep(0.01)
file = open("runs.csv")
input()
"""
WATCH_IDLE_COMPILE: Final = """
import os, psutil, threading, time
from physics.compiling import compile_kernels
compiling = threading.Thread(target=lambda: compile_kernels(idly=True))
compiling.start()
while compiling.is_alive():
    workers = psutil.Process().children()
    if {worker.nice() for worker in workers} == {psutil.BELOW_NORMAL_PRIORITY_CLASS}:
        print("lowered", flush=True)
        for worker in workers:
            worker.kill()
        os._exit(0)
    time.sleep(0.1)
"""


def run_story(folder: Path) -> None:
    work = emptied(folder / "work")
    with running_desktop(folder) as display, running_wine(folder, display) as wine:
        say("compiling the engine under Wine, if it has changed")
        run([*wine.python, "-c", COMPILE_ENGINE], COMPILE_SECONDS, wine.variables, work, shown=True)
        _use_window(wine, work)
        _sweep(wine, work)
        _sweep_into_open_file(wine, work)
        _compile_idly(wine, work)


def _use_window(wine: Wine, work: Path) -> None:
    (work / "pond.json").write_text(json.dumps(POND), encoding="utf-8")
    # A small video, since a software renderer draws it.
    choices = {"video": {"size": "{}x{}".format(*VIDEO_SIZE), "frame_rate": FRAME_RATE}}
    (emptied(wine.settings) / "editor.json").write_text(json.dumps(choices), encoding="utf-8")
    say("opening the window")
    with WindowsUser(wine, work, "pond.json") as user:
        try:
            user.wait_until_ready()
            _check_window(user)
            _drop_raft(user, work)
            _record_sinking(user, emptied(wine.profile / "Videos"))
            _save_and_close(user, work)
        except (AssertionError, TimeoutError, subprocess.SubprocessError) as error:
            ImageGrab.grab(xdisplay=user.display).save(work / "failure.png")
            # The error holds the window's whole state, which is in the report too.
            where = "".join(traceback.format_tb(error.__traceback__))
            raise StoryError(f"the window did not do as asked (see {work}): {error!r:.300}\n{where}") from error


def _check_window(user: WindowsUser) -> None:
    facts = user.facts
    check(user.state["scale"] == 1.25, "the window is drawn at 125%")
    check(facts["work_area"] == [0, 0, SCREEN[0], SCREEN[1] - TASKBAR], "Windows knows of the taskbar")
    (left, top, right, bottom), (_, _, width, height) = facts["frame"], facts["work_area"]
    check(min(left, top, width - right, height - bottom) >= 0, f"the frame, {facts['frame']}, is clear of the taskbar")
    check(facts["swap_interval"] == 1, "frames wait for the monitor")
    check(facts["profile"] == GL_CONTEXT_CORE_PROFILE_BIT, "OpenGL has the core profile")


def _drop_raft(user: WindowsUser, work: Path) -> None:
    raft = trimesh.creation.box((1.0, 0.3, 0.8))
    raft.visual.vertex_colors = (255, 0, 0, 255)
    raft.export(file := work / f"{RAFT}.glb")
    x11_messages.drop(user.display, user.state["window"], *user.pixel_of((1.5, 0, 0.5)), [file])
    user.node(RAFT)
    start = user.state["time"]
    user.wait(lambda state: state["time"] > start + 3 and state["nodes"][RAFT]["speed"] < 0.01)
    afloat = user.node(RAFT)
    check_near("the dropped mesh's distance from the pointer", math.dist(afloat["position"][::2], (1.5, 0.5)), 0, 0.2)
    check_near("its share under water", afloat["submerged"], afloat["density"] / 1000, 0.02)
    x, y = map(round, user.pixel_of(afloat["position"]))
    around = user.screenshot(work / "screen.png").crop((x - 20, y - 10, x + 20, y + 10))
    red, green, _ = np.moveaxis(np.asarray(around, int), -1, 0)
    share = (red > green + 100).mean()
    check(share > 0.25, f"the screen shows the raft in its place: {share:.0%} of the pixels there are red")


def _record_sinking(user: WindowsUser, videos: Path) -> None:
    user.click("Record")
    user.click("Physics")
    user.enter(f"{RAFT}/density/value", str(HEAVY))
    check_near("the density typed into the Physics tab", user.node(RAFT)["density"], HEAVY, 0.01)
    user.wait(lambda state: state["nodes"][RAFT]["position"][1] < -2)
    user.click("Play")
    seconds = user.state["recorded"]
    user.click("Record")
    user.wait(lambda _: BELOW_NORMAL_PRIORITY_CLASS in user.facts["child_priorities"])
    check(user.facts["priority"] == NORMAL_PRIORITY_CLASS, "the video is saved at a lower priority than the window's")
    notice = user.wait(
        lambda state: next((text for _, text in state["notices"] if text.startswith(("Video", "The video"))), None),
        patience=RUN_SECONDS,
    )
    check(notice.startswith("Video saved"), f"the window says that it is saved: {notice}")
    (video,) = videos.iterdir()
    with av.open(video) as file:
        frames = [frame.to_ndarray(format="rgb24").astype(int) for frame in file.decode(video=0)]
    check_near("the video's number of frames", len(frames), FRAME_RATE * seconds, 1)
    check(frames[0].shape[1::-1] == VIDEO_SIZE, "they have the size that was chosen")
    rows = [np.nonzero(frame[..., 0] > frame[..., 1] + 25)[0].mean() / len(frame) for frame in (frames[0], frames[-1])]
    check(rows[1] > rows[0] + 0.15, f"the red raft sinks from {rows[0]:.0%} to {rows[1]:.0%} of the way down them")


def _save_and_close(user: WindowsUser, work: Path) -> None:
    user.xdotool("key", "ctrl+shift+s")
    user.answer_file_dialog("Save the scene", saved := work / "saved.json")
    user.notice("done", saved.name)
    raft = scenes.load(saved).bodies[-1]
    check((raft.name, getattr(raft, "density", None)) == (RAFT, HEAVY), "the host reads that density in the saved file")
    x11_messages.close(user.display, user.state["window"])
    check(user.process.wait(RUN_SECONDS) == 0 and "Traceback" not in user.log, "the window closes, with no traceback")


def _sweep(wine: Wine, work: Path) -> None:
    outputs = ["--watch", f"{RAFT}.submerged", "--csv", "runs.csv", "--plot", "runs.png"]
    run([*wine.python, *SWEEP, *outputs], RUN_SECONDS, wine.variables, work)
    rows = read_rows(work / "runs.csv")
    check([float(row[f"{RAFT}.density"]) for row in rows] == [250, 750, HEAVY], "the sweep has a row for each density")
    for row, share in zip(rows, (0.25, 0.75, 1), strict=True):
        check_near("the share under water", float(row[f"{RAFT}.submerged"]), share, 0.02)
    check((work / "runs.png").read_bytes().startswith(b"\x89PNG"), "the sweep has a plot")


@contextlib.contextmanager
def _running(wine: Wine, script: str, work: Path) -> Iterator[None]:
    """Run Python code during the block, which starts once the code has printed "ready"."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with started([*wine.python, "-c", script], env=os.environ | wine.variables, cwd=work, **pipes) as process:
        assert process.stdout
        if (line := process.stdout.readline()).strip() != "ready":
            raise StoryError(f"this did not start: {script}\n{line}{process.stdout.read()}")
        yield


def _sweep_into_open_file(wine: Wine, work: Path) -> None:
    before = (work / "runs.csv").read_bytes()
    sweep = [*wine.python, *SWEEP, "--watch", f"{RAFT}.mass", "--csv", "runs.csv"]
    with _running(wine, OPEN_NOW, work):
        said = run(sweep, RUN_SECONDS, wine.variables, work, status=2)
    check("open in another program" in said, f"a sweep into an open CSV is refused: {said.strip()}")
    with _running(wine, OPEN_DURING_SWEEP, work):
        said = run(sweep, RUN_SECONDS, wine.variables, work, status=2)
    check("runs-2.csv" in said, f"if it is opened during the sweep, the result is kept: {said.strip()}")
    check_near("the last mass there", float(read_rows(work / "runs-2.csv")[-1][f"{RAFT}.mass"]), HEAVY * 0.24, 0.01)
    check((work / "runs.csv").read_bytes() == before, "the open CSV is as it was")
    check(not any(work.glob(".ballast-*")), "no draft is left")


def _compile_idly(wine: Wine, work: Path) -> None:
    empty_cache = {"BALLAST_CACHE": windows_path(work / "cache")}
    said = run([*wine.python, "-c", WATCH_IDLE_COMPILE], RUN_SECONDS, wine.variables | empty_cache, work)
    check(said.strip() == "lowered", "an idle compile's processes are below normal priority")

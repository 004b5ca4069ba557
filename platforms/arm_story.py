"""Compiles the engine on AArch64, under qemu, and steps every type of body on one thread and on several."""

import json
import math
import sys
from pathlib import Path
from typing import Any, Final

import numpy as np

from platforms.checks import check, check_near, read_rows, say
from platforms.installing import COMPILE_ENGINE, COMPILE_SECONDS, ROOT, emptied
from platforms.processes import run
from platforms.qemu import arm_python

THREADS: Final = 3
RUN_SECONDS: Final = 1800
# In `everything`, the ball has not yet hit anything. From then on, rounding decides where the pieces go.
CALM_SECONDS: Final = 1.0
CALM_TOLERANCE: Final = 1e-3  # Metres.


def run_story(folder: Path) -> None:
    python, work = arm_python(folder), emptied(folder / "work")
    variables = {"PYTHONPATH": str(ROOT), "BALLAST_CACHE": str(folder / "cache"), "OPENBLAS_NUM_THREADS": "1"}
    say("compiling the engine under qemu, if it has changed")
    run([python, "-c", COMPILE_ENGINE], COMPILE_SECONDS, variables, work, shown=True)
    _check_yard(python, variables, work)
    _check_against_host(python, variables, work)


def _check_yard(python: Path, variables: dict[str, str], work: Path) -> None:
    def report_on(threads: int) -> Any:
        say(f"stepping the yard with BALLAST_THREADS={threads}")
        file = work / f"yard-{threads}.json"
        run([python, "-m", "platforms.yard", file], RUN_SECONDS, variables | {"BALLAST_THREADS": str(threads)}, work)
        return json.loads(file.read_text(encoding="utf-8"))

    alone = report_on(1)
    check(alone["machine"] == "aarch64", "the processor is AArch64")
    for reading in alone["readings"]:
        check_near(*reading)
    check(alone["shared_stages"] == alone["busy_helpers"] == 0, "one thread did all the work")
    shared = report_on(THREADS)
    check(
        shared["shared_stages"] > 0 and shared["busy_helpers"] == THREADS - 1,
        f"{shared['shared_stages']} stages were shared out, and all {THREADS} threads ran",
    )
    check(shared["digest"] == alone["digest"], "every step has the same bytes as on one thread")
    check(shared["readings"] == alone["readings"], "every reading is the same as on one thread")


def _check_against_host(python: Path, variables: dict[str, str], work: Path) -> None:
    say("running the gallery's `everything` from the command line, under qemu and on the host")
    command = ["-m", "app", "run", "everything", "--seconds", "6", "--csv"]
    run([python, *command, "arm.csv"], RUN_SECONDS, variables, work)
    run([sys.executable, *command, "host.csv"], RUN_SECONDS, {"PYTHONPATH": str(ROOT)}, work)
    ours, hosts = _positions(work / "arm.csv"), _positions(work / "host.csv")
    calm = [key for key in hosts if key[0] <= CALM_SECONDS]
    gap = np.max([math.dist(ours.get(key, [math.inf] * 3), hosts[key]) for key in calm])
    check_near(f"the greatest distance from the host's positions up to {CALM_SECONDS:g} s", gap, 0, CALM_TOLERANCE)
    check(np.isfinite(list(ours.values())).all(), "every position is a number")
    end = {body: position for (time, body), position in ours.items() if time == 6}
    check(
        any(body.startswith("column/") and y < 0 for body, (_, y, _) in end.items()), "a broken piece is in the water"
    )
    check(1.1 < end["figure"][0] < 3.7 and end["figure"][1] > -0.5, "the figure has been knocked onto the sheet")
    check_near("the trolley's place on its rail", end["trolley"][0], hosts[6, "trolley"][0], 0.05)


def _positions(file: Path) -> dict[tuple[float, str], list[float]]:
    """Read what `ballast run` wrote, by time and body."""
    return {(float(row["time"]), row["body"]): [float(row[axis]) for axis in "xyz"] for row in read_rows(file)}

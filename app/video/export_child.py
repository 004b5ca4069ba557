"""The child of an `Export`: it reads its job from standard input, and reports in lines that start with @."""

import contextlib
import json
import os
import pickle
import sys
import threading
from pathlib import Path
from typing import Final

from physics.errors import SceneError

NICENESS: Final = 10


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    take, video = pickle.load(sys.stdin.buffer)

    # Numba and the drivers are imported late: at low priority, and so that all their threads inherit it.
    from app.video.filming import film
    from app.video.playback import Playback
    from physics.simulation import Simulation
    from render.options import DrawOptions

    # After the imports, since on Windows a thread that waits on standard input blocks the loading of libraries.
    threading.Thread(target=_end_with_parent, args=(video.partial,), daemon=True).start()
    try:
        sim = Simulation.resumed(take.start)
        playback = Playback(sim, video.size[0] / video.size[1], take.edits, take.cameras)
        film(
            playback,
            take.end_time - sim.time,
            video,
            DrawOptions(tint_frozen=take.tint_frozen),
            lambda done, count: _report(f"progress {done / (count + 1)}"),
        )
    except SceneError as error:
        _report(f"error {json.dumps(str(error))}")
    else:
        _report("finished")


def _report(line: str) -> None:
    # A driver's warning may have left a line open.
    print(f"\n@{line}", flush=True)


def _end_with_parent(partial: Path) -> None:
    """The parent holds the pipe open, and the system closes it however the parent ends."""
    os.read(sys.stdin.fileno(), 1)
    with contextlib.suppress(OSError):
        partial.unlink()
    os._exit(1)


if __name__ == "__main__":
    main()

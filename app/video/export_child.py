"""The child of a `VideoExport`: it reads its job from standard input, and reports in lines that start with @."""

import json
import os
import pickle
import sys
import threading

from app.video.format import VideoFormat
from physics.errors import SceneError
from physics.host.processes import lower_priority, wait_until_closed


def main() -> None:
    lower_priority()
    take, video, varied = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_parent, args=(video,), daemon=True).start()

    # Numba and the drivers are imported late: at low priority, and so that all their threads inherit it.
    from app.video.frame_loop import film
    from app.video.playback import shot_of

    try:
        seconds = take.seconds(video.style.speed)
        film(shot_of(take, varied), seconds, video, lambda done, count: _report(f"progress {done / (count + 1)}"))
    except SceneError as error:
        _report(f"error {json.dumps(str(error))}")
    else:
        _report("finished")


def _report(line: str) -> None:
    # A driver's warning may have left a line open.
    print(f"\n@{line}", flush=True)


def _end_with_parent(video: VideoFormat) -> None:
    """Exit once the parent has ended. It holds standard input open for as long as it lives."""
    wait_until_closed(sys.stdin.fileno())
    video.discard_partial()
    os._exit(1)


if __name__ == "__main__":
    main()

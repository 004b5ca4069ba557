"""A user at the real window, on a private X server. Every action waits until the window has seen it."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from physics.model.settings import Camera
from render.camera import project

HERE = Path(__file__).parent
PATIENCE = 180  # Seconds, for a slow and busy machine. Nothing waits this long unless it fails.
YARD = {
    "camera": {"position": [0, 5, 10], "target": [0, 0.5, 0]},
    "bodies": [
        {"type": "dummy", "name": "floor", "shapes": [{"type": "plane"}]},
        {"type": "rigid", "name": "crate", "position": [-2, 0.5, 0]},
    ],
}


@contextmanager
def x_server(width=1280, height=720):
    """Yields the display's name."""
    read, write = os.pipe()
    command = ["Xvfb", "-displayfd", str(write), "-screen", "0", f"{width}x{height}x24", "-nolisten", "tcp", "-noreset"]
    command.append("-r")  # No repeats of a key that a busy computer is late to let go of.
    with subprocess.Popen(command, pass_fds=[write], stderr=subprocess.DEVNULL) as server:
        os.close(write)
        try:
            with os.fdopen(read) as told:
                yield f":{int(told.readline())}"
        finally:
            server.terminate()


class User:
    def __init__(self, display, folder, *arguments, **variables):
        self.display, self.videos = display, folder / "Videos"
        self._report, self._log = folder / "report.json", folder / "window.log"
        self._report.unlink(missing_ok=True)
        self.videos.mkdir(exist_ok=True)
        (folder / "user-dirs.dirs").write_text(f'XDG_VIDEOS_DIR="{self.videos}"\n')
        # An empty PATH hides any native file dialog.
        environment = (
            os.environ
            | {
                "DISPLAY": display,
                "WINDOW_REPORT": str(self._report),
                "PATH": "",
                "XDG_CONFIG_HOME": str(folder),
                "XDG_DATA_HOME": str(folder),
                "XDG_VIDEOS_DIR": str(self.videos),
                "PYTHONPATH": str(HERE.parents[1]),
            }
            | variables
        )
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, HERE / "watched_window.py", *arguments],
                cwd=folder,
                env=environment,
                stdout=log,
                stderr=log,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    @property
    def state(self):
        return self.wait(lambda state: state)

    @property
    def log(self):
        return self._log.read_text()

    def wait(self, condition, patience=PATIENCE):
        """Returns the first true result of `condition(state)`."""
        deadline, state = time.monotonic() + patience, None
        while time.monotonic() < deadline:
            assert self.process.poll() is None, f"the window ended:\n{self.log}"
            self._report.with_suffix(".seen").touch()
            if self._report.exists() and (result := condition(state := json.loads(self._report.read_text()))):
                return result
            time.sleep(0.02)
        raise TimeoutError(f"{state}\n{self.log}")

    def wait_until_ready(self):
        self.wait(lambda state: state["ready"], patience=600)  # The kernels may have to be compiled.
        self.xdotool("windowfocus", "--sync", self.state["window"])
        self.let_frames_pass(3)

    def let_frames_pass(self, count=2):
        frames = self.state["frames"]
        self.wait(lambda state: state["frames"] >= frames + count)

    def xdotool(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=os.environ | {"DISPLAY": self.display}, check=True)

    def send(self, *words):
        """ImGui takes some events only one to a frame, and shows what they did in the frame after."""
        self.xdotool(*words)
        self.let_frames_pass()
        frames = self.wait(lambda state: not state["queued"] and state["frames"])
        self.wait(lambda state: state["frames"] > frames + 1)

    def spot(self, target, across=0.5):
        """A pixel as it is, or the place in the widget of that name, once it is shown and has stopped moving."""
        if not isinstance(target, str):
            return target
        seen = None
        while (found := self.wait(lambda state: state["widgets"].get(target))) != seen:
            seen = found
            self.let_frames_pass(1)
        left, top, right, bottom = found
        return left + across * (right - left), (top + bottom) / 2

    def point_at(self, target):
        x, y = map(round, self.spot(target))
        self.xdotool("mousemove", "--window", self.state["window"], x, y)
        self.wait(lambda state: state["pointer"] == [x, y])

    def press(self, down=True, button=1):
        self.xdotool("mousedown" if down else "mouseup", button)
        self.wait(lambda state: state["down"][{1: 0, 2: 2, 3: 1}[button]] == down)

    def click(self, target, button=1):
        self.point_at(target)
        self.press(True, button)
        self.press(False, button)
        self.let_frames_pass(1)

    def drag(self, start, end, button=1):
        (x0, y0), (x1, y1) = self.spot(start), self.spot(end)
        self.point_at((x0, y0))
        self.press(True, button)
        for share in (0.3, 0.6, 1):
            self.point_at((x0 + share * (x1 - x0), y0 + share * (y1 - y0)))
        self.press(False, button)
        self.let_frames_pass(1)

    def key(self, chord):
        self.send("key", chord)

    def type(self, text, then="Return"):
        """Into the field that has, or is about to get, the keyboard."""
        self.wait(lambda state: state["typing"])
        if not text.isascii():  # xdotool would lend such a letter a key, and may take it back before the window looks.
            import x11_messages

            x11_messages.add_keys(self.display, [letter for letter in text if not letter.isascii()])
            self.let_frames_pass()
        self.xdotool("type", "--delay", 2, "--", text)
        self.key(then)

    def enter(self, field, text, then="Return"):
        self.click(field)
        self.type(text, then)
        self.wait(lambda state: not state["typing"])

    def drop(self, files, at, type_list=False):
        import x11_messages  # It needs Xlib, which only Linux has.

        x11_messages.drop(self.display, self.state["window"], *at, files, type_list)

    def fling(self, pixels):
        """To the right, letting go on the way."""
        import x11_messages

        x11_messages.fling(self.display, pixels)

    def press_close(self):
        import x11_messages

        x11_messages.close(self.display, self.state["window"])

    def open_scene(self, path, scene):
        path.write_text(json.dumps(scene))
        self.drop([path], (600, 400))
        self.discard_until(lambda state: state["title"] == path.name)
        while cross := next((name for name in self.state["widgets"] if name.endswith("/dismiss")), None):
            self.click(cross)

    def discard_until(self, opened):
        self.wait(lambda state: opened(state) or "Discard" in state["widgets"])
        if not opened(self.state):
            self.click("Discard")
        self.wait(lambda state: opened(state) and "Discard" not in state["widgets"])

    def pixel_of(self, point):
        state = self.state
        position, target, fov = state["camera"]
        left, top, width, height = state["viewport"]
        x, y, _ = project(Camera(position=position, target=target, fov=fov), point, width, height)
        return left + x, top + y

    def scroll_to(self, widget, over=(1100, 500), button=5):
        """Until it is well inside its panel."""
        while not 150 < self.state["widgets"].get(widget, [0, 0])[1] < 590:
            self.point_at(over)
            self.send("click", button)

    def choose(self, combo, option):
        self.click(combo)
        self.click(next(iter(self.wait(lambda state: [name for name in state["widgets"] if name.endswith(option)]))))

    @contextmanager
    def holding(self, key):
        self.send("keydown", key)
        yield
        self.send("keyup", key)

    def pause(self):
        self.key("space")
        self.wait(lambda state: not state["playing"])

    def node(self, name):
        return self.wait(lambda state: state["nodes"].get(name))

    def notice(self, tone, part):
        return self.wait(
            lambda state: next((text for kind, text in state["notices"] if kind == tone and part in text), 0)
        )

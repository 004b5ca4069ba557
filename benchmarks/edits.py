"""The slowest frame of the real window, as one of 10,000 resting cubes is edited. It needs a display."""

import argparse
import contextlib
import functools
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final
from unittest import mock

import moderngl

from app.window.controller import edits
from app.window.controller.editor import Editor
from app.window.document.session import Session
from app.window.main import SWITCH_INTERVAL
from benchmarks import report
from benchmarks.engines.ballast import Ballast
from benchmarks.multitudes import resting_cubes
from physics.model.bodies import Rigid
from scenes import from_dict

if TYPE_CHECKING:
    from app.window.shell.host import Host

COUNT: Final = 10_000
ROUNDS: Final = 5
FRAMES: Final = 3  # That follow each edit.
# The time of the window's thread alone. Windows counts that in ticks of 16 ms.
CLOCK, CLOCK_NAME = (
    (time.perf_counter, "wall time") if sys.platform == "win32" else (time.thread_time, "the CPU time of its thread")
)


def _move(editor: Editor, turn: int) -> None:
    editor.session.place({editor.selected: {"position": (-3.0 - 2 * turn, 0.5, -6.0)}})


# Each is given the number of the round, in which they are made in this order.
EDITS: Final[dict[str, Callable[[Editor, int], object]]] = {
    "None": lambda editor, turn: None,
    "Select": lambda editor, turn: editor.select([f"cube {5000 + turn}"]),
    "Slider of friction": lambda editor, turn: edits.set_key(editor, editor.selected, ("friction",), 0.9),
    "Slider of size": lambda editor, turn: edits.set_key(editor, editor.selected, ("shapes", "0", "size", "x"), 0.9),
    "Colour": lambda editor, turn: edits.set_key(editor, editor.selected, ("color",), "#d04030"),
    "Move": _move,
    "Rename": lambda editor, turn: edits.set_key(editor, editor.selected, ("name",), f"chosen {turn}"),
    "Add": lambda editor, turn: edits.add_node(editor, Rigid(name="new", position=(-3.0 - 2 * turn, 0.5, -3.0))),
    "Delete": lambda editor, turn: edits.remove_selected(editor),
    "Undo": lambda editor, turn: editor.undo(),
    "Redo": lambda editor, turn: editor.redo(),
}


@contextlib.contextmanager
def _window(count: int) -> Iterator[tuple["Host", Editor]]:
    """Open the window on the cubes, once they have frozen. It leaves the user's preferences and autosaves alone."""
    import pyglet

    pyglet.options.debug_gl = pyglet.options.shadow_window = False
    from app.window.shell.host import Host
    from app.window.shell.workbench import Workbench

    sys.setswitchinterval(SWITCH_INTERVAL)
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        for name in ("user_config_path", "user_data_path"):
            stack.enter_context(mock.patch(f"platformdirs.{name}", lambda *_, **__: Path(folder)))
        session, host = Session(from_dict(resting_cubes(count))), Host()
        stack.callback(host.close)
        session.playhead.step(90)
        host.content = workbench = Workbench(host, session, lambda: None)
        stack.callback(workbench.release)
        yield host, workbench.editor


def _frame(host: "Host", edit: Callable[[], object] = lambda: None) -> float:
    """Make an edit, take a sixtieth of a second and draw. Return the time in ms."""
    assert host.content is not None
    start = CLOCK()
    edit()
    host.content.update(1 / 60)
    host._draw_frame(1 / 60)
    return 1000 * (CLOCK() - start)


def _slowest_frames(host: "Host", editor: Editor, first_round: int) -> dict[str, float]:
    """Return, for each edit, the median over the rounds of its slowest frame."""
    found: dict[str, list[float]] = {name: [] for name in EDITS}
    for turn in range(first_round, first_round + ROUNDS):
        for name, edit in EDITS.items():
            times = [_frame(host, functools.partial(edit, editor, turn)), *(_frame(host) for _ in range(FRAMES))]
            found[name].append(max(times))
    return {name: sorted(times)[ROUNDS // 2] for name, times in found.items()}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.edits", description=__doc__)
    parser.add_argument("--write", action="store_true", help="rewrite the results in docs/scaling.md")
    options = parser.parse_args(arguments)
    columns: list[Any] = []
    with _window(COUNT) as (host, editor):
        with (
            mock.patch.object(moderngl.VertexArray, "render", lambda *_, **__: None),
            mock.patch.object(moderngl.Framebuffer, "clear", lambda *_, **__: None),
        ):
            _frame(host)
            for editor.session.playhead.playing in (False, True):
                columns.append(_slowest_frames(host, editor, ROUNDS * len(columns)))
        start = time.process_time()
        editor.select(())
        _frame(host, host.gl.finish)
        host.gl.finish()
        drawing, renderer = 1000 * (time.process_time() - start), host.gl.info["GL_RENDERER"]
    rows = [[name, *(f"{column[name]:.0f}" for column in columns)] for name in EDITS]
    report.publish(
        f"{report.table(['Edit', 'Paused, ms', 'Playing, ms'], rows)}\n\n"
        f"With its draws, a frame takes {drawing:.0f} ms of all cores together, on {renderer}.\n\n"
        f"{report.provenance(parser.prog, [Ballast])}\n- Clock: {CLOCK_NAME}",
        report.DOCS / "scaling.md" if options.write else None,
        "edits",
    )


if __name__ == "__main__":
    main()

"""The slowest frame of the real window, as a scene of 10,000 bodies is edited. It needs a display."""

import argparse
import contextlib
import functools
import itertools
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Final
from unittest import mock

import moderngl

from app.window.controller import edits
from app.window.controller.editor import Editor
from app.window.document.session import Session
from app.window.main import SWITCH_INTERVAL
from benchmarks import report
from benchmarks.engines.ballast import Ballast
from benchmarks.multitudes import Data, mixed_bodies, resting_cubes
from physics.model.bodies import Rigid
from physics.model.fields import WindField
from physics.model.joints import HingeJoint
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


def _body(editor: Editor, number: int) -> str:
    return editor.session.opening.bodies[1 + number].name


def _set(editor: Editor, path: str, value: object) -> None:
    edits.set_all(editor, editor.selection or ["world"], tuple(path.split(".")), value)


def _move(editor: Editor, turn: int) -> None:
    editor.session.place({editor.selected: {"position": (-3.0 - 2 * turn, 0.5, -6.0)}})


def _search(editor: Editor, text: str) -> None:
    """Put some text in the search field of World Nodes."""
    editor.outliner.search = text


def _hinge(editor: Editor, turn: int) -> None:
    a = _body(editor, 3002 + 5 * turn)
    edits.add_node(editor, HingeJoint(name="hinge", a=a, anchor=tuple(editor.session.sim.get(a, "position").tolist())))


# Each is given the number of the round, in which they are made in this order.
EDITS: Final[dict[str, Callable[[Editor, int], object]]] = {
    "None": lambda editor, turn: None,
    "Select": lambda editor, turn: editor.select([_body(editor, 5000 + 5 * turn)]),
    "Slider of friction": lambda editor, turn: _set(editor, "friction", 0.9),
    "Slider of size": lambda editor, turn: _set(editor, "shapes.0.size.x", 0.9),
    "Colour": lambda editor, turn: _set(editor, "color", "#d04030"),
    "Move": _move,
    "Rename": lambda editor, turn: _set(editor, "name", f"{turn} chosen"),
    "Duplicate": lambda editor, turn: edits.duplicate(editor),
    "Add": lambda editor, turn: edits.add_node(editor, Rigid(name="new", position=(-3.0 - 2 * turn, 0.5, -3.0))),
    "Delete": lambda editor, turn: edits.remove_selected(editor),
    "Undo": lambda editor, turn: editor.undo(),
    "Redo": lambda editor, turn: editor.redo(),
    "Select 20, far apart": lambda editor, turn: editor.select(_body(editor, turn + 499 * n) for n in range(20)),
    "Colour of those": lambda editor, turn: _set(editor, "color", "#3040d0"),
    "Add a joint": _hinge,
    "Slider of its motor": lambda editor, turn: _set(editor, "motor_speed", 1.0),
    "Search": lambda editor, turn: _search(editor, f"{turn} rigid"),
    "Rename, in a search": lambda editor, turn: _set(editor, "name", f"{turn} found"),
    "End the search": lambda editor, turn: _search(editor, ""),
}
# These wake every body, so they have their rounds after all the others.
LAST_EDITS: Final[dict[str, Callable[[Editor, int], object]]] = {
    "Add a wind": lambda editor, turn: edits.add_node(editor, WindField(name="wind", position=(-9, 9 * turn, -9))),
    "Slider of its speed": lambda editor, turn: _set(editor, "velocity.x", 1.0),
    "Slider of gravity": lambda editor, turn: edits.set_key(editor, "world", ("gravity", "y"), -9.0 - turn / 10),
}
# Each column's scene, the steps that it takes first, and whether it then plays.
COLUMNS: Final[dict[str, tuple[Callable[[int], Data], int, bool]]] = {
    "Cubes, paused": (resting_cubes, 90, False),
    "Cubes, playing": (resting_cubes, 90, True),
    "Mixed, paused": (mixed_bodies, 5, False),
}


@contextlib.contextmanager
def _window(scene: Data, steps: int) -> Iterator[tuple["Host", Editor]]:
    """Open the window on a scene, after some steps. It leaves the user's preferences and autosaves alone."""
    import pyglet

    pyglet.options.debug_gl = pyglet.options.shadow_window = False
    from app.window.shell.host import Host
    from app.window.shell.workbench import Workbench

    sys.setswitchinterval(SWITCH_INTERVAL)
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        for name in ("user_config_path", "user_data_path"):
            stack.enter_context(mock.patch(f"platformdirs.{name}", lambda *_, **__: Path(folder)))
        session, host = Session(from_dict(scene)), Host()
        stack.callback(host.end_contexts)
        stack.callback(host.close)
        session.playhead.step(steps)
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


@contextlib.contextmanager
def _without_draws() -> Iterator[None]:
    with (
        mock.patch.object(moderngl.VertexArray, "render", lambda *_, **__: None),
        mock.patch.object(moderngl.Framebuffer, "clear", lambda *_, **__: None),
    ):
        yield


def _slowest_frames(host: "Host", editor: Editor) -> dict[str, list[float]]:
    """Return, for each edit, its slowest frame in each round."""
    found: dict[str, list[float]] = {name: [] for name in EDITS | LAST_EDITS}
    for table, turn in itertools.product((EDITS, LAST_EDITS), range(ROUNDS)):
        for name, edit in table.items():
            times = [_frame(host, functools.partial(edit, editor, turn)), *(_frame(host) for _ in range(FRAMES))]
            found[name].append(max(times))
    return found


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.edits", description=__doc__)
    parser.add_argument("--write", action="store_true", help="rewrite the results in docs/scaling.md")
    options = parser.parse_args(arguments)
    columns = []
    for build, steps, playing in COLUMNS.values():
        with _window(build(COUNT), steps) as (host, editor), _without_draws():
            editor.session.playhead.playing = playing
            for _ in range(FRAMES):  # The panels are laid out in these.
                _frame(host)
            columns.append(_slowest_frames(host, editor))
    with _window(resting_cubes(COUNT), 90) as (host, editor):
        _frame(host, host.gl.finish)
        host.gl.finish()
        start = time.process_time()
        _frame(host, lambda: editor.select([_body(editor, 0)]))
        host.gl.finish()
        drawing, renderer = 1000 * (time.process_time() - start), host.gl.info["GL_RENDERER"]
    rows = [
        [name, *(f"{statistics.median(column[name]):.0f} ({max(column[name]):.0f})" for column in columns)]
        for name in columns[0]
    ]
    report.publish(
        f"{report.table(['Edit', *COLUMNS], rows)}\n\n"
        f"With its draws, a frame of the cubes takes {drawing:.0f} ms of all cores together, on {renderer}.\n\n"
        f"{report.provenance(parser.prog, [Ballast])}\n- Clock: {CLOCK_NAME}",
        report.DOCS / "scaling.md" if options.write else None,
        "edits",
    )


if __name__ == "__main__":
    main()

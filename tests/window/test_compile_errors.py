"""Failures of work that is off the window's thread reach the user, a compiler's with its own text."""

import sys
import threading
import time

import pytest
from editing_helpers import BALL, editor_of, told

from app.window.common.jobs import Jobs
from app.window.controller import editor as editing
from app.window.controller import edits, solid_types
from app.window.ui.text_wrap import abridged
from physics.errors import CompileError

MESSAGE = "The physics could not be compiled, in physics.ropes:\nTypingError: no such field"


def fail(*_, **__):
    raise CompileError(MESSAGE)


def poll_until(jobs, condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        jobs.poll()
        time.sleep(0.002)


def test_no_job_waits_for_work_that_runs_aside():
    seen, gate = [], threading.Event()
    jobs = Jobs(seen.append)
    jobs.run_aside("Waiting", lambda: gate.wait() / 0)
    jobs.run_aside("Succeeding", lambda: "unseen")
    jobs.add("Adding", lambda: 2, seen.append)
    poll_until(jobs, lambda: seen)
    jobs.abandon()
    gate.set()
    poll_until(jobs, lambda: len(seen) > 1)
    jobs.poll()
    assert seen == [2, "Waiting failed: division by zero"]


@pytest.mark.parametrize(
    ("work", "message"), [(fail, MESSAGE), (lambda: sys.exit(3), "Trying failed: it was stopped by SystemExit(3)")]
)
def test_a_failure_aside_is_told_and_a_compile_error_stays(work, message):
    editor = editor_of(BALL)
    editor.jobs.run_aside("Trying", work)
    poll_until(editor.jobs, lambda: told(editor))
    assert told(editor) == message
    editor.notices.age(3600)
    assert bool(told(editor)) == (work is fail)


def test_an_edit_whose_kernels_do_not_compile_is_dropped_and_the_next_one_lands(monkeypatch):
    editor = editor_of(BALL)
    monkeypatch.setattr(editing, "missing_kernels", lambda nodes: ["carving"])
    monkeypatch.setattr(editing, "compile_kernels", fail)
    solid_types.set_breakable(editor, ["ball"], True)
    poll_until(editor.jobs, lambda: not editor.jobs.waiting)
    assert told(editor) == MESSAGE and not editor.session.playhead.history.done
    edits.set_key(editor, "ball", ("density",), 123)
    assert editor.session.sim.get("ball", "density") == 123


def test_a_long_message_is_cut_by_lines_and_by_letters():
    assert [abridged(text, 2, 5) for text in ("a\nb", "a\nb\nc", "abcdef")] == ["a\nb", "a\nb…", "abcde…"]

"""Runs Ballast's window on Windows as the window's tests do, and adds to their report what Windows says of it.

It runs on the stand-in: `python -m platforms.windows_probe [ARGUMENT ...]`. The facts go to $WINDOW_FACTS.
"""

import contextlib
import ctypes
import json
import os
import runpy
from collections.abc import Iterator
from ctypes import wintypes
from pathlib import Path
from typing import Any, Final

import psutil

from platforms.wine_x11 import mend_child_drawing, x_window

SPI_GETWORKAREA: Final = 0x30
GL_CONTEXT_PROFILE_MASK: Final = 0x9126


def _edges(rectangle: wintypes.RECT) -> list[int]:
    return [rectangle.left, rectangle.top, rectangle.right, rectangle.bottom]


def _child_priorities() -> Iterator[int]:
    for child in psutil.Process().children():
        with contextlib.suppress(psutil.NoSuchProcess):
            yield child.nice()


def _facts(window: Any) -> dict[str, object]:
    from pyglet import gl
    from pyglet.gl import wglext_arb

    user32, handle = ctypes.CDLL("user32"), wintypes.HWND(window._hwnd)
    frame, work_area, profile = wintypes.RECT(), wintypes.RECT(), gl.GLint()
    user32.GetWindowRect(handle, ctypes.byref(frame))
    user32.SystemParametersInfoW(SPI_GETWORKAREA, 0, ctypes.byref(work_area), 0)
    gl.glGetIntegerv(GL_CONTEXT_PROFILE_MASK, profile)
    (left, top), (width, height) = window.get_location(), window.get_framebuffer_size()
    return {
        "x_window": x_window(window),
        "frame": _edges(frame),
        "inside": [left, top, left + width, top + height],
        "work_area": _edges(work_area),
        "profile": profile.value,
        "swap_interval": wglext_arb.wglGetSwapIntervalEXT(),
        "priority": psutil.Process().nice(),
        "child_priorities": list(_child_priorities()),
    }


def main() -> None:
    import pyglet

    pyglet.options.shadow_window = False  # As the window sets it, which is now too late.
    from app.window.shell.host import Host

    mend_child_drawing(Host)
    draw = Host._draw_frame

    def draw_and_report(window: Any, elapsed: float) -> None:
        draw(window, elapsed)
        window._window = (facts := _facts(window))["x_window"]  # Where pyglet keeps it on X11.
        file = Path(os.environ["WINDOW_FACTS"])
        file.with_suffix(".new").write_text(json.dumps(facts), encoding="utf-8")
        file.with_suffix(".new").replace(file)

    Host._draw_frame = draw_and_report  # type: ignore[method-assign, assignment]
    runpy.run_module("tests.window.watched_window", run_name="__main__")


if __name__ == "__main__":
    main()

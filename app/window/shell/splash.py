"""The first screen: it shows progress while the engine is compiled and the scene is built, or why it cannot be."""

import importlib
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Final

from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.common.jobs import in_background
from app.window.ui import theme, widgets
from app.window.ui.theme import px
from physics.compiling import compile_kernels
from physics.errors import CompileError
from physics.model.scene import Scene

if TYPE_CHECKING:
    from app.window.document.session import Session

ERROR_SIZE: Final = (760, 260)  # Of the box that holds a compiler's text.


class Splash:
    """Compiles the kernels and builds the session in the background, and calls `ready` with it."""

    def __init__(
        self,
        scene: Scene,
        source: Path | None,
        ready: Callable[["Session", list[Path]], None],
        close: Callable[[], None],
    ) -> None:
        self._ready, self._close = ready, close
        self._dropped: list[Path] = []
        self.compiled: float | None = None
        self.failure: CompileError | None = None
        self._session = in_background(lambda: self._prepare(scene, source))

    def _prepare(self, scene: Scene, source: Path | None) -> "Session":
        compile_kernels(self._note_progress, scene.all_nodes)
        self.compiled = None
        # The editor brings in Numba and the mesh libraries, which would hold up the first picture.
        importlib.import_module("app.window.controller.editor")
        from app.window.document.session import Session
        from render.gpu.programs import noise_texels

        in_background(noise_texels)  # For the first picture. Most of it runs without the GIL.
        return Session(scene, source)

    def _note_progress(self, done: int, total: int) -> None:
        self.compiled = done / max(total, 1)

    def update(self, elapsed: float) -> bool:
        if self._session.done():
            if isinstance(error := self._session.exception(), CompileError):
                self.failure = error
            else:
                self._ready(self._session.result(), self._dropped)
        return False  # A few frames a second leave the cores to the compiler.

    def drop(self, paths: list[Path], at: tuple[float, float]) -> None:
        self._dropped += paths

    def ask_to_close(self) -> None:
        self._close()

    def draw(self) -> None:
        if self.failure is None:
            self._draw_progress()
        else:
            self._draw_failure(str(self.failure))

    def _draw_failure(self, message: str) -> None:
        size, flags = imgui.get_io().display_size, imgui.WindowFlags_
        imgui.set_next_window_pos(ImVec2(size.x / 2, size.y / 2), imgui.Cond_.always, ImVec2(0.5, 0.5))
        imgui.push_style_var(imgui.StyleVar_.window_padding, ImVec2(px(24), px(20)))
        imgui.begin("failure", None, flags.no_decoration | flags.always_auto_resize | flags.no_move | flags.no_docking)
        imgui.pop_style_var()
        with theme.font(22, bold=True):
            widgets.text("Ballast cannot start")
        imgui.begin_child("message", ImVec2(*map(px, ERROR_SIZE)), imgui.ChildFlags_.borders)
        widgets.paragraph(message)
        imgui.end_child()
        if widgets.button("Copy the text"):
            imgui.set_clipboard_text(widgets.printable(message))
        imgui.same_line()
        if widgets.button("Quit", fill=theme.ACCENT):
            self._close()
        imgui.end()

    def _draw_progress(self) -> None:
        size, share = imgui.get_io().display_size, self.compiled
        imgui.set_next_window_pos(ImVec2(0, 0))
        imgui.set_next_window_size(size)
        imgui.begin(
            "splash",
            None,
            imgui.WindowFlags_.no_decoration | imgui.WindowFlags_.no_background | imgui.WindowFlags_.no_inputs,
        )
        x, y = size.x / 2, size.y / 2
        widgets.logo(ImVec2(x, y - px(96) + px(4) * math.sin(2 * imgui.get_time())), px(38))
        with theme.font(36, bold=True):
            widgets.put_text(x, y - px(20), "Ballast", align=0.5)
        imgui.set_cursor_screen_pos(ImVec2(x - px(160), y + px(24)))
        widgets.progress_bar(share, px(320))
        if share is None:
            widgets.put_text(x, y + px(54), "Setting up the scene…", theme.MUTED, 0.5)
        else:
            widgets.put_text(x, y + px(54), f"Compiling the physics for this computer… {share:.0%}", align=0.5)
            widgets.put_text(x, y + px(76), "This happens once. Later starts are quick.", theme.MUTED, 0.5)
        imgui.end()

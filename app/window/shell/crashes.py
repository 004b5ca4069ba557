"""What becomes of an error that nothing expected: the scene is saved, a log is written, and the user is told."""

import contextlib
import platform
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Final

import platformdirs
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

import scenes
from app.commands.terminal import report
from app.window.ui import theme, widgets
from app.window.ui.theme import px
from physics.errors import SceneError
from physics.model.scene import Scene
from scenes.writer import installed_version

if TYPE_CHECKING:
    from app.window.shell.host import Host
    from app.window.shell.workbench import Workbench

WIDTH: Final = 560


@dataclass(frozen=True)
class CrashReport:
    """What an unexpected error was, and where the scene and the log went.

    A path is None if that file is not written.
    """

    cause: str
    scene: Path | None
    log: Path | None

    def sentences(self) -> list[str]:
        """Return what to tell the user about the two files."""
        saved = [f"Your scene is saved as {self.scene}"] * bool(self.scene)
        return [*saved, f"The details are in {self.log}" if self.log else "No log could be written."]


def write_crash_report(error: Exception, scene: Scene | None) -> CrashReport:
    """Save the scene and a log of an error in a new folder, as far as that can be done."""
    cause, details = f"{type(error).__name__}: {error}", traceback.format_exception(error)
    try:
        (home := platformdirs.user_data_path("ballast", appauthor=False) / "crashes").mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-%H%M%S-"), dir=home))
    except OSError:
        return CrashReport(cause, None, None)
    saved, log = None, None
    if scene is not None:
        try:
            scenes.save(scene, folder / "scene.json")
            saved = folder / "scene.json"
        except Exception as second:  # Whatever broke the window may break this too.
            details += ["\nThe scene could not be saved:\n", *traceback.format_exception(second)]
    head = f"Ballast {installed_version()}, Python {platform.python_version()}, {platform.platform()}\n\n"
    with contextlib.suppress(OSError):
        (folder / "log.txt").write_text(head + "".join(details), encoding="utf-8", errors="replace")
        log = folder / "log.txt"
    return CrashReport(cause, saved, log)


class CrashGuard:
    """Turns the window's loop. After an error in the editor, it shows a `CrashScreen` in the editor's place."""

    def __init__(self, host: "Host", close: Callable[[], None]) -> None:
        self._host, self._close = host, close
        self.workbench: Workbench | None = None

    def tick(self) -> None:
        """Run one turn of the loop, and catch an error in the editor."""
        host, workbench = self._host, self.workbench
        try:
            host.tick()
        except Exception as error:
            if workbench is None or host.content is not workbench:
                raise
            found = write_crash_report(error, workbench.editor.session.opening)
            report(f"{found.cause}. {'. '.join(found.sentences())}")
            _abandon_frame()
            host.content = CrashScreen(found, lambda: self._resume(workbench), self._close)

    def _resume(self, workbench: "Workbench") -> None:
        # In case it was playing, or showing the selection, that failed.
        self._host.content = workbench
        workbench.editor.session.playhead.pause()
        workbench.editor.select(())

    @contextlib.contextmanager
    def last_resort(self) -> Iterator[None]:
        """Turn an error that the window cannot outlive into a crash report and a SceneError, which ends the command."""
        try:
            yield
        except SceneError:
            raise
        except Exception as error:
            found = write_crash_report(error, self.workbench.editor.session.opening if self.workbench else None)
            raise SceneError(f"the window had to close ({found.cause}). {'. '.join(found.sentences())}") from None


def _abandon_frame() -> None:
    """Close the ImGui windows, and pop the styles, that an error left open."""
    context = imgui.get_current_context()
    if context is not None and context.within_frame_scope:
        io = imgui.get_io()
        io.config_error_recovery_enable_assert = io.config_error_recovery_enable_debug_log = False
        imgui.end_frame()
        io.config_error_recovery_enable_assert = True


class CrashScreen:
    """Tells the user of an error, and offers to go back to the scene or to quit."""

    def __init__(self, found: CrashReport, resume: Callable[[], None], close: Callable[[], None]) -> None:
        self._found, self._resume, self.ask_to_close = found, resume, close

    def update(self, elapsed: float) -> bool:
        return False

    def drop(self, paths: list[Path], at: tuple[float, float]) -> None:
        """Ignore dropped files: nothing opens until the user has gone back."""

    def draw(self) -> None:
        found, size, flags = self._found, imgui.get_io().display_size, imgui.WindowFlags_
        imgui.set_next_window_pos(ImVec2(size.x / 2, size.y / 2), imgui.Cond_.always, ImVec2(0.5, 0.5))
        imgui.push_style_var(imgui.StyleVar_.window_padding, ImVec2(px(24), px(20)))
        imgui.begin("crash", None, flags.no_decoration | flags.always_auto_resize | flags.no_move | flags.no_docking)
        imgui.pop_style_var()
        with theme.font(22, bold=True):
            widgets.text("Something went wrong in Ballast")
        widgets.paragraph(found.cause[:300], theme.RED, px(WIDTH))
        for sentence in found.sentences():
            widgets.paragraph(sentence, width=px(WIDTH))
        imgui.spacing()
        if widgets.button("Back to the scene", fill=theme.ACCENT):
            self._resume()
        imgui.same_line()
        if found.log and widgets.button("Copy the folder's path"):
            imgui.set_clipboard_text(widgets.printable(str(found.log.parent)))
        imgui.same_line()
        if widgets.button("Quit"):
            self.ask_to_close()
        imgui.end()

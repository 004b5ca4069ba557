"""The operating system's window: it feeds input to ImGui, and calls a screen to fill each frame."""

import time
from pathlib import Path
from typing import Any, Final, Protocol

import moderngl
import numpy as np
import pyglet
from imgui_bundle import imgui, implot
from pyglet.window import mouse

from app.window.platforms.gl_context import enable_vsync, prepare_config
from app.window.platforms.input_events import Keyboard, enable_sideways_scroll, pointer_row, wheel_motion
from app.window.platforms.placement import SMALLEST, pixels_per_unit, place_window
from app.window.platforms.scene_keys import SceneKeys
from app.window.platforms.x11 import RepairedWindow
from app.window.settings.preferences import Preferences
from app.window.ui import theme
from app.window.ui.ui_renderer import UiRenderer
from physics.errors import SceneError

# A window that holds this size several times over is drawn larger, whatever the monitor says of itself.
ROOMY: Final = (1760, 990)
# ImGui needs a few frames after the last input, for queued events and tooltips.
ALERT_SECONDS: Final = 1.0
IDLE_INTERVAL: Final = 0.1

BUTTONS: Final = {mouse.LEFT: 0, mouse.RIGHT: 1, mouse.MIDDLE: 2}
CURSORS: Final[dict[int, str]] = {
    imgui.MouseCursor_.text_input: pyglet.window.Window.CURSOR_TEXT,
    imgui.MouseCursor_.resize_all: pyglet.window.Window.CURSOR_SIZE,
    imgui.MouseCursor_.resize_ns: pyglet.window.Window.CURSOR_SIZE_UP_DOWN,
    imgui.MouseCursor_.resize_ew: pyglet.window.Window.CURSOR_SIZE_LEFT_RIGHT,
    imgui.MouseCursor_.hand: pyglet.window.Window.CURSOR_HAND,
}


def _icon(side: int = 64) -> pyglet.image.ImageData:
    y, x = np.meshgrid(*[np.linspace(-1, 1, side)] * 2, indexing="ij")
    pixels = np.where(y[..., None] > 0, theme.ACCENT, theme.WATER)
    pixels[..., 3] = np.clip(np.minimum(0.97 - np.hypot(x, y), abs(y) - 0.04) * side / 2, 0, 1)
    return pyglet.image.ImageData(side, side, "RGBA", (255 * pixels).astype(np.uint8).tobytes())


class WindowContent(Protocol):
    """What fills the window."""

    def update(self, elapsed: float) -> bool:
        """Let time pass, and return whether frames are wanted at the full rate."""

    def draw(self) -> None: ...

    def drop(self, paths: list[Path], at: tuple[float, float]) -> None: ...

    def ask_to_close(self) -> None: ...


class Host(RepairedWindow):
    """The operating system's window, with its OpenGL and ImGui contexts. Places are in pixels, from the top left."""

    def __init__(self) -> None:
        self.content: WindowContent | None = None
        self.scene_keys: SceneKeys | None = None
        self.preferences = Preferences.load()
        self.frame_rate: float | None = None  # When things last moved.
        self._counted = (0, 0.0)  # Frames, and the time that they took.
        self._last_input = self._last_tick = self._last_draw = self._rest_until = time.perf_counter()
        self._cursor: int = imgui.MouseCursor_.arrow
        self._input_error: Exception | None = None
        self._has_popup = False  # A menu or a dialog.
        imgui.create_context()
        self._io = imgui.get_io()
        self._keyboard = Keyboard(self._io)
        placement = place_window(pyglet.display.get_display().get_default_screen(), self.preferences.size)
        try:
            config, placed = prepare_config(), placement.corner is None
            super().__init__(*placement.size, "Ballast", resizable=True, visible=placed, file_drops=True, config=config)
            self.gl = moderngl.create_context(require=330)
        except Exception as problem:  # Each platform, and each library, has its own kind.
            raise SceneError(
                f"the window needs OpenGL 3.3, and could not get it ({problem!r}); try updating the graphics driver"
            ) from problem
        self.set_icon(_icon())
        self.set_minimum_size(*placement.smallest)
        if placement.corner is not None:
            self.set_location(*placement.corner)
            self.set_visible()
        enable_vsync(self)
        enable_sideways_scroll(self)
        self.ui = UiRenderer(self.gl)
        self._io.set_ini_filename("")
        self._io.config_flags |= imgui.ConfigFlags_.docking_enable
        platform = imgui.get_platform_io()
        platform.platform_get_clipboard_text_fn = lambda _: self.get_clipboard_text()
        platform.platform_set_clipboard_text_fn = lambda _, text: self.set_clipboard_text(text)
        theme.load_fonts()
        self._styled_for = 0.0

    def tick(self) -> None:
        """Run one turn of the loop. With no input and nothing moving, few turns draw."""
        assert self.content is not None
        if error := self._input_error:
            self._input_error = None
            raise error
        now = time.perf_counter()
        elapsed, self._last_tick = now - self._last_tick, now
        self.switch_to()
        changing = self.content.update(elapsed)
        if changing or now - self._last_input < ALERT_SECONDS or now > self._rest_until:
            self._draw_frame(now - self._last_draw)
            if changing:
                self._count_frame(elapsed)
            self._last_draw, self._rest_until = now, time.perf_counter() + IDLE_INTERVAL

    def end_contexts(self) -> None:
        """Leave ImGui and pyglet as they were found, so that a script can open another window."""
        if implot.get_current_context():
            implot.destroy_context()
        imgui.destroy_context()
        pyglet.window.Window._enable_event_queue = True  # Else a new window gets events while it is being made.

    def size_to_remember(self) -> tuple[int, int] | None:
        """Return the size for the preferences, or None while the window is minimised."""
        width, height = self.get_size()
        shrink = pixels_per_unit(self.scale)
        return (round(width / shrink), round(height / shrink)) if min(width, height) >= 100 else None

    def _count_frame(self, elapsed: float) -> None:
        frames, seconds = self._counted = self._counted[0] + 1, self._counted[1] + elapsed
        if seconds >= 0.5:
            self.frame_rate, self._counted = frames / seconds, (0, 0.0)

    def _draw_frame(self, elapsed: float) -> None:
        assert self.content is not None
        width, height = self.get_framebuffer_size()
        if width < 1 or height < 1:  # Minimised.
            return
        # A window too small for the monitor's scale gets a smaller one, so that everything stays in reach.
        wanted = self.preferences.scale or max(self.scale, min(width / ROOMY[0], height / ROOMY[1]) // 0.5 * 0.5)
        scale = max(1.0, min(wanted, round(min(width / SMALLEST[0], height / SMALLEST[1]), 1)))
        if scale != self._styled_for:
            theme.apply(scale)
            self._styled_for = scale
        self._io.display_size, self._io.delta_time = imgui.ImVec2(width, height), max(elapsed, 1e-4)
        imgui.new_frame()
        self.content.draw()
        self._has_popup = imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
        imgui.render()
        if self.ui.draw(imgui.get_draw_data(), theme.BACKDROP):
            self.flip()
        if (cursor := imgui.get_mouse_cursor()) != self._cursor:
            self._cursor = cursor
            self.set_mouse_cursor(self.get_system_mouse_cursor(CURSORS.get(cursor)))

    def draw(self, dt: float) -> None:
        """Do nothing. pyglet calls it while a window is dragged on Windows, and would flip to a stale buffer."""

    def dispatch_event(self, *event: Any) -> Any:
        """Handle an event, and keep an error for the next tick: on Windows and macOS, ctypes would drop it."""
        self._last_input = time.perf_counter()
        try:
            return super().dispatch_event(*event)
        except Exception as error:
            self._input_error = self._input_error or error
            return None

    def on_expose(self) -> None:
        self.ui.invalidate()

    def on_close(self) -> None:
        if self.content is not None:
            self.content.ask_to_close()

    def on_file_drop(self, x: float, y: float, paths: list[str]) -> None:
        scale = pixels_per_unit(self.scale)  # The mouse comes in pixels everywhere, but a drop does not.
        if self.content is not None:
            self.content.drop([Path(path) for path in paths], (x * scale, self.get_framebuffer_size()[1] - y * scale))

    def on_mouse_motion(self, x: float, y: float, *_: float) -> None:
        self._io.add_mouse_pos_event(x, pointer_row(y, self.get_framebuffer_size()[1]))

    def on_mouse_drag(self, x: float, y: float, *_: float) -> None:
        self.on_mouse_motion(x, y)

    def on_mouse_leave(self, *_: float) -> None:
        if not imgui.is_any_mouse_down():
            self._io.add_mouse_pos_event(-imgui.FLT_MAX, -imgui.FLT_MAX)

    def on_mouse_press(self, x: float, y: float, button: int, _: int) -> None:
        self._send_button(x, y, button, True)

    def on_mouse_release(self, x: float, y: float, button: int, _: int) -> None:
        self._send_button(x, y, button, False)

    def _send_button(self, x: float, y: float, button: int, down: bool) -> None:
        self.on_mouse_motion(x, y)
        if button in BUTTONS:
            self._io.add_mouse_button_event(BUTTONS[button], down)

    def on_mouse_scroll(self, x: float, y: float, scroll_x: float, scroll_y: float) -> None:
        self.on_mouse_motion(x, y)
        self._io.add_mouse_wheel_event(*wheel_motion(scroll_x, scroll_y))

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        is_busy = self._io.want_text_input or self._has_popup
        if not (self.scene_keys and self.scene_keys.press(symbol, modifiers, is_busy)):
            self._keyboard.press(symbol, modifiers)

    def on_key_release(self, symbol: int, _: int) -> None:
        self._keyboard.release(symbol)
        if self.scene_keys:
            self.scene_keys.release(symbol)

    def on_text(self, text: str) -> None:
        self._keyboard.type(text)

    def on_deactivate(self) -> None:
        """Release every key. Those that go up in another window would stay down, in ImGui and in pyglet."""
        self._io.clear_input_keys()
        if self.scene_keys:
            self.scene_keys.let_go()
        getattr(self, "pressed_keys", set()).clear()

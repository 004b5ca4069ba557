"""Each platform's branch of the window, with fakes in place of the systems that are not at hand."""

import contextlib
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import pyglet
import pytest
from imgui_bundle import imgui

pyglet.options.shadow_window = False  # Importing pyglet's keys would open it, and there may be no display.

from pyglet.window import key  # noqa: E402

from app.window.platforms import event_loop, file_dialogs, gl_context, input_events, placement, shortcuts  # noqa: E402

PLATFORMS = ("linux", "win32", "darwin")


def screen(width, height, scale, taskbar=0, left=0):
    work = SimpleNamespace(left=left, top=0, right=width, bottom=height - taskbar)
    info = SimpleNamespace(rcWork=work)
    return SimpleNamespace(width=width, height=height, get_scale=lambda: scale, _get_monitor_info=lambda: info)


@pytest.mark.parametrize("remembered", [None, (5000, 3000), (1000, 500)])
@pytest.mark.parametrize(
    ("width", "height", "scale"), [(1600, 1000, 1.25), (1920, 1080, 1.5), (1366, 768, 1), (3840, 2160, 1)]
)
def test_on_windows_the_frame_is_centred_clear_of_the_taskbar(width, height, scale, remembered):
    placed = placement.place_window(screen(width, height, scale, taskbar=60, left=40), remembered, "win32")
    (x, y), (across, down) = placed.corner, placed.size
    assert x - 8 * scale >= 40 and x + across + 8 * scale <= width
    assert y - 31 * scale >= 0 and y + down + 8 * scale <= height - 60
    assert x - 40 == pytest.approx(width - x - across, abs=1)
    assert placed.smallest[0] <= across and placed.smallest[1] <= down
    assert (placed.size == remembered) == (remembered == (1000, 500))


def test_on_macos_a_new_window_is_in_points_and_clear_of_the_dock():
    laptop = screen(1440, 900, 2.0)
    assert placement.place_window(laptop, None, "darwin") == placement.Placement((1440, 750), (960, 600), None)
    assert placement.place_window(laptop, (1400, 850), "darwin").size == (1400, 850)


def test_on_linux_a_window_grows_with_the_scale_and_is_left_to_the_manager():
    large = placement.Placement((2880, 1720), (1920, 1200), None)
    assert placement.place_window(screen(3840, 2160, 2.0), None, "linux") == large
    assert placement.place_window(screen(1280, 720, 1.0), None, "linux").size == (1280, 720)


def test_only_macos_measures_in_points_and_says_cmd():
    assert [placement.pixels_per_unit(2.0, platform) for platform in PLATFORMS] == [1, 1, 2]
    assert [shortcuts.shortcut_label("Ctrl+S", platform) for platform in PLATFORMS] == ["Ctrl+S", "Ctrl+S", "Cmd+S"]


@pytest.mark.parametrize("platform, y", [("win32", 600), ("linux", 599), ("darwin", 599)])
def test_the_pointer_on_the_top_row_is_on_row_0(platform, y):
    assert input_events.pointer_row(y, 600, platform) == 0


def test_scrolling_on_macos_has_the_signs_of_appkit():
    assert [input_events.wheel_motion(1, 2, platform) for platform in PLATFORMS] == [(-1, 2), (-1, 2), (1, -2)]


@pytest.mark.parametrize("platform", PLATFORMS)
def test_sideways_scrolling_is_added_on_windows(platform):
    window = SimpleNamespace(_event_handlers={}, _view_event_handlers={}, _mouse_x=3, _mouse_y=4, dispatch_event=Mock())
    input_events.enable_sideways_scroll(window, platform)
    assert list(window._event_handlers) == list(window._view_event_handlers) == [0x020E] * (platform == "win32")
    for handler in window._event_handlers.values():
        assert handler(0x020E, (-240 & 0xFFFF) << 16 | 0x8, 0) == 0
        window.dispatch_event.assert_called_once_with("on_mouse_scroll", 3, 4, -2, 0)


@pytest.fixture
def keyboard():
    context = imgui.create_context()
    io = imgui.get_io()
    io.set_ini_filename("")
    io.display_size, io.config_mac_osx_behaviors = imgui.ImVec2(200, 200), False
    io.backend_flags |= imgui.BackendFlags_.renderer_has_textures
    yield input_events.Keyboard(io)
    imgui.destroy_context(context)


def presses_and_is_down(which):
    presses = 0
    for _ in range(6):
        imgui.new_frame()
        presses, down = presses + imgui.is_key_pressed(which, False), imgui.is_key_down(which)
        imgui.end_frame()
    return presses, down


@pytest.mark.parametrize(("modifiers", "stays"), [(0, True), (key.MOD_CTRL, True), (key.MOD_COMMAND, False)])
def test_an_arrow_with_cmd_needs_no_release(keyboard, modifiers, stays):
    keyboard.press(key.LEFT, modifiers)
    assert presses_and_is_down(imgui.Key.left_arrow) == (1, stays)


def test_cmd_stays_down_and_takes_earlier_keys_up_with_it(keyboard):
    keyboard.press(key.RIGHT, 0)
    keyboard.press(key.LCOMMAND, key.MOD_COMMAND)
    assert presses_and_is_down(imgui.Key.right_arrow) == (1, True) and imgui.get_io().key_super
    keyboard.release(key.LCOMMAND)
    assert presses_and_is_down(imgui.Key.right_arrow) == (0, False) and not imgui.get_io().key_super


@pytest.mark.parametrize("pieces", [["é\U0001f600\r"], ["é", "\ud83d", "\ude00"]], ids=["whole", "halves"])
def test_an_emoji_reaches_a_field(keyboard, pieces):
    text = ""
    for frame in range(8):
        for piece in pieces * (frame == 4):
            keyboard.type(piece)
        imgui.new_frame()
        if frame == 1:
            imgui.set_keyboard_focus_here()
        text = imgui.input_text("name", text)[1]
        imgui.end_frame()
    assert text == "é\U0001f600"


@pytest.mark.parametrize("platform", PLATFORMS)
def test_only_windows_needs_a_shadow_window_and_its_own_vsync(platform, monkeypatch):
    made, window = [], Mock()
    monkeypatch.setattr(pyglet.options, "shadow_window", False)
    monkeypatch.setattr(pyglet.gl, "_create_shadow_window", lambda: made.append(pyglet.options.shadow_window))
    config = gl_context.prepare_config(platform)
    gl_context.enable_vsync(window, platform)
    assert (config.major_version, config.minor_version, config.forward_compatible) == (3, 3, True)
    assert made == [call.args[0] for call in window.context.set_vsync.mock_calls] == [True] * (platform == "win32")


@pytest.mark.parametrize(("platform", "offered"), [("win32", "/scenes/a.json"), ("darwin", "a.json"), ("linux", None)])
def test_what_a_file_dialog_offers(platform, offered, monkeypatch):
    monkeypatch.setattr(file_dialogs.native, "save_file", lambda title, start, *_: start)
    monkeypatch.setattr(file_dialogs.native, "open_file", lambda title, start, filters, _: (start, filters[1]))
    assert file_dialogs.open_file_dialog("Save", "/scenes/a.json", [".json"], True, platform) == offered
    opened = file_dialogs.open_file_dialog("Open", "/scenes/", [".obj"], False, platform)
    assert opened == (offered and ("/scenes/", "*.obj *.OBJ"))


class FakeSystem:
    """Stands for pyglet's loop. Like one that ticks in a ctypes callback, it drops errors and is slow to exit."""

    def __init__(self, monkeypatch):
        self.events, self.turns_left, self.scheduled, self.cocoa = 0, 10, [], Mock()
        self.cocoa.AutoReleasePool = contextlib.nullcontext
        clock = SimpleNamespace(
            schedule_interval=lambda tick, _: self.scheduled.append(tick), unschedule=self.scheduled.remove
        )
        app = SimpleNamespace(run=self.run, exit=self.exit, platform_event_loop=self)
        monkeypatch.setattr(event_loop, "pyglet", SimpleNamespace(app=app, clock=clock))
        monkeypatch.setitem(sys.modules, "pyglet.app.cocoa", self.cocoa)

    def run(self, interval):
        while self.turns_left:
            self.turns_left -= 1
            with contextlib.suppress(BaseException):
                self.scheduled[0](0.0)
            self.step(0.0)

    def exit(self):
        self.turns_left = 1

    def step(self, timeout):
        timed_out, self.events = not self.events, max(self.events - 1, 0)
        return timed_out


@pytest.mark.parametrize("platform", PLATFORMS)
def test_an_error_in_a_tick_ends_the_loop_and_is_raised(platform, monkeypatch):
    system, tick = FakeSystem(monkeypatch), Mock(side_effect=[None, ZeroDivisionError])
    with pytest.raises(ZeroDivisionError):
        event_loop.run_loop(tick, 0.01, platform)
    assert tick.call_count == 2 and not system.scheduled


@pytest.mark.parametrize(("platform", "left"), [("linux", [250, 249, 248]), ("darwin", [250, 50, 0])])
def test_macos_takes_waiting_events_between_ticks_up_to_a_limit(platform, left, monkeypatch):
    system, seen = FakeSystem(monkeypatch), []
    system.events = 250
    event_loop.run_loop(lambda: seen.append(system.events), 0.01, platform)
    assert seen[:3] == left


@pytest.mark.parametrize("platform", PLATFORMS)
def test_cmd_q_presses_the_close_button(platform, monkeypatch):
    cocoa = FakeSystem(monkeypatch).cocoa
    event_loop.run_loop(lambda: None, 0.01, platform)
    actions = {call.args[3]: call.args[2] for call in cocoa.add_menu_item.mock_calls}
    assert actions == ({"h": "hide:", "q": "performClose:"} if platform == "darwin" else {})
    assert cocoa.NSApplication.sharedApplication().setMainMenu_.called == (platform == "darwin")

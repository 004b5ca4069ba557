"""Runs pyglet's event loop so that errors, input and quitting go the same way on each platform."""

import importlib
import sys
from collections.abc import Callable
from typing import Any, Final

import pyglet

# Between two ticks. The limit keeps a flood of input from stopping the picture.
MOST_EVENTS: Final = 200


def run_loop(tick: Callable[[], None], interval: float, platform: str = sys.platform) -> None:
    """Call `tick` every `interval` seconds until `pyglet.app.exit`. An error in it ends the loop, and is raised."""
    errors: list[BaseException] = []

    def guarded_tick(_: float) -> None:
        # On an M1, and on Windows while the window is dragged, this runs in a ctypes callback, which drops errors.
        if errors:
            return
        try:
            tick()
        except BaseException as error:
            errors.append(error)
            pyglet.app.exit()

    if platform == "darwin":
        _install_mac_menu()
        _drain_events_in_each_step(pyglet.app.platform_event_loop)
    pyglet.clock.schedule_interval(guarded_tick, interval)
    try:
        pyglet.app.run(None)
    finally:
        pyglet.clock.unschedule(guarded_tick)
    if errors:
        raise errors[0]


def _install_mac_menu() -> None:
    """Replace pyglet's menu, whose Quit ends the process at once, with one whose Quit presses the close button."""
    cocoa = importlib.import_module("pyglet.app.cocoa")
    with cocoa.AutoReleasePool():
        bar, heading, menu = cocoa.NSMenu.alloc().init(), cocoa.NSMenuItem.alloc().init(), cocoa.NSMenu.alloc().init()
        cocoa.add_menu_item(menu, "Hide Ballast", "hide:", "h")
        cocoa.add_menu_item(menu, "Quit Ballast", "performClose:", "q")
        heading.setSubmenu_(menu)
        bar.addItem_(heading)
        cocoa.NSApplication.sharedApplication().setMainMenu_(bar)
        for owned in (menu, heading, bar):
            owned.release()


def _drain_events_in_each_step(loop: Any) -> None:
    """Make a step of the Cocoa loop take all waiting events. It takes one, and a trackpad sends several a frame.

    This is not done in the tick, which also runs during a live resize, whose events must be left to AppKit.
    """
    take_one = loop.step  # It says whether it timed out.

    def step(timeout: float | None = None) -> bool:
        if take_one(timeout):
            return True
        for _ in range(MOST_EVENTS - 1):
            if take_one(0.0):
                break
        return False

    loop.step = step

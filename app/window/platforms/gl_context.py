"""Gets the same kind of OpenGL context on each platform: 3.3 core, in step with the monitor."""

import sys
from typing import Any

import pyglet


def prepare_config(platform: str = sys.platform) -> Any:
    """Return the config for pyglet's window, and make sure that pyglet heeds it. Too old a driver may raise."""
    wanted = {"major_version": 3, "minor_version": 3, "forward_compatible": True, "double_buffer": True}
    if platform == "win32":
        # WGL offers core contexts only while another context is current. Without one, pyglet ignores the version.
        pyglet.options.shadow_window = True
        pyglet.gl._create_shadow_window()
        wanted["depth_size"] = 24  # Unused, but then the driver picks the pixel format of any other pyglet window.
    return pyglet.gl.Config(**wanted)  # type: ignore[abstract]


def enable_vsync(window: Any, platform: str = sys.platform) -> None:
    """Make each flip of a pyglet window wait for the monitor."""
    if platform == "win32":  # There the window's own `set_vsync` always turns it off.
        window.context.set_vsync(True)

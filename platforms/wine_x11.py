"""Reaches Wine's X11 driver from a pyglet window. It runs on the stand-in."""

import ctypes
from ctypes import wintypes
from typing import Any, Final

X11DRV_ESCAPE: Final = 6789
X11DRV_SET_DRAWABLE: Final = 0
INCLUDE_INFERIORS: Final = 1


class _SetDrawable(ctypes.Structure):
    """A request that is private to the driver, as Wine 8.0 lays it out."""

    _fields_ = (("code", ctypes.c_int), ("drawable", ctypes.c_uint64), ("mode", ctypes.c_int), ("area", wintypes.RECT))


def x_window(window: Any) -> int:
    """Return the id of the X window that Wine shows a pyglet window in."""
    return int(ctypes.CDLL("user32").GetPropW(wintypes.HWND(window._hwnd), "__wine_x11_whole_window"))


def mend_child_drawing(window_class: Any) -> None:
    """Make Wine 8.0 show what a class of pyglet window draws.

    pyglet draws in a child window, whose frames Wine copies to the parent's X window. Debian's build copies them to
    drawable 0 instead, and ignores the error, so the window stays black. This names the X window before each flip,
    since Wine forgets it at each move or resize.
    """
    version = ctypes.CDLL("ntdll").wine_get_version
    version.restype = ctypes.c_char_p
    if version() != b"8.0":
        return
    flip, escape = window_class.flip, ctypes.CDLL("gdi32").ExtEscape

    def aim_and_flip(window: Any) -> None:
        area = wintypes.RECT(0, 0, *window.get_framebuffer_size())
        request = _SetDrawable(X11DRV_SET_DRAWABLE, x_window(window), INCLUDE_INFERIORS, area)
        escape(window._dc, X11DRV_ESCAPE, ctypes.sizeof(request), ctypes.byref(request), 0, None)
        flip(window)

    window_class.flip = aim_and_flip

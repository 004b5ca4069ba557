"""Repairs pyglet's X11 window. No other platform calls these methods."""

from typing import Any

import pyglet


class RepairedWindow(pyglet.window.Window):  # type: ignore[misc]
    def _event_drag_enter(self, event: Any) -> None:
        """Accept a drag that offers its types in the message, not in a list, where pyglet raises TypeError."""
        source, flags, *offered = event.xclient.data.l
        if flags & 1:
            super()._event_drag_enter(event)
            return
        uris = self._xdnd_atoms["text/uri-list"]
        self._xdnd_source, self._xdnd_version = source, flags >> 24
        self._xdnd_format = uris if uris in offered else None

    def _event_text_symbol(self, event: Any) -> tuple[str | None, int]:
        """Name a key by its unshifted symbol. pyglet takes the shifted one, which loses Shift+Tab and sticks keys."""
        from pyglet.libs.x11 import xlib

        return super()._event_text_symbol(event)[0], xlib.XLookupKeysym(event.xkey, 0)

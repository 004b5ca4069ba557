"""Where controls were drawn in this frame, for the tour to point at."""

from imgui_bundle import imgui

Rectangle = tuple[float, float, float, float]  # Left, top, right and bottom.

_seen: dict[str, tuple[int, Rectangle]] = {}


def note(name: str, whole_row: bool = False) -> None:
    """Note the last item under a name, if it is in sight. A `whole_row` takes in its label."""
    if imgui.is_item_visible():
        low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        left = imgui.get_window_pos().x - 4 if whole_row else low.x
        _seen[name] = imgui.get_frame_count(), (left, low.y, high.x, high.y)


def find(name: str) -> Rectangle | None:
    """Return the place of the item that was noted under a name in this frame, or else of the window of that name."""
    frame, rectangle = _seen.get(name, (-1, None))
    if frame == imgui.get_frame_count():
        return rectangle
    if (window := imgui.internal.find_window_by_name(name)) and window.active:
        return window.pos.x, window.pos.y, window.pos.x + window.size.x, window.pos.y + window.size.y
    return None

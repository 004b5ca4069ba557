"""The tour, with no window."""

from editing_helpers import BALL, FLOOR, editor_of

from app.window.controller import edits
from app.window.controller.tour import Tour
from app.window.types.table import PALETTE_ENTRIES


def test_it_is_offered_once_and_goes_on_only_when_the_thing_itself_is_done():
    editor = editor_of(FLOOR, BALL)
    tour = Tour(editor)
    assert tour.offered and not Tour(editor).offered

    def stop_after(action, *arguments):
        action(*arguments)
        tour.update()
        return tour.stop

    tour.start()
    assert stop_after(edits.set_key, editor, "ball", ("drag",), 1) == 0
    assert stop_after(edits.add_from_palette, editor, PALETTE_ENTRIES["box"]) == 1
    assert stop_after(edits.set_key, editor, "box", ("position", "x"), 3) == 1
    assert stop_after(edits.set_key, editor, "box", ("density",), 900) == 2
    assert stop_after(editor.pause) == 2 and tour.advice().landmarks == ("Play",)
    assert stop_after(editor.session.playhead.step, 30) == 2 and tour.advice().landmarks == ("timeline",)
    assert stop_after(editor.seek, 0.1) == 3
    assert stop_after(editor.toggle_recording) == 3
    assert stop_after(editor.toggle_recording) == 3  # No time passed, so there is no video.

"""The scene's titles in the viewport, as the very cards that a video would have."""

from collections.abc import Iterator

import moderngl
from msgspec.structs import replace

from app.video.pace import Pace
from app.video.title_cards import Card, cards_at
from app.window.controller.editor import Editor
from app.window.document.cutting import clip_span
from app.window.recording.viewfinder import shown_time


class TitleView:
    """Keeps a texture for each title that shows."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._textures: dict[Card, moderngl.Texture] = {}

    def cards(self, editor: Editor, size: tuple[int, int]) -> Iterator[tuple[moderngl.Texture, bool, int, float]]:
        """Yield each title's texture, whether that is new, its top in a frame of some size, and its opacity."""
        scene, mark, shown = editor.session.opening, editor.active_mark, list[tuple[Card, float]]()
        if titles := list(scene.titles):
            # In a pause, the one that is being edited is whole at any time.
            if mark and mark.lane == "titles" and mark.index < len(titles) and not editor.session.playhead.playing:
                shown += cards_at([replace(titles.pop(mark.index), start=0, end=1)], Pace(), 0, size)
            pace = Pace(scene.slow_motion, clip_span(scene)[0], editor.recorder.choices.speed)
            shown += cards_at(titles, pace, shown_time(editor.session), size)
        for card in self._textures.keys() - dict(shown).keys():
            self._textures.pop(card).release()
        for card, opacity in shown:
            if is_new := card not in self._textures:
                self._textures[card] = self._ctx.texture((size[0], len(card.pixels)), 4, card.pixels.tobytes())
            yield self._textures[card], is_new, card.top, opacity

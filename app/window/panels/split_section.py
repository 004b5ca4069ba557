"""The Video tab's rows for a split screen, and the window that shows it live."""

from typing import Annotated, Final

import moderngl
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.commands.vary import combinations, varied_keys, with_values
from app.video.format import MOST_PANELS
from app.window.common import values
from app.window.controller.editor import Editor
from app.window.document.session import Session
from app.window.inspector.rows import grouped_keys
from app.window.panels import controls
from app.window.panels.overlays import pill
from app.window.ui import theme, widgets
from app.window.ui.theme import px
from app.window.ui.ui_renderer import UiRenderer
from app.window.views.split_view import SplitView
from physics.errors import SceneError
from physics.model.keys import Key, Spec, about, keys_of

VARIED_CONTROLS: Final = ("number", "vector", "choice", "switch")
WINDOW_SIZE: Final = (560, 344)
LEAST_SIDE: Final = 260  # Room for the most panels.


class _Split(Spec, frozen=True, kw_only=True):
    """Declares the section's rows as keys."""

    vary: Annotated[str | None, about("A key of what is selected, or of the world. Each value gets a panel.")] = None
    values: Annotated[str, about("With commas between, as 0, 1, 2; or a range FROM:TO:STEP.")] = ""


class SplitSection:
    """Lets the user choose a key to vary and its values, and shows the result live."""

    def __init__(self, editor: Editor, fields: widgets.TextFields, ctx: moderngl.Context, ui: UiRenderer) -> None:
        self._editor, self._fields, self._ui = editor, fields, ui
        self.view = SplitView(ctx)
        self._session: Session = editor.session
        self._shown = False

    def draw(self) -> None:
        keys, varied = keys_of(_Split), self._editor.recorder.varied
        key = varied[0].key if varied else None
        controls.draw(
            controls.KeyRow(keys["vary"], key, (), self._pick, self._fields, options=self._paths, unset="nothing")
        )
        if varied:
            controls.draw(controls.KeyRow(keys["values"], ", ".join(varied[0].values), (), self._list, self._fields))
            if not self._shown and widgets.button("Show the split screen", imgui.get_content_region_avail().x - px(4)):
                self._shown = True

    def _keys(self) -> dict[str, Key]:
        session, names = self._editor.session, dict.fromkeys([*self._editor.selection[-1:], "world"])
        return {
            f"{name}.{key.name}": key
            for name in names
            for group in grouped_keys(type(session.spec_of(name))).values()
            for key in group
            if key.group not in ("Identity", "Notes")
            and values.control_for(key, values.plain(session.sim.get(name, key.name))) in VARIED_CONTROLS
        }

    def _paths(self) -> list[str | None]:
        return [None, *self._keys()]

    def _pick(self, _: tuple[str, ...], path: object) -> None:
        if not isinstance(path, str):
            self._editor.recorder.varied = ()
            return
        sim, key = self._editor.session.sim, self._keys()[path]
        now = values.plain(sim.read(path))
        if key.name == "drag_coefficient" and key.default is None:
            # The Cd in force is no guide: it runs into the hundreds as a body comes to rest in a liquid.
            now = getattr(sim.spec_of(path.rpartition(".")[0]), key.name)
        # Not all of the first values suit every body; the present one does.
        for texts in (_first_values(key, now), [values.as_json(now)]):
            if self._vary(path, ",".join(texts)):
                self._shown = True
                return

    def _list(self, _: tuple[str, ...], text: object) -> None:
        if varied := self._editor.recorder.varied:
            self._vary(varied[0].key, str(text))

    def _vary(self, path: str, listed: str) -> bool:
        editor = self._editor
        with editor.reporting("split"):
            varied = tuple(varied_keys([f"{path}={listed}"], editor.session.opening, MOST_PANELS))
            for each in combinations(varied):
                with_values(editor.session.opening, each)
            editor.recorder.varied = varied
            editor.notices.withdraw("split")
            return True
        return False

    def draw_window(self, left: float, bottom: float) -> None:
        """Draw the live split screen. It first opens by this corner of the viewport, clear of the notices."""
        editor, recorder = self._editor, self._editor.recorder
        if editor.session is not self._session:
            self._session, recorder.varied = editor.session, ()
        if not (self._shown and recorder.varied):
            self.view.release()
            return
        imgui.set_next_window_pos(ImVec2(left + px(56), bottom - px(40 + WINDOW_SIZE[1])), imgui.Cond_.first_use_ever)
        imgui.set_next_window_size(ImVec2(*map(px, WINDOW_SIZE)), imgui.Cond_.first_use_ever)
        imgui.push_style_var(imgui.StyleVar_.window_padding, ImVec2(px(4), px(4)))
        visible, stays = imgui.begin(
            "Split screen", True, imgui.WindowFlags_.no_collapse | imgui.WindowFlags_.no_scrollbar
        )
        imgui.pop_style_var()
        self._shown = bool(stays)
        if visible:
            self._picture()
        imgui.end()

    def _picture(self) -> None:
        room, aspect = imgui.get_content_region_avail(), self._editor.recorder.aspect
        width = max(min(room.x, room.y * aspect), LEAST_SIDE)
        size = round(width), max(round(width / aspect), 16)
        try:
            texture = self.view.picture(self._editor, size)
        except SceneError as problem:
            widgets.paragraph(str(problem), theme.RED)
            return
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(room.x - size[0], 0) // 2)
        imgui.image(self._ui.borrow(texture, self.view.redrawn), ImVec2(*size))
        if self.view.behind:
            low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
            pill((low.x + high.x) / 2, (low.y + high.y) / 2, "Catching up…")


def _first_values(key: Key, now: object) -> list[str]:
    """Return some values of a key that are worth comparing, to start from."""
    if isinstance(now, bool):
        return ["true", "false"]
    if values.control_for(key, now) == "choice":
        return list(values.options_of(key))[:4]
    if isinstance(now, tuple):
        ways = [(0.5, 0), (1, 0), (2, 0)] if any(now) else [(0, 0), (0, 2), (0, 4)]
        return [
            values.as_json([round(share * part + more * (at == 0), 4) for at, part in enumerate(now)])
            for share, more in ways
        ]
    if now is None and key.name == "drag_coefficient":
        return ["null", "0.2", "2"]
    numbers = [now / 2, now, now * 2] if isinstance(now, int | float) and now else [0, 0.5, 1]
    return [str(round(number)) if values.is_whole(key) else f"{number:.4g}" for number in numbers]

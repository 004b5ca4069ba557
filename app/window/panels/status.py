"""What the editor tells the user: the status bar, and cards for notices and for work in progress."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Final

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.common.notices import Notice, NoticeChoice
from app.window.common.wording import reworded
from app.window.controller.editor import Editor
from app.window.controller.tour import Tour
from app.window.panels import tour_card
from app.window.platforms import launcher
from app.window.ui import theme, widgets
from app.window.ui.text_wrap import abridged
from app.window.ui.theme import px

MOST_LINES: Final = 12  # Of a notice, before it is wrapped.
MOST_LETTERS: Final = 900
CARD_WIDTH: Final = 340
SLOW_PACE: Final = 0.9
OPENERS: Final = {".mp4": "Play", ".webm": "Play", ".gif": "Play", ".png": "Open"}
TONES: Final = {
    "brief": (icons.ICON_FA_CIRCLE_INFO, theme.MUTED),
    "info": (icons.ICON_FA_CIRCLE_INFO, theme.WATER),
    "done": (icons.ICON_FA_CIRCLE_CHECK, theme.GREEN),
    "error": (icons.ICON_FA_TRIANGLE_EXCLAMATION, theme.RED),
}


def draw_bar(editor: Editor, frame_rate: float | None, tour: Tour) -> None:
    session, height, frame = editor.session, px(26), editor.session.playhead.current
    movable, awake = int(frame.movable.sum()), int((frame.movable & ~frame.frozen).sum())
    figures = [f"{movable:,} {'body' if movable == 1 else 'bodies'}, {awake:,} awake"]
    if session.playhead.clock.step_cost is not None:
        figures.append(f"step {1000 * session.playhead.clock.step_cost:.1f} ms")
    if frame_rate is not None:
        figures.append(f"{frame_rate:.0f} fps")
    note, color = "Reset keeps parameters and what you add or remove. It forgets motion.", theme.MUTED
    if session.playhead.playing and session.playhead.clock.pace < SLOW_PACE:
        note, color = (
            f"Running at {session.playhead.clock.pace:.0%} of the speed asked for: this computer cannot keep up",
            theme.ACCENT,
        )
    elif session.playhead.rewound and session.playhead.timeline.course.fresh:
        note, color = "Rewound and changed: Play goes a new way from here, with all your parameters.", theme.WATER
    elif session.playhead.rewound:
        note, color = "Rewound: Play repeats what happened, unless you change something.", theme.WATER
    with widgets.bar("status", height, theme.BACKDROP), theme.font(theme.SMALL):
        middle, width = imgui.get_window_pos().y + height / 2, imgui.get_window_width()
        widgets.put_text(
            px(14),
            middle,
            "Playing" if session.playhead.playing else "Paused",
            theme.GREEN if session.playhead.playing else theme.ACCENT,
        )
        widgets.put_text(px(70), middle, f"{session.sim.time:.2f} s")
        if tour.offered:
            tour_card.draw_offer(tour, px(140), middle)
        left = imgui.get_item_rect_max().x + px(20) if tour.offered else px(140)
        if not tour.offered or (color != theme.MUTED and width - left > px(440)):
            widgets.put_text(left, middle, widgets.fitted(note, width - left - px(340)), color)
        widgets.put_text(width - px(14), middle, "   ·   ".join(figures), theme.MUTED, 1)


def draw_cards(editor: Editor, right: float, top: float) -> None:
    """Draw the cards, stacked down from a corner of the viewport."""
    recorder, jobs, notices = editor.recorder, editor.jobs.waiting, editor.notices.shown
    if not (jobs or recorder.saving or recorder.failed or notices):
        return
    imgui.set_next_window_pos(ImVec2(right - px(10), top + px(10)), imgui.Cond_.always, ImVec2(1, 0))
    window = imgui.WindowFlags_
    imgui.push_style_var(imgui.StyleVar_.window_padding, ImVec2(0, 0))
    imgui.begin(
        "cards",
        None,
        window.no_decoration
        | window.no_background
        | window.always_auto_resize
        | window.no_move
        | window.no_focus_on_appearing
        | window.no_docking
        | window.no_nav,
    )
    imgui.pop_style_var()
    if jobs and _progress("job", jobs[0].label, len(jobs) - 1, None):
        editor.jobs.abandon()
    saving = recorder.saving
    if saving and _progress("video", "Saving the video", len(recorder.waiting), saving.export.progress):
        recorder.cancel()
    if recorder.failed:
        with _card("failed"):
            widgets.text("A recording is kept, but not saved.")
            if widgets.button("Try again", fill=theme.ACCENT):
                recorder.retry()
            imgui.same_line()
            if widgets.button("Discard it"):
                recorder.failed.clear()
    for notice in notices:
        if _notice(editor, notice):
            editor.notices.withdraw(notice.topic)
    imgui.end()


@contextmanager
def _card(name: str) -> Iterator[None]:
    imgui.push_id(name)
    imgui.push_style_color(imgui.Col_.child_bg, imgui.ImVec4(*theme.PANEL))
    imgui.begin_child("card", ImVec2(px(CARD_WIDTH), 0), imgui.ChildFlags_.auto_resize_y | imgui.ChildFlags_.borders)
    imgui.pop_style_color()
    yield
    imgui.end_child()
    imgui.pop_id()


def _progress(name: str, label: str, behind: int, share: float | None) -> bool:
    """Draw a card with a progress bar, and return whether Cancel was pressed."""
    with _card(name):
        room = imgui.get_content_region_avail().x
        after = ("…" if share is None else f"… {share:.0%}") + (f" (+{behind})" if behind else "")
        imgui.align_text_to_frame_padding()
        widgets.text(widgets.fitted(label, room - px(72) - widgets.width_of(after)).removesuffix("…") + after)
        imgui.same_line(px(CARD_WIDTH - 76))
        cancelled = widgets.button("Cancel", px(64))
        widgets.progress_bar(share, room)
    return cancelled


def _notice(editor: Editor, notice: Notice) -> bool:
    """Draw a notice's card, and return whether it was dismissed."""
    name = f"saved {notice.topic}" if notice.path else notice.topic if notice.choices else str(id(notice))
    with _card(widgets.printable(name)):
        widgets.text(*TONES[notice.tone])
        imgui.same_line(px(36))
        imgui.begin_group()
        words = reworded(notice.text)
        shown = abridged(words, MOST_LINES, MOST_LETTERS)
        widgets.paragraph(shown, width=px(CARD_WIDTH - 70))
        if shown != words and imgui.text_link("Copy all of it"):
            imgui.set_clipboard_text(widgets.printable(notice.text))
        if notice.path:
            _offer_file(editor, notice.path)
        for index, choice in enumerate(notice.choices):
            if index:
                imgui.same_line()
            _choice(choice, notice)
        imgui.end_group()
        imgui.set_cursor_pos(ImVec2(px(CARD_WIDTH - 32), px(5)))
        dismissed = widgets.icon_button("dismiss", icons.ICON_FA_XMARK, "Dismiss.")
        if imgui.is_window_hovered():  # It is being read.
            notice.seconds_left = max(notice.seconds_left, 2.0)
    return dismissed


def _offer_file(editor: Editor, path: Path) -> None:
    with editor.reporting("launch"):
        if (label := OPENERS.get(path.suffix.lower())) and widgets.button(label, fill=theme.ACCENT):
            launcher.open_file(path.absolute())
    if label:
        imgui.same_line(0, px(6))
    with editor.reporting("launch"):
        if widgets.button("Show in folder"):
            launcher.show_in_folder(path.absolute())
    imgui.same_line(0, px(8))
    if imgui.text_link("Copy the path"):
        imgui.set_clipboard_text(widgets.printable(str(path)))


def _choice(choice: NoticeChoice, notice: Notice) -> None:
    imgui.align_text_to_frame_padding()
    widgets.text(choice.title, theme.MUTED)
    imgui.same_line()
    imgui.set_next_item_width(max(map(widgets.width_of, choice.options)) + px(44))
    if imgui.begin_combo(f"##{choice.title}", choice.chosen):
        notice.seconds_left = max(notice.seconds_left, 2.0)
        for option in choice.options:
            if imgui.selectable(option, option == choice.chosen)[0] and option != choice.chosen:
                choice.pick(option)
        imgui.end_combo()

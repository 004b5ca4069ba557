"""Plays the clip in the viewport as its video will be: from the in point, through slow motion, to the out point."""

from typing import Final

from app.video.pace import Pace
from app.window.document.cutting import clip_span
from app.window.document.session import Session
from app.window.recording.viewfinder import shown_time

WINDING_SPEED: Final = 30.0  # To an in point that has not been played yet.
LEAST_SPEED: Final = 1e-6


def play_preview(session: Session, speed: float, elapsed: float) -> bool:
    """Let real time pass in a preview of a video of some `speed`. Return whether the clip goes on."""
    playhead, (start, end) = session.playhead, clip_span(session.opening)
    now, near = shown_time(session), session.sim.settings.timestep / 2
    if now >= end - near:
        return False
    if elapsed > 0:
        if now < start - near:
            wanted = min(now + WINDING_SPEED * elapsed, start)
        else:
            wanted = min(Pace(session.opening.slow_motion, now, speed).scene_time(elapsed), end)
        playhead.advance(elapsed, max((wanted - now) / elapsed, LEAST_SPEED))
    return True

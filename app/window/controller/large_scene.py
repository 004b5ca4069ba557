"""Does ahead, or in quiet frames, the work that would make an edit of a large scene stall the window."""

import gc
import importlib
from typing import Final

from app.window.common.wording import reworded
from app.window.controller.editor import Editor
from app.window.document.scene_index import possible_holders, possible_joints
from app.window.document.session import Session
from app.window.tools.clearance import Surroundings

PAGES_PER_FRAME: Final = 64  # Of the next snapshot, which are copied in a quiet frame.
FULL_COLLECTION_AFTER: Final = 1000  # Lesser ones. It looks through the lists of every step of undo.


class LargeSceneCare:
    """Looks after the editor's scene, if that is large. Call `update` in each frame."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._session: Session | None = None  # The open one, once it has been found large.
        self._moments: tuple[object, ...] = (None,) * 3  # Of the simulation, in the last frames.
        self._is_prepared = False
        self._thresholds = gc.get_threshold()

    def update(self) -> None:
        session, sim = self._editor.session, self._editor.session.sim
        if self._session not in (None, session):
            self._session = None
            gc.unfreeze()
            gc.set_threshold(*self._thresholds)
        if self._session is None and session.is_large:
            self._session = session
            self._open(session)
        if self._session is None:
            return
        before, last, now = self._moments = (*self._moments[1:], (id(sim), sim.revision))
        self._is_prepared &= last == now and not session.playhead.playing
        if before != last == now:
            gc.collect(1)  # An edit leaves long lists, which the next edit would otherwise have to look through.
        elif last == now and not (self._is_prepared or session.playhead.playing):
            self._is_prepared = sim.prepare_snapshot(PAGES_PER_FRAME)

    def _open(self, session: Session) -> None:
        """Fill the caches that the first edit of each kind needs, and hide all that there is from the collector.

        Edits set off full collections, each of which would stall the window for a fifth of a second.
        """
        sim, scene = session.sim, session.opening
        sim.make_room()
        sim.raycast((0, 0, 0), (0, 1, 0))
        Surroundings(sim, ())
        possible_holders(scene, ())
        possible_joints(sim, ())
        self._editor.outliner.prepare_search(sim)
        importlib.import_module("scipy.spatial")
        reworded("world.gravity: ")
        gc.collect()
        gc.freeze()
        gc.set_threshold(*self._thresholds[:2], FULL_COLLECTION_AFTER)

"""A clip's charts and tutorial for the viewport, worked out off the window's thread."""

import threading
from collections.abc import Callable
from concurrent.futures import Future

from app.video.explaining.explainer import Explainer
from app.video.explaining.survey import Survey
from app.video.take import Take
from app.window.common.jobs import in_background
from physics.errors import SceneError


class ChartPreview:
    """Surveys the clip anew whenever it has changed, one survey at a time, and keeps the last until then."""

    def __init__(self) -> None:
        self._explainer: Explainer | None = None
        self._basis: object = None
        self._work: Future[Explainer | None] | None = None
        self._stopped = threading.Event()

    @property
    def busy(self) -> bool:
        return self._work is not None and not self._work.done()

    def stop(self) -> None:
        self._stopped.set()

    def explainer_for(self, basis: object, make_take: Callable[[], Take]) -> Explainer | None:
        """Return the latest explainer. If `basis`, which stands for the take, has changed, start on the next."""
        if self._work and self._work.done():
            self._explainer, self._work = self._work.result(), None
        if self._work is None and basis != self._basis:
            take, self._basis = make_take(), basis
            self._work = in_background(lambda: self._survey(take))
        return self._explainer

    def _survey(self, take: Take) -> Explainer | None:
        try:
            survey = Survey(take, marks=False, is_stopped=self._stopped.is_set)
        except SceneError:  # The video will say why.
            return None
        return None if self._stopped.is_set() else Explainer(take, survey, [survey])

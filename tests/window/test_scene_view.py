"""Which quality the viewport draws at, on a made-up clock and with a renderer that only takes time."""

from types import SimpleNamespace

import pytest
from editing_helpers import BALL, editor_of

from app.window.views import scene_view

SIZE = (1000, 800)


class Rig:
    def __init__(self, monkeypatch, card, high_seconds):
        self.now, self.drawn, self.costs = 0.0, [], {"high": high_seconds, "low": 0.01}
        monkeypatch.setattr(scene_view, "time", SimpleNamespace(perf_counter=lambda: self.now))
        monkeypatch.setattr(scene_view, "Renderer", lambda _: self)
        self.view, self.editor = scene_view.SceneView(SimpleNamespace(info={"GL_RENDERER": card})), editor_of(BALL)

    def draw(self, previous, current, blend, camera, size, options):
        self.now += self.costs[options.quality]
        self.drawn.append(options.quality)
        return SimpleNamespace()

    def play(self, stepping=0.0, size=SIZE):
        """Returns the qualities of the first and the last frame."""
        self.drawn.clear()
        for _ in range(60):
            self.editor.step()
            self.now += stepping
            self.view.discount(stepping)
            self.view.picture(self.editor, size)
        return self.drawn[0], self.drawn[-1]


@pytest.mark.parametrize(
    ("card", "seconds", "chosen", "expected"),
    [
        ("A card", 0.016, None, ("high", "high")),
        ("A card", 0.1, None, ("high", "low")),
        ("A card", 0.1, "high", ("high", "high")),
        ("A card", 0.016, "low", ("low", "low")),
        ("llvmpipe", 0.016, None, ("low", "low")),
        ("llvmpipe", 0.1, "high", ("high", "high")),
    ],
)
def test_quality_in_motion(card, seconds, chosen, expected, monkeypatch):
    rig = Rig(monkeypatch, card, seconds)
    rig.editor.preferences.quality = chosen
    assert rig.play() == expected


def test_slow_steps_do_not_lower_it(monkeypatch):
    rig = Rig(monkeypatch, "A card", 0.016)
    rig.play(stepping=0.08)
    assert set(rig.drawn) == {"high"}


def test_a_still_scene_is_drawn_once_at_its_best_and_another_size_starts_afresh(monkeypatch):
    rig = Rig(monkeypatch, "A card", 0.1)
    rig.play()
    for _ in range(5):
        rig.now += scene_view.SETTLE_SECONDS
        rig.view.picture(rig.editor, SIZE)
    assert rig.drawn[59:] == ["low", "high"]
    assert rig.play() == ("low", "low")
    assert rig.play(size=(500, 400))[0] == "high"

"""The level of quality that made-up frame times lead to."""

import pytest

from app.window.views.quality import BEST, LOWEST, REDUCED, RETRY_SECONDS, QualityGovernor

RETINA, SMALL = (2880, 1720), (900, 650)


def play(governor, seconds, best, reduced=None, lowest=None):
    """Returns the levels in the order of their use, given the time of a frame at each."""
    costs, levels = {BEST: best, REDUCED: reduced or best, LOWEST: lowest or best}, [governor.level]
    while seconds > 0:
        seconds -= costs[governor.level]
        governor.note_frame(costs[governor.level])
        levels += [governor.level] * (governor.level is not levels[-1])
    return levels


@pytest.mark.parametrize(
    ("size", "costs", "levels"),
    [
        (RETINA, [1 / 60], [BEST]),
        (RETINA, [1 / 20, 1 / 60], [BEST, REDUCED]),
        (RETINA, [1 / 10, 1 / 30, 1 / 60], [BEST, REDUCED, LOWEST]),
        (RETINA, [1, 0.5, 0.1], [BEST, REDUCED, LOWEST]),
        (SMALL, [1 / 20, 1 / 20, 1 / 60], [BEST, LOWEST]),
        (RETINA, [1 / 30], [BEST, REDUCED, LOWEST, BEST]),
    ],
    ids=["fast", "too many pixels", "slow", "slow at any level", "nothing to shrink", "30 Hz monitor"],
)
def test_it_settles_on_the_best_level_that_keeps_up(size, costs, levels):
    assert play(QualityGovernor(size), 120, *costs) == levels


def test_a_stall_changes_nothing():
    governor = QualityGovernor(RETINA)
    for _ in range(5):
        governor.note_frame(3.0)
        assert play(governor, 1, 1 / 60) == [BEST]


def test_a_better_level_is_tried_after_a_long_run_and_a_rest():
    governor = QualityGovernor(SMALL)
    play(governor, 2, 1 / 10, lowest=1 / 60)
    governor.note_rest()
    assert play(governor, RETRY_SECONDS, 1 / 60) == [LOWEST]
    governor.note_rest()
    assert play(governor, 5, 1 / 60) == [BEST]


def test_a_level_shrinks_only_large_pictures_and_keeps_their_shape():
    width, height = LOWEST.size_for(RETINA)
    assert width * height == pytest.approx(1e6, rel=0.01) and width / height == pytest.approx(2880 / 1720, rel=0.01)
    assert LOWEST.size_for(SMALL) == SMALL and BEST.size_for(RETINA) == RETINA

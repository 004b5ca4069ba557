"""Random worlds under random edits stay finite, play the same again, and can be saved.

`python3 dev.py test tests/fuzzing/test_random_worlds.py --fuzz 0:500` tries more, and `shrink.py` cuts a failure down.
"""

import faulthandler

import pytest
from case_checks import check_case, write_cup
from random_cases import MODES, random_case

USUAL_SEEDS = {"calm": range(4), "edits": range(12), "wild": range(12)}
HANG_SECONDS = 600


def pytest_generate_tests(metafunc):
    chosen = metafunc.config.getoption("fuzz")
    seeds = dict.fromkeys(MODES, range(*map(int, chosen.split(":")))) if chosen else USUAL_SEEDS
    metafunc.parametrize("mode, seed", [(mode, seed) for mode in MODES for seed in seeds[mode]])


@pytest.fixture(autouse=True)
def no_hanging():
    """A kernel cannot be interrupted, so one that hangs ends the run with a traceback."""
    faulthandler.dump_traceback_later(HANG_SECONDS, exit=True, file=2)
    yield
    faulthandler.cancel_dump_traceback_later()


def test_a_random_world_holds(mode, seed, tmp_path):
    if not check_case(random_case(mode, seed, write_cup(tmp_path)), tmp_path):
        pytest.skip("the scene is refused, with a message")

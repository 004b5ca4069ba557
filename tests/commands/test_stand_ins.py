"""The parts of `dev.py platforms` that need no stand-in."""

import math
import sys

import pytest

from physics.jit.thread_pool import threads_limited_to
from platforms import yard
from platforms.checks import StoryError, check_near
from platforms.processes import run


def test_the_yard_meets_its_closed_forms_here_in_steps_that_threads_share():
    before = int(yard.THREAD_POOL.job["number"]["value"])
    with threads_limited_to(2):
        report = yard.report()
    for reading in report["readings"]:
        check_near(*reading)
    assert report["shared_stages"] > before


def test_the_yard_has_every_type_of_body_and_a_reading_for_each():
    world = yard.build_world()
    types = {body.type for body in world.bodies}
    assert types == {"rigid", "ragdoll", "fracture", "rope", "cloth", "water", "dummy", "path"}
    assert types == {reading.name.partition(":")[0] for reading in yard.measure(world)}


@pytest.mark.parametrize("found", [0.8, 1.2, math.nan])
def test_a_wrong_value_ends_the_story(found):
    with pytest.raises(StoryError, match="height"):
        check_near("height", found, 1, 0.1)


@pytest.mark.skipif(sys.platform != "linux", reason="the stand-ins run only on Linux")
def test_a_program_that_fails_or_never_ends_ends_the_story():
    failing = [sys.executable, "-c", "raise SystemExit('last' + ' words')"]
    assert run(failing, 600, status=1) == "last words\n"
    with pytest.raises(StoryError, match=r"(?s)status 1, not 0.*last words"):
        run(failing, 600)
    with pytest.raises(StoryError, match="did not end"):
        run([sys.executable, "-c", "import signal; signal.pause()"], 0.1)

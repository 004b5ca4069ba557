"""The engine's lists of what each feature has agree with the code."""

import pytest

from physics.compiling import module_of
from physics.jit.plan import Over, While
from physics.jit.sources import kernel_files
from physics.optional_kernels import OPTIONAL_KERNELS, is_optional
from physics.step import STEP


def stages_of(plan):
    for stage in plan:
        yield from stages_of(stage.stages) if isinstance(stage, While) else [stage]


@pytest.mark.parametrize("start", OPTIONAL_KERNELS)
def test_each_optional_prefix_names_some_kernels(start):
    assert [file for file in kernel_files() if module_of(file).startswith(start)]


def test_an_optional_stage_is_over_rows_so_that_it_can_be_skipped():
    assert not [stage for stage in stages_of(STEP) if not isinstance(stage, Over) and is_optional(stage.__module__)]


def test_every_stage_of_the_step_has_a_docstring():
    kernels = [stage.stage if isinstance(stage, Over) else stage for stage in stages_of(STEP)]
    assert [kernel.__name__ for kernel in kernels if not kernel.py_func.__doc__] == []

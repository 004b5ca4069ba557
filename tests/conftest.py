"""What every test run needs."""

import pytest


@pytest.fixture(scope="session", autouse=True)
def compiled_kernels():
    """Once and in parallel, so that no test, and no command that a test starts, spends its time limit on it."""
    from physics.compiling import compile_kernels

    compile_kernels(None)


def pytest_addoption(parser):
    parser.addoption("--fuzz", metavar="FIRST:END", help="the seeds of random worlds to try, in place of the usual few")

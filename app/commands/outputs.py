"""Where `--csv` and `--plot` go. Each is opened before the work, so that a bad name costs no wait."""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from app.commands.flags import check_not_input
from app.experiments.plots import check_plot_name
from physics.errors import SceneError
from scenes.atomic_files import KeptElsewhereError, open_atomic, write_failure


def csv_target(csv: str | None, inputs: Sequence[str | Path]) -> str | None:
    """Check the name that --csv gives, and return it, or "-" for standard output."""
    if csv in ("-", "/dev/stdout"):
        if sys.stdout is None:
            raise SceneError("--csv: standard output is closed")
        return "-"
    if csv:
        check_not_input("--csv", csv, inputs)
    return csv


def plot_target(plot: Path | None, inputs: Sequence[str | Path], csv: str | None = None) -> str | None:
    """Check the name that --plot gives, and return it."""
    if plot is None:
        return None
    check_plot_name(plot)
    check_not_input("--plot", plot, inputs)
    if csv and Path(csv).absolute() == plot.absolute():
        raise SceneError(f"--plot: {plot} is the name of the CSV too; choose another")
    return str(plot)


@contextlib.contextmanager
def output_to(target: str | None) -> Iterator[BinaryIO | None]:
    """Give a file that is kept only if the block ends well, or standard output for "-"."""
    with outputs_to(target) as (file,):
        yield file


@contextlib.contextmanager
def outputs_to(*targets: str | None) -> Iterator[list[BinaryIO | None]]:
    """Give several outputs. One that has to be kept under another name does not cost the others theirs."""
    diversions: list[str] = []
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(_opened(target, diversions)) for target in targets]
    if diversions:
        raise SceneError("; ".join(diversions))


@contextlib.contextmanager
def _opened(target: str | None, diversions: list[str]) -> Iterator[BinaryIO | None]:
    if target is None or target == "-":
        yield None if target is None else sys.stdout.buffer
        return
    try:
        with open_atomic(Path(target)) as file:
            yield file
    except BrokenPipeError:
        raise
    except KeptElsewhereError as error:
        diversions.append(write_failure(Path(target), error))
    except OSError as error:
        raise SceneError(write_failure(Path(target), error)) from None

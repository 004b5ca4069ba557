"""Reports how a story goes, and ends it at the first check that fails."""

import csv
import time
from pathlib import Path
from typing import Final

_START: Final = time.monotonic()


class StoryError(Exception):
    """A stand-in could not be set up, or Ballast did not do on it what it should."""


def say(message: str) -> None:
    minutes, seconds = divmod(round(time.monotonic() - _START), 60)
    print(f"{minutes:3}:{seconds:02}  {message}", flush=True)


def check(holds: object, claim: str) -> None:
    """Print the claim if it holds, and raise StoryError if not."""
    if not holds:
        raise StoryError(f"it is not so that {claim}")
    say(f"ok: {claim}")


def check_near(name: str, found: float, expected: float, tolerance: float) -> None:
    check(abs(found - expected) <= tolerance, f"{name}, {found:.5g}, is within {tolerance:g} of {expected:.5g}")


def read_rows(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))

"""The arguments that several commands share."""

import argparse
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from physics.errors import SceneError
from physics.model.scene import Scene

DEFAULT_SECONDS: Final = 10.0


def declare_scene(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scene", metavar="SCENE", help="a scene file, or a name from the gallery")


def declare_seconds(
    parser: argparse.ArgumentParser, text: str = f"how long (default: the scene's duration, or {DEFAULT_SECONDS:g})"
) -> None:
    parser.add_argument("--seconds", type=_seconds, metavar="S", help=text)


def declare_changes(parser: argparse.ArgumentParser) -> None:
    """Add --drop and --set."""
    parser.add_argument(
        "--drop",
        action="append",
        default=[],
        type=Path,
        metavar="MESH",
        help="add a body named after this mesh file; may be repeated",
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change a key, such as ball.drag=2, after any --drop; may be repeated",
    )


def seconds_for(scene: Scene, asked: float | None) -> float:
    """Return how long to run: as asked, or else the scene's duration, or else the default."""
    return next(value for value in (asked, scene.duration, DEFAULT_SECONDS) if value is not None)


def check_not_input(flag: str, output: str | Path, inputs: Sequence[str | Path]) -> None:
    """Refuse an output that would overwrite one of the inputs."""
    if any(Path(file).is_file() and Path(output).is_file() and Path(output).samefile(file) for file in inputs):
        raise SceneError(f"{flag}: {output} is an input of this run; choose another name")


def positive_number(text: str) -> float:
    """Parse a number above 0, as a `type` for argparse."""
    if not (number := _number(text)) > 0:
        raise argparse.ArgumentTypeError(f'must be a number above 0, not "{text}"')
    return number


def _seconds(text: str) -> float:
    if not 0 <= (seconds := _number(text)) <= 1e9:
        raise argparse.ArgumentTypeError(f'must be a number from 0 to 1e9, such as 2.5, not "{text}"')
    return seconds


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan

"""The `ballast` command: its arguments, and what becomes of errors. Each command imports only what it needs."""

import argparse
import io
import math
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Final, NoReturn

from app.commands.terminal import engine_warnings, report, tidy_stops
from physics.errors import SceneError

BAD_INPUT: Final = 2
# As a shell reports the signals for Ctrl-C and for a closed pipe.
INTERRUPTED, PIPE_CLOSED = 130, 141
DEFAULT_SECONDS: Final = 10.0

_COMMANDS: Final = {
    "list": "Show the gallery of ready-made scenes.",
    "run": "Simulate with no window; print the end state, or write each step as CSV.",
    "record": "Make a video or a picture, with no window or display.",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        with tidy_stops(), engine_warnings():
            _dispatch(list(sys.argv[1:] if arguments is None else arguments))
        if sys.stdout:
            sys.stdout.flush()
    except SceneError as error:
        report(str(error))
        return BAD_INPUT
    except MemoryError:
        report("there is not enough memory for this")
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        _drop_output()
        return PIPE_CLOSED
    except OSError as error:
        _drop_output()
        report(f"{error.filename or 'reading or writing failed'}: {error.strerror or error}")
        return BAD_INPUT
    return 0


def _drop_output() -> None:
    """Or Python would try to write it again as it exits, and complain."""
    if (stream := sys.__stdout__) and stream is sys.stdout:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _dispatch(arguments: list[str]) -> None:
    command = arguments.pop(0) if arguments and arguments[0] in _COMMANDS else ""
    options = _parser(command).parse_intermixed_args(arguments)
    if command == "list":
        from app.commands.listing import list_gallery

        list_gallery()
        return
    if not command:
        from app.commands.opening import open_window

        open_window(options.files, options.drop, options.set, tuple(_COMMANDS))
        return
    from app.commands.preparing import compile_for, prepared_scene

    scene = prepared_scene(options.scene, options.drop, options.set)
    seconds = next(value for value in (options.seconds, scene.duration, DEFAULT_SECONDS) if value is not None)
    if command == "run":
        from app.commands.run import run

        run(scene, seconds, _csv_target(options.csv, [options.scene, *options.drop]), options.watch)
        return
    from app.video.format import checked_format

    checked_format(options.output, seconds, options.size, options.fps)
    compile_for(scene)
    from app.commands.record import record

    record(scene, options.output, seconds, options.size, options.fps)


def _csv_target(csv: str | None, inputs: Sequence[str | Path]) -> str | None:
    if csv in ("-", "/dev/stdout"):
        if sys.stdout is None:
            raise SceneError("--csv: standard output is closed")
        return "-"
    if csv and any(Path(file).is_file() and Path(csv).is_file() and Path(csv).samefile(file) for file in inputs):
        raise SceneError(f"--csv: {csv} is an input of this run; choose another name")
    return csv


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SceneError(f'{message.removeprefix("argument ")} (see "{self.prog} --help")')


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        from scenes.writing import installed_version

        print(f"ballast {installed_version()}")
        parser.exit()


def _parser(command: str) -> _Parser:
    # An abbreviation that works today would break when a flag is added.
    parser = _Parser(
        prog=f"ballast {command}".strip(),
        description=_COMMANDS.get(command),
        allow_abbrev=False,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    if command == "list":
        return parser
    if command:
        parser.add_argument("scene", metavar="SCENE", help="a scene file, or a name from the gallery")
        parser.add_argument(
            "--seconds",
            type=_seconds,
            metavar="S",
            help=f"how long (default: the scene's duration, or {DEFAULT_SECONDS:g})",
        )
    else:
        parser.description = "A 3D physics sandbox. With no command, it opens the window."
        parser.epilog = "\n".join(
            ["commands, each with its own --help:", *(f"  ballast {name:7} {text}" for name, text in _COMMANDS.items())]
        )
        parser.add_argument(
            "files",
            nargs="*",
            metavar="FILE or NAME",
            help="a scene file or a name from the gallery (default: pool), and meshes to drop into it",
        )
        parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    if command == "run":
        parser.add_argument(
            "--csv", metavar="OUT", help="write a row for each moving body at each step; - is standard output"
        )
        parser.add_argument(
            "--watch",
            action="append",
            default=[],
            metavar="KEY",
            help="report this value, such as ball.speed, in place of the bodies; may be repeated",
        )
    if command == "record":
        parser.add_argument(
            "-o",
            "--output",
            type=Path,
            required=True,
            metavar="OUT",
            help="an .mp4, .webm or .gif file, or a .png for the last frame",
        )
        parser.add_argument("--size", type=_size, default=(1280, 720), metavar="WxH", help="pixels (default: 1280x720)")
        parser.add_argument("--fps", type=_rate, default=30.0, metavar="N", help="frames a second (default: 30)")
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
    return parser


def _seconds(text: str) -> float:
    if not 0 <= (seconds := _number(text)) <= 1e9:
        raise argparse.ArgumentTypeError(f'must be a number from 0 to 1e9, such as 2.5, not "{text}"')
    return seconds


def _rate(text: str) -> float:
    if not (rate := _number(text)) > 0:
        raise argparse.ArgumentTypeError(f'must be a number above 0, not "{text}"')
    return rate


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _size(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", text)):
        raise argparse.ArgumentTypeError(f'must be a width and a height, such as 1280x720, not "{text}"')
    return int(found[1]), int(found[2])

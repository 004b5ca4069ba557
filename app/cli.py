"""The `ballast` command: its arguments, and what becomes of errors. Each command imports only what it needs."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import Final, NoReturn

from app.commands.flags import declare_changes
from app.commands.terminal import engine_warnings, report, tidy_stops
from physics.errors import CompileError, SceneError

FAILED: Final = 1
BAD_INPUT: Final = 2
# As a shell reports the signals for Ctrl-C and for a closed pipe.
INTERRUPTED: Final = 130
PIPE_CLOSED: Final = 141

# Each command's module in `app.commands`, which has `declare(parser)` and `execute(options)`, and what it does.
_COMMANDS: Final = {
    "list": ("list_scenes", "Show the gallery of ready-made scenes."),
    "run": ("run", "Simulate with no window; print the end state, or write each step as CSV."),
    "record": ("record", "Make a video or a picture, with no window or display."),
    "sweep": ("sweep", "Run a scene for each value of one or more keys, on all cores; a row for each run."),
    "fit": ("fit", "Find the values of keys that best explain a measured motion."),
    "convert": ("convert", "Turn a scene into JSON or glTF, with its physics or its baked motion."),
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, or open the window, and return the exit status."""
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
    except CompileError as error:
        for line in str(error).splitlines():
            report(line)
        return FAILED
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
    """Discard standard output, or Python would try to write it again as it exits, and complain."""
    if (stream := sys.__stdout__) and stream is sys.stdout:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _dispatch(arguments: list[str]) -> None:
    if arguments and arguments[0] in _COMMANDS:
        module, text = _COMMANDS[arguments[0]]
        command, parser = importlib.import_module(f"app.commands.{module}"), _parser(f"ballast {arguments[0]}", text)
        command.declare(parser)
        command.execute(parser.parse_intermixed_args(arguments[1:]))
        return
    options = _window_parser().parse_intermixed_args(arguments)
    from app.commands.open_window import open_window

    open_window(options.files, options.drop, options.set, tuple(_COMMANDS))


class _Parser(argparse.ArgumentParser):
    """Raises SceneError for a bad argument, so that it is reported as any other bad input is."""

    def error(self, message: str) -> NoReturn:
        raise SceneError(f'{message.removeprefix("argument ")} (see "{self.prog} --help")')


class _ShowVersion(argparse.Action):
    """The action of `--version`, which looks the version up only when it is asked for."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        from scenes.writer import installed_version

        print(f"ballast {installed_version()}")
        parser.exit()


def _parser(name: str, text: str) -> _Parser:
    # An abbreviation that works today would break when a flag is added.
    return _Parser(name, description=text, allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter)


def _window_parser() -> _Parser:
    parser = _parser("ballast", "A 3D physics sandbox. With no command, it opens the window.")
    commands = (f"  ballast {name:7} {text}" for name, (_, text) in _COMMANDS.items())
    parser.epilog = "\n".join(["commands, each with its own --help:", *commands])
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE or NAME",
        help="a scene file or a name from the gallery (default: pool), and meshes to drop into it",
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    declare_changes(parser)
    return parser

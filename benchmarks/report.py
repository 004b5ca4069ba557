"""What the commands share: the check for peers, Markdown tables, and the measured part of a page."""

import contextlib
import importlib.metadata
import importlib.util
import os
import platform
import shlex
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import ClassVar, Final, Protocol, TypeVar

DOCS: Final = Path(__file__).parent.parent / "docs"


class Library(Protocol):
    """An engine or a solver that is measured, and where it comes from."""

    title: ClassVar[str]
    module: ClassVar[str]
    distribution: ClassVar[str]


_L = TypeVar("_L", bound=Library)


def require(engines: Iterable[type[Library]]) -> None:
    """Exit with status 2, saying what to install, if an engine is missing."""
    missing = sorted({engine.distribution for engine in engines if not importlib.util.find_spec(engine.module)})
    if missing:
        print(
            f'The benchmarks need {", ".join(missing)}. Install it with: pip install ".[benchmarks]"', file=sys.stderr
        )
        raise SystemExit(2)


def installed(engines: Sequence[type[_L]]) -> list[type[_L]]:
    """Says which are skipped. It takes at least one."""
    found = [engine for engine in engines if importlib.util.find_spec(engine.module)]
    if not found:
        require(engines)
    for engine in engines:
        if engine not in found:
            print(
                f"{engine.title} is skipped: {engine.distribution} is not installed for this Python.", file=sys.stderr
            )
    return found


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Markdown, padded so that it reads in a terminal too."""
    cells = [[cell.replace("|", r"\|") for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def command_line(program: str, arguments: Sequence[str] | None) -> str:
    """As it would be typed again. With None for `arguments`, those of this process."""
    return " ".join([program, *map(shlex.quote, sys.argv[1:] if arguments is None else arguments)])


def provenance(command: str, engines: Iterable[type[Library]]) -> str:
    names = dict.fromkeys([*(engine.distribution for engine in engines), "numba", "numpy"])
    versions = ", ".join(f"{name} {_version(name)}" for name in names)
    return (
        f"- Command: `{command}`\n"
        f"- Hardware: {_processor()}, {os.cpu_count()} logical cores, {platform.system()} {platform.machine()}\n"
        f"- Versions: Python {platform.python_version()}, {versions}"
    )


def publish(text: str, page: Path | None, marker: str = "measured") -> None:
    """Print `text`, and put it between the page's two markers of that name."""
    start, end = f"<!-- {marker}: start -->", f"<!-- {marker}: end -->"
    # A redirected stream on Windows has a code page with no Greek.
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding))
    if page is not None:
        before, _, rest = page.read_text(encoding="utf-8").partition(start)
        _, found, after = rest.partition(end)
        if not found:
            raise SystemExit(f"{page} is unchanged: it needs the lines {start} and {end}")
        page.write_text(f"{before}{start}\n{text}\n{end}{after}", encoding="utf-8", newline="\n")


def _version(distribution: str) -> str:
    try:
        return importlib.metadata.version(distribution)
    except importlib.metadata.PackageNotFoundError:
        return "from source"


def _processor() -> str:
    with contextlib.suppress(OSError, subprocess.CalledProcessError):
        if platform.system() == "Darwin":
            return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or "unknown processor"

"""Runs small machines at 60 Hz and at 2,000 Hz, and shows how far their results differ."""

import argparse
from collections.abc import Sequence
from typing import Final

from benchmarks import report
from benchmarks.engines.ballast import Ballast
from benchmarks.machines import mechanisms, toys
from benchmarks.machines.parts import Machine

MACHINES: Final = (*toys.MACHINES, *mechanisms.MACHINES)
USUAL_HERTZ, FINE_HERTZ = 60, 2000


def row_of(machine: Machine) -> list[str]:
    usual, fine = machine.run(USUAL_HERTZ), machine.run(FINE_HERTZ)
    return [machine.title, machine.figure, f"{usual:.4g}", f"{fine:.4g}", f"{(usual - fine) / abs(fine):+.1%}"]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.convergence", description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the machines with one of these in their title")
    parser.add_argument("--write", action="store_true", help="rewrite the results in docs/accuracy.md")
    options = parser.parse_args(arguments)
    chosen = [
        machine for machine in MACHINES if any(word.lower() in machine.title.lower() for word in options.words or [""])
    ]
    if not chosen:
        parser.error("no machine has one of those words in its title")
    if options.write and options.words:
        parser.error("--write needs every machine, so it takes no words")
    header = ["Machine", "Figure", f"{USUAL_HERTZ} Hz", f"{FINE_HERTZ:,} Hz", "Difference"]
    command = report.command_line(parser.prog, arguments)
    report.publish(
        f"{report.table(header, map(row_of, chosen))}\n\n{report.provenance(command, [Ballast])}",
        report.DOCS / "accuracy.md" if options.write else None,
        "convergence",
    )


if __name__ == "__main__":
    main()

"""Cuts a failing random world down, and prints it as JSON: `.venv/bin/python tests/fuzzing/shrink.py wild 17`."""

import json
import logging
import sys
import tempfile
import traceback
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "engine"))

from case_checks import check_case, write_cup
from random_cases import random_case

NEEDED_KEYS = ("type", "name", "a", "set", "to", "file")


def shrink(case, fails):
    """Drops moves, nodes and keys from a case for as long as it `fails`."""

    def prune(holder):
        for key in reversed(list(holder) if isinstance(holder, dict) else range(len(holder))):
            if key not in NEEDED_KEYS:
                item = holder.pop(key)
                if not fails(case):
                    holder.insert(key, item) if isinstance(holder, list) else holder.update({key: item})

    scene = case["scene"]
    for holder in (case["moves"], scene["joints"], scene["fields"], scene["bodies"]) * 2:
        prune(holder)
    added = [move["add"] for move in case["moves"] if isinstance(move, dict) and "add" in move]
    for node in (scene["world"], *scene["joints"], *scene["fields"], *scene["bodies"], *added):
        prune(node)
    return case


def fault_of(case, folder):
    """Returns the lines through which a case fails, or None."""
    try:
        check_case(case, folder)
    except Exception as error:
        return [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    return None


def main(mode, seed):
    logging.getLogger("ballast").setLevel(logging.ERROR)
    folder = Path(tempfile.mkdtemp(prefix="ballast-fuzz-"))
    case = random_case(mode, int(seed), write_cup(folder))
    if (fault := fault_of(case, folder)) is None:
        sys.exit("It does not fail.")
    print(json.dumps(shrink(case, lambda smaller: fault_of(smaller, folder) == fault)))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The cells of the tables and the CSV that the commands write."""

import json
import re
from collections.abc import Sequence
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats

BODY_HEADER: Final = "time,body,x,y,z,vx,vy,vz,qx,qy,qz,qw,wx,wy,wz\n"
_NUMBER: Final = "%.12g"
# From position, orientation, velocity and angular velocity to the header's order.
_BODY_COLUMNS: Final = [0, 1, 2, 7, 8, 9, 3, 4, 5, 6, 10, 11, 12]


def text_cell(text: str) -> str:
    """Return text as a CSV cell, quoted where needed.

    An apostrophe keeps a spreadsheet from running it as a formula.
    """
    if text.startswith(("=", "+", "-", "@", "\t", "\r")):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text


def value_cell(value: object) -> str:
    """Return any value as a CSV cell: empty for None, and JSON for what is neither a number nor text."""
    if value is None:
        return ""
    if isinstance(value, float):
        return _NUMBER % (value + 0.0)
    return text_cell(value) if isinstance(value, str) else _json_cell(value)


def _json_cell(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if isinstance(value, int) else text_cell(text)


def display_text(value: object, digits: int) -> str:
    """Format a value for a table that people read, with so many significant digits."""
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value + 0.0:.{digits}g}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def row_of(cells: Sequence[str]) -> str:
    return ",".join(cells) + "\n"


class BodyRows:
    """Formats a step's rows in one operation, with a template that lasts as long as the bodies do."""

    def __init__(self) -> None:
        self._names: tuple[str, ...] = ()
        self._template = ""

    def text(self, time: float, names: tuple[str, ...], states: Floats) -> str:
        """Return a CSV row for each body, from what `Simulation.moving` gives."""
        if names != self._names:
            self._names = names
            self._template = "".join(
                row_of([_NUMBER, text_cell(name).replace("%", "%%"), *[_NUMBER] * 13]) for name in names
            )
        numbers = np.column_stack([np.full(len(names), time), states[:, _BODY_COLUMNS] + 0.0])
        return self._template % tuple(numbers.ravel().tolist())

"""Reads a table of time and position, as Tracker, phyphox, a spreadsheet or a game's log saves it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import numpy as np

from app.experiments.headings import ANY_AXIS, METRES, SECONDS, TIME, Heading, fold_case, heading_of
from app.experiments.table_reader import TableRow, decimal_mark, is_number, number_in, rows_of
from physics.errors import SceneError, suggestion
from physics.file_input import name_file_in_errors, read_limited
from physics.geometry.arrays import Floats
from physics.geometry.foreign_files import foreign_kind
from physics.model.limits import LARGEST_TRACE_FILE

TRACE_SUFFIXES: Final = (".csv", ".tsv", ".txt", ".log")
_FEWEST_POINTS: Final = 3
_LARGEST: Final = 1e12
_MOST_TITLE_ROWS: Final = 200
_COMMENT: Final = re.compile(r"//|#(?![A-Z/0]+[!?]?\Z)")  # But not a spreadsheet's #DIV/0!
_MISSING: Final = ("", "-", "--", "—", "?", "nan", "na", "n/a", "#n/a", "#nv", "null", "none")

_Columns = dict[int, Heading]


@dataclass(frozen=True, eq=False)
class MeasuredTrace:
    """The times and positions that were read from a table."""

    times: Floats  # s, rising.
    axes: tuple[str, ...]  # Some of "x", "y" and "z", or ANY_AXIS alone.
    positions: Floats  # m, a column for each axis. NaN where there is no reading.
    body: str | None  # Where the file names it.
    notices: tuple[str, ...]


def read_trace(path: Path, body: str | None = None) -> MeasuredTrace:
    """Read a trace, or raise SceneError, naming the file and line.

    `body` chooses among those of a file with several.
    """
    with name_file_in_errors(path):
        if kind := foreign_kind(path):
            raise SceneError(kind)
        return trace_of(read_limited(path, LARGEST_TRACE_FILE), body)


def trace_of(data: bytes, body: str | None = None) -> MeasuredTrace:
    """Read a trace from the bytes of a table."""
    notices: list[str] = []
    header, rows = _header_and_rest(rows_of(data), notices)
    if rows and not any(map(is_number, rows[0].cells)) and any(map(_unit_in, rows[0].cells)):
        units, *rows = rows
        header = TableRow(
            header.line,
            [f"{cell} ({unit})" if (unit := _unit_in(units[at])) else cell for at, cell in enumerate(header.cells)],
        )
    header = _with_vector_spread(header, rows)
    columns = _chosen_columns(header, body)
    rows, named = _of_one_body(header, _readings(header, rows, next(iter(columns)), notices), body)
    mark = decimal_mark([(row.line, row[column]) for row in rows for column in columns])
    table = np.array([[_value(row, column, heading, mark) for column, heading in columns.items()] for row in rows])
    table = table.reshape(len(rows), len(columns))
    kept = np.flatnonzero(np.isfinite(table[:, 1:]).any(axis=1))
    if len(kept) < _FEWEST_POINTS:
        raise SceneError(f"it has {len(kept)} rows with a time and a position; a fit needs at least {_FEWEST_POINTS}")
    table = _in_order(table[kept], [rows[index].line for index in kept], notices)
    filled = np.asarray(np.isfinite(table[:, 1:]).any(axis=0))
    axes = tuple(heading.meaning for heading, has in zip(list(columns.values())[1:], filled, strict=True) if has)
    return MeasuredTrace(table[:, 0], axes, table[:, 1:][:, filled], named, tuple(notices))


def _meanings(row: TableRow) -> list[str]:
    return [heading.meaning for cell in row.cells if (heading := heading_of(cell))]


def _header_and_rest(rows: list[TableRow], notices: list[str]) -> tuple[TableRow, list[TableRow]]:
    """Split off the header, which is the last row before the numbers that names a time and a position."""
    top = rows[:_MOST_TITLE_ROWS]
    named = [index for index, row in enumerate(top) if TIME in (meanings := _meanings(row)) and set(meanings) != {TIME}]
    if named:
        start = next((index for index in range(named[0] + 1, len(top)) if _is_numeric(top[index])), len(top))
        index = max(index for index in named if index < start)
        return rows[index], rows[index + 1 :]
    start = next((index for index, row in enumerate(top) if _is_numeric(row)), 1)
    if start == 0 or (start < len(rows) and _is_numeric(rows[start]) and rows[start - 1].width < 2):
        names = {2: ["t", ANY_AXIS], 3: ["t", "x", "y"], 4: ["t", "x", "y", "z"]}.get(rows[start].width)
        if names is None:
            raise SceneError('it has no header; add a first row that names the time and position, such as "t,x,y,z"')
        notices.append(f"it has no header, so its columns are taken as {', '.join(names)}, in seconds and metres")
        return TableRow(0, names), rows[start:]
    header = max(reversed(rows[:start]), key=lambda row: row.width)
    wanted = 'position column, such as "y" or "x (cm)"' if TIME in _meanings(header) else 'time column, such as "t (s)"'
    found = ", ".join(f'"{cell[:30]}"' for cell in header.cells[:12] if cell)
    raise SceneError(f"line {header.line}: there is no {wanted}; its headings are {found}")


def _is_numeric(row: TableRow) -> bool:
    return sum(map(is_number, row.cells)) > 1


def _unit_in(cell: str) -> str:
    """Return the unit in a cell of a row of units under the header, or ""."""
    unit = fold_case(cell).strip("()[] ")
    return unit if unit in SECONDS or unit in METRES or unit == "px" or re.fullmatch(r"\w+/s\S{0,2}", unit) else ""


def _with_vector_spread(header: TableRow, rows: Sequence[TableRow]) -> TableRow:
    """Give a heading to each cell of a vector, where one such as "position" or "velocity" stands over them all."""
    width = next((row.width for row in rows if _is_numeric(row)), 0)
    vectors = [
        column for column, cell in enumerate(header.cells) if re.search(r"pos(ition)?\b|vel(ocity)?\b", cell.lower())
    ]
    extra = width - header.width
    # In a row such as 0,02,5,49 the extra cells are halves of numbers.
    has_decimals = any(re.search(r"\d[.,]\d", cell) for row in rows[:_MOST_TITLE_ROWS] for cell in row.cells)
    if not vectors or extra not in (len(vectors), 2 * len(vectors)) or not has_decimals:
        return header
    axes = "xyz"[: 1 + extra // len(vectors)]
    spread = [
        [f"{axis} {cell}" for axis in axes] if column in vectors else [cell] for column, cell in enumerate(header.cells)
    ]
    return TableRow(header.line, [cell for cells in spread for cell in cells])


def _chosen_columns(header: TableRow, body: str | None) -> _Columns:
    """Choose the columns to read: the time first, and then the positions."""
    headings = {column: heading for column, cell in enumerate(header.cells) if (heading := heading_of(cell))}
    chosen: _Columns = {}
    for meaning in (TIME, "x", "y", "z", ANY_AXIS):
        rivals = {column: heading for column, heading in headings.items() if heading.meaning == meaning}
        if not rivals or (meaning == ANY_AXIS and len(chosen) > 1):
            continue
        units = SECONDS if meaning == TIME else METRES
        ranks = {
            column: (
                bool(heading.unit) and heading.unit not in units,
                not header[column].startswith(f"{body}."),
                heading.rank,
            )
            for column, heading in rivals.items()
        }
        best, *others = [column for column, rank in ranks.items() if rank == min(ranks.values())]
        if others:
            raise SceneError(
                f'line {header.line}: "{header[best]}" in column {best + 1} and "{header[others[0]]}" in column '
                f"{others[0] + 1} could each be the {meaning}; keep one"
            )
        if ranks[best][0]:
            raise SceneError(
                f'line {header.line}: "{header[best]}" is in no unit that Ballast knows; '
                f"give it in {'s or ms' if meaning == TIME else 'm, cm, mm, in or ft'}"
            )
        chosen[best] = rivals[best]
    if len(chosen) < 2 or next(iter(chosen.values())).meaning != TIME:
        raise SceneError(f"line {header.line}: it needs a time column and a position column, such as t,y")
    return chosen


def _readings(header: TableRow, rows: Sequence[TableRow], time: int, notices: list[str]) -> list[TableRow]:
    """Return the rows that have a time. Notes, totals and the lines of a log are left out."""
    kept, skipped = [], []
    last = max((row.line for row in rows if is_number(row[time])), default=0)
    for row in rows:
        if _COMMENT.match(row.cells[0]) or row.cells == header.cells:
            continue
        if is_number(row[time]):
            if any(map(is_number, row.cells[len(header.cells) :])):
                raise SceneError(
                    f"line {row.line}: it has {row.width} values, but there are {len(header.cells)} headings. "
                    "With decimal commas, part the columns by semicolons"
                )
            kept.append(row)
        elif row.line < last and re.match(r"[-+.,]?\d", row[time]):
            raise SceneError(f'line {row.line}: "{row[time][:40]}" is not a time in seconds')
        elif any(map(is_number, row.cells)):
            skipped.append(row.line)
    if skipped and kept:
        more = f" and {len(skipped) - 1} more" if len(skipped) > 1 else ""
        notices.append(f"line {skipped[0]}{more} had no time, and went unread")
    elif skipped:
        raise SceneError(f'line {skipped[0]}: the column "{header[time]}" should hold a time in seconds')
    return kept


def _of_one_body(header: TableRow, rows: list[TableRow], body: str | None) -> tuple[list[TableRow], str | None]:
    """Return one body's rows, and its name.

    As `ballast run` writes it, a table has a row for each body at each time.
    """
    column = next((at for at, cell in enumerate(header.cells) if cell.lower() in ("body", "name", "object")), None)
    if column is None:
        return rows, None
    names = list(dict.fromkeys(row[column].removeprefix("'") for row in rows))
    if len(names) < 2:
        return rows, next(iter(names), None)
    if body not in names:
        problem = f'none is named "{body}"' if body else "choose one with --body"
        raise SceneError(f"it holds {len(names)} bodies, and {problem}.{suggestion(body or '', names)}")
    return [row for row in rows if row[column].removeprefix("'") == body], body


def _value(row: TableRow, column: int, heading: Heading, mark: str) -> float:
    """Return a cell in seconds or metres, or NaN for a position that is missing."""
    if heading.meaning != TIME and row[column].lower() in _MISSING:
        return math.nan
    units = SECONDS if heading.meaning == TIME else METRES
    value, unit = number_in(row[column], mark) or (math.inf, "")
    unit = fold_case(unit) or heading.unit
    if not abs(value) < _LARGEST * 1e7 or (unit and unit not in units):
        wanted = "time" if heading.meaning == TIME else "length"
        raise SceneError(f'line {row.line}: "{row[column][:40]}" in column {column + 1} is not a {wanted}')
    if not abs(value := value * units.get(unit, 1)) < _LARGEST * (1e3 if heading.meaning == TIME else 1):
        raise SceneError(f'line {row.line}: "{row[column][:40]}" in column {column + 1} is too large')
    return value


def _in_order(table: Floats, lines: Sequence[int], notices: list[str]) -> Floats:
    """Sort a table by time, and refuse one that holds several runs."""
    steps = np.diff(table[:, 0])
    if not steps.any():
        raise SceneError("its time never changes")
    if (steps >= 0).all() or (steps <= 0).all():
        return table if steps.sum() > 0 else table[::-1]
    line = lines[int(np.flatnonzero(steps < 0)[0]) + 1]
    if len(np.unique(table[:, 0])) < len(np.unique(np.nan_to_num(table), axis=0)):
        raise SceneError(f"line {line}: the time goes back; if another run starts here, keep one")
    notices.append(f"the time goes back on line {line}, so the rows were put in order")
    return table[table[:, 0].argsort(kind="stable")]

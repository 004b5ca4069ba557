"""Splits a table into cells and reads their numbers, whatever program or locale saved it."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from physics.errors import SceneError
from physics.file_input import decode_text

_DIGITS: Final = r"[-+]?(?:\d+(?:[., '’]\d{3})*(?:[.,]\d+|\.)?|[.,]\d+)(?:[eE][-+]?\d+)?"
_NUMBER: Final = re.compile(rf"({_DIGITS}) ?([a-zA-Zµμ]{{1,12}})?", re.ASCII)
_CLOCK: Final = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):(\d\d(?:[.,]\d+)?)", re.ASCII)
_GROUPED: Final = re.compile(r"[-+]?[1-9]\d{0,2}(?:[.,]\d{3})+", re.ASCII)
# A zero is the same under either decimal mark, and programs often write the first row in their own way.
_ZERO: Final = re.compile(r"[-+]?0*[.,]0+(?:[eE][-+]?\d+)?", re.ASCII)
_VECTOR: Final = re.compile(r"(?:Vector[23])?[(<\[]\s*([-+\d][^()<>\[\]]{0,200})[)>\]]")
# As a game logs it: "t=0.02 y=5.49" or "Time: 0.02, Position: (0.0, 5.5, 0.0)".
_LABELLED: Final = re.compile(
    r"\b([A-Za-z][\w.]{0,40}(?: [xyzXYZ])?) ?[=:] *(\([^()]{1,200}\)|[-+]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?[a-z]{0,2})"
)
_PLAIN: Final = str.maketrans(
    {"−": "-", "–": "-", "\u00a0": " ", "\u202f": " ", "\u2009": " ", "\u200b": "", "\ufeff": ""}
)
_WIDE: Final = str.maketrans("０１２３４５６７８９．，－", "0123456789.,-")
_SAMPLE: Final = 200  # Lines with digits that decide how all are split.


@dataclass(frozen=True)
class TableRow:
    """The cells of one line of a file. Beyond its end, every cell is empty."""

    line: int
    cells: list[str]

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def width(self) -> int:
        """The number of its cells, without the empty ones at its end."""
        return max((column + 1 for column, cell in enumerate(self.cells) if cell), default=0)


def rows_of(data: bytes) -> list[TableRow]:
    """Split a file into the rows that hold something.

    A vector such as (1, 2, 3) is spread over a cell for each part.
    """
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise SceneError("this is a workbook or an archive; save the sheet as CSV")
    text = decode_text(data, fallback="cp1252").translate(_PLAIN | _WIDE)
    if "\0" in text:
        raise SceneError("this is not a text file; save the table as CSV")
    lines = ["" if line.lower().startswith(("sep=", '"sep=')) else line for line in text.split("\n")]
    labels, lines = _as_table(lines)
    delimiter = _delimiter_of(lines)
    if not (rows := _split(lines, delimiter)):
        raise SceneError("the file is empty")
    return [TableRow(rows[0].line, labels), *rows] if labels else rows


def _as_table(lines: list[str]) -> tuple[list[str], list[str]]:
    """Return the labels of a log of labelled values, and each line's values.

    Other lines are returned as they are, with no labels.
    """
    if sum(len(_LABELLED.findall(line)) > 1 for line in lines[: 10 * _SAMPLE]) < 3:
        return [], lines
    found = [_LABELLED.findall(line) for line in lines]
    kinds = [tuple(label for label, _ in pairs) for pairs in found]
    labels, count = Counter(kind for kind in kinds if len(kind) > 1).most_common(1)[0]
    plain = sum(line.lstrip()[:1].isdigit() and not kind for line, kind in zip(lines, kinds, strict=True))
    if count < max(3, plain):
        return [], lines
    values = ("\t".join(value for _, value in pairs) for pairs in found)
    return list(labels), [line if kind == labels else "" for line, kind in zip(values, kinds, strict=True)]


def _with_vectors_spread(line: str, delimiter: str) -> str:
    def spread(found: re.Match[str]) -> str:
        parts = re.split(r"[,;]\s+|;" if re.search(r"[,;]\s|;", found[1]) else ",", found[1].strip())
        return (
            delimiter.join(f'"{part}"' if delimiter == "," else part for part in parts) if len(parts) > 1 else found[0]
        )

    if not any(bracket in line for bracket in "(<["):
        return line
    return _VECTOR.sub(spread, re.sub(r'"([(<\[][^"]{0,200}[)>\]])"', r"\1", line))


def _delimiter_of(lines: Sequence[str]) -> str:
    """Return the delimiter that sets the most numbers apart, and cuts the fewest. A comma may be the decimal mark."""
    counted = [line for line in lines if re.match(r'[\s",;|]*[-+.]?\d', line)] or list(lines)
    sample = counted[:: max(len(counted) // _SAMPLE, 1)]

    def score(delimiter: str) -> int:
        cells = [cell for row in _split(sample, delimiter) for cell in row.cells]
        return sum(1 if is_number(cell) else -bool(re.match(r"[-+]?\d", cell)) for cell in cells)

    used = [delimiter for delimiter in "\t;|," if any(delimiter in line for line in sample)]
    spaced = used == [","] and all(map(is_number, sample[len(sample) // 2].split()[:1]))
    return max([*used, " "] if spaced or not used else used, key=score)


def _split(lines: Sequence[str], delimiter: str) -> list[TableRow]:
    rows = []
    lines = [_with_vectors_spread(line, delimiter) for line in lines]
    if delimiter == " ":
        # "# t (s)  y (m)" has two cells.
        lines = [re.sub(r"(?<=^[#%]) | (?=[(\[][^\d-])", "", " ".join(line.split())) for line in lines]
    reader = csv.reader(io.StringIO("\n".join(lines)), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                rows.append(TableRow(reader.line_num, cells))
    except csv.Error:
        raise SceneError(f"line {reader.line_num}: a quote is not closed, or a cell is far too long") from None
    return rows


def _bare(cell: str) -> str:
    """Strip the marks that keep a spreadsheet from reading a cell."""
    return cell.lstrip("'=").strip('"')


def is_number(cell: str) -> bool:
    """Return whether a cell holds a number, with or without a unit, or a time on a clock."""
    return bool(_NUMBER.fullmatch(_bare(cell)) or _CLOCK.fullmatch(cell))


def decimal_mark(cells: Sequence[tuple[int, str]]) -> str:
    """Return the decimal mark of some numbers, each with its line. Refuse a mix that cannot be one way of writing."""
    sure: dict[str, tuple[int, str]] = {}
    unsure: dict[str, tuple[int, str]] = {}
    for line, cell in cells:
        if (found := _NUMBER.fullmatch(_bare(cell))) and (marks := re.findall("[.,]", digits := found[1])):
            if _ZERO.fullmatch(digits):
                continue
            if len(marks) > 1 and len(set(marks)) == 1:
                if _GROUPED.fullmatch(digits):
                    sure.setdefault("," if marks[0] == "." else ".", (line, cell))
            else:
                (unsure if len(marks) == 1 and _GROUPED.fullmatch(digits) else sure).setdefault(marks[-1], (line, cell))
    if len(seen := sure or unsure) > 1:
        (first_line, first), (line, cell) = seen.values()
        raise SceneError(
            f'line {line}: "{cell}" and "{first}" on line {first_line} have different decimal marks; use one'
        )
    return next(iter(seen), ".")


def number_in(cell: str, mark: str) -> tuple[float, str] | None:
    """Return a cell's value and the unit after it, or None. A time on a clock, such as 1:02.5, is in seconds."""
    if clock := _CLOCK.fullmatch(cell):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", ".")), "s"
    if not (found := _NUMBER.fullmatch(_bare(cell))):
        return None
    if _ZERO.fullmatch(found[1]):
        return 0.0, found[2] or ""
    whole, point, rest = re.sub("[ '’]", "", found[1]).partition(mark)
    if re.search("[.,]", whole) and not _GROUPED.fullmatch(whole):
        return None
    try:
        value = float(re.sub("[.,]", "", whole) + "." * bool(point) + rest)
    except ValueError:
        return None
    return (value, found[2] or "") if math.isfinite(value) else None

"""What a conversion could not carry, with each remark made once."""

from typing import Final

_MOST_NAMED: Final = 3


class ConversionNotices:
    """Gathers remarks, each with the names of all that it is about."""

    def __init__(self) -> None:
        self._subjects: dict[str, dict[str, None]] = {}

    def add(self, subject: str, remark: str) -> None:
        self._subjects.setdefault(remark, {})[subject] = None

    def lines(self) -> list[str]:
        """Return a line for each remark, after the first few of its subjects."""
        return [f"{_listed(list(subjects))}: {remark}" for remark, subjects in self._subjects.items()]


def _listed(names: list[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")

"""The charts of sweeps and fits."""

import contextlib
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Final

import numpy as np

from physics.errors import SceneError

if TYPE_CHECKING:
    from app.experiments.parameter_fit import Fit

PLOT_SUFFIXES: Final = (".png", ".svg", ".pdf")
_MOST_CHARTS, _MOST_IN_LEGEND, _MOST_MARKERS = 6, 12, 40
_STYLE: Final[Any] = {
    "text.parse_math": False,  # A name may hold "$".
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "savefig.dpi": 130,
}

Row = Mapping[str, object]


def check_plot_name(path: Path) -> None:
    if path.suffix.lower() not in PLOT_SUFFIXES:
        raise SceneError(f"--plot: {path} must end with {', '.join(PLOT_SUFFIXES)}")


@contextlib.contextmanager
def _figure(file: BinaryIO, suffix: str, size: tuple[float, float]) -> Iterator[Any]:
    """Give a matplotlib figure, and write it to the file when the block ends."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(size, layout="constrained")
        yield figure
        figure.savefig(file, format=suffix.lower()[1:])


def plot_sweep(
    file: BinaryIO, suffix: str, keys: Sequence[str], columns: Mapping[str, str], rows: Sequence[Row]
) -> None:
    """Draw a chart for each of the first `columns` that change, against the first key.

    The other keys make the lines. `columns` gives each one's unit.
    """
    results = {column: np.array([_number(row.get(column)) for row in rows]) for column in columns}
    known = [column for column, values in results.items() if np.isfinite(values).any()]
    shown = ([column for column in known if _changes(results[column])] or known)[:_MOST_CHARTS]
    lines: dict[str, list[int]] = {}
    for number, row in enumerate(rows):
        lines.setdefault(", ".join(f"{key} = {row[key]}" for key in keys[1:]), []).append(number)
    across = np.array([_number(row[keys[0]]) for row in rows])
    is_numeric = bool(np.isfinite(across).all())
    wide = min(max(len(shown), 1), 2 if len(shown) == 4 else 3)
    tall = math.ceil(max(len(shown), 1) / wide)
    with _figure(file, suffix, (2 + 4 * wide, 1.2 + 3 * tall)) as figure:
        for place, column in enumerate(shown, 1):
            chart = figure.add_subplot(tall, wide, place)
            for order, (label, numbers) in enumerate(lines.items()):
                if is_numeric:
                    numbers = sorted(numbers, key=lambda number: across[number])
                xs = across[numbers] if is_numeric else [str(rows[number][keys[0]]) for number in numbers]
                # Hollow markers of many shapes, so that lines which coincide can all be seen.
                marker = "osD^v<>"[order % 7] if len(numbers) <= _MOST_MARKERS else ""
                style = marker + "-" * is_numeric or "."
                chart.plot(xs, results[column][numbers], style, fillstyle="none", label=label)
            if is_numeric and _is_geometric(np.unique(across)):
                chart.set_xscale("log")
                chart.xaxis.set_major_formatter("{x:g}")
                chart.xaxis.set_minor_formatter("")
            chart.set(xlabel=keys[0], ylabel=f"{column} ({columns[column]})" if columns[column] else column)
            if place == 1 and len(keys) > 1 and len(lines) <= _MOST_IN_LEGEND:
                figure.legend(loc="outside upper center", ncols=max(1, (1 + 2 * wide) // (len(keys) - 1)))
        if not shown:
            figure.text(0.5, 0.5, "No run gave a number to plot.", ha="center")


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return math.nan


def _changes(values: Any) -> bool:
    return bool(np.isnan(values).any() or np.ptp(values) > 1e-6 * max(1, abs(values).max()))


def _is_geometric(values: Any) -> bool:
    """Return whether sorted values are spread so that a log scale suits them."""
    return bool(
        len(values) > 2 and values[0] > 0 and values[-1] > 50 * values[0] and np.median(values) < values[-1] / 5
    )


def plot_fit(file: BinaryIO, suffix: str, fit: "Fit") -> None:
    """Draw the measured points and the simulated motion, and under them the residuals."""
    with _figure(file, suffix, (8, 6)) as figure:
        motion, misses = figure.subplots(2, sharex=True, height_ratios=(3, 1))
        for order, axis in enumerate(fit.axes):
            color, measured, simulated = f"C{order}", fit.measured[:, order], fit.simulated[:, order]
            motion.plot(fit.times, measured, "o", color=color, markersize=4, alpha=0.5, label=f"{axis}, measured")
            motion.plot(fit.times, simulated, color=color, label=f"{axis}, simulated")
            misses.plot(fit.times, 1000 * (measured - simulated), ".-", color=color, linewidth=0.5)
        found = ", ".join(f"{key} = {value:.4g}" for key, value in fit.values.items())
        motion.set_title(f"{found}\n{fit.drag_model} drag, residual {1000 * fit.residual:.3g} mm", wrap=True)
        motion.set_ylabel(f"{fit.body} (m)")
        motion.legend()
        misses.axhline(0, color="gray", linewidth=0.8)
        misses.set(xlabel="time (s)", ylabel="difference (mm)")

"""Edits of the scene's charts and tutorial mode. They are saved and can be undone, and the simulation goes on."""

from typing import Final

from app.video.explaining.curves import number_at
from app.window.controller.editor import Editor
from physics.editing import with_key
from physics.errors import SceneError
from physics.model.explaining import Chart

ENERGIES: Final = ("kinetic_energy", "potential_energy", "energy")


def set_tutorial(editor: Editor, is_on: bool) -> None:
    editor.session.playhead.present(f"Turn tutorial mode {'on' if is_on else 'off'}", tutorial=is_on)


def add_plots(editor: Editor) -> None:
    """Add a chart of the window's plots."""
    _add(editor, Chart(watch=tuple(dict.fromkeys(series.path(editor.session.sim) for series in editor.lab.plots))))


def add_energy_bars(editor: Editor) -> None:
    """Add bars of the whole world's energy."""
    _add(editor, Chart(watch=tuple(f"world.{key}" for key in ENERGIES), kind="bars", corner="top left"))


def _add(editor: Editor, chart: Chart) -> None:
    charts = editor.session.opening.charts
    with editor.reporting("charts"):
        _check(editor, chart.watch)
        if any((other.watch, other.kind) == (chart.watch, chart.kind) for other in charts):
            raise SceneError("Videos have that chart already. It is under Explain, in the Video tab.")
        editor.session.playhead.present("Add a chart", charts=(*charts, chart))
        editor.notices.post("Videos now have the chart. It is under Explain, in the Video tab.", "done", "charts")


def set_key(editor: Editor, index: int, key: str, value: object) -> None:
    """Set a key of one chart. A refused value becomes a notice."""
    charts = list(editor.session.opening.charts)
    with editor.reporting("charts"):
        had, charts[index] = charts[index].watch, with_key(charts[index], (key,), value, "chart")
        _check(editor, tuple(path for path in charts[index].watch if path not in had))
        editor.session.playhead.present(f"Set the chart's {key}", charts=tuple(charts))
        editor.notices.withdraw("charts")


def remove(editor: Editor, index: int) -> None:
    charts = editor.session.opening.charts
    editor.session.playhead.present("Remove a chart", charts=charts[:index] + charts[index + 1 :])


def _check(editor: Editor, paths: tuple[str, ...]) -> None:
    for path in paths:
        number_at(editor.session.sim, path)

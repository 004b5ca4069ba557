"""The values that charts watch: checking their key paths, and reading them."""

import contextlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from app.experiments.watch import with_all_added
from app.video.explaining.units import unit_of_readout
from app.video.live_text import unit_of
from app.video.take import Take
from physics.errors import SceneError
from physics.model.key_paths import split_path
from physics.model.nodes import whole_of_piece
from physics.simulation import Simulation


@dataclass(eq=False)
class Curve:
    """The value at a key path, after each step."""

    path: str
    aliases: Sequence[str] = ()  # The same path under the other names that its body has in the take.
    owner: str = ""
    quantity: str = ""  # The keys in words, such as "kinetic energy".
    unit: str = ""
    values: list[float] = field(default_factory=list)  # NaN while there is none.

    def sample(self, sim: Simulation) -> None:
        for path in (self.path, *self.aliases):
            with contextlib.suppress(SceneError):
                value = number_at(sim, path)
                if not self.owner:
                    keys = split_path(path, sim.nodes)[1]
                    self.owner, self.quantity = self.path.removesuffix(".".join(("", *keys))), in_words(keys)
                    self.unit = unit_of_readout(keys[0]) or unit_of(sim, path).replace("1/", "/")
                self.values.append(value)
                return
        self.values.append(math.nan)


def curves_of(take: Take) -> dict[str, Curve]:
    """Return an empty curve for each key path of a take's charts."""
    renames = [(event.set[:-4], f"{event.to}.") for event in take.all_events if event.set and event.set[-5:] == ".name"]
    both_ways = [*renames, *((new, old) for old, new in reversed(renames))]
    curves = {}
    for path in (path for chart in take.scene.charts for path in chart.watch):
        paths = [path]
        for old, new in both_ways:
            paths += [new + each.removeprefix(old) for each in paths if each.startswith(old)]
            paths = list(dict.fromkeys(paths))
        curves[path] = Curve(path, paths[1:])
    return curves


def in_words(keys: tuple[str, ...]) -> str:
    """Return the keys of a path as a viewer would read them."""
    if keys in (("position", "y"), ("center_of_mass", "y")):
        return "height"
    keys = keys[1:] if keys[0] == "forces" else keys
    words = (key for index, key in enumerate(keys) if "shapes" not in keys[max(index - 1, 0) : index + 1])
    return " ".join(words).replace("_", " ").replace("center", "centre")


def number_at(sim: Simulation, path: str) -> float:
    """Return the number at a key path, the length of a vector, or NaN for null. Raise SceneError for anything else."""
    value = sim.read(path)
    if value is None or isinstance(value, int | float):
        return math.nan if value is None else float(value)
    if isinstance(value, np.ndarray | tuple) and len(value) == 3 and all(isinstance(v, int | float) for v in value):
        return math.hypot(*value)
    example = f', such as "{path}.{next(iter(value))}"' if isinstance(value, dict) and value else ""
    raise SceneError(f"{path}: a chart needs a number or a vector{example}")


def check_charts(take: Take, sim: Simulation) -> None:
    """Raise SceneError for a key path that could never be read. `sim` is at the take's first step."""
    events, fuller = tuple(take.all_events), None
    renamed = tuple(f"{event.to}." for event in events if (event.set or "").endswith(".name"))
    for index, chart in enumerate(take.scene.charts):
        for path in chart.watch:
            with contextlib.suppress(SceneError):
                number_at(sim, path)
                continue
            if path.startswith(renamed):
                continue
            paths = [path for chart in take.scene.charts for path in chart.watch]
            fuller = fuller or with_all_added(replace(take.scene, events=events), paths)
            try:
                name, keys = split_path(path, fuller.nodes)
                # A piece has the read-outs of its whole.
                number_at(fuller, ".".join((whole_of_piece(name, fuller.nodes) or name, *keys)))
            except SceneError as error:
                raise SceneError(f"charts.{index}.watch: {error}") from None

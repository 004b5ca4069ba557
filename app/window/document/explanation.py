"""What explains a scene in pictures: its bodies' marks, its charts and its tutorial mode.

The opening scene alone holds edits of these. The simulation and its timeline never hear of them.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from dataclasses import replace as changed
from typing import Any, Final

from msgspec.structs import replace

from app.video.take import Take
from app.window.document.initial_scene import InitialScene, naming_events
from physics.model.bodies import BaseBody
from physics.model.explaining import Chart, Mark
from physics.model.per_node import Listing, NodeFilter, listing_of
from physics.model.scene import Scene
from physics.simulation import Simulation

# One for each list of nodes that `Explanation.of` looks through.
_SHOWS: Final = [NodeFilter(lambda node: isinstance(node, BaseBody) and node.show) for _ in range(4)]


def is_opening_show(scene: Scene, start: InitialScene, sim: Simulation, name: str) -> bool:
    """Return whether the opening scene says what a node shows: Reset keeps it, and no event sets its `show`."""
    return name in sim.nodes and start.has(name) and all(event.set != f"{name}.show" for event in scene.events)


@dataclass(frozen=True)
class Explanation:
    """The opening scene's charts and tutorial mode, and by their present names what its bodies show."""

    charts: tuple[Chart, ...]
    tutorial: bool
    shown: Mapping[str, tuple[Mark, ...]]  # Only for those that show something here, or did when the run began.

    @classmethod
    def of(cls, opening: Scene, began: Scene, sim: Simulation) -> "Explanation":
        start = InitialScene(opening, sim)
        added = [event.add for event in naming_events(opening.events) if event.add]
        lists: tuple[Listing[Any], ...] = (
            listing_of(opening.bodies),
            Listing(added),
            listing_of(began.bodies),
            sim.listing,
        )
        names = [node.name for shows, nodes in zip(_SHOWS, lists, strict=True) for node in shows.among(nodes)]
        names += [event.to for event in naming_events(opening.events) if event.set and names]
        kept = (name for name in dict.fromkeys(names) if is_opening_show(opening, start, sim, name))
        return cls(opening.charts, opening.tutorial, {name: getattr(start.node(name), "show", ()) for name in kept})

    def put_on_scene(self, scene: Scene) -> Scene:
        """Return a scene that was made of the running simulation, with this explanation."""
        bodies = (replace(body, show=self.shown.get(body.name, body.show)) for body in scene.bodies)
        return replace(scene, bodies=tuple(bodies), charts=self.charts, tutorial=self.tutorial)

    def put_on_take(self, take: Take) -> Take:
        """Return a take that has this explanation from its first step."""
        nodes = (*take.scene.nodes, *(event.add for event in take.all_events if event.add))
        had: dict[str, object] = {event.to: None for event in take.all_events if (event.set or "").endswith(".name")}
        had |= {node.name: getattr(node, "show", ()) for node in nodes}
        values = {f"{name}.show": json.dumps(show) for name, show in self.shown.items() if had.get(name, show) != show}
        return changed(take, scene=replace(take.scene, charts=self.charts, tutorial=self.tutorial)).under(values)

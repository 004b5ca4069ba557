"""The engine as scripts see it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from physics.frame import RayHit
from physics.geometry.arrays import Floats
from physics.handles import Handle, handle_of
from physics.model.checking import checked
from physics.model.events import Event
from physics.model.nodes import Body, Node
from physics.model.scene import Scene
from physics.simulation import Simulation, Snapshot


@dataclass(frozen=True, eq=False)
class ContactPoint:
    """A point at which body `b` presses on body `a`, along `normal`, with `force` in N over the last step."""

    a: str
    b: str
    point: Floats
    normal: Floats
    force: float


class World:
    """A scene in motion. The scene itself is not changed."""

    __slots__ = ("_simulation",)

    def __init__(self, scene: Scene | None = None) -> None:
        self._simulation = Simulation(scene)

    def step(self, count: int = 1) -> None:
        """Advance by whole timesteps."""
        self._simulation.step(count)

    @property
    def time(self) -> float:
        """Seconds since the start."""
        return self._simulation.time

    @property
    def settings(self) -> Any:
        """The world's keys, live: `world.settings.gravity = (0, -1.62, 0)`."""
        return Handle(self._simulation)

    @property
    def kinetic_energy(self) -> float:
        """Of all solids, ropes, cloths and free liquid, in J."""
        return float(self._simulation.get("world", "kinetic_energy"))

    @property
    def potential_energy(self) -> float:
        """Theirs in gravity, from the origin, and that of springs."""
        return float(self._simulation.get("world", "potential_energy"))

    @property
    def energy(self) -> float:
        """The sum of those two."""
        return float(self._simulation.get("world", "energy"))

    @property
    def momentum(self) -> Floats:
        """Of all solids, ropes, cloths and free liquid, in kg·m/s."""
        return np.array(self._simulation.get("world", "momentum"))

    def add(self, node: Node) -> Any:
        """Add a body, a joint or a field, and return its handle."""
        return self[str(self._simulation.apply(Event(add=checked(node, Node))))]

    def remove(self, name: str) -> None:
        """Remove a body, a joint or a field. Its joints go with it, and what leant or hung on it wakes."""
        self._simulation.apply(Event(remove=name))

    def press(self, key: str) -> None:
        """Hold a key down, and set off the events that wait for it. It stays down until `lift`."""
        self._simulation.apply(Event(press=key, hold=True))

    def lift(self, key: str) -> None:
        """Let a key go. The values that it holds go back."""
        self._simulation.apply(Event(lift=key))

    def __getitem__(self, name: str) -> Any:
        """Return a live handle, whose keys can be read and assigned."""
        return handle_of(self._simulation, name)

    def __contains__(self, name: object) -> bool:
        return name in self._simulation

    __iter__ = None  # Or Python would try world[0].

    @property
    def bodies(self) -> list[Any]:
        """A handle for each body, in the scene's order."""
        return [self[name] for name, node in self._simulation.nodes.items() if isinstance(node, Body)]

    def poses(self) -> Floats:
        """Return position and quaternion (xyzw) for each solid that can move, bones too, in the scene's order."""
        return self._simulation.moving_solids()[1][:, :7].copy()

    @property
    def contacts(self) -> list[ContactPoint]:
        """The points that carried a force in the last step, or when their bodies froze."""
        found, name_at = self._simulation.contact_points(), self._simulation.name_at
        return [
            ContactPoint(name_at(a), name_at(b), point, normal, force)
            for (a, b), point, normal, force in zip(
                found.slots.tolist(), found.points, found.normals, found.forces.tolist(), strict=True
            )
        ]

    def raycast(self, origin: ArrayLike, direction: ArrayLike) -> RayHit | None:
        """Return the first solid surface along a ray. It passes water, gates and any shape that it starts in."""
        return self._simulation.raycast(origin, direction)

    def snapshot(self) -> Snapshot:
        """Return the whole state, for `restore`. After that, the same edits give the same bytes."""
        return self._simulation.snapshot()

    def restore(self, snapshot: Snapshot) -> None:
        """Go back, or forward, to a snapshot. It can be used any number of times."""
        self._simulation.restore(snapshot)

    def to_scene(self) -> Scene:
        """Return a scene that starts as the world stands now."""
        return self._simulation.to_scene()

    def __repr__(self) -> str:
        return f"<World of {len(self._simulation.nodes)} things at {self.time:.4g} s>"

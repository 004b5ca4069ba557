"""Live handles: objects whose attributes read and edit a running world. They hold no state of their own."""

import copy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from physics.errors import SceneError, suggestion
from physics.model.checking import checked_numbers
from physics.model.events import Event
from physics.model.key_paths import value_at
from physics.model.keys import Spec, keys_of, type_name
from physics.model.nodes import Node
from physics.model.water import Water
from physics.simulation import Simulation
from physics.systems import SYSTEMS, readable_keys
from physics.water.readouts import surface_height


class Handle:
    """Each key of a spec, as an attribute. Vectors are NumPy copies: assign to the whole to change one."""

    _simulation: Simulation
    _path: tuple[str, ...]  # The keys that lead from the node to this spec.

    def __init__(self, simulation: Simulation, name: str | None = None, path: tuple[str, ...] = ()) -> None:
        """Stand for a node, through any rename; or without a name, for the world's settings."""
        slot = None if name is None else simulation.slot_of(name)
        identity = None if slot is None else (slot, simulation.serial_at(slot))
        vars(self).update(_simulation=simulation, _identity=identity, _path=path, _first_name=name or "world")

    def _node(self) -> Node:
        slot, serial = self._identity
        if self._simulation.serial_at(slot) != serial:
            raise SceneError(f'"{self._first_name}" is no longer in the world')
        return self._simulation.spec_at(slot)

    def _name(self) -> str:
        return self._node().name if self._identity else "world"

    def __spec_value__(self) -> Spec:
        """Return its spec, so that it can stand wherever a spec may, as in `body.shapes = [*body.shapes, Box()]`."""
        spec: Spec = value_at(self._node(), self._path, self._name()) if self._identity else self._simulation.settings
        return spec

    def _keys(self) -> list[str]:
        if self._identity and not self._path:
            return readable_keys(self._node())
        return list(keys_of(type(self.__spec_value__())))

    def __getattr__(self, key: str) -> Any:
        if key.startswith("_"):
            raise AttributeError(key)
        if key == "type" and self._identity:
            return type_name(self.__spec_value__())
        name = self._name()
        try:
            value = getattr(self.__spec_value__(), key) if self._path else self._simulation.get(name, key)
        except (SceneError, AttributeError):
            place = ".".join((self._name(), *self._path))
            raise AttributeError(f'{place} has no "{key}".{suggestion(key, self._keys())}') from None
        if key == "shapes":
            return [Handle(self._simulation, name, (key, str(index))) for index in range(len(value))]
        if key in ("bones", "pieces"):
            return [handle_of(self._simulation, part) for part in value]
        if key in ("extras", "bone_overrides", "pose"):
            return copy.deepcopy(value)
        if isinstance(value, tuple):
            return np.array(value) if value and not isinstance(value[0], str) else list(value)
        return value

    def __setattr__(self, key: str, value: object) -> None:
        self._simulation.set(self._name(), (*self._path, key), value)

    def __dir__(self) -> list[str]:
        return [*self._keys(), *(name for name in dir(type(self)) if not name.startswith("_"))]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Spec):
            return self.__spec_value__() == other
        return isinstance(other, Handle) and all(
            getattr(self, part) == getattr(other, part) for part in ("_simulation", "_identity", "_path")
        )

    def __hash__(self) -> int:
        return hash((self._identity, self._path))

    def __repr__(self) -> str:
        try:
            spec = self.__spec_value__()
        except SceneError:
            return f"<removed {self._first_name!r}>"
        if self._path or not hasattr(spec, "position"):
            return f"<live {spec!r}>"
        return f"<{type_name(spec)} {self.name!r} at ({', '.join(f'{part:.4g}' for part in self.position)})>"


class RigidHandle(Handle):
    """A handle of a body that can be pushed."""

    def add_force(self, force: ArrayLike, at: ArrayLike | None = None) -> None:
        """Add a force in N for the next step, at the world point `at` or else at the centre of mass."""
        self._push("force", force, at)

    def add_torque(self, torque: ArrayLike) -> None:
        """Add a torque in N·m, in world axes, for the next step."""
        self._push("torque", torque, None)

    def add_impulse(self, impulse: ArrayLike, at: ArrayLike | None = None) -> None:
        """Change the velocity at once, by an impulse in N·s at the world point `at` or else at the centre of mass."""
        self._push("impulse", impulse, at)

    def break_at(self, point: ArrayLike, normal: ArrayLike) -> None:
        """Break a fracture body now, as a blow at a world point along a direction would. Nothing is pushed."""
        blow: dict[str, Any] = {"at": point, "normal": normal}
        self._simulation.apply(Event(fracture=self._name(), **blow), self._name())

    def _push(self, action: str, amount: Any, at: Any) -> None:
        self._simulation.apply(Event(on=self._name(), at=at, **{action: amount}), self._name())


class WaterHandle(Handle):
    """A handle of a body of water."""

    def height(self, x: float, z: float) -> float:
        """Return the height of the surface over a world point, with its waves and ripples."""
        x, z = checked_numbers((x, z), 2, f"{self._name()}.height").tolist()
        return self._simulation.ask(surface_height, self._name(), x, z)


def handle_of(simulation: Simulation, name: str) -> Handle:
    """Return a handle with the methods that a node's type has."""
    kind = type(simulation.spec_of(name))
    if "impulse" in SYSTEMS[kind].actions.get(kind, ()):
        return RigidHandle(simulation, name)
    return (WaterHandle if kind is Water else Handle)(simulation, name)

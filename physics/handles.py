"""Live handles: objects whose attributes read and edit a running world. They hold no state of their own.

`typed_handles.py` has a subclass for each type of node, which tells editors and type checkers its keys.
"""

import copy
import functools
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from physics.errors import SceneError, suggestion
from physics.journal import Journal
from physics.model.checking import checked_numbers
from physics.model.events import Event
from physics.model.key_paths import value_at
from physics.model.keys import Spec, keys_of, type_name
from physics.model.nodes import Node
from physics.model.settings import Camera
from physics.systems import readable_keys
from physics.water.readouts import surface_height

Read = TypeVar("Read")
Given = TypeVar("Given")

if TYPE_CHECKING:

    class Live(Generic[Read, Given]):
        """A key that reads as one type, and may be given as another. A read-out may be given as `Never`."""

        def __get__(self, handle: object, owner: object) -> Read: ...
        def __set__(self, handle: object, value: Given) -> None: ...


class Handle:
    """Each key of a spec, as an attribute. Vectors are NumPy copies: assign to the whole to change one."""

    _journal: Journal
    _identity: tuple[int, int] | None  # The node's slot and serial. The world's settings and the camera have none.
    _path: tuple[str, ...]  # The keys that lead from the node to this spec.
    _last_name: str
    _key: object  # What equal handles share. It stays as it was, even if the node is built anew.

    def __init__(self, journal: Journal, name: str, path: tuple[str, ...] = ()) -> None:
        """Stand for a node, through any rename; or for "world" or "camera"."""
        vars(self).update(_journal=journal, _identity=None, _path=path, _last_name=name)
        if name not in ("world", "camera"):
            self._find()
        vars(self)["_key"] = self._identity or name, path

    def _find(self) -> int:
        slot = self._journal.simulation.slot_of(self._last_name)
        vars(self)["_identity"] = slot, self._journal.simulation.serial_at(slot)
        return slot

    def _node(self) -> Node:
        assert self._identity
        (slot, serial), simulation = self._identity, self._journal.simulation
        if simulation.serial_at(slot) != serial:
            if not (self._journal.was_lent and self._last_name in simulation):
                raise SceneError(f'"{self._last_name}" is no longer in the world')
            slot = self._find()
        node = simulation.spec_at(slot)
        vars(self)["_last_name"] = node.name
        return node

    def _name(self) -> str:
        return self._node().name if self._identity else self._last_name

    def __spec_value__(self) -> Spec:
        """Return its spec, so that it can stand wherever a spec may, as in `body.shapes = [*body.shapes, Box()]`."""
        if self._identity is None:
            simulation = self._journal.simulation
            return simulation.settings if self._last_name == "world" else simulation.camera or Camera()
        spec: Spec = value_at(self._node(), self._path, self._name())
        return spec

    def _keys(self) -> list[str]:
        if self._identity and not self._path:
            return readable_keys(self._node())
        return list(keys_of(type(self.__spec_value__())))

    def _get(self, key: str) -> Any:
        if key.startswith("_"):
            raise AttributeError(key)
        if key == "type" and self._identity:
            return type_name(self.__spec_value__())
        name = self._name()
        try:
            value = getattr(self.__spec_value__(), key) if self._path else self._journal.simulation.get(name, key)
        except (SceneError, AttributeError):
            place = ".".join((self._name(), *self._path))
            raise AttributeError(f'{place} has no "{key}".{suggestion(key, self._keys())}') from None
        if key == "shapes":
            return [_class_named("ShapeHandle")(self._journal, name, (key, str(index))) for index in range(len(value))]
        if key in ("bones", "pieces"):
            return [handle_of(self._journal, part) for part in value]
        if key in ("entered", "left"):
            return ByName(value)
        if key in ("extras", "bone_overrides", "pose"):
            return copy.deepcopy(value)
        if isinstance(value, tuple):
            return np.array(value) if value and not isinstance(value[0], str) else list(value)
        return value

    def _set(self, key: str, value: object) -> None:
        is_node = isinstance(value, Handle) and not value._path
        self._journal.set(self._name(), (*self._path, key), name_of(value) if is_node else value)
        if self._identity and not self._path and key in ("name", "type"):
            object.__setattr__(self, "__class__", _class_named(f"{type(self._node()).__name__}Handle"))

    if not TYPE_CHECKING:  # Or a type checker would let any name pass.
        __getattr__, __setattr__ = _get, _set

    def __dir__(self) -> list[str]:
        return [*self._keys(), *(name for name in dir(type(self)) if not name.startswith("_"))]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Spec):
            return self.__spec_value__() == other
        return isinstance(other, Handle) and self._journal is other._journal and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __format__(self, form: str) -> str:
        """Give its key path, so that f"{ball}.speed" is one too."""
        try:
            return format(".".join((self._name(), *self._path)), form)
        except SceneError:
            return format(repr(self), form)

    def __repr__(self) -> str:
        try:
            spec = self.__spec_value__()
        except SceneError:
            return f"<removed {self._last_name!r}>"
        if self._path or not self._identity or not hasattr(spec, "position"):
            return f"<live {spec!r}>"
        place = ", ".join(f"{part:.4g}" for part in self._get("position"))
        return f"<{type_name(spec)} {self._name()!r} at ({place})>"


class Pushable(Handle):
    """A handle of a body that can be pushed."""

    def add_force(self, force: ArrayLike, at: ArrayLike | None = None) -> None:
        """Add a force in N for the next step, at the world point `at` or else at the centre of mass.

        A force that depends on where the body is belongs in `World.add_force_law`, which keeps its energy.
        """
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
        self._journal.apply(Event(fracture=self._name(), **blow), self._name())

    def _push(self, action: str, amount: Any, at: Any) -> None:
        name = self._name()
        self._journal.apply(Event(on=name, at=at, **{action: amount}), name)


class Surface(Handle):
    """A handle of a body of water."""

    def height(self, x: float, z: float) -> float:
        """Return the height of the surface over a world point, with its waves and ripples."""
        x, z = checked_numbers((x, z), 2, f"{self._name()}.height").tolist()
        return self._journal.simulation.ask(surface_height, self._name(), x, z)


class ByName(dict[Any, float]):
    """A gate's times, in which a handle finds those of its body."""

    def __missing__(self, key: object) -> float:
        if isinstance(key, Handle):
            return self[name_of(key)]
        raise KeyError(key)

    def __contains__(self, key: object) -> bool:
        return super().__contains__(name_of(key))

    def get(self, key: object, default: Any = None, /) -> Any:
        return super().get(name_of(key), default)


def name_of(node: Any) -> Any:
    """Return the name of a handle's node, and anything else as it is."""
    return node._name() if isinstance(node, Handle) else node


def handle_of(journal: Journal, name: str) -> Any:
    """Return a handle of the class that a node's type has."""
    return _class_named(f"{type(journal.simulation.spec_of(name)).__name__}Handle")(journal, name)


@functools.cache
def _class_named(name: str) -> type[Handle]:
    from physics import typed_handles

    found: type[Handle] = getattr(typed_handles, name)
    return found

"""The two switches of a solid, Type and Breakable, each of which can be turned back with nothing lost.

The engine keeps the keys that a type lacks in `set_aside`. What the other switch said is there too, under `FORMER`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Final

from app.window.controller.editor import Editor
from app.window.document.session import Session, describe_names
from app.window.types.presets import BRITTLE
from physics.errors import SceneError
from physics.model.bodies import Dummy, Solid
from physics.model.fracture import Fracture
from physics.model.keys import type_name

FORMER: Final = "former"


@dataclass(frozen=True)
class _Change:
    """What a solid becomes."""

    kind: str
    former: dict[str, Any] | None = None
    immovable: bool | None = None  # None leaves it.


def is_scenery(solid: Solid) -> bool:
    """Return whether a solid's Type reads Dummy. A breakable dummy is a fracture body that is immovable."""
    standing = isinstance(solid, Fracture) and solid.immovable and _former(solid).get("type") == "dummy"
    return standing or isinstance(solid, Dummy)


def set_scenery(editor: Editor, names: Sequence[str], scenery: bool) -> None:
    """Make solids dummies, or else rigid bodies. One that was breakable as a rigid body is so again."""

    def change(solid: Solid) -> _Change | None:
        if is_scenery(solid) == scenery:
            return None
        if scenery:
            return _Change("dummy", {"type": "fracture"} if isinstance(solid, Fracture) else None)
        if isinstance(solid, Fracture):
            return _Change("fracture", immovable=_former(solid).get("immovable") is True)
        return _Change("fracture" if _former(solid).get("type") == "fracture" else "rigid")

    _submit(editor, names, change)


def set_breakable(editor: Editor, names: Sequence[str], breakable: bool) -> None:
    """Make solids breakable or not. A dummy stays put until it breaks, and is a dummy again afterwards."""

    def change(solid: Solid) -> _Change | None:
        if isinstance(solid, Fracture) == breakable:
            return None
        if isinstance(solid, Dummy):
            was_immovable = (solid.set_aside or {}).get("immovable") is True
            return _Change("fracture", {"type": "dummy", "immovable": was_immovable}, immovable=True)
        if is_scenery(solid):
            return _Change("dummy", immovable=_former(solid).get("immovable") is True)
        return _Change("fracture" if breakable else "rigid")

    _submit(editor, names, change)


def _former(solid: Solid) -> dict[str, Any]:
    return former if isinstance(former := (solid.set_aside or {}).get(FORMER), dict) else {}


def _changes(session: Session, names: Sequence[str], plan: Callable[[Solid], _Change | None]) -> dict[str, _Change]:
    solids = {name: solid for name in names if isinstance(solid := session.sim.nodes.get(name), Solid)}
    return {name: change for name, solid in solids.items() if (change := plan(solid))}


def _submit(editor: Editor, names: Sequence[str], plan: Callable[[Solid], _Change | None]) -> None:
    breaks = any(change.kind == "fracture" for change in _changes(editor.session, names, plan).values())
    if breaks and editor.waits_for_kernels([Fracture()], lambda: _submit(editor, names, plan)):
        return
    label = f"Change the type of {describe_names(names)}"

    def work(session: Session) -> None:
        with session.changing(label):
            _apply(session, _changes(session, names, plan))

    with editor.reporting("type"):
        editor.edit_queue.submit(label, editor.edit_queue.is_long(names), work)


def _apply(session: Session, changes: dict[str, _Change]) -> None:
    """Carry out changes. What is breakable for the first time gets a strength to suit its mass."""
    solids: dict[str, Any] = {name: session.sim.nodes[name] for name in changes}
    asides, fresh = {}, []
    for name, change in changes.items():
        solid = solids[name]
        if change.kind != "dummy" and not solid.shapes:
            raise SceneError(f'"{name}" has no shape, so it would have no mass. Add a shape first.')
        aside = {key: value for key, value in (solid.set_aside or {}).items() if key != FORMER}
        if isinstance(solid, Fracture) and change.kind != "fracture":
            aside["break_impulse"] = solid.break_impulse  # Even at its default, as the sign that it has had one.
        elif change.kind == "fracture" and not isinstance(solid, Fracture) and "break_impulse" not in aside:
            fresh.append(name)
        asides[name] = aside | ({FORMER: change.former} if change.former else {}) or None

    def set_each(key: str, values: dict[str, Any]) -> None:
        if values:
            session.set_each((key,), values)

    standing = {name: change.immovable for name, change in changes.items() if change.immovable is not None}
    set_each("set_aside", {name: aside for name, aside in asides.items() if aside != solids[name].set_aside})
    set_each("immovable", {name: to for name, to in standing.items() if not isinstance(solids[name], Dummy)})
    set_each("type", {name: to.kind for name, to in changes.items() if to.kind != type_name(solids[name])})
    set_each("immovable", {name: to for name, to in standing.items() if isinstance(solids[name], Dummy)})
    set_each("break_impulse", {name: BRITTLE.derived(session.sim, name, "Ceramic")["break_impulse"] for name in fresh})

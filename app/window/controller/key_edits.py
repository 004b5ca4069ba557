"""Edits from the Physics tab that take more than one value: parts of a vector, and a motor with its force."""

from collections.abc import Mapping, Sequence
from typing import Any

from app.window.common import values
from app.window.common.nodes import key_at
from app.window.controller import edits
from app.window.controller.editor import Editor
from app.window.document.motors import FORCE_KEYS, suited_force
from app.window.document.session import Session, label_of_setting
from app.window.inspector.rows import shown_for
from physics.model.key_paths import AXES, value_at
from physics.model.keys import Effect, effect_of


def set_value(editor: Editor, names: Sequence[str], path: tuple[str, ...], value: object) -> None:
    """Set a key of some nodes. A motor that is given a speed and has no force gets one that suits its load."""
    if path[0] in FORCE_KEYS and value and _without_force(editor.session, names, path[0]):
        start_motors(editor, names, path[0], value)
    else:
        edits.set_all(editor, names, path, value)


def start_motors(editor: Editor, names: Sequence[str], key: str, speed: object = None) -> None:
    """Give a force to those of some joints' motors that have none and, if there is one, a speed to all."""
    label = label_of_setting((FORCE_KEYS[key] if speed is None else key,), names)

    def work(session: Session) -> None:
        with session.changing(label):
            if speed is not None:
                session.set_each((key,), dict.fromkeys(filter(session.has, names), speed))
            sim, idle = session.sim, _without_force(session, names, key)
            forces = {name: suited_force(sim, name, getattr(sim.nodes[name], key), key) for name in idle}
            session.set_each((FORCE_KEYS[key],), forces)

    with editor.reporting(topic := f"{names[-1]}.{key}"):
        editor.edit_queue.submit(
            label, editor.edit_queue.is_long(names), work, lambda _: editor.notices.withdraw(topic)
        )


def set_parts(
    editor: Editor, names: Sequence[str], path: tuple[str, ...], shown: Sequence[float], parts: Mapping[int, object]
) -> None:
    """Set some numbers of a vector, which is checked once it has them all, as one step of undo.

    Each node keeps its own other numbers. One that has none takes those that were `shown`.
    """
    label = label_of_setting(path, names)

    def work(session: Session) -> None:
        present = [name for name in names if name == "world" or session.has(name)]
        effect = effect_of(session.spec_of(present[-1]), path[0]) if present else Effect(0)
        with session.changing(label):
            # One by one, so that a moving body keeps the rest of its position or velocity.
            if effect & (Effect.POSE | Effect.MOTION) and path != ("rotation",):
                for index, number in parts.items():
                    session.set_each((*path, AXES[index]), dict.fromkeys(present, number))
            elif present:
                vectors = {name: _vector_of(session, name, path) or shown for name in present}
                session.set_each(path, {name: values.with_parts(own, parts) for name, own in vectors.items()})

    with editor.reporting(topic := ".".join((names[-1], *path))):
        long = editor.edit_queue.is_long(names, path[0])
        editor.edit_queue.submit(label, long, work, lambda _: editor.notices.withdraw(topic))


def _vector_of(session: Session, name: str, path: tuple[str, ...]) -> Any:
    """Return the numbers that the panel would show for one node alone, or None if it has none."""
    spec = session.spec_of(name)
    if name in session.sim.parts and len(path) == 1:
        return values.plain(session.sim.get(name, path[0]))
    if (key := key_at(spec, path)) is None:
        return value_at(spec, path, name)
    vector = shown_for(session, name, value_at(spec, path[:-1], name), path, key).value
    return values.numbers_of(key, vector) if isinstance(vector, tuple) else None


def _without_force(session: Session, names: Sequence[str], key: str) -> list[str]:
    return [name for name in names if getattr(session.sim.nodes.get(name), FORCE_KEYS[key], None) == 0]

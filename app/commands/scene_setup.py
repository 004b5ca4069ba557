"""Makes a scene that is ready to run, from SCENE, --drop and --set."""

import ast
import contextlib
import json
import warnings
from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec.structs import replace

from app.commands.added_nodes import with_added_set
from app.commands.terminal import is_terminal, progress, report
from app.dropping import read_dropped, with_dropped
from app.mesh_guesses import guess_about
from physics.compiling import compile_kernels
from physics.editing import edited, with_key
from physics.errors import SceneError
from physics.geometry.solids import geometry_of
from physics.model.bodies import RESERVED_NAMES, Dummy, Solid
from physics.model.checking import checked
from physics.model.events import Event
from physics.model.look import SKY_SUFFIXES
from physics.model.names import target_of
from physics.model.ragdolls import Ragdoll
from physics.model.scene import Scene
from physics.model.shapes import Mesh, Polyhedron
from physics.ragdoll.figure_builder import figure_of
from scenes.mesh_paths import absolute_path, event_with_mesh_paths
from scenes.sources import load_with_notices


def prepared_scene(source: str, meshes: Sequence[Path], settings: Sequence[str]) -> Scene:
    """Load a scene, drop meshes into it, apply each KEY=VALUE, and report any notices."""
    scene = load_with_notices(source, report)
    notices: list[str] = []
    for mesh in meshes:
        if mesh.suffix.lower() in SKY_SUFFIXES:
            scene = _with_look(scene, "sky_image", str(mesh))
            continue
        with progress(f"Reading {mesh.name}") as update:
            update(0, None)
            scene = with_dropped(scene, mesh)
        shapes = getattr(scene.bodies[-1], "shapes", ())
        notices += filter(None, [*map(guess_about, shapes), *read_dropped(mesh).notices])
    for setting in settings:
        key, _, text = setting.partition("=")
        if key.startswith("look.") and all(node.name.partition(".")[0] != "look" for node in scene.nodes):
            scene = _with_look(scene, key.removeprefix("look.").strip(), text)
        else:
            scene = with_setting(scene, setting)
    for notice in notices:
        report(notice)
    return scene


def _with_look(scene: Scene, key: str, text: str) -> Scene:
    """Set a key of the look. No event may, so it is not among the key paths."""
    value: object = text
    with contextlib.suppress(ValueError, RecursionError):
        value = json.loads(text)
    if key == "sky_image" and value is not None:
        value = absolute_path(value if isinstance(value, str) else text, Path())
    return replace(scene, look=with_key(scene.look, (key,), value, "look"))


def split_setting(setting: str, names: Collection[str]) -> tuple[str, str | None]:
    """Split KEY=VALUE into its key path, and the text of its value if it has one."""
    # A name may hold "=" too.
    name = max((name for name in (*names, *RESERVED_NAMES) if setting.startswith(f"{name}.")), key=len, default="")
    key, equals, text = setting.removeprefix(name).partition("=")
    return (name + key).rstrip(), text if equals else None


def edits_for(setting: str, names: Collection[str]) -> list[Event]:
    """Return the edits that KEY=VALUE may mean: first with the value as JSON or Python reads it, then as text."""
    key, text = split_setting(setting, names)
    if not key or text is None:
        raise SceneError(f'--set: "{setting}" must be KEY=VALUE, such as ball.drag=2')
    values: list[object] = [text]
    for read in (json.loads, ast.literal_eval):
        with contextlib.suppress(ValueError, TypeError, SyntaxError, RecursionError), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            values.insert(0, checked(Event(set=key, to=read(text.strip())), Event).to)
            break
    return [
        event_with_mesh_paths(Event(set=key, to=value), lambda file: absolute_path(file, Path())) for value in values
    ]


def with_setting(scene: Scene, setting: str, flag: str = "--set") -> Scene:
    """Apply KEY=VALUE to a scene, in the first of its meanings that is valid. Errors name `flag`."""
    errors = []
    nodes = {node.name: node for node in scene.nodes}
    for edit in edits_for(setting, [node.name for node in scene.all_nodes]):
        try:
            if target_of(edit, nodes) is None:
                changed = [with_added_set(event, [edit]) for event in scene.events]
                if any(changed):
                    return replace(
                        scene, events=tuple(new or old for new, old in zip(changed, scene.events, strict=True))
                    )
            return edited(scene, edit)
        except SceneError as error:
            errors.append(error)
    raise SceneError(f"{flag} {setting}: {errors[0]}")


def compile_for(scene: Scene) -> None:
    """Read a scene's meshes and compile its kernels, with progress.

    Meshes come first, so that a bad one is refused before a long wait.
    """
    shapes = [
        (body, index, shape)
        for body in scene.bodies
        if isinstance(body, Solid)
        for index, shape in enumerate(body.shapes)
        if isinstance(shape, Polyhedron | Mesh)
    ]
    with progress("Reading meshes") as update:
        for done, (body, index, shape) in enumerate(shapes):
            update(done, len(shapes))
            try:
                geometry_of(shape, isinstance(body, Dummy))
            except SceneError as error:
                key = "" if isinstance(shape, Polyhedron) else "file: "
                raise SceneError(f"{body.name}.shapes.{index}.{key}{error}") from None
        for node in scene.bodies:
            if isinstance(node, Ragdoll):
                figure_of(node)

    text, announced = "Compiling the engine, for the first run only", is_terminal()
    with progress(text) as update:

        def compiled(done: int, total: int) -> None:
            nonlocal announced
            if not announced:
                report(f"{text}…")
            announced = True
            update(done, total)

        compile_kernels(compiled, scene.all_nodes)

"""`ballast [FILE or NAME ...]`: checks the arguments and the display, and then opens the window."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from app.commands.scene_setup import edits_for, prepared_scene
from app.dropping import read_dropped
from physics.errors import SceneError, suggestion
from physics.geometry.foreign_files import refuse_foreign
from physics.geometry.mesh_files import MESH_SUFFIXES
from physics.model.look import SKY_SUFFIXES
from render.panorama import load_panorama
from scenes import gallery
from scenes.reader import is_gltf_scene
from scenes.sources import is_gallery_name


def open_window(files: Sequence[str], drops: Sequence[Path], settings: Sequence[str], commands: Sequence[str]) -> None:
    """Open a scene in the window, with meshes dropped into it. `commands` are only for suggestions in errors."""
    loose = [file for file in files if Path(file).suffix.lower() in (*MESH_SUFFIXES, *SKY_SUFFIXES)]
    if files and len(loose) == len(files) and is_gltf_scene(Path(files[0])):
        del loose[0]
    meshes = [*map(Path, loose), *drops]
    source, *others = [file for file in files if file not in loose] or [gallery.OPENING]
    if source in commands and not Path(source).exists():
        raise SceneError(f'{source}: a command comes first, as in "ballast {source} --help"')
    if source.isalpha() and not is_gallery_name(source) and not Path(source).exists():
        raise SceneError(
            f"{source}: there is no such command, file or gallery scene."
            + suggestion(source, [*commands, *gallery.names()])
        )
    scene = prepared_scene(source, [], [] if meshes else settings)
    if others:
        refuse_foreign(others[0])
        raise SceneError(f"{others[0]}: only one scene opens at a time, and a mesh ends in {', '.join(MESH_SUFFIXES)}")
    for mesh in meshes:
        (load_panorama if mesh.suffix.lower() in SKY_SUFFIXES else read_dropped)(mesh)
    names = [*(node.name for node in scene.nodes), *(mesh.stem for mesh in meshes)]
    edits = [edits_for(setting, names)[0] for setting in settings] if meshes else []
    check_display()

    from app.window.main import run

    run(scene, meshes, None if is_gallery_name(source) or is_gltf_scene(Path(source)) else Path(source), edits)


def check_display() -> None:
    """Refuse to go on if X11 has no display, before the window's libraries load."""
    if sys.platform in ("win32", "darwin"):
        return
    advice = 'To make a video without one, try "ballast record pool -o pool.mp4".'
    if not os.environ.get("DISPLAY"):
        raise SceneError(f"there is no display for the window: DISPLAY is not set. {advice}")
    try:
        import pyglet.display
        from pyglet.display.xlib import NoSuchDisplayException
    except ImportError as error:
        raise SceneError(f"the window needs the X11 libraries: {error} {advice}") from None
    try:
        pyglet.display.get_display()
    except NoSuchDisplayException:
        raise SceneError(
            f"there is no display for the window: {os.environ['DISPLAY']} does not answer. {advice}"
        ) from None

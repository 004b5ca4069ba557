"""Files going in and out of the editor: opening, dropping, saving and quitting, with no edit lost on the way."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Final

import numpy as np
from msgspec.structs import replace

import scenes
from app import dropping
from app.experiments.traces import TRACE_SUFFIXES
from app.video.cameras import moves, with_view
from app.video.take import Take
from app.window.common.geometry import Ray
from app.window.controller import edits, look_edits
from app.window.controller.editor import Editor
from app.window.controller.import_notice import ImportNotice
from app.window.controller.trace_fit import TraceFit
from app.window.document.autosave import Autosave, Orphan
from app.window.document.session import Session, preload_files
from app.window.recording.viewfinder import VIEW_KEYS
from app.window.tools.picker import Landing
from app.window.tools.placement import DropRow
from physics.editing import with_key
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.geometry.mesh_formats import GLTF_FILES
from physics.model.bodies import Dummy
from physics.model.events import Event
from physics.model.key_paths import split_path
from physics.model.look import SKY_SUFFIXES
from physics.model.nodes import Node
from physics.model.ragdolls import Ragdoll
from physics.model.scene import Scene
from physics.model.settings import Camera
from physics.model.shapes import Plane
from physics.ragdoll.figure_builder import figure_of
from physics.simulation import Simulation, Snapshot
from render.camera import axes
from render.lighting import lighting_of
from scenes import gallery
from scenes.atomic_files import open_atomic, write_failure
from scenes.reader import is_gltf_scene
from scenes.sources import load_with_notices

SCENE_SUFFIX: Final = ".json"
BLANK: Final = Scene(
    camera=Camera(position=(2.5, 4.5, 9.0), target=(0.0, 1.2, 0.0)), bodies=(Dummy(name="ground", shapes=(Plane(),)),)
)


class Documents:
    """Opens, drops and saves files, and asks about unsaved edits before anything would lose them."""

    def __init__(self, editor: Editor) -> None:
        self.editor, self.trace_fit = editor, TraceFit(editor)
        # What the user asked for, held back until they say what becomes of their unsaved edits.
        self.held_back: Callable[[], None] | None = None
        self.quitting = False
        self._autosave = Autosave()
        self.orphan: Orphan | None = None  # Work that a crash left, until the user says what becomes of it.

    @property
    def may_close(self) -> bool:
        """True if the user has quit, and no video is still to be saved."""
        return self.quitting and not self.editor.recorder.busy and not self.editor.recorder.failed

    def update(self) -> None:
        """Let background jobs land, unless the user has a question to answer or has quit."""
        if self.held_back is None and not self.quitting:
            self.editor.jobs.poll()

    def look_for_lost_work(self) -> None:
        """Find an autosave that a crash left, to be offered to the user."""
        self.orphan = self._autosave.orphan()

    def recover(self) -> None:
        """Open the autosave that was offered, paused."""
        orphan, self.orphan = self.orphan, None
        assert orphan is not None

        def adopt(session: Session) -> None:
            self.editor.notices.forget_scene()
            self.editor.adopt(session)
            self.editor.pause()  # In case it was playing that crashed.
            self._autosave.adopt(orphan)

        self.editor.jobs.add(
            "Recovering your work", orphan.session, lambda session: self._guarded(partial(adopt, session))
        )

    def discard_lost_work(self) -> None:
        assert self.orphan is not None
        self.orphan.discard()
        self.look_for_lost_work()

    def put_off_lost_work(self) -> None:
        self.orphan = None

    def autosave(self) -> None:
        """Keep a copy of unsaved edits, every few seconds. Remove it once the user has settled what becomes of them."""
        try:
            self._autosave.clear() if self.may_close else self._autosave.update(self.editor.session)
        except OSError as problem:
            self.editor.notices.post(f"Your edits could not be autosaved: {problem}", "error", "autosave")

    def new(self) -> None:
        self._open("Making a new scene", _blank)

    def open_gallery(self, name: str) -> None:
        self._open(f"Opening {name}", lambda: Session(gallery.scene(name)))

    def open_file(self, path: Path, remarks: Sequence[str] = ()) -> None:
        """Open a scene file. A glTF is not saved back to: that would lose what Ballast does not read of it."""
        losses = list(remarks)
        source = None if path.suffix.lower() in GLTF_FILES else path
        self._open(f"Opening {path.name}", lambda: Session(load_with_notices(str(path), losses.append), source), losses)

    def open_take(self, take: Take) -> None:
        self._open("Opening the take", lambda: Session(take.as_scene()))

    def _open(self, label: str, build: Callable[[], Session], remarks: Sequence[str] = ()) -> None:
        # The question comes after the loading, so a bad file asks nothing.
        self.editor.jobs.add(label, build, lambda session: self._guarded(partial(self._adopt, session, remarks)))

    def _adopt(self, session: Session, remarks: Sequence[str]) -> None:
        self.editor.notices.forget_scene()
        self.editor.adopt(session)
        for remark in remarks:
            self.editor.notices.post(remark)
        if session.opening.look.sky_image and (problem := lighting_of(session.opening.look).problem):
            self.editor.notices.post(problem, "error", "look")
        if session.source:
            self.editor.preferences.note_file(session.source)

    def drop(self, paths: Sequence[Path], ray: Ray | None = None) -> None:
        """Open a scene, a trace or a sky, and add meshes: along `ray` if there is one, or else where there is room."""
        scene_files = [path for path in paths if path.suffix.lower() == SCENE_SUFFIX or is_gltf_scene(path)]
        if scene_files:
            remark = f"One scene is open at a time: taking {scene_files[0].name}."
            self.open_file(scene_files[0], [remark] * (len(scene_files) > 1))
        landing = self.editor.landing(ray) if ray and not scene_files else None
        row = DropRow(landing, axes(self.editor.camera)[0]) if landing else None
        for path in paths:
            if path.suffix.lower() in TRACE_SUFFIXES:
                self.trace_fit.open(path)
            elif path.suffix.lower() in SKY_SUFFIXES:
                look_edits.load_sky(self.editor, path.absolute())
            elif path not in scene_files:
                land = partial(self._land, path, self.editor.session, row)
                self.editor.jobs.add(f"Loading {path.name}", partial(_read_mesh, path), land)

    def _land(
        self, path: Path, aimed_at: Session, row: DropRow | None, read: tuple[Node, Floats, tuple[str, ...]]
    ) -> None:
        editor, (body, half, remarks) = self.editor, read
        if row and aimed_at is editor.session:
            self._add_mesh(body, half, row.next_landing(half))
        else:
            search = partial(_find_room, editor.session.sim.snapshot(), path)
            editor.jobs.continue_with(f"Finding room for {path.name}", search, self._add_mesh)
        for remark in remarks:
            editor.notices.post(remark if path.name in remark else f"{path.name}: {remark}")

    def _add_mesh(self, body: Node, half: Floats | None = None, landing: Landing | None = None) -> None:
        edits.add_node(self.editor, body, half, landing, lambda name: ImportNotice(self.editor, name).announce())

    def apply_later(self, settings: Sequence[Event]) -> None:
        """Make the command line's edits once the files before them have landed."""
        for edit in settings:
            self.editor.jobs.add(f"Setting {edit.set}", lambda: None, partial(self._apply, edit))

    def _apply(self, edit: Event, _: None) -> None:
        editor = self.editor
        name, keys = split_path(edit.set or "", editor.session.sim.nodes)
        if name == "camera" and keys[0] in VIEW_KEYS:
            editor.camera = with_key(editor.camera, keys, edit.to, name)
        else:
            edits.set_key(editor, name, keys, edit.to)

    def save(self, path: Path) -> bool:
        """Write the opening scene, seen from where the camera is now. Return whether that worked."""
        editor, session = self.editor, self.editor.session
        # A scene that moves its own camera keeps the view that the move starts from.
        filmed = any((event.set or "").startswith("camera.") for event in session.opening.events)
        camera = session.opening.camera
        camera = camera if filmed or moves(camera) else with_view(camera, editor.camera)
        try:
            scenes.save(replace(session.opening, camera=camera, tint_frozen=editor.switches.tint_frozen), path)
        except (SceneError, OSError) as problem:
            editor.notices.post(str(problem), "error", "save")
            return False
        session.source, session.saved = path, session.opening
        editor.preferences.note_file(path)
        editor.notices.post(f"Scene saved to {path}", "done", "save", path)
        self.go_ahead()
        return True

    def export_plots(self, path: Path) -> None:
        editor = self.editor
        try:
            with open_atomic(path) as file:
                file.write(editor.lab.as_csv().encode(errors="replace"))
        except OSError as error:
            editor.notices.post(write_failure(path, error), "error", "plots")
        else:
            editor.notices.post(f"Plots saved to {path}", "done", "plots", path)

    def quit(self) -> None:
        """Close the window, once unsaved edits are settled and videos are saved."""
        self._guarded(self._wind_up)

    def _wind_up(self) -> None:
        self.editor.pause()
        self.editor.recorder.stop()
        self.quitting = True

    def _guarded(self, action: Callable[[], None]) -> None:
        """Run an action that would lose the open scene, or hold it back if there are unsaved edits."""
        if self.editor.session.unsaved and not self.quitting:
            self.held_back = action
        else:
            action()

    def go_ahead(self) -> None:
        """Run the action that was held back for unsaved edits."""
        action, self.held_back = self.held_back, None
        if action:
            action()

    def stay(self) -> None:
        """Call off the action that was held back, and any quitting."""
        self.held_back, self.quitting = None, False


def _blank() -> Session:
    """Return a session of the empty scene. It is paused, to be built from its start."""
    session = Session(BLANK)
    session.playhead.pause()
    return session


def _read_mesh(path: Path) -> tuple[Node, Floats, tuple[str, ...]]:
    body = dropping.body_for_mesh(path, ())
    preload_files(body)
    remarks = dropping.read_dropped(path).notices
    if isinstance(body, Ragdoll):
        bones = len(figure_of(body).bones)
        remarks = (f"{path.name} has a skin, so it is a ragdoll of {bones} bones. Grab it by any limb.", *remarks)
    return body, np.asarray(dropping.half_extents(body)), remarks


def _find_room(snapshot: Snapshot, path: Path) -> Node:
    return dropping.with_dropped(Simulation.resumed(snapshot).to_scene(), path).bodies[-1]

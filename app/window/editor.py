"""Everything that the user can do to the open scene, apart from how it is shown. A refusal becomes a notice."""

import dataclasses
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Final

import numpy as np
from msgspec.structs import replace

from app.window.jobs import Jobs
from app.window.notices import Notices
from app.window.recording import Recorder
from app.window.session import Session, read_files_of
from app.window.tools import orbit, placing
from app.window.tools.grabbing import Hold
from app.window.tools.picking import Landing, Picker, Ray
from physics.editing import with_key
from physics.errors import SceneError
from physics.frame import Floats
from physics.model.nodes import Node
from physics.model.scene import free_name
from physics.model.settings import Camera
from render.camera import axes, distance, framing

# A scene's camera frames a video of this shape.
FILM_ASPECT: Final = 16 / 9
ENGINE_LOG: Final = logging.getLogger("ballast")
# Changing one of these may mean reading or decomposing a mesh.
FILE_KEYS: Final = ("file", "visual")
SLOW_KEYS: Final = (*FILE_KEYS, "collision")


@dataclasses.dataclass
class Switches:
    """What the viewport shows beside the scene."""

    tint_frozen: bool = False
    collision_shapes: bool = False
    contacts: bool = False
    centers_of_mass: bool = False
    velocities: bool = False
    islands: bool = False


class Editor:
    def __init__(self, session: Session, video_size: tuple[int, int] = (1280, 720), video_fps: float = 30) -> None:
        self.notices = Notices()
        self.jobs = Jobs(lambda message: self.notices.post(message, "error"))
        self.recorder = Recorder(self.notices, video_size, video_fps)
        self.picker = Picker()
        self.switches = Switches()
        self.aspect = FILM_ASPECT  # The viewport's.
        self.hold: Hold | None = None
        self.adopt(session)

    def adopt(self, session: Session) -> None:
        """Makes `session` the open scene. A recording of the last one ends, and is saved."""
        self.let_go()
        self.recorder.stop()
        self.session = session
        session.on_edit = lambda edit: self.recorder.note_edit(session.sim.steps, edit)
        self.selected = "world"
        self._scene_camera = session.sim.camera
        self.camera: Camera = session.sim.camera or framing(session.current, FILM_ASPECT)
        self.switches.tint_frozen = session.opening.tint_frozen

    @property
    def margin(self) -> float:
        """The viewport's height over that of the video's frame, all of which it shows."""
        return max(FILM_ASPECT / self.aspect, 1.0)

    @property
    def view(self) -> Camera:
        """The camera of the viewport."""
        return orbit.widened(self.camera, self.margin)

    def pan(self, right: float, down: float) -> None:
        """By shares of the viewport's height."""
        self.camera = orbit.panned(self.camera, right * self.margin, down * self.margin)

    @contextmanager
    def reporting(self, topic: str = "") -> Iterator[None]:
        try:
            yield
        except SceneError as problem:
            self.notices.post(str(problem), "error", topic)

    def update(self, elapsed: float) -> None:
        self.notices.age(elapsed)
        self.recorder.poll()
        with self._stepping():
            self.session.advance(elapsed)

    @contextmanager
    def _stepping(self) -> Iterator[None]:
        """Keeps up with what steps do: bodies get parked, and events get skipped, remove nodes or move the camera."""
        with self.reporting(), self.notices.relaying(ENGINE_LOG):
            yield
        sim = self.session.sim
        if self.selected not in sim.nodes:
            self.selected = "world"
        if self.hold and self.hold.name not in sim.nodes:
            self.hold = None
        if sim.camera != self._scene_camera:
            self._scene_camera = sim.camera
            self.camera = sim.camera or self.camera
        self.recorder.note_frame(sim.time, self.camera)

    def pause(self) -> None:
        self.let_go()
        self.session.pause()

    def toggle_playing(self) -> None:
        if self.session.playing:
            self.pause()
        else:
            self.let_go()
            self.session.playing = True

    def step(self) -> None:
        self.let_go()
        with self._stepping():
            self.session.step_once()

    def reset(self) -> None:
        """A take cannot go back in time, so a recording goes on in a new video."""
        self.let_go()
        with self._stepping():
            self.session.reset()
            if self.recorder.take:
                if self.recorder.seconds > 0:
                    self.recorder.stop()
                    self.notices.post("The video so far is being saved. Recording goes on in a new one.")
                self.recorder.start(self.session.sim, self.camera, self.switches.tint_frozen)

    def toggle_recording(self) -> None:
        if self.recorder.take:
            self.recorder.stop()
        else:
            self.recorder.start(self.session.sim, self.camera, self.switches.tint_frozen)
            if not self.session.playing:
                self.toggle_playing()

    def let_go(self, throw: bool = False) -> None:
        hold, self.hold = self.hold, None
        if hold:
            with suppress(SceneError):  # An event may have disabled or released it already.
                hold.release(throw)

    def set(self, name: str, keys: tuple[str, ...], value: object) -> None:
        """Changes a key of a node, or of "world". A change that needs a file read waits for it."""
        if name != "world" and name not in self.session.sim.nodes:
            return
        if keys[-1] not in SLOW_KEYS or value is None:
            self._set_now(self.session, name, keys, value)
            return
        if keys[-1] in FILE_KEYS and isinstance(value, str) and value:
            value = str(self.locate(value))
        session, spec = self.session, self.session.spec_of(name)
        self.jobs.add(
            f"Preparing {name}",
            lambda: read_files_of(with_key(spec, keys, value, name)),
            lambda _: self._set_now(session, name, keys, value),
        )

    def _set_now(self, session: Session, name: str, keys: tuple[str, ...], value: object) -> None:
        topic = ".".join((name, *keys))
        with self.reporting(topic):
            session.set(name, keys, value)
            self.notices.withdraw(topic)
            if keys == ("name",) and self.selected == name:
                self.selected = str(value)

    def locate(self, typed: str) -> Path:
        """A typed path; a relative one starts from the scene's folder."""
        path = Path(typed.strip().strip("\"'"))
        with suppress(RuntimeError):  # "~name" may be a file's name, not a user's.
            path = path.expanduser()
        return (self.session.source.parent / path if self.session.source else path).absolute()

    def add(self, node: Node, half: Floats | None = None, landing: Landing | None = None) -> None:
        """Adds and selects a node under a free name: at a landing, if one is given."""
        with self.reporting():
            if half is not None and landing is not None:
                node = placing.placed(self.session.sim, node, half, landing)
            node = replace(node, name=free_name(node.name, self.session.taken_names()))
            self.session.add(node)
            self.selected = node.name

    def add_stock(self, stock: placing.Stock, ray: Ray | None = None) -> None:
        """Without a ray, it lands in the middle of the view."""
        if ray is None:
            ray = Ray(np.array(self.camera.position), -axes(self.camera)[2])
        self.add(stock.node, np.array(stock.half), self.landing(ray))

    def landing(self, ray: Ray) -> Landing:
        return self.picker.landing(self.session.sim, ray, distance(self.camera))

    def remove_selected(self) -> None:
        if self.selected == "world":
            return
        self.let_go()
        with self.reporting():
            events = len(self.session.opening.events)
            self.session.remove(self.selected)
            if gone := events - len(self.session.opening.events):
                self.notices.post(f'Removed "{self.selected}", and {gone} event{"s" * (gone > 1)} about it.')
            self.selected = "world"

    def frame_all(self) -> None:
        self.camera = framing(self.session.current, FILM_ASPECT)

    def frame_selected(self) -> None:
        if self.selected == "world":
            self.frame_all()
            return
        frame, slot = self.session.current, self.session.sim.slot_of(self.selected)
        if slot in frame.nodes:
            alone = framing(dataclasses.replace(frame, nodes={slot: frame.nodes[slot]}), FILM_ASPECT)
            self.camera = orbit.focused(self.camera, alone.target, 2 * distance(alone))

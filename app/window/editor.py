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
from app.window.machines import owner_of
from app.window.notices import Notices
from app.window.recording import Recorder
from app.window.session import Session, read_files_of
from app.window.tools import orbit, placing, rail_points
from app.window.tools.grabbing import Hold
from app.window.tools.joining import Joining
from app.window.tools.picking import Landing, Picker, Ray
from physics.editing import with_key
from physics.errors import SceneError
from physics.frame import Floats, Ties
from physics.model.bodies import Path as Rail
from physics.model.nodes import Joint, Node
from physics.model.ragdolls import Ragdoll
from physics.model.scene import free_name
from physics.model.settings import Camera
from render.camera import axes, distance, framing

# A scene's camera frames a video of this shape.
FILM_ASPECT: Final = 16 / 9
ENGINE_LOG: Final = logging.getLogger("ballast")
# Changing one of these may mean reading or decomposing a mesh.
FILE_KEYS: Final = ("file", "visual")
SLOW_KEYS: Final = (*FILE_KEYS, "collision", "animation")


@dataclasses.dataclass
class Switches:
    """What the viewport shows beside the scene."""

    tint_frozen: bool = False
    collision_shapes: bool = False
    contacts: bool = False
    centers_of_mass: bool = False
    velocities: bool = False
    islands: bool = False
    joints: bool = False
    fields: bool = False


class Editor:
    def __init__(self, session: Session, video_size: tuple[int, int] = (1280, 720), video_fps: float = 30) -> None:
        self.notices = Notices()
        self.jobs = Jobs(lambda message: self.notices.post(message, "error"))
        self.recorder = Recorder(self.notices, video_size, video_fps)
        self.picker = Picker()
        self.switches = Switches()
        self.aspect = FILM_ASPECT  # The viewport's.
        self.hold: Hold | None = None
        self.joining: Joining | None = None
        self._selected = "world"
        self.active_point: int | None = None  # Of the selected path.
        self.adopt(session)

    def adopt(self, session: Session) -> None:
        """Makes `session` the open scene. A recording of the last one ends, and is saved."""
        self.let_go()
        self.recorder.stop()
        self.session = session
        session.on_edit = lambda edit: self.recorder.note_edit(session.sim.steps, edit)
        session.on_new_start = self._tell_of_new_start
        self.selected = "world"
        self.start_joining(None)
        self.notices.withdraw("start")
        self._scene_camera = session.sim.camera
        self.camera: Camera = session.sim.camera or framing(session.current, FILM_ASPECT)
        self.switches.tint_frozen = session.opening.tint_frozen

    @property
    def selected(self) -> str:
        """A node, a bone or "world"."""
        return self._selected

    @selected.setter
    def selected(self, name: str) -> None:
        if name != self._selected:
            self._selected, self.active_point = name, None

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
        self._forget_what_is_gone()
        if sim.camera != self._scene_camera:
            self._scene_camera = sim.camera
            self.camera = sim.camera or self.camera
        self.recorder.note_frame(sim.time, self.camera)

    def _forget_what_is_gone(self) -> None:
        has = self.session.has
        if not has(self.selected):
            self.selected = "world"
        if self.hold and not has(self.hold.name):
            self.hold = None
        if self.joining and self.joining.first and not has(self.joining.first.name):
            self.joining.first = None
        if self.active_point is not None and self.active_point >= len(
            getattr(self.session.spec_of(self.selected), "points", ())
        ):
            self.active_point = None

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
        """Changes a key of a node, a bone or "world". A change that needs a file read waits for it."""
        if name != "world" and not self.session.has(name):
            return
        if keys[-1] not in SLOW_KEYS or value is None or name in self.session.sim.parts:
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
        if name != "world" and not session.has(name):  # It went while its file was being read.
            return
        with self.reporting(topic):
            session.set(name, keys, value)
            self.notices.withdraw(topic)
            if keys == ("name",) and self.selected == name:
                self.selected = str(value)
            self._forget_what_is_gone()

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

    def start_joining(self, kind: type[Joint] | None) -> None:
        """The next two clicks make a joint of this kind. None calls that off."""
        self.let_go()
        self.notices.withdraw("joining")
        self.joining = Joining(kind) if kind else None

    def click_to_join(self, ray: Ray | None, again: bool = False) -> None:
        """With no ray, the first body is pinned to the world where it was clicked. `again` goes on to another joint."""
        if self.joining is None:
            return
        sim, joining = self.session.sim, self.joining
        with self.reporting("joining"):
            plan = joining.click(sim, self.picker, ray, axes(self.camera)[2])
            self.notices.withdraw("joining")
            if plan is not None:
                if plan.pose is not None:
                    self.session.place(plan.joint.a, plan.pose)
                self.add(plan.joint)
                self.joining = Joining(joining.kind) if again else None

    def _tell_of_new_start(self, bodies: list[str]) -> None:
        names = " and ".join(f'"{body}"' for body in bodies)
        self.notices.post(
            f"Reset now starts {names} as joined, so that the joint holds the same points.", topic="start"
        )

    def landing(self, ray: Ray) -> Landing:
        return self.picker.landing(self.session.sim, ray, distance(self.camera))

    def add_point(self, after: int) -> None:
        """To the selected path."""
        if isinstance(path := self.session.spec_of(self.selected), Rail):
            self.set(path.name, ("points",), rail_points.with_point_after(path, after))
            self.active_point = after + 1
            self._forget_what_is_gone()

    def remove_point(self, index: int) -> None:
        if isinstance(path := self.session.spec_of(self.selected), Rail):
            self.set(path.name, ("points",), rail_points.without_point(path, index))
            if self.session.spec_of(path.name) != path:
                # A neighbour takes over, so that a second Delete does not take the whole path.
                self.active_point = max(index - 1, 0)

    def remove_selected(self) -> None:
        """A path's highlighted point, or else the node. A bone stands for its figure."""
        if self.selected == "world":
            return
        self.let_go()
        if self.active_point is not None:
            self.remove_point(self.active_point)
            return
        session, name = self.session, owner_of(self.session.sim, self.selected)
        with self.reporting():
            events, nodes = len(session.opening.events), len(session.sim.nodes)
            session.remove(name)
            gone = {"joint": nodes - 1 - len(session.sim.nodes), "event": events - len(session.opening.events)}
            if also := [f"{count} {kind}{'s' * (count > 1)}" for kind, count in gone.items() if count]:
                self.notices.post(f'Removed "{name}", and with it {" and ".join(also)}.')
            self._forget_what_is_gone()

    def frame_all(self) -> None:
        self.camera = framing(self.session.current, FILM_ASPECT)

    def frame_selected(self) -> None:
        if self.selected == "world":
            self.frame_all()
            return
        sim, frame, node = self.session.sim, self.session.current, self.session.spec_of(self.selected)
        names = [self.selected]
        if isinstance(node, Joint):
            names += [end for end in (node.a, node.b) if end is not None]
        elif isinstance(node, Ragdoll):
            names += sim.bones_of(self.selected)
        if nodes := {slot: frame.nodes[slot] for slot in map(sim.slot_of, names) if slot in frame.nodes}:
            figures = {slot: figure for slot, figure in frame.figures.items() if slot in nodes}
            kept = np.isin(frame.ties.slots, list(nodes))
            ties = Ties(**{key: rows[kept] for key, rows in vars(frame.ties).items()})
            alone = framing(dataclasses.replace(frame, nodes=nodes, figures=figures, ties=ties), FILM_ASPECT)
            self.camera = orbit.focused(self.camera, alone.target, 2 * distance(alone))

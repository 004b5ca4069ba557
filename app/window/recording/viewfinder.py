"""The scene's own camera in the window: looking through it, changing it, and remembering where the view has been."""

import bisect
from operator import attrgetter
from typing import Final

from msgspec.structs import replace

from app.video.cameras import (
    CameraRig,
    keyframe_of,
    keyframed_view,
    moves,
    orbited_view,
    view_of,
    wants_framing,
    with_view,
)
from app.window.document.cutting import keyframes_of, with_keyframes
from app.window.document.session import Session
from app.window.recording.chase import Chase
from physics.editing import with_key
from physics.model.scene import Scene
from physics.model.settings import Camera, Keyframe
from render.bounds import framing

VIEW_KEYS: Final = ("position", "target", "fov")
_TIME: Final = attrgetter("time")


def shown_time(session: Session) -> float:
    """Return the simulated time of the picture, which lies between the last two steps."""
    return session.playhead.previous.time + session.playhead.clock.blend * (
        session.playhead.current.time - session.playhead.previous.time
    )


class Viewfinder:
    """Makes the view go with the scene's camera until the user moves it. Even then it goes on orbiting or following."""

    def __init__(self, session: Session, aspect: float) -> None:
        self._session = session
        self._framed = framing(session.playhead.current, aspect) if wants_framing(session.camera) else Camera()
        self._director = CameraRig()
        self._camera, self._time = session.camera, 0.0
        self._own: Camera | None = None  # The user's view, before any orbit.
        self._given: Camera | None = None
        self._waiting = False
        self.through = True
        self._chase: Chase | None = None

    @property
    def camera(self) -> Camera | None:
        """The camera that the view goes with, or None if the view is free."""
        if not self.through:
            return None
        return with_view(self._camera, own) if (own := self._own or self._open_view()) else self._camera

    @property
    def is_scenes(self) -> bool:
        """True if the view is exactly that of the scene's own camera."""
        return self.through and not self._waiting and self._own is None and self._open_view() is None

    def _open_view(self) -> Camera | None:
        return self._framed if wants_framing(self._camera) else None

    def look_through(self, through: bool) -> None:
        """Tie the view to the scene's camera, or free it. The user's own view is forgotten."""
        self.through, self._own, self._given, self._chase = through, None, None, None

    @property
    def chased(self) -> str | None:
        """The name of the body that the view chases."""
        return self._chase.name if self._chase else None

    def chase(self, name: str | None, view: Camera) -> Camera:
        """Start to chase a body, or with None stop. Return the view to go on from."""
        self.look_through(False)
        self._chase = None if name is None else Chase(self._session.sim, name)
        return self._chase.from_behind(self._session.sim, view) if self._chase else view

    def _chasing(self, chase: Chase, view: Camera, held: str | None) -> Camera:
        sim = self._session.sim
        if chase.name in sim:
            chase.slot = sim.slot_of(chase.name)
        elif (node := self._session.playhead.current.nodes.get(chase.slot)) and sim.serial_at(
            chase.slot
        ) == chase.serial:
            chase.name = node.name
        else:
            self._chase = None
            return view
        chase.serial = sim.serial_at(chase.slot)
        # The view waits while anything is dragged, as that may be a part of the same machine.
        return view if held else chase.view(view, self._session.playhead, shown_time(self._session))

    def update(self, view: Camera, held: str | None = None) -> Camera:
        """Return the view to show now, given the one that the user has left. `held` is what their hand is on."""
        session = self._session
        if self._chase:
            self._camera, self._time = session.camera, shown_time(session)
            return self._chasing(self._chase, view, held)
        if session.camera != self._camera:
            self._camera = session.camera
            self.look_through(self._camera is not None)
        elif self._given is not None and view != self._given:
            self._own = self._unturned(view, self._orbit)
            self.through &= self._camera is not None and moves(self._camera) and not self._camera.keyframes
        camera = self.camera
        # A view that followed the hand would carry the pointer's target ahead of it for ever.
        self._waiting = bool(camera and camera.follow and held and f"{held}/".startswith(f"{camera.follow}/"))
        if camera and not self._waiting:
            view = self._director.view(
                camera, session.playhead.previous, session.playhead.current, session.playhead.clock.blend
            )
        self._given, self._time = view, shown_time(session)
        return view

    @property
    def _orbit(self) -> float:
        return self._camera.orbit if self._camera else 0.0

    def _unturned(self, view: Camera, orbit: float) -> Camera:
        return orbited_view(view_of(view), -orbit * self._time)

    def set(self, view: Camera, **keys: object) -> None:
        """Change keys of the scene's camera, and give it this view unless it has keyframes."""
        orbit = keys.get("orbit")
        if not (self._camera and self._camera.keyframes):
            base = self._unturned(view, orbit if isinstance(orbit, int | float) else self._orbit)
            keys = {key: getattr(base, key) for key in VIEW_KEYS} | keys
        with self._session.changing("Change the camera"):
            for key, value in keys.items():
                self._session.set("camera", (key,), value)

    @property
    def keyframes(self) -> tuple[Keyframe, ...]:
        return keyframes_of(self._session.opening)

    def set_keyframe(self, view: Camera, time: float) -> None:
        """Make a view a keyframe of the scene's camera, in place of any at that time."""
        self._session.recut(self.with_keyframe(self._session.opening, view, time), "Add a camera key")

    def with_keyframe(self, scene: Scene, view: Camera, time: float) -> Scene:
        others = [key for key in keyframes_of(scene) if key.time != time]
        return with_keyframes(scene, [*others, keyframe_of(time, orbited_view(view_of(view), -self._orbit * time))])

    def move_keyframe(self, index: int, time: object) -> None:
        keys = list(self.keyframes)
        if index < len(keys):  # It may have gone while the time was being typed.
            keys[index] = with_key(keys[index], ("time",), time, f"camera.keyframes.{index}")
            self._set_keyframes(keys)

    def remove_keyframes(self, indices: range) -> None:
        self._set_keyframes([key for at, key in enumerate(self.keyframes) if at not in indices])

    def view_at(self, index: int) -> Camera:
        """Return the view of a keyframe, with the orbit that it has by then."""
        camera, key = self._session.camera or Camera(), self.keyframes[index]
        return orbited_view(keyframed_view(replace(camera, keyframes=(key,)), key.time), camera.orbit * key.time)

    def _set_keyframes(self, keyframes: list[Keyframe]) -> None:
        self._session.recut(with_keyframes(self._session.opening, keyframes), "Change the camera keys")


class CameraTrack:
    """Records the views that the user has had, by the scene's time. Moves in a pause take none, so they make a cut."""

    def __init__(self) -> None:
        self._keys: list[Keyframe] = []
        self._last: Keyframe | None = None
        self._own_until = -1.0  # After this, the view was the scene's camera's.

    def jump(self) -> None:
        """Start a new run of views, as time has jumped."""
        self._last = None

    def note(self, time: float, view: Camera, is_scenes: bool) -> None:
        """Record the view at a time, in place of any that were recorded for later."""
        last, self._last = self._last, keyframe_of(time, view)
        if last is None or time <= last.time:
            return
        keys = self._keys
        del keys[bisect.bisect_right(keys, last.time, key=_TIME) :]
        self._own_until = min(self._own_until, last.time) if is_scenes else time
        for key in (*(replace(held, time=last.time) for held in keys[-1:]), last, self._last):
            # A view that stays needs only its first and last times.
            if len(keys) > 1 and _alike(keys[-2], keys[-1], key):
                keys.pop()
            if key not in keys[-1:]:
                keys.append(key)

    def forget_before(self, time: float) -> None:
        del self._keys[: max(bisect.bisect_left(self._keys, time, key=_TIME) - 1, 0)]

    def camera(self, start: float, end: float) -> Camera | None:
        """Return a camera that repeats the views of a span, or None if the scene's own was in use throughout."""
        first, last = bisect.bisect_right(self._keys, start, key=_TIME), bisect.bisect_left(self._keys, end, key=_TIME)
        keys = self._keys[max(first - 1, 0) : last + 1]
        if self._own_until <= start or not keys:
            return None
        view = keyframed_view(Camera(keyframes=tuple(keys[:1])), 0)
        return view if _alike(*keys) else replace(view, keyframes=tuple(keys))


def _alike(*keys: Keyframe) -> bool:
    return len({(key.position, key.target, key.fov) for key in keys}) == 1

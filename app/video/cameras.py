"""Turns a scene's camera into the view at one moment: through its keyframes, around its orbit and after its body."""

import bisect
import math
from collections.abc import Mapping
from typing import Final

import numpy as np
from msgspec.structs import replace

from physics.frame import Frame
from physics.geometry.arrays import Floats
from physics.model.nodes import Node
from physics.model.settings import Camera, Keyframe
from physics.ragdoll.view import RagdollView
from render.camera import distance

# How quickly a following camera takes up a change of speed (1/s). It rounds off bounces, and never lags an even speed.
FOLLOW_RATE: Final = 5.0
# It lets its body get no further from the middle than this share of the picture's height.
FOLLOW_SLACK: Final = 0.2
# After a longer gap (s) it starts afresh.
LONGEST_GAP: Final = 0.5


def moves(camera: Camera | None) -> bool:
    """Return whether a camera has keyframes, an orbit or a body to follow."""
    return camera is not None and bool(camera.keyframes or camera.orbit or camera.follow)


def wants_framing(camera: Camera | None) -> bool:
    """Return whether a camera leaves the view open: there is none, or it says only how to move or when to start."""
    if camera is None:
        return True
    return bool(camera.orbit or camera.follow or camera.start) and view_of(camera) == Camera() and not camera.keyframes


def view_of(camera: Camera) -> Camera:
    """Return a camera's position, target and field of view alone."""
    return Camera(position=camera.position, target=camera.target, fov=camera.fov)


def with_view(camera: Camera | None, view: Camera) -> Camera:
    """Return a camera that moves as the first does, from another view."""
    return replace(camera or view, position=view.position, target=view.target, fov=view.fov)


def keyframe_of(time: float, view: Camera) -> Keyframe:
    return Keyframe(time=time, position=view.position, target=view.target, fov=view.fov)


def orbited_view(view: Camera, degrees: float) -> Camera:
    """Turn a view about the upright through its target."""
    return _view_from(_numbers_of(view) + math.radians(degrees) * np.eye(7)[3]) if degrees else view


def keyframed_view(camera: Camera, time: float) -> Camera:
    """Interpolate a camera's keyframes. The view swings around the target, and starts, holds and ends at rest."""
    keys = camera.keyframes
    if not keys:
        return view_of(camera)
    after = bisect.bisect_right(keys, time, key=lambda key: key.time)
    around = [keys[min(max(index, 0), len(keys) - 1)] for index in range(after - 2, after + 2)]
    views = [
        Camera(position=key.position or camera.position, target=key.target or camera.target, fov=key.fov or camera.fov)
        for key in around
    ]
    if views[1] == views[2] or time == around[1].time:
        return views[1]
    rows, spans = np.array([_numbers_of(view) for view in views]), np.diff([key.time for key in around])
    rows[:, 3] = np.unwrap(rows[:, 3])
    slopes = np.diff(rows, axis=0) / np.where(spans > 0, spans, np.inf)[:, None]
    # The harmonic mean of the slopes on either side never overshoots (Fritsch and Butland, 1984).
    products, sums = slopes[:2] * slopes[1:], slopes[:2] + slopes[1:]
    leaving, arriving = spans[1] * np.divide(2 * products, sums, out=np.zeros_like(sums), where=products > 0)
    s = (time - around[1].time) / spans[1]
    return _view_from(
        rows[1] + s * s * (3 - 2 * s) * (rows[2] - rows[1]) + s * (1 - s) * ((1 - s) * leaving - s * arriving)
    )


def _numbers_of(view: Camera) -> Floats:
    """Return a view as its target; the camera's yaw, pitch and log distance from there; and its field of view."""
    x, y, z = np.subtract(view.position, view.target)
    angles = math.atan2(x, z), math.atan2(y, math.hypot(x, z))
    return np.array([*view.target, *angles, math.log(distance(view)), view.fov])


def _view_from(numbers: Floats) -> Camera:
    yaw, pitch, reach, fov = numbers[3:].tolist()
    back = np.array([math.sin(yaw) * math.cos(pitch), math.sin(pitch), math.cos(yaw) * math.cos(pitch)])
    position = numbers[:3] + math.exp(reach) * back
    return Camera(position=tuple(position.tolist()), target=tuple(numbers[:3].tolist()), fov=fov)


class CameraRig:
    """Moves a camera through a run. Ask it about moments in order, as a following camera has momentum."""

    def __init__(self) -> None:
        self._found: tuple[Mapping[int, Node], str, list[int]] | None = None
        self._time = -math.inf
        # The followed body's place, and the camera's offset from that and velocity.
        self._place: Floats | None = None
        self._lag = self._velocity = np.zeros(3)

    def view(self, camera: Camera, previous: Frame, current: Frame, blend: float) -> Camera:
        """Return the view at `blend` of the way from one frame to the next."""
        time = previous.time + blend * (current.time - previous.time)
        view = orbited_view(keyframed_view(camera, time), camera.orbit * time)
        if camera.follow is None:
            self._place = None
            return view
        if slots := self._slots_of(camera.follow, current):
            self._chase(time, *_motion_of(slots, previous, current, blend))
        if self._place is None:
            return view
        slack = FOLLOW_SLACK * 2 * distance(view) * math.tan(math.radians(view.fov) / 2)
        target = self._place + self._lag / math.hypot(1, float(np.linalg.norm(self._lag)) / slack)
        position = target + view.position - view.target
        return Camera(position=tuple(position.tolist()), target=tuple(target.tolist()), fov=view.fov)

    def _slots_of(self, name: str, frame: Frame) -> list[int]:
        """Return the slots to follow for a name. A ragdoll's bones or a broken body's pieces stand for it."""
        if self._found is None or self._found[0] is not frame.nodes or self._found[1] != name:
            parts = [
                slot for slot, node in frame.nodes.items() if node.name.startswith(f"{name}/") and frame.movable[slot]
            ]
            own = [slot for slot, node in frame.nodes.items() if node.name == name]
            self._found = frame.nodes, name, own if own and own[0] not in frame.view(RagdollView).figures else parts
        return self._found[2]

    def _chase(self, time: float, place: Floats, velocity: Floats) -> None:
        """Advance a critically damped spring, exactly for a body that has moved evenly since the last time."""
        passed, self._time = time - self._time, time
        if self._place is None or not 0 <= passed <= LONGEST_GAP:
            self._lag, self._velocity = np.zeros(3), velocity
        elif passed > 0:
            pace = (place - self._place) / passed
            drift, fade = self._velocity - pace + FOLLOW_RATE * self._lag, math.exp(-FOLLOW_RATE * passed)
            self._lag = (self._lag + drift * passed) * fade
            self._velocity = pace + drift * fade - FOLLOW_RATE * self._lag
        self._place = place


def _motion_of(slots: list[int], previous: Frame, current: Frame, blend: float) -> tuple[Floats, Floats]:
    """Return the mean place and velocity of some slots."""
    place = current.centers[slots].mean(axis=0)
    if max(slots) < len(previous.centers) and (previous.generations[slots] == current.generations[slots]).all():
        place += (1 - blend) * (previous.centers[slots].mean(axis=0) - place)
    return place, current.velocities[slots].mean(axis=0)

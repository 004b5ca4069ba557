"""A simulation seen at any time, between its steps too."""

import bisect
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Final

import numpy as np

from physics.model.events import Event
from physics.model.settings import Camera
from physics.simulation import Simulation
from render.camera import framing

# A frame whose time is this share of a step short of the step's start, by rounding, is at that start.
ROUNDING: Final = 1e-6


class Playback:
    """After `seek`, the moment lies `blend` of the way from `previous` to `current`, and is seen from `camera`."""

    def __init__(
        self,
        sim: Simulation,
        aspect: float,
        edits: Iterable[tuple[int, Event]] = (),
        cameras: Sequence[tuple[float, Camera]] = (),
    ) -> None:
        self._sim, self._aspect, self._edits, self._cameras = sim, aspect, deque(edits), cameras
        self.previous = self.current = sim.frame()
        self.blend = 0.0
        self._time = sim.time
        self._framed: Camera | None = None
        self._scene_cameras = deque([sim.camera] * 3, maxlen=3)

    def seek(self, time: float) -> None:
        """Times must not go back."""
        sim = self._sim
        while sim.time <= time + ROUNDING * sim.settings.timestep:
            self.previous = self.current
            while self._edits and self._edits[0][0] <= sim.steps:
                sim.apply(self._edits.popleft()[1])
            sim.step()
            self.current = sim.frame()
            self._scene_cameras.append(sim.camera)
            if self._framed is None and sim.camera is None and not self._cameras:
                self._framed = framing(self.current, self._aspect)
        self._time = time
        self.blend = max((time - self.previous.time) / (self.current.time - self.previous.time), 0.0)

    @property
    def camera(self) -> Camera:
        if self._cameras:
            index = bisect.bisect_right(self._cameras, self._time, key=lambda entry: entry[0])
            if index in (0, len(self._cameras)):
                return self._cameras[max(index - 1, 0)][1]
            (start, before), (end, after) = self._cameras[index - 1 : index + 1]
            return _between(before, after, (self._time - start) / (end - start))
        earlier, previous, current = self._scene_cameras
        # A change after a step with none is a cut, which must not leave a frame halfway.
        if previous is not None and current is not None and earlier != previous:
            return _between(previous, current, self.blend)
        return current or self._framed or Camera()


def _between(a: Camera, b: Camera, share: float) -> Camera:
    start, end = (np.array([*camera.position, *camera.target, camera.fov]) for camera in (a, b))
    x, y, z, *target, fov = (start + share * (end - start)).tolist()
    return Camera(position=(x, y, z), target=tuple(target), fov=fov)

"""Frames the action of a scene that has no camera, by playing a copy of it first and noting where things move."""

import itertools
import math
from collections import deque
from collections.abc import Sequence
from typing import Final

import numpy as np

from app.video.cameras import keyframe_of, keyframed_view
from app.video.explaining.survey import unlogged
from app.video.playback import Run
from physics.frame import Frame
from physics.geometry.arrays import Floats, Integers, lengths
from physics.geometry.rotations import rotate
from physics.liquid.view import LiquidView
from physics.model.settings import Camera
from physics.simulation import Simulation
from render.bounds import FRAMING_DIRECTION, FRAMING_FOV, framing, scene_corners
from render.camera import axes, project
from render.camera import distance as distance_of
from render.drawer import label_of
from render.geometry.wireframes import CORNERS
from render.layout_builder import LayoutBuilder

SAMPLE_SECONDS: Final = 0.1
MOST_SAMPLES: Final = 1200
# The view takes in what moves from this long before a moment to this long after it (s).
REACH_SECONDS: Final = 1.0
KEY_SECONDS: Final = 0.5
FILL: Final = 0.88
# A thing moves if it is this quick, in its own radii a second, and has this share of the speed of the quickest.
LEAST_PACE: Final = 0.2
LEAST_SHARE: Final = 0.1
# Once the motion is under this share of its peak for good, the view stays on the outcome and lets a last ball roll off.
AFTERMATH: Final = 0.1
NEAREST: Final = 0.75  # Of the camera's usual distance, so that it does not pump in and out.
# Of a crowd, this share may leave the picture: those that are furthest from its middle.
CROWD: Final = 16
STRAYS: Final = 0.08
# The camera stands still, or takes in the scenery too, if that needs at most this many times the distance.
WORTH_MOVING: Final = 1.45
# One thing alone is given up to this many times its size, so that it is seen to go somewhere.
ELBOW_ROOM: Final = 2.5
# Where an upright picture may look from: a row of things fills it better seen from above and along its length.
UPRIGHT_DIRECTIONS: Final = (FRAMING_DIRECTION, (0.35, 0.9, 1.0), (1.0, 0.75, 0.75), (1.0, 0.8, 0.35))
WORTH_TURNING: Final = 1.2  # Each must fill so many times as much as the one before.
_OUTWARD: Final = np.array([way for way in itertools.product((-1, 0, 1), repeat=3) if any(way)], float)
_NOTHING: Final = np.empty((0, 3))


def free_camera(runs: Sequence[Run], start: float, end: float, size: tuple[int, int]) -> Camera:
    """Return the camera for runs that have none. It keeps the action, or a still and its trails, clear of charts."""
    explainer, aspect = runs[0].explainer, size[0] / size[1]
    low, high = explainer.clear_area(size) if explainer else np.array([[0.0, 0.0], [1.0, 1.0]])
    wide, tall = (high - low).tolist()
    if end > start:
        keys = action_camera(runs, start, end, aspect * wide / tall).keyframes
    else:
        trails = [run.explainer.trail_points(start) for run in runs if run.explainer]
        views = (framing(run.sim.frame(), aspect * wide / tall, *trails) for run in runs)
        keys = (keyframe_of(start, max(views, key=distance_of)),)
    if wide == tall == 1:
        return Camera(keyframes=keys)
    # Back off until the view fits that area, and move sideways until its target is in the middle of it.
    aside = (low + high - 1) * (-aspect, 1) * math.tan(math.radians(FRAMING_FOV) / 2)
    moved = []
    for key in keys:
        view = keyframed_view(Camera(keyframes=(key,)), key.time)
        turn, away = axes(view), distance_of(view) / tall
        moved.append(keyframe_of(key.time, _view(view.target + away * aside @ turn[:2], away, turn)))
    return Camera(keyframes=tuple(moved))


def action_camera(runs: Sequence[Run], start: float, end: float, aspect: float) -> Camera:
    """Return a camera whose keyframes follow what moves in some runs. The runs are left as they are."""
    times = np.linspace(start, end, min(math.ceil((end - start) / SAMPLE_SECONDS), MOST_SAMPLES) + 1)
    sceneries, samples, stirs, frames = zip(*(_scout(run, times) for run in runs), strict=True)
    moving = [_outline(np.vstack(points)) for points in zip(*samples, strict=True)]
    scenery = _outline(np.vstack(sceneries))
    stir = np.sum(stirs, axis=0)
    busy = np.flatnonzero(stir[: np.flatnonzero(stir >= AFTERMATH * stir.max())[-1] + 1])
    if len(times) == 1 or not len(busy):
        return Camera(keyframes=(keyframe_of(start, framing(frames[0], aspect)),))
    # While nothing moves, the view waits where something last did, or first will.
    moving = [moving[busy[max(int(np.searchsorted(busy, index, "right")) - 1, 0)]] for index in range(len(times))]
    interval = times[1] - times[0]
    reach = max(round(REACH_SECONDS / interval), 1)
    windows = [np.vstack(moving[max(index - reach, 0) : index + reach + 1]) for index in range(len(times))]
    turn = _best_turn(windows, aspect)
    usual = float(np.median([_fit(points, turn, aspect)[1] for points in windows]))
    for points in (np.vstack([*moving, scenery]), np.vstack(moving)):
        if (still := _fit(points, turn, aspect))[1] <= WORTH_MOVING * usual:
            return Camera(keyframes=(keyframe_of(start, _view(*still, turn)),))
    # Smoothed over less than a window's reach, the view still holds each moment's action.
    from scipy.ndimage import gaussian_filter1d  # Here, as it would hold up the window's start.

    targets = gaussian_filter1d(
        [_fit(points, turn, aspect)[0] for points in windows], reach / 2, axis=0, mode="nearest"
    )
    needed = [_distance(points, target, turn, aspect) for points, target in zip(windows, targets, strict=True)]
    distances = gaussian_filter1d(np.maximum(needed, NEAREST * usual), reach / 2, mode="nearest")
    keys = (
        np.linspace(0, len(times) - 1, min(math.ceil((end - start) / KEY_SECONDS) + 1, len(times))).round().astype(int)
    )
    return Camera(
        keyframes=tuple(keyframe_of(round(float(times[i]), 6), _view(targets[i], distances[i], turn)) for i in keys)
    )


@unlogged()
def _scout(run: Run, times: Floats) -> tuple[Floats, Sequence[Floats], Sequence[float], Frame]:
    """Play a copy of a run. Return points around its scene, `_motion_in` it at each time, and its first frame."""
    copy = Run(Simulation.resumed(run.sim.snapshot()), edits=deque(run.edits))
    copy.skip_to(times[0])
    first, builder, samples = copy.sim.frame(), LayoutBuilder(), []
    nodes = None
    for time in times.tolist():
        copy.skip_to(time)
        if (frame := copy.sim.frame()).nodes is not nodes:
            nodes = frame.nodes
            labelled = np.array([slot for slot, node in nodes.items() if label_of(node)], int)
        samples.append(_motion_in(frame, copy.sim.settings.timestep, builder, labelled))
    points, stirs = zip(*samples, strict=True)
    return scene_corners(first), points, stirs, first


def _motion_in(frame: Frame, timestep: float, builder: LayoutBuilder, labelled: Integers) -> tuple[Floats, float]:
    """Return points around the bodies and the liquid that move, and the volume that they sweep in a second."""
    layout, poses = builder.build(frame), builder.place(frame, frame, 1)
    extents, liquids = layout.extents.around(poses.particles), frame.view(LiquidView).drops
    count = min(len(extents.radii), len(frame.centers))
    is_drawn = np.zeros(count, bool)
    is_drawn[[slot for slot in frame.nodes.keys() - liquids.keys() if slot < count]] = True
    speeds = lengths(frame.velocities[:count])
    slots = np.flatnonzero(is_drawn & (extents.radii[:count] > 0) & (speeds > LEAST_PACE * extents.radii[:count]))
    slots = slots[speeds[slots] >= LEAST_SHARE * speeds[slots].max(initial=0)]
    slots = slots[_without_strays(frame.centers[slots])]
    stir = float(speeds[slots] @ extents.radii[slots] ** 2)
    if len(slots):  # What has a label is part of the story, even where the point is that it stays put.
        slots = np.union1d(slots, np.intersect1d(labelled, np.flatnonzero(is_drawn & frame.movable[:count])))
    local = extents.middles[slots, None] + extents.halves[slots, None] * CORNERS
    points = [(poses.origins[slots, None] + rotate(poses.orientations[slots, None], local)).reshape(-1, 3)]
    if len(slots):
        room = min(ELBOW_ROOM * extents.radii[slots].min(), REACH_SECONDS / 2 * speeds[slots].max())
        middle = frame.centers[slots].mean(axis=0)
        points.append(middle + _OUTWARD / lengths(_OUTWARD)[:, None] * room)
    for drops in liquids.values():
        # The still part of a liquid is the setting of the part that runs.
        flows = lengths(drops.travels.astype(float)) / timestep
        if not drops.is_frozen and (flows > drops.spacing).any():
            stir += float(flows.sum()) * drops.spacing**2 / len(flows) ** (1 / 3)
            places = drops.origin + drops.offsets
            points.append(places[_without_strays(places, STRAYS / 4)])
    return _outline(np.vstack(points)), stir


def _without_strays(places: Floats, share: float = STRAYS) -> slice | np.ndarray:
    """Return an index of all places but the few that lie far from the others."""
    if len(places) < CROWD:
        return slice(None)
    away = lengths(places - np.median(places, axis=0))
    return np.asarray(away <= 1.3 * np.quantile(away, 1 - share))


def _outline(points: Floats) -> Floats:
    """Return the few points that reach furthest in each of 26 directions."""
    return points[np.unique((points @ _OUTWARD.T).argmax(axis=0))] if len(points) else _NOTHING


def _best_turn(windows: Sequence[Floats], aspect: float) -> Floats:
    """Return the camera's axes: the usual ones, unless others fill an upright picture much better."""
    turns = [axes(Camera(position=way, target=(0, 0, 0))) for way in UPRIGHT_DIRECTIONS[: 1 if aspect >= 1 else None]]
    some = windows[:: len(windows) // 20 + 1]
    fills = [np.mean([_filled(points, turn, aspect) for points in some]) for turn in turns]
    return turns[int(np.argmax(fills / WORTH_TURNING ** np.arange(len(turns))))]


def _filled(points: Floats, turn: Floats, aspect: float) -> float:
    """Return the area of the box around some points in the closest view of them, on a picture 1 high."""
    seen = project(_view(*_fit(points, turn, aspect), turn), points, aspect, 1)
    return float(np.ptp(seen[:, :2], axis=0).prod())


def _slopes(aspect: float) -> Floats:
    return np.multiply((aspect, 1.0), FILL * math.tan(math.radians(FRAMING_FOV) / 2), dtype=float)


def _fit(points: Floats, turn: Floats, aspect: float) -> tuple[Floats, float]:
    """Return the target and the distance of the closest view that holds some points."""
    seen = points @ turn.T
    # Opposite sides of the view's pyramid each touch a point, and the eye is where they meet.
    spread = seen[:, 2:] * _slopes(aspect)
    across = ((seen[:, :2] + spread).max(axis=0) + (seen[:, :2] - spread).min(axis=0)) / 2
    target = np.append(across, (seen[:, 2].min() + seen[:, 2].max()) / 2) @ turn
    return target, _distance(points, target, turn, aspect)


def _distance(points: Floats, target: Floats, turn: Floats, aspect: float) -> float:
    seen = (points - target) @ turn.T
    return max(float((abs(seen[:, :2]) / _slopes(aspect) + seen[:, 2:]).max()), 1e-3)


def _view(target: Floats, distance: float, turn: Floats) -> Camera:
    return Camera(
        position=tuple((target + distance * turn[2]).tolist()), target=tuple(target.tolist()), fov=FRAMING_FOV
    )

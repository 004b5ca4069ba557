"""Pictures and videos of a world. It is stepped first, and the take of that is then filmed as any other is."""

import dataclasses
import functools
import numbers
import os
import tempfile
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace
from PIL import Image

from app.commands.flags import DEFAULT_SECONDS
from app.commands.record import check_followed
from app.commands.terminal import progress
from app.commands.vary import Varied, check_shared_look, combinations
from app.video.format import MOST_PANELS, SIZES, Style, VideoFormat, check_room, checked_format, read_size
from app.video.frame_loop import film
from app.video.pace import Pace, in_point, out_point
from app.video.playback import Run, shot_of
from app.video.take import Take
from ballast.arguments import Vary, flags_as_arguments, varied_of
from ballast.notebooks import Video
from ballast.stepping import OnStep, Source, check_callback, checked_number, steps_until, world_of
from ballast.takes import first_scene, take_from_here
from physics.errors import SceneError
from physics.force_laws import pushes_of
from physics.journal import Edit
from physics.model.events import Event
from physics.model.scene import Scene
from physics.simulation import Simulation
from physics.world import World

Size = Sequence[int] | str


def picture(
    world: Source, size: Size = (1280, 720), *, depth_of_field: float = 0.0, transparent: bool = False
) -> Image.Image:
    """Return a picture of this moment, from `world.camera`. The world is not stepped."""
    world = world_of(world)
    style = Style(depth_of_field=checked_number(depth_of_field, "depth_of_field"), transparent=bool(transparent))
    # Arrows show the forces of the step to come.
    pushes = [Edit(0, world.time, push) for push in pushes_of(world._journal, world._bound_laws())]
    take = _extended(take_from_here(world, world.time), pushes)
    with tempfile.TemporaryDirectory(prefix="ballast-") as folder:
        still = checked_format(Path(folder, "picture.png"), 0, _checked_size(size), 1, style)
        film(shot_of(take), 0, still, lambda done, count: None)
        with Image.open(still.path) as image:
            return image.copy()


def record(
    world: Source,
    path: str | os.PathLike[str],
    seconds: float | None = None,
    size: Size = (1280, 720),
    fps: float = 30,
    on_step: OnStep | None = None,
    *,
    speed: float = 1.0,
    blur: bool = False,
    depth_of_field: float = 0.0,
    transparent: bool = False,
    sound: bool = False,
    show_changes: bool = False,
    tutorial: bool = False,
    vary: Vary | None = None,
) -> Video:
    """Step a world and film it, as `ballast record` does. `on_step(world)` is called before each step.

    `seconds` is the video's length. With `vary`, each panel has a run of its own, and the world stays as it is.
    """
    world = world_of(world)
    check_callback(on_step)
    if not isinstance(path, str | os.PathLike):
        raise SceneError(f'path: must be the name of a file, such as "clip.mp4", not {path!r}')
    style = Style(
        speed=checked_number(speed, "speed"),
        blur=bool(blur),
        sound=bool(sound),
        show_changes=bool(show_changes),
        depth_of_field=checked_number(depth_of_field, "depth_of_field"),
        transparent=bool(transparent),
    )
    format_for = functools.partial(
        checked_format, Path(path), size=_checked_size(size), fps=checked_number(fps, "fps"), style=style
    )
    format_for(1)  # The speed must be sound, to find the length.
    scene = world._simulation.heading
    start = max(world.time, in_point(scene))
    pace = Pace(scene.slow_motion, start, style.speed)
    seconds = pace.video_time(_usual_end(scene, start)) if seconds is None else checked_number(seconds, "seconds")
    video, end = format_for(seconds), pace.scene_time(seconds)
    varied = varied_of(vary or {}, MOST_PANELS)
    if varied:
        check_shared_look([each.key for each in varied], world.to_scene(), "vary")
    with flags_as_arguments():
        if not on_step:  # Else it may yet add what the camera follows.
            _check_camera(Take(world._journal.scene or world.to_scene(), start, end), world)
        take = _panels(world, start, end, on_step, varied, video) if varied else _played(world, start, end, on_step)
        _check_camera(take, world)
        shot = shot_of(_with_tutorial(take) if tutorial else take, varied)
    with progress("Recording") as update:
        film(shot, seconds, video, update)
    return Video(Path(path), video.size, video.fps, 1 if video.is_still else video.frame_count(seconds))


def _usual_end(scene: Scene, start: float) -> float:
    end = out_point(scene)
    return start + DEFAULT_SECONDS if end is None or end < start + scene.world.timestep / 2 else end


def _checked_size(size: Size) -> tuple[int, int]:
    if isinstance(size, str) and (named := read_size(size)):
        return named
    sides = [] if isinstance(size, str) or not hasattr(size, "__len__") else list(size)
    if len(sides) != 2 or not all(isinstance(side, numbers.Real) and float(side).is_integer() for side in sides):
        raise SceneError(f"size: must be a width and a height in pixels, or one of {', '.join(SIZES)}, not {size!r}")
    return int(sides[0]), int(sides[1])


def _extended(take: Take, edits: Sequence[Edit]) -> Take:
    return dataclasses.replace(take, edits=(*take.edits, *(edit.timed for edit in edits)))


def _edits_until(world: World, time: float, on_step: OnStep | None) -> list[Edit]:
    """Step a world to a time, and return the edits that were made on the way."""
    with world._journal.hearing() as edits:
        deque(steps_until(world, time, on_step), maxlen=0)
    return edits


def _played(world: World, start: float, end: float, on_step: OnStep | None) -> Take:
    _edits_until(world, start - world.settings.timestep / 2, on_step)
    take = dataclasses.replace(take_from_here(world, end), start=start)
    return _extended(take, _edits_until(world, end, on_step))


@dataclasses.dataclass(frozen=True, eq=False)
class _Panels(Take):
    """The takes of a split screen. A controller answers to each panel's values, so each has edits of its own."""

    takes: Sequence[tuple[Mapping[str, str], Take]] = ()

    def under(self, values: Mapping[str, str]) -> Take:
        return next(take for own, take in self.takes if own == values)


def _panels(
    world: World, start: float, end: float, on_step: OnStep | None, varied: Sequence[Varied], video: VideoFormat
) -> Take:
    check_room(video.size, [len(each.values) for each in varied])
    first_scene(world)
    past, takes = dataclasses.replace(take_from_here(world, end), start=start), []
    for values in combinations(varied):
        take = past.under(values)
        run = Run(Simulation(take.scene), edits=deque(take.edits))
        run.skip_to(world.time)
        for key, value in values.items():
            _check_varied(run.sim, take, key, value)
        with world._journal.lent_to(run.sim):
            takes.append((values, _extended(take, _edits_until(world, end, on_step))))
    return _Panels(past.scene, start, end, past.edits, takes=takes)


def _check_varied(sim: Simulation, take: Take, key: str, value: str) -> None:
    """Refuse a bad value for a body that the script added. A take would only skip it."""
    for edit in take.edits:
        if edit.set == key and key.partition(".")[0] in sim:
            try:
                Simulation.resumed(sim.snapshot()).apply(edit)
            except SceneError as error:
                raise SceneError(f"vary {key}={value}: {error}") from None


def _with_tutorial(take: Take) -> Take:
    if isinstance(take, _Panels):
        return dataclasses.replace(take, takes=[(values, _with_tutorial(own)) for values, own in take.takes])
    return dataclasses.replace(take, scene=replace(take.scene, tutorial=True))


def _check_camera(take: Take, world: World) -> None:
    known = [*take.all_events, *(Event(add=node) for node in world._simulation.nodes.values())]
    check_followed(replace(take.scene, camera=world._simulation.camera, events=tuple(known)))

"""`ballast record`: a video of a scene, with no window."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from app.commands.added_nodes import numbered_node
from app.commands.flags import (
    DEFAULT_SECONDS,
    declare_changes,
    declare_scene,
    declare_seconds,
    positive_number,
)
from app.commands.scene_setup import compile_for, prepared_scene
from app.commands.vary import combinations, varied_keys
from app.video.format import MOST_PANELS, PLAIN, SIZES, Style, check_room, checked_format, read_size
from app.video.pace import Pace, in_point, out_point
from app.video.take import Take
from physics.errors import SceneError
from physics.model.key_paths import unknown_name
from physics.model.nodes import Joint, figure_of_bone, whole_of_piece
from physics.model.scene import Scene


def declare(parser: argparse.ArgumentParser) -> None:
    declare_scene(parser)
    declare_seconds(
        parser,
        f"the video's length (default: to the scene's out point or duration, or {DEFAULT_SECONDS:g} s of the scene)",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT",
        help="an .mp4, .webm or .gif file; a .png for the last frame; or a name such as shot-%%04d.png for every frame",
    )
    parser.add_argument(
        "--size",
        type=_size,
        default=(1280, 720),
        metavar="WxH",
        help=f"pixels, or one of {', '.join(SIZES)} (default: 1280x720)",
    )
    parser.add_argument("--fps", type=positive_number, default=30.0, metavar="N", help="frames a second (default: 30)")
    parser.add_argument(
        "--speed", type=positive_number, default=1.0, metavar="X", help="0.25 is slow motion, at a quarter (default: 1)"
    )
    parser.add_argument("--blur", action="store_true", help="blur what moves, as a film camera does")
    parser.add_argument(
        "--depth-of-field",
        type=float,
        default=0.0,
        metavar="AMOUNT",
        help="blur what is nearer or farther than the camera's target; 1 is usual, and 3 the most",
    )
    parser.add_argument("--transparent", action="store_true", help="leave out the sky and the ground, in .webm or .png")
    parser.add_argument("--sound", action="store_true", help="add the sound of knocks, rolling, splashes and breaks")
    parser.add_argument("--show-changes", action="store_true", help="show values on screen as events change them")
    parser.add_argument(
        "--tutorial", action="store_true", help="show a slider for each value that changes, and the pointer that drags"
    )
    parser.add_argument(
        "--vary",
        action="append",
        default=[],
        metavar="KEY=A,B,C",
        help="split the screen, with a panel for each value; a second --vary makes a grid",
    )
    declare_changes(parser)


def _size(text: str) -> tuple[int, int]:
    if size := read_size(text):
        return size
    raise argparse.ArgumentTypeError(
        f'must be a width and a height, such as 1280x720, or one of {", ".join(SIZES)}, not "{text}"'
    )


def execute(options: argparse.Namespace) -> None:
    scene = prepared_scene(options.scene, options.drop, options.set)
    scene = replace(scene, tutorial=True) if options.tutorial else scene
    style = Style(
        speed=options.speed,
        blur=options.blur,
        sound=options.sound,
        show_changes=options.show_changes,
        depth_of_field=options.depth_of_field,
        transparent=options.transparent,
    )
    if (seconds := options.seconds) is None:
        start, end = in_point(scene), out_point(scene)
        if start and end is not None and end <= start:
            key = "camera.start" if scene.clip.start is None else "clip.from"
            ending = "scene's duration" if scene.clip.end is None else "clip"
            raise SceneError(f"{key}: the {ending} is over by {start:g} s; give --seconds")
        seconds = Take(scene, start, start + DEFAULT_SECONDS if end is None else end).seconds(style.speed)
    record(scene, options.output, seconds, options.size, options.fps, style, options.vary)


def record(
    scene: Scene,
    output: Path,
    seconds: float,
    size: tuple[int, int],
    fps: float,
    style: Style = PLAIN,
    vary: Sequence[str] = (),
) -> None:
    """Write a video that is `seconds` long, with a panel for each combination of the KEY=A,B,C in `vary`."""
    video, varied = checked_format(output, seconds, size, fps, style), varied_keys(vary, scene, MOST_PANELS)
    check_room(video.size, [len(each.values) for each in varied])
    if any(each.key == "camera.start" for each in varied):
        raise SceneError("--vary camera.start: all panels show the same time")
    take = Take(scene, start := in_point(scene), Pace(scene.slow_motion, start, style.speed).scene_time(seconds))
    for each in [take.under(values).scene for values in combinations(varied)]:
        check_followed(each)
        compile_for(each)
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    from app.video.frame_loop import film
    from app.video.playback import shot_of

    shot = shot_of(take, varied)
    (width, height), count = video.size, video.frame_count(seconds)
    console = Console(stderr=True)
    columns = TextColumn("Recording"), BarColumn(), MofNCompleteColumn(), TextColumn("frames"), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=console.is_terminal) as bar:
        task = bar.add_task("", total=count)
        film(shot, seconds, video, lambda done, _: bar.update(task, completed=done))
    length = "" if video.is_still else f", {count} frame{'s' * (count != 1)} at {video.fps:g} fps"
    console.out(f"Wrote {output}: {width}x{height}{length}.", highlight=False)


def check_followed(scene: Scene) -> None:
    """Refuse a `camera.follow` that names nothing which the scene could come to hold."""
    if scene.camera is None or (name := scene.camera.follow) is None:
        return
    nodes = [*scene.nodes, *(event.add for event in scene.events if event.add)]
    bodies = {node.name: node for node in nodes if not isinstance(node, Joint)}
    renamed = [event.to for event in scene.events if (event.set or "").endswith(".name")]
    if not (
        name in bodies
        or numbered_node(scene, name)
        or name in renamed
        or figure_of_bone(name, bodies)
        or whole_of_piece(name, bodies)
    ):
        raise unknown_name(name, bodies, "camera.follow")

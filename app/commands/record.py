"""`ballast record`: a video of a scene, with no window."""

from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from app.video.filming import film
from app.video.format import checked_format
from app.video.playback import Playback
from physics.model.scene import Scene
from physics.simulation import Simulation
from render.options import DrawOptions


def record(scene: Scene, output: Path, seconds: float, size: tuple[int, int], fps: float) -> None:
    video = checked_format(output, seconds, size, fps)
    (width, height), count = video.size, video.frame_count(seconds)
    playback = Playback(Simulation(scene), width / height)
    console = Console(stderr=True)
    columns = TextColumn("Recording"), BarColumn(), MofNCompleteColumn(), TextColumn("frames"), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=console.is_terminal) as bar:
        task = bar.add_task("", total=count)
        options = DrawOptions(tint_frozen=scene.tint_frozen)
        film(playback, seconds, video, options, lambda done, _: bar.update(task, completed=done))
    length = "" if video.suffix == ".png" else f", {count} frame{'s' * (count != 1)} at {video.fps:g} fps"
    console.out(f"Wrote {output}: {width}x{height}{length}.", highlight=False)

"""The frame loop: simulate, draw, encode."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack

import moderngl

from app.video.compositor import Compositor
from app.video.encoder import write_video
from app.video.format import Pixels, VideoFormat
from app.video.playback import Shot
from physics.errors import SceneError
from render.context import windowless_context
from render.lighting import lighting_of
from render.renderer import Renderer


def film(shot: Shot, seconds: float, video: VideoFormat, progress: Callable[[int, int], None]) -> None:
    """Render a shot to a video that is `seconds` long. `progress` gets the frames done and the frames in all."""
    count = video.frame_count(seconds)
    if problem := lighting_of(shot.look).problem:
        raise SceneError(f"look.sky_image: {problem}")

    def pictures(screen: Compositor) -> Iterator[Pixels]:
        for number in range(count):
            if video.is_still and number < count - 1:
                screen.pass_to(number / video.fps)
            else:
                yield screen.picture(number / video.fps)
            progress(number + 1, count)
        if video.style.sound:
            screen.pass_to(count / video.fps)

    with ExitStack() as held:
        ctx = windowless_context()
        held.callback(ctx.release)
        largest = min(ctx.info["GL_MAX_RENDERBUFFER_SIZE"], ctx.info["GL_MAX_TEXTURE_SIZE"])
        if max(video.size) > largest:
            raise SceneError(f"size: this graphics driver draws at most {largest} pixels a side")

        def renderer() -> Renderer:
            held.callback((made := Renderer(ctx)).release)
            return made

        for run in shot.runs:
            run.skip_to(shot.start)
        try:
            screen = Compositor(shot, video.size, video.fps, video.style, renderer)
            write_video(pictures(screen), video, screen.soundtrack.take_until if video.style.sound else None)
        except moderngl.Error as error:
            raise SceneError(f"OpenGL could not draw at size {video.size[0]}x{video.size[1]}: {error}") from None

"""The frame loop: simulate, draw, encode."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack

import moderngl
import numpy as np

from app.video.encoding import write
from app.video.format import VideoFormat
from app.video.palettes import Pixels
from app.video.playback import Playback
from physics.errors import SceneError
from render.context import windowless_context
from render.options import DrawOptions
from render.renderer import Renderer


def film(
    playback: Playback, seconds: float, video: VideoFormat, options: DrawOptions, progress: Callable[[int, int], None]
) -> None:
    """Writes the next `seconds`. `progress` gets the frames done and the frames in all."""
    start, count, (width, height) = playback.current.time, video.frame_count(seconds), video.size

    def pictures(renderer: Renderer) -> Iterator[Pixels]:
        for number in range(count):
            playback.seek(start + number / video.fps)
            if video.suffix != ".png" or number == count - 1:
                texture = renderer.draw(
                    playback.previous, playback.current, playback.blend, playback.camera, video.size, options
                )
                yield np.frombuffer(texture.read(), "u1").reshape(height, width, 4)[::-1, :, :3]
            progress(number + 1, count)

    with ExitStack() as held:
        ctx = windowless_context()
        held.callback(ctx.release)
        largest = min(ctx.info["GL_MAX_RENDERBUFFER_SIZE"], ctx.info["GL_MAX_TEXTURE_SIZE"])
        if max(video.size) > largest:
            raise SceneError(f"size: this graphics driver draws at most {largest} pixels a side")
        renderer = Renderer(ctx)
        held.callback(renderer.release)
        try:
            write(pictures(renderer), video)
        except moderngl.Error as error:
            raise SceneError(f"OpenGL could not draw at size {width}x{height}: {error}") from None

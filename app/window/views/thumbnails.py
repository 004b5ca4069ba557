"""Small pictures of the gallery's scenes. They are drawn when first asked for, and kept in the user's cache."""

import contextlib
import hashlib
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Final

import moderngl
import platformdirs
from PIL import Image

from app.window.common.jobs import in_background
from physics.frame import Frame
from physics.model.scene import Scene
from physics.model.settings import Camera
from physics.simulation import Simulation
from render.bounds import framing
from render.options import DrawOptions
from render.renderer import Renderer
from scenes.atomic_files import open_atomic
from scenes.writer import installed_version

SIZE: Final = 384, 216
SECONDS: Final = 0.8  # Into the scene, when something is happening.
_STYLE: Final = 2  # Raise this when they are drawn differently, so that those on disk are made again.


class Thumbnails:
    """Makes the pictures of scenes one at a time, and keeps them as textures."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._renderer: Renderer | None = None
        self._textures: dict[str, moderngl.Texture] = {}
        self._paths: dict[str, Path] = {}
        self._coming: tuple[str, Future[tuple[Frame, Camera | None]]] | None = None

    def of(self, name: str, scene: Scene) -> moderngl.Texture | None:
        """Return a scene's picture, bottom row first, or None until it is ready."""
        if name not in self._paths:
            mark = hashlib.sha256(f"{installed_version()} {_STYLE} {scene!r}".encode()).hexdigest()[:16]
            self._paths[name] = platformdirs.user_cache_path("ballast", False) / "thumbnails" / f"{name}-{mark}.png"
            with contextlib.suppress(OSError), Image.open(self._paths[name]) as image:
                self._keep(name, image.convert("RGBA"))
        if self._coming and self._coming[1].done():
            (ready, work), self._coming = self._coming, None
            self._draw(ready, *work.result())
        if name not in self._textures and self._coming is None:
            self._coming = name, in_background(partial(_moment_of, scene))
        return self._textures.get(name)

    def _draw(self, name: str, frame: Frame, camera: Camera | None) -> None:
        self._renderer = self._renderer or Renderer(self._ctx)
        options = DrawOptions(text=False)  # It would be too small to read.
        texture = self._renderer.draw(frame, frame, 1.0, camera or framing(frame, 16 / 9), SIZE, options)
        image = Image.frombytes("RGBA", SIZE, texture.read(), "raw", "RGBA", 0, -1)
        self._keep(name, image)
        with contextlib.suppress(OSError):  # Then it is drawn again next time.
            self._paths[name].parent.mkdir(parents=True, exist_ok=True)
            with open_atomic(self._paths[name], expendable=True) as file:
                image.save(file, "PNG")

    def _keep(self, name: str, image: Image.Image) -> None:
        self._textures[name] = self._ctx.texture(image.size, 4, image.tobytes("raw", "RGBA", 0, -1))


def _moment_of(scene: Scene) -> tuple[Frame, Camera | None]:
    sim = Simulation(scene)
    sim.step(round(SECONDS / scene.world.timestep))
    return sim.frame(), sim.camera

"""Makes the pictures of the docs and the gallery.

    python docs/pictures.py [clip] [editor] [looks] [gallery] [SCENE ...]

`gallery` draws the scenes that have no picture yet, and writes the gallery page. A scene's name draws that one again,
and `redraw` all of them. With no argument it makes everything. The editor's picture needs Xvfb, or else a display.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Final

import numpy as np
from msgspec.structs import replace
from PIL import Image

from app.commands.record import record
from app.video.encoder import write_video
from app.video.format import checked_format
from app.video.pace import Pace, in_point, out_point
from app.video.take import Take
from physics.model.cuts import Clip, SlowMotion, Title
from physics.model.look import PRESETS, Look
from physics.model.scene import Scene
from physics.model.settings import Camera
from scenes import gallery
from scenes.gallery.props import box, camera, ground, rigid, water
from scenes.reader import from_dict

DOCS: Final = Path(__file__).parent
FOLDER: Final = DOCS / "pictures"
MOST_BYTES: Final = 5_000_000

CLIP_SIZE: Final = (640, 360)
CLIP_RATE: Final = 25

PICTURE_SIZE: Final = (640, 360)
COLUMNS: Final = 3
# When each scene is at its best (s). The others are shown a quarter of the way through.
MOMENTS: Final = {
    "pool": 0.9,
    "archimedes": 6.0,
    "car": 3.55,
    "trampoline": 3.9,
    "harbour": 8.0,
    "pop-up": 1.4,
    "laboratory": 1.1,
    "pour": 6.3,
    "dam-break": 1.8,
    "water-wheel": 6.7,
    "syrup": 2.0,
    "leaky-bucket": 1.3,
    "free-kick": 3.92,
    "gliders": 1.25,
    "flag": 3.4,
    "tablecloth": 1.14,
    "tear": 2.21,
    "wrecking-ball": 1.75,
    "everything": 1.45,
    "drag-race": 1.2,
    "bounce": 1.5,
    "rolling-race": 3.0,
    "eulers-disc": 1.5,
    "cube-toss": 0.4,
    "pyramid": 3.2,
    "pendulums": 3.0,
    "newtons-cradle": 0.8,
    "gearbox": 3.0,
    "chain-reaction": 4.68,
    "orbits": 2.7,
    "rally": 7.55,
    "lander": 3.6,
    "ragdoll-stairs": 2.0,
    "window-pane": 0.8,
}

LOOKS_SCENE: Final = "wrecking-ball"
LOOK_SIZE: Final = (320, 400)

EDITOR_SIZE: Final = (1440, 860)
EDITOR_MOMENT: Final = 1.0


def _shots() -> Iterator[Scene]:
    """Yield the scenes of the README's clip, each with its cut. A moving camera would make the GIF far bigger."""
    yield replace(
        gallery.scene("wrecking-ball"),
        clip=Clip(start=0.25, end=2.25),
        slow_motion=(SlowMotion(start=1.25, end=1.7, speed=0.3, ease=0.1),),
        titles=(Title(end=1.25, text="Ballast", subtitle="A physics sandbox"),),
    )
    crate = rigid("crate", (0, -0.05, 0), box(0.9, 0.5, 0.7), rotation=(0, 20, 0), density=600, material="wood")
    yield from_dict(
        {
            "duration": 3.1,
            "tutorial": True,
            "look": {"preset": "dark"},
            "camera": camera((0.8, 1.5, 7.5), (-0.55, -0.62, 0), 22),
            "bodies": [
                water("water", (0, 0, 0), (3.4, 1.4, 1.6), tank=True, drag=1.5),
                crate | {"show": ["forces"]},
                ground(-1.42),
            ],
            "events": [{"time": 0.8, "set": "crate.density", "to": 1400, "over": 1}],
        }
    )
    yield replace(gallery.scene("pour"), clip=Clip(start=5.2, end=7.2))
    yield replace(
        gallery.scene("chain-reaction"),
        camera=Camera(position=(1.2, 2.2, 9), target=(2.6, 1.45, 0), fov=28),
        clip=Clip(start=4.2, end=5.4),
        slow_motion=(SlowMotion(start=4.48, end=4.85, speed=0.25, ease=0.06),),
    )


def make_clip(scratch: Path) -> None:
    for number, scene in enumerate(_shots()):
        seconds = Take(scene, in_point(scene), out_point(scene)).seconds(1.0)
        record(scene, scratch / f"{number}-%04d.png", seconds, CLIP_SIZE, CLIP_RATE)
    video = checked_format(FOLDER / "clip.gif", 1, CLIP_SIZE, CLIP_RATE)
    write_video((np.asarray(_opened(file)) for file in sorted(scratch.iterdir())), video)


def make_gallery(scratch: Path, again: Collection[str] = ()) -> None:
    """Draw the pictures that are missing or wanted `again`, remove those of no scene, and write the page."""
    paths = {name: gallery.picture_path(name) for name in gallery.names()}
    for stale in set(paths[gallery.OPENING].parent.glob("*.jpg")) - set(paths.values()):
        stale.unlink()
    for name, path in paths.items():
        if name in again or not path.exists():
            _still(gallery.scene(name), _moment_of(name), PICTURE_SIZE, scratch).save(path, quality=88, optimize=True)
    page = [
        "# The gallery",
        "",
        "<!-- This page and its pictures are made by docs/pictures.py. -->",
        "",
        "`ballast NAME` opens one of these, and `ballast record NAME -o clip.mp4` films it.",
        "To add one, give it a line in `scenes/gallery/__init__.py` and run `python docs/pictures.py gallery`.",
    ]
    for topic, names in gallery.topics().items():
        cells = [*map(_cell, names), *[""] * (-len(names) % COLUMNS)]
        rows = [[""] * COLUMNS, ["---"] * COLUMNS, *(cells[at : at + COLUMNS] for at in range(0, len(cells), COLUMNS))]
        page += ["", f"## {topic}", "", *(f"| {' | '.join(row)} |" for row in rows)]
    (DOCS / "gallery.md").write_text("\n".join(page) + "\n", encoding="utf-8")


def make_looks(scratch: Path) -> None:
    """Lay one scene under each preset side by side."""
    scene, moment = gallery.scene(LOOKS_SCENE), _moment_of(LOOKS_SCENE)
    stills = [_still(replace(scene, look=Look(preset=preset)), moment, LOOK_SIZE, scratch) for preset in PRESETS]
    Image.fromarray(np.hstack(stills)).save(FOLDER / "looks.jpg", quality=88, optimize=True)


def _moment_of(name: str) -> float:
    return MOMENTS.get(name, (gallery.scene(name).duration or 4) / 4)


def _still(scene: Scene, moment: float, size: tuple[int, int], scratch: Path) -> Image.Image:
    record(scene, scratch / "still.png", Pace(scene.slow_motion).video_time(moment) + 0.01, size, 100)
    return _opened(scratch / "still.png")


def _cell(name: str) -> str:
    scene = gallery.scene(name)
    words = scene.description.replace("|", r"\|")
    return f"![{scene.title}](../scenes/gallery/pictures/{gallery.picture_path(name).name})<br>`{name}`: {words}"


def make_editor(scratch: Path) -> None:
    """In a process of its own, which finds no preferences and leaves none."""
    homes = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"), str(scratch))
    with _display() as display:
        subprocess.run([sys.executable, __file__, "--pose"], env=os.environ | homes | display, check=True)


@contextlib.contextmanager
def _display() -> Iterator[dict[str, str]]:
    if not shutil.which("Xvfb"):
        yield {}
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "{}x{}x24".format(*EDITOR_SIZE), "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield {"DISPLAY": f":{int(server.stdout.readline())}"}
        finally:
            server.terminate()


def _pose_editor() -> None:
    import pyglet

    pyglet.options.debug_gl = False
    from app.window.document.session import Session
    from app.window.shell.host import Host
    from app.window.shell.workbench import Workbench
    from app.window.views.scene_view import SETTLE_SECONDS

    host, session = Host(), Session(gallery.scene(gallery.OPENING))
    host.content = bench = Workbench(host, session, lambda: None)
    editor = bench.editor
    bench.tour.end()
    editor.selected = "oak"
    editor.lab.plot(["cork", "oak", "granite"], "position.y")
    while session.sim.time < EDITOR_MOMENT:
        editor.step()
    # A software renderer draws well only once things have been still for a while.
    still_since = time.monotonic()
    while time.monotonic() < still_since + 2 * SETTLE_SECONDS:
        host.dispatch_events()
        host.tick()
        if editor.lab.busy:
            still_since = time.monotonic()
    host.frame_rate = None  # It has not been playing.
    host.flip = lambda: None  # So that the last frame stays where it can be read.
    time.sleep(SETTLE_SECONDS)
    host.ui.invalidate()
    host.tick()
    size = host.get_framebuffer_size()
    picture = Image.frombytes("RGB", size, host.gl.screen.read((0, 0, *size)))
    picture.transpose(Image.Transpose.FLIP_TOP_BOTTOM).save(FOLDER / "editor.png", optimize=True)
    bench.release()
    host.close()


def _opened(path: Path) -> Image.Image:
    with Image.open(path) as picture:
        return picture.convert("RGB")


def main(arguments: list[str]) -> None:
    makers = {"clip": make_clip, "editor": make_editor, "gallery": make_gallery, "looks": make_looks}
    makers["redraw"] = partial(make_gallery, again=gallery.names())
    makers |= {name: partial(make_gallery, again=[name]) for name in gallery.names() if name not in makers}
    if arguments == ["--pose"]:
        _pose_editor()
        return
    if set(arguments) - set(makers):
        sys.exit(__doc__)
    FOLDER.mkdir(exist_ok=True)
    for name in arguments or ("clip", "editor", "looks", "redraw"):
        with tempfile.TemporaryDirectory() as scratch:
            makers[name](Path(scratch))
    total = sum(file.stat().st_size for file in FOLDER.rglob("*") if file.is_file())
    print(f"{FOLDER} holds {total / 1e6:.2f} MB.")
    if total > MOST_BYTES:
        sys.exit(f"That is over the {MOST_BYTES / 1e6:g} MB that it may: shorten the clip.")


if __name__ == "__main__":
    main(sys.argv[1:])

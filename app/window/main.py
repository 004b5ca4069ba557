"""Opens the window."""

import gc
import importlib
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Final

from physics.model.events import Event
from physics.model.scene import Scene

if TYPE_CHECKING:
    from app.window.document.session import Session

# Each GL and window call gives up the GIL. A loading thread must hand it back soon, or frames crawl.
SWITCH_INTERVAL: Final = 0.0005
# Frames wait for the monitor. This caps their rate on a faster one, and where the driver does not wait.
TICK: Final = 1 / 120
FIRST_PICTURES: Final = 1.0  # Seconds for which no import competes with them.


def run(
    scene: Scene,
    meshes: Sequence[Path] = (),
    source: Path | None = None,
    settings: Sequence[Event] = (),
    prepare: Callable[["Session"], None] = lambda _: None,
) -> None:
    """Show `scene` until the user quits. The meshes land once it is up, and the settings follow them.

    `prepare` gets the session before the editor does.
    """
    gc.disable()  # Collecting while the libraries load finds nothing, and delays the start.
    # These need a display, so they are imported only now.
    import pyglet

    pyglet.options.debug_gl = False
    pyglet.options.shadow_window = False  # It is made on import, where too old a driver would give a traceback.
    from app.window.common.jobs import in_background
    from app.window.platforms.event_loop import run_loop
    from app.window.shell.crashes import CrashGuard
    from app.window.shell.host import Host
    from app.window.shell.splash import Splash
    from physics.compiling import compile_kernels

    def load_scipy(_: float) -> None:
        """Load what previews and outlines need, so that the first of them does not wait for it."""
        in_background(lambda: importlib.import_module("scipy.spatial"))

    def ready(session: "Session", dropped: list[Path]) -> None:
        from app.window.shell.workbench import Workbench

        prepare(session)
        host.content = guard.workbench = workbench = Workbench(host, session, pyglet.app.exit)
        # This makes all that was loaded old, without a pass over it.
        gc.freeze()
        gc.unfreeze()
        gc.enable()
        workbench.editor.jobs.run_aside("Compiling the rest of the physics", lambda: compile_kernels(idly=True))
        pyglet.clock.schedule_once(load_scipy, FIRST_PICTURES)
        workbench.documents.drop([path.absolute() for path in meshes])
        workbench.documents.apply_later(settings)
        workbench.documents.drop(dropped)

    sys.setswitchinterval(SWITCH_INTERVAL)
    host = Host()
    guard = CrashGuard(host, pyglet.app.exit)
    host.content = splash = Splash(scene, source and source.absolute(), ready, pyglet.app.exit)
    try:
        with guard.last_resort():
            run_loop(guard.tick, TICK)
    finally:
        gc.enable()
        pyglet.clock.unschedule(load_scipy)
        if guard.workbench:
            guard.workbench.release()
        host.close()
        host.end_contexts()
    if splash.failure:  # For the terminal, and the exit status.
        raise splash.failure

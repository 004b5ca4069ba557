"""Making an OpenGL context with no window, and telling whether a context is a software renderer's."""

import sys

import moderngl

from physics.errors import SceneError

SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")


def is_software(ctx: moderngl.Context) -> bool:
    """Return whether the CPU does the drawing."""
    return any(name in str(ctx.info["GL_RENDERER"]).lower() for name in SOFTWARE_RENDERERS)


def windowless_context() -> moderngl.Context:
    """Create a context that needs no display, or raise SceneError with advice. The caller releases it."""
    linux = sys.platform == "linux"
    # A desktop without EGL may still have GLX, the default backend.
    backends = [{"backend": "egl"}, {}] if linux else [{}]
    causes = []
    for backend in backends:
        try:
            return moderngl.create_context(require=330, standalone=True, **backend)  # type: ignore[arg-type]
        except Exception as error:  # glcontext raises nothing more exact.
            causes.append(str(error))
    advice = (
        "On Debian or Ubuntu: sudo apt install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri"
        if linux
        else "Install or update the graphics driver."
    )
    raise SceneError(f"Drawing needs OpenGL 3.3, which could not be started ({causes[0]}). {advice}")

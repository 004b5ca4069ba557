import pytest

from render.context import windowless_context
from render.renderer import Renderer


@pytest.fixture(scope="module")
def ctx():
    context = windowless_context()
    yield context
    context.release()


@pytest.fixture(scope="module")
def renderer(ctx):
    made = Renderer(ctx)
    yield made
    assert ctx.error == "GL_NO_ERROR"
    made.release()

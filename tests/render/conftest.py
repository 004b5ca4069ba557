import pytest
from shader_variants import is_listed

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
    assert not [key for key in made._programs._compiled if not is_listed(*key[1:])]
    made.release()

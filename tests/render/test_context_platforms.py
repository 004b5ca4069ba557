"""How each platform gets a context with no window."""

from types import SimpleNamespace

import pytest

from physics.errors import SceneError
from render import context


def pretend(platform, working, monkeypatch):
    """Returns a list of the backends that get tried."""
    tried = []

    def create_context(require, standalone, backend="default"):
        tried.append(backend)
        if backend not in working:
            raise RuntimeError(f"no {backend}")
        return backend

    monkeypatch.setattr(context, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(context.moderngl, "create_context", create_context)
    return tried


@pytest.mark.parametrize(
    ("platform", "working", "expected"),
    [
        ("linux", ["egl", "default"], ["egl"]),
        ("linux", ["default"], ["egl", "default"]),
        ("win32", ["egl", "default"], ["default"]),
        ("darwin", ["egl", "default"], ["default"]),
    ],
)
def test_only_linux_tries_egl_first(platform, working, expected, monkeypatch):
    tried = pretend(platform, working, monkeypatch)
    assert context.windowless_context() == expected[-1] and tried == expected


@pytest.mark.parametrize(
    ("platform", "advice"),
    [("linux", "no egl.*apt install"), ("win32", "no default.*driver"), ("darwin", "no default.*driver")],
)
def test_the_advice_suits_the_platform(platform, advice, monkeypatch):
    pretend(platform, [], monkeypatch)
    with pytest.raises(SceneError, match=advice):
        context.windowless_context()

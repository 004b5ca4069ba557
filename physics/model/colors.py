"""The names that may stand for colours."""

import functools
from collections.abc import Mapping


@functools.cache
def color_names() -> Mapping[str, str]:
    """Return the colours of CSS as "#rrggbb", by their names."""
    from PIL import ImageColor

    return {name: "#{:02x}{:02x}{:02x}".format(*ImageColor.getrgb(name)) for name in ImageColor.colormap}

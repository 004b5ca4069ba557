"""Scene files and the gallery."""

import physics

if not hasattr(physics, "__path__"):
    raise ImportError(
        f'{physics.__file__} hides Ballast\'s package "physics". Rename it, or use "import ballast" alone'
    )

from physics.model.scene import Scene
from scenes.reader import from_dict
from scenes.sources import load
from scenes.writer import save

__all__ = ["Scene", "from_dict", "load", "save"]

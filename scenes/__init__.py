"""Scene files and the gallery."""

from physics.model.scene import Scene
from scenes.reading import from_dict
from scenes.sources import load
from scenes.writing import save

__all__ = ["Scene", "from_dict", "load", "save"]

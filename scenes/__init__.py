"""Scene files and the gallery."""

from physics.model.scene import Scene
from scenes.reader import from_dict
from scenes.sources import load
from scenes.writer import save

__all__ = ["Scene", "from_dict", "load", "save"]

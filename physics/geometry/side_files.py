"""Finds the buffers, materials and textures that a mesh file names."""

import re
import urllib.parse
from pathlib import Path
from typing import Final

from physics.file_input import decode_text, read_limited
from physics.model.limits import LARGEST_MESH_FILE

_MOST_NAMED: Final = 4


class SideFiles:
    """Finds side files within the mesh's folder however another system spelled them, and notes what it was asked."""

    def __init__(self, mesh: Path) -> None:
        self.folder = mesh.parent
        self.found: dict[Path, None] = {}
        self.missing: dict[str, None] = {}

    @property
    def notices(self) -> list[str]:
        """One notice for all the files that were asked for and are missing, if any are."""
        if not (names := [f'"{name}"' for name in self.missing]):
            return []
        if len(names) == 1:
            return [f"{names[0]} is not in its folder, so it is drawn without that"]
        *first, last = (
            names if len(names) <= _MOST_NAMED else [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} more"]
        )
        return [f"{', '.join(first)} and {last} are not in its folder, so it is drawn without those"]

    def get(self, name: str) -> bytes:
        """Read a side file, or raise FileNotFoundError. A material file is given as UTF-8."""
        path = self.find(name)
        if path is None:
            self.missing[name] = None
            raise FileNotFoundError(name)
        self.found[path] = None
        data = read_limited(path, LARGEST_MESH_FILE)
        return decode_text(data, fallback="cp1252").encode() if path.suffix.lower() == ".mtl" else data

    def find(self, name: str) -> Path | None:
        """Return the path of a side file, or None if it is not there."""
        written = name.strip().strip('"').replace("\\", "/")
        # In a material file, options such as "-s 1 1 1" may come before the name.
        without_options = re.sub(r"^(-[a-z]+( +(-?[\d.]+|on|off))+ +)+", "", written)
        for spelling in (written, urllib.parse.unquote(written), without_options):
            parts = [part for part in spelling.split("/") if part not in ("", ".")]
            # A path from the author's machine often ends with one that holds here.
            for start in range(len(parts)):
                if ".." not in parts[start:] and (path := self._within(parts[start:])):
                    return path
        return None

    def _within(self, parts: list[str]) -> Path | None:
        """Find a file below the mesh's folder, ignoring case if need be. Links may not lead out of it."""
        path = self.folder
        try:
            for part in parts:
                path /= (
                    part
                    if (path / part).exists()
                    else next(
                        (entry.name for entry in sorted(path.iterdir()) if entry.name.lower() == part.lower()), part
                    )
                )
            return path if path.is_file() and path.resolve().is_relative_to(self.folder.resolve()) else None
        except (OSError, ValueError):
            return None

"""The rows of a mesh shape that say how its file is read: the unit and the up axis."""

from typing import Final

from app.mesh_guesses import FITTED, UNITS, UP_AXES, fitted_scale, sides_of, unit_of, up_axis_of
from app.window.common.values import short
from app.window.controller.editor import Editor
from app.window.controller.mesh_edits import reread_mesh
from app.window.panels.controls import combo, plain_label
from app.window.panels.readout_tiles import draw_note
from physics.errors import SceneError
from physics.model.shapes import Mesh

OTHER: Final = "custom"


class MeshRows:
    """Draws those rows. It reads a mesh's file once for each shape, and not in every frame."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._facts: dict[tuple[object, ...], tuple[float, str] | None] = {}

    def draw(self, name: str, path: tuple[str, ...], shape: Mesh) -> None:
        if (facts := self._facts_of(shape)) is None:
            return
        fitted, size = facts
        scales = {**UNITS, FITTED: fitted}
        width = plain_label("Unit", "What 1 in the file stands for. It sets Scale. To fit, it is about a metre long.")
        if unit := combo("unit", list(scales), {unit_of(shape) or (FITTED if shape.scale == fitted else OTHER)}, width):
            reread_mesh(self._editor, name, path, scale=scales[unit])
        width = plain_label("Up axis", "The axis of the file that points up.")
        if axis := combo("up axis", list(UP_AXES), {up_axis_of(shape) or OTHER}, width):
            reread_mesh(self._editor, name, path, up=axis)
        draw_note((size, False))

    def _facts_of(self, shape: Mesh) -> tuple[float, str] | None:
        """Return the scale that fits a mesh and its size in words, or None if its file has gone."""
        if (key := (shape.file, shape.scale, shape.rotation)) not in self._facts:
            if len(self._facts) > 256:
                self._facts.clear()
            try:
                self._facts[key] = fitted_scale(shape), f"{' × '.join(short(side, 3) for side in sides_of(shape))} m"
            except SceneError:
                self._facts[key] = None
        return self._facts[key]

"""The notice for a dropped mesh, which lets the user change its unit and its up axis."""

from app.mesh_guesses import FITTED, UNITS, UP_AXES, guess_about, sides_of, unit_of, up_axis_of
from app.window.common.notices import NoticeChoice
from app.window.controller.editor import Editor
from app.window.controller.mesh_edits import reread_mesh
from physics.geometry.mesh_files import load_mesh
from physics.model.bodies import Rigid
from physics.model.shapes import Mesh


class ImportNotice:
    """Tells the size of a mesh that was just added, and lets the user change its unit and its up axis."""

    def __init__(self, editor: Editor, name: str) -> None:
        self._editor, self._session, self._name = editor, editor.session, name
        self._first = self._shape()

    def announce(self) -> None:
        """Post the notice, as the mesh is now. A body that is no plain mesh gets none."""
        if (shape := self._shape()) is None or self._first is None:
            return
        text = guess_about(shape) or f"{load_mesh(shape.file).path.name} is {max(sides_of(shape)):.3g} m long."
        units = [*UNITS] if unit_of(self._first) else [FITTED, *UNITS]
        choices = (
            NoticeChoice("Unit", units, unit_of(shape) or FITTED, lambda unit: self._change(unit=unit)),
            NoticeChoice("Up", list(UP_AXES), up_axis_of(shape) or "", lambda axis: self._change(axis=axis)),
        )
        self._editor.notices.post(text, "done", f"arrival of {self._name}", choices=choices)

    def _shape(self) -> Mesh | None:
        body = self._session.sim.nodes.get(self._name) if self._session is self._editor.session else None
        return body.shapes[0] if isinstance(body, Rigid) and isinstance(body.shapes[0], Mesh) else None

    def _change(self, unit: str = "", axis: str = "") -> None:
        editor, name = self._editor, self._name
        if self._shape() is None or self._first is None:
            editor.notices.post(f'"{name}" is no longer there.', "brief", f"arrival of {name}")
            return
        scale = UNITS.get(unit, self._first.scales[0]) if unit else None
        reread_mesh(editor, name, ("shapes", "0"), scale, axis or None, self.announce)

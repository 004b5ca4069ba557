"""The notice for a dropped mesh, which lets the user change its unit and its up axis."""

from msgspec.structs import replace

from app.mesh_guesses import UNITS, guess_about, is_z_up, sides_of, unit_of, upright_shape
from app.window.common.notices import NoticeChoice
from app.window.controller.editor import Editor
from app.window.document.session import Session
from physics.geometry.mesh_files import load_mesh
from physics.model.bodies import Rigid
from physics.model.shapes import Mesh

FITTED = "to fit"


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
            NoticeChoice("Up", ["Y", "Z"], "Z" if is_z_up(shape) else "Y", lambda axis: self._change(axis=axis)),
        )
        self._editor.notices.post(text, "done", f"arrival of {self._name}", choices=choices)

    def _shape(self) -> Mesh | None:
        body = self._session.sim.nodes.get(self._name) if self._session is self._editor.session else None
        return body.shapes[0] if isinstance(body, Rigid) and isinstance(body.shapes[0], Mesh) else None

    def _change(self, unit: str = "", axis: str = "") -> None:
        editor, name = self._editor, self._name
        if (old := self._shape()) is None or self._first is None:
            editor.notices.post(f'"{name}" is no longer there.', "brief", f"arrival of {name}")
            return
        scale = UNITS.get(unit, self._first.scales[0]) if unit else old.scales[0]
        new = upright_shape(load_mesh(old.file), scale, axis == "Z" if axis else is_z_up(old))
        label = f"Change the {'unit' if unit else 'up axis'} of {name}"

        def work(session: Session) -> None:
            with session.changing(label):
                shape = replace(old, scale=scale, position=new.position, rotation=new.rotation)
                session.set(name, ("shapes", "0"), shape)
                # It starts again as high above the ground as it first did, so that it does not grow into it.
                x, y, z = getattr(session.start.node(name), "position", (0, 0, 0))
                session.set(name, ("position",), (x, y + (sides_of(new)[1] - sides_of(old)[1]) / 2, z))
                session.set(name, ("rotation",), (0, 0, 0))

        with editor.reporting():
            editor.edit_queue.submit(label, editor.edit_queue.is_long([name]), work, lambda _: self.announce())

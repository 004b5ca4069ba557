"""Changes the unit and the up axis that a mesh file is read with."""

from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec.structs import replace

from app.dropping import half_extents
from app.mesh_guesses import middle_of, reread
from app.window.common.geometry import pose_from_spec, rounded, triple
from app.window.controller.editor import Editor
from app.window.document.session import Session
from physics.model.bodies import Rigid
from physics.model.key_paths import value_at
from physics.model.keys import Vector
from physics.model.shapes import Mesh


def reread_mesh(
    editor: Editor,
    name: str,
    path: tuple[str, ...],
    scale: float | None = None,
    up: str | None = None,
    then: Callable[[], None] = lambda: None,
) -> None:
    """Give the mesh at a key path of a body another scale, or the up axis "Y" or "Z". Its middle stays in place.

    A body that is only this mesh starts again with its underside as high as it was, so as not to grow into the ground.
    """
    label = f'Change the {"up axis" if scale is None else "unit"} of "{name}"'

    def work(session: Session) -> None:
        body: Any = session.sim.nodes.get(name)
        if body is None or not isinstance(old := value_at(body, path, name), Mesh):
            return
        new, start = reread(old, scale, up), session.start.node(name)
        with session.changing(label):
            session.set(name, path, new)
            if path[0] != "shapes" or len(body.shapes) > 1:
                return
            if isinstance(body, Rigid) and body.center_of_mass is not None:
                session.set(name, ("center_of_mass",), _carried(body.center_of_mass, old, new))
            pose = pose_from_spec(start)
            sizes = [half_extents(replace(body, shapes=(_centered(shape),))) for shape in (old, new)]
            rise = float(abs(pose.turn[1]) @ (sizes[1] - sizes[0]))
            session.set(name, ("position",), rounded(pose.position + np.array([0, rise, 0])))
            session.set(name, ("rotation",), getattr(start, "rotation", (0, 0, 0)))

    with editor.reporting():
        editor.edit_queue.submit(label, editor.edit_queue.is_long([name]), work, lambda _: then())


def _centered(shape: Mesh) -> Mesh:
    return replace(shape, position=triple(shape.position - middle_of(shape)))


def _carried(point: Vector, old: Mesh, new: Mesh) -> Vector:
    """Return the point of the body's frame that is to one reading of a file what `point` is to another."""
    before, after = pose_from_spec(old), pose_from_spec(new)
    in_file = (point - before.position) @ before.turn / old.factors
    return triple(after.position + after.turn @ (in_file * new.factors))

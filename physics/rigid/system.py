"""The system of rigid bodies and dummies."""

from collections.abc import Hashable, Mapping, Sequence
from typing import ClassVar, Final

import numpy as np
from msgspec.structs import replace

from physics.core import bodies
from physics.core.blueprints import AnyBlueprint, BodyColumns
from physics.core.bodies import Slots
from physics.core.registry import Entry
from physics.core.system import PUSHES, Action, Blast, System, Totals
from physics.core.tables import Tables
from physics.errors import SceneError
from physics.fluids.readouts import has_fluids
from physics.fluids.rows import note_edit, write_panels
from physics.forces.energy import totals_of_solids
from physics.geometry.mass import Geometries, geometries_of
from physics.geometry.mesh_files import load_mesh
from physics.model.bodies import MOTION_KEYS, Dummy, Rigid
from physics.model.keys import Effect, keys_with
from physics.model.nodes import Node
from physics.rigid import blueprints
from physics.rigid.actions import explode, grab, push, release
from physics.rigid.readouts import RIGID_READOUTS, SOLID_READOUTS

GRAB_ACTIONS: Final[dict[str, Action]] = {"grab": grab, "release": release}


class SolidSystem(System[Rigid | Dummy]):
    """Builds bodies from their shapes. It is all that a rigid body or a dummy needs, beyond the core's body row."""

    def preload(self, spec: Rigid | Dummy, nodes: Mapping[str, Node]) -> None:
        geometries_of(spec.shapes, isinstance(spec, Dummy), spec.name)

    def blueprint(self, tables: Tables, spec: Rigid | Dummy, known: Geometries | None) -> AnyBlueprint:
        if known is None:
            check_visual(spec)
        return blueprints.blueprint_of(spec, tables.pool, known)

    def blueprint_key(self, spec: Rigid | Dummy) -> Hashable:
        return blueprints.blueprint_key(spec), _visual_file(spec)

    def change(self, tables: Tables, entry: Entry, spec: Rigid | Dummy, key: str) -> None:
        if key == "visual":
            check_visual(spec)
        super().change(tables, entry, spec, key)

    def current_spec(self, tables: Tables, entry: Entry) -> Node:
        spec = entry.spec
        # While a dummy is grabbed or eased, it has a velocity that is not its own.
        keys = keys_with(Dummy, Effect.POSE) if isinstance(spec, Dummy) else MOTION_KEYS
        live = {key: bodies.motion(tables.store, entry.slot, key) for key in keys}
        # What has not moved keeps the numbers that were typed.
        moved = {
            key: tuple(value.tolist())
            for key, value in live.items()
            if len(getattr(spec, key)) != 3 or not np.allclose(value, getattr(spec, key), rtol=0, atol=1e-12)
        }
        return replace(spec, **moved)


class RigidSystem(SolidSystem):
    """Serves rigid bodies, bones among them, and dummies."""

    readouts: ClassVar = {Rigid: RIGID_READOUTS, Dummy: SOLID_READOUTS}
    actions: ClassVar = {Rigid: dict.fromkeys(PUSHES, push) | GRAB_ACTIONS, Dummy: GRAB_ACTIONS}

    def on_written(self, tables: Tables, slots: Slots, specs: Sequence[Node], columns: BodyColumns | None) -> None:
        note_edit(tables, slots, columns is not None)

    def totals(self, tables: Tables) -> Totals:
        return totals_of_solids(tables)

    def on_restart(self, tables: Tables) -> None:
        if tables.store["needs_panels"] and has_fluids(tables):
            write_panels(tables, np.flatnonzero(tables.store["bodies"]["volume"] > 0))
            tables.store["needs_panels"] = False

    def explode(self, tables: Tables, blast: Blast) -> None:
        explode(tables, blast)


def _visual_file(spec: Rigid | Dummy) -> str | None:
    return spec.visual if spec.visual is None or isinstance(spec.visual, str) else spec.visual.file


def check_visual(spec: Rigid | Dummy) -> None:
    """Refuse a body whose `visual` cannot be read."""
    if (file := _visual_file(spec)) is not None:
        try:
            load_mesh(file)
        except SceneError as error:
            raise SceneError(f"{spec.name}.visual: {error}") from None

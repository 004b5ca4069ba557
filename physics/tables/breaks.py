"""Decides when bodies break, and passes on to their pieces what held or is done to the whole."""

import logging
from typing import Final

import numpy as np
from msgspec.structs import replace

from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.geometry.rotations import matrix_of
from physics.model.events import Event
from physics.model.fracture import Fracture
from physics.model.keys import keys_of
from physics.model.nodes import Joint, Node
from physics.model.ranges import within_ranges
from physics.tables import assembly, bodies, pieces, pins, pushes
from physics.tables.registry import Entry, Registry

log = logging.getLogger("ballast")
# Keys that a piece has for itself. A change of any other on a broken body is made on its pieces too.
OWN_KEYS: Final = (
    *("name", "label", "position", "rotation", "velocity", "angular_velocity", "shapes", "visual", "piece"),
    *("mass", "density", "center_of_mass", "inertia", "force", "torque", "immovable", "generations", "seed"),
)


def break_hit(registry: Registry) -> bool:
    """Those that the last step's blows broke. Returns whether any did."""
    hits = registry.store["hits"]
    slots = np.flatnonzero(hits["broke"])
    blows = zip(slots.tolist(), hits["point"][slots], hits["direction"][slots], strict=True)
    return sum(_break(registry, registry.by_slot[slot], point, direction) for slot, point, direction in blows) > 0


def break_at(registry: Registry, entry: Entry, point: Floats, direction: Floats) -> bool:
    """At a world point. For a broken body, it is the nearest piece that breaks."""
    rows = registry.store["bodies"]
    if left := pieces.pieces_of(registry, entry):
        entry = left[int(np.linalg.norm(rows["center"][[piece.slot for piece in left]] - point, axis=1).argmin())]
    turn = matrix_of(rows["orientation"][entry.slot])
    return _break(registry, entry, (point - rows["center"][entry.slot]) @ turn, direction @ turn)


def break_struck(registry: Registry, edit: Event) -> bool:
    """Break the body if an impulse at a point is too much for it. The push itself is still to come."""
    entry, brittles, impulse = registry[edit.on or ""], registry.store["brittles"], np.array(edit.impulse)
    is_hard = entry.slot < len(brittles) and np.linalg.norm(impulse) > brittles["strength"][entry.slot]
    return bool(is_hard and brittles["breaks"][entry.slot]) and break_at(registry, entry, np.array(edit.at), impulse)


def push_pieces(registry: Registry, entry: Entry, edit: Event) -> None:
    """A push on a broken body is shared by mass; one at a point, more by the pieces that are near it."""
    if not (left := pieces.pieces_of(registry, entry)):
        return
    rows, slots = registry.store["bodies"], [piece.slot for piece in left]
    shares = rows["mass"][slots]
    if edit.at is not None:
        distances = np.linalg.norm(rows["center"][slots] - edit.at, axis=1)
        shares = shares / (distances + 0.1 * rows["reach"][entry.slot]) ** 2
    _share(registry, slots, shares, edit)


def _share(registry: Registry, slots: list[int], weights: Floats, edit: Event) -> None:
    rows = registry.store["bodies"]
    amounts = np.outer(weights / weights.sum(), edit.impulse or edit.force or edit.torque or ())
    if edit.impulse is not None:
        rows["velocity"][slots] += amounts * rows["inverse_mass"][slots]
    else:
        rows["step_torque" if edit.force is None else "step_force"][slots] += amounts
    bodies.wake(registry.store, np.array(slots))


def explode(registry: Registry, edit: Event) -> None:
    """A blast. The pieces of what it breaks share that body's impulse, each straight outward."""
    brittles, rows, origin = registry.store["brittles"], registry.store["bodies"], np.array(edit.explode)
    blasts = abs(pushes.blast_at(rows["center"][: len(brittles)], edit))
    made = []
    for slot in np.flatnonzero(brittles["breaks"] & (blasts > brittles["strength"])).tolist():
        entry, way = registry.by_slot[slot], registry.store["bodies"]["center"][slot] - origin
        if break_at(registry, entry, origin, way if way.any() else np.array([0.0, 1.0, 0.0])):
            rows, slots = registry.store["bodies"], [own for own, _ in registry.by_slot[slot].pieces]
            rows["share"][slots] = rows["mass"][slots] / rows["mass"][slot]
            made += slots
    pushes.explode(registry.store, edit)
    registry.store["bodies"]["share"][made] = 1.0


def _break(registry: Registry, entry: Entry, point: Floats, direction: Floats) -> bool:
    if not isinstance(entry.spec, Fracture) or entry.pieces:
        return False
    held = [
        (joint.slot, assembly.as_it_stands(registry, joint)) for joint in assembly.joints_on(registry, [entry.slot])
    ]
    if (broken := pieces.shatter(registry, entry, point, direction)) is None:
        registry.store["brittles"]["breaks"][entry.slot] = False
        return False
    pushes.release(registry.store, entry.slot)
    for slot, joint in held:
        assert isinstance(joint, Joint)
        end = "a" if joint.a == entry.spec.name else "b"
        tied = registry.by_slot[slot]
        anchor = (getattr(joint, "anchor_b", None) if end == "b" else None) or joint.anchor
        held_at = pins.anchor_of(registry.store, tied) if tied.stitching else np.array(anchor)
        heir = pieces.nearest_piece(registry, *broken, held_at)
        assembly.change(registry, tied, replace(tied.spec, **{end: heir.spec.name}), end)
    return True


def pass_on(registry: Registry, old: Entry, new: Node, key: str) -> None:
    """Make on a broken body's pieces the change that has been made on it."""
    for piece in pieces.direct_pieces(registry, old):
        spec = piece.spec
        if key == "name" and spec.name.startswith(old.spec.name):
            spec = replace(spec, name=new.name + spec.name.removeprefix(old.spec.name))
        elif key in ("mass", "density"):
            growth = registry.by_slot[old.slot].blueprint.weight.mass / old.blueprint.weight.mass
            spec = within_ranges(replace(spec, mass=piece.blueprint.weight.mass * growth, density=None))
        elif key not in OWN_KEYS and key in keys_of(type(spec)):
            spec = replace(spec, **{key: getattr(new, key)})
        if spec != piece.spec and (spec.name == piece.spec.name or spec.name not in registry):
            try:
                assembly.change(registry, piece, spec, key)
            except SceneError as error:
                log.warning('"%s" stays as it was. %s', piece.spec.name, error)
            else:
                pass_on(registry, piece, spec, key)

"""Breaks bodies in the tables. A piece is an ordinary body; the broken one stays, absent, and knows its pieces."""

import itertools
import logging
import struct
from typing import Any, Final

import numpy as np
from msgspec.structs import replace

from physics.core import bodies
from physics.core.registry import Entry, Registry
from physics.core.tables import Tables
from physics.fracture.blueprints import PieceBlueprint, piece_batch_of
from physics.fracture.breaking import carve_break, source_geometry_for
from physics.fracture.cutter import Carving
from physics.fracture.source_geometry import SourceGeometry
from physics.geometry.arrays import Floats, lengths
from physics.geometry.rotations import matrix_of
from physics.model.bodies import DEFAULT_DENSITY
from physics.model.fracture import MOST_LIVE_PIECES, PIECE_MARK, Fracture, Piece
from physics.model.keys import ZERO
from physics.model.ranges import within_ranges
from physics.state import ABSENT

log = logging.getLogger("ballast")
FRESH_TIME: Final = 0.1  # Seconds.
SEED_STRIDE: Final = 1009  # More than a break has pieces, so that no two get the same seed.


def direct_pieces(registry: Registry, entry: Entry) -> list[Entry]:
    """Return the pieces that a body broke into, and that have not been removed."""
    return [piece for slot, serial in entry.data or () if (piece := registry.still_there(slot, serial))]


def pieces_of(registry: Registry, entry: Entry) -> list[Entry]:
    """Return all that is left of a broken body, however often its pieces broke again."""
    return [
        left
        for piece in direct_pieces(registry, entry)
        for left in (pieces_of(registry, piece) if piece.is_replaced else [piece])
    ]


def shatter(tables: Tables, entry: Entry, point: Floats, direction: Floats) -> tuple[list[Entry], Carving] | None:
    """Break a body, if it can break. The hit is from its centre of mass, in its own frame."""
    spec, weight, rows = entry.spec, entry.blueprint.weight, tables.store["bodies"]
    assert isinstance(spec, Fracture)
    if spec.generations == 0 or rows["motion_type"][entry.slot] == ABSENT:
        return None
    source = source_geometry_for(spec, entry.blueprint.geometries)
    room = MOST_LIVE_PIECES - int(tables.store["breakables"]["is_piece"].sum())
    center = weight.center + (spec.piece.origin if spec.piece else ZERO)
    room += spec.piece is not None
    carving = carve_break(spec, source, weight.volume, weight.mass / weight.volume, center + point, direction, room)
    if carving is None:
        if room < 2:
            log.warning('"%s" stays whole: a world holds at most %d pieces', spec.name, MOST_LIVE_PIECES)
        return None
    scale = weight.mass / float(carving.masses.sum())
    template = _template(spec, source, 1.0 if abs(scale - 1) < 1e-9 else scale)
    batch = piece_batch_of(template, entry.blueprint.geometries, carving, tables.pool, scale)
    specs = _specs(tables, entry, template, carving, center)
    if within_ranges(specs[0]) is not specs[0]:
        specs = list(map(_with_mass, specs, batch.columns.fields["mass"].tolist()))
    slots = tables.allocate(len(specs))
    tables.write_bodies(slots, specs, specs[:1], batch.columns, specs[0].rotation)
    blueprints = map(PieceBlueprint, itertools.repeat(batch), range(len(specs)))
    pieces, rows = tables.registry.add(specs, slots.tolist(), blueprints, len(specs)), tables.store["bodies"]
    for key in ("force", "step_force"):
        rows[key][slots] = np.outer(carving.masses / carving.masses.sum(), rows[key][entry.slot])
    tables.store["breakables"]["fresh_until"][slots] = tables.store["time"] + FRESH_TIME
    bodies.wake(tables.store, entry.slot)
    bodies.write_motion(tables.store, [entry.slot], [replace(spec, enabled=False)], [ZERO], [ZERO])
    tables.store["breakables"][entry.slot] = 0
    tables.registry.update(entry, is_replaced=True, data=tuple((piece.slot, piece.serial) for piece in pieces))
    return pieces, carving


def _template(spec: Fracture, source: SourceGeometry, scale: float) -> Fracture:
    """Return the spec that all of a body's pieces share. They go by density, as they differ in size."""
    densities = [density * scale for density in source.densities]
    if any(shape.mass or shape.density for shape in spec.shapes):
        shapes = zip(spec.shapes, densities, strict=True)
        spec = replace(
            spec, shapes=tuple(replace(shape, mass=None, density=own) for shape, own in shapes), density=None
        )
    else:
        spec = replace(spec, density=densities[0])
    return replace(
        spec,
        mass=None,
        center_of_mass=None,
        inertia=None,
        torque=ZERO,
        immovable=False,
        label="",
        generations=spec.generations - 1,
    )


def _with_mass(piece: Fracture, mass: float) -> Fracture:
    """Give a piece its mass outright, for a body whose mass over its volume is a density that no key can hold."""
    densest = max(shape.density or 0.0 for shape in piece.shapes)
    shapes = tuple(
        replace(shape, density=shape.density and shape.density / densest * DEFAULT_DENSITY) for shape in piece.shapes
    )
    return within_ranges(replace(piece, shapes=shapes, density=None, mass=mass))


def _common_spin(entry: Entry, carving: Carving, spin: Floats) -> Floats:
    """Return the pieces' spin, in the body's frame, that keeps its angular momentum as far as that adds no energy.

    It is the body's own, unless the body's inertia is not quite that of its pieces.
    """
    masses, weight = carving.masses, entry.blueprint.weight
    arms = carving.centers - masses @ carving.centers / masses.sum()
    spread = (arms.T * masses) @ arms
    inertia = (carving.inertias.sum(axis=0) + np.trace(spread) * np.eye(3) - spread) * (weight.mass / masses.sum())
    momentum = weight.inertia @ spin
    common = np.linalg.solve(inertia, momentum)
    return np.asarray(common * min(np.sqrt(spin @ momentum / (common @ momentum + 1e-300)), 1.0))


def _tuples(rows: Floats) -> list[Any]:
    return list(struct.iter_unpack(f"{rows.shape[1]}d", rows.tobytes()))


def _specs(tables: Tables, entry: Entry, template: Fracture, carving: Carving, center: Floats) -> list[Fracture]:
    body, shares = tables.store["bodies"][entry.slot], carving.masses / carving.masses.sum()
    turn, planes, stem = matrix_of(body["orientation"]), tuple(_tuples(carving.planes)), template.name + PIECE_MARK
    spin = turn @ _common_spin(entry, carving, body["spin"] @ turn)
    positions = body["center"] + (carving.centers - center) @ turn.T
    velocities = body["velocity"] + np.cross(spin, positions - shares @ positions)
    template = replace(template, rotation=tuple(body["orientation"].tolist()), angular_velocity=tuple(spin.tolist()))
    numbers = (number for number in itertools.count(1) if f"{stem}{number}" not in tables.registry)
    columns = map(_tuples, (positions, velocities, np.outer(shares, template.force), carving.centers))
    return [
        replace(
            template,
            name=f"{stem}{number}",
            position=position,
            velocity=velocity,
            force=force,
            seed=(template.seed * SEED_STRIDE + number) % 2**53,
            piece=Piece(planes=planes[first:last], origin=origin),
        )
        for (first, last), number, position, velocity, force, origin in zip(
            carving.plane_spans.tolist(), numbers, *columns, strict=False
        )
    ]


def nearest_piece(tables: Tables, pieces: list[Entry], carving: Carving, point: Floats) -> Entry:
    """Return the piece that is nearest to a world point, just after the break."""
    body, chunks = tables.store["bodies"][pieces[0].slot], carving.chunks
    local = (point - body["center"]) @ matrix_of(body["orientation"]) + carving.centers[0]
    heights = np.append(carving.sides["normal"] @ local - carving.sides["level"], -np.inf)
    outside = np.maximum.reduceat(heights, np.column_stack([chunks["sides"]["first"], chunks["sides"]["last"]]).ravel())
    boxed = lengths(np.maximum(np.maximum(chunks["low"] - local, local - chunks["high"]), 0.0))
    distances = np.where(boxed > 0, np.maximum(outside[::2], boxed), outside[::2])
    return pieces[int(chunks["fragment"][distances.argmin()])]

"""Turns the mesh and material of a rope or a cloth into its rows of elements, links and bends."""

import math
from dataclasses import dataclass
from typing import Any, Final
from weakref import WeakKeyDictionary

import numpy as np

from physics.geometry.arrays import Floats, Integers, dots, lengths
from physics.geometry.triangles import edges_of
from physics.jit.plan import Plan
from physics.jit.rows import layout_of
from physics.jit.store import Store
from physics.jit.values import WIDTH
from physics.model.soft import Cloth, Rope
from physics.soft.coloring import LAST_COLOR, color_constraints
from physics.soft.layout import OWNS_EDGE, Bends, Element, Links
from physics.soft.mesh import SoftMesh
from physics.state import FAR, NONE

TEARING_STIFFNESS: Final = 5000.0  # N/m, for a cloth that may tear and gives none: it must stretch to do so.
DIAGONAL_SHARE: Final = 0.25  # Woven cloth shears more easily than it stretches.
WEAVE_STIFFNESS: Final = 1 + DIAGONAL_SHARE / (4 + DIAGONAL_SHARE)  # Of a free strip, over that of its threads alone.
BUCKLING_ACCELERATION: Final = 200.0  # m/s². A slack rope's segment pushes no harder than would give its mass this.
WRINKLING_ACCELERATION: Final = 10.0  # The same for a cloth's link.
WIRE_DAMPING: Final = 1e-3  # The damping ratio that its small steps may give a wire.
NO_LIMIT: Final = 1e20


@dataclass(frozen=True, eq=False)
class Topology:
    """A mesh's distance constraints. Lanes count from the first of its rows of `links`."""

    edges: Integers
    rests: Floats
    compliances: Floats  # Compliance × stiffness.
    lanes: Integers
    owns: Integers  # As in `Element`.


@dataclass(frozen=True, eq=False)
class Hinges:
    """A cloth's bending constraints, of four particles each. Their fields are as in `Topology`."""

    corners: Integers
    weights: Floats
    rests: Floats
    compliances: Floats
    lanes: Integers


_topologies: Final[WeakKeyDictionary[SoftMesh, Topology]] = WeakKeyDictionary()
_hinges: Final[WeakKeyDictionary[SoftMesh, Hinges]] = WeakKeyDictionary()


def stiffness_of(spec: Rope | Cloth) -> float:
    """Return a soft's stretch stiffness, or 0 if it does not stretch."""
    return spec.stiffness or (TEARING_STIFFNESS if isinstance(spec, Cloth) and spec.tear_strain else 0.0)


def masses_of(spec: Rope | Cloth, mesh: SoftMesh) -> Floats:
    """Return the mass of each particle."""
    return np.asarray(mesh.extents * (spec.mass / mesh.extents.sum()))


def topology_of(store: Store, mesh: SoftMesh) -> Topology:
    """Return a mesh's distance constraints, coloured. They are cached for as long as the mesh lasts."""
    if mesh not in _topologies:
        edges, rests, compliances, owns = _segments(mesh) if mesh.is_rope else _edges(mesh)
        _topologies[mesh] = Topology(edges, rests, compliances, _assign_lanes(store, edges), owns)
    return _topologies[mesh]


def _segments(mesh: SoftMesh) -> tuple[Integers, Floats, Floats, Integers]:
    owns, intact = np.ones(len(mesh.cells), np.int64), mesh.elements[:, 0]
    owns[-1] |= 2
    owns[intact] |= OWNS_EDGE
    return mesh.elements, mesh.sizes[intact], mesh.sizes[intact], owns


def _edges(mesh: SoftMesh) -> tuple[Integers, Floats, Floats, Integers]:
    sides = edges_of(mesh.elements)
    owners = np.unique(sides.ids, return_index=True)[1]
    edges = np.sort(np.stack([sides.starts[owners], sides.ends[owners]], axis=1))
    offsets = mesh.layout[edges[:, 1]] - mesh.layout[edges[:, 0]]
    # A spring of stiffness × area / length² for each edge gives the sheet that stiffness.
    areas, order = np.bincount(sides.ids, np.repeat(mesh.sizes, 3)).astype(float), np.arange(len(edges))
    if mesh.is_woven:
        ways = (offsets[:, [0, 2]] != 0) @ (1, 2)
        areas = areas * np.where(ways == 3, DIAGONAL_SHARE, 1.0) / WEAVE_STIFFNESS
        order = (-ways).argsort(kind="stable")
    bits = np.zeros(len(sides.ids), np.int64)
    bits[np.unique(sides.starts, return_index=True)[1]] = 1
    bits[owners] |= OWNS_EDGE
    owns = (bits.reshape(-1, 3) << np.arange(3)).sum(axis=1)
    return edges[order], lengths(offsets)[order], (dots(offsets, offsets) / areas)[order], owns


def _hinges_of(store: Store, mesh: SoftMesh) -> Hinges:
    if mesh not in _hinges:
        parts = [_folds(mesh)]
        if mesh.is_woven:
            parts = [
                _twists(mesh, *parts[0]),
                *(_thread_bends(mesh, topology_of(store, mesh), axis) for axis in (0, 2)),
            ]
        corners, weights, rests, compliances = map(np.concatenate, zip(*parts, strict=True))
        _hinges[mesh] = Hinges(corners, weights, rests, compliances, _assign_lanes(store, corners))
    return _hinges[mesh]


def _folds(mesh: SoftMesh) -> tuple[Integers, Floats, Floats, Floats]:
    """Return a hinge for each inner edge, whose weighted sum is the edge's length × the angle of its fold.

    After Bergou et al. 2006, A Quadratic Bending Model.
    """
    sides = edges_of(mesh.elements)
    wings = np.roll(mesh.elements, 1, axis=1).ravel()
    corners = np.stack([sides.starts[sides.first], sides.ends[sides.first], wings[sides.first], wings[sides.second]], 1)
    points, areas = mesh.layout[corners], mesh.sizes[np.stack([sides.first, sides.second], axis=1) // 3]
    edge = points[:, 1:2] - points[:, :1]
    at_start = dots(points[:, 2:] - points[:, :1], edge) / (2 * areas)  # Cotangents.
    at_end = dots(points[:, 1:2] - points[:, 2:], edge) / (2 * areas)
    weights = np.column_stack([at_end.sum(axis=1), at_start.sum(axis=1), -at_start - at_end])
    return corners, weights, lengths((points * weights[..., None]).sum(axis=1)), areas.sum(axis=1)


def _twists(mesh: SoftMesh, corners: Integers, *rest: Floats) -> tuple[Integers, Floats, Floats, Floats]:
    """Return a rectangle's folds along its diagonals.

    Along its threads, folds could dodge each other and be too soft.
    """
    chosen = (mesh.layout[corners[:, 0]] != mesh.layout[corners[:, 1]]).sum(axis=1) == 2
    weights, rests, compliances = (column[chosen] for column in rest)
    return corners[chosen], weights, 0 * rests, compliances * weights[:, 0] ** 2 / 2


def _thread_bends(mesh: SoftMesh, topology: Topology, axis: int) -> tuple[Integers, Floats, Floats, Floats]:
    """Return a hinge wherever two edges of a thread meet. The fourth corner has no weight."""
    offsets = mesh.layout[topology.edges[:, 1]] - mesh.layout[topology.edges[:, 0]]
    along = offsets[:, 2 - axis] == 0
    edges = np.where(offsets[along, axis, None] > 0, topology.edges[along], topology.edges[along, ::-1])
    following, spacing = np.full(len(mesh.layout), NONE), topology.rests[along][0]
    following[edges[:, 0]] = edges[:, 1]
    edges = edges[following[edges[:, 1]] != NONE]
    corners = np.column_stack([edges, following[edges[:, 1]], edges[:, 1]])
    weights = np.tile(np.array([1, -2, 1, 0]) / spacing, (len(edges), 1))
    return corners, weights, np.zeros(len(edges)), spacing**2 / mesh.extents[edges[:, 1]]


def _assign_lanes(store: Store, corners: Integers) -> Integers:
    """Colour constraints, and return a lane for each, so that no wide row holds two colours."""
    store.reset("color_marks", int(corners.max(initial=0)) + 1)
    store.reset("colorings", len(corners))["particles"] = corners[:, np.minimum(np.arange(4), corners.shape[1] - 1)]
    Plan(store, color_constraints)()
    colors = store["colorings"]["color"].astype(np.int64)
    colors[colors == LAST_COLOR] += np.arange((colors == LAST_COLOR).sum())
    counts, order = np.bincount(colors), colors.argsort(kind="stable")
    gaps = -counts % WIDTH
    lanes = np.empty(len(colors), np.int64)
    lanes[order] = np.arange(len(colors)) + np.repeat(gaps.cumsum() - gaps, counts)
    return lanes


def _wide_rows(kind: type, lanes: Integers) -> tuple[Any, tuple[Integers, Integers]]:
    """Return empty wide rows, and where in them each constraint goes."""
    return np.zeros(int(lanes.max(initial=-1)) // WIDTH + 1, layout_of(kind).dtype), np.divmod(lanes, WIDTH)


def element_rows(mesh: SoftMesh, topology: Topology, first: int) -> Any:
    """Return a soft's rows of `elements`. `first` is the row of its first particle."""
    rows = np.zeros(len(mesh.cells), layout_of(Element).dtype)
    rows["corners"], rows["owns"] = mesh.cells[:, [0, 1, -1]] + first, topology.owns
    if mesh.is_rope:
        rows["lane"] = NONE
        rows["lane"][topology.edges[:, 0]] = topology.lanes
    return rows


def link_rows(spec: Rope | Cloth, mesh: SoftMesh, topology: Topology, first: int) -> Any:
    """Return a soft's rows of `links`. `first` is the row of its first particle."""
    (rows, where), masses, stiffness = _wide_rows(Links, topology.lanes), masses_of(spec, mesh), stiffness_of(spec)
    rows["rest"] = 1.0
    for end, name in enumerate("ab"):
        rows[name][where] = topology.edges[:, end] + first
        rows[f"inverse_mass_{name}"][where] = 1 / masses[topology.edges[:, end]]
    rows["rest"][where] = topology.rests
    rows["compliance"][where] = topology.compliances / stiffness if stiffness else 0.0
    rows["strength"] = rows["buckling"] = NO_LIMIT
    if isinstance(spec, Rope):
        rows["strength"] = NO_LIMIT if spec.break_force is None else spec.break_force
        rows["buckling"][where] = masses.max() * BUCKLING_ACCELERATION + 10 * spec.bend_stiffness / topology.rests**2
        return rows
    # A cloth would wrinkle within a cell as it shears. Without that, its triangles lock and it folds like paper.
    offsets = mesh.layout[topology.edges[:, 1]] - mesh.layout[topology.edges[:, 0]]
    wrinkles = (offsets != 0).sum(axis=1) == 2 if mesh.is_woven else True
    buckling = masses.mean() * WRINKLING_ACCELERATION + 10 * spec.bend_stiffness / topology.rests
    rows["buckling"][where] = np.where(wrinkles, buckling, NO_LIMIT)
    if spec.tear_strain:
        # A lone triangle cannot tear. If it went on yielding instead, it would be flung out metres long.
        is_lone = (np.bincount(mesh.elements.ravel())[topology.edges] == 1).all(axis=1)
        strengths = spec.tear_strain * topology.rests * stiffness / topology.compliances
        rows["strength"][where] = np.where(is_lone, NO_LIMIT, strengths)
    return rows


def bend_rows(store: Store, spec: Rope | Cloth, mesh: SoftMesh, first: int) -> Any:
    """Return a cloth's rows of `bends`. A rope has none: see `bending`."""
    if spec.bend_stiffness == 0 or mesh.is_rope:
        return np.zeros(0, layout_of(Bends).dtype)
    hinges = _hinges_of(store, mesh)
    (rows, where), masses = _wide_rows(Bends, hinges.lanes), masses_of(spec, mesh)
    rows["compliance"] = NO_LIMIT
    rows["rest"][where] = hinges.rests
    rows["compliance"][where] = np.minimum(hinges.compliances / spec.bend_stiffness, NO_LIMIT)
    for number, (particles, weights) in enumerate(zip(hinges.corners.T, hinges.weights.T, strict=True)):
        corner = rows["corners"][:, number]
        corner["particles"][where], corner["weight"][where] = particles + first, weights
        corner["inverse_mass"][where] = 1 / masses[particles]
    return rows


def wire_hertz(spec: Rope, mesh: SoftMesh) -> float:
    """Return a wire's `least_hertz`. Any step gives a wire its stiffness, but a long one would damp its swing."""
    slowest = 3.516 * math.sqrt(spec.bend_stiffness / (spec.mass * mesh.sizes.sum() ** 3))  # As a cantilever, rad/s.
    return float(slowest / (2 * WIRE_DAMPING))


def small_step_needs(links: Any, bends: Any) -> tuple[float, float, float]:
    """Return a soft's `stretch_hertz`, `least_hertz` and `strain_factor`.

    One pass over the constraints makes each softer by half its inverse mass × the small step squared. The solver takes
    that off its compliance, which it can do only if the step is short enough.
    """
    inverse_masses = (links["inverse_mass_a"] + links["inverse_mass_b"]).astype(float)
    corners = bends["corners"]
    for_bends = (corners["weight"].astype(float) ** 2 * corners["inverse_mass"]).sum(axis=1) / bends["compliance"]
    for_links = inverse_masses / np.maximum(links["compliance"], 1 / FAR)
    return (
        math.sqrt(_typical(for_links) / 2),
        math.sqrt(_typical(for_bends) / 2),
        _typical(inverse_masses / links["rest"]),
    )


def _typical(values: Floats) -> float:
    """Return a high value among the lanes in use: not the greatest, which would be that of a sliver or a corner."""
    used = np.sort(values[values > 0])
    return float(used[len(used) * 2 // 3]) if len(used) else 0.0

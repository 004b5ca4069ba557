"""Tears and cuts. A rope loses a segment. A cloth's particles are split, so it keeps every triangle and its mass."""

from typing import Final

import numpy as np

from physics.geometry.arrays import Flags, Floats, Integers, connected_components, dots
from physics.soft.mesh import SoftMesh

MOST_TEARS: Final = 48  # In one step.


def torn(mesh: SoftMesh, edges: Integers) -> SoftMesh:
    """Return a mesh torn at the `edges` that have given way, which come the worst first."""
    if mesh.is_rope:
        return mesh.with_elements(mesh.elements[mesh.elements[:, 0] != edges[0].min()])
    triangles, middles = mesh.elements, mesh.layout[mesh.elements].mean(axis=1)
    sides, relieved = np.zeros(triangles.shape, bool), np.zeros(len(mesh.layout), bool)
    uses = np.bincount(triangles.ravel())
    for _ in range(MOST_TEARS):
        if not len(edges := edges[~relieved[edges].any(axis=1)]):
            break
        # A tear goes on from its tip, which has been left with fewer triangles than it had.
        ends = sorted(edges[0].tolist(), key=lambda end: (not _is_on_rim(triangles, end), -uses[end]))
        for end, other in (ends, ends[::-1]):
            rows, corners = np.nonzero(triangles == end)
            ahead = (middles[rows] - mesh.layout[end]) @ (mesh.layout[other] - mesh.layout[end]) > 0
            if ahead.any() and not ahead.all():
                sides[rows, corners] = ahead
                break
        else:
            # The edge spans a strip that is one triangle wide, so a triangle comes away.
            rows = np.flatnonzero(np.isin(triangles, ends).sum(axis=1) == 2)[:1]
            sides[rows] = True
        # Its neighbours get a step in which to spring back.
        relieved[triangles[rows]] = True
    return _split(mesh, sides)


def cut(mesh: SoftMesh, positions: Floats, blade: Floats) -> SoftMesh:
    """Return a mesh severed where it crosses the triangle `blade`. A cloth parts along the edges nearest to it."""
    elements = mesh.elements
    crossed = _crosses(positions[elements], positions[np.roll(elements, 1, axis=1)], blade).any(axis=1)
    if not crossed.any():
        return mesh
    if mesh.is_rope:
        return mesh.with_elements(elements[~crossed])
    above = (positions[elements].mean(axis=1) - blade[0]) @ np.cross(blade[1] - blade[0], blade[2] - blade[0]) > 0
    return _split(mesh, np.isin(elements, elements[crossed]) & above[:, None])


def _is_on_rim(triangles: Integers, particle: int) -> bool:
    around = triangles[(triangles == particle).any(axis=1)]
    return len(np.unique(around)) > len(around) + 1


def _crosses(starts: Floats, ends: Floats, blade: Floats) -> Flags:
    normal = np.cross(blade[1] - blade[0], blade[2] - blade[0])
    before, after = (starts - blade[0]) @ normal, (ends - blade[0]) @ normal
    crosses = (before > 0) != (after > 0)
    points = starts + (ends - starts) * (before / np.where(crosses, before - after, 1.0))[..., None]
    for corner, following in zip(blade, np.roll(blade, -1, axis=0), strict=True):
        crosses &= dots(points - corner, np.cross(normal, following - corner)) >= 0
    return np.asarray(crosses)


def _split(mesh: SoftMesh, sides: Flags) -> SoftMesh:
    """Return a cloth in which corners share a particle only if they are on one side, and are joined through edges."""
    own, sides = mesh.elements.ravel(), sides.ravel()
    # A corner is listed once for each of its two edges, by where that edge leads.
    corners = np.tile(np.arange(len(own)), 2)
    towards = np.concatenate([np.roll(mesh.elements, turn, axis=1).ravel() for turn in (1, 2)])
    keys = (own[corners] << 32 | towards) << 1 | sides[corners]
    order = keys.argsort(kind="stable")
    same = np.flatnonzero(np.diff(keys[order]) == 0)
    fans = connected_components(len(own), corners[order[same]], corners[order[same + 1]])
    parents = own[np.unique(fans, return_index=True)[1]]
    is_copy = np.ones(len(parents), bool)
    is_copy[np.unique(parents, return_index=True)[1]] = False
    if not is_copy.any():
        return mesh
    particles = np.where(is_copy, len(mesh.layout) + is_copy.cumsum() - 1, parents)
    return mesh.with_elements(particles[fans].reshape(-1, 3))

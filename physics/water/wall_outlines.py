"""Finds the fixed colliders that pierce a liquid's still surface, and their outlines in it."""

import math
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from physics.core.geometry_pool import unit_surface
from physics.geometry.arrays import Floats, lengths
from physics.geometry.rotations import conjugate, matrix_of, product, rotate
from physics.jit.store import Store
from physics.state import BOX, CAPSULE, CYLINDER, DYNAMIC, HULL, MESH, NONE, PLANE, SPHERE, STATIC
from physics.water.rows import waves_of

FLUSH: Final = 1e-6  # Metres. What comes no farther through the surface only touches it.
AWASH: Final = 0.5  # Of the waves' summed amplitudes. They run over what stands out less.


class Outlines(NamedTuple):
    """What pierces a surface, in the liquid's (x, z)."""

    solid: Floats  # (n, 2, 2): segments that run around convex solids, all in one sense.
    sheet: Floats  # The same for triangle meshes, which need have no inside.
    roofs: Floats  # (n, 3, 2): the triangles of those meshes that are over the surface, in part at least.


def fixed_colliders(store: Store) -> NDArray[np.int64]:
    """Return the rows of the colliders that cannot move, and are no gates or bones."""
    bodies, owners = store["bodies"], store["colliders"]["body"]
    is_locked = ~(bodies["inverse_mass"].any(axis=1) | bodies["free_turns"].any(axis=1))
    is_fixed = (bodies["motion_type"] == STATIC) | ((bodies["motion_type"] == DYNAMIC) & is_locked)
    is_fixed &= (bodies["gate"] == NONE) & (bodies["owner"] == NONE)
    return np.flatnonzero((owners != NONE) & is_fixed[owners])


def around_liquids(store: Store, colliders: NDArray[np.int64]) -> list[NDArray[np.int64]]:
    """Return for each liquid the colliders that `near_surface` has to look at, by their bounding spheres."""
    bodies, rows, found = store["bodies"], store["colliders"][colliders], []
    turns = bodies["orientation"][rows["body"]]
    middles = bodies["center"][rows["body"]] + rotate(
        turns, rows["offset"] + rotate(rows["orientation"], rows["middle"])
    )
    # In any frame, its AABB is within this radius.
    radii = np.where(rows["kind"] == PLANE, 0.0, math.sqrt(3) * (lengths(rows["half"]) + rows["radius"]) + 2 * FLUSH)
    for liquid in store["liquids"]:
        distances, reach = lengths(middles - bodies["center"][liquid["body"]]), math.hypot(*liquid["size"][::2]) / 2
        reach += liquid["rim"]
        # What touches those that reach it may make them a part of something higher.
        reach = (distances + radii)[distances - radii <= reach].max(initial=reach)
        found.append(colliders[(distances - radii <= reach) | (rows["kind"] == PLANE)])
    return found


def near_surface(store: Store, liquid: Any, colliders: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return those colliders that meet a liquid's layers and may pierce its surface, at any level that it can have."""
    pool, rows = store["bodies"][liquid["body"]], store["colliders"][colliders]
    layers, masks = (store["bodies"][field][rows["body"]] for field in ("layers", "collision_mask"))
    meets = (layers & pool["collision_mask"] != 0) & (masks & pool["layers"] != 0) & (rows["body"] != liquid["body"])
    origins, axes = _poses(store, liquid, rows, liquid["rim"] / 2)
    middles = origins + np.einsum("nij,nj->ni", axes, rows["middle"])
    halves = np.einsum("nij,nj->ni", abs(axes), rows["half"]) + rows["radius"][:, None]
    room = (liquid["size"][0] - liquid["cell"][0], liquid["rim"], liquid["size"][2] - liquid["cell"][2])
    overlaps = (abs(middles) < halves + np.array(room) / 2 - FLUSH).all(axis=1)
    crest, is_plane = AWASH * waves_of(store, liquid)["amplitude"].sum() - liquid["rim"] / 2, rows["kind"] == PLANE
    is_high = meets & ~is_plane & (middles[:, 1] + halves[:, 1] > crest)
    for low in np.flatnonzero(overlaps & ~is_high & ~is_plane):
        # Unless it is part of something higher, as a course of a wall is.
        overlaps[low] = (
            (abs(middles[is_high] - middles[low]) <= halves[is_high] + halves[low] + FLUSH).all(axis=1).any()
        )
    is_tilted = np.hypot(axes[:, 0, 1], axes[:, 2, 1]) > 1e-9
    return np.asarray(colliders[meets & np.where(is_plane, is_tilted, overlaps)])


def outlines_of(store: Store, liquid: Any, colliders: NDArray[np.int64]) -> Outlines:
    """Return the outlines of colliders in a liquid's surface, at its `wall_rise`."""
    rows = store["colliders"][colliders]
    solid, sheet, roofs = [np.empty((0, 2, 2))], [np.empty((0, 2, 2))], [np.empty((0, 3, 2))]
    for row, origin, axes in zip(rows, *_poses(store, liquid, rows, liquid["wall_rise"]), strict=True):
        if row["kind"] == PLANE:
            solid.append(_shore(origin, axes[:, 1], float(np.hypot(*liquid["size"][::2]))))
            continue
        corners = _triangles(store, row) @ axes.T + origin
        heights = corners[..., 1]
        if heights.min() < -FLUSH and heights.max() > FLUSH:
            (sheet if row["kind"] == MESH else solid).append(_cut(corners))
            if row["kind"] == MESH:
                roofs.append(corners[heights.max(axis=1) > FLUSH / 2][..., ::2])
    return Outlines(*map(np.concatenate, (solid, sheet, roofs)))


def _poses(store: Store, liquid: Any, rows: Any, rise: float) -> tuple[Floats, Floats]:
    """Return the origins and axes of colliders in a liquid's frame, from a height over its position."""
    pool, bodies = store["bodies"][liquid["body"]], store["bodies"]
    turns, back = bodies["orientation"][rows["body"]], conjugate(pool["orientation"])
    origins = rotate(back, bodies["center"][rows["body"]] - pool["center"] + rotate(turns, rows["offset"]))
    return origins - (0, rise, 0), matrix_of(product(back, product(turns, rows["orientation"])))


def _triangles(store: Store, collider: Any) -> Floats:
    """Return the corners of a collider's triangles, in its own frame. A convex one's face outward."""
    kind, size = collider["kind"], collider["size"]
    if kind in (BOX, CYLINDER):
        surface = unit_surface(int(kind))
        return np.asarray((surface.vertices * size)[surface.triangles])
    if kind in (SPHERE, CAPSULE):
        ball = unit_surface(SPHERE)
        return np.asarray((ball.vertices * collider["radius"] + np.sign(ball.vertices) * size)[ball.triangles])
    if kind == HULL:
        spans = store["faces"]["corners"][slice(*store["polytopes"]["faces"][collider["geometry"]].tolist())]
        counts = spans["last"] - spans["first"] - 2
        firsts = spans["first"].repeat(counts)
        seconds = firsts + 1 + np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
        return np.asarray(store["vertices"][store["corners"][np.column_stack([firsts, seconds, seconds + 1])]] * size)
    nodes = store["mesh_nodes"][slice(*store["meshes"][collider["geometry"]].tolist())]
    triangles = store["triangles"][nodes["item"][nodes["leaves"] == 1]]
    return np.asarray(store["vertices"][np.column_stack([triangles[corner] for corner in "abc"])] * size)


def _cut(corners: Floats) -> Floats:
    """Return the segments in which triangles cross the surface, from where their edges go down to where they rise."""
    is_over = corners[..., 1] > FLUSH / 2
    crosses = is_over.any(axis=1) & ~is_over.all(axis=1)
    corners, is_over = corners[crosses], is_over[crosses]
    following, next_is_over = np.roll(corners, -1, axis=1), np.roll(is_over, -1, axis=1)
    down, up = is_over & ~next_is_over, next_is_over & ~is_over
    # Always from the upper corner, so that the two triangles on an edge find the very same point.
    upper, lower = np.stack([corners[down], following[up]], 1), np.stack([following[down], corners[up]], 1)
    share = (upper[..., 1] - FLUSH / 2) / (upper[..., 1] - lower[..., 1])
    return np.asarray((upper + (lower - upper) * share[..., None])[..., ::2])


def _shore(origin: Floats, normal: Floats, reach: float) -> Floats:
    """Return the outline of the land behind a tilted plane, as far as `reach` from the liquid's middle."""
    tilt = np.hypot(normal[0], normal[2])
    seaward, shore = normal[::2] / tilt, min(float(origin @ normal / tilt), reach)
    along = np.array([-seaward[1], seaward[0]]) * reach
    inland = min(shore, -reach) * seaward
    corners = np.array([shore * seaward + along, shore * seaward - along, inland - along, inland + along])
    return np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)

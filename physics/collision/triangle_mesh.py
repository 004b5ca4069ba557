"""Contacts with a triangle mesh: each nearby triangle gives a manifold, and those with one normal are merged."""

from typing import Annotated

from physics.algebra import to_local, unit
from physics.collision.aabb_tree import next_on_path
from physics.collision.convex import Convex, face_normal, place_triangle, support
from physics.collision.manifolds import SAME_NORMAL, Manifold, add_point, store_manifold
from physics.collision.speculative_contacts import SweptPair, collide_convex
from physics.jit.kernels import helper
from physics.jit.rows import Array, Row, scratch
from physics.jit.values import Vec3, dot, length, vec3
from physics.state import BOX, FAR, MESH_MANIFOLDS, NONE, Contact, State


class Clusters(Row):
    """The merged manifolds of one collider with one mesh, while they are gathered."""

    count: int
    manifolds: Annotated[Array[Manifold], MESH_MANIFOLDS]
    mesh: Convex


@helper
def _remoteness(manifold: Manifold, margin: float) -> float:
    return manifold.separation + (0.0 if manifold.on_face else margin)


@helper
def _merge(clusters: Clusters, new: Manifold, sweep: SweptPair) -> None:
    # A round shape must be pushed exactly along its own normal, or the push would turn it.
    alike = 0.9995 if sweep.a.kind >= BOX else SAME_NORMAL
    remotest = 0
    for index in range(clusters.count):
        cluster = clusters.manifolds[index]
        if dot(cluster.normal, new.normal) >= alike:
            for number in range(new.count):
                point = new.points[number]
                add_point(cluster, point.arm_a, point.arm_b, point.separation, point.pivot, sweep.slop)
            if _remoteness(new, sweep.margin) < _remoteness(cluster, sweep.margin):
                cluster.normal, cluster.separation, cluster.on_face = new.normal, new.separation, new.on_face
            cluster.flat &= new.flat
            return
        if _remoteness(cluster, sweep.margin) > _remoteness(clusters.manifolds[remotest], sweep.margin):
            remotest = index
    if clusters.count < MESH_MANIFOLDS:
        clusters.manifolds[clusters.count] = new
        clusters.count += 1
    elif _remoteness(new, sweep.margin) < _remoteness(clusters.manifolds[remotest], sweep.margin):
        clusters.manifolds[remotest] = new


@helper
def _store_clusters(state: State, head: int, clusters: Clusters, empty: Manifold, in_substep: bool) -> None:
    """Give each cluster to the contact that had its normal, if one did, so that it is warm started."""
    given, filled = 0, 0  # A bit per cluster, and per contact.
    for least_cosine in (0.9999, 0.9, -2.0):
        index, bit = head, 1
        while index != NONE:
            contact = state.contacts[index]
            chosen, best = NONE, least_cosine
            for cluster in range(clusters.count):
                cosine = dot(clusters.manifolds[cluster].normal, contact.normal) if contact.count > 0 else -1.0
                if not given >> cluster & 1 and cosine > best:
                    chosen, best = cluster, cosine
            if not filled & bit and (chosen != NONE or least_cosine < -1):
                store_manifold(state, contact, empty if chosen == NONE else clusters.manifolds[chosen], in_substep)
                given, filled = given | (0 if chosen == NONE else 1 << chosen), filled | bit
            index, bit = contact.follower, bit << 1


@helper
def _extent_along(state: State, shape: Convex, axis: Vec3) -> tuple[float, float]:
    return dot(support(state, shape, -axis) - shape.position, axis), dot(
        support(state, shape, axis) - shape.position, axis
    )


@helper
def collide_mesh(state: State, contact: Contact, sweep: SweptPair) -> bool:
    """Rebuild the manifolds of a collider with a mesh. Return whether they can be used again after a small move."""
    clusters, manifold, a = scratch(Clusters), scratch(Manifold), sweep.a
    clusters.count, clusters.mesh = 0, sweep.b
    mesh, nodes = clusters.mesh, state.meshes[sweep.b.geometry]
    x = _extent_along(state, a, mesh.axes.x)
    y = _extent_along(state, a, mesh.axes.y)
    z = _extent_along(state, a, mesh.axes.z)
    low, high = vec3(x[0], y[0], z[0]), vec3(x[1], y[1], z[1])
    half = ((high - low) / 2 + a.radius + max(sweep.reach - length(sweep.approach), sweep.margin)) / mesh.size
    start = (to_local(mesh.axes, a.position - mesh.position) + (low + high) / 2) / mesh.size
    travel = to_local(mesh.axes, sweep.approach) / mesh.size
    node = next_on_path(state.mesh_nodes, nodes.first, nodes.last, start, travel, half)
    while node < nodes.last:
        place_triangle(state, sweep.b, mesh, state.mesh_nodes[node].item)
        collide_convex(
            state,
            contact,
            sweep,
            -face_normal(state, sweep.b, a.position + a.inner_center - sweep.b.position),
            manifold,
        )
        if manifold.count > 0:
            manifold.separation = FAR
            for index in range(manifold.count):
                manifold.separation = min(manifold.separation, manifold.points[index].separation)
            _merge(clusters, manifold, sweep)
        node = next_on_path(state.mesh_nodes, node + 1, nodes.last, start, travel, half)
    manifold.count, manifold.normal, manifold.on_face = 0, unit(contact.normal), False
    _store_clusters(state, contact.head, clusters, manifold, sweep.in_substep)
    flat = clusters.count > 0
    for index in range(clusters.count):
        flat &= clusters.manifolds[index].flat
    return flat

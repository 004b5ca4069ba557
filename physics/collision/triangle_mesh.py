"""Contacts with a triangle soup: each nearby triangle is met on its own, and those with one normal are merged."""

from typing import Annotated

from physics.algebra import to_local, unit
from physics.collision.aabb_tree import next_on_path
from physics.collision.convex import Convex, face_normal, place_triangle, support
from physics.collision.manifolds import SAME_NORMAL, Manifold, add_point, commit
from physics.collision.speculative_contacts import Encounter, meet
from physics.jit.kernels import helper
from physics.jit.rows import Array, Row, scratch
from physics.jit.values import Vec3, dot, length, vec3
from physics.state import BOX, FAR, MESH_MANIFOLDS, NONE, Contact, State


class Clusters(Row):
    count: int
    manifolds: Annotated[Array[Manifold], MESH_MANIFOLDS]
    soup: Convex


@helper
def _remoteness(manifold: Manifold, margin: float) -> float:
    return manifold.separation + (0.0 if manifold.on_face else margin)


@helper
def _merge(clusters: Clusters, new: Manifold, encounter: Encounter) -> None:
    # A round shape must be pushed exactly along its own normal, or the push would turn it.
    alike = 0.9995 if encounter.a.kind >= BOX else SAME_NORMAL
    remotest = 0
    for index in range(clusters.count):
        cluster = clusters.manifolds[index]
        if dot(cluster.normal, new.normal) >= alike:
            for number in range(new.count):
                point = new.points[number]
                add_point(cluster, point.arm_a, point.arm_b, point.separation, point.pivot, encounter.slop)
            if _remoteness(new, encounter.margin) < _remoteness(cluster, encounter.margin):
                cluster.normal, cluster.separation, cluster.on_face = new.normal, new.separation, new.on_face
            cluster.flat &= new.flat
            return
        if _remoteness(cluster, encounter.margin) > _remoteness(clusters.manifolds[remotest], encounter.margin):
            remotest = index
    if clusters.count < MESH_MANIFOLDS:
        clusters.manifolds[clusters.count] = new
        clusters.count += 1
    elif _remoteness(new, encounter.margin) < _remoteness(clusters.manifolds[remotest], encounter.margin):
        clusters.manifolds[remotest] = new


@helper
def _hand_out(state: State, head: int, clusters: Clusters, empty: Manifold) -> None:
    """Give each cluster to the contact that had its normal, if one did, so that its forces carry over."""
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
                commit(state, contact, empty if chosen == NONE else clusters.manifolds[chosen])
                given, filled = given | (0 if chosen == NONE else 1 << chosen), filled | bit
            index, bit = contact.follower, bit << 1


@helper
def _reach(state: State, shape: Convex, axis: Vec3) -> tuple[float, float]:
    return dot(support(state, shape, -axis) - shape.position, axis), dot(
        support(state, shape, axis) - shape.position, axis
    )


@helper
def collide_mesh(state: State, contact: Contact, encounter: Encounter) -> bool:
    """Returns whether the manifolds can be used again after a small move."""
    clusters, manifold, a = scratch(Clusters), scratch(Manifold), encounter.a
    clusters.count, clusters.soup = 0, encounter.b
    soup, nodes = clusters.soup, state.meshes[encounter.b.geometry]
    x, y, z = _reach(state, a, soup.axes.x), _reach(state, a, soup.axes.y), _reach(state, a, soup.axes.z)
    low, high = vec3(x[0], y[0], z[0]), vec3(x[1], y[1], z[1])
    half = (
        (high - low) / 2 + a.radius + max(encounter.reach - length(encounter.approach), encounter.margin)
    ) / soup.size
    start = (to_local(soup.axes, a.position - soup.position) + (low + high) / 2) / soup.size
    travel = to_local(soup.axes, encounter.approach) / soup.size
    node = next_on_path(state.mesh_nodes, nodes.first, nodes.last, start, travel, half)
    while node < nodes.last:
        place_triangle(state, encounter.b, soup, state.mesh_nodes[node].item)
        meet(
            state,
            contact,
            encounter,
            -face_normal(state, encounter.b, a.position + a.inner_center - encounter.b.position),
            manifold,
        )
        if manifold.count > 0:
            manifold.separation = FAR
            for index in range(manifold.count):
                manifold.separation = min(manifold.separation, manifold.points[index].separation)
            _merge(clusters, manifold, encounter)
        node = next_on_path(state.mesh_nodes, node + 1, nodes.last, start, travel, half)
    manifold.count, manifold.normal, manifold.on_face = 0, unit(contact.normal), False
    _hand_out(state, contact.head, clusters, manifold)
    flat = clusters.count > 0
    for index in range(clusters.count):
        flat &= clusters.manifolds[index].flat
    return flat

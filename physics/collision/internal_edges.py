"""Finds contacts that may be with a seam: the edge between flush tiles, or between the triangles of a soup.

A collider that is on a fixed face cannot reach anything that lies wholly beneath that face's plane, except from above.
So such planes are noted, and the collider's other contacts with fixed things are made again in the light of them.
"""

from physics.collision.clipping import FACE_PREFERENCE
from physics.collision.convex import Convex, place, support
from physics.collision.manifolds import SAME_NORMAL
from physics.jit.kernels import helper, kernel
from physics.jit.rows import Table, scratch
from physics.jit.store import append, resize
from physics.jit.values import Vec3, dot
from physics.state import DYNAMIC, FAR, MESH, NONE, PLANE, Contact, State, SupportPlane


@helper
def _on_b(state: State, contact: Contact, index: int) -> Vec3:
    point = contact.points[index]
    return state.bodies[contact.body_b].center + point.arm_b


@helper
def _is_beneath(state: State, contact: Contact, ground: SupportPlane) -> bool:
    for index in range(contact.count):
        if dot(_on_b(state, contact, index), ground.normal) < ground.level - FACE_PREFERENCE * contact.slop:
            return False
    return dot(contact.normal, ground.normal) < SAME_NORMAL


@helper
def _note_grounds(state: State, links: Table[int], first_link: int) -> int:
    """Append the planes of one collider's face contacts to `support_planes`. Returns the row of the first."""
    support_planes, link = state.support_planes, first_link
    first = support_planes.count
    while link != NONE:
        contact = state.contacts[links[link]]
        if contact.on_face:
            resize(support_planes, support_planes.count + 1)
            ground = support_planes[support_planes.count - 1]
            ground.normal, ground.level, ground.contact = contact.normal, FAR, links[link]
            for index in range(contact.count):
                ground.level = min(ground.level, dot(_on_b(state, contact, index), contact.normal))
        link = links[link + 1]
    # The side of the next tile is a face too, but one that is only touched at ground level.
    for index in range(support_planes.count - 1, first - 1, -1):
        for other in range(first, support_planes.count):
            if _is_beneath(state, state.contacts[support_planes[index].contact], support_planes[other]):
                support_planes[index] = support_planes[support_planes.count - 1]
                support_planes.count -= 1
                break
    return first


@helper
def _may_be_seam(state: State, contact: Contact, first: int) -> bool:
    collider, body = state.colliders[contact.b], state.bodies[contact.body_b]
    if collider.kind == PLANE or collider.kind == MESH:
        return collider.kind == MESH
    shape = scratch(Convex)
    place(shape, collider, body.center, body.orientation)
    for index in range(first, state.support_planes.count):
        ground = state.support_planes[index]
        top = dot(support(state, shape, -ground.normal), ground.normal) - shape.radius
        if dot(contact.normal, ground.normal) < SAME_NORMAL and top > ground.level - FACE_PREFERENCE * contact.slop:
            return True
    return False


@kernel
def find_internal_edges(state: State) -> None:
    # A list per collider of its contacts with what is not movable: `links` holds a contact, then the next link.
    links, heads = state.found, state.bins
    resize(heads, state.colliders.count)
    links.count = state.support_planes.count = state.internal_edge_pairs.last = 0
    for place_in_touching in range(state.touching.count):
        summary = state.touching[place_in_touching]
        if summary.motion_type_b != DYNAMIC:
            append(links, summary.contact)
            append(links, NONE)
            heads[state.contacts[summary.contact].a] = NONE
    for link in range(0, links.count, 2):
        collider = state.contacts[links[link]].a
        links[link + 1], heads[collider] = heads[collider], link
    for head in range(0, links.count, 2):
        if heads[state.contacts[links[head]].a] != head or links[head + 1] == NONE:
            continue
        first, link = _note_grounds(state, links, head), head
        while link != NONE and state.support_planes.count > first:
            contact = state.contacts[links[link]]
            leader = state.contacts[contact.head]
            if leader.rebuilt and _may_be_seam(state, contact, first):
                leader.first_support_plane, leader.last_support_plane = first, state.support_planes.count
                state.internal_edge_pairs.last = state.active.count
            link = links[link + 1]
    state.smoothing = True

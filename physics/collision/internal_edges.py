"""Finds contacts that may be with an internal edge: that between flush tiles, or between the triangles of a mesh.

A collider that is on a static or kinematic face cannot reach anything that lies wholly beneath that face's plane,
except from above. So such planes are noted, and the collider's other such contacts are made again in their light.
"""

from physics.collision.clipping import FACE_PREFERENCE
from physics.collision.convex import Convex, place_collider, support
from physics.collision.manifolds import SAME_NORMAL
from physics.jit.kernels import helper, kernel
from physics.jit.rows import Table, scratch
from physics.jit.store import append, resize
from physics.jit.values import Vec3, dot
from physics.state import DYNAMIC, FAR, MESH, NONE, PLANE, Contact, State, SupportPlane


@helper
def _point_on_b(state: State, contact: Contact, index: int) -> Vec3:
    point = contact.points[index]
    return state.bodies[contact.body_b].center + point.arm_b


@helper
def _is_beneath(state: State, contact: Contact, plane: SupportPlane) -> bool:
    for index in range(contact.count):
        if dot(_point_on_b(state, contact, index), plane.normal) < plane.level - FACE_PREFERENCE * contact.slop:
            return False
    return dot(contact.normal, plane.normal) < SAME_NORMAL


@helper
def _add_support_planes(state: State, links: Table[int], first_link: int) -> int:
    """Append the planes of one collider's face contacts to `support_planes`. Return the row of the first."""
    planes, link = state.support_planes, first_link
    first = planes.count
    while link != NONE:
        contact = state.contacts[links[link]]
        if contact.on_face:
            resize(planes, planes.count + 1)
            plane = planes[planes.count - 1]
            plane.normal, plane.level, plane.contact = contact.normal, FAR, links[link]
            for index in range(contact.count):
                plane.level = min(plane.level, dot(_point_on_b(state, contact, index), contact.normal))
        link = links[link + 1]
    # The side of the next tile is a face too, but one that is only touched at ground level.
    for index in range(planes.count - 1, first - 1, -1):
        for other in range(first, planes.count):
            if _is_beneath(state, state.contacts[planes[index].contact], planes[other]):
                planes[index] = planes[planes.count - 1]
                planes.count -= 1
                break
    return first


@helper
def _depth_under(state: State, contact: Contact, plane: SupportPlane) -> float:
    """Return how far all of a contact's convex collider b lies beneath a plane, in tolerances of its being flush."""
    body, shape = state.bodies[contact.body_b], scratch(Convex)
    place_collider(shape, state.colliders[contact.b], body.center, body.orientation)
    top = dot(support(state, shape, -plane.normal), plane.normal) - shape.radius
    return (top - plane.level) / (FACE_PREFERENCE * contact.slop)


@helper
def _may_be_internal_edge(state: State, contact: Contact, first: int) -> bool:
    kind = state.colliders[contact.b].kind
    if kind >= PLANE:
        return kind == MESH
    for index in range(first, state.support_planes.count):
        plane = state.support_planes[index]
        if dot(contact.normal, plane.normal) < SAME_NORMAL and _depth_under(state, contact, plane) > -1:
            return True
    return False


@helper
def _crosses_seam(state: State, first_link: int, first: int) -> bool:
    """Return whether a collider that is to be refreshed is near two faces in one plane.

    Within the step, it may then meet the edge of any of them, even of that which it now stands on.
    """
    links, link = state.found, first_link
    while link != NONE:
        contact = state.contacts[links[link]]
        for index in range(first, state.support_planes.count if contact.refreshes > 0 else 0):
            plane, is_convex = state.support_planes[index], state.colliders[contact.b].kind < PLANE
            if is_convex and plane.contact != links[link] and abs(_depth_under(state, contact, plane)) < 1:
                return True
        link = links[link + 1]
    return False


@kernel
def find_internal_edges(state: State) -> None:
    """Give support planes to each contact that may be with an internal edge, so that `collide` rebuilds it."""
    # A list per collider of its contacts with what is not dynamic: `links` holds a contact, then the next link.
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
        first, link = _add_support_planes(state, links, head), head
        on_seam = _crosses_seam(state, head, first)
        while link != NONE and state.support_planes.count > first:
            contact = state.contacts[links[link]]
            head_contact = state.contacts[contact.head]
            is_crossed = on_seam and contact.refreshes > 0 and state.colliders[contact.b].kind != PLANE
            if head_contact.rebuilt and (is_crossed or _may_be_internal_edge(state, contact, first)):
                head_contact.first_support_plane, head_contact.last_support_plane = first, state.support_planes.count
                state.internal_edge_pairs.last = state.active.count
            link = links[link + 1]
    state.in_edge_pass = True

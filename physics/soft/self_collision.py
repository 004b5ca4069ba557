"""Keeps softs from passing through themselves and each other: particles against triangles, and edges against edges."""

from typing import Annotated, Final

from physics.algebra import broadcast, unit, zero
from physics.collision.broad_phase import combine_materials
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import Array, Row, lane_of, scratch
from physics.jit.values import (
    WIDTH,
    Lanes,
    Vec3,
    WideVec3,
    any_positive,
    dot,
    larger,
    length,
    lowest_bit,
    positive_bits,
    smaller,
    vec3,
    wide,
)
from physics.soft.bounding_spheres import (
    closeness,
    flatness,
    patch_count,
    spheres_overlap,
    update_normal_cones,
    update_spheres,
)
from physics.soft.closest_points import closest_on_segments, closest_on_triangle
from physics.soft.layout import (
    OWNS_EDGE,
    PATCH_SIZE,
    BoundingSphere,
    Element,
    FeaturePair,
    PatchSearch,
    Soft,
    SoftContact,
)
from physics.state import NONE, State

STRAY_SHARE: Final = 0.35  # The share of its travel by which an element may stray, as when it lands.
# Points of one soft that lie nearer than this many thicknesses when it is flat are neighbours, and pass each other.
NEIGHBORHOOD: Final = 1.6
DEPENETRATION_SPEED: Final = 2.0  # m/s
# Two parts of cloth close at most this share of their gap in a substep. At full speed, a contact's plane would be out
# by more than a thin cloth is thick.
CLOSING: Final = 0.3
# The effort of testing two elements, and an element against a patch, over that of listing a pair.
ELEMENT_EFFORT: Final = 1.0
PATCH_EFFORT: Final = 0.25
ABOVE_TO_BELOW: Final = 3
FOLLOWING: Final = (1, 2, 0)  # The corner that each edge leads to.


class WideSphere(Row):
    """The bounding spheres of eight elements, in lanes."""

    center: WideVec3  # From that of its patch.
    travel: WideVec3
    rest: WideVec3
    normal: WideVec3
    corners: Annotated[Array[WideVec3], 3]  # From its own centre.
    radius: Lanes
    margin: Lanes
    bend: Lanes


class WidePatch(Row):
    """The bounding spheres of all the elements of one patch."""

    halves: Annotated[Array[WideSphere], PATCH_SIZE // WIDTH]


@inline
def closest_points(state: State, pair: FeaturePair, contact: SoftContact) -> Vec3:
    """Fill in the weights of a pair's closest points, and return the offset from the second to the first."""
    own, weights = pair.particles, contact.weights
    a, b = state.particles[own[0]].position, state.particles[own[1]].position
    c, d = state.particles[own[2]].position, state.particles[own[3]].position
    if pair.of_edges:
        s, t = closest_on_segments(a, b, c, d)
        weights[0], weights[1], weights[2], weights[3] = 1 - s, s, t - 1, -t
    else:
        shares = closest_on_triangle(b, c, d, a)
        weights[0], weights[1], weights[2], weights[3] = 1.0, -shares.x, -shares.y, -shares.z
    return a * weights[0] + b * weights[1] + c * weights[2] + d * weights[3]


@inline
def _add_pair_if_near(
    state: State, search: PatchSearch, pair: FeaturePair, reach: float, travel: Vec3, is_self: bool
) -> None:
    contact, own = scratch(SoftContact), pair.particles
    if own[0] == own[2] or own[0] == own[3] or (own[1] in (own[2], own[3]) if pair.of_edges else own[0] == own[1]):
        return
    offset = closest_points(state, pair, contact)
    if dot(offset, offset) + smaller(2 * dot(offset, travel), 0.0) > reach * reach:
        return
    apart, pinned = zero(), 0
    for corner in range(4):
        apart += state.particles[pair.particles[corner]].rest * contact.weights[corner]
        if state.solver_particles[pair.particles[corner]].pin != NONE and contact.weights[corner] != 0:
            pinned |= 1 if contact.weights[corner] > 0 else 2
    if pinned != 3 and not (is_self and length(apart) * pair.scale < NEIGHBORHOOD * pair.distance):
        search.effort += 1
        if search.effort <= search.room:
            state.feature_pairs[search.first_pair + search.pairs] = pair
            search.pairs += 1


@inline
def _heights(state: State, element: Element, origin: Vec3, direction: Vec3) -> Vec3:
    particles, corners = state.particles, element.corners
    return vec3(
        dot(particles[corners[0]].position - origin, direction),
        dot(particles[corners[1]].position - origin, direction),
        dot(particles[corners[2]].position - origin, direction),
    )


@inline
def _sides(state: State, element: Element, other: BoundingSphere, travel: Vec3, reach: float) -> int:
    """Return a bit for each corner that stays above another element's plane and, from ABOVE_TO_BELOW on, below it."""
    heights, rise = _heights(state, element, other.center, other.normal), dot(travel, other.normal)
    top, bottom = reach + larger(-rise, 0.0), -reach - larger(rise, 0.0)
    above = int(heights.x > top) | int(heights.y > top) << 1 | int(heights.z > top) << 2
    below = int(heights.x < bottom) | int(heights.y < bottom) << 1 | int(heights.z < bottom) << 2
    return above | below << ABOVE_TO_BELOW


@inline
def _reachable(owns: int, sides: int) -> int:
    """Return the bits of those of an element's own corners and edges that do not stay to one side."""
    above, below = sides & 7, sides >> ABOVE_TO_BELOW
    edges = (above & (above >> 1 | above << 2)) | (below & (below >> 1 | below << 2))
    return owns & ~(above | below | edges * OWNS_EDGE)


@helper
def _pair_elements(
    state: State, search: PatchSearch, first: int, second: int, pair: FeaturePair, is_self: bool
) -> None:
    a = state.elements[first]
    b = state.elements[second]
    of_a = state.element_spheres[first]
    of_b = state.element_spheres[second]
    travel, reach = of_a.travel - of_b.travel, of_a.margin + of_b.margin
    sides_a, sides_b = _sides(state, a, of_b, travel, reach), _sides(state, b, of_a, -travel, reach)
    if sides_a in (7, 7 << ABOVE_TO_BELOW) or sides_b in (7, 7 << ABOVE_TO_BELOW):
        return
    own, parts_a, parts_b = pair.particles, _reachable(a.owns, sides_a), _reachable(b.owns, sides_b)
    for point, face, parts, towards in ((a, b, parts_a & 7, travel), (b, a, parts_b & 7, -travel)):
        while parts != 0 and face.corners[1] != face.corners[2]:
            own[0], parts, pair.of_edges = point.corners[lowest_bit(parts)], parts & parts - 1, False
            own[1], own[2], own[3] = face.corners[0], face.corners[1], face.corners[2]
            _add_pair_if_near(state, search, pair, reach, towards, is_self)
    edges, pair.of_edges = parts_a // OWNS_EDGE, True
    while edges != 0:
        corner, edges, others = lowest_bit(edges), edges & edges - 1, parts_b // OWNS_EDGE
        own[0], own[1] = a.corners[corner], a.corners[FOLLOWING[corner]]
        while others != 0:
            own[2], own[3] = b.corners[lowest_bit(others)], b.corners[FOLLOWING[lowest_bit(others)]]
            others &= others - 1
            _add_pair_if_near(state, search, pair, reach, travel, is_self)


@helper
def _load_patch(state: State, soft: Soft, patch: int, spheres: WidePatch) -> None:
    origin = state.patch_spheres[soft.patch_spheres.first + patch].center
    for number in range(PATCH_SIZE):
        index = min(soft.elements.first + patch * PATCH_SIZE + number, soft.elements.last - 1)
        lane, sphere = lane_of(spheres.halves[number // WIDTH], number % WIDTH), state.element_spheres[index]
        lane.center, lane.travel, lane.radius = sphere.center - origin, sphere.travel, sphere.radius
        lane.rest, lane.normal, lane.bend = sphere.rest, sphere.normal, sphere.bend
        lane.margin = sphere.margin
        for corner in range(3):
            lane.corners[corner] = state.particles[state.elements[index].corners[corner]].position - sphere.center


@inline
def _overlap_along(state: State, own: WideSphere, second: int, way: WideVec3, travel: WideVec3) -> Lanes:
    """Return a positive number for each of eight elements that may meet another, as seen along `way`.

    That leads from their centres to its.
    """
    sphere, corners = state.element_spheres[second], state.elements[second].corners
    front, back = dot(own.corners[0], way), wide(0.0)
    for corner in range(3):
        front = larger(front, dot(own.corners[corner], way))
        back = smaller(back, dot(broadcast(state.particles[corners[corner]].position - sphere.center), way))
    return (
        (own.margin + sphere.margin) * length(way)
        + larger(dot(travel, way), 0.0)
        + front
        - back
        - dot(way, way)
        + 1e-30
    )


@inline
def _overlapping_elements(state: State, spheres: WidePatch, second: int, origin: Vec3, may_lie_flat: bool) -> int:
    """Return a bit for each element of a patch that another element may meet."""
    bits, sphere = 0, state.element_spheres[second]
    for half in range(PATCH_SIZE // WIDTH):
        own = spheres.halves[half]
        way, travel = broadcast(sphere.center - origin) - own.center, own.travel - broadcast(sphere.travel)
        reach = own.radius + sphere.radius
        verdict = closeness(way, -travel, reach)
        if may_lie_flat:
            turn, apart = own.normal - broadcast(sphere.normal), own.rest - broadcast(sphere.rest)
            verdict = smaller(verdict, -flatness(turn, apart, reach, own.bend + sphere.bend) + 1e-30)
        if any_positive(verdict):
            verdict = smaller(verdict, _overlap_along(state, own, second, way, travel))
            bits |= positive_bits(verdict) << half * WIDTH
    return bits


@helper
def _pair_patch(state: State, search: PatchSearch, spheres: WidePatch, other: Soft) -> None:
    """List the pairs of a patch, whose `spheres` are loaded, with one soft; or as many as it has room for."""
    soft, pair = state.softs[search.soft], scratch(FeaturePair)
    is_self = soft.body == other.body
    pair.distance, pair.scale, pair.has_rope = soft.radius + other.radius, soft.scale, soft.is_rope or other.is_rope
    pair.friction = combine_materials(state.settings.friction_combine, soft.friction, other.friction)
    a = state.patch_spheres[soft.patch_spheres.first + search.patch]
    first, may_lie_flat = soft.elements.first + search.patch * PATCH_SIZE, is_self and not soft.is_rope
    for other_patch in range(search.patch if is_self else 0, patch_count(other)):
        b = state.patch_spheres[other.patch_spheres.first + other_patch]
        start = other.elements.first + other_patch * PATCH_SIZE
        if not spheres_overlap(a, b):
            continue
        if may_lie_flat and flatness(b.normal - a.normal, b.rest - a.rest, a.radius + b.radius, a.bend + b.bend) > 0:
            continue
        for second in range(start, min(start + PATCH_SIZE, other.elements.last)):
            if not spheres_overlap(a, state.element_spheres[second]):
                continue
            count = min((second if is_self else soft.elements.last) - first, PATCH_SIZE)
            met = _overlapping_elements(state, spheres, second, a.center, may_lie_flat) & (1 << count) - 1
            search.effort += PATCH_EFFORT
            while met != 0:
                _pair_elements(state, search, first + lowest_bit(met), second, pair, is_self)
                met, search.effort = met & met - 1, search.effort + ELEMENT_EFFORT
            if search.effort > search.room:
                return


@kernel
def fit_search_spheres(state: State, first: int, last: int) -> None:
    """Fit the bounding spheres of the softs whose feature pairs are about to be sought."""
    for index in range(first, last):
        soft = state.softs[index]
        if soft.needs_spheres:
            update_spheres(state, soft, state.search_stride * state.substep, soft.radius / 4, STRAY_SHARE)
            update_normal_cones(state, soft)
            soft.needs_spheres = False


@kernel
def find_feature_pairs(state: State, first: int, last: int) -> None:
    """List, for each pending patch, the particles and triangles, and the edges, that may touch soon."""
    spheres = scratch(WidePatch)
    for index in range(first, last):
        search = state.patch_searches[index]
        if not search.is_pending:
            continue
        soft, search.is_pending, search.pairs, search.effort = state.softs[search.soft], False, 0, 0.0
        _load_patch(state, soft, search.patch, spheres)
        for place in range(soft.coupled_softs.first - soft.self_collides, soft.coupled_softs.last):
            other = state.softs[search.soft if place < soft.coupled_softs.first else state.coupled_softs[place]]
            if other.paused_until <= state.time:
                _pair_patch(state, search, spheres, other)


@inline
def _fill_contact(state: State, pair: FeaturePair, contact: SoftContact) -> bool:
    """Fill a contact from a pair, and return whether it is needed."""
    offset, weights = closest_points(state, pair, contact), contact.weights
    # Where one of a cloth's edges is nearest at its end, a particle and a triangle have the same contact.
    if pair.of_edges and not pair.has_rope and weights[0] * weights[1] * weights[2] * weights[3] == 0:
        return False
    contact.count = 4
    contact.proxy = 0
    contact.normal = unit(offset)
    contact.separation = length(offset) - pair.distance
    contact.arm, contact.friction, contact.inverse_mass = zero(), pair.friction, 0.0
    contact.push_speed = min(max(-contact.separation, 0.0) / state.substep, DEPENETRATION_SPEED)
    if contact.separation > 0 and not pair.has_rope:
        contact.separation *= CLOSING
    contact.thickness, contact.allowance = pair.distance, contact.separation + pair.distance - length(offset)
    for corner in range(4):
        contact.particles[corner] = pair.particles[corner]
        contact.inverse_mass += weights[corner] ** 2 * state.solver_particles[pair.particles[corner]].inverse_mass
    return True


@kernel
def find_self_contacts(state: State, first: int, last: int) -> None:
    """Make a contact for this substep from each feature pair."""
    for index in range(first, last):
        search = state.patch_searches[index]
        search.contacts.first = end = state.first_self_contact + search.first_place
        for place in range(search.first_pair, search.first_pair + search.pairs):
            end += _fill_contact(state, state.feature_pairs[place], state.soft_contacts[end])
        search.contacts.last = end

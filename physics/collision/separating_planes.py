"""Rules out a pair in a pile by one plane that neither shape can reach in the step.

Most pairs of a pile that falls are within each other's travel, but few are in each other's way.
"""

from physics.algebra import to_world
from physics.collision.convex import Convex, separation_along
from physics.collision.speculative_contacts import HORIZON, SweptBody, SweptPair
from physics.jit.kernels import helper, inline
from physics.jit.values import Part, Vec3, Vector, cross, dot, larger, length
from physics.state import Collider, Contact, State


@inline
def closing_travel(travel_a: Vector[Part], travel_b: Vector[Part], normal: Vector[Part]) -> Part:
    """Return how far two bodies' travel may close a gap. Travel away does not count: something may stop it."""
    along_a, along_b = dot(travel_a, normal), dot(travel_b, normal)
    return larger(larger(along_a, 0.0) + larger(-along_b, 0.0), HORIZON * (along_a - along_b))


@inline
def _closing_swing(body: SweptBody, collider: Collider, shape: Convex, direction: Vec3) -> float:
    """Return how far a body's turn may bring a collider on in a direction."""
    angle, arm = length(body.turn), shape.position + to_world(shape.axes, collider.middle) - body.center
    swing = max(dot(cross(body.turn, arm), direction), 0.0) + angle * angle / 2 * collider.lever
    return min(swing + angle * (collider.outer_radius - collider.radius), angle * collider.lever)


@helper
def clearance_along(state: State, contact: Contact, sweep: SweptPair, normal: Vec3) -> float:
    """Return a pair's separation along a normal, or 0 if it may come within its margin there in the step."""
    a, b = sweep.body_a, sweep.body_b
    closing = sweep.margin + closing_travel(a.travel, b.travel, normal)
    closing += _closing_swing(a, state.colliders[contact.a], sweep.a, normal)
    closing += _closing_swing(b, state.colliders[contact.b], sweep.b, -normal)
    separation = separation_along(state, sweep.a, sweep.b, normal)
    return separation if separation > closing else 0.0

"""Takes bodies through a liquid's substeps, and hands what the liquid did to them to the rigid solver.

The liquid goes first. In its solves a body has its own mass, the impulse with which contacts and joints held it in the
last step, and a great mass along each way that they now block. The rigid solver then gets the liquid's impulse as a
steady force, and with it the mass of liquid that the body must move. What that mass takes up is paid back in the next
step, so momentum is kept.
"""

from typing import Final

from physics.algebra import Symmetric, diagonal_about, integrate_rotation, times, trace, turned, zero
from physics.collision.aabb_tree import aabbs_overlap
from physics.dynamics.free_flight import predict_flight
from physics.dynamics.inertia import principal_axes
from physics.fluids.drag import add_own_drag
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import clear
from physics.jit.store import resize
from physics.jit.values import Vec3, larger, largest, length, root, smaller, vec3
from physics.liquid.braces import add_braces, sum_braces
from physics.liquid.layout import CoupledBody, Twist
from physics.liquid.obstacles import couple, uncouple_all
from physics.liquid.solver import push_bodies
from physics.liquid.twists import add_block, apply, block_of, invert, no_twist, plus, scaled
from physics.state import DYNAMIC, Body, State

# The share of the probed mass that the rigid solver gets. Too little only lags, but too much would swing ever wider.
BORNE_SHARE: Final = 0.8
CLINGING: Final = 0.25
# A hold is followed by this share in a step, and by no more than gravity and so many m/s² would give.
HOLD_FOLLOWING, LEAST_JOLT = 0.6, 5.0


@inline
def _tensor(body: Body, moments: Vec3) -> Symmetric[float]:
    return turned(principal_axes(body, body.orientation), Symmetric(moments, zero()))


@helper
def _free(state: State, slot: int) -> None:
    row = couple(state, slot)
    coupled, body, immersion = state.wet_bodies[row], state.bodies[slot], state.immersions[slot]
    coupled.is_free, coupled.is_held = True, body.supported
    coupled.center = coupled.last_center = body.center
    coupled.orientation = coupled.last_orientation = body.orientation
    add_block(coupled.mass, 0, Symmetric(immersion.added_mass.diagonal + body.mass, immersion.added_mass.off))
    add_block(coupled.mass, 3, _tensor(body, body.own_moments + immersion.added_moments))
    gain = Twist(body.end_velocity - body.velocity, body.end_spin - body.spin)
    coupled.known = plus(apply(coupled.mass, gain), state.debts[slot].held, 1.0)


@helper
def couple_bodies(state: State, margin: float) -> None:
    """Make a free body of each that is awake and dynamic, and that may come within a margin of the drops."""
    known = state.debts.count
    resize(state.debts, state.bodies.count)
    for slot in range(known, state.bodies.count):
        clear(state.debts[slot])
    uncouple_all(state)
    for place in range(state.awake.count):
        slot = state.awake[place]
        body, debt = state.bodies[slot], state.debts[slot]
        reach = body.reach + length(body.travel) + margin
        is_near = aabbs_overlap(body.center - reach, body.center + reach, state.drops_low, state.drops_high)
        if debt.generation != body.generation + 1 or not is_near:
            clear(debt)
        if is_near and body.motion_type == DYNAMIC and body.colliders.last > body.colliders.first:
            _free(state, slot)
    add_braces(state)


@helper
def take_debts(state: State) -> None:
    """Start a substep for each free body, with the impulse that it is due in it."""
    for index in range(state.wet_bodies.count):
        coupled = state.wet_bodies[index]
        if coupled.is_free:
            debt = state.debts[coupled.body]
            coupled.last_center, coupled.last_orientation = coupled.center, coupled.orientation
            coupled.last_velocity = coupled.velocity.linear
            coupled.due = plus(debt.owed, coupled.known, 1 / state.liquid_substeps)
            coupled.load, coupled.struck_mass = plus(coupled.load, debt.owed, 1.0), debt.struck_mass
            coupled.is_wet |= length(debt.owed.linear) + length(debt.owed.angular) > 0
            debt.owed, debt.struck_mass = no_twist(), 0.0


@helper
def _clinging(state: State, coupled: CoupledBody) -> Twist:
    """Return the diagonal of the mass that keeps a light body from being thrown by what is paid a substep late.

    It is that of the drops that struck it, which could not make it go faster than they. And about its axes, a solid
    body is no lighter than the liquid that clings to it.
    """
    body = state.bodies[coupled.body]
    layer = CLINGING * coupled.layer * body.reach**2 * (body.hollows.last == body.hollows.first)
    turning = coupled.struck_mass * body.reach**2 / 2 + max(layer - body.own_moments.x, 0.0)
    return Twist(zero() + coupled.struck_mass, zero() + turning)


@helper
def taken_by_liquid(state: State, coupled: CoupledBody, change: Twist) -> Twist:
    """Return the impulse that the liquid in a body's `mobility` takes for a change of its velocity."""
    clinging = _clinging(state, coupled)
    return plus(
        apply(coupled.carried, change), Twist(clinging.linear * change.linear, clinging.angular * change.angular), 1.0
    )


@helper
def find_mobility(state: State, coupled: CoupledBody) -> None:
    for cell in range(36):
        coupled.mobility.cells[cell] = (
            coupled.mass.cells[cell] + coupled.braces.cells[cell] + coupled.carried.cells[cell]
        )
    struck = _clinging(state, coupled)
    add_block(coupled.mobility, 0, Symmetric(struck.linear, zero()))
    add_block(coupled.mobility, 3, Symmetric(struck.angular, zero()))
    invert(coupled.mobility)


@helper
def begin_solve(state: State, fall: Vec3, time: float) -> None:
    """Find each free body's velocity but for the pressure. `fall` is gravity's gain, for the liquid that it carries."""
    sum_braces(state, time)
    for index in range(state.wet_bodies.count):
        coupled = state.wet_bodies[index]
        if coupled.is_free:
            coupled.layer = trace(block_of(coupled.carried, 0))
            find_mobility(state, coupled)
            impulse = plus(coupled.due, coupled.slack, 1.0)
            impulse = plus(plus(impulse, coupled.rush, 1.0), apply(coupled.carried, Twist(fall, zero())), 1.0)
            coupled.unsolved = plus(coupled.velocity, apply(coupled.mobility, impulse), 1.0)


@helper
def try_solve(state: State) -> None:
    """Find each free body's `solved` velocity."""
    push_bodies(state, state.unknowns)
    for index in range(state.wet_bodies.count):
        coupled = state.wet_bodies[index]
        if coupled.is_free:
            coupled.solved = plus(coupled.unsolved, apply(coupled.mobility, coupled.pushed), 1.0)


@helper
def end_solve(state: State, fall: Vec3) -> None:
    """Give each free body its new velocity, and add what the liquid did to its load."""
    for index in range(state.wet_bodies.count):
        coupled = state.wet_bodies[index]
        if coupled.is_free:
            load = plus(plus(coupled.pushed, coupled.rush, 1.0), apply(coupled.carried, Twist(fall, zero())), 1.0)
            load = plus(load, taken_by_liquid(state, coupled, plus(coupled.solved, coupled.velocity, -1.0)), -1.0)
            coupled.velocity, coupled.load = coupled.solved, plus(coupled.load, load, 1.0)
            coupled.due, coupled.struck_mass = no_twist(), 0.0


@helper
def move_free_bodies(state: State) -> None:
    """Take each free body to the end of the substep."""
    for index in range(state.wet_bodies.count):
        coupled = state.wet_bodies[index]
        if coupled.is_free:
            move = scaled(coupled.velocity, state.liquid_substep)
            coupled.center = coupled.last_center + move.linear
            coupled.orientation = integrate_rotation(coupled.last_orientation, move.angular)


@inline
def _borne_by(state: State, slot: int, change: Twist) -> Twist:
    """Return the impulse that the liquid's mass, as the rigid solver has it, takes for a change of velocity."""
    load = state.loads[slot]
    return Twist(times(load.mass, change.linear), times(_tensor(state.bodies[slot], load.moments), change.angular))


@inline
def _positive(mass: Symmetric[float]) -> Symmetric[float]:
    """Return a mass with no negative eigenvalue: its other cells are cut down until each is at most half its bound."""
    diagonal = larger(mass.diagonal, 0.0)
    bound = vec3(root(diagonal.y * diagonal.z), root(diagonal.z * diagonal.x), root(diagonal.x * diagonal.y)) * 0.5
    return Symmetric(diagonal, larger(smaller(mass.off, bound), -bound))


@kernel
def load_bodies(state: State, first: int, last: int) -> None:
    """Give each wet body the liquid's force and mass, and predict its flight with those."""
    for index in range(state.wet_bodies.count):
        coupled = state.wet_bodies[index]
        if not coupled.is_wet:
            continue
        slot, impulse = coupled.body, coupled.load
        body, immersion, load = state.bodies[slot], state.immersions[slot], state.loads[slot]
        if not length(impulse.linear) + length(impulse.angular) < 1e30:  # The solve overflowed.
            coupled.is_wet = False
            continue
        add_block(coupled.borne, 3, Symmetric(_clinging(state, coupled).angular * int(coupled.is_held), zero()))
        linear, angular = _positive(block_of(coupled.borne, 0)), block_of(coupled.borne, 3)
        share = 1.0 if coupled.is_speck else BORNE_SHARE
        load.mass = Symmetric(linear.diagonal * share, linear.off * share)
        load.moments = larger(diagonal_about(principal_axes(body, body.orientation), angular), 0.0) * share
        impulse = plus(impulse, _borne_by(state, slot, plus(coupled.velocity, coupled.start_velocity, -1.0)), 1.0)
        state.debts[slot].push = impulse.linear / state.settings.timestep
        body.step_force += state.debts[slot].push
        body.step_torque += impulse.angular / state.settings.timestep
        if not immersion.in_fluid:
            immersion.in_fluid = True
            add_own_drag(state, body, immersion)
        predict_flight(state, slot)


@helper
def _keep_pace(state: State, coupled: CoupledBody) -> None:
    """Move a body that nothing holds as the liquid's substeps did. Else it would gain on them, and bob ever higher."""
    body, node, dt = state.bodies[coupled.body], state.island_nodes[coupled.body], state.settings.timestep
    if node.constrained or node.impacted or node.grabbed:
        return
    gain = plus(Twist(body.velocity, body.spin), coupled.start_velocity, -1.0)
    own, rigid = 0.5 / state.liquid_substeps, 0.5 / state.groups[node.group].substeps
    body.center += gain.linear * (dt * (own - rigid * (state.immersions[coupled.body].submerged > 0)))
    body.orientation = integrate_rotation(body.orientation, gain.angular * (dt * (own - rigid)))


@helper
def _follow_hold(state: State, coupled: CoupledBody, held: Twist) -> None:
    """Move what is remembered of a body's hold towards that of this step, but not so fast that the two could ring."""
    body, debt, dt = state.bodies[coupled.body], state.debts[coupled.body], state.settings.timestep
    gain = scaled(plus(held, debt.held, -1.0), HOLD_FOLLOWING)
    mass, moments = (
        state.loads[coupled.body].mass.diagonal + body.mass,
        state.loads[coupled.body].moments + body.own_moments,
    )
    speed = (length(state.settings.gravity) + LEAST_JOLT) * dt
    size = max(length(gain.linear) / largest(mass), length(gain.angular) * body.reach / largest(moments))
    debt.held = plus(debt.held, gain, min(speed / (size + 1e-30), 1.0))


@kernel
def note_debts(state: State, first: int, last: int) -> None:
    """Note how the rigid solver held each free body, and what that body is owed."""
    for index in range(state.wet_bodies.count):
        coupled = state.wet_bodies[index]
        slot = coupled.body
        body, debt, node = state.bodies[slot], state.debts[slot], state.island_nodes[slot]
        if not coupled.is_free:
            continue
        velocity, debt.generation = Twist(body.velocity, body.spin), body.generation + 1
        if not (node.constrained or node.grabbed) or coupled.strikes or node.impacted or coupled.is_speck:
            debt.held = no_twist()
        else:
            change = plus(velocity, Twist(body.end_velocity, body.end_spin), -1.0)
            _follow_hold(state, coupled, plus(apply(coupled.mass, change), _borne_by(state, slot, change), 1.0))
        if coupled.is_wet and not coupled.is_speck:
            debt.owed = plus(debt.owed, _borne_by(state, slot, plus(velocity, coupled.velocity, -1.0)), 1.0)
        if coupled.is_wet:
            debt.force = debt.push - times(state.loads[slot].mass, body.last_acceleration)
            _keep_pace(state, coupled)

"""Conjugate gradients on the nodes, for eight right-hand sides at once, with free bodies as a term of low rank.

The preconditioner is modified incomplete Cholesky, MIC(0), as in Bridson's "Fluid Simulation for Computer Graphics".
"""

from typing import Final

from physics.jit.blocks import total
from physics.jit.kernels import helper, inline
from physics.jit.rows import Table, clear, lane_of
from physics.jit.store import resize
from physics.jit.values import Lanes, any_positive, if_positive, larger, wide
from physics.liquid.layout import Eight, Twist
from physics.liquid.twists import apply, no_twist, plus, power
from physics.state import State

MOST_ITERATIONS: Final = 200
MODIFICATION: Final = 0.97  # The share of the dropped fill that goes to the diagonal.
LEAST_PIVOT: Final = 0.25  # Of the diagonal.
SEED: Final = 1e-12  # Added to each right-hand side. Where nothing else is, numbers would fade to slow denormals.


@helper
def start_equations(state: State, count: int) -> None:
    """Size the tables for so many equations, the absent one included."""
    resize(state.equations, count)
    for table in (state.unknowns, state.residuals, state.directions, state.products):
        resize(table, count)
        clear(table[0])
    clear(state.equations[0])
    state.levers.count = 0


@helper
def add_lever(state: State, equation: int, lane: int, coupled: int, twist: Twist) -> None:
    """Add to an unknown's lever on a body. Those of one equation and lane must come together."""
    levers = state.levers
    for index in range(levers.count - 1, -1, -1):
        lever = levers[index]
        if lever.equation != equation or lever.lane != lane:
            break
        if lever.coupled == coupled:
            lever.twist = plus(lever.twist, twist, 1.0)
            return
    resize(levers, levers.count + 1)
    lever = levers[levers.count - 1]
    lever.equation, lever.lane, lever.coupled, lever.twist = equation, lane, coupled, twist


@helper
def push_bodies(state: State, vector: Table[Eight]) -> None:
    """Set each body's `pushed` to the impulse that a vector of unknowns gives it."""
    for index in range(state.wet_bodies.count):
        state.wet_bodies[index].pushed = no_twist()
    for index in range(state.levers.count):
        lever = state.levers[index]
        coupled = state.wet_bodies[lever.coupled]
        coupled.pushed = plus(coupled.pushed, lever.twist, lane_of(vector[lever.equation], lever.lane).value)


@helper
def _factor(state: State) -> None:
    for index in range(1, state.equations.count):
        equation = state.equations[index]
        pivot = equation.diagonal
        for axis in range(3):
            weight, other = equation.weights[2 * axis], state.equations[equation.links[2 * axis]]
            dropped = other.weights[1] + other.weights[3] + other.weights[5] - weight
            pivot -= weight * (weight + MODIFICATION * dropped) * other.inverse_pivot
        equation.inverse_pivot = 1 / (pivot if pivot > LEAST_PIVOT * equation.diagonal else equation.diagonal)


@inline
def _advance(state: State, stride: Lanes) -> Lanes:
    """Take a stride along the direction, and substitute forwards into `products`. Return the greatest residuals."""
    products, worst = state.products, wide(0.0)
    for index in range(1, state.equations.count):
        equation = state.equations[index]
        links, weights = equation.links, equation.weights
        state.unknowns[index].value += state.directions[index].value * stride
        residual = state.residuals[index].value = state.residuals[index].value - products[index].value * stride
        worst = larger(worst, larger(residual, -residual) * (1 / equation.scale))
        residual += products[links[4]].value * weights[4] + products[links[2]].value * weights[2]
        products[index].value = (residual + products[links[0]].value * weights[0]) * equation.inverse_pivot
    return worst


@inline
def _substitute_back(state: State) -> Lanes:
    """Finish preconditioning the residuals into `products`. Return the dot product of the two."""
    products, sums = state.products, wide(0.0)
    for index in range(state.equations.count - 1, 0, -1):
        equation = state.equations[index]
        links, weights = equation.links, equation.weights
        later = products[links[5]].value * weights[5] + products[links[3]].value * weights[3]
        products[index].value += (later + products[links[1]].value * weights[1]) * equation.inverse_pivot
        sums += products[index].value * state.residuals[index].value
    return sums


@helper
def _add_bodies(state: State, sign: float) -> Lanes:
    """Add the bodies' term to `products`. Return what that adds to their dot product with the direction."""
    push_bodies(state, state.directions)
    for index in range(state.wet_bodies.count):
        coupled = state.wet_bodies[index]
        if coupled.is_wet:
            coupled.pushed = apply(coupled.mobility, coupled.pushed)
    sums = state.products[0]
    for index in range(state.levers.count):
        lever = state.levers[index]
        gain = sign * power(lever.twist, state.wet_bodies[lever.coupled].pushed)
        lane_of(state.products[lever.equation], lever.lane).value += gain
        lane_of(sums, lever.lane).value += gain * lane_of(state.directions[lever.equation], lever.lane).value
    gained, sums.value = sums.value, wide(0.0)
    return gained


@inline
def _multiply(state: State, sign: float) -> Lanes:
    """Put the matrix times the direction in `products`. Return the dot product of the two."""
    directions, sums = state.directions, wide(0.0)
    for index in range(1, state.equations.count):
        equation = state.equations[index]
        product = directions[index].value * equation.diagonal
        for link in range(6):
            product -= directions[equation.links[link]].value * equation.weights[link]
        state.products[index].value = product
        sums += product * directions[index].value
    return sums + _add_bodies(state, sign) if state.levers.count > 0 else sums


@helper
def solve(state: State, shares: Eight, floors: Eight, sign: float, is_joined: bool) -> None:
    """Solve (matrix + sign·leversᵀ·mobility·levers)·unknowns = residuals.

    It ends once no residual of any lane is above both its floor and its share of the greatest at the start. Lanes that
    are `is_joined` are one system.
    """
    _factor(state)
    for index in range(1, state.equations.count):
        state.unknowns[index].value = state.directions[index].value = state.products[index].value = wide(0.0)
        state.residuals[index].value += SEED * state.equations[index].scale
    worst, before = _advance(state, wide(0.0)), wide(1.0)
    tolerance, spent = larger(worst * shares.value, floors.value), worst * 1e-6
    for _ in range(MOST_ITERATIONS):
        if not any_positive(worst - tolerance):
            break
        now = _substitute_back(state)
        now = wide(total(now)) if is_joined else now
        # A lane that is done to rounding stands still, or it would divide nothing by nothing.
        is_live = wide(1.0) if is_joined else worst - spent
        keep, before = if_positive(is_live, if_positive(before, now / before, 0.0), 0.0), now
        for index in range(1, state.equations.count):
            state.directions[index].value = state.products[index].value + state.directions[index].value * keep
        curvature = _multiply(state, sign)
        curvature = wide(total(curvature)) if is_joined else curvature
        worst = _advance(state, if_positive(is_live, if_positive(curvature, now / curvature, 0.0), 0.0))

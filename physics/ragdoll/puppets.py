"""Ragdolls that are not limp. Their bones are platforms, which follow an animation and push things aside."""

from physics.algebra import Quat, compose, exact_turn, rotate, turned
from physics.jit.kernels import helper, kernel
from physics.jit.values import Vec3, dot
from physics.ragdoll.layout import Puppet
from physics.state import FAR, NONE, RestartStepError, State


@helper
def _pose(state: State, puppet: Puppet, bone: int, time: float) -> tuple[Vec3, Quat]:
    """Of a bone's origin, in the world."""
    at, count = time / puppet.duration * (puppet.samples - 1), puppet.bones.last - puppet.bones.first
    sample = min(int(at), puppet.samples - 2)
    before, after = (
        state.keys[puppet.keys + sample * count + bone],
        state.keys[puppet.keys + (sample + 1) * count + bone],
    )
    position = before.position + (after.position - before.position) * (at - sample)
    orientation = turned(before.orientation, exact_turn(before.orientation, after.orientation) * (at - sample))
    figure = state.bodies[puppet.body]
    return figure.center + rotate(figure.orientation, position), compose(figure.orientation, orientation)


@kernel
def animate(state: State, first: int, last: int) -> None:
    h = state.rules.timestep
    for index in range(first, last):
        puppet = state.puppets[index]
        if puppet.samples == 0:
            continue
        # A clip's end need not match its start. Bones jump there, with no speed that could fling things.
        now = (state.time - puppet.start_time) % puppet.duration
        for bone in range(puppet.bones.last - puppet.bones.first):
            body = state.bodies[state.puppet_bones[puppet.bones.first + bone]]
            position, body.orientation = _pose(state, puppet, bone, now)
            later, orientation = _pose(state, puppet, bone, min(now + h, puppet.duration))
            body.center = position + rotate(body.orientation, body.offset)
            body.velocity = (
                state.bodies[puppet.body].velocity + (later + rotate(orientation, body.offset) - body.center) / h
            )
            body.spin = exact_turn(body.orientation, orientation) / h


@kernel
def notice_hits(state: State) -> None:
    """Restart the step if a puppet is about to be knocked over, so that it is limp when it takes the blow.

    Only the other body's own speed counts: walking into a heavy crate is no blow.
    """
    for place in range(state.active.count if state.puppets.count > 0 else 0):
        contact = state.contacts[state.active[place].contact]
        a, bone = state.bodies[contact.body_a], state.bodies[contact.body_b]
        if contact.count == 0 or bone.figure == NONE:
            continue
        speed, gap = min(dot(a.velocity, contact.normal), dot(a.velocity - bone.velocity, contact.normal)), FAR
        for index in range(contact.count):
            gap = min(gap, contact.points[index].gap)
        for index in range(state.puppets.count):
            puppet = state.puppets[index]
            arrives = puppet.body == bone.figure and gap < 1.1 * speed * state.rules.timestep
            if arrives and speed * a.mass / (a.mass + puppet.mass) > puppet.limp_speed:
                puppet.hit = True
                raise RestartStepError

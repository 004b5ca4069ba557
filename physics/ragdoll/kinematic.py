"""Ragdolls that are not limp. Their bones are kinematic bodies, which follow an animation and push things aside."""

from physics.algebra import Quat, compose, integrate_rotation, rotate, rotation_between
from physics.jit.kernels import helper, kernel
from physics.jit.values import Vec3, dot
from physics.ragdoll.layout import KinematicRagdoll
from physics.state import DYNAMIC, FAR, NONE, RestartStepError, State


@helper
def _bone_pose(state: State, ragdoll: KinematicRagdoll, bone: int, time: float) -> tuple[Vec3, Quat]:
    """Return the world position and orientation of a bone's origin, at a time in its animation."""
    at, count = time / ragdoll.duration * (ragdoll.samples - 1), ragdoll.bones.last - ragdoll.bones.first
    sample = min(int(at), ragdoll.samples - 2)
    before = state.bone_keyframes[ragdoll.first_keyframe + sample * count + bone]
    after = state.bone_keyframes[ragdoll.first_keyframe + (sample + 1) * count + bone]
    position = before.position + (after.position - before.position) * (at - sample)
    orientation = integrate_rotation(
        before.orientation, rotation_between(before.orientation, after.orientation) * (at - sample)
    )
    root = state.bodies[ragdoll.body]
    return root.center + rotate(root.orientation, position), compose(root.orientation, orientation)


@kernel
def animate_ragdolls(state: State, first: int, last: int) -> None:
    """Put each animated bone at its pose, with the velocity that takes it to the next step's."""
    h = state.settings.timestep
    for index in range(first, last):
        ragdoll = state.kinematic_ragdolls[index]
        if ragdoll.samples == 0:
            continue
        # A clip's end need not match its start. Bones jump there, with no speed that could fling things.
        now = (state.time - ragdoll.start_time) % ragdoll.duration
        for bone in range(ragdoll.bones.last - ragdoll.bones.first):
            body = state.bodies[state.kinematic_bones[ragdoll.bones.first + bone]]
            if body.motion_type == DYNAMIC:  # It is limp.
                continue
            position, body.orientation = _bone_pose(state, ragdoll, bone, now)
            later, orientation = _bone_pose(state, ragdoll, bone, min(now + h, ragdoll.duration))
            body.center = position + rotate(body.orientation, body.offset)
            body.velocity = (
                state.bodies[ragdoll.body].velocity + (later + rotate(orientation, body.offset) - body.center) / h
            )
            body.spin = rotation_between(body.orientation, orientation) / h


@kernel
def detect_knockovers(state: State) -> None:
    """Restart the step if a kinematic ragdoll is about to be knocked over, so that it is limp when it takes the impact.

    Only the other body's own speed counts: walking into a heavy crate is no impact.
    """
    for place in range(state.active.count if state.kinematic_ragdolls.count > 0 else 0):
        contact = state.contacts[state.active[place].contact]
        a, bone = state.bodies[contact.body_a], state.bodies[contact.body_b]
        if contact.count == 0 or bone.owner == NONE or bone.owner == a.owner or bone.motion_type == DYNAMIC:
            continue
        speed, gap = min(dot(a.velocity, contact.normal), dot(a.velocity - bone.velocity, contact.normal)), FAR
        for index in range(contact.count):
            gap = min(gap, contact.points[index].separation)
        for index in range(state.kinematic_ragdolls.count):
            ragdoll = state.kinematic_ragdolls[index]
            arrives = ragdoll.body == bone.owner and gap < 1.1 * speed * state.settings.timestep
            if arrives and speed * a.mass / (a.mass + ragdoll.mass) > ragdoll.limp_speed:
                ragdoll.hit = True
                raise RestartStepError

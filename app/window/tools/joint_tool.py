"""Makes a joint of two clicks: the body to hold, then what holds it and where."""

from typing import Any

import numpy as np

from app.window.common.geometry import Isometry, Ray, view_axis
from app.window.common.nodes import has_two_anchors, is_ground, is_soft, pose_of, spec_of
from app.window.document.joint_graph import JointGraph
from app.window.tools.picker import Pick, Picker
from app.window.types.editor_type import JointClicks, JointEnd, JointPlan, JointRecipe
from app.window.types.table import RECIPES
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.model.bodies import Rigid
from physics.model.keys import ZERO, keys_of, type_name
from physics.model.nodes import Joint
from physics.simulation import Simulation


class JointTool:
    """Takes the two clicks for one type of joint, and plans it by that type's recipe."""

    def __init__(self, kind: type[Joint]) -> None:
        self.kind = kind
        self.first: Pick | None = None

    @property
    def title(self) -> str:
        return f"{type_name(self.kind).capitalize()} joint"

    def first_point(self, sim: Simulation) -> Floats | None:
        """Return where the first click is now, or None before it."""
        return pose_of(sim, self.first.name).point(self.first.local) if self.first else None

    def hint(self, sim: Simulation) -> str:
        """Return the words that say what to click next."""
        recipe = RECIPES[self.kind]
        if self.first is None:
            return f"Click {recipe.first}"
        return f"Now click {recipe.second if isinstance(spec_of(sim, self.first.name), Rigid) else recipe.first}"

    @property
    def can_pin(self) -> bool:
        """True if Enter would now pin the first body to the world."""
        recipe = RECIPES[self.kind]
        return self.first is not None and not (recipe.on_rail or recipe.needs_body or has_two_anchors(self.kind))

    def aim(self, sim: Simulation, picker: Picker, ray: Ray, back: Floats) -> JointEnd | None:
        """Return what a click along a ray would take. Before the first, that can only be a body."""
        pick = picker.body(sim, ray, rails=RECIPES[self.kind].on_rail)
        if pick is not None and not is_ground(spec_of(sim, pick.name)):
            return end_at(sim, pick)
        if self.first is None:
            return None
        first = end_at(sim, self.first)
        # In the plane of the body's middle, so that it swings true. A rod starts where it was clicked.
        through = first.point if has_two_anchors(self.kind) else first.center
        distance = ray.distance_to_plane(through, view_axis(back))
        if pick is not None and (distance is None or ray.depth_of(pick.point) < distance):
            return world_at(pick.point, pick.normal)
        return world_at(ray.at(distance or ray.depth_of(first.point)))

    def click(self, sim: Simulation, picker: Picker, ray: Ray | None, back: Floats) -> JointPlan | None:
        """Take a click, and return the plan after the second. No ray means the world, at the first click.

        A refused click raises SceneError, and may be made again.
        """
        if self.first is not None:
            first = end_at(sim, self.first)
            second = self.aim(sim, picker, ray, back) if ray else world_at(self._pin_of(first, back))
            assert second is not None
            return _plan_joint(sim, RECIPES[self.kind], first, second, back)
        pick = picker.body(sim, ray, rails=RECIPES[self.kind].on_rail) if ray else None
        if pick is None or is_ground(spec_of(sim, pick.name)):
            raise SceneError(f"A joint starts on a body: click {RECIPES[self.kind].first}.")
        _refuse_soft(spec_of(sim, pick.name))
        self.first = pick
        return None

    def _pin_of(self, first: JointEnd, back: Floats) -> Floats:
        """Return where a body is pinned to the world. Like a nail, a hinge's pin goes through to the body's middle."""
        axis = view_axis(back) if RECIPES[self.kind].nailed else np.zeros(3)
        return np.asarray(first.point + axis * float((first.center - first.point) @ axis))


def _plan_joint(sim: Simulation, recipe: JointRecipe, a: JointEnd, b: JointEnd, back: Floats) -> JointPlan:
    """Check two clicks, put the body that physics moves first, and plan the joint between them."""
    _refuse_soft(b.spec)
    if recipe.needs_body and b.name is None:
        raise SceneError(f"That is no body: click {recipe.second}.")
    if a.name == b.name:
        raise SceneError(f'A joint cannot join "{a.name}" to itself: click another body, or empty space for the world.')
    if isinstance(b.spec, Rigid) and (not isinstance(a.spec, Rigid) or recipe.swaps(a, b)):
        a, b = b, a
    if not isinstance(a.spec, Rigid):
        raise SceneError(f'Physics does not move "{a.name}", so the second click must be on a body that it does move.')
    loose = a.name in sim.nodes and not JointGraph(sim).joints_on(a.spec.name)
    return recipe.plan(JointClicks(sim, a, b, back, loose))


def _refuse_soft(spec: object) -> None:
    if is_soft(spec):
        raise SceneError(f'Only a pin can hold "{spec.name}": use the Pin tool (P).')


def end_at(sim: Simulation, pick: Pick) -> JointEnd:
    """Return the joint's end for a pick on a body, where that body is now."""
    spec, pose = spec_of(sim, pick.name), pose_of(sim, pick.name)
    center = pose.point(sim.get(pick.name, "center_of_mass")) if isinstance(spec, Rigid) else pose.position
    return JointEnd(pick.name, spec, pose.point(pick.local), center, pose, pick.normal)


def blank_joint(kind: type[Joint]) -> Joint:
    """Return a joint of some type that holds nothing, to ask for its icon or its kernels."""
    keys: dict[str, Any] = {
        name: ZERO if key.ties == "point" else name for name, key in keys_of(kind).items() if key.required
    }
    return kind(**keys)


def world_at(point: Floats, normal: Floats | None = None) -> JointEnd:
    """Return the joint's end for a point of the world."""
    return JointEnd(None, None, point, point, Isometry(np.zeros(3), np.eye(3)), normal)

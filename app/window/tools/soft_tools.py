"""Ropes and cloths under the pointer: stringing a rope, pinning, and cutting."""

import math
from typing import Final

import numpy as np

from app.window.common.geometry import Ray, rounded, triple, view_axis
from app.window.common.nodes import is_ground, is_soft, pose_of, spec_of
from app.window.document.session import Session
from app.window.tools.drags import Drag
from app.window.tools.joint_tool import JointTool, end_at, world_at
from app.window.tools.picker import Pick, Picker, pins_under
from app.window.types.editor_type import JointEnd
from app.window.types.table import editor_type_of
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.model.events import Event
from physics.model.nodes import Node
from physics.model.scene import free_name
from physics.model.soft import SHORTEST_ROPE, PinJoint, Rope
from physics.simulation import Simulation
from physics.soft import tearing
from physics.soft.view import SoftView

# Stout enough for the palette's bodies, which weigh some 200 kg.
ROPE_RADIUS: Final = 0.025
ROPE_MASS_PER_METRE: Final = 2.0
SEGMENT_LENGTH: Final = 0.1
# How far a blade reaches from the eye (m).
BLADE_REACH: Final = 1e4


class RopeTool(JointTool):
    """Strings a rope between two clicks, each on a body, on the ground or in the air."""

    def __init__(self, focus: Floats) -> None:
        super().__init__(PinJoint)
        self._focus = focus
        self._start: Floats | None = None  # If the first click was on no body.

    @property
    def title(self) -> str:
        return "Rope"

    @property
    def can_pin(self) -> bool:
        return False

    def hint(self, sim: Simulation) -> str:
        what = "Click where it starts" if self.first_point(sim) is None else "Now click where it ends"
        return f"{what}: on a body, or anywhere"

    def first_point(self, sim: Simulation) -> Floats | None:
        return self._start if self.first is None else super().first_point(sim)

    def aim(self, sim: Simulation, picker: Picker, ray: Ray, back: Floats) -> JointEnd:
        pick, start = picker.body(sim, ray, rails=False), self.first_point(sim)
        if pick is not None and not (is_ground(spec := spec_of(sim, pick.name)) or is_soft(spec)):
            return end_at(sim, pick)
        anchor = self._focus if start is None else start
        distance = ray.distance_to_plane(anchor, view_axis(back))
        if pick is not None and (distance is None or ray.depth_of(pick.point) < distance):
            return world_at(pick.point + ROPE_RADIUS * (0 if pick.normal is None else pick.normal), pick.normal)
        return world_at(ray.at(distance or ray.depth_of(anchor)))

    def string(self, session: Session, picker: Picker, ray: Ray, back: Floats) -> list[Node]:
        """Take a click. Return the rope and its two pins after the second, and nothing after the first."""
        sim = session.sim
        end, start = self.aim(sim, picker, ray, back), self.first_point(sim)
        if start is None:
            self.first = (
                None if end.name is None else Pick(end.name, end.point, pose_of(sim, end.name).local(end.point))
            )
            self._start = end.point if end.name is None else None
            return []
        if (length := math.dist(start, end.point)) < 10 * SHORTEST_ROPE:
            raise SceneError("A rope needs some length: click further from its start.")
        taken = session.taken_names()
        rope = Rope(
            name=free_name("rope", taken),
            position=rounded(start),
            points=((0.0, 0.0, 0.0), rounded(end.point - start)),
            segments=min(max(round(length / SEGMENT_LENGTH), 8), 80),
            radius=ROPE_RADIUS,
            mass=float(f"{ROPE_MASS_PER_METRE * length:.2g}"),
        )
        ends = {"start": (self.first and self.first.name, start), "end": (end.name, end.point)}
        return [
            rope,
            *(
                PinJoint(
                    name=free_name(f"{rope.name} {which}", taken), a=rope.name, b=body or None, anchor=rounded(point)
                )
                for which, (body, point) in ends.items()
            ),
        ]


def toggle_pin(session: Session, picker: Picker, ray: Ray) -> None:
    """Pull out the pin under the pointer, or else put one in. It holds to the solid right behind, or to the world."""
    sim = session.sim
    if pins := pins_under(sim, ray):
        session.remove(pins[:1])
        return
    pick = picker.pick(sim, ray)
    if pick is None or not is_soft(soft := spec_of(sim, pick.name)):
        raise SceneError("A pin goes into a rope or a cloth: click one.")
    reach = 4 * editor_type_of(soft).thickness(soft)
    behind = sim.raycast(pick.point + ray.direction * reach / 8, ray.direction, through_glass=True)
    touches = behind is not None and behind.distance < reach and not is_soft(spec_of(sim, behind.body))
    body = behind.body if behind and touches else None
    session.add([PinJoint(name=session.free_name("pin"), a=pick.name, b=body, anchor=rounded(pick.point))])


class CutDrag(Drag):
    """Severs every rope and cloth that the pointer passes over, however deep in the picture. Reset mends them."""

    def __init__(self, session: Session, ray: Ray, depth: float) -> None:
        self._session, self._ray, self._depth = session, ray, depth
        self._stroke = [ray.at(self._depth)]

    def move(self, ray: Ray, now: float) -> None:
        last, reach = self._ray, BLADE_REACH + self._depth
        if np.array_equal(ray.at(1), last.at(1)):
            return
        self._ray = ray
        self._stroke.append(ray.at(self._depth))
        self._cut(np.array([ray.origin, last.at(reach), ray.at(reach)]))
        if not np.array_equal(ray.origin, last.origin):  # The parallel rays of a flat view sweep a rectangle.
            self._cut(np.array([last.origin, last.at(reach), ray.origin]))

    def _cut(self, blade: Floats) -> None:
        sim = self._session.sim
        for slot, shape in self._session.playhead.current.view(SoftView).shapes.items():
            fabric = sim.data_of(sim.name_at(slot))
            if fabric and tearing.cut(fabric, shape.particles, blade) is not fabric:
                self._session.act(
                    Event(cut=sim.name_at(slot), blade=(triple(blade[0]), triple(blade[1]), triple(blade[2])))
                )

    def line(self) -> Floats:
        return np.array(self._stroke)

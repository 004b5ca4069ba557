"""What a caller may choose about a picture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from physics.frame import ContactPoints
from physics.model.keys import Vector
from physics.model.look import Look
from physics.water.view import Buoyancies
from render.marks.marks import Marks
from render.marks.sketch import Sketch

Quality = Literal["low", "high"]


@dataclass(frozen=True, kw_only=True)
class DrawOptions:
    """The quality, selection, overlays and text of one picture."""

    quality: Quality = "high"  # Low keeps a window on a software renderer interactive.
    look: Look = field(default_factory=Look)
    depth_of_field: float = 0.0  # How much is blurred what is nearer or farther than the camera's target; 1 is usual.
    transparent: bool = False  # No sky, and of planes only their shade. The picture has premultiplied alpha.
    tint_frozen: bool = False  # Frozen bodies blue, awake ones red.
    selected: int | None = None  # A slot.
    also_selected: frozenset[int] = frozenset()  # More slots with the same outline.
    active_point: int | None = None  # Of the selected path's points.
    collision_shapes: bool = False
    centers_of_mass: bool = False
    velocities: bool = False
    joints: bool = False
    fields: bool = False
    islands: bool = False  # A colour each; it wins over `tint_frozen`.
    text: bool = True  # Labels and the caption.
    labels: Mapping[int, str] = field(default_factory=dict)  # By slot, texts shown in place of those nodes' own.
    keep_clear: Sequence[Vector] = ()  # No label covers the box around these points, such as those of a gizmo.
    film_aspect: float | None = None  # The caption keeps to the largest frame of this shape in the picture's middle.
    contacts: ContactPoints | None = None
    buoyancies: Buoyancies | None = None
    marks: Marks | None = None  # Like the sketch, they are drawn only with the text.
    sketch: Sketch | None = None  # Charts and the like, over the marks.

    @property
    def outlined(self) -> frozenset[int]:
        """The slots of all that is selected."""
        return self.also_selected if self.selected is None else self.also_selected | {self.selected}

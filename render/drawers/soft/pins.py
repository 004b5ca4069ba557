"""How pins are drawn: as a bead on each particle that they hold."""

from typing import Final

import numpy as np

from physics.geometry.arrays import Floats
from physics.model.soft import PinJoint
from physics.soft.view import PinShape, SoftView
from render.colors import JOINT, SELECTED, linear, srgb
from render.drawer import Drawer, Picture
from render.drawers.soft.drawer import surface_radius
from render.geometry.layout import IDENTITY, Instances, instance_rows
from render.gpu.lines import LIGHT, LINK, dots, force_arrows, lines
from render.poses import Poses

# A bead's radius, as a multiple of the surface radius of its rope or cloth; then the least, in nominal pixels.
BEAD: Final = (1.6, 2.6)


class PinDrawer(Drawer[PinJoint]):
    """Draws pins. A selected one is shown as in the joints' overlay, and has no outline."""

    outlines_instances = False

    @classmethod
    def default_color(cls, node: PinJoint) -> str:
        return JOINT

    @classmethod
    def place(cls, poses: Poses) -> None:
        """Put each pin's origin at the mean of its particles, with the world's axes."""
        for slot, pin in poses.current.view(SoftView).pins.items():
            poses.origins[slot] = poses.particles[pin.soft][pin.particles].mean(axis=0)
            poses.orientations[slot] = IDENTITY

    def instances(self, picture: Picture) -> Instances:
        frame, poses, view = picture.frame, picture.poses, picture.view
        beads = []
        for slot, pin in frame.view(SoftView).pins.items():
            if (node := self.nodes[slot]).visible and (soft := frame.nodes[pin.soft]).visible:
                points = poses.particles[pin.soft][pin.particles]
                radii = np.maximum(BEAD[0] * surface_radius(soft), BEAD[1] * view.pixel_sizes(points - view.eye))
                beads.append(instance_rows(slot, points - poses.origins[slot], radii, linear(srgb(self.color(node)))))
        return {"capsule": np.concatenate(beads)} if beads else {}

    def marks(self, picture: Picture) -> list[Floats]:
        rows, outlined = [], picture.options.outlined
        for slot, pin in picture.frame.view(SoftView).pins.items():
            if picture.options.joints or slot in outlined:
                rows += _overlay(picture, slot, pin, SELECTED if slot in outlined else LINK)
        return rows


def _overlay(picture: Picture, slot: int, pin: PinShape, color: str) -> list[Floats]:
    """Return a pin's particles, a line to its body's centre of mass, and its force."""
    poses, view = picture.poses, picture.view
    middle = poses.origins[slot, None] - view.eye
    end = poses.centers[pin.body, None] - view.eye if pin.body >= 0 else middle
    return [
        lines(middle, end, LIGHT, 3),
        lines(middle, end, color, 1.5),
        *force_arrows(middle, pin.force[None], view),
        *dots(poses.particles[pin.soft][pin.particles] - view.eye, (LIGHT, 9), (color, 6.5)),
    ]
